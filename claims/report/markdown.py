"""REPORT.md, as a function of audit.json alone."""

import re
from collections import Counter

from jinja2 import Environment, PackageLoader, StrictUndefined

from claims.kernel.laws import LAWS
from claims.kernel.terms import Expr
from claims.report import record as records
from claims.report import typeset
from claims.report.record import Record
from claims.syntax.parse import parse
from claims.syntax.statement import Statement

MARK = "<!-- Written by lasso-audit from report/audit.json. Edits are lost at the next run. -->"


def objective(record: Record) -> Expr:
    statement = Statement.from_json(record)
    loss = "" if statement.loss_scale == "1" else f"({statement.loss_scale}) * "
    penalty = "" if statement.penalty_scale == "1" else f"({statement.penalty_scale}) * "
    return parse(f"{loss}norm2(Y - X @ theta)**2 + {penalty}lam * norm1(theta)", (("theta", "d"),), "number")


def anchor(record: Record) -> str:
    return "claim-" + re.sub(r"[^a-z0-9-]", lambda match: f"_{ord(match[0]):x}", record["id"])


def label(record: Record) -> str:
    title = record.get("title") or record.get("chain") or record.get("corrects") or record["id"]
    suffix = (f", link {record['link']}" if "link" in record else "") + (", corrected" if "corrects" in record else "")
    return typeset.escape(title) + suffix


def role(weaker: Record) -> str:
    """What became of a theorem without one hypothesis."""
    kinds = {"refuted": "False without", "proved": "Proved without"}
    return kinds.get(weaker["verdict"], "Undefined without" if weaker.get("missing") else "Undecided without")


def constants(audit: Record) -> list[Record]:
    return [record for record in audit["claims"] if "constant" in record]


def has_graph(audit: Record) -> bool:
    return any("chain" in record or "uses" in record for record in audit["claims"])


def render(audit: Record) -> str:
    loader, page = PackageLoader("claims.report", "."), typeset.Page()
    environment = Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    filters = (
        *(objective, anchor, label, role, page.inline, page.display),
        *(typeset.escape, typeset.expression, typeset.excerpts, typeset.constant, typeset.instance, typeset.sides),
        *(records.status, records.expectation, records.why_open, records.scaling_remark),
    )
    environment.filters.update({function.__name__: function for function in filters})
    claims, broken = audit["claims"], records.broken_chains(audit["claims"])
    corrections = {record["corrects"]: record for record in claims if "corrects" in record}
    refuted = [record for record in claims if records.status(record) == "refuted"]
    # A chain's note stands once: at its first broken link, or else at its first.
    noted = [r for r in claims if "note" in r and r.get("link", 1) == broken.get(r.get("chain"), {"link": 1})["link"]]
    roles = {role(weaker) for record in claims for weaker in record.get("without", ())}
    written = environment.get_template("report.md.jinja").render(
        audit | {"mark": MARK, "laws": LAWS, "by_id": {record["id"]: record for record in claims}},
        counts=Counter(map(records.status, claims)),
        corrections=corrections,
        errata=[record for record in refuted if "variant_of" not in record],
        variants=[record for record in refuted if "variant_of" in record],
        weaker=[record for record in claims if record["id"] in corrections and record["verdict"] != "refuted"],
        unexpected=[r for r in claims if not records.as_expected(r) and ("expect" in r or r not in refuted)],
        noted=noted,
        broken=broken,
        short=records.short_chains(claims),
        roles=[
            word
            for word in ("False without", "Undefined without", "Proved without", "Undecided without")
            if word in roles
        ],
        constants=constants(audit),
        graph=has_graph(audit),
        objectives=list(dict.fromkeys(map(objective, claims))),
        used_laws=[law for law in LAWS if f"'law': '{law}'" in repr(claims)],
    )
    return re.sub(r"\n{3,}", "\n\n", written).strip() + "\n"
