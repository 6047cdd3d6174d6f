"""Makes an instance small enough to check by hand. A step is kept only if the kernel still accepts it."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import cycle
from typing import NamedTuple

from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.world import World
from claims.search.edits import arrays, unsolved
from claims.search.moves import Misses
from claims.search.plan import boundaries
from claims.search.quantifiers import over_vectors
from claims.search.settle import settle
from claims.search.shrink import design, passes
from claims.search.shrink.measure import cost, entries, size
from claims.solve.floats import float_key
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement

__all__ = ["BUDGET", "PASSES", "entries", "shrink", "size"]

# Work is counted in entries, not in seconds, so that the result does not depend on the machine's load.
BUDGET = 45_000
_PER_MOVE = 16  # of the budget. Under many hypotheses, one neighbour may take hundreds of moves to meet them


class Pass(NamedTuple):
    neighbours: Callable[[Statement, Instance], Iterator[Instance]]
    needs_model: bool = False


PASSES: Mapping[str, Pass] = {
    "smaller shapes": Pass(passes.smaller_shapes),
    "merged copies": Pass(passes.merged_copies),
    "smaller counts": Pass(passes.smaller_counts),
    "normalised designs": Pass(design.normalised_designs, needs_model=True),
    "simpler arrays": Pass(passes.simpler_arrays),
    "simpler data": Pass(design.simpler_data, needs_model=True),
    "other units": Pass(passes.other_units),
    "simpler entries": Pass(passes.simpler_entries),
}


def _price(setting: Statement, instance: Instance) -> int:
    """About what it costs to judge one neighbour."""
    solves = 1 + sum(3 if each.mu is None else 0 for each in setting.own_estimators)
    solves += sum(map(over_vectors, setting.parts))
    return (
        2
        * (10 + min(entries(instance), 40 + entries(instance) // 10))
        * solves
        * (2 + len(instance.outcomes) // 3 if setting.probabilistic else 1)
    )


def _key(instance: Instance) -> Hashable:
    numbers = float_key(arrays(instance).values())
    return numbers, str((instance.counts, instance.sets, instance.groups, instance.law, instance.j))


def _settled(setting: Statement, candidate: Instance, solver: Solver, present: int, misses: Misses) -> Iterator[World]:
    """The candidate as it meets the hypotheses, and then with its scalars on their boundaries."""
    world = settle(setting, candidate, solver, misses=misses)
    if (reached := size(world.instance)) < present:
        yield world
    may_shrink = reached - sum(map(cost, world.instance.scalars.values())) < present
    if may_shrink and (boundaries(setting) or setting.probabilistic):
        tight = settle(setting, world.instance, solver, tight=True, misses=misses)
        if tight.instance.scalars != world.instance.scalars and size(tight.instance) < present:
            yield tight


def shrink(
    setting: Statement, instance: Instance, accept: Callable[[World], World | None], budget: int = BUDGET
) -> Instance:
    """The smallest neighbour, with its evidence, for which `accept` gives a world."""
    solver, idle, tried, misses = Solver(), 0, set(), Misses()
    most_moves = budget // _PER_MOVE
    usable = [each.neighbours for each in PASSES.values() if setting.uses_model or not each.needs_model]
    for neighbours in cycle(usable):
        present, idle = size(instance), idle + 1
        if idle > len(usable):
            break
        price, bare = _price(setting, instance), unsolved(setting, instance)
        # A neighbour's minimisers may be half as long, and a move to meet the hypotheses may save a little more.
        most = (present + size(bare)) // 2 + 4
        for candidate in neighbours(setting, bare):
            promising = size(candidate) < most and (key := _key(candidate)) not in tried
            if (budget := budget - (price if promising else price // 8)) < 0 or misses.offered > most_moves:
                return instance
            if promising:
                tried.add(key)
                worlds = filter(None, map(accept, _settled(setting, candidate, solver, present, misses)))
                if smaller := next((each for each in (w.evidence() for w in worlds) if size(each) < present), None):
                    instance, idle = smaller, 0
                    break
    return instance
