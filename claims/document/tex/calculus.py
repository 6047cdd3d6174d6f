"""Gradients and subdifferentials of sums of squares, linear terms and the l1 norm."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import add
from typing import TYPE_CHECKING

from claims.core.blocks import transposed
from claims.core.model import PARAMETER, WORDS
from claims.core.sorts import NUMBER
from claims.core.terms import Expr, call, constant, logic, name, number
from claims.document.tex import values
from claims.document.tex.nodes import Node, Nodes, split
from claims.document.tex.unread import Unread, span
from claims.syntax import kinds
from claims.syntax.kinds import KindError

if TYPE_CHECKING:
    from claims.document.tex.grammar import Reader

_AT = name("at'", PARAMETER)  # no formula can hold this name
_OUTSIDE = "this derivative is outside the vocabulary"


def _times(weight: Expr, term: Expr) -> Expr:
    return term if constant(weight) == 1 else weight if constant(term) == 1 else weight * term


def _summands(expr: Expr, weight: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The terms that depend on the point, each with its weight."""
    op, args, fixed = expr.op, expr.args, [arg for arg in expr.args if _AT.label not in arg.names]
    if _AT.label not in expr.names:
        return
    if op in ("+", "-", "neg"):
        for at, arg in enumerate(args, start=1):
            yield from _summands(arg, -weight if op != "+" and at == len(args) else weight)
    elif op == "*" and fixed and fixed[0].is_number:
        yield from _summands(args[args[0] is fixed[0]], _times(weight, fixed[0]))
    elif op == "/" and args[1] in fixed:
        yield from _summands(args[0], weight / args[1])
    else:
        yield weight, expr


def _pulled(vector: Expr, slope: Expr) -> Iterator[Expr]:
    """The terms of the gradient of dot(vector, slope), with the slope held fixed."""
    for weight, term in _summands(vector, number(1)):
        if term is _AT:
            yield _times(weight, slope)
        elif term.op == "@" and _AT.label not in term.args[0].names:
            yield from (_times(weight, part) for part in _pulled(term.args[1], transposed(term.args[0]) @ slope))
        else:
            raise KindError(_OUTSIDE)


def _gradient(weight: Expr, term: Expr) -> Iterator[Expr]:
    if term.op == "**" and constant(term.args[1]) == 2 and term.args[0].op == "norm2":
        inner = term.args[0].args[0]
        yield from (_times(_times(weight, number(2)), part) for part in _pulled(inner, inner))
    elif term.op == "dot":
        yield from (_times(weight, part) for pair in (term.args, term.args[::-1]) for part in _pulled(*pair))
    else:
        raise KindError(_OUTSIDE)


def _function(reader: Reader, nodes: Nodes, by: Nodes) -> tuple[Expr, Expr]:
    """For `f(v)`, the value of f at a point that is still open, and v. `by` may name v's letter."""
    if len(nodes) != 2 or nodes[1].text != "(" or not nodes[1].args or nodes[1].sub or nodes[1].sup:
        raise Unread(_OUTSIDE, span(nodes))
    inside, hole = nodes[1].args[0], Node(r"\point", nodes[1].start, nodes[1].end)
    first, *others = split(inside, ",", ";")
    is_first = [node.text for node in by] == [node.text for node in first] if by else True
    if not is_first or any(reader.term(other).sort is PARAMETER for other in others if not by):
        raise Unread("it is not clear which variable this derivative is by", span(nodes))
    opened = replace(nodes[1], args=((hole, *inside[len(first) :]),))
    return reader.binding(hole, _AT).number((nodes[0], opened)), kinds.require(reader.term(first), PARAMETER)


def gradient(reader: Reader, nodes: Nodes, by: Nodes) -> Expr:
    """Of `f(v)`, for a function that the document has defined."""
    value, point = _function(reader, nodes, by)
    return _gradient_at(value, point)


def _gradient_at(value: Expr, point: Expr) -> Expr:
    terms = [part for summand in _summands(value, number(1)) for part in _gradient(*summand)]
    if not terms:
        raise KindError(_OUTSIDE)
    return reduce(add, terms).replace({_AT: point})


def derivative(reader: Reader, variable: Node, body: Nodes) -> Expr:
    """Of a term that is written out, by a vector or by one of its coordinates."""
    by = reader.term((variable,))
    vector = by.args[0] if by.op == "at" else by
    if vector.op != "name" or vector.sort is not PARAMETER or vector.label in WORDS:
        raise Unread(_OUTSIDE, span([variable]))
    slope = _gradient_at(kinds.require(values.term(reader.product(body)), NUMBER).replace({vector: _AT}), vector)
    return kinds.subscript(slope, by.args[1]) if by.op == "at" else slope


def _is_subgradient(slope: Expr, norm: Expr) -> Expr:
    point = norm.args[0]
    kinds.require(slope, point.sort)
    if norm.op == "abs":
        size, product = call("abs", slope), slope * point
    else:
        size, product = call("norminf", slope), call("dot", slope, point)
    return logic("and", logic("<=", size, number(1)), logic("==", product, norm))


def _minus(left: Expr, right: Expr) -> Expr:
    return -right if constant(left) == 0 else kinds.arithmetic("-", left, right)


def in_subdifferential(reader: Reader, member: Expr, right: Nodes) -> Expr:
    """`member \\in a + c \\partial f`, where f is an l1 norm, an absolute value, or a function at a point."""
    at = next(at for at, node in enumerate(right) if node.text == r"\partial")
    start = max((k for k in range(at) if right[k].text in ("+", "-")), default=-1)
    end = next((k for k in range(at, len(right)) if right[k].text in ("+", "-")), len(right))
    if start >= 0 and right[start].text == "-":
        raise Unread(_OUTSIDE, span(right))
    if others := (*right[: max(start, 0)], *right[end:]):
        member = _minus(member, values.term(reader.value(others)))
    if scale := tuple(node for node in right[start + 1 : at] if node.text != r"\cdot"):
        member = kinds.arithmetic("/", member, reader.number(scale))
    operand = right[at + 1 : end]
    if len(operand) != 2:
        norm = reader.term(operand)
        if norm.op == "*" and norm.args[0].names <= {"lam", "n"} and not norm.args[0].ops & {"-", "neg"}:
            member, norm = kinds.arithmetic("/", member, norm.args[0]), norm.args[1]
        if norm.op not in ("norm1", "abs") or not norm.is_number or not _is_a_point(norm.args[0]) or right[at].sub:
            raise Unread(_OUTSIDE, span(right))
        return _is_subgradient(member, norm)
    value, point = _function(reader, operand, right[at].sub)
    summands = list(_summands(value, number(1)))
    weights = [weight for weight, term in summands if term is call("norm1", _AT)]
    for weight, term in summands:
        for part in _gradient(weight, term) if term is not call("norm1", _AT) else ():
            member = _minus(member, part)
    if len(weights) != 1:
        raise Unread(_OUTSIDE, span(right))
    slope = kinds.arithmetic("/", member, weights[0])
    return _is_subgradient(slope, call("norm1", _AT)).replace({_AT: point})


def _is_a_point(inner: Expr) -> bool:
    """In the subdifferential of the norm of `D b`, it is not clear whether the variable is b or `D b`."""
    return inner.op == "name" or (inner.op in ("at", "on") and _is_a_point(inner.args[0]))
