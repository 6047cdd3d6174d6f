"""What a relation between two sides states."""

from typing import Protocol

from claims.core.terms import Expr, call, connected, logic, number
from claims.document.expressions.spellings import COMPARISONS, ORDERS
from claims.document.expressions.syntax import CALL, SYMBOL, Term
from claims.document.expressions.unread import Cause, Opaque, Unread, span
from claims.document.symbols.meanings import Meaning, Meanings, Value
from claims.syntax import kinds

ALWAYS = logic("==", 0, 0)  # what a declaration states


class Reader(Protocol):
    meanings: Meanings

    def expr(self, term: Term) -> Expr: ...

    def domain(self, term: Term, size: str) -> Expr: ...

    def meant(self, meaning: Meaning, *args: Expr) -> Value: ...


def related(reader: Reader, term: Term) -> Expr:
    sign, (left, right) = term.text, term.args
    if sign in (r"\in", r"\notin"):
        member = _member(reader, reader.expr(left), right)
        return member if sign == r"\in" else logic("not", member)
    if sign == r"\subseteq" and right.op == "range" and reader.expr(left).is_set:
        return ALWAYS
    if sign not in (*COMPARISONS, *ORDERS, r"\subseteq", r"\supseteq", r"\perp"):
        raise Unread(f"{sign.removesuffix('?')} makes no exact claim", term.script, Cause.VAGUE)
    a = reader.expr(left)
    if right.text == r"\emptyset" and a.is_set and sign in ("=", r"\ne"):
        return logic(COMPARISONS[sign], call("len", a), 0)
    b = reader.expr(right)
    if sign == r"\perp":
        return logic("==", kinds.checked("dot", a, b), 0)
    if sign in ORDERS and a.is_matrix:
        gap = a if b is number(0) else kinds.arithmetic("-", a, b)
        return logic(ORDERS[sign], kinds.apply("eigmin" if ">" in ORDERS[sign] else "eigmax", [gap]), 0)
    if sign in (r"\subseteq", r"\supseteq"):
        if not (a.is_set and b.is_set):
            raise Opaque
        return kinds.compare("<=" if sign == r"\subseteq" else ">=", a, b)
    if sign == "=" and a.is_number != b.is_number and number(0) not in (a, b):
        sorts = " with ".join(kinds.describe(side.sort) for side in (a, b))
        raise Unread(f"this equates {sorts}", span([term]), Cause.SORTS)
    vector = next((side for side in (a, b) if side.is_vector and side.op != "abs"), None)
    if sign in COMPARISONS and vector and (a.is_number or b.is_number) and number(0) not in (a, b):
        is_data = vector.op == "@"
        raise Unread(
            "a vector is compared with a number; is a norm or an index missing?",
            span([term]),
            Cause.TYPO if is_data else Cause.SORTS,
        )
    return kinds.compare(COMPARISONS.get(sign) or ORDERS[sign], a, b)


def _member(reader: Reader, member: Expr, whole: Term) -> Expr:
    if whole.op == "space":
        return kinds.compare(">=", member, number(0)) if whole.text == "+" else ALWAYS
    if member.is_index:
        domain = reader.domain(whole, member.length)
        return call("in", member, domain) if domain.is_set else ALWAYS
    if whole.op == "interval" and member.is_number:
        low, high = whole.args
        bounds = [kinds.compare(">" if whole.text[0] == "(" else ">=", member, reader.expr(low))]
        if high.text != r"\infty":
            bounds.append(kinds.compare("<" if whole.text[1] == ")" else "<=", member, reader.expr(high)))
        return connected("and", bounds)
    if whole.op == "subdifferential" and (norm := reader.expr(whole.args[0])).op == "norm1":
        attains = logic("==", kinds.checked("dot", member, norm.args[0]), norm)
        return logic("and", logic("<=", call("norminf", member), 1), attains)
    meaning = reader.meanings.of(f"{whole.text}()" if whole.op == CALL else whole.text)
    if whole.op in (SYMBOL, CALL) and meaning and meaning.value.expr.is_statement:
        return reader.meant(meaning, *map(reader.expr, whole.args), member).expr
    raise Opaque
