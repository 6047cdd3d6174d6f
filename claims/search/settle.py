"""Moves an instance until it meets the hypotheses. The moves are read off the hypotheses themselves."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, product
from operator import sub

from flint import fmpq

from claims.kernel.design import Design, times
from claims.kernel.evaluate import TRUE, World
from claims.kernel.instance import Instance
from claims.kernel.numbers import ONE, ZERO, Undefined, approximate, bounds, inverse, sqrt
from claims.kernel.quantities import QUANTITIES
from claims.kernel.terms import COMPARISONS, Expr, against_zero, isolate, logic, name
from claims.kernel.vocabulary import MINIMISERS, NOISY, POSITIVE
from claims.search.edits import changed, normalised, rescaled, rounded, selected, with_arrays
from claims.search.sizes import resized
from claims.solve.floats import near, simplest
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement

MAX_ENUMERATED = 128  # rows times outcomes: a Rademacher law is enumerated, and each random sign doubles the work
_OF_DESIGN = frozenset({"X", "kappa", "c_min", "c_max", *QUANTITIES})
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


def settle(setting: Statement, instance: Instance, solver: Solver, tight: bool = False) -> World:
    """The instance, or a neighbour that meets more hypotheses. `tight` puts scalars on their boundaries."""
    world = World(setting, _with_law(setting, resized(setting, instance), tight), solver)
    for hypothesis, (label, value) in boundaries(setting).items() if tight else ():
        if world.truth(logic("==", *hypothesis.args)) is not TRUE:
            world = _mended(world, hypothesis, _at_boundary(world, label, value)) or world
    for _ in range(2):
        before = world
        for hypothesis in _in_order(setting):
            if not world.meets(hypothesis):
                if (mended := _mended(world, hypothesis, _moves(world, hypothesis))) is None:
                    return world
                world = mended
        if world is before:
            break
    return world


@lru_cache(maxsize=1024)
def _in_order(setting: Statement) -> list[Expr]:
    """First what constrains the design alone, last what depends on the solution."""
    free = {*setting.free_scalars, *dict(setting.free_vectors)}
    return sorted(setting.hypotheses, key=lambda h: (bool(h.names & MINIMISERS), bool(h.names & free)))


def _mended(world: World, hypothesis: Expr, candidates: Iterator[Instance]) -> World | None:
    with suppress(Undefined):
        for candidate in candidates:
            moved = World(world.setting, candidate, world.proposer)
            if moved.meets(hypothesis):
                return moved
    return None


def _at_boundary(world: World, label: str, value: Expr) -> Iterator[Instance]:
    with suppress(Undefined):
        low, high = bounds(world.value(value))
        beside = (simplest(*sorted([high + abs(high) * k / 1000, high + abs(high) * k])) or k * 1000 for k in _NUDGES)
        for x in chain([low] * (low == high), beside):
            if (x > ZERO or label not in POSITIVE) and not (label == "lam" and world.setting.zero_penalty):
                yield changed(world.instance, scalars={**world.instance.scalars, label: x})


def _moves(world: World, hypothesis: Expr) -> Iterator[Instance]:
    """Instances that may meet the hypothesis, the least changed first."""
    instance, setting, names = world.instance, world.setting, set(hypothesis.names)
    for label in hypothesis.names & setting.definitions.keys():
        names |= setting.definitions[label][1].names
    noisy, of_design = bool(names & NOISY), bool(names & _OF_DESIGN or hypothesis.ops & {"re", "compat"})
    if hypothesis in boundaries(setting):
        yield from _at_boundary(world, *boundaries(setting)[hypothesis])
    if "j" in names:
        yield from (changed(instance, j=j) for j in range(world.design.d))
    yield from _vector_moves(world, hypothesis)
    if of_design and not noisy and against_zero(hypothesis):
        yield from _better_conditioned(world)
    elif of_design and not noisy:
        yield (instance := changed(instance, design=normalised(world.design)))
    scalable = [label for label in (*instance.vectors, *instance.scalars, "theta_star") if label in names]
    for label in [] if against_zero(hypothesis) else scalable + ["eps"] * noisy + ["X"] * of_design:
        yield from _scaled_to_equality(World(setting, instance, world.proposer), hypothesis, label)
    if of_design and not noisy:
        yield from _nearly_orthonormal(setting, instance)
    if noisy:
        yield from _quieter(world, bool(names & MINIMISERS))


def _better_conditioned(world: World) -> Iterator[Instance]:
    """Short columns off the support push null vectors out of the cone; rows of the identity leave none at all."""
    instance, rows, d = world.instance, world.design.rows, world.design.d
    if 0 < len(world.S) < d and world.design.independent(world.S):
        yield changed(instance, design=Design([x if j in world.S else x / 16 for j, x in enumerate(r)] for r in rows))
    taller = selected(world.setting, instance, [*range(len(rows)), *[-1] * d], range(d))
    yield changed(taller, design=Design([*rows, *([ONE if i == j else ZERO for j in range(d)] for i in range(d))]))


def _quieter(world: World, solved: bool) -> Iterator[Instance]:
    if not solved:
        yield rescaled(world.instance, {"eps": ZERO})
        yield rescaled(world.instance, {"eps": ZERO, "theta_star": ZERO})
        return
    # The same Y with a minimiser as the truth, then no noise at all.
    theta = [bounds(x)[0] for x in world.value(name("theta_hat", "d"))]
    residual = map(sub, world.value(name("Y", "n")), times(world.design.matrix, theta))
    yield changed(world.instance, theta_star=theta, eps=list(residual))
    yield from _quieter(world, solved=False)


def _vector_moves(world: World, hypothesis: Expr) -> Iterator[Instance]:
    """Give a vector the value that an equality asks for, or draw it towards the support, as a cone asks."""
    if hypothesis.op == "all" and (body := hypothesis.body).op == "==" and {a.op for a in body.args} == {"at"}:
        pair = [side.args[0] for side in body.args]
        for target, value in (pair, pair[::-1]):
            if target.label in (*world.instance.vectors, "eps") and hypothesis.index.label not in value.names:
                yield with_arrays(world.instance, {target.label: [bounds(x)[0] for x in world.value(value)]})
    for label in (label for label, kind in world.setting.free_vectors if kind == "d" and label in hypothesis.names):
        for factor in (fmpq(1, 8), ZERO):
            drawn = [x if j in world.S else x * factor for j, x in enumerate(world.instance.vectors[label])]
            yield with_arrays(world.instance, {label: drawn})


def _scaled_to_equality(world: World, hypothesis: Expr, label: str) -> Iterator[Instance]:
    """Scale one array. If the ratio of the two sides goes as a power of the factor, that gives the boundary."""
    if hypothesis.op in COMPARISONS:
        doubled = World(world.setting, rescaled(world.instance, {label: fmpq(2)}), world.proposer)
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
                    yield rescaled(world.instance, {label: k})
    yield from (rescaled(world.instance, {label: k}) for k in (fmpq(1, 16), fmpq(16)))


def _nearly_orthonormal(setting: Statement, instance: Instance) -> Iterator[Instance]:
    """A Hadamard design, plus less and less of the present one."""
    n, d = instance.design.n, instance.design.d
    size = 1 << (max(n, d) - 1).bit_length()
    tall = selected(setting, instance, [*range(n), *[-1] * (size - n)], range(d))
    for weight in (fmpq(1, 8), fmpq(1, 256), ZERO):
        rows = enumerate(tall.design.rows)
        design = Design([(-1) ** (i & j).bit_count() + weight * x for j, x in enumerate(row)] for i, row in rows)
        yield changed(tall, design=normalised(design) if setting.names & {"col_min", "col_max"} else design)


def _with_law(setting: Statement, instance: Instance, tight: bool) -> Instance:
    if not setting.probabilistic or instance.law != "rademacher":
        return instance
    eps = [x if instance.design.n << (i + 1) <= MAX_ENUMERATED else ZERO for i, x in enumerate(instance.eps)]
    largest, sigma = max(map(abs, eps)), instance.scalars.get("sigma", ONE)
    return with_arrays(instance, {"eps": eps, "sigma": [largest if tight and largest else max(sigma, largest)]})
