"""Writes an identity between vectors or matrices as a chain of equalities, with one substitution in each link.

The search shows it otherwise: it takes multiples M @ Z of equations Z == 0 from the difference W of the two sides.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from claims.core.coordinates import in_each_coordinate, in_each_entry
from claims.core.terms import Expr, identity, logic, name, number
from claims.kernel.proof.checker import implication
from claims.kernel.proof.normal import words
from claims.kernel.proof.normal.formulas import TRUE
from claims.library import LEMMAS
from claims.prove.find.given import Given
from claims.prove.present.drafts import Draft, NoCertificate, Source, enough, shown, suppositions_of, used_in
from claims.prove.present.explain import CHAIN, fact_name
from claims.prove.present.notation import Notation
from claims.syntax.stored.certificates import NamedGoal

SUBSTITUTIONS = ("equals for equals/in a vector", "equals for equals/in a matrix")
_PREPARATIONS = ("multiplying an equation", "transposing an equation")


def _sides(difference: Expr) -> tuple[Expr, Expr]:
    """M @ (a - b) has the sides M @ a and M @ b."""
    if difference.op == "-":
        return difference.args[0], difference.args[1]
    if difference.op == "@":
        first, last = difference.args
        if last.op == "-":
            return first @ last.args[0], first @ last.args[1]
        left, right = _sides(first)
        return left @ last, right @ last
    return difference, number(0) * difference


def _is_working(source: Source) -> bool:
    """Whether it is a line of the search's own calculation, which the chain replaces."""
    facts = [x.fact for x in source.sources or () if isinstance(x, Given)] if isinstance(source, Draft) else []
    return any(fact in SUBSTITUTIONS or fact_name(fact) in _PREPARATIONS for fact in facts)


class Chains:
    def __init__(self, goal: NamedGoal, notation: Notation, core: Sequence[Given]) -> None:
        self.goal, self.notation, self.normal = goal, notation, goal.normal
        self.preparations = [given for given in core if fact_name(given.fact) in _PREPARATIONS]
        self.steps = {self._key(dict(x.terms)["W"]): x for x in core if x.fact in SUBSTITUTIONS}

    def _key(self, term: Expr) -> object:
        return frozenset(self.normal.linear(term).items())

    def _equation(self, left: Expr, right: Expr) -> Expr:
        right = right if self.normal.linear(right) else number(0)
        if left.is_matrix:
            return in_each_entry("==", left, right)
        return in_each_coordinate("==", left, right, name(left.length))

    def _next(self, step: Given) -> Given | None:
        terms = dict(step.terms)
        return self.steps.get(self._key(terms["W"] - terms["M"] @ terms["Z"]))

    def starts_at(self, given: Given) -> bool:
        return given in self.steps.values() and given not in map(self._next, self.steps.values())

    def _from(self, first: Given) -> Iterator[dict[str, Expr]]:
        step: Given | None = first
        while step:
            yield dict(step.terms)
            step = self._next(step)

    def _substitution(self, key: str, **terms: Expr) -> Given:
        assume, says = implication(self.goal, LEMMAS[key].fact, terms)
        formula = self.normal.formula(logic("or", logic("not", assume), says))
        return Given(formula, says, (assume,), key, tuple(terms.items()))

    def _members(self, first: Given) -> list[Expr]:
        """From both ends: a side is multiplied out, and rewritten by each step that cancels one of its products."""
        ends = [[self.notation.tidy(side)] for side in _sides(dict(first.terms)["W"])]
        for step in self._from(first):
            taken = self.normal.linear(step["M"] @ step["Z"])
            lead = max(taken, key=len)
            end, way = (ends[0], words.minus) if lead in self.normal.linear(ends[0][-1]) else (ends[1], words.plus)
            before, sort = self.normal.linear(end[-1]), end[-1].sort
            if len(end) == 1 and len(before) > 1:
                end.append(self.notation.multiplied_out(before, sort))
            end.append(self.notation.multiplied_out(way(before, taken), sort))
        left, right = ends
        if self._key(left[-1]) == self._key(right[-1]):
            (left if len(right) == 1 else right).pop()
        return list(dict.fromkeys([*left, *reversed(right)]))

    def _line(self, left: Expr, right: Expr, sources: Sequence[Source]) -> Draft:
        says = self._equation(left, right)
        formula = self.normal.formula(says)
        if (why := [] if formula == TRUE else enough(formula, sources)) is None:
            raise NoCertificate
        if len(why) == 1 and isinstance(why[0], Draft) and why[0].formula == formula:
            return why[0]
        used = used_in(tree := shown(formula, why), why)
        return Draft(says, formula, used, suppositions_of(used), tree=tree)

    def line(self, first: Given, pool: Sequence[Source]) -> Draft:
        """That the two ends are equal, after the links."""
        members, key = self._members(first), first.fact
        steps = [self._substitution(key, W=x["M"] @ x["Z"], M=x["M"], Z=x["Z"]) for x in self._from(first)]
        sources = [*self.preparations, *steps, *(source for source in pool if not _is_working(source))]
        links = [self._line(left, right, sources) for left, right in pairwise(members)]
        if len(links) < 2:
            return self._line(members[0], members[-1], sources)
        same = identity(members[0].length)
        joints = [self._substitution(key, W=a - members[-1], M=same, Z=a - b) for a, b in pairwise(members[:-1])]
        says = self._equation(members[0], members[-1])
        reasons: list[Source] = [*links, *joints]
        tree = shown(formula := self.normal.formula(says), reasons)
        facts = (x for x in used_in(tree, reasons) if isinstance(x, Given))
        return Draft(says, formula, (*links, *facts), suppositions_of(links), CHAIN, tree)
