"""Linear algebra as it is written on paper, where a transposed vector is a row and products need no sign."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

from claims.kernel.blocks import transposed
from claims.kernel.terms import MATRICES, VECTORS, Expr, constant
from claims.syntax import kinds
from claims.syntax.kinds import UNSIZED, KindError


@dataclass(frozen=True)
class Row:
    column: Expr
    primed: bool = False  # b' may as well be another vector, so it counts as a row only in a product


Value = Expr | Row


def describe(value: Value) -> str:
    return f"a row of length {value.column.kind}" if isinstance(value, Row) else kinds.describe(value.kind)


def term(value: Value) -> Expr:
    if isinstance(value, Row):
        raise KindError(f"{describe(value)} cannot stand here")
    return value


def entries(value: Value) -> Expr:
    """For a norm or a subscript, a row is as good as a column."""
    if isinstance(value, Row) and value.primed:
        raise KindError("the prime may be a transpose, or name another vector")
    return value.column if isinstance(value, Row) else value


def is_number(value: Value) -> bool:
    return isinstance(value, Expr) and value.kind == "number"


def transpose(value: Value, primed: bool = False) -> Value:
    if isinstance(value, Row):
        return value.column
    if value.kind in VECTORS:
        return Row(value, primed)
    return transposed(kinds.require(value, *MATRICES))


def alike(left: Value, right: Value, verb: str) -> tuple[Expr, Expr]:
    if isinstance(left, Row) != isinstance(right, Row) and constant(entries(right)) != 0:
        raise KindError(f"cannot {verb} {describe(left)} and {describe(right)}; is a transpose missing?")
    return entries(left), entries(right)


def add(sign: str, left: Value, right: Value) -> Value:
    total = kinds.arithmetic(sign, *alike(left, right, "add"))
    return Row(total) if isinstance(left, Row) else total


def negate(value: Value) -> Value:
    return Row(-value.column, value.primed) if isinstance(value, Row) else kinds.negated(value)


def divide(top: Value, bottom: Value) -> Value:
    divisor = kinds.require(term(bottom), "number")
    return Row(top.column / divisor, top.primed) if isinstance(top, Row) else kinds.arithmetic("/", top, divisor)


def _applied(factors: Sequence[Expr]) -> Expr:
    for left, right in pairwise(factors):
        if left.kind in VECTORS:
            raise KindError(f"cannot multiply {describe(left)} and {describe(right)}; is a transpose missing?")
        kinds.require(left, *MATRICES, UNSIZED)
    return reduce(kinds.product, factors)


def multiply(factors: Sequence[Value]) -> Value:
    """The numbers in their order, each row with what follows it being one, times the matrices and vector left."""
    if len(factors) == 1:
        return factors[0]
    numbers: list[Expr] = []
    others: list[Expr] = []
    row: Expr | None = None
    after_row: list[Expr] = []
    for factor in factors:
        if isinstance(factor, Row):
            if row is not None:
                raise KindError("cannot multiply two rows; is there a transpose too many?")
            row = factor.column
        elif factor.kind == "number":
            numbers.append(factor)
        elif row is None:
            others.append(factor)
        elif factor.kind in VECTORS:
            numbers.append(kinds.product(row, _applied([*after_row, factor])))
            row, after_row = None, []
        else:
            after_row.append(factor)
    if row is not None and others:
        raise KindError("the product of a column and a row is outside the vocabulary")
    rest = [reduce(kinds.product, after_row, row)] if row is not None else [_applied(others)] if others else []
    result = reduce(lambda left, right: kinds.arithmetic("*", left, right), numbers + rest)
    return result if row is None else Row(result)


def compare(sign: str, left: Value, right: Value) -> Expr:
    first, last = alike(left, right, "compare")
    for vector, other in ((first, last), (last, first)):
        if vector.kind in VECTORS and other.kind == "number" and constant(other) != 0:
            raise KindError(f"cannot compare {describe(vector)} and a number; is a norm or an index missing?")
    if first.kind == "set" and sign not in ("==", "!="):
        raise KindError("sets are not ordered by this sign")
    return kinds.compare(sign, first, last)
