"""Moves for hypotheses on the Lasso's design and noise."""

import math
from collections.abc import Iterator
from functools import partial
from operator import sub

from flint import fmpq

from claims.core.model import OF_DESIGN, THETA_HAT, Y
from claims.core.setting import Setting
from claims.core.shapes import against_zero
from claims.core.terms import Expr
from claims.kernel.evaluate.design.matrix import Design
from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import ONE, ZERO, bounds
from claims.search.designs import normalised
from claims.search.edits import changed, padded, rescaled, with_arrays, with_rows
from claims.search.moves.scaling import named, rescalings, scaled_to_equality
from claims.search.plan import reach

_UNEVEN = (fmpq(2), fmpq(1, 4))


def _is_of_design(world: World, hypothesis: Expr) -> bool:
    return bool(named(world.setting, hypothesis) & OF_DESIGN or hypothesis.ops & {"re", "compat"})


def _is_noisy(world: World, hypothesis: Expr) -> bool:
    return bool(named(world.setting, hypothesis) & world.setting.noisy)


def rescale_or_reshape(world: World, hypothesis: Expr) -> Iterator[Instance]:
    """Scale one array. For a hypothesis on the design alone, normalise it first, and at last make it orthogonal."""
    instance, setting = world.instance, world.setting
    noisy, of_design = _is_noisy(world, hypothesis), _is_of_design(world, hypothesis)
    of_rank = of_design and "rank" in named(setting, hypothesis) | hypothesis.ops
    if of_rank or (of_design and not noisy and against_zero(hypothesis)):
        yield from _better_conditioned(world)
        yield from _of_lower_rank(instance) if of_rank else ()
    elif of_design and not noisy:
        short = max(x.height_bits() for row in world.design.rows for x in row) <= 4  # then it should stay so
        yield (instance := changed(instance, design=normalised(world.design, 4 if short else 256)))
    if not of_rank:
        hidden = ["eps"] * noisy + ["X"] * of_design
        yield from rescalings(World(setting, instance, world.proposer), hypothesis, hidden)
    if of_design and not noisy:
        yield from _nearly_orthonormal(setting, instance)
        starts = [(_last_column_times, _last_column_times(_hadamard(setting, instance, ZERO), k)) for k in _UNEVEN]
        for scaled, start in (*starts, (_corner_times, _sheared(setting, instance))):
            yield from scaled_to_equality(World(setting, start, world.proposer), hypothesis, partial(scaled, start))


def towards_the_support(world: World, hypothesis: Expr) -> Iterator[Instance]:
    """A free vector with less of itself off the support, as a cone asks."""
    for label, size in world.setting.free_vectors:
        for factor in (fmpq(1, 8), ZERO) if size == "d" and label in hypothesis.names else ():
            vector = enumerate(world.instance.vectors[label])
            yield with_arrays(world.instance, {label: [x if j in world.S else x * factor for j, x in vector]})


def _better_conditioned(world: World) -> Iterator[Instance]:
    """Short columns off the support push null vectors out of the cone; rows of the identity leave none at all."""
    instance, rows, d = world.instance, world.design.rows, world.design.d
    if 0 < len(world.S) < d and world.design.independent(world.S):
        shortened = ([x if j in world.S else x / 16 for j, x in enumerate(row)] for row in rows)
        yield changed(instance, design=with_rows(world.design, shortened))
    taller = padded(world.setting, instance, "n", len(rows) + d)
    yield changed(taller, design=with_rows(taller.design, [*rows, *_identity(d, d)]))


def _of_lower_rank(instance: Instance) -> Iterator[Instance]:
    """The first columns again in the place of the later ones."""
    design = instance.design
    for kept in range(min(design.d - 1, 8), 0, -1):
        yield changed(
            instance, design=with_rows(design, ([row[j % kept] for j in range(design.d)] for row in design.rows))
        )


def _identity(n: int, d: int) -> list[list[fmpq]]:
    return [[ONE if i == j else ZERO for j in range(d)] for i in range(n)]


def reduce_noise(world: World, hypothesis: Expr) -> Iterator[Instance]:
    """The same Y with a minimiser as the truth, then no noise at all."""
    if not hypothesis.names & world.setting.noisy:
        return
    if "theta_hat" in reach(world.setting, hypothesis):
        theta = [bounds(x)[0] for x in world.value(THETA_HAT)]
        residual = map(sub, world.value(Y), world.design.times(theta))
        yield changed(world.instance, theta_star=theta, eps=list(residual))
    yield rescaled(world.instance, {"eps": ZERO})
    yield rescaled(world.instance, {"eps": ZERO, "theta_star": ZERO})


def _last_column_times(instance: Instance, factor: fmpq) -> Instance:
    """That moves one end of the spectrum, and leaves the other."""
    rows = ([*row[:-1], row[-1] * factor] for row in instance.design.rows)
    return changed(instance, design=with_rows(instance.design, rows))


def _corner_times(instance: Instance, factor: fmpq) -> Instance:
    """In a diagonal design, the corner sets the one angle that is not a right one."""
    first, *rest = instance.design.rows
    return changed(instance, design=with_rows(instance.design, [[*first[:-1], first[-1] * factor], *rest]))


def _sheared(setting: Setting, instance: Instance) -> Instance:
    """sqrt(n) times the identity, with a small entry in its corner."""
    n, d = instance.design.n, instance.design.d
    root = math.isqrt(max(n, d) - 1) + 1
    rows = [[x * root for x in row] for row in _identity(root**2, d)]
    rows[0][-1] += fmpq(1, 8)
    tall = padded(setting, instance, "n", root**2)
    return changed(tall, design=with_rows(tall.design, rows))


def _hadamard(setting: Setting, instance: Instance, weight: fmpq) -> Instance:
    """Orthogonal columns of signs, plus a share of the present design."""
    n, d = instance.design.n, instance.design.d
    size = 1 << (max(n, d) - 1).bit_length()
    tall = padded(setting, instance, "n", size)
    rows = enumerate(tall.design.rows)
    entries = ([(-1) ** (i & j).bit_count() + weight * x for j, x in enumerate(row)] for i, row in rows)
    repeats = -(-instance.design.size("n") // size)  # equal counts keep the columns orthogonal
    design = Design(entries, [repeats] * size, tall.design.counts["d"])
    return changed(tall, design=normalised(design) if setting.names & {"col_min", "col_max"} else design)


def _nearly_orthonormal(setting: Setting, instance: Instance) -> Iterator[Instance]:
    for weight in (fmpq(1, 8), fmpq(1, 256), ZERO):
        yield (tall := _hadamard(setting, instance, weight))
    yield changed(tall, design=with_rows(tall.design, _identity(tall.design.n, tall.design.d)))
