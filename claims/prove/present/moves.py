"""What a person does to a comparison: put in a bound, drop a term, complete a square, cancel a factor, take a power.

Each move has a cost, which is low if it reads well.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from claims.kernel.proof.normal.polynomial import ONE, POSITIVE, Atom, Known, Polynomial
from claims.prove.find.given import cancel_assuming_nonzero
from claims.prove.present import gaps
from claims.prove.present.gaps import ROOT, SQUARE, atoms_in, exponent, parted, quotient, terms_of

MAX_WRITTEN = 5  # terms of a partial sum that still reads well
_MAX_SUMMANDS = 5

Parts = tuple[tuple[Polynomial, "Comparison"], ...]


@dataclass(frozen=True, eq=False)
class Comparison:
    """`0 op gap`. It is a given one, the weighted sum of `parts` with a square, or `base` rescaled."""

    gap: Polynomial
    op: str
    uses: frozenset[int]  # the given rows behind it
    parts: Parts = ()
    square: tuple[Polynomial, Polynomial] | None = None  # a weight and a root
    base: Comparison | None = None
    cost: float = 0
    lossless: bool = False  # each bound took out an atom that nothing else speaks of
    unwritten: bool = False  # a given identity, which a sum names but does not count

    def summands(self, room: int) -> Parts:
        """The row as the start of a longer sum: its own parts, if there is room for them."""
        if len(self.gap.terms) > MAX_WRITTEN:  # a long sum reads better than a long line
            room += 2
        fits = sum(not part.unwritten for _, part in self.parts) <= room
        return self.parts if self.parts and fits and not self.square else ((ONE, self),)

    @cached_property
    def lines(self) -> int:
        """How many it takes to write."""
        before = [self.base] if self.base else [part for _, part in self.parts]
        return 1 + sum(row.lines for row in before) if before else 0


def _has_both_signs(weight: Polynomial) -> bool:
    return all(parted(weight))


class Moves:
    def __init__(self, given: Sequence[Comparison], goal: Polynomial, known: Known) -> None:
        self.given, self.goal, self.known = given, goal, known
        self._solvable: dict[Comparison, list[tuple[Polynomial, Atom]]] = {}

    def sizes(self, value: Polynomial) -> list[Atom]:
        """The atoms that may be zero, such as norms. The others are parameters."""
        return [atom for atom in atoms_in(value) if gaps.may_vanish(atom, self.known)]

    def _wanted(self, uses: frozenset[int]) -> set[Atom]:
        """The atoms of the given rows that are still to be used."""
        return {atom for row in self.given if not row.uses <= uses for atom in row.gap.atoms()}

    def _rescaled(self, row: Comparison, gap: Polynomial) -> Comparison:
        """The new row has nothing but the size that it bounds on its lesser side."""
        lesser = parted(gap)[0]
        if len(lesser.terms) == 1 and (sizes := self.sizes(lesser)):
            scale = quotient(lesser, Polynomial.product({atom: exponent(lesser, atom) for atom in sizes}))
            gap = quotient(gap, scale) if scale.signs(self.known) == POSITIVE else gap
        return Comparison(gap, row.op, row.uses, base=row, cost=row.cost + 1)

    def powers(self, row: Comparison) -> Iterator[Comparison]:
        has_square = any(k >= 2 for monomial in row.gap.terms for _, k in monomial)
        for power in (SQUARE, ROOT) if has_square else (SQUARE,):
            if gap := gaps.raised(row.gap, power, self.known):
                yield self._rescaled(row, gap)

    def weakenings(self, row: Comparison) -> Iterator[Comparison]:
        op = "<" if row.op == "<" else "<="
        lesser, wanted = terms_of(parted(row.gap)[0]), self._wanted(row.uses)
        for term in lesser:
            if len(lesser) > 1 and gaps.never_negative(term, self.known):
                cost = 2 if wanted.isdisjoint(self.sizes(term)) else 4
                yield Comparison(row.gap + term, op, row.uses, row.summands(3), cost=row.cost + cost)
        for size, root in gaps.squares(-row.gap, self.known):
            gap = cancel_assuming_nonzero(row.gap + size * root * root)
            yield Comparison(gap, op, row.uses, ((ONE, row),), (size, root), cost=row.cost + 2.5)
        if row.op != "==" and (factor := gaps.common_factor(row.gap, self.known)):
            yield self._rescaled(row, quotient(row.gap, factor))

    def _pivots(self, bound: Comparison) -> Iterator[tuple[Polynomial, Atom]]:
        """Each term of a bound, with an atom that the bound can be solved for."""
        terms = terms_of(bound.gap)
        for term in terms:
            others = [other for other in terms if other is not term]
            atoms = (atom for atom in atoms_in(term) if atom.term.op != "number")
            own = [x for x in atoms if all(exponent(other, x) != exponent(term, x) for other in others)]
            sizes = [atom for atom in own if gaps.may_vanish(atom, self.known)]
            yield from ((term, atom) for atom in sizes or own)

    def _weights(self, row: Comparison, bound: Comparison, pivot: Polynomial, atom: Atom) -> list[Polynomial]:
        """Those with which the pivot cancels the terms of the row that hold the atom."""
        fits_any = len(bound.gap.atoms()) == 1 and not self.sizes(bound.gap)  # as n >= 1 does
        terms = terms_of(row.gap)
        if not fits_any or len(terms) != 2:
            terms = tuple(term for term in terms if exponent(term, atom) == exponent(pivot, atom))
        weights = [quotient(-term, pivot) for term in terms]
        weights = [weight for weight in weights if gaps.divides_safely(weight, self.known)]
        if bound.op != "==":
            weights = [weight for weight in weights if gaps.never_negative(weight, self.known)]
        return weights if fits_any or not weights else [Polynomial.sum(weights)]

    def _cost(self, bound: Comparison, atom: Atom, weight: Polynomial) -> float:
        """A person bounds inner products first, and seldom what the goal speaks of, or a parameter by a size."""
        cost = 1 + min(bound.cost, 1) / 2
        cost += (len(weight.terms) - 1) / 2 + len(weight.atoms()) / 50 + (3 if _has_both_signs(weight) else 0)
        if (sizes := self.sizes(bound.gap)) and atom not in sizes:
            return cost + 2
        if atom in self.goal.atoms():
            return cost + 0.7
        return cost - 1.5 if atom.term.op == "dot" else cost

    def _added(self, row: Comparison, bound: Comparison, atom: Atom, weight: Polynomial) -> Comparison:
        gap, uses = cancel_assuming_nonzero(row.gap + weight * bound.gap), row.uses | bound.uses
        strict = row.op == "<" or (bound.op == "<" and weight.signs(self.known) == POSITIVE)
        op = "<" if strict else "==" if row.op == bound.op == "==" else "<="
        parts = row.summands(_MAX_SUMMANDS if bound.unwritten else _MAX_SUMMANDS - 1)
        if any(part is bound and _has_both_signs(own + weight) for own, part in parts):  # an equation, now turned round
            parts = ((ONE, row),)
        is_gone = uses > row.uses and atom not in gap.atoms() | self.goal.atoms() | self._wanted(uses)
        lossless = is_gone and (row.lossless or row in self.given) and (bound.base or bound) in self.given
        cost = row.cost + self._cost(bound, atom, weight) - (0.5 if lossless and bound.op != "==" else 0)
        return Comparison(gap, op, uses, (*parts, (weight, bound)), cost=cost, lossless=lossless)

    def substitutions(self, row: Comparison, bound: Comparison) -> Iterator[Comparison]:
        if bound not in self._solvable:
            self._solvable[bound] = list(self._pivots(bound))
        atoms = row.gap.atoms()
        for pivot, atom in self._solvable[bound]:
            if atom in atoms and row not in (bound, bound.base):
                yield from (self._added(row, bound, atom, weight) for weight in self._weights(row, bound, pivot, atom))
