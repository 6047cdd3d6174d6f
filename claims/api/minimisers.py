"""Exact minimisers in plain fractions, against which any solver can be tested."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from claims.audit.written.claim import strings


def certified_solution(X: Iterable[Iterable[Any]], Y: Iterable[Any], lam: Any) -> tuple[Fraction, ...]:
    """An exact minimiser of norm2(Y - X @ theta)**2 / (2*n) + lam * norm1(theta), checked by the KKT conditions.

    Entries may be integers, fractions, strings such as "1/3", or floats, which are read as the decimals they print as.
    """
    from claims.solve.lasso import solve_plain

    return solve_plain(X, Y, lam)


def certified_minimiser(
    definition: str,
    X: Iterable[Iterable[Any]],
    Y: Iterable[Any],
    *,
    scalars: str | Sequence[str] = (),
    vectors: str | Sequence[str] = (),
    sets: str | Sequence[str] = (),
    matrices: str | Sequence[str] = (),
    groups: str | Sequence[str] = (),
    **values: Any,
) -> dict[str, Any]:
    """An exact, checked minimiser of a definition such as "b = argmin(norm2(Y - X @ b)**2 + lam * norm2(b)**2)".

    Names are declared as for a Claim, and `values` gives those that the definition uses. The result holds each of its
    variables by name: a tuple of fractions for a vector, and a fraction for a scalar.
    """
    from claims.solve.defined import solve_defined

    declared = {"scalars": scalars, "vectors": vectors, "sets": sets, "matrices": matrices, "groups": groups}
    return solve_defined(definition, {"X": X, "Y": Y, **values}, **{key: strings(x) for key, x in declared.items()})
