"""Axioms about Euclidean norms that take a sum or an estimator, and so are built in code."""

from collections.abc import Iterator, Mapping
from functools import reduce
from operator import add

from claims.core import convex
from claims.core.coordinates import hidden_index
from claims.core.errors import BadCertificate
from claims.core.estimators import Estimator
from claims.core.partitions import part
from claims.core.terms import Expr, binder, call, logic, name, number, restrict
from claims.kernel.proof.definedness import conjunction
from claims.kernel.proof.fact import ALWAYS
from claims.kernel.proof.goal import Goal

_ZERO, _ONE = number(0), number(1)
_DUALS = {"norm1": "norminf", "norm2": "norm2", "norminf": "norm1"}


def cauchy_schwarz(goal: Goal, terms: Mapping[str, Expr]) -> tuple[Expr, Expr]:
    """For the terms of two sums, a and b, over one domain."""
    if terms.keys() != {"a", "b"} or any(
        x.op != "sum over" or x.domain is not terms["a"].domain for x in terms.values()
    ):
        raise BadCertificate("gives no two sums over one domain")
    domain = terms["a"].domain
    index = hidden_index(domain, *terms.values())
    x, y = (terms[label].body_at(index) for label in "ab")
    mixed, first, second = (binder("sum over", index.label, domain, body) for body in (x * y, x**2, y**2))
    return ALWAYS, logic("<=", mixed**2, first * second)


def is_norm_of(goal: Goal, term: convex.Term, variable: Expr) -> bool:
    """Whether it is a norm of a linear function of the variable, or a sum of such norms."""
    if term.atom == "sum":
        parts = convex.terms(term.arg.body, frozenset({variable.label}))
        return all(is_norm_of(goal, each, variable) for each in parts)
    if term.atom not in _DUALS:
        return False
    at_zero = term.arg.replace({variable: _ZERO * variable})
    return not (goal.normal.number(at_zero) if at_zero.is_number else goal.normal.linear(at_zero))


def _inner(left: Expr, right: Expr) -> Expr:
    return left * right if left.is_number else call("dot", left, right)


def _slope(loss: list[convex.Term], variable: Expr, step: Expr) -> tuple[Expr, Expr]:
    """A factor, and that factor times the derivative along the step.

    The factor is 1, or the one Euclidean norm in the loss. Where that norm is zero, so is the product.
    """
    roots = [term for term in loss if term.atom == "norm2"]
    if len(roots) > 1 or any(term.atom not in ("square", "linear", "norm2") for term in loss):
        raise BadCertificate("states the KKT conditions of another problem")
    factor, slope = call("norm2", roots[0].arg) if roots else _ONE, _ZERO
    for term in loss:
        change = term.arg.replace({variable: variable + step}) - term.arg
        if term.atom == "norm2":
            slope += term.weight * _inner(term.arg, change)
        else:
            slope += factor * term.weight * (2 * _inner(term.arg, change) if term.atom == "square" else change)
    return factor, slope


def _in_group(penalty: list[convex.Term], variable: Expr, group: Expr) -> Iterator[convex.Term]:
    """The terms that depend on this group's coordinates. Each must depend on no others."""
    partition, index = group.args
    for term in penalty:
        if term.atom == "norm1" and term.arg is variable:
            yield convex.Term(term.weight, "norm1", restrict(variable, group))
            continue
        loop = term.arg
        if term.atom != "sum" or loop.domain is not name(partition.width):
            raise BadCertificate("takes a penalty apart that does not split into these groups")
        block = restrict(variable, part(partition, loop.index))
        if variable.label in loop.body.replace({block: name("#block", variable.sort)}).names:
            raise BadCertificate("takes a penalty apart that does not split into these groups")
        for each in convex.terms(loop.body, frozenset({variable.label})):
            weight, arg = (x.replace({loop.index: index}) for x in (each.weight, each.arg))
            yield convex.Term(term.weight * weight, each.atom, arg)


def _value(penalty: list[convex.Term], variable: Expr, point: Expr) -> Expr:
    def value(term: convex.Term) -> Expr:
        arg = term.arg.replace({variable: point})
        return term.weight * (arg if term.atom == "sum" else call("abs" if arg.is_number else term.atom, arg))

    return reduce(add, map(value, penalty)) if penalty else _ZERO


def _unconstrained(goal: Goal, variable: Expr | None) -> Estimator:
    for estimator in goal.estimators:
        if variable in estimator.variables and not any(variable.label in x.names for x in estimator.constraints):
            return estimator
    raise BadCertificate("names no estimator")


def subgradient(goal: Goal, terms: Mapping[str, Expr]) -> tuple[Expr, Expr]:
    """The KKT conditions of a loss plus a norm P of the variable b, where u is minus the gradient of the loss.

    They say that dot(u, v) <= P(v) for any v, with equality at b. If P is a sum over groups, they hold in each group
    T. If the loss has a Euclidean norm, both sides are multiplied by it, and so hold where it has no gradient too.
    """
    estimator, group = _unconstrained(goal, terms.get("b")), terms.get("T")
    variable = terms["b"]
    if not variable.is_vector or any(label not in terms or terms[label].sort is not variable.sort for label in "uv"):
        raise BadCertificate("gives no fitting terms for b, u and v")
    moving = [term for term in convex.recognise(estimator).objective if variable.label in term.arg.names]
    penalty = [term for term in moving if is_norm_of(goal, term, variable)]
    pull, other, step = terms["u"], terms["v"], name("#step", variable.sort)
    factor, slope = _slope([term for term in moving if term not in penalty], variable, step)
    if goal.normal.number(slope + call("dot", pull, step)):
        raise BadCertificate("states a wrong gradient")
    block = variable
    if group is not None:
        if group.op != "part" or group.length != variable.length or variable.label in group.names:
            raise BadCertificate("gives no fitting term for T")
        penalty, pull, block = list(_in_group(penalty, variable, group)), restrict(pull, group), restrict(block, group)
    says = [
        logic("<=", call("dot", pull, other), factor * _value(penalty, variable, other)),
        logic("==", call("dot", pull, variable), factor * _value(penalty, variable, variable)),
    ]
    if len(penalty) == 1 and penalty[0].arg is block:
        says.append(logic("<=", call(_DUALS[penalty[0].atom], pull), factor * penalty[0].weight))
    return conjunction(ALWAYS, *convex.conditions(estimator.objective, estimator.labels)), conjunction(*says)
