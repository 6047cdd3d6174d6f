"""Simpler neighbours of an instance of the Lasso, with about the same angles and correlations."""

from collections.abc import Iterator
from itertools import product

from flint import fmpq

from claims.kernel.evaluate.design.matrix import Design
from claims.kernel.evaluate.instance import Instance
from claims.kernel.numbers import ONE, ZERO
from claims.search.designs import keeping_correlations, normalised, triangular, turned
from claims.search.edits import changed, rounded, with_arrays, with_rows
from claims.syntax.statement import Statement

_GRIDS = (1, 2, 3, 4, 8)
_OF_COLUMNS = {"col_min", "col_max"}


def _simpler_designs(design: Design) -> Iterator[Design]:
    rows = design.rows
    yield with_rows(design, ([-ONE if x < ZERO else ONE for x in row] for row in rows))
    yield from (with_rows(design, ([rounded(x, fmpq(1, k)) for x in row] for row in rows)) for k in (2, 5, 20))
    for i, k in product(range(len(rows)) if len(rows) <= 3 else (), (fmpq(2), fmpq(1, 2), fmpq(8))):
        yield with_rows(design, [*rows[:i], [rounded(x * k, fmpq(1, 5)) for x in rows[i]], *rows[i + 1 :]])


def simpler_data(setting: Statement, instance: Instance) -> Iterator[Instance]:
    yield with_arrays(instance, {"eps": [ZERO] * instance.design.n})
    yield from keeping_correlations(setting, instance, instance.design)
    if instance.law == "spike":
        yield changed(instance, law="rademacher")
    for design in _simpler_designs(instance.design):
        yield changed(instance, design=design)
        yield from keeping_correlations(setting, instance, design)


def _unit_designs(instance: Instance) -> Iterator[Design]:
    """Normalised columns in short numbers: at about the same angles, or one of them at a plain angle."""
    design = instance.design
    yield from (normalised(design, grid) for grid in _GRIDS)
    for j, last in product(range(min(design.d, 4)), (ONE, -ONE, fmpq(1, 7), ZERO)):
        rows = ([*row[:j], last if i else ONE, *row[j + 1 :]] for i, row in enumerate(design.rows))
        yield normalised(with_rows(design, rows), 5)


def normalised_designs(setting: Statement, instance: Instance) -> Iterator[Instance]:
    if not setting.names & _OF_COLUMNS:
        return
    for base in (turned(instance), instance):
        for design in _unit_designs(base):
            yield changed(base, design=design)
            yield from keeping_correlations(setting, base, design)
    if instance.design.d > 2:  # two columns do better in two rows than in four
        order = sorted(range(instance.design.d), key=lambda j: not instance.theta_star[j])
        for grid, columns in product(_GRIDS, (order, order[::-1])):
            yield from keeping_correlations(setting, instance, triangular(instance.design, columns, grid))
