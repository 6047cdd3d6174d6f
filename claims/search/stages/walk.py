"""A random uphill walk over exact instances. It is slow, and works for every statement."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

from flint import fmpq

from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import ONE, ZERO
from claims.search.edits import (
    BLANK,
    arrays,
    axes,
    changed,
    in_other_units,
    lengths,
    matrices,
    rescaled,
    rounded,
    selected,
    unsolved,
    with_arrays,
    with_count,
)
from claims.search.groups import neighbours
from claims.search.settle import settle
from claims.solve.floats import near
from claims.solve.lasso import Solver
from claims.solve.programs import has_argmin
from claims.syntax.statement import Statement
from claims.syntax.stored.entries import MAX_COUNT

MAX_ROWS, MAX_COLUMNS = 64, 8


def _factor(random: Random) -> fmpq:
    spread = random.choice((0.02, 0.1, 0.4, 1.5))
    return near(2 ** random.gauss(0, spread), spread / 8)


def _reshaped(setting: Statement, instance: Instance, random: Random) -> Instance:
    size, move = random.choice(setting.sizes), random.random()
    counts, indices = instance.counts[size], list(range(len(instance.counts[size])))
    most_rows, most_columns = (8, 4) if has_argmin(setting) or "every" in setting.ops else (MAX_ROWS, MAX_COLUMNS)
    limit = most_rows if size == "n" and setting.uses_model else most_columns
    if (count := max(counts)) > 1 and random.random() < 0.6:
        other = random.choice((count * 4, count * 100, count // 4 + 1))
        return with_count(instance, size, counts.index(count), min(other, MAX_COUNT))
    if move < 0.4 and len(indices) > 1:
        indices.remove(random.choice(indices))
    elif move < 0.6 and 2 * len(indices) <= limit:
        indices *= 2
        if size == "n" and setting.probabilistic:
            # Twice the rows at the same length of the noise, so that the law keeps its masses.
            instance = rescaled(instance, {"eps": fmpq(7, 10), "theta_star": fmpq(3, 4)})
    elif len(indices) < limit:
        indices.append(random.choice([BLANK, *indices]))
    return selected(setting, instance, {size: indices})


def _rechosen(setting: Statement, instance: Instance, random: Random) -> Instance:
    """Other values of what is no number: the column j, the law, the free sets, the partitions."""
    stored, finite = lengths(instance), ["rademacher", "spike"]
    law = random.choice(finite) if setting.probabilistic and instance.law in finite else instance.law
    sets = dict(instance.sets)
    for label in (label for label in setting.free_sets if random.random() < 0.5):
        sets[label] ^= {random.randrange(stored[axes(setting)[label][0]])}
    parts = {label: random.choice([*neighbours(groups)]) for label, groups in instance.groups.items()}
    return changed(instance, j=random.randrange(stored.get("d", 1)), law=law, sets=sets, groups=parts)


def _step(setting: Statement, instance: Instance, random: Random) -> Instance:
    move, numbers = random.random(), arrays(instance)
    if move < 0.12 and setting.sizes:
        return _reshaped(setting, instance, random)
    if move < 0.16 or not numbers:
        return _rechosen(setting, instance, random)
    if move < 0.2:
        return in_other_units(setting, instance, *random.sample([ONE, random.choice([fmpq(4), fmpq(1, 4)])], 2))
    label = random.choice([*matrices(instance), *numbers])
    values = numbers[label]
    if move < 0.45:
        factor = _factor(random)
        return with_arrays(instance, {label: [rounded(x * factor, fmpq(1, 10**4)) for x in values]})
    place, unit = random.randrange(len(values)), max(map(abs, values)) or ONE
    if move < 0.85:
        moved = values[place] + (_factor(random) - 1) * (unit if random.random() < 0.5 else values[place])
        values[place] = rounded(moved, fmpq(1, 10**4))
    else:
        values[place] = random.choice([ZERO, -values[place], random.choice(values), unit, -unit])
    return with_arrays(instance, {label: values})


def walk(
    setting: Statement, starts: Sequence[Instance], score: Callable[[World], float], steps: int, random: Random
) -> Iterator[None]:
    """Climb `score` from each start in turn, pausing after every step. `score` keeps whatever it wants to keep."""
    for start in starts:
        solver = Solver()
        here = unsolved(setting, start)
        height = score(World(setting, here, solver))
        for _ in range(steps // len(starts)):
            there = _step(setting, here, random)
            if random.random() < 0.3:
                there = _step(setting, there, random)
            world = settle(setting, there, solver, tight=random.random() < 0.5)
            if (reached := score(world)) >= height:
                here, height = world.instance, reached
            yield
