"""A family has a member for each whole number k from 1. The first is a given instance, and the others are made from it.

Along each size, a coordinate of the first member stands k**copies times, and idle coordinates, which hold zeros and lie
in no free set, fill the size up to k**length times what it was. A copy is numbered by `copies` digits from 1 to k.
Vectors and sets are the same at all copies. So are matrices, unless the family has `blocks`: then an entry is zero
where its row and its column differ in their first digit. A group of a partition holds all copies of its coordinates,
unless the number of groups grows: then it is split into k by their first digit. Last, each name is multiplied by its
factor.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import prod
from typing import NamedTuple

from claims.core.errors import BadCertificate
from claims.core.sorts import Size
from claims.core.terms import Expr, name

K = name("the parameter")  # no formula has this name


class NoLaw(BadCertificate):
    """It is not known how something changes along the family."""


def require(condition: object, failure: str) -> None:
    if not condition:
        raise NoLaw(failure)


@dataclass(frozen=True)
class Factor:
    """A product of powers of positive symbols, each of which is 1 on the first member.

    K stands for k, a name for the factor by which it is multiplied, and a logarithm for its value over its first value.
    """

    powers: frozenset[tuple[Expr, Fraction]] = frozenset()

    @staticmethod
    def of(powers: Iterable[tuple[Expr, Fraction | int]]) -> Factor:
        total: dict[Expr, Fraction] = {}
        for symbol, power in powers:
            total[symbol] = total.get(symbol, Fraction(0)) + power
        return Factor(frozenset(pair for pair in total.items() if pair[1]))

    def power_of(self, symbol: Expr) -> Fraction:
        return dict(self.powers).get(symbol, Fraction(0))

    def __mul__(self, other: Factor) -> Factor:
        return Factor.of([*self.powers, *other.powers]) if self.powers and other.powers else max(self, other, key=bool)

    def __truediv__(self, other: Factor) -> Factor:
        return self * other**-1

    def __pow__(self, exponent: Fraction | int) -> Factor:
        return Factor.of((symbol, power * exponent) for symbol, power in self.powers)

    def __bool__(self) -> bool:
        """Whether it is other than 1."""
        return bool(self.powers)


UNIT = Factor()


def k_to(power: Fraction | int) -> Factor:
    return Factor.of([(K, power)])


class Growth(NamedTuple):
    copies: int = 0
    length: int = 0


@dataclass(frozen=True)
class Shape:
    sizes: Mapping[Size, Growth] = field(default_factory=dict)  # one that is left out stays as it is
    blocks: bool = False

    def copies(self, size: Size) -> int:
        return self.sizes.get(size, Growth()).copies

    def length(self, size: Size) -> int:
        return self.sizes.get(size, Growth()).length

    def idles(self, size: Size) -> bool:
        return self.length(size) > self.copies(size)


@dataclass(frozen=True)
class Family:
    shape: Shape
    factors: Mapping[Expr, Factor]  # of free names and minimisers, in K and logarithms; 1 where it is left out

    def resolved(self, factor: Factor) -> Factor:
        """With the factors of the names put in."""
        parts = (
            self.factors.get(symbol, UNIT) ** power if is_scaled(symbol) else Factor.of([(symbol, power)])
            for symbol, power in factor.powers
        )
        return prod(parts, start=UNIT)


def is_scaled(symbol: Expr) -> bool:
    return symbol.op == "name" and symbol is not K
