"""Statements about whole vectors, matrices and sets, as the loops over their coordinates that they stand for."""

from claims.core.blocks import COLUMNS, everything
from claims.core.terms import Expr, binder, call, fresh, identity, index_over, labels_in, logic


def coordinate(term: Expr, index: Expr) -> Expr:
    """A vector's coordinate, or a matrix's column. A number stands for itself in every place."""
    if term.is_number:
        return term
    return call("at" if term.is_vector else "column", term, index)


def hidden_index(domain: Expr, *terms: Expr) -> Expr:
    """The index of a loop that the formula does not spell out."""
    return index_over(domain, fresh(labels_in(domain, *terms)))


def over_coordinates(op: str, vector: Expr, domain: Expr) -> Expr:
    """The sum, the maximum or the minimum of a vector's coordinates on a domain."""
    index = hidden_index(domain, vector)
    return binder(op, index.label, domain, coordinate(vector, index))


def in_each_coordinate(op: str, left: Expr, right: Expr, domain: Expr) -> Expr:
    """Two vectors, or a vector and a number, compared on a domain. u != v is the negation of u == v."""
    index = hidden_index(domain, left, right)
    body = logic(op, coordinate(left, index), coordinate(right, index))
    return binder("any" if op == "!=" else "all", index.label, domain, body)


def in_each_entry(op: str, left: Expr, right: Expr) -> Expr:
    """M == N or M != N. One of them may be a number."""
    matrix = right if left.is_number else left
    index = hidden_index(domain := everything(matrix, COLUMNS), left, right)
    body = in_each_coordinate(op, coordinate(left, index), coordinate(right, index), everything(matrix))
    return binder(body.op, index.label, domain, body)


def unit(index: Expr) -> Expr:
    """The vector that is 1 at the index and 0 elsewhere."""
    return call("column", identity(index.length), index)


def included(inner: Expr, outer: Expr) -> Expr:
    index = hidden_index(inner, outer)
    return binder("all", index.label, inner, logic("in", index, outer))
