"""A term as formula text that parses back to the same term."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise

from claims.kernel.terms import BINDERS, COMPARISONS, VECTORS, Expr
from claims.syntax.kinds import UNSIZED
from claims.syntax.sugar import sweetened

PRECEDENCE = {
    **{"or": 1, "and": 2, "not": 3},
    **dict.fromkeys((*COMPARISONS, "in", "not in"), 4),
    **{"|": 5, "&": 6, "+": 7, "-": 7, "*": 8, "/": 8, "@": 8, "neg": 9, "~": 9, "**": 10},
}
ATOM = 11


def chained(expr: Expr) -> bool:
    """Whether this conjunction is a chain, such as a <= b <= c."""
    links = expr.op == "and" and all(arg.op in COMPARISONS for arg in expr.args)
    return links and all(first.args[1] is second.args[0] for first, second in pairwise(expr.args))


def _operand(expr: Expr, at_least: int) -> str:
    return _write(expr) if PRECEDENCE.get(expr.op, ATOM) >= at_least else f"({_write(expr)})"


def _loop(loop: Expr) -> str:
    domain, test = loop.domain, ""
    if loop.op.endswith(" over") and domain.op == "where" and domain.label == loop.label:
        domain, test = domain.domain, f" if {_write(domain.body)}"
    over = _write(domain) if domain.kind == "set" else f"range({domain.label})"
    return f"{loop.op.removesuffix(' over')}({_write(loop.body)} for {loop.label} in {over}{test})"


def _infix(expr: Expr) -> str:
    op, (left, right), level = expr.op, expr.args, PRECEDENCE[expr.op]
    # The reader nests a product that ends in a vector to the right, and takes a number out of it.
    flat = right.op == "@" and right.kind in VECTORS and (op == "@" or (op == "*" and left.kind == "number"))
    return f"{_operand(left, level)} {op} {_operand(right, level if flat else level + 1)}"


@lru_cache(maxsize=16384)
def _write(expr: Expr) -> str:
    op, args = expr.op, expr.args
    match op:
        case "name" | "number" | "index":
            return expr.label
        case "identity":
            return "I" if expr.kind == UNSIZED else f"eye({expr.kind[0]})"
        case "ones":
            return f"ones({expr.kind})"
        case "and" | "or":
            return f" {op} ".join(_operand(arg, PRECEDENCE[op] + 1) for arg in args)
        case "not":
            return f"not ({_write(args[0])})"
        case "neg" | "~":
            return ("-" if op == "neg" else op) + _operand(args[0], PRECEDENCE["**"])
        case "**":
            return f"{_operand(args[0], ATOM)}**{_operand(args[1], ATOM)}"
        case "T":
            return f"{_operand(args[0], ATOM)}.T"
        case "[]":
            return f"{_operand(args[0], ATOM)}[{', '.join(map(_write, args[1:]))}]"
    if op in PRECEDENCE:
        return _infix(expr)
    return _loop(expr) if op in BINDERS else f"{'where' if op == 'select' else op}({', '.join(map(_write, args))})"


def text(expr: Expr, abbreviations: Mapping[str, Expr] | None = None) -> str:
    """Formula text. A term that one of `abbreviations` stands for is written by that name."""
    return _write(sweetened(expr, abbreviations)) if abbreviations else _plain(expr)


@lru_cache(maxsize=16384)
def _plain(expr: Expr) -> str:
    return _write(sweetened(expr))
