"""Proves a statement, or says what stands in the way. Until it reads the new terms, it proves nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from claims.syntax.statement import Statement

TIERS = 4


@dataclass(frozen=True)
class Proof:
    tier: int
    facts: tuple[str, ...]


def prove(statement: Statement, earlier: Sequence[tuple[str, Statement]] = (), tiers: int = TIERS) -> Proof | None:
    return None


def contradicts_itself(statement: Statement) -> bool:
    return False


def missing_conditions(statement: Statement) -> list[str]:
    return []
