"""Differential evolution over a family of problems, for counterexamples in regions too thin for random draws."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from claims.certify.instance import Instance
from claims.language.statement import Statement
from claims.language.vocabulary import POSITIVE
from claims.search.batch import supported
from claims.search.family import Family, Parameters
from claims.solve.floats import Array, near

ISLANDS, MEMBERS = 8, 24
NOISE = 1e-7  # margins below this are taken for rounding error, and not worth an exact check
_PRECISIONS = (0.4, 0.2, 0.1, 0.03, 0.01, 3e-3, 1e-3, 1e-4, 1e-6)
# Groups of columns, whether they have copies, and generations.
_SCHEDULE = ((1, False, 20), (2, False, 120), (2, True, 240), (1, True, 30), (3, False, 120))


def families(statement: Statement) -> list[tuple[Family, int]]:
    if not supported(statement):
        return []
    # One column is not symmetric within its group.
    plans = [plan for plan in _SCHEDULE if not (plan[1] and "column" in statement.ops)]
    return [(Family(statement.setting, groups, copies), generations) for groups, copies, generations in plans]


def _fitness(statement: Statement, family: Family, p: Parameters) -> Array:
    """The conclusion's margin where the hypotheses hold, and less than -1 elsewhere."""
    with np.errstate(all="ignore"):
        batch = family.batch(p)
        fitness = batch.margin(statement.conclusion) - 1e-9 * (p["copies"].sum(0) + p["padding"][0])
        broken = sum(np.maximum(batch.margin(hypothesis) - 1e-9, 0) for hypothesis in statement.hypotheses)
        for label in (batch.given.keys() & POSITIVE) - ({"lam"} if statement.zero_penalty else set()):
            broken = broken + (batch.given[label] <= 0)
        return np.nan_to_num(np.where(broken == 0, fitness, -1 - broken), nan=-99, posinf=-99, neginf=-99)


def _exact_members(statement: Statement, family: Family, p: Parameters, floor: float) -> Iterator[Instance]:
    """The member at each rounding, coarsest first, whose margin is still above `floor`."""
    for relative in _PRECISIONS:
        coarse = {key: np.array([float(near(x, relative)) for x in v[:, 0]])[:, None] for key, v in p.items()}
        coarse |= {key: p[key] for key in ("copies", "padding")}
        if _fitness(statement, family, coarse)[0] > floor:
            with suppress(ZeroDivisionError):  # exactly normalised columns can come out dependent
                yield family.instance(p, relative)


def evolve(
    statement: Statement, family: Family, generations: int, random: np.random.Generator, beat: float | None = None
) -> Iterator[Instance]:
    """Instances that seem to break the statement; or, at the end, the best one if its margin exceeds `beat`.

    The islands never mix, and each has a support of its own, so that one easy optimum cannot take them all.
    """
    size, length = ISLANDS * MEMBERS, max(place.stop for place in family.layout.values())
    island = np.arange(size) // MEMBERS
    counts = [1, family.groups, 1, max(1, family.groups - 1)] * (ISLANDS // 4)
    support = np.arange(family.groups)[:, None] < np.repeat([*counts[:-1], "s" in statement.names], MEMBERS)

    def fitness_of(genes: Array) -> Array:
        return _fitness(statement, family, family.parameters(genes, support))

    genes, fitness, tried = np.zeros((length, size)), np.full(size, -np.inf), NOISE
    for generation in range(generations):
        if generation < 6:
            trial = random.uniform(-1, 1, genes.shape)
        else:
            ranked = np.argsort(-fitness.reshape(ISLANDS, MEMBERS))
            leader = ranked[island, random.integers(MEMBERS // 4, size=size)] + island * MEMBERS
            one, other = random.integers(MEMBERS, size=(2, size)) + island * MEMBERS
            step = random.uniform(0.4, 1, size) * (genes[:, leader] - genes + genes[:, one] - genes[:, other])
            trial = np.clip(genes + step * (random.random(genes.shape) < 0.9), -1, 1)
        reached = fitness_of(trial)
        genes, fitness = np.where(reached >= fitness, trial, genes), np.maximum(reached, fitness)
        best, last = [int(fitness.argmax())], generation == generations - 1
        top = float(fitness[best[0]])
        if (generation % 10 == 9 and top > 2 * tried) if beat is None else (last and top > beat):
            floor, tried = (NOISE, top) if beat is None else (top - 1e-4, top)
            yield from _exact_members(statement, family, family.parameters(genes[:, best], support[:, best]), floor)
