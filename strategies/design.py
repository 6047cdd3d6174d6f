"""Design matrices, as tuples of rows."""

from collections.abc import Callable, Collection

from flint import fmpq
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from strategies.entries import (
    GAUSSIAN,
    INTEGERS,
    NONZERO,
    ONE,
    SIGNS,
    SIZES,
    ZERO,
    Choose,
    Entries,
    Matrix,
    built,
    dot,
    kinds,
    pick,
    require_size,
    scale,
    table,
    take,
)

Columns = list[Entries]

_CORRELATIONS = table("1/2 -1/2 3/4 1/4 9/10")
_SCALES = table("1 1/10 10 1/100 100 1/1000 1000")
_LITTLE = table("1/10 1/100 1/1000")
_LEAKS = table("0 1/2 -1/2 1 -1")


def _small_integer(choose: Choose, n: int, d: int) -> Columns:
    return [take(choose, INTEGERS, n) for _ in range(d)]


def _gaussian(choose: Choose, n: int, d: int) -> Columns:
    return [take(choose, GAUSSIAN, n) for _ in range(d)]


def _reflect(mirror: Entries, v: Entries) -> Entries:
    """Reflections keep lengths and angles, and need no square root."""
    if not any(mirror):
        return v
    factor = 2 * dot(mirror, v) / dot(mirror, mirror)
    return tuple(x - factor * m if m else x for x, m in zip(v, mirror, strict=True))


def _unit(n: int, j: int, size: fmpq) -> Entries:
    return tuple(size if i == j else ZERO for i in range(n))


def _orthogonal(choose: Choose, n: int, d: int) -> Columns:
    mirror, size = take(choose, INTEGERS[:3], n), pick(choose, SIZES)
    return [_reflect(mirror, _unit(n, j, size)) for j in range(min(n, d))]


def _hadamard(choose: Choose, n: int, d: int) -> Columns:
    n = 1 << (n.bit_length() - 1)
    return [tuple(SIGNS[(i & j).bit_count() % 2] for i in range(n)) for j in range(min(n, d))]


def _equicorrelated(choose: Choose, n: int, d: int) -> Columns:
    own, shared = pick(choose, SIZES), pick(choose, (ONE, *table("2 -1/4 1/2")))
    return [tuple(own + shared if i == j else shared for i in range(n)) for j in range(min(n, d))]


def _toeplitz(choose: Choose, n: int, d: int) -> Columns:
    rho = pick(choose, _CORRELATIONS)
    powers = [rho**k for k in range(max(n, d))]
    return [tuple(powers[abs(i - j)] for i in range(n)) for j in range(d)]


def _normalised(choose: Choose, n: int, d: int) -> Columns:
    mirrors = take(choose, INTEGERS[:3], n), (ZERO,) * n
    return [_reflect(pick(choose, mirrors), take(choose, SIGNS, n)) for _ in range(d)]


def _badly_scaled(choose: Choose, n: int, d: int) -> Columns:
    return [scale(pick(choose, _SCALES), column) for column in _small_integer(choose, n, d)]


def _with_multiple(factors: Entries) -> Callable[[Choose, int, int], Columns]:
    def build(choose: Choose, n: int, d: int) -> Columns:
        columns = _small_integer(choose, n, d - 1)
        columns.insert(choose(d), scale(pick(choose, factors), pick(choose, columns)))
        return columns

    return build


def _nearly_collinear(choose: Choose, n: int, d: int) -> Columns:
    """Each later column is a fraction of the first, and a little of an axis of its own if there is one."""
    little = pick(choose, _LITTLE)
    columns = [_unit(n, 0, ONE)]
    for j in range(1, d):
        share = fmpq(1 + choose(20), 20) * pick(choose, SIGNS)
        columns.append((share, *_unit(n, j, little)[1:]))
    return columns


def curved_columns(n: int) -> int:
    """How many leading columns of a "wide-re" design may carry the support."""
    return (n + 1) // 2


def _wide_re(choose: Choose, n: int, d: int) -> Columns:
    """Each later column has norm1(pinv(X_S) @ X_j) <= 1/4, so no null vector of X lies in the cone 3."""
    n = min(n, d - 1)
    s, size = curved_columns(n), pick(choose, SIZES)
    others = [scale(size / (4 * s), take(choose, _LEAKS, s)) + take(choose, INTEGERS, n - s) for _ in range(d - s)]
    return [_unit(n, j, size) for j in range(s)] + others


_NEED_TWO_COLUMNS = {
    "duplicate": _with_multiple((ONE,)),
    "collinear": _with_multiple(NONZERO[1:]),
    "zero-column": _with_multiple((ZERO,)),
    "wide-re": _wide_re,
    "nearly-collinear": _nearly_collinear,
}
_BUILDERS = {
    "small-integer": _small_integer,
    "gaussian": _gaussian,
    "orthogonal": _orthogonal,
    "hadamard": _hadamard,
    "equicorrelated": _equicorrelated,
    "toeplitz": _toeplitz,
    "normalised": _normalised,
    "badly-scaled": _badly_scaled,
    **_NEED_TWO_COLUMNS,
}
DESIGNS = tuple(_BUILDERS)


def design_kinds(argument: str, kind: str | Collection[str] | None, max_n: int, max_d: int) -> tuple[str, ...]:
    require_size("max_n", max_n)
    require_size("max_d", max_d)
    chosen = tuple(name for name in kinds(argument, kind, DESIGNS) if max_d > 1 or name not in _NEED_TWO_COLUMNS)
    if not chosen:
        raise InvalidArgument(f"{argument}={kind!r} needs max_d >= 2")
    return chosen


def design_bytes(max_n: int, max_d: int) -> int:
    return (max_n + 1) * (max_d + 1) + 5


def build_design(choose: Choose, kind: str, n: int, d: int) -> list[Entries]:
    """Its rows. A kind that has no design of this shape gives one of a shape near it."""
    return list(zip(*_BUILDERS[kind](choose, n, max(d, 1 + (kind in _NEED_TWO_COLUMNS))), strict=True))


def build_any_shape(choose: Choose, kind: str, max_n: int, max_d: int) -> list[Entries]:
    return build_design(choose, kind, 1 + choose(max_n), 1 + choose(max_d))


def designs(kind: str | Collection[str] | None = None, *, max_n: int = 6, max_d: int = 6) -> st.SearchStrategy[Matrix]:
    """Designs of one or more kinds in DESIGNS, by default all.

    A "wide-re" design has d > n, and a positive RE constant for any support within its first (n + 1) // 2 columns.
    """
    chosen = design_kinds("kind", kind, max_n, max_d)
    size = 1 + design_bytes(max_n, max_d)
    return built(size, lambda choose: build_any_shape(choose, pick(choose, chosen), max_n, max_d))
