"""Lines 96-123: Theorem 9.4, its proof, and the end of the proof, which the notes do not have."""

from claims import Chain, Claim
from claims.lecture9 import basic_inequality

HYPOTHESES = ["s > 0", "kappa > 0", "lam >= 2 * norminf(X.T @ eps) / n"]

cone = Claim(
    "theorem-9.4/cone",
    "norm1(Delta[Sc]) <= 3 * norm1(Delta[S])",
    assume=HYPOTHESES,
    expect="proved",
    uses=[basic_inequality.lemma],
    title="Δ lies in the cone",
    where="line 119",
)

prediction = Claim(
    "theorem-9.4/prediction",
    assume=HYPOTHESES,
    printed="norm2(X @ Delta)**2 / n <= 9 * lam**2 * s * kappa",
    corrected="norm2(X @ Delta)**2 / n <= 9 * lam**2 * s / kappa",
    expect="refuted",
    expect_corrected="proved",
    uses=[cone],
    title="Theorem 9.4, prediction",
    where="line 104",
    note="A better conditioned design should tighten the bound, so κ divides. "
    "The norm in line 100 has no subscript; the maximum norm is the intended reading.",
)

estimation = Claim(
    "theorem-9.4/estimation",
    "norm2(Delta) <= 3 / kappa * sqrt(s) * lam",
    assume=HYPOTHESES,
    expect="proved",
    uses=[cone],
    title="Theorem 9.4, estimation",
    where="line 105",
    note="The norm has no subscript; the Euclidean norm is the intended reading.",
)

Claim(
    "theorem-9.4/prediction/euclidean-noise",
    "norm2(X @ Delta)**2 / n <= 9 * lam**2 * s * kappa",
    assume=["s > 0", "kappa > 0", "lam >= 2 * norm2(X.T @ eps) / n"],
    expect="refuted",
    variant_of=prediction,
    title="Theorem 9.4, prediction, with the ℓ2 norm in line 100",
    where="lines 100-105",
)

Claim(
    "theorem-9.4/estimation/euclidean-noise",
    "norm2(Delta) <= 3 / kappa * sqrt(s) * lam",
    assume=["s > 0", "kappa > 0", "lam >= 2 * norm2(X.T @ eps) / n"],
    expect="proved",
    variant_of=estimation,
    title="Theorem 9.4, estimation, with the ℓ2 norm in line 100",
    where="lines 100-105",
)

Claim(
    "theorem-9.4/estimation/norm1",
    "norm1(Delta) <= 3 / kappa * sqrt(s) * lam",
    assume=HYPOTHESES,
    expect="refuted",
    variant_of=estimation,
    title="Theorem 9.4, estimation, with the ℓ1 norm of Δ",
    where="line 105",
)

Claim(
    "theorem-9.4/estimation/norminf",
    "norminf(Delta) <= 3 / kappa * sqrt(s) * lam",
    assume=HYPOTHESES,
    expect="proved",
    variant_of=estimation,
    title="Theorem 9.4, estimation, with the maximum norm of Δ",
    where="line 105",
)

Chain(
    "theorem-9.4/basic",
    "0",
    "<= norm2(X @ Delta)**2 / (2*n)",
    "<= dot(eps, X @ Delta) / n + lam * (norm1(theta_star) - norm1(theta_hat))",
    towards=cone,
    expect="proved",
    title="Proof of Theorem 9.4, basic inequality",
    where="line 111",
)

Chain(
    "theorem-9.4/sparsity",
    "norm1(theta_star) - norm1(theta_hat)",
    "== norm1(theta_star[S]) - norm1(theta_star[S] + Delta[S]) - norm1(theta_hat[Sc])",
    "== norm1(theta_star[S]) - norm1(theta_star[S] + Delta[S]) - norm1(Delta[Sc])",
    towards=cone,
    expect="proved",
    title="Proof of Theorem 9.4, splitting over S",
    where="line 115",
)

Chain(
    "theorem-9.4/proof",
    "0",
    "<= norm2(X @ Delta)**2 / (2*n)",
    "<= 2 * norminf(X.T @ eps) / n * norm1(Delta)"
    " + 2 * lam * (norm1(theta_star[S]) - norm1(theta_star[S] + Delta[S]) - norm1(Delta[Sc]))",
    "<= 2 * norminf(X.T @ eps) / n * norm1(Delta) + 2 * lam * (norm1(Delta[S]) - norm1(Delta[Sc]))",
    "<= lam * norm1(Delta[S]) + lam * norm1(Delta[Sc]) + 2 * lam * norm1(Delta[S]) - 2 * lam * norm1(Delta[Sc])",
    "== lam * (3 * norm1(Delta[S]) - norm1(Delta[Sc]))",
    corrected={1: "<= norm2(X @ Delta)**2 / n"},
    proves=cone,
    expect="proved",
    expect_corrected="proved",
    title="Proof of Theorem 9.4, the cone",
    where="line 119",
    note="The basic inequality is doubled here, so the whole prediction error is meant, not half of it. "
    "The cone follows either way, but the constants of the theorem need the whole.",
)

Chain(
    "theorem-9.4/ending",
    "norm2(X @ Delta)**2 / n",
    "<= lam * (3 * norm1(Delta[S]) - norm1(Delta[Sc]))",
    "<= 3 * lam * norm1(Delta[S])",
    "<= 3 * lam * sqrt(s) * norm2(Delta)",
    "<= 3 * lam * sqrt(s / kappa) * norm2(X @ Delta) / sqrt(n)",
    proves=prediction,
    expect="proved",
    ours=True,
    title="End of the proof, prediction",
    where="after line 123",
    note="The printed proof stops at the cone. Dividing the two ends by the root of the first gives the bound.",
)

Chain(
    "theorem-9.4/ending-estimation",
    "kappa * norm2(Delta)**2",
    "<= norm2(X @ Delta)**2 / n",
    "<= 9 * lam**2 * s / kappa",
    proves=estimation,
    expect="proved",
    ours=True,
    title="End of the proof, estimation",
    where="after line 123",
)

Claim(
    "theorem-9.4/l1-error",
    "norm1(Delta) <= 12 * s * lam / kappa",
    assume=HYPOTHESES,
    expect="proved",
    uses=[cone, estimation],
    ours=True,
    title="The ℓ1 bound that follows",
    where="after line 123",
    note="The cone and the estimation bound give this. Its worst case needs a growing d.",
)
