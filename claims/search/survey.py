"""Runs statements on Hypothesis-generated problems with cvxpy-proposed solutions, and counts what happens."""

import gc
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from math import inf
from random import Random

import hypothesis

from claims.kernel.evaluate.design.matrix import Design
from claims.kernel.evaluate.instance import Instance, Regression
from claims.kernel.evaluate.truth import FALSE
from claims.kernel.evaluate.world import World
from claims.search.margin import Case, examine
from claims.search.settle import settle
from claims.search.small import completed
from claims.search.tally import Tally
from claims.solve.floats import exact
from claims.solve.lasso import Solver
from claims.solve.together import propose_together
from claims.syntax.statement import Statement
from strategies import Problem, batches

CHUNK = 500  # problems that are generated, solved and forgotten together
REMEMBERED = 1  # this many chunks are kept for the next statement with the same hypotheses
RANDOM_SHARE = 4  # a claim with prob enumerates a law on each problem, so it gets one problem in this many

# The bands in which a tally counts its cases, each with its least margin.
MARGINS = {
    "broken": inf,
    "the sides meet": -1e-9,
    "within 10%": -1 / 19,
    "within a factor 2": -1 / 3,
    "further apart": -inf,
}

_BATCH = 10
_BATCHES = batches(_BATCH, factor=(2, 1, 0))  # 0 leaves lam free, since a claim need not assume anything of it


@dataclass(frozen=True)
class Drawn:
    """A problem in the core's numbers."""

    instance: Instance
    regime: Mapping[str, str]

    @classmethod
    def of(cls, problem: Problem) -> "Drawn":
        design = Design(map(exact, row) for row in problem.X)
        theta_star, eps = list(map(exact, problem.theta_star)), list(map(exact, problem.eps))
        return cls(Instance(Regression(design, theta_star, eps), {"lam": exact(problem.lam)}), problem.regime)


@lru_cache(maxsize=4)
def _draw(seed: int, chunk: int, count: int) -> list[Drawn]:
    drawn: dict[Problem, None] = {}

    @hypothesis.seed(f"{seed}/{chunk}")
    @hypothesis.given(_BATCHES)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=count // _BATCH + 2,  # the first is all alike, and no problem counts twice
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    def collect(batch: tuple[Problem, ...]) -> None:
        drawn.update(dict.fromkeys(batch))

    collect()
    return list(map(Drawn.of, islice(drawn, count)))


def solved_worlds(setting: Statement, drawn: Iterable[Drawn], random: Random) -> list[World]:
    """Each problem, moved to meet the hypotheses, with cvxpy's proposal for its solution."""
    worlds = [
        settle(setting, completed(setting, each.instance, random), Solver(), each.regime.get("penalty") == "boundary")
        for each in drawn
    ]
    propose_together(setting, worlds)
    return worlds


@lru_cache(maxsize=8)
def sample(setting: Statement, seed: int, chunk: int, count: int) -> list[World]:
    drawn = _draw(seed, chunk, count)
    return solved_worlds(setting, drawn[: -(-count // RANDOM_SHARE)] if setting.probabilistic else drawn, Random(seed))


def chunks(examples: int) -> list[tuple[int, int]]:
    """The number of each chunk, and how many problems it holds."""
    return [(start // CHUNK, min(CHUNK, examples - start)) for start in range(0, examples, CHUNK)]


def forget() -> None:
    """Drop the problems that are kept for the next statement."""
    _draw.cache_clear()
    sample.cache_clear()


@contextmanager
def _without_collections() -> Iterator[None]:
    """A chunk makes many lists and hardly a cycle, so the collector would only walk the heap again and again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _band(case: Case) -> str:
    if case.truth is FALSE:
        return "broken"
    return next((band for band, least in MARGINS.items() if case.margin >= least), "further apart")


def survey(statements: Iterable[Statement], seed: int, examples: int) -> dict[Statement, Tally]:
    """Statements with the same hypotheses share each instance, its solution and its common terms."""
    tallies = {statement: Tally() for statement in statements}
    groups: dict[Statement, list[tuple[Statement, Tally]]] = {}
    for statement, tally in tallies.items():
        groups.setdefault(statement.setting, []).append((statement, tally))
    for chunk, count in chunks(examples):
        worlds_of = sample if chunk < REMEMBERED else sample.__wrapped__
        with _without_collections():
            regimes = [tuple(each.regime.items()) for each in _draw(seed, chunk, count)]
            for setting, group in groups.items():
                for world, regime in zip(worlds_of(setting, seed, chunk, count), regimes, strict=False):
                    for statement, tally in group:
                        tally.add(case := examine(statement, world), regime)
                        if case.valid:
                            tally.counts[_band(case)] += 1
    return tallies
