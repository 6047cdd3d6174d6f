"""Which terms are linear in the noise, and how large their variances may be."""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from operator import add

from claims.core.coordinates import unit
from claims.core.model import EPS, RESPONSE, N
from claims.core.sorts import Matrices
from claims.core.terms import Expr, name, number, ones, restrict
from claims.kernel.proof.normal import scalars, words
from claims.kernel.proof.normal.formulas import Literal
from claims.kernel.proof.normal.normaliser import Normaliser
from claims.kernel.proof.normal.polynomial import Atom, Polynomial
from claims.prove.find.given import atoms_of, cancel_assuming_nonzero, ends
from claims.prove.find.theory import Theory
from claims.prove.rules.entries import vectorised


def noise_matrix(normal: Normaliser, vector: Expr) -> Expr | None:
    """The fixed matrix M for which the vector is M @ eps."""
    linear = normal.linear(vector)
    if not linear or any(word[-1].term is not EPS for word in linear):
        return None
    matrix = words.word_sum({word[:-1]: c for word, c in linear.items()}, Matrices(vector.length, N.label))
    return None if normal.is_noisy(matrix) else matrix


def _direction_of(normal: Normaliser, term: Expr) -> Expr | None:
    """The fixed p for which an atom is dot(p, eps)."""
    if term.op == "sum over" and (vector := vectorised(term.body, term.index)):
        every = ones(vector.length)
        pair: tuple[Expr, ...] = vector, restrict(every, term.domain) if term.domain.is_set else every
    elif term.op in ("dot", "at"):
        pair = (term.args[0], unit(term.args[1])) if term.op == "at" else term.args
    else:
        return None
    for moving, fixed in (pair, pair[::-1]):
        if (matrix := noise_matrix(normal, moving)) and not normal.is_noisy(fixed):
            return words.word_sum(normal.linear(matrix.T @ fixed), RESPONSE)
    return None


def linear_part(normal: Normaliser, value: Polynomial) -> tuple[Expr, Polynomial] | None:
    """The fixed p and c for which the value is dot(p, eps) + c."""
    parts, rest = [], []
    for monomial, coefficient in value.ordered():
        noisy = [(atom, k) for atom, k in monomial if normal.is_noisy(atom.term)]
        fixed = Polynomial([(monomial - {*noisy}, coefficient)])
        if not noisy:
            rest.append(fixed)
        elif len(noisy) == 1 and noisy[0][1] == 1 and (direction := _direction_of(normal, noisy[0][0].term)):
            parts.append(fixed.term() * direction)
        else:
            return None
    return (words.word_sum(normal.linear(reduce(add, parts)), RESPONSE), Polynomial.sum(rest)) if parts else None


def solved(value: Polynomial, atom: Atom, power: int = 1) -> Polynomial | None:
    """The value of that power of the atom at which the polynomial is zero, if the atom stands in one term."""
    own = [(monomial, c) for monomial, c in value.terms.items() if atom in dict(monomial)]
    if len(own) != 1 or not (exponent := dict(own[0][0])[atom]):
        return None
    weight = Polynomial([(own[0][0] - {(atom, exponent)}, own[0][1])])
    root = scalars.power((Polynomial(own) - value) * weight.power(-1), power / Fraction(exponent))
    return cancel_assuming_nonzero(root)


def variances(theory: Theory) -> Iterator[Expr]:
    """Bounds on squared lengths that the hypotheses give or the claim names."""
    normal = theory.normal
    for hypothesis in theory.goal.hypotheses:
        comparisons = [x for x in hypothesis.walk(("prob",)) if x.op in ("<=", "<", "==", ">=", ">")]
        for end in (end for each in comparisons for end in ends(normal.formula(each)) if isinstance(end, Literal)):
            for atom in atoms_of(end):
                term = atom.term
                squared = term.op == "max over" and term.body.op != "norm2"
                if term is name("col_max") or (term.op in ("norm2", "max over") and "norm2" in term.ops):
                    bound = solved(end.polynomial, atom, 1 if squared else 2)
                    if bound and not any(other.term.op == "norm2" for other in bound.atoms()):
                        yield (bound * normal.number(N) if term.op == "name" else bound).term()
    for term in list(theory.at_hand.written):
        if term is name("col_max") and term.label in theory.target.names:
            yield N * term ** number(2)
        elif term.op == "max over" and "norm2" in term.ops:
            yield term ** number(2) if term.body.op == "norm2" else term
