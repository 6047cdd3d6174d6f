"""The exact value of each part of the vocabulary, on instances worked by hand and against NumPy."""

import json
import math
import random

import numpy as np
import pytest

from claims import BadInput
from claims.core.sorts import NUMBER
from claims.kernel.evaluate.truth import FALSE, TRUE, UNDECIDED, UNDEFINED
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import Undefined, approximate, bounds
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement
from claims.syntax.stored.instance_writer import instance_json
from claims.syntax.stored.instances import read_instance

WIDE = {"X": [[1, 0, 1], [0, 2, 2]], "theta_star": [3, -1, 0], "eps": [1, 0], "lam": "1/2"}
RIDGE = "b = argmin(norm2(Y - X @ b)**2 + lam * norm2(b)**2)"
LEAST_SQUARES = "b = argmin(norm2(Y - X @ b)**2)"


def world_of(statement, data):
    return World(statement, read_instance(data, statement), Solver())


def judged(formula, data=WIDE, **setting):
    """The truth of the formula, which must be the same when its stored evidence is read back with no solver."""
    statement = Statement(formula, **{key: tuple(x) if isinstance(x, list) else x for key, x in setting.items()})
    world = world_of(statement, data)
    truth = world.judge(statement.conclusion)
    if truth in (TRUE, FALSE):
        stored = json.loads(json.dumps(instance_json(world.evidence(), statement)))
        assert World(statement, read_instance(stored, statement)).judge(statement.conclusion) is truth
    return truth


@pytest.mark.parametrize(
    "formula",
    [
        "supp(theta_star) == S and len(Sc) == 1 and len(S | Sc) == d and len(S & Sc) == 0",
        "where(theta_star > 0) < S and not (S < S) and where(theta_star[S] <= 0) == S - where(theta_star == 3)",
        "sum(theta_star[k] for k in range(d) if k in S and theta_star[k] < 0) == -1",
        "max(abs(dot(X[:, i], X[:, k])) for i in range(d) for k in range(d) if k != i) == 4",
        "X[:, S] @ pinv(X[:, S]) == I and X @ pinv(X) @ X == X and pinv(X) @ X != I",
        "inv(X[:, S].T @ X[:, S]) @ X[:, S].T @ X[:, S] == I",
        "sum(inv(X[:, S].T @ X[:, S] + I) @ ones(d)) == 1/2 + 1/5",
        "trace(X.T @ X) == 10 and rank(X[:, Sc]) == 1 and rank(X.T @ X + lam * I) == d",
        "eigmin(X[:, S].T @ X[:, S]) == 1 and eigmax(X.T @ X, S) == 4 and eigmin(X.T @ X) == 0",
        "opnorm1(X) == 3 and opnorminf(X) == 4 and opnorm2(X[:, S]) == 2 and opnorm2(X[:, Sc])**2 == 5",
        "opnorm2(X[:, S] / sqrt(n)) == sqrt(2) and eigmin(-sqrt(2) * X.T @ X, S) == -sqrt(32)",
        "re(0, where(theta_star > 0)) == 1/2 and compat(0, Sc) == 5/2 and re(sqrt(5), Sc) == 0",
        "sum(Y) == 2 and Y != 0 and any(Y < 0) and abs(theta_star[S]) >= 1",
    ],
)
def test_sets_and_matrices_on_an_instance_worked_by_hand(formula):
    assert judged(formula) is TRUE
    assert judged(f"not ({formula})") is FALSE


@pytest.mark.parametrize(
    "formula",
    [
        "trace(inv(X.T @ X)) > 0",
        "eigmin(X.T @ X, S & Sc) >= 0",
        "eigmax(X.T @ X[:, S], range(d)) >= 0",
        "re(1, S & Sc) >= 0",
        "compat(-lam) >= 0",
        "len(where(theta_star * log(2) >= theta_star * log(2) / 3 * 3)) >= 0",
    ],
)
def test_what_has_no_value_is_undefined(formula):
    assert judged(formula) is UNDEFINED


@pytest.mark.parametrize("shape", [(3, 2), (4, 6), (30, 20)])
def test_matrices_agree_with_numpy(shape):
    X = np.random.default_rng(0).integers(-4, 5, shape).astype(float)
    (n, d), T = shape, list(range(0, shape[1], 2))
    statement = Statement("len(T) >= 0", sets=("T",), let=("G = X.T @ X / n",))
    world = world_of(statement, {"X": X.tolist(), "theta_star": [1] * d, "eps": [0] * n, "lam": 1, "T": T})
    G = X.T @ X / n
    expected = {
        "eigmin(G[T, T])": np.linalg.eigvalsh(G[np.ix_(T, T)])[0],
        "eigmin(G - I)": np.linalg.eigvalsh(G)[0] - 1,
        "c_min": np.linalg.eigvalsh(G)[0],
        "c_max": np.linalg.eigvalsh(G)[-1],
        "opnorm2(X[:, ~T])": np.linalg.norm(np.delete(X, T, 1), 2),
        "opnorm1(pinv(X))": np.linalg.norm(np.linalg.pinv(X), 1),
        "opnorminf(G[~T, T] @ inv(G[T, T]))": np.linalg.norm(
            np.delete(G, T, 0)[:, T] @ np.linalg.inv(G[np.ix_(T, T)]), np.inf
        ),
        "trace(X @ inv(G + I) @ X.T)": np.trace(X @ np.linalg.inv(G + np.eye(d)) @ X.T),
        "incoherence": np.abs(G - np.eye(d)).max(),
    }
    for formula, value in expected.items():
        low, high = map(float, bounds(world.value(statement.read(formula, NUMBER))))
        assert value - 1e-9 <= low <= high <= value + 1e-9, formula


