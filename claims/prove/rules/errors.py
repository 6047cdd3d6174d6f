"""The usual first steps in bounding the error of a sparse estimate. With them, few other instances are needed."""

from collections.abc import Iterator
from typing import NamedTuple

from claims.core import convex
from claims.core.estimators import Estimator
from claims.core.model import EPS, PARAMETER, THETA_STAR, N, S, X, Y
from claims.core.sorts import Sort, Vectors
from claims.core.terms import OVER_NOISE, Expr, call, logic, name, number, restrict
from claims.kernel.proof.normal.words import word_sum
from claims.prove.find.relevance import helpful_moves
from claims.prove.find.theory import Theory
from claims.prove.rules.estimators import estimators_in_play, slope
from claims.prove.rules.noise import solved

_TWO = number(2)


def _l1(vector: Expr) -> Expr:
    return call("norm1", vector)


class _Regression(NamedTuple):
    """The response is design @ truth + noise, in whatever letters."""

    design: Expr
    truth: Expr
    noise: Expr

    def fit(self, vector: Expr) -> Expr:
        return call("norm2", self.design @ vector) ** _TWO

    @property
    def correlation(self) -> Expr:
        return call("norminf", self.design.T @ self.noise)


_MODEL = _Regression(X, THETA_STAR, EPS)


def _free_vectors(theory: Theory, sort: Sort) -> list[Expr]:
    named = (name(label, own) for label, own in theory.goal.declared if label not in theory.goal.minimisers)
    return [vector for vector in named if vector.sort is sort and vector in theory.at_hand.written]


def _regressions(theory: Theory, residual: Expr, estimate: Expr) -> Iterator[_Regression]:
    """The model, if this is its residual. Otherwise any named vector may be the truth."""
    direction = theory.at_hand.direction
    if estimate.sort is PARAMETER and direction(residual) == direction(Y - X @ estimate):
        yield from [_MODEL] if theory.goal.names & {"theta_star", "Delta", "s", "kappa"} else ()
        return
    design = slope(theory.normal, -residual, estimate)
    for truth in _free_vectors(theory, estimate.sort):
        yield _Regression(
            design, truth, word_sum(theory.normal.linear(residual.replace({estimate: truth})), residual.sort)
        )


def _lasso(theory: Theory, estimator: Estimator) -> tuple[Expr, Expr, Expr] | None:
    """The r, w and p for which the objective is w / 2 times the squared norm of r plus p times the l1 norm."""
    terms, value = {term.atom: term for term in convex.recognise(estimator).objective}, theory.normal.number
    if terms.keys() != {"square", "norm1"} or terms["norm1"].arg is not estimator.variables[0]:
        return None
    square = terms["square"]
    return (
        (square.arg, value(_TWO * square.weight).term(), value(terms["norm1"].weight).term())
        if square.arg.is_vector
        else None
    )


def _noise_level(theory: Theory, model: _Regression) -> Expr:
    """The bound that a hypothesis puts on the largest correlation of the noise with a column, or else itself."""
    value = theory.normal.number(model.correlation)
    for atom in value.atoms() if len(value.atoms()) == 1 else ():
        for literal in theory.at_hand.literals():
            if (atom, 1) not in helpful_moves(literal) and (bound := solved(literal.polynomial, atom)):
                return value.term().replace({atom.term: bound.term()})
    return model.correlation


def _curvature(theory: Theory, error: Expr, kept: Expr) -> Iterator[Expr]:
    """From the l1 norm on the set towards the constant of the design that the claim names."""
    at_hand, length = theory.at_hand, call("norm2", error)
    if at_hand.of("re", "eigmin") or any("every" in hypothesis.ops for hypothesis in theory.goal.hypotheses):
        yield logic("<=", _l1(restrict(error, kept)), call("sqrt", call("len", kept)) * length)
    if error.sort is not PARAMETER:
        return
    if name("c_min") in at_hand.written:
        yield logic("<=", name("c_min") * length**_TWO, _MODEL.fit(error) / N)
    if name("incoherence") in at_hand.written and any(
        norm.args[0].names != _MODEL.correlation.names for norm in at_hand.of("norminf")
    ):
        slack = name("incoherence") * _l1(error)
        yield logic("<=", call("norminf", error), call("norminf", X.T @ (X @ error)) / N + slack)


def _comparison(
    model: _Regression, estimate: Expr, other: Expr, kept: Expr, weight: Expr, least: Expr, most: Expr
) -> Expr:
    """The first-order condition against another vector, after Hölder's inequality and the triangle inequality.

    `least` and `most` are the penalty's weight without and with the noise level.
    """
    on, off = (_l1(restrict(estimate - other, part)) for part in (kept, ~kept))
    left, right = least * off, most * on
    if other is THETA_STAR and kept is S:
        return logic("<=", weight * model.fit(estimate - other) + left, right)
    fits = model.fit(estimate - other) * _TWO
    if other is not model.truth:
        fits = model.fit(estimate - model.truth) + model.fit(estimate - other) - model.fit(other - model.truth)
    return logic("<=", weight / _TWO * fits + left, right + (least + most) * _l1(restrict(other, ~kept)))


