"""Problems too large to draw entry by entry."""

import random
from fractions import Fraction

from hypothesis.errors import InvalidArgument

from strategies.entries import GAUSSIAN, ONE, SIGNS, ZERO, as_entries, as_fractions, require_size, scale
from strategies.problem import Problem
from strategies.signal import largest_correlation


def large_problem(
    n: int, d: int, s: int, *, seed: int, design: str = "gaussian", sigma: Fraction | int | str = 1, factor: int = 2
) -> Problem:
    """A seeded problem with s entries of theta_star at 1 or -1, Gaussian noise of size sigma, and lam at its boundary.

    The design is "gaussian", "normalised" (random signs), or "wide-re": random signs for an even n, in which the first
    s columns are orthogonal to all others, so that the RE constant is positive if those s are independent.
    """
    require_size("n", n, most=500)
    require_size("d", d, most=2000)
    require_size("s", s, least=0, most=d)
    if design not in ("gaussian", "normalised", "wide-re") or (design == "wide-re" and n % 2):
        raise InvalidArgument(f"design={design!r} must be gaussian, normalised, or wide-re with an even n")
    generator = random.Random(seed)
    X = tuple(tuple(generator.choices(GAUSSIAN if design == "gaussian" else SIGNS, k=d)) for _ in range(n))
    if design == "wide-re":
        X = X[: n // 2] + tuple(row[:s] + scale(-ONE, row[s:]) for row in X[: n // 2])
    theta, eps = (
        (*generator.choices(SIGNS, k=s), *[ZERO] * (d - s)),
        scale(as_entries(sigma), generator.choices(GAUSSIAN, k=n)),
    )
    regime = {"design": design, "parameter": "sparse", "noise": "gaussian", "penalty": "boundary"}
    lam = as_entries(factor) * largest_correlation(X, eps) or ONE
    return Problem(as_fractions(X), as_fractions(theta), as_fractions(eps), as_fractions(lam), regime)
