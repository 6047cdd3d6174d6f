"""What does and does not happen along the Lasso path, as the penalty rises from lam to t."""

from claims import Claim

TITLE = "The Lasso path"

LATER = "b = lasso(t)"
UNIQUE = ["t > lam", "c_min > 0"]  # so no counterexample can be blamed on a choice among solutions

l1 = Claim(
    "path/l1-norm-falls",
    "norm1(b) <= norm1(theta_hat)",
    let=LATER,
    assume="t > lam",
    expect="proved",
    title="The ℓ1 norm falls",
)

Claim(
    "path/residual-grows",
    "norm2(Y - X @ b) >= norm2(Y - X @ theta_hat)",
    let=LATER,
    assume="t > lam",
    uses=[l1],
    expect="proved",
    title="The residual grows",
)

Claim(
    "path/fit-is-continuous",
    "norm2(X @ (b - theta_hat))**2 / n <= (t - lam) * (norm1(theta_hat) - norm1(b))",
    let=LATER,
    expect="proved",
    title="The fit moves little when the penalty does",
)

nested = Claim(
    "path/orthogonal-supports-shrink",
    "supp(b) <= supp(theta_hat)",
    let=LATER,
    assume=["t > lam", "incoherence == 0"],
    expect="proved",
    title="On an orthogonal design, a column that has left stays out",
)

Claim(
    "folklore/supports-shrink",
    "supp(b) <= supp(theta_hat)",
    let=LATER,
    assume=UNIQUE,
    variant_of=nested,
    expect="refuted",
    title="A column that has left stays out",
)

Claim(
    "folklore/fewer-columns",
    "norm0(b) <= norm0(theta_hat)",
    let=LATER,
    assume=UNIQUE,
    expect="refuted",
    title="A larger penalty selects no more columns",
)

Claim(
    "folklore/l2-norm-falls",
    "norm2(b) <= norm2(theta_hat)",
    let=LATER,
    assume=UNIQUE,
    variant_of=l1,
    expect="refuted",
    title="The ℓ2 norm falls",
)

Claim(
    "folklore/signs-stay",
    "b[j] * theta_hat[j] >= 0",
    let=LATER,
    assume=UNIQUE,
    expect="refuted",
    title="No coefficient changes its sign",
)
