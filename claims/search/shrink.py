"""Makes an instance small enough to check by hand. A step is kept only if the trusted core still accepts it."""

from collections.abc import Callable, Iterator
from itertools import cycle, product

from flint import fmpq

from claims.kernel.evaluate.design.matrix import Design
from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.world import World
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
    with_count,
    with_rows,
)
from claims.search.moves import boundaries
from claims.search.settle import settle
from claims.solve.lasso import Solver
from claims.syntax.entries import MAX_COUNT
from claims.syntax.statement import Statement

# Work is counted in entries of X, not in seconds, so that the result does not depend on the machine's load.
BUDGET = 45_000
NO_DESIGN = 1000  # X == 0 teaches nothing, so any other instance counts as smaller
REPEATED = 12  # what it adds to the size that a row or a column has copies
_SMALL = [fmpq(x) for x in ("0", "1", "-1", "2", "-2", "1/2", "-1/2", "3", "-3", "4")]
_ROUND = [fmpq(k) for k in (6, 10, 20, 100, 1000, 10**4, 10**6)]
_GRIDS = (1, 2, 3, 4, 8)
_OF_COLUMNS = {"col_min", "col_max"}


def _cost(x: fmpq) -> int:
    """About its bits. A denominator counts twice, and the zeros at the end of a round number count less."""
    top, zeros = int(x.p), 0
    while top and top % 10 == 0:
        top, zeros = top // 10, zeros + 1
    return top.bit_length() + 3 * zeros + 2 * (int(x.q.bit_length()) - 1) + (top < 0)


def entries(instance: Instance) -> int:
    return instance.design.n * instance.design.d


def size(instance: Instance) -> int:
    """Roughly the work of checking it by hand: the entries of X, and the digits of everything."""
    numbers = [*arrays(instance).values(), *(solution.at_zero for solution in instance.solutions.values())]
    counts = (count for counts in instance.design.counts.values() for count in counts if count > 1)
    digits = sum(_cost(x) for values in numbers for x in values) + sum(map(_count_cost, counts))
    empty = sum(not any(line) for line in (*instance.design.rows, *instance.design.columns))
    return 4 * entries(instance) + digits + 2 * empty + (0 if any(numbers[0]) else NO_DESIGN)


def _count_cost(count: int) -> int:
    digits = str(count)
    return REPEATED + 2 * len(digits.rstrip("09" if len(digits) <= 6 else "0")) + len(digits)


