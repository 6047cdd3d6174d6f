"""Makes an instance small enough to check by hand. A step is kept only if the trusted core still accepts it."""

from collections.abc import Callable, Iterator
from itertools import cycle, product

from flint import fmpq

from claims.kernel.design import Design
from claims.kernel.evaluate import World
from claims.kernel.instance import Instance
from claims.kernel.numbers import ONE, ZERO
from claims.search.edits import (
    arrays,
    changed,
    in_other_units,
    keeping_correlations,
    normalised,
    rescaled,
    rounded,
    selected,
    triangular,
    turned,
    unsolved,
    with_arrays,
)
from claims.search.settle import settle
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement

# Work is counted in entries of X, not in seconds, so that the result does not depend on the machine's load.
BUDGET = 45_000
_SMALL = [fmpq(x) for x in ("0", "1", "-1", "2", "-2", "1/2", "-1/2", "3", "-3", "4")]
_GRIDS = (1, 2, 3, 4, 8)
_OF_COLUMNS = {"col_min", "col_max"}


def _cost(x: fmpq) -> int:
    return int(x.p.bit_length() + 2 * (x.q.bit_length() - 1) + (x < ZERO))


def entries(instance: Instance) -> int:
    return instance.design.n * instance.design.d


def size(instance: Instance) -> int:
    """Roughly the work of checking it by hand: the entries of X, and the digits of everything."""
    numbers = [*arrays(instance).values(), *(solution.at_zero for solution in instance.solutions.values())]
    return 4 * entries(instance) + sum(_cost(x) for values in numbers for x in values)


def _smaller_shapes(setting: Statement, instance: Instance) -> Iterator[Instance]:
    rows, columns = list(range(instance.design.n)), list(range(instance.design.d))

    def subsets(indices: list[int]) -> list[list[int]]:
        halves = [indices[: len(indices) // 2], indices[len(indices) // 2 :]] if len(indices) > 3 else []
        return [*halves, *(indices[:k] + indices[k + 1 :] for k in reversed(indices) if len(indices) > 1)]

    yield from (selected(setting, instance, rows, kept) for kept in subsets(columns))
    yield from (selected(setting, instance, kept, columns) for kept in subsets(rows))
    if len(rows) * len(columns) <= 36:
        yield from (selected(setting, instance, *kept) for kept in product(subsets(rows), subsets(columns)))


def _simpler_designs(instance: Instance) -> Iterator[Design]:
    rows = instance.design.rows
    yield Design([-ONE if x < ZERO else ONE for x in row] for row in rows)
    yield from (Design([rounded(x, fmpq(1, k)) for x in row] for row in rows) for k in (2, 5, 20))
    for i, k in product(range(len(rows) * (len(rows) <= 3)), (fmpq(2), fmpq(1, 2), fmpq(8))):
        yield Design([rounded(x * k, fmpq(1, 5)) for x in row] if m == i else row for m, row in enumerate(rows))


def _simpler_wholes(setting: Statement, instance: Instance) -> Iterator[Instance]:
    numbers = arrays(instance)
    for relative in (fmpq(1, 2), fmpq(1, 5), fmpq(1, 20), fmpq(1, 200)):
        coarse = {label: [rounded(x, relative) for x in values] for label, values in numbers.items()}
        yield with_arrays(instance, coarse)
        yield from (with_arrays(instance, {k: coarse[k]}) for k in coarse if coarse[k] != numbers[k])
    yield with_arrays(instance, {"eps": [ZERO] * instance.design.n})
    yield changed(instance, law="rademacher")
    for design in _simpler_designs(instance):
        yield from [changed(instance, design=design)] * (design.n == instance.design.n)
        yield from keeping_correlations(setting, instance, design)
    for base in (instance, turned(instance)) if setting.names & _OF_COLUMNS else ():
        yield from (changed(base, design=normalised(base.design, grid)) for grid in _GRIDS)


def _triangular_designs(setting: Statement, instance: Instance) -> Iterator[Instance]:
    if setting.names & _OF_COLUMNS and instance.design.d > 2:  # two columns do better in two rows than in four
        order = sorted(range(instance.design.d), key=lambda j: not instance.theta_star[j])
        for grid, columns in product(_GRIDS, (order, order[::-1])):
            yield from keeping_correlations(setting, instance, triangular(instance.design, columns, grid))


def _other_units(setting: Statement, instance: Instance) -> Iterator[Instance]:
    units = [abs(x) for x in dict.fromkeys(arrays(instance)["X"]) if x][:4]
    for a in sorted({ONE, *(1 / x for x in units), *(fmpq(x.q) for x in units)}):
        scaled = arrays(in_other_units(setting, instance, a, ONE))
        others = {abs(x) for label, values in scaled.items() if label != "X" for x in values[:3] if x}
        for b in sorted({ONE, *(k / x for x in others for k in (1, 2)), *(fmpq(x.q) for x in others)}):
            yield in_other_units(setting, instance, a, b)
    for flipped in (("X", "eps"), ("X", "theta_star"), ("theta_star", "eps")):
        yield rescaled(instance, dict.fromkeys(flipped, -ONE))


def _simpler_entries(setting: Statement, instance: Instance) -> Iterator[Instance]:
    for label, values in arrays(instance).items():
        for old in dict.fromkeys(values):
            nearby = (rounded(old, fmpq(1, k)) for k in (2, 5, 20, 200))
            simpler = (x for x in dict.fromkeys([*_SMALL, *nearby, -old]) if _cost(x) < _cost(old) + 2 and x != old)
            for new in simpler:
                everywhere = with_arrays(instance, {label: [new if x == old else x for x in values]})
                yield everywhere
                yield from keeping_correlations(setting, instance, everywhere.design) if label == "X" else ()
                if 1 < values.count(old) <= 6 and _cost(new) < _cost(old):
                    for k in (k for k, x in enumerate(values) if x == old):
                        yield with_arrays(instance, {label: [*values[:k], new, *values[k + 1 :]]})


_MOVES = (_smaller_shapes, _triangular_designs, _simpler_wholes, _other_units, _simpler_entries)


def shrink(
    setting: Statement, instance: Instance, accept: Callable[[World], World | None], budget: int = BUDGET
) -> Instance:
    """The smallest neighbour, with its evidence, for which `accept` gives a world."""
    solver, idle = Solver(), 0
    for moves in cycle(_MOVES):
        present, idle = size(instance), idle + 1
        if idle > len(_MOVES):
            break
        price = (10 + entries(instance)) * (2 + len(instance.outcomes) if setting.probabilistic else 1)
        for candidate, tight in ((c, tight) for c in moves(setting, unsolved(setting, instance)) for tight in (0, 1)):
            promising = size(candidate) < present + 4
            if (budget := budget - (price if promising else price // 8)) < 0:
                return instance
            world = accept(settle(setting, candidate, solver, bool(tight))) if promising else None
            if world is not None and size(smaller := world.evidence()) < present:
                instance, idle = smaller, 0
                break
    return instance
