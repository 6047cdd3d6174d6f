"""Probabilities and expectations over the noise. A finite law is enumerated, and nothing is ever estimated."""

from claims.core.terms import Expr
from claims.kernel.evaluate.choices import determined
from claims.kernel.evaluate.noise import gaussian
from claims.kernel.evaluate.scope import Scope
from claims.kernel.evaluate.truth import FALSE, TRUE, UNDECIDED, UNDEFINED
from claims.kernel.numbers import ONE, ZERO, Real, Undefined, between


def probability(world: Scope, expr: Expr) -> Real:
    """An outcome counts when the event holds for every minimiser, so one minimiser can only rule it out."""
    event, low, high = expr.args[0], ZERO, ONE
    if world.instance.law == "gaussian" and event.names & world.setting.noisy:
        return gaussian.probability(world, event)
    for mass, outcome in world.outcomes or [(ONE, world)]:
        truth = outcome.truth(event)
        if truth is UNDEFINED or (truth is UNDECIDED and "every" in event.ops):
            raise Undefined("the event is undefined for some noise")
        if truth is FALSE:
            high -= mass
        elif truth is TRUE and determined(outcome, event):
            low += mass
    return between(low, high)


def expectation(world: Scope, expr: Expr) -> Real:
    """With the minimisers that the instance holds: a claim is about every way of choosing them."""
    if world.instance.law == "gaussian":
        return gaussian.expectation(world, expr.args[0])
    return sum((mass * outcome.value(expr.args[0]) for mass, outcome in world.outcomes), ZERO)
