"""What may be combined with what: the checked constructors that readers of formulas use."""

from fractions import Fraction
from typing import cast

from claims.kernel.blocks import COLUMNS, ROWS, columns, diagonal_extent, everything, extent, identity, rows, transposed
from claims.kernel.coordinates import coordinate, hidden_index, in_each_coordinate, in_each_entry, included
from claims.kernel.operations import OPERATIONS, kind_of, operation
from claims.kernel.terms import (
    INDICES,
    MATRICES,
    NORMS,
    OVER_NOISE,
    VECTORS,
    Expr,
    Kind,
    S,
    binder,
    constant,
    index_over,
    logic,
    name,
)

MAX_EXPONENT = 64

# An operation is called by its name, unless it has a sign or a subscript for it.
_SIGNED = {"name", "number", "index", "identity", "neg", "at", "on", "T", "column", "columns", "in", "and", "or", "not"}
FUNCTIONS = (*(op for op in OPERATIONS if op.isidentifier() and op not in _SIGNED), "sum", "eye", "argmin", "lasso")

# The identity before its neighbour has given it a size. No finished term has this kind.
UNSIZED = cast(Kind, "square")
IDENTITY = Expr("identity", UNSIZED)
EVERY = name(":")  # the subscript that keeps all rows or all columns

_DESCRIPTIONS = {
    "number": "a number",
    "set": "a set of columns",
    "column": "a column index",
    "row": "a row index",
    "statement": "a statement",
    UNSIZED: "an identity matrix",
    **{kind: f"a vector of length {kind}" for kind in VECTORS},
    **{kind: f"a{'n' * (kind[0] == 'n')} {kind[0]} by {kind[1]} matrix" for kind in MATRICES},
}
_VERBS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "@": "multiply", "dot": "multiply"}
_UNCLEAR = (
    "it is unclear which coordinates are meant, since the vectors are not all restricted alike; "
    "restrict each of them, or write all(... for j in S)"
)


class KindError(Exception):
    """The reader adds the place."""


def describe(kind: Kind) -> str:
    return _DESCRIPTIONS[kind]


def require(expr: Expr, *kinds: Kind) -> Expr:
    if expr.kind not in kinds:
        raise KindError(f"expected {' or '.join(map(describe, kinds))}, but got {describe(expr.kind)}")
    return expr


def _mismatch(verb: str, left: Expr, right: Expr) -> KindError:
    if {left.kind, right.kind} == {"d", "n"}:
        return KindError(f"cannot {verb} vectors of different lengths, {left.kind} and {right.kind}")
    hint = ""
    if verb in ("add", "subtract") and "number" in (left.kind, right.kind):
        other = right.kind if left.kind == "number" else left.kind
        hint = f"; multiply the number by ones({other})" if other in VECTORS else ""
        hint = "; multiply the number by I" if other in ("dd", "nn") else hint
    elif verb == "multiply" and left.kind in MATRICES and left.kind[0] == right.kind[0]:
        hint = "; is a transpose missing?"
    return KindError(f"cannot {verb} {describe(left.kind)} and {describe(right.kind)}{hint}")


def checked(op: str, *args: Expr) -> Expr:
    """The operation on these arguments, if its record allows their kinds."""
    if kind := kind_of(op, *args):
        return Expr(op, kind, args)
    if any(arg.kind == UNSIZED for arg in args):
        raise KindError("the size of I is unclear here; write eye(n) or eye(d)")
    if op in _VERBS and len(args) == 2:
        raise _mismatch(_VERBS[op], *args)
    allowed = [kinds for kinds in operation(op).types if len(kinds) == len(args)]
    if not allowed:
        count = min(map(len, operation(op).types))
        raise KindError(f"{op} takes {count} argument{'s' * (count - 1)}, not {len(args)}")
    if op in NORMS and args[0].kind in MATRICES:
        raise KindError(f"{op} is for vectors; the operator norms are opnorm1, opnorm2 and opnorminf")
    for place, arg in enumerate(args):
        require(arg, *dict.fromkeys(kinds[place] for kinds in allowed))
    raise KindError(f"{' and '.join(describe(arg.kind) for arg in args)} do not go together here")


def sized(term: Expr, eye: Expr) -> Expr:
    """The term with `eye` for each identity that has no size yet."""
    if term.kind != UNSIZED:
        return term
    return eye if term is IDENTITY else Expr(term.op, eye.kind, tuple(sized(arg, eye) for arg in term.args))


def identity_beside(matrix: Expr) -> Expr:
    """What I means when it is added to this matrix, or compared with it: beside a block, it is that block's."""
    if matrix.kind not in ("dd", "nn"):
        return IDENTITY
    domain, eye = diagonal_extent(matrix), identity(matrix.kind[0])
    return columns(eye, domain) if domain is not None and domain.kind == "set" else eye


