"""Vectors and matrices that are written in parts: in blocks, or by their coordinates."""

from collections.abc import Sequence
from functools import reduce
from operator import add

from claims.core.blocks import COLUMNS, ROWS, complement, extent, transposed
from claims.core.terms import Expr, constant, number, ones
from claims.syntax import kinds
from claims.syntax.kinds import KindError

_OUTSIDE = "blocks that are not on a set of columns and its complement are outside the vocabulary"


def _leading(lines: Sequence[Sequence[Expr]], axis: int) -> set[Expr]:
    """The set of the first of two rows, or columns, of blocks, as each block that is not zero shows it."""
    found = set()
    for at, line in enumerate(lines if len(lines) > 1 else ()):
        for block in (block for block in line if constant(block) != 0):
            domain = extent(block, axis) if kinds.is_array(block) else None
            if domain is None or not domain.is_set or len(lines) > 2:
                raise KindError(_OUTSIDE)
            found.add(complement(domain) if at else domain)
    return found


def joined(rows: Sequence[Sequence[Expr]], leading: set[Expr]) -> Expr:
    """A block is zero outside its place, so the whole is their sum. All in one formula start with the `leading` set."""
    filled = [[block for block in row if constant(block) != 0] for row in rows]
    has_vectors = any(block.is_vector for row in filled for block in row)
    if not any(filled):
        return number(0)
    is_padded = not has_vectors and not all(filled)  # its eigenvalues would be those of the block alone
    if len({len(row) for row in rows}) > 1 or (has_vectors and len(rows[0]) > 1) or is_padded:
        raise KindError(_OUTSIDE)
    leading |= _leading(rows, ROWS) | _leading(list(zip(*rows, strict=True)), COLUMNS)
    if len(leading) > 1 or len({block.sort for row in filled for block in row}) > 1:
        raise KindError(_OUTSIDE)
    return reduce(add, (reduce(add, row) for row in filled if row))


def gathered(entry: Expr, index: Expr) -> Expr:
    """The vector that has this entry at each index."""
    if index.label not in entry.names:
        return entry * ones(index.length)
    op, args = entry.op, entry.args
    moving = [arg for arg in args if index.label in arg.names]
    if op == "at" and moving == [index]:
        return args[0]
    if op == "dot" and len(moving) == 1 and (matrix := _matrix(moving[0], index)):
        return kinds.product(transposed(matrix), args[args[0] is moving[0]])
    if op == "max" and len(args) == 2 and constant(args[1]) == 0:
        return positive_part(gathered(args[0], index))
    if op in ("*", "/") and len(moving) == 1 and (op == "*" or moving[0] is args[0]):
        return kinds.checked(op, *(gathered(arg, index) if arg is moving[0] else arg for arg in args))
    if op in ("+", "-", "*", "neg", "abs", "sign"):
        return kinds.checked(op, *(gathered(arg, index) for arg in args))
    raise KindError("this function of each coordinate is outside the vocabulary")


def positive_part(vector: Expr) -> Expr:
    return (vector + kinds.apply("abs", [vector])) / number(2)


def _matrix(column: Expr, index: Expr) -> Expr | None:
    """The matrix, if this is its column at the index."""
    is_column = column.op == "column" and column.args[1] is index and index.label not in column.args[0].names
    return column.args[0] if is_column else None


def combination(summand: Expr, index: Expr, domain: Expr) -> Expr:
    """A sum of multiples of a matrix's columns, as a product."""
    weight, column = number(1), summand
    while column.op in ("*", "/") and column.args[0].sort is not column.args[1].sort:
        scale, rest = sorted(column.args, key=lambda arg: not arg.is_number)
        weight = scale if constant(weight) == 1 and column.op == "*" else kinds.arithmetic(column.op, weight, scale)
        column = rest
    if (matrix := _matrix(column, index)) is None:
        raise KindError("this sum of vectors is outside the vocabulary")
    weights = gathered(weight, index)
    return kinds.product(matrix, kinds.subscript(weights, domain) if domain.is_set else weights)


def multiplied_block(expr: Expr, vector: Expr) -> Expr | None:
    """The T of `X_T v`. Then v has only those coordinates, though it is not written so."""
    products = (node for node in expr.walk() if node.op == "@" and node.args[1] is vector)
    domains = (extent(product.args[0], COLUMNS) for product in products)
    return next((domain for domain in domains if domain is not None and domain.is_set), None)
