"""Base facts about sums, extremes and constants. They take a formula as their argument, so they are built in code."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction

from claims.kernel.evaluate import World
from claims.kernel.numbers import Undefined, bounds
from claims.kernel.terms import Expr, binder, logic, number
from claims.prove.logic import SIZES, ZERO

Lemma = tuple[str, Expr, Expr]  # a name, what is assumed, and what is then never false
ALWAYS = logic("==", ZERO, ZERO)


def about(term: Expr, others: Iterable[Expr]) -> Iterator[Lemma]:
    if term.op in ("log", "exp") and not term.names and not term.ops & {"re", "compat", "prob"}:
        with suppress(Undefined):
            low, high = bounds(World.of_constants().value(term))
            ends = (number(Fraction(int(k), 10**9)) for k in ((low * 10**9).floor(), (high * 10**9).ceil()))
            yield (
                "value of a constant",
                ALWAYS,
                logic("and", logic("<=", next(ends), term), logic("<=", term, next(ends))),
            )
    if not term.op.endswith(" over"):
        return
    body, exists, size = term.args[0], logic("==", term, term), SIZES[term.domain]

    def ranging(op: str, statement: Expr) -> Expr:
        return binder(op, term.index.label, term.domain, statement)

    if term.op != "sum over":
        yield "extreme over indices", exists, ranging("all", logic("<=" if term.op == "max over" else ">=", body, term))
        yield "extreme over indices", exists, ranging("any", logic("==", body, term))
        return
    for op in ("<=", ">="):
        yield (
            "sum over indices",
            logic("and", exists, logic(">", size, ZERO)),
            ranging("any", logic(op, term, size * body)),
        )
    yield "sum over indices", logic("==", size, ZERO), logic("==", term, ZERO)
    for other in others:
        if other is not term and (other.op, other.domain) == (term.op, term.domain):
            inner = [node.index for node in other.args[0].walk() if node.domain]
            if term.index in inner:  # the renamed index would be captured
                continue
            for op in ("<=", ">="):
                yield (
                    "sum over indices",
                    ranging("all", logic(op, body, other.body_at(term.index))),
                    logic(op, term, other),
                )
