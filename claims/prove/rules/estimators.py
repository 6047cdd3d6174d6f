"""Optimality: with which points to compare a minimiser."""

from collections.abc import Iterator
from functools import reduce
from itertools import product
from operator import add

from claims.core import convex
from claims.core.coordinates import unit
from claims.core.estimators import Estimator
from claims.core.model import PARAMETER, THETA_HAT, THETA_STAR, X, Y
from claims.core.sorts import Matrices, Sort, Vectors
from claims.core.terms import Expr, call, logic, name, number, ones, restrict
from claims.kernel.proof.fact import ALWAYS
from claims.kernel.proof.normal import words
from claims.kernel.proof.normal.normaliser import Normaliser
from claims.kernel.proof.normal.polynomial import Polynomial
from claims.prove.find.theory import Theory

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


def _slope(normal: Normaliser, affine: Expr, variable: Expr) -> Expr:
    """The matrix M for which an affine vector is M @ variable plus a constant."""
    step = name("_step", variable.sort)
    change = normal.linear(affine.replace({variable: step}) - affine.replace({variable: _ZERO * step}))
    matrix = {word[:-1]: coefficient for word, coefficient in change.items() if word[-1].term is step}
    return words.word_sum(matrix, Matrices(affine.length, variable.length))


def _negative_gradient(normal: Normaliser, estimator: Estimator, variable: Expr) -> Expr | None:
    """Minus the gradient of the squares and linear terms."""
    parts = []
    for term in convex.recognise(estimator).objective:
        if variable.label not in term.arg.names:
            continue
        if term.atom == "square" and term.arg.is_vector:
            parts.append(-_TWO * term.weight * (_slope(normal, term.arg, variable).T @ term.arg))
        elif term.atom == "linear" and term.arg.op == "dot":
            fixed, moving = sorted(term.arg.args, key=lambda arg: variable.label in arg.names)
            parts.append(-term.weight * (_slope(normal, moving, variable).T @ fixed))
    return reduce(add, parts) if parts else None


def closed_form(normal: Normaliser, estimator: Estimator) -> Expr | None:
    """A minimiser of a sum of squares with no constraint: one Newton step, from theta_star if that has its length."""
    variable = estimator.variables[0]
    if len(estimator.variables) > 1 or estimator.constraints or not variable.is_vector:
        return None
    if not convex.recognise(estimator).linear or (pull := _negative_gradient(normal, estimator, variable)) is None:
        return None
    curvature = _slope(normal, -pull, variable)
    start = THETA_STAR if variable.sort is PARAMETER and X.label in estimator.names else _ZERO * ones(variable.length)
    step = call("pinv", curvature) @ pull.replace({variable: start})
    return words.word_sum(normal.linear(start + step), variable.sort)


def _fitted(theory: Theory, sort: Sort) -> Iterator[Expr]:
    """The vectors u of this sort for which the claim speaks of norm2(M @ u), where M has a name."""
    for norm, matrix in product(theory.at_hand.of("norm2", age=0), theory.matrices):
        linear = theory.normal.linear(norm.args[0])
        if sort is Vectors(matrix.width) and all(word[0].term is matrix for word in linear):
            yield words.word_sum({word[1:]: coefficient for word, coefficient in linear.items()}, sort)


def _others(theory: Theory, variable: Expr) -> Iterator[Expr]:
    """The other named vectors, and the points from which the claim measures the variable."""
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
            if other and (theory.level > 1 or not any(word[-1] == own[-1] for word in other)):
                yield words.word_sum(other, variable.sort)


def _compare(theory: Theory, estimator: Estimator, variable: Expr, other: Expr, age: int) -> None:
    terms = {each.label: other if each is variable else each for each in estimator.variables}
    program = convex.recognise(estimator)
    theory.use("optimality/minimum", terms, age, brings=0 if program.convex else 99)
    if program.convex:
        theory.use("optimality/first order", terms, age + 1)
    if not variable.is_vector or age:
        return
    theory.at_hand.attend(variable - other)
    for term in program.objective:
        if term.atom == "square" and term.arg.is_vector and (theory.level >= 2 or "pinv" in other.ops):
            theory.equations.setdefault(term.arg.replace({variable: other}) - term.arg, False)
    if "norm1" in estimator.objective.ops.union(*(x.ops for x in estimator.constraints)):
        _decompose(theory, variable, other)


def _decompose(theory: Theory, variable: Expr, other: Expr) -> None:
    """Over the sets that hold the other point's support, and later over any that has a name."""
    linear = theory.normal.linear
    for kept in theory.at_hand.sets_of(variable.length) if linear(other) else ():
        holds_it = linear(kept) == linear(call("supp", other)) or not linear(restrict(other, ~kept))
        if holds_it or (theory.level >= 2 and kept.op == "name"):
            theory.use("decomposability of the l1 norm", {"u": variable, "v": other, "T": kept})
            theory.use("definition of the support", {"u": other}, brings=0)


