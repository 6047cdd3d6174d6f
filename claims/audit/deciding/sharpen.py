"""The best constant of a bound: the best that is proved, and the best that a certified instance needs."""

from dataclasses import replace
from functools import partial
from itertools import chain, product
from random import Random

from flint import fmpq
from msgspec import structs

from claims.audit.budget import Budget
from claims.audit.checks.constant import UNKNOWN
from claims.audit.deciding.bound import BEYOND, Bound, shortened
from claims.audit.deciding.evidence import refutation
from claims.audit.records import Constant, Outcome
from claims.core.errors import BadInput, InternalError
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import ONE, ZERO
from claims.properties.survey import chunks, sample
from claims.prove.proof import FULL, QUICK, Effort
from claims.search.margin import minimiser_worlds
from claims.search.refute import WALK, guided, witness
from claims.search.shrink import BUDGET, entries, shrink
from claims.search.small import small_worlds
from claims.search.stages.walk import walk
from claims.solve.floats import simplest
from claims.syntax.statement import Statement

# How far below the proved constant to look for a counterexample, each gap only if the one before was closed.
_GAPS = (fmpq(1, 100), fmpq(1, 320), fmpq(1, 1000))
_LIGHT = replace(QUICK, levels=QUICK.levels - 1)  # it proves most bounds, and fails ten times sooner
_LARGE = 200  # entries of an instance that is too slow to vary, and needs its size to come so near
_NOT_MONOTONE = "the formula has no best constant: it must get only weaker, or only stronger, as c grows"


def _may_be_sharp(bound: Bound, level: fmpq) -> bool:
    """Whether an attained level is simple. That of a probability is so only by chance."""
    return "prob" not in bound.base.ops and bool(level.q <= 64 and level.height_bits() < 12)


def _first_proved(bound: Bound, stated: fmpq | None) -> tuple[fmpq, Effort] | None:
    """A level that is proved, and the effort that it takes. Others get no more, since a failure is what costs."""
    low = bound.attained if bound.attained is not None else ZERO
    unit = abs(low) or ONE
    ceilings = [simplest(low + unit * k, low + 2 * unit * k) for k in (1, 30, 1000)]
    if bound.side < 0 and (low < ZERO or bound.positive):
        ceilings = [simplest(-unit / k, -unit / (2 * k)) for k in (2, 30)]
    if stated is not None:
        ceilings = [stated]
    levels = [low, *ceilings] if _may_be_sharp(bound, low) else ceilings
    for effort, level in [*product([_LIGHT, QUICK], levels), *product([FULL], levels if stated is None else ceilings)]:
        if bound.proof(level, effort):
            return level, effort
    return None


def _lowest_proved(bound: Bound, high: fmpq, effort: Effort) -> fmpq:
    """The simplest rational between the two ends is the next guess, which finds a simple constant exactly."""
    low = bound.attained if bound.attained is not None else min(ZERO, high - 1)
    if _may_be_sharp(bound, low) and bound.proof(low, effort):
        return low
    for _ in range(10):
        just_below = simplest(high - (high - low) / 32, high - (high - low) / 64)
        if high <= low or not (ZERO < 2 * low < high or bound.proof(just_below, effort)):
            break
        probe = simplest(low + (high - low) * BEYOND, high - (high - low) / 64)
        if probe - low < (high - low) / 8 and not bound.proof(probe, effort):
            low, probe = probe, simplest((2 * probe + high) / 3, (probe + 2 * high) / 3)
        low, high = (low, probe) if bound.proof(probe, effort) else (probe, high)
    return high


