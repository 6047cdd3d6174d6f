"""Closed forms under Gaussian noise: the mean of a quadratic, and the tails and the mean exp of affine functions.

All are read off the term's values at no noise and at each unit vector, which are the instance's `probes`.
"""

from collections.abc import Collection
from functools import reduce
from itertools import combinations
from operator import mul

from flint import fmpq

from claims.core.estimators import Estimator
from claims.core.model import SIGMA
from claims.core.terms import BINDERS, COMPARISONS, Expr, constant, name, number
from claims.kernel import numbers
from claims.kernel.evaluate.algebra.matrices import Vector, dot
from claims.kernel.evaluate.choices import determined
from claims.kernel.evaluate.noise import piecewise
from claims.kernel.evaluate.scope import Scope
from claims.kernel.numbers import ONE, ZERO, Real, Undefined, between, bounds, signs

_BEYOND = 3  # no closed form here takes this degree
_MULTILINEAR = ("*", "@", "dot")
_LINEAR = ("+", "-", "neg", "at", "on", "sum over", "==", "and", "all")  # an equation has the degree of its sides
_ONLY_AFFINE = (
    "under the gaussian law, a probability is computed only for an inequality in one affine function of the noise, "
    "its absolute value or its norminf"
)
_SIZE = name("#")  # stands for the absolute value in an event


def order(expr: Expr, affine: Collection[str], noisy: Collection[str]) -> int:
    """An upper bound of the term's degree as a polynomial in the `affine` names. From 3 on it may not be one."""
    if expr.names.isdisjoint(noisy):
        return 0
    if expr.op == "name":
        return 1 if expr.label in affine else _BEYOND
    if expr.op == "**" and (k := constant(expr.args[1])) in (1, 2):
        base = expr.args[0]
        return int(k) * order(base.args[0] if k == 2 and base.op in ("norm2", "abs") else base, affine, noisy)
    orders = [order(arg, affine, noisy) for arg in expr.args]
    if expr.is_matrix or any((arg.is_set or arg.is_matrix) and not arg.names.isdisjoint(noisy) for arg in expr.args):
        return _BEYOND
    if expr.op in _MULTILINEAR:
        return sum(orders)
    return max(orders) if expr.op in _LINEAR or (expr.op == "/" and not orders[1]) else _BEYOND


def affine_names(estimators: tuple[Estimator, ...], noisy: Collection[str]) -> set[str]:
    """The noisy names that can be chosen affine in the noise: a quadratic under equations has linear KKT conditions."""
    found = {"eps", "Y"}
    for estimator in estimators:
        inputs, moving = found | estimator.labels, {*noisy, *estimator.labels}
        equations = all(order(constraint, inputs, moving) <= 1 for constraint in estimator.constraints)
        if equations and order(estimator.objective, inputs, moving) <= 2:
            found |= estimator.labels.intersection(noisy)
    return found


def require_minimisers(world: Scope) -> None:
    """Raises Undefined unless each of the user's estimators has a minimiser whatever the noise is."""
    setting = world.setting
    affine = affine_names(setting.estimators, setting.noisy)
    for estimator in setting.own_estimators:
        if estimator.labels <= affine:
            # A linear system that can be solved for these right-hand sides can be solved for their combinations.
            for probe in world.probes:
                probe.minimum(estimator)
        elif estimator.labels & setting.noisy and (estimator.mu is None or estimator.mu.names & setting.noisy):
            if not piecewise.applies(world):
                raise Undefined("under the gaussian law, an argmin must be a quadratic under linear equations")
            piecewise.require_minimiser(world, estimator)
        elif estimator.mu is not None:
            world.penalty(estimator.mu)


def _order(world: Scope, expr: Expr) -> int:
    return order(expr, affine_names(world.setting.estimators, world.setting.noisy), world.setting.noisy)


def _variance(world: Scope) -> Real:
    return numbers.power(world.value(SIGMA), 2)


def _reflected(world: Scope, probe: Scope, centre: Scope) -> Scope:
    """The instance at the opposite noise. Estimators are reflected with it, so that their choice is affine."""
    affine, known = affine_names(world.setting.estimators, world.setting.noisy), {}
    for variable in (v for each in world.setting.own_estimators for v in each.variables if v.label in affine):
        doubled = centre.value(variable + variable)
        known[variable] = world.apply(variable - variable, [doubled, probe.value(variable)])
    return world.under(tuple(-x for x in probe.instance.eps), known)


