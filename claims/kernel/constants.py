"""The value of a formula that has no names, such as log(7)."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from operator import add, mul, neg, sub

from flint import fmpq

from claims.core.terms import COMPARISONS, Expr, conjuncts, constant
from claims.kernel import numbers
from claims.kernel.numbers import Real, Undefined, signs

_OF_NUMBERS: Mapping[str, Callable[..., Real]] = {
    "+": add,
    "-": sub,
    "neg": neg,
    "*": mul,
    "/": lambda top, bottom: top * numbers.inverse(bottom),
    "sqrt": numbers.sqrt,
    "log": numbers.log,
    "exp": numbers.exp,
    "abs": abs,
    "max": lambda *args: numbers.greatest(args),
    "min": lambda *args: numbers.least(args),
}


def constant_value(term: Expr) -> Real:
    """Raises Undefined if it has none, or is no such formula."""
    if term.op == "number":
        return fmpq(*Fraction(term.label).as_integer_ratio())
    if term.op == "**":
        base, exponent = term.args
        if (fixed := constant(exponent)) is not None and fixed.denominator <= 2:
            return numbers.half_power(constant_value(base), int(2 * fixed))
        return numbers.exp(constant_value(exponent) * numbers.log(constant_value(base)))
    if term.op not in _OF_NUMBERS:
        raise Undefined("it is not a constant")
    return _OF_NUMBERS[term.op](*map(constant_value, term.args))


def certainly_true(statement: Expr) -> bool:
    """For inequalities between constants, joined by `and`."""
    try:
        return all(
            part.op in ("<", "<=") and signs(*map(constant_value, part.args))[1] in COMPARISONS[part.op]
            for part in conjuncts(statement)
        )
    except Undefined:
        return False
