"""Lines 54-70: the tail bound, the choice of lam, and the rates that follow."""

from claims import Chain, Claim
from claims.lecture9 import slow_rate

COLUMNS = "col_max <= C"
LONGEST = "max(norm2(X[:, j])**2 for j in range(d))"
TAIL = "2 * d * exp(-t**2 * n / (2 * sigma**2 * C**2))"
CHOICE = "sqrt(2 * sigma**2 * C**2 / n * (log(1 / delta) + log(2*d)))"

tail = Claim(
    "tail-bound",
    f"prob(norminf(X.T @ eps / n) >= t) <= {TAIL}",
    assume=COLUMNS,
    expect="proved",
    title="Tail bound, end to end",
    where="line 58",
    note="The noise must be sub-Gaussian as a vector, not only in each coordinate; every probability here takes it so.",
)

choice = Claim(
    "choice-of-lam",
    "prob(norminf(X.T @ eps / n) >= lam) <= delta",
    assume=[COLUMNS, f"lam == {CHOICE}"],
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
    f"<= 2 * d * exp(-t**2 * n / (2 * sigma**2 * {LONGEST}))",
    f"<= {TAIL}",
    corrected={4: f"<= 2 * d * exp(-t**2 * n**2 / (2 * sigma**2 * {LONGEST}))"},
    expect={1: "proved", 2: "proved", 3: "proved", 4: "proved", 5: "refuted"},
    added="col_min > 0",
    proves=tail,
    title="Proof of the tail bound",
    where="line 58",
    note="The fourth line needs n squared. The third divides by the column norms, so none may be zero.",
)

Claim(
    "tail-bound/proof/link-6",
    f"{TAIL} <= delta",
    assume=[COLUMNS, f"t == {CHOICE}"],
    expect="proved",
    title="Proof of the tail bound, link 6",
    where="lines 58-62",
)

Claim(
    "tail-bound/column-norms",
    assume=COLUMNS,
    printed="norm2(X[:, j])**2 < C**2 * n",
    corrected="norm2(X[:, j])**2 <= C**2 * n",
    expect="refuted",
    expect_corrected="proved",
    title="Bound on the column norms",
    where="line 58",
    note="The hypothesis allows equality.",
)


def rate(factor: str, column_bound: str) -> str:
    level = f"sqrt(2 * sigma**2 * {column_bound} * (log(n) + log(2*d)) / n)"
    return f"prob(norm2(X @ Delta)**2 / n <= {factor}norm1(theta_star) * {level}) >= 1 - 1/n"


TUNED = [COLUMNS, "lam == sqrt(2 * sigma**2 * C**2 / n * (log(n) + log(2*d)))"]

likely = Claim(
    "slow-rate",
    assume=TUNED,
    printed=rate("", "C"),
    corrected=rate("4 * ", "C**2"),
    expect="refuted",
    expect_corrected="proved",
    uses=[slow_rate.theorem, choice],
    title="Slow rate with high probability",
    where="line 66",
    note="The factor 4 of Theorem 9.2 is lost, and C should be squared. Each slip alone makes the bound false.",
)

for slip, title, formula in [
    ("factor", "the factor 4 lost", rate("", "C**2")),
    ("square", "the square of C lost", rate("4 * ", "C")),
]:
    Claim(
        f"slow-rate/{slip}-alone",
        formula,
        assume=TUNED,
        expect="refuted",
        variant_of=likely,
        title=f"Slow rate, only {title}",
        where="line 66",
    )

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

for variant, title, formula, verdict in [
    ("euclidean", "as printed, with the ℓ2 norm of θ*", "norm2(theta_star) / (c_min * lam)", "refuted"),
    ("factor-alone", "only the factor 4 lost", "lam * norm1(theta_star) / c_min", "refuted"),
    ("division-alone", "only λ misplaced", "4 * norm1(theta_star) / (c_min * lam)", "refuted"),
    ("norm-alone", "corrected, but with the ℓ2 norm of θ*", "4 * lam * norm2(theta_star) / c_min", "refuted"),
]:
    Claim(
        f"estimation/{variant}",
        f"norm2(Delta)**2 <= {formula}",
        assume=CURVED,
        added=PENALTY,
        expect=verdict,
        variant_of=estimation,
        title=f"Estimation bound, {title}",
        where="line 70",
    )
