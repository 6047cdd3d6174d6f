"""The prover's interface, over the present prover."""

from claims.prove.proof import Proof, contradicts_itself, missing_conditions
from claims.prove.proof import prove as _prove

BARE, QUICK, FULL = 1, 2, 4
Effort = int
__all__ = ["BARE", "Effort", "FULL", "QUICK", "Proof", "contradiction", "missing_conditions", "prove", "unproved_hints"]


def prove(statement, earlier=(), effort=FULL):
    return _prove(statement, earlier, effort)


def contradiction(statement):
    return type("Contradiction", (), {"facts": ()})() if contradicts_itself(statement) else None


def unproved_hints(statement):
    return []
