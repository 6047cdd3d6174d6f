"""Small exact instances of a question. They choose the premises of a link, and sift its repairs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random

from claims.audit.deciding.schedule import Search, Work, attempted
from claims.core.errors import BadInput
from claims.core.terms import Expr, connected
from claims.document.follow.tasks import Question
from claims.kernel.evaluate.truth import FALSE, TRUE
from claims.kernel.evaluate.world import World
from claims.search.small import extended, small_worlds
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement

SEED = 0
DRAWS, FUTILE, WITNESSES = 40, 10, 3  # instances for one set of premises; if none is admissible; false ones to stop at
MOST_CHOSEN = 7
GLANCE = 0.3  # rounds of the guided search


def _unknowns(term: Expr) -> frozenset[object]:
    return term.names.union(node for node in term.walk() if node.op == "apply") if "apply" in term.ops else term.names


class Trials:
    """Every instance gives a value to the names of all the premises, whichever of them it is made to meet."""

    def __init__(self, question: Question, others: Sequence[Expr] = ()) -> None:
        self.question, statement = question, question.statement
        self.terms = {source: statement.read(source) for source in question.offered}
        self.wide, self.known = statement, _unknowns(statement.conclusion)
        for term in (*self.terms.values(), *others):
            if not _unknowns(term) <= self.known:
                with suppress(BadInput):  # past a limit, the premise is offered to the prover alone
                    self.wide = statement.concluding(connected("and", [self.wide.conclusion, term]))
                    self.known |= _unknowns(term)
        self.chosen: tuple[str, ...] = ()
        self.unmet = [source for source, term in self.terms.items() if not self.covers(term)]
        self.drawn: dict[tuple[str, ...], tuple[list[World], Iterator[World]]] = {}

    def covers(self, term: Expr) -> bool:
        return _unknowns(term) <= self.known

    def statement(self, *more: str) -> Statement:
        return self.question.assuming(*self.question.defined, *self.chosen, *more)

    def worlds(self, premises: tuple[str, ...]) -> Iterator[World]:
        """Those that meet the premises. They are drawn only as they are asked for."""
        if premises not in self.drawn:
            assume = self.question.assuming(*self.question.defined, *premises).assume
            self.drawn[premises] = [], small_worlds(replace(self.wide, assume=assume).setting, SEED, DRAWS)
        kept, fresh = self.drawn[premises]
        yield from list(kept)
        for count, world in enumerate(fresh):
            if world.admissible:
                kept.append(world)
                yield world
            elif count >= FUTILE and not kept:
                self.drawn[premises] = kept, iter(())
                return

    def breaking(self, goal: Expr) -> list[World]:
        found = []
        for world in self.worlds(self.chosen):
            if world.truth(goal) is FALSE:
                found.append(world)
                if len(found) == WITNESSES:
                    break
        return found

    def counterexample(self, goal: Expr, is_thorough: bool = False) -> World | None:
        """Adds premises until the goal is false on no instance, or is false on one that meets them all.

        Each time it takes the one that excludes the most counterexamples, and among those the likeliest.
        """
        while broken := self.breaking(goal) or (self._searched(goal) if is_thorough else []):
            rest = [source for source in self.terms if source not in (*self.chosen, *self.unmet)]
            fails = {source: [w for w in broken if w.truth(self.terms[source]) is not TRUE] for source in rest}
            if meets_all := [w for w in broken if not any(w in failed for failed in fails.values())]:
                return meets_all[0]
            if len(self.chosen) == MOST_CHOSEN:
                self.unmet += [source for source in rest if broken[0] in fails[source]]
                return broken[0]
            best = max(rest, key=lambda source: len(fails[source]))
            if next(self.worlds((*self.chosen, best)), None):
                self.chosen += (best,)
            else:
                self.unmet.append(best)
        return None

    def met_by(self, world: World) -> tuple[str, ...]:
        return tuple(source for source, term in self.terms.items() if self.covers(term) and world.truth(term) is TRUE)

    def _searched(self, goal: Expr) -> list[World]:
        """Counterexamples that the small instances miss, from the guided search."""
        with suppress(BadInput):
            narrow = self.statement().concluding(goal)
            if found := attempted(Work(narrow), [Search(SEED + 1, GLANCE)]).tally.counterexamples:
                wide = replace(self.wide, assume=narrow.assume).setting
                worlds = (World(wide, extended(wide, found[0], Random(k)), Solver()) for k in range(WITNESSES))
                return [world for world in worlds if world.admissible and world.truth(goal) is FALSE]
        return []
