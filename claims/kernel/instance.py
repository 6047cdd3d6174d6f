"""One problem with its evidence, and its JSON form."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from operator import sub
from pathlib import Path
from typing import Any

from flint import fmpq

from claims.kernel.curvature import Certificate
from claims.kernel.design import Design, Vector, times
from claims.kernel.errors import BadInput
from claims.kernel.lasso import Solution
from claims.kernel.laws import LAWS
from claims.kernel.terms import BINDERS, Expr
from claims.syntax.statement import Statement

MAX_ROWS, MAX_COLUMNS, MAX_DIGITS, MAX_BYTES = 500, 2000, 2000, 50_000_000
MAX_TERMS = 300_000

_NUMBER = re.compile(r"[-+]?(\d+/\d+|(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?)")


@dataclass(frozen=True)
class Instance:
    design: Design
    theta_star: Vector
    eps: Vector
    scalars: Mapping[str, fmpq]  # lam and the others, but not those that an equality makes irrational
    vectors: Mapping[str, Vector] = field(default_factory=dict)
    j: int = 0
    law: str = "rademacher"
    # The evidence: none of it is believed before it is checked.
    solutions: Mapping[str, Solution] = field(default_factory=dict)  # theta_hat and theta_alt
    witnesses: tuple[Solution, ...] = ()  # further minimisers, for some(...)
    outcomes: Mapping[tuple[fmpq, ...], Solution] = field(default_factory=dict)  # by noise vector, for prob(...)
    certificates: Mapping[str, Certificate] = field(default_factory=dict)

    def to_json(self, statement: Statement) -> dict[str, Any]:
        data: dict[str, Any] = {"X": self.design.rows, "theta_star": self.theta_star, "eps": self.eps}
        data |= {label: self.scalars[label] for label in statement.free_scalars if label in self.scalars}
        data |= {label: self.vectors[label] for label, _ in statement.free_vectors} | dict(self.solutions)
        optional = {
            "law": statement.probabilistic and self.law,
            "outcomes": [{"eps": eps, "theta_hat": solution} for eps, solution in self.outcomes.items()],
            "witnesses": self.witnesses,
            "certificates": dict(self.certificates),
        }
        plain: dict[str, Any] = _plain(data | {key: value for key, value in optional.items() if value})
        return plain | ({"j": self.j} if "j" in statement.names else {})


def _plain(value: Any) -> Any:
    if isinstance(value, Solution):
        return _plain(vars(value) if value.per_mu else value.at_zero)
    if isinstance(value, Certificate):
        return _plain({key: part for key, part in vars(value).items() if part})
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    return [_plain(part) for part in value] if isinstance(value, list | tuple) else str(value)


def rational(value: Any, where: str) -> fmpq:
    """An integer, a decimal or a fraction, exactly as it prints."""
    typed = re.sub(r"\s*/\s*", "/", str(value).strip()).replace("−", "-")
    if len(typed) > MAX_DIGITS:
        raise BadInput(f"{where} has more than {MAX_DIGITS} digits, which is the limit")
    if typed.lower().lstrip("+-") in ("nan", "inf", "infinity"):
        raise BadInput(f"{where} is {'NaN' if 'nan' in typed.lower() else 'infinite'}; every entry must be finite")
    if not _NUMBER.fullmatch(typed):
        raise BadInput(f"{where} is {value!r}; write an integer, a decimal with a point, or a fraction such as 1/3")
    try:
        return fmpq(*Fraction(typed).as_integer_ratio())
    except ZeroDivisionError:
        raise BadInput(f"{where} is {typed}, which divides by zero") from None


def _typed(value: Any, kind: type, where: str) -> Any:
    if not isinstance(value, kind):
        wanted = "must be a list" if kind is list else "must be a JSON object"
        raise BadInput(f"{where} {'is missing' if value is None else wanted}")
    return value


def vector(value: Any, length: int, where: str) -> tuple[fmpq, ...]:
    if len(_typed(value, list, where)) != length:
        raise BadInput(f"{where} has {len(value)} entries, but the size of X asks for {length}")
    return tuple(rational(entry, f"{where}[{i}]") for i, entry in enumerate(value))


def read_design(rows: Any) -> Design:
    widths = [len(_typed(row, list, f"row {i} of X")) for i, row in enumerate(_typed(rows, list, "X"))]
    if len(set(widths)) > 1:
        odd = next(i for i, width in enumerate(widths) if width != widths[0])
        raise BadInput(f"X is ragged: row 0 has {widths[0]} entries and row {odd} has {widths[odd]}")
    if not widths or not widths[0]:
        raise BadInput("X is empty; it needs at least one row and one column")
    if len(rows) > MAX_ROWS or widths[0] > MAX_COLUMNS:
        raise BadInput(f"X is {len(rows)} by {widths[0]}; the limit is {MAX_ROWS} rows and {MAX_COLUMNS} columns")
    return Design(vector(row, widths[0], f"X[{i}]") for i, row in enumerate(rows))


def _solution(value: Any, d: int, where: str) -> Solution:
    if isinstance(value, dict):
        return Solution(*(vector(value.get(part), d, f"{where}.{part}") for part in ("at_zero", "per_mu")))
    return Solution(vector(value, d, where))


def _certificate(value: Any, n: int, d: int, where: str) -> Certificate:
    direction = vector(_typed(value, dict, where).get("direction"), d, f"{where}.direction")
    duals = [vector(y, n, f"{where}.duals") for y in _typed(value.get("duals", []), list, f"{where}.duals")]
    shifts = [read_design(rows) for rows in _typed(value.get("shifts", []), list, f"{where}.shifts")]
    if any((shift.n, shift.d) != (d, d) for shift in shifts):
        raise BadInput(f"{where}.shifts must be {d} by {d}")
    return Certificate(direction, rational(value.get("bound", 0), f"{where}.bound"), duals, [s.rows for s in shifts])


def _noise(data: dict[str, Any], design: Design, theta_star: Vector) -> tuple[fmpq, ...]:
    if "Y" not in data:
        return vector(data.get("eps"), design.n, "eps")
    eps = tuple(map(sub, vector(data["Y"], design.n, "Y"), times(design.matrix, theta_star)))
    if "eps" in data and vector(data["eps"], design.n, "eps") != eps:
        raise BadInput("Y is not exactly X @ theta_star + eps; give only one of Y and eps")
    return eps


def _terms(expr: Expr, n: int, d: int) -> int:
    own = 1 if expr.op not in BINDERS else n if expr.domain.label == "n" else d
    return own * max((_terms(arg, n, d) for arg in expr.args), default=1)


def read_instance(data: Any, statement: Statement) -> Instance:
    design = read_design(_typed(data, dict, "an instance").get("X"))
    n, d = design.n, design.d
    if max(_terms(part, n, d) for part in statement.parts) > MAX_TERMS:
        raise BadInput(f"the formula's nested loops have more than {MAX_TERMS:,} terms here, which is the limit")
    for label in statement.free_scalars:
        if label not in data and label not in statement.definitions:
            raise BadInput(f"{label} is missing; the keys here are {', '.join(data)}")
    j = rational(data.get("j", 0), "j")
    if "j" in statement.names and ("j" not in data or j.q != 1 or not 0 <= j < d):
        raise BadInput(f"j must be a column of X, from 0 to {d - 1}")
    law = data.get("law", None if statement.probabilistic else "rademacher")
    if law not in list(LAWS):
        raise BadInput(f"law must be one of {', '.join(LAWS)}")
    outcomes = [_typed(o, dict, "an outcome") for o in _typed(data.get("outcomes", []), list, "outcomes")]
    theta_star = vector(data.get("theta_star"), d, "theta_star")
    return Instance(
        design,
        theta_star,
        _noise(data, design, theta_star),
        {label: rational(data[label], label) for label in statement.free_scalars if label in data},
        {label: vector(data.get(label), n if kind == "n" else d, label) for label, kind in statement.free_vectors},
        int(j.p),
        law,
        {key: _solution(data[key], d, key) for key in ("theta_hat", "theta_alt") if data.get(key) is not None},
        tuple(_solution(w, d, "a witness") for w in _typed(data.get("witnesses", []), list, "witnesses")),
        {vector(o.get("eps"), n, "an outcome's eps"): _solution(o.get("theta_hat"), d, "theta_hat") for o in outcomes},
        {k: _certificate(c, n, d, k) for k, c in _typed(data.get("certificates", {}), dict, "certificates").items()},
    )


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key {max(keys, key=keys.count)!r} stands twice")
    return data


def read_json(path: Path) -> Any:
    """A JSON file. Decimals stay text, so that 0.1 is one tenth."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES // 10**6} MB, which is the limit")
        return json.loads(path.read_bytes(), parse_float=str, object_pairs_hook=_no_repeats)
    except OSError as problem:
        raise BadInput(f"{path}: {problem.strerror}") from None
    except json.JSONDecodeError as problem:
        raise BadInput(f'{path} cannot be read as JSON: {problem}. Numbers look like 0.1 or "1/10"') from None
    except (ValueError, RecursionError) as problem:
        raise BadInput(f"{path} cannot be read as JSON: {problem}") from None
