"""An instance as a reader needs it: both sides of the comparison that matters, and the quantities behind them."""

import json
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import Any

from flint import fmpq

from claims.audit.verify import objection
from claims.kernel.errors import InternalError
from claims.kernel.evaluate import World
from claims.kernel.instance import Instance
from claims.kernel.numbers import ZERO, Real, Root, Undefined, bounds
from claims.kernel.quantities import QUANTITIES
from claims.kernel.terms import BINDERS, COMPARISONS, Expr, name
from claims.search.margin import margin
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement
from claims.syntax.text import text


def _decimal(x: fmpq, rounding: str) -> str:
    return f"{Context(prec=6, rounding=rounding).divide(Decimal(int(x.p)), Decimal(int(x.q))):g}"


def spelled(x: Real) -> str:
    """A number exactly, or else an interval that holds it."""
    low, high = bounds(x)
    if low == high:
        return str(low)
    if type(x) is Root:
        return f"{'-' * (low < ZERO)}sqrt({abs(x.signed_square)})"
    return f"[{_decimal(low, ROUND_FLOOR)}, {_decimal(high, ROUND_CEILING)}]"


def _decisive(world: World, statement: Expr, holds: bool = True) -> Expr:
    """The comparison on which the statement comes nearest to failing."""
    if statement.op in ("not", "some"):
        return _decisive(world, statement.args[0], holds == (statement.op == "some"))
    if statement.op in COMPARISONS:
        return statement
    parts = statement.args if statement.op in ("and", "or") else world.bodies(statement)
    pick = max if (statement.op in ("and", "all")) == holds else min
    return _decisive(world, pick(parts, key=lambda part: margin(world, part, holds)), holds) if parts else statement


def describe(statement: Statement, world: World) -> dict[str, Any]:
    description: dict[str, Any] = {}
    comparison = _decisive(world, statement.conclusion)
    if comparison.op in COMPARISONS:
        try:
            left, right = (spelled(world.value(side)) for side in comparison.args)
            description["sides"] = {"left": left, "right": right}
            description["sides"] |= {} if comparison is statement.conclusion else {"of": text(comparison)}
        except Undefined as reason:
            description["undefined"] = str(reason)
    derived = {"kappa", "c_min", "c_max", *QUANTITIES}
    nodes = [node for part in statement.parts for node in part.walk(BINDERS)] + list(map(name, statement.definitions))
    values = {}
    for node in nodes:
        if node.op in ("re", "compat") or (node.op == "name" and node.label in {*derived, *statement.definitions}):
            with suppress(Undefined):
                values[text(node)] = spelled(world.value(node))
    return description | ({"values": values} if values else {})


def refutation(statement: Statement, instance: Instance) -> dict[str, Any]:
    """The counterexample as it is stored, after the trusted core has accepted that very JSON with no solver."""
    stored = json.loads(json.dumps(instance.to_json(statement)))
    if problem := objection(statement, stored):
        raise InternalError(f"a counterexample to {statement.formula} does not verify: {problem}")
    return {"counterexample": stored} | describe(statement, World(statement, instance, Solver()))
