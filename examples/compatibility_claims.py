"""A fast rate under the compatibility condition, which asks less of X than the RE condition."""

from claims import Claim

Claim(
    "compatibility-bound",
    "norm2(X @ Delta)^2 / n + lam * norm1(Delta) <= 4 * s * lam^2 / compat(3)",
    assume=["lam >= 2 * norminf(X.T @ eps / n)", "s > 0", "compat(3) > 0"],
    expect="proved",
)
