"""Lines 34-40: Lemma 9.1 and its proof."""

from claims import Chain, Claim

lemma = Claim(
    "lemma-9.1",
    "norm2(X @ Delta)**2 / (2*n) <= dot(eps, X @ Delta) / n + lam * (norm1(theta_star) - norm1(theta_hat))",
    expect="proved",
    title="Lemma 9.1",
    where="line 36",
)

Chain(
    "lemma-9.1/proof",
    "(norm2(eps)**2 + norm2(X @ Delta)**2 - 2 * dot(eps, X @ Delta)) / (2*n) + lam * norm1(theta_hat)",
    "== norm2(eps - X @ Delta)**2 / (2*n) + lam * norm1(theta_hat)",
    "== norm2(Y - X @ theta_hat)**2 / (2*n) + lam * norm1(theta_hat)",
    "<= norm2(Y - X @ theta_star)**2 / (2*n) + lam * norm1(theta_star)",
    "== norm2(eps)**2 / (2*n) + lam * norm1(theta_star)",
    proves=lemma,
    expect="proved",
    title="Proof of Lemma 9.1",
    where="line 40",
)
