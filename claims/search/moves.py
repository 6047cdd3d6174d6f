"""Changes that may make an instance meet one hypothesis. They are read off the hypothesis itself."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, product
from operator import sub

from flint import fmpq

from claims.core.model import POSITIVE, THETA_HAT, Y
from claims.core.shapes import against_zero, isolate
from claims.core.terms import BINDERS, COMPARISONS, OVER_NOISE, Expr, logic, name
from claims.kernel.evaluate.design.matrix import Design
from claims.kernel.evaluate.design.quantities import QUANTITIES
from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import ONE, ZERO, Undefined, approximate, bounds, inverse, sqrt
from claims.search.edits import (
    arrays,
    changed,
    normalised,
    of_rational_length,
    rescaled,
    rounded,
    selected,
    with_arrays,
    with_rows,
)
from claims.search.equations import is_linear, plan, reach, residual, solved, unknowns
from claims.solve.floats import near, simplest
from claims.syntax.statement import Statement

_OF_DESIGN = frozenset({"X", "kappa", "c_min", "c_max", *QUANTITIES})
_SMALL = 16  # entries of X; on larger instances an inequality is not worth solving for
_LAST_COLUMN = "X[:, -1]"  # scaling it moves one end of the spectrum, and leaves the other
_CORNER = "X[0, -1]"  # in a diagonal design, it sets the one angle that is not a right one
_OPPOSITES = {"!=": "==", "==": "!=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_NUDGES = (fmpq(1, 1000), fmpq(-1, 1000))


@lru_cache(maxsize=1024)
def boundaries(setting: Statement) -> dict[Expr, tuple[str, Expr]]:
    """For each inequality among the hypotheses, the last free scalar that it can be solved for, and the solution."""
    found = {}
    for hypothesis, label in product(setting.hypotheses, setting.free_scalars):
        value = isolate(name(label), hypothesis) if label not in setting.definitions else None
        circular = any(label in setting.definitions[k][1].names for k in hypothesis.names & setting.definitions.keys())
        if value is not None and hypothesis.op not in ("==", "!=") and not circular:
            found[hypothesis] = label, value
    return found


def at_boundary(world: World, label: str, value: Expr) -> Iterator[Instance]:
    with suppress(Undefined):
        low, high = bounds(world.value(value))
        beside = (simplest(*sorted([high + abs(high) * k / 1000, high + abs(high) * k])) or k * 1000 for k in _NUDGES)
        for x in chain([low] * (low == high), beside):
            if (x > ZERO or label not in POSITIVE) and not (label == "lam" and world.setting.zero_penalty):
                yield changed(world.instance, scalars={**world.instance.scalars, label: x})


def moves(world: World, hypothesis: Expr) -> Iterator[Instance]:
    """Instances that may meet the hypothesis, the least changed first."""
    setting, is_equation = world.setting, residual(hypothesis) is not None
    if hypothesis in boundaries(setting):
        yield from at_boundary(world, *boundaries(setting)[hypothesis])
    yield from _other_roots(world, hypothesis)
    for enough in _sufficient(world, hypothesis):
        yield from moves(world, enough)
    yield from _other_choices(world, hypothesis)
    planned = {label: equations for label, equations in plan(setting).items() if hypothesis in equations}
    for label, equations in planned.items():
        if is_linear(setting, label, hypothesis):
            yield from solved(world, equations, label)
    yield from _vector_moves(world, hypothesis)
    yield from _rescalings(world, hypothesis)
    if is_equation or world.design.n * world.design.d <= _SMALL:
        for label in unknowns(setting, hypothesis):
            yield from solved(world, [hypothesis], label)
    if hypothesis.names & setting.noisy:
        yield from _quieter(world, "theta_hat" in reach(setting, hypothesis))


def _sufficient(world: World, hypothesis: Expr) -> list[Expr]:
    """Plainer statements, each of which implies the hypothesis."""
    if hypothesis.op == "not" and hypothesis.args[0].op in _OPPOSITES:
        return [logic(_OPPOSITES[hypothesis.args[0].op], *hypothesis.args[0].args)]
    if hypothesis.op == "any":
        return world.bodies(hypothesis)[:1]
    return list(hypothesis.args) if hypothesis.op == "or" else []


def _rescalings(world: World, hypothesis: Expr) -> Iterator[Instance]:
    instance, setting, names = world.instance, world.setting, set(hypothesis.names)
    for label in hypothesis.names & setting.definitions.keys():
        names |= setting.definitions[label][1].names
    noisy, of_design = bool(names & setting.noisy), bool(names & _OF_DESIGN or hypothesis.ops & {"re", "compat"})
    of_rank = "rank" in names | hypothesis.ops
    if of_rank or (of_design and not noisy and against_zero(hypothesis)):
        yield from _better_conditioned(world)
        yield from _of_lower_rank(instance) if of_rank else ()
    elif of_design and not noisy:
        short = max(x.height_bits() for row in world.design.rows for x in row) <= 4  # then it should stay so
        yield (instance := changed(instance, design=normalised(world.design, 4 if short else 256)))
    scalable = [label for label in (*instance.vectors, *instance.scalars, "theta_star") if label in names]
    for label in [] if against_zero(hypothesis) or of_rank else scalable + ["eps"] * noisy + ["X"] * of_design:
        yield from _scaled_to_equality(World(setting, instance, world.proposer), hypothesis, label)
    if of_design and not noisy:
        yield from _nearly_orthonormal(setting, instance)
        for start in (_scaled(_hadamard(setting, instance, ZERO), _LAST_COLUMN, k) for k in (fmpq(2), fmpq(1, 4))):
            yield from _scaled_to_equality(World(setting, start, world.proposer), hypothesis, _LAST_COLUMN)
        yield from _scaled_to_equality(World(setting, _sheared(setting, instance), world.proposer), hypothesis, _CORNER)


def _other_roots(world: World, hypothesis: Expr) -> Iterator[Instance]:
    """Where the instance names a scalar that an equation defines: the equation's negative root, else its usual one."""
    scalars = world.instance.scalars
    for label, (defining, value) in world.setting.definitions.items():
        if defining is hypothesis and label in scalars:
            for root in (node for node in value.walk() if node.op == "sqrt"):
                if type(other := world.value(value.replace({root: -root}))) is fmpq:
                    yield changed(world.instance, scalars={**scalars, label: other})
            yield changed(world.instance, scalars={key: x for key, x in scalars.items() if key != label})


