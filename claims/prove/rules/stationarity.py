"""The KKT conditions of an l1 penalty, and small moves of the minimiser where there are none."""

from collections.abc import Iterator

from claims.core import convex
from claims.core.coordinates import unit
from claims.core.estimators import Estimator
from claims.core.model import PARAMETER, X, Y
from claims.core.terms import Expr, call, logic, name, number, restrict
from claims.kernel.proof.fact import ALWAYS
from claims.kernel.proof.normal import words
from claims.kernel.proof.normal.polynomial import Polynomial
from claims.prove.find.theory import Theory
from claims.prove.rules.conditions import names_irrepresentable
from claims.prove.rules.estimators import compare, negative_gradient, vector_variables

_ZERO, _ONE, _TWO = map(number, range(3))


def _l1_weight(theory: Theory, estimator: Estimator, variable: Expr) -> Expr | None:
    """The weight of norm1(variable), if the rest of the objective is smooth in the variable."""
    terms = [term for term in convex.recognise(estimator).objective if variable.label in term.arg.names]
    penalties = [term for term in terms if term.atom not in ("square", "linear")]
    if any(term.atom != "norm1" or term.arg is not variable for term in penalties):
        return None
    return Polynomial.sum(theory.normal.number(term.weight) for term in penalties).term()


def _variables(theory: Theory) -> Iterator[tuple[Estimator, Expr, Expr | None, Expr | None]]:
    """Each with minus its gradient, and with the weight of its penalty if it has KKT conditions."""
    for estimator, variable in vector_variables(theory):
        descent = negative_gradient(theory.normal, estimator, variable)
        has_conditions = descent and not estimator.constraints
        yield estimator, variable, descent, _l1_weight(theory, estimator, variable) if has_conditions else None


def kkt(theory: Theory, unasked: bool = False) -> None:
    """They bring in new atoms only if the claim has a coordinate or no penalty, or else `unasked`."""
    at_hand = theory.at_hand
    for _, variable, descent, weight in _variables(theory):
        if not (descent and weight):
            continue
        if not (unasked or at_hand.places(variable.length, 0) or names_irrepresentable(theory) or weight is _ZERO):
            theory.use("KKT conditions", {"b": variable, "u": descent}, brings=0)
            continue
        theory.use("KKT conditions", {"b": variable, "u": descent})
        if weight is _ZERO:
            theory.use("only zero has norm zero/norminf", {"u": descent})
            theory.equations.setdefault(descent, False)
            continue
        terms = {"u": descent, "v": variable, "a": weight}
        for index in at_hand.places(variable.length, theory.limits.age - 1):
            theory.use("KKT conditions/in one coordinate", {**terms, "i": index})
        if at_hand.age(call("norm0", variable)) == 0:
            theory.use("KKT conditions/on the support", terms, 0)


def off_the_support(theory: Theory) -> None:
    linear = theory.normal.linear
    for _, variable, descent, weight in _variables(theory):
        if descent and weight and variable.sort is PARAMETER and linear(descent):
            (own, rest), (scale, wanted) = (words.scale_of(linear(x)) for x in (descent, X.T @ (Y - X @ variable)))
            if rest == wanted:
                penalty = (scale * own.power(-1)).term() * weight
                theory.use("irrepresentability/at a minimiser", {"p": Y, "v": variable, "a": penalty}, 0)


def _free_set(theory: Theory, estimator: Estimator, variable: Expr) -> Expr | None:
    """A set on which the constraints leave the variable free."""
    feasible, formula = logic("and", ALWAYS, *estimator.constraints), theory.normal.formula
    for kept in theory.at_hand.sets_of(variable.length) if estimator.constraints else ():
        moved = variable + restrict(name("_step", variable.sort), kept)
        if formula(feasible.replace({variable: moved})) == formula(feasible):
            return kept
    return None


def small_moves(theory: Theory, unasked: bool = False) -> None:
    """Scale the minimiser, and move it along the steepest free coordinate. The claim asks for it by the gradient."""
    at_hand = theory.at_hand
    for estimator, variable, descent, weight in _variables(theory):
        if weight or not (unasked or (descent and at_hand.direction(descent) in at_hand.focus)):
            continue
        for other in (_ZERO * variable, _TWO * variable):
            compare(theory, estimator, variable, other, 1)
        if descent and (kept := _free_set(theory, estimator, variable)):
            index = theory.choose("definition of the maximum norm/attained", {"u": restrict(descent, kept)})
            for step in (restrict(unit(index), kept), -restrict(unit(index), kept)):
                compare(theory, estimator, variable, variable + step, 1)
                theory.use("triangle inequality/norm1", {"u": variable, "v": step})
            theory.use("splitting over a set/norm1", {"u": unit(index), "T": kept})


def along_coordinates(theory: Theory) -> None:
    """Move each coordinate that the claim names."""
    for estimator, variable, descent, weight in _variables(theory):
        if not weight and not (descent and _free_set(theory, estimator, variable)):
            for index in theory.at_hand.places(variable.length, 0):
                for size in (_ONE, -_ONE, -call("at", variable, index), call("at", variable, index)):
                    theory.use("changing one coordinate", {"u": variable, "a": size, "i": index})
                    compare(theory, estimator, variable, variable + size * unit(index), 1)
