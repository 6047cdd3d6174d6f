from fractions import Fraction

import numpy as np
import pytest
from hypothesis import find, given
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument
from support import LECTURE, holds

import strategies
from claims import BadInput, certified_minimiser
from claims.properties.survey import survey
from strategies import designs, noises, parameters, penalties, problems


def gram(X):
    return np.array(X).T @ np.array(X) / len(X)


def off_diagonal(X):
    return set(gram(X)[~np.eye(len(X[0]), dtype=bool)])


def level(X, v):
    return max(abs(np.array(X).T @ np.array(v))) / len(X)


PROMISES = {
    "orthogonal": lambda X: off_diagonal(X) <= {0} and all(gram(X).diagonal()),
    "hadamard": lambda X: (gram(X) == np.eye(len(X[0]))).all(),
    "equicorrelated": lambda X: len(off_diagonal(X)) <= 1 and len(set(gram(X).diagonal())) == 1,
    "toeplitz": lambda X: (np.array(X)[1:, 1:] == np.array(X)[:-1, :-1]).all(),
    "normalised": lambda X: set(gram(X).diagonal()) == {1},
    "duplicate": lambda X: len(set(zip(*X, strict=True))) < len(X[0]),
    "collinear": lambda X: np.linalg.matrix_rank(np.array(X, dtype=float)) < len(X[0]),
    "nearly-collinear": lambda X: X[0][0] == 1 and all(abs(x) <= Fraction(1, 10) for row in X[1:] for x in row),
    "zero-column": lambda X: 0 in gram(X).diagonal(),
    "small-integer": lambda X: set(np.ravel(X)) <= set(range(-3, 4)),
}


@pytest.mark.parametrize("kind", PROMISES)
@given(st.data())
def test_a_design_is_of_its_kind(kind, data):
    assert PROMISES[kind](data.draw(designs(kind)))


@given(problems(design="wide-re", parameter=["sparse", "dense"]))
def test_wide_designs_have_a_positive_re_constant(problem):
    data = {"X": list(map(list, problem.X)), "theta_star": list(problem.theta_star), "eps": list(problem.eps)}
    assert holds("d > n and kappa > 0", on=data, lam=problem.lam)


@given(st.data(), designs(), st.sampled_from(strategies.PENALTIES))
def test_the_parts_compose_and_the_penalty_meets_its_hypothesis(data, X, kind):
    theta, eps = data.draw(parameters(len(X[0]))), data.draw(noises(X))
    lam, boundary = data.draw(penalties(X, theta, eps, kind, factor=3)), 3 * level(X, eps)
    assert (len(theta), len(eps)) == (len(X[0]), len(X))
    assert lam > 0
    assert {"boundary": lam == boundary or not boundary, "above": lam > boundary}.get(kind, lam >= boundary)


@given(problems(max_n=40, max_d=40, factor=1))
def test_the_largest_problems_are_whole(problem):
    assert problem.lam >= level(problem.X, problem.eps)
    assert list(problem.Y) == list(np.array(problem.X) @ np.array(problem.theta_star) + np.array(problem.eps))


def test_problems_shrink_to_small_numbers():
    found = find(problems(), lambda problem: len(problem.X[0]) > 1 and any(problem.Y))
    assert (len(found.X), len(found.X[0])) == (1, 2)
    assert {*found.X[0], *found.theta_star, *found.eps, found.lam} <= set(map(Fraction, (0, 1, -1, 2)))


@pytest.mark.parametrize(
    "options", [{"design": "toplitz"}, {"max_n": 0}, {"design": "duplicate", "max_d": 1}, {"n": 3}]
)
def test_bad_arguments_are_named(options):
    with pytest.raises(InvalidArgument, match=next(iter(options))):
        problems(**options)


def test_the_fast_rate_is_exercised_in_every_regime():
    theorem = LECTURE["theorem-9.4/estimation"].statement
    regimes = survey([theorem], 0, 300)[theorem].regimes()
    assert len(regimes["design"]) == 4
    assert set(regimes["parameter"]) == {"sparse", "dense"}  # it assumes s > 0
    assert min(regimes["hypotheses"].values()) >= 30
    assert regimes["shape"]["d > n"] >= 20


@given(st.data(), problems(), st.sampled_from(strategies.SETS))
def test_a_set_lies_to_the_support_as_its_kind_says(data, problem, kind):
    d, S = len(problem.theta_star), problem.S
    T = data.draw(strategies.index_sets(d, kind, support=S))
    assert set(range(d)) >= T
    assert {"support": T == S, "subset": T <= S, "superset": T >= S, "disjoint": not T & S, "any": True}[kind]


@given(st.data(), problems(design="hadamard"))
def test_least_squares_on_a_drawn_set_is_certified(data, problem):
    T = data.draw(strategies.index_sets(len(problem.theta_star)))
    found = certified_minimiser("b = argmin(norm2(Y - X @ b)**2, b[~T] == 0)", problem.X, problem.Y, sets="T", T=T)
    correlations = np.array(problem.X).T @ np.array(problem.Y) / len(problem.X)
    assert found == {"b": tuple(x if j in T else 0 for j, x in enumerate(correlations))}


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        ("b = Y", "defines no estimator"),
        ("b = lasso(lam)", "lam is missing"),
        ("b = argmin(norm1(b), X @ b == Y)", "minimiser"),
        ("b = argmin(norm2(Y - X @ b)**2 + sqrt(2) * norm2(b)**2)", "not rational"),
    ],
)
def test_a_minimiser_that_cannot_be_given_is_refused(definition, cause):
    with pytest.raises(BadInput, match=cause):
        certified_minimiser(definition, np.ones((2, 1)), [1, 2])
