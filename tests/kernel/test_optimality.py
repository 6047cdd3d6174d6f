"""The one optimality check, against cvxpy problems that are written here by hand."""

from random import Random

import cvxpy as cp
import numpy as np
import pytest
from flint import fmpq

from claims import BadInput
from claims.audit.single import evaluate
from claims.core.errors import BadCertificate
from claims.kernel.evaluate.minima.optimality import certify
from claims.kernel.evaluate.minima.problem import Problem
from claims.kernel.evaluate.truth import FALSE, TRUE
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import approximate
from claims.properties.survey import sample
from claims.search.edits import with_count, written_out
from claims.search.margin import examine
from claims.search.small import small_worlds
from claims.solve import programs
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement
from claims.syntax.stored.instances import read_instance

LOSS = "norm2(Y - X @ b)**2"
# Each argmin, with its objective and constraints in cvxpy. `e` is the residual.
ESTIMATORS = {
    "least squares": (LOSS, lambda X, e, b, lam: [cp.sum_squares(e)]),
    "ridge": (f"{LOSS} + lam * dot(b, b)", lambda X, e, b, lam: [cp.sum_squares(e) + lam * cp.sum_squares(b)]),
    "elastic net": (
        f"{LOSS} / 2 + lam * (norm1(b) + norm2(b)**2 / 3)",
        lambda X, e, b, lam: [cp.sum_squares(e) / 2 + lam * (cp.norm1(b) + cp.sum_squares(b) / 3)],
    ),
    "constrained": (f"{LOSS}, norm1(b) <= lam", lambda X, e, b, lam: [cp.sum_squares(e), cp.norm1(b) <= lam]),
    "non-negative": (f"{LOSS} + sum(b), b >= 0", lambda X, e, b, lam: [cp.sum_squares(e) + cp.sum(b), b >= 0]),
    "weighted": (
        f"{LOSS} + sum(norm1(X[:, k]) * abs(b[k]) for k in range(d))",
        lambda X, e, b, lam: [cp.sum_squares(e) + abs(X).sum(0) @ cp.abs(b)],
    ),
    "basis pursuit": ("norm1(b), X @ b == Y", lambda X, e, b, lam: [cp.norm1(b), e == 0]),
    "Dantzig": (
        "norm1(b), norminf(X.T @ (Y - X @ b)) <= lam",
        lambda X, e, b, lam: [cp.norm1(b), cp.norm_inf(X.T @ e) <= lam],
    ),
    "maximum norms": (
        "norminf(Y - X @ b) + max(max(b), 0), sum(b) == 1, abs(b) <= 2",
        lambda X, e, b, lam: [cp.norm_inf(e) + cp.pos(cp.max(b)), cp.sum(b) == 1, cp.abs(b) <= 2],
    ),
    "perhaps unbounded": (f"{LOSS} - sum(b)", lambda X, e, b, lam: [cp.sum_squares(e) - cp.sum(b)]),
}


def estimating(problem, formula="0 <= 0", **setting):
    return Statement(formula, let=(f"b = argmin({problem})",), **setting)


def world_of(claim, X, Y, **more):
    data = {"X": X, "theta_star": [0] * len(X[0]), "Y": Y, "lam": 1} | more
    return World(claim, read_instance(data, claim), Solver())


def floats(values):
    return np.array([approximate(x) for x in values])


@pytest.mark.parametrize("id", ESTIMATORS)
def test_the_minimum_is_that_of_cvxpy(id):
    claim, written = estimating(ESTIMATORS[id][0]), ESTIMATORS[id][1]
    for world in small_worlds(claim, 1, 14):
        X, Y = np.array(list(map(floats, world.design.rows))), floats(world.value(claim.read("Y", None)))
        b = cp.Variable(X.shape[1])
        objective, *constraints = written(X, Y - X @ b, b, float(world.instance.scalars["lam"]))
        least = cp.Problem(cp.Minimize(objective), constraints).solve(solver=cp.CLARABEL)
        assert world.in_setting == np.isfinite(least)
        for each in [world, *world.alternatives] if world.in_setting else ():
            assert approximate(each.value(claim.estimators[2].objective)) == pytest.approx(least, abs=1e-5)


