"""Equations between vectors, however they are spelled, and what follows from them."""

from collections.abc import Iterator
from itertools import permutations

from claims.core.coordinates import unit
from claims.core.model import EPS, Y
from claims.core.sorts import Size
from claims.core.terms import NORMS, Expr, binder, call, conjuncts, identity, index_over, logic, name, number, restrict
from claims.kernel.proof.checker import HYPOTHESIS
from claims.kernel.proof.normal import words
from claims.kernel.proof.normal.formulas import Junction, Literal, Proposition
from claims.kernel.proof.normal.polynomial import NOUGHT, POSITIVE, Polynomial
from claims.prove.find.given import ends
from claims.prove.find.theory import Theory
from claims.prove.rules.loops import vectorised
from claims.syntax.certificates import spelled

MAX_REWRITES = 60
_ZERO = number(0)
_DATA = ("theta_star", "eps", "Y")
_REWRITTEN = (*NORMS, "dot", "at", "sum over", "max over", "min over")


def hole(term: Expr) -> Expr:
    """A name to stand in the place of this term."""
    return name("_" + spelled(term.sort), term.sort)


def zero_vectors(theory: Theory, loop: Expr) -> Iterator[tuple[Expr, Expr, Expr | None]]:
    """If a statement about every index says that u is zero on T, or everywhere: u[T], u and T."""
    if loop.op != "all" or not loop.index.is_index:
        return
    index = name("_", loop.index.sort)
    body = theory.normal.formula(loop.body_at(index))
    for part in body.parts if isinstance(body, Junction) and body.op == "or" else [body]:
        if not isinstance(part, Literal) or part.signs != NOUGHT:
            continue
        vector = vectorised(part.polynomial.term(), index)
        if vector and part is body:
            yield vector, vector, None
        elif vector:
            for kept in theory.at_hand.sets_of(vector.length):
                same = binder("all", index.label, kept, logic("==", call("at", vector, index), _ZERO))
                if theory.normal.formula(same) == Proposition(loop, True):
                    yield restrict(vector, kept), vector, kept


def _about_every_index(theory: Theory, loop: Expr, age: int) -> None:
    found = list(zero_vectors(theory, loop))
    for _, vector, kept in found:
        if kept:
            theory.use("only zero has norm zero/on a set", {"u": vector, "T": kept}, age)
        else:
            theory.use("only zero has norm zero/vector", {"u": vector}, age)
    for inner, outer in permutations(theory.at_hand.sets_of(loop.index.length), 2):
        inclusion = binder("all", "_", inner, logic("in", index_over(inner, "_"), outer))
        if theory.normal.formula(inclusion) == Proposition(loop, True) and (theory.level >= 2 or not found):
            theory.use("inclusion", {"T": inner, "U": outer}, age + 1)


def _zero_matrices(theory: Theory) -> Iterator[Expr]:
    for term in list(theory.at_hand.written):
        if term.op == "all" and term.body.op == "all" and (test := [*conjuncts(term.body.body)][-1]).op == "==":
            sides = [x.args[0].args[0] for x in test.args if x.op == "at" and x.args[0].op == "column"]
            if sides and all(x.is_matrix and not x.names & {term.label, term.body.label} for x in sides):
                yield sides[0] - sides[1] if len(sides) == 2 else sides[0]


def _about_norms(theory: Theory, vector: Expr, norms: list[Expr]) -> None:
    """Whether these norms of one vector are zero together may matter, and whether the vector is."""
    at_hand, level = theory.at_hand, theory.level
    values = [theory.normal.number(norm) for norm in norms]
    if any(Literal(value, POSITIVE) in theory.givens for value in values) and level < 3:
        return
    asked = any(isinstance(end, Literal) and end.polynomial in values for end in ends(theory.denial))
    may_be_zero = any(at_hand.ends.get(Literal(value, NOUGHT)) == 0 for value in values)
    central = sum(at_hand.terms[norm.op][norm] == 0 for norm in norms)
    if not (asked or may_be_zero or (central and level >= 3) or (central > 1 and level >= 2)):
        return
    if len(norms) > 1 or (may_be_zero and level) or level >= 3:
        for norm in norms:
            theory.use(f"only zero has norm zero/{norm.op}", {"u": vector})
    if asked and level >= 2 and vector.ops & {"on", "sign", "abs", "*"} and "pinv" not in vector.ops:
        theory.use("only zero has norm zero/vector", {"u": vector}, 0)
    if may_be_zero and not asked:
        theory.equations[vector] = True
    elif may_be_zero or level >= 3:
        theory.equations.setdefault(vector, may_be_zero or level > 3)


def _empty_sets(theory: Theory) -> None:
    at_hand = theory.at_hand
    for kept in list(at_hand.sets.values()):
        empty = theory.normal.formula(logic("==", call("len", kept), _ZERO))
        if isinstance(empty, Literal) and at_hand.ends.get(empty) == 0 and "len" in empty.polynomial.term().ops:
            for vector in at_hand.vectors(kept.length):
                theory.use("an empty set holds nothing", {"u": vector, "T": kept})
                theory.equations[restrict(vector, kept)] = True


