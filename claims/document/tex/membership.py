"""What it means to be in a set: of columns, of numbers or of vectors."""

from __future__ import annotations

from dataclasses import replace
from functools import partial, reduce
from typing import TYPE_CHECKING

from claims.core.blocks import COLUMNS, extent
from claims.core.model import SIZES
from claims.core.sorts import NUMBER, Matrices, Sort, Vectors
from claims.core.terms import Expr, connected, logic, name, number
from claims.document.tex import calculus, loops, scripts, values
from claims.document.tex.nodes import Node, Nodes, key, script_key, split
from claims.document.tex.ranges import REALS
from claims.document.tex.symbols import NORMS
from claims.document.tex.unread import Unread, span
from claims.syntax import kinds

if TYPE_CHECKING:
    from claims.document.tex.grammar import Reader

_ZERO = ("0", "bold 0", r"\{{0}", r"\{{bold 0}")


def membership(reader: Reader, left: Nodes, right: Nodes) -> Expr:
    if not right:
        raise Unread("a set is missing", span(left))
    if len(left) == 1 and scripts.is_index(reader, left[0]):
        return kinds.checked("in", scripts.index(reader, left[0]), reader.term(right))
    if any(node.text == r"\partial" for node in right):
        return calculus.in_subdifferential(reader, reader.term(left), right)
    joins = {node.text for node in right} & {r"\cap", r"\cup", r"\setminus"}
    if joins in ({r"\cap"}, {r"\cup"}):
        members = (membership(reader, left, part) for part in split(right, *joins))
        return logic("and" if r"\cap" in joins else "or", *members)
    if len(parts := split(right, r"\setminus", "-")) == 2 and key(parts[1]) in _ZERO:
        other = values.compare("!=", reader.value(left), number(0))
        return other if space(reader, parts[0]) else logic("and", membership(reader, left, parts[0]), other)
    if (match := reader.notation.find(right)) and match.meaning.member is not None and not joins:
        member: Expr = match.meaning.member
        return reader.term(right).replace({member: kinds.require(reader.term(left), member.sort)})
    if (matrix := _null_space(reader, right)) is not None:
        return kinds.compare("==", kinds.product(matrix, kinds.require(reader.term(left), Vectors)), number(0))
    if len(right) == 1 and (restricted := _in_part_of_space(reader, left, right[0])) is not None:
        return restricted
    if right[0].text == "B" and script_key(right[0].sub) in NORMS and not reader.notation.find(right):
        return _ball(reader, left, right)
    if len(right) == 1 and right[0].text == r"\{" and right[0].args and not right[0].sup:
        return _listed(reader, left, right)
    return _interval(reader, left, right)


def _in_part_of_space(reader: Reader, left: Nodes, part: Node) -> Expr | None:
    """An orthant, a half line or the sphere."""
    sign = {"+": ">=", "ge0": ">=", "++": ">", ">0": ">"}.get(script_key(part.sub))
    if sign and (kind := space(reader, (replace(part, sub=()),))):
        members = (kinds.require(reader.term(member), kind) for member in split(left, ","))
        return reduce(partial(logic, "and"), (kinds.compare(sign, member, number(0)) for member in members))
    if part.text == "S" and key(part.sup[1:]) == "- 1" and not part.sub:
        member = reader.term(left)
        if reader.term(part.sup[:1]) is name(member.sort):
            return logic("==", kinds.apply("norm2", [member]), number(1))
    return None


def _ball(reader: Reader, left: Nodes, right: Nodes) -> Expr:
    """`B_1(r)`, or the unit ball."""
    norm = NORMS[script_key(right[0].sub)]
    if right[0].sup or [node.text for node in right[1:]] not in ([], ["("]):
        raise Unread("membership of this set is outside the vocabulary", span(right))
    reader.trace.doubts.append(f"B is read as a ball of {norm} around 0")
    return logic("<=", kinds.apply(norm, [reader.term(left)]), reader.number(right[1:]) if right[1:] else number(1))


def _listed(reader: Reader, left: Nodes, right: Nodes) -> Expr:
    head, test = loops.builder(right[0])
    if not test:
        options = [values.compare("==", reader.value(left), reader.value(part)) for part in split(head, ",")]
        return connected("or", options)
    member, (symbol, *spaces) = reader.term(left), split(head, r"\in")
    if len(symbol) != 1 or not symbol[0].is_symbol or any(space(reader, each) != member.sort for each in spaces):
        raise Unread("membership of this set is outside the vocabulary", span(right))
    return reader.binding(symbol[0], member).statement(test)


def _interval(reader: Reader, left: Nodes, right: Nodes) -> Expr:
    ends = split(right[0].args[0], ",") if len(right) == 1 and right[0].args and not right[0].sup else []
    if len(ends) != 2 or right[0].text[0] not in "([":
        raise Unread("membership of this set is outside the vocabulary", span(right))
    value, brackets = reader.number(left), {"(": "()", "[": "[]"}.get(right[0].text, right[0].text)
    above = logic("<" if brackets[0] == "(" else "<=", reader.number(ends[0]), value)
    if key(ends[1]) in (r"\infty", r"+ \infty"):
        return above
    return logic("and", above, logic("<" if brackets[1] == ")" else "<=", value, reader.number(ends[1])))


def _null_space(reader: Reader, nodes: Nodes) -> Expr | None:
    """The matrix of `null(M)`."""
    if len(nodes) == 2 and nodes[0].key == r"\null" and not (nodes[1].args and nodes[1].sup):
        return kinds.require(reader.term(nodes[1:]), Matrices)
    return None


def is_injective(reader: Reader, left: Nodes, right: Nodes) -> Expr | None:
    """The reading of `null(M) = {0}`, if that is what stands here."""
    if key(right) not in _ZERO or (matrix := _null_space(reader, left)) is None:
        return None
    if (domain := extent(matrix, COLUMNS)) is None:
        raise Unread("it is not clear which columns this matrix has", span(left))
    return logic("==", kinds.apply("rank", [matrix]), kinds.apply("len", [domain]) if domain.is_set else domain)


def space(reader: Reader, nodes: Nodes) -> Sort | None:
    """The kind of the members of R, R^d or R^n."""
    if len(nodes) != 1 or nodes[0].base not in REALS or nodes[0].sub:
        return None
    if not nodes[0].sup:
        return NUMBER
    size = reader.notation.exactly(nodes[0].sup[0]) if len(nodes[0].sup) == 1 else None
    return next((Vectors(each) for each in SIZES if size and size.value is name(each)), None)
