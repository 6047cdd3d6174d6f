"""The conditions under which a statement is defined, one by one, as a user could assume them."""

from collections.abc import Iterator

from claims.core.terms import BINDERS, Expr, binder
from claims.kernel.proof.definedness import conditions

OF_EVERY_NOISE = ("always", "integrable")  # only proofs hold these: no formula says them, and no instance shows them


def _factors(need: Expr) -> Iterator[Expr]:
    term = need.args[0]
    if need.op == "!=" and term.op in ("*", "/", "**", "sqrt"):
        for factor in term.args[: 2 if term.op == "*" else 1]:
            yield from _factors(need.with_args(factor, need.args[1]))
    else:
        yield need


def _needs(statement: Expr) -> Iterator[Expr]:
    if statement.op in ("and", "or", "not", "some"):
        for arg in statement.args:
            yield from _needs(arg)
    elif statement.op in BINDERS:
        yield from (binder("all", statement.label, statement.domain, x) for x in _needs(statement.body))
    else:
        for need in (need for arg in statement.args for need in conditions(arg)):
            yield from _factors(need.args[0] if need.op == "always" else need)


def needs(statement: Expr) -> list[Expr]:
    return [need for need in dict.fromkeys(_needs(statement)) if need.ops.isdisjoint(OF_EVERY_NOISE)]
