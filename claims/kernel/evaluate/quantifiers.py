"""The truth of `all` and `any`. Indices and sets are run through.

A statement about all vectors fails at a point, or holds by a proof: on one instance it is a statement about a few
numbers, the coordinates, and the proof checker takes that like any other claim.
"""

from collections.abc import Iterator
from contextlib import suppress

from claims.core.errors import BadInput
from claims.core.terms import Expr, listed, logic
from claims.kernel.evaluate.algebra.matrices import Rationals
from claims.kernel.evaluate.expansion import Expansion
from claims.kernel.evaluate.scope import Scope
from claims.kernel.evaluate.truth import FALSE, TRUE, UNDECIDED, Truth, connective, negation
from claims.kernel.numbers import Undefined
from claims.kernel.proof.certificate import Certificate
from claims.kernel.proof.checker import NO_LEMMAS, check
from claims.kernel.proof.definedness import holds
from claims.kernel.proof.goal import Goal
from claims.kernel.proof.normal.polynomial import TooLarge


def truth(world: Scope, loop: Expr) -> Truth:
    decisive = FALSE if loop.op == "all" else TRUE
    if not loop.index.is_vector:
        return connective(map(world.truth, world.bodies(loop)), decisive)
    if any(_decides(world, loop, point, decisive) for point in world.instance.points):
        return decisive
    try:
        expansion = Expansion(world)
        expanded = expansion.statement(holds(loop if loop.op == "all" else logic("not", loop)))
    except (Undefined, BadInput):
        return UNDECIDED
    goal = Goal((), expanded, tuple((x.label, x.sort) for x in expansion.unknowns))
    coordinates = expansion.unknowns[: len(world.instance.all_counts[loop.index.length])]
    if world.proposer and (point := world.proposer.point(goal, coordinates)) and _decides(world, loop, point, decisive):
        return decisive
    for proof in _proofs(world, goal):
        with suppress(BadInput, TooLarge):  # it may be the proof of another statement
            check(goal, proof, NO_LEMMAS)
            world.proofs += [proof] * (proof not in world.proofs)
            return negation(decisive)
    return UNDECIDED


def _decides(world: Scope, loop: Expr, point: Rationals, decisive: Truth) -> bool:
    if len(point) != len(world.instance.all_counts[loop.index.length]):
        return False
    decided = world.truth(loop.body_at(listed(point, loop.index.sort))) is decisive
    world.points += [point] * (decided and point not in world.points)
    return decided


def _proofs(world: Scope, goal: Goal) -> Iterator[Certificate[Expr]]:
    yield from world.instance.proofs
    if world.proposer and (proposed := world.proposer.proof(goal)):
        yield proposed
