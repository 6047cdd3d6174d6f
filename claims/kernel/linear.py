"""Sparse affine functions, and exact solutions of systems of them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from flint import fmpq, fmpq_mat

from claims.kernel.numbers import ONE, ZERO, Real, Undefined, inverse, signs

# The coefficient of each unknown, with no zeros. A point ends in 1, so that the key CONSTANT needs no case of its own.
Row: TypeAlias = dict[int, Real]
CONSTANT = -1
_DENSE = 4  # rational rows with more entries than this are left to FLINT


def is_zero(x: Real) -> bool:
    return type(x) is fmpq and not x


def is_rational(rows: Iterable[Row]) -> bool:
    return all(type(x) is fmpq for row in rows for x in row.values())


def combination(weighted: Iterable[tuple[Real, Row]]) -> Row:
    total: Row = {}
    for weight, row in weighted:
        if not is_zero(weight):
            for key, x in row.items():
                total[key] = total[key] + weight * x if key in total else weight * x
    return {key: x for key, x in total.items() if not is_zero(x)}


def value_at(row: Row, point: Sequence[Real] | Mapping[int, Real]) -> Real:
    return sum((x * point[key] for key, x in row.items()), ZERO)


def _reduced(rows: Sequence[Row]) -> list[tuple[int, Row]]:
    keys = [*sorted({key for row in rows for key in row} - {CONSTANT}), CONSTANT]
    matrix, rank = fmpq_mat([[row.get(key, ZERO) for key in keys] for row in rows]).rref()
    solved = []
    for entries in matrix.tolist()[:rank]:
        (pivot, _), *rest = ((key, x) for key, x in zip(keys, entries, strict=True) if x)
        solved.append((pivot, {key: -x for key, x in rest}))
    return solved


def eliminate(equations: Iterable[Row]) -> list[tuple[int, Row]]:
    """Unknowns in terms of later ones and of the free ones. Raises Undefined unless the rows can all be zero."""
    rows, solved = [row for row in equations if row], []
    while rows:
        row = min(rows, key=len)
        if len(row) > _DENSE and is_rational(rows):
            solved += _reduced(rows)
            break
        pivot = max((key for key, x in row.items() if signs(x) in ((1, 1), (-1, -1))), default=CONSTANT)
        if pivot == CONSTANT:
            raise Undefined("the equations may have no solution")
        rows.remove(row)
        value = combination([(-inverse(row[pivot]), _without(pivot, row))])
        solved.append((pivot, value))
        rows = [combination([(ONE, _without(pivot, r)), (r[pivot], value)]) if pivot in r else r for r in rows]
        rows = [row for row in rows if row]
    if solved and solved[-1][0] == CONSTANT:
        raise Undefined("the equations have no solution")
    return solved


def _without(key: int, row: Row) -> Row:
    return {other: x for other, x in row.items() if other != key}


def _substituted(solved: Sequence[tuple[int, Row]], point: list[Real]) -> list[Real]:
    for pivot, value in reversed(solved):
        point[pivot] = value_at(value, point)
    return point


def solution(equations: Iterable[Row], guess: Sequence[Real]) -> list[Real]:
    """A zero of all the rows, which keeps the guess wherever they leave a choice."""
    return _substituted(eliminate(equations), [*guess, ONE])[:-1]


def null_space(rows: Iterable[Row], size: int) -> list[list[Real]]:
    """A basis of the directions along which no row changes, as points that end in 0."""
    solved = eliminate(_without(CONSTANT, row) for row in rows)
    free = sorted(set(range(size)) - {pivot for pivot, _ in solved})
    return [_substituted(solved, [ONE if k == key else ZERO for k in range(size + 1)]) for key in free]
