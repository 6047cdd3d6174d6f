"""What may be combined with what: the checked constructors that the parser uses."""

from collections.abc import Collection
from fractions import Fraction

from claims.kernel.terms import NORMS, Expr, Kind, binder, call, constant, logic, name

MAX_EXPONENT = 64

_DESCRIPTIONS = {
    "number": "a number",
    "d": "a vector of length d",
    "n": "a vector of length n",
    "column": "a column index",
    "row": "a row index",
    "statement": "a statement",
}


class KindError(Exception):
    """The parser adds the place."""


def describe(kind: Kind) -> str:
    return _DESCRIPTIONS[kind]


def require(expr: Expr, *kinds: Kind) -> Expr:
    if expr.kind not in kinds:
        raise KindError(f"expected {' or '.join(map(describe, kinds))}, but got {describe(expr.kind)}")
    return expr


def _same_kind(verb: str, left: Expr, right: Expr) -> None:
    if {left.kind, right.kind} == {"d", "n"}:
        raise KindError(f"cannot {verb} vectors of different lengths, {left.kind} and {right.kind}")
    if left.kind != right.kind:
        length = "n" if "n" in (left.kind, right.kind) else "d"
        hint = f"; take a norm, or write all(v[k] <= ... for k in range({length}))" if verb == "compare" else ""
        raise KindError(f"cannot {verb} {describe(left.kind)} and {describe(right.kind)}{hint}")


def _total_exponent(expr: Expr) -> Fraction:
    own = abs(constant(expr.args[1]) or Fraction(1)) if expr.op == "**" else Fraction(1)
    return max(own, Fraction(1)) * max(map(_total_exponent, expr.args), default=Fraction(1))


def arithmetic(op: str, left: Expr, right: Expr) -> Expr:
    for operand in (left, right):
        require(operand, "number", "d", "n")
    if op in ("+", "-"):
        _same_kind("add" if op == "+" else "subtract", left, right)
    elif op == "*" and "number" not in (left.kind, right.kind):
        _same_kind("multiply", left, right)
    elif op != "*":
        require(right, "number")
    result = Expr(op, right.kind if left.kind == "number" else left.kind, (left, right))
    if op == "**":
        require(left, "number")
        if not right.names and "**" in right.ops:
            raise KindError(f"write the exponent as one number; the limit is {MAX_EXPONENT}")
        if _total_exponent(result) > MAX_EXPONENT:
            raise KindError(f"the exponent is too large; the limit is {MAX_EXPONENT}, for nested powers together")
    return result


def _domain(vector: Expr) -> str:
    """The coordinates that a statement about `vector` ranges over."""
    if vector.op == "on":
        return vector.label
    if vector.op not in ("+", "-", "*", "/", "neg", "abs", "sign"):
        return vector.kind
    found = {_domain(arg) for arg in vector.args if arg.kind != "number"}
    if found == {"S", "Sc"} and vector.op != "*":
        return "d"
    return _one_domain(found - {"d"} or found if vector.op == "*" else found)


def _one_domain(found: set[str]) -> str:
    if len(found) > 1:
        raise KindError(
            "it is unclear which coordinates are meant, since the vectors are not all restricted alike; "
            "restrict each of them, or write all(... for j in S)"
        )
    return found.pop()


def _coordinates(taken: Collection[str], *vectors: Expr) -> tuple[str, str, list[Expr]]:
    """An unused index, its domain, and each vector's coordinate there."""
    domain = _one_domain({_domain(vector) for vector in vectors})
    used = {node.label.partition(" in ")[0] for vector in vectors for node in vector.walk()} | {*taken}
    label = next(i for i in ("i", "k", *(f"i{count}" for count in range(len(used) + 1))) if i not in used)
    index = name(label, "row" if domain == "n" else "column")
    return label, domain, [call("at", vector, index) for vector in vectors]


def compare(op: str, left: Expr, right: Expr, taken: Collection[str]) -> Expr:
    """Numbers compare as usual, and vectors in each coordinate; u != v is the negation of u == v."""
    _same_kind("compare", require(left, "number", "d", "n"), right)
    if left.kind == "number":
        return logic(op, left, right)
    index, domain, pair = _coordinates(taken, left, right)
    return binder("any" if op == "!=" else "all", index, domain, logic(op, *pair))


def apply(function: str, args: list[Expr], taken: Collection[str] = ()) -> Expr:
    if function in ("min", "max") and len(args) > 1:
        return call(function, *(require(arg, "number") for arg in args))
    if len(args) != (count := 2 if function == "dot" else 1):
        raise KindError(f"{function} takes {count} argument{'s' * (count - 1)}, not {len(args)}")
    arg = args[0]
    if function == "dot":
        _same_kind("multiply", require(arg, "d", "n"), args[1])
        return call("dot", *args)
    if function in NORMS:
        return call(function, require(arg, "d", "n"))
    if function in ("min", "max", "sum"):
        index, domain, (body,) = _coordinates(taken, require(arg, "d", "n"))
        return binder(f"{function} over", index, domain, body)
    if function in ("abs", "sign"):
        return Expr(function, require(arg, "number", "d", "n").kind, (arg,))
    if function in ("all", "any"):
        if function == "any" or arg.op != "all":
            raise KindError(f"write {function}(... for j in range(d))")
        return arg
    if function in ("prob", "some"):
        if require(arg, "statement").ops & {"prob", "some"}:
            raise KindError(f"{function}(...) cannot hold another prob(...) or some(...)")
        return call("prob", arg) if function == "prob" else logic("some", arg)
    if function in ("re", "compat") and ((alpha := constant(arg)) is None or alpha < 0):
        raise KindError(f"the cone of {function} is given by a constant that is not negative, as in {function}(3)")
    return call(function, require(arg, "number"))
