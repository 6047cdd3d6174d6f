"""Parameters, noise and penalties for a given design."""

from collections.abc import Collection
from fractions import Fraction

from hypothesis import strategies as st

from strategies.entries import (
    BOUNDED,
    GAUSSIAN,
    NONZERO,
    ONE,
    SIGNS,
    SIZES,
    ZERO,
    Bytes,
    Matrix,
    Vector,
    blocks,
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


def largest_correlation(X: Matrix, v: Vector) -> Fraction:
    """norminf(X.T @ v) / n."""
    return max(abs(dot(column, v)) for column in zip(*X, strict=True)) / len(X)


def response(X: Matrix, theta: Vector, eps: Vector) -> Vector:
    return tuple(dot((*row, ONE), (*theta, noise)) for row, noise in zip(X, eps, strict=True))


def build_parameter(source: Bytes, kind: str, d: int, threshold: Fraction) -> Vector:
    if kind == "zero":
        return (ZERO,) * d
    if kind == "dense":
        return take(source, NONZERO, d)
    support = {next(source) % d for _ in range(1 + next(source) % ((d + 1) // 2))}
    sizes, unit = (NONZERO, ONE) if kind == "sparse" else (_NEAR_ONE, threshold)
    return tuple(unit * pick(source, sizes) if j in support else ZERO for j in range(d))


def build_noise(source: Bytes, kind: str, X: Matrix) -> Vector:
    size = pick(source, SIZES)
    if kind == "aligned":
        weights = take(source, SIGNS[::-1], len(X[0]))
        return scale(size, [dot(row, weights) for row in X])
    return scale(size, take(source, _NOISE_ENTRIES[kind], len(X)))


def build_penalty(source: Bytes, kind: str, X: Matrix, theta: Vector, eps: Vector, boundary: Fraction) -> Fraction:
    if kind == "near-largest":
        lam = max(boundary, pick(source, _NEAR_LARGEST) * largest_correlation(X, response(X, theta, eps)))
    else:
        lam = boundary if kind == "boundary" else boundary * pick(source, _ABOVE)
    return lam or pick(source, SIZES)


def parameters(
    d: int, kind: str | Collection[str] | None = None, *, threshold: Fraction | int = 1
) -> st.SearchStrategy[Vector]:
    """Vectors of length d, of kinds in PARAMETERS. "near-threshold" entries lie within a factor 2 of `threshold`."""
    require_size("d", d, most=2000)
    chosen = kinds("kind", kind, PARAMETERS)
    sources = blocks(2 * d + 2).map(iter)
    return sources.map(lambda source: build_parameter(source, pick(source, chosen), d, Fraction(threshold)))


def noises(X: Matrix, kind: str | Collection[str] | None = None) -> st.SearchStrategy[Vector]:
    """Noise for the design X, of kinds in NOISES. "aligned" noise is a signed sum of the columns."""
    chosen = kinds("kind", kind, NOISES)
    return blocks(len(X) + len(X[0]) + 2).map(iter).map(lambda source: build_noise(source, pick(source, chosen), X))


def penalties(
    X: Matrix, theta_star: Vector, eps: Vector, kind: str | Collection[str] | None = None, *, factor: Fraction | int = 2
) -> st.SearchStrategy[Fraction]:
    """Positive lam with lam >= factor * norminf(X.T @ eps) / n, of kinds in PENALTIES.

    "boundary" makes that an equality unless the right side is zero. "near-largest" is near norminf(X.T @ Y) / n, from
    where on the solution is zero.
    """
    chosen, boundary = kinds("kind", kind, PENALTIES), factor * largest_correlation(X, eps)
    sources = blocks(3).map(iter)
    return sources.map(lambda source: build_penalty(source, pick(source, chosen), X, theta_star, eps, boundary))
