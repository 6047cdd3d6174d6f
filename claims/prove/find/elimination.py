"""Takes atoms out of a few comparisons, by substitution, Fourier-Motzkin and completing squares, and remembers how."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

from claims.kernel.proof.normal.polynomial import NONNEGATIVE, NOUGHT, ONE, Atom, Exponent, Known, Polynomial, factored
from claims.prove.find.gaps import coefficient, exponents, may_vanish, terms_of
from claims.prove.find.given import atoms_in, cancel_assuming_nonzero
from claims.prove.find.rows import Product, Row

_MAX_TERMS = 40


class _Solved(NamedTuple):
    """An equation, and its multiple in which this power of the atom has the coefficient 1."""

    equation: Row
    unit: Row
    atom: Atom
    exponent: Exponent


class _Eliminator:
    def __init__(self, known: Known) -> None:
        self.known = known

    def plain(self, row: Row) -> Row:
        """Without the terms that are zero, and in the hope that no other atom is."""
        value = Polynomial.sum(term for term in terms_of(row.value) if term.signs(self.known) != NOUGHT)
        return replace(row, value=cancel_assuming_nonzero(value))

    def sign(self, value: Polynomial) -> int:
        """1 or -1 if the value has that sign wherever it is not zero and can be written as a weight; otherwise 0."""
        signs = value.signs(self.known) - NOUGHT
        printable = all(k < 0 or atom.term.op not in ("+", "-") for monomial in value.terms for atom, k in monomial)
        return min(signs) if len(signs) == 1 and printable else 0

    def bounds(self, atom: Atom, exponent: Exponent) -> list[Row]:
        """What is known of the sign of this power."""
        power = Polynomial.product({atom: exponent})
        if not (sign := self.sign(power)):
            return []
        size = power if sign > 0 else -power
        return [Row(size, size.signs(self.known), own=(Product(size),))]

    def solutions(self, equation: Row, rows: list[Row]) -> Iterator[_Solved]:
        """For the atoms that stand in all rows only as whole powers of what the equation has."""
        for atom in atoms_in([equation.value]):
            exponent, *others = exponents(equation.value, atom)
            factor = coefficient(equation.value, atom, exponent)
            if others or exponent < 1 or atom.term.op == "number" or len(factor.terms) > 1:
                continue
            whole = all(k > 0 and k % exponent == 0 for row in rows for k in exponents(row.value, atom))
            if whole and not any(may_vanish(other, self.known) for other in factor.atoms()):
                yield _Solved(equation, equation.times(factor.power(-1)), atom, exponent)

    def drawbacks(self, solved: _Solved) -> tuple[bool, bool, int]:
        atom, exponent = solved.atom, solved.exponent
        rest = Polynomial.product({atom: exponent}) - solved.unit.value
        loses_sign = bool(self.bounds(atom, exponent)) and not self.sign(rest)
        return loses_sign, 0 not in atom.signs, len(coefficient(solved.equation.value, atom, exponent).atoms())

    def substituted(self, rows: list[Row]) -> list[Row] | None:
        """Solve one equation for one atom."""
        options = [solved for row in rows if row.signs == NOUGHT for solved in self.solutions(row, rows)]
        if not options:
            return None
        equation, unit, atom, exponent = min(options, key=self.drawbacks)
        left = [*(row for row in rows if row is not equation), *self.bounds(atom, exponent)]
        for place, row in enumerate(left):
            while top := max(exponents(row.value, atom), default=0):
                lower = Polynomial.product({atom: top - exponent}) if top > exponent else ONE
                left[place] = row = self.plain(row.plus(-coefficient(row.value, atom, top) * lower, unit))
        return left

    def drop_nonpositive_terms(self, rows: list[Row]) -> list[Row] | None:
        """Without an atom that may as well be zero, since it only lowers the rows."""
        for atom in atoms_in(row.value for row in rows):
            parts = [Polynomial(x for x in row.value.terms.items() if atom in dict(x[0])) for row in rows]
            own = [(row, part) for row, part in zip(rows, parts, strict=True) if part]
            if may_vanish(atom, self.known) and all(
                row.signs != NOUGHT and self.sign(part) < 0 and min(exponents(part, atom)) > 0 for row, part in own
            ):
                raised = {row: row.without(part) for row, part in own}
                return [raised.get(row, row) for row in rows]
        return None

    def divided(self, row: Row) -> Row:
        """By the factors that all of several terms share."""
        if len(row.value.terms) < 2:
            return row
        common = factored([row.value])[0]
        ((monomial, _),) = common.terms.items()
        factor = Polynomial.product(
            {atom: -k for atom, k in monomial if atom.signs <= NONNEGATIVE and atom.term.op not in ("+", "-", "number")}
        )
        return self.plain(row.times(factor))

    def squared(self, row: Row) -> Row:
        """From p >= q to p**2 >= q**2."""
        sides = terms_of(row.value)
        if len(sides) != 2 or {*map(self.sign, sides)} != {-1, 1}:
            return row
        return row.times((sides[0] - sides[1]) * Polynomial.constant(self.sign(sides[0])))

    def completed(self, row: Row, atom: Atom) -> list[Row] | None:
        """From a x**2 + b x + c >= 0, where a is negative, to b**2 - 4 a c >= 0."""
        low, high = min(powers := exponents(row.value, atom)), max(powers)
        a, b = coefficient(row.value, atom, high), coefficient(row.value, atom, low)
        if len(powers) != 2 or high != 2 * low or self.sign(a) >= 0:
            return None
        square = Row.square(ONE, (a + a) * Polynomial.product({atom: low}) + b)
        total = row.times(a * Polynomial.constant(-4)).plus(ONE, square)
        # Without this the coefficients are squared at each step, and soon pass what a linear program can tell apart.
        return [self.plain(total.times(Polynomial.constant(1 / (4 * abs(a.ordered()[0][1])))))]

    def paired(self, rows: list[Row], atom: Atom) -> list[Row] | None:
        """Each lower bound on the atom with each upper bound."""
        top = max(k for row in rows for k in exponents(row.value, atom))
        rows = [self.squared(row) if {2 * k for k in exponents(row.value, atom)} == {top} else row for row in rows]
        if any(exponents(row.value, atom) != {top} or row.signs == NOUGHT for row in rows):
            return None
        ways: dict[int, list[tuple[Row, Polynomial]]] = {-1: [], 0: [], 1: []}
        for row in (*rows, *self.bounds(atom, top)):
            factor = coefficient(row.value, atom, top)
            ways[self.sign(factor)].append((row, factor))
        if ways[0] or len(ways[1]) * len(ways[-1]) > len(rows) + 2:
            return None
        return [self.plain(up.times(-b).plus(a, down)) for up, a in ways[1] for down, b in ways[-1]]

    def added(self, rows: list[Row]) -> list[Row] | None:
        """Without the atom that leaves the fewest terms; rather one that may be zero, as n and lam may not."""
        rows, options = list(map(self.divided, rows)), []
        for atom in atoms_in(row.value for row in rows):
            own = [row for row in rows if atom in row.value.atoms()]
            sums = self.paired(own, atom)
            if sums is None and len(own) == 1:
                sums = self.completed(own[0], atom)
            if atom.term.op != "number" and sums is not None and all(len(x.value.terms) <= _MAX_TERMS for x in sums):
                left = [row for row in rows if row not in own] + sums
                options.append(((0 not in atom.signs, sum(len(row.value.terms) for row in left)), left))
        return min(options, key=itemgetter(0))[1] if options else None

    def informative(self, rows: list[Row]) -> list[Row]:
        return [row for row in rows if not row.value.signs(self.known) <= row.signs]


def eliminated(rows: Sequence[Row], known: Known, inequalities: bool) -> list[Row]:
    """Rows in fewer atoms. It stops early at one that is absurd."""
    eliminator = _Eliminator(known)
    steps = [eliminator.substituted, eliminator.drop_nonpositive_terms, *([eliminator.added] if inequalities else [])]
    left = eliminator.informative(list(map(eliminator.plain, rows)))
    while not (absurd := [row for row in left if not row.value.signs(known) & row.signs]):
        fewer = next((found for step in steps if (found := step(left)) is not None), None)
        if fewer is None:
            return left
        left = eliminator.informative(fewer)
    return absurd[:1]
