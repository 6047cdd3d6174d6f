"""The exact values of operations. Each function takes the evaluator, the term, and the values of its arguments.

A number is a Real, a vector a list, a matrix a Matrix, a set a frozenset, an index an int, and a statement a Truth.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import repeat
from operator import mul
from typing import TYPE_CHECKING, Any

from flint import fmpq

from claims.kernel import numbers
from claims.kernel.matrices import Matrix, Vector
from claims.kernel.numbers import ONE, ZERO, Real, Undefined, signs
from claims.kernel.terms import COMPARISONS, INDICES, VECTORS, Expr, constant
from claims.kernel.truth import FALSE, TRUE, UNDECIDED, Truth, connective

if TYPE_CHECKING:
    from claims.kernel.evaluate import World

Rule = Callable[..., Any]


def plain(function: Callable[..., Any]) -> Rule:
    """A function of the arguments alone."""
    return lambda world, expr, *args: function(*args)


def by_coordinates(function: Callable[..., Any]) -> Rule:
    """A function of numbers that acts on each coordinate of a vector."""

    def rule(world: World, expr: Expr, *args: Any) -> Any:
        if expr.kind not in VECTORS:
            return function(*args)
        return list(map(function, *(arg if type(arg) is list else repeat(arg) for arg in args)))

    return rule


def summed(function: Callable[..., Real]) -> Rule:
    """The sum of a function over all coordinates."""
    return lambda world, expr, *vectors: world.design.total(expr.args[0].kind, map(function, *vectors))


@lru_cache(maxsize=8192)
def literal(expr: Expr) -> fmpq | None:
    value: Fraction | None = constant(expr)
    return None if value is None else fmpq(value.numerator, value.denominator)


def product(left: Any, right: Any) -> Any:
    if type(left) is Matrix:
        return left.scaled(right)
    return right.scaled(left) if type(right) is Matrix else left * right


def quotient(left: Any, right: Real) -> Any:
    return left / right if type(left) is type(right) is fmpq and right else product(left, numbers.inverse(right))


def _square(x: Real) -> Real:
    return x * x if type(x) is fmpq else numbers.power(x, 2)  # an enclosure of it stays above zero


def length(world: World, expr: Expr, v: Vector) -> Real:
    return numbers.sqrt(world.design.total(expr.args[0].kind, map(_square, v)))


def power(world: World, expr: Expr) -> Real:
    base, exponent = expr.args
    fixed = literal(exponent)
    if fixed is None or fixed.q > 2:
        return numbers.exp(world.value(exponent) * numbers.log(world.value(base)))
    if base.op == "norm2" and fixed == 2:
        return world.design.total(base.args[0].kind, map(_square, world.value(base.args[0])))
    return numbers.power(world.value(base) if fixed.q == 1 else numbers.sqrt(world.value(base)), int(fixed.p))


def ones(world: World, expr: Expr) -> Vector:
    return [ONE] * len(world.counts(expr.kind))


def identity(world: World, expr: Expr) -> Matrix:
    return Matrix.identity(world.design.counts[expr.kind[0]])


def matrix_product(left: Matrix, right: Matrix | Vector) -> Matrix | Vector:
    return left @ right if isinstance(right, Matrix) else left.times(right)


def on_block(function: Callable[[Matrix], Any]) -> Rule:
    return lambda world, expr, matrix, kept=None: function(matrix.block(kept))


def restricted(v: Vector, kept: frozenset[int]) -> Vector:
    return [x if k in kept else ZERO for k, x in enumerate(v)]


def complement(world: World, expr: Expr, kept: frozenset[int]) -> frozenset[int]:
    return frozenset(range(world.design.d)) - kept


def cardinality(world: World, expr: Expr, kept: frozenset[int]) -> fmpq:
    return fmpq(sum(world.design.counts["d"][k] for k in kept))


def _passing(truths: Iterable[Truth]) -> frozenset[int]:
    truths = list(truths)
    if not {*truths} <= {TRUE, FALSE}:
        raise Undefined("it is not certain which columns are in a set")
    return frozenset(k for k, truth in enumerate(truths) if truth is TRUE)


def support(v: Vector) -> frozenset[int]:
    return _passing(_compared("!=", x, ZERO) for x in v)


def selection(world: World, expr: Expr) -> frozenset[int]:
    return _passing(map(world.truth, world.bodies(expr)))


def _compared(op: str, left: Real, right: Real) -> Truth:
    least, greatest = signs(left, right)
    if least == greatest:
        return TRUE if least in COMPARISONS[op] else FALSE
    allowed = [sign in COMPARISONS[op] for sign in range(least, greatest + 1)]
    return TRUE if all(allowed) else UNDECIDED if any(allowed) else FALSE


def comparison(world: World, expr: Expr, left: Real, right: Real) -> Truth:
    kind = expr.args[0].kind
    if kind in INDICES:
        if left == right and world.design.counts["d" if kind == "column" else "n"][left] > 1:
            raise Undefined("it compares the copies of a repeated row or column; write them out")
        return _compared(expr.op, fmpq(left), fmpq(right))
    return _compared(expr.op, ZERO, ZERO) if expr.args[0] is expr.args[1] else _compared(expr.op, left, right)


def joined(decisive: Truth) -> Rule:
    return lambda world, expr: connective(map(world.truth, expr.args), decisive)


def quantified(decisive: Truth) -> Rule:
    return lambda world, expr: connective(map(world.truth, world.bodies(expr)), decisive)


def reduced(function: Callable[[Iterable[Real]], Real]) -> Rule:
    return lambda world, expr: function(map(world.value, world.bodies(expr)))


def loop_sum(world: World, expr: Expr) -> Real:
    return sum((mul(count, world.value(body)) for count, body in world.counted_bodies(expr)), ZERO)


def cone_constant(world: World, expr: Expr, alpha: Real, kept: frozenset[int]) -> Real:
    return world.cone_constant(expr.op, alpha, kept)
