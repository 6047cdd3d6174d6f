"""Runs statements on Hypothesis-generated problems with cvxpy-proposed solutions, and counts what happens."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import cycle, islice
from random import Random

import hypothesis
from flint import fmpq

from claims.certify.design import Design
from claims.certify.evaluate import FALSE, World
from claims.certify.instance import Instance
from claims.certify.numbers import ONE, ZERO, Undefined, bounds
from claims.language.statement import Statement
from claims.language.vocabulary import MINIMISERS, POSITIVE
from claims.search.margin import Case, examine
from claims.search.settle import settle
from claims.search.shrink import size
from claims.solve.floats import exact
from claims.solve.lasso import Solver
from claims.solve.stacked import propose_signs
from strategies import Problem, problems

CHUNK = 100  # problems that are generated, solved and forgotten together
KEPT = 4  # instances that a tally keeps as starting points
RANDOM_SHARE = 4  # a claim with prob enumerates a law on each problem, so it gets one problem in this many

_SPARE = [fmpq(x) for x in ("1", "2", "1/2", "3", "1/4", "1/10", "5")]


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    regimes: Counter[tuple[str, str]] = field(default_factory=Counter)
    counterexamples: list[Instance] = field(default_factory=list)  # the smallest
    closest: list[tuple[float, Instance]] = field(default_factory=list)  # valid cases that held or were undecided
    invalid: list[Instance] = field(default_factory=list)  # where to start if no case is valid

    def add(self, case: Case, regime: Iterable[tuple[str, str]] = ()) -> None:
        self.counts[case.truth.value if case.truth else "excluded"] += 1
        if not case.valid:
            self.invalid += [case.world.instance] * (len(self.invalid) < KEPT)
            return
        design = case.world.design
        self.counts["valid"] += 1
        self.regimes.update((*regime, ("shape", "d > n" if design.d > design.n else "d <= n")))
        if case.truth is FALSE:
            self.counterexamples = sorted([*self.counterexamples, case.world.evidence()], key=size)[:KEPT]
        elif len(self.closest) < KEPT or case.margin > self.closest[-1][0]:
            self.closest = sorted([*self.closest, (case.margin, case.world.evidence())], key=lambda c: -c[0])[:KEPT]


@dataclass(frozen=True)
class Drawn:
    """A problem in the core's numbers."""

    instance: Instance
    regime: Mapping[str, str]

    @classmethod
    def of(cls, problem: Problem) -> "Drawn":
        design = Design(map(exact, row) for row in problem.X)
        theta_star, eps = list(map(exact, problem.theta_star)), list(map(exact, problem.eps))
        return cls(Instance(design, theta_star, eps, {"lam": exact(problem.lam)}), problem.regime)


@lru_cache(maxsize=4)
def _draw(seed: int, chunk: int, count: int) -> list[Drawn]:
    drawn: list[Problem] = []

    # factor=0 leaves lam free of the noise, since a claim need not assume anything of it.
    @hypothesis.seed(f"{seed}/{chunk}")
    @hypothesis.given(problems(factor=0) | problems(factor=1) | problems(factor=2))
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=count,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    def collect(problem: Problem) -> None:
        drawn.append(problem)

    collect()
    return list(map(Drawn.of, drawn))


def completed(setting: Statement, instance: Instance, random: Random) -> Instance:
    """The instance with exactly the free scalars and vectors of the setting."""
    design = instance.design

    def spare(signed: bool) -> fmpq:
        return random.choice(_SPARE) * (random.choice((ONE, -ONE, ZERO, ONE)) if signed else ONE)

    free = (label for label in setting.free_scalars if label not in setting.definitions)
    scalars = {label: instance.scalars.get(label) or spare(label not in POSITIVE) for label in free}
    vectors = {}
    for label, kind in setting.free_vectors:
        around = instance.theta_star if kind == "d" and random.random() < 0.3 else [ZERO]
        vectors[label] = [x + spare(True) for x in islice(cycle(around), design.d if kind == "d" else design.n)]
    if setting.zero_penalty:
        scalars["lam"] = ZERO
    law = "spike" if setting.probabilistic and (design.n > 4 or random.random() < 0.3) else "rademacher"
    j = random.randrange(design.d) if "j" in setting.names else 0
    return Instance(design, instance.theta_star, instance.eps, scalars, vectors, j, law)


def solved_worlds(setting: Statement, drawn: Iterable[Drawn], random: Random) -> list[World]:
    """Each problem, moved to meet the hypotheses, with cvxpy's proposal for its solution."""
    worlds = [
        settle(setting, completed(setting, each.instance, random), Solver(), each.regime.get("penalty") == "boundary")
        for each in drawn
    ]
    waiting = {}
    for world in worlds if setting.names & MINIMISERS else ():
        with suppress(Undefined):
            if world.admissible:
                design, Y, mu = world.problem
                waiting[world] = design, Y, bounds(mu)[0]
    for world, signs in zip(waiting, propose_signs(list(waiting.values())), strict=True):
        world.proposer = Solver(signs)
    return worlds


@lru_cache(maxsize=48)
def sample(setting: Statement, seed: int, chunk: int, count: int) -> list[World]:
    drawn = _draw(seed, chunk, count)
    return solved_worlds(setting, drawn[: -(-count // RANDOM_SHARE)] if setting.probabilistic else drawn, Random(seed))


def survey(statements: Iterable[Statement], seed: int, examples: int) -> dict[Statement, Tally]:
    """Statements with the same hypotheses share each instance, its solution and its common terms."""
    tallies = {statement: Tally() for statement in statements}
    for chunk, start in enumerate(range(0, examples, CHUNK)):
        count = min(CHUNK, examples - start)
        regimes = [tuple(each.regime.items()) for each in _draw(seed, chunk, count)]
        for statement, tally in tallies.items():
            for world, regime in zip(sample(statement.setting, seed, chunk, count), regimes, strict=False):
                tally.add(examine(statement, world), regime)
    return tallies
