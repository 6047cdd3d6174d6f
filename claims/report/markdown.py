"""REPORT.md, as a function of audit.json alone."""

import re
from collections import Counter
from fractions import Fraction
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from claims.certify.laws import LAWS
from claims.language.expr import Expr, name
from claims.language.latex import latex
from claims.language.parse import parse
from claims.language.statement import LOSS_SCALE, PENALTY_SCALE, Statement
from claims.report import record as records
from claims.report.plain import is_large
from claims.report.record import Record

MARK = "<!-- Written by lasso-audit from report/audit.json. Edits are lost at the next run. -->"


def escape(text: str) -> str:
    """Text that Markdown, HTML and GitHub's mathematics all leave alone, on one line."""
    plain = re.sub(r"[\\`*_\[\]|~#!]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]", r"\\\g<0>", " ".join(text.split()))
    plain = plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return plain.replace("$", "<span>$</span>")  # GitHub looks for $ after it has undone backslashes and entities


def math(source: str) -> str:
    return f"$`{source}`$"


def _expr(record: Record, source: str | None = None) -> Expr:
    declared = Statement.from_json(record).declared
    return parse(source or record["formula"], (*declared, *([] if "c" in dict(declared) else [("c", "number")])), None)


def formula(record: Record, source: str | None = None) -> str:
    expr = _expr(record, source)
    return latex(expr.args[0] if record.get("existence") and source is None else expr)


def number(spelled: str) -> str:
    """LaTeX for a rational, a root or an enclosure. One that is too long to read is rounded, and says so."""
    if spelled[0] == "[":
        low, high = map(float, spelled[1:-1].split(","))
        return (
            rf"\approx {_float((low + high) / 2)}"
            if high - low <= 1e-3 * abs(high)
            else f"[{_float(low)}, {_float(high)}]"
        )
    if root := re.fullmatch(r"(-?)sqrt\((.*)\)", spelled):
        return rf"{root[1]}\sqrt{{{number(root[2])}}}"
    value = Fraction(spelled)
    if value.denominator > 100 and 10**6 % value.denominator == 0 and abs(value) < 10**6:
        return f"{float(value):.6f}".rstrip("0")
    return spelled if len(spelled) <= 16 else rf"\approx {_float(float(value))}"


def _float(x: float) -> str:
    return re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", f"{x:.4g}")


def _is(symbol: str, spelled: str) -> str:
    shown = number(spelled)
    relation = "" if shown.startswith(r"\approx") else r"\in " if shown[0] == "[" else "= "
    return f"{symbol} {relation}{shown}"


def _vector(values: Any) -> str:
    if isinstance(values, dict):
        return rf"{_vector(values['at_zero'])} + \mu {_vector(values['per_mu'])}"
    return f"({', '.join(map(number, values))})" if len(values) > 1 else number(values[0])


def _design(rows: list[list[str]]) -> str:
    """By columns, on one line: a matrix environment would need & and line breaks, which a table cell garbles."""
    if len(rows) == len(rows[0]) > 2 and all(
        x == (rows[0][0] if i == j else "0") for i, row in enumerate(rows) for j, x in enumerate(row)
    ):
        return f"X = {'' if rows[0][0] == '1' else number(rows[0][0])} I_{{{len(rows)}}}"
    columns = [_vector(column) for column in zip(*rows, strict=True)]
    return (
        f"X = {columns[0]}" if len(columns) == 1 else "`$, $`".join(f"X_{{{j}}} = {c}" for j, c in enumerate(columns))
    )


def instance(described: Record, record: Record, key: str = "counterexample") -> str:
    data, parts = described[key], []
    if is_large(data):
        return f"an instance with n = {len(data['X'])} and d = {len(data['X'][0])}, in `audit.json`"
    for label, value in data.items():
        if label == "X":
            parts.append(math(_design(value)))
        elif label == "law":
            parts.append(f"noise law *{value}*")
        elif label not in ("outcomes", "witnesses", "certificates"):
            symbol = latex(name(label))
            parts.append(
                math(_is(symbol, str(value)) if isinstance(value, str | int) else f"{symbol} = {_vector(value)}")
            )
    parts += [
        math(_is(formula(record, term), x)) for term, x in described.get("values", {}).items() if term not in data
    ]
    return ", ".join(parts)


def sides(described: Record) -> str:
    both = described.get("sides")
    return ", ".join(math(_is(rf"\text{{{side}}}", both[side])) for side in ("left", "right")) if both else ""


def objective(record: Record) -> str:
    loss, penalty = record.get("loss_scale", LOSS_SCALE), record.get("penalty_scale", PENALTY_SCALE)
    factors = [
        "" if source == "1" else latex(parse(f"({source}) * lam", kind="number"))[:-7] for source in (loss, penalty)
    ]
    return rf"{factors[0]}\lVert Y - X\theta \rVert_2^2 + {factors[1]}\lambda \lVert \theta \rVert_1"


def anchor(record: Record) -> str:
    return "claim-" + re.sub(r"[^a-z0-9-]", lambda match: f"_{ord(match[0]):x}", record["id"])


def label(record: Record) -> str:
    title = record.get("title") or record.get("chain") or record.get("corrects") or record["id"]
    suffix = (f", link {record['link']}" if "link" in record else "") + (", corrected" if "corrects" in record else "")
    return escape(title) + suffix


def constants(audit: Record) -> list[Record]:
    return [record for record in audit["claims"] if "constant" in record]


def has_graph(audit: Record) -> bool:
    return any("chain" in record or "uses" in record for record in audit["claims"])


def render(audit: Record) -> str:
    environment = Environment(
        loader=PackageLoader("claims.report", "."), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    helpers = (escape, math, formula, number, instance, sides, objective, anchor, label)
    readers = (records.status, records.as_expected, records.expectation, records.why_open, records.scaling_remark)
    environment.filters.update({function.__name__: function for function in (*helpers, *readers)})
    claims = audit["claims"]
    corrections = {record["corrects"]: record for record in claims if "corrects" in record}
    refuted = [record for record in claims if records.status(record) == "refuted"]
    text = environment.get_template("report.md.jinja").render(
        audit | {"mark": MARK, "laws": LAWS, "by_id": {record["id"]: record for record in claims}},
        counts=Counter(map(records.status, claims)),
        corrections=corrections,
        errata=[record for record in refuted if "variant_of" not in record],
        variants=[record for record in refuted if "variant_of" in record],
        weaker=[record for record in claims if record["id"] in corrections and record["verdict"] != "refuted"],
        unexpected=[record for record in claims if not records.as_expected(record)],
        broken=records.broken_chains(claims),
        constants=constants(audit),
        graph=has_graph(audit),
        objectives=list(dict.fromkeys(map(objective, claims))),
    )
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"
