"""A formula with its hypotheses and its setting: the thing that gets a verdict."""

from __future__ import annotations

import keyword
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from claims.kernel.errors import BadInput
from claims.kernel.terms import Expr, Kind, conjuncts, isolate, name, number
from claims.kernel.vocabulary import INSTANCE_KEYS, MINIMISERS, POSITIVE, RESERVED, depends_on_minimiser, noisy_names
from claims.syntax.parse import Declared, parse
from claims.syntax.spelling import respell
from claims.syntax.text import text

LOSS_SCALE, PENALTY_SCALE = "1/(2*n)", "1"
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

    def __post_init__(self) -> None:
        if len(self.assume) > MAX_HYPOTHESES:
            raise BadInput(f"there are {len(self.assume)} hypotheses; the limit is {MAX_HYPOTHESES}")
        _ = self.mu
        if self.probabilistic and (loose := set().union(*map(noisy_names, self.parts))):
            raise BadInput(f"{min(loose)} depends on the noise, so in a claim with prob it must stand inside prob(...)")

    @cached_property
    def declared(self) -> Declared:
        kinds: dict[str, Kind] = {}
        for entry, vector in [(s, False) for s in self.scalars] + [(v, True) for v in self.vectors]:
            label, _, length = respell(entry).text.replace(" ", "").partition(":")
            if (
                not label.isidentifier()
                or keyword.iskeyword(label)
                or length not in (("", "d", "n") if vector else ("",))
            ):
                raise BadInput(f"cannot declare {entry!r}; give a name such as beta, or w:n for a vector of length n")
            if label in RESERVED or label in kinds or label in INSTANCE_KEYS:
                raise BadInput(f"cannot declare {entry!r}: the name already has a meaning")
            kinds[label] = "n" if length == "n" else "d" if vector else "number"
        return tuple(kinds.items())

    @cached_property
    def conclusion(self) -> Expr:
        return parse(self.formula, self.declared)

    @cached_property
    def hypotheses(self) -> tuple[Expr, ...]:
        return tuple(part for source in self.assume for part in conjuncts(parse(source, self.declared)))

    @cached_property
    def parts(self) -> tuple[Expr, ...]:
        return (*self.hypotheses, self.conclusion)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(part.names for part in self.parts))

    @cached_property
    def ops(self) -> frozenset[str]:
        return frozenset().union(*(part.ops for part in self.parts))

    @cached_property
    def probabilistic(self) -> bool:
        return "prob" in self.ops

    @cached_property
    def mu(self) -> Expr:
        """The penalty level at which the objective is a multiple of norm2(Y - X @ theta)**2 / 2 + mu * norm1(theta)."""
        loss, penalty = _scale("loss", self.loss_scale), _scale("penalty", self.penalty_scale)
        return penalty / (number(2) * loss) * name("lam")

    @cached_property
    def free_scalars(self) -> tuple[str, ...]:
        """The numbers that an instance chooses, those that others tend to depend on first."""
        used = self.names | {"lam"} | ({"sigma"} if self.probabilistic else set())
        own = [label for label, kind in self.declared if kind == "number"]
        return tuple(label for label in (*POSITIVE[:3], *own, *POSITIVE[3:]) if label in used)

    @cached_property
    def free_vectors(self) -> Declared:
        return tuple((label, kind) for label, kind in self.declared if kind != "number" and label in self.names)

    @cached_property
    def definitions(self) -> dict[str, tuple[Expr, Expr]]:
        """For each scalar that an equality determines, that hypothesis and the scalar's value. There is no cycle."""
        found: dict[str, tuple[Expr, Expr]] = {}

        def reaches(expr: Expr, label: str) -> bool:
            return label in expr.names or any(reaches(found[other][1], label) for other in expr.names & found.keys())

        for hypothesis in self.hypotheses:
            if hypothesis.op != "==" or hypothesis.names & MINIMISERS or "prob" in hypothesis.ops:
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
        return depends_on_minimiser(expr, penalised=not self.zero_penalty)

    @cached_property
    def setting(self) -> Statement:
        """The same hypotheses and free names with an empty conclusion: statements that share it share instances."""
        free = {*self.free_scalars, *dict(self.free_vectors)} & self.conclusion.names
        kinds = dict(self.declared)
        terms = [
            label if kinds.get(label, "number") == "number" else f"norm1({label})" for label in sorted(free - {"lam"})
        ]
        terms += ["theta_star[j]"] * ("j" in self.names)
        solved = "norm1(theta_hat)" if self.names & MINIMISERS else "0"
        terms.append(f"prob({solved} > 0)" if self.probabilistic else solved)
        return replace(self, formula=" + ".join(terms) + " == 0")

    def concluding(self, conclusion: Expr) -> Statement:
        return replace(self, formula=text(conclusion))

    def to_json(self) -> dict[str, Any]:
        values = {f.name: (getattr(self, f.name), f.default) for f in fields(self)}
        kept = {key: value for key, (value, default) in values.items() if value != default or key == "assume"}
        return {key: list(value) if isinstance(value, tuple) else value for key, value in kept.items()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Statement:
        given: dict[str, Any] = {}
        for f in fields(cls):
            value = data.get(f.name, f.default)
            if isinstance(f.default, tuple) and isinstance(value, list | tuple) and all(type(v) is str for v in value):
                given[f.name] = tuple(value)
            elif type(value) is (str if f.name == "formula" else type(f.default)):
                given[f.name] = value
            else:
                raise BadInput(f'"{f.name}" is missing or has the wrong type')
        return cls(**given)


def require_bound_constant(statement: Statement) -> Statement:
    """Refuse C as "some constant", which is what it means on paper when nothing is assumed of it."""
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
