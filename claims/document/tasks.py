"""The three kinds of work on a link, with the check of an answer to each. The prover is imported only on demand."""

from dataclasses import dataclass, replace

from claims.audit.records import Outcome, Record, Repair, Stated
from claims.audit.verify import failures
from claims.document.question import Problem
from claims.syntax.statement import Statement


class Answer(Record, frozen=True):
    outcome: Outcome | None = None
    repair: Repair | None = None
    neighbours: tuple[Stated, ...] = ()  # the other links of the chain, with the repair

    @property
    def verifies(self) -> bool:
        proved = (each for each in self.neighbours if each.proof is not None)
        return not any(any(failures(part)) for part in (self.outcome, self.repair, *proved) if part)


@dataclass(frozen=True)
class Verdict:
    problems: tuple[Problem, ...]

    def run(self) -> Answer:
        from claims.document.judge import verdict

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
        from claims.document.judge import consequence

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
    beyond: tuple[Statement, ...]  # true links at the ends of that chain, each in a setting of its own
    theorem: Statement | None
    part: str | None  # the link itself, if the formula says that it holds with some probability
    edits: tuple[str, ...]  # the only ones to try, if there are any
    familiar: tuple[str, ...]  # the phrases of the true links around it
    most: int  # edits
    refused: tuple[str, ...] = ()  # repairs that could not be offered

    def run(self) -> Answer:
        from claims.document.judge import mending

        return mending(self)

    def is_answered_by(self, answer: Answer) -> bool:
        if answer.repair is None:
            return not answer.neighbours
        links = (self.refuted.statement, *self.before, *self.after, *self.beyond)
        mended = (answer.repair, *answer.neighbours)
        return len(links) == len(mended) and all(
            new.statement == replace(old, formula=new.formula) for old, new in zip(links, mended, strict=True)
        )


Task = Verdict | Consequence | Mending