def _alike(left: Expr, right: Expr) -> tuple[Expr, Expr]:
    return sized(left, identity_beside(right)), sized(right, identity_beside(left))


def _total_exponent(expr: Expr) -> Fraction:
    if "**" not in expr.ops:
        return Fraction(1)
    own = abs(constant(expr.args[1]) or Fraction(1)) if expr.op == "**" else Fraction(1)
    return max(own, Fraction(1)) * max(map(_total_exponent, expr.args))


def negated(term: Expr) -> Expr:
    return -term if term.kind == UNSIZED else checked("neg", term)


def arithmetic(op: str, left: Expr, right: Expr) -> Expr:
    """+ - * / or **. Two vectors multiply by coordinates."""
    if op == "-" and left.kind == right.kind == "set":
        return left & ~right
    if op in ("+", "-"):
        left, right = _alike(left, right)
    if UNSIZED in (left.kind, right.kind) and kind_of(op, sized(left, identity("d")), sized(right, identity("d"))):
        return Expr(op, UNSIZED, (left, right))
    result = checked(op, left, right)
    if op == "**":
        if not right.names and "**" in right.ops:
            raise KindError(f"write the exponent as one number; the limit is {MAX_EXPONENT}")
        if _total_exponent(result) > MAX_EXPONENT:
            raise KindError(f"the exponent is too large; the limit is {MAX_EXPONENT}, for nested powers together")
    return result


def product(left: Expr, right: Expr) -> Expr:
    """left @ right. A vector on the left is a row, so two vectors give their inner product."""
    if right.kind in (*VECTORS, *MATRICES):
        left = sized(left, identity(right.kind[0]))
    if left.kind in (*VECTORS, *MATRICES):
        right = sized(right, identity(left.kind[-1]))
    if left.kind in VECTORS and right.kind in MATRICES:
        if left.kind != right.kind[0]:
            raise _mismatch("multiply", left, right)
        return _row_times(left, right)
    if left.kind in VECTORS:
        return checked("dot", left, right)
    checked("@", left, right)
    return left @ right


def _row_times(row: Expr, matrix: Expr) -> Expr:
    if matrix.op == "@":
        return _row_times(_row_times(row, matrix.args[0]), matrix.args[1])
    return transposed(matrix) @ row


def subscript(value: Expr, *places: Expr) -> Expr:
    """v[i], v[T], or M[rows, columns] with an index, a set or EVERY in each place."""
    if value.kind in VECTORS and len(places) == 1:
        if places[0].kind == "set" and value.kind == "n":
            raise KindError("a set holds columns, so it restricts only a vector of length d")
        return checked("on" if places[0].kind == "set" else "at", value, places[0])
    if value is IDENTITY and any(place.kind in ("set", *INDICES) for place in places):
        value = identity("n" if any(place.kind == "row" for place in places) else "d")
    if value.kind not in MATRICES:
        raise KindError(f"{describe(value.kind)} does not take {'this' if value.kind in VECTORS else 'a'} subscript")
    if len(places) != 2:
        raise KindError("a matrix takes two subscripts: X[:, j] is a column, and X[:, S] the columns in S")
    down, across = places
    if across is not EVERY:
        value = checked("columns" if across.kind == "set" else "column", value, across)
    if down is EVERY:
        return value
    if value.kind in VECTORS:
        return subscript(value, down)
    if down.kind == "set" and value.kind[0] == "n":
        raise KindError("a set holds columns; write X[:, S]")
    return rows(value, down) if down.kind == "set" else checked("column", transposed(value), down)


def common_domain(op: str, *terms: Expr) -> Expr:
    """The coordinates that a comparison or a reduction of these vectors ranges over."""
    vectors = [term for term in terms if term.kind in VECTORS]
    found = {extent(vector) for vector in vectors}
    if len(found) == 1 and (domain := found.pop()) is not None:
        return domain
    # The zeros outside a set change neither a sum nor the meaning of an equation between whole vectors.
    if op in ("==", "!=", "sum"):
        return everything(vectors[0])
    raise KindError(_UNCLEAR)


def _compare_sets(op: str, left: Expr, right: Expr) -> Expr:
    if op in (">=", ">"):
        left, right = right, left
    forward, backward = included(left, right), included(right, left)
    if op in ("==", "!="):
        return logic("and", forward, backward) if op == "==" else logic("not", logic("and", forward, backward))
    return forward if op in ("<=", ">=") else logic("and", forward, logic("not", backward))


