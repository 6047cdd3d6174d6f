"""The axioms that can be written as formulas: definitions and named textbook facts. schemas.py has the others."""

from collections.abc import Mapping
from types import MappingProxyType

from claims.kernel.proof.fact import Fact


def _definition(name: str, formula: str, on: str, assume: str = "0 == 0") -> Fact:
    """It is tried as soon as its term appears, whatever it brings."""
    return Fact(f"definition of {name}", formula, assume, on=on, brings=99)


_NUMBERS = (
    _definition("division", "a * (1 / a) == 1", "1 / a", "a != 0"),
    _definition("the square root", "sqrt(a)**2 == a", "sqrt(a)", "a >= 0"),
    _definition("the absolute value", "a >= 0 and abs(a) == a or a < 0 and abs(a) == -a", "abs(a)"),
    _definition("the sign", "a > 0 and sign(a) == 1 or a == 0 and sign(a) == 0 or a < 0 and sign(a) == -1", "sign(a)"),
    _definition("the maximum", "a >= b and max(a, b) == a or a < b and max(a, b) == b", "max(a, b)"),
    _definition("the minimum", "a <= b and min(a, b) == a or a > b and min(a, b) == b", "min(a, b)"),
    Fact("definition of log", "exp(log(a)) == a", "a > 0", on="log(a); exp(log(a))"),
    Fact("exp is increasing", "a < b and exp(a) < exp(b) or a >= b and exp(a) >= exp(b)"),
    Fact("exp lies above its tangent", "exp(a) >= 1 + a"),
)

_VECTORS = (
    _definition("the Euclidean norm", "norm2(u)**2 == dot(u, u)", "norm2(u)"),
    Fact("definition of the l1 norm", "norm1(u) == sum(abs(u))"),
    Fact("definition of norm0", "norm0(u) == sum(abs(sign(u)))"),
    Fact("definition of the maximum norm", "-norminf(u) <= u[i] <= norminf(u)", on="norminf(u)", brings=3),
    Fact("definition of the maximum norm/attained", "norminf(u) == abs(u[i])", exists="i"),
    Fact("definition of the inner product", "dot(u, v) == sum(u * v)"),
    Fact("definition of a sum over a set", "sum(u[l] for l in T) == sum(u[T][l] for l in range(d))"),
    Fact("definition of a restriction", "i in T and u[T][i] == u[i] or i not in T and u[T][i] == 0"),
    Fact("definition of the identity", "i == k or I[i, k] == 0", on="I[i, k]", brings=9),
)

_SYMMETRIC, _SYMMETRIC_BLOCK = "M == M.T", "M == M.T and len(T) > 0"
_MATRICES = (
    Fact(
        "Rayleigh's principle",
        "eigmin(M) * norm2(u)**2 <= dot(u, M @ u) <= eigmax(M) * norm2(u)**2",
        _SYMMETRIC,
    ),
    Fact(
        "Rayleigh's principle/block",
        "eigmin(M, T) * norm2(u[T])**2 <= dot(u[T], M @ u[T]) <= eigmax(M, T) * norm2(u[T])**2",
        _SYMMETRIC_BLOCK,
    ),
    *(
        Fact(f"an eigenvalue has an eigenvector/{key}", formula, assume, exists="u", on=term, level=2, brings=9)
        for extreme in ("eigmin", "eigmax")
        for key, term, vector, image, assume in (
            (extreme, f"{extreme}(M)", "u", "M @ u", _SYMMETRIC),
            (f"{extreme} of a block", f"{extreme}(M, T)", "u[T]", "(M @ u[T])[T]", _SYMMETRIC_BLOCK),
        )
        for formula in [f"norm2({vector}) == 1 and norm2({image} - {term} * {vector}) == 0"]
    ),
    _definition("the operator norm/2", "opnorm2(M)**2 == eigmax(M.T @ M)", "opnorm2(M)"),
    _definition("the operator norm/1", "opnorm1(M) == opnorminf(M.T)", "opnorm1(M)"),
    Fact("definition of the operator norm/bound", "norminf(M @ u) <= opnorminf(M) * norminf(u)"),
    Fact(
        "definition of the operator norm/attained",
        "norminf(u) == 1 and norminf(M @ u) == opnorminf(M)",
        exists="u",
        on="opnorminf(M)",
        level=3,
        brings=9,
    ),
    Fact("Moore-Penrose identities", "norm2(M @ pinv(M) @ M @ u - M @ u) == 0"),
    Fact("Moore-Penrose identities/projection", "norm2(M.T @ M @ pinv(M) @ u - M.T @ u) == 0"),
    Fact("rank is the trace of the projection", "rank(M) == trace(pinv(M) @ M)", on="rank(M); trace(pinv(M) @ M)"),
    Fact("rank of a product", "rank(M @ N) <= rank(M) and rank(M @ N) <= rank(N)"),
    Fact("full rank gives an inverse/left", "norm2(pinv(M) @ M @ u - u) == 0", "rank(M) == m"),
    Fact("full rank gives an inverse/right", "norm2(M @ pinv(M) @ u - u) == 0", "rank(M) == m"),
    Fact(
        "full rank gives an inverse/left, on a set",
        "norm2(pinv(M[:, T]) @ M[:, T] @ u - u[T]) == 0",
        "rank(M[:, T]) == len(T)",
    ),
    Fact(
        "full rank gives an inverse/right, on a set",
        "norm2(M[T, :] @ pinv(M[T, :]) @ u - u[T]) == 0",
        "rank(M[T, :]) == len(T)",
    ),
    Fact("rank and nullity", "rank(M) == m or norm2(M @ u) == 0 and norm2(u) == 1", exists="u"),
    Fact(
        "rank and nullity/on a set", "rank(M[:, T]) == len(T) or norm2(M @ u[T]) == 0 and norm2(u[T]) == 1", exists="u"
    ),
    Fact(
        "Carathéodory's theorem/few columns suffice",
        "norm2(M @ v - M @ u) == 0 and norm1(v) <= norm1(u) and norm0(v) <= rank(M)",
        exists="v",
    ),
)

