"""The usual first steps in bounding the error of a sparse estimate. With them, few other instances are needed."""

from collections.abc import Iterator

from claims.core import convex
from claims.core.estimators import Estimator
from claims.core.model import EPS, PARAMETER, THETA_STAR, N, S, X, Y
from claims.core.terms import OVER_NOISE, Expr, call, logic, name, number, restrict
from claims.prove.find.relevance import helpful_moves
from claims.prove.find.theory import Context, Theory
from claims.prove.rules.estimators import estimators_in_play
from claims.prove.rules.noise import solved

_NOISE = call("norminf", X.T @ EPS)
_TWO = number(2)


def _l1(vector: Expr) -> Expr:
    return call("norm1", vector)


def _fit(vector: Expr) -> Expr:
    return call("norm2", X @ vector) ** _TWO


def _weights(theory: Theory, estimator: Estimator) -> tuple[Expr, Expr] | None:
    """The w and p for which the objective is w / 2 times the squared residual plus p times the l1 norm."""
    variable, normal = estimator.variables[0], theory.normal
    terms = {term.atom: term for term in convex.recognise(estimator).objective}
    if terms.keys() != {"square", "norm1"} or terms["norm1"].arg is not variable:
        return None
    if theory.at_hand.direction(terms["square"].arg) != theory.at_hand.direction(Y - X @ variable):
        return None
    return normal.number(_TWO * terms["square"].weight).term(), normal.number(terms["norm1"].weight).term()


def _noise_level(theory: Theory) -> Expr:
    """The bound that a hypothesis puts on the largest correlation of the noise with a column, or else itself."""
    (atom,) = theory.normal.number(_NOISE).atoms()
    for literal in theory.at_hand.literals():
        if (atom, 1) not in helpful_moves(literal) and (bound := solved(literal.polynomial, atom)):
            return bound.term()
    return _NOISE


def _curvature(theory: Theory, error: Expr, kept: Expr) -> Iterator[Expr]:
    """From the l1 norm on the set towards the constant of the design that the claim names."""
    at_hand, length = theory.at_hand, call("norm2", error)
    if at_hand.of("re", "eigmin"):
        yield logic("<=", _l1(restrict(error, kept)), call("sqrt", call("len", kept)) * length)
    if name("c_min") in at_hand.written:
        yield logic("<=", name("c_min") * length**_TWO, _fit(error) / N)
    if name("incoherence") in at_hand.written and any(
        norm.args[0].names != _NOISE.names for norm in at_hand.of("norminf")
    ):
        slack = name("incoherence") * _l1(error)
        yield logic("<=", call("norminf", error), call("norminf", X.T @ (X @ error)) / N + slack)


def _comparison(estimate: Expr, other: Expr, kept: Expr, weight: Expr, least: Expr, most: Expr) -> Expr:
    """The first-order condition against another vector, after Hölder's inequality and the triangle inequality.

    `least` and `most` are the penalty's weight without and with the noise level.
    """
    on, off = (_l1(restrict(estimate - other, part)) for part in (kept, ~kept))
    left, right = least * off, most * on
    if other is THETA_STAR and kept is S:
        return logic("<=", weight * _fit(estimate - other) + left, right)
    fits = _fit(estimate - THETA_STAR) + _fit(estimate - other) - _fit(other - THETA_STAR)
    return logic("<=", weight / _TWO * fits + left, right + (least + most) * _l1(restrict(other, ~kept)))


def _of_a_lasso(theory: Theory, estimate: Expr, weight: Expr, penalty: Expr) -> Iterator[Expr]:
    at_hand, error = theory.at_hand, estimate - THETA_STAR
    free = (name(label, sort) for label, sort in theory.goal.declared if label not in theory.goal.minimisers)
    other = next((vector for vector in free if vector.sort is PARAMETER and vector in at_hand.written), THETA_STAR)
    own = S if other is THETA_STAR else call("supp", other)
    kept = next((constant.args[1] for constant in at_hand.of("re", "compat")), own)
    # Against another vector there are many more norms at hand, and z3 copes only if the step is a plain sum.
    noise = weight * (_noise_level(theory) if other is THETA_STAR else _NOISE)
    least, most = (theory.normal.number(each).term() for each in (penalty - noise, penalty + noise))
    yield _comparison(estimate, other, kept, weight, least, most)
    yield from _curvature(theory, estimate - other, kept)
    if at_hand.age(call("norminf", error)) is not None:
        yield logic("<=", weight * call("norminf", X.T @ (X @ error)), most)
    if any(count.names & {estimate.label, "Delta"} for count in at_hand.of("norm0")):
        count, signs = call("norm0", estimate), X @ call("sign", estimate)
        yield logic("<=", least * count, -weight * call("dot", signs, X @ error))
        yield logic("<=", call("norm2", signs) ** _TWO, N * name("c_max") * count)
        few = logic("<=", count * least**_TWO, weight**_TWO * N * name("c_max") * _fit(error))
        yield logic("or", logic("<", least, number(0)), few)
        for constant in at_hand.of("re", "compat"):
            yield logic("<=", weight**_TWO * N * constant * _fit(error), most**_TWO * call("len", kept))


def _of_any_vector(theory: Theory, estimate: Expr) -> Iterator[Expr]:
    """For one whose residual is known to be short, or to correlate little with the columns."""
    error, residual = estimate - THETA_STAR, Y - X @ estimate
    correlation = call("norminf", X.T @ residual)
    if theory.at_hand.age(correlation) is not None:
        yield logic("<=", _fit(error), (correlation + _NOISE) * _l1(error))
    elif theory.at_hand.age(call("norm2", residual)) is not None:
        yield logic("<=", _fit(error), _TWO * _NOISE * _l1(error))
    else:
        return
    yield logic("<=", _l1(THETA_STAR) - _l1(estimate), _l1(restrict(error, S)) - _l1(restrict(error, ~S)))
    yield from _curvature(theory, error, S)


def usual_steps(context: Context) -> list[Expr]:
    goal = context.goal
    if not goal.names & {"theta_star", "Delta", "s", "kappa"} or goal.conclusion.ops & {*OVER_NOISE}:
        return []
    theory = Theory(context, goal.conclusion, False)
    constraints = [constraint for estimator in goal.estimators for constraint in estimator.constraints]
    for statement in (*goal.hypotheses, *constraints):
        theory.at_hand.read(statement)
        theory.at_hand.add(goal.normal.formula(statement), 0)
    steps: list[Expr] = []
    for estimator in estimators_in_play(theory):
        if weights := _weights(theory, estimator):
            steps += _of_a_lasso(theory, estimator.variables[0], *weights)
    for label, sort in goal.declared:
        if sort is PARAMETER:
            steps += _of_any_vector(theory, name(label, sort))
    return list(dict.fromkeys(steps))
