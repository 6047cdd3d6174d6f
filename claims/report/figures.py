"""The report's two figures, as SVG."""

import io
from fractions import Fraction
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from claims.report.markdown import constants, has_graph
from claims.report.record import Record

_COLOURS = {"proved": "#1a7f37", "refuted": "#cf222e", "unrefuted": "#9a6700", "vacuous": "#57606a"}
_GREY = "#8c959f"
# Fixed ids and no date, so that the same findings give the same file; and a $ in a title is no mathematics.
_STYLE: dict[Any, Any] = {
    "svg.hashsalt": "lasso-audit",
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
}


def _svg(figure: Figure) -> str:
    stream = io.StringIO()
    figure.savefig(stream, format="svg", bbox_inches="tight", metadata={"Date": None, "Creator": None})
    return stream.getvalue()


def _name(record: Record, fallback: str) -> str:
    title = " ".join("".join(c if c.isprintable() else " " for c in record.get("title", fallback)).split())
    return title if len(title) <= 62 else title[:61] + "…"


def _constants(records: list[Record]) -> Figure:
    figure = Figure(figsize=(6, 0.9 + 0.3 * len(records)))
    axes = figure.subplots()
    styles = {"stated": ("s", _GREY, 8), "proved": ("o", _COLOURS["proved"], 8), "attained": ("x", "black", 6)}
    for row, record in enumerate(records):
        values = {key: float(Fraction(record["constant"][key])) for key in styles if record["constant"][key]}
        axes.plot([min(values.values()), max(values.values())], [row, row], color=_GREY, linewidth=1)
        for key, value in values.items():
            marker, colour, size = styles[key]
            axes.plot(value, row, marker, color=colour, markersize=size, label=key if row == 0 else None)
    names = [_name(record, record["id"]) + ", corrected" * ("corrects" in record) for record in records]
    axes.set_yticks(range(len(records)), names)
    axes.set(xlabel="constant", ylim=(len(records) - 0.5, -0.5), xlim=(min(0, axes.get_xlim()[0]), None))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="x", linewidth=0.4)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
    return figure


def _proofs(claims: list[Record]) -> Figure:
    """A row for each theorem and each of its chains. Links run left to right; curves join a theorem to what it uses."""
    by_id = {record["id"]: record for record in claims}
    mended = {record["corrects"]: record for record in claims if "corrects" in record}
    printed = [record for record in claims if "corrects" not in record]
    chains: dict[str, list[Record]] = {}
    for record in (record for record in printed if "chain" in record):
        chains.setdefault(record["chain"], []).append(record)
    uses = {(by_id[u].get("corrects", u), r["id"]) for r in printed for u in r.get("uses", ()) if u in by_id}
    wanted = {*(links[0].get("proves") for links in chains.values()), *(id for pair in uses for id in pair)}
    theorems: list[Any] = [record["id"] for record in printed if record["id"] in wanted]
    rows: list[tuple[Any, list[Record]]] = []
    for theorem in [*theorems, *sorted(wanted - {*theorems}, key=str)]:
        rows += [(theorem, links) for links in chains.values() if links[0].get("proves") == theorem] or [(theorem, [])]
    width = max([1, *map(len, chains.values())])
    figure = Figure(figsize=(0.42 * (width + 12), 0.5 + 0.4 * len(rows)))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width + 12), ylim=(len(rows) + 0.4, -0.8))
    axes.axis("off")
    heights = {id: sum(ks) / len(ks) for id in theorems if (ks := [k for k, row in enumerate(rows) if row[0] == id])}

    def node(x: float, y: float, record: Record, text: str, shape: str, **options: Any) -> None:
        colour = _COLOURS[record["verdict"]]
        broken = record["verdict"] != "proved"
        box = {"boxstyle": shape, "facecolor": colour if broken else "white", "edgecolor": colour}
        axes.text(x, y, text, va="center", color="white" if broken else colour, bbox=box, **options)

    def arrow(start: tuple[float, float], end: tuple[float, float], bend: float = 0) -> None:
        style = {"arrowstyle": "->", "color": _GREY, "connectionstyle": f"arc3,rad={bend}", "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", end, start, arrowprops=style, zorder=0)

    for y, (theorem, links) in enumerate(rows):
        if links:
            axes.text(
                0.3, y, _name(links[0], links[0]["chain"]) + " (ours)" * ("ours" in links[0]), ha="right", va="center"
            )
            axes.plot(
                [1, width + 0.3 if theorem in heights else len(links)], [y, y], color=_GREY, linewidth=1, zorder=0
            )
        for link in links:
            node(link["link"], y, link, str(link["link"]), "circle,pad=0.3", ha="center")
        if links and theorem in heights:
            arrow((width + 0.3, y), (width + 1.3, heights[theorem]))
    for id, height in heights.items():
        fix = f"; corrected: {mended[id]['verdict']}" if id in mended and by_id[id]["verdict"] == "refuted" else ""
        node(width + 1.5, height, by_id[id], _name(by_id[id], id) + fix, "round,pad=0.3")
        if any(id in pair for pair in uses):
            axes.plot([width + 1.5, width + 10], [height, height], color=_GREY, linewidth=0.6, linestyle=":", zorder=0)
    for used, user in sorted(uses):
        distance = heights[user] - heights[used]
        arrow((width + 10, heights[used]), (width + 10, heights[user]), -min(0.6, 3 / abs(distance)))
    shown = {record["verdict"] for record in printed if "chain" in record or record["id"] in heights}
    keys = [
        Line2D(
            [],
            [],
            marker="o",
            linestyle="",
            color=colour,
            markerfacecolor="white" if verdict == "proved" else colour,
            label=verdict,
        )
        for verdict, colour in _COLOURS.items()
        if verdict in shown
    ]
    keys += [Line2D([], [], color=_GREY, marker=">", label="is used by")] * bool(uses)
    axes.legend(handles=keys, loc="lower center", ncols=5, frameon=False)
    return figure


def figures(audit: Record) -> dict[str, str]:
    with matplotlib.rc_context(_STYLE):
        drawn = {"constants.svg": _svg(_constants(constants(audit)))} if constants(audit) else {}
        return drawn | ({"proofs.svg": _svg(_proofs(audit["claims"]))} if has_graph(audit) else {})
