"""Which brackets pair up."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from claims.document.expressions.nodes import UNCLOSED, Node, Nodes, split
from claims.document.expressions.spellings import BARS, CLOSERS, is_relation
from claims.document.expressions.unread import Unread

MAX_DEPTH = 40


def is_enclosed(nodes: Nodes) -> bool:
    runs = [is_bar for is_bar, _ in groupby(nodes, key=lambda node: node.text in BARS)]
    return len(nodes) == 1 or runs == [True, False, True]


def _angles(nodes: list[Node]) -> list[Node]:
    """`<u, v>` is an inner product, unless it reads as `a < u` and `v > b`."""
    signs = [at for at, node in enumerate(nodes) if is_relation(node.text)]
    for left, right in pairwise(signs):
        if (nodes[left].text, nodes[right].text) == ("<", ">") and len(split(nodes[left:right], ",")) == 2:
            before, after = nodes[left - 1] if left else None, nodes[right + 1] if right + 1 < len(nodes) else None
            operands = before and before.is_symbol and after and (after.is_symbol or after.is_number or after.args)
            if not operands:
                nodes[left], nodes[right] = (
                    replace(nodes[left], text=r"\langle"),
                    replace(nodes[right], text=r"\rangle"),
                )
    return nodes


def bracketed(flat: Sequence[Node], depth: int) -> Nodes:
    """Each pair of brackets as one node. A bracket with no partner stays as it is."""
    levels: list[list[Node]] = [[]]
    for node in _angles(list(flat)):
        if node.text in CLOSERS and not node.args:
            levels.append([node])
            if len(levels) + depth > MAX_DEPTH:
                raise Unread(f"the formula is nested deeper than the limit of {MAX_DEPTH}")
        elif len(levels) > 1 and _closes(levels[-1], node):
            opening, *inside = levels.pop()
            inner = tuple(part for part in inside if part.text not in ("&", r"\\", r"\quad"))
            text = opening.text if CLOSERS[opening.text] == node.text else opening.text + node.text
            levels[-1].append(
                Node(text, min(opening.start, node.start), node.end, (inner,), sub=node.sub, sup=node.sup)
            )
        else:
            levels[-1].append(node)
    return (*levels[0], *(node for opening, *rest in levels[1:] for node in (replace(opening, text=UNCLOSED), *rest)))


def _closes(level: list[Node], node: Node) -> bool:
    interval = level[0].text in "([" and node.text in (")", "]") and len(split(level, ",")) == 2
    return interval or CLOSERS[level[0].text] == node.text
