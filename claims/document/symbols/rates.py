"""What a relation up to a constant states. It is kept apart from the exact claims, so that no proof rests on one."""

from claims.core.terms import NORMS, Expr, call, constant, logic
from claims.document.expressions.syntax import ORDER, Term
from claims.document.expressions.unread import Cause, Opaque, Unread, span
from claims.document.symbols.terms import Elaborator

_SIGNS = (r"\lesssim", r"\gtrsim", r"\asymp")
_BEFORE_ORDER = ("=", r"\in", r"\le")


def is_rate(relation: Term) -> bool:
    return relation.text in (_BEFORE_ORDER if relation.args[1].op == ORDER else _SIGNS)


def _is_magnitude(term: Expr) -> bool:
    if term.op in ("+", "*", "/"):
        return all(map(_is_magnitude, term.args))
    is_square = term.op == "**" and constant(term.args[1]) == 2
    return is_square or term.op in (*NORMS, "abs", "sqrt", "len", "number")


def rates(reader: Elaborator, relation: Term) -> tuple[Expr, ...]:
    """One, or for `\\asymp` one in each direction. Raises Unread."""
    left, right = relation.args
    try:
        a, b = reader.expr(left), reader.expr(right.args[0] if right.op == ORDER else right)
    except Opaque:
        raise Unread("this is outside the vocabulary", span([relation]), Cause.OPAQUE) from None
    if not (a.is_number and b.is_number):
        raise Unread("a rate compares two numbers", span([relation]), Cause.SORTS)
    if right.op == ORDER:
        reader.guesses.add("O(...) has one constant for all instances")
        a = a if relation.text == r"\le" or _is_magnitude(a) else call("abs", a)
    pairs = {r"\gtrsim": [(b, a)], r"\asymp": [(a, b), (b, a)]}.get(relation.text, [(a, b)])
    return tuple(logic("lesssim", *pair) for pair in pairs)


def as_one(found: tuple[Expr, ...]) -> Expr:
    """Two numbers are of one order if the greater is at most a multiple of the lesser."""
    sides = found[0].args
    return found[0] if len(found) == 1 else logic("lesssim", call("max", *sides), call("min", *sides))
