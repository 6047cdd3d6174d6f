"""One formula on one instance."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from flint import fmpq
from msgspec.structs import asdict

from claims.audit.checks.describe import comparisons, is_numeric_comparison
from claims.audit.checks.questions import assuming
from claims.audit.checks.rate_evidence import is_rate, on_one_instance
from claims.audit.deciding.evidence import described
from claims.audit.records import Evaluation
from claims.core.errors import BadInput
from claims.core.model import THETA_STAR
from claims.core.terms import BINDERS, OVER_NOISE, Expr, call
from claims.kernel.evaluate.truth import FALSE, TRUE, UNDECIDED
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import Undefined, approximate, short_bounds
from claims.properties.predicate import examined, given_minimisers, read
from claims.search.margin import Case
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement

_NOT_COVERED = "there may be several minimisers; none that was tried breaks it, but it was not shown for all of them"
_OF_ALL = "a rate is about all instances at once, and on this one alone some constant serves; use `lasso-audit check`"


def _obstacle(world: World, statement: Expr) -> str:
    """Why a statement is neither true nor false here."""
    if world.truth(statement) is UNDECIDED:
        if any(node.op == "some" and world.truth(node) is UNDECIDED for node in statement.walk(BINDERS)):
            return "no minimiser that was tried certainly meets some(...), and it was not ruled out for all of them"
        if any(node.op in BINDERS and node.index.is_vector for node in statement.walk()):
            return "for a statement about all vectors, neither a vector that decides it nor a proof was found"
        return "the enclosures of the two sides overlap"
    try:
        for comparison in comparisons(world, statement):
            for side in comparison.args:
                world.value(side)
    except Undefined as reason:
        return f"it is undefined here: {reason}"
    return "it is undefined here"


def _why_no_answer(statement: Statement, case: Case) -> str:
    world = case.world
    unmet = next((hypothesis for hypothesis in statement.hypotheses if not world.meets(hypothesis)), None)
    if unmet is None:
        return _obstacle(world, statement.conclusion)
    if world.truth(unmet) is not FALSE:
        return f"the instance does not certainly meet {statement.write(unmet)}; {_obstacle(world, unmet)}"
    return f"the instance breaks {statement.write(unmet)}" + _against(world, unmet)


def _against(world: World, hypothesis: Expr) -> str:
    if not is_numeric_comparison(hypothesis):
        return ""
    return " ({:.6g} against {:.6g})".format(*(approximate(world.value(side)) for side in hypothesis.args))


def _shared_terms(world: World, expr: Expr) -> Iterator[Expr]:
    """The largest numbers in `expr` on which all minimisers agree."""
    if expr.is_number and expr.names and world.determined(expr):
        yield expr
    elif expr.op not in (*BINDERS, *OVER_NOISE):
        for arg in expr.args:
            yield from _shared_terms(world, arg)


def _follows_from_shared_values(statement: Statement, world: World) -> bool:
    """Whether the conclusion is proved from what all the minimisers have in common on this instance."""
    from claims.prove.proof import QUICK, prove  # most instances have one minimiser, and need no z3

    variables = (v for each in statement.estimators_of(statement.names) for v in each.variables if v.is_vector)
    norms = [call("norm1", vector) for vector in (THETA_STAR, *variables)]
    with suppress(Undefined, BadInput):
        known = []
        for term in dict.fromkeys(t for expr in (*statement.parts, *norms) for t in _shared_terms(world, expr)):
            value = world.value(term)
            low, high = (value, value) if type(value) is fmpq and value.height_bits() < 64 else short_bounds(value)
            known.append(f"{low} <= {statement.write(term)} <= {high}")
        return prove(assuming(statement, *known), effort=QUICK) is not None
    return False


def evaluate(statement: Statement, data: Any) -> Evaluation:
    """`holds` is None where the formula is undefined or undecided, or the hypotheses do not certainly hold.

    It is True for every minimiser, or for those that `data` names; it is False if any minimiser breaks the formula.
    """
    instance = read(statement, data)
    if instance.scalars.get("lam") == 0:
        statement = replace(statement, zero_penalty=True)
    world = World(statement, instance, Solver())
    if world.obstacle:
        raise BadInput(f"the instance is outside the setting: {world.obstacle}")
    case = examined(on_one_instance(statement) if is_rate(statement) else statement, world, Solver)
    unique = None
    with suppress(Undefined):
        unique = case.world.unique
    result = Evaluation(**asdict(described(statement, case.world)), holds=case.truth is TRUE, unique=unique)
    if is_rate(statement) and case.truth is TRUE:
        return result.changed(holds=None, reason=_OF_ALL)
    if case.truth not in (TRUE, FALSE):
        return result.changed(holds=None, reason=_why_no_answer(statement, case))
    if case.truth is FALSE or all(map(case.world.determined, statement.parts)):
        return result
    if given := given_minimisers(statement, instance):
        return result.changed(given=given)
    if _follows_from_shared_values(statement, case.world):
        return result
    return result.changed(holds=None, reason=_NOT_COVERED)
