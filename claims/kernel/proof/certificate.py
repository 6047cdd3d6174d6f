"""A proof as data. Every term in it is formula text, which the checker reads as it reads a claim."""

from __future__ import annotations

from typing import Annotated, TypeAlias

from msgspec import Meta, Struct, field

from claims.kernel.terms import Kind

MAX_FACTORS = 64


class Data(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Use(Data, frozen=True):
    """A fact, with a term for each of its placeholders."""

    fact: str
    terms: dict[str, str] = field(default_factory=dict, name="with")
    number: int = 0  # of a hypothesis, or of the line that a rule rests on, from 1


class Product(Data, frozen=True):
    """times * square**2 * the polynomials of the comparisons at these places."""

    of: Annotated[tuple[int, ...], Meta(max_length=MAX_FACTORS)]
    times: str = "1"
    square: str = "1"


class Sum(Data, frozen=True, tag="sum", tag_field="rule"):
    """No product is negative, and yet their sum is, or it is zero although one of them is not."""

    products: tuple[Product, ...]


class Clash(Data, frozen=True, tag="clash", tag_field="rule"):
    """The statements at these places deny each other."""

    between: tuple[int, int]


class Cases(Data, frozen=True, tag="cases", tag_field="rule"):
    """Each alternative of the statement at a place is absurd. If `on` is formula text: it and its negation are."""

    on: int | str
    cases: tuple[Refutation, ...]


Refutation: TypeAlias = Sum | Clash | Cases


class Line(Data, frozen=True):
    """`says` holds, since the lines `after`, the facts `using` and its denial are absurd together."""

    says: str
    absurd: Refutation
    after: tuple[int, ...] = ()
    using: tuple[Use, ...] = ()
    title: str = ""  # a name for the reader, which claims nothing


class Certificate(Data, frozen=True):
    lines: tuple[Line, ...]
    names: dict[str, Kind] = field(default_factory=dict)  # the proof's own
    witnesses: tuple[Use, ...] = ()  # of facts that say "there is", in the order in which they are chosen
