"""Rates: bounds up to a constant. A true one is proved with a constant, and a false one is refuted by a family.

No instance refutes a lost √s, since on each some constant serves. `lasso-audit report examples/rate_claims.py` shows
how copies of one instance make the ratio of the two sides grow without bound.
"""

from claims import Claim

PENALTY = "lam >= 2 * norminf(X.T @ eps) / n"
CURVED = ["s > 0", "kappa > 0", PENALTY]

Claim("rate/l2", "norm2(Delta) ≲ lam * sqrt(s) / kappa", assume=CURVED, expect="proved")

Claim(
    "rate/l1",
    "norm1(Delta) ≲ lam * sqrt(s) / kappa",
    corrected="norm1(Delta) ≲ lam * s / kappa",
    assume=CURVED,
    expect="refuted",
    expect_corrected="proved",
    note="Going from the ℓ2 norm to the ℓ1 norm costs another √s.",
)

Claim(
    "rate/slow",
    "norm2(X @ Delta)**2 / n ≲ lam**2 * norm1(theta_star)",
    corrected="norm2(X @ Delta)**2 / n ≲ lam * norm1(theta_star)",
    assume=PENALTY,
    expect="refuted",
    expect_corrected="proved",
    note="The square of λ belongs to the fast rate. Here the two sides have different units.",
)
