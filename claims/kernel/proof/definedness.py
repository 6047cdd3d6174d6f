"""Logic has three values. These say, in two values, when a statement is true and when it is false."""

from functools import lru_cache

from claims.core.domains import needs
from claims.core.terms import BINDERS, OVER_NOISE, Expr, binder, connected, logic

_DUAL = {"and": "or", "or": "and", "all": "any", "any": "all"}


def conjunction(*parts: Expr) -> Expr:
    return connected("and", parts)


@lru_cache(maxsize=1 << 14)
def conditions(term: Expr) -> tuple[Expr, ...]:
    """Statements that all hold exactly where the term is defined, those about inner terms first."""
    if term.op in BINDERS:
        inner = conditions(term.body)
        found = [*conditions(term.domain), *(binder("all", term.label, term.domain, part) for part in inner)]
    elif term.op in OVER_NOISE:
        found = [logic("always", part) for part in conditions(term.args[0])]
        found += [logic("integrable", *term.args)] if term.op == "expectation" else []
    else:
        found = [part for arg in term.args for part in conditions(arg)]
    if found and term.op in (*_DUAL, "some"):  # it may have a truth value although a part has none
        every_part = [] if term.op == "some" else [conjunction(*found)]
        return (logic("or", *every_part, holds(term), fails(term)),)
    return tuple(dict.fromkeys([*found, *needs(term)]))


@lru_cache(maxsize=1 << 14)
def _decided(statement: Expr, truth: bool) -> Expr:
    op, args = statement.op, statement.args
    if op == "not":
        return _decided(args[0], not truth)
    if op in ("and", "or"):
        return logic(op if truth else _DUAL[op], *(_decided(arg, truth) for arg in args))
    if op in ("all", "any"):
        loop = binder(op if truth else _DUAL[op], statement.label, statement.domain, _decided(statement.body, truth))
        return conjunction(*conditions(statement.domain), loop)
    if op == "some":
        return logic(op, holds(args[0])) if truth else logic("not", logic(op, logic("not", fails(args[0]))))
    needed = dict.fromkeys(part for arg in args for part in conditions(arg))
    return conjunction(*needed, statement if truth else logic("not", statement))


def holds(statement: Expr) -> Expr:
    """The statement is defined and true."""
    return _decided(statement, True)


def fails(statement: Expr) -> Expr:
    """The statement is defined and false."""
    return _decided(statement, False)
