"""Numbers from choices.

A builder takes `choose`, which gives a whole number below its argument, and 0 always gives the simplest value. Builders
work in FLINT's rationals, which are several times quicker than the `Fraction`s that the public strategies give.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from fractions import Fraction
from functools import cache
from operator import mul
from statistics import NormalDist
from typing import Any, TypeAlias, TypeVar

from flint import fmpq
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

Vector: TypeAlias = tuple[Fraction, ...]
Matrix: TypeAlias = tuple[Vector, ...]
Entries: TypeAlias = tuple[fmpq, ...]
Rows: TypeAlias = Sequence[Entries]
Choose: TypeAlias = Callable[[int], int]
T = TypeVar("T")

ZERO, ONE = fmpq(0), fmpq(1)


def table(numbers: str) -> Entries:
    return tuple(map(fmpq, numbers.split()))


INTEGERS = table("0 1 -1 2 -2 3 -3 1")
SIGNS = table("1 -1")
SIZES = table("1 2 1/2 3 1/3 4 1/4 8")
NONZERO = tuple(size * sign for size in table("1 2 1/2 3 3/2 4 1/4 8") for sign in SIGNS)
BOUNDED = table("0 1 -1 1/2 -1/2 1/4 -1/4 3/4 -3/4")
GAUSSIAN = tuple(sorted((fmpq(round(8 * NormalDist().inv_cdf((k + 0.5) / 256)), 8) for k in range(256)), key=abs))


def as_fractions(value: Any) -> Any:
    """A number, or nested sequences of numbers as tuples."""
    return Fraction(int(value.p), int(value.q)) if isinstance(value, fmpq) else tuple(map(as_fractions, value))


def as_entries(value: Any) -> Any:
    """The inverse of `as_fractions`."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(map(as_entries, value))
    return fmpq(str(Fraction(value)))


def pick(choose: Choose, options: Sequence[T]) -> T:
    return options[choose(len(options))]


def take(choose: Choose, options: Entries, count: int) -> Entries:
    size = len(options)
    return tuple([options[choose(size)] for _ in range(count)])


def dot(u: Sequence[fmpq], v: Sequence[fmpq]) -> fmpq:
    return sum(map(mul, u, v), ZERO)


def scale(factor: fmpq, v: Sequence[fmpq]) -> Entries:
    return tuple([x * factor for x in v])


def from_bytes(source: Iterable[int]) -> Choose:
    """A byte for each choice. A draw costs Hypothesis far more than a lookup, so many choices can be one draw."""
    remaining = iter(source)
    return lambda count: next(remaining) % count


@cache
def blocks(size: int) -> st.SearchStrategy[bytes]:
    return st.binary(min_size=size, max_size=size)


def built(size: int, build: Callable[[Choose], Any]) -> st.SearchStrategy[Any]:
    """The values of a builder that makes at most `size` choices."""
    return blocks(size).map(lambda block: as_fractions(build(from_bytes(block))))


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
    return built(size, lambda choose: take(choose, (ZERO, *NONZERO), size))
