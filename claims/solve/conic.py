"""cvxpy solves many quadratic programs at once, since its cost is mostly per call. Its answers are only guesses."""

import warnings
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from flint import fmpq

from claims.kernel.evaluate.algebra.linear import CONSTANT, Row
from claims.kernel.evaluate.minima.problem import Quadratic
from claims.kernel.numbers import approximate
from claims.solve.floats import Array, exact

Guess = tuple[list[fmpq], list[fmpq]]  # the unknowns, and multipliers that are zero exactly on the slack inequalities


def _stacked(blocks: Sequence[Sequence[Row]], starts: Sequence[int]) -> tuple[Any, Array]:
    """One sparse matrix and one vector of constants for the rows of all the programs."""
    from scipy import sparse

    rows = [(row, start) for block, start in zip(blocks, starts, strict=False) for row in block]
    cells = [(i, start + k, approximate(x)) for i, (row, start) in enumerate(rows) for k, x in row.items() if k >= 0]
    i, k, values = zip(*cells, strict=True) if cells else ((), (), ())
    matrix = sparse.csc_array((values, (i, k)), shape=(len(rows), starts[-1]), dtype=float)
    return matrix, np.array([float(row.get(CONSTANT, 0)) for row, _ in rows])


def _split(values: Array, blocks: Sequence[Sequence[object]]) -> list[list[fmpq]]:
    parts = np.split(np.nan_to_num(values), list(accumulate(map(len, blocks)))[:-1])
    return [list(map(exact, part.tolist())) for part in parts]


def propose_guesses(programs: Sequence[Quadratic]) -> list[Guess | None]:
    """None for all of them if one has no minimiser, or if the solver fails."""
    import cvxpy as cp  # a second to import, and small problems never get here

    starts = [0, *accumulate(program.size for program in programs)]
    blocks = [[getattr(program, part) for program in programs] for part in ("squares", "bounds", "equations")]
    (A, a), (G, g), (E, e) = (_stacked(block, starts) for block in blocks)
    weights = np.array([approximate(weight) for program in programs for weight in program.weights])
    z = cp.Variable(starts[-1])
    objective = _stacked([[program.cost] for program in programs], starts)[0].sum(0) @ z
    if len(a):
        objective += cp.sum_squares(cp.multiply(np.sqrt(weights), A @ z + a))
    constraints = [G @ z + g <= 0] if len(g) else []
    constraints += [E @ z + e == 0] if len(e) else []
    problem = cp.Problem(cp.Minimize(objective), constraints)
    try:
        with warnings.catch_warnings(action="ignore"):
            problem.solve(solver=cp.CLARABEL, tol_gap_abs=1e-11, tol_gap_rel=1e-11, tol_feas=1e-10, max_threads=1)
    except cp.SolverError:
        return [None] * len(programs)
    if z.value is None:
        return [None] * len(programs)
    # An interior-point method ends with each multiplier times its slack near zero; the larger of the two stays.
    of_bounds = np.reshape(constraints[0].dual_value, -1) if len(g) else g
    of_bounds = np.where(of_bounds > -(G @ z.value + g), of_bounds, 0)
    of_equations = np.reshape(constraints[-1].dual_value, -1) if len(e) else e
    multipliers = map(_split, (2 * weights * (A @ z.value + a), of_bounds, of_equations), blocks)
    points = _split(z.value, [range(program.size) for program in programs])
    return [(point, [*x, *y, *w]) for point, x, y, w in zip(points, *multipliers, strict=True)]
