"""What a person does to a comparison: put in a bound, drop a term, complete a square, cancel a factor, take a power.

Each move has a cost, which is low if it reads well.
"""

from collections.abc import Iterator, Sequence, Set

from claims.kernel.proof.normal.polynomial import NONNEGATIVE, NOUGHT, ONE, POSITIVE, Atom, Known, Polynomial
from claims.prove.find import gaps
from claims.prove.find.gaps import ROOT, SQUARE, atoms_in, exponent, parted, quotient, terms_of
from claims.prove.find.given import cancel_assuming_nonzero
from claims.prove.find.rows import Parts, Product, Row

MAX_WRITTEN = 5  # terms of a partial sum that still reads well
_MAX_SUMMANDS = 5


def _has_both_signs(weight: Polynomial) -> bool:
    return all(parted(weight))


class Moves:
    def __init__(self, given: Sequence[Row], unwritten: Set[Row], goal: Polynomial, known: Known) -> None:
        """The `unwritten` rows are identities, which a sum names but does not count."""
        self.given, self.unwritten, self.goal, self.known = given, unwritten, goal, known
        self.lossless: set[Row] = set()  # where each bound took out an atom that nothing else speaks of
        self._solvable: dict[Row, list[tuple[Polynomial, Atom]]] = {}

    def sizes(self, value: Polynomial) -> list[Atom]:
        """The atoms that may be zero, such as norms. The others are parameters."""
        return [atom for atom in atoms_in(value) if gaps.may_vanish(atom, self.known)]

    def summands(self, row: Row, room: int) -> Parts:
        """The row as the start of a longer sum: its own parts, if there is room for them."""
        if len(row.value.terms) > MAX_WRITTEN:  # a long sum reads better than a long line
            room += 2
        fits = sum(part not in self.unwritten for _, part in row.parts) <= room
        return row.parts if row.parts and fits and not row.own else ((ONE, row),)

    def _wanted(self, uses: Set[Row]) -> set[Atom]:
        """The atoms of the given rows that are still to be used."""
        return {atom for row in self.given if row not in uses for atom in row.value.atoms()}

    def _rescaled(self, row: Row, gap: Polynomial) -> Row:
        """The new row has nothing but the size that it bounds on its lesser side."""
        lesser = parted(gap)[0]
        if len(lesser.terms) == 1 and (sizes := self.sizes(lesser)):
            scale = quotient(lesser, Polynomial.product({atom: exponent(lesser, atom) for atom in sizes}))
            gap = quotient(gap, scale) if scale.signs(self.known) == POSITIVE else gap
        return Row(gap, row.signs, base=row, cost=row.cost + 1)

    def powers(self, row: Row) -> Iterator[Row]:
        has_square = any(k >= 2 for monomial in row.value.terms for _, k in monomial)
        for power in (SQUARE, ROOT) if has_square else (SQUARE,):
            if gap := gaps.raised(row.value, power, self.known):
                yield self._rescaled(row, gap)

    def weakenings(self, row: Row) -> Iterator[Row]:
        signs = POSITIVE if row.signs == POSITIVE else NONNEGATIVE
        lesser, wanted = terms_of(parted(row.value)[0]), self._wanted(row.uses)
        for term in lesser:
            if len(lesser) > 1 and gaps.never_negative(term, self.known):
                cost = 2 if wanted.isdisjoint(self.sizes(term)) else 4
                yield Row(row.value + term, signs, self.summands(row, 3), cost=row.cost + cost)
        for size, root in gaps.squares(-row.value, self.known):
            value = cancel_assuming_nonzero(row.value + size * root * root)
            yield Row(value, signs, ((ONE, row),), (Product(size, root),), cost=row.cost + 2.5)
        if row.signs != NOUGHT and (factor := gaps.common_factor(row.value, self.known)):
            yield self._rescaled(row, quotient(row.value, factor))

    def _pivots(self, bound: Row) -> Iterator[tuple[Polynomial, Atom]]:
        """Each term of a bound, with an atom that the bound can be solved for."""
        terms = terms_of(bound.value)
        for term in terms:
            others = [other for other in terms if other is not term]
            atoms = (atom for atom in atoms_in(term) if atom.term.op != "number")
            own = [x for x in atoms if all(exponent(other, x) != exponent(term, x) for other in others)]
            sizes = [atom for atom in own if gaps.may_vanish(atom, self.known)]
            yield from ((term, atom) for atom in sizes or own)

    def _weights(self, row: Row, bound: Row, pivot: Polynomial, atom: Atom) -> list[Polynomial]:
        """Those with which the pivot cancels the terms of the row that hold the atom."""
        fits_any = len(bound.value.atoms()) == 1 and not self.sizes(bound.value)  # as n >= 1 does
        terms = terms_of(row.value)
        if not fits_any or len(terms) != 2:
            terms = tuple(term for term in terms if exponent(term, atom) == exponent(pivot, atom))
        weights = [quotient(-term, pivot) for term in terms]
        weights = [weight for weight in weights if gaps.divides_safely(weight, self.known)]
        if bound.signs != NOUGHT:
            weights = [weight for weight in weights if gaps.never_negative(weight, self.known)]
        return weights if fits_any or not weights else [Polynomial.sum(weights)]

    def _cost(self, bound: Row, atom: Atom, weight: Polynomial) -> float:
        """A person bounds inner products first, and seldom what the goal speaks of, or a parameter by a size."""
        cost = 1 + min(bound.cost, 1) / 2
        cost += (len(weight.terms) - 1) / 2 + len(weight.atoms()) / 50 + (3 if _has_both_signs(weight) else 0)
        if (sizes := self.sizes(bound.value)) and atom not in sizes:
            return cost + 2
        if atom in self.goal.atoms():
            return cost + 0.7
        return cost - 1.5 if atom.term.op == "dot" else cost

    def _added(self, row: Row, bound: Row, atom: Atom, weight: Polynomial) -> Row:
        total, uses = row.plus(weight, bound), row.uses | bound.uses
        strict = row.signs == POSITIVE or weight.signs(self.known) == POSITIVE
        parts = self.summands(row, _MAX_SUMMANDS if bound in self.unwritten else _MAX_SUMMANDS - 1)
        if any(part is bound and _has_both_signs(own + weight) for own, part in parts):  # an equation, now turned round
            parts = ((ONE, row),)
        is_gone = uses > row.uses and atom not in total.value.atoms() | self.goal.atoms() | self._wanted(uses)
        lossless = is_gone and (row in self.lossless or row in self.given) and (bound.base or bound) in self.given
        cost = row.cost + self._cost(bound, atom, weight) - (0.5 if lossless and bound.signs != NOUGHT else 0)
        found = Row(total.value, total.signs if strict else total.signs | NOUGHT, (*parts, (weight, bound)), cost=cost)
        if lossless:
            self.lossless.add(found)
        return found

    def substitutions(self, row: Row, bound: Row) -> Iterator[Row]:
        if bound not in self._solvable:
            self._solvable[bound] = list(self._pivots(bound))
        atoms = row.value.atoms()
        for pivot, atom in self._solvable[bound]:
            if atom in atoms and row not in (bound, bound.base):
                yield from (self._added(row, bound, atom, weight) for weight in self._weights(row, bound, pivot, atom))
