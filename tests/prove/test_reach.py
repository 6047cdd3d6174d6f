"""Results from outside the lecture get their verdict with no hint, and each has a false neighbour that is refuted."""

import pytest
from support import PENALTY, SMALL, statement

from claims.audit.deciding.decide import decide
from claims.prove.accept import accept
from claims.prove.proof import FULL, Effort, prove

FIT = "norm2(Y - X @ b)**2"
ERROR = "norm2(X @ (b - theta_star))**2"
CORRELATION = "dot(X[:, j], Y) / n"
NOISE_LEVEL = "norminf(X.T @ eps) / n"


def row(formula, old, new, *assume, **setting):
    """A true statement, and the false one that has `new` in place of `old` in its formula."""
    assert old in formula
    setting = {key: (value,) if key in ("let", "sets") else value for key, value in setting.items()}
    return [statement(each, *assume, **setting) for each in (formula, formula.replace(old, new))]


ROWS = {
    "one residual": row("Y - X @ theta_alt == Y - X @ theta_hat", "X @ theta_alt", "X @ theta_star"),
    "one l1 norm": row("norm1(theta_alt) == norm1(theta_hat)", "norm1", "norm2"),
    "no opposite signs": row("not (theta_hat[j] > 0 and theta_alt[j] < 0)", "< 0", "<= 0"),
    "empty support": row("len(supp(theta_hat)) == 0", "theta_hat", "Delta", "n * lam >= norminf(X.T @ Y)"),
    "entry point": row("norminf(X.T @ Y) <= n * lam", "n * lam", "lam", "theta_hat == 0"),
    "orthogonal design": row(
        f"abs(theta_hat[j]) == max(abs({CORRELATION}) - lam, 0)", "- lam", "- lam / 2", "incoherence == 0"
    ),
    "few active columns": row(
        "n * lam**2 * norm0(theta_hat) <= 4 * c_max * norm2(X @ Delta)**2", "4 *", "1/4 *", PENALTY
    ),
    "incoherent rate": row(
        "norm2(X @ Delta)**2 <= 18 * n * s * lam**2", "18 *", "1/2 *", PENALTY, "14 * s * incoherence <= 1", "s > 0"
    ),
    "any better fit": row(
        f"re(1) * norm2(b - theta_star) <= 4 * sqrt(s) * {NOISE_LEVEL}",
        "4 *",
        "1/2 *",
        "re(1) > 0",
        "norm1(b) <= norm1(theta_star)",
        f"{FIT} <= norm2(eps)**2",
        vectors="b",
    ),
    "normal equations": row("norm2(X @ b)**2 <= dot(Y, X @ b)", "<=", ">=", "X.T @ (Y - X @ b) == t * b", vectors="b"),
    "no noise": row("Y == X @ theta_star", "theta_star", "theta_hat", "norminf(eps) == 0"),
    "no signal": row("X @ Delta == X @ theta_hat", "X @ theta_hat", "Y", "s == 0"),
    "norms of the noise": row("min(eps) >= -norminf(eps) and norm2(eps)**2 <= n * norminf(eps)**2", "n * ", ""),
    "a sparse minimiser": row("some(norm0(theta_hat) <= n)", "<= n", "<= s"),
    "two roots": row("abs(a) == 3", "abs(a)", "a", "a**2 == 9", scalars="a"),
    "union of two": row(
        "prob(dot(w, eps) > t or sum(eps) > t) <= prob(dot(w, eps) > t) + prob(sum(eps) > t)", "<=", ">=", vectors="w:n"
    ),
    "union over columns": row(
        "prob(max(X.T @ eps) > t) <= sum(prob(dot(X[:, k], eps) > t) for k in range(d))", "sum(", "max("
    ),
    "lower tail": row(
        "prob(dot(w, eps) <= -t) <= exp(-t**2 / (8 * sigma**2))", "8 *", "1/2 *", "norm2(w) <= 2", vectors="w:n"
    ),
    "largest entry of the noise": row("prob(norminf(eps) > t) <= 2 * n * exp(-t**2 / (2 * sigma**2))", "2 * n", "1/4"),
    "the fit worsens along the path": row(
        f"{FIT} >= norm2(Y - X @ theta_hat)**2", ">=", "<=", "t > lam", let="b = lasso(t)"
    ),
    "ridge": row("b == inv(X.T @ X + t * I) @ X.T @ Y", "t * I", "2 * t * I", let=f"b = argmin({FIT} + t * dot(b, b))"),
    "constrained Lasso": row(
        f"{ERROR} / n <= 4 * norm1(theta_star) * {NOISE_LEVEL}",
        "4 *",
        "1/2 *",
        let=f"b = argmin({FIT}, norm1(b) <= norm1(theta_star))",
    ),
    "Dantzig cone": row(
        "norm1((b - theta_star)[Sc]) <= norm1((b - theta_star)[S])",
        "<= norm1",
        "<= 1/2 * norm1",
        f"{NOISE_LEVEL} <= t",
        let="b = argmin(norm1(b), norminf(X.T @ (Y - X @ b)) <= n * t)",
    ),
    "basis pursuit": row(
        "norm2(b - theta_star) == 0",
        "- theta_star",
        "- theta_hat",
        "re(1) > 0",
        let="b = argmin(norm1(b), X @ b == X @ theta_star)",
    ),
    "best subset": row("norm0(b - theta_star) <= 2 * s", "2 * s", "s", let=f"b = argmin({FIT}, norm0(b) <= s)"),
    "intercept": row(
        "n * a == sum(Y - X @ b)",
        " - X @ b",
        "",
        scalars="a",
        let="a, b = argmin(norm2(Y - a * ones(n) - X @ b)**2 + t * norm1(b))",
    ),
    "equicorrelation": row(
        "supp(theta_hat) <= E", "<=", ">=", let="E = where(abs(X.T @ (Y - X @ theta_hat)) == n * lam)"
    ),
    "least squares": row(
        f"expectation({ERROR}) == rank * sigma**2", "rank", "n", let=f"b = argmin({FIT})", noise="gaussian"
    ),
    "expected maximum": row(
        "expectation(norminf(X.T @ eps)) <= sigma * sqrt(2 * n * log(2 * d))", "2 * d", "d", "col_max <= 1"
    ),
}


@pytest.mark.parametrize("key", ROWS)
def test_the_result_is_proved(key):
    true = ROWS[key][0]
    decision = decide(true, SMALL)
    assert decision.verdict == "proved"
    assert accept(true, decision.proof.certificate).steps


@pytest.mark.parametrize("effort", [Effort(2, 4), pytest.param(FULL, marks=pytest.mark.thorough)], ids=["low", "full"])
@pytest.mark.parametrize("key", ROWS)
def test_its_neighbour_is_refuted_and_has_no_proof(key, effort):
    false = ROWS[key][1]
    assert decide(false, SMALL).verdict == "refuted"
    assert prove(false, effort=effort) is None
