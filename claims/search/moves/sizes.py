"""Meets the hypotheses on sizes and s alone, by adding or dropping coordinates and entries of theta_star."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from itertools import compress

import numpy as np

from claims.core.model import SIZES
from claims.core.setting import Setting
from claims.core.sorts import Size
from claims.core.terms import BINDERS, OVER_NOISE, Expr, constant
from claims.kernel.evaluate.instance import Instance
from claims.kernel.numbers import ONE, ZERO
from claims.search.edits import changed, selected, with_count, with_counts, with_idle, with_rows, without_counts
from claims.search.floats.batch import Batch, is_known
from claims.solve.floats import Array

# Beyond these sizes, rows and columns are repeated by count. The larger is for claims that may need them to differ.
WRITTEN, WRITTEN_FOR_RANK = 32, 250
MAX_SIZE = 10**12  # a hypothesis that asks for more is not met
_OF_RANK = {"c_min", "rank", "incoherence", "col_min", "kappa", "inv", "eigmin", "re"}
_MAX_FAR = 4  # sizes for which all combinations of far values are tried


@lru_cache(maxsize=1024)
def _on_sizes(setting: Setting) -> tuple[Expr, ...]:
    plain = (h for h in setting.hypotheses if h.ops.isdisjoint((*BINDERS, *OVER_NOISE, "ones", "identity")))
    return tuple(h for h in plain if h.names and h.names <= {*setting.sizes, "s"} and is_known(h))


def _fitting(setting: Setting, options: Mapping[str, Collection[int]]) -> Array:
    """The combinations of these values that meet the hypotheses on them alone, as rows."""
    grid = np.array(np.meshgrid(*map(sorted, options.values()), indexing="ij"), dtype=float).reshape(len(options), -1)
    given = dict(zip(options, grid, strict=True))
    with np.errstate(all="ignore"):
        met = [Batch(setting, {}, given).margin(condition) <= 0 for condition in _on_sizes(setting)]
    possible = [(x >= 0) & (x <= given["d"]) if label == "s" else x > 0 for label, x in given.items()]
    return np.asarray(grid.T[np.all([*possible, *met], 0)])


@lru_cache(maxsize=1024)
def _far_sizes(setting: Setting) -> frozenset[int]:
    nodes = (node for condition in _on_sizes(setting) for node in condition.walk() if _is_literal(node))
    values = (Batch(setting, {}, {}).value(node) for node in nodes)
    literals = sorted({int(x) + extra for x in values if 0 < x < MAX_SIZE for extra in (0, 1)})
    return frozenset({*range(9), 16, 32, 64, *(10**k for k in (2, 3, 4, 6, 9)), *literals[-12:]})


@lru_cache(maxsize=8192)
def _nearest_sizes(setting: Setting, present: tuple[tuple[str, int], ...]) -> dict[str, int]:
    old = dict(present)
    far = _far_sizes(setting) if len(old) <= _MAX_FAR else range(5)
    for step, others in ((0, ()), (1, ()), (0, far)):
        if len(sizes := _fitting(setting, {label: {k - step, k, k + step, *others} for label, k in present})):
            nearest = sizes[np.abs(sizes - np.array([*old.values()], dtype=float)).sum(1).argmin()]
            pairs = zip(present, nearest, strict=True)
            return {label: k if float(k) == x else int(x) for (label, k), x in pairs}  # floats drop digits
    return old


def _is_literal(node: Expr) -> bool:
    return not node.names and (constant(node) is not None or (node.op == "**" and node.ops <= {"**", "number"}))


def _written_out(setting: Setting, instance: Instance, n: int, d: int, s: int) -> Instance:
    instance, old = without_counts(instance, SIZES), (instance.design.n, instance.design.d)
    if (n, d) != old:
        instance = selected(
            setting, instance, {"n": [i % old[0] for i in range(n)], "d": [j % old[1] for j in range(d)]}
        )
        # Repeated rows and columns get a diagonal of their own, so that they add to the rank.
        rows = enumerate(instance.design.rows)
        fresh = ([x + int(i % d == j and (i >= old[0] or j >= old[1])) for j, x in enumerate(row)] for i, row in rows)
        instance = changed(instance, design=with_rows(instance.design, fresh))
    support = sorted(range(d), key=lambda j: not instance.theta_star[j])[:s]
    return changed(instance, theta_star=[x or ONE if j in support else ZERO for j, x in enumerate(instance.theta_star)])


def _evenly_repeated(instance: Instance, size: Size, total: int) -> Instance:
    length = len(instance.counts[size])
    return with_counts(instance, {size: tuple(total // length + (k < total % length) for k in range(length))})


def _with_size(setting: Setting, instance: Instance, size: Size, total: int) -> Instance:
    old = len(instance.counts[size])
    length = total if total <= WRITTEN else min(old, total)
    return _evenly_repeated(selected(setting, instance, {size: [k % old for k in range(length)]}), size, total)


def _with_model_sizes(setting: Setting, instance: Instance, n: int, d: int, s: int) -> Instance:
    design = instance.design
    most = WRITTEN_FOR_RANK if any((h.names | h.ops) & _OF_RANK for h in setting.hypotheses) else WRITTEN
    active = s if s <= most else 1
    columns = d if d <= most else min(max(design.d, active), d - s + active)
    rows = n if n <= WRITTEN else min(n, max(design.n, columns))
    instance = _written_out(setting, instance, rows, columns, active)
    if active < s:
        instance = with_count(instance, "d", next(j for j, x in enumerate(instance.theta_star) if x), s)
    instance = with_idle(setting, instance, "d", d - instance.design.size("d"))
    if setting.probabilistic:  # repeated rows would have to share their noise
        return with_idle(setting, instance, "n", n - rows)
    return _evenly_repeated(instance, "n", n)


def resized(setting: Setting, instance: Instance) -> Instance:
    if not _on_sizes(setting):
        return instance
    model = (*SIZES, "s") if setting.uses_model else ()
    named = frozenset(model).union(*(condition.names for condition in _on_sizes(setting)))
    old = {size: sum(instance.counts[size]) for size in setting.sizes if size in named}
    if model:
        old["s"] = sum(compress(instance.counts["d"], instance.theta_star))
    new = _nearest_sizes(setting, tuple(old.items()))
    for size in (size for size in old if size not in model and new[size] != old[size]):
        instance = _with_size(setting, instance, size, new[size])
    if any(new[label] != old[label] for label in model):
        return _with_model_sizes(setting, instance, *(new[label] for label in model))
    return instance
