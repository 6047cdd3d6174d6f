"""What a document's symbols mean."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from claims.core.model import LAM, ROW, THETA_HAT, J
from claims.core.terms import Expr, name
from claims.document.tex.nodes import Node, Nodes, key, script_key, split

ANY_ROW = name("i", ROW)
INDEX_LETTERS = ("i", "j", "k", "l", "J", r"\ell")
TRANSPOSES = ("T", r"\top", "'", "H")


@dataclass(frozen=True)
class Meaning:
    nodes: Nodes
    value: Expr | None  # None if the document gave the symbol a meaning that cannot be read
    latex: str
    origin: str = "table"  # "table", "usual" (X, n, ...), "constant" (pi), "document", or "guess"
    parameters: tuple[Expr, ...] = ()  # of a function such as Q(b)
    member: Expr | None = None  # for a set of vectors: `value` says that this vector is in it
    index: str = ""  # the letter of a key such as x_j, for which any column may stand

    @property
    def is_loose(self) -> bool:
        """Whether the key would change its meaning in the middle of a sum or a product."""
        return any(node.text in ("+", "-", "/") for node in self.nodes)


def meaning(nodes: Nodes, value: Expr | None, latex: str, origin: str) -> Meaning:
    last = nodes[-1]
    if value is not None and "j" in value.names and last.sub and last.sub[-1].is_symbol and value is not J:
        rest = last.sub[:-2] if last.sub[-2:-1] and last.sub[-2].text == "," else last.sub[:-1]
        return Meaning((*nodes[:-1], replace(last, sub=rest)), value, latex, origin, index=last.sub[-1].key)
    return Meaning(nodes, value, latex, origin)


@dataclass(frozen=True)
class Match:
    meaning: Meaning
    length: int  # in nodes
    sub: Nodes  # the scripts that are left over
    sup: Nodes


def _after(script: Nodes, label: Nodes) -> Nodes | None:
    """The script without the label at its start or, after a comma, at its end."""
    if not label or not script:
        return None if label else script
    wanted = script_key(label)
    for cut in range(len(script) + 1):
        if script_key(script[:cut]) == wanted:
            return script[cut + (0 < cut < len(script) and script[cut].text == ",") :]
        if cut and script[cut - 1].text == "," and script_key(script[cut:]) == wanted:
            return script[: cut - 1]
    return None


def arguments_of(sub: Nodes, bracket: Node) -> list[Nodes]:
    """A function's subscript is its first argument."""
    return [*([sub] if sub else []), *split(bracket.args[0], ",", ";")]


def _match(meaning: Meaning, nodes: Nodes, at: int) -> Match | None:
    length, last = len(meaning.nodes), meaning.nodes[-1]
    if at + length > len(nodes) or ((here := nodes[at + length - 1]).base != last.base):
        return None
    sub, sup = _after(here.sub, last.sub), _after(here.sup, last.sup)
    if sub is None or sup is None:
        return None
    if length > 1:
        is_cut = (meaning.is_loose and length < len(nodes)) or ((sub or sup) and last.is_symbol and not meaning.index)
        if is_cut or key(nodes[at : at + length - 1]) != key(meaning.nodes[:-1]):
            return None
    if last.sup and sup:  # after a label, as in b^{*T} and b^{*2}; a power is no label
        is_label = last.sup[-1].text == "0" or not last.sup[-1].is_number
        if not (is_label and len(sup) == 1 and (sup[0].is_number or sup[0].text in (*TRANSPOSES, "c"))):
            return None
    if meaning.index and not (len(sub) == 1 and sub[0].text in (*INDEX_LETTERS, meaning.index)):
        return None
    if meaning.parameters:
        bracket = next((node for node in nodes[at + length : at + length + 1] if node.text == "(" and node.args), None)
        if bracket is None or len(arguments_of(sub, bracket)) != len(meaning.parameters):
            return None
    return Match(meaning, length, sub, sup)


@dataclass(frozen=True)
class Notation:
    meanings: Mapping[str, tuple[Meaning, ...]] = field(default_factory=dict)  # by their first symbol, newest first
    bare_norm: str | None = None

    def adding(self, *meanings: Meaning) -> Notation:
        table = dict(self.meanings)
        for new in meanings:
            table[new.nodes[0].base] = (new, *table.get(new.nodes[0].base, ()))
        return replace(self, meanings=table)

    def __iter__(self) -> Iterator[Meaning]:
        return (meaning for meanings in self.meanings.values() for meaning in meanings)

    def find(self, nodes: Nodes, at: int = 0) -> Match | None:
        """The key that covers most of what stands here. The table's word outranks any other of the same extent."""
        node = nodes[at]
        matches = [match for known in self.meanings.get(node.base, ()) if (match := _match(known, nodes, at))]
        if not matches and ("bold" in node.marks or (node.sub and node.sub[0].key in INDEX_LETTERS)):
            # Vectors and matrices may be bold or not, and their entries are not.
            other = (replace(node, marks=node.marks ^ {"bold"}),)
            alike = (known for known in self.meanings.get(other[0].base, ()) if not known.index or "bold" in node.marks)
            arrays = (
                known
                for known in alike
                if (value := known.value) and (value.is_vector or value.is_matrix or value.label == "lam")
            )
            matches = [match for known in arrays if (match := _match(known, other, 0))]

        def extent(match: Match) -> tuple[int, int, bool, bool]:
            left_over = len(match.sub) * (not match.meaning.index) + len(match.sup)
            return match.length, -left_over, bool(match.meaning.parameters), match.meaning.origin == "table"

        return self._with_penalty(max(matches, key=extent), nodes[at:]) if matches else None

    def _with_penalty(self, match: Match, nodes: Nodes) -> Match:
        """The estimate may be written as a function of the penalty."""
        bracket = nodes[match.length] if match.length < len(nodes) else None
        if match.meaning.value is THETA_HAT and bracket and bracket.text == "(" and not (match.sub and bracket.sub):
            inside = bracket.args[0] if bracket.args else ()
            if len(inside) == 1 and (known := self.exactly(inside[0])) and known.value is LAM:
                return Match(match.meaning, match.length + 1, match.sub + bracket.sub, match.sup + bracket.sup)
        return match

    def hides_another_kind(self, known: Meaning) -> bool:
        alike = (other.value for other in self.meanings[known.nodes[0].base] if key(other.nodes) == key(known.nodes))
        return len({value.sort for value in alike if value}) > 1

    def exactly(self, node: Node) -> Meaning | None:
        """The meaning of this very symbol, with all its scripts."""
        match = self.find((node,))
        return match.meaning if match and not match.sup and (not match.sub or match.meaning.index) else None