def recognise(theory: Theory) -> None:
    """Tie every way to say that a vector is zero to its Euclidean norm."""
    at_hand = theory.at_hand
    for proposition in at_hand.propositions("all", theory.level + 1):
        if theory.first_time("equation", proposition.term, len(at_hand.sets), theory.level >= 2):
            _about_every_index(theory, proposition.term, at_hand.ends[proposition])
    for matrix in _zero_matrices(theory):
        if theory.first_time("zero matrix", matrix, theory.level):
            for vector in at_hand.vectors(matrix.width):
                theory.use("the zero matrix", {"M": matrix, "u": vector})
                theory.equations[matrix @ vector] = True
    by_vector: dict[Expr, list[Expr]] = {}
    for norm in at_hand.of(*NORMS):
        by_vector.setdefault(norm.args[0], []).append(norm)
    for vector, norms in by_vector.items():
        _about_norms(theory, vector, norms)
    _empty_sets(theory)


def _partners(theory: Theory, size: Size) -> list[Expr]:
    """Vectors to take the inner product with: those at hand, and their images under the named matrices."""
    at_hand = theory.at_hand

    def candidates(size: Size) -> list[Expr]:
        data = [x for x in (Y, EPS) if x.length == size and any(x.label in each.names for each in at_hand.of("dot"))]
        return [*at_hand.vectors(size), *map(unit, at_hand.places(size)), *data]

    maps = [each for matrix in theory.matrices for each in (matrix, matrix.T) if each.length == size]
    return candidates(size) + [matrix @ vector for matrix in maps for vector in candidates(matrix.width)]


def _leading(linear: words.Linear) -> words.Word | None:
    """The word to rewrite: an unknown vector that stands in no other, then one with an inverse, or a long one."""

    def rank(word: words.Word) -> tuple[bool, bool, bool, int, object]:
        base = word[-1].term
        inverts = any(factor.term.op == "pinv" for factor in word)
        unknown = base.op == "name" and base.label not in _DATA
        alone = len(word) == 1 and not any(
            base.label in x.term.names for other in linear if other != word for x in other
        )
        return unknown and alone, inverts, unknown, len(word), words.word_order(word)

    def is_unit(coefficient: Polynomial) -> bool:
        return len(coefficient.terms) == 1 and 0 not in coefficient.signs()

    return max((word for word, coefficient in linear.items() if is_unit(coefficient)), key=rank, default=None)


def _rewrite(theory: Theory, vector: Expr, term: Expr) -> None:
    """Where the vector is zero, its leading word may be replaced in the term by the rest."""
    linear = theory.normal.linear(vector)
    if (word := _leading(linear)) is None:
        return
    old = words.word_term(word, vector.sort)
    moved = term.replace({old: old + (hole(vector) - vector) / linear[word].term()})
    if moved is not term:
        terms = {"a": moved, "x": hole(vector), "u": vector, "v": _ZERO * vector}
        theory.use("equals for equals", terms, theory.at_hand.terms[term.op][term])


def _images(theory: Theory, vector: Expr) -> None:
    """A vector of the claim may be a matrix times this one."""
    linear = theory.normal.linear(vector)
    if (lead := _leading(linear)) is None:
        return
    for norm in theory.at_hand.of("norm2", age=0):
        whole = norm.args[0]
        for word in theory.normal.linear(whole):
            if len(word) > len(lead) and word[-len(lead) :] == lead:
                matrix = words.word_term(
                    word[: -len(lead)] + (lead[:1] if lead[0].sets else ()), identity(whole.length).sort
                )
                if theory.at_hand.direction(matrix @ vector) == theory.at_hand.direction(whole):
                    theory.use("a matrix takes zero to zero", {"M": matrix, "u": vector})


def _other_equalities(theory: Theory) -> None:
    """Equal indices, and a number that a hypothesis gives a value, inside atoms that hide them."""
    pairs = [end.term.args for end in theory.at_hand.propositions("==") if end.holds]
    for given in theory.givens.values():
        if given.fact == HYPOTHESIS and given.says.op == "==":
            pairs += [pair for pair in permutations(given.says.args) if pair[0].op == "name"]
    for old, new in pairs:
        for atom, age in list(theory.at_hand.ages.items()):
            if atom.term is not old and old.label in atom.term.names and age <= 1:
                moved = atom.term.replace({old: hole(old)})
                theory.use("equals for equals", {"a": moved, "x": hole(old), "u": old, "v": new}, age)


def consequences(theory: Theory) -> None:
    if not theory.level:
        return
    at_hand, budget = theory.at_hand, len(theory.givens) + MAX_REWRITES * theory.level
    rewriting = [vector for vector, rewrites in theory.equations.items() if rewrites]
    for vector in rewriting:
        _images(theory, vector)
    for _ in range(min(theory.level + 1, 3)):
        for term in [atom.term for atom, age in at_hand.ages.items() if age <= theory.level + 1]:
            for vector in rewriting if term.op in _REWRITTEN else ():
                is_own_norm = term.op == "norm2" and at_hand.direction(term.args[0]) == at_hand.direction(vector)
                if len(theory.givens) < budget and not is_own_norm:
                    _rewrite(theory, vector, term)
    for vector in list(theory.equations):
        for other in _partners(theory, vector.length):
            products = theory.normal.number(call("dot", vector, other)).atoms()
            new = sum(atom not in at_hand.ages and 0 in atom.signs for atom in products)
            if products and new <= (theory.level - 1) * len(products) // 4:
                theory.use("zero is orthogonal to everything", {"u": vector, "v": other})
    if theory.level >= 2:
        _other_equalities(theory)
