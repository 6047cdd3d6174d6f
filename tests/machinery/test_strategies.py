from fractions import Fraction

import numpy as np
import pytest
from hypothesis import find, given
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument
from support import LECTURE, holds

import strategies
from claims.search.survey import survey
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
    kinds = {"design": "DESIGNS", "parameter": "PARAMETERS", "noise": "NOISES", "penalty": "PENALTIES"}
    assert all(set(regimes[part]) == set(getattr(strategies, name)) for part, name in kinds.items())
    assert regimes["shape"]["d > n"] >= 20


@given(st.data(), problems(), st.sampled_from(strategies.SETS))
def test_a_set_lies_to_the_support_as_its_kind_says(data, problem, kind):
    d, S = len(problem.theta_star), problem.S
    T = data.draw(strategies.index_sets(d, kind, support=S))
    assert T <= set(range(d))
    assert {"support": T == S, "subset": T <= S, "superset": T >= S, "disjoint": not T & S, "any": True}[kind]
