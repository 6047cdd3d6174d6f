"""How far a matrix stretches, by the sizes of its entries and its columns."""

from claims.library.lemma import Lemma

_SMALL = "all(all(abs(M[i, l]) <= a for l in range(m)) for i in range(r))"
_SHORT = "all(norm2(M[:, l]) <= a for l in range(m))"

LEMMAS = (
    Lemma(
        "small entries/maximum norm",
        "norminf(M @ u) <= a * norm1(u)",
        _SMALL,
        hints=(
            "all(norminf(M.T[:, i]) <= a for i in range(r))",
            "all(abs(dot(M.T[:, i], u)) <= norminf(M.T[:, i]) * norm1(u) for i in range(r))",
            "all(abs((M @ u)[i]) <= a * norm1(u) for i in range(r))",
        ),
    ),
    Lemma(
        "small entries/bilinear form",
        "-a * norm1(p) * norm1(u) <= dot(p, M @ u) <= a * norm1(p) * norm1(u)",
        _SMALL,
        hints=("norminf(M @ u) <= a * norm1(u)", "abs(dot(p, M @ u)) <= norminf(M @ u) * norm1(p)"),
    ),
    Lemma("short columns/Cauchy-Schwarz", "norminf(M.T @ p) <= a * norm2(p)", _SHORT),
    Lemma(
        "short columns/triangle inequality",
        "norm2(M @ u) <= a * norm1(u)",
        _SHORT,
        hints=(
            "max(norm2(M[:, l]) for l in range(m)) <= a",
            "norminf(M.T @ M @ u) <= a * norm2(M @ u)",
            "norm2(M @ u)**2 <= norminf(M.T @ M @ u) * norm1(u)",
        ),
    ),
    Lemma("Frobenius norm/not negative", "trace(M.T @ M) >= 0"),
    Lemma(
        "Frobenius norm/bound",
        "norm2(M @ u)**2 <= trace(M.T @ M) * norm2(u)**2",
        hints=(
            "all((M @ u)[i]**2 <= norm2(M.T[:, i])**2 * norm2(u)**2 for i in range(r))",
            "sum((M @ u)[i]**2 - norm2(M.T[:, i])**2 * norm2(u)**2 for i in range(r)) <= 0",
            "trace(M @ M.T) == sum(norm2(M.T[:, i])**2 for i in range(r))",
        ),
    ),
)
