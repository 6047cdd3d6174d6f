"""Weighs the two explanations of a false link: a typical slip, and a hypothesis that was not read.

A slip is shown by one edit that is proved from few premises. Any weakening would do that, so an edit that only weakens
an inequality must also be tight: most of it must be needed.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from claims.audit.deciding.evidence import refutation
from claims.audit.records import Outcome
from claims.core.errors import BadInput
from claims.core.terms import COMPARISONS, Expr, constant, logic, sides
from claims.document.follow.judge import BRIEF, first_proof, proved
from claims.document.follow.tasks import Answer, Candidate, Mend, Question
from claims.document.follow.trials import GLANCE, SEED, Trials
from claims.kernel.evaluate.truth import FALSE, TRUE
from claims.kernel.evaluate.world import World
from claims.prove.proof import prove
from claims.search.refute import refute, smallest
from claims.syntax.statement import Statement

MOST_TRIED, MOST_PROOFS = 12, 2  # edits that get the search, and that get the prover
SHORT = 16  # nodes. A longer link may well repeat a side, as a step of a chain does
AGREEMENTS = 6  # instances that break an equation and meet its repair, if that has no proof


def _slack(claim: Expr) -> Expr | None:
    """How much room an inequality has, or the difference of the sides of an equation."""
    pair = sides(claim) or (claim.args if claim.op == "==" and claim.args[0].is_number else None)
    return pair[1] - pair[0] if pair else None


def _depends_on(goal: Expr, atoms: tuple[str, ...], worlds: list[World]) -> bool:
    """Whether the value of an atom may matter. It does not if the atom cancels."""
    if not goal.names & {*atoms}:
        return False
    if (slack := _slack(goal)) is None:
        return True
    nodes = (node for node in goal.walk() if (node.args[0] if node.op == "apply" else node).label in atoms)
    values = [
        node for node in nodes if node.names <= goal.names and (node.is_number or node.is_vector or node.is_matrix)
    ]
    others = [slack.replace({node: k * node}) for node in dict.fromkeys(values) for k in (2, -1)]
    return not values or any(w.truth(logic("==", slack, other)) is not TRUE for w in worlds for other in others)


def _without_constant(term: Expr) -> Expr:
    rest = [arg for arg in term.args if constant(arg) is None]
    return _without_constant(rest[0]) if term.op in ("*", "/") and len(rest) == 1 else term


def _says_nothing(old: Expr, new: Expr, worlds: list[World]) -> bool:
    """Whether the edit makes the sides one term, takes a term from itself, or leaves a matter of signs alone."""
    if new.op not in COMPARISONS:
        return False
    if any(node.op == "-" and node.args[0] is node.args[1] for node in {*new.walk()} - {*old.walk()}):
        return True
    before, after = (len({_without_constant(side) for side in each.args}) for each in (old, new))
    if after == 1 and (before == 2 or new.args[0] is new.args[1]) and new.nodes < SHORT:
        return True
    pair, was = sides(new), sides(old)
    if pair is None or was is None:
        return False
    if all(w.truth(logic("==", *pair)) is TRUE for w in worlds) and new.nodes < SHORT:
        return True
    signs = logic("and", logic("<=", pair[0], 0), logic(">=", pair[1], 0))
    return not any(constant(side) == 0 for side in pair) and all(w.truth(signs) is TRUE for w in worlds)


def _is_tight(old: Expr, new: Expr, setting: Statement, worlds: list[World]) -> bool:
    before, after = _slack(old), _slack(new)
    if before is None or after is None or new.op == "==":
        return True
    is_turned = sides(old) == (sides(new) or ())[::-1]
    if not is_turned and any(w.truth(logic(">", before, after)) is TRUE for w in worlds):
        return True  # it is no mere weakening
    partly = (
        logic(">=", 3 * after + before, 0)
        if not is_turned
        else logic("or", logic(">", after, 0), logic("==", new.args[0], 0))
    )
    if any(w.truth(partly) is FALSE for w in worlds):
        return True
    return bool(refute(setting.concluding(partly), SEED, GLANCE).counterexamples)


class _Sifter:
    def __init__(self, task: Mend) -> None:
        self.task, self.question, self.read = task, task.question, task.question.statement.read
        self.goal = task.question.statement.conclusion
        self.candidates = {}
        for candidate in task.candidates:
            with suppress(BadInput):
                self.candidates[candidate] = self.read(candidate.formula)
        shared = {source for each in task.candidates for source, _ in each.neighbours}
        self.trials = Trials(task.question, [*self.candidates.values(), *map(self.read, sorted(shared))])

    def _effect(self, candidate: Candidate, worlds: list[World]) -> int:
        """How many more links of the chain are false with the edit, apart from this one."""

        def is_false(source: str) -> bool:
            term = self.read(source)
            return self.trials.covers(term) and any(w.truth(term) is FALSE for w in worlds)

        return sum(is_false(new) - is_false(old) for old, new in candidate.neighbours)

    def survivors(self, broken: World) -> Iterator[tuple[Candidate, Expr]]:
        """The edits that hold on every instance, those that do the chain most good first."""
        trials = self.trials
        worlds = [broken, *trials.worlds(trials.chosen)]
        stated = [trials.terms[source] for source in trials.met_by(broken)]
        worlds = [w for w in worlds if all(w.truth(term) is TRUE for term in stated)]
        holding = [
            (candidate, new)
            for candidate, new in self.candidates.items()
            if trials.covers(new) and broken.truth(new) is TRUE and all(w.truth(new) is not FALSE for w in worlds)
        ]
        effects = {candidate: self._effect(candidate, worlds) for candidate, _ in holding}
        return iter(sorted((each for each in holding if effects[each[0]] <= 0), key=lambda each: effects[each[0]]))

    def repair(self, broken: World) -> Outcome | None:
        proofs, tested = 0, None
        killers: list[World] = []  # what breaks one edit tends to break the next
        fresh = (each for each in self.survivors(broken) if all(w.truth(each[1]) is not FALSE for w in killers))
        for candidate, new in islice(fresh, MOST_TRIED):
            trials = self.trials
            trials.question, trials.chosen = self.question.about(candidate.formula), ()
            killer = trials.counterexample(new)
            if not killer and _says_nothing(self.goal, new, list(trials.worlds(trials.chosen))):
                continue
            if killer := killer or trials.counterexample(new, is_thorough=True):
                killers.append(killer)
                continue
            worlds = list(trials.worlds(trials.chosen))
            agreeing = [w for w in worlds if w.truth(self.goal) is FALSE and w.truth(new) is TRUE]
            if not _is_tight(self.goal, new, trials.statement(), worlds):
                continue
            outcome = first_proof(trials, is_thorough=False) or (
                None if proofs else first_proof(trials, is_thorough=True)
            )
            used = [source for source in outcome.assume if source in self.question.stated] if outcome else []
            is_restated = any(self.read(source) is new for source in used)
            if outcome and len(used) <= self.task.most and not is_restated:
                return outcome
            if not outcome and "==" in new.ops and sides(new) is None and len(agreeing) >= AGREEMENTS:
                tested = tested or Outcome.of(trials.statement(), verdict="unrefuted")
            if (proofs := proofs + 1) == MOST_PROOFS:
                break
        return tested


def _rival(task: Mend, premises: tuple[str, ...]) -> tuple[str | None, bool]:
    """A rival hypothesis under which no counterexample is found, and whether the link is proved under it."""
    possible = None
    for rival in (*task.rivals, *task.hints):
        question = Question(task.question.assuming(rival), premises, (), task.question.defined)
        trials = Trials(question)
        if not next(trials.worlds(()), None) or trials.counterexample(question.statement.conclusion, is_thorough=True):
            continue
        if rival in task.rivals and proved(question, trials.chosen, BRIEF):
            return rival, True
        possible = possible or rival
    return possible, False


def mend(task: Mend) -> Answer:
    sifter, question = _Sifter(task), task.question
    trials, goal = sifter.trials, sifter.goal
    broken = trials.counterexample(goal, is_thorough=True)
    if broken is None or _depends_on(goal, task.atoms, [broken, *islice(trials.worlds(trials.chosen), 8)]):
        return Answer(is_false=True)
    met, unmet = trials.met_by(broken), tuple(trials.unmet)
    needed = tuple(dict.fromkeys((*trials.chosen, *(each for each in met if sifter.read(each).names <= goal.names))))
    is_absurd = all(w.truth(goal) is FALSE for w in trials.worlds(())) and bool(
        prove(question.statement.concluding(logic("not", goal)), (), BRIEF)
    )
    repair = sifter.repair(broken)
    if not (repair or is_absurd or task.is_asserted):
        return Answer(is_false=True)
    statement = question.assuming(*question.defined, *needed)
    if not (tally := refute(statement, SEED, GLANCE)).counterexamples:
        statement = replace(trials.wide, formula=statement.formula, assume=statement.assume)
        tally.counterexamples = [broken.evidence()]
    outcome = refutation(
        statement, tally.counterexamples[0] if statement.own_estimators else smallest(statement, tally, SEED)
    )
    rival, is_excused = _rival(task, met) if not is_absurd else (None, False)
    return Answer(outcome, True, unmet, repair, is_absurd, rival, is_excused)
