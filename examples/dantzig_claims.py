"""The Dantzig selector: the least l1 norm whose residual correlates with no column by more than lam."""

from claims import Chain, Claim

TITLE = "The Dantzig selector"

SELECTOR = ["b = argmin(norm1(b), norminf(X.T @ (Y - X @ b)) / n <= lam)", "h = b - theta_star"]
PENALTY = "lam >= norminf(X.T @ eps) / n"  # so theta_star is feasible

cone = Claim(
    "dantzig/cone",
    "norm1(h[Sc]) <= norm1(h[S])",
    let=SELECTOR,
    assume=PENALTY,
    expect="proved",
    title="The error lies in the cone with constant 1",
)

tube = Claim(
    "dantzig/tube",
    "norminf(X.T @ X @ h) / n <= 2 * lam",
    let=SELECTOR,
    assume=PENALTY,
    expect="proved",
    title="The error lies in a tube",
)

prediction = Claim(
    "dantzig/prediction",
    "norm2(X @ h)**2 / n <= 16 * s * lam**2 / compat(1)",
    let=SELECTOR,
    assume=[PENALTY, "s > 0", "compat(1) > 0"],
    uses=[cone, tube],
    expect="proved",
    title="The fast rate",
)

Chain(
    "dantzig/prediction/proof",
    "norm2(X @ h)**2 / n",
    "<= norminf(X.T @ X @ h) / n * norm1(h)",
    "<= 2 * lam * norm1(h)",
    "<= 4 * lam * norm1(h[S])",
    "<= 4 * lam * sqrt(s / compat(1)) * norm2(X @ h) / sqrt(n)",
    proves=prediction,
    expect="proved",
    title="Proof of the fast rate",
)

Claim(
    "dantzig/cone/small-penalty",
    "norm1(h[Sc]) <= norm1(h[S])",
    let=SELECTOR,
    assume="lam >= norminf(X.T @ eps) / (2*n)",
    variant_of=cone,
    expect="refuted",
    title="The cone with half the penalty",
    note="θ* is then no longer feasible.",
)

shorter = Claim(
    "dantzig/shorter-than-lasso",
    "norm1(b) <= norm1(theta_hat)",
    let=SELECTOR,
    expect="proved",
    title="Every Lasso solution is feasible, so the selector is no longer",
)

Claim(
    "dantzig/same-as-lasso",
    "b == theta_hat",
    let=SELECTOR,
    assume="c_min > 0",
    variant_of=shorter,
    expect="refuted",
    title="The selector is the Lasso solution when X has full rank",
)
