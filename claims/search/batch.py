"""A formula in floats, on a whole population of structured problems at once. It guides; it decides nothing.

The population is the last axis. A vector holds one entry for each group of equal coordinates, and the groups' sizes
are its weights, so that a problem with hundreds of columns costs no more than one with two.
"""

from collections.abc import Callable
from functools import cache, cached_property, reduce
from itertools import product
from typing import Any

import numpy as np

from claims.kernel.terms import COMPARISONS, Expr, X, against_zero, loop_depth, name
from claims.solve.floats import Array
from claims.syntax.statement import Statement

_ELEMENTWISE: dict[str, Callable[..., Array]] = {
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "**": np.power, "neg": np.negative},
    **{"abs": np.abs, "sign": np.sign, "sqrt": np.sqrt, "log": np.log, "exp": np.exp},
    "max": lambda *args: reduce(np.maximum, args),
    "min": lambda *args: reduce(np.minimum, args),
}
_NAMES = {"X", "Y", "eps", "theta_star", "theta_hat", "Delta", "n", "d", "s", "S", "Sc", "j"}
_OF_DESIGN = {"kappa", "c_min", "c_max", "col_min", "col_max", "rank"}


def supported(statement: Statement, copies: bool) -> bool:
    # One column is not symmetric within its group, and nested loops over many columns are slow to check exactly.
    if copies and ("column" in statement.ops or max(map(loop_depth, statement.parts)) > 1):
        return False
    free = {*statement.free_scalars, *(label for label, kind in statement.free_vectors if kind == "d")}
    by_row = any(node.kind == "row" for part in statement.parts for node in part.walk())
    return statement.names <= _NAMES | _OF_DESIGN | free and not statement.ops & {"prob", "some"} and not by_row


@cache
def _patterns(groups: int) -> Array:
    return np.array(list(product((0.0, 1.0, -1.0), repeat=groups))).T[:, :, None]


def _solve(A: Array, b: Array) -> Array:
    """Gaussian elimination along the leading axes; A is positive definite, so it needs no pivoting."""
    rows, right = [list(row) for row in A], list(b)
    for i, k in product(range(len(right)), repeat=2):
        if k != i:
            factor = rows[k][i] / rows[i][i]
            rows[k] = [
                x - factor * y if column > i else x for column, (x, y) in enumerate(zip(rows[k], rows[i], strict=True))
            ]
            right[k] = right[k] - factor * right[i]
    # A pivot that is mostly rounding error would only send the search after counterexamples that are not there.
    return np.array([x / np.where(rows[i][i] > 1e-9 * A[i, i], rows[i][i], np.nan) for i, x in enumerate(right)])


