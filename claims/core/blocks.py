"""What the form of a term shows: the set outside which a vector or a matrix is zero, and whether it is symmetric."""

from functools import lru_cache

from claims.core.terms import Expr, call, name

ROWS, COLUMNS = 0, -1


def everything(term: Expr, axis: int = ROWS) -> Expr:
    """The domain of all a vector's coordinates, or of all a matrix's rows or columns."""
    return name(term.sort.sizes[axis])


def extent(term: Expr, axis: int = ROWS) -> Expr | None:
    """The domain that a vector, or a matrix along one axis, is written on. The term is zero outside it.

    None if it adds parts that are restricted differently, as u[S] + v does.
    """
    op, args, whole = term.op, term.args, everything(term, axis)
    if op == "on" or (op == "columns" and axis == COLUMNS) or (op == "inv" and len(args) == 2):
        return args[1]
    if op in ("column", "columns"):
        return extent(args[0], ROWS)
    if op in ("T", "pinv"):
        return extent(args[0], COLUMNS if axis == ROWS else ROWS)
    if op == "@":
        return extent(args[0], ROWS) if axis == ROWS or term.is_vector else extent(args[1], COLUMNS)
    if op not in ("+", "-", "*", "/", "neg", "abs", "sign"):
        return whole
    found = {extent(arg, axis) for arg in args if not arg.is_number}
    if op == "*":
        found = found - {whole} or found
    elif any(part is not None and part.is_set and ~part in found for part in found):
        return whole
    return found.pop() if len(found) == 1 else None


def columns(matrix: Expr, kept: Expr) -> Expr:
    return call("columns", matrix, kept)


def complement(kept: Expr) -> Expr:
    return kept.args[0] if kept.op == "~" else ~kept


def transposed(matrix: Expr) -> Expr:
    return matrix.args[0] if matrix.op == "T" else matrix.T


def rows(matrix: Expr, kept: Expr) -> Expr:
    return columns(transposed(matrix), kept).T


def diagonal_extent(matrix: Expr) -> Expr | None:
    """The domain that a square matrix is written on, if it is the same for its rows and its columns."""
    if matrix.op == "columns" and matrix.args[0].op == "identity":
        return matrix.args[1]
    if matrix.op in ("+", "-", "*", "/", "neg"):
        found = {diagonal_extent(arg) for arg in matrix.args if not arg.is_number}
        if len(found) == 1 and None not in found:
            return found.pop()
    domain = extent(matrix, ROWS)
    return domain if domain is extent(matrix, COLUMNS) else None


def principal(matrix: Expr, kept: Expr) -> Expr:
    """The matrix with every row and column outside `kept` set to zero."""
    return matrix if diagonal_extent(matrix) is kept else rows(columns(matrix, kept), kept)


def _factors(matrix: Expr, flipped: bool = False) -> list[tuple[Expr, bool]]:
    """A product as its factors, each with whether it is transposed. Numbers are left out."""
    op, args = matrix.op, matrix.args
    if op == "T":
        return _factors(args[0], not flipped)
    if op in ("@", "*", "/", "neg"):
        parts = [_factors(arg, flipped) for arg in args if not arg.is_number]
    elif op == "columns":
        parts = [_factors(args[0], flipped), [(args[1], False)]]  # the set stands for its diagonal matrix
    elif op == "identity":
        parts = []
    elif op == "outer":
        parts = [[(args[0], flipped)], [(args[1], not flipped)]]
    elif op == "diag":
        return [(matrix, False)]
    else:
        inherits = op in ("+", "-", "inv", "pinv") and all(arg.is_set or symmetric(arg) for arg in args)
        return [(matrix, flipped and not inherits)]
    return [factor for part in (reversed(parts) if flipped else parts) for factor in part]


@lru_cache(maxsize=4096)  # or each term of a sum would double the work
def symmetric(matrix: Expr) -> bool:
    """True only if the matrix equals its transpose wherever it is defined."""
    return _factors(matrix) == _factors(matrix, flipped=True)
