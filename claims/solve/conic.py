"""The one route through cvxpy. Its answers are only guesses, which are made exact and then certified.

Its cost is mostly per call, so many Lassos are solved as one, and a single small program reuses a compiled problem.
"""

import warnings
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from claims.kernel.evaluate.algebra.linear import CONSTANT, Row
from claims.kernel.evaluate.algebra.matrices import Rationals
from claims.kernel.evaluate.design.matrix import Design
from claims.kernel.evaluate.minima.problem import Quadratic
from claims.kernel.numbers import approximate, inverse, sqrt
from claims.solve.floats import Array, exact, scaled_problem
from claims.solve.pivots import Signs

Lasso = tuple[Design, Rationals, fmpq]  # X, Y and mu
Guess = tuple[list[fmpq], list[fmpq]]  # the unknowns, and multipliers that are zero exactly on the slack inequalities

Cones = tuple[tuple[int, int, int], ...]  # for each (key, start, stop): norm2(z[start:stop]) <= z[key]

_COMPILED = 400  # entries of a program up to which the problem of its shape is kept
_TIGHT = {"tol_gap_abs": 1e-11, "tol_gap_rel": 1e-11, "tol_feas": 1e-10}
_LOOSE = {"tol_gap_abs": 1e-7, "tol_gap_rel": 1e-8, "tol_feas": 1e-7, "iterative_refinement_enable": False}


class Program(NamedTuple):
    """Minimise sum(curved * z**2) / 2 + cost @ z, where bounds @ z <= limits and equations @ z == values."""

    curved: Array  # 1 for the unknowns that are squared, and 0 for the others
    cost: Array
    bounds: Array
    limits: Array
    equations: Array
    values: Array


class Answer(NamedTuple):
    point: Array
    of_bounds: Array  # multipliers, with exact zeros where a bound is slack
    of_equations: Array
    of_cones: Sequence[float] = ()


def solve(problem: Any, **options: Any) -> bool:
    """Whether cvxpy gave an answer."""
    import cvxpy as cp  # a second to import, and most commands never get here

    for variable in problem.variables():
        variable.value = None  # a compiled problem still holds its last answer
    try:
        with warnings.catch_warnings(action="ignore"):
            problem.solve(solver=cp.CLARABEL, warm_start=False, max_threads=1, **options)
    except cp.SolverError:
        return False
    return all(variable.value is not None for variable in problem.variables())


def _posed(cones: Cones, curved: Array, cost: Any, bounds: Any, limits: Any, equations: Any, values: Any) -> Any:
    import cvxpy as cp

    z = cp.Variable(len(curved))
    squares = cp.sum_squares(z if curved.all() else z[np.flatnonzero(curved)]) / 2 if curved.any() else 0
    constraints = [bounds @ z <= limits] if limits.size else []
    constraints += [cp.norm(z[start:stop]) <= z[key] for key, start, stop in cones]
    constraints += [equations @ z == values] if values.size else []
    return cp.Problem(cp.Minimize(squares + cost @ z), constraints)


@lru_cache(maxsize=256)
def _compiled(cones: Cones, curved: tuple[float, ...], shapes: tuple[tuple[int, ...], ...]) -> tuple[Any, list[Any]]:
    import cvxpy as cp

    parameters = [cp.Parameter(shape) if all(shape) else np.empty(shape) for shape in shapes]
    return _posed(cones, np.array(curved), *parameters), parameters


def _joined(parts: Sequence[Array]) -> Any:
    """Vectors end to end, or matrices along the diagonal of a sparse one."""
    from scipy import sparse

    if parts[0].ndim == 1:
        return np.concatenate(parts)
    heights, widths = np.array([part.shape for part in parts]).T
    lengths = np.repeat(widths, heights)  # of each row
    starts = np.concatenate([[0], np.cumsum(lengths)])
    columns = np.arange(starts[-1]) + np.repeat(np.repeat(np.cumsum(widths) - widths, heights) - starts[:-1], lengths)
    matrix = sparse.csr_array((np.concatenate(parts, axis=None), columns, starts), (heights.sum(), widths.sum()))
    matrix.eliminate_zeros()
    return matrix


def _split(values: Array, parts: Sequence[Array]) -> list[Array]:
    return [values[start:end] for start, end in pairwise([0, *accumulate(map(len, parts))])]


