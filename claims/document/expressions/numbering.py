"""Equation numbers that are typed by hand, which must not be read as factors."""

from dataclasses import replace

from claims.document.expressions.nodes import OPAQUE, Node, Nodes
from claims.document.expressions.spellings import STOPS, is_relation

_LEADERS = ("-", r"\dots")
_OPERATORS = ("+", "/", r"\cdot", r"\times", "&")


def _is_number(node: Node) -> bool:
    inside = node.args[0] if node.text == "(" and node.args and not node.sub and not node.sup else ()
    return len(inside) == 1 and inside[0].is_number and not inside[0].sub and not inside[0].sup


def _unclear(number: Node) -> Node:
    return replace(number, text=OPAQUE, args=(), words="this may be the number of the equation or a part of it")


def _without_first(row: Nodes) -> Nodes:
    if len(row) < 2 or not _is_number(row[0]) or is_relation(row[1].text) or row[1].text in _OPERATORS:
        return row
    return row[2:] if row[1].text == r"\quad" else (_unclear(row[0]), *row[1:])


def _without_last(row: Nodes) -> Nodes:
    at = len(row) - 1 - (bool(row) and row[-1].text in STOPS)
    if at < 1 or not _is_number(row[at]):
        return row
    start = at
    while start > 1 and row[start - 1].text in _LEADERS:
        start -= 1
    before = row[start - 1]
    if is_relation(before.text) or before.text in _OPERATORS:
        return row
    is_subtracted = [node.text for node in row[start:at]] == ["-"] and before.text != r"\quad"
    if not is_subtracted and (start < at or before.text in (*STOPS, r"\quad")):
        return row[:start]
    is_argument = before.is_symbol and not is_subtracted
    return row if is_argument else (*row[:at], _unclear(row[at]))


def unnumbered(row: Nodes) -> Nodes:
    """Without the numerals in brackets that are set apart. One at either end that is not set apart is left unread."""
    texts = ["", *(node.text for node in row), ""]
    sides = zip(texts, row, texts[2:], strict=False)
    kept = tuple(node for before, node, after in sides if not (before == after == r"\quad" and _is_number(node)))
    return _without_last(_without_first(kept))