@pytest.mark.parametrize("id", [*ESTIMATORS, "best subset"])
def test_no_multipliers_certify_a_worse_point(id):
    claim = estimating(f"{LOSS}, norm0(b) <= 1" if id == "best subset" else ESTIMATORS[id][0])
    estimator, random, refused = claim.estimators[2], Random(0), 0
    for world in (world for world in small_worlds(claim, 2, 20) if world.in_setting):
        problem = Problem(estimator, world)
        point, multipliers = programs.optimum(problem)
        for _ in range(10):
            other = [x + fmpq(random.randint(-1, 1), random.choice((1, 10**9))) for x in point]
            altered = [[y * random.choice((1, 1, 1, 1, 0, -1, 2)) for y in each] for each in multipliers]
            try:
                certify(problem, other, random.choice((multipliers, altered)))
            except BadCertificate:
                refused += 1
                continue
            there = World(claim, world.instance)
            there._values[estimator.variables[0]] = other
            assert there.value(estimator.objective) == world.value(estimator.objective)
            assert all(there.truth(constraint) is TRUE for constraint in estimator.constraints)
    assert refused > 30


@pytest.mark.parametrize(
    ("problem", "X", "Y", "expected"),
    [
        (f"{LOSS}, norm0(b) <= 1", [[1, 0, 1], [0, 1, 1]], [2, 3], [0, 0, "5/2"]),
        (f"{LOSS} + 5 * norm0(b)", [[1, 0], [0, 1]], [2, 3], [0, 3]),
        (f"{LOSS} + log(90) * norm0(b)", [[1, 0], [0, 1]], [2, 3], [0, 3]),
        (f"{LOSS} + log(50) * norm0(b)", [[1, 0], [0, 1]], [2, 3], [2, 3]),
        (f"{LOSS}, norm0(b) <= sqrt(2)", [[1, 0], [0, 1]], [2, 3], [0, 3]),
        ("norm0(b), X @ b == Y", [[1, 0, 1], [0, 1, 1]], [2, 2], [0, 0, 2]),
    ],
)
def test_norm0_takes_the_best_support(problem, X, Y, expected):
    minimum = world_of(estimating(problem), X, Y).minimiser("b")
    assert (minimum.values["b"], minimum.unique) == (list(map(fmpq, expected)), True)


def test_joint_and_scalar_variables():
    let = ("a, b = argmin(norm2(Y - a * ones(n) - X @ b)**2 + 2 * norm1(b))",)
    world = world_of(Statement("a >= 0", scalars=("a",), let=let), [[1], [-1]], [7, 1])
    assert world.minimiser("a").values == {"a": 4, "b": [fmpq(5, 2)]}


@pytest.mark.parametrize(
    ("problem", "value"),
    [
        (f"{LOSS} / 2 + log(2) * norm1(b)", "3 - log(2)"),
        (f"{LOSS} + sqrt(2) * norm2(b[supp(X.T @ Y)])**2 + norm1(b)", "5 / (2 + 2 * sqrt(2))"),
        ("norm1(b), norminf(X.T @ (Y - X @ b)) <= exp(1)", "3 - exp(1)"),
    ],
)
def test_irrational_coefficients_give_an_enclosure_with_exact_zeros(problem, value):
    claim = estimating(problem, f"abs(sum(b) - ({value})) < 1e-20 and norm0(b) == 1")
    assert world_of(claim, [[1, 0]], [3]).judge(claim.conclusion) is TRUE


@pytest.mark.parametrize(
    ("problem", "Y", "shared", "free"),
    [
        (LOSS, [1], "norm2(X @ b - Y)", "norm2(b)"),
        (f"{LOSS} + norm1(b)", [3], "sum(X @ b)", "norm0(b)"),
        (f"{LOSS}, norm0(b) <= 1", [3], "lam", "max(b)"),
    ],
)
def test_what_all_minimisers_share(problem, Y, shared, free):
    claim = estimating(problem)
    world = world_of(claim, [[1, 1]], Y)
    assert not world.unique
    assert world.determined(claim.read(shared, None))
    assert not world.determined(claim.read(free, None))


@pytest.mark.parametrize("let", ["b = lasso(lam)", f"b = argmin({LOSS} / 2 + norm1(b))", "b = theta_hat"])
def test_another_minimiser_breaks_a_claim_on_many_equal_columns(let):
    claim = Statement("b[j] <= 1/2", let=(let,))
    assert examine(claim, world_of(claim, [[1] * 70], [2], j=69)).truth is FALSE


