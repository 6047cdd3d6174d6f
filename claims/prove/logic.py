"""The three-valued logic of the evaluator, as formulas for z3: where a statement is true, and where it is false."""

from collections.abc import Callable
from functools import lru_cache

from claims.kernel.quantities import QUANTITIES
from claims.kernel.terms import BINDERS, COMPARISONS, Expr, call, logic, name, number
from claims.kernel.vocabulary import NOISY
from claims.prove.algebra import generic_index, lowered, scalar
from claims.prove.polynomial import NO, YES, Formula, compared, either, every
from claims.syntax.parse import parse
from claims.syntax.text import text

ZERO = number(0)
SIZES = {"d": name("d"), "n": name("n"), "S": name("s"), "Sc": name("d") - name("s")}

# For each Boolean unknown that stands for "for every index, ...": the binder, and what is said of its body.
UNIVERSALS: dict[str, tuple[Expr, Callable[[Expr], Formula]]] = {}


def in_domain(binder: Expr, index: Expr) -> Formula:
    if binder.domain in ("d", "n"):
        return YES
    return true(logic("!=" if binder.domain == "S" else "==", call("at", name("theta_star", "d"), index), ZERO))


def _for_every(binder: Expr, said: Callable[[Expr], Formula]) -> Formula:
    index = generic_index(binder)
    body = said(binder.body_at(index))
    if body == YES:
        return YES
    universal = Formula.unknown(f"for every {index.label} in {binder.domain} {body.text}")
    UNIVERSALS[universal.text] = binder, said
    return universal


def condition(expr: Expr) -> Expr | None:
    """What this one operation needs of its arguments."""
    if expr.op in ("/", "sqrt", "log"):
        return logic({"/": "!=", "sqrt": ">=", "log": ">"}[expr.op], expr.args[-1], ZERO)
    if expr.op in ("re", "compat", "max over", "min over"):
        return logic(">", SIZES[expr.domain or "S"], ZERO)
    return lowered(parse(QUANTITIES[expr.label].defined)) if expr.op == "name" and expr.label in QUANTITIES else None


@lru_cache(maxsize=65536)
def defined(expr: Expr) -> Formula:
    """Where a number or vector is defined. For a statement: where every term in it is."""
    if expr.op == "prob":
        needs = (condition(node) for node in expr.walk())
        plain = not any(need and need.names & NOISY for need in needs)
        return either([defined(expr.args[0]) if plain else NO, Formula.unknown(f"defined {text(expr)}")])
    parts = [_for_every(expr, defined)] if expr.op in BINDERS else list(map(defined, expr.args))
    if need := condition(expr):
        parts.append(_bare(need) if need.op in COMPARISONS else true(need))
    return every(parts)


def _bare(comparison: Expr) -> Formula:
    return compared(scalar(comparison.args[0]) - scalar(comparison.args[1]), comparison.op)


@lru_cache(maxsize=65536)
def _has_value(statement: Expr, value: bool) -> Formula:
    op, args = statement.op, statement.args
    if op in COMPARISONS:
        return every([defined(statement), _bare(statement) if value else ~_bare(statement)])
    if op == "not":
        return _has_value(args[0], not value)
    if op in ("and", "or"):
        return (every if (op == "and") == value else either)(_has_value(arg, value) for arg in args)
    if op == "some":  # left open, since the facts about theta_hat presuppose that a minimiser exists
        return Formula.unknown(f"{value} {text(statement)}")
    if (op == "all") == value:
        return _for_every(statement, lambda body: _has_value(body, value))
    return ~_for_every(statement, lambda body: ~_has_value(body, value))


def true(statement: Expr) -> Formula:
    return _has_value(statement, True)


def false(statement: Expr) -> Formula:
    return _has_value(statement, False)
