"""The report's two figures. They are written as SVG text, so the same findings give the same bytes on any machine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from html import escape

from claims.audit.records import Audit, Constant, Finding

MARK = "<!-- Written by lasso-audit. Edits are lost at the next run. -->"
NAMES = ("constants.svg", "proofs.svg")

_COLOURS = {"proved": "#1a7f37", "refuted": "#cf222e", "unrefuted": "#9a6700", "vacuous": "#57606a"}
_GREY, _INK = "#8c959f", "#1f2328"
_ROW, _LETTER, _LONGEST = 30, 6.6, 62  # the height of a row, a letter's usual width, and the letters in a name
_BAR, _LINK = 240, 30  # the length of a bar, and the distance between two links


def _svg(width: float, rows: int, shapes: Sequence[str]) -> str:
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{_ROW * (rows + 1)}" '
        'font-family="Helvetica, Arial, sans-serif" font-size="12">'
    )
    arrow = (
        '<defs><marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" orient="auto">'
        f'<path d="M0 0L8 4L0 8z" fill="{_GREY}"/></marker></defs>'
    )
    return "\n".join([MARK, head, arrow, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])


def _text(x: float, y: float, text: str, anchor: str = "start", colour: str = _INK) -> str:
    return f'<text x="{x:.0f}" y="{y + 4:.0f}" text-anchor="{anchor}" fill="{colour}">{escape(text)}</text>'


def _line(path: str, arrow: bool = False) -> str:
    return f'<path d="{path}" fill="none" stroke="{_GREY}"' + (' marker-end="url(#arrow)"/>' if arrow else "/>")


def _name(finding: Finding, fallback: str) -> str:
    title = " ".join("".join(c if c.isprintable() else " " for c in finding.title or fallback).split())
    return title if len(title) <= _LONGEST else title[: _LONGEST - 1] + "…"


def _width(texts: Sequence[str]) -> float:
    return _LETTER * max(map(len, texts), default=0) + 20


def _marker(kind: str, x: float, y: float) -> str:
    if kind == "stated":
        return f'<rect x="{x - 6:.0f}" y="{y - 6:.0f}" width="12" height="12" fill="{_GREY}"/>'
    if kind == "proved":
        return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="5.5" fill="{_COLOURS["proved"]}"/>'
    return f'<path d="M{x - 4:.0f} {y - 4:.0f}l8 8m0 -8l-8 8" stroke="{_INK}" stroke-width="1.5"/>'


def _values(constant: Constant) -> dict[str, Fraction]:
    known = {"stated": constant.stated, "proved": constant.proved, "attained": constant.attained}
    return {kind: Fraction(value) for kind, value in known.items() if value is not None}


def _short(value: Fraction) -> str:
    if value.denominator <= 10 and len(str(value)) <= 7:
        return str(value)
    return f"≈ {Context(prec=4).divide(value.numerator, value.denominator):g}"


def _constants(findings: Sequence[Finding]) -> str:
    """A bar for each bound, from zero to its largest constant."""
    rows = [(f, _values(f.constant)) for f in findings if f.constant]
    names = [_name(f, f.corrects or f.id) + (", corrected" if f.corrects else "") for f, _ in rows]
    left = _width(names)
    columns = {kind: left + _BAR + 40 + 75 * k for k, kind in enumerate(("stated", "proved", "attained"))}
    shapes = [_marker(kind, x - 12, _ROW * 0.6) + _text(x, _ROW * 0.6, kind) for kind, x in columns.items()]
    for row, (name, (_, values)) in enumerate(zip(names, rows, strict=True)):
        marks = [Fraction(0), *values.values()]
        y, low, high = _ROW * (row + 1.5), min(marks), max(marks)
        zero = left + float(_BAR * -low / (high - low or 1))
        shapes += [_text(left - 12, y, name, "end"), _line(f"M{left:.0f} {y:.0f}h{_BAR}M{zero:.0f} {y - 4:.0f}v8")]
        shapes += [] if row else [_text(zero, _ROW * 0.6, "0", "middle")]
        for kind, value in values.items():
            shapes.append(_marker(kind, left + float(_BAR * (value - low) / (high - low or 1)), y))
            shapes.append(_text(columns[kind], y, _short(value)))
    return _svg(columns["attained"] + 70, len(rows), shapes)


@dataclass(frozen=True)
class _Row:
    theorem: Finding | None
    links: Sequence[Finding]


def _rows(printed: Sequence[Finding], uses: set[tuple[str, str]]) -> Iterator[_Row]:
    """A row for each chain, beside its theorem, and one for each other claim that uses or is used."""
    chains: dict[str | None, dict[str, list[Finding]]] = {}
    for link in printed:
        if link.chain:
            chains.setdefault(link.proves, {}).setdefault(link.chain, []).append(link)
    used = {id for id, _ in uses}
    for theorem in printed:
        if theorem.id in chains:
            yield from (_Row(theorem, links) for links in chains.pop(theorem.id).values())
        elif theorem.uses or theorem.id in used:
            yield _Row(theorem, ())
    yield from (_Row(None, links) for others in chains.values() for links in others.values())


def _node(shape: str, finding: Finding, x: float, y: float, text: str) -> str:
    """What is proved is drawn in outline, so that the rest stands out."""
    colour = _COLOURS[finding.verdict]
    fill, ink = ("white", colour) if finding.verdict == "proved" else (colour, "white")
    return f'<{shape} fill="{fill}" stroke="{colour}"/>' + _text(x, y, text, "middle", ink)


def _circle(finding: Finding, x: float, y: float, text: str) -> str:
    return _node(f'circle cx="{x:.0f}" cy="{y:.0f}" r="10"', finding, x, y, text)


def _proofs(findings: Sequence[Finding]) -> str:
    """Links run left to right into their theorem, and a curve leads from a claim to each one that uses it."""
    by_id = {finding.id: finding for finding in findings}
    mended = {finding.corrects: finding for finding in findings if finding.corrects}
    printed = [finding for finding in findings if not finding.corrects]
    uses = {(by_id[id].corrects or id, user.id) for user in printed for id in user.uses if id in by_id}
    rows = list(_rows(printed, uses))
    chains = [_name(r.links[0], r.links[0].chain or "") + " (ours)" * r.links[0].ours if r.links else "" for r in rows]
    places: dict[str, list[float]] = {}
    for k, row in enumerate(rows, 1):
        if row.theorem:
            places.setdefault(row.theorem.id, []).append(_ROW * k)
    heights = {id: sum(ys) / len(ys) for id, ys in places.items()}
    labels = {id: _name(by_id[id], id) for id in heights}
    for id in labels.keys() & mended.keys():
        labels[id] += f"; corrected: {mended[id].status}" if by_id[id].verdict == "refuted" else ""
    left, box = _width(chains), _width(list(labels.values()))
    bend = left + _LINK * max((len(row.links) for row in rows), default=0)
    start = bend + 40
    shapes = []
    for k, (row, name) in enumerate(zip(rows, chains, strict=True), 1):
        y = _ROW * k
        if row.links and row.theorem:
            shapes.append(_line(f"M{left + 10:.0f} {y}H{bend:.0f}L{start:.0f} {heights[row.theorem.id]:.0f}", True))
        shapes += [_text(left - 8, y, name, "end")] if name else []
        shapes += [_circle(link, left + 10 + _LINK * i, y, str(link.link)) for i, link in enumerate(row.links)]
    for id, height in heights.items():
        outline = f'rect x="{start:.0f}" y="{height - 11:.0f}" width="{box:.0f}" height="22" rx="5"'
        shapes.append(_node(outline, by_id[id], start + box / 2, height, labels[id]))
    for used, user in sorted(uses):
        drop = heights[user] - heights[used] - 6
        reach = min(110, 25 + abs(drop) / 4)
        curve = f"M{start + box:.0f} {heights[used] + 3:.0f}c{reach:.0f} 0 {reach:.0f} {drop:.0f} 0 {drop:.0f}"
        shapes.append(_line(curve, True))
    y = _ROW * (len(rows) + 1) + 9
    shown = {finding.verdict: finding for finding in printed if finding.chain or finding.id in heights}
    for k, verdict in enumerate(sorted(shown)):
        shapes.append(_circle(shown[verdict], 20 + 100 * k, y, "") + _text(36 + 100 * k, y, verdict))
    if uses:
        x = 10 + 100 * len(shown)
        shapes.append(_line(f"M{x} {y:.0f}h24", True) + _text(x + 30, y, "is used by"))
    return _svg(max(start + box + 100, 100 * len(shown) + 110), len(rows) + 1, shapes)


def figures(audit: Audit) -> dict[str, str]:
    """Each figure that the findings call for, by its file's name."""
    drawn = {}
    if any(finding.constant for finding in audit.claims):
        drawn["constants.svg"] = _constants(audit.claims)
    if any(finding.chain or finding.uses for finding in audit.claims):
        drawn["proofs.svg"] = _proofs(audit.claims)
    return drawn
