"""Extremes and sums: at which indices to use them, and which witnesses to choose."""

from collections.abc import Iterator
from functools import reduce
from operator import add

from claims.core.sorts import Vectors
from claims.core.terms import Expr, binder, call, index_over, name, number, ones, restrict
from claims.kernel.proof.normal.formulas import Literal
from claims.kernel.proof.normal.polynomial import Atom, Exponent, Polynomial
from claims.prove.find.given import atoms_in, in_order
from claims.prove.find.term_index import closed_terms
from claims.prove.find.theory import Theory
from claims.prove.rules.entries import vectorised


def may_choose(theory: Theory, age: int) -> bool:
    return age <= theory.limits.witness_age and len(theory.at_hand.indices) < theory.limits.indices


def extremes_attained(theory: Theory) -> None:
    for loop in theory.at_hand.of("max over", "min over"):
        age = theory.at_hand.terms[loop.op][loop]
        if may_choose(theory, age) and theory.first_time(loop):
            theory.choose("an extreme is attained", {"a": loop}, age)


def extremes(theory: Theory) -> None:
    at_hand = theory.at_hand
    for loop in at_hand.of("max over", "min over"):
        age = at_hand.terms[loop.op][loop]
        for index in at_hand.places(loop.index.length, theory.limits.age + 1):
            theory.use("definition of an extreme", {"a": loop, "i": index}, max(age, at_hand.indices[index]))
        vector = vectorised(loop.body, loop.index)
        if vector and loop.op == "max over" and vector.op == "abs":
            on_set = {"T": loop.domain} if loop.domain.is_set else {}
            theory.use("largest coordinate" + "/on a set" * bool(on_set), {"u": vector.args[0], **on_set}, age)


def restrictions(theory: Theory) -> None:
    """The coordinates of restricted vectors."""
    for term in theory.at_hand.of("at"):
        vector, index = term.args
        age = theory.at_hand.terms["at"][term]
        if vector.op == "on":
            theory.use("definition of a restriction", {"u": vector.args[0], "T": vector.args[1], "i": index}, age)
        for word in theory.normal.linear(vector):
            if vector.op != "on" and word[0].sets and word[1].term.op == "pinv":  # its set is not written
                theory.use("definition of a restriction", {"u": vector, "T": word[0].term.args[1], "i": index}, age)


def _summand(atom: Atom, exponent: Exponent, index: Expr, theory: Theory) -> Expr | None:
    """The terms of which a power of an atom is the sum over all indices. Adds the facts that say so."""
    term, size = atom.term, name(index.length)
    if term is size and exponent == 1:
        return number(1)
    if term.op == "sum over" and exponent == 1 and term.index.sort is index.sort:
        if term.domain is size:
            return term.body_at(index)
        if vector := vectorised(term.body, term.index):
            theory.use("definition of a sum over a set", {"u": vector, "T": term.domain})
            return call("at", restrict(vector, term.domain), index)
        return None
    if term.op == "trace" and exponent == 1 and term.args[0].length == index.length:
        theory.use("definition of the trace", {"M": term.args[0]})
        return call("at", call("column", term.args[0], index), index)
    args = (restrict(every := ones(term.args[0].length), term.args[0]), every) if term.op == "len" else term.args
    if not args or args[0].sort is not Vectors(size.label) or exponent != (2 if term.op == "norm2" else 1):
        return None
    if term.op not in ("dot", "norm2", "len", "norm1", "norm0"):
        return None
    first, last = (call("at", vector, index) for vector in (args[0], args[-1]))
    if term.op in ("dot", "norm2", "len"):
        theory.use("definition of the inner product", {"u": args[0], "v": args[-1]})
        return first * last
    theory.use("definition of the l1 norm" if term.op == "norm1" else "definition of norm0", {"u": args[0]})
    return call("abs", first if term.op == "norm1" else call("sign", first))