@pytest.mark.parametrize("id", ESTIMATORS)
def test_counts_give_the_minimum_of_the_problem_written_out(id):
    claim = estimating(ESTIMATORS[id][0])
    for world in small_worlds(claim, 4, 10):
        counted = with_count(with_count(world.instance, "d", 0, 3), "n", 0, 2)
        short, whole = (World(claim, instance, Solver()) for instance in (counted, written_out(claim, counted)))
        assert short.in_setting == whole.in_setting
        if whole.in_setting:
            assert short.value(claim.estimators[2].objective) == whole.value(claim.estimators[2].objective)


def test_repeated_columns_cost_what_one_does():
    claim = estimating(f"{LOSS} + norm2(b)**2", "b == 1")
    world = world_of(claim, [[1]], [10**6 + 1], column_counts=[10**6])
    assert world.judge(claim.conclusion) is TRUE


@pytest.mark.parametrize("id", ["elastic net", "constrained", "Dantzig"])
def test_cvxpys_answer_is_made_exact_without_pivots(id, monkeypatch):
    monkeypatch.setattr(programs, "exact_pivots", None)
    data = np.random.default_rng(0).integers(-9, 10, (15, 31)).tolist()
    world = world_of(estimating(ESTIMATORS[id][0]), [row[1:] for row in data], [row[0] for row in data])
    assert any(world.minimiser("b").values["b"])


def test_the_survey_takes_its_guesses_from_cvxpy():
    worlds = sample(estimating(ESTIMATORS["Dantzig"][0]).setting, 5, 0, 10)
    assert all(world.in_setting for world in worlds)
    assert sum(world.proposer.answers["right as proposed"] for world in worlds) >= 7


@pytest.mark.parametrize("problem", [f"{LOSS} + abs(b[j])", f"{LOSS} + norm0(b)"])
def test_copies_share_no_unknown_where_the_problem_tells_them_apart(problem):
    assert "written out" in world_of(estimating(problem), [[1]], [5], column_counts=[2], j=0).obstacle


def test_a_weight_that_turns_out_negative_is_outside_the_setting():
    world = world_of(estimating(f"{LOSS} + a * norm1(b)", scalars=("a",)), [[1]], [1], a=-1)
    assert "not convex" in world.obstacle


@pytest.mark.parametrize(
    ("problem", "reason"),
    [
        ("norm2(Y - X @ b) + lam * norm0(b)", "not squared"),
        (f"{LOSS} - lam * norm1(b)", "not convex"),
        (f"{LOSS}, norm1(b) >= 1", "not convex"),
        (f"{LOSS}, norm2(b)**2 + norm1(b) <= 1", "bounds a square"),
        (f"{LOSS}, b > 0", "strict"),
        (f"{LOSS}, norm1(b) == 1", "not linear"),
        (f"{LOSS} + norm1(b)**2", "not linear"),
        (f"{LOSS} + exp(sum(b))", "neither linear nor"),
        (f"{LOSS}, b >= 0 or b <= 0", "not a comparison"),
        ("norm2(Y - X[:, supp(b)] @ b)**2", "not linear"),
    ],
)
def test_anything_else_is_refused_with_the_reason(problem, reason):
    with pytest.raises(BadInput, match=reason):
        estimating(problem)


@pytest.mark.parametrize(
    ("formula", "holds"),
    [("b == 0", False), ("b == 1", False), ("some(b == 0)", True), ("some(b == 1)", True)],
)
def test_a_larger_support_that_ties_is_another_minimiser(formula, holds):
    claim = estimating(f"{LOSS} + norm0(b)", formula)
    assert evaluate(claim, {"X": [[1]], "theta_star": [1], "eps": [0], "lam": 1}).holds is holds


def test_an_open_search_for_some_minimiser_is_given_as_the_reason():
    found = evaluate(
        estimating(LOSS, "some(sum(b) == norm2(b) + 7)"), {"X": [[1, 1]], "theta_star": [1, 0], "eps": [0], "lam": 1}
    )
    assert found.holds is None
    assert "no minimiser that was tried" in found.reason
