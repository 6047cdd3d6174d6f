"""Takes statements apart and puts them together, as they are written."""

from collections.abc import Iterable, Set

from claims.core.terms import BINDERS, Expr, binder, conjuncts, connected, fresh, index_over, labels_in, logic

_DENIED = {"<=": ">", "<": ">=", "==": "!=", "!=": "==", ">=": "<", ">": "<="}
_DUAL = {"and": "or", "or": "and", "all": "any", "any": "all"}


def denied(statement: Expr) -> Expr:
    op = statement.op
    if op in _DENIED:
        return logic(_DENIED[op], *statement.args)
    if op in ("and", "or"):
        return logic(_DUAL[op], *map(denied, statement.args))
    if op in ("all", "any"):
        return binder(_DUAL[op], statement.label, statement.domain, denied(statement.body))
    return statement.args[0] if op == "not" else logic("not", statement)


def disjuncts(statement: Expr) -> list[Expr]:
    if statement.op == "not" and statement.args[0].op != "not" and (pushed := denied(statement.args[0])).op != "not":
        return disjuncts(pushed)
    return [x for arg in statement.args for x in disjuncts(arg)] if statement.op == "or" else [statement]


def either(parts: Iterable[Expr]) -> Expr:
    found = list(dict.fromkeys(parts))
    return connected("or", found)


def implication(premises: Iterable[Expr], says: Expr) -> Expr:
    """It is printed as "if ..., then ..."."""
    return either([*(logic("not", premise) for premise in premises), says])


def is_conditional(statement: Expr) -> bool:
    return statement.op == "or" and statement.args[0].op == "not"


def if_then(statement: Expr) -> tuple[list[Expr], Expr]:
    """What a line supposes, and what it then says. Of alternatives, it supposes that all but the last fail."""
    if statement.op != "or":
        return [], statement
    *unless, last = statement.args
    inner, says = if_then(last)
    return [*(x for option in unless for x in conjuncts(denied(option))), *inner], says


def with_lettered_indices(term: Expr, taken: Set[str]) -> Expr:
    """The normal form numbers the indices of loops, and no reader takes such a name."""
    if term.ops.isdisjoint(BINDERS):
        return term
    if term.op not in BINDERS:
        return term.with_args(*(with_lettered_indices(arg, taken) for arg in term.args))
    label = term.label if term.label[0].isalpha() else fresh({*taken, *labels_in(*term.args)})
    body = with_lettered_indices(term.body_at(index_over(term.domain, label)), {*taken, label})
    return binder(term.op, label, with_lettered_indices(term.domain, taken), body)
