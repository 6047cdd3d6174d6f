"""Changes to an instance. Each returns a new instance without evidence."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from math import isqrt
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from claims.kernel.evaluate.algebra.matrices import Vector, dot, times
from claims.kernel.evaluate.design.matrix import Design
from claims.kernel.evaluate.instance import Instance, Regression
from claims.kernel.numbers import ONE, ZERO, Real, bounds, sqrt
from claims.solve.floats import on_grid, scaled_design, simplest
from claims.syntax.statement import Statement

Arrays = dict[str, list[fmpq]]
_PROBLEM = (
    "regression",
    "scalars",
    "vectors",
    "sets",
    "j",
    "law",
    "matrices",
    "functions",
    "sizes",
)  # the rest is evidence


def changed(instance: Instance, **changes: Any) -> Instance:
    kept: dict[str, Any] = {key: getattr(instance, key) for key in _PROBLEM}
    if data := {key: changes.pop(key) for key in Regression._fields if key in changes}:
        changes["regression"] = Regression(instance.design, instance.theta_star, instance.eps)._replace(**data)
    return Instance(**kept | changes)


def with_rows(design: Design, rows: Iterable[Iterable[fmpq]]) -> Design:
    """Other entries, with the same counts."""
    return Design(rows, design.counts["n"], design.counts["d"])


def with_count(instance: Instance, kind: str, place: int, count: int) -> Instance:
    """The instance with one row ("n") or column ("d") standing `count` times."""
    counts = {**instance.design.counts}
    counts[kind] = (*counts[kind][:place], count, *counts[kind][place + 1 :])
    return changed(instance, design=Design(instance.design.rows, counts["n"], counts["d"]))


def unsolved(setting: Statement, instance: Instance) -> Instance:
    """The instance without what follows from the rest: its evidence, and the scalars that have a definition."""
    return changed(instance, scalars={k: x for k, x in instance.scalars.items() if k not in setting.definitions})


def arrays(instance: Instance) -> Arrays:
    """Every number of the instance, by name: X row by row, and a scalar as a list of one."""
    return {
        "X": list(instance.design.matrix.entries()),
        "theta_star": list(instance.theta_star),
        "eps": list(instance.eps),
        **{label: [x] for label, x in instance.scalars.items()},
        **{label: list(v) for label, v in instance.vectors.items()},
    }


def with_arrays(instance: Instance, new: Mapping[str, Vector]) -> Instance:
    changes: dict[str, Any] = {label: new[label] for label in ("theta_star", "eps") if label in new}
    if "X" in new:
        d = instance.design.d
        changes["design"] = with_rows(instance.design, (new["X"][i : i + d] for i in range(0, len(new["X"]), d)))
    scalars = {label: new[label][0] if label in new else x for label, x in instance.scalars.items()}
    vectors = {label: new.get(label, v) for label, v in instance.vectors.items()}
    return changed(instance, scalars=scalars, vectors=vectors, **changes)


def rescaled(instance: Instance, factors: Mapping[str, fmpq]) -> Instance:
    old = arrays(instance)
    return with_arrays(instance, {label: [x * k for x in old[label]] for label, k in factors.items() if label in old})


def in_other_units(setting: Statement, instance: Instance, a: fmpq, b: fmpq) -> Instance:
    """The same problem with X multiplied by a and Y by b."""
    vectors = {label: b if kind == "n" else b / a for label, kind in setting.free_vectors}
    return rescaled(instance, {"X": a, "theta_star": b / a, "eps": b, "lam": a * b, "sigma": b, **vectors})


def selected(setting: Statement, instance: Instance, rows: Sequence[int], columns: Sequence[int]) -> Instance:
    """These rows and columns, which may repeat. The index -1 gives zeros."""

    def part(v: Vector, indices: Sequence[int]) -> list[fmpq]:
        return [ZERO if i < 0 else v[i] for i in indices]

    def counts(kind: str, indices: Sequence[int]) -> tuple[int, ...]:
        return tuple(1 if i < 0 else instance.design.counts[kind][i] for i in indices)

    X = [[ZERO] * len(columns) if i < 0 else part(instance.design.rows[i], columns) for i in rows]
    return changed(
        instance,
        design=Design(X, counts("n", rows), counts("d", columns)),
        sets={
            label: frozenset(k for k, j in enumerate(columns) if j in inside) for label, inside in instance.sets.items()
        },
        theta_star=part(instance.theta_star, columns),
        eps=part(instance.eps, rows),
        vectors={k: part(instance.vectors[k], rows if kind == "n" else columns) for k, kind in setting.free_vectors},
        j=columns.index(instance.j) if instance.j in columns else 0,
    )


def with_idle_columns(setting: Statement, instance: Instance, count: int) -> Instance:
    """The instance with `count` more columns of zeros. They change d, and little else."""
    n, d = instance.design.n, instance.design.d
    return with_count(selected(setting, instance, range(n), [*range(d), -1]), "d", d, count) if count else instance


def with_idle_rows(setting: Statement, instance: Instance, count: int) -> Instance:
    n, d = instance.design.n, instance.design.d
    return with_count(selected(setting, instance, [*range(n), -1], range(d)), "n", n, count) if count else instance


def written_out(setting: Statement, instance: Instance) -> Instance:
    """The same problem with no counts."""
    rows, columns = ([k for k, count in enumerate(instance.design.counts[kind]) for _ in range(count)] for kind in "nd")
    whole = selected(setting, instance, rows, columns)
    return changed(whole, design=Design(whole.design.rows))


def noise_for(design: Design, correlations: Vector) -> Vector:
    """The shortest eps with X.T @ eps / n == correlations. Dependent columns raise ZeroDivisionError."""
    return times(design.matrix, design.gram.solve(fmpq_mat(design.d, 1, correlations)).entries())


def keeping_correlations(setting: Statement, instance: Instance, design: Design) -> Iterator[Instance]:
    """The instance on another design with the same X.T @ eps / n, where there is such noise."""
    if any(instance.eps) and (design.n == instance.design.n or "n" not in dict(setting.free_vectors).values()):
        with suppress(ZeroDivisionError):
            correlations = [x / instance.design.size("n") for x in instance.design.transposed_times(instance.eps)]
            yield changed(instance, design=design, eps=noise_for(design, correlations))


def rounded(x: Real, relative: fmpq) -> fmpq:
    middle = bounds(x)[0]
    return simplest(middle - abs(middle) * relative, middle + abs(middle) * relative)


def normalised(design: Design, grid: int = 256) -> Design:
    """Columns of norm sqrt(n) exactly. A finer grid keeps their directions better, and gives longer numbers."""
    columns = (_on_sphere(column, [ONE] * design.n, design.counts["n"], grid) for column in design.columns)
    return with_rows(design, zip(*columns, strict=True))


def triangular(design: Design, order: Sequence[int], grid: int) -> Design:
    """Normalised columns at nearly the same angles, triangular when taken in this order.

    The number of rows is a square, so that each axis holds a rational point of the sphere and the zeros stay zeros.
    """
    R = np.take(np.linalg.qr(scaled_design(design)[0][:, order], mode="r"), np.argsort(order), axis=1)
    radius, columns = isqrt(len(R) - 1) + 1, []
    for column in np.pad(R, ((0, radius**2 - len(R)), (0, 0))).T:
        top = int(np.abs(column).argmax())
        axis = [fmpq(radius * (i == top)) for i in range(len(column))]
        columns.append(_on_sphere(on_grid(column), axis, [1] * len(axis), grid))
    return Design(zip(*columns, strict=True), None, design.counts["d"])


def of_rational_length(v: Vector, counts: Sequence[int], grid: int = 8) -> Vector:
    """A vector of length 1 in about the same direction; of length sqrt(count) if its largest entry is repeated."""
    top = max(range(len(v)), key=lambda k: abs(v[k]))
    return _on_sphere(v, [fmpq(k == top) for k in range(len(v))], counts, grid)


def _on_sphere(column: Vector, start: Vector, counts: Sequence[int], grid: int) -> Vector:
    """A rational point near the column's direction on the sphere on which `start` lies."""

    def inner(u: Vector, v: Vector) -> fmpq:
        return dot(u, [count * x for count, x in zip(counts, v, strict=True)])

    corner = [-c if x < ZERO else c for x, c in zip(column, start, strict=True)]
    if not any(column):
        return corner
    factor = sqrt(inner(start, start) / inner(column, column))
    if type(factor) is fmpq and all((x * factor).q <= grid for x in column):
        return [x * factor for x in column]
    # A rational line from one rational point of the sphere meets it in another.
    line = [fmpq((bounds(x * factor)[0] * grid).round(), grid) + c for x, c in zip(column, corner, strict=True)]
    step = 2 * inner(corner, line) / inner(line, line)
    return [step * x - c for x, c in zip(line, corner, strict=True)]


def turned(instance: Instance) -> Instance:
    """The same problem after a reflection of the rows that takes the first column to a multiple of (1, ..., 1).

    If no rational reflection does, the instance is returned as it is.
    """
    first = instance.design.columns[0]
    height = sqrt(dot(first, first) / len(first))
    if type(height) is not fmpq or not any(mirror := [x - height for x in first]):
        return instance

    def reflected(v: Vector) -> Vector:
        factor = 2 * dot(mirror, v) / dot(mirror, mirror)
        return [x - factor * m for x, m in zip(v, mirror, strict=True)]

    design = with_rows(instance.design, zip(*map(reflected, instance.design.columns), strict=True))
    return changed(instance, design=design, eps=reflected(instance.eps))
