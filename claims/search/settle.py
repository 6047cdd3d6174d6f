"""Moves an instance until it meets the hypotheses."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from claims.core.shapes import against_zero
from claims.core.terms import Expr, logic
from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.truth import TRUE
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import ONE, ZERO, Undefined
from claims.search.edits import with_arrays
from claims.search.equations import plan
from claims.search.moves import at_boundary, boundaries, moves
from claims.search.sizes import resized
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement

MAX_ENUMERATED = 400  # rows times outcomes: a Rademacher law is enumerated, and each random sign doubles the work


def settle(setting: Statement, instance: Instance, solver: Solver, tight: bool = False) -> World:
    """The instance, or a neighbour that meets more hypotheses. `tight` puts scalars on their boundaries."""
    world = World(setting, _with_law(setting, resized(setting, instance), tight), solver)
    placed = set()
    for hypothesis, (label, value) in boundaries(setting).items() if tight else ():
        if label in placed and hypothesis.op in ("<", ">") and against_zero(hypothesis):
            continue  # a mere sign does not take a scalar off its boundary
        placed.add(label)
        if world.truth(logic("==", *hypothesis.args)) is not TRUE:
            world = _mended(world, [hypothesis], at_boundary(world, label, value)) or world
    order = _in_order(setting)
    for last in (False, False, True) if plan(setting) else (False, True):
        before = world
        for place, hypothesis in enumerate(order):
            if not world.meets(hypothesis):
                kept = order[:place] if last else []  # nothing would mend them again
                if (mended := _mended(world, [hypothesis, *kept], moves(world, hypothesis))) is None:
                    return world
                world = mended
        if world is before:
            break
    return world


@lru_cache(maxsize=1024)
def _in_order(setting: Statement) -> list[Expr]:
    """First what constrains the design alone, then equations, which any other move breaks, and last the minimisers."""
    free = {*setting.free_scalars, *dict(setting.free_vectors), *setting.free_sets}
    planned = [equation for equations in plan(setting).values() for equation in equations]

    def place(h: Expr) -> tuple[bool, int, bool, bool]:
        costly = "kappa" in h.names or bool(h.ops & {"re", "compat"})
        return (
            bool(h.names & setting.minimisers),
            planned.index(h) if h in planned else -1,
            bool(h.names & free),
            costly,
        )

    return sorted(setting.hypotheses, key=place)


def _mended(world: World, hypotheses: list[Expr], candidates: Iterator[Instance]) -> World | None:
    with suppress(Undefined):
        for candidate in candidates:
            moved = World(world.setting, candidate, world.proposer)
            if all(map(moved.meets, hypotheses)):
                return moved
    return None


def _with_law(setting: Statement, instance: Instance, tight: bool) -> Instance:
    if not setting.probabilistic or instance.law != "rademacher":
        return instance
    rows = enumerate(zip(instance.eps, instance.design.counts["n"], strict=True))
    eps = [x if count == 1 and instance.design.n << (i + 1) <= MAX_ENUMERATED else ZERO for i, (x, count) in rows]
    largest, sigma = max(map(abs, eps)), instance.scalars.get("sigma", ONE)
    return with_arrays(instance, {"eps": eps, "sigma": [largest if tight and largest else max(sigma, largest)]})
