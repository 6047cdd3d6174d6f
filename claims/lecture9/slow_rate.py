"""Lines 42-52: Theorem 9.2 and its proof."""

from claims import Chain, Claim
from claims.lecture9 import basic_inequality

Claim(
    "theorem-9.2/largest-correlation",
    "norminf(X.T @ eps / n) == max(abs(dot(X[:, j], eps) / n) for j in range(d))",
    expect="proved",
    title="Theorem 9.2, the identity in its hypothesis",
    where="line 44",
)

theorem = Claim(
    "theorem-9.2",
    assume="lam >= norminf(X.T @ eps / n)",
    printed="norm2(X @ Delta / n)**2 <= 4 * norm1(theta_star) * lam",
    corrected="norm2(X @ Delta)**2 / n <= 4 * norm1(theta_star) * lam",
    expect="proved",
    expect_corrected="proved",
    uses=[basic_inequality.lemma],
    title="Theorem 9.2",
    where="line 48",
    note="With n inside the square, the bound is weaker than meant by a factor n.",
)

Chain(
    "theorem-9.2/proof",
    "norm2(X @ Delta)**2 / (2*n)",
    "<= dot(eps, X @ Delta) / n + lam * (norm1(theta_star) - norm1(theta_hat))",
    "<= norminf(X.T @ eps) / n * norm1(Delta) + lam * (norm1(theta_star) - norm1(theta_hat))",
    "<= norminf(X.T @ eps) / n * (norm1(theta_star) + norm1(theta_hat)) + lam * (norm1(theta_star) - norm1(theta_hat))",
    "<= (norminf(X.T @ eps) / n - lam) * norm1(theta_hat) + (norminf(X.T @ eps) / n + lam) * norm1(theta_hat)",
    "<= 2 * lam * norm1(theta_star)",
    corrected={
        4: "<= (norminf(X.T @ eps) / n - lam) * norm1(theta_hat) + (norminf(X.T @ eps) / n + lam) * norm1(theta_star)"
    },
    expect={1: "proved", 2: "proved", 3: "proved", 4: "refuted", 5: "refuted"},
    expect_corrected="proved",
    proves=theorem,
    title="Proof of Theorem 9.2",
    where="line 52",
    note="The last norm of the fourth line should be that of the true parameter.",
)
