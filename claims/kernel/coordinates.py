"""Statements about whole vectors, matrices and sets, as the loops over their coordinates that they stand for."""

from typing import cast

from claims.kernel.blocks import COLUMNS, everything
from claims.kernel.terms import Expr, Kind, binder, call, fresh, index_over, logic


def coordinate(term: Expr, index: Expr) -> Expr:
    """A vector's coordinate, or a matrix's column. A number stands for itself in every place."""
    if term.kind == "number":
        return term
    return call("at", term, index) if len(term.kind) == 1 else Expr("column", cast(Kind, term.kind[0]), (term, index))


def hidden_index(domain: Expr, *terms: Expr) -> Expr:
    """The index of a loop that the formula does not spell out."""
    return index_over(domain, fresh(frozenset().union(*(term.names for term in terms))))


def in_each_coordinate(op: str, left: Expr, right: Expr, domain: Expr) -> Expr:
    """Two vectors, or a vector and a number, compared on a domain. u != v is the negation of u == v."""
    index = hidden_index(domain, left, right)
    body = logic(op, coordinate(left, index), coordinate(right, index))
    return binder("any" if op == "!=" else "all", index.label, domain, body)


def in_each_entry(op: str, left: Expr, right: Expr) -> Expr:
    """M == N or M != N. One of them may be a number."""
    matrix = right if left.kind == "number" else left
    index = hidden_index(domain := everything(matrix, COLUMNS), left, right)
    body = in_each_coordinate(op, coordinate(left, index), coordinate(right, index), everything(matrix))
    return binder(body.op, index.label, domain, body)


def included(inner: Expr, outer: Expr) -> Expr:
    index = hidden_index(inner, outer)
    return binder("all", index.label, inner, logic("in", index, outer))
