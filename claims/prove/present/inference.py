"""Reads off a checked line what it rests on, and the arithmetic by which it follows."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from claims.core.terms import Expr, conjuncts, logic, number
from claims.kernel.proof.certificate import Sum, Use
from claims.kernel.proof.checker import HYPOTHESIS, Checker, implication
from claims.kernel.proof.definedness import holds
from claims.kernel.proof.normal.formulas import TRUE, Literal, negation
from claims.kernel.proof.normal.polynomial import NOUGHT, ONE, POSITIVE, ZERO, Known, Polynomial
from claims.kernel.proof.refutation import Branch, extended, known_signs, leaves
from claims.prove.connectives import if_then
from claims.prove.find.gaps import (
    Rescaling,
    divides_safely,
    gap_of,
    multiple,
    never_negative,
    parted,
    quotient,
    rescaling,
    terms_of,
)
from claims.prove.find.given import atoms_of, cancel_assuming_nonzero, is_a_size

# Facts that a weighted sum may use without a line of their own, and how its reason says so.
IDENTITIES = {
    "definition of the Euclidean norm": "expanding the square",
    "definition of the square root": "squaring the root",
    "definition of division": "clearing the denominator",
}

Summand = int | Expr  # the number of a line, or a comparison that has none
Square = tuple[Polynomial, Polynomial]  # a weight and a root


class WeightedSum(NamedTuple):
    """`gap` is the weighted gaps of the summands, plus the squares, plus the slack."""

    gap: Polynomial
    weights: dict[Summand, Polynomial]
    squares: list[Square]
    slack: Polynomial


def _is_size(use: Use[Expr]) -> bool:
    return use.fact == "counting" and is_a_size(use.terms["a"])


class Inference:
    def __init__(self, checker: Checker, said: Sequence[Expr], place: int, start: Branch) -> None:
        """Of the line at `place`, from 1. `said` has what each line says."""
        self.checker, self.normal, self.said, self.start = checker, checker.goal.normal, said, start
        self.place, self.line = place, checker.certificate.lines[place - 1]
        self.supposed, self.says = if_then(said[place - 1])
        using = self.line.using
        self.facts = [use for use in using if use.fact != HYPOTHESIS and not _is_size(use)]
        self.assumed = [checker.goal.hypotheses[use.number - 1] for use in using if use.fact == HYPOTHESIS]
        self.assumed += [logic(">=", use.terms["a"], number(1)) for use in using if _is_size(use)]

    @cached_property
    def identities(self) -> list[Expr]:
        uses = (use for use in self.facts if use.fact in IDENTITIES)
        return [implication(self.checker.goal, self.checker.fact(use.fact), use.terms)[1] for use in uses]

    @cached_property
    def summands(self) -> dict[Summand, Expr]:
        """The statements at hand that hold wherever the line's suppositions do."""
        stated = (*self.assumed, *self.supposed, *self.identities)
        found: dict[Summand, Expr] = {part: part for statement in stated for part in conjuncts(statement)}
        for k in self.line.after:
            supposed, says = if_then(self.said[k - 1])
            if all(x in self.supposed for x in supposed):
                found[k] = says
        return found

    @cached_property
    def gaps(self) -> dict[Summand, Polynomial]:
        return {place: gap for place, each in self.summands.items() if (gap := gap_of(each, self.normal))}

    @cached_property
    def known(self) -> Known:
        """The signs of terms. What the denial of the line says does not count."""
        denial = negation(self.normal.formula(self.says))
        stated = map(self.normal.formula, self.summands.values())
        return known_signs([*stated, *(x for x in self.start if x != denial and self.says.op != "and")])

    @cached_property
    def goal(self) -> Polynomial | None:
        """The line's gap. A size is shown to be zero by showing that it is at most zero."""
        if (gap := gap_of(self.says, self.normal)) and self.says.op == "==":
            return -gap if never_negative(gap, self.known) else gap
        return gap

    @property
    def vanishes(self) -> bool:
        return self.says.op == "==" and bool(self.goal and never_negative(-self.goal, self.known))

    @cached_property
    def _lines(self) -> list[int]:
        """The comparisons that it cites, without those that only tell a sign."""
        cited = (k for k in self.line.after if k in self.gaps and k not in self.aside)
        return [k for k in cited if not known_signs([self.normal.formula(self.summands[k])])]

    @cached_property
    def aside(self) -> list[int]:
        """The cited lines that only show that the claim is defined, or that share no term with the rest."""
        formulas = {k: self.normal.formula(self.said[k - 1]) for k in self.line.after}
        if (own := self.normal.formula(self.line.says)) == TRUE:
            return list(formulas)
        needs = {*extended((), [self.normal.formula(holds(self.line.says))])} - {*extended((), [own])}
        atoms = [atom for formula in (own, *formulas.values()) for atom in atoms_of(formula)]
        plain = isinstance(own, Literal) and not self.facts
        lone = [x for x in formulas.values() if {*map(atoms.count, atoms_of(x))} == {1} and isinstance(x, Literal)]
        return [k for k, formula in formulas.items() if formula in needs or (plain and formula in lone)]

    def nonzero(self, slack: Polynomial) -> Polynomial:
        return Polynomial.sum(term for term in terms_of(slack) if term.signs(self.known) != NOUGHT)

    def rescaled(self) -> tuple[int, Rescaling] | None:
        """The one line that this one is a rescaling of."""
        if not self.goal or self.facts or len(self._lines) != 1:
            return None
        gap, is_equation = self.gaps[self._lines[0]], self.summands[self._lines[0]].op == "=="
        exact = self.says.op == "==" and not self.vanishes
        for each in (gap, -gap) if is_equation else (gap,):
            found = rescaling(each, self.goal, self.known)
            if found and not found.square and not (exact and (found.slack or not is_equation)):
                weight = -found.weight if each is not gap else found.weight
                return self._lines[0], found._replace(weight=weight)
        return None

    def _multiple_of(self, value: Polynomial) -> int | None:
        """The one line, if its gap is a positive multiple of the value."""
        if len(self._lines) != 1 or not value:
            return None
        scale = quotient(terms_of(gap := self.gaps[self._lines[0]])[0], terms_of(value)[0])
        return self._lines[0] if scale.signs(self.known) == POSITIVE and gap == scale * value else None

    def squared(self) -> int | None:
        """The line that says that the square of this equation's gap is not positive."""
        return self._multiple_of(-self.goal * self.goal) if self.goal and self.says.op == "==" else None

    def rooted(self) -> int | None:
        """The line that is this one with both sides squared. Only the greater side needs a sign."""
        lesser, greater = parted(self.goal or ZERO)
        fits = self.says.op != "==" and not self.facts and never_negative(greater, self.known)
        return self._multiple_of(greater * greater - lesser * lesser) if fits else None

    def divided(self) -> tuple[int, int] | None:
        """A line that is this one times a positive difference, and the line that says that it is positive."""
        if self.goal and not self.facts and len(self._lines) == 2:
            for product, factor in (self._lines, self._lines[::-1]):
                if self.summands[factor].op in ("<", ">") and self.gaps[product] == self.gaps[factor] * self.goal:
                    return product, factor
        return None

    def _products(self) -> tuple[dict[Summand, Polynomial], list[Square], Polynomial] | None:
        """In the longest sum of the refutation: the summands' weights, the squares, and the weight of the denial."""
        assert self.goal
        ends = leaves(self.start, self.line.absurd, self.normal)
        sums = [(branch, leaf) for branch, leaf in ends if isinstance(leaf, Sum)]
        branch, leaf = max(sums, key=lambda pair: len(pair[1].products), default=((), Sum(())))
        places = {self.normal.formula(self.summands[place]): place for place in self.gaps}
        weights: dict[Summand, Polynomial] = {}
        squares, denial = [], ZERO
        for product in leaf.products:
            weight, root = (self.normal.number(x) if x else ONE for x in (product.times, product.square))
            if not product.of:
                squares += [(weight, root)] if root != ONE else []
                continue
            literal = branch[product.of[0]]
            if len(product.of) > 1 or root != ONE or not isinstance(literal, Literal):
                return None
            if (place := places.get(literal)) and (factor := multiple(self.gaps[place], literal)):
                weights[place] = weights.get(place, ZERO) + quotient(weight, factor)
            elif factor := multiple(-self.goal, literal):
                denial += quotient(weight, factor)
        return {place: weight for place, weight in weights.items() if weight}, squares, denial

    def _total(self, weights: dict[Summand, Polynomial], squares: Sequence[Square]) -> Polynomial:
        parts = [weight * self.gaps[place] for place, weight in weights.items()]
        return cancel_assuming_nonzero(Polynomial.sum([*parts, *(weight * root * root for weight, root in squares)]))

    def weighted(self) -> WeightedSum | None:
        """The line as a sum. That is added up again here, so it is right whatever the other cases are."""
        if not self.goal or any(use.fact not in IDENTITIES for use in self.facts) or not (found := self._products()):
            return None
        gap, (weights, squares, scale) = self.goal, found
        if not scale and len(gap.terms) == 1 and len((total := self._total(weights, squares)).terms) == 1:
            if self.vanishes:  # the sum may say it of a power
                gap = -Polynomial.product({atom: k for atom, k in next(iter(total.terms)) if atom in gap.atoms()})
            scale = quotient(total, gap)
        if len(scale.terms) != 1 or not (weights or squares):
            return None
        weights = {place: quotient(weight, scale) for place, weight in weights.items()}
        squares = [(quotient(weight, scale), root) for weight, root in squares]
        slack = gap - self._total(weights, squares)
        signed = [weight for place, weight in weights.items() if self.summands[place].op != "=="]
        signed += [weight for weight, _ in squares]
        if self.says.op == "==" and not self.vanishes and (self.nonzero(slack) or signed):
            return None
        sound = all(never_negative(value, self.known) for value in (*signed, slack))
        safe = all(divides_safely(weight, self.known) for weight in (*weights.values(), *signed))
        return WeightedSum(gap, weights, squares, slack) if sound and safe else None
