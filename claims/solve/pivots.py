"""Exact active-set pivots: from any guess of the signs to a vertex of the solution set, and on to the others."""

from collections.abc import Iterator, Mapping
from itertools import islice

from flint import fmpq, fmpq_mat

from claims.kernel.evaluate.algebra.matrices import Rationals, dot, times, weighted
from claims.kernel.evaluate.design.matrix import Design
from claims.kernel.evaluate.minima.lasso import correlations
from claims.kernel.numbers import ONE, ZERO

MAX_BASES = 64  # whose neighbours are listed
MAX_ENTRIES = 4_000_000  # of X, times the minimisers that are listed; at least MAX_BASES always are

Signs = dict[int, int]


def active_system(design: Design, active: list[int]) -> tuple[fmpq_mat, fmpq_mat]:
    """The matrix that takes w to X[:, active].T @ w, and the inner products of the active columns."""
    rows = fmpq_mat([design.columns[j] for j in active])
    counted = weighted(rows, columns=design.counts["n"])
    return counted, counted * rows.transpose()


def null_vector(matrix: fmpq_mat) -> list[fmpq] | None:
    basis, nullity = matrix.numer_denom()[0].nullspace()
    return [fmpq(basis[i, 0]) for i in range(matrix.ncols())] if nullity else None


def _descend(design: Design, Y: Rationals, mu: fmpq, theta: list[fmpq], signs: Signs) -> None:
    """Lower the objective within the orthant of `signs`, dropping coordinates that reach zero, until it is least."""
    while signs:
        active, pattern = list(signs), [fmpq(sign) for sign in signs.values()]
        rows, gram = active_system(design, active)
        right = [c - mu * sign for c, sign in zip(times(rows, Y), pattern, strict=True)]
        try:
            target = gram.solve(fmpq_mat(len(active), 1, right)).entries()
            move, regular = [x - theta[j] for j, x in zip(active, target, strict=True)], True
        except ZeroDivisionError:
            # Dependent columns: slide along their null space, which keeps the fit and does not raise the penalty.
            move, regular = null_vector(gram) or [], False
            if dot(move, pattern) > ZERO:
                move = [-x for x in move]
        blocks = [(-theta[j] / x, j) for j, x in zip(active, move, strict=True) if x * signs[j] < ZERO]
        reaches_target = regular and all(step > ONE for step, _ in blocks)
        step, leaving = (ONE, None) if reaches_target else min(blocks)
        for j, x in zip(active, move, strict=True):
            theta[j] += step * x
        if leaving is None:
            return
        del signs[leaving]


def pivot(design: Design, Y: Rationals, mu: fmpq, guess: Mapping[int, int]) -> tuple[list[fmpq], bool]:
    """A minimiser whose active columns are independent, and whether the guess gave it with no pivot.

    The objective falls with every entering column.
    """
    theta, signs, entered = [ZERO] * design.d, dict(guess), False
    while True:
        _descend(design, Y, mu, theta, signs)
        c = correlations(design, Y, theta)
        sizes = list(map(abs, c))
        if (largest := max(sizes)) <= mu:
            return theta, not entered and signs == guess
        entering, entered = sizes.index(largest), True
        signs[entering] = 1 if c[entering] > ZERO else -1


def _vertices(columns: fmpq_mat, start: Rationals) -> Iterator[dict[int, fmpq]]:
    """The vertices of {x >= 0 : columns @ x == columns @ start}, by simplex pivots, the nearest first."""
    count, target = columns.ncols(), times(columns, start)
    rows = [[*row, x] for row, x in zip(columns.tolist(), target, strict=True)]
    queue, seen = [tuple(k for k in range(count) if start[k])], set()
    for preferred in islice(queue, MAX_BASES):
        order = [*preferred, *sorted(set(range(count)) - set(preferred))]
        reduced, rank = fmpq_mat([[row[k] for k in (*order, -1)] for row in rows]).rref()
        tableau = {order[next(k for k, x in enumerate(row) if x)]: row for row in reduced.tolist()[:rank]}
        yield {k: row[-1] for k, row in tableau.items()}
        for place, entering in ((place, k) for place, k in enumerate(order) if k not in tableau):
            limits = [(row[-1] / row[place], k) for k, row in tableau.items() if row[place] > ZERO]
            step, leaving = min(limits, default=(ZERO, -1))
            basis = tuple(sorted({*tableau, entering} - {leaving}))
            if limits and basis not in seen:
                seen.add(basis)
                queue.append(basis)
                yield {k: row[-1] - step * row[place] for k, row in tableau.items()} | {entering: step}


def solution_set(design: Design, theta: Rationals, mu: fmpq, Y: Rationals) -> list[list[fmpq]]:
    """Other minimisers than `theta`: the centre of the vertices that were found, and those vertices."""
    if not mu:
        null = null_vector(design.matrix)
        return [[a + step * b for a, b in zip(theta, null, strict=True)] for step in (1, -1000, 1000)] if null else []
    c = correlations(design, Y, theta)
    signs = {j: c[j] / mu for j in range(design.d) if abs(c[j]) == mu}
    if not any(theta):
        return []
    columns = fmpq_mat([[sign * x for x in design.columns[j]] for j, sign in signs.items()]).transpose()
    found, tight = {tuple((j, x) for j, x in enumerate(theta) if x): None}, list(signs)
    for vertex in _vertices(columns, [abs(theta[j]) for j in tight]):
        if min(vertex.values()) >= ZERO:
            found[tuple(sorted((tight[k], signs[tight[k]] * x) for k, x in vertex.items() if x))] = None
        if len(found) > max(MAX_BASES, MAX_ENTRIES // (design.n * design.d)):
            break
    listed = [[entries.get(j, ZERO) for j in range(design.d)] for entries in map(dict, found)]
    centre = [sum(column, ZERO) / len(listed) for column in zip(*listed, strict=True)]
    return [centre, *listed[1:]] if len(listed) > 1 else []
