"""Sparse affine functions, and exact solutions of systems of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import reduce
from itertools import starmap
from operator import add, mul
from typing import TypeAlias

from flint import fmpq, fmpq_mat

from claims.kernel.numbers import ONE, ZERO, Real, Undefined, inverse, rational, signs

# The coefficient of each unknown, with no zeros. A point ends in 1, so that the key CONSTANT needs no case of its own.
Row: TypeAlias = dict[int, Real]
CONSTANT = -1
_SHORT, _LONG = 4, 12  # entries; FLINT is quicker than Python on longer rows, and on longer sums
_NO_SOLUTION = "the equations may have no solution"


def is_zero(x: Real) -> bool:
    return isinstance(x, fmpq) and not x


def is_rational(rows: Iterable[Row]) -> bool:
    return all(isinstance(x, fmpq) for row in rows for x in row.values())


def _inner(pairs: Sequence[tuple[Real, Real]]) -> Real:
    if len(pairs) > _LONG:
        with suppress(TypeError):  # an entry is irrational
            left, right = zip(*pairs, strict=True)
            return (fmpq_mat([left]) * fmpq_mat(len(right), 1, right))[0, 0]
    return reduce(add, starmap(mul, pairs)) if pairs else ZERO


def combination(weighted: Iterable[tuple[Real, Row]]) -> Row:
    terms: dict[int, list[tuple[Real, Real]]] = {}
    for weight, row in weighted:
        for key, x in () if is_zero(weight) else row.items():
            terms.setdefault(key, []).append((weight, x))
    return {key: total for key, pairs in terms.items() if not is_zero(total := _inner(pairs))}


def value_at(row: Row, point: Sequence[Real]) -> Real:
    return _inner([(x, point[key]) for key, x in row.items()])


def _dense(rows: Sequence[Row], keys: Sequence[int]) -> fmpq_mat:
    return fmpq_mat([[rational(row.get(key, ZERO)) for key in keys] for row in rows])


def slopes(weights: Sequence[Real], rows: Sequence[Row]) -> dict[int, Row]:
    """Half the derivative of the sum of weight * row**2 in each unknown that it has."""
    keys = sorted({key for row in rows for key in row})
    if len(rows) > _LONG and is_rational([dict(enumerate(weights)), *rows]):
        scaled = [combination([pair]) for pair in zip(weights, rows, strict=True)]
        products = (_dense(scaled, keys).transpose() * _dense(rows, keys)).tolist()
        found: list[Row] = [{key: x for key, x in zip(keys, entries, strict=True) if x} for entries in products]
    else:
        pairs = list(zip(weights, rows, strict=True))
        found = [combination((weight * row[key], row) for weight, row in pairs if key in row) for key in keys]
    return {key: row for key, row in zip(keys, found, strict=True) if key != CONSTANT}


def _reduced(rows: Sequence[Row]) -> list[tuple[int, Row]]:
    """By FLINT, which carries each irrational constant through as one more unknown."""
    unknowns = sorted({key for row in rows for key in row} - {CONSTANT})
    constants: Row = {CONSTANT: ONE}
    carried = []
    for row in rows:
        if type(row.get(CONSTANT, ZERO)) is not fmpq:
            constants[key := min(constants) - 1] = row[CONSTANT]
            row = _without(CONSTANT, row) | {key: ONE}
        carried.append(row)
    keys = [*unknowns, *constants]
    matrix, rank = _dense(carried, keys).rref()
    solved = []
    for entries in matrix.tolist()[:rank]:
        (pivot, _), *rest = ((key, x) for key, x in zip(keys, entries, strict=True) if x)
        if pivot in constants:
            raise Undefined(_NO_SOLUTION)
        terms: Iterable[tuple[Real, Row]] = (
            (-x, {CONSTANT: constants[key]} if key in constants else {key: ONE}) for key, x in rest
        )
        solved.append((pivot, combination(terms)))
    return solved


def _next_pivot(rows: Sequence[Row]) -> tuple[Row, int] | None:
    """An unknown whose removal makes no row much longer; any unknown, if FLINT cannot take over."""
    row = min(rows, key=len)
    if len(row) > _SHORT and is_rational(_without(CONSTANT, each) for each in rows):
        return None
    pivot = max((key for key, x in row.items() if signs(x) in ((1, 1), (-1, -1))), default=CONSTANT)
    if pivot == CONSTANT:
        raise Undefined(_NO_SOLUTION)
    return row, pivot


def _solved_for(pivot: int, row: Row) -> tuple[int, Row]:
    return pivot, combination([(-inverse(row[pivot]), _without(pivot, row))])


def eliminate(equations: Iterable[Row]) -> list[tuple[int, Row]]:
    """Unknowns in terms of later ones and of the free ones. Raises Undefined unless the rows can all be zero."""
    rows, solved = [dict(row) for row in equations if row], []
    while rows and (chosen := _next_pivot(rows)):
        solved.append(_solved_for(chosen[1], chosen[0]))
        pivot, value = solved[-1]
        chosen[0].clear()
        for row in (row for row in rows if pivot in row):
            factor = row.pop(pivot)
            for key, x in value.items():
                if not is_zero(total := row.pop(key, ZERO) + factor * x):
                    row[key] = total
        rows = [row for row in rows if row]
    # A row that has an unknown to itself is met last, by that unknown.
    uses, coupled = Counter(key for row in rows for key in row), []
    for row in rows:
        if (own := max((key for key in row if uses[key] == 1), default=CONSTANT)) == CONSTANT:
            coupled.append(row)
        else:
            solved.append(_solved_for(own, row))
    return solved + _reduced(coupled) if coupled else solved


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