def _other_choices(world: World, hypothesis: Expr) -> Iterator[Instance]:
    """Another column j, or another free set: near the present one, or as a set in the hypothesis is."""
    instance, every = world.instance, frozenset(range(world.design.d))
    if "j" in hypothesis.names:
        yield from (changed(instance, j=j) for j in every)
    for label in (label for label in instance.sets if label in hypothesis.names):
        present = instance.sets[label]
        named = (node for node in hypothesis.walk(BINDERS + OVER_NOISE) if node.is_set)
        others = [
            frozenset(world.value(node)) for node in (*named, *_sets_of_loop(hypothesis)) if label not in node.names
        ]
        options = [present ^ {j} for j in sorted(every)[:8]]
        options += [part for other in others for part in (present | other, present & other, present - other, other)]
        options += [frozenset(range(size)) for size in range(min(len(every), 8) + 1)]
        yield from (changed(instance, sets={**instance.sets, label: option}) for option in dict.fromkeys(options))


def _sets_of_loop(hypothesis: Expr) -> Iterator[Expr]:
    """The two sets of an inclusion."""
    if hypothesis.op in BINDERS:
        nodes = (*hypothesis.domain.walk(BINDERS), *hypothesis.body.walk(BINDERS + OVER_NOISE))
        yield from (node for node in nodes if node.is_set and hypothesis.label not in node.names)


def _better_conditioned(world: World) -> Iterator[Instance]:
    """Short columns off the support push null vectors out of the cone; rows of the identity leave none at all."""
    instance, rows, d = world.instance, world.design.rows, world.design.d
    if 0 < len(world.S) < d and world.design.independent(world.S):
        shortened = ([x if j in world.S else x / 16 for j, x in enumerate(row)] for row in rows)
        yield changed(instance, design=with_rows(world.design, shortened))
    taller = selected(world.setting, instance, [*range(len(rows)), *[-1] * d], range(d))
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


def _quieter(world: World, solved: bool) -> Iterator[Instance]:
    if solved:  # the same Y with a minimiser as the truth, then no noise at all
        theta = [bounds(x)[0] for x in world.value(THETA_HAT)]
        residual = map(sub, world.value(Y), world.design.times(theta))
        yield changed(world.instance, theta_star=theta, eps=list(residual))
    yield rescaled(world.instance, {"eps": ZERO})
    yield rescaled(world.instance, {"eps": ZERO, "theta_star": ZERO})


