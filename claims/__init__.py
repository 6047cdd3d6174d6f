"""Prove claims about the Lasso, or refute them with an exact instance."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from claims.audit.chain import Chain
from claims.audit.claim import Claim
from claims.kernel.errors import BadInput

__all__ = ["BadInput", "Chain", "Claim", "certified_solution"]


def certified_solution(X: Iterable[Iterable[Any]], Y: Iterable[Any], lam: Any) -> tuple[Fraction, ...]:
    """An exact minimiser of norm2(Y - X @ theta)**2 / (2*n) + lam * norm1(theta), checked by the KKT conditions.

    Entries may be integers, fractions, strings such as "1/3", or floats, which are read as the decimals they print as.
    """
    from claims.solve.lasso import solve_plain  # cvxpy takes a second to import

    return solve_plain(X, Y, lam)
