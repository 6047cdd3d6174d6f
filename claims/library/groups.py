"""Groups of coordinates. G is a partition, and U a set of its groups."""

from claims.core.sorts import Partitions, Sets
from claims.library.lemma import Lemma

_GROUPS = (("G", Partitions("m", "h")), ("U", Sets("h")))

LEMMAS = (
    Lemma("counting/groups", "len(G) <= sum(len(g) for g in G) == m", sorts=_GROUPS),
    Lemma("summing group by group/squares", "norm2(u)**2 == sum(norm2(u[g])**2 for g in G)", sorts=_GROUPS),
    Lemma(
        "a part is at most the whole/some groups",
        "sum(norm2(u[g])**2 for g in U) <= norm2(u)**2",
        hints=("sum(norm2(u[g])**2 for g in ~U) >= 0",),
        sorts=_GROUPS,
    ),
    Lemma(
        "order of the norms/l2 below the group norm",
        "norm2(u) <= sum(norm2(u[g]) for g in G)",
        hints=("sum(norm2(u[g])**2 for g in G) <= norm2(u) * sum(norm2(u[g]) for g in G)",),
        sorts=_GROUPS,
    ),
    Lemma(
        "equality in Cauchy-Schwarz",
        "norm2(norm2(v) * u - a * v) == 0 and (norm2(v) == 0 or norm2(u) == a)",
        "norm2(u) <= a and dot(u, v) == a * norm2(v)",
        hints=(
            "norm2(v) == 0 or norm2(u) == a",
            "norm2(norm2(v) * u - a * v)**2 == norm2(v)**2 * (norm2(u)**2 - a**2)",
        ),
    ),
)
