"""Parameters, noise and penalties for a given design."""

from collections.abc import Collection
from fractions import Fraction

from flint import fmpq
from hypothesis import strategies as st

from strategies.entries import (
    BOUNDED,
    GAUSSIAN,
    NONZERO,
    ONE,
    SIGNS,
    SIZES,
    ZERO,
    Choose,
    Entries,
    Matrix,
    Rows,
    Vector,
    as_entries,
    built,
    dot,
    kinds,
    pick,
    require_size,
    scale,
    table,
    take,
)

PARAMETERS = ("sparse", "dense", "near-threshold", "zero")
NOISES = ("zero", "rademacher", "bounded", "gaussian", "aligned")
PENALTIES = ("boundary", "above", "near-largest")

_NEAR_ONE = tuple(size * sign for size in table("1 2 3/2 1/2 9/10 11/10") for sign in SIGNS)
_NOISE_ENTRIES = {"zero": (ZERO,), "rademacher": SIGNS, "bounded": BOUNDED, "gaussian": GAUSSIAN}
_ABOVE = table("2 3/2 11/10 4")
_NEAR_LARGEST = table("1 1/2 3/4 9/10 99/100 101/100")


def largest_correlation(X: Rows, v: Entries) -> fmpq:
    """norminf(X.T @ v) / n."""
    return max(abs(dot(column, v)) for column in zip(*X, strict=True)) / len(X)


def response(X: Rows, theta: Entries, eps: Entries) -> Entries:
    return tuple(dot(row, theta) + noise for row, noise in zip(X, eps, strict=True))


def build_parameter(choose: Choose, kind: str, d: int, threshold: fmpq) -> Entries:
    if kind == "zero":
        return (ZERO,) * d
    if kind == "dense":
        return take(choose, NONZERO, d)
    support = {choose(d) for _ in range(1 + choose((d + 1) // 2))}
    sizes, unit = (NONZERO, ONE) if kind == "sparse" else (_NEAR_ONE, threshold)
    return tuple(unit * pick(choose, sizes) if j in support else ZERO for j in range(d))


def build_noise(choose: Choose, kind: str, X: Rows) -> Entries:
    size = pick(choose, SIZES)
    if kind == "aligned":
        weights = take(choose, SIGNS[::-1], len(X[0]))
        return scale(size, [dot(row, weights) for row in X])
    return scale(size, take(choose, _NOISE_ENTRIES[kind], len(X)))


def build_penalty(choose: Choose, kind: str, X: Rows, theta: Entries, eps: Entries, boundary: fmpq) -> fmpq:
    if kind == "near-largest":
        lam = max(boundary, pick(choose, _NEAR_LARGEST) * largest_correlation(X, response(X, theta, eps)))
    else:
        lam = boundary if kind == "boundary" else boundary * pick(choose, _ABOVE)
    return lam or pick(choose, SIZES)


def parameters(
    d: int, kind: str | Collection[str] | None = None, *, threshold: Fraction | int = 1
) -> st.SearchStrategy[Vector]:
    """Vectors of length d, of kinds in PARAMETERS. "near-threshold" entries lie within a factor 2 of `threshold`."""
    require_size("d", d, most=2000)
    chosen = kinds("kind", kind, PARAMETERS)
    return built(2 * d + 2, lambda choose: build_parameter(choose, pick(choose, chosen), d, as_entries(threshold)))


def noises(X: Matrix, kind: str | Collection[str] | None = None) -> st.SearchStrategy[Vector]:
    """Noise for the design X, of kinds in NOISES. "aligned" noise is a signed sum of the columns."""
    chosen, rows = kinds("kind", kind, NOISES), as_entries(X)
    return built(len(X) + len(X[0]) + 2, lambda choose: build_noise(choose, pick(choose, chosen), rows))


def penalties(
    X: Matrix, theta_star: Vector, eps: Vector, kind: str | Collection[str] | None = None, *, factor: Fraction | int = 2
) -> st.SearchStrategy[Fraction]:
    """Positive lam with lam >= factor * norminf(X.T @ eps) / n, of kinds in PENALTIES.

    "boundary" makes that an equality unless the right side is zero. "near-largest" is near norminf(X.T @ Y) / n, from
    where on the solution is zero.
    """
    chosen, (rows, theta, noise) = kinds("kind", kind, PENALTIES), as_entries((X, theta_star, eps))
    boundary = as_entries(factor) * largest_correlation(rows, noise)
    return built(3, lambda choose: build_penalty(choose, pick(choose, chosen), rows, theta, noise, boundary))
