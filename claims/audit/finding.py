"""Everything that the audit has to say about one claim, as a JSON record."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from claims.audit.bound import opened
from claims.audit.budget import Budget
from claims.audit.claim import Entry
from claims.audit.decide import Decision, decide
from claims.audit.evidence import refutation
from claims.audit.repair import repairs
from claims.audit.scaling import mismatches
from claims.audit.sharpen import sharpen
from claims.audit.verify import objection
from claims.kernel.errors import BadInput
from claims.kernel.instance import read_instance
from claims.kernel.vocabulary import MINIMISERS
from claims.prove.proof import prove
from claims.search.tally import Tally
from claims.solve.floats import exact
from claims.syntax.statement import Statement

NORMALISED = ("col_min == 1", "col_max == 1")


def _proved_lemmas(entry: Entry) -> list[tuple[str, Statement]]:
    return [(used.id, used.statement) for used in entry.uses if prove(used.statement, _proved_lemmas(used))]


def _normalised(statement: Statement, counterexample: Any, budget: Budget) -> dict[str, Any]:
    """The verdict when every column has norm sqrt(n), so that nobody can blame the scaling."""
    narrowed = replace(statement, assume=(*statement.assume, *NORMALISED))
    if objection(narrowed, counterexample) is None:
        return (
            narrowed.to_json() | {"verdict": "refuted"} | refutation(narrowed, read_instance(counterexample, narrowed))
        )
    return decide(narrowed, budget.light()).record(brief=True)


def _about_refuted(decision: Decision, record: dict[str, Any]) -> dict[str, Any]:
    return {
        "normalised": _normalised(decision.statement, record["counterexample"], decision.budget),
        "scaling": mismatches(decision.statement),
        "repairs": repairs(decision),
    }


def _without_each_hypothesis(statement: Statement, budget: Budget) -> list[dict[str, Any]]:
    records = []
    for k, dropped in enumerate(statement.assume):
        weaker = replace(statement, assume=statement.assume[:k] + statement.assume[k + 1 :])
        records.append({"dropped": dropped} | decide(weaker, budget.light()).record(brief=True))
    return records


def _about_theorem(entry: Entry, budget: Budget) -> dict[str, Any]:
    statement, found = entry.statement, {}
    if (statement.names & MINIMISERS or statement.probabilistic) and (pair := opened(statement)):
        with suppress(BadInput):  # the constant found in a bound need not be one that has a best value
            best = sharpen(pair[0], budget.light() if statement.probabilistic else budget, exact(pair[1]))
            del best["instance"]  # it stands in the evidence
            found["constant"] = {"formula": pair[0].formula, "stated": str(pair[1])} | best
    return found | ({} if entry.variant_of else {"without": _without_each_hypothesis(statement, budget)})


def finding(entry: Entry, budget: Budget, tally: Tally | None = None, detail: int = 0) -> dict[str, Any]:
    """`detail` 0 gives the verdict and its evidence. 1 adds repairs and lam == 0, and 2 constants and hypotheses."""
    statement = entry.statement
    decision = decide(statement, budget, tally, _proved_lemmas(entry))
    about = {key: value for key, value in vars(entry).items() if value and key not in ("statement", "uses", "added")}
    lists = {"uses": [used.id for used in entry.uses], "added": list(entry.added)}
    record = about | {key: value for key, value in lists.items() if value} | decision.record()
    if detail and decision.verdict == "refuted" and not entry.existence:
        record |= _about_refuted(decision, record)
    concerns_lam = statement.names & {"lam", *MINIMISERS} and "lam" not in statement.definitions
    if detail and decision.verdict in ("proved", "unrefuted") and concerns_lam and not entry.existence:
        record["at_zero_penalty"] = decide(replace(statement, zero_penalty=True), budget.light()).record(brief=True)
    if detail > 1 and decision.verdict == "proved" and entry.chain is None and not entry.existence:
        record |= _about_theorem(entry, budget)
    return record
