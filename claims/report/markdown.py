"""REPORT.md and the pages under report/, as a function of audit.json alone."""

import re
from bisect import bisect
from collections import Counter
from fractions import Fraction
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from claims.audit.records import Audit, Case, Constant, Finding, Outcome, Stated
from claims.core.model import PARAMETER
from claims.core.sorts import NUMBER
from claims.core.terms import Expr
from claims.prove.present.explain import FIRST_ORDER
from claims.report import shown, summary, typeset
from claims.report.layout import INDEX, Layout
from claims.report.rates import family_sentences
from claims.report.visible import visible
from claims.syntax.read.parse import parse
from claims.syntax.statement import Statement

MARK = "<!-- Written by lasso-audit from report/audit.json. Edits are lost at the next run. -->"
LIMIT = 24_500  # bytes of REPORT.md; a proof that would pass it is left to its claim's page

_USUAL_SCALES = Statement("n > 0").scales
_GLOSSARY = {
    "kappa": "κ is the restricted eigenvalue on S, with cone constant 3",
    "c_min": "c<sub>min</sub> is the least eigenvalue of XᵀX/n",
    "c_max": "c<sub>max</sub> is the greatest eigenvalue of XᵀX/n",
    "col_min": "col<sub>min</sub> is the least ‖Xⱼ‖₂/√n",
    "col_max": "col<sub>max</sub> is the greatest ‖Xⱼ‖₂/√n",
}


def _objective(stated: Stated) -> Expr:
    statement = stated.statement
    loss = "" if statement.loss_scale == "1" else f"({statement.loss_scale}) * "
    penalty = "" if statement.penalty_scale == "1" else f"({statement.penalty_scale}) * "
    return parse(f"{loss}norm2(Y - X @ theta)**2 + {penalty}lam * norm1(theta)", (("theta", PARAMETER),), NUMBER)


def _claimed(stated: Stated) -> Expr:
    conclusion = stated.statement.conclusion
    existence = isinstance(stated, Finding) and stated.existence and conclusion.op == "not"
    return conclusion.args[0] if existence else conclusion


def _label(finding: Finding) -> str:
    words = [typeset.escape(finding.title or finding.chain or finding.corrects or finding.id)]
    if finding.link:
        words.append(f"link {finding.link}")
    return ", ".join(words) + (" as corrected" if finding.corrects else "")


def _role(weaker: Outcome) -> str:
    """What became of a theorem without one hypothesis."""
    kinds = {"refuted": "False without", "proved": "Proved without"}
    return kinds.get(weaker.verdict, "Undefined without" if weaker.missing else "Undecided without")


def _improved(best: Constant | None) -> bool:
    return bool(best and best.proved and best.stated and Fraction(best.proved) != Fraction(best.stated))


def _uses_first_order(stated: Stated | None) -> bool:
    lines = stated.proof["lines"] if stated and stated.proof else ()
    return any(use["fact"] == FIRST_ORDER for line in lines for use in line.get("using", ()))


def _shown_case(case: Case, stated: Stated) -> str:
    first = ": ".join(filter(None, [typeset.instance(case), typeset.sides(case, stated)]))
    family = typeset.escape(" ".join(family_sentences(case, stated))).removesuffix(".")
    return f"{first}. {family}" if family else first


@cache
def _environment() -> Environment:
    loader = PackageLoader("claims.report")
    environment = Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {
        "objective": _objective,
        "claimed": _claimed,
        "label": _label,
        "role": _role,
        "improved": _improved,
        "case": _shown_case,
        "reading": shown.reading,
        "text": typeset.escape,
        "cell": typeset.cell,
        "excerpts": typeset.excerpts,
        "constant": typeset.constant,
        "instance": typeset.instance,
        "why_open": summary.why_open,
        "scaling_remark": summary.scaling_remark,
    }
    return environment


def _render(template: str, audit: Audit, layout: Layout, folder: str = "", **values: object) -> str:
    """`folder` is the way from the page to report/."""

    def link(finding: Finding) -> str:
        return f"[{_label(finding)}]({folder}{layout.address(finding)})"

    page = _environment().get_template(f"{template}.md.jinja")
    written = page.render(audit=audit, layout=layout, link=link, math=typeset.Page(), **values)
    return re.sub(r"\n{3,}", "\n\n", f"{MARK}\n{visible(written)}").strip() + "\n"


def _first_page(audit: Audit, layout: Layout) -> str:
    theorems = layout.theorems()
    first_order = [f for f in audit.claims if any(map(_uses_first_order, (f, f.constant, *(f.repairs or ()))))]
    names = frozenset().union(*(finding.statement.names for finding in audit.claims))

    def with_proofs(count: int) -> str:
        return _render(
            "report",
            audit,
            layout,
            "report/",
            counts=Counter(finding.status for finding in audit.claims),
            objectives=list(dict.fromkeys(_objective(f) for f in audit.claims if f.statement.uses_model)),
            glossary=[words for label, words in _GLOSSARY.items() if label in names],
            theorems=theorems,
            first_order=first_order,
            usual_lasso=any(f.statement.scales == _USUAL_SCALES and "Delta" in f.statement.names for f in first_order),
            written_out={finding.id for finding in ranked[:count]},
            constants=summary.constants(audit),
            graph=summary.has_graph(audit),
        )

    # A better constant is news, so its proof is the last to go.
    ranked = sorted(theorems, key=lambda f: (f.ours, not _improved(f.constant), len(f.steps or ())))
    too_many = bisect(range(len(ranked) + 1), LIMIT, key=lambda count: len(with_proofs(count).encode()))
    return with_proofs(max(too_many - 1, 0))


def pages(audit: Audit) -> dict[str, str]:
    """Each page, by its path from the report's folder."""
    layout = Layout(audit)
    written = {"REPORT.md": _first_page(audit, layout), f"report/{INDEX}.md": _render("index", audit, layout)}
    for name, findings in layout.pages().items():
        written[f"report/{name}.md"] = _render("evidence", audit, layout, findings=findings)
    return written
