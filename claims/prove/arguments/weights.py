"""An l1 penalty with a weight for each coordinate or with a sign constraint, and changes of variable."""

from itertools import permutations

from claims.core import convex
from claims.core.coordinates import in_each_coordinate, unit
from claims.core.estimators import Estimator
from claims.core.model import THETA_STAR
from claims.core.sorts import Vectors
from claims.core.terms import Expr, call, logic, name
from claims.kernel.proof.normal import words
from claims.prove.arguments.plan import Plan, by, is_zero
from claims.prove.arguments.problems import ONE, ZERO, Problem, each_coordinate, for_all, problems, squared
from claims.prove.arguments.zeros import substituted
from claims.prove.find.given import Instance, Reason
from claims.prove.rules.estimators import estimators_in_play, slope


def _against(problem: Problem, weights: Expr, other: Expr) -> list[Instance]:
    """The first-order condition, with a penalty that is written as a sum turned into a norm."""
    points = (problem.variable, other) if "norm1" not in problem.estimator.objective.ops else ()
    return [problem.first_order(other), *(by("definition of the l1 norm/weighted", u=x, w=weights) for x in points)]


def _moved(problem: Problem, weights: Expr, index: Expr, step: Expr) -> list[Reason]:
    along, weight, start = unit(index), call("at", weights, index), weights * problem.variable
    return [
        *_against(problem, weights, problem.variable + step * along),
        by("an entrywise product/with a unit vector", w=weights, i=index),
        substituted(call("norm1", start + step * (weights * along)), weights * along, weight * along),
        by("changing one coordinate", u=start, a=step * weight, i=index),
    ]


def _conditions(plan: Plan, problem: Problem, weights: Expr) -> None:
    """Move one coordinate by 1 to bound the gradient, and by its own size to see that the bound is attained."""
    index = each_coordinate(problem.variable)
    value, pull, weight = (call("at", x, index) for x in (problem.variable, problem.descent, weights))
    bounded = logic("<=", call("abs", pull), problem.penalty * call("abs", weight))
    aligned = logic("==", pull * value, problem.penalty * call("abs", weight * value))
    for body, size in ((bounded, ONE), (aligned, value)):
        chosen, reason = plan.witness("choice of an index", A=for_all(index, body))
        reasons: list[Reason] = [reason]
        for step in (size.replace({index: chosen}), -size.replace({index: chosen})):
            reasons += _moved(problem, weights, chosen, step)
        plan.conclude(for_all(index, body), *reasons)


def _is_zero_too(plan: Plan, problem: Problem, penalised: Expr, *reasons: Reason) -> None:
    """For these reasons zero is a minimiser. Then every minimiser has its fit and its penalty."""
    changes = problem.changes(problem.variable, ZERO * problem.variable)
    fits = [is_zero(x) for x in changes if plan.conclude(is_zero(x), *reasons, *map(squared, changes))]
    orthogonal = [
        by("zero is orthogonal to everything", u=change, v=square.arg)
        for change, square in zip(changes, problem.squares, strict=True)
    ]
    norms = by("only zero has norm zero/norm1", u=penalised)
    if plan.conclude(is_zero(penalised), *reasons, *fits, *orthogonal, norms):
        plan.offer(by("only zero has norm zero/vector", u=x) for x in (penalised, problem.variable))


def _against_zero(plan: Plan, problem: Problem, weights: Expr) -> None:
    variable, origin = problem.variable, problem.at(ZERO * problem.variable)
    limit = problem.penalty * call("abs", weights)
    small = in_each_coordinate("<=", call("abs", plan.tidy(origin.descent)), limit, name(variable.length))
    if plan.show(small):
        holder = by("Hölder's inequality/weighted", u=origin.descent, v=variable, w=weights, a=problem.penalty)
        _is_zero_too(plan, problem, weights * variable, small, holder, *_against(problem, weights, origin.vector))


def _against_others(plan: Plan, problem: Problem, weights: Expr) -> None:
    """The basic inequality, with the gradient at the rival bounded by the weights."""
    others = plan.named(problem.variable) + [THETA_STAR] * ("Delta" in plan.goal.names)
    for other in (x for x in others if x is not weights and x.sort is weights.sort):
        error = problem.variable - other
        plan.offer([*_against(problem, weights, other), *map(squared, problem.changes(problem.variable, other))])
        for share in (problem.penalty, problem.penalty / (ONE + ONE)):
            plan.offer([by("Hölder's inequality/weighted", u=problem.at(other).descent, v=error, w=weights, a=share)])
        plan.offer([by("triangle inequality/norm1", u=weights * problem.variable, v=-(weights * other))])


