"""Checks that statements in normal form are absurd together, by cases and by weighted sums."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from claims.core.errors import BadCertificate
from claims.core.terms import Expr
from claims.kernel.proof.certificate import Cases, Clash, Refutation, Sum
from claims.kernel.proof.normal.formulas import Formula, Junction, Literal, negation
from claims.kernel.proof.normal.normaliser import Normaliser
from claims.kernel.proof.normal.polynomial import (
    NONNEGATIVE,
    ONE,
    Atom,
    Known,
    Polynomial,
    Signs,
    product_signs,
    sum_signs,
)

Branch: TypeAlias = tuple[Formula, ...]


def extended(branch: Branch, formulas: Iterable[Formula]) -> Branch:
    """Each formula takes the next place. The parts of an `and` follow it."""
    for formula in formulas:
        branch += (formula,)
        if isinstance(formula, Junction) and formula.op == "and":
            branch = extended(branch, formula.parts)
    return branch


def alternatives(formula: Formula) -> tuple[Formula, ...]:
    if isinstance(formula, Literal):
        return tuple(Literal(formula.polynomial, frozenset({sign})) for sign in sorted(formula.signs))
    return formula.parts if isinstance(formula, Junction) and formula.op == "or" else (formula,)


def known_signs(branch: Iterable[Formula]) -> dict[Atom, Signs]:
    """What the comparisons of one atom with zero say."""
    known: dict[Atom, Signs] = {}
    for formula in branch:
        if isinstance(formula, Literal) and len(atoms := formula.polynomial.atoms()) == 1:
            (atom,) = atoms
            if formula.polynomial == Polynomial.of(*atom):
                known[atom] = known.get(atom, atom.signs) & formula.signs
    return known


def deny(first: Formula, second: Formula) -> bool:
    if isinstance(first, Literal) and isinstance(second, Literal):
        return first.polynomial == second.polynomial and not first.signs & second.signs
    return first == negation(second)


def _at(branch: Branch, place: int) -> Formula:
    if not 0 <= place < len(branch):
        raise BadCertificate("cites a statement that is not there")
    return branch[place]


def leaves(branch: Branch, tree: Refutation[Expr], normal: Normaliser) -> Iterator[tuple[Branch, Sum[Expr] | Clash]]:
    """Cases that cover every instance of the branch, each with the reason why it is absurd."""
    if not isinstance(tree, Cases):
        yield branch, tree
        return
    if isinstance(tree.on, Expr):
        chosen = normal.formula(tree.on)
        options: tuple[Formula, ...] = chosen, negation(chosen)
    else:
        options = alternatives(_at(branch, tree.on))
    if len(options) != len(tree.cases):
        raise BadCertificate("leaves out a case")
    for option, case in zip(options, tree.cases, strict=True):
        yield from leaves(extended(branch, [option]), case, normal)


def sum_is_absurd(known: Known, products: Iterable[tuple[Polynomial, Polynomial, Iterable[Formula]]]) -> bool:
    """Each product is a weight, the square of a root, and comparisons that hold."""
    values, signs = [], []
    for weight, root, factors in products:
        value = weight * root * root
        own = product_signs(weight.signs(known), frozenset(map(abs, root.signs(known))))
        for factor in factors:
            if not isinstance(factor, Literal):
                return False
            value, own = value * factor.polynomial, product_signs(own, factor.signs)
        if not own <= NONNEGATIVE:
            return False
        values.append(value)
        signs.append(own)
    return not sum_signs(signs) & Polynomial.sum(values).cancelled(known).signs(known)


def is_absurd(branch: Branch, leaf: Sum[Expr] | Clash, normal: Normaliser) -> bool:
    if isinstance(leaf, Clash):
        return deny(*(_at(branch, place) for place in leaf.between))

    def number(term: Expr | None) -> Polynomial:
        if term is not None and not term.is_number:
            raise BadCertificate("multiplies by what is no number")
        return ONE if term is None else normal.number(term)

    products = ((number(x.times), number(x.square), [_at(branch, place) for place in x.of]) for x in leaf.products)
    return sum_is_absurd(known_signs(branch), products)
