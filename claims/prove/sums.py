"""Reads off a checked line how earlier lines add up to it."""

from collections.abc import Mapping
from typing import NamedTuple

from claims.kernel.proof.certificate import Sum
from claims.kernel.proof.checker import Checker
from claims.kernel.proof.formulas import Formula, Literal
from claims.kernel.proof.polynomial import NOUGHT, ONE, ZERO, Known, Polynomial
from claims.kernel.proof.refutation import Branch
from claims.kernel.terms import Expr
from claims.prove.gaps import divides_safely, gap_of, multiple, never_negative, quotient
from claims.prove.given import optimistic

Summand = int | Expr  # the number of a line, or a comparison that has none


class WeightedSum(NamedTuple):
    """The line's gap is the weighted gaps of the summands, plus the squares, plus the slack."""

    weights: dict[Summand, Polynomial]
    squares: list[tuple[Polynomial, Polynomial]]  # each a weight and a root
    slack: Polynomial
    gives: Polynomial | None = None  # if the line says that a size is zero: the sum, which is that size negated


def weighted_sum(
    checker: Checker, says: Expr, summands: Mapping[Summand, Expr], branch: Branch, leaf: Sum, known: Known
) -> WeightedSum | None:
    """The sum that a leaf of the line's refutation stands for. It is added up again here, so it is right by itself."""
    normal = checker.goal.normal
    if not (goal := gap_of(says, normal)):
        return None
    places: dict[Formula, Summand] = {normal.formula(statement): place for place, statement in summands.items()}
    gaps = {place: gap for place, statement in summands.items() if (gap := gap_of(statement, normal))}
    weights: dict[Summand, Polynomial] = {}
    squares, scale = [], ZERO
    for product in leaf.products:
        weight, root = (normal.number(checker.read(x, "number")) for x in (product.times, product.square))
        if not product.of:
            squares += [(weight, root)] if root != ONE else []
            continue
        literal = branch[product.of[0]]
        if len(product.of) > 1 or root != ONE or not isinstance(literal, Literal):
            return None
        if (place := places.get(literal)) in gaps and (factor := multiple(gaps[place], literal)):
            weights[place] = weights.get(place, ZERO) + quotient(weight, factor)
        elif factor := multiple(-goal, literal):
            scale += quotient(weight, factor)
        elif literal.signs != NOUGHT or len(literal.polynomial.terms) > 1:
            return None
    if not scale and weights and len(goal.terms) == 1:
        total = optimistic(Polynomial.sum(weight * gaps[place] for place, weight in weights.items()))
        if len(total.terms) != 1 or squares or not never_negative(-total, known):
            return None
        size = Polynomial.product({atom: k for atom, k in next(iter(total.terms)) if atom in goal.atoms()})
        goal = -size if says.op == "==" else goal
        scale = quotient(total, goal)
    if len(scale.terms) != 1:
        return None
    weights = {place: quotient(weight, scale) for place, weight in weights.items() if weight}
    squares = [(quotient(weight, scale), root) for weight, root in squares]
    parts = [*(weight * gaps[place] for place, weight in weights.items()), *(w * root * root for w, root in squares)]
    slack = optimistic(goal - Polynomial.sum(parts))
    signed = [weight for place, weight in weights.items() if summands[place].op != "=="] + [w for w, _ in squares]
    gives = goal if says.op == "==" and signed and never_negative(-goal, known) else None
    if says.op == "==" and (slack or signed) and not gives:
        return None
    safe = all(divides_safely(weight, known) for weight in (*weights.values(), *signed))
    if not (weights or squares) or not safe or not all(never_negative(x, known) for x in (*signed, slack)):
        return None
    return WeightedSum(weights, squares, slack, gives)
