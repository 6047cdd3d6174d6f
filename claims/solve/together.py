"""cvxpy proposes the minimisers of many worlds in one call."""

from collections.abc import Sequence
from contextlib import suppress

from claims.core.convex import recognise
from claims.core.estimators import Estimator
from claims.core.model import MINIMISERS
from claims.kernel.evaluate.minima.optimality import programs, rounded
from claims.kernel.evaluate.minima.problem import Problem
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import Undefined, bounds
from claims.solve.conic import propose_guesses
from claims.solve.lasso import Solver
from claims.solve.stacked import propose_signs
from claims.syntax.statement import Statement


def _propose_lassos(worlds: Sequence[World], shared: bool) -> None:
    waiting = {}
    for world in worlds:
        with suppress(Undefined):
            design, Y, mu = world.problem
            # Many settings leave a problem as it is, and then one proposal serves them all.
            solver = design.known.setdefault(("solver", str(Y), str(mu)), Solver()) if shared else Solver()
            world.proposer = solver
            if solver.signs is None:
                waiting[solver] = design, Y, bounds(mu)[0]
    for solver, signs in zip(waiting, propose_signs(list(waiting.values())), strict=True):
        solver.signs = signs


def _propose_argmins(worlds: Sequence[World], estimator: Estimator) -> None:
    waiting = {}
    for world in worlds:
        with suppress(Undefined):
            if isinstance(world.proposer, Solver):
                for _, program in programs(Problem(estimator, world)):
                    waiting[world.proposer] = rounded(program)
    for solver, guess in zip(waiting, propose_guesses(list(waiting.values())) if waiting else (), strict=True):
        solver.guesses[estimator.labels] = guess


def propose_together(setting: Statement, worlds: Sequence[World]) -> None:
    """Give each world's solver a guess. Exact pivots take over wherever a guess is wrong or missing."""
    worlds = [world for world in worlds if all(map(world.meets, setting.hypotheses))]
    general = [each for each in setting.own_estimators if each.mu is None and recognise(each).convex]
    if setting.names & MINIMISERS:
        _propose_lassos(worlds, shared=not general)
    for estimator in () if setting.probabilistic else general:
        _propose_argmins(worlds, estimator)
