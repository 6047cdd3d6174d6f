"""What follows from the KKT conditions: they are sufficient, all points that meet them share a fit, and on a set of
independent columns they can be solved."""

from collections.abc import Iterator

from claims.core.blocks import columns, complement
from claims.core.coordinates import in_each_coordinate
from claims.core.model import DEFINITIONS, DELTA, THETA_ALT, THETA_HAT, THETA_STAR, S, X
from claims.core.terms import NORMS, Expr, call, identity, logic, name, restrict
from claims.kernel.proof.definedness import holds
from claims.prove.arguments import zeros
from claims.prove.arguments.plan import Plan, by, is_zero
from claims.prove.arguments.problems import (
    ONE,
    Lasso,
    Point,
    Problem,
    as_lasso,
    free_part,
    meets_conditions,
    minimum,
    problems,
    squared,
    stated_problems,
)
from claims.prove.arguments.zeros import Zero, substituted, vanishes
from claims.prove.find.given import Reason


def _is_assumed(plan: Plan, problem: Problem, vector: Expr) -> bool:
    """Whether a hypothesis may be about the gradient at this vector."""
    names = problem.at(vector).descent.names - {"n", "lam"}
    return any(names <= hypothesis.names for hypothesis in plan.goal.hypotheses)


def _through(plan: Plan, point: Point, simpler: Point) -> Point:
    """The conditions carry over from a vector that is shown to equal the descent."""
    equal = is_zero(point.descent - simpler.descent)
    for own, other in zip(point.conditions, simpler.conditions, strict=True):
        plan.show(own, other, equal, substituted(own.args[0], point.descent, simpler.descent))
    return point._replace(like=simpler.descent)


def _by_hypothesis(plan: Plan, point: Point) -> Point | None:
    """The hypotheses may state the conditions of the gradient itself, or of a subgradient that has a name."""
    for descent in (factor * x for x in plan.named(point.vector) for factor in (point.penalty, ONE)):
        named = point._replace(descent=descent)
        if vanishes(plan, point.descent - descent, zeros.assumed_zeros(plan)) and meets_conditions(plan, named):
            return _through(plan, point, named)
    return point if meets_conditions(plan, point) else None


def sufficient(plan: Plan) -> None:
    """A vector that meets the conditions has no greater objective than any other."""
    for problem in stated_problems(plan):
        point = problem.at(problem.variable)
        if not problem.weights and _is_assumed(plan, problem, point.vector) and _by_hypothesis(plan, point):
            for other in plan.named(point.vector):
                plan.offer([*point.against(other), *map(squared, problem.changes(point.vector, other))])


def _blocks(plan: Plan, vector: Expr) -> list[Expr]:
    """The sets on which the claim takes the columns of a matrix, or which it defines by a condition."""
    found = [x.args[1] for x in plan.anywhere("columns")] + plan.written("where")
    found += [S] * ("irrepresentable" in plan.goal.names)
    kept = (x.args[0] if x.op == "~" else x for x in found if x.length == vector.length)
    return [x for x in dict.fromkeys(kept) if x in plan.at_hand.sets.values() or complement(x) in plan.at_hand.written]


def _is_independent(plan: Plan, design: Expr, kept: Expr) -> Expr | None:
    statement = logic("==", call("rank", columns(design, kept)), call("len", kept))
    return statement if plan.show(statement) else None


def _witness(plan: Plan, problem: Problem, lasso: Lasso, truth: Expr) -> Point | None:
    """The primal-dual witness: solve the conditions on the support of a vector, with its signs, and check the rest."""
    kept, signs = S if truth is THETA_STAR else call("supp", truth), call("sign", truth)
    if not (rank := _is_independent(plan, lasso.design, kept)):
        return None
    block = columns(lasso.design, kept)
    known = [zero for zero in zeros.assumed_zeros(plan) if not zero.vector.names & plan.goal.minimisers]
    pull = block.T @ (lasso.response - lasso.design @ truth) - lasso.penalty * signs
    vector = zeros.reduced(plan, truth + call("pinv", block.T @ block) @ pull, known).rest
    exact = problem.at(vector)
    outside = zeros.reduced(plan, restrict(exact.descent, ~kept), known, cancel=False).rest
    solved = exact._replace(descent=problem.penalty * signs + outside)
    same_signs = in_each_coordinate("==", call("sign", vector), signs, name(truth.length))
    aligned = by("KKT conditions/from the coordinates", u=problem.penalty * signs, v=vector, a=problem.penalty)
    bounded = by("splitting over a set/norminf", u=solved.descent, T=kept), by("the vector of signs", u=truth)
    if not (
        plan.conclude(same_signs)
        and plan.show(solved.feasible, *bounded)
        and plan.show(solved.aligned, aligned, same_signs)
        and vanishes(plan, exact.descent - solved.descent, known, rank)
    ):
        return None
    return _through(plan, exact, solved)


