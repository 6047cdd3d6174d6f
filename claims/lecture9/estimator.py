"""Lines 25-30: the estimator (9.1) and the remarks on its solutions."""

from claims import Claim

Claim(
    "estimator/convex",
    "norm2(Y - X @ (t * u + (1 - t) * v))**2 / (2*n) + lam * norm1(t * u + (1 - t) * v)"
    " <= t * (norm2(Y - X @ u)**2 / (2*n) + lam * norm1(u))"
    " + (1 - t) * (norm2(Y - X @ v)**2 / (2*n) + lam * norm1(v))",
    assume="t <= 1",
    vectors=["u", "v"],
    expect="proved",
    title="The objective is convex",
    where="line 28",
)

Claim(
    "estimator/some-solution-is-sparse",
    "some(norm0(theta_hat) <= min(n, d))",
    expect="proved",
    title="Some solution is sparse",
    where="line 28",
)

Claim(
    "estimator/not-every-solution-is-sparse",
    "norm0(theta_hat) > min(n, d)",
    exists=True,
    title="Not every solution is sparse",
    where="line 28",
    note="Between two sparse solutions lie solutions with more non-zeros than either.",
)

for shape, hypothesis in [("tall", "d <= n"), ("wide", "d > n")]:
    Claim(
        f"estimator/solution-exists-{shape}",
        "some(norm2(Y - X @ theta_hat)**2 / (2*n) + lam * norm1(theta_hat)"
        " <= norm2(Y - X @ v)**2 / (2*n) + lam * norm1(v))",
        assume=hypothesis,
        vectors="v",
        expect="proved",
        title=f"A solution exists when {hypothesis}",
        where="line 30",
    )

Claim(
    "estimator/several-solutions",
    "norm1(theta_hat - theta_alt) > 0",
    exists=True,
    title="There can be several solutions",
    where="line 30",
)

Claim(
    "estimator/unique-fit",
    "norm2(X @ theta_hat - X @ theta_alt) == 0",
    expect="proved",
    title="All solutions have the same fit",
    where="line 30",
)
