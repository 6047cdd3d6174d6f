"""A formula with its hypotheses and its setting: the thing that gets a verdict."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, cast

from claims.kernel.errors import BadInput
from claims.kernel.estimators import Estimator, lasso
from claims.kernel.quantities import QUANTITIES
from claims.kernel.terms import OVER_NOISE, VECTORS, Expr, Kind, conjuncts, isolate, name
from claims.kernel.vocabulary import MINIMISERS, NOISY, POSITIVE, depends_on_minimiser, noisy_names
from claims.syntax.definitions import Scope, read_scope
from claims.syntax.parse import Declared, known_names, parse
from claims.syntax.spelling import RANDOM_DESIGN, words
from claims.syntax.text import text

LOSS_SCALE, PENALTY_SCALE = "1/(2*n)", "1"
SUBGAUSSIAN, GAUSSIAN = NOISES = ("subgaussian", "gaussian")
MAX_HYPOTHESES = 32


@dataclass(frozen=True)
class Statement:
    """For every instance that meets `assume`, and every minimiser, `formula` is defined and true."""

    formula: str
    assume: tuple[str, ...] = ()
    scalars: tuple[str, ...] = ()
    vectors: tuple[str, ...] = ()  # "v" has length d, and "w:n" has length n
    loss_scale: str = LOSS_SCALE
    penalty_scale: str = PENALTY_SCALE
    zero_penalty: bool = False  # lam == 0 in place of lam > 0
    sets: tuple[str, ...] = ()
    let: tuple[str, ...] = ()  # "NAME = EXPRESSION", or "b = argmin(...)"; later ones see earlier ones
    noise: str = SUBGAUSSIAN
    hints: tuple[str, ...] = ()  # steps for the prover, which are proved first and never assumed

    def __post_init__(self) -> None:
        for what, listed in (("hypotheses", self.assume), ("hints", self.hints)):
            if len(listed) > MAX_HYPOTHESES:
                raise BadInput(f"there are {len(listed)} {what}; the limit is {MAX_HYPOTHESES}")
        if self.noise not in NOISES:
            raise BadInput(f"the noise is {SUBGAUSSIAN} or {GAUSSIAN}, not {self.noise!r}. {RANDOM_DESIGN}")
        _ = self.hinted
        if self.probabilistic and (loose := set().union(*(noisy_names(part, self.noisy) for part in self.parts))):
            raise BadInput(
                f"{min(loose)} depends on the noise, so in a claim about its law "
                "it must stand inside prob(...) or expectation(...)"
            )

    @cached_property
    def scales(self) -> tuple[Expr, Expr]:
        return _scale("loss", self.loss_scale), _scale("penalty", self.penalty_scale)

    @cached_property
    def scope(self) -> Scope:
        return read_scope(self.scalars, self.vectors, self.sets, self.let, self.scales)

    @property
    def declared(self) -> Declared:
        """The user's own names with their kinds: the free ones, and the variables of estimators."""
        return self.scope.declared

    @cached_property
    def abbreviations(self) -> Mapping[str, Expr]:
        """What each name of a `let` stands for. Parsed formulas hold the terms, not these names."""
        return dict(self.scope.abbreviations)

    def read(self, source: str, kind: Kind | None = "statement", declared: Declared = ()) -> Expr:
        """A formula in this statement's names, and any that are `declared` besides."""
        return parse(source, self.declared + declared, kind, self.scope.abbreviations)

    def write(self, expr: Expr) -> str:
        """Formula text in this statement's names."""
        return text(expr, self.abbreviations, dict(self.declared))

    @cached_property
    def conclusion(self) -> Expr:
        return self.read(self.formula)

    @cached_property
    def hypotheses(self) -> tuple[Expr, ...]:
        return tuple(part for source in self.assume for part in conjuncts(self.read(source)))

    @cached_property
    def hinted(self) -> tuple[Expr, ...]:
        return tuple(map(self.read, self.hints))

    @cached_property
    def parts(self) -> tuple[Expr, ...]:
        return (*self.hypotheses, self.conclusion)

    @cached_property
    def estimators(self) -> tuple[Estimator, ...]:
        """theta_hat, theta_alt, and then the user's own. Each of those must have a minimiser, used or not."""
        built_in = (lasso(name(label, "d"), *self.scales, name("lam")) for label in ("theta_hat", "theta_alt"))
        return (*built_in, *self.scope.estimators)

    @property
    def own_estimators(self) -> tuple[Estimator, ...]:
        return self.scope.estimators

    def estimators_of(self, names: frozenset[str]) -> list[Estimator]:
        """The estimators that give these names their values."""
        names = names | {"theta_hat"} if "Delta" in names else names
        return [estimator for estimator in self.estimators if estimator.labels & names]

    @cached_property
    def minimisers(self) -> frozenset[str]:
        """The names whose value a minimisation gives."""
        return MINIMISERS.union(*(estimator.labels for estimator in self.scope.estimators))

    @cached_property
    def noisy(self) -> frozenset[str]:
        """The names that move with the noise."""
        found = NOISY
        for estimator in self.scope.estimators:
            if estimator.names & found:
                found |= estimator.labels
        return found

    @cached_property
    def terms(self) -> tuple[Expr, ...]:
        """All that an instance is asked for: the parts, and the problems of the user's estimators."""
        problems = (part for each in self.scope.estimators for part in (each.objective, *each.constraints))
        return (*self.parts, *problems)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(term.names for term in self.terms))

    @cached_property
    def ops(self) -> frozenset[str]:
        return frozenset().union(*(term.ops for term in self.terms))

    @cached_property
    def probabilistic(self) -> bool:
        return not self.ops.isdisjoint(OVER_NOISE)

    @cached_property
    def mu(self) -> Expr:
        """The penalty level at which the objective is a multiple of norm2(Y - X @ theta)**2 / 2 + mu * norm1(theta)."""
        return cast(Expr, self.estimators[0].mu)

    @cached_property
    def _free(self) -> Declared:
        return tuple((label, kind) for label, kind in self.declared if label in self.names - self.minimisers)

    @cached_property
    def free_scalars(self) -> tuple[str, ...]:
        """The numbers that an instance chooses, those that others tend to depend on first."""
        used = self.names | {"lam"} | ({"sigma"} if self.probabilistic else set())
        own = [label for label, kind in self._free if kind == "number"]
        return tuple(label for label in (*POSITIVE[:3], *own, *POSITIVE[3:]) if label in used)

    @cached_property
    def free_vectors(self) -> Declared:
        return tuple((label, kind) for label, kind in self._free if kind in VECTORS)

    @cached_property
    def free_sets(self) -> tuple[str, ...]:
        return tuple(label for label, kind in self._free if kind == "set")

    @cached_property
    def definitions(self) -> dict[str, tuple[Expr, Expr]]:
        """For each scalar that an equality determines, that hypothesis and the scalar's value. There is no cycle."""
        found: dict[str, tuple[Expr, Expr]] = {}

        def reaches(expr: Expr, label: str) -> bool:
            return label in expr.names or any(reaches(found[other][1], label) for other in expr.names & found.keys())

        for hypothesis in self.hypotheses:
            if hypothesis.op != "==" or hypothesis.names & self.minimisers or hypothesis.ops & {*OVER_NOISE}:
                continue
            alone = {side.label for side in hypothesis.args if side.op == "name"}
            for label in reversed(sorted(self.free_scalars, key=alone.__contains__)):  # noqa: C413 (ties reverse too)
                value = isolate(name(label), hypothesis)
                if label not in found and value is not None and not reaches(value, label):
                    found[label] = hypothesis, value
                    break
        return found

    @cached_property
    def varies_with_minimiser(self) -> bool:
        return any(map(self.varies, self.parts))

    def varies(self, expr: Expr) -> bool:
        """Whether, in this setting, the choice of minimiser may matter to `expr`."""
        own = expr.names & (self.minimisers - MINIMISERS)
        return bool(own) or depends_on_minimiser(expr, MINIMISERS, penalised=not self.zero_penalty)

    @cached_property
    def setting(self) -> Statement:
        """The same hypotheses and free names with an empty conclusion: statements that share it share instances."""
        terms = [label for label in sorted(self.free_scalars) if label in self.conclusion.names - {"lam"}]
        terms += [f"norm1({label})" for label, _ in self.free_vectors] + [f"len({label})" for label in self.free_sets]
        if "j" in self.names:
            terms.append("theta_star[j]")
        solved = "norm1(theta_hat)" if self.names & MINIMISERS else "0"
        terms.append(f"prob({solved} > 0)" if self.probabilistic else solved)
        return replace(self, formula=" + ".join(terms) + " == 0", hints=())

    def concluding(self, conclusion: Expr) -> Statement:
        return replace(self, formula=self.write(conclusion))

    def trimmed(self) -> Statement:
        """The statement without the definitions that it does not use."""
        kept, names = self, known_names(self.declared, self.scope.abbreviations)
        for definition in reversed(self.let):
            labels = words(definition.partition("=")[0].rstrip(":"))
            others = tuple(other for other in kept.let if other != definition)
            sources = (self.formula, *self.assume, *self.hints, *(other.partition("=")[2] for other in others))
            if not any(labels & words(source, names) for source in sources):
                kept = replace(kept, let=others)
        return kept

    def to_json(self) -> dict[str, Any]:
        values = {f.name: (getattr(self, f.name), f.default) for f in fields(self)}
        kept = {key: value for key, (value, default) in values.items() if value != default or key == "assume"}
        return {key: list(value) if isinstance(value, tuple) else value for key, value in kept.items()}


