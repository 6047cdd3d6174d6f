"""The value of a formula on one instance. Every solution and certificate is checked before it is used."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from operator import add, sub
from typing import Any, Protocol

from flint import fmpq

from claims.kernel import choices, curvature, gaussian, laws, numbers
from claims.kernel.curvature import Certificate
from claims.kernel.design import Design, Vector
from claims.kernel.errors import BadCertificate
from claims.kernel.estimators import Estimator
from claims.kernel.instance import Instance
from claims.kernel.lasso import Solution
from claims.kernel.minima import Minimisers, Minimum, certified_minimum
from claims.kernel.numbers import ONE, ZERO, Real, Undefined, between, bounds, signs
from claims.kernel.operations import operation
from claims.kernel.problem import Problem
from claims.kernel.quantities import QUANTITIES
from claims.kernel.terms import Expr, name, position
from claims.kernel.truth import FALSE, TRUE, UNDECIDED, UNDEFINED, Truth
from claims.kernel.vocabulary import POSITIVE
from claims.syntax.statement import GAUSSIAN, Statement

__all__ = ["FALSE", "TRUE", "UNDECIDED", "UNDEFINED", "Proposer", "Truth", "World"]


class Proposer(Protocol):
    """Where evidence comes from when the instance has none. It is not trusted."""

    def solution(self, design: Design, Y: Vector, mu: Real) -> Solution: ...

    def minimisers(self, design: Design, theta: Vector, mu: Real, Y: Vector) -> list[Solution]: ...

    def optimum(self, problem: Problem) -> tuple[Vector, Sequence[Vector]]: ...

    def others(self, problem: Problem, point: Vector, multipliers: Sequence[Vector]) -> Sequence[Vector]: ...

    def certificate(self, design: Design, what: str, S: tuple[int, ...], alpha: fmpq) -> Certificate: ...


@lru_cache(maxsize=16384)
def _body(binder: Expr, index: int) -> Expr:
    return binder.body_at(position(index, binder.index.kind))


class World:
    """An instance in the setting of a statement. Statements that differ only in their conclusion can share one."""

    def __init__(self, setting: Statement, instance: Instance, proposer: Proposer | None = None) -> None:
        self.setting, self.instance, self.proposer, self.design = setting, instance, proposer, instance.design
        self.S = tuple(j for j, x in enumerate(instance.theta_star) if x)
        self._values: dict[Expr, Any] = {}
        self._minima: dict[Estimator, Minimum] = {}
        self.witnesses: list[Minimisers] = []  # the further minimisers that made a some(...) true
        self._certificates: dict[str, Certificate] = {}
        self._noiseless = self  # for one outcome of the noise: where the terms that do not move with it are computed

    @classmethod
    def of_constants(cls) -> World:
        """For formulas that name nothing of an instance."""
        return cls(*_nothing())

    def judge(self, conclusion: Expr) -> Truth | None:
        """The truth of the conclusion, or None unless the hypotheses certainly hold."""
        return self.truth(conclusion) if self.admissible else None

    @cached_property
    def admissible(self) -> bool:
        return self.in_setting and all(self.meets(hypothesis) for hypothesis in self.setting.hypotheses)

    @property
    def in_setting(self) -> bool:
        return self.obstacle is None

    @cached_property
    def obstacle(self) -> str | None:
        """What keeps the instance out of the setting: a sign, the law of the noise, or a missing minimiser."""
        try:
            for label in self.setting.free_scalars:
                zero = label == "lam" and self.setting.zero_penalty
                if signs(self.value(name(label))) != ((0, 0) if zero else (1, 1)) and label in POSITIVE:
                    return f"{label} must be {'zero' if zero else 'positive'}"
            if self.setting.probabilistic and self.instance.law == GAUSSIAN:
                gaussian.require_minimisers(self)
            elif self.setting.probabilistic and self.setting.noise == GAUSSIAN:
                return f"the law must be {GAUSSIAN}, as the noise is"
            outcomes = [outcome for _, outcome in self.outcomes] if self.setting.probabilistic else [self]
            for estimator in self.setting.own_estimators:
                for outcome in outcomes if estimator.labels & self.setting.noisy else [self]:
                    outcome.minimum(estimator)
        except Undefined as reason:
            return str(reason)
        return None

    def meets(self, hypothesis: Expr) -> bool:
        # A scalar that is computed from its definition meets it wherever both sides are defined.
        computed = (h for label, (h, _) in self.setting.definitions.items() if label not in self.instance.scalars)
        truth = self.truth(hypothesis)
        return truth is TRUE or (truth is UNDECIDED and hypothesis in computed)

    def evidence(self) -> Instance:
        """The instance with exactly the evidence that was used, so that it can be judged again with no proposer."""
        outcomes = [*(outcome for _, outcome in vars(self).get("outcomes", ())), *vars(self).get("probes", ())]
        defined = {label: self._values.get(name(label)) for label in self.setting.definitions}
        chosen = self.chosen(self._minima)
        return replace(
            self.instance,
            scalars={label: x for label, x in defined.items() if type(x) is fmpq} | dict(self.instance.scalars),
            solutions=chosen.solutions,
            multipliers=chosen.multipliers,
            witnesses=tuple(self.witnesses),
            outcomes={tuple(each.instance.eps): each.chosen(each._minima) for each in outcomes if each._minima},
            certificates=dict(self._certificates),
        )

    def truth(self, statement: Expr) -> Truth:
        try:
            truth: Truth = self.value(statement)
        except Undefined:
            truth = self._values[statement] = UNDEFINED
        return truth

    def value(self, expr: Expr) -> Any:
        """The value of a term, of the type that `claims.kernel.values` names for its kind. Raises Undefined."""
        known = self._values.get(expr)
        if known is None:
            rule = operation(expr.op)
            if self._noiseless is not self and expr.names.isdisjoint(self.setting.noisy):
                known = self._noiseless.value(expr)
            else:
                known = rule.value(self, expr) if rule.lazy else rule.value(self, expr, *map(self.value, expr.args))
            self._values[expr] = known
        return known

    def apply(self, expr: Expr, args: Sequence[Any]) -> Any:
        """The operation of `expr` on other values of its arguments."""
        return operation(expr.op).value(self, expr, *args)

    def counts(self, kind: str) -> list[fmpq]:
        """How many rows or columns each entry of a vector of length n or d stands for."""
        return list(map(fmpq, self.design.counts[kind]))

    def indices(self, binder: Expr) -> Sequence[int]:
        domain = binder.domain
        return sorted(self.value(domain)) if domain.kind == "set" else range(len(self.design.counts[domain.label]))

    def bodies(self, binder: Expr) -> list[Expr]:
        return [_body(binder, index) for index in self.indices(binder)]

    def counted_bodies(self, binder: Expr) -> list[tuple[fmpq, Expr]]:
        counts = self.design.counts["n" if binder.index.kind == "row" else "d"]
        return [(fmpq(counts[index]), _body(binder, index)) for index in self.indices(binder)]

    def named(self, label: str) -> Any:
        instance, design = self.instance, self.design
        match label:
            case "X":
                return design.operator
            case "n" | "d":
                return fmpq(design.size(label))
            case "S":
                return frozenset(self.S)
            case "s":
                return fmpq(sum(design.counts["d"][j] for j in self.S))
            case "j":
                return instance.j
            case "theta_star" | "eps":
                return list(getattr(instance, label))
            case "Y":
                return list(map(add, self.value(_SIGNAL), instance.eps))
            case "Delta":
                return list(map(sub, self.value(name("theta_hat", "d")), instance.theta_star))
            case "kappa":
                return self.cone_constant("re", fmpq(3), self.S)
        if label in self.setting.minimisers:
            return self.minimiser(label).values[label]
        if label in QUANTITIES:
            if (label, self.S) not in design.known:
                design.known[label, self.S] = QUANTITIES[label].compute(design, self.S)
            return design.known[label, self.S]
        if label in instance.vectors:
            return list(instance.vectors[label])
        if label in instance.sets:
            return frozenset(instance.sets[label])
        return instance.scalars[label] if label in instance.scalars else self.value(self.setting.definitions[label][1])

    def proposer_for(self, what: str) -> Proposer:
        if self.proposer is None:
            raise BadCertificate(f"the evidence for {what} is missing")
        return self.proposer

    def cone_constant(self, what: str, alpha: Real, columns: Iterable[int]) -> Real:
        """re or compat. Each falls as alpha grows, so the ends of an enclosure of alpha enclose it."""
        kept = tuple(sorted(columns))
        if not kept or signs(alpha)[0] < 0:
            raise Undefined(f"{what} does not exist " + ("for a negative alpha" if kept else "on an empty set"))
        if type(alpha) is not fmpq:
            low, high = (bounds(self.cone_constant(what, end, kept)) for end in numbers.short_bounds(alpha))
            return between(high[0], low[1])
        key = curvature.key(what, alpha, None if kept == self.S else kept)
        certificate = self._certificates.get(key) or self.instance.certificates.get(key)
        certificate = certificate or self.proposer_for(key).certificate(self.design.distinct, what, kept, alpha)
        checked, enclosure = self.design.known.get((key, kept), (None, None))
        if checked is not certificate:
            try:
                enclosure = curvature.cone_constant(self.design, kept, alpha, certificate, what == "compat")
            except BadCertificate as problem:
                raise BadCertificate(f"{key} {problem}") from None
            self.design.known[key, kept] = certificate, enclosure
        self._certificates[key] = certificate
        return enclosure

    def penalty(self, mu: Expr) -> Real:
        if signs(value := self.value(mu))[0] < 0:
            raise Undefined("the penalty of a Lasso may not be negative")
        return value

    @cached_property
    def problem(self) -> tuple[Design, Vector, Real]:
        """X, Y and mu, as theta_hat has them."""
        return self.design, self.value(name("Y", "n")), self.penalty(self.setting.mu)

    def minimum(self, estimator: Estimator) -> Minimum:
        owner = self if estimator.labels & self.setting.noisy else self._noiseless
        if estimator not in owner._minima:
            owner._minima[estimator] = certified_minimum(owner, estimator)
        return owner._minima[estimator]

    def minimiser(self, label: str) -> Minimum:
        """The certified minimum of the estimator that has this variable."""
        return self.minimum(next(each for each in self.setting.estimators if label in each.labels))

    def chosen(self, estimators: Iterable[Estimator]) -> Minimisers:
        """The minimisers that these estimators have here. theta_alt is left out where it only follows theta_hat."""
        chosen = Minimisers()
        for estimator in estimators:
            if estimator.labels != {"theta_alt"} or "theta_alt" in self.instance.solutions:
                chosen |= self.minimum(estimator).evidence
        return chosen

    @cached_property
    def unique(self) -> bool:
        """True only if each estimator of the setting has one minimiser."""
        return all(self.minimum(estimator).unique for estimator in choices.in_play(self))

    def determined(self, expr: Expr) -> bool:
        """True only if every choice of minimisers gives `expr` the value that it has here."""
        return choices.determined(self, expr)

    @cached_property
    def alternatives(self) -> list[World]:
        """This instance with other minimisers: vertices of each solution set, and a point inside it."""
        return choices.alternatives(self) if self.proposer else []

    def varied(self, **changes: Any) -> World:
        world = World(self.setting, replace(self.instance, **changes), self.proposer)
        if "design" not in changes and "theta_star" not in changes:
            world._certificates = self._certificates
        return world

    def choosing(self, chosen: Minimisers, **changes: Any) -> World:
        return self.varied(solutions=chosen.solutions, multipliers=chosen.multipliers, **changes)

    def under(self, noise: laws.Noise, known: Mapping[Expr, Any] | None = None) -> World:
        """The instance at one value of the noise. The caller vouches for the values that it gives as `known`."""
        outcome = self.choosing(self.instance.outcomes.get(noise, Minimisers()), eps=noise)
        outcome._noiseless = self
        outcome._values |= known or {}
        return outcome

    @cached_property
    def outcomes(self) -> list[tuple[fmpq, World]]:
        """Each value of the noise under a finite law, with its probability. The Gaussian law has none."""
        if self.instance.law == GAUSSIAN:
            return []
        variance = bounds(numbers.power(self.value(name("sigma")), 2))[0]
        listed = laws.outcomes(self.instance.law, self.design, self.instance.eps, variance)
        return [(mass, self.under(noise)) for mass, noise in listed]

    @cached_property
    def probes(self) -> list[World]:
        """The instance with no noise, and with each unit vector as its noise."""
        if "n" in self.design.repeats:
            raise Undefined("under the gaussian law each copy of a repeated row has its own noise; write the rows out")
        n = self.design.n
        return [self.under(tuple(ONE if i == k else ZERO for i in range(n))) for k in range(-1, n)]


_SIGNAL = name("X", "nd") @ name("theta_star", "d")


@lru_cache(maxsize=1)
def _nothing() -> tuple[Statement, Instance]:
    return Statement("0 == 0"), Instance(Design([[ONE]]), [ONE], [ONE], {})
