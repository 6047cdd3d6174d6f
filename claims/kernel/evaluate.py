"""The value of a formula on one instance. Every solution and certificate is checked before it is used."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import repeat
from typing import Any, Protocol

from flint import fmpq

from claims.kernel import curvature, laws, numbers
from claims.kernel.curvature import Certificate
from claims.kernel.design import Design, Vector, dot, norm1, times
from claims.kernel.instance import Instance
from claims.kernel.lasso import BadCertificate, Solution, certify_solution
from claims.kernel.numbers import ONE, ZERO, Real, Undefined, between, bounds, signs
from claims.kernel.quantities import QUANTITIES
from claims.kernel.terms import COMPARISONS, Expr, S, X, constant, name
from claims.kernel.vocabulary import POSITIVE
from claims.syntax.statement import Statement
from claims.syntax.text import text


class Truth(StrEnum):
    TRUE = "holds"
    FALSE = "fails"
    UNDECIDED = "undecided"  # defined, but the enclosures overlap
    UNDEFINED = "undefined"  # or not certainly defined


TRUE, FALSE, UNDECIDED, UNDEFINED = Truth


class Proposer(Protocol):
    """Where evidence comes from when the instance has none. It is not trusted."""

    def solution(self, design: Design, Y: Vector, mu: Real) -> Solution: ...

    def minimisers(self, design: Design, theta: Vector, mu: Real, Y: Vector) -> list[Solution]: ...

    def certificate(self, design: Design, what: str, S: tuple[int, ...], alpha: fmpq) -> Certificate: ...


def _negation(truth: Truth) -> Truth:
    return FALSE if truth is TRUE else TRUE if truth is FALSE else truth


def _connective(truths: Iterable[Truth], decisive: Truth) -> Truth:
    """Kleene's `and` (FALSE is decisive) and `or` (TRUE is)."""
    result = _negation(decisive)
    for truth in truths:
        if truth is decisive:
            return truth
        if truth is UNDEFINED or (truth is UNDECIDED and result is not UNDEFINED):
            result = truth
    return result


def _elementwise(function: Callable[..., Real], *args: Any) -> list[Real]:
    return list(map(function, *(arg if type(arg) is list else repeat(arg) for arg in args)))


def _squared_length(v: Vector) -> Real:
    total = dot(v, v)
    return total if type(total) is fmpq else sum((numbers.power(x, 2) for x in v), ZERO)  # never below zero


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / b if type(a) is type(b) is fmpq and b else a * numbers.inverse(b),
    "neg": operator.neg,
    "abs": abs,
    "sign": numbers.sign,
    "norm0": lambda v: norm1(map(numbers.sign, v)),
    "norm1": norm1,
    "norm2": lambda v: numbers.sqrt(_squared_length(v)),
    "norminf": lambda v: numbers.greatest(map(abs, v)),
    "dot": dot,
    "sqrt": numbers.sqrt,
    "log": numbers.log,
    "exp": numbers.exp,
    "max": lambda *args: numbers.greatest(args),
    "min": lambda *args: numbers.least(args),
    "at": operator.getitem,
}
_REDUCERS = {"sum over": lambda terms: sum(terms, ZERO), "max over": numbers.greatest, "min over": numbers.least}


@lru_cache(maxsize=8192)
def _literal(expr: Expr) -> fmpq | None:
    value = constant(expr)
    return None if value is None else fmpq(value.numerator, value.denominator)


@lru_cache(maxsize=16384)
def _body(binder: Expr, index: int) -> Expr:
    return binder.body_at(Expr("index", binder.index.kind, (), str(index)))


_NOTHING = Statement("0 == 0"), Instance(Design([[ONE]]), [ONE], [ONE], {})


