"""Enclosures of RE constants and compatibility constants, from certificates that anyone may propose."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from flint import fmpq, fmpq_mat

from claims.core.errors import BadCertificate
from claims.kernel.evaluate.algebra.matrices import Rationals, dot, eye
from claims.kernel.evaluate.design.matrix import Design, norm1
from claims.kernel.evaluate.design.quantities import least_curvature
from claims.kernel.numbers import ONE, ZERO, Real, between, bounds


@dataclass(frozen=True)
class Certificate:
    direction: Rationals  # its quotient bounds the minimum from above
    bound: fmpq = ZERO  # claimed: the Gram matrix minus this (and minus each shift) is semidefinite
    duals: Sequence[Rationals] = ()  # one vector of length n for each sign pattern on S
    shifts: Sequence[Sequence[Rationals]] = ()  # one d by d matrix for each sign pattern, not negative on its cone


def key(what: str, alpha: fmpq, columns: Sequence[int] | None) -> str:
    """The name under which an instance holds a certificate. `columns` is None for S."""
    if columns is not None:
        return f"{what}({alpha}, {list(columns)})"
    return "kappa" if what == "re" and alpha == 3 else f"{what}({alpha})"


def diagonal(size: int, value: fmpq) -> fmpq_mat:
    return eye(size) * value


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


def _rayleigh(design: Design, direction: Rationals) -> fmpq:
    _require(any(direction), "its direction is zero")
    return design.curvature(direction) / dot(direction, direction)


def is_floor(design: Design, bound: fmpq) -> bool:
    """Whether no eigenvalue of the Gram matrix lies below `bound`."""
    return bool(bound <= ZERO or bound <= bounds(least_curvature(design))[0])


def _floor(design: Design, bound: fmpq) -> fmpq:
    _require(is_floor(design, bound), "its bound exceeds an eigenvalue")
    return max(bound, ZERO)


def dual_floor(design: Design, S: Sequence[int], alpha: fmpq, pattern: Sequence[int], y: Rationals) -> fmpq:
    """A lower bound of norm2(X @ D)**2 / (n * norm1(D[S])**2) on the part of the cone that has these signs on S.

    With w = X.T @ y, each such D has dot(y, X @ D) >= h * norm1(D[S]); Cauchy-Schwarz does the rest.
    """
    w = design.transposed_times(y)
    off = max((abs(x) for j, x in enumerate(w) if j not in S), default=ZERO)
    h = min(sign * w[i] for i, sign in zip(S, pattern, strict=True)) - alpha * off
    return h * h / (design.size("n") * dot(design.weighted("n", y), y)) if h > ZERO else ZERO


def _dual_floor(design: Design, S: Sequence[int], alpha: fmpq, duals: Sequence[Rationals]) -> fmpq:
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
    if "d" in design.repeats:
        return _with_copies(design, S, alpha, certificate, compat)
    D = certificate.direction
    inside = norm1(D[i] for i in S)
    _require(inside > ZERO and norm1(D) - inside <= alpha * inside, "its direction is not in the cone")
    dual, floor = _dual_floor(design, S, alpha, certificate.duals), _cone_floor(design, S, alpha, certificate)
    if compat:
        return between(max(len(S) * dual, floor), len(S) * design.curvature(D) / inside**2)
    spread = ONE if len(S) == design.d else 1 + alpha**2
    return between(max(dual / spread, floor), _rayleigh(design, D))


def _with_copies(design: Design, S: Sequence[int], alpha: fmpq, certificate: Certificate, compat: bool) -> Real:
    """From a certificate for one copy of each column.

    The difference of two copies in S is a null vector in the cone. Adding up the copies off S changes neither X @ D
    nor D[S] and stays in the cone, so it leaves compat as it is.
    """
    if any(design.counts["d"][j] > 1 for j in S):
        return ZERO
    compatibility = cone_constant(design.distinct, S, alpha, certificate, compat=True)
    if compat:
        return compatibility
    return between(
        bounds(compatibility)[0] / (len(S) * (1 + alpha**2)), _rayleigh(design.distinct, certificate.direction)
    )
