"""Moves that give a free matrix a standard form: symmetric, semidefinite, orthonormal, of full or of lower rank."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product

from flint import fmpq, fmpq_mat

from claims.core.setting import Setting
from claims.core.terms import Expr
from claims.kernel.evaluate.algebra.matrices import dot, eye
from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import ONE, ZERO
from claims.search.designs import of_rational_length
from claims.search.edits import axes, matrices, padded, rounded, with_arrays
from claims.search.plan import residual

_MAX_LENGTH = 16
Form = Callable[[fmpq_mat], fmpq_mat]


def _built(like: fmpq_mat, entry: Callable[[int, int], fmpq | int]) -> fmpq_mat:
    return fmpq_mat([[entry(i, k) for k in range(like.ncols())] for i in range(like.nrows())])


def _unit_vector(v: list[fmpq]) -> list[fmpq]:
    """In about the same direction. Short numbers stay short."""
    return list(of_rational_length(v, [1] * len(v), 2 if max(x.height_bits() for x in v) <= 4 else 64))


def _identity(A: fmpq_mat) -> fmpq_mat:
    return _built(A, lambda i, k: int(i == k))


def _symmetric(A: fmpq_mat) -> fmpq_mat:
    return _built(A, lambda i, k: A[min(i, k), max(i, k)])


def _gram(A: fmpq_mat) -> fmpq_mat:
    """Of coarser entries if they are long, since each use would double their digits."""
    short = _built(A, lambda i, k: A[i, k] if A[i, k].height_bits() <= 4 else rounded(_clipped(A)[i, k], fmpq(1, 2)))
    return fmpq_mat(short.transpose() * short)


def _orthonormal(A: fmpq_mat) -> fmpq_mat:
    """Near the Q of a QR decomposition, as a product of rational Householder reflections."""
    rows, Q = A.nrows(), eye(A.nrows())
    for k in range(min(rows, A.ncols())):
        rest = Q.transpose() * A
        direction = _unit_vector([rest[i, k] for i in range(k, rows)])
        mirror = [*[ZERO] * k, direction[0] - 1, *direction[1:]]
        if any(mirror):
            Q -= Q * fmpq_mat(rows, 1, mirror) * fmpq_mat(1, rows, mirror) * (2 / dot(mirror, mirror))
    return fmpq_mat(Q * _identity(A))


def _projection(A: fmpq_mat) -> fmpq_mat:
    """Onto its first column and at right angles to its first row, or if its corner is negative, the complement."""
    row, column = A.tolist()[0], A.transpose().tolist()[0]
    onto = _built(A, lambda i, k: column[i] * row[k]) / (dot(row, column) or ONE)
    return fmpq_mat(_identity(A) - onto if A[0, 0] < ZERO else onto)


def _stochastic(A: fmpq_mat) -> fmpq_mat:
    totals = [sum(map(abs, row), ZERO) for row in A.tolist()]
    return _built(A, lambda i, k: abs(A[i, k]) / totals[i] if totals[i] else fmpq(1, A.ncols()))


def _clipped(A: fmpq_mat) -> fmpq_mat:
    return _built(A, lambda i, k: max(-ONE, min(A[i, k], ONE)))


# Each form stays near the matrix that it is given, so that the search keeps its variety. The plainest come last.
SQUARE_FORMS: Mapping[str, Form] = {
    "symmetric": _symmetric,
    "positive semidefinite": _gram,
    "positive definite": lambda A: _gram(A) + _identity(A),
    "negative definite": lambda A: -_gram(A) - _identity(A),
    "a projection": _projection,
    "an orthogonal projection": lambda A: _projection(_symmetric(A)),
}
FORMS: Mapping[str, Form] = {
    "entries of at most 1": _clipped,
    "no negative entry": lambda A: _built(A, lambda i, k: abs(A[i, k])),
    "rows that sum to 1": _stochastic,
    "columns of length 1": lambda A: fmpq_mat(list(map(_unit_vector, A.transpose().tolist()))).transpose(),
    "full rank": lambda A: A + _identity(A),
    "orthonormal columns": _orthonormal,
    "a repeated column": lambda A: _built(A, lambda i, k: A[i, k % max(A.ncols() - 1, 1)]),
    "rank 1": lambda A: _built(A, lambda i, k: (A[i, 0] or ONE) * (A[0, k] or ONE)),
    "orthogonal columns of signs": lambda A: _built(A, lambda i, k: (-1) ** (i & k).bit_count()),
    "the identity": _identity,
}


def _matrix(instance: Instance, label: str) -> fmpq_mat:
    return fmpq_mat([list(row) for row in matrices(instance)[label]])


def _forms(setting: Setting, instance: Instance, label: str, hypothesis: Expr) -> Iterator[fmpq_mat]:
    A, (down, across) = _matrix(instance, label), axes(setting)[label]
    alike = (
        k for k in instance.matrices if k != label and k in hypothesis.names and axes(setting)[k] == (down, across)
    )
    others = [_matrix(instance, other) for other in alike]
    if down == across:
        yield from (form(A) for form in SQUARE_FORMS.values())
        yield from (other + _gram(A) * sign for other, sign in product(others, (1, -1)))  # the semidefinite order
    yield from (other + _clipped(A) / steps for other, steps in product(others, (1, 10)))
    for form in FORMS.values():
        yield form(A)
        yield form(A.transpose()).transpose()


def standard_forms(world: World, hypothesis: Expr) -> Iterator[Instance]:
    """Each free matrix of the hypothesis in each form: at its present shape, then made tall, and then made wide."""
    setting, instance = world.setting, world.instance
    for label in (label for label in reversed(setting.free_matrices) if label in hypothesis.names):
        sizes = axes(setting)[label]
        longest = max(len(instance.counts[size]) for size in sizes)
        if longest > _MAX_LENGTH or any(map(world.repeats, sizes)):
            continue
        # Orthogonal columns of signs need a power of 2.
        wanted = (longest, 1 << (longest - 1).bit_length()) if residual(hypothesis) else (longest,)
        grown = (padded(setting, instance, *each) for each in dict.fromkeys((k, n) for n in wanted for k in sizes))
        for start in (instance, *(each for each in grown if each is not instance)):
            distinct: list[fmpq_mat] = []  # a rational is slow to hash
            for A in _forms(setting, start, label, hypothesis):
                if A not in distinct:
                    distinct.append(A)
                    yield with_arrays(start, {label: A.entries()})
