"""Meets the hypotheses on n, d and s alone, by adding or dropping rows, columns and entries of theta_star."""

from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np

from claims.core.terms import BINDERS, OVER_NOISE, Expr, constant
from claims.kernel.evaluate.design.matrix import Design
from claims.kernel.evaluate.instance import Instance
from claims.kernel.numbers import ONE, ZERO
from claims.search.batch import Batch
from claims.search.edits import changed, selected, with_count, with_idle_columns, with_idle_rows, with_rows
from claims.solve.floats import Array
from claims.syntax.statement import Statement

# Beyond these sizes, rows and columns are repeated by count. The larger is for claims that may need them to differ.
WRITTEN, WRITTEN_FOR_RANK = 32, 250
MAX_SIZE = 10**12  # a hypothesis that asks for more is not met
_OF_RANK = {"c_min", "rank", "incoherence", "col_min", "kappa", "inv", "eigmin", "re"}

Size = tuple[int, int, int]


@lru_cache(maxsize=1024)
def _on_sizes(setting: Statement) -> tuple[Expr, ...]:
    plain = (h for h in setting.hypotheses if h.ops.isdisjoint((*BINDERS, *OVER_NOISE)))
    return tuple(h for h in plain if h.names and h.names <= {"n", "d", "s"})


def _fitting(setting: Statement, options: Sequence[Collection[int]]) -> Array:
    """The combinations of these n, d and s that meet the hypotheses on them alone, as rows."""
    sizes = np.array(np.meshgrid(*map(sorted, options), indexing="ij"), dtype=float).reshape(3, -1)
    (n, d, s), batch = sizes, Batch(setting, {}, dict(zip("nds", sizes, strict=True)))
    with np.errstate(all="ignore"):
        met = [batch.margin(condition) <= 0 for condition in _on_sizes(setting)]
    return np.asarray(sizes.T[np.all([n > 0, d > 0, s >= 0, s <= d, *met], 0)])


@lru_cache(maxsize=1024)
def _far_sizes(setting: Statement) -> frozenset[int]:
    nodes = (node for condition in _on_sizes(setting) for node in condition.walk() if _is_literal(node))
    values = (Batch(setting, {}, {}).value(node) for node in nodes)
    literals = sorted({int(x) + extra for x in values if 0 < x < MAX_SIZE for extra in (0, 1)})
    return frozenset({*range(9), 16, 32, 64, *(10**k for k in (2, 3, 4, 6, 9)), *literals[-12:]})


@lru_cache(maxsize=8192)
def _nearest_size(setting: Statement, old: Size) -> Size:
    far = _far_sizes(setting)
    for options in ([{k} for k in old], [{k - 1, k, k + 1} for k in old], [{k, *far} for k in old]):
        if len(sizes := _fitting(setting, options)):
            nearest = sizes[np.abs(sizes - np.array(old, dtype=float)).sum(1).argmin()]
            n, d, s = (k if float(k) == x else int(x) for k, x in zip(old, nearest, strict=True))  # floats drop digits
            return n, d, s
    return old


def _is_literal(node: Expr) -> bool:
    return not node.names and (constant(node) is not None or (node.op == "**" and node.ops <= {"**", "number"}))


def _written_out(setting: Statement, instance: Instance, n: int, d: int, s: int) -> Instance:
    instance, old = changed(instance, design=Design(instance.design.rows)), (instance.design.n, instance.design.d)
    if (n, d) != old:
        instance = selected(setting, instance, [i % old[0] for i in range(n)], [j % old[1] for j in range(d)])
        # Repeated rows and columns get a diagonal of their own, so that they add to the rank.
        rows = enumerate(instance.design.rows)
        fresh = ([x + int(i % d == j and (i >= old[0] or j >= old[1])) for j, x in enumerate(row)] for i, row in rows)
        instance = changed(instance, design=with_rows(instance.design, fresh))
    support = sorted(range(d), key=lambda j: not instance.theta_star[j])[:s]
    return changed(instance, theta_star=[x or ONE if j in support else ZERO for j, x in enumerate(instance.theta_star)])


def resized(setting: Statement, instance: Instance) -> Instance:
    design = instance.design
    if not _on_sizes(setting):
        return instance
    old = (
        design.size("n"),
        design.size("d"),
        sum(c for c, x in zip(design.counts["d"], instance.theta_star, strict=True) if x),
    )
    n, d, s = _nearest_size(setting, old)
    if (n, d, s) == old:
        return instance
    most = WRITTEN_FOR_RANK if any((h.names | h.ops) & _OF_RANK for h in setting.hypotheses) else WRITTEN
    active = s if s <= most else 1
    columns = d if d <= most else min(max(design.d, active), d - s + active)
    rows = n if n <= WRITTEN else min(n, max(design.n, columns))
    instance = _written_out(setting, instance, rows, columns, active)
    if active < s:
        instance = with_count(instance, "d", next(j for j, x in enumerate(instance.theta_star) if x), s)
    instance = with_idle_columns(setting, instance, d - instance.design.size("d"))
    if setting.probabilistic:  # repeated rows would have to share their noise
        return with_idle_rows(setting, instance, n - rows)
    counts = tuple(n // rows + (i < n % rows) for i in range(rows))
    return changed(instance, design=Design(instance.design.rows, counts, instance.design.counts["d"]))
