"""Measures the auditor on true claims with one slip each."""

from collections.abc import Iterable
from contextlib import suppress
from random import Random

from claims.audit.budget import Budget
from claims.audit.deciding.decide import decide
from claims.audit.edits.slips import slips
from claims.audit.written.claim import Entry
from claims.core.errors import BadInput, InternalError
from claims.syntax.statement import Statement


def mutants(entries: Iterable[Entry], count: int, seed: int) -> list[tuple[str, str, Statement]]:
    """A seeded sample, spread evenly over the claims: the claim's id, the edit, and the edited statement."""
    random, found = Random(seed), {}
    for entry in entries:
        edits = list(slips(entry.statement.conclusion))
        for rank, (edit, conclusion) in enumerate(random.sample(edits, len(edits))):
            with suppress(BadInput):
                found[entry.statement.concluding(conclusion)] = (rank + random.random(), entry.id, str(edit))
    return [(*found[statement][1:], statement) for statement in sorted(found, key=found.__getitem__)[:count]]


def outcome(statement: Statement, budget: Budget) -> str:
    """The verdict; "both" if it was proved and refuted, and "crash" for any other failure."""
    try:
        return decide(statement, budget).verdict
    except InternalError:
        return "both"
    except Exception:
        return "crash"
