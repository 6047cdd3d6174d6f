"""Tail bounds: of which linear forms in the noise, at which level and with which variance."""

from collections.abc import Iterator
from dataclasses import dataclass

from claims.core.model import EPS, SIGMA, N, X
from claims.core.terms import Expr, call, logic, name, number
from claims.kernel.proof.normal import words
from claims.kernel.proof.normal.formulas import Literal, Proposition
from claims.kernel.proof.normal.polynomial import ONE, Atom, Polynomial
from claims.prove.find.given import atoms_of, cancel_assuming_nonzero, ends
from claims.prove.find.theory import Theory
from claims.prove.rules.entries import vectorised
from claims.prove.rules.noise import linear_part, noise_matrix, solved, variances
from claims.prove.rules.numbers import exponent_of


@dataclass(frozen=True)
class Form:
    """Something that a tail bound is about. The keys are those of the library."""

    key: str
    terms: dict[str, Expr]
    level: Polynomial | None = None  # at which an event of the claim tests it

    @property
    def degenerate(self) -> Expr | None:
        """The case that the bound leaves out, in which the form is zero."""
        if "p" in self.terms:
            return logic("==", call("norm2", self.terms["p"]), number(0))
        return logic("==", call("len", self.terms["T"]), number(0)) if "T" in self.terms else None


def as_restriction(theory: Theory, vector: Expr) -> Expr | None:
    """The same vector as u[T], if it is so written. The normal form has no complements."""
    for term in (vector, *theory.target.walk(), *theory.hinted):
        if term.op == "on" and theory.normal.linear(term) == theory.normal.linear(vector):
            return term
    return None


def _of_vector(theory: Theory, vector: Expr, level: Polynomial | None, one_side: bool = False) -> Iterator[Form]:
    suffix = ", one side" if one_side else ""
    if theory.at_hand.direction(vector) == theory.at_hand.direction(EPS):
        yield Form(f"noise{suffix}", {}, level)
    elif (matrix := noise_matrix(theory.normal, vector)) and matrix.length != N.label:
        restricted = as_restriction(theory, vector)
        if restricted and (whole := noise_matrix(theory.normal, restricted.args[0])):
            yield Form("some columns", {"Z": _transposed(theory, whole), "T": restricted.args[1]}, level)
            matrix = whole
        yield Form(f"columns{suffix}", {"Z": _transposed(theory, matrix)}, level)


def _transposed(theory: Theory, matrix: Expr) -> Expr:
    return words.word_sum(words.transpose(theory.normal.linear(matrix)), matrix.T.sort)


def _of_coordinates(theory: Theory, body: Expr, index: Expr, level: Polynomial | None) -> Iterator[Form]:
    if not (vector := vectorised(body, index)):
        return
    if vector.op == "abs":
        yield from _of_vector(theory, vector.args[0], level)
        return
    if level and all(c < 0 for c in level.terms.values()):
        vector, level = -vector, -level
    yield from _of_vector(theory, vector, level, one_side=True)


def _of_atom(theory: Theory, term: Expr, level: Polynomial | None) -> Iterator[Form]:
    if level and theory.normal.is_noisy(level.term()):
        level = None
    if term.op == "norminf":
        yield from _of_vector(theory, term.args[0], level)
    elif term.op in ("max over", "min over"):
        yield from _of_coordinates(theory, term.body, term.index, level)
    elif linear := linear_part(theory.normal, theory.normal.number(term.args[0] if term.op == "abs" else term)):
        yield Form("both sides", {"p": linear[0]}, level)


def _noise_atoms(theory: Theory, literal: Literal) -> list[Atom]:
    return [x for x in atoms_of(literal) if "eps" in x.term.names and not x.term.names & theory.goal.minimisers]


def _of_loop(theory: Theory, loop: Expr) -> Iterator[Form]:
    index = name("_", loop.index.sort)
    for inner in ends(theory.normal.formula(loop.body_at(index))):
        if isinstance(inner, Literal):
            for atom in _noise_atoms(theory, inner):
                if (level := solved(inner.polynomial, atom)) and index.label not in level.term().names:
                    yield from _of_coordinates(theory, atom.term, index, level)


def forms(theory: Theory, event: Expr) -> Iterator[Form]:
    """Those that the event names; and behind a minimiser stand the correlations of the noise with the columns."""
    for end in ends(theory.normal.formula(event)):
        if isinstance(end, Proposition) and end.term.op == "all" and end.term.index.is_index:
            yield from _of_loop(theory, end.term)
        elif isinstance(end, Literal):
            if linear := linear_part(theory.normal, end.polynomial):
                direction, offset = linear
                yield Form("one side", {"p": direction}, -offset)
                yield Form("one side", {"p": -direction}, offset)
            for atom in _noise_atoms(theory, end):
                yield from _of_atom(theory, atom.term, solved(end.polynomial, atom))
    if event.names & theory.goal.minimisers:
        yield Form("columns", {"Z": X})
        for norm in (x for x in theory.hinted if x.op == "norminf"):
            yield from _of_vector(theory, norm.args[0], None)


def _allowances(theory: Theory, chance: Expr, side: int, loose: bool) -> Iterator[Polynomial]:
    """The c for which the claim says that this probability is at most c, or at least 1 - c."""
    for literal in theory.stated:
        for atom in (atom for atom in atoms_of(literal) if atom.term is chance):
            bound = solved(literal.polynomial, atom)
            if bound and not any(x.term.op in ("prob", "sum over") for x in bound.atoms()):
                yield bound if side > 0 else ONE - bound
    if loose and any("delta" in hypothesis.names for hypothesis in theory.goal.hypotheses):
        yield theory.normal.number(name("delta"))  # the hypotheses may be tuned to less than the claim allows


def _fitted(theory: Theory, level: Expr) -> Iterator[Expr]:
    """The variances with which the bound at this level has the very exponent that the claim has."""
    monomials = (monomial for literal in theory.at_hand.literals() for monomial, _ in literal.polynomial.ordered())
    for exponent in filter(None, dict.fromkeys(exponent_of(theory, monomial) for monomial in monomials)):
        variance = cancel_assuming_nonzero(
            theory.normal.number(level * level / (number(2) * SIGMA ** number(2) * exponent.term()))
        )
        if len(variance.terms) == 1:
            yield (-variance if variance.ordered()[0][1] < 0 else variance).term()


def bounded_events(theory: Theory, form: Form, chance: Expr, side: int, loose: bool) -> list[Expr]:
    """Use the bound at the level that the event has, and with the probability that the claim allows.

    A `loose` bound need not fit the claim exactly.
    """
    own = [number(1)] if form.key.startswith("noise") else list(variances(theory))
    if "p" in form.terms and loose:
        own.append(call("norm2", form.terms["p"]) ** number(2))
    clauses = []
    if form.level:
        key = "sub-Gaussian tail" + ("" if form.key == "one side" else f"/{form.key}")
        level = form.level.term()
        for variance in [*_fitted(theory, level), *(own if loose else ())]:
            clauses += theory.use(key, {**form.terms, "a": level, "b": variance})
    for allowance in _allowances(theory, chance, side, loose):
        for variance in own:
            terms = {**form.terms, "b": variance, "c": allowance.term()}
            clauses += theory.use(f"sub-Gaussian tail/{form.key}, with probability c", terms)
    return [atom.term.args[0] for clause in clauses for atom in atoms_of(clause.formula) if atom.term.op == "prob"]
