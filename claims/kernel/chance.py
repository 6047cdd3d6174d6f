"""Probabilities and expectations over the noise. A finite law is enumerated, and nothing is ever estimated."""

from __future__ import annotations

from typing import TYPE_CHECKING

from claims.kernel import gaussian
from claims.kernel.numbers import ONE, ZERO, Real, Undefined, between
from claims.kernel.terms import Expr
from claims.kernel.truth import FALSE, TRUE, UNDEFINED

if TYPE_CHECKING:
    from claims.kernel.evaluate import World


def probability(world: World, expr: Expr) -> Real:
    """An outcome counts when the event holds for every minimiser, so one minimiser can only rule it out."""
    event, low, high = expr.args[0], ZERO, ONE
    if world.instance.law == "gaussian" and event.names & world.setting.noisy:
        return gaussian.probability(world, event)
    for mass, outcome in world.outcomes or [(ONE, world)]:
        truth = outcome.truth(event)
        if truth is UNDEFINED:
            raise Undefined("the event is undefined for some noise")
        if truth is FALSE:
            high -= mass
        elif truth is TRUE and outcome.determined(event):
            low += mass
    return between(low, high)


def expectation(world: World, expr: Expr) -> Real:
    """With the minimisers that the instance holds: a claim is about every way of choosing them."""
    if world.instance.law == "gaussian":
        return gaussian.expectation(world, expr.args[0])
    return sum((mass * outcome.value(expr.args[0]) for mass, outcome in world.outcomes), ZERO)
