"""Sets of indices, and vectors restricted to them."""

from claims.library.lemma import Lemma

LEMMAS = (
    Lemma("a set has no negative size", "len(T) >= 0", hints=("len(T) == norm2(ones(m)[T])**2",)),
    Lemma(
        "counting/a member",
        "len(T) >= 1",
        "i in T",
        hints=("ones(m)[T][i] <= sum(ones(m)[T][l] for l in range(m))",),
    ),
    Lemma("a sum over a set", "sum(u[l] for l in T) == dot(u[T], ones(m))"),
    Lemma("largest coordinate/on a set", "norminf(u[T]) == max(abs(u[l]) for l in T)", "len(T) > 0"),
    Lemma("splitting over a set/norm1", "norm1(u) == norm1(u[T]) + norm1(u[~T])"),
    Lemma("splitting over a set/norm0", "norm0(u) == norm0(u[T]) + norm0(u[~T])"),
    Lemma(
        "splitting over a set/norminf",
        "norminf(u) == norminf(u[T]) or norminf(u) == norminf(u[~T])",
    ),
    Lemma("a part is at most the whole/norminf", "norminf(u[T]) <= norminf(u)"),
    Lemma(
        "a part is at most the whole/norm2",
        "norm2(u[T]) <= norm2(u)",
        hints=("norm2(u)**2 == norm2(u[T])**2 + norm2(u[~T])**2",),
    ),
    Lemma("counting/on a set", "norm0(u[T]) <= len(T)"),
    Lemma("definition of the support", "norm1(u[~supp(u)]) == 0"),
    Lemma(
        "Cauchy-Schwarz/on a set",
        "norm1(u[T]) <= sqrt(len(T)) * norm2(u[T])",
        hints=("norm1(u[T]) <= sqrt(norm0(u[T])) * norm2(u[T])", "sqrt(norm0(u[T])) <= sqrt(len(T))"),
    ),
    Lemma(
        "Cauchy-Schwarz/on a set, by the whole",
        "norm1(u[T]) <= sqrt(len(T)) * norm2(u)",
        hints=("norm2(u[T]) <= norm2(u)",),
    ),
    Lemma(
        "order of the norms/on a set",
        "norm1(u[T]) <= len(T) * norminf(u)",
    ),
    Lemma("an empty set holds nothing", "norm2(u[T]) == 0", "len(T) == 0", hints=("norm0(u[T]) == 0",)),
    Lemma(
        "only zero has norm zero/on a set",
        "all(u[l] == 0 for l in T) and norm2(u[T]) == 0 or any(u[l] != 0 for l in T) and norm2(u[T]) > 0",
    ),
    Lemma("inclusion", "T <= U and len(T & ~U) == 0 or not T <= U and len(T & ~U) > 0"),
    Lemma(
        "decomposability of the l1 norm",
        "norm1(v) - norm1(u) <= norm1((u - v)[T]) - norm1((u - v)[~T]) + 2 * norm1(v[~T])",
    ),
    Lemma(
        "changing one coordinate",
        "norm1(u + a * I[:, i]) == norm1(u) - abs(u[i]) + abs(u[i] + a)",
        hints=(
            "abs(u + a * I[:, i]) - abs(u) == (abs(u[i] + a) - abs(u[i])) * I[:, i]",
            "sum(abs(u + a * I[:, i]) - abs(u) - (abs(u[i] + a) - abs(u[i])) * I[:, i]) == 0",
        ),
    ),
)
