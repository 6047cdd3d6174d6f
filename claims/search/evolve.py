"""Differential evolution over a family of problems, for counterexamples in regions too thin for random draws."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from claims.kernel.instance import Instance
from claims.kernel.terms import against_zero
from claims.kernel.vocabulary import MINIMISERS, POSITIVE
from claims.search.batch import supported
from claims.search.family import Family, Parameters
from claims.solve.floats import Array, near
from claims.syntax.statement import Statement

ISLANDS, MEMBERS = 8, 24
NOISE = 1e-7  # margins below this are taken for rounding error, and not worth an exact check
CLEAR = 2e-4  # a margin that survives the rounding to simple rationals
MAX_COLUMNS = 200
COSTLY = 30  # columns; a run offers one such member, since its exact check costs more than the whole run
_PRECISIONS = (0.4, 0.2, 0.1, 0.03, 0.01, 3e-3, 1e-3, 1e-4, 1e-6)
# Groups of columns, whether they have copies, and generations.
_SCHEDULE = ((1, False, 20), (1, True, 40), (2, False, 120), (2, True, 240), (3, False, 120))


def families(statement: Statement) -> list[tuple[Family, int]]:
    plans = (plan for plan in _SCHEDULE if supported(statement, copies=plan[1]))
    return [(Family(statement.setting, groups, copies), generations) for groups, copies, generations in plans]


def _fitness(statement: Statement, family: Family, p: Parameters, frugal: bool) -> Array:
    """The conclusion's margin where the hypotheses hold, and less than -1 elsewhere.

    With `frugal`, a clear counterexample scores above 1, and the more the smaller it is.
    """
    with np.errstate(all="ignore"):
        batch = family.batch(p)
        margin, size = batch.margin(statement.conclusion), p["copies"].sum(0) + p["padding"][0]
        if against_zero(statement.conclusion) and statement.names & MINIMISERS:
            margin = np.where(margin <= -1, batch.pressure() / 10 - 1, margin)  # "is zero" has no slope of its own
        fitness = np.where(frugal & (margin > CLEAR), 1 + (1 + margin / size) / size, margin - 1e-9 * size)
        broken = sum(np.maximum(batch.margin(hypothesis) - 1e-9, 0) for hypothesis in statement.hypotheses)
        for label in (batch.given.keys() & POSITIVE) - ({"lam"} if statement.zero_penalty else set()):
            broken = broken + (batch.given[label] <= 0)
        return np.nan_to_num(np.where(broken == 0, fitness, -1 - broken), nan=-99, posinf=-99, neginf=-99)


def _exact_members(statement: Statement, family: Family, p: Parameters, floor: float) -> Iterator[Instance]:
    """The member at its coarsest roundings whose margin is still above `floor`."""
    found, columns = 0, p["copies"].sum()
    for relative in _PRECISIONS if columns <= COSTLY else _PRECISIONS[:-2] if columns <= MAX_COLUMNS else ():
        coarse = {key: np.array([float(near(x, relative)) for x in v[:, 0]])[:, None] for key, v in p.items()}
        coarse |= {key: p[key] for key in ("copies", "padding")}
        if found < 3 and _fitness(statement, family, coarse, frugal=False)[0] > floor:
            found += 1
            with suppress(ZeroDivisionError):  # exactly normalised columns can come out dependent
                yield family.instance(p, relative)


def evolve(
    statement: Statement, family: Family, generations: int, random: np.random.Generator, beat: float | None = None
) -> Iterator[Instance]:
    """Small instances that seem to break the statement; or, at the end, the best one if its margin exceeds `beat`.

    The islands never mix, and each has a support of its own, so that one easy optimum cannot take them all.
    """
    size, length = ISLANDS * MEMBERS, max(place.stop for place in family.layout.values())
    island = np.arange(size) // MEMBERS
    counts = [1, family.groups, 1, max(1, family.groups - 1)] * (ISLANDS // 4)
    support = np.arange(family.groups)[:, None] < np.repeat([*counts[:-1], "s" in statement.names], MEMBERS)
    genes, fitness = np.zeros((length, size)), np.full(size, -np.inf)
    offered, waited = np.zeros(ISLANDS, dtype=bool), 0
    for generation in range(generations):
        if generation < 6:
            trial: Array = random.uniform(-1, 1, (length, size))
        else:
            ranked = np.argsort(-fitness.reshape(ISLANDS, MEMBERS))
            leader = ranked[island, random.integers(MEMBERS // 4, size=size)] + island * MEMBERS
            one, other = random.integers(MEMBERS, size=(2, size)) + island * MEMBERS
            step = random.uniform(0.4, 1, size) * (genes[:, leader] - genes + genes[:, one] - genes[:, other])
            trial = np.clip(genes + step * (random.random(genes.shape) < 0.9), -1, 1)
        reached = _fitness(statement, family, family.parameters(trial, support), frugal=beat is None)
        genes, fitness = np.where(reached >= fitness, trial, genes), np.maximum(reached, fitness)
        fresh = np.where(offered[island], -np.inf, fitness)
        best = [int(fresh.argmax())]
        top = float(fresh[best[0]])
        waited += top > NOISE  # a few more generations make the first counterexample smaller
        member = family.parameters(genes[:, best], support[:, best]) if waited or generation == generations - 1 else {}
        patience = 4 if not family.copies or not member else 20 if member["copies"].sum() <= COSTLY else 100
        due = generation == generations - 1 or (beat is None and waited > patience)
        if due and top > (NOISE if beat is None else beat):
            offered[island[best]], waited = True, 0
            yield from _exact_members(statement, family, member, NOISE if beat is None else top - 1e-4)
            if member["copies"].sum() > COSTLY:
                return
