"""Statements in normal form: `and` and `or` over the signs of polynomials and over opaque propositions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from claims.core.terms import COMPARISONS, Expr, logic, number
from claims.kernel.proof.normal.polynomial import NONNEGATIVE, NOUGHT, Polynomial, Signs, factored, order, product_signs


class Literal(NamedTuple):
    """The polynomial has one of these signs."""

    polynomial: Polynomial
    signs: Signs


class Proposition(NamedTuple):
    term: Expr
    holds: bool


class Junction(NamedTuple):
    op: str  # "and" or "or"
    parts: tuple[Formula, ...]


Formula: TypeAlias = Literal | Proposition | Junction
TRUE, FALSE = Junction("and", ()), Junction("or", ())


def joined(op: str, formulas: Iterable[Formula]) -> Formula:
    parts: dict[Formula, None] = {}
    for formula in formulas:
        if isinstance(formula, Junction) and formula.op == op:
            parts.update(dict.fromkeys(formula.parts))
        elif formula in (TRUE, FALSE):
            return formula
        else:
            parts[formula] = None
    return next(iter(parts)) if len(parts) == 1 else Junction(op, tuple(parts))


def negation(formula: Formula) -> Formula:
    if isinstance(formula, Literal):
        return Literal(formula.polynomial, formula.polynomial.signs() - formula.signs)
    if isinstance(formula, Proposition):
        return Proposition(formula.term, not formula.holds)
    return Junction("or" if formula.op == "and" else "and", tuple(map(negation, formula.parts)))


def compared(value: Polynomial, signs: Signs) -> Formula:
    """`value` has one of the signs."""
    possible = value.signs()
    if possible <= signs or not possible & signs:
        return TRUE if possible <= signs else FALSE
    common, (rest,) = factored([value], only_positive=True)
    signs = product_signs(signs & possible, common.signs())
    if len(rest.terms) == 1 and (rest.signs() <= NONNEGATIVE or (1 in signs) == (-1 in signs)):
        atoms = sorted(rest.atoms(), key=lambda atom: order(atom.term))
        vanishes = joined("or", (Literal(Polynomial.of(*atom), NOUGHT) for atom in atoms))
        return vanishes if 0 in signs else negation(vanishes)
    return Literal(rest, signs)


def written(formula: Formula) -> Expr:
    """A statement with this meaning. The order of the parts of a junction does not matter to it."""
    if isinstance(formula, Literal):
        op = next(op for op, signs in COMPARISONS.items() if formula.signs == {*signs})
        left = Polynomial(term for term in formula.polynomial.terms.items() if term[1] > 0)
        return logic(op, left.term(), (left - formula.polynomial).term())
    if isinstance(formula, Proposition):
        return formula.term if formula.holds else logic("not", formula.term)
    if not formula.parts:
        return logic("==" if formula == TRUE else "!=", number(0), number(0))
    return logic(formula.op, *sorted(map(written, formula.parts), key=order))