class World:
    """An instance in the setting of a statement. Statements that differ only in their conclusion can share one."""

    def __init__(self, setting: Statement, instance: Instance, proposer: Proposer | None = None) -> None:
        self.setting, self.instance, self.proposer, self.design = setting, instance, proposer, instance.design
        self.S = tuple(j for j, x in enumerate(instance.theta_star) if x)
        self._values: dict[Expr, Any] = {}
        self._solutions: dict[str, Solution] = {}
        self._witnesses: list[Solution] = []
        self._certificates: dict[str, Certificate] = {}

    @classmethod
    def of_constants(cls) -> World:
        """For formulas that name nothing of an instance."""
        return cls(*_NOTHING)

    def judge(self, conclusion: Expr) -> Truth | None:
        """The truth of the conclusion, or None unless the hypotheses certainly hold."""
        return self.truth(conclusion) if self.admissible else None

    @cached_property
    def admissible(self) -> bool:
        return self.in_setting and all(self.meets(hypothesis) for hypothesis in self.setting.hypotheses)

    @cached_property
    def in_setting(self) -> bool:
        """Whether lam and the other positive scalars are so, and the law is sub-Gaussian."""
        try:
            for label in self.setting.free_scalars:
                wanted = (0, 0) if label == "lam" and self.setting.zero_penalty else (1, 1)
                if signs(self.value(name(label))) != wanted and label in POSITIVE:
                    return False
            return not self.setting.probabilistic or bool(self.outcomes)
        except Undefined:
            return False

    def meets(self, hypothesis: Expr) -> bool:
        # A scalar that is computed from its definition meets it wherever both sides are defined.
        computed = (h for label, (h, _) in self.setting.definitions.items() if label not in self.instance.scalars)
        truth = self.truth(hypothesis)
        return truth is TRUE or (truth is UNDECIDED and hypothesis in computed)

    def evidence(self) -> Instance:
        """The instance with exactly the evidence that was used, so that it can be judged again with no proposer."""
        worlds = [world for _, world in vars(self).get("outcomes", ())]
        defined = {label: self._values.get(name(label)) for label in self.setting.definitions}
        return replace(
            self.instance,
            scalars={label: x for label, x in defined.items() if type(x) is fmpq} | dict(self.instance.scalars),
            solutions=dict(self._solutions),
            witnesses=tuple(self._witnesses),
            outcomes={tuple(w.instance.eps): w._solutions["theta_hat"] for w in worlds if "theta_hat" in w._solutions},
            certificates=dict(self._certificates),
        )

    def truth(self, statement: Expr) -> Truth:
        known = self._values.get(statement)
        if known is None:
            try:
                known = self._truth(statement)
            except Undefined:
                known = UNDEFINED
            self._values[statement] = known
        return known

    def _truth(self, statement: Expr) -> Truth:
        op, args = statement.op, statement.args
        if op in COMPARISONS:
            least, greatest = signs(self.value(args[0]), self.value(args[1]))
            if least == greatest or args[0] is args[1]:
                return TRUE if (least if least == greatest else 0) in COMPARISONS[op] else FALSE
            possible = set(range(least, greatest + 1))
            return TRUE if possible <= COMPARISONS[op] else UNDECIDED if possible & COMPARISONS[op] else FALSE
        if op == "not":
            return _negation(self.truth(args[0]))
        if op == "some":
            return self._for_some_minimiser(args[0])
        parts = args if op in ("and", "or") else self.bodies(statement)
        return _connective(map(self.truth, parts), FALSE if op in ("and", "all") else TRUE)

    def value(self, expr: Expr) -> Any:
        """A number, an index, or a vector as a list. Raises Undefined."""
        values = self._values
        if expr not in values:
            if (function := _FUNCTIONS.get(expr.op)) is None:
                values[expr] = self._special(expr)
            else:
                args = [values[arg] if arg in values else self.value(arg) for arg in expr.args]
                values[expr] = function(*args) if expr.kind == "number" else _elementwise(function, *args)
        return values[expr]

    def bodies(self, binder: Expr) -> list[Expr]:
        domain = self.value(binder.domain)
        indices = sorted(domain) if binder.domain.kind == "set" else range(int(domain))
        return [_body(binder, index) for index in indices]

    def _special(self, expr: Expr) -> Any:
        op, args = expr.op, expr.args
        match op:
            case "name":
                return self._named(expr.label)
            case "number":
                return _literal(expr)
            case "index":
                return int(expr.label)
            case "**":
                return self._power(*args)
            case "@" if args[0] in (X, X.T) and expr.kind in ("d", "n"):
                return times(self.design.matrix if args[0] is X else self.design.transpose, self.value(args[1]))
            case "~":
                return frozenset(range(self.design.d)) - self.value(args[0])
            case "on":
                return [x if j in self.value(args[1]) else ZERO for j, x in enumerate(self.value(args[0]))]
            case "column" if args[0] is X:
                return self.design.columns[self.value(args[1])]
            case "re" | "compat" if args[1] is S:
                return self._curvature(text(expr), op, self.value(args[0]))
            case "prob":
                return self._probability(args[0])
        return _REDUCERS[op](map(self.value, self.bodies(expr)))

    def _power(self, base: Expr, exponent: Expr) -> Real:
        literal = _literal(exponent)
        if literal is None or literal.q > 2:
            return numbers.exp(self.value(exponent) * numbers.log(self.value(base)))
        if base.op == "norm2" and literal == 2:
            return _squared_length(self.value(base.args[0]))
        return numbers.power(self.value(base) if literal.q == 1 else numbers.sqrt(self.value(base)), int(literal.p))

    def _named(self, label: str) -> Any:
        instance, design = self.instance, self.design
        if label in instance.scalars:
            return instance.scalars[label]
        match label:
            case "n" | "d" | "s":
                return fmpq(len(self.S) if label == "s" else getattr(design, label))
            case "S":
                return frozenset(self.S)
            case "j":
                return instance.j
            case "theta_star" | "eps":
                return list(getattr(instance, label))
            case "Y":
                return list(map(operator.add, times(design.matrix, instance.theta_star), instance.eps))
            case "theta_hat":
                return list(self._first_minimiser[0])
            case "theta_alt":
                return list(self.minimiser(label)[0]) if label in instance.solutions else self._named("theta_hat")
            case "Delta":
                return list(map(operator.sub, self._first_minimiser[0], instance.theta_star))
            case "kappa" | "c_min" | "c_max":
                return self._curvature(label, "re" if label == "kappa" else label, fmpq(3))
        if label in QUANTITIES:
            return self._quantity(label)
        if label in instance.vectors:
            return list(instance.vectors[label])
        return self.value(self.setting.definitions[label][1])

    def _quantity(self, label: str) -> Real:
        quantity, key = QUANTITIES[label], (label, self.S)
        if key not in self.design.known:
            self.design.known[key] = quantity.compute(self.design.matrix, self.S)
        if (value := self.design.known[key]) is None:
            raise Undefined(f"{label} does not exist here")
        return numbers.sqrt(value) if quantity.root else value

    def _proposer(self, what: str) -> Proposer:
        if self.proposer is None:
            raise BadCertificate(f"the evidence for {what} is missing")
        return self.proposer

    def _curvature(self, key: str, what: str, alpha: fmpq) -> Real:
        design, on_cone = self.design, what in ("re", "compat")
        if on_cone and not self.S:
            raise Undefined(f"{key} does not exist when s == 0")
        if what == "c_min" and not design.independent(range(design.d)):
            return ZERO
        stored = self.instance.certificates.get(key)
        certificate = self._certificates[key] = stored or self._proposer(key).certificate(design, what, self.S, alpha)
        checked, enclosure = design.known.get((key, self.S), (None, None))
        if checked is not certificate:
            try:
                if on_cone:
                    enclosure = curvature.cone_constant(design, self.S, alpha, certificate, what == "compat")
                else:
                    check = curvature.smallest_eigenvalue if what == "c_min" else curvature.largest_eigenvalue
                    enclosure = check(design, certificate)
            except BadCertificate as problem:
                raise BadCertificate(f"{key} {problem}") from None
            design.known[key, self.S] = certificate, enclosure
        return enclosure

    @cached_property
    def problem(self) -> tuple[Design, Vector, Real]:
        """X, Y and mu."""
        if signs(mu := self.value(self.setting.mu))[0] < 0:
            raise Undefined("lam may be negative")
        return self.design, self.value(name("Y", "n")), mu

    def minimiser(self, label: str) -> tuple[Vector, Sequence[int]]:
        solution = self.instance.solutions.get(label) or self._proposer(label).solution(*self.problem)
        try:
            certified = certify_solution(*self.problem, solution)
        except BadCertificate as problem:
            raise BadCertificate(f"{label} {problem}") from None
        self._solutions[label] = solution
        return certified

    @cached_property
    def _first_minimiser(self) -> tuple[Vector, Sequence[int]]:
        return self.minimiser("theta_hat")

    @cached_property
    def unique(self) -> bool:
        """True only if there is one minimiser: all share one fit, and the columns they may use are independent."""
        return self.design.independent(self._first_minimiser[1])

    @cached_property
    def alternatives(self) -> list[World]:
        """This instance with other vertices of the solution set, and a point inside it, as theta_hat."""
        if self.proposer is None or self.unique:
            return []
        design, Y, mu = self.problem
        first, others = self._solutions["theta_hat"], self.proposer.minimisers(design, self._first_minimiser[0], mu, Y)
        pairs = [(other, first) for other in others] + [(first, other) for other in others[:1]]
        return [self.varied(solutions={"theta_hat": hat, "theta_alt": alt}) for hat, alt in pairs]

    def varied(self, **changes: Any) -> World:
        world = World(self.setting, replace(self.instance, **changes), self.proposer)
        world._certificates = self._certificates
        return world

    def _for_some_minimiser(self, statement: Expr) -> Truth:
        truth = self.truth(statement)
        if truth is TRUE or not self.setting.varies(statement) or self.unique:
            return truth
        alternative = self.instance.solutions.get("theta_alt", self._solutions["theta_hat"])
        for witness in self.instance.witnesses or [
            world.instance.solutions["theta_hat"] for world in self.alternatives
        ]:
            if self.varied(solutions={"theta_hat": witness, "theta_alt": alternative}).truth(statement) is TRUE:
                self._witnesses.append(witness)
                return TRUE
        return UNDEFINED if truth is UNDEFINED else UNDECIDED

    @cached_property
    def outcomes(self) -> list[tuple[fmpq, World]]:
        instance, variance = self.instance, bounds(numbers.power(self.value(name("sigma")), 2))[0]
        stored = instance.outcomes
        return [
            (mass, self.varied(eps=eps, solutions={"theta_hat": stored[eps]} if stored and eps in stored else {}))
            for mass, eps in laws.outcomes(instance.law, instance.eps, variance)
        ]

    def _probability(self, event: Expr) -> Real:
        """An outcome counts when the event holds for every minimiser, so one minimiser can only rule it out."""
        low, high, invariant = ZERO, ONE, not self.setting.varies(event)
        for mass, world in self.outcomes:
            truth = world.truth(event)
            if truth is UNDEFINED:
                raise Undefined("the event is undefined for some noise")
            if truth is FALSE:
                high -= mass
            elif truth is TRUE and (invariant or world.unique):
                low += mass
        return between(low, high)
