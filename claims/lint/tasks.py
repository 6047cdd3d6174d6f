"""The three kinds of work on a link, with the check of an answer to each. The prover is imported only on demand."""

from dataclasses import dataclass, replace

from claims.audit.records import Outcome, Record, Repair
from claims.audit.verify import failures
from claims.lint.question import Problem
from claims.syntax.statement import Statement


class Answer(Record, frozen=True):
    outcome: Outcome | None = None
    repair: Repair | None = None
    lines: tuple[str, ...] = ()  # the chain, with the repair

    @property
    def verifies(self) -> bool:
        return not any(any(failures(part)) for part in (self.outcome, self.repair) if part)


@dataclass(frozen=True)
class Verdict:
    problems: tuple[Problem, ...]

    def run(self) -> Answer:
        from claims.lint.judge import verdict

        return verdict(self.problems)

    def problem_of(self, outcome: Outcome) -> Problem | None:
        """The one that the outcome is about, under any further hypotheses. The status follows from which those are."""
        return next((each for each in self.problems if each.assuming(*outcome.assume) == outcome.statement), None)

    def is_answered_by(self, answer: Answer) -> bool:
        if answer.outcome is None or (problem := self.problem_of(answer.outcome)) is None:
            return False
        if answer.outcome.verdict != "proved":
            return problem is self.problems[-1]
        # Anything has a proof from hypotheses of its own choice.
        meant = problem.assuming(*problem.meant)
        if not (others := {*answer.outcome.assume} - {*meant.assume}):
            return True
        from claims.prove.proof import missing_conditions

        return others <= {*missing_conditions(meant)}


@dataclass(frozen=True)
class Consequence:
    statements: tuple[Statement, ...]  # the link, each time with one earlier link assumed

    def run(self) -> Answer:
        from claims.lint.judge import consequence

        return consequence(self)

    def is_answered_by(self, answer: Answer) -> bool:
        return answer.outcome is None or (
            answer.outcome.verdict == "proved" and answer.outcome.statement in self.statements
        )


@dataclass(frozen=True)
class Mending:
    refuted: Outcome
    before: tuple[Statement, ...]
    after: tuple[Statement, ...]
    theorem: Statement | None
    part: str | None  # the link itself, if the formula says that it holds with some probability
    edits: tuple[str, ...]  # the only ones to try, if there are any

    def run(self) -> Answer:
        from claims.lint.judge import mending

        return mending(self)

    def is_answered_by(self, answer: Answer) -> bool:
        if answer.repair is None:
            return not answer.lines
        whole = len(answer.lines) == len(self.before) + 1 + len(self.after)
        same = answer.repair.statement == replace(self.refuted.statement, formula=answer.repair.formula)
        return whole and same and answer.lines[len(self.before)] == answer.repair.formula


Task = Verdict | Consequence | Mending
