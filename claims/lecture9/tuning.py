"""Lines 54-66: the tail bound, the choice of lam, and the slow rate that follows."""

from claims import Chain, Claim
from claims.lecture9 import slow_rate

tail = Claim(
    "tail-bound",
    "prob(norminf(X.T @ eps / n) >= t) <= 2 * d * exp(-t**2 * n / (2 * sigma**2 * C**2))",
    assume="col_max <= C",
    expect="proved",
    title="Tail bound, end to end",
    where="line 58",
    note="The noise must be sub-Gaussian as a vector, not only in each coordinate; every probability here takes it so.",
)

choice = Claim(
    "choice-of-lam",
    "prob(norminf(X.T @ eps / n) >= lam) <= delta",
    assume=["col_max <= C", "lam == sqrt(2 * sigma**2 * C**2 / n * (log(1 / delta) + log(2*d)))"],
    expect="proved",
    uses=[tail],
    title="The choice of λ gives δ",
    where="line 62",
)

Chain(
    "tail-bound/proof",
    "prob(norminf(X.T @ eps / n) >= t)",
    "<= prob(max(abs(dot(X[:, j], eps)) for j in range(d)) >= t * n)",
    "<= sum(prob(abs(dot(X[:, j], eps)) >= t * n) for j in range(d))",
    "<= sum(prob(abs(dot(X[:, j], eps)) / norm2(X[:, j]) >= t * n / norm2(X[:, j])) for j in range(d))",
    "<= 2 * d * exp(-t**2 * n / (2 * sigma**2 * max(norm2(X[:, j])**2 for j in range(d))))",
    "<= 2 * d * exp(-t**2 * n / (2 * sigma**2 * C**2))",
    corrected={4: "<= 2 * d * exp(-t**2 * n**2 / (2 * sigma**2 * max(norm2(X[:, j])**2 for j in range(d))))"},
    expect={1: "proved", 2: "proved", 3: "proved", 4: "proved", 5: "refuted"},
    expect_corrected="proved",
    added="col_min > 0",
    proves=tail,
    title="Proof of the tail bound",
    where="line 58",
    note="The fourth line needs n squared. The third divides by the column norms, so none may be zero.",
)

Claim(
    "tail-bound/proof/link-6",
    "2 * d * exp(-t**2 * n / (2 * sigma**2 * C**2)) <= delta",
    assume=["col_max <= C", "t == sqrt(2 * sigma**2 * C**2 / n * (log(1 / delta) + log(2*d)))"],
    expect="proved",
    title="Proof of the tail bound, link 6",
    where="lines 58-62",
)

Claim(
    "tail-bound/column-norms",
    assume="col_max <= C",
    printed="norm2(X[:, j])**2 < C**2 * n",
    corrected="norm2(X[:, j])**2 <= C**2 * n",
    expect="refuted",
    expect_corrected="proved",
    title="Bound on the column norms",
    where="line 58",
    note="The hypothesis allows equality.",
)

TUNED = ["col_max <= C", "lam == sqrt(2 * sigma**2 * C**2 / n * (log(n) + log(2*d)))"]  # line 62 at delta = 1/n

likely = Claim(
    "slow-rate",
    assume=TUNED,
    printed="prob(norm2(X @ Delta)**2 / n <= norm1(theta_star) * sqrt(2 * sigma**2 * C * (log(n) + log(2*d)) / n))"
    " >= 1 - 1/n",
    corrected="prob(norm2(X @ Delta)**2 / n"
    " <= 4 * norm1(theta_star) * sqrt(2 * sigma**2 * C**2 * (log(n) + log(2*d)) / n)) >= 1 - 1/n",
    expect="refuted",
    expect_corrected="proved",
    uses=[slow_rate.theorem, choice],
    title="Slow rate with high probability",
    where="line 66",
    note="The factor 4 of Theorem 9.2 is lost, and C should be squared. Each slip alone makes the bound false.",
)

Claim(
    "slow-rate/factor-alone",
    "prob(norm2(X @ Delta)**2 / n <= norm1(theta_star) * sqrt(2 * sigma**2 * C**2 * (log(n) + log(2*d)) / n))"
    " >= 1 - 1/n",
    assume=TUNED,
    expect="refuted",
    variant_of=likely,
    title="Slow rate, only the factor 4 lost",
    where="line 66",
)

Claim(
    "slow-rate/square-alone",
    "prob(norm2(X @ Delta)**2 / n <= 4 * norm1(theta_star) * sqrt(2 * sigma**2 * C * (log(n) + log(2*d)) / n))"
    " >= 1 - 1/n",
    assume=TUNED,
    expect="refuted",
    variant_of=likely,
    title="Slow rate, only the square of C lost",
    where="line 66",
)

Claim(
    "slow-rate/square-in-lam-too",
    "prob(norm2(X @ Delta)**2 / n <= 4 * norm1(theta_star) * sqrt(2 * sigma**2 * C * (log(n) + log(2*d)) / n))"
    " >= 1 - 1/n",
    assume=["col_max <= C", "lam == sqrt(2 * sigma**2 * C / n * (log(n) + log(2*d)))"],
    expect="refuted",
    variant_of=likely,
    title="Slow rate with the factor 4, and C for its square in λ as well",
    where="lines 62-66",
    note="Such a λ is too small for the noise once C is large.",
)