COUNTED = [
    *("n + 10 * d + 100 * s", "norm0(theta_star) + norm1(Y) + norm2(X.T @ eps)", "sum(X @ ones(d))", "len(Sc)"),
    *("col_max", "col_min", "c_min", "c_max", "rank", "incoherence", "irrepresentable", "norm1(theta_hat)"),
    *("norm2(X @ Delta)", "trace(G @ G + I)", "rank(G + I[:, S])", "eigmin(G + I[:, S])", "eigmax(G - 9 * I)"),
    *("opnorm1(inv(G + I))", "opnorminf(pinv(X))", "opnorm2(pinv(G + I[:, S]) - G)", "trace(pinv(X) @ X)"),
    *("opnorm1(I - X @ pinv(X))", "norm1(inv(G + I) @ theta_star)", "sum(norm1(G[:, k]) for k in Sc)", "norm1(b)"),
    *("compat(1)", "re(2)"),
]


@pytest.mark.parametrize("seed", range(12))
def test_rows_and_columns_with_counts_have_the_values_of_their_copies(seed):
    draw = random.Random(seed)
    down, across = ([draw.choice([1, 1, 2, 3]) for _ in range(draw.randint(1, 3))] for _ in range(2))
    X = [[draw.randint(-2, 2) for _ in across] for _ in down]
    theta, eps = [2, *(draw.choice([0, 0, -1]) for _ in across[1:])], [draw.randint(-2, 2) for _ in down]
    short = {"X": X, "theta_star": theta, "eps": eps, "lam": "1/3", "row_counts": down, "column_counts": across}
    written_out = {
        "X": np.repeat(np.repeat(X, down, 0), across, 1).tolist(),
        "theta_star": np.repeat(theta, across).tolist(),
        "eps": np.repeat(eps, down).tolist(),
        "lam": "1/3",
    }
    statement = Statement("0 == 0", let=("G = X.T @ X", RIDGE))
    for formula in COUNTED:
        term = statement.read(formula, NUMBER)
        (low, high), (least, most) = (bounds(world_of(statement, data).value(term)) for data in (short, written_out))
        assert max(low, least) <= min(high, most), formula
        assert formula.startswith(("re(", "compat(")) or approximate(high - low) < 1e-9


def test_a_million_columns_show_a_lost_logarithm():
    claim = "prob(norm2(X @ Delta)**2 / n <= 288 * sigma**2 * s * (1 + t) / (compat(3) * n)) >= 1 - exp(-t)"
    assume = ["col_max <= 1", "compat(3) > 0", "lam == 4 * sigma * sqrt(2 * (log(2*d) + t) / n)"]
    data = {"X": [[1, 0]], "theta_star": [100, 0], "eps": [0], "sigma": 1, "t": "1/10", "law": "spike"}
    assert judged(claim, data | {"column_counts": [1, 999_999]}, assume=assume) is FALSE
    assert judged(claim, data, assume=assume) is TRUE


@pytest.mark.parametrize("formula", ["all(k == j for k in S)", "norm1(I[:, j]) == 1"])
def test_copies_are_never_told_apart(formula):
    data = {"X": [[1]], "theta_star": [1], "eps": [0], "lam": 1, "j": 0}
    assert judged(formula, data) is TRUE
    assert judged(formula, data | {"column_counts": [2]}) is UNDEFINED


def test_estimators_are_found_certified_and_stored():
    assert judged("b == inv(X.T @ X + lam * I) @ X.T @ Y", let=[RIDGE]) is TRUE
    assert judged("norm1(b) < norm1(theta_hat)", WIDE | {"t": 1}, let=["b = lasso(t)"]) is TRUE
    intercept = ["a, b = argmin(norm2(Y - a * ones(n) - X @ b)**2 + 100 * norm1(b))"]
    assert judged("a == 1 and b == 0", let=intercept, scalars=["a"]) is TRUE
    refit = ["T = supp(theta_hat)", "b = argmin(norm2(Y - X @ b)**2, b[~T] == 0)"]
    assert judged("X[:, T].T @ (Y - X @ b) == 0", let=refit) is TRUE


