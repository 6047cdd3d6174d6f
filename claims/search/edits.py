"""Changes to an instance. Each returns a new instance without evidence."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from math import isqrt
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from claims.kernel.design import Design, Vector, dot, times
from claims.kernel.instance import Instance
from claims.kernel.numbers import ONE, ZERO, Real, bounds, inverse, sqrt
from claims.solve.floats import on_grid, scaled_design, simplest
from claims.syntax.statement import Statement

Arrays = dict[str, list[fmpq]]
_NO_EVIDENCE: dict[str, Any] = {"solutions": {}, "multipliers": {}, "witnesses": (), "outcomes": {}, "certificates": {}}


def changed(instance: Instance, **changes: Any) -> Instance:
    return Instance(**vars(instance) | _NO_EVIDENCE | changes)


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
        changes["design"] = Design(new["X"][i : i + d] for i in range(0, len(new["X"]), d))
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

    X = instance.design.rows
    return changed(
        instance,
        design=Design([ZERO] * len(columns) if i < 0 else part(X[i], columns) for i in rows),
        theta_star=part(instance.theta_star, columns),
        eps=part(instance.eps, rows),
        vectors={k: part(instance.vectors[k], rows if kind == "n" else columns) for k, kind in setting.free_vectors},
        j=columns.index(instance.j) if instance.j in columns else 0,
    )


def noise_for(design: Design, correlations: Vector) -> Vector:
    """The shortest eps with X.T @ eps / n == correlations. Dependent columns raise ZeroDivisionError."""
    return times(design.matrix, design.gram.solve(fmpq_mat(design.d, 1, correlations)).entries())


def keeping_correlations(setting: Statement, instance: Instance, design: Design) -> Iterator[Instance]:
    """The instance on another design with the same X.T @ eps / n, where there is such noise."""
    if any(instance.eps) and (design.n == instance.design.n or "n" not in dict(setting.free_vectors).values()):
        with suppress(ZeroDivisionError):
            correlations = [x / instance.design.n for x in times(instance.design.transpose, instance.eps)]
            yield changed(instance, design=design, eps=noise_for(design, correlations))


def rounded(x: Real, relative: fmpq) -> fmpq:
    middle = bounds(x)[0]
    return simplest(middle - abs(middle) * relative, middle + abs(middle) * relative)


def normalised(design: Design, grid: int = 256) -> Design:
    """Columns of norm sqrt(n) exactly. A finer grid keeps their directions better, and gives longer numbers."""
    return Design(zip(*(_on_sphere(column, [ONE] * design.n, grid) for column in design.columns), strict=True))


def triangular(design: Design, order: Sequence[int], grid: int) -> Design:
    """Normalised columns at nearly the same angles, triangular when taken in this order.

    The number of rows is a square, so that each axis holds a rational point of the sphere and the zeros stay zeros.
    """
    R = np.take(np.linalg.qr(scaled_design(design)[0][:, order], mode="r"), np.argsort(order), axis=1)
    radius, columns = isqrt(len(R) - 1) + 1, []
    for column in np.pad(R, ((0, radius**2 - len(R)), (0, 0))).T:
        top = int(np.abs(column).argmax())
        axis = [fmpq(radius * (i == top)) for i in range(len(column))]
        columns.append(_on_sphere(on_grid(column), axis, grid))
    return Design(zip(*columns, strict=True))


def _on_sphere(column: Vector, start: Vector, grid: int) -> Vector:
    """A rational point near the column's direction on the sphere of radius sqrt(n), on which `start` lies."""
    corner = [-c if x < ZERO else c for x, c in zip(column, start, strict=True)]
    if not any(column):
        return corner
    factor = inverse(sqrt(dot(column, column) / len(column)))
    if type(factor) is fmpq and all((x * factor).q <= grid for x in column):
        return [x * factor for x in column]
    # A rational line from one rational point of the sphere meets it in another.
    line = [fmpq((bounds(x * factor)[0] * grid).round(), grid) + c for x, c in zip(column, corner, strict=True)]
    step = 2 * dot(corner, line) / dot(line, line)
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

    design = Design(zip(*map(reflected, instance.design.columns), strict=True))
    return changed(instance, design=design, eps=reflected(instance.eps))
