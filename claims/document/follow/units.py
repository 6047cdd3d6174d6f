"""Dimensional analysis in the author's letters. The formulas around a link say how the units of its symbols relate.

A hypothesis that was not read would keep to those units too, so it seldom explains a link that does not.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from claims.audit.checks.degrees import Form, combined, symbolic_degree
from claims.core.terms import Expr, sizes_in
from claims.document.follow.scope import Scopes
from claims.document.follow.translation import arrays
from claims.document.symbols.lines import Line

BEFORE, AFTER = 12, 6  # links


def _equations(term: Expr) -> Iterator[Form]:
    yield from ({size: Fraction(1)} for size in sorted(sizes_in(term)))
    yield from symbolic_degree(term)[1]


class Units:
    """The linear equations that some formulas put on the degrees of their names, in echelon form."""

    def __init__(self, terms: Sequence[Expr]) -> None:
        self.arrays = {each.label for each in arrays(*terms)}
        self.rows: dict[str, Form] = {}
        for equation in (each for term in terms for each in _equations(term)):
            if rest := self._reduced(equation):
                pivot = min(rest, key=lambda label: (label in self.arrays, label))  # numbers go by the arrays
                self.rows[pivot] = combined({}, rest, 1 / rest[pivot])

    def _reduced(self, equation: Form) -> Form:
        for pivot, row in self.rows.items():
            equation = combined(equation, row, -equation[pivot]) if pivot in equation else equation
        return equation

    def allow(self, claim: Expr) -> bool:
        """Whether every change of units that keeps those formulas keeps this one."""
        return not any(map(self._reduced, _equations(claim)))

    def are_broken_by(self, claim: Expr) -> bool:
        """Whether it changes when the vectors and matrices are rescaled, whatever units its other letters have."""
        return any(rest and rest.keys() <= self.arrays for rest in map(self._reduced, _equations(claim)))


def broken_units(claim: Expr, chain: list[Line], scopes: Scopes) -> Units | None:
    """Those of the model and the links near the chain, if the claim breaks them whichever formula is left out.

    With one formula against it, or later ones alone, the slip may as well be in those. But a hypothesis is what the
    text argues from, so that is never left out.
    """
    meanings, first, last = chain[0].meanings, scopes.place[chain[0]], scopes.place[chain[-1]]
    before = scopes.lines[max(first - BEFORE, 0) : first]
    near = [*before, *scopes.lines[last + 1 : last + 1 + AFTER]]
    stated = [each.response - each.design @ each.parameter - each.noise for each in meanings.regressions]
    stated += (part for each in meanings.minimisers for part in (each.objective, *each.constraints))

    def of(lines: Iterable[Line]) -> Units:
        return Units([*stated, *(each.claim for each in lines if each.claim)])

    fewer = (
        [each for each in near if each.passage is not left_out.passage]
        for left_out in near
        if not scopes.is_hypothesis(left_out)
    )
    return of(near) if all(of(lines).are_broken_by(claim) for lines in (before, *fewer)) else None
