"""Matrices, their ranks and their eigenvalues."""

from claims.library.lemma import Lemma

LEMMAS = (
    Lemma("the zero matrix", "norm2(M @ u) == 0", "M == 0", hints=("M.T == 0", "M @ u == 0")),
    Lemma(
        "a matrix and its transpose stretch alike",
        "norm2(M.T @ p)**2 <= eigmax(M.T @ M) * norm2(p)**2",
        hints=(
            "norm2(M.T @ p)**2 <= norm2(p) * norm2(M @ M.T @ p)",
            "norm2(M @ M.T @ p)**2 <= eigmax(M.T @ M) * norm2(M.T @ p)**2",
        ),
    ),
    Lemma(
        "the operator norm bounds/l1",
        "norm1(M @ u) <= opnorm1(M) * norm1(u)",
        hints=(
            "norminf(M.T @ sign(M @ u)) <= opnorm1(M)",
            "norm1(M @ u) <= norminf(M.T @ sign(M @ u)) * norm1(u)",
        ),
    ),
)
