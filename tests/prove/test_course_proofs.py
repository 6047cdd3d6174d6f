"""Results about other estimators, index sets, matrices and expectations are proved, and their near misses are not."""

import pytest

from claims.prove.accept import accept
from claims.prove.proof import QUICK, prove
from claims.syntax.statement import Statement

LEAST_SQUARES = "b = argmin(norm2(Y - X @ b)**2)"
RIDGE = "b = argmin(norm2(Y - X @ b)**2 + lam * norm2(b)**2)"
NET = "b = argmin(norm2(Y - X @ b)**2 / (2*n) + lam * norm1(b) + t * norm2(b)**2)"
ON_S = "b = argmin(norm2(Y - X @ b)**2, b[Sc] == 0)"
PROJECTION = "Q = X[:, S] @ pinv(X[:, S])"
EQUICORRELATED = "E = where(abs(X.T @ (Y - X @ theta_hat)) == n * lam)"


def stated(formula, let=None, *assume, **more):
    return Statement(formula, assume, let=(let,) if let else (), **more)


@pytest.mark.parametrize(
    "claim",
    [
        stated("b - theta_star == inv(X.T @ X) @ X.T @ eps", LEAST_SQUARES, "rank == d"),
        stated("X @ b == X @ pinv(X) @ Y", LEAST_SQUARES),
        stated("expectation(norm2(Y - X @ b)**2) == sigma**2 * (n - rank)", LEAST_SQUARES, noise="gaussian"),
        stated("expectation(b[j]) == theta_star[j]", LEAST_SQUARES, "rank == d"),
        stated("b == X.T @ inv(X @ X.T + lam * I) @ Y", RIDGE),
        stated("b == 0", NET, "lam >= norminf(X.T @ Y) / n"),
        stated("b == inv(X[:, S].T @ X[:, S]) @ X[:, S].T @ Y", ON_S, "rank(X[:, S]) == s"),
        stated("supp(theta_hat) <= E", EQUICORRELATED),
        stated("theta_hat[Sc] == 0", None, "eps == 0", "s > 0", "irrepresentable < 1"),
        stated("norm2(Q @ eps) <= norm2(eps)", PROJECTION),
        stated("eigmin(X[:, S].T @ X[:, S]) / n >= kappa", None, "s > 0"),
        stated("len(T) <= len(U)", None, "T <= U", sets=("T", "U")),
        stated("expectation(norm2(eps)) <= sigma * sqrt(n)"),
    ],
    ids=lambda claim: claim.formula,
)
def test_it_is_proved_and_its_certificate_stands_alone(claim):
    proof = prove(claim)
    assert accept(claim, proof.certificate).steps == proof.steps


@pytest.mark.parametrize(
    "claim",
    [
        stated("b == pinv(X) @ Y", LEAST_SQUARES),
        stated("expectation(norm2(Y - X @ b)**2) == sigma**2 * (n - rank)", LEAST_SQUARES),
        stated("expectation(b[j]) == theta_star[j]", LEAST_SQUARES),
        stated("supp(theta_hat) == E", EQUICORRELATED),
        stated("theta_hat[Sc] == 0", None, "eps == 0", "s > 0", "irrepresentable <= 1"),
    ],
    ids=lambda claim: claim.formula,
)
def test_a_near_miss_is_not_proved(claim):
    assert prove(claim, effort=QUICK) is None
