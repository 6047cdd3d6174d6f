"""`report --html`: REPORT.md and the pages under report/, as one page."""

import re
from collections import Counter
from typing import NamedTuple

from markupsafe import Markup

from claims.audit.records import Audit, Finding
from claims.report import figures, markdown
from claims.report.html import page, prose
from claims.report.layout import INDEX, Layout

# A user's text is escaped and on one line, so it cannot pass for either of these.
_SECTION = re.compile(r"^## (.*)$", re.MULTILINE)
_CLAIM = re.compile(r'^<a id=".*"></a>\n\n## (.*): [a-z ]+$', re.MULTILINE)


class _Claim(NamedTuple):
    finding: Finding
    anchor: str
    label: Markup
    evidence: Markup


class _Group(NamedTuple):
    """What one page under report/ holds."""

    anchor: str
    title: Markup
    opening: Markup
    claims: list[_Claim]


def _parts(text: str) -> tuple[str, str]:
    """A page's title and its body, without the sentence that says which report it is a part of."""
    title, _, body = text.removeprefix(markdown.MARK).strip().partition("\n")
    body = re.sub(r"\A\s*Part of the \[.*?\]\(\.\./REPORT\.md\)(; see \[.*?\]\(.*?\))?\.", "", body)
    return title.removeprefix("# "), body


def _group(name: str, text: str, findings: list[Finding], layout: Layout) -> _Group:
    title, body = _parts(text)
    opening, *rest = _CLAIM.split(body)
    claims = [
        _Claim(finding, layout.anchors[finding.id], prose.inline(label), prose.blocks(evidence))
        for finding, label, evidence in zip(findings, rest[::2], rest[1::2], strict=True)
    ]
    return _Group(prose.page_anchor(name), prose.inline(title), prose.blocks(opening), claims)


def audit_page(audit: Audit) -> str:
    layout, pages = Layout(audit), markdown.pages(audit)
    first, index = _parts(pages["REPORT.md"])[1], _parts(pages[f"report/{INDEX}.md"])[1]
    # Both have a section on the best constants, and the first page keeps the name.
    index = index.replace("\n## ", "\n### ")
    first = re.sub(rf"\({re.escape(f'report/{INDEX}.md')}#.*?\)", f"(report/{INDEX}.md)", first)
    return page.render(
        __package__,
        "audit.html.jinja",
        title=f"Audit of {audit.title}",
        counts=Counter(finding.status for finding in audit.claims),
        sections={prose.section_anchor(title): title for title in _SECTION.findall(first)},
        first=prose.blocks(first, figures.figures(audit)),
        index=prose.blocks(index),
        index_anchor=prose.page_anchor(INDEX),
        groups=[_group(name, pages[f"report/{name}.md"], found, layout) for name, found in layout.pages().items()],
    )
