"""Numbers from bytes. A draw costs Hypothesis far more than a table lookup, so a whole array is one draw."""

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import islice
from operator import mul
from statistics import NormalDist
from typing import TypeAlias, TypeVar

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

Vector: TypeAlias = tuple[Fraction, ...]
Matrix: TypeAlias = tuple[Vector, ...]
Bytes: TypeAlias = Iterator[int]
T = TypeVar("T")

ZERO, ONE = Fraction(0), Fraction(1)


def table(numbers: str) -> Vector:
    return tuple(map(Fraction, numbers.split()))


# Simplest first, because bytes shrink towards zero.
INTEGERS = table("0 1 -1 2 -2 3 -3 1")
SIGNS = table("1 -1")
SIZES = table("1 2 1/2 3 1/3 4 1/4 8")
NONZERO = tuple(size * sign for size in table("1 2 1/2 3 3/2 4 1/4 8") for sign in SIGNS)
BOUNDED = table("0 1 -1 1/2 -1/2 1/4 -1/4 3/4 -3/4")
GAUSSIAN = tuple(sorted((Fraction(round(8 * NormalDist().inv_cdf((k + 0.5) / 256)), 8) for k in range(256)), key=abs))


def pick(source: Bytes, options: Sequence[T]) -> T:
    return options[next(source) % len(options)]


def take(source: Bytes, options: Vector, count: int) -> Vector:
    size = len(options)
    return tuple([options[byte % size] for byte in islice(source, count)])


def dot(u: Sequence[Fraction], v: Sequence[Fraction]) -> Fraction:
    # One common denominator is several times quicker than adding Fractions one by one.
    top, bottom = 0, 1
    for a, b in zip(u, v, strict=True):
        if (product := a.numerator * b.numerator) != 0:
            denominator = a.denominator * b.denominator
            if denominator == bottom:
                top += product
            else:
                top, bottom = top * denominator + product * bottom, bottom * denominator
    return Fraction(top, bottom)


def scale(factor: Fraction, v: Sequence[Fraction]) -> Vector:
    return tuple(v) if factor == 1 else tuple(map(mul, v, [factor] * len(v)))


@cache
def blocks(size: int) -> st.SearchStrategy[bytes]:
    return st.binary(min_size=size, max_size=size)


def kinds(argument: str, chosen: str | Collection[str] | None, known: Collection[str]) -> tuple[str, ...]:
    names = tuple(known if chosen is None else [chosen] if isinstance(chosen, str) else chosen)
    if not names or not set(names) <= set(known):
        raise InvalidArgument(f"{argument}={chosen!r} must be one or more of: {', '.join(known)}")
    return names


def require_size(argument: str, value: int, least: int = 1, most: int = 40) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise InvalidArgument(f"{argument}={value!r} must be an integer from {least} to {most}")


def rationals(size: int) -> st.SearchStrategy[Vector]:
    """Tuples of small rationals of either sign, zero included."""
    require_size("size", size, least=0, most=4000)
    return blocks(size).map(lambda block: take(iter(block), (ZERO, *NONZERO), size))
