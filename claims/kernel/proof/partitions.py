"""The axioms that say what a partition is."""

from claims.core.partitions import part
from claims.core.sorts import Indices, Partitions, Vectors
from claims.core.terms import binder, call, logic, name, restrict
from claims.kernel.proof.fact import Fact


def partition_axioms() -> list[Fact]:
    G, u, v = name("G", Partitions("m", "h")), name("u", Vectors("m")), name("v", Vectors("m"))
    i, (k, other, g) = name("i", Indices("m")), (name(label, Indices("h")) for label in "klg")
    inside, elsewhere = (logic("in", i, part(G, index)) for index in (k, other))
    blocks = call("dot", restrict(u, part(G, g)), restrict(v, part(G, g)))
    return [
        Fact("definition of a partition/each index is in a group", inside, exists="k"),
        Fact("definition of a partition/groups are disjoint", logic("==", k, other), logic("and", inside, elsewhere)),
        Fact("definition of a partition/no group is empty", logic(">=", call("len", part(G, k)), 1)),
        Fact("summing group by group", logic("==", call("dot", u, v), binder("sum over", "g", name("h"), blocks))),
    ]
