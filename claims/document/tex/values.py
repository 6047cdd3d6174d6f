"""Linear algebra as it is written on paper, where a transposed vector is a row and products need no sign."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

from claims.core.blocks import COLUMNS, ROWS, extent, transposed
from claims.core.model import PARAMETER, X
from claims.core.sorts import NUMBER, Matrices, Vectors
from claims.core.terms import Expr, constant, name, number
from claims.syntax import kinds
from claims.syntax.kinds import KindError


@dataclass(frozen=True)
class Row:
    column: Expr
    primed: bool = False  # b' may as well be another vector, so it counts as a row only in a product


@dataclass(frozen=True)
class Filled:
    """A vector with one number in every place, before its neighbour has given it a length."""

    entry: Expr
    is_row: bool = False

    def beside(self, other: Expr, axis: int = ROWS) -> Expr:
        """On the coordinates that the other has."""
        if (domain := extent(other, axis)) is None:
            raise KindError("the length of this vector of ones is outside the vocabulary")
        ones = kinds.apply("ones", [name(other.sort.sizes[axis])])
        ones = kinds.subscript(ones, domain) if domain.is_set else ones
        return ones if constant(self.entry) == 1 else self.entry * ones


Value = Expr | Row | Filled


def describe(value: Value) -> str:
    if isinstance(value, Filled):
        return "a vector of ones with no length"
    return f"a row of length {value.column.length}" if isinstance(value, Row) else kinds.describe(value.sort)


def term(value: Value) -> Expr:
    if not isinstance(value, Expr):
        raise KindError(f"{describe(value)} cannot stand here")
    return value


def entries(value: Value) -> Expr:
    """For a norm or a subscript, a row is as good as a column."""
    if isinstance(value, Row) and value.primed:
        raise KindError("the prime may be a transpose, or name another vector")
    return value.column if isinstance(value, Row) else term(value)


def is_number(value: Value) -> bool:
    return isinstance(value, Expr) and value.is_number


def transpose(value: Value, primed: bool = False) -> Value:
    if isinstance(value, Row):
        return value.column
    if isinstance(value, Filled):
        return Filled(value.entry, not value.is_row)
    if value.is_vector:
        return Row(value, primed)
    return transposed(kinds.require(value, Matrices))


def alike(left: Value, right: Value, verb: str) -> tuple[Expr, Expr]:
    if isinstance(left, Filled) and not left.is_row and isinstance(right, Expr):
        return left.beside(kinds.require(right, Vectors)), right
    if isinstance(right, Filled) and not right.is_row and isinstance(left, Expr):
        return left, right.beside(kinds.require(left, Vectors))
    if isinstance(left, Row) != isinstance(right, Row) and constant(entries(right)) != 0:
        raise KindError(f"cannot {verb} {describe(left)} and {describe(right)}; is a transpose missing?")
    return entries(left), entries(right)


def add(sign: str, left: Value, right: Value) -> Value:
    total = kinds.arithmetic(sign, *alike(left, right, "add"))
    return Row(total) if isinstance(left, Row) else total


def negate(value: Value) -> Value:
    if isinstance(value, Filled):
        return Filled(-value.entry, value.is_row)
    return Row(-value.column, value.primed) if isinstance(value, Row) else kinds.negated(value)


def divide(top: Value, bottom: Value) -> Value:
    divisor = kinds.require(term(bottom), NUMBER)
    return Row(top.column / divisor, top.primed) if isinstance(top, Row) else kinds.arithmetic("/", term(top), divisor)


def _applied(factors: Sequence[Expr]) -> Expr:
    for left, right in pairwise(factors):
        if left.is_vector:
            raise KindError(f"cannot multiply {describe(left)} and {describe(right)}; is a transpose missing?")
        kinds.require(left, Matrices)
    return reduce(kinds.product, factors)


def _placed(factors: Sequence[Value]) -> list[Expr | Row]:
    """Ones take their length from the factor beside them, and a row of the design may lack its transpose."""
    placed: list[Expr | Row] = []
    for factor, following in zip(factors, [*factors[1:], None], strict=True):
        if isinstance(factor, Filled):
            other = entries(following) if factor.is_row and following else entries(placed[-1]) if placed else None
            if other is None or not kinds.is_array(other):
                raise KindError("the length of the vector of ones is not clear")
            ones = factor.beside(other, ROWS if factor.is_row else COLUMNS)
            placed.append(Row(ones) if factor.is_row else ones)
        elif isinstance(factor, Expr) and factor.op == "column" and factor.args[0] is X.T:
            is_open = not any(isinstance(before, Row) for before in placed)
            placed.append(
                Row(factor) if is_open and isinstance(following, Expr) and following.sort is PARAMETER else factor
            )
        else:
            placed.append(factor)
    return placed


def multiply(factors: Sequence[Value]) -> Value:
    """The numbers in their order, each row with what follows it being one, times the matrices and vector left."""
    if len(factors) == 1:
        return factors[0]
    if isinstance(last := factors[-1], Filled) and all(map(is_number, factors[:-1])):
        scale = term(multiply(factors[:-1]))
        return Filled(scale if constant(last.entry) == 1 else scale * last.entry, last.is_row)
    numbers: list[Expr] = []
    others: list[Expr] = []
    row: Expr | None = None
    after_row: list[Expr] = []
    for factor in _placed(factors):
        if isinstance(factor, Row):
            if row is not None:
                raise KindError("cannot multiply two rows; is there a transpose too many?")
            row = factor.column
        elif factor.is_number:
            numbers.append(factor)
        elif row is None:
            others.append(factor)
        elif factor.is_vector:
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
        if vector.is_vector and other.is_number and constant(other) != 0:
            raise KindError(f"cannot compare {describe(vector)} and a number; is a norm or an index missing?")
    if first.is_set and sign not in ("==", "!="):
        raise KindError("sets are not ordered by this sign")
    return kinds.compare(sign, first, last)


def order(sign: str, left: Value, right: Value) -> Expr:
    """Vectors in each coordinate, and matrices by the eigenvalues of their difference."""
    lesser, greater = alike(left, right, "compare")[:: 1 if "<" in sign else -1]
    if not any(map(kinds.is_square, (lesser, greater))):
        if not (lesser.is_vector or greater.is_vector):
            raise KindError("this relation between numbers is outside the vocabulary")
        return compare(sign, left, right)
    gap = -lesser if constant(greater) == 0 else greater if constant(lesser) == 0 else add("-", greater, lesser)
    return kinds.compare(sign.replace("<", ">"), kinds.apply("eigmin", [term(gap)]), number(0))
