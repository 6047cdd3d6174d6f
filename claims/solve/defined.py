"""A minimiser of an estimator that a caller defines, in plain fractions."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from flint import fmpq

from claims.core.errors import BadInput
from claims.kernel.evaluate.world import World
from claims.solve.lasso import Solver
from claims.solve.values import fraction, listed
from claims.syntax.statement import Statement
from claims.syntax.stored.instances import read_instance


def _fraction(x: object) -> Fraction:
    if not isinstance(x, fmpq):
        raise BadInput("the minimiser is not rational; write the objective with rational coefficients")
    return fraction(x)


def solve_defined(definition: str, values: Mapping[str, Any], **declared: Any) -> dict[str, Any]:
    statement = Statement("0 == 0", let=(definition,), **declared)
    if not statement.own_estimators:
        raise BadInput(f"{definition!r} defines no estimator; write b = argmin(OBJECTIVE, CONSTRAINT, ...)")
    data = listed(values)
    # Every instance has these two, but they matter only to a definition that names them.
    if "lam" not in statement.names:
        data.setdefault("lam", 1)
    if statement.names.isdisjoint({"theta_star", "eps", "S", "s", "Delta"}) and data["X"]:
        data.setdefault("theta_star", [0] * len(data["X"][0]) if isinstance(data["X"][0], list) else [])
    world = World(statement, read_instance(data, statement), Solver())
    if world.obstacle:
        raise BadInput(world.obstacle)
    found = {variable.label: world.value(variable) for each in statement.own_estimators for variable in each.variables}
    return {label: tuple(map(_fraction, x)) if isinstance(x, list) else _fraction(x) for label, x in found.items()}