class Batch:
    """`forward` gives X @ v by groups, and `weights` the sizes of the groups of rows ("n") and columns ("d")."""

    def __init__(self, setting: Statement, forward: Array, weights: dict[str, Array], given: dict[str, Array]) -> None:
        self.setting, self.forward, self.weights, self.given = setting, forward, weights, given
        self.backward = forward * weights["n"][:, None] / weights["d"]
        self.inner = np.einsum("ikb,ilb->klb", forward * weights["n"][:, None], forward)
        self.support = given["theta_star"] != 0
        self.values: dict[Expr, Any] = {}

    def noise_for(self, correlations: Array) -> Array:
        """The shortest eps with X.T @ eps / n == correlations."""
        right = correlations * self.weights["d"] * self.value(name("n"))
        return np.einsum("ikb,kb->ib", self.forward, _solve(self.inner, right))  # type: ignore[no-any-return]

    @cached_property
    def theta_hat(self) -> Array:
        """Solve the KKT system for every sign pattern, and keep the one that breaks the conditions least."""
        signs, sizes = _patterns(len(self.support)), self.weights["d"][:, None]
        active, mu = signs != 0, self.value(self.setting.mu)
        pull = np.einsum("ikb,ib->kb", self.backward, self.value(name("Y", "n")))[:, None] * sizes
        inner = self.inner[:, :, None]
        system = np.where(active[:, None] & active[None], inner, np.eye(len(signs))[:, :, None, None])
        theta = _solve(system, (pull - mu * sizes * signs) * active)
        slack = np.abs(pull - (inner * theta[None]).sum(1)) - mu * sizes
        held = theta * signs * np.einsum("kkb->kb", self.inner)[:, None]
        wrong = np.where(active, -held, slack).max(0)
        theta = theta * (np.abs(held) > 1e-9 * (np.abs(pull) + mu))  # rounding error is no coefficient
        return np.take_along_axis(theta, np.nan_to_num(wrong, nan=np.inf).argmin(0)[None, None], 1)[:, 0]

    def pressure(self) -> Array:
        """From 0 to 1: how near a zero coefficient off the support is to entering."""
        residual = self.value(name("Y", "n")) - np.einsum("ikb,kb->ib", self.forward, self.theta_hat)
        pull = np.abs(np.einsum("ikb,ib->kb", self.backward, residual)) / self.value(self.setting.mu)
        return np.asarray(np.fmin(np.where(self.support | (self.theta_hat != 0), 0, pull).max(0), 1))

    @cached_property
    def spectrum(self) -> Array:
        root, groups = np.sqrt(self.weights["d"]), len(self.support)
        reduced = np.nan_to_num(self.inner / root / root[:, None]).transpose(2, 0, 1)
        symmetric = np.linalg.eigvalsh(reduced).T
        # Differences within a group meet only its private rows, which are the last but one block of rows.
        private = np.einsum("kkb->kb", self.forward[-1 - groups : -1]) ** 2
        every = np.vstack([symmetric, np.where(root > 1, private, symmetric[0])])
        return every / self.value(name("n"))  # type: ignore[no-any-return]

    def value(self, expr: Expr) -> Any:
        if expr not in self.values:
            self.values[expr] = self._value(expr)
        return self.values[expr]

    def _over(self, binder: Expr, evaluate: Callable[[Expr], Any]) -> tuple[Array, Array]:
        inside = self.value(binder.domain) if binder.domain.kind == "set" else np.ones_like(self.support)
        terms = [evaluate(binder.body_at(Expr("index", "column", (), str(k)))) for k in range(len(inside))]
        return np.array(np.broadcast_arrays(*terms, inside[0])[:-1]), inside

    def _value(self, expr: Expr) -> Any:
        op = expr.op
        if op in ("name", "number", "index"):
            return self._named(expr.label) if op == "name" else (int if op == "index" else float)(expr.label)
        if op.endswith(" over"):
            terms, inside = self._over(expr, self.value)
            if op == "sum over":
                return np.where(inside, terms * self.weights["d"], 0).sum(0)
            return (np.fmax if op == "max over" else np.fmin).reduce(np.where(inside, terms, np.nan))
        if op == "@":
            forward = expr.args[0] is X
            pattern, matrix = ("ikb,kb->ib", self.forward) if forward else ("ikb,ib->kb", self.backward)
            return np.einsum(pattern, matrix, self.value(expr.args[1]))
        if op == "column":
            return self.forward[:, self.value(expr.args[1])]
        args = [self.value(arg) for arg in expr.args]
        if op in _ELEMENTWISE:
            return _ELEMENTWISE[op](*args)
        v, weights = args[0], self.weights.get(expr.args[0].kind)
        match op:
            case "~":
                return ~v
            case "on":
                return v * args[1]
            case "at":
                return v[args[1]]
            case "norminf":
                return np.abs(v).max(0)
            case "re" | "compat":
                return self._named("kappa")
        terms = {"norm0": lambda: v != 0, "norm1": lambda: np.abs(v)}.get(op, lambda: v * args[-1])()
        total = (terms * weights).sum(0)
        return np.sqrt(total) if op == "norm2" else total

    def _named(self, label: str) -> Any:
        if label in self.given:
            return self.given[label]
        match label:
            case "n" | "d":
                return self.weights[label].sum(0)
            case "s":
                return (self.weights["d"] * self.support).sum(0)
            case "S":
                return self.support
            case "rank":
                return self._named("d")
            case "j":
                return len(self.support) - 1
            case "Y":
                return np.einsum("ikb,kb->ib", self.forward, self.given["theta_star"]) + self.given["eps"]
            case "theta_hat":
                return self.theta_hat
            case "Delta":
                return self.theta_hat - self.given["theta_star"]
            case "kappa" | "c_min":  # c_min is a lower bound of kappa, and the worst cases tend to have them equal
                return self.spectrum.min(0)
            case "c_max":
                return self.spectrum.max(0)
            case "col_min" | "col_max":
                return getattr(self.column_sizes, label[4:])(0)
        return self.value(self.setting.definitions[label][1])

    @cached_property
    def column_sizes(self) -> Array:
        groups, sizes = len(self.support), self.weights["d"]
        shared, private = self.forward[: -1 - groups] / sizes, np.einsum("kkb->kb", self.forward[-1 - groups : -1])
        return np.sqrt(((shared**2).sum(0) + private**2) / self.value(name("n")))  # type: ignore[no-any-return]

    def margin(self, statement: Expr, holds: bool = True) -> Any:
        """As `claims.search.margin.margin`."""
        op = statement.op
        if op == "not":
            return self.margin(statement.args[0], not holds)
        if op not in COMPARISONS:
            worst, default = (np.maximum, -1.0) if (op in ("and", "all")) == holds else (np.minimum, 1.0)
            if op in ("and", "or"):
                return reduce(worst, (self.margin(part, holds) for part in statement.args))
            terms, inside = self._over(statement, lambda body: self.margin(body, holds))
            return worst.reduce(np.where(inside, terms, default))
        left, right = map(self.value, statement.args)
        excess = (left - right) / (np.abs(left) + np.abs(right))
        if against_zero(statement):
            excess = excess * (0.5 + np.arctan(np.log(np.abs(left + right))) / 4)  # a slope, where it would be flat
        excess = (np.abs(excess) if op in ("==", "!=") else excess) * (1 if op[0] in "<=" else -1)
        excess = np.where((left == 0) & (right == 0), 1.0 if op in ("<", ">", "!=") else -1.0, excess)
        return excess if holds else -excess
