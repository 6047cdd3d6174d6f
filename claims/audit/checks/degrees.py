"""How operations scale. A term has degree k if multiplying X (or Y) by any a > 0 multiplies it by a**k."""

from collections.abc import Callable, Mapping
from fractions import Fraction

from claims.core.model import X
from claims.core.terms import BINDERS, COMPARISONS, Expr, constant

Degree = Callable[[Expr], Fraction]


class Mixed(Exception):
    """The term has no single degree, or depends on a name whose degree is not known."""


def unitless(expr: Expr, degree: Degree) -> Fraction:
    """For a sign, a count, a set or a truth, which ignores the degree of each argument if it has one."""
    for arg in expr.args:
        degree(arg)
    return Fraction(0)


def same(expr: Expr, degree: Degree) -> Fraction:
    """The one degree of the arguments. Zero has every degree, and a set or an index only selects."""
    degrees = [(arg, degree(arg)) for arg in expr.args][1 if expr.op in BINDERS else 0 :]
    found = {k for arg, k in degrees if constant(arg) != 0 and not (arg.is_set or arg.is_index)}
    if len(found) > 1:
        raise Mixed
    return found.pop() if found else Fraction(0)


def pure(expr: Expr, degree: Degree) -> Fraction:
    """For a function whose arguments must have no unit."""
    if any(map(degree, expr.args)):
        raise Mixed
    return Fraction(0)


def product(expr: Expr, degree: Degree) -> Fraction:
    return degree(expr.args[0]) + degree(expr.args[1])


def quotient(expr: Expr, degree: Degree) -> Fraction:
    return degree(expr.args[0]) - degree(expr.args[1])


def inverse(expr: Expr, degree: Degree) -> Fraction:
    return -degree(expr.args[0])


def root(expr: Expr, degree: Degree) -> Fraction:
    return degree(expr.args[0]) / 2


def power(expr: Expr, degree: Degree) -> Fraction:
    exponent = constant(expr.args[1])
    return pure(expr, degree) if exponent is None else degree(expr.args[0]) * exponent


def curvature(expr: Expr, degree: Degree) -> Fraction:
    return 2 * degree(X) + pure(expr, degree)


_RULES: Mapping[str, Callable[[Expr, Degree], Fraction]] = {
    **dict.fromkeys(("+", "-", "neg", "abs", "max", "min", "norm1", "norm2", "norminf", "at", "on"), same),
    **dict.fromkeys(("T", "column", "columns", "diag", "trace", "eigmin", "eigmax"), same),
    **dict.fromkeys(("opnorm1", "opnorm2", "opnorminf", "sum over", "max over", "min over", "expectation"), same),
    **dict.fromkeys(COMPARISONS, same),
    **dict.fromkeys(("name", "number", "index", "identity", "ones", "sign", "norm0", "rank", "prob"), unitless),
    **dict.fromkeys(("~", "|", "&", "supp", "len", "in", "where", "and", "or", "not", "all", "any", "some"), unitless),
    **dict.fromkeys(("*", "dot", "@", "outer"), product),
    **dict.fromkeys(("log", "exp"), pure),
    **dict.fromkeys(("inv", "pinv"), inverse),
    **dict.fromkeys(("re", "compat"), curvature),
    "/": quotient,
    "**": power,
    "sqrt": root,
}

# The powers of a and b by which each name of the model changes when X is multiplied by a and Y by b. None: no such law.
SCALING: Mapping[str, tuple[int | None, int]] = {
    **dict.fromkeys(("n", "d", "s", "S", "j", "delta", "rank", "irrepresentable"), (0, 0)),
    **dict.fromkeys(("X", "col_min", "col_max"), (1, 0)),
    **dict.fromkeys(("kappa", "c_min", "c_max"), (2, 0)),
    **dict.fromkeys(("Y", "eps", "sigma"), (0, 1)),
    **dict.fromkeys(("theta_star", "theta_hat", "theta_alt", "Delta"), (-1, 1)),
    "lam": (1, 1),
    "incoherence": (None, 0),
}


def degree(expr: Expr, known: Mapping[str, Fraction]) -> Fraction:
    """The degree of a term, from those of its names, X among them. Raises Mixed if it has none, or none is known."""
    if expr.op == "name" and not (expr.is_set or expr.is_index):
        if expr.label not in known:
            raise Mixed
        return known[expr.label]
    if expr.op not in _RULES:
        raise Mixed
    return _RULES[expr.op](expr, lambda arg: degree(arg, known))