def compare(op: str, left: Expr, right: Expr) -> Expr:
    """Numbers compare as usual, vectors and matrices in each entry, and sets by inclusion."""
    left, right = _alike(left, right)
    kinds = {left.kind, right.kind} - {"number"}
    kind = next(iter(kinds), "number")
    if len(kinds) > 1 or (left.kind != right.kind and kind not in (*VECTORS, *MATRICES)) or kind == "statement":
        raise _mismatch("compare", left, right)
    if kind in VECTORS:
        return in_each_coordinate(op, left, right, common_domain(op, left, right))
    if kind == "set":
        return _compare_sets(op, left, right)
    if kind != "number" and op not in ("==", "!="):
        advice = "; for the semidefinite order, write eigmin(M - N) >= 0" if kind in MATRICES else ""
        raise KindError(f"{'matrices' if kind in MATRICES else 'indices'} compare with == and != only{advice}")
    if kind in MATRICES and any(side.kind == "number" and constant(side) != 0 for side in (left, right)):
        raise KindError("the only number that a matrix compares with is 0; for a multiple of the identity, write a * I")
    return in_each_entry(op, left, right) if kind in MATRICES else checked(op, left, right)


def compare_at(op: str, left: Expr, right: Expr, index: Expr, is_denied: bool = False) -> Expr:
    """What a comparison of vectors inside where(...) asks of one column.

    A column outside their set is not selected, whether or not the comparison stands under a `not`.
    """
    if "d" not in (require(left, "number", "d").kind, require(right, "number", "d").kind):
        return logic(op, left, right)
    test, domain = logic(op, coordinate(left, index), coordinate(right, index)), common_domain(op, left, right)
    if domain.kind != "set":
        return test
    member = logic("in", index, domain)
    return logic("or", logic("not", member), test) if is_denied else logic("and", member, test)


def selection(test: Expr, index: Expr) -> Expr:
    """The columns that pass a test, which is written at `index`."""
    hidden = hidden_index(name("d"), test)
    return binder("where", hidden.label, name("d"), test.replace({index: hidden}))


def loop(op: str, label: str, domain: Expr, tests: list[Expr], body: Expr) -> Expr:
    """A binder over the indices of a domain that pass the tests."""
    if op == "where" and domain.kind == "set":
        index = index_over(domain, label)
        if label in domain.names:  # the domain moves under the binder, which must not capture its name
            renamed = {index: hidden_index(domain, domain, body, *tests)}
            index, body, tests = renamed[index], body.replace(renamed), [test.replace(renamed) for test in tests]
        label, domain, tests = index.label, name("d"), [logic("in", index, domain), *tests]
    for test in reversed(tests):
        if op == "all":
            body = logic("or", logic("not", test), body)
        elif op in ("any", "where"):
            body = logic("and", test, body)
        elif domain is name("n"):
            raise KindError("over rows, only all(...) and any(...) take an `if`")
        else:
            passing = binder("where", label, name("d"), test)
            domain = domain & passing if domain.kind == "set" else passing
    return binder(op, label, domain, body)


def _on_block(function: str, matrix: Expr, domain: Expr | None = None) -> Expr:
    checked(function, matrix)
    domain = domain or diagonal_extent(matrix)
    if domain is None and extent(matrix, ROWS) and extent(matrix, COLUMNS):
        raise KindError(f"it is unclear which block is meant; write {function}(M, T), or {function}(M, range(d))")
    return (
        checked(function, matrix, domain) if domain and domain is not everything(matrix) else checked(function, matrix)
    )


def apply(function: str, args: list[Expr]) -> Expr:
    """A function of the vocabulary on its arguments."""
    if function in ("inv", "eigmin", "eigmax") and len(args) in (1, 2):
        return _on_block(function, *args)
    if function in ("re", "compat") and args:
        if (constant(args[0]) or 0) < 0:
            raise KindError(f"the cone of {function} is given by a number that is not negative, as in {function}(3)")
        return checked(function, *args) if len(args) > 1 else checked(function, *args, S)
    if function in ("ones", "eye"):
        if args not in ([name("n")], [name("d")]):
            raise KindError(f"write {function}(n) or {function}(d)")
        return identity(args[0].label) if function == "eye" else Expr("ones", cast(Kind, args[0].label))
    if function in ("all", "any", "where", "sum") and len(args) != 1:
        raise KindError(f"{function} takes 1 argument, not {len(args)}")
    if function in ("min", "max", "sum") and len(args) == 1:
        index = hidden_index(domain := common_domain(function, require(args[0], *VECTORS)), *args)
        return binder(f"{function} over", index.label, domain, coordinate(args[0], index))
    if function in ("all", "any", "where"):
        raise KindError(f"write {function}(... for j in range(d)), or give it a comparison of vectors")
    if function == "expectation" and any(arg.kind in VECTORS for arg in args):
        raise KindError("expectation takes a number; for a vector, write it for each coordinate, as expectation(v[j])")
    if function in (*OVER_NOISE, "some") and any(arg.ops & {*OVER_NOISE, "some"} for arg in args):
        raise KindError(f"{function}(...) cannot hold another prob(...), expectation(...) or some(...)")
    return checked(function, *args)
