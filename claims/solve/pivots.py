"""Exact active-set pivots: from any guess of the signs to a vertex of the solution set, and on to the others."""

from collections.abc import Mapping
from itertools import combinations, islice

from flint import fmpq, fmpq_mat

from claims.kernel.design import Design, Vector, dot, times
from claims.kernel.lasso import correlations
from claims.kernel.numbers import ONE, ZERO

MAX_BASES = 64

Signs = dict[int, int]


def active_system(design: Design, active: list[int]) -> tuple[fmpq_mat, fmpq_mat]:
    """The active columns as rows, and their matrix of inner products."""
    rows = fmpq_mat([design.columns[j] for j in active])
    return rows, rows * rows.transpose()


def null_vector(matrix: fmpq_mat) -> list[fmpq] | None:
    basis, nullity = matrix.numer_denom()[0].nullspace()
    return [fmpq(basis[i, 0]) for i in range(matrix.ncols())] if nullity else None


def _descend(design: Design, Y: Vector, mu: fmpq, theta: list[fmpq], signs: Signs) -> None:
    """Lower the objective within the orthant of `signs`, dropping coordinates that reach zero, until it is least."""
    while signs:
        active, pattern = list(signs), [fmpq(sign) for sign in signs.values()]
        rows, gram = active_system(design, active)
        right = [c - mu * sign for c, sign in zip(times(rows, Y), pattern, strict=True)]
        try:
            target = gram.solve(fmpq_mat(len(active), 1, right)).entries()
            move, limit = [x - theta[j] for j, x in zip(active, target, strict=True)], ONE
        except ZeroDivisionError:
            # Dependent columns: slide along their null space, which keeps the fit and does not raise the penalty.
            move, limit = null_vector(gram) or [], None
            if dot(move, pattern) > ZERO:
                move = [-x for x in move]
        blocks = [(-theta[j] / x, j) for j, x in zip(active, move, strict=True) if x * signs[j] < ZERO]
        step, leaving = min(blocks, default=(limit, None))
        if limit is not None and step > limit:
            step, leaving = limit, None
        for j, x in zip(active, move, strict=True):
            theta[j] += step * x
        if leaving is None:
            return
        del signs[leaving]


def pivot(design: Design, Y: Vector, mu: fmpq, guess: Mapping[int, int]) -> list[fmpq]:
    """A minimiser whose active columns are independent. The objective falls with every entering column."""
    theta, signs = [ZERO] * design.d, dict(guess)
    while True:
        _descend(design, Y, mu, theta, signs)
        c = correlations(design, Y, theta)
        sizes = list(map(abs, c))
        if (largest := max(sizes)) <= mu:
            return theta
        entering = sizes.index(largest)
        signs[entering] = 1 if c[entering] > ZERO else -1


def solution_set(design: Design, theta: Vector, mu: fmpq, Y: Vector) -> list[list[fmpq]]:
    """Other minimisers than `theta`: vertices (from at most MAX_BASES bases), and the centre of all that were found."""
    c = correlations(design, Y, theta)
    tight = sorted((j for j in range(design.d) if abs(c[j]) == mu), key=lambda j: not theta[j])
    if not mu:
        null = null_vector(design.matrix)
        return [[a + b for a, b in zip(theta, null, strict=True)]] if null else []
    fit, found = times(design.matrix, theta), [list(theta)]
    rank = active_system(design, tight)[0].rank() if tight else 0
    for basis in islice(combinations(tight, rank), MAX_BASES if rank else 0):
        rows, gram = active_system(design, list(basis))
        try:
            values = dict(zip(basis, gram.solve(fmpq_mat(rank, 1, times(rows, fit))).entries(), strict=True))
        except ZeroDivisionError:
            continue
        vertex = [values.get(j, ZERO) for j in range(design.d)]
        if all(x * c[j] >= ZERO for j, x in values.items()) and vertex not in found:
            found.append(vertex)
    centre = [sum(column, ZERO) / len(found) for column in zip(*found, strict=True)]
    return [*found[1:], centre] if len(found) > 1 else []
