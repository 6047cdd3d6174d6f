"""Vectors and matrices in normal form: sums of words, such as X.T X Delta, with polynomials as coefficients.

A set stands for the diagonal matrix that keeps its coordinates, so the complement of T is I - T.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache, reduce
from operator import and_
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from claims.kernel.blocks import columns, identity, transposed
from claims.kernel.proof.polynomial import (
    MAX_TERMS,
    ONE,
    ZERO,
    Order,
    Polynomial,
    TooLarge,
    factored,
    order,
    within_limit,
)
from claims.kernel.proof.scalars import inverse
from claims.kernel.terms import VECTORS, Expr, Kind, S, name, number, restrict


class Factor(NamedTuple):
    term: Expr
    flipped: Expr  # its transpose. A vector is its own
    sets: frozenset[Expr] = frozenset()  # if any: it keeps the coordinates that lie in all of these
    root: Word = ()  # if any: it is pinv(W.T @ W) for this word W


Word: TypeAlias = tuple[Factor, ...]  # a vector's ends in a vector; the empty word is the identity
Linear: TypeAlias = Mapping[Word, Polynomial]
IDENTITY: Linear = MappingProxyType({(): ONE})
THETA_STAR = name("theta_star", "d")


def letter(term: Expr) -> Linear:
    return {(Factor(term, term if term.kind in VECTORS else term.T),): ONE}


def unit(index: Expr) -> Expr:
    """The vector that is 1 at the index and 0 elsewhere."""
    size: Kind = "d" if index.kind == "column" else "n"
    return Expr("column", size, (identity(size), index))


def keeping(sets: frozenset[Expr]) -> Factor:
    term = columns(identity("d"), reduce(and_, sorted(sets, key=order)))
    return Factor(term, term, sets)


def word_order(word: Word) -> tuple[Order, ...]:
    return tuple(order(factor.term) for factor in reversed(word))


def flipped(word: Word) -> Word:
    return tuple(factor._replace(term=factor.flipped, flipped=factor.term) for factor in reversed(word))


def _merged(word: Word) -> Word:
    merged: list[Factor] = []
    for factor in word:
        merged.append(
            keeping(merged.pop().sets | factor.sets) if merged and merged[-1].sets and factor.sets else factor
        )
    return tuple(merged)


def _with_its_set(gram_inverse: Factor) -> Word:
    kept = gram_inverse.root[-1:] if gram_inverse.root[-1].sets else ()
    return (*kept, gram_inverse, *kept)


@lru_cache(maxsize=1 << 14)
def simplified(word: Word) -> Word:
    """With G = W.T W and H = pinv(G), by Moore and Penrose: W H G = W, H G W.T = W.T, H H G = H and G H = H G."""
    word = _merged(word)
    for factor in word:
        if not factor.root:
            continue
        W, H, G = factor.root, _with_its_set(factor), flipped(factor.root) + factor.root
        for old, new in ((W + H + G, W), (H + G + flipped(W), flipped(W)), (H + H + G, H), (G + H, H + G)):
            old = _merged(old)
            for start in range(len(word) - len(old) + 1):
                if word[start : start + len(old)] == old:
                    return simplified(word[:start] + new + word[start + len(old) :])
    return word


def root_of(word: Word) -> Word | None:
    """The word W such that this one is W.T W, if its form shows one."""
    if word != flipped(word) or (len(word) % 2 and not word[len(word) // 2].sets):
        return None
    return word[len(word) // 2 :]


def summed(terms: Iterable[tuple[Word, Polynomial]]) -> Linear:
    total: dict[Word, Polynomial] = {}
    for word, coefficient in terms:
        total[word] = total.get(word, ZERO) + coefficient
    return {word: coefficient for word, coefficient in total.items() if coefficient}


def plus(first: Linear, second: Linear) -> Linear:
    return summed([*first.items(), *second.items()])


def scaled(linear: Linear, factor: Polynomial) -> Linear:
    return summed((word, coefficient * factor) for word, coefficient in linear.items())


def minus(first: Linear, second: Linear) -> Linear:
    return plus(first, scaled(second, -ONE))


def times(left: Linear, right: Linear) -> Linear:
    if len(left) * len(right) > MAX_TERMS:
        raise TooLarge
    return summed((simplified(a + b), p * q) for a, p in left.items() for b, q in right.items())


def transpose(linear: Linear) -> Linear:
    return summed((simplified(flipped(word)), coefficient) for word, coefficient in linear.items())


def entrywise(first: Word, second: Word, kind: Kind) -> Word:
    """The product of two vectors, coordinate by coordinate."""
    kept: Word = ()
    factors = []
    for word in (first, second):
        own = word[:1] if word[0].sets else ()
        kept += own
        factors.append(word[len(own) :])
    others = [word for word in factors if word[0].term.op != "ones"]
    if len(others) < 2:
        return simplified(kept + (others or factors)[0])
    product = Expr("*", kind, tuple(sorted((word_term(word, kind) for word in others), key=order)))
    return simplified(kept + next(iter(letter(product))))


def scale_of(linear: Linear) -> tuple[Polynomial, Linear]:
    """A number and a rest whose product is `linear`, which is not zero. Multiples of one thing share the rest."""
    words = sorted(linear, key=word_order)
    first = linear[words[0]]
    monomial, size = first.ordered()[0]
    ratios = [linear[word].terms.get(monomial, size) / size for word in words]
    if all(linear[word] == first.scaled(ratio) for word, ratio in zip(words, ratios, strict=True)):
        common, rests = factored([Polynomial.constant(ratio) for ratio in ratios])
        common *= first
    else:
        common, rests = factored([linear[word] for word in words])
    return common, dict(zip(words, rests, strict=True))


def kept_rows(linear: Linear) -> tuple[Word, Linear]:
    """The set that stands first in every word, if there is one, and what it multiplies."""
    firsts = {word[:1] for word in linear}
    if len(firsts) != 1 or not (first := firsts.pop()) or not first[0].sets:
        return (), linear
    return first, {word[1:]: coefficient for word, coefficient in linear.items()}


def pseudoinverse(matrix: Linear, kind: Kind) -> Linear:
    if not matrix:
        return {}
    scale, rest = scale_of(matrix)
    if len(rest) > 1:
        own, other = word_sum(rest, kind), word_sum(transpose(rest), _transposed_kind(kind))
        factor = Factor(Expr("pinv", other.kind, (own,)), Expr("pinv", kind, (other,)))
        return {(*kept_rows(transpose(rest))[0], factor, *kept_rows(rest)[0]): inverse(scale)}
    (word,) = rest
    if all(factor.sets for factor in word):
        return {word: inverse(scale)}
    root = root_of(word) or word
    gram = word_term(_merged(flipped(root) + root), kind)
    term = Expr("pinv", gram.kind, (gram,))
    after = () if root_of(word) else flipped(word)  # pinv(W) is pinv(W.T W) W.T
    return {simplified(_with_its_set(Factor(term, term, root=root)) + after): inverse(scale)}


def _transposed_kind(kind: Kind) -> Kind:
    return _any_matrix(kind).T.kind


def word_term(word: Word, kind: Kind) -> Expr:
    """An expression with this value. The kind matters only to the identity."""
    if not word:
        return identity(kind[0])
    if word[-1].term.kind not in VECTORS:
        if word[0].sets and len(word) > 1:
            word = (Factor(columns(word[1].flipped, word[0].term.args[1]).T, word[1].term), *word[2:])
        return reduce(lambda M, F: columns(M, F.term.args[1]) if F.sets else M @ F.term, word[1:], word[0].term)
    vector = word[-1].term
    for factor in reversed(word[:-1]):
        if factor.sets:
            sets = factor.sets - {S} if vector is THETA_STAR else factor.sets
            vector = restrict(vector, keeping(sets).term.args[1]) if sets else vector
        elif vector.op == "column" and vector.args[0].op == "identity":
            vector = Expr("column", (factor.term @ vector).kind, (factor.term, vector.args[1]))
        else:
            vector = factor.term @ vector
    return vector


def word_sum(linear: Linear, kind: Kind) -> Expr:
    """An expression of this kind with this value."""
    if not linear:
        return number(0) * (Expr("ones", kind) if kind in VECTORS else _any_matrix(kind))
    total: Expr | None = None
    for word in sorted(linear, key=lambda word: (linear[word].ordered()[0][1] < 0, word_order(word))):
        negative = linear[word].ordered()[0][1] < 0
        size, term = -linear[word] if negative else linear[word], word_term(word, kind)
        term = term if size == ONE else size.term() * term
        total = (-term if negative else term) if total is None else total - term if negative else total + term
    assert total is not None
    return within_limit(total)


def _any_matrix(kind: Kind) -> Expr:
    design = name("X", "nd")
    return identity(kind[0]) if kind[0] == kind[1] else design if kind == "nd" else transposed(design)
