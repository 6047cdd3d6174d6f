"""Estimators with Euclidean norms that are not squared, and exact instances of them."""

from claims.search.small import small_worlds
from claims.syntax.statement import Statement

LOSS = "norm2(Y - X @ b)**2 / (2*n)"
ESTIMATORS = {
    "group": f"{LOSS} + lam * sum(norm2(b[g]) for g in G)",
    "weighted": f"{LOSS} + lam * sum(sqrt(len(g)) * norm2(b[g]) for g in G)",
    "sparse group": f"{LOSS} + t * norm1(b) + lam * sum(norm2(b[g]) for g in G)",
    "some groups": f"{LOSS} + lam * sum(norm2(b[g]) for g in G if len(g) > 1)",
    "by fits": f"{LOSS} + lam * sum(norm2(X[:, g] @ b[g]) for g in G)",
    "square root": "norm2(Y - X @ b) / sqrt(n) + lam * norm1(b)",
    "square root and ridge": "norm2(Y - X @ b) + t * norm2(b)**2 + lam * sum(norm2(b[g]) for g in G)",
    "denoising": "norm1(b), norm2(Y - X @ b) <= t",
    "squared radius": "norm1(b), norm2(Y - X @ b)**2 / n <= t",
    "group ball": f"{LOSS}, sum(norm2(b[g]) for g in G) <= t",
    "group Dantzig": "sum(norm2(b[g]) for g in G), max(norm2(X[:, g].T @ (Y - X @ b)) for g in G) <= t",
}


def about(key, formula="norm1(b) + norm1(v) + len(G) >= 0", **more):
    let = (f"b = argmin({ESTIMATORS[key]})", "h = b - theta_star")
    return Statement(formula, let=let, vectors=("v",), groups=("G",), **more)


def exact_worlds(statement, count):
    """Those with a certified minimiser, and the same with other minimisers."""
    solved = (world for world in small_worlds(statement, 1, count) if world.in_setting)
    return [each for world in solved for each in (world, *world.alternatives)]
