"""An instance as it is stored and shown."""

import json
from contextlib import suppress

from claims.audit.checks.describe import is_numeric_comparison, parts, quantities, spelled
from claims.audit.checks.verify import failures
from claims.audit.records import Case, Family, Outcome, Sides
from claims.core.errors import InternalError
from claims.core.terms import Expr
from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import Undefined
from claims.search.margin import margin
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement
from claims.syntax.stored.instance_writer import instance_json


def _decisive(world: World, statement: Expr, holds: bool = True) -> Expr:
    """The part on which the statement comes nearest to failing."""
    inner = parts(world, statement)
    if not inner:
        return statement
    if statement.op == "not":
        return _decisive(world, inner[0], not holds)
    pick = max if (statement.op in ("and", "all")) == holds else min
    return _decisive(world, pick(inner, key=lambda part: margin(world, part, holds)), holds)


def described(statement: Statement, world: World) -> Case:
    """The world's instance with both sides, the quantities behind them, and the evidence for all of that."""
    world.judge(statement.conclusion)
    sides, undefined, values = None, None, {}
    try:
        if is_numeric_comparison(comparison := _decisive(world, statement.conclusion)):
            left, right = (spelled(world.value(side)) for side in comparison.args)
            sides = Sides(left, right, None if comparison is statement.conclusion else statement.write(comparison))
    except Undefined as reason:
        undefined = str(reason)
    for label, term in quantities(statement, world).items():
        with suppress(Undefined):
            values[label] = spelled(world.value(term))
    instance = json.loads(json.dumps(instance_json(world.evidence(), statement)))  # as a reader of the file will get it
    return Case(instance=instance, sides=sides, values=values or None, undefined=undefined)


def case(statement: Statement, instance: Instance) -> Case:
    return described(statement, World(statement, instance, Solver()))


def refutation(statement: Statement, instance: Instance, family: Family | None = None) -> Outcome:
    """The verdict `refuted`, after the kernel has accepted that very JSON with no solver."""
    shown = case(statement, instance)
    outcome = Outcome.of(
        statement,
        verdict="refuted",
        counterexample=shown.instance,
        sides=shown.sides,
        values=shown.values,
        undefined=shown.undefined,
        family=family,
    )
    if problem := next(failures(outcome), None):
        raise InternalError(f"a counterexample to {statement.formula} does not verify: {problem}")
    return outcome
