"""How near an instance comes to breaking a statement, on its worst minimiser. The floats only steer the search."""

from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from claims.core.terms import BINDERS, COMPARISONS, Expr, number
from claims.kernel.evaluate.truth import FALSE, TRUE, UNDECIDED, UNDEFINED, Truth
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import Undefined, approximate
from claims.syntax.statement import Statement

_SEVERITY = {None: 0, TRUE: 1, UNDECIDED: 2, UNDEFINED: 3, FALSE: 4}
INVALID = -2.0  # the margin of a case that is outside the hypotheses, or has no value


class Case(NamedTuple):
    world: World
    truth: Truth | None  # None: the hypotheses do not certainly hold
    margin: float  # from -1 to 1; above 0 the conclusion fails

    @property
    def valid(self) -> bool:
        return self.truth not in (None, UNDEFINED)

    @property
    def shape(self) -> dict[str, str]:
        """Of X, if there is one."""
        data = self.world.instance.regression
        return {"shape": "d > n" if data.design.d > data.design.n else "d <= n"} if data else {}


def margin(world: World, statement: Expr, holds: bool = True) -> float:
    """Positive where the statement is not as `holds` wants it, and -1 where it has no value."""
    try:
        return _margin(world, statement, holds)
    except Undefined:
        return -1.0


def _margin(world: World, statement: Expr, holds: bool) -> float:
    op = statement.op
    if op == "not":
        return margin(world, statement.args[0], not holds)
    if op in ("and", "or", "all", "any"):
        parts = statement.args if op in ("and", "or") else world.bodies(statement)
        worst, default = (max, -1.0) if (op in ("and", "all")) == holds else (min, 1.0)
        return worst((margin(world, part, holds) for part in parts), default=default)
    of_numbers = op in COMPARISONS and statement.args[0].is_number
    left, right = map(approximate, map(world.value, statement.args)) if of_numbers else (0, 0)
    if left == right == 0:
        return 1.0 if world.truth(statement) is (FALSE if holds else TRUE) else -1.0
    excess = (left / 2 - right / 2) / (abs(left) / 2 + abs(right) / 2 or 1)
    excess = abs(excess) if op in ("==", "!=") else excess
    return excess if holds == (op[0] in "<=") else -excess


def event_slope(world: World, statement: Expr) -> float:
    """The margin with each probability blurred by how near its event is to turning: a probability alone is flat."""
    soft = {}
    for node in statement.walk(("prob", *BINDERS)):
        if node.op == "prob" and world.outcomes:  # a Gaussian tail has a slope of its own
            blurred = sum(float(mass) * (1 - margin(each, node.args[0])) / 2 for mass, each in world.outcomes)
            soft[node] = number(Fraction(round(blurred * 4096), 4096))
    return margin(world, statement.replace(soft))


def minimiser_worlds(statement: Statement, world: World) -> list[World]:
    """The world itself, and where it matters, the same instance with each other minimiser."""
    if statement.varies_with_minimiser and not world.instance.solutions and world.in_setting:
        settled = (world.meets(h) for h in statement.hypotheses if not statement.varies(h))
        if world.admissible or all(settled):
            with suppress(Undefined):
                return [world, *world.alternatives]
    return [world]


def _case(conclusion: Expr, world: World) -> Case:
    truth = world.judge(conclusion)
    return Case(world, truth, INVALID if truth is None or truth is UNDEFINED else margin(world, conclusion))


def examine(statement: Statement, world: World) -> Case:
    """The worst case among the minimisers."""
    worlds = minimiser_worlds(statement, world)
    if len(worlds) == 1:
        return _case(statement.conclusion, world)
    return max((_case(statement.conclusion, each) for each in worlds), key=lambda c: (_SEVERITY[c.truth], c.margin))
