"""Statements with an unknown constant c. Nothing here searches, so `verify` can use all of it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import prod

from flint import fmpq

from claims.core.errors import BadInput
from claims.core.shapes import against_zero
from claims.core.sorts import NUMBER, STATEMENT
from claims.core.terms import BINDERS, OVER_NOISE, Expr, constant, name, number, sides
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import ONE, Undefined, signs
from claims.kernel.proof.normal.polynomial import TooLarge
from claims.kernel.proof.refutation import known_signs
from claims.syntax.statement import Statement
from claims.syntax.stored.certificates import NamedGoal

UNKNOWN = name("c")
_INCREASING = (
    *("+", "-", "max", "min", "sqrt", "log", "exp", "sum over", "max over", "min over"),
    *("and", "or", "all", "any", "some", *OVER_NOISE),
)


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
    if statement.conclusion.op == "lesssim":
        raise BadInput("lesssim hides its constant; to find the best one, write left <= c * right")
    problems = (part for each in statement.estimators for part in (each.objective, *each.constraints))
    others = (*statement.hypotheses, *statement.abbreviations.values(), *problems)
    if UNKNOWN.label not in statement.conclusion.names or any(UNKNOWN.label in other.names for other in others):
        raise BadInput("the unknown constant c must stand in the formula, and in no hypothesis or definition")
    path = _path(statement.conclusion)
    first = next((k for k, step in enumerate(path) if _minds_the_sign(*step)), len(path))
    ordered = all(node.op not in ("==", "!=", "apply") and node.sort in (NUMBER, STATEMENT) for node, _ in path)
    if not ordered or any(node.op not in ("*", "/", "**", "sqrt") for node, _ in path[first + 1 :]):
        raise BadInput("the unknown constant c must stand once, in an inequality, as a factor, a divisor or a term")
    return first < len(path)


def _slope(node: Expr, place: int, sign: Callable[[Expr], int]) -> int:
    """1 if the operation keeps the order of this argument, -1 if it reverses it, and 0 if that is not known."""
    if pair := sides(node):
        return 1 if node.args[place] is pair[1] else -1
    match node.op, place:
        case ("not" | "neg", _) | ("-", 1):
            return -1
        case ("*", _) | ("/", 0):
            return sign(node.args[1 - place])
        case "/", 1:
            return -sign(node.args[0])
        case "**", 0:
            return sign(node.args[1]) if sign(node.args[0]) > 0 else 0
        case "abs", _:
            return sign(node.args[0])
    return int(node.op in _INCREASING)


def direction(statement: Statement, world: World | None = None) -> int:
    """1 if the bound gets weaker as c grows, -1 if it gets stronger, and 0 if the signs in it do not tell.

    A sign that the hypotheses leave open is taken from the instance, if there is one.
    """
    normal, path = NamedGoal.of(statement).normal, _path(statement.conclusion)
    is_plain = all(node.op not in (*BINDERS, *OVER_NOISE, "some") for node, _ in path)

    def sign(term: Expr) -> int:
        term = substituted(term, ONE)
        possible = normal.number(term).signs(known_signs(map(normal.formula, statement.hypotheses))) - {0}
        if len(possible) > 1 and world and is_plain:
            possible = frozenset(signs(world.value(term)))
        return min(possible) if len(possible) == 1 else 0

    with suppress(TooLarge, Undefined):
        return prod(_slope(node, place, sign) for node, place in path)
    return 0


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
