"""cvxpy proposes the signs of many Lasso solutions at once, since its cost is mostly per problem."""

import warnings
from collections.abc import Sequence

import numpy as np
from flint import fmpq

from claims.kernel.evaluate.algebra.matrices import Vector
from claims.kernel.evaluate.design.matrix import Design
from claims.solve.floats import scaled_problem
from claims.solve.pivots import Signs

# On normalised data, what lies below this is taken for zero. A wrong guess only costs pivots.
_ZERO = 1e-4
_LOOSE = {"tol_gap_abs": 1e-6, "tol_gap_rel": 1e-7, "tol_feas": 1e-6, "iterative_refinement_enable": False}


def propose_signs(problems: Sequence[tuple[Design, Vector, fmpq]]) -> list[Signs]:
    """For each X, Y and mu, a guess of the solution's signs; no signs at all where the solver fails."""
    import cvxpy as cp  # a second to import, and most commands never get here
    from scipy import sparse

    if not problems:
        return []
    blocks, responses, weights, rows, columns = [], [], [], [], []
    top = left = 0
    for design, Y, mu in problems:
        # The stacked problems share one stopping test, so each gets entries and a response of size 1.
        X, y, penalty = scaled_problem(design, Y, mu)
        blocks.append(X.ravel())
        responses.append(y)
        weights += [penalty] * design.d
        places = np.arange(X.size)
        rows.append(top + places // design.d)
        columns.append(left + places % design.d)
        top, left = top + design.n, left + design.d
    A = sparse.csc_array((np.concatenate(blocks), (np.concatenate(rows), np.concatenate(columns))), shape=(top, left))
    # The dual is the smaller cone program: project Y on {r : |X.T @ r| <= mu}. Its multipliers are theta.
    residual, limit = cp.Variable(top), np.array(weights)
    sides = [A.T @ residual <= limit, -A.T @ residual <= limit]
    objective = cp.sum_squares(residual) / 2 - np.concatenate(responses) @ residual
    try:
        with warnings.catch_warnings(action="ignore"):
            cp.Problem(cp.Minimize(objective), sides).solve(
                solver=cp.CLARABEL, warm_start=False, max_threads=1, **_LOOSE
            )
    except cp.SolverError:
        return [{} for _ in problems]
    if sides[0].dual_value is None:
        return [{} for _ in problems]
    theta = iter((sides[0].dual_value - sides[1].dual_value).tolist())
    parts = [[next(theta) for _ in range(design.d)] for design, _, _ in problems]
    return [{j: 1 if x > 0 else -1 for j, x in enumerate(part) if abs(x) > _ZERO} for part in parts]
