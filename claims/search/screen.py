"""Judges the instances of a search. A statement about all vectors is certified only where that would matter."""

from contextlib import suppress
from dataclasses import dataclass

from claims.kernel.evaluate.algebra.matrices import Rationals
from claims.kernel.evaluate.truth import FALSE, UNDEFINED
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import Undefined
from claims.search.margin import INVALID, Case, examine, margin
from claims.search.quantifiers import consequences, opened, over_vectors, seems_to_meet_all
from claims.search.settle import settle
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement

_ATTEMPTS = 3  # on one instance, each with the vectors at which those before it failed
_PROOF = 4  # what a proof costs, if to find a vector at which a hypothesis fails costs 1


@dataclass
class Screen:
    statement: Statement
    needs_witness: bool = False  # certify until one case is valid, although its conclusion holds
    budget: int = 100  # what is left for certifying

    def __call__(self, world: World) -> Case:
        """A case that is not certified counts as outside the hypotheses, but keeps its margin."""
        statement = self.statement
        if not any(map(over_vectors, statement.parts)):
            return examine(statement, world)
        points: list[Rationals] = []
        for _ in range(_ATTEMPTS):
            if not (world.in_setting and seems_to_meet_all(world, points)):
                break
            if not (self.budget > 0 and self._matters(world)):
                return Case(world, None, margin(world, statement.conclusion))
            self.budget -= 1
            if (case := examine(statement, world)).truth is not None or not world.points:
                self.budget -= _PROOF
                self.needs_witness &= not case.valid
                return case
            points += world.points
            world = settle(world.setting, world.instance, Solver(), points=points)
        return Case(world, None, INVALID)

    def _matters(self, world: World) -> bool:
        conclusion, worlds = self.statement.conclusion, [world]
        if over_vectors(conclusion) and opened(self.statement) == self.statement:
            return True  # it says that some vector exists, and no probe shows that none does
        with suppress(Undefined):
            worlds += world.alternatives if self.statement.varies(conclusion) else []
            truths = {each.truth(part) for each in worlds for part in consequences(each, conclusion)}
            return FALSE in truths or (self.needs_witness and UNDEFINED not in truths)
        return False
