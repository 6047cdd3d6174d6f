"""One problem with its evidence, and its JSON form."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import sub
from typing import Any

from flint import fmpq

from claims.kernel import curvature
from claims.kernel.curvature import Certificate
from claims.kernel.design import Design, Vector
from claims.kernel.entries import MAX_DIGITS, integers, matrix, rational, read_design, scalar, typed, vector
from claims.kernel.errors import BadInput
from claims.kernel.lasso import Solution
from claims.kernel.laws import LAWS, Noise
from claims.kernel.minima import Minimisers
from claims.kernel.numbers import ZERO
from claims.kernel.terms import BINDERS, Expr
from claims.kernel.values import literal
from claims.kernel.vocabulary import INSTANCE_KEYS, POSITIVE, WORDS
from claims.syntax.parse import parse
from claims.syntax.statement import GAUSSIAN, Statement

MAX_TERMS = 300_000

_ALWAYS = ("X", "theta_star", "eps", "Y", "j", "n", "d", "s", "theta_hat", "theta_alt", *POSITIVE, *INSTANCE_KEYS)
_SPELLINGS = {"lambda": "lam", "λ": "lam", "epsilon": "eps", "ε": "eps", "σ": "sigma", "δ": "delta"}
_OPTIONS = ("loss_scale", "penalty_scale", "assume", "let", "noise")


@dataclass(frozen=True)
class Instance:
    design: Design
    theta_star: Vector
    eps: Vector
    scalars: Mapping[str, fmpq]  # lam and the others, but not those that an equality makes irrational
    vectors: Mapping[str, Vector] = field(default_factory=dict)
    j: int = 0
    law: str = "rademacher"
    sets: Mapping[str, frozenset[int]] = field(default_factory=dict)
    # The evidence: none of it is believed before it is checked.
    solutions: Mapping[str, Solution] = field(default_factory=dict)  # as in Minimisers
    multipliers: Mapping[str, Sequence[Vector]] = field(default_factory=dict)
    witnesses: tuple[Minimisers, ...] = ()  # further minimisers, for some(...)
    outcomes: Mapping[Noise, Minimisers] = field(default_factory=dict)  # by noise vector, for prob and expectation
    certificates: Mapping[str, Certificate] = field(default_factory=dict)

    def to_json(self, statement: Statement) -> dict[str, Any]:
        design = self.design
        data: dict[str, Any] = {"X": _plain(design.rows)}
        for kind, key in (("n", "row_counts"), ("d", "column_counts")):
            if kind in design.repeats:
                data[key] = list(design.counts[kind])
        given = {"theta_star": self.theta_star, "eps": self.eps}
        given |= {label: self.scalars[label] for label in statement.free_scalars if label in self.scalars}
        data |= _plain(given | {label: self.vectors[label] for label, _ in statement.free_vectors})
        data |= {label: sorted(self.sets[label]) for label in statement.free_sets}
        data |= _written(Minimisers(self.solutions, self.multipliers), statement)
        optional = {
            "law": statement.probabilistic and self.law,
            "outcomes": [{"eps": _plain(eps)} | _written(chosen, statement) for eps, chosen in self.outcomes.items()],
            "witnesses": [_written(chosen, statement) for chosen in self.witnesses],
            "certificates": _plain(dict(self.certificates)),
        }
        data |= {key: value for key, value in optional.items() if value}
        return data | ({"j": self.j} if "j" in statement.names else {})


def _plain(value: Any) -> Any:
    if isinstance(value, Solution):
        return _plain(vars(value) if value.per_mu else value.at_zero)
    if isinstance(value, Certificate):
        return _plain({key: part for key, part in vars(value).items() if part})
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    return [_plain(part) for part in value] if isinstance(value, list | tuple) else str(value)


def _written(chosen: Minimisers, statement: Statement) -> dict[str, Any]:
    numbers = {label for label, kind in statement.declared if kind == "number"}
    data = {label: _plain(x.at_zero[0] if label in numbers else x) for label, x in chosen.solutions.items()}
    return data | ({"multipliers": _plain(dict(chosen.multipliers))} if chosen.multipliers else {})


def _recognised(data: dict[str, Any], known: Sequence[str], statement: Statement) -> dict[str, Any]:
    """The same entries under the names that they stand for. A key that has no meaning is refused, never ignored."""
    found: dict[str, Any] = {}
    for key, value in data.items():
        folded = _SPELLINGS.get(key.strip().lower(), key.strip().lower())
        exact = key in known or key in WORDS or key in statement.abbreviations
        matches = [word for word in dict.fromkeys(known) if (word == key if exact else word.lower() == folded)]
        if len(matches) != 1:
            raise BadInput(f"the key {key!r} {_unknown(key, known, statement)}")
        if matches[0] in found:
            raise BadInput(f"{matches[0]} is given twice, the second time as {key!r}")
        found[matches[0]] = value
    return found


def _unknown(key: str, known: Sequence[str], statement: Statement) -> str:
    if key.lower() in _OPTIONS:
        return f"belongs to the claim, not to an instance; give --{key.lower().replace('_', '-')}"
    if key in WORDS or key in statement.abbreviations:
        return "is computed from the instance, and cannot be given"
    close = difflib.get_close_matches(key, known, n=1) or difflib.get_close_matches(key.lower(), known, n=1)
    guess = f"did you mean {close[0]}? " if close else ""
    return f"is unknown; {guess}Remove it, or if it is a name of your own, declare it"


def _minimisers(data: dict[str, Any], design: Design, statement: Statement) -> Minimisers:
    solutions = {}
    for estimator in statement.estimators:
        for variable in estimator.variables:
            label, value = variable.label, data.get(variable.label)
            length = 1 if variable.kind == "number" else len(design.counts[variable.kind])
            if isinstance(value, dict) and estimator.mu is not None:
                parts = (vector(value.get(part), length, f"{label}.{part}") for part in ("at_zero", "per_mu"))
                solutions[label] = Solution(*parts)
            elif value is not None:
                solutions[label] = Solution(vector(value, length, label))
    multipliers = {
        label: tuple(vector(each, None, f"a multiplier of {label}") for each in typed(lists, list, "multipliers"))
        for label, lists in typed(data.get("multipliers", {}), dict, "multipliers").items()
    }
    return Minimisers(solutions, multipliers)


def _choices(data: dict[str, Any], key: str, statement: Statement) -> list[dict[str, Any]]:
    """The objects in a list of outcomes or witnesses. A bare vector is a value of theta_hat."""
    known = ["eps", "multipliers", *(label for estimator in statement.estimators for label in estimator.labels)]
    listed = ({"theta_hat": each} if isinstance(each, list) else each for each in typed(data.get(key, []), list, key))
    return [_recognised(typed(each, dict, f"each of the {key}"), known, statement) for each in listed]


def _certificate_key(key: str) -> str:
    """Format 1 spelled alpha as the formula did, as in re(0.5)."""
    if re.fullmatch(r"(re|compat)\([^,]*\)", key) and (alpha := literal(parse(key, kind="number").args[0])) is not None:
        return curvature.key(key.partition("(")[0], alpha, None)
    return key


def _certificates(data: Any, n: int, d: int) -> dict[str, Certificate]:
    found = {}
    for key, value in typed(data, dict, "certificates").items():
        direction = vector(typed(value, dict, key).get("direction"), d, f"{key}.direction")
        duals = [vector(y, n, f"{key}.duals") for y in typed(value.get("duals", []), list, f"{key}.duals")]
        shifts = [matrix(rows, f"{key}.shifts") for rows in typed(value.get("shifts", []), list, f"{key}.shifts")]
        if any((len(shift), len(shift[0])) != (d, d) for shift in shifts):
            raise BadInput(f"{key}.shifts must be {d} by {d}")
        found[_certificate_key(key)] = Certificate(
            direction, rational(value.get("bound", 0), f"{key}.bound"), duals, shifts
        )
    return found


def _noise(data: dict[str, Any], design: Design, theta_star: Vector, law: str) -> Noise:
    if "Y" not in data and "eps" not in data:
        if law != GAUSSIAN:
            raise BadInput("eps is missing; give the noise eps, or the response Y")
        return (ZERO,) * design.n
    if "Y" not in data:
        return vector(data["eps"], design.n, "eps")
    eps = tuple(map(sub, vector(data["Y"], design.n, "Y"), design.times(theta_star)))
    if "eps" in data and vector(data["eps"], design.n, "eps") != eps:
        raise BadInput("Y is not exactly X @ theta_star + eps; give only one of Y and eps")
    return eps


def _columns(value: Any, d: int, label: str) -> frozenset[int]:
    listed = integers(vector(value, None, label), 0, d - 1, f"{label} must list columns of X")
    if len({*listed}) < len(listed):
        raise BadInput(f"{label} lists a column twice; a set is a list of columns from 0, not a mask")
    return frozenset(listed)


def _law(data: dict[str, Any], statement: Statement) -> str:
    law = data.get(
        "law", GAUSSIAN if statement.noise == GAUSSIAN else None if statement.probabilistic else "rademacher"
    )
    if not isinstance(law, str) or law.lower() not in LAWS:
        raise BadInput(f"law must be one of {', '.join(LAWS)}")
    return law.lower() if statement.probabilistic else "rademacher"


def _terms(expr: Expr, design: Design, indices: frozenset[str] | None = None) -> int:
    """How many terms the loops have. One that names no outer index runs once, wherever it stands."""
    if expr.op not in BINDERS:
        return max((_terms(arg, design, indices) for arg in expr.args), default=1)
    if indices is not None and expr.names.isdisjoint(indices):
        return 1
    length = design.n if expr.index.kind == "row" else design.d
    return length * max(_terms(arg, design, (indices or frozenset()) | {expr.label}) for arg in expr.args)


def _require_sizes(data: dict[str, Any], design: Design, theta_star: Vector, statement: Statement) -> None:
    loops = {node for term in statement.terms for node in term.walk() if node.op in BINDERS}
    if any(_terms(loop, design) > MAX_TERMS for loop in loops):
        raise BadInput(f"the formula's nested loops have more than {MAX_TERMS:,} terms here, which is the limit")
    sizes = {"n": design.size("n"), "d": design.size("d"), "s": design.total("d", map(bool, theta_star))}
    for label, size in sizes.items():
        if label in data and scalar(data[label], label) != size:
            raise BadInput(f"{label} is given as {data[label]}, but X and theta_star make it {size}")


def read_instance(data: Any, statement: Statement) -> Instance:
    given = typed(data, dict, "an instance")
    data = _recognised(given, [*_ALWAYS, *dict(statement.declared)], statement)
    design = read_design(data.get("X"), data.get("row_counts"), data.get("column_counts"))
    n, d, law = design.n, design.d, _law(data, statement)
    free = [*statement.free_scalars, *dict(statement.free_vectors), *statement.free_sets, *statement.names & {"j"}]
    for label in ("theta_star", *free):
        if label not in data and label not in statement.definitions:
            advice = "for real data, give zeros" if label == "theta_star" else f"the keys here are {', '.join(given)}"
            raise BadInput(f"{label} is missing; {advice}")
    theta_star = vector(data["theta_star"], d, "theta_star", MAX_DIGITS)
    _require_sizes(data, design, theta_star, statement)
    chosen = _minimisers(data, design, statement)
    return Instance(
        design,
        theta_star,
        _noise(data, design, theta_star, law),
        scalars={label: scalar(data[label], label) for label in statement.free_scalars if label in data},
        vectors={label: vector(data[label], n if kind == "n" else d, label) for label, kind in statement.free_vectors},
        j=integers((scalar(data.get("j", 0), "j"),), 0, d - 1, "j must be a column of X")[0],
        law=law,
        sets={label: _columns(data[label], d, label) for label in statement.free_sets},
        solutions=chosen.solutions,
        multipliers=chosen.multipliers,
        witnesses=tuple(_minimisers(each, design, statement) for each in _choices(data, "witnesses", statement)),
        outcomes={
            vector(each.get("eps"), n, "an outcome's eps"): _minimisers(each, design, statement)
            for each in _choices(data, "outcomes", statement)
        },
        certificates=_certificates(data.get("certificates", {}), n, d),
    )