def minimise(programs: Sequence[Program], options: dict[str, Any], cones: Cones = ()) -> Sequence[Answer | None]:
    """None for all of them if one has no minimiser, or if the solver fails. Only a single one may have cones."""
    fields = list(zip(*programs, strict=True))
    whole = programs[0] if len(programs) == 1 else Program(*map(_joined, fields))
    if not all(np.isfinite(abs(array).sum()) for array in whole):
        return [None] * len(programs)
    if len(programs) == 1 and sum(array.size for array in whole) <= _COMPILED:
        problem, parameters = _compiled(cones, tuple(whole.curved), tuple(array.shape for array in whole[1:]))
        for parameter, array in zip(parameters, whole[1:], strict=True):
            if array.size:
                parameter.value = array
    else:
        problem = _posed(cones, *whole)
    if not solve(problem, **options) or any(each.dual_value is None for each in problem.constraints):
        return [None] * len(programs)
    point = np.nan_to_num(problem.variables()[0].value)
    duals = [np.nan_to_num(each.dual_value).reshape(-1) for each in problem.constraints]
    of_bounds = duals[0] if whole.limits.size else whole.limits
    of_equations = duals[-1] if whole.values.size else whole.values
    # An interior-point method ends with each multiplier times its slack near zero; the larger of the two stays.
    of_bounds = np.where(of_bounds > np.abs(whole.limits - whole.bounds @ point), of_bounds, 0)
    if cones:
        return [Answer(point, of_bounds, of_equations, [float(mu[0]) for mu in duals[-1 - len(cones) : -1]])]
    return list(map(Answer, _split(point, fields[1]), _split(of_bounds, fields[3]), _split(of_equations, fields[5])))


def _dual(design: Design, Y: Rationals, mu: fmpq) -> Program:
    """The Lasso's dual, which is the smaller program: project Y on |X.T @ r| <= mu. Its multipliers are theta."""
    X, y, penalty = scaled_problem(design, Y, mu)  # programs that are solved together share one stopping test
    bounds, limits = np.concatenate([X.T, -X.T]), np.full(2 * design.d, penalty)
    return Program(np.ones(design.n), -y, bounds, limits, X[:0], y[:0])


def propose_signs(problems: Sequence[Lasso]) -> list[Signs | None]:
    """For each Lasso, a guess of the signs of its solution."""

    def signs(answer: Answer) -> Signs:
        multipliers, d = answer.of_bounds.tolist(), len(answer.of_bounds) // 2
        pairs = enumerate(zip(multipliers[:d], multipliers[d:], strict=True))
        return {j: 1 if up > down else -1 for j, (up, down) in pairs if up != down}

    answers = minimise([_dual(*problem) for problem in problems], _LOOSE) if problems else []
    return [answer and signs(answer) for answer in answers]


def _dense(rows: Sequence[Row], size: int) -> tuple[Array, Array]:
    """The coefficients of affine rows, and the negatives of their constants."""
    matrix = np.zeros((len(rows), size + 1))
    for i, row in enumerate(rows):
        for key, x in row.items():
            matrix[i, size if key == CONSTANT else key] = approximate(x)
    return matrix[:, :size], -matrix[:, size]


def _lifted(program: Quadratic) -> Program:
    """With one more unknown for each square and each entry of a cone, which an equation ties to it."""
    tied = [*program.squares, *(row for cone in program.cones for row in cone.entries)]
    weights = [*(2 * weight for weight in program.weights), *(x for cone in program.cones for x in cone.weights)]
    equations, values = _dense([*tied, *program.equations], size := program.size + len(tied))
    equations[: len(tied), program.size :] = -np.diag([approximate(sqrt(inverse(x))) for x in weights])
    curved = np.repeat([0.0, 1.0, 0.0], [program.size, len(program.squares), len(tied) - len(program.squares)])
    return Program(curved, _dense([program.cost], size)[0][0], *_dense(program.bounds, size), equations, values)


def propose_guess(program: Quadratic) -> Guess | None:
    """One at a time, since the scales of such programs may lie too far apart for one stopping test."""
    ends = list(accumulate((len(cone.entries) for cone in program.cones), initial=len(program.squares)))
    spans = zip(program.cones, pairwise(program.size + end for end in ends), strict=True)
    (answer,) = minimise([_lifted(program)], _TIGHT, tuple((cone.key, *span) for cone, span in spans))
    if answer is None:
        return None
    of_squares, *of_entries, of_equations = np.split(answer.of_equations, ends)
    of_cones = (np.append(mu, y) for mu, y in zip(answer.of_cones, of_entries, strict=True))
    multipliers = np.concatenate([of_squares, answer.of_bounds, of_equations, *of_cones])
    return list(map(exact, answer.point[: program.size].tolist())), list(map(exact, multipliers.tolist()))
