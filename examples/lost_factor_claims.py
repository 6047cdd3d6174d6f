"""A true theorem whose proof loses a factor 2, under the objective norm2(Y - X @ theta)^2 / 2 + lam * norm1(theta)."""

from claims import Chain, Claim

theorem = Claim(
    "slow-rate-unscaled",
    "norm2(X @ Delta)^2 <= 4 * lam * norm1(theta_star)",
    assume="lam >= norminf(X.T @ eps)",
    loss_scale="1/2",
    expect="proved",
)

Chain(
    "slow-rate-unscaled/proof",
    "norm2(X @ Delta)^2",
    "<= 2 * dot(eps, X @ Delta) + 2 * lam * (norm1(theta_star) - norm1(theta_hat))",
    "<= 2 * lam * norm1(Delta) + 2 * lam * (norm1(theta_star) - norm1(theta_hat))",
    "<= 2 * lam * norm1(theta_star)",  # the triangle inequality gives 4
    "<= 4 * lam * norm1(theta_star)",
    proves=theorem,
    expect={1: "proved", 2: "proved", 3: "refuted", 4: "proved"},
)
