"""Norms and inner products, of vectors of either length."""

from claims.library.lemma import Lemma

_HOLDER = "-norminf(u) * norm1(v) <= dot(u, v) <= norminf(u) * norm1(v)"
_SCHWARZ = "-norm2(u) * norm2(v) <= dot(u, v) <= norm2(u) * norm2(v)"

LEMMAS = (
    Lemma("largest coordinate", "norminf(u) == max(abs(u))"),
    Lemma(
        "a coordinate is at most the norm/l1",
        "-norm1(u) <= u[i] <= norm1(u)",
        hints=("abs(u[i]) <= sum(abs(u))",),
    ),
    Lemma(
        "a coordinate is at most the norm/squared",
        "u[i]**2 <= norm2(u)**2",
        hints=("u[i]**2 <= sum(u * u)",),
    ),
    Lemma(
        "a coordinate is at most the norm/l2",
        "-norm2(u) <= u[i] <= norm2(u)",
    ),
    Lemma(
        "counting/a coordinate",
        "u[i] == 0 or norm0(u) >= 1",
        hints=("abs(sign(u[i])) <= sum(abs(sign(u)))",),
    ),
    Lemma("counting/at most all", "norm0(u) <= m"),
    Lemma("Hölder's inequality", _HOLDER),
    Lemma("order of the norms/max below l1", "norminf(u) <= norm1(u)"),
    Lemma("order of the norms/max below l2", "norminf(u) <= norm2(u)"),
    Lemma(
        "order of the norms/l2 below l1",
        "norm2(u) <= norm1(u)",
        hints=("norm2(u)**2 <= norminf(u) * norm1(u)",),
    ),
    Lemma("order of the norms/l1 by its support", "norm1(u) <= norm0(u) * norminf(u)"),
    Lemma("order of the norms/l1 below max", "norm1(u) <= m * norminf(u)"),
    Lemma(
        "order of the norms/l2 below max",
        "norm2(u) <= sqrt(m) * norminf(u)",
        hints=("norm2(u)**2 <= m * norminf(u)**2",),
    ),
    Lemma("only zero has norm zero/vector", "u == 0 and norm2(u) == 0 or u != 0 and norm2(u) > 0"),
    *(
        Lemma(f"only zero has norm zero/{norm}", f"{norm}(u) == 0 and norm2(u) == 0 or {norm}(u) > 0 and norm2(u) > 0")
        for norm in ("norminf", "norm1", "norm0")
    ),
    Lemma("zero is orthogonal to everything", "dot(u, v) == 0", "norm2(u) == 0", hints=("norminf(u) == 0",)),
    Lemma(
        "Cauchy-Schwarz",
        _SCHWARZ,
        hints=(
            "norm2(norm2(v) * u - norm2(u) * v)**2 == 2 * norm2(u) * norm2(v) * (norm2(u) * norm2(v) - dot(u, v))",
            "norm2(norm2(v) * u + norm2(u) * v)**2 == 2 * norm2(u) * norm2(v) * (norm2(u) * norm2(v) + dot(u, v))",
            "norm2(u) > 0 and norm2(v) > 0 or dot(u, v) == 0",
        ),
    ),
    Lemma(
        "Young's inequality",
        "-norm2(u)**2 - norm2(v)**2 <= 2 * dot(u, v) <= norm2(u)**2 + norm2(v)**2",
        hints=tuple(f"norm2(u {op} v)**2 == norm2(u)**2 {op} 2 * dot(u, v) + norm2(v)**2" for op in "+-"),
    ),
    Lemma("triangle inequality/norm0", "norm0(u + v) <= norm0(u) + norm0(v)"),
    Lemma("triangle inequality/norm1", "norm1(u + v) <= norm1(u) + norm1(v)"),
    Lemma("triangle inequality/norminf", "norminf(u + v) <= norminf(u) + norminf(v)"),
    Lemma(
        "triangle inequality/norm2",
        "norm2(u + v) <= norm2(u) + norm2(v)",
        hints=("norm2(u + v)**2 <= (norm2(u) + norm2(v))**2",),
    ),
    Lemma(
        "the vector of signs",
        "dot(sign(u), u) == norm1(u) and norm1(sign(u)) == norm0(u) and norm2(sign(u))**2 == norm0(u)"
        " and norminf(sign(u)) <= 1",
        hints=("dot(sign(u), u) == norm1(u)", "norm1(sign(u)) == norm0(u)", "norm2(sign(u))**2 == norm0(u)"),
    ),
    Lemma(
        "Cauchy-Schwarz/on the support",
        "norm1(u) <= sqrt(norm0(u)) * norm2(u)",
        hints=("dot(sign(u), u) <= norm2(sign(u)) * norm2(u)", "norm2(sign(u)) == sqrt(norm0(u))"),
    ),
    Lemma(
        "Cauchy-Schwarz/with ones",
        "norm1(u) <= sqrt(m) * norm2(u)",
        hints=("sqrt(norm0(u)) <= sqrt(m)",),
    ),
    Lemma(
        "an entrywise product/norm2",
        "norm2(u * v) <= norminf(u) * norm2(v)",
        hints=(
            "all(u[l]**2 <= norminf(u)**2 for l in range(m))",
            "all((u[l] * v[l])**2 <= norminf(u)**2 * v[l]**2 for l in range(m))",
            "norm2(u * v)**2 <= norminf(u)**2 * norm2(v)**2",
        ),
    ),
    Lemma(
        "norms see only sizes",
        "norm1(abs(u)) == norm1(u) and norm2(abs(u))**2 == norm2(u)**2 and norminf(abs(u)) == norminf(u)"
        " and norm0(abs(u)) == norm0(u)",
        hints=tuple(
            f"{norm}(abs(u)){k} == {norm}(u){k}" for norm, k in (("norm1", ""), ("norm2", "**2"), ("norm0", ""))
        ),
    ),
)
