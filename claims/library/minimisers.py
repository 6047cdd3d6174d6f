"""The steps of an argument from the KKT conditions. Here u is minus the gradient of the loss at v, and a its bound."""

from claims.library.lemma import Lemma


def _optimal(residual: str, vector: str) -> str:
    return f"norminf(M.T @ {residual}) <= a and dot(M.T @ {residual}, {vector}) == a * norm1({vector})"


_KKT = "norminf(u) <= a and dot(u, v) == a * norm1(v)"
_RESIDUAL, _OTHER = "(p - M @ v)", "(q - M @ w)"
_PRIMAL_AND_DUAL = f"{_optimal(_RESIDUAL, 'v')} and norminf(M.T @ q) <= a"
_EXCESS = "max(abs(u[l]) - a, 0)**2"

LEMMAS = (
    Lemma(
        "KKT conditions/in every coordinate",
        "all(-a <= u[l] <= a and (v[l] == 0 or u[l] == a * sign(v[l])) for l in range(m))",
        _KKT,
        hints=("sum(a * abs(v) - u * v) == 0", "a * abs(v) - u * v <= 0"),
    ),
    Lemma(
        "KKT conditions/from the coordinates",
        "dot(u, v) == a * norm1(v)",
        "all(v[l] == 0 or u[l] == a * sign(v[l]) for l in range(m))",
        hints=("u * v == a * abs(v)", "sum(u * v - a * abs(v)) == 0"),
    ),
    Lemma(
        "subgradient inequality",
        "dot(u, w - v) <= a * norm1(w) - a * norm1(v)",
        _KKT,
        hints=("dot(u, w) <= norminf(u) * norm1(w)",),
    ),
    Lemma(
        "equals for equals/in a norm",
        "norm2(p) == 0",
        "norm2(u) == 0 and norm2(p - M @ u) == 0",
        hints=("norm2(M @ u) == 0", "norm2(p) <= norm2(M @ u) + norm2(p - M @ u)"),
    ),
    Lemma(
        "the operator norm bounds/a solution",
        "norminf(p) <= norminf(q) + a * opnorminf(M)",
        "norm2(p - q + M @ u) == 0 and norminf(u) <= a",
        hints=(
            "norminf(p - q + M @ u) == 0",
            "norminf(M @ u) <= opnorminf(M) * norminf(u)",
            "norminf(p - q) <= norminf(p - q + M @ u) + norminf(M @ u)",
            "norminf(p) <= norminf(q) + norminf(p - q)",
        ),
    ),
    Lemma(
        "Rayleigh's principle/from above",
        "dot(M @ u, M @ u) <= a * dot(u, u)",
        "eigmax(M.T @ M) <= a",
        hints=("norm2(M @ u)**2 <= eigmax(M.T @ M) * norm2(u)**2",),
    ),
    Lemma(
        "Rayleigh's principle/from below",
        "dot(M @ u, M @ u) >= a * dot(u, u)",
        "eigmin(M.T @ M) >= a",
        hints=("norm2(M @ u)**2 >= eigmin(M.T @ M) * norm2(u)**2",),
    ),
    Lemma(
        "Hölder's inequality/weighted",
        "dot(u, v) <= a * norm1(w * v)",
        "abs(u) <= a * abs(w)",
        hints=(
            "all(u[l] * v[l] <= a * abs(w[l] * v[l]) for l in range(m))",
            "sum(u[l] * v[l] - a * abs(w[l] * v[l]) for l in range(m)) <= 0",
        ),
    ),
    Lemma(
        "an entrywise product/with a unit vector",
        "norm2(w * I[:, i] - w[i] * I[:, i]) == 0",
        hints=("w * I[:, i] == w[i] * I[:, i]",),
    ),
    Lemma(
        "definition of the l1 norm/weighted",
        "sum(w[l] * abs(u[l]) for l in range(m)) == norm1(w * u)",
        "w >= 0",
        hints=("w * abs(u) == abs(w * u)", "sum(w * abs(u) - abs(w * u)) == 0"),
    ),
    Lemma(
        "Hölder's inequality/one-sided",
        "dot(u, v) <= a * norm1(v)",
        "u <= a and v >= 0",
        hints=("u * v <= a * abs(v)", "sum(u * v - a * abs(v)) <= 0"),
    ),
    Lemma("changing one coordinate/none is negative", "u + a * I[:, i] >= 0", "u >= 0 and u[i] + a >= 0"),
    Lemma(
        "Fenchel-Young inequality/elastic net",
        f"dot(u, v) <= a * norm1(v) + b * norm2(v)**2 / 2 + sum({_EXCESS} for l in range(m)) / (2 * b)",
        "b > 0",
        hints=(
            f"all(2 * b * (u[l] * v[l] - a * abs(v[l])) <= b**2 * v[l]**2 + {_EXCESS} for l in range(m))",
            f"sum(2 * b * (u[l] * v[l] - a * abs(v[l])) - b**2 * v[l]**2 - {_EXCESS} for l in range(m)) <= 0",
            f"2 * b * (dot(u, v) - a * norm1(v)) <= b**2 * norm2(v)**2 + sum({_EXCESS} for l in range(m))",
        ),
    ),
    Lemma(
        "the residual is a projection",
        f"norm2(q - {_RESIDUAL})**2 + norm2(M @ v)**2 <= norm2(q - p)**2",
        _PRIMAL_AND_DUAL,
        hints=("dot(M.T @ q, v) <= norminf(M.T @ q) * norm1(v)", "dot(M.T @ q, v) <= a * norm1(v)"),
    ),
    Lemma(
        "a projection does not expand",
        f"norm2({_RESIDUAL} - {_OTHER})**2 <= norm2(p - q)**2",
        f"{_optimal(_RESIDUAL, 'v')} and {_optimal(_OTHER, 'w')}",
        hints=(
            f"dot(M.T @ {_RESIDUAL}, w) <= norminf(M.T @ {_RESIDUAL}) * norm1(w)",
            f"dot(M.T @ {_RESIDUAL}, w) <= a * norm1(w)",
            f"dot(M.T @ {_OTHER}, v) <= norminf(M.T @ {_OTHER}) * norm1(v)",
            f"dot(M.T @ {_OTHER}, v) <= a * norm1(v)",
            "norm2(M @ (v - w))**2 == norm2(M @ v)**2 - 2 * dot(M @ v, M @ w) + norm2(M @ w)**2",
        ),
    ),
    Lemma(
        "strong concavity of the dual",
        f"norm2(q - {_RESIDUAL})**2 <= norm2(p - M @ w)**2 + 2 * a * norm1(w) - norm2(p)**2 + norm2(q - p)**2",
        _PRIMAL_AND_DUAL,
        hints=(
            "dot(M.T @ q, v) <= norminf(M.T @ q) * norm1(v)",
            "dot(M.T @ q, v) <= a * norm1(v)",
            f"dot(M.T @ {_RESIDUAL}, w) <= norminf(M.T @ {_RESIDUAL}) * norm1(w)",
            f"dot(M.T @ {_RESIDUAL}, w) <= a * norm1(w)",
            "norm2(M @ (v - w))**2 == norm2(M @ v)**2 - 2 * dot(M @ v, M @ w) + norm2(M @ w)**2",
        ),
    ),
    Lemma(
        "Cauchy-Schwarz/on a ball",
        "abs(dot(u, v)) <= abs(dot(u, w)) + norm2(u) * sqrt(c)",
        "norm2(v - w)**2 <= c",
        hints=("norm2(v - w) <= sqrt(c)", "abs(dot(u, v - w)) <= norm2(u) * norm2(v - w)"),
    ),
)
