"""Quantifiers, extremes and sums: at which indices to use them, and which witnesses to choose."""

from collections.abc import Iterator
from functools import reduce
from operator import add

from claims.core.sorts import Vectors
from claims.core.terms import Expr, binder, call, constant, index_over, name, number, ones, restrict
from claims.kernel.proof.normal.formulas import Literal, Proposition
from claims.kernel.proof.normal.polynomial import Atom, Exponent, Polynomial
from claims.prove.find.given import atoms_in, ends, in_order
from claims.prove.find.term_index import closed_terms
from claims.prove.find.theory import UNLIMITED, Theory

MAX_INDICES = 8


def vectorised(body: Expr, index: Expr) -> Expr | None:
    """The vector whose coordinate at the index is the body, if there is a plain way to write it."""
    if index.label not in body.names:
        return body * ones(index.length)
    if body.op == "at" and body.args[1] is index and index.label not in body.args[0].names:
        return body.args[0]
    if body.op == "at" and body.args[0].op == "column" and body.args[0].args[1] is index:
        row = call("column", body.args[0].args[0].T, body.args[1])
        return None if index.label in row.names else row
    if body.op == "**" and constant(body.args[1]) == 2:
        return vectorised(body.args[0] * body.args[0], index)
    if body.op not in ("+", "-", "*", "/", "neg", "abs", "sign") or (
        body.op == "/" and index.label in body.args[1].names
    ):
        return None
    scales = body.op in ("*", "/")
    args = [arg if scales and index.label not in arg.names else vectorised(arg, index) for arg in body.args]
    return None if None in args else call(body.op, *filter(None, args))


def may_choose(theory: Theory, age: int) -> bool:
    return age <= theory.level + bool(theory.level) and len(theory.at_hand.indices) < MAX_INDICES + 2 * theory.level


def _doubted(theory: Theory) -> set[Expr]:
    """The statements whose failure would matter. That a loop is the premise of its own instances does not count."""
    found = {end.term for end in ends(theory.denial) if isinstance(end, Proposition) and not end.holds}
    for given in theory.givens.values():
        own = dict(given.terms)["A"] if given.fact == "for all" else None
        found |= {x.term for x in ends(given.formula) if isinstance(x, Proposition) and not x.holds} - {own}
    return {loop for loop in found if Proposition(loop, True) not in theory.givens}


def _members(theory: Theory, loop: Expr) -> list[tuple[Expr, int]]:
    """What to put in for a quantifier's name, each with its age."""
    at_hand, bound = theory.at_hand, loop.index
    if bound.is_index:
        return [(index, at_hand.indices[index]) for index in at_hand.places(bound.length, theory.level + 1)]
    if bound.is_set:
        return [(kept, 0) for kept in at_hand.sets_of(bound.length)]
    written = [term for term in at_hand.written if term.sort is bound.sort]
    return [(vector, 0) for vector in dict.fromkeys([*written, *at_hand.vectors(bound.length)])]


def quantifiers(theory: Theory) -> None:
    at_hand = theory.at_hand
    doubted = _doubted(theory) if at_hand.propositions("all") else set()
    for proposition in at_hand.propositions("all"):
        loop, age = proposition.term, at_hand.ends[proposition]
        may_fail = not proposition.holds and loop in doubted
        if may_fail and may_choose(theory, age) and theory.first_time("chosen", loop):
            chosen = theory.choose("choice of an index", {"A": loop}, age)
            theory.first_time("own", loop, chosen)
            if not chosen.is_index:
                at_hand.read(loop.body_at(chosen))
    for proposition in at_hand.propositions("all"):
        loop, age = proposition.term, at_hand.ends[proposition]
        brings = UNLIMITED if age <= theory.level + 1 else 0
        for member, own in _members(theory, loop) if proposition.holds else ():
            if theory.first_time("own", loop, member):
                theory.use("for all", {"A": loop, "i": member}, max(age, own), brings)


def extremes(theory: Theory) -> None:
    at_hand = theory.at_hand
    for loop in at_hand.of("max over", "min over"):
        age = at_hand.terms[loop.op][loop]
        if theory.level and may_choose(theory, age) and theory.first_time("attained", loop):
            theory.choose("an extreme is attained", {"a": loop}, age)
        for index in at_hand.places(loop.index.length, theory.level + 1):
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
        elif atom.term.op in ("norm0", "norm1", "norm2", "dot", "len"):
            yield name(atom.term.args[0].length)


def _term_by_term(theory: Theory, literal: Literal) -> None:
    """A sum with a sign has a term with that sign; and each term counts, if they all have the other."""
    for domain in dict.fromkeys(_domains(literal.polynomial)):
        if loop := _as_sum(literal.polynomial, domain, theory):
            for sign in sorted(literal.signs - {0}) or (-1, 1):
                signed = loop if sign > 0 else loop.with_args(loop.domain, -loop.body)
                if literal.signs != {0} and may_choose(theory, 0):
                    theory.choose("some term is at least the mean", {"a": signed})
                for index in (
                    theory.at_hand.places(loop.index.length, 0) if 0 in literal.signs or theory.level > 3 else ()
                ):
                    opposite = signed.with_args(loop.domain, -signed.body)
                    for each in (opposite, signed) if theory.level > 3 else (opposite,):
                        theory.choose("a sum of terms that are not negative", {"a": each, "k": index})


def sums(theory: Theory) -> None:
    at_hand = theory.at_hand
    for loop in at_hand.of("sum over", age=0):
        if vector := vectorised(loop.body, loop.index):
            if loop.domain.is_set:
                theory.use("a sum over a set", {"u": vector, "T": loop.domain}, 0)
            else:
                theory.use("definition of the inner product", {"u": vector, "v": ones(vector.length)}, 0)
            if theory.level >= 2:
                at_hand.attend(restrict(vector, loop.domain) if loop.domain.is_set else vector)
                at_hand.attend(ones(vector.length))
        for body in (loop.body, -loop.body) if theory.level >= 2 else ():
            signed = loop.with_args(loop.domain, body)
            theory.choose("some term is at least the mean", {"a": signed})
            for index in at_hand.places(loop.index.length, 0):
                theory.choose("a sum of terms that are not negative", {"a": signed, "k": index})
    for literal in at_hand.literals():
        looped = any(x.op == "sum over" for atom in literal.polynomial.atoms() for x in closed_terms(atom.term))
        is_due = theory.level >= (1 if looped else 3) and literal in theory.stated
        if is_due and theory.first_time("term by term", literal, theory.level > 3):
            _term_by_term(theory, literal)
