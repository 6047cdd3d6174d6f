"""The search for one statement: tiny problems, ties, repeated rows and columns, evolution, and last a walk."""

from collections.abc import Iterator
from itertools import cycle, islice
from random import Random

import numpy as np

from claims.core.terms import NORMS, logic
from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.truth import FALSE
from claims.kernel.evaluate.world import World
from claims.search.edits import changed, written_out
from claims.search.evolve import evolve, families
from claims.search.margin import Case, event_slope, examine, margin
from claims.search.settle import settle
from claims.search.shrink import BUDGET, entries, shrink, size
from claims.search.small import single_worlds, small_worlds
from claims.search.stretch import stretches, widenings
from claims.search.tails import tails
from claims.search.tally import Tally
from claims.search.ties import ties
from claims.search.walk import walk
from claims.solve.lasso import Solver
from claims.solve.programs import has_argmin
from claims.syntax.statement import Statement

SMALL, UNWIELDY = 45, 100  # a size that needs no second attempt, and one that is worth a third
WRITTEN_OUT = 64  # entries of X; a counterexample up to this size has no counts
WALK, TAILS, STRETCHES, TIES = 300, 60, 60, 24  # steps and draws in a round


def guided(
    statement: Statement, seed: int, rounds: float, beat: float | None = None, patience: int = 4
) -> Iterator[World]:
    """Exact worlds from structured families. One round is one run of evolution on each."""
    if statement.probabilistic:
        yield from tails(statement, _share(statement, TAILS, rounds), Random(seed))
    plans, random = families(statement), np.random.default_rng(abs(seed))
    for family, generations in islice(cycle(plans), round(rounds * len(plans))):
        for instance in evolve(statement, family, generations, random, beat, patience):
            yield settle(statement.setting, instance, Solver())


def _share(statement: Statement, count: int, rounds: float) -> int:
    """An exact case costs several times as much when it has to solve an argmin."""
    return int(count * rounds / (3 if has_argmin(statement) else 1))


def search(statement: Statement, tally: Tally, seed: int, rounds: float) -> None:
    """Go on from a survey until the tally holds a counterexample or the rounds are spent."""
    random, found = Random(seed), Tally(closest=tally.closest)
    most = 20 if has_argmin(statement) else 200  # entries of X where a walk starts

    def score(world: World) -> float:
        case = examine(statement, world)
        found.add(case)
        if not case.valid:
            return case.margin - sum(max(margin(world, hypothesis), 0) for hypothesis in statement.hypotheses)
        if statement.probabilistic:
            return case.margin / 4 + event_slope(world, statement.conclusion)
        return case.margin

    def steps() -> Iterator[object]:
        if rounds >= 1 and ("kappa" in statement.names or "re" in statement.ops):
            # A wide enclosure of an RE constant may be all that hides a counterexample.
            yield from (score(World(statement, changed(i), Solver(refined=True))) for _, i in list(tally.closest))
        if rounds and "log" in statement.ops:
            yield from map(score, widenings(statement.setting, random))
        for count in range(int(np.ceil(rounds))):
            share = min(1, rounds - count)
            yield from map(score, ties(statement, seed + count, _share(statement, TIES, share)))
            if statement.names & {"n", "d", "s"} or statement.ops & {*NORMS}:
                plain = [world.instance for world in small_worlds(statement.setting, seed + count, 6)]
                starts = plain + [instance for _, instance in found.closest if entries(instance) <= 16]
                yield from map(score, stretches(statement.setting, starts, _share(statement, STRETCHES, share), random))
            yield from map(score, guided(statement, seed * 100 + count, share))
            starts = [instance for _, instance in found.closest if entries(instance) <= most] or tally.invalid
            length = _share(statement, WALK if families(statement) or statement.probabilistic else 3 * WALK, share)
            yield from walk(statement.setting, random.sample(starts, min(2, len(starts))), score, length, random)

    for _ in steps() if not tally.counterexamples else ():
        if found.counterexamples:
            break
    tally.counterexamples, tally.closest = tally.counterexamples or found.counterexamples, found.closest
    tally.counts["searched"] += found.counts["valid"]


def refute(statement: Statement, seed: int = 0, rounds: float = 3, tally: Tally | None = None) -> Tally:
    """Stop at the first counterexample. With no tally to go on from, the tiny problems come first."""
    if tally is None:
        tally = Tally()
        for world in small_worlds(statement.setting, seed):
            tally.add(examine(statement, world))
            if tally.counterexamples:
                break
    search(statement, tally, seed, rounds)
    return tally


def witness(statement: Statement, seed: int = 0, rounds: float = 1) -> Case | None:
    """A small case that meets the hypotheses and on which the conclusion is defined. None shows nothing."""
    found = Tally()
    for world in small_worlds(statement.setting, seed):
        if (case := examine(statement, world)).valid:
            return case
        found.add(case)
    # Any decided case refutes "the conclusion and its negation", so the search for counterexamples finds one.
    absurd = statement.concluding(logic("and", statement.conclusion, logic("not", statement.conclusion)))
    search(absurd, found, seed, rounds)
    instances = found.counterexamples or [instance for _, instance in found.closest]
    cases = (examine(statement, World(statement, changed(instance), Solver())) for instance in instances)
    return next((case for case in cases if case.valid), None)


def smallest(statement: Statement, tally: Tally, seed: int) -> Instance:
    """The tally's counterexample, shrunk."""

    def accept(world: World) -> World | None:
        case = examine(statement, world)
        return case.world if case.truth is FALSE else None

    def accepted(worlds: Iterator[World], count: int) -> list[Instance]:
        return [world.evidence() for world in islice(filter(None, map(accept, worlds)), count)]

    setting, starts = statement.setting, sorted(tally.counterexamples, key=size)
    if entries(starts[0]) > 1 or starts[0].design.counted:
        starts = sorted([*starts, *accepted(single_worlds(setting, seed), 1)], key=size)
    best = shrink(setting, starts[0], accept, BUDGET // 2)
    if size(best) > SMALL and entries(best) <= 200:
        # Evolution starts from one column, and often finds a smaller instance than shrinking would reach.
        starts = sorted(
            [*starts[1:], *accepted(guided(statement, seed, 0.3 if has_argmin(statement) else 0.5, patience=30), 6)],
            key=size,
        )[:2]
        best = min([best, *(shrink(setting, start, accept, BUDGET // 4) for start in starts)], key=size)
        best = shrink(setting, best, accept, 2 * BUDGET) if size(best) > UNWIELDY else best
    if best.design.counted and best.design.size("n") * best.design.size("d") <= WRITTEN_OUT:
        for whole in accepted(iter([World(setting, written_out(setting, best), Solver())]), 1):
            return shrink(setting, whole, accept, BUDGET // 4)
    return best
