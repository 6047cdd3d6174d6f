"""One formula on one instance."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from msgspec.structs import asdict

from claims.audit.evidence import described
from claims.audit.records import Evaluation
from claims.kernel.errors import BadInput
from claims.kernel.evaluate import FALSE, TRUE, UNDECIDED, World
from claims.kernel.instance import read_instance
from claims.kernel.numbers import Undefined
from claims.search.margin import Case, examine
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement


def _why_no_answer(statement: Statement, case: Case) -> str:
    if case.truth is not None:
        return "the enclosures of the two sides overlap" if case.truth is UNDECIDED else "it is undefined here"
    unmet = next(hypothesis for hypothesis in statement.hypotheses if not case.world.meets(hypothesis))
    verb = "breaks" if case.world.truth(unmet) is FALSE else "does not certainly meet"
    return f"the instance {verb} {statement.write(unmet)}"


def evaluate(statement: Statement, data: Any) -> Evaluation:
    """`holds` is None where the formula is undefined or undecided, or the hypotheses do not certainly hold.

    It is True for every minimiser, or for those that `data` names; it is False if any minimiser breaks the formula.
    """
    if isinstance(data, dict):
        data = data.get("instance") or data.get("counterexample") or data  # all that --json printed will do
    instance = read_instance(data, statement)
    if instance.scalars.get("lam") == 0:
        statement = replace(statement, zero_penalty=True)
    world = World(statement, instance, Solver())
    if world.obstacle:
        raise BadInput(f"the instance is outside the setting: {world.obstacle}")
    for label in instance.solutions:
        world.minimiser(label)
    case = examine(statement, world)
    if case.truth not in (TRUE, FALSE):
        case = examine(statement, World(statement, instance, Solver(refined=True)))
    unique = None
    with suppress(Undefined):
        unique = case.world.unique
    result = Evaluation(**asdict(described(statement, case.world)), holds=case.truth is TRUE, unique=unique)
    if case.truth not in (TRUE, FALSE):
        return result.changed(holds=None, reason=_why_no_answer(statement, case))
    if case.truth is FALSE or unique or not statement.varies_with_minimiser:
        return result
    if instance.solutions:
        return result.changed(given=tuple(instance.solutions))
    reason = "there may be several minimisers; none that was tried breaks it, but it was not shown for all of them"
    return result.changed(holds=None, reason=reason)
