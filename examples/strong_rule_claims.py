"""The basic strong rule discards columns before the fit. It is a heuristic, and the audit shows that it can err."""

from claims import Claim

Claim(
    "strong-rule",
    "theta_hat[j] == 0",
    assume="abs(dot(X[:, j], Y)) / n < 2 * lam - norminf(X.T @ Y / n)",
    expect="refuted",
)
