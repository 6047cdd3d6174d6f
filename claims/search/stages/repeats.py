"""Small problems with coordinates repeated very often. A lost log d shows only at d in the thousands."""

from collections.abc import Iterator, Sequence
from random import Random

from flint import fmpq

from claims.core.model import SIZES
from claims.core.sorts import Size
from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import ONE, ZERO
from claims.search.edits import (
    BLANK,
    axes,
    changed,
    flat,
    lengths,
    matrices,
    rescaled,
    selected,
    unsolved,
    vectors,
    with_arrays,
    with_count,
    with_counts,
    with_idle,
    with_rows,
)
from claims.search.settle import settle
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement
from claims.syntax.stored.entries import MAX_COUNT

ROOTS = (10, 100, 1000, 1000, 10**6, 10**15, 10**45)  # of the counts, so that sqrt(n) stays rational
_BLOCKS = (4, 6, 12, 12)  # coordinates of a direct sum, which are all written out


def _all_repeated(instance: Instance, size: Size, times: int) -> Instance:
    return with_counts(instance, {size: tuple(count * times for count in instance.counts[size])})


def _one_repeated(setting: Statement, instance: Instance, size: Size, place: int, count: int, share: int) -> Instance:
    """One coordinate `count` times, with its entry of each vector divided by `share`."""
    along = {label: v for label, v in vectors(instance).items() if axes(setting).get(label) == (size,)}
    shared = {label: [x / share if k == place else x for k, x in enumerate(v)] for label, v in along.items()}
    return with_count(with_arrays(instance, shared), size, place, count)


def _direct_sum(setting: Statement, instance: Instance, times: int) -> Instance:
    """Copies that do not meet: each matrix is block diagonal, so its rank and its trace grow with them."""
    old = lengths(instance)
    tiled = selected(setting, instance, {size: [*range(length)] * times for size, length in old.items()})
    blocks = {}
    for label, rows in matrices(tiled).items():
        down, across = (old[size] for size in axes(setting)[label])
        kept = ([x if i // down == k // across else ZERO for k, x in enumerate(row)] for i, row in enumerate(rows))
        blocks[label] = flat(kept)
    return with_arrays(tiled, blocks)


def _stretched_along(setting: Statement, instance: Instance, sizes: Sequence[Size], random: Random) -> Instance:
    root, move, size = random.choice((2, 3, *ROOTS)), random.random(), random.choice(sizes)
    if move < 0.2 and (setting.free_matrices or setting.free_functions):
        return _direct_sum(setting, instance, max(random.choice(_BLOCKS) // max(lengths(instance).values()), 1))
    if max(map(sum, instance.counts.values())) * root**2 > MAX_COUNT:
        return instance
    if move < 0.3:
        return with_idle(setting, instance, size, root**2)
    if move < 0.6:
        place = random.randrange(len(instance.counts[size]))
        return _one_repeated(setting, instance, size, place, root**2, root ** random.randrange(3))
    for each in sizes if move < 0.75 else [size]:
        instance = _all_repeated(instance, each, root**2)
    return instance


def _repeated_rows(instance: Instance, root: int, random: Random) -> Instance:
    instance = _all_repeated(instance, "n", root**2)
    # The standard errors shrink with the root, and the noise, the signal and the penalty may go with them.
    scaled = random.choice(((), ("eps",), ("eps", "theta_star", "lam")))
    return rescaled(instance, dict.fromkeys(scaled, fmpq(1, root)))


def _with_orthogonal_copies(setting: Statement, instance: Instance, count: int) -> Instance:
    """Each row twice, and `count` columns of norm sqrt(n) that are orthogonal to all the rest."""
    n, d = instance.design.n, instance.design.d
    wider = selected(setting, instance, {"n": [*range(n), *range(n)], "d": [*range(d), BLANK]})
    rows = ([*row[:-1], ONE if i < n else -ONE] for i, row in enumerate(wider.design.rows))
    return with_count(changed(wider, design=with_rows(wider.design, rows)), "d", d, count)


def _with_idle_columns(setting: Statement, instance: Instance, count: int) -> Instance:
    return with_idle(setting, instance, "d", count)


_WIDENINGS = (_with_idle_columns, _with_orthogonal_copies)


def stretched(setting: Statement, instance: Instance, random: Random) -> Instance:
    own = [size for size in setting.sizes if size not in SIZES or not setting.uses_model]
    if own and (not setting.uses_model or random.random() < 0.5):
        return _stretched_along(setting, instance, own, random)
    root, move, design = random.choice(ROOTS), random.random(), instance.design
    if max(design.size("n"), design.size("d")) * root**2 > MAX_COUNT:
        return instance
    if move < 0.4:
        wider = random.choice(_WIDENINGS)(setting, instance, root**2 - design.size("d") % root**2)
        return rescaled(wider, {"theta_star": fmpq(random.choice((1, 10, 1000)))})
    if move < 0.65:
        j, shared = random.randrange(design.d), random.random() < 0.5  # copies that share the coefficient keep Y
        return _one_repeated(setting, instance, "d", j, root**2, root**2 if shared else 1)
    if move < 0.75:
        return with_idle(setting, instance, "n", design.size("n") * (root**2 - 1))
    return _repeated_rows(instance, root, random)


def stretches(setting: Statement, starts: Sequence[Instance], count: int, random: Random) -> Iterator[World]:
    for _ in range(count if starts and setting.sizes else 0):
        instance = stretched(setting, unsolved(setting, random.choice(starts)), random)
        if random.random() < 0.2:
            instance = stretched(setting, instance, random)
        yield settle(setting, instance, Solver(), tight=random.random() < 0.5)
