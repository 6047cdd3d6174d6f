"""The Lasso's relatives: what carries over, and what has to change with the norm.

The sources are Yuan and Lin (2006) for the group Lasso, and Belloni, Chernozhukov and Wang (2011) for the square-root
Lasso. The statements are in our own notation, and the refuted one is a slip that a reader might make.
"""

from claims import Claim

GROUP_LASSO = "b = argmin(norm2(Y - X @ b)**2 / (2*n) + lam * sum(norm2(b[g]) for g in G))"
ROOT_LASSO = "b = argmin(norm2(Y - X @ b) / sqrt(n) + t * norm1(b))"

dual_norm = Claim(
    "group/dual-norm",
    "dot(u, v) <= max(norm2(u[g]) for g in G) * sum(norm2(v[g]) for g in G)",
    vectors=["u", "v"],
    groups="G",
    expect="proved",
    note="The largest norm of a block is to the group norm what the maximum norm is to the l1 norm.",
)

lam_max = Claim(
    "group/lam-max",
    "b == 0",
    assume="lam > max(norm2(X[:, g].T @ Y) for g in G) / n",
    let=GROUP_LASSO,
    groups="G",
    expect="proved",
    note="Above the dual norm of the correlations, no group enters.",
)

lasso_lam_max = Claim(
    "group/lam-max-of-the-lasso",
    "b == 0",
    assume="lam > norminf(X.T @ Y) / n",
    let=GROUP_LASSO,
    groups="G",
    expect="refuted",
    note="The Lasso's threshold is too low: columns that are each weak can be strong together.",
)

active_groups = Claim(
    "group/kkt",
    "all(norm2(b[g]) == 0 or norm2(X[:, g].T @ (Y - X @ b)) / n == lam for g in G)",
    let=GROUP_LASSO,
    groups="G",
    expect="proved",
    note="Each active group correlates with the residual by exactly lam.",
)

root_cone = Claim(
    "square-root/cone",
    "norm1((b - theta_star)[Sc]) <= 3 * norm1((b - theta_star)[S])",
    assume=["norm2(eps) > 0", "t >= 2 * norminf(X.T @ eps) / (sqrt(n) * norm2(eps))"],
    let=ROOT_LASSO,
    expect="proved",
    note="The condition on t does not change when the noise is rescaled, so t can be chosen without knowing sigma.",
)

root_is_a_lasso = Claim(
    "square-root/is-a-lasso",
    "X @ b == X @ theta_hat",
    assume="lam == t * norm2(Y - X @ b) / sqrt(n)",
    let=ROOT_LASSO,
    expect="proved",
    note="It is the Lasso whose penalty is t times the estimated standard deviation of the noise.",
)
