"""The axioms that are single formulas: definitions and named textbook facts. docs/facts.md prints them."""

from collections.abc import Mapping
from functools import partial
from types import MappingProxyType

from claims.core.blocks import columns, everything, rows
from claims.core.coordinates import in_each_entry, over_coordinates, unit
from claims.core.model import COLUMNS, EPS, PARAMETER, RESPONSE, SIGMA, SPARSITY, D, N, S, X
from claims.core.sorts import Indices, Matrices, Sets, Vectors
from claims.core.terms import Expr, binder, call, identity, index_over, logic, name, number, restrict
from claims.kernel.proof.fact import Fact
from claims.kernel.proof.partitions import partition_axioms

eq, ne, le, lt, ge, gt, both, either = (partial(logic, op) for op in ("==", "!=", "<=", "<", ">=", ">", "and", "or"))
absolute, sign, sqrt, log, exp = (partial(call, op) for op in ("abs", "sign", "sqrt", "log", "exp"))
norm1, norm2, norminf, dot, at = (partial(call, op) for op in ("norm1", "norm2", "norminf", "dot", "at"))
rank, trace, pinv, size, mean = (partial(call, op) for op in ("rank", "trace", "pinv", "len", "expectation"))

# The placeholders. m, r and h are any sizes.
a, b, m, one = name("a"), name("b"), name("m"), number(1)
u, v, T = name("u", Vectors("m")), name("v", Vectors("m")), name("T", Sets("m"))
i, k = name("i", Indices("m")), name("k", Indices("m"))


def _between(low: Expr, middle: Expr, high: Expr) -> Expr:
    return both(le(low, middle), le(middle, high))


def _vanishes(vector: Expr) -> Expr:
    return eq(norm2(vector), 0)


def _over(op: str, vector: Expr) -> Expr:
    return over_coordinates(op, vector, everything(vector))


def _numbers() -> list[Fact]:
    larger, smaller = call("max", a, b), call("min", a, b)
    return [
        Fact("definition of division", eq(a * (one / a), 1), ne(a, 0)),
        Fact("definition of the square root", eq(sqrt(a) ** 2, a), ge(a, 0)),
        Fact(
            "definition of the absolute value",
            either(both(ge(a, 0), eq(absolute(a), a)), both(lt(a, 0), eq(absolute(a), -a))),
        ),
        Fact(
            "definition of the sign",
            either(both(gt(a, 0), eq(sign(a), 1)), both(eq(a, 0), eq(sign(a), 0)), both(lt(a, 0), eq(sign(a), -1))),
        ),
        Fact("definition of the maximum", either(both(ge(a, b), eq(larger, a)), both(lt(a, b), eq(larger, b)))),
        Fact("definition of the minimum", either(both(le(a, b), eq(smaller, a)), both(gt(a, b), eq(smaller, b)))),
        Fact("definition of log", eq(exp(log(a)), a), gt(a, 0)),
        Fact("exp is increasing", either(both(lt(a, b), lt(exp(a), exp(b))), both(ge(a, b), ge(exp(a), exp(b))))),
        Fact("exp lies above its tangent", ge(exp(a), one + a)),
    ]


def _vectors() -> list[Fact]:
    each, member, kept = index_over(m, "l"), logic("in", i, T), restrict(u, T)
    return [
        Fact("definition of the Euclidean norm", eq(norm2(u) ** 2, dot(u, u))),
        Fact("definition of the l1 norm", eq(norm1(u), _over("sum over", absolute(u)))),
        Fact("definition of norm0", eq(call("norm0", u), _over("sum over", absolute(sign(u))))),
        Fact("definition of the maximum norm", _between(-norminf(u), at(u, i), norminf(u))),
        Fact("definition of the maximum norm/attained", eq(norminf(u), absolute(at(u, i))), exists="i"),
        Fact("definition of the inner product", eq(dot(u, v), _over("sum over", u * v))),
        Fact(
            "definition of a sum over a set",
            eq(binder("sum over", "l", T, at(u, each)), binder("sum over", "l", m, at(kept, each))),
        ),
        Fact(
            "definition of a restriction",
            either(both(member, eq(at(kept, i), at(u, i))), both(logic("not", member), eq(at(kept, i), 0))),
        ),
        Fact("definition of the identity", either(eq(i, k), eq(at(unit(k), i), 0))),
    ]


