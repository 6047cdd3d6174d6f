"""What the subscript of a minimum or a maximum says of its variables."""

import re
from dataclasses import dataclass, replace

from claims.document.tex.clauses import chain_of
from claims.document.tex.nodes import PROSE, Node, Nodes, key, runs, split
from claims.document.tex.notation import INDEX_LETTERS

LOWER, UPPER = (r"\inf", r"\min"), (r"\sup", r"\max")
REALS = ("bb R", "bold R", "R", r"\R", r"\Re", "cal R")


@dataclass(frozen=True)
class Range:
    variables: Nodes = ()
    spaces: tuple[Nodes, ...] = ()  # for each variable, the R^d that it is said to be in, or nothing
    conditions: tuple[Nodes, ...] = ()

    @property
    def vector(self) -> Node | None:
        """The variable, if there is just one and it is no index."""
        is_one = len(self.variables) == 1 and self.variables[0].key not in INDEX_LETTERS
        return self.variables[0] if is_one else None


def listed(nodes: Nodes) -> list[Node]:
    """The symbols of `u`, `u, v` or `(u, v)`."""
    parts = split(nodes[0].args[0] if len(nodes) == 1 and nodes[0].text == "(" and nodes[0].args else nodes, ",")
    return [part[0] for part in parts] if all(len(part) == 1 and part[0].is_symbol for part in parts) else []


def range_of(sub: Nodes) -> Range:
    variables: list[Node] = []
    spaces: list[Nodes] = []
    conditions = []
    for piece in filter(None, split(sub, ":", ",", ";", r"\mid", PROSE)):
        chain = chain_of(piece)
        symbols, signs, last = listed(chain.terms[0]), [sign.text for sign in chain.signs], chain.terms[-1]
        is_space = signs == [r"\in"] and bool(last) and last[0].base in REALS
        factors = split(last, r"\times") if is_space else []
        if symbols and (not signs or is_space):
            variables += symbols
            named = factors if len(factors) == len(symbols) else [()] * len(symbols)
            spaces += [tuple(replace(node, sub=()) for node in each[:1]) for each in named]
        if symbols and (not signs or (is_space and all(len(each) == 1 and not each[0].sub for each in factors))):
            continue
        conditions.append(piece)
        if not variables:
            variables = (
                symbols[:1] if signs == [r"\in"] else _moving(last if key(chain.terms[0]) == "0" else chain.terms[0])
            )
            spaces = [()] * len(variables)
    return Range(tuple(variables), tuple(spaces), tuple(conditions))


def _moving(nodes: Nodes) -> list[Node]:
    """The variable that a condition is on, if just one small letter in it is not data, truth or estimate."""
    plain = (node for run in runs(nodes) for node in run if node.is_symbol and "hat" not in node.marks)
    letters = {
        node.base: replace(node, sub=(), sup=())
        for node in plain
        if re.fullmatch(r"[a-mo-xz]|\\(beta|theta|[dD]elta|nu|gamma|eta|alpha|xi)", node.text)
        and key(node.sup) not in ("*", "0")
        and key(node.sub[:1]) not in ("*", "0")
    }
    return [*letters.values()] if len(letters) == 1 else []


def differentiates(node: Node) -> Node | None:
    """The variable of `\\nabla_b` or of `\\frac{\\partial}{\\partial b}`."""
    if node.text == r"\nabla" and len(node.sub) == 1 and not node.sup:
        return node.sub[0]
    is_fraction = node.text == r"\frac" and [len(arg) for arg in node.args] == [1, 2]
    return node.args[1][1] if is_fraction and node.args[0][0].key == node.args[1][0].key == r"\partial" else None
