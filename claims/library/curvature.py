"""The design: its columns, incoherence and irrepresentability."""

from claims.library.lemma import Lemma

_MOVED = "pinv(X[:, S]) @ X @ v[Sc]"  # on S, the vector whose fit is nearest to that of v off S
_OUTSIDE = "(p - X[:, S] @ pinv(X[:, S]) @ p)"
_LOST = f"(X @ v[Sc] - X @ {_MOVED})"
_GAP = "(X.T @ X @ u / n - u)"

LEMMAS = (
    Lemma("column norms/each", "norm2(X[:, i])**2 <= n * col_max**2"),
    Lemma("column norms/ordered", "col_min <= col_max"),
    Lemma(
        "column norms/Cauchy-Schwarz",
        "norminf(X.T @ p) <= sqrt(n) * col_max * norm2(p)",
    ),
    Lemma(
        "column norms/triangle inequality",
        "norm2(X @ u) <= sqrt(n) * col_max * norm1(u)",
        hints=(
            "norminf(X.T @ X @ u) <= sqrt(n) * col_max * norm2(X @ u)",
            "norm2(X @ u)**2 <= norminf(X.T @ X @ u) * norm1(u)",
        ),
    ),
    Lemma("incoherence/bound", f"norminf{_GAP} <= incoherence * norm1(u)"),
    Lemma(
        "incoherence/maximum norm",
        "norminf(u) <= norminf(X.T @ X @ u) / n + incoherence * norm1(u)",
        hints=(f"norminf(u) <= norminf(X.T @ X @ u) / n + norminf{_GAP}",),
    ),
    Lemma(
        "incoherence/inner products",
        "-incoherence * norm1(u) * norm1(v) <= dot(X @ u, X @ v) / n - dot(u, v) <= incoherence * norm1(u) * norm1(v)",
        hints=(f"abs(dot({_GAP}, v)) <= norminf{_GAP} * norm1(v)",),
    ),
    Lemma(
        "incoherence/curvature",
        "norm2(X @ u)**2 / n >= norm2(u[T])**2 - incoherence * norm1(u[T]) * (norm1(u[T]) + 2 * norm1(u[~T]))",
        hints=(
            "norm2(X @ u[T])**2 / n >= norm2(u[T])**2 - incoherence * norm1(u[T])**2",
            "dot(X @ u[T], X @ u[~T]) / n >= -incoherence * norm1(u[T]) * norm1(u[~T])",
            "norm2(X @ u)**2 == norm2(X @ u[T])**2 + 2 * dot(X @ u[T], X @ u[~T]) + norm2(X @ u[~T])**2",
        ),
    ),
    Lemma(
        "irrepresentability/l1",
        "norm1(pinv(X[:, S]) @ X @ u[Sc]) <= irrepresentable * norm1(u[Sc])",
        "s > 0",
        hints=("norm1(pinv(X[:, S]) @ X @ u[Sc]) <= opnorm1(pinv(X[:, S]) @ X[:, Sc]) * norm1(u[Sc])",),
    ),
    Lemma(
        "irrepresentability/at a minimiser",
        f"a * (1 - irrepresentable) * norm1(v[Sc]) <= norminf((X.T @ {_OUTSIDE})[Sc]) * norm1(v[Sc])",
        "s > 0 and norminf(X.T @ (p - X @ v)) <= a and dot(X.T @ (p - X @ v), v) == a * norm1(v)",
        hints=(
            f"dot(X.T @ (p - X @ v), v[S] + {_MOVED}) <= a * norm1(v[S] + {_MOVED})",
            f"norm1(v[S] + {_MOVED}) <= norm1(v[S]) + norm1({_MOVED})",
            f"norm1({_MOVED}) <= irrepresentable * norm1(v[Sc])",
            "norm1(v) == norm1(v[S]) + norm1(v[Sc])",
            f"dot({_LOST}, {_LOST}) == norm2({_LOST})**2",
            f"dot((X.T @ {_OUTSIDE})[Sc], v[Sc]) <= norminf((X.T @ {_OUTSIDE})[Sc]) * norm1(v[Sc])",
        ),
    ),
    Lemma(
        "irrepresentability/max",
        "norminf((X.T @ X @ u[S])[Sc]) <= irrepresentable * norminf((X.T @ X @ u[S])[S])",
        "s > 0",
        hints=(
            "norminf((X.T @ X @ u[S])[Sc]) <= opnorminf((pinv(X[:, S]) @ X[:, Sc]).T) * norminf((X.T @ X @ u[S])[S])",
        ),
    ),
)
