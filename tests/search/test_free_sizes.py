"""The search's power on claims with sizes, matrices, functions and quantifiers of their own. All are model-labelled."""

import pytest

from claims.audit.deciding.evidence import refutation
from claims.search.refute import refute, smallest, witness
from claims.search.shrink import entries, size
from claims.syntax.statement import Statement

PENALTY = "lam >= 2 * norminf(X.T @ eps) / n"
ENTRYWISE = "all(all(abs(A[i, l] - B[i, l]) <= t for l in range(m)) for i in range(m))"
RE = "all(norm2(X @ v)**2 / n >= t * norm2(v)**2 for v in vectors(d) if norm1(v[Sc]) <= {} * norm1(v[S]))"
NULL_SPACE = "all(norm1(v[S]) {} norm1(v[Sc]) for v in vectors(d) if X @ v == 0 and v != 0)"
PURSUIT = ("b = argmin(norm1(b), X @ b == X @ theta_star)",)
GENERALISED = ("b = argmin(norm2(Y - X @ b)**2 / (2*n) + lam * norm1(D @ b))", "h = b - theta_star")
DEBIASED = ("b = theta_hat + Theta @ X.T @ (Y - X @ theta_hat) / n",)
PATH = ("t > lam", "f(a) + lam * norm1(a) <= f(b) + lam * norm1(b)", "f(b) + t * norm1(b) <= f(a) + t * norm1(a)")
MINIMISES = "all(f(b) + lam * norm1(b) <= f(v) + lam * norm1(v) for v in vectors(d))"
SUBGRADIENT = "all(f(v) >= f(theta_star) + dot(u, v - theta_star) for v in vectors(d))"
PAIR, SYMMETRIC = "A:m,m B:m,m", ("A == A.T", "B == B.T")


def claim(formula, *assume, let=(), **names):
    return Statement(formula, assume, let=let, **{key: tuple(value.split()) for key, value in names.items()})