def _as_sum(value: Polynomial, domain: Expr, theory: Theory) -> Expr | None:
    """The polynomial as one sum. A term that is no sum is shared out equally."""
    index, parts, summed = index_over(domain, "_"), [], False
    for monomial, coefficient in value.ordered():
        whole, part = Polynomial([(monomial, coefficient)]), None
        for atom, exponent in sorted(in_order(monomial), key=lambda pair: not pair[0].term.args):
            if not domain.is_set:
                part = _summand(atom, exponent, index, theory)
            elif atom.term.op == "sum over" and atom.term.domain is domain and exponent == 1:
                part = atom.term.body_at(index)
            if part:
                parts.append(Polynomial([(monomial - {(atom, exponent)}, coefficient)]).term() * part)
                summed = summed or bool(atom.term.args)
                break
        else:
            if domain.is_set:
                return None
            parts.append(whole.term() / domain)
    return binder("sum over", index.label, domain, reduce(add, parts)) if summed else None


def _domains(value: Polynomial) -> Iterator[Expr]:
    for atom in atoms_in([value]):
        if atom.term.op == "sum over":
            yield atom.term.domain
        elif atom.term.op in ("norm0", "norm1", "norm2", "dot", "len", "trace"):
            yield name(atom.term.args[0].length)


def _each_term_counts(theory: Theory, loop: Expr) -> None:
    for index in theory.at_hand.places(loop.index.length, 0):
        theory.choose("a sum of terms that are not negative", {"a": loop, "k": index})


def _term_by_term(theory: Theory, literal: Literal) -> None:
    """A sum with a sign has a term with that sign; and each term counts, if they all have the other."""
    for domain in dict.fromkeys(_domains(literal.polynomial)):
        if loop := _as_sum(literal.polynomial, domain, theory):
            for sign in sorted(literal.signs - {0}) or (-1, 1):
                signed = loop if sign > 0 else loop.with_args(loop.domain, -loop.body)
                if literal.signs != {0} and may_choose(theory, 0):
                    theory.choose("some term is at least the mean", {"a": signed})
                if 0 in literal.signs:
                    _each_term_counts(theory, signed.with_args(loop.domain, -signed.body))


def term_by_term(theory: Theory, of_norms: bool = False) -> None:
    """For the comparisons of the claim that have a sum, or else for those that have none but norms and products."""
    for literal in theory.at_hand.literals():
        looped = any(x.op == "sum over" for atom in literal.polynomial.atoms() for x in closed_terms(atom.term))
        if looped != of_norms and literal in theory.stated and theory.first_time(literal):
            _term_by_term(theory, literal)


def sizes_of_sums(theory: Theory) -> None:
    """The triangle inequality: where the claim has the absolute value of a sum, the sum with either sign is tried."""
    for size in (x for x in theory.at_hand.of("abs", age=0) if x.is_number and x.args[0].op == "sum over"):
        for literal in (x for x in theory.stated if any(atom.term is size for atom in x.polynomial.atoms())):
            for signed in (size.args[0], -size.args[0]) if theory.first_time(size, literal) else ():
                value = theory.normal.number(literal.polynomial.term().replace({size: signed}))
                _term_by_term(theory, Literal(value, literal.signs))


def _summed_vectors(theory: Theory) -> Iterator[tuple[Expr, Expr]]:
    """Each with the domain of its sum."""
    for loop in theory.at_hand.of("sum over", age=0):
        if vector := vectorised(loop.body, loop.index):
            yield vector, loop.domain


def sums_as_products(theory: Theory) -> None:
    for vector, domain in _summed_vectors(theory):
        if domain.is_set:
            theory.use("a sum over a set", {"u": vector, "T": domain}, 0)
        else:
            theory.use("definition of the inner product", {"u": vector, "v": ones(vector.length)}, 0)


def attend_to_summands(theory: Theory) -> None:
    for vector, domain in _summed_vectors(theory):
        theory.at_hand.attend(restrict(vector, domain) if domain.is_set else vector)
        theory.at_hand.attend(ones(vector.length))


def terms_of_sums(theory: Theory) -> None:
    for loop in theory.at_hand.of("sum over", age=0):
        for signed in (loop, loop.with_args(loop.domain, -loop.body)):
            theory.choose("some term is at least the mean", {"a": signed})
            _each_term_counts(theory, signed)
