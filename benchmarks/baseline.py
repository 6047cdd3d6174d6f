"""What a user would write instead: Hypothesis on small integer arrays, a fresh cvxpy problem each time, a tolerance."""

import contextlib

import cvxpy as cp
import numpy as np
from flint import fmpq
from hypothesis import HealthCheck, Phase, assume, given, seed, settings, target
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from claims.kernel.design import Design
from claims.kernel.evaluate import FALSE, World
from claims.kernel.instance import Instance
from claims.kernel.numbers import Undefined, approximate
from claims.search.margin import examine
from claims.search.settle import settle
from claims.solve.floats import exact
from claims.solve.lasso import Solver

TOLERANCE = 1e-6


@st.composite
def small_problems(draw):
    n, d = draw(st.integers(1, 5)), draw(st.integers(1, 4))
    X, theta, eps = (
        draw(arrays(int, shape, elements=st.integers(-3, 3), fill=st.nothing())) for shape in [(n, d), d, n]
    )
    return X, theta, eps, draw(st.integers(1, 12))


def solve(X, Y, lam):
    theta = cp.Variable(X.shape[1])
    objective = cp.sum_squares(Y - X @ theta) / (2 * len(X)) + lam * cp.norm1(theta)
    cp.Problem(cp.Minimize(objective)).solve(solver=cp.CLARABEL)
    return theta.value


def run(test, examples, random_seed):
    quiet = {
        "database": None,
        "deadline": None,
        "suppress_health_check": list(HealthCheck),
        "report_multiple_bugs": False,
    }
    options = settings(max_examples=examples, phases=[Phase.generate, Phase.target, Phase.shrink], **quiet)
    seed(random_seed)(options(given(small_problems())(test)))()


def slow_rate_checks(examples):
    """Checks the slow rate in plain NumPy, and returns the number of checks."""
    checks = []

    def test(problem):
        X, theta, eps, quarters = problem
        lam = max(quarters / 4, np.abs(X.T @ eps).max() / len(X))
        error = np.sum((X @ (solve(X, X @ theta + eps, lam) - theta)) ** 2) / len(X)
        excess = float(error - 4 * lam * np.abs(theta).sum())
        target(excess)
        checks.append(excess)
        assert excess <= TOLERANCE

    run(test, examples, 0)
    return len(checks)


class Uncertified(World):
    """Takes cvxpy's floats for the solution."""

    def minimiser(self, label):
        X, Y = (np.array(x, dtype=float) for x in (self.design.rows, self.problem[1]))
        return list(map(exact, solve(X, Y, approximate(self.problem[2]) / len(X)))), []


def attack(statement, examples, random_seed):
    """Gives hit, miss or bogus. It borrows the auditor's formulas, its way to meet hypotheses, and its kappa."""
    reported = []

    def test(problem):
        X, theta, eps, quarters = (np.asarray(part).tolist() for part in problem)
        scalars = dict.fromkeys(statement.free_scalars, fmpq(quarters, 4))
        drawn = Instance(Design(map(fmpq, row) for row in X), list(map(fmpq, theta)), list(map(fmpq, eps)), scalars)
        world = settle(statement, drawn, Solver())
        assume(world.admissible)
        floats = Uncertified(statement, world.instance, world.proposer)
        try:
            left, right = (approximate(floats.value(side)) for side in statement.conclusion.args)
        except (Undefined, cp.SolverError):
            assume(False)
        excess = {"<=": left - right, "<": left - right + 2 * TOLERANCE, "==": abs(left - right)}[
            statement.conclusion.op
        ]
        target(excess)
        if excess > TOLERANCE:
            reported.append(world)
            raise AssertionError

    with contextlib.suppress(AssertionError):
        run(test, examples, random_seed)
    if not reported:
        return "miss"
    return "hit" if examine(statement, reported[-1]).truth is FALSE else "bogus"