def _pursue(bound: Bound, proved: fmpq | None, budget: Budget) -> None:
    """Look for instances that need more, until the proved constant is all but reached."""
    seed, share = budget.seed, min(budget.rounds, 3) / 3

    def closes(level: fmpq, gap: fmpq, rounds: float) -> bool:
        stream = guided(bound.at(level - abs(level) * gap), seed + int(gap.q), rounds)
        while not bound.within(level, gap) and (world := next(stream, None)) is not None:
            bound.offer(world)
        return bound.within(level, gap)

    # A bound on a probability is hardly ever sharp, so there only the best instance is looked for.
    if proved is not None and "prob" not in bound.base.ops and not closes(proved, BEYOND, 0.2):
        all(closes(proved, gap, 1.6 * share) for gap in _GAPS)
    if bound.within(proved, _GAPS[0]):
        return
    for world in guided(bound.at(proved or bound.attained or ONE), seed - 1, max(share, 0.5), beat=-1):
        bound.offer(world)
    for _, leader in sorted(bound.leaders.values(), key=lambda pair: -pair[0])[:2]:
        starts = [leader.instance] if entries(leader.instance) < _LARGE else []
        for _ in walk(bound.base.setting, starts, bound.consider, int(WALK * share), Random(seed)):
            pass  # `consider` keeps the best


def _evidence(bound: Bound, best: World, attained: fmpq, proved: fmpq | None) -> tuple[fmpq, Outcome]:
    """A small instance that needs nearly as much as the best one, the level that it needs, and its refutation."""
    # Short of the proved level, the last digits are worth less than an instance that can be read.
    floor = attained - (abs(attained) if proved is None else min(abs(attained), 50 * (proved - attained))) / 1000

    def accept(world: World) -> World | None:
        return next((w for w in minimiser_worlds(bound.base, world) if bound.fails(w, bound.breaking(floor))), None)

    budget = BUDGET // 2 if entries(best.instance) < _LARGE else 0
    world = World(bound.base, shrink(bound.base.setting, best.evidence(), accept, budget), best.proposer)
    level = shortened(max(floor, bound.need(world) or floor))
    if not bound.fails(world, bound.breaking(level)):
        raise BadInput(_NOT_MONOTONE)
    instance = world.evidence()
    scalars = {**instance.scalars, UNKNOWN.label: bound.side * bound.breaking(level)}
    return level, refutation(bound.open, structs.replace(instance, scalars=scalars))


def _first_worlds(statement: Statement, budget: Budget) -> list[World]:
    """Instances that meet the hypotheses: tiny ones and those of Hypothesis, or else one that is searched for."""
    drawn = (sample(statement.setting, budget.seed, chunk, count) for chunk, count in chunks(budget.examples))
    if worlds := [world for world in chain(small_worlds(statement.setting, budget.seed), *drawn) if world.admissible]:
        return worlds
    case = witness(statement, budget.seed, budget.rounds)
    return [case.world] if case else []


def sharpen(statement: Statement, budget: Budget, stated: fmpq | None = None) -> Constant:
    """`statement` has the free scalar c in its conclusion. `stated` is a value at which it is known to be provable."""
    bound = Bound(statement)
    worlds = _first_worlds(bound.base, budget)
    bound.orient(worlds)
    answer = partial(Constant.of, statement, attained=None, smaller_is_better=bound.side > 0, positive=bound.positive)
    if not worlds:
        return answer(proved=None, vacuous=True)
    for world in worlds:
        bound.offer(world)
    is_sharp = (low := bound.attained) is not None and _may_be_sharp(bound, low) and bound.proof(low, _LIGHT)
    for world in () if is_sharp else guided(bound.base, budget.seed, 0.2, beat=-1):
        bound.offer(world)
    first = _first_proved(bound, None if stated is None else bound.side * stated)
    proved = _lowest_proved(bound, *first) if first else None
    _pursue(bound, proved, budget)
    if (best := bound.attained) is not None and (proved is None or best < proved) and _may_be_sharp(bound, best):
        # A simple value that no instance beats is worth more effort.
        proved = best if bound.proof(best, FULL if best.q <= 16 else QUICK) else proved
    constant = answer(proved=None)
    if proved is not None:
        constant = answer(bound.proofs[proved], proved=str(bound.side * proved))
    if bound.world is None or bound.attained is None:
        return constant
    if proved is not None and bound.fails(bound.world, proved):
        raise InternalError(f"{bound.at(proved).to_json()} is both proved and refuted")
    if proved is not None and bound.attained > proved:
        raise BadInput(_NOT_MONOTONE)
    level, evidence = _evidence(bound, bound.world, bound.attained, proved)
    return constant.changed(attained=str(bound.side * level), evidence=evidence)
