"""The best constant of a bound: the best that is proved, and the best that a certified instance needs."""

from collections import deque
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import Any

from flint import fmpq

from claims.audit.budget import Budget
from claims.audit.evidence import refutation
from claims.certify.evaluate import FALSE, World
from claims.certify.numbers import ONE, ZERO, Undefined, approximate, bounds
from claims.language.errors import BadInput, InternalError
from claims.language.expr import Expr, against_zero, constant, isolate, name, number, sides
from claims.language.statement import Statement
from claims.language.text import text
from claims.prove.proof import TIERS, prove
from claims.search.margin import event_slope, margin, minimiser_worlds
from claims.search.refute import WALK, guided
from claims.search.shrink import BUDGET, entries, shrink
from claims.search.survey import CHUNK, sample
from claims.search.walk import walk
from claims.solve.floats import simplest

UNKNOWN = name("c")
_HAIR = fmpq(1, 10**9)
# How far below the proved constant to look for a counterexample, each gap only if the one before was closed.
_GAPS = (fmpq(1, 100), fmpq(1, 320), fmpq(1, 1000))


def _literal(value: fmpq) -> Expr:
    return number(Fraction(int(value.p), int(value.q)))


class _Bound:
    """A statement with an unknown constant. Levels are `side * c`, so that a higher level is a weaker statement."""

    def __init__(self, open_statement: Statement, budget: Budget) -> None:
        self.formula, self.budget, self.side = open_statement.conclusion, budget, 1
        others = tuple(label for label in open_statement.scalars if label != UNKNOWN.label)
        self.base = replace(open_statement, formula=text(self._conclusion(ONE)), scalars=others)
        self.threshold = isolate(UNKNOWN, self.formula) if sides(self.formula) else None
        self.attained: fmpq | None = None
        self.world: World | None = None
        starts = range(0, budget.examples, CHUNK)
        chunks = (sample(self.base.setting, budget.seed, k // CHUNK, min(CHUNK, budget.examples - k)) for k in starts)
        worlds = [world for chunk in chunks for world in chunk if world.admissible][: 3 * CHUNK]
        slope = event_slope if self.base.probabilistic else margin
        trend = sum(slope(w, self._conclusion(fmpq(2))) - slope(w, self._conclusion(ONE)) for w in worlds[:40])
        self.side = -1 if trend > 0 else 1
        for world in worlds:
            self.consider(world)

    def _conclusion(self, level: fmpq) -> Expr:
        return self.formula.replace({UNKNOWN: _literal(self.side * level)})

    def at(self, level: fmpq) -> Statement:
        return self.base.concluding(self._conclusion(level))

    def breaking(self, level: fmpq) -> fmpq:
        """A level that an instance breaks if it needs `level`."""
        return level - (abs(level) or ONE) * _HAIR if self.threshold else level

    def fails(self, world: World, level: fmpq) -> bool:
        return world.judge(self._conclusion(level)) is FALSE

    def need(self, world: World) -> fmpq | None:
        """A level below which the instance certainly breaks the statement."""
        if self.threshold is not None:
            with suppress(Undefined):
                low, high = bounds(world.value(self.threshold) * fmpq(self.side)) if world.admissible else (ONE, ZERO)
                level = low if low == high and low.height_bits() < 20 else _just_below(low)
                return level if low <= high and self.fails(world, self.breaking(level)) else None
            return None
        low, high = fmpq(-(2**12)) if self.side < 0 else fmpq(1, 2**12), None
        if self.attained is not None:
            low = self.attained - abs(self.attained) / 4
        if not self.fails(world, low):
            return None
        for _ in range(40):
            probe = (
                simplest((2 * low + high) / 3, (low + 2 * high) / 3) if high is not None else low + (abs(low) or ONE)
            )
            low, high = (probe, high) if self.fails(world, probe) else (low, probe)
            if high is not None and high - low < abs(high) / 1000:
                break
        return low

    def consider(self, world: World) -> float:
        """Keep the instance if it needs more than any so far, and give its need as a score."""
        score = -1e9
        for each in minimiser_worlds(self.base, world):
            if (level := self.need(each)) is not None:
                score = max(score, approximate(level))
                if self.attained is None or level > self.attained:
                    self.attained, self.world = level, each
        return score

    def within(self, level: fmpq | None, gap: fmpq) -> bool:
        return level is not None and self.attained is not None and self.attained >= level - abs(level) * gap


def _just_below(x: fmpq) -> fmpq:
    """A short decimal, to about five digits."""
    unit = fmpq(10) ** (len(str(abs(x.p))) - len(str(x.q)) - 5)
    return (x / unit).floor() * unit


def _lowest_proved(bound: _Bound, start: fmpq | None) -> fmpq | None:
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


def _pursue(bound: _Bound, proved: fmpq | None) -> None:
    """Look for instances that need more, until the proved constant is all but reached."""
    seed, share = bound.budget.seed, min(bound.budget.rounds, 3) / 3

    def closes(level: fmpq, gap: fmpq, rounds: float) -> bool:
        stream = guided(bound.at(level - abs(level) * gap), seed + int(gap.q), rounds)
        while not bound.within(level, gap) and (world := next(stream, None)) is not None:
            bound.consider(world)
        return bound.within(level, gap)

    if proved is not None and not closes(proved, _HAIR, 0.2):
        all(closes(proved, gap, 1.6 * share) for gap in _GAPS)
    if bound.within(proved, _GAPS[0]):
        return
    for world in guided(bound.at(proved or bound.attained or ONE), seed - 1, 1, beat=-1):
        bound.consider(world)
    if bound.world and entries(bound.world.instance) < 200:
        starts = [bound.world.instance]
        deque(walk(bound.base.setting, starts, bound.consider, int(WALK * share), Random(seed)), maxlen=0)


def sharpen(statement: Statement, budget: Budget, printed: fmpq | None = None) -> dict[str, Any]:
    """`statement` has the free scalar c in its conclusion. `printed` is a value at which it is known to be provable."""
    if UNKNOWN.label not in statement.conclusion.names or any(UNKNOWN.label in h.names for h in statement.hypotheses):
        raise BadInput("the unknown constant c must stand in the formula, and in no hypothesis")
    bound = _Bound(statement, budget)
    for world in guided(bound.base, budget.seed, 0.2, beat=-1):
        bound.consider(world)
    proved = _lowest_proved(bound, None if printed is None else bound.side * printed)
    _pursue(bound, proved)
    result: dict[str, Any] = {"proved": None, "attained": None, "instance": None, "smaller_is_better": bound.side > 0}
    if bound.world is None or bound.attained is None:
        valid = any(w.admissible for w in sample(bound.base.setting, budget.seed, 0, min(CHUNK, budget.examples)))
        return result | {
            "proved": str(bound.side * proved) if valid and proved is not None else None,
            "vacuous": not valid,
        }
    if proved is not None and bound.attained > proved:
        raise InternalError(f"{statement.formula} is proved with c = {proved}, but an instance needs {bound.attained}")
    level, floor = bound.attained, bound.attained
    if proved is None or level < proved:  # the last digits are worth less than an instance that can be read
        floor = level - (abs(level) if proved is None else min(abs(level), 50 * (proved - level))) / 1000

    def accept(world: World) -> World | None:
        return next((w for w in minimiser_worlds(bound.base, world) if bound.fails(w, bound.breaking(floor))), None)

    small = shrink(bound.base.setting, bound.world.evidence(), accept, BUDGET // 2)
    world = World(bound.base, small, bound.world.proposer)
    level = max(floor, bound.need(world) or floor)
    level = level if level.height_bits() < 20 else _just_below(level)
    broken = bound.at(bound.breaking(level))
    world.judge(broken.conclusion)
    evidence = broken.to_json() | refutation(broken, world.evidence())
    result |= {"attained": str(bound.side * level), "evidence": evidence, "instance": evidence["counterexample"]}
    return result | {"proved": None if proved is None else str(bound.side * proved)}


def opened(statement: Statement) -> tuple[Statement, Fraction] | None:
    """A bound with c in place of the leading constant of its greater side, and that constant, which may be 1."""

    def open_factor(term: Expr) -> tuple[Expr, Fraction]:
        if (value := constant(term)) is not None:
            return UNKNOWN, value
        if term.op in ("*", "/") and (term.args[0].op in ("*", "/") or constant(term.args[0]) is not None):
            first, value = open_factor(term.args[0])
            return term.with_args(first, term.args[1]), value
        return (
            term.with_args(UNKNOWN * term.args[0], term.args[1]) if term.op in ("*", "/") else UNKNOWN * term
        ), Fraction(1)

    pair, conclusion = sides(statement.conclusion), statement.conclusion
    if pair is None or UNKNOWN.label in dict(statement.declared):
        return None
    inequality = pair[1].args[0] if pair[1].op == "prob" else conclusion
    if (pair := sides(inequality)) is None or against_zero(inequality):
        return None
    greater, value = open_factor(pair[1])
    new = inequality.with_args(*(greater if side is pair[1] else side for side in inequality.args))
    return replace(
        statement, formula=text(conclusion.replace({inequality: new})), scalars=(*statement.scalars, "c")
    ), value
