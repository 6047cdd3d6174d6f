"""Lines 68-70: the estimation bound for a design of full rank, in each of its readings."""

from claims import Claim
from claims.lecture9 import slow_rate, tuning

CURVED = ["d <= n", "c_min > 0"]
PENALTY = "lam >= norminf(X.T @ eps / n)"  # carried over from Theorem 9.2; line 68 does not repeat it

estimation = Claim(
    "estimation",
    assume=CURVED,
    added=PENALTY,
    printed="norm2(Delta)**2 <= norm1(theta_star) / (c_min * lam)",
    corrected="norm2(Delta)**2 <= 4 * lam * norm1(theta_star) / c_min",
    expect="refuted",
    expect_corrected="proved",
    uses=[slow_rate.theorem],
    title="Estimation bound",
    where="line 70",
    note="λ should multiply, and the factor 4 is lost. The norms have no subscript; this is the intended reading.",
)

for reading, formula, title in [
    ("euclidean", "norm2(Delta)**2 <= norm2(theta_star) / (c_min * lam)", "as printed, with the ℓ2 norm of θ*"),
    ("factor-alone", "norm2(Delta)**2 <= lam * norm1(theta_star) / c_min", "only the factor 4 lost"),
    ("division-alone", "norm2(Delta)**2 <= 4 * norm1(theta_star) / (c_min * lam)", "only λ misplaced"),
    ("norm-alone", "norm2(Delta)**2 <= 4 * lam * norm2(theta_star) / c_min", "corrected, but with the ℓ2 norm of θ*"),
]:
    Claim(
        f"estimation/{reading}",
        formula,
        assume=CURVED,
        added=PENALTY,
        expect="refuted",
        variant_of=estimation,
        title=f"Estimation bound, {title}",
        where="line 70",
    )

Claim(
    "estimation/norm-alone/very-sparse",
    "norm2(Delta)**2 <= 4 * lam * norm2(theta_star) / c_min",
    assume=CURVED,
    added=[PENALTY, "s <= 4"],
    expect="proved",
    variant_of=estimation,
    ours=True,
    title="Estimation bound, corrected, with the ℓ2 norm of θ* and s at most 4",
    where="line 70",
    note="So a counterexample to the bound with the ℓ2 norm needs s of 5 or more.",
)

# Line 70 can also be read as going on from line 64: with the tuned lam, and with probability 1 - 1/n.
Claim(
    "estimation/likely",
    assume=[*CURVED, *tuning.TUNED],
    printed="prob(norm2(Delta)**2 <= norm1(theta_star) / (c_min * lam)) >= 1 - 1/n",
    corrected="prob(norm2(Delta)**2 <= 4 * lam * norm1(theta_star) / c_min) >= 1 - 1/n",
    expect="refuted",
    expect_corrected="proved",
    variant_of=estimation,
    title="Estimation bound with high probability",
    where="lines 64-70",
)

Claim(
    "estimation/likely-euclidean",
    "prob(norm2(Delta)**2 <= norm2(theta_star) / (c_min * lam)) >= 1 - 1/n",
    assume=[*CURVED, *tuning.TUNED],
    expect="refuted",
    variant_of=estimation,
    title="Estimation bound with high probability, as printed, with the ℓ2 norm of θ*",
    where="lines 64-70",
)

Claim(
    "estimation/likely-norm-alone",
    "prob(norm2(Delta)**2 <= 4 * lam * norm2(theta_star) / c_min) >= 1 - 1/n",
    assume=[*CURVED, *tuning.TUNED],
    expect="refuted",
    variant_of=estimation,
    title="Estimation bound with high probability, corrected, but with the ℓ2 norm of θ*",
    where="lines 64-70",
    note="The ℓ2 norm of θ* can be smaller than its ℓ1 norm by the root of s, so this fails once s is large enough.",
)
