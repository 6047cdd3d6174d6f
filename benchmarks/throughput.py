"""Prints valid checks per CPU second, as JSON. The first is the baseline."""

import json
import statistics
import time

import cvxpy as cp
import numpy as np
from hypothesis import HealthCheck, given, seed, settings, target
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from threadpoolctl import threadpool_limits

from claims import lecture9
from claims.properties.survey import forget, survey

STATEMENTS = {entry.id: entry.statement for claim in lecture9.CLAIMS for entry in claim.entries}


@st.composite
def small_problems(draw):
    n, d = draw(st.integers(1, 5)), draw(st.integers(1, 4))
    X, theta, eps = (
        draw(arrays(int, shape, elements=st.integers(-3, 3), fill=st.nothing())) for shape in [(n, d), d, n]
    )
    return X, theta, eps, draw(st.integers(1, 12)) / 4


def baseline(examples):
    """What a user would write instead, for the slow rate: a fresh cvxpy problem each time, and a tolerance."""
    checks = []

    @seed(0)
    @settings(max_examples=examples, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(small_problems())
    def test(problem):
        X, theta_star, eps, lam = problem
        lam, theta = max(lam, np.abs(X.T @ eps).max() / len(X)), cp.Variable(X.shape[1])
        objective = cp.sum_squares(X @ theta_star + eps - X @ theta) / (2 * len(X)) + lam * cp.norm1(theta)
        cp.Problem(cp.Minimize(objective)).solve(solver=cp.CLARABEL)
        checks.append(np.sum((X @ (theta.value - theta_star)) ** 2) / len(X) - 4 * lam * np.abs(theta_star).sum())
        target(float(checks[-1]))
        assert checks[-1] <= 1e-6

    test()
    return len(checks)


def certified(statements, examples):
    return sum(tally.counts["valid"] for tally in survey(statements, 0, examples).values())


def rate(function, *arguments):
    forget()
    start = time.process_time()
    return function(*arguments) / (time.process_time() - start)


if __name__ == "__main__":
    runs = {"baseline, one claim, uncertified": (baseline, 1000)}
    runs["one claim, certified"] = (certified, [STATEMENTS["theorem-9.2/corrected"]], 3000)
    runs["whole lecture, certified"] = (certified, list(STATEMENTS.values()), 300)
    with threadpool_limits(1):
        baseline(20), certified(STATEMENTS.values(), 20)  # imports and first calls count for neither side
        rounds = [{label: rate(*run) for label, run in runs.items()} for _ in range(3)]
    print(json.dumps({label: statistics.median(each[label] for each in rounds) for label in runs}))
