"""A Euclidean norm that is not squared, as a second-order cone.

Its factor goes under the root. So a weight such as sqrt(2) leaves every number of a certificate rational.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq

from claims.kernel.evaluate.algebra.linear import Row, combination, value_at
from claims.kernel.numbers import ONE, ZERO, Real, sqrt


@dataclass(frozen=True)
class Cone:
    """The unknown t at `key` is at least the root of the sum of weight * entry**2. Each weight is positive.

    Its multipliers are a number mu for -t, and then a number y for each entry.

    Irrational weights lie from `weights` to `stretch` times as much. Multipliers are held against the least and points
    against the greatest, so both are right for the true ones, and they meet where the norm is zero or does not bind.
    """

    key: int
    weights: Sequence[fmpq]
    entries: Sequence[Row]
    stretch: fmpq = ONE

    @property
    def rows(self) -> list[Row]:
        return [{self.key: -ONE}, *self.entries]

    def length(self, point: Sequence[Real]) -> Real:
        values = (value_at(row, point) for row in self.entries)
        squares = (self.stretch * weight * x * x for weight, x in zip(self.weights, values, strict=True))
        return sqrt(sum(squares, ZERO))

    def _room(self, multipliers: Sequence[fmpq]) -> fmpq:
        mu, *ys = multipliers
        return mu * mu - sum((y * y / weight for y, weight in zip(ys, self.weights, strict=True)), ZERO)

    def admits(self, multipliers: Sequence[fmpq]) -> bool:
        """Then, by Cauchy-Schwarz, the sum of y * entry is at most mu * t everywhere in the cone."""
        return multipliers[0] >= ZERO and self._room(multipliers) >= ZERO

    def held(self, multipliers: Sequence[fmpq]) -> list[Row]:
        """What is zero wherever that is an equality: the entries lie along y, or at the tip if y has room."""
        mu, *ys = multipliers
        if not mu:
            return []
        if self._room(multipliers) > ZERO:
            return self.rows
        along = zip(self.entries, ys, self.weights, strict=True)
        return [combination([(ONE, row), (-y / (mu * weight), {self.key: ONE})]) for row, y, weight in along]
