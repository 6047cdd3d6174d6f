"""Meets the hypotheses on n, d and s alone, by adding or dropping rows, columns and entries of theta_star."""

from functools import lru_cache
from itertools import product
from operator import sub

from claims.kernel.design import Design
from claims.kernel.evaluate import TRUE, World
from claims.kernel.instance import Instance
from claims.kernel.numbers import ONE, ZERO
from claims.kernel.terms import BINDERS, Expr, constant, name, number
from claims.search.edits import changed, selected
from claims.syntax.statement import Statement

Size = tuple[int, int, int]


@lru_cache(maxsize=1024)
def _on_sizes(setting: Statement) -> tuple[Expr, ...]:
    return tuple(h for h in setting.hypotheses if h.names and h.names <= {"n", "d", "s"} and not h.ops & {*BINDERS})


@lru_cache(maxsize=32768)
def _fits(conditions: tuple[Expr, ...], size: Size) -> bool:
    table = {name(label): number(k) for label, k in zip("nds", size, strict=True)}
    return all(World.of_constants().truth(condition.replace(table)) is TRUE for condition in conditions)


@lru_cache(maxsize=8192)
def _nearest_size(conditions: tuple[Expr, ...], old: Size) -> Size:
    """The closest n, d and s that meet the hypotheses on them alone."""
    literals = {int(constant(node) or 0) for h in conditions for node in h.walk() if node.op == "number"}
    far = {*range(9), 16, 32, *(k + extra for k in literals if k < 250 for extra in (0, 1))}
    for options in ([{k} for k in old], [{k - 1, k, k + 1} for k in old], [{k, *far} for k in old]):
        sizes = [(n, d, s) for n, d, s in product(*options) if n > 0 and d >= max(s, 1) and s >= 0]
        sizes.sort(key=lambda size: (sum(map(abs, map(sub, size, old))), size))
        if found := next((size for size in sizes if _fits(conditions, size)), None):
            return found
    return old


def resized(setting: Statement, instance: Instance) -> Instance:
    old = instance.design.n, instance.design.d, sum(map(bool, instance.theta_star))
    n, d, s = _nearest_size(_on_sizes(setting), old)
    if (n, d) != old[:2]:
        instance = selected(setting, instance, [i % old[0] for i in range(n)], [j % old[1] for j in range(d)])
        # Repeated rows and columns get a diagonal of their own, so that they add to the rank.
        rows = enumerate(instance.design.rows)
        fresh = ([x + int(i % d == j and (i >= old[0] or j >= old[1])) for j, x in enumerate(row)] for i, row in rows)
        instance = changed(instance, design=Design(fresh))
    if (n, d, s) == old:
        return instance
    support = sorted(range(d), key=lambda j: not instance.theta_star[j])[:s]
    return changed(instance, theta_star=[x or ONE if j in support else ZERO for j, x in enumerate(instance.theta_star)])
