"""The best constant of a bound: the best that is proved, and the best that a certified instance needs."""

from collections import deque
from dataclasses import replace
from random import Random
from typing import Any

from flint import fmpq

from claims.audit.bound import HAIR, UNKNOWN, Bound, shortened
from claims.audit.budget import Budget
from claims.audit.evidence import refutation
from claims.kernel.errors import BadInput, InternalError
from claims.kernel.evaluate import World
from claims.kernel.numbers import ONE, ZERO
from claims.prove.proof import TIERS, prove
from claims.search.margin import minimiser_worlds
from claims.search.refute import WALK, guided
from claims.search.shrink import BUDGET, entries, shrink
from claims.search.survey import chunks, sample
from claims.search.walk import walk
from claims.solve.floats import simplest
from claims.syntax.statement import Statement

# How far below the proved constant to look for a counterexample, each gap only if the one before was closed.
_GAPS = (fmpq(1, 100), fmpq(1, 320), fmpq(1, 1000))
_NOT_MONOTONE = "the formula has no best constant: it must get only weaker, or only stronger, as c grows"


def _lowest_proved(bound: Bound, start: fmpq | None) -> fmpq | None:
    low = bound.attained if bound.attained is not None else ZERO
    unit = abs(low) or ONE
    ceilings = [start] if start is not None else [simplest(low + unit * k, low + 2 * unit * k) for k in (1, 30, 1000)]
    if bound.side < 0 and start is None and low < ZERO:
        ceilings = [simplest(low / k, low / (2 * k)) for k in (2, 30)]
    high, proof = next(((level, p) for level in ceilings if (p := prove(bound.at(level)))), (None, None))
    if high is None or proof is None:
        return None

    def provable(level: fmpq) -> bool:
        return prove(bound.at(level), tiers=min(proof.tier + 2, TIERS)) is not None

    if low.height_bits() < 12 and provable(low):
        return low
    # The simplest rational between the two ends is the next guess, which finds a simple constant exactly.
    for _ in range(10):
        if high <= low or not provable(high - (high - low) / 64):
            break
        probe = simplest(low + (high - low) / 1000, high - (high - low) / 64)
        if probe - low < (high - low) / 8 and not provable(probe):
            low, probe = probe, simplest((2 * probe + high) / 3, (probe + 2 * high) / 3)
        low, high = (low, probe) if provable(probe) else (probe, high)
    return high


def _pursue(bound: Bound, proved: fmpq | None, budget: Budget) -> None:
    """Look for instances that need more, until the proved constant is all but reached."""
    seed, share = budget.seed, min(budget.rounds, 3) / 3

    def closes(level: fmpq, gap: fmpq, rounds: float) -> bool:
        stream = guided(bound.at(level - abs(level) * gap), seed + int(gap.q), rounds)
        while not bound.within(level, gap) and (world := next(stream, None)) is not None:
            bound.consider(world)
        return bound.within(level, gap)

    if proved is not None and not closes(proved, HAIR, 0.2):
        all(closes(proved, gap, 1.6 * share) for gap in _GAPS)
    if bound.within(proved, _GAPS[0]):
        return
    for world in guided(bound.at(proved or bound.attained or ONE), seed - 1, 1, beat=-1):
        bound.consider(world)
    if bound.world and entries(bound.world.instance) < 200:
        starts = [bound.world.instance]
        deque(walk(bound.base.setting, starts, bound.consider, int(WALK * share), Random(seed)), maxlen=0)


def _evidence(bound: Bound, best: World, attained: fmpq, proved: fmpq | None) -> tuple[fmpq, dict[str, Any]]:
    """A small instance that needs nearly as much as the best one, the level that it needs, and its refutation."""
    # Short of the proved level, the last digits are worth less than an instance that can be read.
    floor = attained - (abs(attained) if proved is None else min(abs(attained), 50 * (proved - attained))) / 1000

    def accept(world: World) -> World | None:
        return next((w for w in minimiser_worlds(bound.base, world) if bound.fails(w, bound.breaking(floor))), None)

    world = World(bound.base, shrink(bound.base.setting, best.evidence(), accept, BUDGET // 2), best.proposer)
    level = shortened(max(floor, bound.need(world) or floor))
    if not bound.fails(world, bound.breaking(level)):
        raise BadInput(_NOT_MONOTONE)
    instance = world.evidence()
    instance = replace(instance, scalars={**instance.scalars, UNKNOWN.label: bound.side * bound.breaking(level)})
    return level, bound.open.to_json() | refutation(bound.open, instance)


def sharpen(statement: Statement, budget: Budget, stated: fmpq | None = None) -> dict[str, Any]:
    """`statement` has the free scalar c in its conclusion. `stated` is a value at which it is known to be provable."""
    bound, valid = Bound(statement), False
    for chunk, count in chunks(budget.examples):
        worlds = [world for world in sample(bound.base.setting, budget.seed, chunk, count) if world.admissible]
        if worlds and not valid:
            bound.orient(worlds)
            valid = True
        deque(map(bound.consider, worlds), maxlen=0)
    deque(map(bound.consider, guided(bound.base, budget.seed, 0.2, beat=-1)), maxlen=0)
    proved = _lowest_proved(bound, None if stated is None else bound.side * stated)
    _pursue(bound, proved, budget)
    result: dict[str, Any] = {"proved": None, "attained": None, "instance": None, "smaller_is_better": bound.side > 0}
    if not valid and bound.world is None:
        return result | {"vacuous": True}
    if bound.world is not None and bound.attained is not None:
        if proved is not None and bound.fails(bound.world, proved):
            raise InternalError(f"{bound.at(proved).to_json()} is both proved and refuted")
        if proved is not None and bound.attained > proved:
            raise BadInput(_NOT_MONOTONE)
        level, evidence = _evidence(bound, bound.world, bound.attained, proved)
        result |= {"attained": str(bound.side * level), "evidence": evidence, "instance": evidence["counterexample"]}
    return result | {"proved": None if proved is None else str(bound.side * proved)}
