"""Whole Lasso problems."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from hypothesis import strategies as st

from strategies.design import build_design, curved_columns, design_bytes, design_kinds
from strategies.entries import ONE, ZERO, Matrix, Vector, blocks, dot, kinds, pick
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

    X: Matrix
    theta_star: Vector
    eps: Vector
    lam: Fraction
    regime: Mapping[str, str] = field(default_factory=dict, compare=False)  # the kind of each of the four

    @property
    def Y(self) -> Vector:
        return response(self.X, self.theta_star, self.eps)


def problems(
    *,
    design: Kinds = None,
    parameter: Kinds = None,
    noise: Kinds = None,
    penalty: Kinds = None,
    factor: Fraction | int = 2,
    max_n: int = 6,
    max_d: int = 6,
) -> st.SearchStrategy[Problem]:
    """Problems with lam > 0 and lam >= factor * norminf(X.T @ eps) / n; factor=0 leaves lam free of the noise.

    On a "wide-re" design the parameter is confined to the columns on which the RE constant is positive.
    """
    options = {
        "design": design_kinds("design", design, max_n, max_d),
        "parameter": kinds("parameter", parameter, PARAMETERS),
        "noise": kinds("noise", noise, NOISES),
        "penalty": kinds("penalty", penalty, PENALTIES),
    }

    def build(parts: tuple[bytes, bytes]) -> Problem:
        source = iter(parts[1])
        regime = {part: pick(source, chosen) for part, chosen in options.items()}
        X = build_design(iter(parts[0]), regime["design"], max_n, max_d)
        n, d, eps = len(X), len(X[0]), build_noise(source, regime["noise"], X)
        boundary = factor * largest_correlation(X, eps)
        first = [row[0] for row in X]
        threshold = (boundary or ONE) * n / (dot(first, first) or n)
        width = curved_columns(n) if regime["design"] == "wide-re" else d
        theta = build_parameter(source, regime["parameter"], width, threshold) + (ZERO,) * (d - width)
        return Problem(X, theta, eps, build_penalty(source, regime["penalty"], X, theta, eps, boundary), regime)

    return st.tuples(blocks(design_bytes(max_n, max_d)), blocks(max_n + 3 * max_d + 9)).map(build)
