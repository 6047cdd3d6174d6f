"""Exact quantities of the design. One entry here is all that a new one needs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from flint import fmpq, fmpq_mat

from claims.kernel.fact import Fact


@dataclass(frozen=True)
class Quantity:
    name: str
    latex: str
    degree: int | None  # multiplying X by a multiplies it by a**degree; None if there is no such law
    compute: Callable[[fmpq_mat, tuple[int, ...]], fmpq | None]  # from X and S; None where it is undefined
    facts: tuple[Fact, ...]  # offered to the prover, on each vector u and column j of a claim that names it
    root: bool = False  # `compute` gives its square
    # Optional, and only a guide for the search: floats from a stack of matrices X.T @ X / n and of masks for S.
    estimate: Callable[[Any, Any], Any] | None = None
    defined: str = "n > 0"  # exactly where `compute` gives a number


def _mean_squares(X: fmpq_mat) -> list[fmpq]:
    return [sum(x * x for x in column) / X.nrows() for column in X.transpose().tolist()]


def _incoherence(X: fmpq_mat, S: tuple[int, ...]) -> fmpq:
    gram = (X.transpose() * X / X.nrows()).tolist()
    return max(abs(entry - int(i == j)) for i, row in enumerate(gram) for j, entry in enumerate(row))


def _irrepresentable(X: fmpq_mat, S: tuple[int, ...]) -> fmpq | None:
    if not S:
        return None
    # pinv(A) = R' (A R')^+ for any R whose rows are a basis of A's row space, and A R' has independent columns.
    on_support = fmpq_mat([[row[j] for j in S] for row in X.tolist()])
    reduced, rank = on_support.rref()
    if rank == 0:
        return fmpq(0)
    basis = fmpq_mat(reduced.tolist()[:rank]).transpose()
    image = (on_support * basis).transpose()
    coefficients = (basis * (image * image.transpose()).solve(image * X)).transpose().tolist()
    return max((sum(map(abs, column)) for j, column in enumerate(coefficients) if j not in S), default=fmpq(0))


def _estimate_incoherence(grams: Any, supports: Any) -> Any:
    import numpy as np  # not at the top, since `verify` and `show` need none of it

    return np.abs(grams - np.eye(grams.shape[1])).max((1, 2))


def _estimate_irrepresentable(grams: Any, supports: Any) -> Any:
    import numpy as np

    on_support = np.where(supports[:, :, None] & supports[:, None], grams, 0) + 1e-12 * grams[:, :1, :1] * np.eye(
        grams.shape[1]
    )
    coefficients = np.linalg.solve(on_support, grams * supports[:, :, None] * ~supports[:, None])
    return np.where(supports.any(1), np.abs(coefficients).sum(1).max(1), np.nan)


QUANTITIES = {
    quantity.name: quantity
    for quantity in (
        Quantity(
            "col_min",
            r"\mathrm{col}_{\min}",
            1,
            lambda X, S: min(_mean_squares(X)),
            (
                Fact("definition of col_min", "0 <= col_min <= col_max"),
                Fact("definition of col_min", "n * col_min**2 == min(norm2(X[:, k])**2 for k in range(d))"),
            ),
            root=True,
        ),
        Quantity(
            "col_max",
            r"\mathrm{col}_{\max}",
            1,
            lambda X, S: max(_mean_squares(X)),
            (
                Fact("definition of col_max", "0 <= col_min <= col_max"),
                Fact("definition of col_max", "n * col_max**2 == max(norm2(X[:, k])**2 for k in range(d))"),
                Fact("triangle inequality over columns", "norm2(X @ u)**2 <= n * col_max**2 * norm1(u)**2", tier=2),
                Fact("Cauchy-Schwarz on each column", "norminf(X.T @ p)**2 <= n * col_max**2 * norm2(p)**2", tier=2),
            ),
            root=True,
        ),
        Quantity(
            "rank",
            r"\mathrm{rank}(X)",
            0,
            lambda X, S: fmpq(X.rank()),
            (Fact("rank of a matrix", "0 <= rank and rank <= n and rank <= d and (rank == d or rank <= d - 1)"),),
        ),
        Quantity(
            "incoherence",
            r"\mathrm{incoh}",
            None,
            _incoherence,
            (
                Fact("definition of incoherence", "incoherence >= 0"),
                Fact("definition of incoherence", "norminf(X.T @ X @ u / n - u) <= incoherence * norm1(u)", tier=2),
                Fact(
                    "definition of incoherence", "abs(norm2(X @ u)**2 / n - norm2(u)**2) <= incoherence * norm1(u)**2"
                ),
                Fact("definition of incoherence", "col_max**2 - 1 <= incoherence and 1 - col_min**2 <= incoherence"),
                Fact(
                    "definition of incoherence",
                    "norminf(u) <= norminf(X.T @ X @ u) / n + incoherence * norm1(u)",
                    on=("norminf(u)", "norm1(u)"),
                    tier=1,
                ),
            ),
            estimate=_estimate_incoherence,
        ),
        Quantity(
            "irrepresentable",
            r"\mathrm{irrep}",
            0,
            _irrepresentable,
            (
                Fact("definition of irrepresentable", "irrepresentable >= 0"),
                Fact(
                    "definition of irrepresentable",
                    "norminf((X.T @ X @ u[S])[Sc]) <= irrepresentable * norminf((X.T @ X @ u[S])[S])",
                ),
            ),
            estimate=_estimate_irrepresentable,
            defined="s > 0",
        ),
    )
}
