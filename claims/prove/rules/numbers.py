"""Whole numbers, logarithms, exponentials and the values of constants."""

from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import combinations, permutations
from operator import mul

from flint import fmpq

from claims.core.terms import Expr, logic, name, number
from claims.kernel.constants import constant_value
from claims.kernel.numbers import Undefined, bounds
from claims.kernel.proof.normal.formulas import Literal
from claims.kernel.proof.normal.polynomial import ONE, POSITIVE, ZERO, Monomial, Polynomial
from claims.prove.find.given import atoms_of, in_order
from claims.prove.find.theory import Theory

MAX_ARGUMENTS = 6
_COUNTS = ("norm0", "len", "rank")


def counting(theory: Theory) -> None:
    """A whole number that is positive is at least 1."""
    at_hand, level = theory.at_hand, theory.level
    sizes = [size for size in map(name, theory.goal.sizes) if size in at_hand.terms["name"]]
    central = sizes + at_hand.of(*_COUNTS, age=0)
    wholes = sizes + (at_hand.of(*_COUNTS, age=level) if level else [])
    if level >= 2:
        stated = (literal.polynomial for literal in at_hand.literals() if len(literal.polynomial.terms) > 1)
        wholes += [value.term() for each in stated for value in (each, -each)]
    only_counts = all(atom.term in central for atom in atoms_of(theory.denial))
    if level >= (2 if only_counts else 4):
        wholes += [count - number(1) for count in central] + [a - b for a, b in permutations(central, 2)]
    for term in wholes:
        theory.use("counting", {"a": term}, brings=0)


def constants(theory: Theory) -> None:
    digits = 2 if theory.level < 2 else 9
    for atom in list(theory.at_hand.ages):
        term = atom.term
        if not term.names and term.op in ("log", "exp", "sqrt") and theory.first_time(term, digits):
            with suppress(Undefined):
                low, high = (end * 10**digits for end in bounds(constant_value(term)))
                below, above = (number(Fraction(int(k), 10**digits)) for k in (low.floor(), high.ceil()))
                enclosure = logic("and", logic("<=", below, term), logic("<=", term, above))
                theory.use("value of a constant", {"A": enclosure})


def exponent_of(theory: Theory, monomial: Monomial) -> Polynomial:
    """The a for which the exponentials of a product come to exp(a)."""
    powers = ((atom.term, k) for atom, k in monomial if atom.term.op == "exp")
    return Polynomial.sum(theory.normal.number(x.args[0]).scaled(fmpq(k.numerator, k.denominator)) for x, k in powers)


def _logs(theory: Theory, literal: Literal) -> None:
    """Logarithms with constant weights make one; and the logarithms of two positive sides may be taken."""
    value = literal.polynomial
    above, below = [ONE], [ONE]
    for monomial, coefficient in value.ordered():
        atoms = [atom.term for atom, k in monomial if k == 1]
        if len(monomial) == len(atoms) == 1 and atoms[0].op == "log" and abs(coefficient) <= 8:
            side = above if coefficient > 0 else below
            side.append(theory.normal.number(atoms[0].args[0] ** number(int(abs(coefficient)))))
    if len(above) + len(below) > 3:
        first, second = (reduce(mul, side).term() for side in (above, below))
        theory.use("log is increasing", {"a": first, "b": second})
    sides = [Polynomial([(monomial, abs(c))]) for monomial, c in value.ordered()]
    related = {atom.term.args[0] for atom in theory.at_hand.ages if atom.term.op == "log"}
    if len(sides) == 2 and any(atom.term.op == "exp" or atom.term in related for atom in value.atoms()):
        theory.use("log is increasing", {"a": sides[0].term(), "b": sides[1].term()})


def transcendental(theory: Theory) -> None:
    at_hand = theory.at_hand
    if not at_hand.of("log", "exp"):
        return
    literals = at_hand.literals(theory.level)
    exponents = {exponent_of(theory, monomial): None for each in literals for monomial, _ in each.polynomial.ordered()}
    exponents |= {theory.normal.number(x.args[0]): None for x in at_hand.of("exp", age=0)}
    if theory.level >= 3:
        exponents |= {theory.normal.number(x): None for x in at_hand.of("log", age=0)}
    arguments = [ZERO, *filter(None, exponents)][: MAX_ARGUMENTS + 1]
    for first, second in permutations(arguments, 2):
        theory.use("exp is increasing", {"a": first.term(), "b": second.term()}, brings=1)
    logs = [x.args[0] for x in at_hand.of("log", age=theory.level)][:MAX_ARGUMENTS]
    for a, b in combinations([number(1), *logs], 2):
        if a.names or b.names:
            theory.use("log is increasing", {"a": b, "b": a})
    if theory.level >= 1:
        for literal in literals if theory.level >= 2 else at_hand.literals():
            _logs(theory, literal)
        for log in at_hand.of("log", age=0):
            _split_log(theory, log)
    if theory.level >= 2:
        for argument in arguments[1:]:
            for signed in (argument, -argument):
                theory.use("exp lies above its tangent", {"a": signed.term()})
        for a in logs:
            for each in (a, number(1) / a):
                theory.use("log lies below its tangent", {"a": each})


def _split_log(theory: Theory, log: Expr) -> None:
    value = theory.normal.number(log.args[0])
    if len(value.terms) == 1 and value.signs() != POSITIVE:
        ((monomial, _),) = value.terms.items()
        for atom, exponent in in_order(monomial):
            factor = Polynomial.product({atom: 1 if exponent > 0 else -1})
            rest = (value * factor.power(-1)).cancelled({atom: POSITIVE})
            theory.use("log of a product", {"a": factor.term(), "b": rest.term()})
            if exponent < 0:
                theory.use("log of a product", {"a": factor.term(), "b": atom.term})
    for root in theory.at_hand.of("sqrt", age=0):
        if root is log.args[0]:
            theory.use("log of a product", {"a": root, "b": root})
            theory.use("log is increasing", {"a": root * root, "b": root.args[0]})
