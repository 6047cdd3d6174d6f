"""Proposes certificates for eigenvalues, RE constants and compatibility constants."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from flint import fmpq, fmpq_mat

from claims.kernel.curvature import (
    Certificate,
    cone_constant,
    diagonal,
    dual_floor,
    generators,
    is_floor,
    patterns,
    semidefinite,
)
from claims.kernel.design import Design, Vector, dot, norm1, times
from claims.kernel.lasso import BadCertificate
from claims.kernel.numbers import ONE, ZERO, approximate, bounds
from claims.solve.floats import Array, exact, near, on_grid, scaled_design
from claims.solve.pivots import active_system, null_vector

MAX_EIGEN = 250  # the largest Gram matrix whose definiteness is checked
MAX_SUPPORT = 7  # the sign patterns double with each column of S
MAX_REFINED = 12  # columns, for the semidefinite program
_EXACT = 12  # up to this size, exact answers are tried before rounded ones


def propose_certificate(design: Design, what: str, S: tuple[int, ...], alpha: fmpq, refined: bool) -> Certificate:
    if what in ("c_min", "c_max"):
        return _eigenvalue(design, largest=what == "c_max")
    certificate = _cone(design, S, alpha, what == "compat")
    if refined and what == "re" and design.d <= MAX_REFINED and len(S) <= 4:
        return _refine(design, S, alpha, certificate)
    return certificate


def _eigenvalue(design: Design, largest: bool) -> Certificate:
    X, scale = scaled_design(design)
    _, singular, vectors = np.linalg.svd(X, full_matrices=False)
    k, side = (0, 1) if largest else (-1, -1)
    rounded, estimate = on_grid(vectors[k]), float(singular[k]) ** 2 / design.n
    gram = design.gram if design.d <= design.n else design.matrix * design.transpose / design.n
    size = gram.nrows()

    def beyond_all(bound: fmpq) -> bool:
        return semidefinite(diagonal(size, bound) - gram) if largest else is_floor(design, bound)

    if size <= MAX_EIGEN:
        guess = near(estimate, 1e-12) * scale**2
        if size <= _EXACT and (null := null_vector(gram - diagonal(size, guess))):
            direction = null if design.d <= design.n else times(design.transpose, null)
            if any(direction) and beyond_all(guess):
                return Certificate(direction, guess)
        for slack in (1e-6, 1e-3, 0.3):
            bound = near(estimate * (1 + side * slack), slack / 2) * scale**2
            if beyond_all(bound):
                return Certificate(rounded, bound)
    return Certificate(rounded, sum(gram[i, i] for i in range(size)) if largest else ZERO)


def _dense(sparse: Sequence[dict[int, fmpq]], d: int) -> Array:
    V = np.zeros((d, len(sparse)))
    for k, generator in enumerate(sparse):
        for j, x in generator.items():
            V[j, k] = approximate(x)
    return V


def _flattest(design: Design, S: Sequence[int], pattern: Sequence[int], alpha: fmpq) -> Vector:
    """The direction with these signs on S that makes norm2(X @ D) / norm1(D[S]) least."""
    from scipy.optimize import nnls

    (X, scale), edges = scaled_design(design), generators(design.d, S, pattern, alpha)
    A = np.vstack([X @ _dense(edges, design.d), np.ones(len(edges))])
    try:
        floats = nnls(A, np.eye(1, design.n + 1, design.n)[0])[0]
    except RuntimeError:
        floats = np.ones(len(edges))
    used = [edges[k] for k in np.flatnonzero(floats)]
    V = fmpq_mat([[edge.get(j, ZERO) for j in range(design.d)] for edge in used]).transpose()
    weights = on_grid(floats[floats > 0], 30)
    if 1 < len(used) <= _EXACT:
        images, ones = design.matrix * V, fmpq_mat(len(used), 1, [ONE] * len(used))
        system = images.transpose() * images + ones * ones.transpose() * scale**2
        if system.det() and min(solved := system.solve(ones).entries()) >= ZERO:
            weights = solved
    total = norm1(weights)
    return times(V, [weight / total for weight in weights])


def _dual(design: Design, S: Sequence[int], alpha: fmpq, pattern: Sequence[int], flattest: Vector) -> Vector:
    """X @ flattest is best. Where least squares lost its way among ties, the support's own dual vector may do."""
    y = times(design.matrix, flattest)
    if not any(y) or dual_floor(design, S, alpha, pattern, y):
        return y
    rows, gram = active_system(design, list(S))
    return times(rows.transpose(), gram.solve(fmpq_mat(len(S), 1, list(pattern))).entries())