def expectation(world: Scope, term: Expr) -> Real:
    """For a quadratic q: q(0), and sigma**2 / 2 times the sum of the second differences along the unit vectors."""
    if term.op == "exp" and _order(world, term.args[0]) <= 1:
        ((mean, slopes),) = _forms(world, term.args[0])
        return numbers.exp(mean + _variance(world) * fmpq(1, 2) * sum((numbers.power(x, 2) for x in slopes), ZERO))
    if _order(world, term) > 2 and piecewise.applies(world):
        return piecewise.mean(world, term)
    if _order(world, term) > 2:
        raise Undefined("under the gaussian law, only the expectation of a quadratic in the noise is computed")
    centre, *units = world.probes
    ends = [each.number(term) for unit in units for each in (unit, _reflected(world, unit, centre))]
    return centre.number(term) + _variance(world) * fmpq(1, 2) * (
        sum(ends, ZERO) - centre.number(term) * fmpq(len(ends))
    )


def _forms(world: Scope, term: Expr) -> list[tuple[Real, Vector]]:
    """The mean and the coefficients of an affine number, or of each coordinate of an affine vector."""
    if _order(world, term) > 1 or not all(determined(probe, term) for probe in world.probes):
        raise Undefined(_ONLY_AFFINE)
    values = [probe.value(term) if not term.is_number else [probe.value(term)] for probe in world.probes]
    return [(mean, [x - mean for x in others]) for mean, *others in zip(*values, strict=True)]


def _above(world: Scope, mean: Real, slopes: Vector, strictly: bool) -> Real:
    """The probability that mean + dot(slopes, noise) is above zero, or not below it."""
    spread = numbers.sqrt(_variance(world) * sum((numbers.power(x, 2) for x in slopes), ZERO))
    if signs(spread) != (0, 0):
        return numbers.normal_cdf(mean * numbers.inverse(spread))
    return between(*(fmpq(int(sign >= strictly)) for sign in signs(mean)))


def _some_beyond(world: Scope, forms: list[tuple[Real, Vector]], level: Real, strictly: bool) -> Real:
    """The probability that the greatest absolute value of these forms is above the level."""
    if signs(level)[0] <= 0:
        if signs(level)[1] < 0:
            return ONE
        raise Undefined("under the gaussian law, a tail is computed only at a level that is certainly not zero")
    each = [
        _above(world, mean - level, slopes, strictly) + _above(world, -mean - level, slopes, strictly)
        for mean, slopes in forms
    ]
    if all(signs(dot(u, v)) == (0, 0) for (_, u), (_, v) in combinations(forms, 2)):  # so they are independent
        return ONE - reduce(mul, (ONE - tail for tail in each))
    return between(bounds(numbers.greatest(each))[0], min(ONE, bounds(sum(each, ZERO))[1]))


def probability(world: Scope, event: Expr) -> Real:
    try:
        return _tail(world, event)
    except Undefined:
        if not piecewise.applies(world):
            raise
    return piecewise.mean(world, event)


def _tail(world: Scope, event: Expr) -> Real:
    if event.op not in ("<", "<=", ">", ">="):
        raise Undefined(_ONLY_AFFINE)
    left, right = event.args
    excess, strictly = left - right if 1 in COMPARISONS[event.op] else right - left, 0 not in COMPARISONS[event.op]
    noisy = world.setting.noisy
    norms = {node for node in excess.walk(BINDERS) if node.op in ("abs", "norminf") and node.names & noisy}
    if not norms:
        return _above(world, *_forms(world, excess)[0], strictly)
    size = min(norms, key=repr)
    if not size.is_number or order(outer := excess.replace({size: _SIZE}), {_SIZE.label}, {*noisy, _SIZE.label}) > 1:
        raise Undefined(_ONLY_AFFINE)
    offset, at_one = (world.value(outer.replace({_SIZE: number(k)})) for k in (0, 1))
    level, forms = -offset * numbers.inverse(at_one - offset), _forms(world, size.args[0])
    if signs(at_one, offset) == (1, 1):
        return _some_beyond(world, forms, level, strictly)
    return ONE - _some_beyond(world, forms, level, not strictly)
