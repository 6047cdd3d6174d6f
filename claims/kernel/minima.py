"""Certified minimisers. The Lasso has its KKT conditions, and every other estimator the general optimality check."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from claims.kernel.design import Vector
from claims.kernel.errors import BadCertificate
from claims.kernel.estimators import Estimator
from claims.kernel.lasso import Solution, certify_solution
from claims.kernel.numbers import signs
from claims.kernel.optimality import certify
from claims.kernel.problem import Problem
from claims.kernel.terms import Expr, name
from claims.kernel.vocabulary import depends_on_minimiser

if TYPE_CHECKING:
    from claims.kernel.evaluate import World


@dataclass(frozen=True)
class Minimisers:
    """One choice of minimisers, with the evidence for it. None of it is believed before it is checked."""

    solutions: Mapping[str, Solution] = field(default_factory=dict)  # by variable; a number has one entry
    multipliers: Mapping[str, Sequence[Vector]] = field(default_factory=dict)  # by an estimator's first variable

    def __or__(self, other: Minimisers) -> Minimisers:
        return Minimisers({**self.solutions, **other.solutions}, {**self.multipliers, **other.multipliers})


class LassoMinimum:
    def __init__(self, world: World, estimator: Estimator, mu: Expr) -> None:
        self.world, self.label = world, estimator.variables[0].label
        self.problem = world.design, world.value(name("Y", "n")), world.penalty(mu)
        stored = world.instance.solutions.get(self.label)
        if stored is None and self.label == "theta_alt":
            stored = world.minimiser("theta_hat").evidence.solutions["theta_hat"]
        solution = stored or world.proposer_for(self.label).solution(*self.problem)
        theta, self.tight = certify_solution(*self.problem, solution)
        self.values: Mapping[str, Any] = {self.label: list(theta)}
        self.evidence: Minimisers = Minimisers({self.label: solution})

    @cached_property
    def unique(self) -> bool:
        """True only if there is one minimiser: all share one fit, and the columns they may use are independent."""
        return self.world.design.independent(self.tight)

    def shares(self, expr: Expr) -> bool:
        """True only if all minimisers give `expr` one value, the other names being fixed."""
        labels = {self.label, "Delta"} if self.label == "theta_hat" else {self.label}
        return not depends_on_minimiser(expr, labels, signs(self.problem[2])[0] > 0) or self.unique

    def others(self) -> list[Minimisers]:
        design, Y, mu = self.problem
        found = self.world.proposer_for(self.label).minimisers(design, self.values[self.label], mu, Y)
        return [Minimisers({self.label: other}) for other in found]


class GeneralMinimum:
    def __init__(self, world: World, estimator: Estimator) -> None:
        self.world, self.label, self.problem = world, estimator.variables[0].label, Problem(estimator, world)
        stored = [world.instance.solutions.get(variable.label) for variable in estimator.variables]
        if any(stored) and not all(stored):
            raise BadCertificate("is minimised jointly, so give all of its variables or none")
        self.point: Vector = [x for solution in stored if solution for x in solution.at_zero]
        multipliers = world.instance.multipliers.get(self.label) if self.point else None
        if multipliers is None:
            # The multipliers of one minimiser vouch for every other, and so for one that the user gave.
            proposed, multipliers = world.proposer_for(self.label).optimum(self.problem)
            self.point = self.point or proposed
        self.multipliers: Sequence[Vector] = multipliers
        self.optimum = certify(self.problem, self.point, multipliers)
        self.values = {variable.label: x for variable, x in self.problem.values(self.optimum.point).items()}
        self.evidence: Minimisers = self._evidence(self.point)

    def _evidence(self, point: Vector) -> Minimisers:
        places = self.problem.places.items()
        solutions = {variable.label: Solution([point[k] for k in place]) for variable, place in places}
        return Minimisers(solutions, {self.label: self.multipliers})

    @property
    def unique(self) -> bool:
        return self.optimum.unique

    def shares(self, expr: Expr) -> bool:
        return self.unique or self.optimum.shares(expr)

    def others(self) -> list[Minimisers]:
        found = self.world.proposer_for(self.label).others(self.problem, self.point, self.multipliers)
        return list(map(self._evidence, found))


Minimum = LassoMinimum | GeneralMinimum


def certified_minimum(world: World, estimator: Estimator) -> Minimum:
    """Raises BadCertificate if the evidence fails, and Undefined if there is not certainly a minimiser."""
    try:
        if estimator.mu is None:
            return GeneralMinimum(world, estimator)
        return LassoMinimum(world, estimator, estimator.mu)
    except BadCertificate as problem:
        if not str(problem).startswith("is "):  # it names another estimator already
            raise
        raise BadCertificate(f"{', '.join(variable.label for variable in estimator.variables)} {problem}") from None