def _is_a_fixed_point(plan: Plan, point: Point) -> bool:
    """It is assumed to equal the minimiser of a problem that is built from it, whose conditions then are its own."""
    for other in problems(plan):
        if point.vector.label not in other.estimator.names or other.variable.sort is not point.vector.sort:
            continue
        known, moved = zeros.assumed_zeros(plan), other.variable - point.vector
        if not vanishes(plan, moved, known) or not (step := minimum(plan, other)):
            continue
        scaled = plan.tidy(step.penalty / point.penalty) * point.descent
        if vanishes(plan, step.descent - scaled, known):
            equal = [substituted(x.args[0], step.descent, scaled) for x in step.conditions]
            equal += [
                substituted(x, step.vector, point.vector) for x in point._replace(vector=step.vector).aligned.args
            ]
            reasons = (*step.conditions, is_zero(moved), is_zero(step.descent - scaled), *equal)
            return all(plan.show(each, *reasons) for each in point.conditions)
    return False


def _rivals(plan: Plan, problem: Problem, lasso: Lasso | None) -> Iterator[Point]:
    """The other points that meet the conditions of this problem."""
    linear = plan.normal.linear
    for other in problems(plan):
        if other.variable is not problem.variable and other.variable.sort is problem.variable.sort:
            point = minimum(plan, other)
            same = point and linear(point.descent) == linear(problem.at(point.vector).descent)
            yield from [point] if point and same and point.penalty is problem.penalty else ()
    signed = {x.args[0] for x in plan.goal.conclusion.walk() if x.op == "sign"}
    for vector in (
        x for x in dict.fromkeys([*plan.named(problem.variable), THETA_STAR]) if x.sort is problem.variable.sort
    ):
        if vector.names & plan.goal.minimisers:
            continue
        if _is_a_fixed_point(plan, problem.at(vector)):
            yield problem.at(vector)
        elif vector is not THETA_STAR and _is_assumed(plan, problem, vector):
            yield from filter(None, [_by_hypothesis(plan, problem.at(vector))])
        elif lasso and {vector, problem.variable} <= signed and plan.anywhere("inv", "pinv"):
            yield from filter(None, [_witness(plan, problem, lasso, vector)])


def _share(plan: Plan, problem: Problem, own: Point, rival: Point) -> list[Zero]:
    """Each is as good as the other. So they have one fit, and the gradient at either vouches for both."""
    changes = problem.changes(own.vector, rival.vector)
    reasons = (*own.against(rival.vector), *rival.against(own.vector), *map(squared, changes))
    for first, second in ((own, rival), (rival, own)):
        plan.show(first._replace(vector=second.vector).aligned, *reasons)
    same_norm = logic("==", call("norm1", own.vector), call("norm1", rival.vector))
    shared = [change for change in changes if plan.conclude(is_zero(change), *reasons)]
    if call("norm1", rival.vector) in plan.at_hand.written:
        fits = (
            by("zero is orthogonal to everything", u=x, v=y.arg.replace({problem.variable: rival.vector}))
            for x, y in zip(changes, problem.squares, strict=True)
        )
        plan.conclude(same_norm, *reasons, *map(is_zero, shared), *fits)
    return [zero for change in shared for zero in zeros.known_zero(plan, change)]


def _lives_on(plan: Plan, vector: Expr, kept: Expr, certificates: list[Point], lasso: Lasso | None) -> bool:
    """It is zero where some gradient is strictly below its bound, or where the hypotheses say so."""
    outside = restrict(vector, ~kept)
    if not plan.normal.linear(outside):
        return True
    if lasso and lasso.design is X and kept is S and "irrepresentable" in plan.goal.names:
        lemma = by("irrepresentability/at a minimiser", p=lasso.response, v=vector, a=lasso.penalty)
        norms = by("only zero has norm zero/norm1", u=outside)
        if plan.conclude(is_zero(outside), lemma, norms, *certificates[0].conditions):
            return True
    reasons: list[Reason] = [by("only zero has norm zero/vector", u=outside)]
    for point in certificates:
        reasons += point._replace(vector=vector).by_coordinates
        if point.like:
            difference = point.descent - point.like
            reasons += [is_zero(difference), by("only zero has norm zero/vector", u=difference)]
    return plan.conclude(is_zero(outside), *reasons)


