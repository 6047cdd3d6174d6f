"""A stored proof holds formula text. This reads it into the terms that the checker takes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields
from keyword import iskeyword
from typing import Any, TypeVar

import msgspec

from claims.core.errors import BadCertificate
from claims.core.model import COLUMN, COLUMNS, ROW, SIZES
from claims.core.sorts import NUMBER, STATEMENT, Declared, Indices, Matrices, Sets, Sort, Vectors
from claims.core.terms import Expr
from claims.kernel.proof.certificate import Cases, Certificate, Clash, Line, Product, Refutation, Sum, Use
from claims.kernel.proof.goal import ABSURD, Goal
from claims.syntax.read.parse import Abbreviations, parse
from claims.syntax.statement import Statement

A = TypeVar("A")
B = TypeVar("B")

# A file spells the sort of a proof's own name as "vector:m" or "matrix:m,k". Those of the model have short names.
_CLASSES: dict[str, type[Sort]] = {"vector": Vectors, "matrix": Matrices, "index": Indices, "set": Sets}
_SHORT: dict[str, Sort] = {
    **{"number": NUMBER, "column": COLUMN, "row": ROW, "set": COLUMNS},
    **{size: Vectors(size) for size in SIZES},
    **{rows + columns: Matrices(rows, columns) for rows in SIZES for columns in SIZES},
}


def spelled(sort: Sort) -> str:
    general = (f"{word}:{','.join(sort.sizes)}" for word, cls in _CLASSES.items() if isinstance(sort, cls))
    return next((word for word, short in _SHORT.items() if short is sort), None) or next(general)


@dataclass(frozen=True)
class NamedGoal(Goal):
    """A goal with the user's names for terms, in which its proof is written."""

    abbreviations: Abbreviations = ()

    @classmethod
    def of(cls, statement: Statement, contradiction: bool = False) -> NamedGoal:
        return cls(
            statement.hypotheses,
            ABSURD if contradiction else statement.conclusion,
            statement.declared,
            statement.lassos,
            statement.own_estimators,
            statement.noisy,
            statement.gaussian,
            statement.zero_penalty,
            statement.scope.abbreviations,
        )

    @classmethod
    def like(cls, goal: Goal) -> NamedGoal:
        return cls(*(getattr(goal, field.name) for field in fields(Goal)))

    def read(self, source: str, sort: Sort | None, names: Declared = ()) -> Expr:
        return parse(source, self.declared + names, sort, self.abbreviations)

    def own_names(self, certificate: Certificate[Any]) -> Declared:
        if any(iskeyword(x) or not x.isidentifier() or x in dict(self.abbreviations) for x in certificate.names):
            raise BadCertificate("the proof gives a name a second meaning")
        return tuple((label, self._sort(spelling)) for label, spelling in certificate.names.items())

    def _sort(self, spelling: str) -> Sort:
        word, _, listed = spelling.partition(":")
        sizes = listed.split(",")
        if word in _CLASSES and {*sizes} <= {*self.sizes} and len(sizes) == (2 if word == "matrix" else 1):
            return _CLASSES[word](*sizes)
        if spelling not in _SHORT:
            raise BadCertificate(f"the proof gives a name the unknown sort {spelling!r}")
        return _SHORT[spelling]

    def terms_of(self, certificate: Certificate[str]) -> Certificate[Expr]:
        names = self.own_names(certificate)
        return translated(certificate, lambda source, sort: self.read(source, sort, names))


def decoded(data: Any) -> Certificate[str]:
    """From a JSON value."""
    try:
        return msgspec.convert(data, Certificate[str])
    except (msgspec.ValidationError, UnicodeError, RecursionError) as problem:
        raise BadCertificate(f"the proof is malformed: {problem}") from None


def encoded(certificate: Certificate[str]) -> Any:
    return msgspec.json.decode(msgspec.json.encode(certificate))


def translated(certificate: Certificate[A], turn: Callable[[A, Sort | None], B]) -> Certificate[B]:
    """The same proof with each term read, or written. `turn` is told the sort that the term must have, if any."""

    def use(old: Use[A]) -> Use[B]:
        return Use(old.fact, {label: turn(term, None) for label, term in old.terms.items()}, old.number)

    def product(old: Product[A]) -> Product[B]:
        return Product(old.of, *(None if term is None else turn(term, NUMBER) for term in (old.times, old.square)))

    def refutation(old: Refutation[A]) -> Refutation[B]:
        if isinstance(old, Cases):
            on = old.on if isinstance(old.on, int) else turn(old.on, STATEMENT)
            return Cases(on, tuple(map(refutation, old.cases)))
        return old if isinstance(old, Clash) else Sum(tuple(map(product, old.products)))

    def line(old: Line[A]) -> Line[B]:
        return Line(turn(old.says, STATEMENT), refutation(old.absurd), old.after, tuple(map(use, old.using)), old.title)

    return Certificate(tuple(map(line, certificate.lines)), certificate.names, tuple(map(use, certificate.witnesses)))
