"""What an instance is shown with: both sides of a comparison, and the quantities behind them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal, InvalidOperation

from flint import fmpq

from claims.core.terms import BINDERS, COMPARISONS, Expr, call, name, position
from claims.kernel.evaluate.design.quantities import QUANTITIES
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import ZERO, Interval, Real, Root, Undefined, bounds
from claims.syntax.statement import Statement

LONGEST = 2000  # characters of a number that is written exactly; Python reads no integer of more than 4300 digits
_ENTRIES = 150  # of a vector that is shown
_DERIVED = {"kappa", "re", "compat", "rank", "eigmin", "eigmax", "opnorm2", *QUANTITIES}


def rounded(x: fmpq, digits: int, rounding: str) -> Decimal:
    return Context(prec=digits, rounding=rounding).divide(Decimal(int(x.p)), Decimal(int(x.q)))


def _exactly(x: Real) -> str | None:
    low, high = bounds(x)
    if low == high:
        return str(low)
    return f"{'-' if low < ZERO else ''}sqrt({abs(x.signed_square)})" if type(x) is Root else None


def spelled(x: Real) -> str:
    """A number exactly, or if it is not known exactly or is very long, an interval that holds it."""
    exact = _exactly(x)
    if exact is not None and len(exact) <= LONGEST:
        return exact
    (low, high), digits = bounds(x), 6 if exact is None else 20
    return f"[{rounded(low, digits, ROUND_FLOOR):g}, {rounded(high, digits, ROUND_CEILING):g}]"


def is_spelling(words: str, x: Real) -> bool:
    """Whether `words` is x, or an interval that certainly holds it."""
    if not (ends := re.fullmatch(r"\[(.+), (.+)\]", words)):
        return words == _exactly(x)
    low, high = bounds(x)
    with suppress(InvalidOperation):
        return Decimal(ends[1]) <= rounded(low, 40, ROUND_FLOOR) and rounded(high, 40, ROUND_CEILING) <= Decimal(
            ends[2]
        )
    return False


def parts(world: World, statement: Expr) -> list[Expr]:
    """The statements that a connective or a quantifier joins on this instance."""
    if statement.op in BINDERS:
        return list(world.bodies(statement))
    return [arg for arg in statement.args if arg.is_statement]


def is_numeric_comparison(statement: Expr) -> bool:
    return statement.op in (*COMPARISONS, "lesssim") and statement.args[0].is_number


def comparisons(world: World, statement: Expr) -> Iterator[Expr]:
    """Each comparison of two numbers that the statement makes on this instance."""
    if is_numeric_comparison(statement):
        yield statement
    for part in parts(world, statement):
        yield from comparisons(world, part)


def why_no_sides(world: World) -> str | None:
    """Why some comparison in the conclusion does not have two values here, or None if each has."""
    try:
        for comparison in comparisons(world, world.setting.conclusion):
            for side in comparison.args:
                world.value(side)
    except Undefined as reason:
        return str(reason)
    return None


def _enclosed_entries(world: World) -> Iterator[Expr]:
    """Those of a user's minimiser that is irrational: the instance holds only a point near it."""
    statement = world.setting
    for variable in (variable for estimator in statement.own_estimators for variable in estimator.variables):
        if statement.probabilistic and variable.label in statement.noisy:
            continue
        entries = [variable]
        if not variable.is_number:
            entries = [call("at", variable, position(k, variable.length)) for k in range(len(world.value(variable)))]
        if len(entries) <= _ENTRIES and any(type(world.value(entry)) is Interval for entry in entries):
            yield from entries


def quantities(statement: Statement, world: World) -> dict[str, Expr]:
    """The numbers that a reader could not work out at a glance, and those that the user named, by their text."""
    named = {term for term in statement.abbreviations.values() if term.is_number}
    nodes = (node for part in statement.parts for node in part.walk(BINDERS))
    hard = [node for node in nodes if node in named or (node.label if node.op == "name" else node.op) in _DERIVED]
    if statement.probabilistic:
        hard = [node for node in hard if node.names.isdisjoint(statement.noisy)]
    return {
        statement.write(node): node for node in [*_enclosed_entries(world), *hard, *map(name, statement.definitions)]
    }
