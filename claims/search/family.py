"""Families of problems with few parameters, in floats for the guide and in rationals for the verdict."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np
from flint import fmpq

from claims.kernel.design import Design
from claims.kernel.instance import Instance
from claims.kernel.numbers import ZERO
from claims.kernel.terms import name
from claims.kernel.vocabulary import MINIMISERS, POSITIVE
from claims.search.batch import Batch
from claims.search.edits import noise_for, normalised
from claims.search.settle import boundaries
from claims.solve.floats import Array, near
from claims.syntax.statement import Statement

MAX_COPIES = 160

Parameters = dict[str, Array]


def _flat_at_zero(genes: Array) -> Array:
    return np.asarray(genes - np.clip(genes, -0.1, 0.1))


@dataclass(frozen=True)
class Family:
    """Designs with `groups` kinds of column.

    Without copies the design is triangular, which reaches every Gram matrix. With copies, each column has a row of
    its own and all share one more row: that reaches the worst cases that need a large d or s. Zero rows may follow.
    The parameters are in units of X and lam, and the noise is given by X.T @ eps / n, so that the corners where bounds
    are tight have simple coordinates.
    """

    setting: Statement
    groups: int
    copies: bool

    @cached_property
    def layout(self) -> dict[str, slice]:
        g, setting = self.groups, self.setting
        sizes = {"units": 2, "padding": 1, "diagonal": g, "theta_star": g, "correlations": g}
        sizes |= {"shared": g, "copies": g} if self.copies else {"shared": g * (g - 1) // 2}
        sizes |= {f" {label}": 1 for label in setting.free_scalars if label not in setting.definitions}
        sizes |= {f" {label}": g for label, _ in setting.free_vectors}
        ends = accumulate(sizes.values())
        return {key: slice(end - size, end) for (key, size), end in zip(sizes.items(), ends, strict=True)}

    @cached_property
    def unit_columns(self) -> bool:
        on_columns = (h for h in self.setting.hypotheses if h.names & {"col_min", "col_max"} or "column" in h.ops)
        return any("==" in h.ops and not h.names & self.setting.definitions.keys() for h in on_columns)

    def parameters(self, genes: Array, support: Array) -> Parameters:
        """From genes in [-1, 1]. Flat stretches give the boundary values a real chance."""
        part = {key: genes[place] for key, place in self.layout.items()}
        p = {key: np.sinh(4 * x) / 2 for key, x in part.items()}
        p["diagonal"] = np.exp(3 * _flat_at_zero(part["diagonal"]) + 9 * _flat_at_zero(part["diagonal"]) ** 3)
        p["diagonal"][0] = 1
        p["theta_star"] = np.sinh(12 * part["theta_star"] ** 3 + part["theta_star"]) * 4 * support
        p["correlations"] = np.clip(2 * part["correlations"], -1, 1)
        p["padding"] = np.rint(32 ** np.maximum(1.5 * part["padding"] - 0.5, 0)) - 1
        p["copies"] = np.ones_like(p["diagonal"])
        if self.copies:
            p["copies"] = np.rint(MAX_COPIES ** np.clip(1.5 * part["copies"], 0, 1))
            p["shared"] = np.sinh(6 * _flat_at_zero(part["shared"])) / 2
        rows = p["copies"].sum(0) + self.copies
        if self.unit_columns and self.copies:  # a column with one entry needs sqrt(n) to be whole
            p["padding"] = np.ceil(np.sqrt(rows + p["padding"])) ** 2 - rows
        p["units"] = np.exp(5 * part["units"] ** 3)
        p["units"][0] *= np.sqrt(rows + p["padding"][0])
        for label in (label for label in POSITIVE if f" {label}" in p):
            # Zero stands for "on the boundary", if the hypotheses give one.
            bounded = any(bound == label for bound, _ in boundaries(self.setting).values())
            p[f" {label}"] = (
                np.exp(8 * part[f" {label}"] - 4) * (part[f" {label}"] > 0)
                if bounded
                else np.exp(4 * part[f" {label}"])
            )
        return p

    def batch(self, p: Parameters) -> Batch:
        g, setting, copies = self.groups, self.setting, p["copies"]
        population, (a, b) = copies.shape[1], p["units"]
        forward = np.zeros((self.copies + g + 1, g, population))
        forward[range(self.copies, self.copies + g), range(g)] = p["diagonal"]
        if self.copies:
            forward[0] = p["shared"] * copies
        else:
            forward[np.triu_indices(g, 1)] = p["shared"]
        weights = {"d": copies, "n": np.vstack([np.ones((int(self.copies), population)), copies, p["padding"]])}
        n, given = weights["n"].sum(0), {"theta_star": p["theta_star"]}
        if self.unit_columns:
            forward, a = forward / Batch(setting, forward, weights, given).column_sizes / n**0.5, n**0.5
        given = {"theta_star": p["theta_star"] * b * n / a**2}
        given |= {label: p[f" {label}"] * b * n / a**2 for label, _ in setting.free_vectors}
        given |= {k: p[f" {k}"][0] * (b if k == "lam" else 1) for k in setting.free_scalars if f" {k}" in p}
        batch = Batch(setting, forward * a, weights, given)
        given["eps"] = batch.noise_for(p["correlations"] * b)
        for hypothesis, (label, value) in boundaries(setting).items():
            if not value.names & MINIMISERS:
                move = (batch.margin(hypothesis) > 0) | ((given[label] == 0) & (label in POSITIVE))
                given[label] = np.where(move, batch.value(value), given[label])
                batch.values = {expr: x for expr, x in batch.values.items() if label not in expr.names}
        if setting.zero_penalty:
            given["lam"] = np.zeros(population)
            batch.values.pop(name("lam"), None)
        return batch

    def instance(self, p: Parameters, relative: float) -> Instance:
        """One member, its parameters rounded to simple rationals. `settle` puts its scalars on their boundaries."""
        exact = {key: [near(float(x), relative) for x in values[:, 0]] for key, values in p.items()}
        group = [k for k, count in enumerate(p["copies"][:, 0]) for _ in range(int(count))]
        d, (a, b) = len(group), exact["units"]
        rows = [[exact["diagonal"][k] if i == j else ZERO for j in range(d)] for i, k in enumerate(group)]
        if self.copies:
            rows.insert(0, [exact["shared"][k] for k in group])
        else:
            for i, j, x in zip(*np.triu_indices(d, 1), exact["shared"], strict=True):
                rows[i][j] = x
        rows += [[ZERO] * d] * int(p["padding"][0, 0])
        design = Design([a * x for x in row] for row in rows)
        unit = b * design.n / a**2
        if self.unit_columns:
            design, unit = normalised(design), b
        eps = noise_for(design, [exact["correlations"][k] * b for k in group])
        free = (label for label in self.setting.free_scalars if f" {label}" in p)
        scalars = {
            label: (exact[f" {label}"][0] or fmpq(label in POSITIVE, 10**6)) * (b if label == "lam" else 1)
            for label in free
        }
        vectors = {label: [exact[f" {label}"][k] * unit for k in group] for label, _ in self.setting.free_vectors}
        theta_star = [exact["theta_star"][k] * unit for k in group]
        return Instance(
            design, theta_star, eps, scalars | ({"lam": ZERO} if self.setting.zero_penalty else {}), vectors, d - 1
        )
