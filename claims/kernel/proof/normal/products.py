"""outer(u, v) and diag(v) in normal form. Each is linear in its vectors, and is worked out when it meets a vector."""

from claims.core.terms import Expr, call, ones
from claims.kernel.proof.normal import words
from claims.kernel.proof.normal.forms import Forms
from claims.kernel.proof.normal.polynomial import ONE, Polynomial
from claims.kernel.proof.normal.words import Factor, Linear, Word, word_term

OF_VECTORS = ("outer", "diag")


def outer(normal: Forms, term: Expr) -> Linear:
    left, right = ([(word_term(word, arg.sort), c) for word, c in normal.linear(arg).items()] for arg in term.args)
    return words.summed(((Factor(call("outer", u, v), call("outer", v, u)),), a * b) for u, a in left for v, b in right)


def diagonal(normal: Forms, term: Expr) -> Linear:
    """A set in front of the vector is a diagonal matrix too, and that of a vector of ones is the identity."""
    found = []
    for word, coefficient in normal.linear(term.args[0]).items():
        kept = word[:1] if word[0].sets else ()
        matrix = call("diag", word_term(word[len(kept) :], term.args[0].sort))
        found.append((kept if matrix.args[0].op == "ones" else (*kept, Factor(matrix, matrix)), coefficient))
    return words.summed(found)


def worked_out(normal: Forms, vector: Linear) -> Linear:
    """The same vector, with neither kind of matrix as a factor."""
    parts = ((_applied(normal, word), coefficient) for word, coefficient in vector.items())
    return words.summed((word, c * coefficient) for part, coefficient in parts for word, c in part.items())


def _applied(normal: Forms, word: Word) -> Linear:
    place = _place(word)
    if place is None:
        return {word: ONE}
    matrix, after = word[place].term, word_term(word[place + 1 :], word[-1].term.sort)
    image = matrix.args[0] * (after if matrix.op == "diag" else call("dot", matrix.args[1], after))
    return worked_out(normal, words.times({word[:place]: ONE}, normal.linear(image)))


def _place(word: Word) -> int | None:
    return next((place for place, factor in enumerate(word) if factor.term.op in OF_VECTORS), None)


def trace(normal: Forms, word: Word) -> Polynomial | None:
    """The trace of a word that holds an outer product, or is diagonal. None for any other."""
    for place, factor in enumerate(word):
        if factor.term.op == "outer":
            (u, v), rest = factor.term.args, word[place + 1 :] + word[:place]
            return normal.number(call("dot", v, word_term(rest, factor.flipped.sort) @ u))
    if _place(word) is None or not all(factor.sets or factor.term.op == "diag" for factor in word):
        return None
    every = ones(word[0].term.length)
    return normal.number(call("dot", every, word_term(word, word[0].term.sort) @ every))
