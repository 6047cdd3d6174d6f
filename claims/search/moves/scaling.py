"""Moves that change a scalar, or the scale of one array."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, combinations

from flint import fmpq

from claims.core.model import POSITIVE
from claims.core.setting import Setting
from claims.core.shapes import against_zero
from claims.core.terms import COMPARISONS, Expr
from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import ONE, ZERO, Real, Undefined, approximate, bounds, inverse, sqrt
from claims.search.designs import of_rational_length
from claims.search.edits import arrays, axes, changed, rescaled, rounded, vectors, with_arrays
from claims.search.functions import world_of
from claims.search.plan import boundary
from claims.solve.floats import near, simplest

_NUDGES = (fmpq(1, 1000), fmpq(-1, 1000))


def named(setting: Setting, hypothesis: Expr) -> frozenset[str]:
    """Its names, and those in the definitions of its scalars."""
    defined = hypothesis.names & setting.definitions.keys()
    return hypothesis.names.union(*(setting.definitions[label][1].names for label in defined))


def at_boundary(world: World, label: str, value: Expr) -> Iterator[Instance]:
    with suppress(Undefined):
        low, high = bounds(world.value(value))
        beside = (simplest(*sorted([high + abs(high) * k / 1000, high + abs(high) * k])) or k * 1000 for k in _NUDGES)
        for x in chain([low] * (low == high), beside):
            if (x > ZERO or label not in POSITIVE) and not (label == "lam" and world.setting.zero_penalty):
                yield changed(world.instance, scalars={**world.instance.scalars, label: x})


def onto_the_boundary(world: World, hypothesis: Expr) -> Iterator[Instance]:
    if found := boundary(world.setting, hypothesis):
        yield from at_boundary(world, *found)


def other_roots(world: World, hypothesis: Expr) -> Iterator[Instance]:
    """Where the instance names a scalar that an equation defines: the equation's negative root, else its usual one."""
    scalars = world.instance.scalars
    for label, (defining, value) in world.setting.definitions.items():
        if defining is hypothesis and label in scalars:
            for root in (node for node in value.walk() if node.op == "sqrt"):
                if type(other := world.value(value.replace({root: -root}))) is fmpq:
                    yield changed(world.instance, scalars={**scalars, label: other})
            yield changed(world.instance, scalars={key: x for key, x in scalars.items() if key != label})


def _times(instance: Instance, label: str, factor: fmpq) -> Instance:
    return rescaled(instance, {label: factor})


def scaled_to_equality(world: World, hypothesis: Expr, scaled: Callable[[fmpq], Instance]) -> Iterator[Instance]:
    """If the ratio of the two sides goes as a power of the factor, that gives the boundary."""
    if hypothesis.op in COMPARISONS and hypothesis.args[0].is_number:
        doubled = world_of(world.setting, scaled(fmpq(2)), world.proposer)
        with suppress(Undefined, ZeroDivisionError, ValueError, OverflowError):
            ratio, grown = (w.number(hypothesis.args[0] / hypothesis.args[1]) for w in (world, doubled))
            degree = math.log2(approximate(grown) / approximate(ratio))
            factor: Real = near(approximate(ratio) ** (-1 / degree), 1e-9) if approximate(ratio) > 0 else ONE
            if abs(degree) in (1, 2):
                factor = inverse(ratio) if degree > 0 else ratio
                factor = sqrt(factor) if abs(degree) == 2 else factor
            factors = [rounded(factor * (1 + 20 * nudge), abs(10 * nudge)) for nudge in _NUDGES]
            for k in ([factor] if isinstance(factor, fmpq) else []) + factors:
                if k > ZERO and k.height_bits() < 200:
                    yield scaled(k)
    yield from map(scaled, (fmpq(1, 16), fmpq(16)))


def rescalings(world: World, hypothesis: Expr, hidden: Sequence[str] = ()) -> Iterator[Instance]:
    """Scale each array that the hypothesis names, and then those that it depends on without naming them."""
    instance, names = world.instance, named(world.setting, hypothesis)
    labels = [k for k in (*instance.vectors, *instance.matrices, *instance.scalars, "theta_star") if k in names]
    for label in () if against_zero(hypothesis) else (*labels, *hidden):
        yield from scaled_to_equality(world, hypothesis, partial(_times, instance, label))


def onto_a_sphere(world: World, hypothesis: Expr) -> Iterator[Instance]:
    """A vector of rational length, at the scale that an equation asks for."""
    if hypothesis.op != "==" or not hypothesis.ops & {"norm2", "dot"}:
        return
    for label, vector in vectors(world.instance).items():
        if label in hypothesis.names:
            counts = world.instance.counts[axes(world.setting)[label][0]]
            for direction in (of_rational_length(vector, counts), [-ONE if x < ZERO else ONE for x in vector]):
                yield (turned := with_arrays(world.instance, {label: direction}))
                there = world_of(world.setting, turned, world.proposer)
                yield from scaled_to_equality(there, hypothesis, partial(_times, turned, label))


def extreme_values(world: World, hypothesis: Expr) -> Iterator[Instance]:
    """A function that is very large or very small away from its listed points; then one or two arrays of zeros."""
    instance, numbers = world.instance, arrays(world.instance)
    for label in (label for label in instance.functions if label in hypothesis.names):
        values = numbers[label]
        for elsewhere in (max(values), min(values), fmpq(100), fmpq(-100)):
            yield with_arrays(instance, {label: [*values[:-1], elsewhere]})
    own = [k for k in (*instance.vectors, *instance.matrices, *instance.functions) if k in hypothesis.names]
    for labels in chain(combinations(own, 1), combinations(own, 2)):
        yield rescaled(instance, dict.fromkeys(labels, ZERO))