def _eigenvalues() -> list[Fact]:
    M, facts = name("M", Matrices("m", "m")), []
    symmetric, kept = in_each_entry("==", M, M.T), restrict(u, T)
    for principle, block, vector, image, assume in (
        ("Rayleigh's principle", (), u, M @ u, symmetric),
        ("Rayleigh's principle/block", (T,), kept, restrict(M @ kept, T), both(symmetric, gt(size(T), 0))),
    ):
        least, greatest, square = call("eigmin", M, *block), call("eigmax", M, *block), norm2(vector) ** 2
        facts.append(Fact(principle, _between(least * square, dot(vector, M @ vector), greatest * square), assume))
        for value in (least, greatest):
            key = f"an eigenvalue has an eigenvector/{value.op}" + (" of a block" if block else "")
            facts.append(Fact(key, both(eq(norm2(vector), 1), _vanishes(image - value * vector)), assume, exists="u"))
    return facts


def _matrices() -> list[Fact]:
    M, L = name("M", Matrices("r", "m")), name("M", Matrices("m", "r"))  # u stands to the right of M, and left of L
    product, block, top = M @ (other := name("N", Matrices("m", "h"))), columns(M, T), rows(L, T)
    square, each = name("M", Matrices("m", "m")), index_over(m, "l")
    stretch, kept = call("opnorminf", M), restrict(u, T)
    return [
        Fact("definition of the operator norm/2", eq(call("opnorm2", M) ** 2, call("eigmax", M.T @ M))),
        Fact("definition of the operator norm/1", eq(call("opnorm1", M), call("opnorminf", M.T))),
        Fact("definition of the operator norm/bound", le(norminf(M @ u), stretch * norminf(u))),
        Fact(
            "definition of the operator norm/attained", both(eq(norminf(u), 1), eq(norminf(M @ u), stretch)), exists="u"
        ),
        Fact(
            "definition of the trace",
            eq(trace(square), binder("sum over", "l", m, at(call("column", square, each), each))),
        ),
        Fact("Moore-Penrose identities", _vanishes(M @ pinv(M) @ M @ u - M @ u)),
        Fact("Moore-Penrose identities/projection", _vanishes(L.T @ L @ pinv(L) @ u - L.T @ u)),
        Fact("rank is the trace of the projection", eq(rank(M), trace(pinv(M) @ M))),
        Fact("rank of a product", both(le(rank(product), rank(M)), le(rank(product), rank(other)))),
        Fact("full rank gives an inverse/left", _vanishes(pinv(M) @ M @ u - u), eq(rank(M), m)),
        Fact("full rank gives an inverse/right", _vanishes(L @ pinv(L) @ u - u), eq(rank(L), m)),
        Fact(
            "full rank gives an inverse/left, on a set",
            _vanishes(pinv(block) @ block @ u - kept),
            eq(rank(block), size(T)),
        ),
        Fact(
            "full rank gives an inverse/right, on a set", _vanishes(top @ pinv(top) @ u - kept), eq(rank(top), size(T))
        ),
        Fact("rank and nullity", either(eq(rank(M), m), both(_vanishes(M @ u), eq(norm2(u), 1))), exists="u"),
        Fact(
            "rank and nullity/on a set",
            either(eq(rank(block), size(T)), both(_vanishes(M @ kept), eq(norm2(kept), 1))),
            exists="u",
        ),
        Fact(
            "Carathéodory's theorem/few columns suffice",
            both(_vanishes(M @ v - M @ u), le(norm1(v), norm1(u)), le(call("norm0", v), rank(M))),
            exists="v",
        ),
    ]


