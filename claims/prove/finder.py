"""Looks for a proof level by level. z3 says which instances suffice, and their side goals are proved in turn."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from claims.core.terms import Expr, conjuncts
from claims.kernel.proof.certificate import Certificate
from claims.kernel.proof.checker import HYPOTHESIS, Library
from claims.kernel.proof.definedness import holds
from claims.kernel.proof.normal.formulas import Literal
from claims.kernel.proof.normal.polynomial import TooLarge
from claims.prove import rules
from claims.prove.find import relevance
from claims.prove.find.given import STEP, Given, Result
from claims.prove.find.theory import Context, Theory
from claims.prove.present import writing
from claims.prove.rules.patterns import FOR_PAIRS
from claims.syntax.certificates import NamedGoal

_LONG = 4  # terms


@dataclass(frozen=True)
class Effort:
    levels: int  # 0 is arithmetic alone, with the definitions of the functions of numbers
    debts: int  # how many statements it may try to prove on the way


BARE, QUICK, FULL = Effort(0, 0), Effort(3, 6), Effort(rules.LEVELS, 16)


def _enough(theory: Theory, offered: Sequence[Given]) -> tuple[Given, ...] | None:
    formulas = [theory.denial, *(given.formula for given in offered)]
    places = relevance.contradiction(formulas, strength=1 + theory.level // 3)
    return None if places is None else tuple(offered[k - 1] for k in places if k)


def _is_unwieldy(given: Given) -> bool:
    """z3 likes such an instance as well as any, but multipliers for it are hard to find and to read."""
    is_long = isinstance(given.formula, Literal) and len(given.formula.polynomial.terms) > _LONG
    return is_long and given.fact in FOR_PAIRS


class Finder:
    def __init__(self, goal: NamedGoal, library: Library, effort: Effort) -> None:
        self.goal, self.library, self.effort = goal, library, effort
        self.context = Context(goal, library)
        self.results: dict[Expr, Result | None] = {}  # in the order in which they were settled
        self.steps: list[Expr] = []  # the hints that were proved
        self.debts = effort.debts

    def _theory(self, target: Expr, defined: bool) -> Theory:
        theory, normal = Theory(self.context, target, defined), self.goal.normal
        for number, hypothesis in enumerate(self.goal.hypotheses, 1):
            for part in conjuncts(holds(hypothesis)):
                theory.assume(Given(normal.formula(part), part, fact=HYPOTHESIS, number=number))
        for step in self.steps:
            theory.assume(Given(normal.formula(step), step, fact=STEP))
        return theory

    def cores(
        self, target: Expr, levels: int, defined: bool = False, nested: bool = False
    ) -> Iterator[tuple[Given, ...]]:
        """At most one for each level. A `nested` statement is itself a debt, and may run into no new one."""
        theory, asked = self._theory(target, defined), -1
        for level in range(max(levels, 1)):
            if levels:
                rules.grow(theory, level)
            else:
                rules.define(theory)
            if len(theory.givens) > asked and (core := self._core(theory, nested)) is not None:
                yield core
            if theory.is_full:
                return
            asked = len(theory.givens)

    def _core(self, theory: Theory, nested: bool) -> tuple[Given, ...] | None:
        while True:
            offered = [x for x in theory.givens.values() if not x.side_goal or self._may_pay(x.side_goal, nested)]
            offered.sort(key=self._reluctance)
            if (core := _enough(theory, offered)) is None:
                return None
            if any(map(_is_unwieldy, core)):
                without_roots = [given for given in offered if given.fact != "Cauchy-Schwarz"]
                shorter = [given for given in offered if not _is_unwieldy(given)]
                core = _enough(theory, without_roots) or _enough(theory, shorter) or core
            if all(self._pay(given.side_goal) for given in core if given.side_goal):
                return core

    def _reluctance(self, given: Given) -> tuple[bool, bool, bool]:
        return (
            bool(given.side_goal and given.side_goal not in self.results),
            given.fact != STEP,
            given.fact != HYPOTHESIS,
        )

    def _may_pay(self, debt: Expr, nested: bool) -> bool:
        return self.results[debt] is not None if debt in self.results else self.debts > 0 and not nested

    def _pay(self, debt: Expr) -> bool:
        if debt not in self.results:
            self.debts -= 1
            self.establish(debt, min(self.effort.levels, 3), nested=True)
        return self.results[debt] is not None

    def establish(self, statement: Expr, levels: int, title: str = "", nested: bool = False) -> bool:
        if self.results.get(statement) is None:
            self.results[statement] = None
            core = next(self.cores(statement, levels, nested=nested), None)
            del self.results[statement]  # so that it comes after what it rests on
            self.results[statement] = None if core is None else Result(statement, core, title)
        return self.results[statement] is not None

    def hint(self, statement: Expr, title: str = "") -> bool:
        """Prove a statement if possible, and offer it from then on."""
        with suppress(TooLarge):
            if self.establish(statement, self.effort.levels, title):
                self.steps.append(statement)
                # What failed without this step may be tried again.
                self.results = {proved: result for proved, result in self.results.items() if result}
                self.debts = self.effort.debts
        return statement in self.steps

    def certificates(self, claim: str, levels: int) -> Iterator[Certificate[str]]:
        """Candidates for the kernel. `claim` is the conclusion as text."""
        for core in self.cores(self.goal.conclusion, levels, defined=True):
            yield from writing.certificates(self.context, core, self.results, claim, self.library)
