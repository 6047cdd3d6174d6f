"""The normal form of the numbers that measure vectors and matrices: norms, inner products, traces, eigenvalues."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from claims.kernel.blocks import identity
from claims.kernel.proof import scalars, words
from claims.kernel.proof.polynomial import ANY, NONNEGATIVE, ONE, POSITIVE, ZERO, Polynomial
from claims.kernel.proof.words import THETA_STAR, Linear, Word, word_order, word_sum, word_term
from claims.kernel.terms import Expr, Kind, S, call, name, restrict

if TYPE_CHECKING:
    from claims.kernel.proof.normal import Normaliser


def _is_unit(term: Expr) -> bool:
    return term.op == "column" and term.args[0].op == "identity"


def size(normal: Normaliser, op: str, linear: Linear, kind: Kind) -> Polynomial:
    """A norm or a rank. A common factor moves out."""
    if not linear:
        return ZERO
    scale, rest = words.scale_of(linear)
    scale = scalars.absolute(scalars.sign(scale) if op in ("norm0", "rank") else scale)
    if _is_unit(word_sum(rest, kind)):
        return scale
    if op == "norm2" and len(rest) == 1 and (square := inner(normal, rest, rest)).signs() <= NONNEGATIVE:
        return scale * scalars.power(square, Fraction(1, 2))
    if op == "rank" and len(rest) == 1:
        (word,) = rest
        if all(factor.sets for factor in word):
            return scale * trace(normal, rest, kind)
        word = words.root_of(word) or word
        rest = {max(word, words.flipped(word), key=lambda each: word_order(each[::-1])): ONE}
    return scale * Polynomial.of(call(op, word_sum(rest, kind)), NONNEGATIVE)


def inner(normal: Normaliser, left: Linear, right: Linear) -> Polynomial:
    return Polynomial.sum(c * _entry(normal, word) for word, c in words.times(words.transpose(left), right).items())


def _entry(normal: Normaliser, word: Word) -> Polynomial:
    """The value of a word that begins and ends with a vector."""
    both = (word, words.simplified(words.flipped(word)))
    word = min(both, key=lambda each: (not _is_unit(each[0].term), word_order(each)))
    first, last, middle = word[0].term, word[-1].term, word[1:-1]
    diagonal = all(factor.sets for factor in middle)
    if diagonal and first.op == last.op == "ones":
        return trace(normal, {middle: ONE}, identity(first.kind).kind)
    other = first if last.op == "ones" else last
    if diagonal and "ones" in (first.op, last.op) and other.op in ("abs", "*"):  # sum(abs(u)) or sum(u * v)
        head = restrict(other.args[0], middle[0].term.args[1]) if middle else other.args[0]
        return normal.number(call("norm1" if other.op == "abs" else "dot", head, *other.args[1:]))
    if _is_unit(first) and not middle and (last is first or last.op == "ones"):
        return ONE
    if _is_unit(first) and diagonal and last.op in ("abs", "sign", "*"):  # abs(u)[i] is abs(u[i])
        inside = (restrict(arg, middle[0].term.args[1]) if middle else arg for arg in last.args)
        return normal.number(call(last.op, *(call("at", arg, first.args[1]) for arg in inside)))
    if root := words.root_of(word):
        return Polynomial.of(call("norm2", word_term(root, last.kind)), NONNEGATIVE).power(2)
    vector = word_term(word[1:], first.kind)
    return Polynomial.of(call("at", vector, first.args[1]) if _is_unit(first) else call("dot", first, vector))


def trace(normal: Normaliser, matrix: Linear, kind: Kind) -> Polynomial:
    return Polynomial.sum(c * _trace_of(normal, word, kind) for word, c in matrix.items())


def _trace_of(normal: Normaliser, word: Word, kind: Kind) -> Polynomial:
    """A trace is the same for every rotation of a word and of its transpose. That of a set is its size."""
    if not word:
        return normal.number(name(kind[0]))
    turns = {words.simplified(each[k:] + each[:k]) for each in (word, words.flipped(word)) for k in range(len(word))}
    best = min(turns, key=lambda each: (len(each), word_order(each)))
    if len(best) < len(word):
        return _trace_of(normal, best, kind)
    if len(best) > 1 or not best[0].sets:
        return Polynomial.of(call("trace", word_term(best, kind)), NONNEGATIVE if words.root_of(best) else ANY)
    kept = best[0].term.args[1]
    if kept is S or kept.op == "supp":
        return normal.number(call("norm0", THETA_STAR if kept is S else kept.args[0]))
    return Polynomial.of(call("len", kept), NONNEGATIVE)


def eigenvalue(normal: Normaliser, term: Expr) -> Polynomial:
    matrix = normal.block(*term.args)
    scale, rest = words.scale_of(matrix) if matrix else (ONE, matrix)
    if scale.signs() != POSITIVE:
        scale, rest = ONE, matrix
    gram = all(words.root_of(word) is not None and c.signs() <= NONNEGATIVE for word, c in rest.items())
    atom = call(term.op, word_sum(rest, term.args[0].kind), *map(normal.set, term.args[1:]))
    return scale * Polynomial.of(atom, NONNEGATIVE if gram else ANY)
