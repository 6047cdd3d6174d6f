"""A linear program in floats picks the columns, and rational arithmetic gives their amounts."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import highspy
from flint import fmpq, fmpq_mat

_STRICT = "strict"


class Column(NamedTuple):
    entries: Mapping[Any, fmpq]
    strictness: int
    cost: float


def nonnegative_solution(columns: Sequence[Column]) -> dict[int, fmpq] | None:
    """Cheap amounts with which the entries of each row add up to 0, and the strictness to 1."""
    rows: dict[Hashable, int] = {_STRICT: 0}
    entries = [{**column.entries, _STRICT: fmpq(column.strictness)} for column in columns]
    program = highspy.HighsLp()
    try:
        program.a_matrix_.value_ = [float(value) for column in entries for value in column.values()]
    except OverflowError:
        return None
    program.a_matrix_.index_ = [rows.setdefault(key, len(rows)) for column in entries for key in column]
    program.a_matrix_.start_ = [0, *accumulate(map(len, entries))]
    program.num_col_, program.num_row_ = len(columns), len(rows)
    program.col_cost_ = [column.cost for column in columns]
    program.col_lower_, program.col_upper_ = [0.0] * len(columns), [highspy.kHighsInf] * len(columns)
    program.row_lower_ = program.row_upper_ = [64.0] + [0.0] * (len(rows) - 1)
    solver = highspy.Highs()
    for option, value in (
        ("output_flag", False),
        ("threads", 1),
        ("solver", "simplex"),
        ("simplex_iteration_limit", 20000),
    ):
        solver.setOptionValue(option, value)
    solver.passModel(program)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    support = [place for place, amount in enumerate(solver.getSolution().col_value) if amount > 0]
    keys = dict.fromkeys(key for place in support for key in entries[place])
    system = [[*(entries[place].get(key, 0) for place in support), 64 * (key == _STRICT)] for key in keys]
    reduced, rank = fmpq_mat(system).rref()
    solution = {}
    for row in reduced.tolist()[:rank]:
        pivot = next(k for k, entry in enumerate(row) if entry)
        if pivot == len(support) or row[-1] < 0:
            return None
        if row[-1]:
            solution[support[pivot]] = row[-1]
    return solution
