"""Finds the cases and weighted sums that show a few formulas to be absurd together."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from claims.kernel.proof import scalars
from claims.kernel.proof.formulas import FALSE, TRUE, Formula, Junction, Literal, compared, negation
from claims.kernel.proof.polynomial import NONNEGATIVE, NOUGHT, POSITIVE, Atom, Polynomial, TooLarge
from claims.kernel.proof.refutation import Branch, alternatives, deny, extended, known_signs, sum_is_absurd
from claims.prove import relevance
from claims.prove.elimination import Product
from claims.prove.given import atoms_of
from claims.prove.multipliers import Way, combination

MAX_NODES = 600


@dataclass(frozen=True)
class Tree:
    """A leaf has products or a clash. Otherwise it has a case for each alternative of `on`, or for `on` and its denial."""

    used: frozenset[Formula]
    products: tuple[Product, ...] = ()
    clash: tuple[Formula, ...] = ()
    on: Formula | None = None
    cut: bool = False
    cases: tuple[Tree, ...] = ()

    def leaves(self) -> Iterator[Tree]:
        if self.on is None:
            yield self
        for case in self.cases:
            yield from case.leaves()

    @property
    def options(self) -> tuple[Formula, ...]:
        assert self.on is not None
        return (self.on, negation(self.on)) if self.cut else alternatives(self.on)


def powers_of(literal: Literal) -> Iterator[Literal]:
    """The square root or the square of a comparison of two terms that are not negative."""
    sides = [Polynomial([(monomial, abs(c))]) for monomial, c in literal.polynomial.ordered()]
    atoms = literal.polynomial.atoms()
    if len(sides) == 2 and sides[0] - sides[1] == literal.polynomial and all(x.signs <= NONNEGATIVE for x in atoms):
        exponents = [k for monomial in literal.polynomial.terms for _, k in monomial]
        roots = any(x.term.op == "sqrt" for x in atoms) or any(k.denominator > 1 for k in exponents)
        for power in [Fraction(1, 2)] * (max(exponents) >= 2) + [Fraction(2)] * roots:
            raised = compared(scalars.power(sides[0], power) - scalars.power(sides[1], power), literal.signs)
            if isinstance(raised, Literal):
                yield raised


@lru_cache(maxsize=4096)
def _combination(literals: tuple[Literal, ...], way: Way, derive: bool = False) -> list[Product] | None:
    derived = [each for literal in literals if derive for each in powers_of(literal) if each not in literals]
    return combination(literals, derived, known_signs(literals), way)


@lru_cache(maxsize=4096)
def _core(literals: tuple[Literal, ...]) -> tuple[Literal, ...] | None:
    places = relevance.contradiction([TRUE, *literals])
    return None if places is None else tuple(literals[k - 1] for k in sorted(places) if k)


class _Tableau:
    def __init__(self) -> None:
        self.nodes = 0

    def branch_on(self, branch: Branch, on: Formula, cut: bool = False) -> Tree | None:
        cases, used = [], set() if cut else {on}
        for option in Tree(frozenset(), on=on, cut=cut).options:
            longer = extended(branch, [option])
            if (case := self.close(longer)) is None:
                return None
            added = set(longer[len(branch) :]) - set(branch)
            if not case.used & added:
                return case
            cases.append(case)
            used |= case.used - added
        return Tree(frozenset(used), on=on, cut=cut, cases=tuple(cases))

    def close(self, branch: Branch, derive: bool = True) -> Tree | None:
        self.nodes += 1
        if self.nodes > MAX_NODES:
            return None
        if FALSE in branch:
            return Tree(frozenset({FALSE}), on=FALSE)
        if clash := _clash(branch):
            return Tree(frozenset(clash), clash=clash)
        literals = tuple(dict.fromkeys(each for each in branch if isinstance(each, Literal)))
        literals = tuple(x for x in literals if x.signs != {-1, 1} or not any(y in branch for y in alternatives(x)))
        if leaf := _by_signs(literals):
            return leaf
        choices = sorted(_choices(branch), key=lambda choice: choice[0])
        if choices and choices[0][0] <= 1:
            return self.branch_on(branch, choices[0][1])
        if found := _combination(literals, Way(0)):
            return self.settle(branch, literals, found)
        core = _core(literals)
        if core and (tree := self.nonlinear(branch, core, derive)):
            return tree
        return self.branch_on(branch, choices[0][1]) if choices and not core else None

    def nonlinear(self, branch: Branch, core: tuple[Literal, ...], derive: bool) -> Tree | None:
        known = known_signs(branch)
        signs = [each for each in branch if isinstance(each, Literal) and known_signs([each])]
        literals = tuple(dict.fromkeys([*core, *signs]))
        unequal = [each for each in core if each.signs == {-1, 1}]
        if long := [each for each in unequal if not known_signs([each])]:
            return self.branch_on(branch, long[0])
        for way, roots in (
            (Way(3), derive),
            (Way(2, True), False),
            (Way(3, True, True), False),
            (Way(4, False, True), derive),
        ):
            if (found := _combination(literals, way, roots)) is not None and (
                tree := self.settle(branch, literals, found)
            ):
                return tree
        if unequal:
            return self.branch_on(branch, unequal[0])
        for atom in dict.fromkeys(_in_products(core)):
            if {-1, 1} <= known.get(atom, atom.signs):
                return self.branch_on(branch, Literal(Polynomial.of(*atom), POSITIVE), cut=True)
        return None

    def settle(self, branch: Branch, literals: tuple[Literal, ...], products: list[Product]) -> Tree | None:
        """Make good what the weights took for granted: derived literals, and that atoms are not zero."""
        for factor in (factor for product in products for factor in product.factors if factor not in branch):
            return self.suppose(branch, factor, literals, products)
        if leaf := sum_leaf([each for each in branch if isinstance(each, Literal)], products):
            return leaf
        known = known_signs(branch)
        parts = [each for product in products for each in (product.weight, *(x.polynomial for x in product.factors))]
        doubts = [atom for atom in _atoms(parts) if 0 in (signs := known.get(atom, atom.signs)) and signs != NOUGHT]
        hoped = {atom: known.get(atom, atom.signs) - NOUGHT for atom in doubts}
        for atom in reversed(doubts):
            fewer = {other: signs for other, signs in hoped.items() if other != atom}
            hoped = fewer if sum_is_absurd(known | fewer, products) else hoped
        if not hoped:
            return None
        atom = next(iter(hoped))
        return self.suppose(branch, Literal(Polynomial.of(*atom), atom.signs - NOUGHT), literals, products)

    def suppose(
        self, branch: Branch, wanted: Literal, literals: tuple[Literal, ...], products: list[Product]
    ) -> Tree | None:
        if (other := self.close(extended(branch, [denied := negation(wanted)]), derive=False)) is None:
            return None
        if denied not in other.used:
            return other
        if (main := self.settle(extended(branch, [wanted]), literals, products)) is None:
            return None
        return Tree((main.used - {wanted}) | (other.used - {denied}), on=wanted, cut=True, cases=(main, other))


def _atoms(parts: Iterable[Polynomial]) -> list[Atom]:
    return list(dict.fromkeys(atom for part in parts for atom in atoms_of(Literal(part, NOUGHT))))


def _in_products(literals: Iterable[Literal]) -> Iterator[Atom]:
    for monomial in (monomial for each in literals for monomial, _ in each.polynomial.ordered()):
        if len(monomial) > 1 or any(k != 1 for _, k in monomial):
            yield from sorted((atom for atom, _ in monomial), key=repr)


def _clash(branch: Branch) -> tuple[Formula, ...]:
    present = set(branch)
    by_polynomial: dict[Polynomial, list[Literal]] = {}
    for formula in branch:
        if (denied := negation(formula)) in present:
            return formula, denied
        if isinstance(formula, Literal):
            for other in by_polynomial.setdefault(formula.polynomial, []):
                if deny(formula, other):
                    return formula, other
            by_polynomial[formula.polynomial].append(formula)
    return ()


def sum_leaf(literals: Sequence[Literal], products: Sequence[Product]) -> Tree | None:
    factors = {factor for product in products for factor in product.factors}
    atoms = set(_atoms([*(x.polynomial for x in factors), *(x for product in products for x in product[:2])]))
    signs = [each for each in dict.fromkeys(literals) if known_signs([each]).keys() & atoms]
    if not sum_is_absurd(known_signs(signs), products):
        return None
    for sign in signs[::-1]:
        fewer = [each for each in signs if each != sign]
        signs = fewer if sum_is_absurd(known_signs(fewer), products) else signs
    return Tree(frozenset({*factors, *signs}), products=tuple(products))


def _by_signs(literals: Sequence[Literal]) -> Tree | None:
    """One comparison that the signs of its terms rule out."""
    known = known_signs(literals)
    for literal in literals:
        if literal.signs != {-1, 1} and not literal.polynomial.cancelled(known).signs(known) & literal.signs:
            one = Polynomial.constant(1)
            if leaf := sum_leaf(literals, [Product(-one if -1 in literal.signs else one, one, (literal,))]):
                return leaf
    return None


def _choices(branch: Branch) -> Iterator[tuple[int, Formula]]:
    """The disjunctions that are still open, each with the number of its alternatives that are."""
    present, known = set(branch), known_signs(branch)
    signs: dict[Polynomial, frozenset[int]] = {}
    for each in (each for each in branch if isinstance(each, Literal)):
        signs[each.polynomial] = signs.get(each.polynomial, each.signs) & each.signs

    def possible(formula: Formula) -> bool:
        if isinstance(formula, Literal):
            own = formula.polynomial.cancelled(known).signs(known)
            return bool(formula.signs & own & signs.get(formula.polynomial, own))
        if isinstance(formula, Junction):
            return (all if formula.op == "and" else any)(map(possible, formula.parts))
        return negation(formula) not in present

    for formula in dict.fromkeys(branch):
        splits = isinstance(formula, Junction) and formula.op == "or"
        if (splits or (isinstance(formula, Literal) and formula.signs == {-1, 1})) and not present & {
            *alternatives(formula)
        }:
            yield (
                sum(map(possible, alternatives(formula))) + (0 if splits or not known_signs([formula]) else 5),
                formula,
            )


def refute(formulas: Iterable[Formula]) -> Tree | None:
    try:
        return _Tableau().close(extended((), formulas))
    except TooLarge:
        return None
