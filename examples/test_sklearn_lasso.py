"""The strategies alone, testing someone else's solver against the certified solution."""

import numpy as np
import pytest
from hypothesis import given, settings
from sklearn.linear_model import Lasso

from claims import certified_solution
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
