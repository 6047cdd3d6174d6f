"""Text, formulas and instances as Markdown that GitHub renders."""

import re
from fractions import Fraction
from itertools import pairwise
from typing import Any

from claims.kernel.terms import COMPARISONS, Expr, name
from claims.report.plain import is_large
from claims.report.record import Record
from claims.syntax.latex import latex
from claims.syntax.parse import parse
from claims.syntax.statement import Statement
from claims.syntax.text import text

# GitHub charges a formula 1, and 1 for each opening brace. It renders none that costs over 100, nor any after 2000.
FORMULA_LIMIT, PAGE_LIMIT = 100, 1950
CELL_WIDTH = 15  # symbols that fit into a cell of the errata

_SYMBOLS = {
    "theta_star": "θ\\*",
    "theta_hat": "θ̂",
    "theta_alt": "θ̃",
    "eps": "ε",
    "lam": "λ",
    "sigma": "σ",
    "delta": "δ",
    "kappa": "κ",
}
_DOTS = name("…")


def escape(words: str) -> str:
    """Text that Markdown, HTML and GitHub's mathematics all leave alone, on one line."""
    plain = re.sub(r"[\\`*_\[\]|~#]|^[-+=]", r"\\\g<0>", " ".join(words.split()))
    plain = re.sub(r"^(\d+)([.)])", r"\1\\\2", plain).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return plain.replace("$", "<span>$</span>")  # GitHub looks for $ after it has undone backslashes and entities


def expression(record: Record, source: str | None = None) -> Expr:
    """A formula in the record's setting; by default what the record claims."""
    declared = dict(Statement.from_json(record).declared)
    expr = parse(source or record["formula"], tuple(({"c": "number"} | declared).items()), None)
    return expr.args[0] if record.get("existence") and source is None else expr


def _width(expr: Expr) -> int:
    widths = list(map(_width, expr.args))
    if expr.op in ("/", "**"):
        return max(widths) if expr.op == "/" else widths[0]
    return sum(widths) + {"*": 0, "name": 1, "number": 1, "on": -1, "@": 0}.get(expr.op, 2)


def excerpts(printed: Expr, corrected: Expr) -> tuple[Expr, Expr]:
    """The two formulas; where they are very wide, with dots for a wide side that they share."""
    if printed.op not in COMPARISONS or corrected.op not in COMPARISONS or _width(printed) <= 3 * CELL_WIDTH:
        return printed, corrected
    shared = {a: _DOTS for a, b in zip(printed.args, corrected.args, strict=True) if a is b and _width(a) > CELL_WIDTH}
    first, second = (form.with_args(*(shared.get(side, side) for side in form.args)) for form in (printed, corrected))
    return first, second


def _pieces(expr: Expr, source: str) -> list[str]:
    """A wide formula in parts, cut before a relation or a sign, since one piece of mathematics cannot wrap."""
    if expr.op not in (*COMPARISONS, "+", "-") or _width(expr) <= CELL_WIDTH:
        return [source]
    left, right = map(latex, expr.args)
    if not (source.startswith(left) and source.endswith(right)):
        return [source]
    first, *rest = _pieces(expr.args[1], right)
    return [*_pieces(expr.args[0], left), source[len(left) + 1 : -len(right)] + first, *rest]


class Page:
    """Typesets formulas while GitHub's allowance for the page lasts, and writes them as code after that."""

    def __init__(self) -> None:
        self.left = PAGE_LIMIT

    def _afford(self, *sources: str) -> bool:
        costs = [1 + source.count("{") for source in sources]
        if affordable := max(costs) <= FORMULA_LIMIT and sum(costs) <= self.left:
            self.left -= sum(costs)
        return affordable

    def inline(self, expr: Expr) -> str:
        pieces = [piece.replace("…", r"\ldots") for piece in _pieces(expr, latex(expr))]
        return " ".join(f"$`{piece}`$" for piece in pieces) if self._afford(*pieces) else f"`{text(expr)}`"

    def display(self, expr: Expr) -> str:
        return f"```math\n{latex(expr)}\n```" if self._afford(latex(expr)) else f"```text\n{text(expr)}\n```"


def number(spelled: str) -> str:
    """A rational, a root or an enclosure, with its relation in front. One too long to read is rounded, and says so."""
    if spelled[0] == "[":
        low, high = map(float, spelled[1:-1].split(","))
        return f"≈ {(low + high) / 2:.4g}" if high - low <= 1e-3 * abs(high) else f"from {low:.4g} to {high:.4g}"
    if root := re.fullmatch(r"(-?)sqrt\((.*)\)", spelled):
        return f"= {root[1]}√({root[2]})" if len(spelled) <= 24 else f"≈ {root[1]}{_float(root[2]) ** 0.5:.6g}"
    return f"= {spelled}" if len(spelled) <= 16 else f"≈ {_float(spelled):.6g}"


def _float(spelled: str) -> float:
    return float(max(min(Fraction(spelled), Fraction(10**308)), -Fraction(10**308)))


def constant(spelled: str | None) -> str:
    if spelled is None:
        return "none"
    value = Fraction(spelled)
    digits = int(abs(value) * 1000)
    cut = "…" * (digits != abs(value) * 1000)
    return (
        spelled
        if value.denominator <= 16 or digits < 10
        else f"{'-' * (value < 0)}{digits // 1000}.{digits % 1000:03}{cut}"
    )


def _vector(values: Any) -> str:
    if isinstance(values, dict):
        return f"{_vector(values['at_zero'])} + μ · {_vector(values['per_mu'])}"
    if len(values) > 4 and len(set(values)) == 1:
        return f"({values[0]}, …, {values[0]})"
    return f"({', '.join(values)})" if len(values) > 1 else str(values[0])


def _design(rows: list[list[str]]) -> str:
    if len(rows) > 4 and all(a == b for a, b in pairwise(rows)):
        return f"{len(rows)} rows of {_vector(rows[0])}"
    identity = [[rows[0][0] if i == j else "0" for j in range(len(rows))] for i in range(len(rows))]
    if len(rows) > 2 and rows == identity:
        return f"{'' if rows[0][0] == '1' else rows[0][0] + ' · '}I<sub>{len(rows)}</sub>"
    return rows[0][0] if rows == [rows[0][:1]] else "\\[" + "; ".join(", ".join(row) for row in rows) + "\\]"


def instance(described: Record, key: str = "counterexample", omit: str = "") -> str:
    """Every number exactly, and as text, which wraps and costs no formula."""
    data = described[key]
    if is_large(data):
        return f"an instance with n = {len(data['X'])} and d = {len(data['X'][0])}, stored in `audit.json`"
    parts = [f"X = {_design(data['X'])}"]
    for label, value in data.items():
        if label == "law":
            parts += [f"{value} noise"] * (set(data["eps"]) != {"0"})
        elif label not in (omit, "X", "outcomes", "witnesses", "certificates"):
            parts.append(
                f"{_SYMBOLS.get(label) or escape(label)} = {value if isinstance(value, str | int) else _vector(value)}"
            )
    derived = ((term, x) for term, x in described.get("values", {}).items() if term not in data)
    parts += [f"{_SYMBOLS.get(term) or escape(term)} {number(x)}" for term, x in derived if not term.startswith("col_")]
    return ", ".join(part.replace(" = ", "\u00a0=\u00a0") for part in parts)


def sides(described: Record) -> str:
    both = described.get("sides")
    return (
        ", ".join(f"{side} {number(both[side])}".replace(" ", "\u00a0") for side in ("left", "right")) if both else ""
    )
