"""The search for one statement: it runs the stages until one finds a counterexample, and shrinks that."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, islice, takewhile
from math import ceil, prod
from random import Random

from claims.core.terms import logic
from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.truth import FALSE
from claims.kernel.evaluate.world import World
from claims.search.edits import changed, written_out
from claims.search.margin import Case, examine
from claims.search.quantifiers import closed, opened, over_vectors
from claims.search.screen import Screen
from claims.search.shrink import BUDGET, entries, shrink, size
from claims.search.small import single_worlds, small_worlds
from claims.search.stages import FIRST, STAGES, TAILS, WALK, Round, draws
from claims.search.stages.evolution import evolved
from claims.search.stages.tails import tails
from claims.search.tally import Tally
from claims.solve.lasso import Solver
from claims.solve.programs import has_argmin
from claims.syntax.statement import Statement

__all__ = ["WALK", "guided", "refute", "search", "smallest", "witness"]

SMALL, UNWIELDY = 45, 100  # a size that needs no second attempt, and one that is worth a third
WRITTEN_OUT = 64  # a counterexample whose sizes multiply to no more than this has no counts


def guided(
    statement: Statement, seed: int, rounds: float, beat: float | None = None, patience: int = 4
) -> Iterator[World]:
    """Exact worlds from structured families."""
    if statement.probabilistic:
        yield from tails(statement, draws(statement, TAILS, rounds), Random(seed))
    yield from evolved(statement, seed, rounds, beat, patience)


def _run(this: Round, names: Iterable[str]) -> None:
    for name in names:
        for _ in STAGES[name].steps(this) if STAGES[name].applies(this.statement) else ():
            if this.tally.counterexamples:
                this.tally.found_by = name
                return


def _rounds(statement: Statement, tally: Tally, seed: int, rounds: float, from_the_start: bool, lead: str = "") -> None:
    later = sorted((name for name in STAGES if name != FIRST), key=lambda name: name != lead)
    first = Round(statement, Screen(statement), tally, Random(seed), seed)
    _run(first, [name for name in STAGES if name == FIRST and from_the_start])
    for number in takewhile(lambda _: not tally.counterexamples, range(ceil(rounds))):
        _run(replace(first, number=number, share=min(1, rounds - number)), later)


def search(statement: Statement, tally: Tally, seed: int, rounds: float, lead: str = "") -> None:
    """Go on from a tally until it holds a counterexample or the rounds are spent. Each starts with the stage `lead`."""
    if tally.counterexamples:
        return
    wider = opened(statement)
    found = Tally(closest=tally.closest, invalid=list(tally.invalid)) if wider == statement else Tally()
    _rounds(wider, found, seed, rounds, from_the_start=wider != statement, lead=lead)
    if wider == statement:
        tally.counterexamples, tally.closest = found.counterexamples, found.closest
    else:
        tally.counterexamples = [closed(statement, instance) for instance in found.counterexamples]
    tally.counts["searched"] += found.counts["valid"]
    tally.found_by = found.found_by


def refute(statement: Statement, seed: int = 0, rounds: float = 3, tally: Tally | None = None, lead: str = "") -> Tally:
    """Stop at the first counterexample. With no tally to go on from, the tiny problems come first."""
    if tally is None:
        tally = Tally()
        _rounds(statement, tally, seed, 0, from_the_start=opened(statement) == statement)
        search(statement, tally, seed, rounds, lead)
        if any(map(over_vectors, statement.parts)) and not tally.counterexamples:
            _tiny_witness(statement, tally, seed)  # nothing has been certified so far
    else:
        search(statement, tally, seed, rounds, lead)
    return tally


def _tiny_witness(statement: Statement, tally: Tally, seed: int) -> Case | None:
    for case in map(Screen(statement, needs_witness=True), small_worlds(statement.setting, seed)):
        tally.add(case)
        if case.valid:
            return case
    return None


def witness(statement: Statement, seed: int = 0, rounds: float = 1) -> Case | None:
    """A small case that meets the hypotheses and on which the conclusion is defined. None shows nothing."""
    if case := _tiny_witness(statement, found := Tally(), seed):
        return case
    # Any decided case refutes "the conclusion and its negation", so the search for counterexamples finds one.
    absurd = statement.concluding(logic("and", statement.conclusion, logic("not", statement.conclusion)))
    search(absurd, found, seed, rounds)
    instances = found.counterexamples or [instance for _, instance in found.closest]
    cases = (examine(statement, World(statement, changed(instance), Solver())) for instance in instances)
    return next((case for case in cases if case.valid), None)


def smallest(statement: Statement, tally: Tally, seed: int) -> Instance:
    """The tally's counterexample, shrunk."""
    wider = opened(statement)
    starts = [each for each in tally.counterexamples if dict(wider.free_vectors).keys() <= each.vectors.keys()]
    if wider == statement or not starts:
        return _smallest(statement, tally.counterexamples, seed)
    return closed(statement, _smallest(wider, starts, seed))


def _smallest(statement: Statement, counterexamples: list[Instance], seed: int) -> Instance:
    screen = Screen(statement)

    def accept(world: World) -> World | None:
        case = screen(world)
        return case.world if case.truth is FALSE else None

    def accepted(worlds: Iterator[World], count: int) -> list[Instance]:
        return [world.evidence() for world in islice(filter(None, map(accept, worlds)), count)]

    setting, starts = statement.setting, sorted(counterexamples, key=size)
    if _volume(starts[0]) > 1:
        starts = sorted([*starts, *accepted(single_worlds(setting, seed), 1)], key=size)
    best = shrink(setting, starts[0], accept, BUDGET // 2)
    if size(best) > SMALL and entries(best) <= 200:
        # Evolution starts from one column, and often finds a smaller instance than shrinking would reach.
        others = accepted(guided(statement, seed, 0.3 if has_argmin(statement) else 0.5, patience=30), 6)
        starts = [next(alike) for _, alike in groupby(sorted([*starts[1:], *others], key=size)[:2], size)]
        best = min([best, *(shrink(setting, start, accept, BUDGET // 4) for start in starts)], key=size)
        best = shrink(setting, best, accept, 2 * BUDGET) if size(best) > UNWIELDY else best
    if _volume(best) <= WRITTEN_OUT and any(max(counts) > 1 for counts in best.counts.values()):
        for whole in accepted(iter([World(setting, written_out(setting, best), Solver())]), 1):
            return shrink(setting, whole, accept, BUDGET // 4)
    return best


def _volume(instance: Instance) -> int:
    """The entries of its largest array when written out, or a bound on that."""
    totals = sorted(map(sum, instance.counts.values()))
    return totals[-1] ** 2 if instance.matrices else prod(totals)
