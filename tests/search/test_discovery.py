"""The search's power on false claims about other estimators, sets, matrices and the noise. All are model-labelled."""

import pytest
from support import PENALTY

from claims.audit.deciding.evidence import refutation
from claims.search.refute import refute
from claims.syntax.statement import Statement

LOSS = "norm2(Y - X @ b)**2"
NET = f"b = argmin({LOSS} / (2*n) + lam * norm1(b) + t * norm2(b)**2 / 2)"
DANTZIG = "b = argmin(norm1(b), norminf(X.T @ (Y - X @ b)) / n <= lam)"
RIDGE = f"b = argmin({LOSS} + lam * norm2(b)**2)"
PURSUIT = "b = argmin(norm1(b), X @ b == X @ theta_star)"
FEASIBLE = "lam >= norminf(X.T @ eps) / n"
UNIVERSAL = "lam == 2 * sigma * sqrt(2 * log(2*d) / n)"


def claim(formula, *assume, **setting):
    listed = {
        key: value if key == "noise" else (value,) if key == "let" else tuple(value.split())
        for key, value in setting.items()
    }
    return Statement(formula, assume, **listed)


FALSE = {
    "the elastic net selects at most n": claim("norm0(b) <= n", let=NET),
    "the elastic net shrinks each coordinate": claim("abs(b[j]) <= abs(theta_hat[j])", "c_min > 0", let=NET),
    "a narrower cone for Dantzig": claim(
        "norm1((b - theta_star)[Sc]) <= 0.9 * norm1((b - theta_star)[S])", FEASIBLE, let=DANTZIG
    ),
    "Dantzig at an irrational penalty": claim(
        "norm1(b - theta_star) <= s * lam / compat(1) / 2", UNIVERSAL, FEASIBLE, "compat(1) > 0", let=DANTZIG
    ),
    "basis pursuit with half the cone": claim("b == theta_star", "re(1/2) > 0", let=PURSUIT),
    "basis pursuit at a tie": claim("b == theta_star", "rank(X[:, S]) == s", "irrepresentable <= 1", let=PURSUIT),
    "least squares is the shortest": claim("b == pinv(X) @ Y", let=f"b = argmin({LOSS})"),
    "best subset errs in s places": claim("norm0(b - theta_star) <= s", let=f"b = argmin({LOSS}, norm0(b) <= s)"),
    "the intercept is the mean": claim(
        "a == sum(Y) / n", let="a, b = argmin(norm2(Y - a * ones(n) - X @ b)**2 + lam * norm1(b))", scalars="a"
    ),
    "signs never change along the path": claim("b[j] * theta_hat[j] >= 0", "c_min > 0", let="b = lasso(t)"),
    "the sequential strong rule is safe": claim(
        "theta_hat[j] == 0", "t > lam", "abs(dot(X[:, j], Y - X @ b)) / n < 2 * lam - t", let="b = lasso(t)"
    ),
    "refitting keeps the signs": claim(
        "sign(b) == sign(theta_hat)", "c_min > 0", let=f"b = argmin({LOSS}, b[~supp(theta_hat)] == 0)"
    ),
    "an oracle inequality with half the price": claim(
        "norm2(X @ Delta)**2 / n <= norm2(X @ (b - theta_star))**2 / n + lam * norm1(b)", PENALTY, vectors="b"
    ),
    "the cone on any set of size s": claim("norm1(Delta[~T]) <= 3 * norm1(Delta[T])", PENALTY, "len(T) == s", sets="T"),
    "compatibility is monotone": claim("compat(3, T) >= compat(3, U)", "T <= U", "len(T) > 0", sets="T U"),
    "a block's eigenvalue bounds the whole": claim("eigmin(X[:, T].T @ X[:, T] / n) <= c_min", "len(T) > 0", sets="T"),
    "projections shrink the maximum norm": claim("norminf(X @ pinv(X) @ eps) <= norminf(eps)"),
    "the equicorrelation set is the support": claim(
        "where(abs(X.T @ (Y - X @ theta_hat)) == n * lam) == supp(theta_hat)", "c_min > 0"
    ),
    "support recovery at 0.9 of the penalty": claim(
        "supp(theta_hat) <= S",
        "s > 0",
        "irrepresentable < 1",
        "lam >= 0.9 * norminf(X.T @ (eps - Q @ eps)) / n / (1 - irrepresentable)",
        let="Q = X[:, S] @ pinv(X[:, S])",
    ),
    "ridge has no bias": claim(
        "expectation(norm2(X @ (b - theta_star))**2) <= sigma**2 * rank", let=RIDGE, noise="gaussian"
    ),
    "the expected maximum needs no log d": claim(
        "expectation(norminf(X.T @ eps)) <= sigma * sqrt(2 * n)", "col_max <= 1"
    ),
    "the tail of the noise needs no n": claim("prob(norminf(eps) >= t) <= 2 * exp(-t**2 / (2 * sigma**2))"),
    "the risk needs no log d": claim(
        "expectation(norm2(X @ Delta)**2) <= 50 * sigma**2 * s / compat(3)", "col_max <= 1", "compat(3) > 0", UNIVERSAL
    ),
    "nor does the rate with kappa": claim(
        "norm2(X @ Delta)**2 <= 72 * sigma**2 * s / kappa", "kappa > 0", PENALTY, UNIVERSAL
    ),
    "nor with normalised columns": claim(
        "prob(norm2(X @ Delta)**2 <= 200 * sigma**2 * s / compat(3)) >= 1/2",
        "col_min == 1",
        "col_max == 1",
        "compat(3) > 0",
        UNIVERSAL,
    ),
    "a selected coordinate is never exact": claim("supp(theta_hat) <= supp(Delta)", "incoherence == 0"),
    "the error is never the parameter": claim("Delta != theta_star", "s > 0"),
    "centred columns make the intercept zero": claim(
        "a == 0",
        "X.T @ ones(n) == 0",
        "rank >= 2",
        let="a, b = argmin(norm2(Y - a * ones(n) - X @ b)**2 + lam * norm1(b))",
        scalars="a",
    ),
    "ridge by its equations": claim(
        "norm1(b) <= norm1(a)",
        "norm2(X.T @ (Y - X @ b) - t * b) == 0",
        "X.T @ (Y - X @ a) == lam * a",
        "t > lam",
        vectors="a b",
    ),
    "a null vector on the sphere": claim(
        "norm1(v[Sc]) >= norm1(v[S])", "X @ v == 0", "norm2(v) == 1", "rank >= 2", vectors="v"
    ),
    "some minimiser beats the slow rate": claim(
        "some(norm2(X @ Delta)**2 / n <= 1.45 * lam * norm1(theta_star))", PENALTY
    ),
    "the other root": claim("a > 0", "a**2 == 4", scalars="a"),
    "norms are equivalent in every dimension": claim("norm1(v) <= 100 * norm2(v)", vectors="v"),
}


@pytest.mark.parametrize("seeds", [range(1), pytest.param(range(1, 6), marks=pytest.mark.thorough)], ids=["1", "5"])
@pytest.mark.parametrize("id", FALSE)
def test_it_is_refuted(id, seeds):
    for seed in seeds:
        assert refutation(FALSE[id], refute(FALSE[id], seed).counterexamples[0]).verdict == "refuted"
