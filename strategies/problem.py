"""Whole Lasso problems."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import cycle
from operator import itemgetter
from typing import TypedDict, Unpack, cast

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from strategies.design import build_any_shape, curved_columns, design_bytes, design_kinds
from strategies.entries import (
    ONE,
    ZERO,
    Choose,
    Matrix,
    Vector,
    as_entries,
    as_fractions,
    blocks,
    dot,
    from_bytes,
    kinds,
    pick,
    require_size,
)
from strategies.signal import (
    NOISES,
    PARAMETERS,
    PENALTIES,
    build_noise,
    build_parameter,
    build_penalty,
    largest_correlation,
    response,
)

Kinds = str | Collection[str] | None


@dataclass(frozen=True)
class Problem:
    """Y = X @ theta_star + eps, and the objective is norm2(Y - X @ theta)**2 / (2*n) + lam * norm1(theta)."""

    X: Matrix = field(hash=False)  # fractions are slow to hash, and the rest tells problems apart
    theta_star: Vector
    eps: Vector
    lam: Fraction
    regime: Mapping[str, str] = field(default_factory=dict, compare=False)  # the kind of each of the four

    @property
    def Y(self) -> Vector:
        return cast(Vector, as_fractions(response(*as_entries((self.X, self.theta_star, self.eps)))))

    @property
    def S(self) -> frozenset[int]:
        """The support of theta_star."""
        return frozenset(j for j, entry in enumerate(self.theta_star) if entry)


class Options(TypedDict, total=False):
    design: Kinds
    parameter: Kinds
    noise: Kinds
    penalty: Kinds
    factor: Fraction | int | Sequence[Fraction | int]  # 2 by default; of several, each problem takes one
    max_n: int  # 6 by default
    max_d: int  # 6 by default


def problems(**options: Unpack[Options]) -> st.SearchStrategy[Problem]:
    """Problems with lam > 0 and lam >= factor * norminf(X.T @ eps) / n; factor=0 leaves lam free of the noise.

    On a "wide-re" design the parameter is confined to the columns on which the RE constant is positive.
    """
    return batches(1, **options).map(itemgetter(0))


def batches(size: int, **options: Unpack[Options]) -> st.SearchStrategy[tuple[Problem, ...]]:
    """Tuples of `size` problems in one draw. Hypothesis spends more on an example than on a problem."""
    if unknown := options.keys() - Options.__annotations__.keys():
        raise InvalidArgument(f"there is no option {min(unknown)!r}; choose from {', '.join(Options.__annotations__)}")
    max_n, max_d, factor = options.get("max_n", 6), options.get("max_d", 6), options.get("factor", 2)
    factors = as_entries(factor if isinstance(factor, Sequence) else [factor])
    choices = {
        "design": design_kinds("design", options.get("design"), max_n, max_d),
        "parameter": kinds("parameter", options.get("parameter"), PARAMETERS),
        "noise": kinds("noise", options.get("noise"), NOISES),
        "penalty": kinds("penalty", options.get("penalty"), PENALTIES),
    }
    rest, design = max_n + 3 * max_d + 10, design_bytes(max_n, max_d)  # the most bytes that one problem takes
    require_size("size", size, most=4000 // (rest + design))
    # Hypothesis pays for every byte, and a problem takes about a third of the most. So the problems of a batch take
    # theirs in turn, and start again from the first if they run out.
    rest, design = (most + (size - 1) * most // 3 for most in (rest, design))

    def build(choose: Choose, entries: Choose) -> Problem:
        regime = {part: pick(choose, chosen) for part, chosen in choices.items()}
        X = build_any_shape(entries, regime["design"], max_n, max_d)
        n, d, eps = len(X), len(X[0]), build_noise(choose, regime["noise"], X)
        factor = pick(choose, factors)
        boundary = factor and factor * largest_correlation(X, eps)
        first = [row[0] for row in X]
        threshold = (boundary or ONE) * n / (dot(first, first) or n)
        width = curved_columns(n) if regime["design"] == "wide-re" else d
        theta = build_parameter(choose, regime["parameter"], width, threshold) + (ZERO,) * (d - width)
        lam = build_penalty(choose, regime["penalty"], X, theta, eps, boundary)
        return Problem(as_fractions(X), as_fractions(theta), as_fractions(eps), as_fractions(lam), regime)

    def batch(block: bytes) -> tuple[Problem, ...]:
        # The designs have bytes of their own, so that shrinking one leaves the rest as it is.
        choose, entries = from_bytes(cycle(block[:rest])), from_bytes(cycle(block[rest:]))
        return tuple(build(choose, entries) for _ in range(size))

    return blocks(rest + design).map(batch)
