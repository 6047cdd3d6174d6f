"""Optimality: with which points to compare a minimiser."""

from collections.abc import Iterator
from functools import reduce
from itertools import product
from operator import add

from claims.core import convex
from claims.core.coordinates import included
from claims.core.estimators import Estimator
from claims.core.model import PARAMETER, THETA_HAT, THETA_STAR, X
from claims.core.sorts import Matrices, Sort, Vectors
from claims.core.terms import Expr, call, name, number, ones, restrict
from claims.kernel.proof.normal import words
from claims.kernel.proof.normal.normaliser import Normaliser
from claims.prove.find.theory import UNLIMITED, Theory

_ZERO, _ONE, _TWO = map(number, range(3))


def _names_at_hand(theory: Theory) -> frozenset[str]:
    names = frozenset().union(*(term.names for term in theory.at_hand.written))
    return names | {"theta_hat", "theta_star"} if "Delta" in names else names


def estimators_in_play(theory: Theory) -> list[Estimator]:
    """Those that the claim names, and those that they are defined by."""
    names, found = _names_at_hand(theory), []
    for estimator in reversed(theory.goal.estimators):
        if estimator.labels & names:
            found.append(estimator)
            names |= estimator.names | ({"theta_hat"} if "Delta" in estimator.names else set())
    return found[::-1]


def slope(normal: Normaliser, affine: Expr, variable: Expr) -> Expr:
    """The matrix M for which an affine vector is M @ variable plus a constant."""
    step = name("_step", variable.sort)
    change = normal.linear(affine.replace({variable: step}) - affine.replace({variable: _ZERO * step}))
    matrix = {word[:-1]: coefficient for word, coefficient in change.items() if word[-1].term is step}
    return words.word_sum(matrix, Matrices(affine.length, variable.length))


def negative_gradient(normal: Normaliser, estimator: Estimator, variable: Expr) -> Expr | None:
    """Minus the gradient of the squares and linear terms."""
    parts = []
    for term in convex.recognise(estimator).objective:
        if variable.label not in term.arg.names:
            continue
        if term.atom == "square" and term.arg.is_vector:
            parts.append(-_TWO * term.weight * (slope(normal, term.arg, variable).T @ term.arg))
        elif term.atom == "linear" and term.arg.op == "dot":
            fixed, moving = sorted(term.arg.args, key=lambda arg: variable.label in arg.names)
            parts.append(-term.weight * (slope(normal, moving, variable).T @ fixed))
    return reduce(add, parts) if parts else None


def closed_form(normal: Normaliser, estimator: Estimator) -> Expr | None:
    """A minimiser of a sum of squares with no constraint: one Newton step, from theta_star if that has its length."""
    variable = estimator.variables[0]
    if len(estimator.variables) > 1 or estimator.constraints or not variable.is_vector:
        return None
    if not convex.recognise(estimator).linear or (pull := negative_gradient(normal, estimator, variable)) is None:
        return None
    curvature = slope(normal, -pull, variable)
    start = THETA_STAR if variable.sort is PARAMETER and X.label in estimator.names else _ZERO * ones(variable.length)
    step = call("pinv", curvature) @ pull.replace({variable: start})
    return words.word_sum(normal.linear(start + step), variable.sort)


def _fitted(theory: Theory, sort: Sort) -> Iterator[Expr]:
    """The vectors u of this sort for which the claim speaks of norm2(M @ u), where M has a name."""
    for norm, matrix in product(theory.at_hand.of("norm2", age=0), theory.matrices):
        linear = theory.normal.linear(norm.args[0])
        if sort is Vectors(matrix.width) and all(word[0].term is matrix for word in linear):
            yield words.word_sum({word[1:]: coefficient for word, coefficient in linear.items()}, sort)


