"""Statements with an unknown constant c. Nothing here searches, so `verify` can use all of it."""

from dataclasses import replace
from fractions import Fraction

from flint import fmpq

from claims.kernel.errors import BadInput
from claims.kernel.terms import Expr, against_zero, constant, name, number, sides
from claims.syntax.statement import Statement

UNKNOWN = name("c")


def _path(expr: Expr) -> list[tuple[Expr, int]]:
    """The operations above c, outermost first, each with the place of the argument that holds c."""
    places = [k for k, arg in enumerate(expr.args) if UNKNOWN.label in arg.names]
    if len(places) > 1:
        raise BadInput("the unknown constant c must stand once")
    return [(expr, places[0]), *_path(expr.args[places[0]])] if places else []


def _minds_the_sign(node: Expr, place: int) -> bool:
    """Whether the operation keeps or reverses order only among arguments of one sign."""
    return node.op in ("abs", "sign") or (node.op, place) in (("**", 0), ("/", 1))


def must_be_positive(statement: Statement) -> bool:
    """Whether the bound is monotone only for c > 0, as with 1/c or c**2. Raises BadInput if it is not monotone."""
    problems = (part for each in statement.estimators for part in (each.objective, *each.constraints))
    others = (*statement.hypotheses, *statement.abbreviations.values(), *problems)
    if UNKNOWN.label not in statement.conclusion.names or any(UNKNOWN.label in other.names for other in others):
        raise BadInput("the unknown constant c must stand in the formula, and in no hypothesis or definition")
    path = _path(statement.conclusion)
    first = next((k for k, step in enumerate(path) if _minds_the_sign(*step)), len(path))
    ordered = all(node.op not in ("==", "!=") and node.kind in ("number", "statement") for node, _ in path)
    if not ordered or any(node.op not in ("*", "/", "**", "sqrt") for node, _ in path[first + 1 :]):
        raise BadInput("the unknown constant c must stand once, in an inequality, as a factor, a divisor or a term")
    return first < len(path)


def substituted(expr: Expr, value: fmpq) -> Expr:
    return expr.replace({UNKNOWN: number(Fraction(int(value.p), int(value.q)))})


def with_constant(statement: Statement, value: fmpq) -> Statement:
    others = tuple(label for label in statement.scalars if label != UNKNOWN.label)
    formula, *hints = (statement.write(substituted(part, value)) for part in (statement.conclusion, *statement.hinted))
    return replace(statement, formula=formula, hints=tuple(hints), scalars=others)


def _with_unknown(term: Expr) -> tuple[Expr, Fraction]:
    if (value := constant(term)) is not None:
        return UNKNOWN, value
    if term.op not in ("*", "/"):
        return UNKNOWN * term, Fraction(1)
    first, value = _with_unknown(term.args[0])
    return term.with_args(first, term.args[1]), value


def opened(statement: Statement) -> tuple[Statement, fmpq] | None:
    """A bound with c in place of the leading constant of its greater side, and that constant, which may be 1.

    In a lower bound on a probability, the bound is the event.
    """
    pair, conclusion = sides(statement.conclusion), statement.conclusion
    if pair is None or UNKNOWN.label in {*dict(statement.declared), *statement.abbreviations}:
        return None
    inequality = pair[1].args[0] if pair[1].op == "prob" else conclusion
    if (pair := sides(inequality)) is None or against_zero(inequality):
        return None
    greater, value = _with_unknown(pair[1])
    new = inequality.with_args(*(greater if side is pair[1] else side for side in inequality.args))
    formula = statement.write(conclusion.replace({inequality: new}))
    return replace(statement, formula=formula, scalars=(*statement.scalars, UNKNOWN.label)), fmpq(
        *value.as_integer_ratio()
    )
