"""Subscripts and superscripts: coordinates, blocks, transposes, inverses, complements and powers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from claims.core.model import COLUMN, COLUMNS, PARAMETER, RESPONSE, ROW, J, X
from claims.core.sorts import STATEMENT, Indices
from claims.core.terms import Expr, constant, number
from claims.document.tex import values
from claims.document.tex.nodes import Node, Nodes, key, script_key, split
from claims.document.tex.notation import INDEX_LETTERS, TRANSPOSES
from claims.document.tex.parts import positive_part
from claims.document.tex.unread import FreeRow, Unknown, Unread, span
from claims.document.tex.values import Row, Value
from claims.syntax import kinds
from claims.syntax.kinds import EVERY, KindError

if TYPE_CHECKING:
    from claims.document.tex.grammar import Reader


def is_index(reader: Reader, node: Node) -> bool:
    if node.key in reader.bound:
        return reader.bound[node.key].is_index
    known = reader.notation.exactly(node)
    if known is None or known.value is None or known.value.is_number:  # a number is never a subscript
        return node.key in INDEX_LETTERS
    return known.value is J


def is_column(reader: Reader, node: Node, usual: str) -> bool:
    """Whether this letter may stand where a key of the table has the `usual` one."""
    return reader.bound[node.key].sort is COLUMN if node.key in reader.bound else node.key != "i" or usual == "i"


def index(reader: Reader, node: Node) -> Expr:
    """A bound index, or else j, which stands for any column."""
    if node.key in reader.bound:
        return kinds.require(reader.bound[node.key], Indices)
    if node.key in reader.trace.paired:
        raise Unread("it is not clear whether the sum or the extreme before it runs over this index", span([node]))
    if reader.trace.free_index not in ("", node.key) or J in reader.bound.values():
        raise Unread("the vocabulary has only one free index", span([node]))
    reader.trace.free_index = node.key
    return J


def compared_indices(reader: Reader, left: Nodes, right: Nodes) -> list[Expr]:
    both = len(left) == len(right) == 1 and is_index(reader, left[0]) and is_index(reader, right[0])
    return [index(reader, side[0]) for side in (left, right)] if both else []


def _place(reader: Reader, nodes: Nodes) -> Expr:
    """One subscript: an index, a set, or a dot for everything."""
    if key(nodes) in (r"\cdot", ":", ".", "*"):
        return EVERY
    if len(nodes) == 1 and is_index(reader, nodes[0]):
        return index(reader, nodes[0])
    if len(nodes) == 1 and nodes[0].is_number:
        raise Unknown(span(nodes), nodes[0].key)  # one particular coordinate, or a label
    if len(nodes) > 1 and nodes[0].text == "-":
        return ~kinds.require(reader.term(nodes[1:]), COLUMNS)
    return kinds.require(reader.term(nodes), COLUMNS)


def _subscripted(reader: Reader, value: Value, sub: Nodes) -> Value:
    if values.is_number(value) and key(sub) == "+":
        return kinds.apply("max", [values.term(value), number(0)])
    if isinstance(value, Expr) and value.is_vector and key(sub) == "+":
        return positive_part(value)
    base, parts = values.entries(value), split(sub, ",", r"\times")
    if base.is_matrix and len(parts) == 1 and len(sub) == 2 and sub[0].text != "-":
        parts = [sub[:1], sub[1:]]
    is_free = is_index(reader, sub[0]) and sub[0].key not in reader.bound
    if is_free and base.sort.sizes[:1] == ROW.sizes and (base.sort is RESPONSE or len(parts) > 1 or sub[0].key == "i"):
        raise FreeRow("this index may be a row's or a column's", span(sub))
    places = [_place(reader, part) for part in parts]
    if base.sort is PARAMETER and len(places) == 2 and {place.sort for place in places} == {COLUMN, COLUMNS}:
        base, places = kinds.subscript(base, places[not places[0].is_set]), [places[places[0].is_set]]
    if base.is_matrix and len(places) == 1:
        if base.sort is (X.T @ X).sort and places[0].is_set:
            raise Unread("one set on a square matrix may mean its columns or its block", span(sub))
        if places[0].sort is ROW and base is X:
            return kinds.subscript(X, places[0], EVERY)  # a row of the design is written as a column vector
        places.insert(0, EVERY)
    result = kinds.subscript(base, *places)
    is_row = isinstance(value, Row) or (base.is_matrix and places[-1] is EVERY)
    return Row(result) if is_row and result.is_vector else result


def _power(base: Expr, exponent: Expr, node: Node) -> Expr:
    if node.is_symbol and base.op == "sqrt" and constant(exponent) == 2 and base.args[0].op in ("name", "re", "compat"):
        return base.args[0]  # the table gives a constant as the root of one of ours
    return kinds.arithmetic("**", base, exponent)


def _superscripted(reader: Reader, value: Value, sup: Nodes, node: Node) -> Value:
    label = script_key(sup)
    if values.is_number(value):
        if node.is_symbol and (
            label in ("0", "*", "'", "dagger") or (len(sup) == 1 and sup[0].text == "(" and len(sup[0].args[0]) == 1)
        ):
            raise Unknown(span([node]), node.key)
        if key(sup) in TRANSPOSES and not node.is_symbol:
            raise KindError("a number has no transpose")
        return _power(values.term(value), reader.number(sup), node)
    if len(sup) == 1 and (sup[0].key in TRANSPOSES or label == "t"):
        return values.transpose(value, primed=node.is_symbol and label in ("'", "t"))
    if len(sup) > 1 and sup[-1].key in TRANSPOSES:
        return values.transpose(_superscripted(reader, value, sup[:-1], node))
    base = values.term(value)
    if label in ("c", "C", "complement") and base.sort in (COLUMNS, STATEMENT):
        return ~base if base.is_set else kinds.checked("not", base)
    if base.is_matrix and label in ("-1", "+", "dagger"):
        return kinds.apply("inv" if label == "-1" else "pinv", [base])
    if label == "*" and (base is X or (base.op == "columns" and base.args[0] is X)):
        reader.trace.doubts.append("the design with a star is read as its transpose")
        return base.T
    if base.is_matrix and label in ("2", "-2"):
        factor = base if label == "2" else kinds.apply("inv", [base])
        return kinds.product(factor, factor)
    if base is X and len(sup) == 1 and sup[0].text == "(" and key(sup[0].args[0]) in ("j", "k"):
        return kinds.subscript(X, EVERY, index(reader, sup[0].args[0][0]))
    if base.op == "column" and base.args[0] is X.T and sup[0].text == "(" and key(sup[0].args[0]) in ("j", "k"):
        return kinds.subscript(X, base.args[1], index(reader, sup[0].args[0][0]))
    if base.is_matrix and not node.is_symbol:
        raise Unread("this power of a matrix is outside the vocabulary", span([node]))
    raise KindError(f"{values.describe(value)} takes no such superscript")


def scripted(reader: Reader, value: Value, sub: Nodes, sup: Nodes, node: Node) -> Value:
    try:
        if sub and script_key(sup) == "-1" and not node.is_symbol and is_index(reader, sub[0]):
            return _subscripted(reader, _superscripted(reader, value, sup, node), sub)
        value = _subscripted(reader, value, sub) if sub else value
        return _superscripted(reader, value, sup, node) if sup else value
    except (KindError, Unknown) as problem:
        # A script that does nothing to a symbol is part of its name, as in the estimate of another method.
        about_a_set = isinstance(problem, Unknown) and len(sub) == 1 and sub[0].text.isupper() and not sup
        in_a_power = isinstance(problem, Unknown) and values.is_number(value) and len(sup) > 1 and sup[0].text == "-"
        if node.is_symbol and not about_a_set and not in_a_power and not _is_slip(reader, problem, sub, sup):
            raise Unknown(span([node]), node.key) from None
        raise


def _is_slip(reader: Reader, problem: Exception, sub: Nodes, sup: Nodes) -> bool:
    """Whether the scripts are operations that do not fit: an index of the wrong kind, or the square of a vector."""
    bound = any(node.key in reader.bound for node in sub)
    return isinstance(problem, KindError) and (bound or (not sub and key(sup) == "2"))
