"""What the sums of a refutation give. That explains a line which is not just one weighted sum of others."""

from collections.abc import Iterator
from functools import reduce
from operator import mul
from typing import NamedTuple

from claims.core.terms import Expr
from claims.kernel.proof.certificate import Sum
from claims.kernel.proof.normal.formulas import Formula, Literal, negation
from claims.kernel.proof.normal.polynomial import NOUGHT, ONE, POSITIVE, ZERO, Polynomial, factored
from claims.kernel.proof.refutation import Branch, known_signs, leaves
from claims.prove.find.gaps import divides_safely, gap_of, multiple, quotient
from claims.prove.find.given import cancel_assuming_nonzero, ends
from claims.prove.find.rows import Row
from claims.prove.present.inference import Inference, Summand
from claims.prove.present.notation import Notation


class Term(NamedTuple):
    weight: Polynomial
    root: Polynomial
    factors: tuple[Summand, ...]


class Consequence(NamedTuple):
    """The terms add up to `0 op gap`."""

    terms: list[Term]
    gap: Polynomial
    op: str
    by_denial: bool  # the denial of the line is a factor, or makes a weight positive, and the result is absurd
    in_a_case: bool  # a factor holds, or a divisor is not zero, only in one case of the refutation


class _Reader:
    def __init__(self, line: Inference, notation: Notation) -> None:
        self.line, self.normal, self.notation = line, line.normal, notation
        self.known = known_signs(line.start)  # with what the denial says
        self.places = {self.normal.formula(line.summands[place]): place for place in line.gaps}
        self.denied = {x.polynomial for x in ends(negation(self.normal.formula(line.says))) if isinstance(x, Literal)}

    def is_safe(self, weight: Polynomial) -> bool:
        """What the line itself divides by is not zero."""
        divisors = (x for monomial in (self.line.goal or ZERO).terms for x, k in monomial if k < 0)
        return divides_safely(weight, {**self.known, **dict.fromkeys(divisors, POSITIVE)})

    def is_denial(self, literal: Literal) -> bool:
        return literal not in self.places and literal.polynomial in self.denied

    def summand(self, literal: Literal) -> tuple[Summand, Polynomial, Polynomial] | None:
        """How it is cited, its gap as the reader sees it, and the factor that takes the literal to that gap."""
        op = "==" if literal.signs == NOUGHT else "<=" if 0 in literal.signs else "<"
        place = self.places.get(literal) or self.notation.comparison(cancel_assuming_nonzero(Row.of(literal).value), op)
        gap = gap_of(place, self.normal) if isinstance(place, Expr) else self.line.gaps[place]
        return (place, gap, factor) if gap and (factor := multiple(gap, literal)) else None

    def consequence(self, branch: Branch, leaf: Sum[Expr]) -> Consequence | None:
        products = [(x, _literals(branch[k] for k in x.of)) for x in leaf.products]
        # Where the denial is only added, the rest of the sum reads forwards.
        by_denial = any(len(factors) > 1 and any(map(self.is_denial, factors)) for _, factors in products)
        products = [(x, factors) for x, factors in products if by_denial or not any(map(self.is_denial, factors))]
        terms, total, signs = [], ZERO, []
        for product, factors in products:
            weight, root = (self.normal.number(x) if x else ONE for x in (product.times, product.square))
            if len(found := [*filter(None, map(self.summand, factors))]) < len(factors):
                return None
            weight = quotient(weight, reduce(mul, (factor for *_, factor in found), ONE))
            terms.append(Term(weight, root, tuple(place for place, *_ in found)))
            total += reduce(mul, (gap for _, gap, _ in found), weight * root * root)
            strict = root == ONE and weight.signs(self.known) == POSITIVE and all(0 not in x.signs for x in factors)
            signs.append("==" if any(x.signs == NOUGHT for x in factors) else "<" if strict else "<=")
            by_denial |= strict and weight.signs(self.line.known) != POSITIVE
        literals = [x for _, factors in products for x in factors]
        if not any(x in self.places and not known_signs([x]) for x in literals):
            return None
        terms.sort(key=lambda term: min((k for k in term.factors if isinstance(k, int)), default=len(self.line.said)))
        scale = factored([terms[0].weight], only_positive=True)[0]
        scale = scale if scale.signs() == POSITIVE else -scale
        terms = [term._replace(weight=quotient(term.weight, scale)) for term in terms]
        supposes = any(x not in self.places and x not in self.line.start and not self.is_denial(x) for x in literals)
        return Consequence(
            terms,
            self.line.nonzero(quotient(total, scale)),
            next(op for op in ("<", "<=", "==") if op in signs),
            by_denial,
            supposes or not all(self.is_safe(term.weight) for term in terms),
        )


def _literals(formulas: Iterator[Formula]) -> list[Literal]:
    return [formula for formula in formulas if isinstance(formula, Literal)]


def consequences(line: Inference, notation: Notation) -> list[Consequence]:
    """One for each sum that draws on an earlier line or a hypothesis."""
    reader = _Reader(line, notation)
    sums = ((branch, x) for branch, x in leaves(line.start, line.line.absurd, line.normal) if isinstance(x, Sum))
    return [found for branch, leaf in sums if (found := reader.consequence(branch, leaf))]
