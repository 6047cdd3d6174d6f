"""From a term about one coordinate or entry back to the vector or the matrix that it is about."""

from claims.core.terms import Expr, call, conjuncts, constant, ones


def vectorised(body: Expr, index: Expr) -> Expr | None:
    """The vector whose coordinate at the index is the body, if there is a plain way to write it."""
    if index.label not in body.names:
        return body * ones(index.length)
    if body.op == "at" and body.args[1] is index and index.label not in body.args[0].names:
        return body.args[0]
    if body.op == "at" and body.args[0].op == "column" and body.args[0].args[1] is index:
        row = call("column", body.args[0].args[0].T, body.args[1])
        return None if index.label in row.names else row
    if body.op == "**" and constant(body.args[1]) == 2:
        return vectorised(body.args[0] * body.args[0], index)
    if body.op not in ("+", "-", "*", "/", "neg", "abs", "sign") or (
        body.op == "/" and index.label in body.args[1].names
    ):
        return None
    scales = body.op in ("*", "/")
    args = [arg if scales and index.label not in arg.names else vectorised(arg, index) for arg in body.args]
    return None if None in args else call(body.op, *filter(None, args))


def as_matrix(body: Expr, row: Expr, column: Expr) -> Expr | None:
    """The matrix whose entry in this row and column is the body, if there is a plain way to write it."""
    labels = {row.label, column.label}
    if not body.names & labels:
        return body * call("outer", ones(row.length), ones(column.length))
    if body.op in ("+", "-", "neg", "*", "/"):
        args = [x if body.op in ("*", "/") and not x.names & labels else as_matrix(x, row, column) for x in body.args]
        parts = [x for x in args if x]
        is_linear = (
            body.op not in ("*", "/") or args[-1] is body.args[-1] or (body.op == "*" and args[0] is body.args[0])
        )
        return call(body.op, *parts) if len(parts) == len(args) and is_linear else None
    for first, second in ((row, column), (column, row)):
        vector = vectorised(body, first)
        if body.op == "dot" and all(x.op == "column" for x in body.args) and body.args[0].args[1] is first:
            vector = call("column", body.args[0].args[0].T @ body.args[1].args[0], body.args[1].args[1])
        if vector and vector.op == "column" and vector.args[1] is second and not vector.args[0].names & labels:
            return vector.args[0] if first is row else vector.args[0].T
    return None


def equated(statement: Expr) -> tuple[Expr, Expr] | None:
    """The two sides, if the statement says in each coordinate or entry that vectors or matrices are equal."""
    indices = []
    while statement.op == "all" and statement.domain.is_number:
        indices.append(statement.index)
        statement = conjuncts(statement.body)[-1]
    if statement.op != "==" or not statement.args[0].is_number or len(indices) not in (1, 2):
        return None
    if len(indices) == 1:
        left, right = (vectorised(side, indices[0]) for side in statement.args)
    else:
        left, right = (as_matrix(side, indices[1], indices[0]) for side in statement.args)
    return (left, right) if left and right else None