def require_plain_meaning(statement: Statement) -> Statement:
    """Refuse what means something else on paper: C as "some constant", and a probability over the design."""
    for node in (node for part in statement.parts for node in part.walk() if node.op in OVER_NOISE):
        of_design = node.names & {"X", "kappa", *QUANTITIES} or node.ops & {"re", "compat"}
        if of_design and node.names.isdisjoint(statement.noisy):
            raise BadInput(f"nothing in {statement.write(node)} depends on the noise. {RANDOM_DESIGN}")
    if "C" in statement.conclusion.names and not any("C" in h.names for h in statement.hypotheses):
        raise BadInput(
            "C means every C that meets the hypotheses, and there is none on it. "
            "Assume something of C, or write c and let `lasso-audit sharpen` find the best constant"
        )
    return statement


def _scale(which: str, source: str) -> Expr:
    expr = parse(source, kind="number")
    if not _positive(expr):
        raise BadInput(
            f"the {which} scale {source!r} must be built from positive numbers, n and d by + * / ** and sqrt"
        )
    return expr


def _positive(expr: Expr) -> bool:
    if expr.op == "number":
        return float(expr.label) > 0
    if expr.op == "**":
        return _positive(expr.args[0]) and expr.args[1].ops <= {"number", "neg"}
    if expr.op == "name":
        return expr.label in ("n", "d")
    return expr.op in ("+", "*", "/", "sqrt") and all(map(_positive, expr.args))