def _into_cone(v: Vector, S: Sequence[int], alpha: fmpq) -> Vector:
    inside = norm1(v[i] for i in S)
    outside = norm1(v) - inside
    return v if outside <= alpha * inside else [x if j in S else x * alpha * inside / outside for j, x in enumerate(v)]


def _cone(design: Design, S: tuple[int, ...], alpha: fmpq, compat: bool) -> Certificate:
    candidates: list[Vector] = [[fmpq(int(j == i)) for j in range(design.d)] for i in S[:MAX_SUPPORT]]
    floor = ZERO
    if design.independent(range(design.d)):
        smallest = _eigenvalue(design, largest=False)
        floor = smallest.bound
        candidates.append(_into_cone(smallest.direction, S, alpha))
    elif not design.independent(S):
        null = dict(zip(S, null_vector(fmpq_mat([design.columns[i] for i in S]).transpose()) or (), strict=True))
        return Certificate([null.get(j, ZERO) for j in range(design.d)])

    def quotient(D: Vector) -> fmpq:
        return design.curvature(D) / (norm1(D[i] for i in S) ** 2 / len(S) if compat else dot(D, D))

    best = min(filter(any, candidates), key=quotient)
    # Where the floor is within a factor 2 of the best direction, the dual vectors would rarely raise it.
    if len(S) > MAX_SUPPORT or quotient(best) <= floor * (1 if compat else 2):
        return Certificate(best, floor)
    flattest = [_flattest(design, S, pattern, alpha) for pattern in patterns(len(S))]
    duals = [_dual(design, S, alpha, *pair) for pair in zip(patterns(len(S)), flattest, strict=True)]
    return Certificate(min([best, *flattest], key=quotient), floor, duals if all(map(any, duals)) else ())


def _refine(design: Design, S: tuple[int, ...], alpha: fmpq, rough: Certificate) -> Certificate:
    """Tighten both ends with a semidefinite program for each sign pattern; keep `rough` where that does not help."""
    import cvxpy as cp

    (X, scale), d = scaled_design(design), design.d
    low, high = bounds(cone_constant(design, S, alpha, rough, compat=False))
    if high - low <= high / 10**5:
        return rough
    floors, shifts, directions = [], [], [rough.direction]
    for pattern in patterns(len(S)):
        V = _dense(generators(d, S, pattern, alpha), d)
        shift, floor = cp.Variable((d, d), symmetric=True), cp.Variable()
        curved = X.T @ X / design.n - floor * np.eye(d) - shift >> 0
        try:
            with warnings.catch_warnings(action="ignore"):
                cp.Problem(cp.Maximize(floor), [curved, V.T @ shift @ V >= 0]).solve(solver=cp.CLARABEL)
        except cp.SolverError:
            return rough
        if shift.value is None:
            return rough
        # Each generator has inner product 1 with the signs, so their square lifts every entry above rounding error.
        signs = np.zeros(d)
        signs[list(S)] = pattern
        grid = np.rint(((shift.value + shift.value.T) / 2 + 1e-6 * np.outer(signs, signs)) * 2.0**32)
        shifts.append([[exact(x / 2.0**32) * scale**2 for x in row] for row in grid.tolist()])
        floors.append(float(floor.value) - 2e-6 * len(S))
        # The dual is a mixture of the flattest directions; with a tie, they are sums of its leading factors.
        sizes, axes = np.linalg.eigh(curved.dual_value)
        first, second = (axes * np.sqrt(np.abs(sizes))).T[[-1, -min(d, 2)]]
        guesses = [first, first + second, first - second, *V.T]
        directions += [_into_cone(on_grid(guess), S, alpha) for guess in guesses]
    rough = replace(rough, direction=min(filter(any, directions), key=lambda D: design.curvature(D) / dot(D, D)))
    tight = replace(rough, bound=near(min(floors), 1e-7) * scale**2, shifts=shifts)
    try:
        return tight if bounds(cone_constant(design, S, alpha, tight, compat=False))[0] > low else rough
    except BadCertificate:
        return rough
