"""Statements about all vectors and all sets on one instance, and the evidence that decides them."""

import json

import pytest

from claims.kernel.evaluate.truth import FALSE, TRUE, UNDECIDED, UNDEFINED
from claims.kernel.evaluate.world import World
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement
from claims.syntax.stored.instance_writer import POINTS, PROOFS, instance_json
from claims.syntax.stored.instances import read_instance

NAMES = {"matrices": ("A:m,k",), "functions": ("f",)}
TWINS = {"X": [[1, 1]], "theta_star": [3, 0], "eps": [1], "lam": 1, "sigma": 1, "law": "rademacher"}
DATA = TWINS | {"k": 2, "A": [[2, 0], [0, 1]], "f": [{"at": [[1, 2]], "value": -1}, {"at": "elsewhere", "value": 0}]}
STRETCHES = Statement("all(norm2(A @ v)**2 >= norm2(v)**2 for v in vectors(k))", **NAMES)


def found(statement, data):
    """The truth, and the instance with its evidence as a file holds it."""
    world = World(statement, read_instance(data, statement), Solver())
    truth = world.judge(statement.conclusion)
    return truth, json.loads(json.dumps(instance_json(world.evidence(), statement)))


def checked(statement, data):
    return World(statement, read_instance(data, statement)).judge(statement.conclusion)


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        (STRETCHES.formula, TRUE),
        (STRETCHES.formula.replace(">=", ">"), FALSE),
        ("any(norm1(A @ v) == 3 for v in vectors(k))", TRUE),
        ("any(norm1(A @ v) < 0 for v in vectors(k))", FALSE),
        ("all(f(v) >= 0 for v in vectors(k))", FALSE),
        ("all(f(v) >= -1 for v in vectors(k))", TRUE),
        ("all(norm1(v[T]) <= norm1(v) for T in sets(k) for v in vectors(k))", TRUE),
        ("all(norm1(v) / norm1(v) == 1 for v in vectors(k))", UNDECIDED),
        ("all(any(u == v for u in vectors(k)) for v in vectors(k))", UNDECIDED),
        ("some(all(dot(v, theta_hat[S]) == 0 for v in vectors(d)))", TRUE),
        ("some(all(dot(v, theta_hat[Sc]) == 0 for v in vectors(d)))", TRUE),
        ("prob(all(dot(v, eps) <= norm1(v) for v in vectors(n))) == 1", TRUE),
        ("prob(all(dot(v, eps) <= 0 for v in vectors(n))) == 0", TRUE),
        ("all(norm2(v)**2 + expectation(norm1(eps)) >= 1 for v in vectors(n))", TRUE),
        ("all(norm2(v)**2 + prob(1 / norm1(eps) > 0) >= 2 for v in vectors(n))", FALSE),
        ("all(norm2(v)**2 + prob(1 / (1 + sum(eps)) > 0) >= 0 for v in vectors(n))", UNDECIDED),
        ("prob(all(1 / norm1(v) > -norm1(eps) for v in vectors(n))) >= 0", UNDEFINED),
    ],
)
def test_a_truth_is_found_and_its_stored_evidence_shows_it(formula, truth):
    statement = Statement(formula, **NAMES)
    judged, stored = found(statement, DATA)
    assert judged is truth
    assert checked(statement, stored) is truth


def test_a_proof_serves_only_the_instance_that_it_is_about():
    stored = found(STRETCHES, {"A": [[2, 0], [0, 1]]})[1]
    assert checked(STRETCHES, stored | {PROOFS: []}) is UNDECIDED
    assert checked(STRETCHES, stored | {"A": [[2, 0], [0, "1/2"]]}) is UNDECIDED
    assert checked(STRETCHES, stored | {"k": 3, "other counts": {"k": [2, 1]}}) is UNDECIDED


@pytest.mark.parametrize("points", [[], [[0, 0]], [[1, 0]], [[1]], [[0, 1, 0]]])
def test_a_point_at_which_nothing_fails_shows_nothing(points):
    data = {"A": [[2, 0], [0, "1/2"]]}
    assert checked(STRETCHES, data | {POINTS: points}) is UNDECIDED
    assert checked(STRETCHES, data | {POINTS: [*points, [0, 1]]}) is FALSE


def test_what_holds_for_vectors_that_are_equal_on_the_copies_is_not_taken_for_all():
    statement = Statement("all(max(v) == min(v) for v in vectors(d))")
    assert found(statement, {"d": 1})[0] is TRUE
    assert found(statement, {"column_counts": [2]})[0] is UNDECIDED
    assert found(Statement("all(len(T) != 1 for T in sets(d))"), {"column_counts": [2]})[0] is UNDEFINED


@pytest.mark.parametrize(
    ("formula", "table"),
    [
        ("f(2) == 0", [{"at": [1], "value": 0}]),
        ("f(exp(log(3))) == 0", [{"at": [3], "value": 1}, {"at": "elsewhere", "value": 0}]),
    ],
)
def test_a_function_has_no_value_that_its_table_does_not_certainly_give(formula, table):
    assert checked(Statement(formula, functions=("f",)), {"f": table}) is UNDEFINED
