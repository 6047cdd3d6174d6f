"""Finds weights with which comparisons add up to an absurdity: by a linear program, and then exactly.

It hopes that no atom is zero unless it must be. The tableau looks at those cases afterwards.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations, combinations_with_replacement, islice, product
from math import isqrt, lcm
from operator import add, mul, sub
from typing import NamedTuple

from flint import fmpq

from claims.kernel.proof.normal.formulas import Literal
from claims.kernel.proof.normal.polynomial import NOUGHT, ONE, ZERO, Known, Polynomial
from claims.kernel.proof.refutation import known_signs
from claims.prove.find.elimination import Product, Row, eliminated
from claims.prove.find.given import atoms_in, cancel_assuming_nonzero
from claims.prove.find.simplex import STRICTNESS, Column, nonnegative_solution

Powers = tuple[int, ...]  # a monomial: the exponent of each atom, in units of one common fraction
Terms = dict[Powers, fmpq]
_WEIGHTS = [fmpq(*pair) for pair in ((1, 1), (2, 1), (1, 2), (3, 1), (1, 3), (4, 1), (1, 4), (3, 2), (2, 3))]
_PER_ROUND = 250


class Way(NamedTuple):
    rounds: int  # of multiplying by monomials
    eliminates: bool = False
    rich: bool = False  # products of two comparisons, and squares, take part
    derives: bool = False  # so do the squares and roots of comparisons


class _Base(NamedTuple):
    """A row that may be multiplied by a monomial."""

    row: Terms
    products: tuple[Product, ...]
    signs: frozenset[int]
    cost: float


class _Search:
    def __init__(self, values: Sequence[Polynomial], known: Known) -> None:
        self.known = known
        self.atoms = atoms_in(values)
        self.unit = lcm(1, *(k.denominator for each in values for m in each.terms for _, k in m))
        self.signs = [known.get(atom, atom.signs) for atom in self.atoms]
        self.primes = [(k, int(atom.term.label)) for k, atom in enumerate(self.atoms) if atom.term.op == "number"]
        self.divisors = [k for k, atom in enumerate(self.atoms) if atom.term.op in ("+", "-")]
        self.signed = [k for k, signs in enumerate(self.signs) if -1 in signs]
        self.one = (0,) * len(self.atoms)
        self.bases: list[_Base] = []
        self.columns: dict[tuple[int, Powers], Terms] = {}
        self.seen: set[Powers] = set()
        self.open: dict[tuple[Powers, int], None] = {}  # terms that nothing has been tried against yet
        self.met: set[tuple[Powers, int]] = set()
        self.waiting: dict[tuple[int, Powers], Terms] = {}

    def sign(self, powers: Powers) -> int:
        """1 or -1 if the monomial has that sign wherever it is not zero, and otherwise 0."""
        sign = 1
        for k in self.signed:
            if powers[k] % (2 * self.unit):
                if 1 in self.signs[k] or powers[k] % self.unit:
                    return 0
                sign = -sign
        return sign

    def is_sure(self, powers: Powers) -> bool:
        """Whether the monomial is never zero."""
        return not any(k and 0 in signs for k, signs in zip(powers, self.signs, strict=True))

    def row(self, value: Polynomial) -> Terms:
        row: Terms = {}
        for monomial, coefficient in value.ordered():
            if not any(self.known.get(atom) == NOUGHT for atom, _ in monomial):
                exponents = dict(monomial)
                powers = tuple(int(exponents.get(atom, 0) * self.unit) for atom in self.atoms)
                row[powers] = row.get(powers, 0) + coefficient
        return {powers: coefficient for powers, coefficient in row.items() if coefficient}

    def monomial(self, powers: Powers) -> Polynomial:
        return Polynomial.product({x: Fraction(k, self.unit) for x, k in zip(self.atoms, powers, strict=True) if k})

    def shifted(self, row: Terms, by: Powers) -> Terms:
        sign = self.sign(by) or 1
        moved = {tuple(map(add, powers, by)): c if sign > 0 else -c for powers, c in row.items()}
        for k, prime in self.primes:
            moved = {
                (*p[:k], p[k] % self.unit, *p[k + 1 :]): c * fmpq(prime) ** (p[k] // self.unit)
                for p, c in moved.items()
            }
        return moved

    def add_base(self, row: Row, cost: float) -> None:
        self.bases.append(_Base(self.row(row.value), row.products, row.signs, cost))
        self.add_column(len(self.bases) - 1, self.one, self.bases[-1].row)

    def add_column(self, base: int, by: Powers, row: Terms) -> None:
        self.columns[base, by] = row
        self.seen.update(row)
        for powers, coefficient in row.items():
            own = 1 if coefficient > 0 else -1
            for way in (-1, 1) if self.bases[base].signs == NOUGHT else (own,):
                if self.sign(powers) != -way and (powers, way) not in self.met:
                    self.met.add((powers, way))
                    self.open[powers, way] = None

    def widen(self) -> bool:
        """Add the multiples of the bases that cancel an open term, those that bring least first."""
        terms = [
            (k, base, powers, 1 if c > 0 else -1) for k, base in enumerate(self.bases) for powers, c in base.row.items()
        ]
        for (target, way), (k, base, powers, own) in product(islice(self.open, _PER_ROUND), terms):
            by = tuple(map(sub, target, powers))
            if base.signs != NOUGHT and self.sign(by) * way * own >= 0:
                continue
            if (k, by) in self.columns or (k, by) in self.waiting or any(by[i] > 0 for i in self.divisors):
                continue
            shares_atom = max(map(mul, target, powers), default=0) > 0
            if shares_atom or all(tuple(map(add, each, by)) in self.seen for each in base.row):
                self.waiting[k, by] = self.shifted(base.row, by)
        self.open = {}
        best = sorted(self.waiting, key=lambda key: 2 * len(self.waiting[key].keys() - self.seen) + self.size(key[1]))
        for key in best[:_PER_ROUND]:
            self.add_column(*key, self.waiting.pop(key))
        return bool(best)

    def size(self, by: Powers) -> float:
        """What a multiplier costs. A positive atom is cheap, and one that may be zero is dear as a divisor."""
        sizes = (abs(k) * (0.2 if 0 not in x else 1 if k > 0 else 2) for k, x in zip(by, self.signs, strict=True) if k)
        return sum(sizes) / self.unit

    def solve(self) -> list[Product] | None:
        """The columns, and the terms whose signs are known, have to cancel, and one of them has to be strict."""
        keys, columns = [], []
        for (k, by), row in self.columns.items():
            base = self.bases[k]
            strict = 0 if 0 in base.signs else STRICTNESS if self.is_sure(by) else 1
            for way in (1, -1) if base.signs == NOUGHT else (1,):
                keys.append((k, by, way))
                entries = row if way > 0 else {powers: -c for powers, c in row.items()}
                columns.append(Column(entries, strict, base.cost + self.size(by)))
        for powers in dict.fromkeys(powers for row in self.columns.values() for powers in row):
            if sign := self.sign(powers):
                columns.append(Column({powers: fmpq(sign)}, STRICTNESS // 2 if self.is_sure(powers) else 1, 0.1))
        if (solution := nonnegative_solution(columns)) is None:
            return None
        products = []
        for place, amount in solution.items():
            if place < len(keys):
                k, by, way = keys[place]
                factor = self.monomial(by).scaled(amount * way * (self.sign(by) or 1))
                products += [each._replace(weight=each.weight * factor) for each in self.bases[k].products]
        return products

    def squares(self) -> Iterator[Product]:
        """(x - w y)**2 times a monomial, where its two outer terms are at hand."""
        rows = [row for (_, by), row in self.columns.items() if by == self.one]
        outer = list(dict.fromkeys(p for row in rows for p in row if self.sign(p) > 0))[:14]
        for first, last in combinations(outer, 2):
            gap = tuple(map(sub, first, last))
            if any(k % 2 for k in gap) or any(gap[k] % (2 * self.unit) for k in self.signed + self.divisors):
                continue
            up, down = tuple(max(k, 0) // 2 for k in gap), tuple(max(-k, 0) // 2 for k in gap)
            middle = tuple(a - b + c for a, b, c in zip(first, up, down, strict=True))
            if middle in self.seen and any(up) | any(down):
                common = self.monomial(tuple(a - 2 * b for a, b in zip(first, up, strict=True)))
                for weight in self._ratios(rows, first, middle, last):
                    for way in (-1,) if self.sign(middle) > 0 else (-1, 1):
                        yield Product(common, self.monomial(up) + self.monomial(down).scaled(weight * way), ())

    def _ratios(self, rows: list[Terms], first: Powers, middle: Powers, last: Powers) -> list[fmpq]:
        """Guesses at w: those that fit two of the three coefficients at hand, and then small fractions."""
        a, b, c = ([abs(row[powers]) for row in rows if powers in row][:3] for powers in (first, middle, last))
        found = [y / (2 * x) for x in a for y in b] + [2 * z / y for y in b for z in c]
        roots = (fmpq(isqrt(int(q.p)), isqrt(int(q.q))) for q in (z / x for x in a for z in c))
        return list(dict.fromkeys([*found, *filter(None, roots), *_WEIGHTS]))


def _merged(products: list[Product]) -> list[Product]:
    """Each comparison once, with whole coefficients that share no factor. Terms of known sign need no mention."""
    weights: dict[tuple[Polynomial, tuple[Literal, ...]], Polynomial] = {}
    for weight, root, factors in products:
        weights[root, factors] = weights.get((root, factors), ZERO) + weight
    kept = {key: cancel_assuming_nonzero(weight) for key, weight in weights.items() if weight and key != (ONE, ())}
    common = reduce(fmpq.gcd, (c for weight in kept.values() for c in weight.terms.values()), fmpq(0))
    return [Product(weight.scaled(1 / common), *key) for key, weight in kept.items() if weight]


def combination(
    literals: Sequence[Literal], derived: Sequence[Literal], known: Known, way: Way
) -> list[Product] | None:
    """`derived` literals cost more to use."""
    usable = [each for each in (*literals, *derived) if each.signs != {-1, 1} and not known_signs([each])]
    rows = [Row.of(Product(ONE, ONE, (literal,))) for literal in usable]
    if way.rounds:
        rows = eliminated(rows, known, way.eliminates)
    search = _Search([row.value for row in rows], known)
    for row in rows:
        search.add_base(row, 1 + any(x.factors and x.factors[0] in derived for x in row.products))
    short = [row for row in rows if row.signs != NOUGHT and len(row.value.terms) <= 5][:8] if way.rich else []
    for first, second in combinations_with_replacement(short, 2):
        search.add_base(_product(first, second), 4)
    for count in range(way.rounds + 1):
        if count and not search.widen() and not (way.rich and count == 1):
            return None
        for square in map(Row.of, list(search.squares())[:80] if way.rich and count == 1 else ()):
            for row in (square, *(_product(square, other) for other in short if len(other.value.terms) == 2)):
                search.add_base(row, 4)
        if search.columns and (found := search.solve()) is not None:
            return _merged(found)
    return None


def _product(first: Row, second: Row) -> Row:
    products = (
        Product(a.weight * b.weight, a.root * b.root, a.factors + b.factors)
        for a in first.products
        for b in second.products
    )
    return Row(first.value * second.value, first.signs | second.signs, tuple(products))
