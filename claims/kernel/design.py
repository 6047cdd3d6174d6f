"""A rational design matrix, with what is computed from it once."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import mul
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mat, nmod_mat

from claims.kernel.numbers import ZERO, Real

Vector: TypeAlias = Sequence[Real]


def dot(u: Vector, v: Vector) -> Real:
    return sum(map(mul, u, v), ZERO)


def norm1(v: Iterable[Real]) -> Real:
    return sum(map(abs, v), ZERO)


def times(matrix: fmpq_mat, v: Vector) -> list[Real]:
    try:
        return (matrix * fmpq_mat(len(v), 1, v)).entries()  # type: ignore[no-any-return]
    except TypeError:  # an entry is irrational
        return [dot(row, v) for row in matrix.tolist()]


class Design:
    def __init__(self, rows: Iterable[Iterable[fmpq]]) -> None:
        self.rows = [list(row) for row in rows]
        self.n, self.d = len(self.rows), len(self.rows[0])
        self.matrix = fmpq_mat(self.rows)
        self.transpose = self.matrix.transpose()
        self.known: dict[Any, Any] = {}  # quantities and certificates, by name and support

    def __reduce__(self) -> tuple[type["Design"], tuple[list[list[fmpq]]]]:
        return Design, (self.rows,)

    @cached_property
    def columns(self) -> list[list[fmpq]]:
        return list(self.transpose.tolist())

    @cached_property
    def gram(self) -> fmpq_mat:
        """X.T @ X / n."""
        return self.transpose * self.matrix / self.n

    def independent(self, indices: Sequence[int]) -> bool:
        """Whether these columns are linearly independent."""
        count = len(indices)
        if not 0 < count <= self.n:
            return count == 0
        integers = fmpq_mat([self.columns[j] for j in indices]).numer_denom()[0]
        # Full rank modulo a prime is full rank, and spares a large matrix the growth of its numbers.
        return bool((count > 8 and nmod_mat(integers, 2**61 - 1).rank() == count) or integers.rank() == count)

    def curvature(self, v: Vector) -> fmpq:
        """norm2(X @ v)**2 / n."""
        fit = times(self.matrix, v)
        return dot(fit, fit) / self.n