FALSE = {
    "matrices commute": claim("A @ B == B @ A", matrices=PAIR),
    "symmetric ones do": claim("A @ B == B @ A", *SYMMETRIC, matrices=PAIR),
    "a lost transpose": claim("dot(u, A @ v) == dot(A @ u, v)", matrices="A:m,m", vectors="u:m v:m"),
    "the inverse of a product": claim("inv(A @ B) == inv(A) @ inv(B)", "rank(A) == m", "rank(B) == m", matrices=PAIR),
    "push-through with 2t": claim("inv(A.T @ A + t*eye(k)) @ A.T == A.T @ inv(A @ A.T + 2*t*eye(m))", matrices="A:m,k"),
    "debiasing with swapped factors": claim(
        "b - theta_star == Theta @ X.T @ eps / n + (eye(d) - X.T @ X @ Theta / n) @ Delta",
        let=DEBIASED,
        matrices="Theta:d,d",
    ),
    "the debiasing remainder with the wrong norm": claim(
        "norminf((eye(d) - Theta @ X.T @ X / n) @ Delta) <= t * norm2(Delta)",
        "all(norminf((eye(d) - Theta @ X.T @ X / n)[:, k]) <= t for k in range(d))",
        matrices="Theta:d,d",
    ),
    "a perturbation in the l2 norm": claim(
        "abs(dot(v, A @ v) - dot(v, B @ v)) <= t * norm2(v)**2", ENTRYWISE, matrices=PAIR, vectors="v:m"
    ),
    "a perturbation with 0.99": claim(
        "abs(dot(v, A @ v) - dot(v, B @ v)) <= 0.99 * t * norm1(v)**2", ENTRYWISE, matrices=PAIR, vectors="v:m"
    ),
    "a perturbation that lacks m": claim("opnorm2(A - B) <= 50 * t", ENTRYWISE, matrices=PAIR),
    "orthonormal columns are orthonormal rows": claim("U @ U.T == eye(m)", "U.T @ U == eye(k)", matrices="U:m,k"),
    "a rotation keeps the l1 norm": claim(
        "norm1(U @ v) <= 1.38 * norm1(v)", "U.T @ U == eye(m)", matrices="U:m,m", vectors="v:m"
    ),
    "a projection shrinks the maximum norm": claim(
        "norminf(P @ v) <= norminf(v)", "P @ P == P", "P == P.T", matrices="P:m,m", vectors="v:m"
    ),
    "an oblique projection shrinks": claim("norm2(P @ v) <= norm2(v)", "P @ P == P", matrices="P:m,m", vectors="v:m"),
    "squaring is operator monotone": claim(
        "eigmin(A @ A - B @ B) >= 0", *SYMMETRIC, "eigmin(B) >= 0", "eigmin(A - B) >= 0", matrices=PAIR
    ),
    "a semidefinite matrix has no negative entry": claim(
        "A @ ones(m) >= 0", "A == A.T", "eigmin(A) > 0", matrices="A:m,m"
    ),
    "the trace lacks m": claim("trace(A) <= 10 * eigmax(A)", "A == A.T", "eigmin(A) >= 0", matrices="A:m,m"),
    "Weyl reversed": claim("eigmax(A + B) >= eigmax(A) + eigmax(B)", *SYMMETRIC, matrices=PAIR),
    "Kantorovich with 1.1": claim(
        "dot(v, A @ v) * dot(v, inv(A) @ v) <= 1.1 * norm2(v)**4",
        "eigmin(A) >= 1",
        "eigmax(A) <= 2",
        matrices="A:m,m",
        vectors="v:m",
    ),
    "full column rank gives a right inverse": claim("A @ pinv(A) == eye(m)", "rank(A) == k", matrices="A:m,k"),
    "an outer product is symmetric": claim("outer(u, v) == outer(v, u)", vectors="u:m v:m"),
    "a diagonal matrix commutes": claim("diag(v) @ A == A @ diag(v)", matrices="A:m,m", vectors="v:m"),
    "the wrong operator norm": claim("norminf(A @ v) <= opnorm1(A) * norminf(v)", matrices="A:m,k", vectors="v:k"),
    "a lost sqrt(m)": claim("norm1(v) <= 1000 * norm2(v)", vectors="v:m"),
    "log(m) for sqrt(m)": claim("norm2(v) <= 20 * (1 + log(m)) * norminf(v)", vectors="v:m"),
    "a lost sqrt(k) in a product": claim(
        "norm2(A @ v) <= 30 * sqrt(m) * opnorm1(A) * norm2(v)", matrices="A:m,k", vectors="v:k"
    ),
    "the gap between l2 and l1 with a fifth": claim(
        "norm2(v) <= norm1(v) / sqrt(m) + sqrt(m) * (max(abs(v)) - min(abs(v))) / 4.5", vectors="v:m"
    ),
    "a set of another size": claim("norm1(v[T]) <= 0.99 * sqrt(len(T)) * norm2(v)", vectors="v:m", sets="T:m"),
    "only from seven rows": claim("rank(A) < k", "m >= 7", "k > 3", matrices="A:m,k"),
    "the generalised Lasso without D": claim(
        "norm2(X @ h)**2 / (2*n) <= dot(eps, X @ h) / n + lam * (norm1(theta_star) - norm1(b))",
        let=GENERALISED,
        matrices="D:m,d",
    ),
    "the generalised Lasso with 1.05": claim(
        "1.05 * norm2(X @ h)**2 / n <= dot(eps, X @ h) / n + lam * (norm1(D @ theta_star) - norm1(D @ b))",
        let=GENERALISED,
        matrices="D:m,d",
    ),
    "least squares in other letters fits": claim(
        "A @ x == y", let=("x = argmin(norm2(y - A @ x)**2)",), matrices="A:m,k", vectors="y:m x:k"
    ),
    "the loss along the path": claim("f(b) <= f(a)", *PATH, vectors="a:d b:d", functions="f"),
    "the norm along the path": claim("norm1(a) <= norm1(b)", *PATH, vectors="a:d b:d", functions="f"),
    "every function is convex": claim("f((u + v) / 2) <= (f(u) + f(v)) / 2", vectors="u:m v:m", functions="f"),
    "every function is injective": claim("a == b", "f(a) == f(b)", scalars="a b", functions="f"),
    "an involution is the identity": claim("f(a) == a", "f(f(a)) == a", scalars="a", functions="f"),
    "a separable penalty is even": claim(
        "sum(f(v[i]) for i in range(m)) == sum(f(-v[i]) for i in range(m))", "f(0) == 0", vectors="v:m", functions="f"
    ),
    "the Lasso minimises any loss": claim("f(theta_hat) <= f(theta_star)", PENALTY, functions="f"),
    "a penalised minimiser minimises the loss": claim("f(b) <= f(u)", MINIMISES, vectors="b:d u:d", functions="f"),
    "the M-estimator is the truth": claim(
        "b == theta_star", MINIMISES, SUBGRADIENT, "lam >= 2 * norminf(u)", vectors="b:d u:d", functions="f"
    ),
    "a null space property with a tie": claim("b == theta_star", NULL_SPACE.format("<="), let=PURSUIT),
    "a null space property with 2": claim("b == theta_star", NULL_SPACE.format("< 2 *"), let=PURSUIT),
    "the l2 rate with 1.4": claim("norm2(Delta) <= 1.4 * lam * sqrt(s) / t", PENALTY, RE.format(3), "s > 0"),
    "the l2 rate with sqrt(t)": claim("norm2(Delta) <= 3 * lam * sqrt(s / t)", PENALTY, RE.format(3)),
    "the l2 rate from half the cone": claim("norm2(Delta) <= 3 * lam * sqrt(s) / t", PENALTY, RE.format("1/2")),
    "spark with s for 2s": claim(
        "v == theta_star",
        "all(rank(X[:, T]) == len(T) for T in sets(d) if len(T) <= s)",
        "norm0(v) <= s",
        "X @ v == X @ theta_star",
        vectors="v:d",
    ),
    "a positive form is symmetric": claim("A == A.T", "all(dot(v, A @ v) >= 0 for v in vectors(m))", matrices="A:m,m"),
    "a form is bounded by the diagonal": claim(
        "all(dot(v, A @ v) <= trace(A) * norm2(v)**2 for v in vectors(m))", "A == A.T", matrices="A:m,m"
    ),
    "every null vector is spread": claim(
        "all(2 * norminf(v) <= norm1(v) for v in vectors(k) if A @ v == 0)", "rank(A) >= 1", matrices="A:m,k"
    ),
    "Hoelder for all pairs, with a lost dimension": claim(
        "all(all(dot(u, v) <= 99 * norminf(u) * norm2(v) for u in vectors(m)) for v in vectors(m))", vectors="w:m"
    ),
    "every system has a solution": claim("any(A @ v == y for v in vectors(k))", matrices="A:m,k", vectors="y:m"),
    "an isometry constant of 0.9": claim(
        "abs(dot(A @ u, A @ v)) <= 0.9 * t * norm2(u) * norm2(v)",
        "all(abs(norm2(A @ w)**2 - norm2(w)**2) <= t * norm2(w)**2 for w in vectors(k))",
        "dot(u, v) == 0",
        matrices="A:m,k",
        vectors="u:k v:k",
    ),
    "a tail bound that lacks m": claim(
        "prob(norminf(A @ eps) >= t) <= 2 * exp(-t**2 / (2 * sigma**2))", "opnorminf(A) <= 1", matrices="A:m,n"
    ),
    "every set holds its share": claim("all(m * norm1(v[T]) <= 2 * len(T) * norm1(v) for T in sets(m))", vectors="v:m"),
}
MET = {
    "symmetric and definite": claim("trace(A) > 0", "A == A.T", "eigmin(A) > 0", "m >= 3", matrices="A:m,m"),
    "orthonormal columns": claim("m > 0", "U.T @ U == eye(k)", "k >= 2", "m > k", matrices="U:m,k"),
    "orthogonal at the scale of m": claim("m > 0", "U.T @ U / m == eye(k)", "k >= 3", matrices="U:m,k"),
    "a projection of rank 2": claim("m > 0", "P @ P == P", "P == P.T", "rank(P) == 2", "m == 3", matrices="P:m,m"),
    "full row rank": claim("m > 0", "rank(A) == m", "m >= 4", matrices="A:m,k"),
    "an inverse": claim("m > 0", "A @ B == eye(m)", "m >= 3", matrices=PAIR),
    "close entries": claim("m > 0", ENTRYWISE, "t <= 1/1000", "A != B", "m >= 2", matrices=PAIR),
    "an RE condition": claim("s > 0", RE.format(3), PENALTY, "d >= 2", "s > 0"),
    "a null space property": claim("b == theta_star", NULL_SPACE.format("<"), "d > n", "s > 0", let=PURSUIT),
    "a convex loss": claim("s >= 0", MINIMISES, SUBGRADIENT, "lam >= 2 * norminf(u)", vectors="b:d u:d", functions="f"),
    "a Lipschitz function": claim(
        "f(w) >= f(w)",
        "all(all(abs(f(u) - f(v)) <= t * norm1(u - v) for u in vectors(m)) for v in vectors(m))",
        vectors="w:m",
        functions="f",
    ),
}


@pytest.mark.parametrize("id", FALSE)
def test_it_is_refuted_by_an_instance_that_can_be_checked_by_hand(id):
    tally = refute(FALSE[id])
    assert tally.counterexamples
    found = smallest(FALSE[id], tally, 0)
    outcome = refutation(FALSE[id], found)
    assert outcome.verdict == "refuted"
    assert ("X" in outcome.counterexample) == FALSE[id].uses_model == (found.regression is not None)
    if id not in ("the trace lacks m", "a tail bound that lacks m"):  # these take a large identity matrix
        assert entries(found) <= 28
        assert size(found) <= 150


@pytest.mark.parametrize("id", MET)
def test_the_hypotheses_have_a_certified_witness(id):
    assert witness(MET[id]).valid
