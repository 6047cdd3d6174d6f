"""Enclosures of eigenvalues, RE constants and compatibility constants, from certificates that anyone may propose."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from flint import fmpq, fmpq_mat

from claims.kernel.design import Design, Vector, dot, norm1, times
from claims.kernel.lasso import BadCertificate
from claims.kernel.numbers import ONE, ZERO, Real, between


@dataclass(frozen=True)
class Certificate:
    direction: Vector  # its quotient bounds a minimum from above, and c_max from below
    bound: fmpq = ZERO  # claimed: the Gram matrix minus this (and minus each shift) is semidefinite
    duals: Sequence[Vector] = ()  # one vector of length n for each sign pattern on S
    shifts: Sequence[Sequence[Vector]] = ()  # one d by d matrix for each sign pattern, not negative on its cone


def diagonal(size: int, value: fmpq) -> fmpq_mat:
    matrix = fmpq_mat(size, size)
    for i in range(size):
        matrix[i, i] = value
    return matrix


def semidefinite(matrix: fmpq_mat) -> bool:
    """A symmetric matrix has no negative eigenvalue exactly when det(x I + matrix) has no negative coefficient."""
    return bool(matrix == matrix.transpose()) and all(c >= ZERO for c in (-matrix).charpoly().coeffs())


def patterns(size: int) -> Iterator[tuple[int, ...]]:
    """The sign patterns on S, up to a change of all signs."""
    return ((1, *rest) for rest in product((1, -1), repeat=size - 1))


def generators(d: int, S: Sequence[int], pattern: Sequence[int], alpha: fmpq) -> list[dict[int, fmpq]]:
    """Sparse vectors whose non-negative combinations are the part of the cone that has these signs on S."""
    tails = [{}, *({j: side} for j in range(d) if j not in S for side in (alpha, -alpha))]
    return [{i: fmpq(sign), **tail} for i, sign in zip(S, pattern, strict=True) for tail in tails]


def _require(condition: bool, failure: str) -> None:
    if not condition:
        raise BadCertificate(f"has a certificate that fails: {failure}")


def _rayleigh(design: Design, direction: Vector) -> fmpq:
    _require(any(direction), "its direction is zero")
    return design.curvature(direction) / dot(direction, direction)


def is_floor(design: Design, bound: fmpq) -> bool:
    """Whether no eigenvalue of the Gram matrix lies below `bound`."""
    if (key := ("floor", str(bound))) not in design.known:
        design.known[key] = bound <= ZERO or semidefinite(design.gram - diagonal(design.d, bound))
    return bool(design.known[key])


def _floor(design: Design, bound: fmpq) -> fmpq:
    _require(is_floor(design, bound), "its bound exceeds an eigenvalue")
    return max(bound, ZERO)


def smallest_eigenvalue(design: Design, certificate: Certificate) -> Real:
    return between(_floor(design, certificate.bound), _rayleigh(design, certificate.direction))


def largest_eigenvalue(design: Design, certificate: Certificate) -> Real:
    gram = design.gram if design.d <= design.n else design.matrix * design.transpose / design.n
    trace = sum(gram[i, i] for i in range(gram.nrows()))
    if certificate.bound < trace:
        _require(semidefinite(diagonal(gram.nrows(), certificate.bound) - gram), "its bound is below an eigenvalue")
    return between(_rayleigh(design, certificate.direction), certificate.bound)


def dual_floor(design: Design, S: Sequence[int], alpha: fmpq, pattern: Sequence[int], y: Vector) -> fmpq:
    """A lower bound of norm2(X @ D)**2 / (n * norm1(D[S])**2) on the part of the cone that has these signs on S.

    With w = X.T @ y, each such D has dot(y, X @ D) >= h * norm1(D[S]); Cauchy-Schwarz does the rest.
    """
    w = times(design.transpose, y)
    off = max((abs(x) for j, x in enumerate(w) if j not in S), default=ZERO)
    h = min(sign * w[i] for i, sign in zip(S, pattern, strict=True)) - alpha * off
    return h * h / (design.n * dot(y, y)) if h > ZERO else ZERO


def _dual_floor(design: Design, S: Sequence[int], alpha: fmpq, duals: Sequence[Vector]) -> fmpq:
    if not duals:
        return ZERO
    _require(len(duals) == 2 ** (len(S) - 1), "it needs one dual vector for each sign pattern")
    return min(dual_floor(design, S, alpha, *pair) for pair in zip(patterns(len(S)), duals, strict=True))


def _cone_floor(design: Design, S: Sequence[int], alpha: fmpq, certificate: Certificate) -> fmpq:
    """A lower bound of norm2(X @ D)**2 / (n * norm2(D)**2) on the cone."""
    if not certificate.shifts:
        return _floor(design, certificate.bound)
    _require(len(certificate.shifts) == 2 ** (len(S) - 1), "it needs one shift for each sign pattern")
    for pattern, rows in zip(patterns(len(S)), certificate.shifts, strict=True):
        shift = fmpq_mat([list(row) for row in rows])
        V = fmpq_mat([[g.get(j, ZERO) for j in range(design.d)] for g in generators(design.d, S, pattern, alpha)])
        _require(min((V * shift * V.transpose()).entries()) >= ZERO, "a shift is negative on the cone")
        _require(semidefinite(design.gram - diagonal(design.d, certificate.bound) - shift), "its bound is too large")
    return certificate.bound


def cone_constant(design: Design, S: Sequence[int], alpha: fmpq, certificate: Certificate, compat: bool) -> Real:
    """re(alpha) or compat(alpha).

    On the cone, norm1(D[S])**2 / s <= norm2(D)**2 <= (1 + alpha**2) * norm1(D[S])**2, so each floor serves both.
    """
    D = certificate.direction
    inside = norm1(D[i] for i in S)
    _require(inside > ZERO and norm1(D) - inside <= alpha * inside, "its direction is not in the cone")
    dual, floor = _dual_floor(design, S, alpha, certificate.duals), _cone_floor(design, S, alpha, certificate)
    if compat:
        return between(max(len(S) * dual, floor), len(S) * design.curvature(D) / inside**2)
    spread = ONE if len(S) == design.d else 1 + alpha**2
    return between(max(dual / spread, floor), _rayleigh(design, D))
