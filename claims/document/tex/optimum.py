"""Infima and suprema over vectors. The vocabulary has none, but some have a name in it, and a bound needs none."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import permutations
from operator import mul
from typing import TYPE_CHECKING

from claims.core.blocks import transposed
from claims.core.model import PARAMETER, POSITIVE, RESPONSE, SPARSITY, N, S, X
from claims.core.sorts import NUMBER, Sort
from claims.core.terms import NORMS, Expr, call, conjuncts, constant, name, number
from claims.document.tex import loops, membership, scripts
from claims.document.tex.nodes import Node, Nodes, walk
from claims.document.tex.ranges import LOWER, UPPER, range_of
from claims.document.tex.unread import IllTyped, Unread, span
from claims.syntax import kinds
from claims.syntax.kinds import KindError

if TYPE_CHECKING:
    from claims.document.tex.grammar import Reader

_DUAL = {"norm1": "norminf", "norm2": "norm2", "norminf": "norm1"}
_N = N
_EXPONENTS: dict[str, tuple[Fraction | int, ...]] = {"*": (1, 1), "/": (1, -1), "sqrt": (Fraction(1, 2),)}
Powers = dict[Expr, Fraction]


@dataclass(frozen=True)
class Extreme:
    """As it is printed."""

    variable: Node
    space: Nodes
    conditions: tuple[Nodes, ...]
    body: Nodes


def extreme(reader: Reader, node: Node, rest: Nodes) -> Extreme | None:
    """Of `\\inf_{v \\in C} f` or `\\inf\\{f : v \\in C\\}`."""
    if node.base not in (*LOWER, *UPPER) or not rest or loops.is_over_indices(reader, node):
        return None
    over = range_of(node.sub)
    if not node.sub and rest[0].text == r"\{" and (halves := loops.builder(rest[0]))[1] and not rest[0].sup:
        over, rest = range_of(halves[1]), (Node("(", *span(halves[0]), (halves[0],)), *rest[1:])
    return Extreme(over.vector, over.spaces[0], over.conditions, rest) if over.vector else None


def kind_of(reader: Reader, variable: Node, space: Nodes) -> Sort:
    known = reader.notation.exactly(variable)
    kind = membership.space(reader, space) if space else known.value.sort if known and known.value else PARAMETER
    is_entry = any(scripts.is_index(reader, part) for part in variable.sub)
    return NUMBER if is_entry or (space and kind == NUMBER) else RESPONSE if kind == RESPONSE else PARAMETER


def opened(reader: Reader, left: Nodes, sign: Node, right: Nodes) -> tuple[Nodes, Nodes, Extreme] | None:
    """A bound by an infimum is a bound by its body, for every vector that the subscript allows."""
    if sign.text not in (r"\le", r"\ge"):
        return None
    lesser, greater = (left, right) if sign.text == r"\le" else (right, left)
    for side, other, operators in ((greater, lesser, LOWER), (lesser, greater, UPPER)):
        for at, node in enumerate(side):
            # Only at the head of a term that is added.
            if (
                node.base in operators
                and (not at or side[at - 1].text == "+")
                and (found := extreme(reader, node, side[at + 1 :]))
            ):
                if any(symbol.base == found.variable.base for symbol in walk((*side[:at], *other))):
                    break
                body = (*side[:at], *found.body)
                return (body, other, found) if side is left else (other, body, found)
    return None


def _powers(term: Expr) -> Powers:
    """A product as its factors with their exponents. Numbers come out of norms and inner products."""
    op, args = term.op, term.args
    parts = _EXPONENTS.get(op, ())
    if op == "**" and (exponent := constant(args[1])) is not None:
        parts = (exponent,)
    if parts:
        total: Powers = {}
        for arg, weight in zip(args, parts, strict=False):
            total |= {base: total.get(base, 0) + power * weight for base, power in _powers(arg).items()}
        return {base: power for base, power in total.items() if power}
    for at, arg in enumerate(args if op in ("dot", *_DUAL) else ()):
        if arg.op in ("*", "/") and [each for each in arg.args if each.is_number and each.names <= {"n"}]:
            scale, vector = sorted(arg.args, key=lambda each: not each.is_number)
            return _powers(kinds.arithmetic(arg.op, term.with_args(*args[:at], vector, *args[at + 1 :]), scale))
    if op == "dot" and args[1].op == "@" and args[1].args[0] is X.T:
        return _powers(call("dot", X @ args[0], args[1].args[1]))
    if op == "dot" and args[0] is args[1]:
        return {call("norm2", args[0]): Fraction(2)}
    return {} if constant(term) == 1 else {call("len", S) if term is SPARSITY else term: Fraction(1)}


def _cone(vector: Expr, tests: list[Expr]) -> tuple[Expr, Expr] | None:
    """The width and the set, if this one test says that the vector is in a cone."""
    if len(tests) != 1 or tests[0].op != "<=":
        return None
    outside, bound = tests[0].args
    width, inside = bound.args if bound.op == "*" else (number(1), bound)
    if inside.op != "norm1" or inside.args[0].op != "on" or vector.label in width.names:
        return None
    columns = inside.args[0].args[1]
    parts = [call("norm1", kinds.subscript(vector, each)) for each in (columns, ~columns)]
    return (width, columns) if [inside, outside] == parts and vector.label not in columns.names else None


def _quotient(is_least: bool, vector: Expr, tests: list[Expr], body: Expr) -> Expr | None:
    """An eigenvalue of the Gram matrix, or its restricted eigenvalue or compatibility constant."""
    powers, size = _powers(body), call("norm2", vector)
    degree = powers.pop(call("norm2", X @ vector), Fraction(0))
    signs = ("==",) if is_least or size in powers else ("==", "<=")
    on_sphere = [test for test in tests if test.op in signs and constant(test.args[1]) == 1]
    if len(on_sphere) == 1 and _powers(on_sphere[0].args[0]).keys() == {size}:
        tests, powers = [test for test in tests if test not in on_sphere], powers | {size: -degree}
    tests = [test for test in tests if test is not kinds.compare("!=", vector, number(0))]
    parts = (node for test in tests for node in test.walk() if node.op == "on" and node.args[0] is vector)
    nonzero = {kinds.compare("!=", part, number(0)) for part in parts if part.args[1].op != "~"}
    cone = _cone(vector, [test for test in tests if test not in nonzero]) if is_least else None
    if degree <= 0 or (tests and not cone):
        return None
    if powers.pop(size, None) == -degree:
        least = kinds.apply("re", [*cone]) if cone else name("c_min" if is_least else "c_max")
    elif (
        cone and size not in _powers(body) and powers.pop(call("norm1", kinds.subscript(vector, cone[1])), 0) == -degree
    ):
        least, count = kinds.apply("compat", [*cone]), call("len", cone[1])
        powers[count] = powers.get(count, Fraction(0)) - degree / 2
    else:
        return None
    powers |= {_N: powers.get(_N, Fraction(0)) + degree / 2, least: degree / 2}
    if any(base not in (_N, least) and base.op not in ("len", "number") for base in powers):
        return None
    factors = [
        base if k == 1 else call("sqrt", base) if 2 * k == 1 else base ** number(k) for base, k in powers.items() if k
    ]
    return None if vector.label in (value := reduce(mul, factors)).names else value


def _support(vector: Expr, tests: list[Expr], body: Expr) -> Expr | None:
    """The largest inner product with a ball is the radius times the dual norm."""
    for scale, rest in permutations(body.args if body.op in ("*", "/") else (), 2):
        if (
            scale.ops <= {"number", "name", "*", "/", "sqrt"}
            and scale.names <= {"n"}
            and (body.op == "*" or rest is body.args[0])
        ):
            return (value := _support(vector, tests, rest)) and body.replace({rest: value})
    product = body.args[0] if body.op == "abs" else body
    if product.op != "dot" or len(tests) != 1 or tests[0].op not in ("<=", "=="):
        return None
    (norm, radius), (fixed, moving) = tests[0].args, sorted(product.args, key=lambda arg: vector.label in arg.names)
    while moving.op == "@":
        fixed, moving = transposed(moving.args[0]) @ fixed, moving.args[1]
    is_positive = radius.op in (*NORMS, "number") or radius.label in POSITIVE
    if moving is not vector or norm.op not in _DUAL or norm.args[0] is not vector or not is_positive:
        return None
    value = call(_DUAL[norm.op], fixed) if constant(radius) == 1 else radius * call(_DUAL[norm.op], fixed)
    return None if vector.label in value.names else value


def named(reader: Reader, node: Node, stated: Extreme) -> Expr:
    """The value of the extreme, if the vocabulary has a term for it."""
    vector = name("over'", kind_of(reader, stated.variable, stated.space))  # no formula can hold this name
    inner, is_least = reader.binding(stated.variable, vector), node.base in LOWER
    value = None
    if not stated.space or membership.space(reader, stated.space):
        with suppress(IllTyped, KindError):  # the variable need not be a vector
            tests = [part for each in stated.conditions for part in conjuncts(inner.statement(each))]
            body = inner.number(stated.body)
            value = _quotient(is_least, vector, tests, body) if vector.sort is PARAMETER else None
            value = value or (None if is_least else _support(vector, tests, body))
    if value is None:
        raise Unread("this extreme is not over columns or rows, and the vocabulary has no name for it", span([node]))
    return value