def _others(theory: Theory, variable: Expr, relative: bool) -> Iterator[Expr]:
    """The other named vectors, and the points from which the claim measures the variable.

    A `relative` point may depend on the variable itself.
    """
    at_hand, normal = theory.at_hand, theory.normal
    names = theory.goal.names | _names_at_hand(theory)
    if variable.sort is PARAMETER and names & {"theta_star", "eps", "S", "s"}:
        yield THETA_STAR
    if variable.sort is PARAMETER and variable is not THETA_HAT and "Delta" in names:
        yield THETA_HAT
    for term in list(at_hand.written):
        if term.op == "name" and term.sort is variable.sort and term is not variable and term.label != "Delta":
            yield term
    own = max(normal.linear(variable), key=lambda word: word[-1].term is not THETA_STAR)
    for vector in [*at_hand.vectors(variable.length), *_fitted(theory, variable.sort)]:
        weight = normal.linear(vector).get(own)
        if weight and len(weight.terms) == 1 and 0 not in weight.signs():
            other = normal.linear(variable - vector / weight.term())
            if other and (relative or not any(word[-1] == own[-1] for word in other)):
                yield words.word_sum(other, variable.sort)


def compare(theory: Theory, estimator: Estimator, variable: Expr, other: Expr, age: int) -> None:
    terms = {each.label: other if each is variable else each for each in estimator.variables}
    program = convex.recognise(estimator)
    theory.use("optimality/minimum", terms, age, brings=0 if program.convex else UNLIMITED)
    if program.convex:
        theory.use("optimality/first order", terms, age + 1)
    if not variable.is_vector or age:
        return
    theory.at_hand.attend(variable - other)
    theory.rivals[estimator, variable, other] = None


def equal_fits(theory: Theory, of_closed_forms: bool = False) -> None:
    """A square may have the same argument at the minimiser and at a rival."""
    for estimator, variable, other in theory.rivals:
        for term in convex.recognise(estimator).objective:
            if term.atom == "square" and term.arg.is_vector and of_closed_forms == ("pinv" in other.ops):
                theory.equations.setdefault(term.arg.replace({variable: other}) - term.arg, False)


def _holds_the_support(theory: Theory, kept: Expr, vector: Expr) -> bool:
    """By its form, or by a hypothesis."""
    normal, outside = theory.normal, restrict(vector, ~kept)
    if normal.linear(kept) == normal.linear(call("supp", vector)) or not normal.linear(outside):
        return True
    return normal.formula(included(call("supp", vector), kept)) in theory.givens


def decompose(theory: Theory, over_any_set: bool = False) -> None:
    """The l1 norm, over the sets that hold a rival's support, or over any that has a name."""
    for estimator, variable, other in theory.rivals:
        if "norm1" in estimator.objective.ops.union(*(x.ops for x in estimator.constraints)):
            for kept in theory.at_hand.sets_of(variable.length) if theory.normal.linear(other) else ():
                if kept.op == "name" if over_any_set else _holds_the_support(theory, kept, other):
                    theory.use("decomposability of the l1 norm", {"u": variable, "v": other, "T": kept})
                    theory.use("definition of the support", {"u": other}, brings=0)


def vector_variables(theory: Theory) -> list[tuple[Estimator, Expr]]:
    return [(each, x) for each in estimators_in_play(theory) for x in each.variables if x.is_vector]


def feasibility(theory: Theory) -> None:
    for estimator in estimators_in_play(theory):
        theory.use("feasibility", {variable.label: variable for variable in estimator.variables}, 0)


def against_others(theory: Theory, relative: bool = False) -> None:
    for estimator, variable in vector_variables(theory):
        for other in list(_others(theory, variable, relative)):
            compare(theory, estimator, variable, other, 0)


def against_zero(theory: Theory) -> None:
    for estimator, variable in vector_variables(theory):
        compare(theory, estimator, variable, _ZERO * variable, 0)


def against_closed_form(theory: Theory) -> None:
    for estimator, variable in vector_variables(theory):
        if solution := closed_form(theory.normal, estimator):
            compare(theory, estimator, variable, solution, 0)


def against_nearby_points(theory: Theory) -> None:
    at_hand = theory.at_hand
    for estimator, variable in vector_variables(theory):
        nearby = [variable + sign * vector for vector in at_hand.vectors(variable.length)[:4] for sign in (_ONE, -_ONE)]
        nearby += [restrict(variable, kept) for kept in at_hand.sets_of(variable.length)]
        for other in nearby:
            compare(theory, estimator, variable, other, 1)


def against_other_numbers(theory: Theory) -> None:
    for estimator in estimators_in_play(theory):
        for variable in (x for x in estimator.variables if x.is_number):
            for other in (variable + _ONE, variable - _ONE, _ZERO, _TWO * variable):
                compare(theory, estimator, variable, other, 1)
