"""Matrices, their ranks and their eigenvalues."""

from claims.library.lemma import Lemma

LEMMAS = (
    Lemma("a matrix takes zero to zero", "norm2(M @ u) == 0", "norm2(u) == 0", hints=("dot(u, M.T @ M @ u) == 0",)),
    Lemma("the zero matrix", "norm2(M @ u) == 0", "M == 0", hints=("M.T == 0", "M @ u == 0")),
    Lemma(
        "full rank leaves no null vector",
        "norm2(u) == 0",
        "rank(M) == m and norm2(M @ u) == 0",
        hints=("norm2(pinv(M) @ M @ u - u) == 0", "norm2(pinv(M) @ M @ u) == 0"),
    ),
    Lemma(
        "independent columns",
        "norm2(u) == 0",
        "rank(M[:, T]) == len(T) and norm1(u[~T]) == 0 and norm2(M @ u) == 0",
        hints=("norm2(u[~T]) == 0", "norm2(M @ u[~T]) == 0", "norm2(M @ u[T]) == 0", "norm2(u[T]) == 0"),
    ),
    Lemma(
        "solving a linear system",
        "norm2(u - pinv(M) @ p) == 0",
        "rank(M) == m and norm2(M @ u - p) == 0",
        hints=("norm2(pinv(M) @ M @ u - u) == 0", "norm2(pinv(M) @ (M @ u - p)) == 0"),
    ),
    Lemma(
        "solving a linear system/on a set",
        "norm2(u - pinv(M[T, T]) @ v) == 0",
        "rank(M[T, T]) == len(T) and norm2(u[~T]) == 0 and norm2((M @ u)[T] - v) == 0",
        hints=(
            "norm2(pinv(M[T, T]) @ M[T, T] @ u - u[T]) == 0",
            "norm2((M @ u[~T])[T]) == 0",
            "norm2(M[T, T] @ u - v) == 0",
            "norm2(pinv(M[T, T]) @ (M[T, T] @ u - v)) == 0",
            "norm2(u[T] - pinv(M[T, T]) @ v) == 0",
        ),
    ),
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
