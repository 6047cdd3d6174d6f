"""Statements about all indices, vectors or sets: which witnesses to choose, and what to put in for the name."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from claims.core.coordinates import unit
from claims.core.terms import Expr, call, number, restrict
from claims.kernel.proof.checker import HYPOTHESIS
from claims.kernel.proof.normal import words
from claims.kernel.proof.normal.formulas import Proposition
from claims.prove.find.given import STEP, ends
from claims.prove.find.term_index import closed_terms
from claims.prove.find.theory import SPENT, UNLIMITED, Theory
from claims.prove.rules.loops import may_choose

MAX_MATCHES = 12


def _doubted(theory: Theory) -> set[Expr]:
    """The statements whose failure would matter. That a loop is the premise of its own instances does not count."""
    found = {end.term for end in ends(theory.denial) if isinstance(end, Proposition) and not end.holds}
    for given in theory.givens.values():
        own = dict(given.terms)["A"] if given.fact == "for all" else None
        found |= {x.term for x in ends(given.formula) if isinstance(x, Proposition) and not x.holds} - {own}
    return {loop for loop in found if Proposition(loop, True) not in theory.givens}


def witnesses(theory: Theory) -> None:
    at_hand = theory.at_hand
    doubted = _doubted(theory) if at_hand.propositions("all") else set()
    for proposition in at_hand.propositions("all"):
        loop, age = proposition.term, at_hand.ends[proposition]
        if not proposition.holds and loop in doubted and may_choose(theory, age) and theory.first_time(loop):
            chosen = theory.choose("choice of an index", {"A": loop}, age)
            if not chosen.is_index:
                at_hand.read(loop.body_at(chosen))


def _assumed(theory: Theory) -> list[Expr]:
    return [proposition.term for proposition in theory.at_hand.propositions("all") if proposition.holds]


def _put_in(theory: Theory, loop: Expr, members: Iterable[Expr], age: int = 0, brings: int = UNLIMITED) -> None:
    """An instance may put new vectors in focus. They are not put in again, or there would be no end to it."""
    at_hand = theory.at_hand
    own, known = at_hand.ends[Proposition(loop, True)], len(at_hand.focus)
    witness = theory.context.witnesses.get(("choice of an index", (("A", loop),)))
    brings = brings if own <= theory.limits.age + 1 else 0
    for member in list(members):
        if member is not witness:
            theory.use("for all", {"A": loop, "i": member}, max(own, age, at_hand.indices.get(member, 0)), brings)
    if not loop.index.is_index:
        at_hand.by_instances.update(list(at_hand.focus.values())[known:])


def _named(theory: Theory, loop: Expr) -> list[Expr]:
    """The vectors with a name that the loop might range over."""
    return [x for x in theory.at_hand.written if x.op == "name" and x.is_vector and x.length == loop.index.length]


def instances(theory: Theory, at_any_vector: bool = False) -> None:
    """At the indices and sets at hand, and at the claim's own vectors. Any other must bring in no new atom."""
    at_hand = theory.at_hand
    for loop in _assumed(theory):
        bound = loop.index
        if bound.is_index:
            _put_in(theory, loop, at_hand.places(bound.length, theory.limits.age + 1))
        elif bound.is_set:
            _put_in(theory, loop, at_hand.sets_of(bound.length))
        else:
            written = [term for term in at_hand.written if term.sort is bound.sort]
            claimed = {*closed_terms(theory.target), *theory.context.witnesses.values()}
            _put_in(theory, loop, (x for x in written if x in claimed or "apply" in loop.ops))
            in_focus = (x for x in at_hand.vectors(bound.length) if x not in at_hand.by_instances)
            _put_in(theory, loop, [*written, *in_focus], brings=UNLIMITED if at_any_vector else 0)


def _solutions(theory: Theory, pattern: Expr, unknown: Expr, target: Expr) -> Iterator[Expr]:
    """The value of the unknown at which the pattern is the target, if that takes only a shift and a scaling."""
    (word,) = theory.normal.linear(unknown)
    weight = theory.normal.linear(pattern).get(word)
    if weight and len(weight.terms) == 1 and 0 not in weight.signs():
        value = words.word_sum(theory.normal.linear(unknown + (target - pattern) / weight.term()), unknown.sort)
        if unknown.label not in value.names:
            yield value


def matches(theory: Theory) -> None:
    """E-matching: at the vectors that turn an application of an unknown function into one that is at hand."""
    applied = theory.at_hand.of("apply", age=0)[:MAX_MATCHES]
    for loop in _assumed(theory) if applied else ():
        patterns = [x for x in loop.body.walk(("all", "any")) if x.op == "apply"] if loop.index.is_vector else []
        for pattern in patterns:
            for term in (x for x in applied if x.args[0] is pattern.args[0]):
                for own, target in zip(pattern.args[1:], term.args[1:], strict=False):
                    if own.sort is target.sort is loop.index.sort and own.names <= loop.names | {loop.label}:
                        _put_in(theory, loop, _solutions(theory, own, loop.index, target), 1)


def _over_vectors(theory: Theory) -> list[Expr]:
    """The hypotheses and steps about all vectors, unless they hold another such loop."""
    loops = (x for x in _assumed(theory) if x.index.is_vector and "every" not in x.body.ops)
    stated = {end for x in theory.givens.values() if x.fact in (HYPOTHESIS, STEP) for end in ends(x.formula)}
    return [loop for loop in loops if Proposition(loop, True) in stated]


def at_sums(theory: Theory) -> None:
    """Polarisation: at the sum and the difference of two vectors."""
    for loop in _over_vectors(theory):
        for u, v in combinations(_named(theory, loop), 2):
            _put_in(theory, loop, (u + v, u - v), SPENT)
            for other in (v, -v) if "norm0" in loop.ops else ():
                theory.use("triangle inequality/norm0", {"u": u, "v": other}, SPENT)


def at_test_vectors(theory: Theory) -> None:
    """At zero, and where the inner product with a vector attains a dual norm."""
    at_hand = theory.at_hand
    for loop in _over_vectors(theory):
        named = _named(theory, loop)
        members = [number(0) * x for x in named[:1]] + [-x for x in named]
        members += [x for index in at_hand.places(loop.index.length, 0) for x in (unit(index), -unit(index))]
        members += [call("sign", x) for x in named if "norminf" in loop.ops]
        members += [restrict(x, kept) for x in named for kept in at_hand.sets_of(x.length) if "norm0" in loop.ops]
        _put_in(theory, loop, members, 1)


def at_supports(theory: Theory, of_differences: bool = False) -> None:
    """A statement about all small sets is meant for the supports of the vectors that are known to be sparse."""
    at_hand = theory.at_hand
    for loop in _assumed(theory):
        counted = [x.args[0] for x in at_hand.of("norm0", age=0) if x.args[0].length == loop.index.length]
        sparse = [x for x in counted if x.op == "name"] if loop.index.is_set else []
        for vector in [u - v for u, v in combinations(sparse, 2)] if of_differences else sparse:
            at_hand.attend(vector)
            at_hand.attend_set(call("supp", vector))
            theory.use("definition of the support", {"u": vector}, 0)