def _design() -> list[Fact]:
    u, T, each = name("u", PARAMETER), name("T", COLUMNS), index_over(D, "l")
    head, fit, column = norm1(restrict(u, T)), norm2(X @ u) ** 2, norm2(call("column", X, each)) ** 2
    cone, exists = le(norm1(restrict(u, ~T)), a * head), (gt(size(T), 0), ge(a, 0))
    re, compat = call("re", a, T), call("compat", a, T)
    excess = norminf(call("column", X.T @ X / N - identity(D.label), each))
    return [
        Fact("definition of the RE constant", le(re * norm2(u) ** 2, fit / N), both(*exists, cone)),
        Fact(
            "definition of the RE constant/attained",
            both(eq(re, fit / N), eq(norm2(u), 1), cone),
            both(*exists),
            exists="u",
        ),
        Fact("definition of the compatibility constant", le(compat * head**2, size(T) * fit / N), both(*exists, cone)),
        Fact(
            "definition of the compatibility constant/attained",
            both(eq(compat, size(T) * fit / N), eq(head, 1), cone),
            both(*exists),
            exists="u",
        ),
        Fact("definition of col_min", eq(N * name("col_min") ** 2, binder("min over", "l", D, column))),
        Fact("definition of col_max", eq(N * name("col_max") ** 2, binder("max over", "l", D, column))),
        Fact("definition of incoherence", eq(name("incoherence"), binder("max over", "l", D, excess))),
        Fact(
            "definition of irrepresentable",
            eq(name("irrepresentable"), call("opnorm1", pinv(columns(X, S)) @ columns(X, ~S))),
            gt(SPARSITY, 0),
        ),
    ]


def _noise() -> list[Fact]:
    p, q = name("p", RESPONSE), name("q", RESPONSE)
    M, square, Z = (
        name("M", Matrices("m", N.label)),
        name("M", Matrices(N.label, N.label)),
        name("Z", Matrices(N.label, "m")),
    )
    short = binder("all", "l", m, le(norm2(call("column", Z, index_over(m, "l"))) ** 2, b))
    form, variance = dot(p, EPS), SIGMA**2
    return [
        Fact(
            "sub-Gaussian tail",
            le(call("prob", ge(form, a)), exp(-(a**2) / (2 * variance * b))),
            both(ge(a, 0), gt(b, 0), le(norm2(p) ** 2, b)),
        ),
        Fact("definition of sub-Gaussian noise", le(mean(exp(form)), exp(variance * norm2(p) ** 2 / 2))),
        Fact("sub-Gaussian noise is centred", eq(mean(form), 0)),
        Fact("sub-Gaussian variance", le(mean(norm2(M @ EPS) ** 2), variance * trace(M.T @ M))),
        Fact("sub-Gaussian variance/one direction", le(mean(form**2), variance * norm2(p) ** 2)),
        Fact(
            "Gaussian moment generating function",
            eq(mean(exp(form)), exp(variance * norm2(p) ** 2 / 2)),
            gaussian=True,
        ),
        Fact("Gaussian covariance", eq(mean(form * dot(q, EPS)), variance * dot(p, q)), gaussian=True),
        Fact("Gaussian covariance/trace", eq(mean(dot(EPS, square @ EPS)), variance * trace(square)), gaussian=True),
        Fact("maximal inequality", le(mean(_over("max over", Z.T @ EPS)), SIGMA * sqrt(2 * b * log(m))), short),
        Fact("maximal inequality/two-sided", le(mean(norminf(Z.T @ EPS)), SIGMA * sqrt(2 * b * log(2 * m))), short),
        Fact(
            "maximal inequality/the noise itself",
            both(
                le(mean(_over("max over", EPS)), SIGMA * sqrt(2 * log(N))),
                le(mean(norminf(EPS)), SIGMA * sqrt(2 * log(2 * N))),
            ),
        ),
        # "0 * x == 0" says that x is defined.
        Fact("Jensen's inequality", le(mean(a) ** 2, mean(a**2)), eq(0 * mean(a**2), 0), random="a"),
        Fact(
            "Markov's inequality",
            le(b * call("prob", ge(absolute(a), b)), mean(absolute(a))),
            eq(0 * mean(absolute(a)), 0),
            random="a",
        ),
    ]


AXIOMS: Mapping[str, Fact] = MappingProxyType(
    {
        fact.key: fact
        for group in (_numbers, _vectors, _eigenvalues, _matrices, _design, _noise, partition_axioms)
        for fact in group()
    }
)