_CONE, _EXISTS = "norm1(u[~T]) <= a * norm1(u[T])", "len(T) > 0 and a >= 0"
_DESIGN = (
    Fact(
        "definition of the RE constant",
        "re(a, T) * norm2(u)**2 <= norm2(X @ u)**2 / n",
        f"{_EXISTS} and {_CONE}",
        on="re(a, T); norm2(X @ u)",
        level=1,
        brings=9,
    ),
    Fact(
        "definition of the RE constant/attained",
        f"re(a, T) == norm2(X @ u)**2 / n and norm2(u) == 1 and {_CONE}",
        _EXISTS,
        exists="u",
        on="re(a, T)",
        level=2,
        brings=9,
    ),
    Fact(
        "definition of the compatibility constant",
        "compat(a, T) * norm1(u[T])**2 <= len(T) * norm2(X @ u)**2 / n",
        f"{_EXISTS} and {_CONE}",
        on="compat(a, T); norm2(X @ u)",
        level=1,
        brings=9,
    ),
    Fact(
        "definition of the compatibility constant/attained",
        f"compat(a, T) == len(T) * norm2(X @ u)**2 / n and norm1(u[T]) == 1 and {_CONE}",
        _EXISTS,
        exists="u",
        on="compat(a, T)",
        level=2,
        brings=9,
    ),
    _definition("col_min", "n * col_min**2 == min(norm2(X[:, l])**2 for l in range(d))", "col_min"),
    _definition("col_max", "n * col_max**2 == max(norm2(X[:, l])**2 for l in range(d))", "col_max"),
    Fact("definition of incoherence", "incoherence == max(norminf((X.T @ X / n - I)[:, l]) for l in range(d))"),
    Fact("definition of irrepresentable", "irrepresentable == opnorm1(pinv(X[:, S]) @ X[:, Sc])", "s > 0"),
)

_COLUMNS = "all(norm2(Z[:, l])**2 <= b for l in range(d))"
_NOISE = (
    Fact(
        "sub-Gaussian tail",
        "prob(dot(p, eps) >= a) <= exp(-a**2 / (2 * sigma**2 * b))",
        "a >= 0 and b > 0 and norm2(p)**2 <= b",
    ),
    Fact("definition of sub-Gaussian noise", "expectation(exp(dot(p, eps))) <= exp(sigma**2 * norm2(p)**2 / 2)"),
    Fact("sub-Gaussian noise is centred", "expectation(dot(p, eps)) == 0"),
    Fact("sub-Gaussian variance", "expectation(norm2(M @ eps)**2) <= sigma**2 * trace(M.T @ M)"),
    Fact("sub-Gaussian variance/one direction", "expectation(dot(p, eps)**2) <= sigma**2 * norm2(p)**2"),
    Fact("Gaussian covariance", "expectation(dot(p, eps) * dot(q, eps)) == sigma**2 * dot(p, q)", gaussian=True),
    Fact("Gaussian covariance/trace", "expectation(dot(eps, M @ eps)) == sigma**2 * trace(M)", gaussian=True),
    Fact("maximal inequality", "expectation(max(Z.T @ eps)) <= sigma * sqrt(2 * b * log(d))", _COLUMNS),
    Fact(
        "maximal inequality/two-sided", "expectation(norminf(Z.T @ eps)) <= sigma * sqrt(2 * b * log(2 * d))", _COLUMNS
    ),
    Fact(
        "maximal inequality/the noise itself",
        "expectation(max(eps)) <= sigma * sqrt(2 * log(n)) "
        "and expectation(norminf(eps)) <= sigma * sqrt(2 * log(2 * n))",
    ),
    Fact("Jensen's inequality", "expectation(a)**2 <= expectation(a**2)", "0 * expectation(a**2) == 0", random="a"),
    Fact(
        "Markov's inequality",
        "b * prob(abs(a) >= b) <= expectation(abs(a))",
        "0 * expectation(abs(a)) == 0",
        random="a",
    ),
)

AXIOMS: Mapping[str, Fact] = MappingProxyType(
    {fact.key: fact for fact in (*_NUMBERS, *_VECTORS, *_MATRICES, *_DESIGN, *_NOISE)}
)
