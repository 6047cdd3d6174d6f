"""Statements in a few coordinates get a proof that needs no lemma, or a point at which they fail."""

import pytest

from claims.core.sorts import NUMBER
from claims.core.terms import name
from claims.kernel.proof.checker import NO_LEMMAS, check
from claims.kernel.proof.goal import Goal
from claims.prove import coordinates
from claims.syntax.statement import Statement

SQUARES = "(x1**2 + x2**2 + x3**2)"
SIZES = "(abs(x1) + abs(x2) + abs(x3))"


def goal(formula):
    conclusion = Statement(formula, scalars=("x1", "x2", "x3", "x4")).conclusion
    return Goal((), conclusion, tuple((label, NUMBER) for label in sorted(conclusion.names)))


@pytest.mark.parametrize(
    "formula",
    [
        f"(x1 + 2*x2 - x3)**2 + (x1 - x2)**2 + (x2 + 3*x3 + x4)**2 + (x4 - x1)**2 >= ({SQUARES} + x4**2) / 100",
        f"abs(x2) + abs(x3) > 3 * abs(x1) or (4*x1 + x2)**2 + (x2 - x3)**2 >= {SQUARES} / 100",
        f"max(abs(x1 + x2), abs(x1 - x2), abs(x3)) >= {SIZES} / 2",
        f"{SIZES}**2 <= 3 * {SQUARES}",
        f"abs(x1 + 2*x2) <= 3 * sqrt{SQUARES}",
    ],
)
def test_a_true_statement_has_a_proof(formula):
    check(goal(formula), coordinates.proof(goal(formula)), NO_LEMMAS)


def test_a_false_statement_has_a_point_and_no_proof():
    false = goal("(abs(x1) + abs(x2))**2 <= x1**2 + x2**2")
    first, second = coordinates.point(false, [name("x1"), name("x2")])
    assert first * second != 0
    assert coordinates.proof(false) is None
