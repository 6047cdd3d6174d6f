"""The drafted notation as a table that the user can correct and keep."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from claims.document.tex.draft import latex_of
from claims.document.tex.links import Link, Reading
from claims.document.tex.nodes import Node, key, walk
from claims.document.tex.notation import TRANSPOSES
from claims.document.tex.unread import Unknown, span
from claims.syntax.statement import LOSS_SCALE, PENALTY_SCALE
from claims.syntax.text import text


def _key(latex: str) -> str:
    return json.dumps(latex, ensure_ascii=False) if "'" in latex or not latex.isprintable() else f"'{latex}'"


def _unknown(link: Link) -> set[str]:
    """Every symbol of an unread link that has no meaning, and not only the first."""
    if not isinstance(link.unread, Unknown):
        return set()

    def is_unknown(node: Node) -> bool:
        is_letter = len(node.text) == 1 or latex_of([node.bare]).count("mathrm") == 0
        return (
            node.is_symbol
            and is_letter
            and not link.notation.find((node,))
            and node.text not in (*"eijkIPE", r"\min", r"\max")
        )

    in_scripts = {part for node in walk(link.nodes) for part in walk((*node.sub, *node.sup))}
    nodes = (
        node
        for node in walk(link.nodes)
        if span([node]) == link.unread.span or (node not in in_scripts and is_unknown(node))
    )
    return {latex_of([_named(node)]) for node in nodes if node.is_symbol}


def _named(node: Node) -> Node:
    """The symbol without a square or a transpose."""
    return replace(node, sup=()) if key(node.sup) in ("2", "c", "- 1", *TRANSPOSES) else node


def _scales(link: Link) -> list[str]:
    return [f'loss_scale = "{link.setting.loss_scale}"', f'penalty_scale = "{link.setting.penalty_scale}"']


def draft_lines(readings: Sequence[Reading], most: int | None = None) -> Iterator[str]:
    """It holds the symbols that were used and that the document does not define itself, and the `most` that block."""
    links = [link for reading in readings for link in reading.listed]
    redefined = {
        known.nodes[0].key
        for reading in readings
        for known in reading.glossary.entries
        if known.value not in {each.value for each in reading.glossary.draft if each.nodes[0].key == known.nodes[0].key}
    }
    used = {known.latex: known for link in links if link.reading for known in link.trace.meanings}
    drafted = {latex: known for latex, known in used.items() if known.origin in ("usual", "guess") and known.value}
    drafted = {
        latex: known for latex, known in drafted.items() if known.nodes[0].key not in redefined and not known.parameters
    }
    names = {label for known in drafted.values() if known.value for label in known.value.names}
    glossary, solved = (
        readings[0].glossary,
        [link for link in links if link.reading and "theta_hat" in link.reading.names],
    )
    runs = [list(run) for _, run in groupby(solved, key=_scales)]
    yield "# A draft. Correct it, above all where it says `guess`: under a table, a counterexample refutes."
    if not any(each.scales for each in glossary.displayed):
        yield "# No Lasso objective was found, so these scales are a guess too."
    yield from _scales(runs[0][0]) if runs else (f'loss_scale = "{LOSS_SCALE}"', f'penalty_scale = "{PENALTY_SCALE}"')
    if glossary.bare_norm:
        yield f'bare_norm = "{glossary.bare_norm}"'
    if glossary.free_vector.label in names:
        yield f'vectors = ["{glossary.free_vector.label}"]'
    if lets := [definition for label, definition in glossary.estimators.items() if label in names]:
        yield f"let = {json.dumps(lets)}"
    yield from ("", "[notation]")
    for latex, known in drafted.items():
        assert known.value is not None
        yield f'{_key(latex)} = "{text(known.value)}"' + ("  # guess" if known.origin == "guess" else "")
    blocking = Counter(symbol for link in links for symbol in sorted(_unknown(link)) if symbol not in drafted)
    for symbol, count in blocking.most_common(most):
        yield f'# {_key(symbol)} = ""  # blocks {count} link{"s" * (count > 1)}'
    for run in runs[1:] if len(readings) == 1 else ():
        if _scales(run[0]) != _scales(runs[0][0]):
            yield from (
                "",
                "[[context]]",
                f"lines = [{run[0].formula.main_line}, {run[-1].formula.main_line}]",
                *_scales(run[0]),
            )
