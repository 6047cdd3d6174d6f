"""One relation of a chain, with what it says of every row, pair of columns or vector made explicit."""

from contextlib import suppress
from dataclasses import dataclass, replace

from claims.core.model import COLUMN, PARAMETER, ROW, WORDS, D, J, N
from claims.core.terms import Expr, binder
from claims.document.tex.clauses import Clause
from claims.document.tex.estimators import solves
from claims.document.tex.grammar import Reader
from claims.document.tex.membership import space
from claims.document.tex.nodes import Node, Nodes
from claims.document.tex.objective import problem, problem_at
from claims.document.tex.optimum import Extreme, kind_of, opened
from claims.document.tex.parts import multiplied_block
from claims.document.tex.scripts import is_index
from claims.document.tex.unread import FreeRow, Unread, span
from claims.syntax import kinds
from claims.syntax.statement import Statement


@dataclass(frozen=True)
class Relation:
    statement: Expr
    conditions: tuple[Expr, ...] = ()
    is_uniform: bool = False  # it bounds an extreme, and is read for each vector that meets the conditions


def relation(reader: Reader, clause: Clause, at: int, setting: Statement, free: Expr) -> Relation:
    left, sign, right = clause.terms[at], clause.signs[at], clause.terms[at + 1]
    if sign.text in ("=", r"\in") and problem(clause):
        if stated := problem_at(clause, at + 1):
            return Relation(*solves(reader, stated, reader.term(clause.terms[0]), free))
        left = clause.terms[0] if at and problem_at(clause, at) else left
    try:
        return Relation(_for_rows(reader, left, sign, right))
    except Unread:
        if (found := opened(reader, left, sign, right)) is None:
            raise
    reader.trace.meanings.clear()
    return _for_vectors(reader, found[0], sign, found[1], found[2], setting, free)


def _for_rows(reader: Reader, left: Nodes, sign: Node, right: Nodes) -> Expr:
    """A free i is a row or a column, whichever is well typed."""
    try:
        return reader.relation(left, sign, right)
    except FreeRow as why:
        readings = []
        for index in (reader.fresh("i", ROW), *([J] if reader.trace.free_index in ("", "i") else [])):
            with suppress(Unread):
                body = reader.binding(Node("i", 0, 0), index).relation(left, sign, right)
                readings.append(body if index is J else binder("all", index.label, N, body))
        if len(readings) != 1:
            raise why from None
        if "j" in readings[0].names and not reader.trace.free_index:
            reader.trace.free_index = "i"
        return readings[0]


def _for_vectors(
    reader: Reader, left: Nodes, sign: Node, right: Nodes, bound: Extreme, setting: Statement, free: Expr
) -> Relation:
    outside = Unread("this extreme is outside the vocabulary", span([bound.variable]))
    known = reader.notation.exactly(bound.variable)
    value = known.value if known and known.value and known.value.op == "name" else None
    is_whole = not bound.space or space(reader, bound.space)
    if (
        kind_of(reader, bound.variable, bound.space) != PARAMETER
        or not is_whole
        or (value and value.label == "theta_hat")
    ):
        raise outside
    is_own = value and (value.label, PARAMETER) in setting.declared and value.label not in setting.minimisers
    if value and (is_own or value.label == "theta_star"):  # the data move with the truth
        free = value
    inner = reader.binding(bound.variable, free)
    conditions = tuple(map(inner.statement, bound.conditions))
    reading = inner.relation(left, sign, right)
    is_captured = free.label not in WORDS and any(
        known.value is not None and free.label in known.value.names for known in reader.trace.meanings
    )
    is_about_it = free.label in reading.names or free.label in WORDS
    if is_captured or not is_about_it or multiplied_block(reading, free) or any("j" in c.names for c in conditions):
        raise outside
    return Relation(reading, conditions, is_uniform=True)


def compares_indices(reader: Reader, condition: Clause) -> bool:
    is_plain = [sign.text for sign in condition.signs] == [r"\ne"] and [len(term) for term in condition.terms] == [1, 1]
    return is_plain and condition.lead == "condition" and all(is_index(reader, term[0]) for term in condition.terms)


def for_pairs(reader: Reader, distinct: Clause, clause: Clause, at: int, setting: Statement, free: Expr) -> Relation:
    """What is said to hold for all i != j."""
    inner = reader.binding(distinct.terms[0][0], other := reader.fresh("i", COLUMN))
    each = relation(inner, clause, at, setting, free)
    tests = [inner.statement(distinct.nodes)]
    return replace(each, statement=kinds.loop("all", other.label, D, tests, each.statement))
