"""A schedule is a list of attempts on a statement, each with a budget in steps. It ends once one settles it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

from claims.prove.proof import Earlier, Effort, Proof, prove
from claims.search.refute import refute
from claims.search.tally import Tally
from claims.syntax.statement import Statement


@dataclass
class Work:
    """What is known of a statement so far."""

    statement: Statement
    tally: Tally = field(default_factory=Tally)
    earlier: Earlier = ()  # claims that a proof may use
    proof: Proof | None = None
    is_futile: bool = False  # no further attempt can settle it


class Attempt(Protocol):
    def run(self, work: Work) -> None: ...


@dataclass(frozen=True)
class Prove:
    effort: Effort

    def run(self, work: Work) -> None:
        work.proof = prove(work.statement, work.earlier, self.effort)


@dataclass(frozen=True)
class Search:
    seed: int
    rounds: float
    lead: str = ""  # the stage to start each round with

    def run(self, work: Work) -> None:
        """With nothing tallied yet, the tiny problems come first."""
        so_far = work.tally if work.tally.counts else None
        work.tally = refute(work.statement, self.seed, self.rounds, so_far, self.lead)


def attempted(work: Work, schedule: Iterable[Attempt]) -> Work:
    for attempt in schedule:
        if work.proof or work.tally.counterexamples or work.is_futile:
            break
        attempt.run(work)
    return work
