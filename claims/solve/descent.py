"""Accelerated proximal gradient steps guess the signs of one large Lasso solution, far sooner than cvxpy does."""

import numpy as np
from flint import fmpq

from claims.kernel.evaluate.algebra.matrices import Rationals
from claims.kernel.evaluate.design.matrix import Design
from claims.solve.floats import scaled_problem
from claims.solve.pivots import Signs

_STEPS, _CONVERGED = 20_000, 1e-8


def descend_to_signs(design: Design, Y: Rationals, mu: fmpq) -> Signs | None:
    """None if the steps do not converge, as on nearly dependent columns."""
    X, y, penalty = scaled_problem(design, Y, mu)
    lengths = np.maximum(np.linalg.norm(X, axis=0), 1e-150)
    X, penalties = X / lengths, penalty / lengths
    step = 1 / max(np.linalg.norm(X, 2) ** 2, 1.0)
    theta = ahead = np.zeros(design.d)
    age = 0
    for _ in range(_STEPS):
        moved = ahead + step * ((y - X @ ahead) @ X)
        new = np.sign(moved) * np.maximum(np.abs(moved) - step * penalties, 0)
        if np.abs(new - ahead).max() <= _CONVERGED * step:
            return {int(j): 1 if new[j] > 0 else -1 for j in np.flatnonzero(new)}
        age = 0 if (ahead - new) @ (new - theta) > 0 else age + 1  # momentum starts again when it points uphill
        theta, ahead = new, new + age / (age + 3) * (new - theta)
    return None
