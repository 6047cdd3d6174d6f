"""Problems with an l1 penalty, and the points that meet their KKT conditions."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from claims.core import convex
from claims.core.coordinates import unit
from claims.core.estimators import Estimator
from claims.core.terms import Expr, binder, call, index_over, logic, name, number, restrict, sides
from claims.prove.arguments.plan import Plan, by
from claims.prove.find.given import Instance, Reason, cancel_assuming_nonzero
from claims.prove.rules.entries import equated, vectorised
from claims.prove.rules.estimators import estimators_in_play, negative_gradient, slope

ZERO, ONE, TWO = map(number, range(3))


class Point(NamedTuple):
    """The KKT conditions: `descent`, which is minus the gradient at `vector`, is a subgradient of the penalty."""

    vector: Expr
    descent: Expr
    penalty: Expr
    like: Expr | None = None  # a simpler vector, which a step shows to equal the descent

    @property
    def feasible(self) -> Expr:
        return logic("<=", call("norminf", self.descent), self.penalty)

    @property
    def aligned(self) -> Expr:
        return logic("==", call("dot", self.descent, self.vector), self.penalty * call("norm1", self.vector))

    @property
    def conditions(self) -> tuple[Expr, Expr]:
        return self.feasible, self.aligned

    @property
    def by_coordinates(self) -> tuple[Reason, ...]:
        lemma = by("KKT conditions/in every coordinate", u=self.descent, v=self.vector, a=self.penalty)
        return (*self.conditions, lemma)

    def against(self, other: Expr) -> tuple[Reason, ...]:
        return (*self.conditions, by("subgradient inequality", u=self.descent, v=self.vector, w=other, a=self.penalty))


class Problem(NamedTuple):
    """To minimise squares and linear terms, plus penalty * norm1(weights * variable)."""

    estimator: Estimator
    variable: Expr
    descent: Expr
    penalty: Expr
    weights: Expr | None

    def at(self, vector: Expr) -> Point:
        return Point(vector, self.descent.replace({self.variable: vector}), self.penalty)

    @property
    def squares(self) -> list[convex.Term]:
        terms = convex.recognise(self.estimator).objective
        return [x for x in terms if x.atom == "square" and x.arg.is_vector and self.variable.label in x.arg.names]

    def changes(self, first: Expr, second: Expr) -> list[Expr]:
        """How the vector in each square differs between two points."""
        return [x.arg.replace({self.variable: first}) - x.arg.replace({self.variable: second}) for x in self.squares]

    def first_order(self, other: Expr) -> Instance:
        return by("optimality/first order", **{self.variable.label: other})


class Lasso(NamedTuple):
    """The objective is scale * (norm2(response - design @ variable)**2 / 2 + penalty * norm1(variable))."""

    design: Expr
    response: Expr
    penalty: Expr
    scale: Expr


def squared(vector: Expr) -> Instance:
    return by("definition of the Euclidean norm", u=vector)


def _weights(plan: Plan, penalty: convex.Term, variable: Expr) -> Expr | None:
    """The w of norm1(w * variable), or of a sum of w[k] * abs(variable[k])."""
    inner = penalty.arg
    if penalty.atom == "sum" and inner.domain.is_number and inner.index.length == variable.length:
        size = call("abs", call("at", variable, inner.index))
        weight = cancel_assuming_nonzero(plan.normal.number(inner.body / size)).term()
        return None if variable.label in weight.names else vectorised(weight, inner.index)
    if penalty.atom == "norm1" and inner.op == "*" and variable in inner.args and all(x.is_vector for x in inner.args):
        return inner.args[inner.args[0] is variable]
    return None


def _problem(plan: Plan, estimator: Estimator) -> Problem | None:
    variable = estimator.variables[0]
    if len(estimator.variables) > 1 or not variable.is_vector:
        return None
    penalties = [x for x in convex.recognise(estimator).objective if x.atom not in ("square", "linear")]
    descent = negative_gradient(plan.normal, estimator, variable)
    if len(penalties) != 1 or descent is None:
        return None
    weights = _weights(plan, penalties[0], variable)
    if not (weights or (penalties[0].atom == "norm1" and penalties[0].arg is variable)):
        return None
    return Problem(estimator, variable, descent, plan.tidy(penalties[0].weight), weights)


def problems(plan: Plan) -> list[Problem]:
    return [found for each in estimators_in_play(plan.theory) if (found := _problem(plan, each))]


def stated_problems(plan: Plan) -> Iterator[Problem]:
    """The lesser side of the claim may be an objective at a free vector."""
    for side in (sides(plan.goal.conclusion) or ())[:1]:
        for norm in (x for x in side.walk() if x.op == "norm1" and x.args[0].op == "name"):
            with suppress(convex.OutsideClass):
                if not norm.names & plan.goal.minimisers and (found := _problem(plan, Estimator(norm.args, side))):
                    yield found


def as_lasso(plan: Plan, problem: Problem) -> Lasso | None:
    if len(convex.recognise(problem.estimator).objective) != 2 or not problem.squares or problem.weights:
        return None
    (square,), variable = problem.squares, problem.variable
    design, response = slope(plan.normal, -square.arg, variable), square.arg.replace({variable: ZERO * variable})
    if design.op == "neg":
        design, response = design.args[0], -response
    scale = plan.tidy(TWO * square.weight)
    return Lasso(design, plan.tidy(response), plan.tidy(problem.penalty / scale), scale)


def free_part(problem: Problem, vector: Expr) -> Expr:
    """The vector without the coordinates that the constraints hold fixed."""
    for constraint in problem.estimator.constraints:
        held = (equated(constraint) or constraint.args)[0]
        held = held.args[0] if held.op in ("norm1", "norm2", "norm0") else held
        if constraint.op == "all" and constraint.domain.is_set:
            vector = restrict(vector, ~constraint.domain)
        elif held.op == "on":
            vector = restrict(vector, ~held.args[1])
        elif held.op == "at":
            vector = vector - call("at", vector, held.args[1]) * unit(held.args[1])
    return vector


def _under_constraints(plan: Plan, problem: Problem) -> Point | None:
    """Scale the minimiser, and move it along the steepest free coordinate."""
    variable, descent = problem.variable, plan.tidy(free_part(problem, problem.descent))
    point, feasible = Point(variable, descent, problem.penalty), by("feasibility", **{variable.label: variable})
    index, attained = plan.witness("definition of the maximum norm/attained", u=descent)
    step = free_part(problem, unit(index))
    reasons = [feasible, attained]
    for each in (step, -step):
        reasons += [problem.first_order(variable + each), by("triangle inequality/norm1", u=variable, v=each)]
    for term in step.walk():
        if term.op == "on":
            reasons.append(by("splitting over a set/norm1", u=term.args[0], T=term.args[1]))
        elif term.op == "at":
            reasons.append(by("changing one coordinate", u=term.args[0], a=-term, i=term.args[1]))
    if not plan.show(point.feasible, *reasons):
        return None
    held = variable - free_part(problem, variable)
    scaled = (problem.first_order(factor * variable) for factor in (ZERO, TWO))
    plan.show(point.aligned, feasible, *scaled, by("zero is orthogonal to everything", u=held, v=problem.descent))
    return point


def minimum(plan: Plan, problem: Problem) -> Point | None:
    """The conditions are necessary: every minimiser meets them, on the coordinates that are free."""
    if problem.weights:
        return None
    if problem.estimator.constraints:
        return _under_constraints(plan, problem)
    point = problem.at(problem.variable)
    point = point._replace(descent=plan.tidy(point.descent))
    schema = by("KKT conditions", b=point.vector, u=point.descent)
    return point if all(plan.show(each, schema) for each in point.conditions) else None


def each_coordinate(vector: Expr) -> Expr:
    return index_over(name(vector.length), "l")


def for_all(index: Expr, body: Expr) -> Expr:
    return binder("all", index.label, name(index.length), body)


def meets_conditions(plan: Plan, point: Point, *reasons: Reason) -> bool:
    """Check them coordinate by coordinate, in whichever way the hypotheses spell them."""
    _, attained = plan.witness("definition of the maximum norm/attained", u=point.descent)
    aligned = by("KKT conditions/from the coordinates", u=point.descent, v=point.vector, a=point.penalty)
    return plan.show(point.feasible, attained, *reasons) and plan.show(point.aligned, aligned, *reasons)
