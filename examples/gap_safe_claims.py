"""The Gap Safe rule, under the objective norm2(Y - X @ theta)**2 / 2 + lam * norm1(theta).

Take any vector b, such as a solver's iterate, and any dual feasible u. Their duality gap bounds the distance from u to
the optimal residual, and so shows of some columns that no solution uses them.
"""

from claims import Claim

TITLE = "The Gap Safe rule"

SETTING = {
    "loss_scale": "1/2",
    "vectors": ["b", "u:n"],
    "let": "gap = norm2(Y - X @ b)**2 / 2 + lam * norm1(b) - (norm2(Y)**2 - norm2(Y - u)**2) / 2",
}
FEASIBLE = "norminf(X.T @ u) <= lam"

duality = Claim(
    "gap-safe/weak-duality",
    "gap >= 0",
    assume=FEASIBLE,
    expect="proved",
    title="Weak duality",
    **SETTING,
)

sphere = Claim(
    "gap-safe/sphere",
    "norm2(Y - X @ theta_hat - u)**2 <= 2 * gap",
    assume=FEASIBLE,
    expect="proved",
    title="The optimal residual lies in a ball around u",
    **SETTING,
)

rule = Claim(
    "gap-safe/rule",
    "theta_hat[j] == 0",
    assume=[FEASIBLE, "abs(dot(X[:, j], u)) + sqrt(2 * gap) * norm2(X[:, j]) < lam"],
    uses=[sphere],
    hints=[
        "norm2(Y - X @ theta_hat - u) <= sqrt(2 * gap)",
        "abs(dot(X[:, j], Y - X @ theta_hat - u)) <= sqrt(2 * gap) * norm2(X[:, j])",
        "abs(dot(X[:, j], Y - X @ theta_hat)) < lam",
    ],
    expect="proved",
    title="The rule is safe",
    **SETTING,
)

Claim(
    "gap-safe/rule/lost-factor",
    "theta_hat[j] == 0",
    assume=[FEASIBLE, "abs(dot(X[:, j], u)) + sqrt(gap) * norm2(X[:, j]) < lam"],
    variant_of=rule,
    expect="refuted",
    title="The rule with the factor 2 lost from the radius",
    **SETTING,
)

Claim(
    "gap-safe/rule/not-strict",
    "theta_hat[j] == 0",
    assume=[FEASIBLE, "abs(dot(X[:, j], u)) + sqrt(2 * gap) * norm2(X[:, j]) <= lam"],
    variant_of=rule,
    expect="refuted",
    title="The rule with <= for <",
    note="At the solution the gap is zero, and every selected column meets the bound with equality.",
    **SETTING,
)
