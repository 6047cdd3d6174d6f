"""A bound by an infimum over vectors is a bound by its body, for every vector that the subscript allows."""

from dataclasses import dataclass

from claims.tex.clauses import chain_of
from claims.tex.nodes import Node, Nodes, split, walk
from claims.tex.notation import INDEX_LETTERS
from claims.tex.symbols import BARS

_LOWER, _UPPER = (r"\inf", r"\min"), (r"\sup", r"\max")


@dataclass(frozen=True)
class Opened:
    left: Nodes
    right: Nodes
    variable: Node
    conditions: tuple[Nodes, ...]


def _opened(side: Nodes, operators: tuple[str, str]) -> tuple[Nodes, Node, tuple[Nodes, ...]] | None:
    """Only at the head of a term that is added, and only if what follows that term has no part in it."""
    for at, node in enumerate(side):
        if node.base not in operators or not node.sub or (at and side[at - 1].text != "+"):
            continue
        head, *tests = split(node.sub, ":", ",")
        over = chain_of(head)
        symbols = [part for part in over.terms[0] if part.text not in BARS]
        if len(symbols) != 1 or not symbols[0].is_symbol or symbols[0].key in INDEX_LETTERS:
            return None
        if any(other.key == symbols[0].key for other in walk(side[:at])):
            return None
        is_space = [sign.text for sign in over.signs] == [r"\in"] and over.terms[1][:1] and "R" in over.terms[1][0].text
        conditions = (*([head] if over.signs and not is_space else []), *tests)
        return (*side[:at], *side[at + 1 :]), symbols[0], conditions
    return None


def opened(left: Nodes, sign: Node, right: Nodes) -> Opened | None:
    if sign.text not in (r"\le", r"\ge"):
        return None
    lesser, greater = (left, right) if sign.text == r"\le" else (right, left)
    for side, other, operators in ((greater, lesser, _LOWER), (lesser, greater, _UPPER)):
        if (found := _opened(side, operators)) and not any(node.key == found[1].key for node in walk(other)):
            body, variable, conditions = found
            return Opened(*((body, other) if side is left else (other, body)), variable, conditions)
    return None
