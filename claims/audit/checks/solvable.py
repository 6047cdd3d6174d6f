"""When a user's estimator has a minimiser at every value of the noise, given that it has one at a single value.

Gaussian noise takes every value, so a witness of a claim about it has to show that much. An objective and constraints
that are piecewise quadratic and polyhedral attain their minimum wherever they are feasible and bounded below
(Frank-Wolfe). With an unsquared Euclidean norm that can fail, so then only a sum of norms is taken, over balls and
polyhedra: a linear map takes their intersection to a closed set.
"""

from collections.abc import Iterator

from claims.core import convex, coordinates
from claims.core.estimators import Estimator
from claims.core.model import N, X
from claims.core.terms import Expr, binder, call, connected, fresh, index_over, name, number, ones
from claims.kernel.evaluate.noise.gaussian import order
from claims.kernel.proof.definedness import conditions, holds
from claims.kernel.proof.normal.formulas import TRUE
from claims.kernel.proof.schemas import equal
from claims.syntax.statement import Statement
from claims.syntax.stored.certificates import NamedGoal

_NOISE = frozenset({"eps", "Y"})


class NotShown(Exception):
    """None of the sufficient conditions here applies."""


def _atoms(expr: Expr, estimator: Estimator) -> Iterator[convex.Term]:
    for term in convex.terms(expr, estimator.labels):
        yield from [term, *_atoms(term.arg.body, estimator)] if term.atom == "sum" else [term]


def _is_shifted(term: convex.Term, estimator: Estimator, noisy: frozenset[str]) -> bool:
    """Whether the noise only adds to its argument, and changes neither its weight nor its slope."""
    if not term.weight.names.isdisjoint(noisy):
        return False
    if term.atom == "sum":  # its body has terms of its own
        return term.arg.domain.names.isdisjoint(noisy)
    is_fixed = term.arg.names.isdisjoint(noisy - estimator.labels)
    return is_fixed or order(term.arg, _NOISE | estimator.labels, noisy) <= 1


def _is_quadratic(constraint: Expr, estimator: Estimator) -> bool:
    """Whether each Euclidean norm of the variables is bounded by a constant."""
    if constraint.op in ("and", "all"):
        parts = constraint.args if constraint.op == "and" else [constraint.body]
        return all(_is_quadratic(part, estimator) for part in parts)
    has_norm = any(node.op == "norm2" and node.names & estimator.labels for node in constraint.walk())
    return not has_norm or convex.ball(constraint, estimator.labels) is not None


def _always(condition: Expr, statement: Statement) -> bool:
    """Whether it is as true at every noise as at one."""
    return (
        condition.names.isdisjoint(statement.noisy) or NamedGoal.of(statement).normal.formula(holds(condition)) == TRUE
    )


def _absorbs(constraint: Expr, estimator: Estimator, statement: Statement, unit: Expr) -> Expr:
    """That no term of the constraint changes if the noise moves by `unit` and the coefficients by pinv(X) @ unit."""
    if constraint.op == "all" and constraint.domain.names.isdisjoint(statement.noisy):
        return constraint.with_args(constraint.domain, _absorbs(constraint.body, estimator, statement, unit))
    if constraint.op == "and":
        return constraint.with_args(*(_absorbs(part, estimator, statement, unit) for part in constraint.args))
    terms = () if constraint.op == "all" else convex.terms(convex.excess(constraint), estimator.labels)
    if not terms or not all(term.atom != "sum" and _is_shifted(term, estimator, statement.noisy) for term in terms):
        raise NotShown
    step = call("pinv", X) @ unit
    moved = {variable: variable + step for variable in estimator.variables if variable.sort is step.sort}
    moved |= {name(label, unit.sort): name(label, unit.sort) + unit for label in _NOISE}
    return connected("and", [equal(term.arg.replace(moved), term.arg) for term in terms])


def _conditions(estimator: Estimator, statement: Statement) -> list[Expr]:
    """A sum of norms is bounded below, and a shift changes no direction in which an objective falls for ever."""
    noisy, parts = statement.noisy, (estimator.objective, *estimator.constraints)
    terms = [term for term in _atoms(estimator.objective, estimator) if term.arg.names & estimator.labels]
    of_norms = all(term.atom not in ("linear", "max") for term in terms) and all(
        _always(sign, statement) for sign in convex.conditions(estimator.objective, estimator.labels)
    )
    if convex.recognise(estimator).conic and not (
        of_norms and all(_is_quadratic(each, estimator) for each in estimator.constraints)
    ):
        raise NotShown
    defined = all(_always(need, statement) for part in parts for need in conditions(part))
    if not defined or not (of_norms or all(_is_shifted(term, estimator, noisy) for term in terms)):
        raise NotShown
    if all(constraint.names.isdisjoint(noisy - estimator.labels) for constraint in estimator.constraints):
        return []
    zeros = {v: number(0) if v.is_number else 0 * ones(v.length) for v in estimator.variables}
    at_zero = [constraint.replace(zeros) for constraint in estimator.constraints]
    if of_norms and all(_always(constraint, statement) for constraint in at_zero):
        return [constraint for constraint in at_zero if constraint.names.isdisjoint(noisy)]
    row = fresh(
        {node.label for part in parts for node in part.walk()}.union(dict(statement.declared), statement.abbreviations)
    )
    unit = coordinates.unit(index_over(N, row))
    return [binder("all", row, N, _absorbs(each, estimator, statement, unit)) for each in estimator.constraints]


def conditions_for_every_noise(statement: Statement) -> list[Expr]:
    """Statements about one instance, on which each of the user's estimators has a minimiser. Raises NotShown."""
    moving = (estimator for estimator in statement.own_estimators if estimator.labels & statement.noisy)
    return [condition for estimator in moving for condition in _conditions(estimator, statement)]
