"""Takes atoms out of a few comparisons, by substitution and by adding them in pairs, and remembers how."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from claims.kernel.proof.formulas import Literal
from claims.kernel.proof.polynomial import NONNEGATIVE, NOUGHT, ONE, POSITIVE, Atom, Exponent, Known, Polynomial, Signs

_MAX_TERMS = 40


class Product(NamedTuple):
    weight: Polynomial
    root: Polynomial
    factors: tuple[Literal, ...]


class Row(NamedTuple):
    """The sum of the products. It is not negative, and it is zero or positive if `signs` says so."""

    value: Polynomial
    signs: Signs
    products: tuple[Product, ...]

    @classmethod
    def of(cls, product: Product) -> Row:
        value, signs = product.weight * product.root * product.root, POSITIVE if product.root == ONE else NONNEGATIVE
        for factor in product.factors:
            value, signs = value * factor.polynomial, frozenset(a * b for a in signs for b in factor.signs)
        row = cls(value, frozenset(map(abs, signs)), (product,))
        return row.times(-ONE) if -1 in signs else row

    def times(self, factor: Polynomial) -> Row:
        return Row(self.value * factor, self.signs, tuple(x._replace(weight=x.weight * factor) for x in self.products))

    def plus(self, other: Row) -> Row:
        signs = POSITIVE if POSITIVE in (self.signs, other.signs) else self.signs | other.signs
        return Row(self.value + other.value, signs, self.products + other.products)


class _Eliminator:
    def __init__(self, known: Known) -> None:
        self.known = known

    def plain(self, row: Row) -> Row:
        """Without the terms that are zero, and in the hope that no other atom is."""
        value = Polynomial(term for term in row.value.terms.items() if Polynomial([term]).signs(self.known) != NOUGHT)
        return row._replace(value=value.cancelled(dict.fromkeys(value.atoms(), POSITIVE)))

    def sign(self, value: Polynomial) -> int:
        signs = value.signs(self.known) - NOUGHT
        printable = all(k < 0 or atom.term.op not in ("+", "-") for monomial in value.terms for atom, k in monomial)
        return min(signs) if len(signs) == 1 and printable else 0

    def bounds(self, atom: Atom, exponent: Exponent) -> list[Row]:
        power = Polynomial.product({atom: exponent})
        if not (sign := self.sign(power)):
            return []
        return [
            Row.of(Product(power if sign > 0 else -power, ONE, ()))._replace(
                signs=frozenset(map(abs, power.signs(self.known)))
            )
        ]

    def substituted(self, rows: list[Row]) -> list[Row] | None:
        """Solve one equation for one atom."""
        options = []
        for equation in (row for row in rows if row.signs == NOUGHT):
            for atom in sorted(equation.value.atoms(), key=repr):
                factor = _coefficient(equation.value, atom, 1)
                whole = all(k >= 1 and k.denominator == 1 for row in rows for k in _exponents(row.value, atom))
                if (
                    whole
                    and _exponents(equation.value, atom) == {1}
                    and len(factor.terms) == 1
                    and atom.term.op != "number"
                ):
                    if all(0 not in self.known.get(x, x.signs) for x in factor.atoms()):
                        unit = equation.times(factor.power(-1))
                        rest = Polynomial.of(*atom) - unit.value
                        loses_sign = bool(self.bounds(atom, 1)) and not self.sign(rest)
                        options.append(((loses_sign, 0 not in atom.signs, len(factor.atoms())), atom, equation, unit))
        if not options:
            return None
        _, atom, equation, unit = min(options, key=lambda option: option[0])
        left = []
        for row in [*(row for row in rows if row is not equation), *self.bounds(atom, 1)]:
            reduced = row
            while exponents := _exponents(reduced.value, atom):
                top = max(exponents)
                lower = Polynomial.product({atom: top - 1}) if top > 1 else ONE
                reduced = self.plain(reduced.plus(unit.times(-_coefficient(reduced.value, atom, top) * lower)))
            left.append(reduced)
        return left

    def squared(self, row: Row) -> Row:
        """From p >= q to p**2 >= q**2."""
        sides = [Polynomial([term]) for term in row.value.ordered()]
        if len(sides) != 2 or {*map(self.sign, sides)} != {-1, 1}:
            return row
        return row.times((sides[0] - sides[1]) * Polynomial.constant(self.sign(sides[0])))

    def without(self, atom: Atom, rows: list[Row]) -> list[Row] | None:
        own = [row for row in rows if atom in row.value.atoms()]
        top = max(k for row in own for k in _exponents(row.value, atom))
        own = [self.squared(row) if {2 * k for k in _exponents(row.value, atom)} == {top} else row for row in own]
        if any(_exponents(row.value, atom) != {top} or row.signs == NOUGHT for row in own):
            return None
        ways: dict[int, list[tuple[Row, Polynomial]]] = {-1: [], 0: [], 1: []}
        for row in (*own, *self.bounds(atom, top)):
            factor = _coefficient(row.value, atom, top)
            ways[self.sign(factor)].append((row, factor))
        if ways[0] or len(ways[1]) * len(ways[-1]) > len(own) + 2:
            return None
        sums = [self.plain(up.times(-b).plus(down.times(a))) for up, a in ways[1] for down, b in ways[-1]]
        if any(len(row.value.terms) > _MAX_TERMS for row in sums):
            return None
        return [row for row in rows if atom not in row.value.atoms()] + sums

    def informative(self, rows: list[Row]) -> list[Row]:
        return [row for row in rows if not row.value.signs(self.known) <= row.signs]

    def added(self, rows: list[Row]) -> list[Row] | None:
        atoms = sorted({atom for row in rows for atom in row.value.atoms() if atom.term.op != "number"}, key=repr)
        options = [(atom, left) for atom in atoms if (left := self.without(atom, rows)) is not None]
        costs = ((0 not in atom.signs, sum(len(row.value.terms) for row in left), left) for atom, left in options)
        return min(costs, key=lambda cost: cost[:2])[2] if options else None


def _exponents(value: Polynomial, atom: Atom) -> set[Exponent]:
    return {k for monomial in value.terms for own, k in monomial if own == atom}


def _coefficient(value: Polynomial, atom: Atom, exponent: Exponent) -> Polynomial:
    pair = (atom, exponent)
    return Polynomial((monomial - {pair}, c) for monomial, c in value.terms.items() if pair in monomial)


def eliminated(rows: Sequence[Row], known: Known, inequalities: bool) -> list[Row]:
    """Rows in fewer atoms. It stops early at one that is absurd."""
    eliminator = _Eliminator(known)
    left = eliminator.informative(list(map(eliminator.plain, rows)))
    while not (absurd := [row for row in left if not row.value.signs(known) & row.signs]):
        fewer = eliminator.substituted(left)
        if fewer is None and (not inequalities or (fewer := eliminator.added(left)) is None):
            return left
        left = eliminator.informative(fewer)
    return absurd[:1]
