"""The KKT conditions, which hold exactly at the minimisers of norm2(Y - X @ theta)**2 / 2 + mu * norm1(theta)."""

from dataclasses import dataclass
from operator import sub

from flint import fmpq

from claims.core.errors import BadCertificate
from claims.kernel.evaluate.algebra.matrices import Rationals, Vector
from claims.kernel.evaluate.design.matrix import Design
from claims.kernel.numbers import ZERO, Real, between, bounds


@dataclass(frozen=True)
class Solution:
    """theta = at_zero + mu * per_mu. The second part lets rationals describe a solution at an irrational mu."""

    at_zero: Rationals
    per_mu: Rationals | None = None

    def at(self, mu: fmpq) -> Rationals:
        return [a + mu * b for a, b in zip(self.at_zero, self.per_mu, strict=True)] if self.per_mu else self.at_zero


def correlations(design: Design, Y: Rationals, theta: Rationals) -> list[fmpq]:
    return design.transposed_times(list(map(sub, Y, design.times(theta))))


def _tight_columns(design: Design, Y: Rationals, mu: fmpq, theta: Rationals) -> set[int]:
    tight = set()
    for j, (c, coefficient) in enumerate(zip(correlations(design, Y, theta), theta, strict=True)):
        if abs(c) > mu or (coefficient and c != (mu if coefficient > ZERO else -mu)):
            raise BadCertificate(f"is no Lasso solution: the KKT condition fails at coordinate {j}")
        if abs(c) == mu:
            tight.add(j)
    return tight


def certify_solution(design: Design, Y: Rationals, mu: Real, solution: Solution) -> tuple[Vector, list[int]]:
    """The minimiser, and columns that include the support of every minimiser. Raises BadCertificate if it is none.

    While the signs stay fixed the conditions are linear in mu, so the two ends of mu's enclosure vouch for all of it.
    """
    low, high = bounds(mu)
    first = solution.at(low)
    tight = _tight_columns(design, Y, low, first)
    if low == high:
        return first, sorted(tight)
    last = solution.at(high)
    tight |= _tight_columns(design, Y, high, last)
    if any(a * b <= ZERO and (a or b) for a, b in zip(first, last, strict=True)):
        raise BadCertificate("is no Lasso solution: its signs change within the enclosure of lam")
    return [between(min(pair), max(pair)) for pair in zip(first, last, strict=True)], sorted(tight)