def _coincide(plan: Plan, design: Expr, kept: Expr, first: Expr, second: Expr, known: list[Zero]) -> None:
    """Two vectors with one fit on independent columns are equal."""
    difference, outside = first - second, restrict(first - second, ~kept)
    if not (rank := _is_independent(plan, design, kept)) or not vanishes(plan, outside, known):
        return
    lemmas = by("independent columns", M=design, T=kept, u=difference), by("only zero has norm zero/norm1", u=outside)
    if plan.conclude(
        is_zero(difference), rank, is_zero(outside), *lemmas, *(x for zero in known for x in zero.reasons)
    ):
        plan.offer([by("only zero has norm zero/vector", u=difference)])
        plan.offer(substituted(x, first, second) for x in plan.concluded() if x.op in NORMS and first in x.walk())


def _on_a_set(plan: Plan, point: Point, kept: Expr) -> list[Zero]:
    """Where the gradient is at its bound, it is the penalty times a vector of signs."""
    found = []
    for signs in dict.fromkeys(x for x in plan.concluded() if x.op == "sign" and x.sort is point.vector.sort):
        vector = restrict(point.descent - point.penalty * signs, kept)
        if plan.show(is_zero(vector), by("only zero has norm zero/vector", u=vector), *point.by_coordinates):
            found += zeros.known_zero(plan, vector, restrict(signs, kept))
    return found


def _bound_the_error(plan: Plan, lasso: Lasso, point: Point, kept: Expr, known: list[Zero]) -> None:
    """Solve for the error through the inverse of the block, and bound the gradient by the penalty."""
    block = columns(lasso.design, kept)
    inverse, pull = call("pinv", block.T @ block), restrict(point.descent, kept) / lasso.scale
    errors = [x.args[0] for x in plan.concluded() if x.op == "norminf" and x.names & plan.goal.minimisers]
    for error in errors or [point.vector - x for x in plan.named(point.vector)]:
        if not (rank := _is_independent(plan, lasso.design, kept)):
            return
        for signed in (error, -error):
            noise = zeros.reduced(plan, signed + inverse @ pull, known).rest
            if not noise.names & plan.goal.minimisers and vanishes(plan, signed - noise + inverse @ pull, known, rank):
                bound = by("the operator norm bounds/a solution", p=signed, q=noise, M=inverse, u=pull, a=lasso.penalty)
                part = by("a part is at most the whole/norminf", u=point.descent, T=kept)
                plan.offer([is_zero(signed - noise + inverse @ pull), bound, part, point.feasible])


def _bound_by_the_gradient(plan: Plan, point: Point, kept: Expr, known: list[Zero], *ranks: Expr) -> None:
    """A vector whose maximum norm the claim bounds may be a multiple of the gradient off the set."""
    outside = restrict(point.descent, ~kept)
    for vector in (x.args[0] for x in plan.concluded() if x.op == "norminf" and x.args[0].sort is outside.sort):
        factor = zeros.ratio(plan, *(zeros.reduced(plan, x, known).rest for x in (vector, outside)))
        if factor and vanishes(plan, vector - factor * outside, known, *ranks):
            equal = substituted(call("norminf", vector), vector, factor * outside)
            part = by("a part is at most the whole/norminf", u=point.descent, T=~kept)
            plan.offer([is_zero(vector - factor * outside), equal, part, point.feasible])


def _some_events(plan: Plan) -> list[Expr]:
    return [holds(x.args[0]).replace({DELTA: DEFINITIONS[DELTA]}) for x in plan.anywhere("some")]


def _is_a_minimiser(plan: Plan, problem: Problem, point: Point) -> None:
    """The conditions are sufficient, so what holds of the point holds of some minimiser."""
    variable, objective = problem.variable, problem.estimator.objective
    as_good = logic("<=", objective.replace({variable: point.vector}), objective)
    squares = map(squared, [*problem.changes(variable, point.vector), *(x.arg for x in problem.squares)])
    if (events := _some_events(plan)) and plan.conclude(as_good, *point.against(variable), *squares):
        key = "a point that is as good is a minimiser/any estimator"
        plan.offer(by(key, A=event, b=variable, v=point.vector) for event in events)


