"""Oracle inequalities: the Lasso predicts nearly as well as any sparse vector b, whatever theta_star is."""

from claims import Claim

TITLE = "Oracle inequalities"

PENALTY = "lam >= 2 * norminf(X.T @ eps) / n"
NAMES = ["T = supp(b)", "h = theta_hat - b"]

Claim(
    "oracle/slow",
    "norm2(X @ Delta)**2 / n <= norm2(X @ (b - theta_star))**2 / n + 4 * lam * norm1(b)",
    vectors="b",
    assume="lam >= norminf(X.T @ eps) / n",
    expect="proved",
    title="The slow oracle inequality, which asks nothing of X",
)

comparison = Claim(
    "oracle/comparison",
    "norm2(X @ Delta)**2 / n + norm2(X @ h)**2 / n + lam * norm1(h[~T])"
    " <= norm2(X @ (b - theta_star))**2 / n + 3 * lam * norm1(h[T])",
    vectors="b",
    let=NAMES,
    assume=PENALTY,
    expect="proved",
    title="Comparison with any vector",
    note="The second term comes from the optimality conditions; comparing the two objectives would lose it.",
)

sharp = Claim(
    "oracle/sharp",
    "norm2(X @ Delta)**2 / n <= norm2(X @ (b - theta_star))**2 / n + 9/4 * lam**2 * len(T) / compat(3, T)",
    vectors="b",
    let=NAMES,
    assume=[PENALTY, "len(T) > 0", "compat(3, T) > 0"],
    uses=[comparison],
    expect="proved",
    title="The sharp oracle inequality",
    note="Outside the cone of T the comparison gives it at once, and inside the cone compatibility does.",
)

Claim(
    "oracle/sharp/constant-2",
    "norm2(X @ Delta)**2 / n <= norm2(X @ (b - theta_star))**2 / n + 2 * lam**2 * len(T) / compat(3, T)",
    vectors="b",
    let=NAMES,
    assume=[PENALTY, "len(T) > 0", "compat(3, T) > 0"],
    variant_of=sharp,
    expect="refuted",
    title="The same with 2 for 9/4",
)

Claim(
    "oracle/sharp/wrong-set",
    "norm2(X @ Delta)**2 / n <= norm2(X @ (b - theta_star))**2 / n + 9/4 * lam**2 * len(T) / compat(3, S)",
    vectors="b",
    let=NAMES,
    assume=[PENALTY, "len(T) > 0", "s > 0", "compat(3, S) > 0"],
    variant_of=sharp,
    expect="refuted",
    title="The same with compatibility on the support of θ*",
    note="The constant must be that of the set that is counted.",
)
