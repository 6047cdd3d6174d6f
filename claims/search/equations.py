"""Hypotheses that no random draw would meet are solved for, by Newton's method on one array of the instance.

One step is exact on an affine equation, and a few are on a piecewise affine one, such as one that names a minimiser.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from flint import fmpq

from claims.core.convex import excess, is_affine
from claims.core.errors import BadInput
from claims.core.model import EPS, THETA_STAR, X, Y
from claims.core.terms import COMPARISONS, NORMS, Expr, constant, sides
from claims.kernel.evaluate.algebra.linear import CONSTANT, solution
from claims.kernel.evaluate.design.quantities import QUANTITIES
from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.truth import TRUE
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import ONE, ZERO, Undefined, bounds
from claims.kernel.proof.normal import formulas
from claims.kernel.proof.normal.polynomial import TooLarge
from claims.search.arrays import added, pseudoinverse, times
from claims.search.batch import Batch
from claims.search.edits import arrays, rounded, with_arrays
from claims.syntax.certificates import NamedGoal
from claims.syntax.statement import Statement

_STEPS = 7
_MAX_BITS = 400  # of an exact step; longer numbers come from a curved equation, where they lead nowhere
_STEPPED = frozenset({"sign", "norm0", "rank", "len", "in", "prob"})
_LINEAR_IN_DESIGN = frozenset(
    {"name", "number", "ones", "+", "-", "neg", "*", "/", "@", "T", "column", "columns", "at", "on", "dot", "sum over"}
)
_RESPONSE = {Y: X @ THETA_STAR + EPS}


def _vanishing(comparison: Expr, anything: bool = False) -> Expr | None:
    """What stands in the norm that the comparison holds at zero, or with `anything` below any bound."""
    pairs = [comparison.args, comparison.args[::-1]] if comparison.op == "==" else [sides(comparison)]
    for norm, bound in filter(None, pairs):
        while norm.op in ("/", "**") or (norm.op == "*" and constant(norm.args[0])):
            norm = norm.args[norm.op == "*"]
        if norm.op in (*NORMS, "abs") and (constant(bound) == 0 or (anything and comparison.op != "==")):
            return norm.args[0]
    return None


def _innermost(hypothesis: Expr) -> Expr:
    """The comparison that stands for the hypothesis: inside its loops, after its conditions, and an equation if any."""
    if hypothesis.op in ("all", "or"):
        return _innermost(hypothesis.args[-1])
    if hypothesis.op == "and":
        return max(map(_innermost, hypothesis.args), key=lambda part: part.op == "==")
    return hypothesis


def residual(hypothesis: Expr) -> Expr | None:
    """The number or vector that is zero where an equation holds, at each index of its loops. None for no equation."""
    comparison = _innermost(hypothesis)
    if comparison.op not in COMPARISONS or not comparison.args[0].is_number:
        return None
    return _vanishing(comparison) or (excess(comparison) if comparison.op == "==" else None)


def _comparisons(scope: World | Batch, hypothesis: Expr, asked: Any = True) -> Iterator[tuple[Any, Expr]]:
    """The comparisons that the hypothesis is made of, each with whether, or in a batch where, it has to hold."""
    if hypothesis.op == "all":
        for count, body in scope.counted_bodies(hypothesis):
            yield from _comparisons(scope, body, asked & (count > 0))
    elif hypothesis.op == "and":
        for part in hypothesis.args:
            yield from _comparisons(scope, part, asked)
    elif hypothesis.op == "or":
        for part in hypothesis.args[:-1]:
            asked = asked & (scope.margin(part) > 0 if isinstance(scope, Batch) else scope.truth(part) is not TRUE)
        yield from _comparisons(scope, hypothesis.args[-1], asked)
    elif hypothesis.op in COMPARISONS and hypothesis.args[0].is_number:
        yield asked, hypothesis


def reach(setting: Statement, expr: Expr) -> frozenset[str]:
    """The names that the value depends on, through definitions and minimisers."""
    names = expr.names | ({"theta_hat", "theta_star"} if "Delta" in expr.names else frozenset())
    for estimator in reversed(setting.estimators):
        if estimator.labels & names:
            names |= estimator.names | ({"theta_hat"} if "Delta" in estimator.names else frozenset())
    for label in names & setting.definitions.keys():
        names |= reach(setting, setting.definitions[label][1])
    return names | ({"theta_star", "eps"} if "Y" in names else frozenset())


@lru_cache(maxsize=4096)
def is_linear(setting: Statement, label: str, hypothesis: Expr) -> bool:
    expr = (residual(hypothesis) or excess(_innermost(hypothesis))).replace(_RESPONSE)
    if label == "X":
        once = sum(node is X for node in expr.walk()) == 1 and expr.ops <= _LINEAR_IN_DESIGN
        return once and not expr.names & {*setting.minimisers, *setting.definitions, *QUANTITIES, "kappa"}
    hidden = (reach(setting, node) - {node.label} for node in expr.walk() if node.op == "name")
    return is_affine(expr, frozenset({label})) and not any(label in names for names in hidden)


@lru_cache(maxsize=4096)
def unknowns(setting: Statement, hypothesis: Expr) -> list[str]:
    """The arrays that a hypothesis may be solved for: first those in which it is affine, and the user's own."""
    comparison = _innermost(hypothesis)
    if comparison.op not in COMPARISONS or not comparison.args[0].is_number:
        return []
    target = residual(hypothesis) or excess(comparison)
    scalars = [label for label in reversed(setting.free_scalars) if label not in setting.definitions]
    scalars = [label for label in scalars if label != "lam" or not setting.zero_penalty]
    arrays = [*reversed(dict(setting.free_vectors)), "eps", "theta_star"]
    free = [*arrays, *scalars] if hypothesis.op == "all" or not target.is_number else [*scalars, *arrays]
    named = [label for label in free if label in reach(setting, target)]
    linear = [label for label in named if is_linear(setting, label, hypothesis)]
    if residual(hypothesis) and is_linear(setting, "X", hypothesis) and not linear:
        return ["X", *named]
    return linear + [label for label in named if label not in linear and not target.ops & _STEPPED]


