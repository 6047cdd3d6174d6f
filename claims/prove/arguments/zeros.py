"""Linear algebra with vectors that are known to be zero: each rewrites its leading word into its other words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from claims.core.blocks import columns
from claims.core.sorts import Matrices
from claims.core.terms import Expr, call, identity, name, restrict
from claims.kernel.proof.normal import words
from claims.kernel.proof.normal.formulas import Proposition
from claims.kernel.proof.normal.words import Word
from claims.prove.arguments.plan import Plan, by, is_zero
from claims.prove.find.given import Reason, ends
from claims.prove.rules.equations import zero_vectors
from claims.prove.rules.substitution import leading

MAX_STEPS = 10


class Zero(NamedTuple):
    vector: Expr
    lead: Word
    reasons: tuple[Reason, ...]


class Reduction(NamedTuple):
    """For these reasons a vector equals the rest."""

    rest: Expr
    reasons: tuple[Reason, ...]


def known_zero(plan: Plan, vector: Expr, unknown: Expr | None = None) -> list[Zero]:
    """For a vector that an earlier step shows to be zero. It rewrites the first word of the `unknown`."""
    linear = plan.normal.linear(vector)
    own = [word for word in plan.normal.linear(unknown) if word in linear] if unknown else []
    lead = min(own, key=len) if own else leading(linear)
    return [Zero(vector, lead, (is_zero(vector),))] if lead and len(linear[lead].terms) == 1 else []


def equated_in(plan: Plan, statement: Expr) -> list[Expr]:
    """The vectors that a statement may say to be zero."""
    loops = (x.term for x in ends(plan.normal.formula(statement)) if isinstance(x, Proposition) and x.holds)
    norms = (x.args[0] for x in [statement] if x.op == "==" and x.args[1].label == "0")
    found = [vector for loop in loops for vector, _, _ in zero_vectors(plan.theory, loop)]
    return found + [norm.args[0] for norm in norms if norm.op == "norm2"]


def assumed_zeros(plan: Plan) -> list[Zero]:
    vectors = (vector for hypothesis in plan.goal.hypotheses for vector in equated_in(plan, hypothesis))
    return [zero for vector in vectors if plan.show(is_zero(vector)) for zero in known_zero(plan, vector)]


def _by_an_inverse(plan: Plan, word: Word) -> Iterator[Zero]:
    """Where the inverse of a Gram matrix meets that matrix. Full rank is left to the hypotheses and steps."""
    for place, factor in enumerate(word):
        gram = words.flipped(factor.root) + factor.root
        if not factor.root or word[place + 1 : place + 1 + len(gram)] != gram:
            continue
        vector = words.word_term(word[place + 1 + len(gram) :], word[-1].term.sort)
        matrix = words.word_term(factor.root, identity(vector.length).sort)
        if factor.root[-1].sets:
            whole, kept = words.word_term(factor.root[:-1], matrix.sort), factor.root[-1].term.args[1]
            fact = by("full rank gives an inverse/left, on a set", M=whole, T=kept, u=vector)
            zero = call("pinv", columns(whole, kept)) @ columns(whole, kept) @ vector - restrict(vector, kept)
        else:
            fact = by("full rank gives an inverse/left", M=matrix, u=vector)
            zero = call("pinv", matrix) @ matrix @ vector - vector
        yield Zero(zero, max(plan.normal.linear(zero), key=len), (fact,))


def _step(plan: Plan, vector: Expr, zeros: Sequence[Zero], cancel: bool) -> tuple[Expr, Zero] | None:
    """A matrix M and a zero z for which vector - M @ z has lost every word that ends in the leading word of z."""
    linear = plan.normal.linear(vector)
    for zero in (*zeros, *(zero for word in linear if cancel for zero in _by_an_inverse(plan, word))):
        own, size = plan.normal.linear(zero.vector), len(zero.lead)
        prefixes = {
            word[:-size]: coefficient * own[zero.lead].power(-1)
            for word, coefficient in linear.items()
            if word[-size:] == zero.lead and word in words.times({word[:-size]: coefficient}, own)
        }
        if prefixes:
            return words.word_sum(prefixes, Matrices(vector.length, zero.vector.length)), zero
    return None


def reduced(plan: Plan, vector: Expr, zeros: Sequence[Zero], cancel: bool = True) -> Reduction:
    """The reasons show that vector - rest has norm zero. With `cancel`, a Gram matrix cancels against its inverse."""
    distinct = {plan.at_hand.direction(zero.vector): zero for zero in reversed(zeros)}  # or one would undo another
    zeros, rest = [zero for zero in zeros if zero in distinct.values()], vector
    steps: list[tuple[Expr, Expr, Zero]] = []
    while len(steps) < MAX_STEPS and (step := _step(plan, rest, zeros, cancel)):
        steps.append((rest, *step))
        rest = plan.tidy(rest - step[0] @ step[1].vector)
    reasons: list[Reason] = []
    for before, matrix, zero in steps:
        reasons += [*zero.reasons, by("equals for equals/in a norm", p=before - rest, M=matrix, u=zero.vector)]
    return Reduction(rest, tuple(reasons))


def vanishes(plan: Plan, vector: Expr, zeros: Sequence[Zero], *ranks: Expr) -> bool:
    """Show that it is zero, if rewriting leaves nothing of it."""
    rest, reasons = reduced(plan, vector, zeros)
    return not plan.normal.linear(rest) and plan.show(is_zero(vector), *reasons, *ranks)


def ratio(plan: Plan, vector: Expr, other: Expr) -> Expr | None:
    """A guess at the number by which the other is multiplied in the vector, from the other's longest word."""
    first, second = plan.normal.linear(vector), plan.normal.linear(other)
    word = max(second, key=lambda word: (len(word), words.word_order(word)), default=())
    return (first[word] * second[word].power(-1)).term() if word in first and len(second[word].terms) == 1 else None


def substituted(term: Expr, old: Expr, new: Expr) -> Reason:
    """The number `term` stays the same if `new` takes the place of the equal vector `old`."""
    place = name("_equal", old.sort)
    return by("equals for equals", a=term.replace({old: place}), x=place, u=old, v=new)
