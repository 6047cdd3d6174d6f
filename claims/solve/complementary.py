"""Criss-cross pivots on the KKT conditions of quadratic programs: on one in rationals, or on many in floats."""

from collections.abc import Sequence

import numpy as np

from claims.kernel.evaluate.algebra.linear import CONSTANT, Row
from claims.kernel.evaluate.minima.problem import Quadratic
from claims.kernel.numbers import Real
from claims.solve.floats import Array


def _dense(rows: Sequence[Row], size: int, zero: Array) -> Array:
    dense = np.tile(zero[:, None, None], (len(rows), size + 1))
    for i, row in enumerate(rows):
        for key, x in row.items():
            dense[:, i, key] = x
    return dense


def _tableau(program: Quadratic, zero: Array) -> Array:
    """The slopes and the slacks, as affine functions of the unknowns and the constraints' multipliers."""
    size = program.size
    squares, constraints = (
        _dense(rows, size, zero) for rows in (program.squares, program.rows[len(program.squares) :])
    )
    weights = _dense([dict(enumerate(program.weights))], len(program.weights), zero)[:, :, :-1]
    slopes = (2 * weights * squares.transpose(0, 2, 1)[:, :size]) @ squares + zero[:, None, None]
    slopes[:, :, CONSTANT] += _dense([program.cost], size, zero)[:, 0, :size]
    order = size + constraints.shape[1]
    tableau = np.tile(zero[:, None, None], (order, order + 1))
    tableau[:, :, [*range(size), CONSTANT]] = np.concatenate([slopes, -constraints], 1)
    tableau[:, :size, size:order] = constraints.transpose(0, 2, 1)[:, :size]
    return tableau


def _pivot(tableau: Array, row: Array, column: Array) -> None:
    """In each problem, solve this row for this column's variable."""
    each = np.arange(len(tableau))
    reciprocal = 1 / tableau[each, row, column][:, None]
    across, down = -tableau[each, row] * reciprocal, tableau[each, :, column]
    across[each, column] = reciprocal[:, 0]
    tableau[each, :, column] = down - down
    touched = np.flatnonzero(down.astype(bool).any(0)) if tableau.dtype == object else slice(None)  # zeros cost there
    tableau[:, touched] += down[:, touched, None] * across[:, None]
    tableau[each, row] = across


def _exchange(tableau: Array, first: Array, second: Array) -> Array:
    """Swap one pair of complementary variables in each problem, or two pairs where `first` and `second` differ."""
    _pivot(tableau, first, second)
    two = np.flatnonzero(first != second)
    if len(two):
        part, each, a, b = tableau[two], np.arange(len(two)), first[two], second[two]
        _pivot(part, b, a)
        part[each, a], part[each, b] = part[each, b], part[each, a]
        part[each, :, a], part[each, :, b] = part[each, :, b], part[each, :, a]
        tableau[two] = part
    return tableau


def _somewhere(flags: Array) -> Array:
    return np.asarray(flags.any(1))


def _pairs(tableau: Array, free: Array, waiting: Array, small: float, careful: bool) -> tuple[Array, Array]:
    """For each problem, a row that is not yet right, and a column that can mend it. -1 where there is none.

    Free variables enter first. Then comes the most negative row; if `careful` the first one, which cannot cycle.
    """
    each, values = np.arange(len(tableau)), tableau[:, :, -1]
    negative, entering = (values < -small) & ~free, _somewhere(waiting)
    worst = negative.argmax(1) if careful else np.where(negative, values, 0).argmin(1)
    first = np.where(entering, waiting.argmax(1), worst)
    row = tableau[each, first, :-1]
    usable = np.where(entering[:, None], (abs(row) > small) & (waiting | ~free), (row > small) & ~free)
    second = np.where(usable[each, first], first, usable.argmax(1))
    if careful:
        first = np.where(~entering & (second > first) & (tableau[each, second, second] > small), second, first)
    wrong = entering | _somewhere(negative)
    return np.where(wrong, first, -1), np.where(wrong & _somewhere(usable), second, -1)


def _complementary(tableau: Array, free: Array, small: float, steps: int) -> tuple[Array, Array]:
    """For each problem, variables that are complementary to their rows, and whether there are any.

    A free variable's row must be zero. The others and their rows must not be negative, and one of the two is zero.
    """
    count, order = tableau.shape[:2]
    result, solved = tableau[:, :, -1] - tableau[:, :, -1], np.zeros(count, dtype=bool)
    working, basic, waiting = np.arange(count), np.zeros((count, order), dtype=bool), np.tile(free, (count, 1))
    for step in range(steps):
        first, second = _pairs(tableau, free, waiting, small, careful=step > 2 * order)
        each, done, moving = np.arange(len(working)), first < 0, second >= 0
        if done.any():
            result[working[done]] = np.where(basic[done], tableau[done, :, -1], result[working[done]])
            solved[working[done]] = True
        # A free variable on which nothing depends stays at zero. Any other row that cannot be mended ends its problem.
        kept = moving | (waiting[each, first] & (abs(tableau[each, first, -1]) <= small))
        waiting[each, first] = False
        if not kept.all():
            tableau, working, basic, waiting = tableau[kept], working[kept], basic[kept], waiting[kept]
        if not len(working):
            break
        each, first, second = np.flatnonzero(moving[kept]), first[moving], second[moving]
        waiting[each, second] = False
        basic[each, first], basic[each, second] = ~basic[each, first], ~basic[each, second]
        if len(each) == len(working):
            _exchange(tableau, first, second)
        elif len(each):
            tableau[each] = _exchange(tableau[each], first, second)
    return result, solved


def _free(program: Quadratic) -> Array:
    return np.repeat([True, False, True], [program.size, len(program.bounds), len(program.equations)])


def exact_pivots(program: Quadratic, zero: Real) -> list[Real] | None:
    """The unknowns and then the constraints' multipliers, or None if no minimiser was found."""
    free = _free(program)
    found, solved = _complementary(_tableau(program, np.array([zero], dtype=object)), free, 0, 200 * len(free))
    return list(found[0]) if solved[0] else None


def float_pivots(program: Quadratic, count: int) -> tuple[Array, Array]:
    """The minimisers and the minima of `count` programs whose coefficients are arrays; NaN where none was found."""
    tableau, free = _tableau(program, np.zeros(count)), _free(program)
    finite = np.isfinite(tableau).all((1, 2))
    tableau[~finite] = 0
    scale = np.abs(tableau[:, :, :-1]).max(2) ** 0.5
    scale[scale == 0] = 1
    tableau /= scale[:, :, None]
    tableau[:, :, :-1] /= scale[:, None]
    unit = np.abs(tableau[:, :, -1]).max(1, keepdims=True) + 1e-300
    tableau[:, :, -1] /= unit
    found, solved = _complementary(tableau, free, 1e-10, 4 * len(free))
    found = np.where(np.abs(found) > 1e-10, found, 0) * unit / scale
    point = np.where(solved & finite, np.vstack([found[:, : program.size].T, np.ones(count)]), np.nan)
    cost, *entries = np.einsum(
        "bik,kb->ib", _dense([program.cost, *program.squares], program.size, np.zeros(count)), point
    )
    return point[:-1], cost + sum(weight * x**2 for weight, x in zip(program.weights, entries, strict=True))