def _sparsity(theory: Theory, estimate: Expr, kept: Expr, weight: Expr, least: Expr, most: Expr) -> Iterator[Expr]:
    """How many coordinates of the model's estimate are not zero, by its greatest eigenvalue."""
    error, count, signs = estimate - THETA_STAR, call("norm0", estimate), X @ call("sign", estimate)
    yield logic("<=", least * count, -weight * call("dot", signs, X @ error))
    yield logic("<=", call("norm2", signs) ** _TWO, N * name("c_max") * count)
    few = logic("<=", count * least**_TWO, weight**_TWO * N * name("c_max") * _MODEL.fit(error))
    yield logic("or", logic("<", least, number(0)), few)
    for constant in theory.at_hand.of("re", "compat"):
        yield logic("<=", weight**_TWO * N * constant * _MODEL.fit(error), most**_TWO * call("len", kept))


def _kept(theory: Theory, other: Expr) -> Expr:
    """The set that the claim takes the vector to be nearly supported on."""
    if other.sort is PARAMETER and (constants := theory.at_hand.of("re", "compat")):
        return constants[0].args[1]
    if other is THETA_STAR:
        return S
    return next((x for x in theory.at_hand.sets_of(other.length) if x.op == "name" and x is not S), call("supp", other))


def _of_a_lasso(theory: Theory, model: _Regression, estimate: Expr, weight: Expr, penalty: Expr) -> Iterator[Expr]:
    at_hand, error = theory.at_hand, estimate - model.truth
    other = next(iter(_free_vectors(theory, PARAMETER) if model is _MODEL else ()), model.truth)
    kept = _kept(theory, other)
    # Against another vector there are many more norms at hand, and z3 copes only if the step is a plain sum.
    noise = weight * (_noise_level(theory, model) if other is model.truth else model.correlation)
    least, most = (theory.normal.number(each).term() for each in (penalty - noise, penalty + noise))
    yield _comparison(model, estimate, other, kept, weight, least, most)
    if model is not _MODEL:
        yield logic("==", _l1(restrict(other, ~kept)), 0)
    yield from _curvature(theory, estimate - other, kept)
    if at_hand.age(call("norminf", error)) is not None:
        yield logic("<=", weight * call("norminf", model.design.T @ (model.design @ error)), most)
    if model is _MODEL and any(count.names & {estimate.label, "Delta"} for count in at_hand.of("norm0")):
        yield from _sparsity(theory, estimate, kept, weight, least, most)


def _of_any_vector(theory: Theory, model: _Regression, estimate: Expr) -> Iterator[Expr]:
    """For one whose residual is known to be short, or to correlate little with the columns."""
    error, kept = estimate - model.truth, S if model is _MODEL else _kept(theory, model.truth)
    residual = model.noise - model.design @ error
    correlation = call("norminf", model.design.T @ residual)
    if theory.at_hand.age(correlation) is not None:
        yield logic("<=", model.fit(error), (correlation + model.correlation) * _l1(error))
    elif theory.at_hand.age(call("norm2", residual)) is not None:
        yield logic("<=", model.fit(error), _TWO * model.correlation * _l1(error))
    else:
        return
    yield logic("<=", _l1(model.truth) - _l1(estimate), _l1(restrict(error, kept)) - _l1(restrict(error, ~kept)))
    yield from _curvature(theory, error, kept)


def _residuals(theory: Theory, estimate: Expr) -> Iterator[Expr]:
    """The vectors y - M @ estimate that are written."""
    for term in theory.at_hand.written:
        if term.op == "-" and term.is_vector and any(x.op == "@" and x.args[1] is estimate for x in term.args):
            yield term


def usual_steps(theory: Theory) -> Iterator[Expr]:
    goal = theory.goal
    if goal.conclusion.ops & {*OVER_NOISE}:
        return
    constraints = [constraint for estimator in goal.estimators for constraint in estimator.constraints]
    for statement in (*goal.hypotheses, *constraints):
        theory.at_hand.read(statement)
        theory.at_hand.add(goal.normal.formula(statement), 0)
    for estimator in estimators_in_play(theory):
        if found := _lasso(theory, estimator):
            for model in _regressions(theory, found[0], estimator.variables[0]):
                yield from _of_a_lasso(theory, model, estimator.variables[0], *found[1:])
    for estimate in (name(label, sort) for label, sort in goal.declared if isinstance(sort, Vectors)):
        residuals = [*([Y - X @ estimate] if estimate.sort is PARAMETER else []), *_residuals(theory, estimate)]
        for model in dict.fromkeys(x for residual in residuals for x in _regressions(theory, residual, estimate)):
            if model.truth is not estimate:
                yield from _of_any_vector(theory, model, estimate)