def _is_identity(setting: Statement, equation: Expr) -> bool:
    """As `Delta == theta_hat - theta_star` is, which would cost a Lasso for each step in each coordinate."""
    with suppress(BadInput, TooLarge):
        return NamedGoal.of(setting).normal.formula(equation) == formulas.TRUE
    return False


@lru_cache(maxsize=1024)
def plan(setting: Statement) -> dict[str, list[Expr]]:
    """The array to solve each equation for, in an order in which later ones leave earlier ones alone if they can."""
    defining = [hypothesis for hypothesis, _ in setting.definitions.values()]
    waiting = [h for h in setting.hypotheses if residual(h) and h not in defining and unknowns(setting, h)]
    waiting = [h for h in waiting if not _is_identity(setting, h)]
    chosen: list[tuple[str, Expr]] = []
    while waiting:
        options = [(rank, label, h) for h in reversed(waiting) for rank, label in enumerate(unknowns(setting, h))]
        # An array that no other equation depends on can be solved for last.
        private = [o for o in options if not any(o[1] in reach(setting, h) for h in waiting if h is not o[2])]
        _, label, hypothesis = min([o for o in private if o[0] < 2] or options, key=lambda option: option[0])
        chosen.append((label, hypothesis))
        waiting.remove(hypothesis)
    found: dict[str, list[Expr]] = {}
    for label, hypothesis in reversed(chosen):
        found.setdefault(label, []).append(hypothesis)
    return found


def _float_residuals(batch: Batch, equations: Sequence[Expr]) -> np.ndarray:
    pairs = (pair for equation in equations for pair in _comparisons(batch, equation) if residual(pair[1]))
    return np.vstack(
        [np.where(inside, batch.value(residual(each) or each), 0) + np.zeros(batch.size) for inside, each in pairs]
    )


def solved_batch(batch: Batch) -> Batch:
    """The batch with each planned array moved by the least that meets its equations."""
    for label, equations in plan(batch.setting).items():
        linear = all(is_linear(batch.setting, label, each) for each in equations)
        shape = batch.given[label].shape
        for _ in range(1 if linear else 4):
            x = batch.given[label].reshape(-1, batch.size)
            step = (np.abs(x).max(0) + 1e-3) * (1 if linear else 1e-6)
            trials = np.hstack([x, *(x + axis[:, None] * step for axis in np.eye(len(x)))])
            repeated = batch.repeated(len(x) + 1, **{label: trials.reshape(*shape[:-1], -1)})
            values = _float_residuals(repeated, equations).reshape(-1, len(x) + 1, batch.size)
            slopes = added(values[:, 1:], -values[:, :1]) / step
            batch = batch.giving(**{label: added(x, -times(pseudoinverse(slopes), values[:, 0])).reshape(shape)})
    return batch


def _targets(world: World, hypotheses: Sequence[Expr]) -> list[tuple[Expr, bool]]:
    """What to bring to zero, and whether to go a little beyond it. Of inequalities, only those that fail count."""
    found = []
    for comparison in (each for h in hypotheses for asked, each in _comparisons(world, h) if asked):
        if target := residual(comparison):
            found.append((target, False))
        elif world.truth(comparison) is not TRUE:
            inner = _vanishing(comparison, anything=True)
            found.append((inner or excess(comparison), not inner and 0 not in COMPARISONS[comparison.op]))
    return found


def _values(world: World, targets: Sequence[tuple[Expr, bool]]) -> list[tuple[fmpq, bool]]:
    entries = (([world.value(e)] if e.is_number else world.value(e), beyond) for e, beyond in targets)
    return [(bounds(x)[0], beyond) for values, beyond in entries for x in values]


def solved(world: World, hypotheses: Sequence[Expr], label: str) -> Iterator[Instance]:
    """Instances that differ in one array, and come nearer and nearer to meeting the hypotheses."""

    def at(values: Sequence[fmpq]) -> World:
        return World(world.setting, with_arrays(world.instance, {label: values}), world.proposer)

    x = arrays(world.instance)[label]
    with suppress(Undefined):
        for _ in range(_STEPS):
            targets = _targets(here := at(x), hypotheses)
            start, step = _values(here, targets), (max(map(abs, x)) or ONE) / 2**20
            rows = [{CONSTANT: (r or ONE) * fmpq(9, 8) if beyond else r} for r, beyond in start]
            for k in range(len(x)):
                moved = _values(at([y + step if i == k else y for i, y in enumerate(x)]), targets)
                for row, (before, _), (after, _) in zip(rows, start, moved, strict=True):
                    row[k] = (after - before) / step
            changes = solution(({k: y for k, y in row.items() if y} for row in rows), [ZERO] * len(x))
            x = [y + change for y, change in zip(x, changes, strict=True)]
            if not any(changes):
                return
            if max(y.height_bits() for y in x) < _MAX_BITS:
                yield at(x).instance
            x = [rounded(y, fmpq(1, 10**5)) for y in x]
            yield at(x).instance
