"""The noise laws of `claims.kernel.evaluate.laws`, in floats on a batch."""

from itertools import product

import numpy as np

from claims.solve.floats import Array

NO_NOISE = "none"  # any finite law with eps == 0; one outcome is cheap enough for designs with many copies
_LOG_MOMENTS = np.log([1, *range(1, 1001, 2)]).cumsum()  # the even moments of the standard Gaussian


def outcomes(law: str, eps: Array, weights: Array, sigma: Array) -> tuple[Array, list[Array]]:
    """The masses by outcome, NaN where the law is not sub-Gaussian, and the noise of each outcome."""
    rows, population = eps.shape
    if law == NO_NOISE:
        return np.ones((1, population)), [0 * eps]
    if law == "spike":
        ratio = sigma**2 / (weights * eps**2).sum(0)
        k = np.where(ratio >= 1e-3, np.ceil((1 / ratio - 1) / 2), 0).astype(int)
        mass = np.where(ratio >= 1e-3, np.exp(k * np.log(np.minimum(ratio, 1)) + _LOG_MOMENTS[k]), np.nan)
        return np.array([mass / 2, mass / 2, 1 - mass]), [eps, -eps, 0 * eps]
    if law == "rademacher":
        mass = np.where(np.abs(eps).max(0) <= sigma * (1 + 1e-9), 0.5**rows, np.nan)
        return np.tile(mass, (2**rows, 1)), [eps * np.array(signs)[:, None] for signs in product((1, -1), repeat=rows)]
    # These points have the Gaussian's moments up to the third, which is all that a quadratic sees.
    axes = [sign * axis[:, None] * sigma * rows**0.5 * np.ones(population) for axis in np.eye(rows) for sign in (1, -1)]
    return np.full((2 * rows, population), 0.5 / rows), axes
