"""The strategies alone, testing someone else's solvers against certified minimisers."""

import numpy as np
import pytest
from hypothesis import given, settings
from sklearn.linear_model import ElasticNet, Lasso

from claims import certified_minimiser, certified_solution
from strategies import problems


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@settings(deadline=None)  # the first example pays for importing the solvers
@given(problems(design=["small-integer", "orthogonal", "hadamard", "normalised", "duplicate"]))
def test_sklearn_reaches_the_certified_fit(problem):
    X, Y = np.array(problem.X, dtype=float), np.array(problem.Y, dtype=float)
    model = Lasso(alpha=float(problem.lam), fit_intercept=False, tol=1e-12, max_iter=100_000).fit(X, Y)
    exact = np.array(certified_solution(problem.X, problem.Y, problem.lam), dtype=float)
    # The fit is unique even where the coefficients are not. The tolerance is scikit-learn's, and decides no verdict.
    np.testing.assert_allclose(X @ model.coef_, X @ exact, atol=1e-4 * (1 + np.abs(Y).max()))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@settings(deadline=None)
@given(problems(design=["small-integer", "toeplitz", "duplicate"]))
def test_sklearns_elastic_net_finds_the_certified_intercept_and_coefficients(problem):
    objective = "norm2(Y - a * ones(n) - X @ b)**2 / (2*n) + lam * norm1(b) + lam / 2 * norm2(b)**2"
    exact = certified_minimiser(f"a, b = argmin({objective})", problem.X, problem.Y, scalars="a", lam=problem.lam)
    X, Y = np.array(problem.X, dtype=float), np.array(problem.Y, dtype=float)
    model = ElasticNet(alpha=2 * float(problem.lam), l1_ratio=0.5, tol=1e-12, max_iter=100_000).fit(X, Y)
    expected = np.array([exact["a"], *exact["b"]], dtype=float)
    np.testing.assert_allclose([model.intercept_, *model.coef_], expected, atol=1e-4 * (1 + np.abs(Y).max()))