def _at_zero(plan: Plan, problem: Problem) -> None:
    """If the minimiser is zero, it drops out of the gradient."""
    curvature = slope(plan.normal, problem.descent, problem.variable)
    for index in plan.indices(problem.variable):
        plan.offer([by("zero is orthogonal to everything", u=problem.variable, v=curvature @ unit(index))])


def weighted(plan: Plan) -> None:
    for problem in problems(plan):
        if problem.weights and not problem.estimator.constraints:
            _against_zero(plan, problem, problem.weights)
            if not plan.reasons and plan.goal.conclusion.ops & {"at", "column"}:
                _conditions(plan, problem, problem.weights)
                _at_zero(plan, problem)
            elif not plan.reasons:
                _against_others(plan, problem, problem.weights)


def not_negative(plan: Plan) -> None:
    """Under the constraint that no coordinate is negative, the gradient is bounded on one side only."""
    for problem in (x for x in problems(plan) if not x.weights):
        variable, size, formula = problem.variable, name(problem.variable.length), plan.normal.formula
        if [*map(formula, problem.estimator.constraints)] != [formula(in_each_coordinate(">=", variable, ZERO, size))]:
            continue
        feasible, origin = by("feasibility", **{variable.label: variable}), problem.at(ZERO * variable)
        if plan.show(small := in_each_coordinate("<=", plan.tidy(origin.descent), problem.penalty, size)):
            holder = by("Hölder's inequality/one-sided", u=origin.descent, v=variable, a=problem.penalty)
            _is_zero_too(plan, problem, variable, small, feasible, holder, problem.first_order(origin.vector))
            continue
        for index in plan.indices(variable):
            for step in (ONE, call("at", variable, index), -call("at", variable, index)):
                keys = "changing one coordinate", "changing one coordinate/none is negative"
                plan.offer(by(key, u=variable, a=step, i=index) for key in keys)
                plan.offer([feasible, problem.first_order(variable + step * unit(index))])


def _square_and_norm(estimator: Estimator) -> tuple[Expr, Expr] | None:
    terms = {term.atom: term.arg for term in convex.recognise(estimator).objective if term.arg.is_vector}
    fits = len(estimator.variables) == 1 and terms.keys() == {"square", "norm1"}
    return (terms["square"], terms["norm1"]) if fits else None


def _inner_vector(plan: Plan, residual: Expr, design: Expr, variable: Expr) -> Expr | None:
    """The vector, linear in the variable, that the design multiplies in the residual."""
    moving = plan.normal.linear(residual.replace({variable: ZERO * variable}) - residual)
    for prefix, weight in list(plan.normal.linear(design).items())[:1]:
        if moving and len(weight.terms) == 1 and all(word[: len(prefix)] == prefix for word in moving):
            inner = {word[len(prefix) :]: c * weight.power(-1) for word, c in moving.items()}
            return words.word_sum(inner, Vectors(design.width))
    return None


def change_of_variable(plan: Plan) -> None:
    """One problem has a linear map inside its penalty, and the other has the inverse map inside its loss."""
    for first, second in permutations(estimators_in_play(plan.theory), 2):
        (b, *_), (c, *_), own, other = first.variables, second.variables, *map(_square_and_norm, (first, second))
        if not (own and other and other[1] is c and own[1] is not b and own[1].sort is c.sort):
            continue
        design, forth = slope(plan.normal, -own[0], b), own[1]
        if (back := _inner_vector(plan, other[0], design, c)) is None:
            continue
        there, home = forth.replace({b: back}), back.replace({c: forth})
        inverses = [
            x for x in (there - c, home - b) if plan.show(is_zero(x), by("only zero has norm zero/vector", u=x))
        ]
        reasons = (
            *map(is_zero, inverses),
            by("optimality/first order", **{b.label: back}),
            by("optimality/first order", **{c.label: forth}),
            substituted(call("norm1", there), there, c),
            by("zero is orthogonal to everything", u=home - b, v=design.T @ other[0]),
            squared(design @ (b - back)),
        )
        if len(inverses) == 2:
            plan.conclude(is_zero(design @ (b - back)), *reasons)