def _l1_weight(theory: Theory, estimator: Estimator, variable: Expr) -> Expr | None:
    """The weight of norm1(variable), if the rest of the objective is smooth in the variable."""
    terms = [term for term in convex.recognise(estimator).objective if variable.label in term.arg.names]
    penalties = [term for term in terms if term.atom not in ("square", "linear")]
    if any(term.atom != "norm1" or term.arg is not variable for term in penalties):
        return None
    return Polynomial.sum(theory.normal.number(term.weight) for term in penalties).term()


def _kkt(theory: Theory, variable: Expr, pull: Expr, weight: Expr) -> None:
    at_hand, terms = theory.at_hand, {"u": pull, "v": variable, "a": weight}
    irrepresentable = name("irrepresentable") in at_hand.terms["name"]
    wanted = theory.level >= 2 or at_hand.places(variable.length, 0) or irrepresentable or weight is _ZERO
    theory.use("KKT conditions", {"b": variable, "u": pull}, brings=99 if wanted else 0)
    if wanted and weight is _ZERO:
        theory.use("only zero has norm zero/norminf", {"u": pull})
        theory.equations.setdefault(pull, False)
    elif wanted:
        for index in at_hand.places(variable.length, theory.level - 1):
            theory.use("KKT conditions/in one coordinate", {**terms, "i": index})
        if at_hand.age(call("norm0", variable)) == 0:
            theory.use("KKT conditions/on the support", terms, 0)
    if irrepresentable and variable.sort is PARAMETER:
        _off_the_support(theory, variable, pull, weight)


def _off_the_support(theory: Theory, variable: Expr, pull: Expr, weight: Expr) -> None:
    normal, response = theory.normal, Y
    correlations = normal.linear(X.T @ (response - X @ variable))
    if normal.linear(pull) and words.scale_of(normal.linear(pull))[1] == words.scale_of(correlations)[1]:
        scale = words.scale_of(correlations)[0] * words.scale_of(normal.linear(pull))[0].power(-1)
        theory.use("irrepresentability/at a minimiser", {"p": response, "v": variable, "a": scale.term() * weight}, 0)


def _along_coordinates(theory: Theory, estimator: Estimator, variable: Expr, pull: Expr | None) -> None:
    """In place of KKT conditions: scale the minimiser, and move one coordinate."""
    at_hand, normal = theory.at_hand, theory.normal
    for other in (_ZERO * variable, _TWO * variable):
        _compare(theory, estimator, variable, other, 1)
    feasible = logic("and", ALWAYS, *estimator.constraints)
    for kept in at_hand.sets_of(variable.length) if pull and estimator.constraints else ():
        moved = variable + restrict(name("_step", variable.sort), kept)
        if pull and normal.formula(feasible.replace({variable: moved})) == normal.formula(feasible):
            index = theory.choose("definition of the maximum norm/attained", {"u": restrict(pull, kept)})
            for step in (restrict(unit(index), kept), -restrict(unit(index), kept)):
                _compare(theory, estimator, variable, variable + step, 1)
                theory.use("triangle inequality/norm1", {"u": variable, "v": step})
            theory.use("splitting over a set/norm1", {"u": unit(index), "T": kept})
            return
    for index in at_hand.places(variable.length, 0) if theory.level >= 2 else ():
        for size in (_ONE, -_ONE, -call("at", variable, index), call("at", variable, index)):
            theory.use("changing one coordinate", {"u": variable, "a": size, "i": index})
            _compare(theory, estimator, variable, variable + size * unit(index), 1)


def _about_vector(theory: Theory, estimator: Estimator, variable: Expr) -> None:
    at_hand, level, names = theory.at_hand, theory.level, theory.goal.names
    for other in list(_others(theory, variable)):
        _compare(theory, estimator, variable, other, 0)
    if level >= 3 or (level == 2 and "kappa" not in names) or not names & {"theta_star", "Delta"}:
        _compare(theory, estimator, variable, _ZERO * variable, 0)
    if level >= (1 if "pinv" in theory.target.ops else 2) and (solution := closed_form(theory.normal, estimator)):
        _compare(theory, estimator, variable, solution, 0)
    pull, weight = _negative_gradient(theory.normal, estimator, variable), _l1_weight(theory, estimator, variable)
    if pull and weight and not estimator.constraints:
        _kkt(theory, variable, pull, weight)
    elif level >= 2 or (pull and at_hand.direction(pull) in at_hand.focus):
        _along_coordinates(theory, estimator, variable, pull)
    if level >= 3:
        nearby = [variable + sign * vector for vector in at_hand.vectors(variable.length)[:4] for sign in (_ONE, -_ONE)]
        nearby += [restrict(variable, kept) for kept in at_hand.sets_of(variable.length)]
        for other in nearby:
            _compare(theory, estimator, variable, other, 1)


def optimality(theory: Theory) -> None:
    for estimator in estimators_in_play(theory) if theory.level else ():
        theory.use("feasibility", {variable.label: variable for variable in estimator.variables}, 0)
        for variable in estimator.variables:
            if variable.is_vector:
                _about_vector(theory, estimator, variable)
            else:
                for other in (variable + _ONE, variable - _ONE, _ZERO, _TWO * variable):
                    _compare(theory, estimator, variable, other, 1)
