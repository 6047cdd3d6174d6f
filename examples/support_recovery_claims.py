"""Support recovery by a primal-dual witness.

The witness w solves the Lasso with the columns off S left out. If those columns then correlate with its residual by
less than lam, it solves the whole problem too, and no solution uses them.
"""

from claims import Claim

TITLE = "Support recovery"

PROJECTION = "Q = X[:, S] @ pinv(X[:, S])"
WITNESS = [
    PROJECTION,
    "w = argmin(norm2(Y - X @ w)**2 / (2*n) + lam * norm1(w), w[Sc] == 0)",
    "z = X.T @ (Y - X @ w) / (n * lam)",  # the dual vector
]
HYPOTHESES = [
    "s > 0",
    "rank(X[:, S]) == s",
    "irrepresentable < 1",
    "lam >= 2 * norminf(X.T @ (eps - Q @ eps)) / n / (1 - irrepresentable)",
]

subgradient = Claim(
    "witness/subgradient",
    "norminf(z[S]) <= 1",
    let=WITNESS,
    expect="proved",
    title="On S, the dual vector is a subgradient",
)

residual = Claim(
    "witness/residual",
    "Y - X @ w == eps - Q @ eps + n * lam * pinv(X[:, S]).T @ z[S]",
    let=WITNESS,
    expect="proved",
    title="The residual is the noise outside the span of S, and a bias inside it",
)

feasible = Claim(
    "witness/strictly-feasible",
    "norminf(z[Sc]) <= (1 + irrepresentable) / 2",
    let=[*WITNESS, "bias = X.T @ pinv(X[:, S]).T @ z[S]", "outside = X.T @ (eps - Q @ eps) / (n * lam)"],
    assume=HYPOTHESES,
    uses=[subgradient, residual],
    hints=[
        "norm2(z - outside - bias) == 0",
        "norminf(bias[Sc]) <= irrepresentable * norminf(bias[S])",
        "norminf(bias[S]) <= 1",
        "norminf(z[Sc]) == norminf(outside[Sc] + bias[Sc])",
        "norminf(outside[Sc] + bias[Sc]) <= norminf(outside) + norminf(bias[Sc])",
    ],
    expect="proved",
    title="Strict dual feasibility",
)

Claim(
    "witness/certifies",
    "supp(theta_hat) <= S",
    let=WITNESS,
    assume="norminf(z[Sc]) < 1",
    uses=[subgradient],
    hints=[
        "dot(z, w) == norm1(w)",
        "dot(z, theta_hat) <= norm1(theta_hat[S]) + norminf(z[Sc]) * norm1(theta_hat[Sc])",
        "norm1(theta_hat) <= dot(z, theta_hat)",
    ],
    expect="proved",
    title="A strictly feasible witness keeps every solution within S",
)

theorem = Claim(
    "no-false-inclusion",
    "supp(theta_hat) <= S",
    let=PROJECTION,
    assume=HYPOTHESES,
    expect="proved",
    title="No solution selects a column off S",
)

Claim(
    "no-false-inclusion/at-the-boundary",
    "supp(theta_hat) <= S",
    assume=["s > 0", "rank(X[:, S]) == s", "irrepresentable <= 1", "eps == 0"],
    variant_of=theorem,
    expect="refuted",
    title="The same with irrepresentable <= 1",
    note="The inequality must be strict, even with no noise.",
)

Claim(
    "no-false-inclusion/whole-support",
    "supp(theta_hat) == S",
    let=PROJECTION,
    assume=HYPOTHESES,
    variant_of=theorem,
    expect="refuted",
    title="The same with all of S selected",
    note="That needs a lower bound on the entries of θ* as well.",
)
