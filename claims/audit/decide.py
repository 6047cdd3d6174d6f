"""The verdict on one statement."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from claims.audit.budget import Budget
from claims.audit.evidence import describe, refutation
from claims.kernel.errors import InternalError
from claims.kernel.evaluate import World
from claims.kernel.terms import logic
from claims.prove.proof import Proof, contradicts_itself, missing_conditions, prove
from claims.search.margin import examine
from claims.search.refute import search, smallest
from claims.search.survey import survey
from claims.search.tally import Tally
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement

PROVED_SHARE = 0.15  # of the rounds: a proved claim is searched too, as a check on the prover


@dataclass(frozen=True)
class Decision:
    statement: Statement
    budget: Budget
    verdict: str
    tally: Tally
    proof: Proof | None

    def record(self, brief: bool = False) -> dict[str, Any]:
        """The verdict with its evidence, as JSON."""
        statement, tally = self.statement, self.tally
        record = statement.to_json() | {"verdict": self.verdict}
        if self.verdict == "refuted":
            record |= refutation(statement, smallest(statement, tally, self.budget.seed))
        elif self.verdict == "vacuous":
            record["contradiction"] = contradicts_itself(statement)
        elif self.verdict == "unrefuted":
            record["missing"] = missing_conditions(statement)
        if brief:
            return record
        if self.verdict == "proved" and self.proof:
            record["facts"] = list(self.proof.facts)
        if self.verdict != "refuted" and tally.closest:
            world = World(statement, tally.closest[0][1], Solver())
            record["closest"] = describe(statement, world) | {"instance": world.evidence().to_json(statement)}
        keys = ("valid", "holds", "fails", "undecided", "undefined", "excluded", "searched")
        return record | {"cases": {key: tally.counts[key] for key in keys} | {"regimes": tally.regimes()}}


def _construct_a_case(statement: Statement, tally: Tally, budget: Budget) -> None:
    """Any decided case refutes "the conclusion and its negation", so the search for counterexamples finds one."""
    absurd = statement.concluding(logic("and", statement.conclusion, logic("not", statement.conclusion)))
    found = Tally(invalid=tally.invalid)
    search(absurd, found, budget.seed, budget.rounds)
    for instance in found.counterexamples[:1] or [instance for _, instance in found.closest[:1]]:
        tally.add(examine(statement, World(statement, instance, Solver())), (("design", "constructed"),))


def decide(
    statement: Statement, budget: Budget, tally: Tally | None = None, earlier: Sequence[tuple[str, Statement]] = ()
) -> Decision:
    """`tally` is the statement's survey, if it has been made; `earlier` are proved claims that a proof may use."""
    tally = tally or survey([statement], budget.seed, budget.examples)[statement]
    if not tally.counts["valid"] and not contradicts_itself(statement):
        _construct_a_case(statement, tally, budget)
    if not tally.counts["valid"]:
        return Decision(statement, budget, "vacuous", tally, None)
    proof = prove(statement, earlier)
    search(statement, tally, budget.seed, budget.rounds * (PROVED_SHARE if proof or "some" in statement.ops else 1))
    if proof and tally.counterexamples:
        found = tally.counterexamples[0].to_json(statement)
        raise InternalError(f"{statement.to_json()} is both proved, from {proof.facts}, and refuted, by {found}")
    verdict = "refuted" if tally.counterexamples else "proved" if proof else "unrefuted"
    return Decision(statement, budget, verdict, tally, proof)
