"""One formula on one instance."""

from dataclasses import replace
from typing import Any

from claims.audit.evidence import describe
from claims.kernel.errors import BadInput
from claims.kernel.evaluate import FALSE, TRUE, UNDECIDED, World
from claims.kernel.instance import read_instance
from claims.kernel.numbers import Undefined
from claims.search.margin import examine
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement
from claims.syntax.text import text


def evaluate(statement: Statement, data: Any) -> dict[str, Any]:
    """`holds` is None where the formula is undefined or undecided, or the hypotheses do not certainly hold.

    The minimiser is the one in `data`, or else the worst of the vertices and the centre of the solution set.
    """
    instance = read_instance(data, statement)
    if instance.scalars.get("lam") == 0:
        statement = replace(statement, zero_penalty=True)
    world = World(statement, instance, Solver())
    if not world.in_setting:
        raise BadInput("lam may not be negative; C, t, delta and sigma must be positive; and a law must fit sigma")
    for label in instance.solutions:
        world.minimiser(label)
    case = examine(statement, world)
    if case.truth not in (TRUE, FALSE):
        case = examine(statement, World(statement, instance, Solver(refined=True)))
    result: dict[str, Any] = {"holds": {TRUE: True, FALSE: False}.get(case.truth) if case.truth else None}
    if case.truth is None:
        unmet = next(h for h in statement.hypotheses if not case.world.meets(h))
        verb = "breaks" if case.world.truth(unmet) is FALSE else "does not certainly meet"
        both = describe(statement.concluding(unmet), case.world).get("sides")
        result["reason"] = f"the instance {verb} {text(unmet)}" + (
            f" ({both['left']} against {both['right']})" if both else ""
        )
    elif result["holds"] is None:
        result["reason"] = (
            "the enclosures of the two sides overlap" if case.truth is UNDECIDED else "it is undefined here"
        )
    try:
        result["unique"] = case.world.unique
    except Undefined:
        result["unique"] = None
    return result | describe(statement, case.world) | {"instance": case.world.evidence().to_json(statement)}
