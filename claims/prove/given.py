"""What a proof may use: a hypothesis, one clause of an instance of a fact, or a statement that is proved on the way."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from claims.kernel.proof.formulas import Formula, Junction, Literal, Proposition
from claims.kernel.proof.polynomial import POSITIVE, Atom, Polynomial, order
from claims.kernel.terms import Expr

STEP = ""  # in place of a fact: the statement is an earlier step of this proof
Arguments = tuple[tuple[str, Expr], ...]


@dataclass(frozen=True, eq=False)
class Given:
    formula: Formula  # of "not all `assume`, or `says`"
    says: Expr
    assume: tuple[Expr, ...] = ()
    fact: str = STEP
    terms: Arguments = ()
    number: int = 0  # of a hypothesis
    owes: Expr | None = None  # a statement that has to be proved before this may be used


@dataclass(frozen=True)
class Result:
    """z3 says that the statement follows from these. Nothing has checked that yet."""

    statement: Expr
    core: tuple[Given, ...]
    title: str = ""


def ends(formula: Formula) -> Iterator[Literal | Proposition]:
    """The comparisons and propositions that the formula joins, each as it stands there."""
    if isinstance(formula, Junction):
        for part in formula.parts:
            yield from ends(part)
    else:
        yield formula


def optimistic(value: Polynomial) -> Polynomial:
    """As if no atom were zero."""
    return value.cancelled(dict.fromkeys(value.atoms(), POSITIVE))


def atoms_of(formula: Formula) -> list[Atom]:
    found = {atom for end in ends(formula) if isinstance(end, Literal) for atom in end.polynomial.atoms()}
    return sorted(found, key=lambda atom: order(atom.term))
