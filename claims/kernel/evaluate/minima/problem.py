"""An `argmin` on one instance, as quadratic programs with linear constraints.

Each absolute value and each maximum becomes one more unknown, which is bounded below by its pieces, and so does each
Euclidean norm, by a cone. `norm0` gives one program for each support. Repeated columns share one unknown: the problem
is convex and symmetric in them, so the average of a minimiser over the copies is a minimiser.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Protocol

from flint import fmpq

from claims.core.convex import Term, ball, excess, is_equation, pieces, terms
from claims.core.estimators import Estimator
from claims.core.sorts import Size
from claims.core.terms import Expr, number
from claims.kernel.evaluate.algebra.linear import CONSTANT, Row, combination, is_zero, value_at
from claims.kernel.evaluate.minima.cones import Cone
from claims.kernel.numbers import ZERO, Real, Undefined, inverse, rational, short_bounds, signs, sqrt

MAX_VARIABLES = 500  # the Lasso itself has a check of its own, and no such limit

Support = tuple[bool, ...]


class Values(Protocol):
    """What a problem needs of an evaluator."""

    def value(self, expr: Expr) -> Any: ...

    def apply(self, expr: Expr, args: Sequence[Any]) -> Any:
        """The operation of `expr` on other values of its arguments."""

    def counts(self, size: Size) -> Sequence[Real]:
        """How many coordinates each entry of a vector stands for."""

    def counted_bodies(self, binder: Expr) -> Iterable[tuple[Real, Expr]]: ...


@dataclass(frozen=True)
class Quadratic:
    """Minimise cost + the sum of weight * row**2 over the squares, where bounds <= 0 and equations == 0, in cones."""

    size: int
    cost: Row
    weights: Sequence[Real]
    squares: Sequence[Row]
    bounds: Sequence[Row]
    equations: Sequence[Row]
    cones: Sequence[Cone] = ()

    def __hash__(self) -> int:
        return hash(str(self.rows))

    @property
    def rows(self) -> list[Row]:
        """In the order of their multipliers."""
        return [*self.squares, *self.bounds, *self.equations, *(row for cone in self.cones for row in cone.rows)]

    def multipliers_at(self, point: Sequence[Real], of_constraints: Sequence[Real]) -> list[Real]:
        """A square's multiplier is its derivative."""
        pairs = zip(self.weights, self.squares, strict=True)
        return [*((weight + weight) * value_at(row, point) for weight, row in pairs), *of_constraints]

    def objective(self, point: Sequence[Real]) -> Real:
        entries = (value_at(row, point) for row in self.squares)
        return sum(
            (weight * x * x for weight, x in zip(self.weights, entries, strict=True)), value_at(self.cost, point)
        )