def _smaller_counts(setting: Statement, instance: Instance) -> Iterator[Instance]:
    """Round counts, or such that the total is round."""
    for kind, counts in instance.design.counts.items():
        for place, count in ((place, count) for place, count in enumerate(counts) if count > 1):
            digits, rest = len(str(count)), sum(counts) - count
            exponents = sorted({*range(1, 7), digits // 2, 3 * digits // 4, digits - 1, digits})
            others = (1, 2, *(10**k - (rest if k <= 6 else 0) for k in exponents if k <= digits))
            yield from (with_count(instance, kind, place, other) for other in others if 0 < other <= MAX_COUNT)


def _merged_copies(setting: Statement, instance: Instance) -> Iterator[Instance]:
    """One column in place of its copies, with the sum of their coefficients: the fit and the l1 norms stay."""
    for place, count in enumerate(instance.design.counts["d"]):
        if count > 1:
            vectors = arrays(instance)
            labels = ["theta_star", *(label for label, kind in setting.free_vectors if kind == "d")]
            summed = {key: [x * count if j == place else x for j, x in enumerate(vectors[key])] for key in labels}
            yield (merged := with_arrays(with_count(instance, "d", place, 1), summed))
            yield from _other_units(setting, merged)


def _smaller_shapes(setting: Statement, instance: Instance) -> Iterator[Instance]:
    rows, columns = list(range(instance.design.n)), list(range(instance.design.d))

    def subsets(indices: list[int]) -> list[list[int]]:
        halves = [indices[: len(indices) // 2], indices[len(indices) // 2 :]] if len(indices) > 3 else []
        return [*halves, *(indices[:k] + indices[k + 1 :] for k in reversed(indices) if len(indices) > 1)]

    for kept in subsets(columns):
        used = [i for i in rows if any(instance.design.rows[i][j] for j in kept)]
        if 0 < len(used) < len(rows):
            yield selected(setting, instance, used, kept)
        yield selected(setting, instance, rows, kept)
    yield from (selected(setting, instance, kept, columns) for kept in subsets(rows))
    if len(rows) * len(columns) <= 36:
        yield from (selected(setting, instance, *kept) for kept in product(subsets(rows), subsets(columns)))


def _simpler_designs(design: Design) -> Iterator[Design]:
    rows = design.rows
    yield with_rows(design, ([-ONE if x < ZERO else ONE for x in row] for row in rows))
    yield from (with_rows(design, ([rounded(x, fmpq(1, k)) for x in row] for row in rows)) for k in (2, 5, 20))
    for i, k in product(range(len(rows)) if len(rows) <= 3 else (), (fmpq(2), fmpq(1, 2), fmpq(8))):
        yield with_rows(design, [*rows[:i], [rounded(x * k, fmpq(1, 5)) for x in rows[i]], *rows[i + 1 :]])


def _simpler_wholes(setting: Statement, instance: Instance) -> Iterator[Instance]:
    numbers = arrays(instance)
    for relative in (fmpq(1, 2), fmpq(1, 5), fmpq(1, 20), fmpq(1, 200)):
        coarse = {label: [rounded(x, relative) for x in values] for label, values in numbers.items()}
        yield with_arrays(instance, coarse)
        yield from (with_arrays(instance, {k: coarse[k]}) for k in coarse if coarse[k] != numbers[k])
    yield with_arrays(instance, {"eps": [ZERO] * instance.design.n})
    yield from keeping_correlations(setting, instance, instance.design)
    for label, values in numbers.items():
        for most in (most for most in _ROUND if most < max(map(abs, values))):
            yield with_arrays(instance, {label: [max(-most, min(x, most)) for x in values]})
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


def _normalised_designs(setting: Statement, instance: Instance) -> Iterator[Instance]:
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
            round_ones = (k if old > ZERO else -k for k in _ROUND if k < abs(old))
            options = dict.fromkeys([*_SMALL, *round_ones, *nearby, -old])
            simpler = (x for x in options if _cost(x) < _cost(old) + 2 and x != old)
            for new in simpler:
                everywhere = with_arrays(instance, {label: [new if x == old else x for x in values]})
                yield everywhere
                yield from keeping_correlations(setting, instance, everywhere.design) if label == "X" else ()
                if 1 < values.count(old) <= 6 and _cost(new) < _cost(old):
                    for k in (k for k, x in enumerate(values) if x == old):
                        yield with_arrays(instance, {label: [*values[:k], new, *values[k + 1 :]]})


_MOVES = (
    _smaller_shapes,
    _merged_copies,
    _smaller_counts,
    _normalised_designs,
    _simpler_wholes,
    _other_units,
    _simpler_entries,
)


def _price(setting: Statement, instance: Instance) -> int:
    """About what it costs to judge one neighbour."""
    solves = 1 + sum(3 if each.mu is None else 0 for each in setting.own_estimators)
    return (
        2
        * (10 + min(entries(instance), 40 + entries(instance) // 10))
        * solves
        * (2 + len(instance.outcomes) // 3 if setting.probabilistic else 1)
    )


def _key(instance: Instance) -> str:
    return str((arrays(instance), instance.design.counts, instance.sets, instance.law, instance.j))


def _settled(setting: Statement, candidate: Instance, solver: Solver, present: int) -> Iterator[World]:
    """The candidate as it meets the hypotheses, and then with its scalars on their boundaries."""
    world = settle(setting, candidate, solver)
    if size(world.instance) < present:
        yield world
    if boundaries(setting) or setting.probabilistic:
        tight = settle(setting, world.instance, solver, tight=True)
        if tight.instance.scalars != world.instance.scalars and size(tight.instance) < present:
            yield tight


def shrink(
    setting: Statement, instance: Instance, accept: Callable[[World], World | None], budget: int = BUDGET
) -> Instance:
    """The smallest neighbour, with its evidence, for which `accept` gives a world."""
    solver, idle, tried = Solver(), 0, set()
    for moves in cycle(_MOVES):
        present, idle = size(instance), idle + 1
        if idle > len(_MOVES):
            break
        price = _price(setting, instance)
        for candidate in moves(setting, unsolved(setting, instance)):
            # The minimisers add to the size, and a move to meet the hypotheses may take a little from it.
            promising = size(candidate) < present + 4 and (key := _key(candidate)) not in tried
            if (budget := budget - (price if promising else price // 8)) < 0:
                return instance
            if promising:
                tried.add(key)
                worlds = filter(None, map(accept, _settled(setting, candidate, solver, present)))
                if smaller := next((each for each in (w.evidence() for w in worlds) if size(each) < present), None):
                    instance, idle = smaller, 0
                    break
    return instance
