"""Works forward from a few comparisons to another, as a person would.

It starts from the longest, and puts in one bound after another. On the way it may drop a term, complete a square,
cancel a factor, and square a bound or take its root.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count

from flint import fmpq

from claims.kernel.proof.polynomial import ONE, POSITIVE, Atom, Known, Polynomial
from claims.prove import gaps
from claims.prove.gaps import ROOT, SAME, SQUARE, atoms_in, exponent, parted, quotient, terms_of
from claims.prove.given import optimistic

_STEPS = (40, 20, 10)  # from the longest comparison, and from the next two
_WORK = 1500  # terms of new rows, in one search
_MAX_BOUNDS = 4  # that are derived
_MAX_TERMS = 12
_MAX_WRITTEN = 5  # terms of a partial sum that still reads well
_MAX_SUMMANDS = 5


@dataclass(frozen=True, eq=False)
class Row:
    """`0 op gap`. It is a given one, the weighted sum of `parts` with a square, or `base` rescaled."""

    gap: Polynomial
    op: str
    uses: frozenset[int]  # the given rows behind it
    parts: tuple[tuple[Polynomial, Row], ...] = ()
    square: tuple[Polynomial, Polynomial] | None = None  # a weight and a root
    base: Row | None = None
    moves: float = 0
    lossless: bool = False  # each bound took out an atom that nothing else speaks of
    unwritten: bool = False  # a given identity, which a sum names but does not count

    def summands(self, room: int) -> tuple[tuple[Polynomial, Row], ...]:
        """The row as the start of a longer sum."""
        counted = sum(not part.unwritten for _, part in self.parts) - 2 * (len(self.gap.terms) > _MAX_WRITTEN)
        return self.parts if self.parts and counted <= room and not self.square else ((ONE, self),)


def _clumsiness(weight: Polynomial) -> float:
    """Of two orders in which bounds can be put in, the one with the plainer weights wins."""
    return (len(weight.terms) - 1) / 2 + len(weight.atoms()) / 50


def _length(row: Row) -> int:
    """How many lines it takes to write."""
    before = [row.base] if row.base else [part for _, part in row.parts]
    return bool(before) + sum(map(_length, before))


class Derivation:
    def __init__(self, given: Sequence[Row], goal: Polynomial, op: str, known: Known) -> None:
        self.given, self.goal, self.op, self.known = given, goal, op, known
        self.bounds = [form for row in given for form in (row, *self._powers(row))]
        self.room = len(self.bounds) + _MAX_BOUNDS
        self.pivots: dict[Row, list[tuple[Polynomial, Atom]]] = {}
        self.work = _WORK

    def _isolated(self, gap: Polynomial) -> Polynomial:
        """With nothing but the quantity that it bounds on the lesser side."""
        lesser = parted(gap)[0]
        if len(lesser.terms) != 1:
            return gap
        bounded = {atom: k for atom, k in next(iter(lesser.terms)) if gaps.may_vanish(atom, self.known)}
        scale = quotient(lesser, Polynomial.product(bounded))
        return quotient(gap, scale) if bounded and scale.signs(self.known) == POSITIVE else gap

    def _rescaled(self, row: Row, gap: Polynomial) -> Row:
        return Row(self._isolated(gap), row.op, row.uses, base=row, moves=row.moves + 1)

    def _powers(self, row: Row) -> Iterator[Row]:
        exponents = [k for monomial in row.gap.terms for _, k in monomial]
        for power in (SQUARE, ROOT) if max(exponents, default=0) >= 2 else (SQUARE,):
            if gap := gaps.raised(row.gap, power, self.known):
                yield self._rescaled(row, gap)

    def _pivots(self, bound: Row) -> Iterator[tuple[Polynomial, Atom]]:
        """Each term of a bound with an atom that the bound can be solved for."""
        terms = terms_of(bound.gap)
        for term in terms:
            own = [x for x in atoms_in(term) if sum(exponent(y, x) == exponent(term, x) for y in terms) == 1]
            own = [atom for atom in own if atom.term.op != "number"]
            yield from ((term, atom) for atom in [x for x in own if gaps.may_vanish(x, self.known)] or own)

    def _wanted(self, uses: frozenset[int]) -> set[Atom]:
        """The atoms of the given rows that are still to be used."""
        return {atom for row in self.given if not row.uses <= uses for atom in row.gap.atoms()}

    def _reluctance(self, atom: Atom, bound: Row) -> float:
        """A person bounds inner products first, and seldom what the goal speaks of, or a parameter by a size."""
        sizes = [x for x in bound.gap.atoms() if gaps.may_vanish(x, self.known)]
        return (
            2 if sizes and atom not in sizes else 0.7 if atom in self.goal.atoms() else -1.5 * (atom.term.op == "dot")
        )

    def _weights(self, row: Row, bound: Row, pivot: Polynomial, atom: Atom) -> list[Polynomial]:
        """Those with which the pivot cancels the terms of the row that hold the atom."""
        terms = [term for term in terms_of(row.gap) if exponent(term, atom) == exponent(pivot, atom)]
        if free := len(bound.gap.atoms()) == 1 and not gaps.may_vanish(atom, self.known):  # n >= 1 fits any term
            terms = terms_of(row.gap) if len(row.gap.terms) == 2 else terms
        weights = [x for term in terms if gaps.divides_safely(x := quotient(-term, pivot), self.known)]
        weights = [x for x in weights if bound.op == "==" or gaps.never_negative(x, self.known)]
        return weights if free or not weights else [Polynomial.sum(weights)]

    def _substitutions(self, row: Row, bound: Row) -> Iterator[Row]:
        if bound not in self.pivots:
            self.pivots[bound] = list(self._pivots(bound))
        atoms = row.gap.atoms()
        for pivot, atom in (pair for pair in self.pivots[bound] if pair[1] in atoms):
            for weight in self._weights(row, bound, pivot, atom):
                strict = row.op == "<" or (bound.op == "<" and weight.signs(self.known) == POSITIVE)
                op = "<" if strict else "==" if row.op == bound.op == "==" else "<="
                parts = (*row.summands(_MAX_SUMMANDS - (not bound.unwritten)), (weight, bound))
                cost = 1 + min(bound.moves, 1) / 2 + _clumsiness(weight) + self._reluctance(atom, bound)
                gap = optimistic(row.gap + weight * bound.gap)
                uses = row.uses | bound.uses
                gone = atom not in gap.atoms() | self.goal.atoms() | self._wanted(uses)
                lossless = (
                    gone
                    and uses > row.uses
                    and (row.lossless or row in self.given)
                    and (bound.base or bound) in self.given
                )
                yield Row(
                    gap,
                    op,
                    uses,
                    parts,
                    moves=row.moves + cost - (lossless and bound.op != "==") / 2,
                    lossless=lossless,
                )

    def _weakenings(self, row: Row) -> Iterator[Row]:
        op = "<" if row.op == "<" else "<="
        lesser = parted(row.gap)[0]
        wanted = self._wanted(row.uses)
        for term in terms_of(lesser) if len(lesser.terms) > 1 else ():
            if gaps.never_negative(term, self.known):
                cost = 2 if wanted.isdisjoint(x for x in term.atoms() if gaps.may_vanish(x, self.known)) else 4
                yield Row(row.gap + term, op, row.uses, row.summands(3), moves=row.moves + cost)
        for size, root in gaps.squares(-row.gap, self.known):
            gap = optimistic(row.gap + size * root * root)
            yield Row(gap, op, row.uses, ((ONE, row),), (size, root), moves=row.moves + 2.5)

    def _next(self, row: Row) -> Iterator[Row]:
        if len(row.uses) == len(self.given) and len(row.gap.terms) == 2 and not self._foreign(row):
            return  # it bounds the right quantity, but not well enough
        for bound in self.bounds:
            if bound is not row and bound.base is not row:
                yield from self._substitutions(row, bound)
        if self.op != "==":
            yield from self._weakenings(row)
            if row.op != "==" and (factor := gaps.common_factor(row.gap, self.known)):
                yield self._rescaled(row, quotient(row.gap, factor))
        yield from (each for each in self._powers(row) if len(row.gap.terms) <= 2 and not row.base)

    def _foreign(self, row: Row) -> int:
        """How many of its sizes the goal does not speak of."""
        return sum(gaps.may_vanish(atom, self.known) for atom in row.gap.atoms() - self.goal.atoms())

    def _distance(self, row: Row) -> float:
        return self._foreign(row) + len(row.gap.terms) / 2 + row.moves - 2.5 * len(row.uses)

    def _finished(self, row: Row) -> Row | None:
        """The goal, if it follows from this row alone. A short sum need not be a line of its own."""
        if self.op != "<=" and row.op != self.op:
            return None
        ways = (1, -1) if row.op == "==" else (1,)
        for way, found in ((way, gaps.rescaling(row.gap.scaled(fmpq(way)), self.goal, self.known)) for way in ways):
            if found is None or (self.op == "==" and found.slack):
                continue
            if found.divisor != ONE or found.power != SAME:
                return Row(self.goal, self.op, row.uses, base=row)
            weight = found.weight.scaled(fmpq(way))
            if found.square:
                return Row(self.goal, self.op, row.uses, ((weight, row),), found.square)
            if not found.slack and weight.signs() == POSITIVE and (row.base or row.parts):  # it is the goal already
                parts = tuple((optimistic(own * weight), part) for own, part in row.parts)
                square = row.square and (optimistic(row.square[0] * weight), row.square[1])
                return Row(self.goal, self.op, row.uses, parts, square, row.base)
            parts = tuple((optimistic(own * weight), part) for own, part in row.summands(2))
            return Row(self.goal, self.op, row.uses, parts)
        return None

    def _from(self, start: Row, steps: int) -> Row | None:
        arrival, queue, seen = count(1), [(0.0, 0, start)], {row.gap for row in self.given}
        while queue and self.work > 0 and (steps := steps - 1) >= 0:
            row = heappop(queue)[2]
            if done := self._finished(row):
                return done
            for each in self._next(row):
                self.work -= len(each.gap.terms)
                informative = each.gap and (each.op != "<=" or not gaps.never_negative(each.gap, self.known))
                if informative and each.gap not in seen and len(each.gap.terms) <= _MAX_TERMS:
                    seen.add(each.gap)
                    heappush(queue, (self._distance(each), next(arrival), each))
            if len(row.gap.terms) == 2 and row is not start and row.op != "==" and len(self.bounds) < self.room:
                self.bounds.append(row)
        return None

    def _promise(self, row: Row) -> tuple[bool, int, int]:
        return not row.unwritten and (row.op == "==") == (self.op == "=="), len(row.gap.terms), len(row.gap.atoms())

    def _starts(self) -> list[Row]:
        return sorted(self.given, key=self._promise, reverse=True)[: len(_STEPS)]

    def search(self) -> Row | None:
        """The goal as a row. The first short way to it wins, and otherwise the shortest."""
        found = []
        starts = self._starts()
        for row in filter(None, map(self._from, starts, _STEPS)):
            found.append(row)
            if _length(row) <= 3:
                break
        if not found and len(starts) > 2:  # the later starts have left new bounds
            return self._from(starts[0], _STEPS[0])
        return min(found, key=_length, default=None)

    def _lossless(self, row: Row) -> Iterator[Row]:
        """The row with one bound after another put in, as long as nothing is lost."""
        while options := [x for bound in self.bounds for x in self._substitutions(row, bound) if x.lossless and x.gap]:
            yield (row := min(options, key=self._distance))

    def partial_sum(self) -> Row | None:
        """A short sum that can stand in for several of the given rows."""
        sums = (row for start in self._starts() for row in self._lossless(start))
        short = (row for row in sums if len(row.gap.terms) <= _MAX_WRITTEN + 2)
        useful = (row for row in short if sum(x.uses <= row.uses and not x.unwritten for x in self.given) > 1)
        return max(useful, key=lambda row: len(row.uses), default=None)