class Problem:
    """The unknowns are the variables' entries, at `places`, and then one for each of the `maxima`."""

    def __init__(self, estimator: Estimator, scope: Values) -> None:
        self.scope, self.variables, self.one = scope, estimator.labels, scope.value(number(1))
        self.symmetric = "j" not in estimator.names  # in the copies of a coordinate
        self.places: dict[Expr, range] = {}
        self.counts: list[Real] = []
        for variable in estimator.variables:
            counts = self._counts(variable)
            self.places[variable] = range(len(self.counts), len(self.counts) + len(counts))
            self.counts += counts
        if len(self.counts) > MAX_VARIABLES:
            raise Undefined(f"an argmin has {len(self.counts)} unknowns here; the limit is {MAX_VARIABLES}")
        self.maxima: list[list[Row] | Cone] = []
        self.counted: list[Row] = []  # the entries under norm0; the key CONSTANT - 1 - k says that entry k is not zero
        self.norm_weights: list[Real] = []  # the problem is convex if none is negative
        self._known: dict[Expr, list[Row]] = {}
        self._squares: list[tuple[Real, Row]] = []
        self._bounds: list[Row] = []
        self._equations: list[Row] = []
        self._cost = self._sum(estimator.objective, self.one)
        for constraint in estimator.constraints:
            self._constrain(constraint, self.one)

    def _counts(self, expr: Expr) -> list[Real]:
        return [self.one] if expr.is_number else list(self.scope.counts(expr.length))

    def affine(self, expr: Expr) -> list[Row]:
        """The entries of an affine vector, or the one row of an affine number."""
        if expr not in self._known:
            self._known[expr] = self._affine(expr)
        return self._known[expr]

    def _affine(self, expr: Expr) -> list[Row]:
        one, scope = self.one, self.scope
        if not expr.names & self.variables:
            value = scope.value(expr)
            return [{} if is_zero(x) else {CONSTANT: x} for x in ([value] if expr.is_number else value)]
        if expr.op == "name":
            return [{key: one} for key in self.places[expr]]
        if expr.op == "at":
            return [self.affine(expr.args[0])[scope.value(expr.args[1])]]
        if expr.op == "sum over":
            return [combination((count, self.affine(body)[0]) for count, body in scope.counted_bodies(expr))]
        length = len(self._counts(expr))
        if expr.op in ("+", "-"):
            left, right = (self.affine(arg) * (length if arg.is_number else 1) for arg in expr.args)
            sign = one if expr.op == "+" else -one
            return [combination([(one, a), (sign, b)]) for a, b in zip(left, right, strict=True)]
        # Any other operation is linear in its one moving argument, so it acts on each unknown's coefficients alone.
        moving = next(arg for arg in expr.args if arg.names & self.variables)
        inner, zero = self.affine(moving), one - one
        rows: list[Row] = [{} for _ in range(length)]
        for key in sorted({CONSTANT}.union(*inner)):
            column = [row.get(key, zero) for row in inner]
            given = column[0] if moving.is_number else column
            image = scope.apply(expr, [given if arg is moving else scope.value(arg) for arg in expr.args])
            for row, x in zip(rows, [image] if expr.is_number else image, strict=True):
                if not is_zero(x):
                    row[key] = x
        return rows

    def _sum(self, expr: Expr, factor: Real) -> Row:
        """The linear part of factor * expr, whose squares go to the objective."""
        parts = []
        for term in terms(expr, self.variables):
            weight = factor * self.scope.value(term.weight)
            if term.atom == "sum":
                bodies = self.scope.counted_bodies(term.arg)
                parts += [(self.one, self._sum(body, weight * count)) for count, body in bodies]
            elif term.atom == "linear":
                parts.append((weight, self.affine(term.arg)[0]))
            else:
                self.norm_weights.append(weight)
                parts += self._norm(term, weight)
        return combination(parts)

    def _norm(self, term: Term, weight: Real) -> list[tuple[Real, Row]]:
        if term.atom == "max":
            return [(weight, self._maximum(list(self._pieces(term.arg))))]
        if term.atom == "norm2":
            return [(self.one, self._length(term.arg, weight * weight))]
        rows = self.affine(term.arg)
        if term.atom == "norminf":
            return [(weight, self._maximum([*rows, *map(self._negated, rows)]))]
        entries = [(weight * count, row) for count, row in zip(self._counts(term.arg), rows, strict=True) if row]
        if term.atom == "norm1":
            return [(share, self._maximum([row, self._negated(row)])) for share, row in entries]
        if term.atom == "norm0":
            return [(share, self._indicator(row)) for share, row in entries]
        self._squares += [] if is_zero(weight) else entries
        return []

    def _pieces(self, expr: Expr) -> Iterator[Row]:
        for piece in pieces(expr, self.variables):
            if piece.op == "norm2" and piece.names & self.variables:
                yield self._length(piece.args[0], self.one)
            elif piece.op != "max over" or not piece.names & self.variables:
                yield self.affine(piece)[0]
            elif bodies := list(self.scope.counted_bodies(piece)):
                yield from (row for _, body in bodies for row in self._pieces(body))
            else:
                raise Undefined("an extreme over no coordinates")

    def _negated(self, row: Row) -> Row:
        return {key: -x for key, x in row.items()}

    def _maximum(self, rows: list[Row]) -> Row:
        key = len(self.counts) + len(self.maxima)
        self.maxima.append(rows)
        self._bounds += [row | {key: -self.one} for row in rows]
        return {key: self.one}

    def _length(self, vector: Expr, square: Real) -> Row:
        """The Euclidean norm times the root of `square`."""
        least, greatest = (square, square) if isinstance(square, fmpq) else short_bounds(square)
        if least <= 0 and (least or greatest):
            raise Undefined("the weight of a norm2 in an argmin must be zero, or certainly positive")
        pairs = zip(self._counts(vector), self.affine(vector), strict=True)
        entries = [(rational(count), row) for count, row in pairs if row and least]
        weights, rows = [least * count for count, _ in entries], [row for _, row in entries]
        if not rows:
            return {}
        factor = sqrt(square * entries[0][0])
        if len(rows) == 1 and (isinstance(factor, fmpq) or least != greatest):  # unless a cone keeps it rational
            return combination([(factor, self._maximum([rows[0], self._negated(rows[0])]))])
        self.maxima.append(cone := Cone(len(self.counts) + len(self.maxima), weights, rows, greatest / least))
        return {cone.key: self.one}

    def _within(self, constraint: Expr, term: Term) -> None:
        """A ball, scaled to the radius 1: its own may be a root."""
        value = self.scope.value
        fixed = (each for each in terms(excess(constraint), self.variables) if not each.arg.names & self.variables)
        weight, room = value(term.weight), -sum((value(each.weight * each.arg) for each in fixed), ZERO)
        self.norm_weights.append(weight)
        if signs(room) == (0, 0):
            self._equations += [] if is_zero(weight) else self.affine(term.arg)
            return
        if signs(room) != (1, 1):
            raise Undefined("the argmin has no minimiser here: a norm is bounded by a number that may be negative")
        ratio = weight * inverse(room)
        length = self._length(term.arg, ratio if term.atom == "square" else ratio * ratio)
        self._bounds.append(length | {CONSTANT: -self.one})

    def _indicator(self, row: Row) -> Row:
        self.counted.append(row)
        return {CONSTANT - len(self.counted): self.one}

    def _constrain(self, constraint: Expr, count: Real) -> None:
        if constraint.op == "and":
            for part in constraint.args:
                self._constrain(part, count)
        elif constraint.op == "all":
            for copies, body in self.scope.counted_bodies(constraint):
                self._constrain(body, count * copies)
        elif term := ball(constraint, self.variables):
            self._within(constraint, term)
        else:
            row = self._sum(excess(constraint), count)
            (self._equations if is_equation(constraint, self.variables) else self._bounds).append(row)

    def supports(self) -> Iterator[Support]:
        """Which entries under norm0 may be other than zero, in every way; with no norm0, one empty support."""
        return product((False, True), repeat=len(self.counted))

    def on(self, support: Support) -> Quadratic:
        """The convex problem in which these entries count and the others are zero. Its cost leaves out their price."""
        bounds = [_convex(row) for row in self._bounds]
        for k, row in enumerate(self._bounds if support else ()):
            bounds[k] = combination([(self.one, bounds[k]), (_price(row, support, self.one), {CONSTANT: self.one})])
        zeros = [row for row, counts in zip(self.counted, support, strict=True) if not counts]
        weights, squares = [weight for weight, _ in self._squares], [row for _, row in self._squares]
        size = len(self.counts) + len(self.maxima)
        cones = [each for each in self.maxima if isinstance(each, Cone)]
        return Quadratic(size, _convex(self._cost), weights, squares, bounds, [*self._equations, *zeros], cones)

    def price(self, support: Iterable[bool]) -> Real:
        """What these entries under norm0 add to the objective."""
        return _price(self._cost, support, self.one)

    def values(self, point: Sequence[Real]) -> Mapping[Expr, Any]:
        entries = {variable: [point[key] for key in place] for variable, place in self.places.items()}
        return {variable: x[0] if variable.is_number else x for variable, x in entries.items()}


def _convex(row: Row) -> Row:
    return {key: x for key, x in row.items() if key >= CONSTANT}


def _price(row: Row, support: Iterable[bool], one: Real) -> Real:
    keys = (CONSTANT - 1 - k for k, counts in enumerate(support) if counts)
    return sum((row[key] for key in keys if key in row), one - one)
