"""Makes an instance small enough to check by hand. A step is kept only if the trusted core still accepts it."""

from collections.abc import Callable, Iterator
from itertools import product

from flint import fmpq

from claims.certify.design import Design
from claims.certify.evaluate import World
from claims.certify.instance import Instance
from claims.certify.numbers import ONE, ZERO
from claims.language.statement import Statement
from claims.search.edits import arrays, changed, in_other_units, normalised, rounded, selected, turned, with_arrays
from claims.search.settle import settle
from claims.solve.lasso import Solver

# Work is counted in entries of X, not in seconds, so that the result does not depend on the machine's load.
BUDGET = 30_000
_SMALL = [fmpq(x) for x in ("0", "1", "-1", "2", "-2", "1/2", "-1/2", "3", "-3", "4")]


def _cost(x: fmpq) -> int:
    return int(x.p.bit_length() + 2 * (x.q.bit_length() - 1) + (x < ZERO))


def size(instance: Instance) -> tuple[int, int]:
    """The entries of X, then the digits of everything that a reader must handle."""
    numbers = [*arrays(instance).values(), *(solution.at_zero for solution in instance.solutions.values())]
    return instance.design.n * instance.design.d, sum(_cost(x) for values in numbers for x in values)


def _smaller_shapes(setting: Statement, instance: Instance) -> Iterator[Instance]:
    rows, columns = list(range(instance.design.n)), list(range(instance.design.d))

    def subsets(indices: list[int]) -> list[list[int]]:
        halves = [indices[: len(indices) // 2], indices[len(indices) // 2 :]] if len(indices) > 3 else []
        return [*halves, *(indices[:k] + indices[k + 1 :] for k in reversed(indices) if len(indices) > 1)]

    yield from (selected(setting, instance, rows, kept) for kept in subsets(columns))
    yield from (selected(setting, instance, kept, columns) for kept in subsets(rows))
    if len(rows) * len(columns) <= 36:
        yield from (selected(setting, instance, *kept) for kept in product(subsets(rows), subsets(columns)))


def _simpler_numbers(setting: Statement, instance: Instance) -> Iterator[Instance]:
    numbers = arrays(instance)
    for relative in (fmpq(1, 2), fmpq(1, 5), fmpq(1, 20), fmpq(1, 200)):
        coarse = {label: [rounded(x, relative) for x in values] for label, values in numbers.items()}
        yield with_arrays(instance, coarse)
        yield from (
            with_arrays(instance, {label: coarse[label]}) for label in coarse if coarse[label] != numbers[label]
        )
    yield changed(instance, design=Design([-ONE if x < ZERO else ONE for x in row] for row in instance.design.rows))
    for base in (instance, turned(instance)):
        yield from (changed(base, design=normalised(base.design, grid)) for grid in (1, 2, 3, 4, 8))
    yield with_arrays(instance, {"eps": [ZERO] * instance.design.n})
    yield changed(instance, law="rademacher")
    units = {abs(x) for x in numbers["X"][:6] if x}
    for a in sorted({ONE, *(1 / x for x in units), *(fmpq(x.q) for x in units)}):
        scaled = arrays(in_other_units(setting, instance, a, ONE))
        others = {abs(x) for label, values in scaled.items() if label != "X" for x in values[:3] if x}
        for b in sorted({ONE, -ONE, *(k / x for x in others for k in (1, 2)), *(fmpq(x.q) for x in others)}):
            yield in_other_units(setting, instance, a, b) if b > ZERO else in_other_units(setting, instance, -a, b)
    for label, values in numbers.items():
        for old in dict.fromkeys(values):
            nearby = (rounded(old, fmpq(1, k)) for k in (2, 5, 20, 200))
            for new in (x for x in dict.fromkeys([*_SMALL, *nearby, -old]) if _cost(x) < _cost(old) + 2 and x != old):
                yield with_arrays(instance, {label: [new if x == old else x for x in values]})
                if 1 < values.count(old) <= 6 and _cost(new) < _cost(old):
                    for k in (k for k, x in enumerate(values) if x == old):
                        yield with_arrays(instance, {label: [*values[:k], new, *values[k + 1 :]]})


def shrink(
    setting: Statement, instance: Instance, accept: Callable[[World], World | None], budget: int = BUDGET
) -> Instance:
    """The smallest neighbour, with its evidence, for which `accept` gives a world."""
    solver, improved = Solver(), True
    while improved:
        improved = False
        free = changed(instance, scalars={k: x for k, x in instance.scalars.items() if k not in setting.definitions})
        present = size(instance)
        for candidate in (c for moves in (_smaller_shapes, _simpler_numbers) for c in moves(setting, free)):
            for tight in (False, True):
                budget -= (10 + present[0]) * (2 + len(instance.outcomes) if setting.probabilistic else 1)
                if budget < 0:
                    return instance
                if size(candidate) < (present[0], present[1] + 4):
                    world = accept(settle(setting, candidate, solver, tight))
                    if world is not None and size(smaller := world.evidence()) < present:
                        instance, improved = smaller, True
                        break
            if improved:
                break
    return instance
