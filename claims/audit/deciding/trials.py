"""The instances on which an edit is tried before any time is spent on its proof."""

from collections.abc import Sequence
from itertools import product
from random import Random

from flint import fmpq

from claims.core.terms import Expr, logic
from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.truth import FALSE, UNDEFINED
from claims.kernel.evaluate.world import World
from claims.search.edits import in_other_units
from claims.search.margin import event_slope, margin
from claims.search.refute import guided, refute
from claims.search.settle import settle
from claims.search.small import extended, small_worlds
from claims.search.stages.repeats import stretches
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement

STRETCHES = 12


class Trials:
    """The counterexamples, the same in other units and with many more rows or columns, and small instances."""

    def __init__(
        self, statement: Statement, lines: Sequence[Expr], counterexamples: Sequence[Instance], seed: int
    ) -> None:
        self.statement, self.seed = statement, seed
        self.searched: set[Expr] = set()
        # The neighbours are tested on the same instances, which must give a value to their free names too.
        settings = dict.fromkeys(statement.concluding(line).setting.conclusion for line in lines)
        self.setting = statement.concluding(logic("and", *settings) if len(settings) > 1 else lines[0]).setting
        worlds = [self._world(instance) for instance in counterexamples[:4]]
        for a, b in product((fmpq(1), fmpq(1000), fmpq(1, 1000)), repeat=2):
            for instance in [world.instance for world in worlds[: len(counterexamples[:1])]]:
                worlds.append(settle(self.setting, in_other_units(self.setting, instance, a, b), Solver(), tight=True))
        worlds += stretches(self.setting, [world.instance for world in worlds[:1]], STRETCHES, Random(seed))
        if statement.probabilistic:
            worlds += (self._world(world.instance) for world in guided(statement, seed, 0.5))
        worlds += small_worlds(self.setting, seed)
        self.worlds = [world for world in worlds if world.admissible]
        self.reference = self.worlds[:1] + self.worlds[-30:]
        self.undefined = {world for world in self.worlds if world.truth(statement.conclusion) is UNDEFINED}

    def _world(self, instance: Instance) -> World:
        return World(self.setting, extended(self.setting, instance, Random(self.seed)), Solver())

    def passed_by(self, conclusion: Expr) -> bool:
        for k, world in enumerate(self.worlds):
            truth = world.truth(conclusion)
            if truth is FALSE or (truth is UNDEFINED and world not in self.undefined):
                self.worlds.insert(0, self.worlds.pop(k))  # what broke one edit tends to break the next
                return False
        return True

    def survived_by(self, conclusion: Expr) -> bool:
        """Whether a short search finds no counterexample. One that it finds is kept for the edits to come."""
        if conclusion not in self.searched:
            self.searched.add(conclusion)
            found = refute(self.statement.concluding(conclusion), self.seed + 1, rounds=0.3).counterexamples
            self.worlds[:0] = map(self._world, found[:1])
        return self.passed_by(conclusion)

    def slack(self, conclusion: Expr) -> float:
        slope = event_slope if self.statement.probabilistic else margin
        return -sum(slope(world, conclusion) for world in self.reference)

    def always(self, condition: Expr) -> bool:
        return all(world.truth(condition) is not FALSE for world in self.worlds)
