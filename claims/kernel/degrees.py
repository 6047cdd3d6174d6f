"""How operations scale. A term has degree k if multiplying X (or Y) by any a > 0 multiplies it by a**k."""

from collections.abc import Callable
from fractions import Fraction

from claims.kernel.terms import BINDERS, INDICES, Expr, X, constant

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
    found = {k for arg, k in degrees if constant(arg) != 0 and arg.kind not in ("set", *INDICES)}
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
