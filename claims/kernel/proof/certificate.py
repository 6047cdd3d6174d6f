"""A proof as data. The checker takes one that holds terms; a file holds formula text in their places."""

from __future__ import annotations

from typing import Annotated, Generic, TypeAlias, TypeVar

from msgspec import Meta, Struct, field

MAX_FACTORS = 64
T = TypeVar("T")  # Expr or str


class Data(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Use(Data, Generic[T], frozen=True):
    """A fact, with a term for each of its placeholders."""

    fact: str
    terms: dict[str, T] = field(default_factory=dict, name="with")
    number: int = 0  # of a hypothesis, or of the line that a rule rests on, from 1


class Product(Data, Generic[T], frozen=True):
    """times * square**2 * the polynomials of the comparisons at these places."""

    of: Annotated[tuple[int, ...], Meta(max_length=MAX_FACTORS)]
    times: T | None = None  # None is 1
    square: T | None = None


class Sum(Data, Generic[T], frozen=True, tag="sum", tag_field="rule"):
    """No product is negative, and yet their sum is, or it is zero although one of them is not."""

    products: tuple[Product[T], ...]


class Clash(Data, frozen=True, tag="clash", tag_field="rule"):
    """The statements at these places deny each other."""

    between: tuple[int, int]


class Cases(Data, Generic[T], frozen=True, tag="cases", tag_field="rule"):
    """Each alternative of the statement at a place is absurd. If `on` is a statement: it and its negation are."""

    on: int | T
    cases: tuple[Sum[T] | Clash | Cases[T], ...]


Refutation: TypeAlias = Sum[T] | Clash | Cases[T]


class Line(Data, Generic[T], frozen=True):
    """`says` holds, since the lines `after`, the facts `using` and its denial are absurd together."""

    says: T
    absurd: Sum[T] | Clash | Cases[T]
    after: tuple[int, ...] = ()
    using: tuple[Use[T], ...] = ()
    title: str = ""  # a name for the reader, which claims nothing


class Certificate(Data, Generic[T], frozen=True):
    lines: tuple[Line[T], ...]
    names: dict[str, str] = field(default_factory=dict)  # the proof's own, each with its sort as a file spells it
    witnesses: tuple[Use[T], ...] = ()  # of facts that say "there is", in the order in which they are chosen