def test_an_instance_with_no_minimiser_is_outside_the_hypotheses():
    assert judged("n < 0", let=["b = argmin(norm1(b), X @ b == Y, b == 0)"]) is None
    assert judged("n < 0", let=["b = argmin(sum(b))"]) is None
    assert judged("n < 0", let=["b = lasso(lam - 1)"]) is None


def test_a_given_point_that_is_no_minimiser_is_refused():
    assert judged("X @ b == Y", WIDE | {"b": [4, -1, 0]}, let=[LEAST_SQUARES]) is TRUE
    with pytest.raises(BadInput, match="b is no minimiser"):
        judged("X @ b == Y", WIDE | {"b": [4, 0, 0]}, let=[LEAST_SQUARES])


def test_only_what_all_minimisers_share_is_determined():
    twins = {"X": [[1, 1]], "theta_star": [3, 0], "eps": [0], "lam": 1, "j": 0}
    statement = Statement("theta_hat[j] == b[j] + c[j]", let=(LEAST_SQUARES, "c = argmin(norm2(c - b)**2)"))
    world = world_of(statement, twins)
    for formula in ["norm1(theta_hat) + norm2(X @ (theta_alt - b))", "sum(b)", "norm2(X @ Delta)"]:
        assert world.determined(statement.read(formula, None)), formula
    for formula in ["theta_hat[j]", "norm1(Delta)", "norm1(b)", "norm1(c)", "theta_alt == theta_hat", "supp(b)"]:
        assert not world.determined(statement.read(formula, None)), formula


def test_some_ranges_over_the_estimators_that_it_names():
    twins = {"X": [[1, 1]], "theta_star": [3, 0], "eps": [0], "lam": 1}
    pursuit = ["b = argmin(norm1(b), X @ b == Y)"]
    assert judged("some(b == theta_star) and some(b[S] == 0) and some(theta_hat[S] == 0)", twins, let=pursuit) is TRUE
    assert judged("some(norm1(b) < 3)", twins, let=pursuit) in (FALSE, UNDECIDED)
    assert judged("some(X @ b == 0)", twins, let=pursuit) is FALSE


NOISY = {"X": [[1, 1], [1, 1], [0, 0]], "theta_star": [1, 0], "eps": [1, 2, 0], "lam": 2, "sigma": 3}


def test_an_expectation_over_a_finite_law_moves_the_estimator():
    risk = "expectation(norm2(X @ (b - theta_star))**2) == 5/2 and expectation(max(eps)) == 5/4"
    assert judged(risk, NOISY | {"law": "rademacher"}, let=[LEAST_SQUARES]) is TRUE


def test_gaussian_quadratics_have_their_closed_form():
    gaussian = {"data": NOISY, "noise": "gaussian"}
    risk = "expectation(norm2(X @ (b - theta_star))**2)"
    assert judged(f"{risk} == sigma**2 * rank", let=[LEAST_SQUARES], **gaussian) is TRUE
    assert judged(f"{risk} == sigma**2 * d", let=[LEAST_SQUARES], **gaussian) is FALSE
    bias_and_variance = "norm2((H - I) @ X @ theta_star)**2 + sigma**2 * trace(H @ H)"
    hat = "H = X @ inv(X.T @ X + lam * I) @ X.T"
    assert judged(f"{risk} == {bias_and_variance}", let=[RIDGE, hat], **gaussian) is TRUE
    assert judged("expectation(norm2(eps)**4) > 0", **gaussian) is UNDEFINED
    assert judged("expectation(norm2(Delta)**2) > 0", **gaussian) is UNDEFINED
    assert judged("expectation(norm2(eps)**2) > 0", NOISY | {"law": "spike"}, noise="gaussian") is None
    assert judged("expectation(sum(b)) > 0", let=["b = argmin(norm2(b)**2, X @ b == Y)"], **gaussian) is None


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        ("sum(eps) >= 3", math.erfc(1 / 6**0.5) / 2),
        ("abs(sum(Y)) / 2 < 1", math.erf(4 / 54**0.5) / 2),
        ("norminf(eps) > 6", 1 - math.erf(2**0.5) ** 3),
        ("0 * sum(eps) > 0", 0),
    ],
)
def test_gaussian_tails_have_their_closed_form(event, expected):
    statement = Statement(f"prob({event}) >= 0", noise="gaussian")
    low, high = bounds(world_of(statement, NOISY).value(statement.conclusion.args[0]))
    assert float(low) == pytest.approx(expected) == float(high)


def test_a_gaussian_tail_with_no_closed_form_is_not_guessed():
    statement = Statement("prob(norm1(eps) > 1) >= 0", noise="gaussian")
    with pytest.raises(Undefined, match="affine"):
        world_of(statement, NOISY).value(statement.conclusion.args[0])
