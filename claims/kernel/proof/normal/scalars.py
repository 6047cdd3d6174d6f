"""The normal form of each function of numbers. Where the function is undefined, its value here is 0."""

from collections.abc import Callable, Collection
from fractions import Fraction
from functools import reduce
from operator import mul

from flint import fmpq

from claims.core.terms import Expr, call
from claims.kernel.proof.normal.polynomial import (
    ANY,
    NONNEGATIVE,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Exponent,
    Polynomial,
    factored,
    factors,
    order,
)


def _split(value: Polynomial) -> tuple[fmpq, dict[Atom, Exponent], Polynomial]:
    """A coefficient, powers of atoms and a rest with no common factor, whose product is `value`, which is not 0."""
    common, (rest,) = factored([value])
    ((monomial, coefficient),) = common.terms.items()
    return coefficient, dict(monomial), rest


def _nonnegative_part(value: Polynomial, least: frozenset[int]) -> tuple[Polynomial, Polynomial]:
    """The factor of `value` whose atoms have only the signs `least`, and the rest."""
    coefficient, powers, rest = _split(value)
    inside = Polynomial.product({atom: k for atom, k in powers.items() if atom.signs <= least})
    outside = Polynomial.product({atom: k for atom, k in powers.items() if not atom.signs <= least})
    return inside.scaled(abs(coefficient)), (outside * rest).scaled(coefficient / abs(coefficient))


def inverse(value: Polynomial) -> Polynomial:
    if len(value.terms) <= 1:
        return value.power(-1)
    common, (rest,) = factored([value])
    return (common * Polynomial.of(rest.term(), rest.signs())).power(-1)


def power(base: Polynomial, exponent: Fraction) -> Polynomial:
    if exponent.denominator == 1:
        return (base if exponent >= 0 else inverse(base)).power(abs(exponent.numerator))
    if not base:
        return ZERO
    outside, rest = _nonnegative_part(base, NONNEGATIVE)
    if len(rest.terms) == 1 and rest.signs() <= NONNEGATIVE:
        return (outside * absolute(rest)).power(exponent)
    root = Polynomial.of(call("sqrt", rest.term()), POSITIVE if rest.signs() == POSITIVE else NONNEGATIVE)
    return outside.power(exponent) * root.power(2 * exponent)


def absolute(value: Polynomial) -> Polynomial:
    """A product of atoms that are never negative, unless `value` is a sum of such products."""
    if not value:
        return ZERO
    coefficient, powers, rest = _split(value)
    sizes = [
        Polynomial.product({atom if atom.signs <= NONNEGATIVE else Atom(call("abs", atom.term), NONNEGATIVE): k})
        for atom, k in powers.items()
    ]
    size = rest if rest.signs() <= NONNEGATIVE else Polynomial.of(call("abs", rest.term()), NONNEGATIVE)
    return reduce(mul, sizes, size).scaled(abs(coefficient))


def sign(value: Polynomial) -> Polynomial:
    if len(signs := value.signs()) == 1:
        return Polynomial.constant(min(signs))
    common, (rest,) = factored([value], only_positive=True)
    return sign(common) * Polynomial.of(call("sign", rest.term()), rest.signs())


def log(value: Polynomial, normal: Callable[[Expr], Polynomial], sizes: Collection[Expr]) -> Polynomial:
    if not value:
        return ZERO
    outside, rest = _nonnegative_part(value, POSITIVE)
    if rest.signs() != POSITIVE:  # log(2 * a) is log(2) + log(a) only where a > 0
        return Polynomial.of(call("log", value.term()))
    ((monomial, coefficient),) = outside.terms.items()
    parts = [] if rest == ONE else [Polynomial.of(call("log", rest.term()))]
    for atom, k in (*monomial, *factors(coefficient).items()):
        signs = POSITIVE if atom.term.op == "number" else NONNEGATIVE if atom.term in sizes else ANY
        own = normal(atom.term.args[0]) if atom.term.op == "exp" else Polynomial.of(call("log", atom.term), signs)
        parts.append(own.scaled(fmpq(k.numerator, k.denominator)))
    return Polynomial.sum(parts)


def exp(value: Polynomial, positive: Collection[Expr]) -> Polynomial:
    result = ONE
    for monomial, coefficient in value.terms.items():
        base = call("exp", Polynomial([(monomial, fmpq(1))]).term())
        if (inner := base.args[0]).op == "log" and (inner.args[0].op == "number" or inner.args[0] in positive):
            base = inner.args[0]
        result *= Polynomial.product({Atom(base, POSITIVE): Fraction(int(coefficient.p), int(coefficient.q))})
    return result


def greatest(first: Polynomial, second: Polynomial) -> Polynomial:
    if (first - second).signs() <= NONNEGATIVE:
        return first
    if (second - first).signs() <= NONNEGATIVE:
        return second
    signs = frozenset(max(a, b) for a in first.signs() for b in second.signs())
    return _extreme("max", first, second, signs)


def least(first: Polynomial, second: Polynomial) -> Polynomial:
    if (larger := greatest(first, second)) in (first, second):
        return first + second - larger
    signs = frozenset(min(a, b) for a in first.signs() for b in second.signs())
    return _extreme("min", first, second, signs)


def _extreme(op: str, first: Polynomial, second: Polynomial, signs: frozenset[int]) -> Polynomial:
    terms = sorted((first.term(), second.term()), key=order)
    return Polynomial.of(call(op, *terms), signs if signs in (POSITIVE, NONNEGATIVE) else ANY)
