"""What is to be proved, and the setting in which its proof is read."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from claims.kernel.estimators import Estimator
from claims.kernel.proof.normal import Normaliser
from claims.kernel.terms import OVER_NOISE, Expr, Kind, X, logic, name, number
from claims.kernel.vocabulary import MINIMISERS, NOISY
from claims.syntax.parse import Abbreviations, Declared, parse
from claims.syntax.statement import GAUSSIAN, Statement

ABSURD = logic("!=", number(0), number(0))
OVER_CHOICES = (*OVER_NOISE, "some", "always", "integrable")  # inside these the noise or a minimiser varies
_Y, _EPS = name("Y", "n"), name("eps", "n")
_HAT, _STAR, _DELTA = (name(label, "d") for label in ("theta_hat", "theta_star", "Delta"))


@dataclass(frozen=True)
class Goal:
    hypotheses: tuple[Expr, ...]
    conclusion: Expr
    declared: Declared = ()
    abbreviations: Abbreviations = ()
    estimators: tuple[Estimator, ...] = ()  # theta_hat, theta_alt and the user's own
    noisy: frozenset[str] = NOISY
    gaussian: bool = False
    zero_penalty: bool = False

    @classmethod
    def of(cls, statement: Statement, contradiction: bool = False) -> Goal:
        return cls(
            statement.hypotheses,
            ABSURD if contradiction else statement.conclusion,
            statement.declared,
            statement.scope.abbreviations,
            statement.estimators,
            statement.noisy,
            statement.noise == GAUSSIAN,
            statement.zero_penalty,
        )

    @cached_property
    def names(self) -> frozenset[str]:
        parts = (*self.hypotheses, self.conclusion)
        return frozenset().union(*(part.names for part in parts), *(each.names for each in self.estimators[2:]))

    @cached_property
    def minimisers(self) -> frozenset[str]:
        return MINIMISERS.union(*(estimator.labels for estimator in self.estimators))

    @cached_property
    def nests_estimators(self) -> bool:
        """Then it matters to `some` which minimisers its statement names, and the normal form may cancel a name."""
        return any(estimator.names & self.minimisers for estimator in self.estimators)

    @cached_property
    def normal(self) -> Normaliser:
        """Of Y and eps, and of theta_hat and Delta, one is written by the other. The names at hand say which."""
        about_error = bool(self.names & {"theta_star", "Delta"})
        definitions = {_HAT: _STAR + _DELTA} if about_error else {_DELTA: _HAT - _STAR}
        about_noise = about_error or "eps" in self.names or not self.conclusion.ops.isdisjoint(OVER_NOISE)
        definitions |= {_Y: X @ _STAR + _EPS} if about_noise else {_EPS: _Y - X @ _STAR}
        if self.zero_penalty:
            definitions[name("lam")] = number(0)
        return Normaliser(definitions, self.noisy | self.minimisers, self.minimisers)

    @cached_property
    def assumes_of_noise(self) -> bool:
        """Outside a claim about the law, a user's estimator is assumed to exist only at the one noise at hand."""
        about_law = any(part.ops & {*OVER_NOISE} for part in (*self.hypotheses, self.conclusion))
        return any(map(self.normal.is_noisy, self.hypotheses)) or (len(self.estimators) > 2 and not about_law)

    def read(self, source: str, kind: Kind | None, names: Declared = ()) -> Expr:
        return parse(source, self.declared + names, kind, self.abbreviations)