def _vector_moves(world: World, hypothesis: Expr) -> Iterator[Instance]:
    """Give a vector a rational length, as a sphere asks, or draw it towards the support, as a cone asks."""
    instance, kinds = world.instance, {"theta_star": "d", "eps": "n", **dict(world.setting.free_vectors)}
    for label in (label for label in kinds if label in hypothesis.names):
        vector = arrays(instance)[label]
        if hypothesis.op == "==" and hypothesis.ops & {"norm2", "dot"}:
            signs = [-ONE if x < ZERO else ONE for x in vector]
            for direction in (of_rational_length(vector, world.design.counts[kinds[label]]), signs):
                yield (turned := with_arrays(instance, {label: direction}))
                yield from _scaled_to_equality(World(world.setting, turned, world.proposer), hypothesis, label)
        elif label in instance.vectors and kinds[label] == "d":
            for factor in (fmpq(1, 8), ZERO):
                yield with_arrays(instance, {label: [x if j in world.S else x * factor for j, x in enumerate(vector)]})


def _scaled(instance: Instance, label: str, factor: fmpq) -> Instance:
    if label not in (_LAST_COLUMN, _CORNER):
        return rescaled(instance, {label: factor})
    rows = enumerate(instance.design.rows)
    scaled = (row if i and label == _CORNER else [*row[:-1], row[-1] * factor] for i, row in rows)
    return changed(instance, design=with_rows(instance.design, scaled))


def _sheared(setting: Statement, instance: Instance) -> Instance:
    """sqrt(n) times the identity, with a small entry in its corner."""
    n, d = instance.design.n, instance.design.d
    root = math.isqrt(max(n, d) - 1) + 1
    rows = [[x * root for x in row] for row in _identity(root**2, d)]
    rows[0][-1] += fmpq(1, 8)
    tall = selected(setting, instance, [*range(n), *[-1] * (root**2 - n)], range(d))
    return changed(tall, design=with_rows(tall.design, rows))


def _scaled_to_equality(world: World, hypothesis: Expr, label: str) -> Iterator[Instance]:
    """Scale one array. If the ratio of the two sides goes as a power of the factor, that gives the boundary."""
    if hypothesis.op in COMPARISONS:
        doubled = World(world.setting, _scaled(world.instance, label, fmpq(2)), world.proposer)
        with suppress(Undefined, ZeroDivisionError, ValueError, OverflowError):
            ratio, grown = (w.value(hypothesis.args[0] / hypothesis.args[1]) for w in (world, doubled))
            degree = math.log2(approximate(grown) / approximate(ratio))
            factor = near(approximate(ratio) ** (-1 / degree), 1e-9) if approximate(ratio) > 0 else ONE
            if abs(degree) in (1, 2):
                factor = inverse(ratio) if degree > 0 else ratio
                factor = sqrt(factor) if abs(degree) == 2 else factor
            factors = [rounded(factor * (1 + 20 * nudge), abs(10 * nudge)) for nudge in _NUDGES]
            for k in ([factor] if type(factor) is fmpq else []) + factors:
                if k > ZERO and k.height_bits() < 200:
                    yield _scaled(world.instance, label, k)
    yield from (_scaled(world.instance, label, k) for k in (fmpq(1, 16), fmpq(16)))


def _hadamard(setting: Statement, instance: Instance, weight: fmpq) -> Instance:
    """Orthogonal columns of signs, plus a share of the present design."""
    n, d = instance.design.n, instance.design.d
    size = 1 << (max(n, d) - 1).bit_length()
    tall = selected(setting, instance, [*range(n), *[-1] * (size - n)], range(d))
    rows = enumerate(tall.design.rows)
    entries = ([(-1) ** (i & j).bit_count() + weight * x for j, x in enumerate(row)] for i, row in rows)
    repeats = -(-instance.design.size("n") // size)  # equal counts keep the columns orthogonal
    design = Design(entries, [repeats] * size, tall.design.counts["d"])
    return changed(tall, design=normalised(design) if setting.names & {"col_min", "col_max"} else design)


def _nearly_orthonormal(setting: Statement, instance: Instance) -> Iterator[Instance]:
    for weight in (fmpq(1, 8), fmpq(1, 256), ZERO):
        yield (tall := _hadamard(setting, instance, weight))
    yield changed(tall, design=with_rows(tall.design, _identity(tall.design.n, tall.design.d)))