def _from_the_conditions(plan: Plan, problem: Problem, own: Point) -> None:
    lasso, known = as_lasso(plan, problem), zeros.assumed_zeros(plan)
    rivals = [] if problem.estimator.constraints else list(_rivals(plan, problem, lasso))
    for rival in rivals:
        _is_a_minimiser(plan, problem, rival)
    if rivals and plan.goal.conclusion.op == "some":
        return
    fits = [zero for rival in rivals for zero in _share(plan, problem, own, rival)]
    ranks = [logic("==", call("rank", x), call("len", x.args[1])) for x in plan.anywhere("columns")]
    for kept in _blocks(plan, own.vector):
        points = [own, *rivals]
        inside = [x.vector for x in points if _lives_on(plan, x.vector, kept, points, lasso)]
        outside = [zero for x in inside for zero in zeros.known_zero(plan, restrict(x, ~kept), x)]
        known = [*(() if rivals else _on_a_set(plan, own, kept)), *outside, *known]
        for vector in (x for x in inside if call("norm0", x) in plan.at_hand.written):
            plan.offer(by(key, u=vector, T=kept) for key in ("splitting over a set/norm0", "counting/on a set"))
            plan.offer([by("only zero has norm zero/norm0", u=restrict(vector, ~kept))])
        if lasso and own.vector in inside:
            for other in inside[1:]:
                _coincide(plan, lasso.design, kept, own.vector, other, outside + fits)
            if plan.written("opnorminf"):
                _bound_the_error(plan, lasso, own, kept, known)
            _bound_by_the_gradient(plan, own, kept, known, *ranks)
    for vector in zeros.equated_in(plan, plan.goal.conclusion):
        if vanishes(plan, vector, known, *ranks) or vanishes(plan, vector, fits):
            plan.offer([is_zero(vector)])


def _is_asked_for(plan: Plan, problem: Problem) -> bool:
    """The claim has a block of columns, another minimiser, or a vector with a hypothesis on its gradient."""
    others = [x for x in plan.named(problem.variable) if x is not THETA_STAR]
    twins = any(x.names & plan.goal.minimisers or _is_assumed(plan, problem, x) for x in others)
    is_stepped_from = any(x.label in each.names for x in others for each in plan.goal.own_estimators)
    return twins or (is_stepped_from and bool(plan.anywhere("some"))) or bool(_blocks(plan, problem.variable))


def restrict_and_solve(plan: Plan) -> None:
    for problem in problems(plan)[:1]:
        if _is_asked_for(plan, problem) and (own := minimum(plan, problem)):
            _from_the_conditions(plan, problem, own)


def _by_the_free_gradient(plan: Plan, point: Point) -> None:
    norms = [x for x in plan.concluded() if x.op in ("norm1", "norminf") and x.args[0].sort is point.vector.sort]
    plan.offer(() if norms else point.by_coordinates)
    for norm in norms:
        (vector,) = norm.args
        if norm.op == "norm1":
            plan.offer([by("Hölder's inequality", u=point.descent, v=vector)])
        elif factor := zeros.ratio(plan, vector, point.descent):
            plan.offer([by("triangle inequality/norminf", u=factor * point.descent, v=vector - factor * point.descent)])


def under_constraints(plan: Plan) -> None:
    """The conditions hold on the free coordinates, and Hölder's inequality bounds inner products with the gradient."""
    for problem in problems(plan):
        holds_some_fixed = free_part(problem, problem.variable) is not problem.variable
        if holds_some_fixed and (point := minimum(plan, problem)):
            plan.offer([*point.conditions, by("feasibility", **{point.vector.label: point.vector})])
            _by_the_free_gradient(plan, point)


def only_minimiser(plan: Plan) -> None:
    """If no minimiser differs from theta_alt, then theta_hat is the sparse one that is known to exist."""
    events = [event for event in _some_events(plan) if THETA_ALT.label in event.names]
    if not events or "norm0" not in plan.goal.conclusion.ops:
        return
    sparse, exists = plan.witness("Carathéodory's theorem/few columns suffice", M=X, u=THETA_HAT)
    plan.offer([exists, by("rank of a product", M=identity("n"), N=X), by("rank of a product", M=X, N=identity("d"))])
    for event in events:
        plan.offer([by("a point that is as good is a minimiser", A=event, v=sparse), by("a minimiser exists", A=event)])
    for vector in (THETA_HAT, sparse):
        equal = by("only zero has norm zero/vector", u=vector - THETA_ALT)
        plan.offer([equal, substituted(call("norm0", vector), vector, THETA_ALT)])
