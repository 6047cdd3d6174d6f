"""The members of a family written out in full, by Kronecker products and with none of the kernel's laws."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from claims.core.model import EPS, THETA_STAR, X
from claims.core.sorts import Matrices, Partitions, Sets, Vectors
from claims.kernel.families.family import K
from claims.kernel.numbers import bounds

ROOT, MEMBER = 2, 4  # the member 4 has rational square roots


def value(factor):
    assert {symbol for symbol, _ in factor.powers} <= {K} and (2 * factor.power_of(K)).denominator == 1
    return Fraction(ROOT) ** int(2 * factor.power_of(K))


def spread(entries, sizes, shape, k=MEMBER):
    array = np.vectorize(Fraction, otypes=[object])(np.array(entries, dtype=object))
    copies = [k ** shape.copies(size) for size in sizes]
    pattern = np.ones(copies, dtype=int)
    if len(sizes) == 2 and shape.blocks and min(copies) > 1:
        pattern = np.kron(np.eye(k, dtype=int), np.ones([count // k for count in copies], dtype=int))
    live = np.kron(pattern.astype(object), array)
    whole = np.zeros(
        [length * k ** shape.length(size) for length, size in zip(array.shape, sizes, strict=True)], object
    )
    whole[tuple(map(slice, live.shape))] = live
    return whole


def member(statement, data, lengths, family, k=MEMBER):
    """As an instance file holds it. `lengths` are the first member's sizes."""
    sorts = {term.label: term.sort for term in (X, THETA_STAR, EPS)} | dict(statement.declared)
    sorts |= dict.fromkeys(("theta_hat", "theta_alt"), THETA_STAR.sort)
    factors = {term.label: value(factor) for term, factor in family.factors.items()}
    found = {}
    for label, given in data.items():
        sort, factor = sorts.get(label), factors.get(label, 1)
        if isinstance(sort, Sets):
            marks = [int(place in given) for place in range(lengths[sort.sizes[0]])]
            found[label] = np.flatnonzero(spread(marks, sort.sizes, family.shape, k)).tolist()
        elif isinstance(sort, Partitions):
            (size, count), shape = sort.sizes, family.shape
            marks = [[int(place in group) for place in range(lengths[size])] for group in given]
            rows = spread(marks, (count, size), replace(shape, blocks=True), k)
            found[label] = [np.flatnonzero(row).tolist() for row in rows]
        elif isinstance(sort, Vectors | Matrices):
            found[label] = (spread(given, sort.sizes, family.shape, k) * factor).astype(str).tolist()
        elif label in lengths:
            found[label] = lengths[label] * k ** family.shape.length(label)
        elif label not in ("certificates", "multipliers"):
            found[label] = given if label == "j" or isinstance(given, list) else str(Fraction(given) * factor)
    return found


def overlap(x, y):
    (a, b), (c, d) = bounds(x), bounds(y)
    return a <= d and c <= b
