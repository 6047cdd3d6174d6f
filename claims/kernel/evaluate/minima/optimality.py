"""The one check that a point minimises an `argmin`: it is feasible, and multipliers show that nothing does better.

The multipliers of one minimiser serve for all, degenerate or not, so they also tell what all minimisers share.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from flint import fmpq

from claims.core.convex import is_affine
from claims.core.errors import BadCertificate
from claims.core.terms import BINDERS, Expr
from claims.kernel.evaluate.algebra.linear import (
    CONSTANT,
    Row,
    combination,
    is_rational,
    is_zero,
    null_space,
    slopes,
    solution,
    value_at,
)
from claims.kernel.evaluate.minima.cones import Cone
from claims.kernel.evaluate.minima.problem import Problem, Quadratic, Support
from claims.kernel.numbers import ONE, ZERO, Real, Undefined, bounds, rational, signs

MAX_NORM0 = 10  # entries under norm0; each one doubles the work
_BITS = 40

Numbers = Sequence[fmpq]


class NotCertified(Undefined):
    """There may well be a minimiser, but exact arithmetic cannot show one."""


class NoMinimiser(Undefined):
    """The constraints cannot be met, or the objective has no lower bound: the instance is outside the hypotheses."""


def _has_copies(problem: Problem) -> bool:
    return any(count != ONE for count in problem.counts)


def programs(problem: Problem) -> Iterator[tuple[Support, Quadratic]]:
    """The convex programs, in the order of their multipliers. Raises Undefined where they do not settle the problem."""
    if any(signs(weight) not in ((0, 0), (1, 1)) for weight in problem.norm_weights):
        raise Undefined("a norm or a square may count negatively here, so the problem is not convex")
    if (problem.counted or not problem.symmetric) and _has_copies(problem):
        raise Undefined("norm0 or j in an argmin needs each column written out")
    if len(problem.counted) > MAX_NORM0:
        raise Undefined(f"norm0 in an argmin has {len(problem.counted)} entries here; the limit is {MAX_NORM0}")
    for support in problem.supports():
        program = problem.on(support)
        if program.cones and not _is_exact(program):
            raise NotCertified("beside a norm2 that is not squared, only its own weight or radius may be irrational")
        fixed = [signs(row.get(CONSTANT, ZERO)) for row in program.bounds if row.keys() <= {CONSTANT}]
        if (1, 1) not in fixed:
            if any(greatest > 0 for _, greatest in fixed):
                raise Undefined("it is not certain whether a constraint can be met")
            yield support, replace(program, bounds=[row for row in program.bounds if row.keys() - {CONSTANT}])


def _is_exact(program: Quadratic) -> bool:
    return is_rational([program.cost, dict(enumerate(program.weights)), *program.rows])


def _rounded(x: Real) -> fmpq:
    if isinstance(x, fmpq):
        return x
    middle = sum(bounds(x), ZERO) / 2
    scale = fmpq(2) ** (_BITS + middle.q.bit_length() - middle.p.bit_length())
    return round(middle * scale) / scale


def _rounded_row(row: Row) -> Row:
    return {key: near for key, x in row.items() if (near := _rounded(x))}


def rounded(program: Quadratic) -> Quadratic:
    """The program with 40 bits of each irrational coefficient. Stored points and multipliers belong to this one."""
    if _is_exact(program):
        return program
    squares, limits, equations = (
        list(map(_rounded_row, rows)) for rows in (program.squares, program.bounds, program.equations)
    )
    weights = list(map(_rounded, program.weights))
    return Quadratic(program.size, _rounded_row(program.cost), weights, squares, limits, equations)


def lifted(problem: Problem, point: Numbers) -> list[fmpq]:
    """The variables' entries, then the maxima there, then 1. An irrational norm is rounded up, which never helps."""
    full = [*point, ONE]
    for each in problem.maxima:
        if isinstance(each, Cone):
            full.insert(-1, bounds(each.length(full))[1])
        else:
            full.insert(-1, max(rational(value_at(_rounded_row(row), full)) for row in each))
    return full


def _require(condition: bool, failure: str) -> None:
    if not condition:
        raise BadCertificate(f"is no minimiser, or not shown to be one: {failure}")


def _of_bounds(program: Quadratic, multipliers: Sequence[Real]) -> Sequence[Real]:
    return multipliers[len(program.squares) :][: len(program.bounds)]


def of_cones(program: Quadratic, multipliers: Numbers) -> Iterator[tuple[Cone, Numbers]]:
    rest = iter(multipliers[len(program.squares) + len(program.bounds) + len(program.equations) :])
    return ((cone, [next(rest) for _ in cone.rows]) for cone in program.cones)


def floor(program: Quadratic, multipliers: Numbers) -> fmpq | None:
    """A lower bound of the objective, or None if no point is feasible.

    weight * x**2 >= y * x - y**2 / (4 * weight), and at a feasible point no constraint adds anything, so the objective
    is at least an affine function. That function must be constant.
    """
    _require(len(multipliers) == len(program.rows), f"it needs {len(program.rows)} multipliers")
    _require(all(signs(y)[0] >= 0 for y in _of_bounds(program, multipliers)), "an inequality has a negative multiplier")
    _require(all(cone.admits(y) for cone, y in of_cones(program, multipliers)), "a subgradient of a norm is too long")
    of_squares, rows = multipliers[: len(program.squares)], combination(zip(multipliers, program.rows, strict=True))
    if not any(of_squares) and rows.keys() == {CONSTANT} and signs(rows[CONSTANT])[0] > 0:
        return None
    total = combination([(ONE, rows), (ONE, program.cost)])
    _require(total.keys() <= {CONSTANT}, "the multipliers leave a slope")
    lost = sum((y * y / (4 * rational(weight)) for y, weight in zip(of_squares, program.weights, strict=True)), ZERO)
    return rational(total.get(CONSTANT, ZERO)) - lost


def feasible(program: Quadratic, point: Numbers) -> bool:
    within = all(signs(value_at(row, point))[1] <= 0 for row in program.bounds)
    within = within and all(signs(cone.length(point), point[cone.key])[1] <= 0 for cone in program.cones)
    return within and not any(value_at(row, point) for row in program.equations)


def held(program: Quadratic, multipliers: Numbers) -> list[Row]:
    """The constraints that every minimiser meets with equality."""
    pairs = zip(program.bounds, _of_bounds(program, multipliers), strict=True)
    in_cones = (row for cone, y in of_cones(program, multipliers) for row in cone.held(y))
    return [*(row for row, y in pairs if y), *program.equations, *in_cones]


def gradient(program: Quadratic, multipliers: Numbers) -> list[Row]:
    """Of the Lagrangian, in the unknowns and then the constraints' multipliers. Those of slack bounds stay zero."""
    size, first = program.size, len(program.squares)
    slack = {k for k, y in enumerate(_of_bounds(program, multipliers)) if not y}
    curved = slopes([weight * fmpq(2) for weight in program.weights], program.squares)
    rows = [curved.get(key, {}) for key in range(size)]
    for key, x in program.cost.items():
        if key != CONSTANT:
            rows[key] = combination([(ONE, rows[key]), (x, {CONSTANT: ONE})])
    for k, row in enumerate(program.rows[first:]):
        for key in () if k in slack else row.keys() - {CONSTANT}:
            rows[key][size + k] = row[key]
    return rows


def stationary(program: Quadratic, point: Numbers, multipliers: Numbers) -> tuple[list[Real], list[Real]]:
    """A solution of the KKT equations near the one given, with the same inequalities slack."""
    size, equations = program.size, [*held(program, multipliers), *gradient(program, multipliers)]
    found = solution(equations, [*point[:size], *multipliers[len(program.squares) :]])
    return [*found[:size], ONE], program.multipliers_at([*found[:size], ONE], found[size:])


def _enclosed(program: Quadratic, point: Numbers, multipliers: Numbers) -> list[Real]:
    """A minimiser of a program with irrational coefficients, if it has the active set of the rounded one."""
    enclosure, found = stationary(program, point, multipliers)
    for row, before, y in zip(
        program.bounds, *(_of_bounds(program, each) for each in (multipliers, found)), strict=True
    ):
        if signs(y)[0] <= 0 if before else signs(value_at(row, enclosure))[1] > 0:
            raise Undefined("the active set may change within the enclosure of a coefficient")
    return enclosure


@dataclass(frozen=True)
class Optimum:
    problem: Problem
    point: Sequence[Real]
    faces: Sequence[tuple[Quadratic, Numbers]]  # the programs that reach the minimum, with their multipliers

    def _minimises(self, program: Quadratic, multipliers: Numbers) -> bool:
        """Being feasible is not enough: a larger support may tie by a better fit at a higher price."""
        full = lifted(self.problem, list(map(rational, self.point)))
        return feasible(program, full) and bool(program.objective(full) == floor(program, multipliers))

    @cached_property
    def _directions(self) -> list[list[Real]] | None:
        """They span the differences of minimisers. None if that is not known."""
        problem = self.problem
        if _has_copies(problem):
            return None
        if problem.counted and not all(self._minimises(program, y) for program, y in self.faces):
            return None
        try:
            spaces = [null_space([*face.squares, *held(face, y)], face.size) for face, y in self.faces]
        except Undefined:
            return None
        return [direction for space in spaces for direction in space]

    @cached_property
    def unique(self) -> bool:
        """True only if there is no other minimiser."""
        return all(map(self.shares, self.problem.places))

    def shares(self, expr: Expr, indices: frozenset[str] = frozenset()) -> bool:
        """True only if all minimisers give `expr` one value, the other names being fixed."""
        if not expr.names & self.problem.variables:
            return True
        if self._directions is None:
            return False
        if is_affine(expr, self.problem.variables) and not expr.names & indices:
            return all(is_zero(value_at(row, way)) for row in self.problem.affine(expr) for way in self._directions)
        inner = indices | {expr.index.label} if expr.op in BINDERS else indices
        return all(self.shares(arg, inner) for arg in expr.args)


def certify(problem: Problem, point: Numbers, multipliers: Sequence[Numbers]) -> Optimum:
    """Raises BadCertificate unless `point`, the variables' entries in a row, is a minimiser."""
    _require(len(point) == len(problem.counts), f"it needs {len(problem.counts)} entries")
    found = list(programs(problem))
    _require(len(multipliers) == len(found), f"it needs {len(found)} lists of multipliers")
    if not all(_is_exact(program) for _, program in found):
        return _certify_enclosure(problem, found[0][1], point, multipliers[0])
    full = lifted(problem, point)
    support = tuple(bool(value_at(row, full)) for row in problem.counted)
    own = problem.on(support)
    _require(feasible(own, full), "it breaks a constraint")
    reached, faces = own.objective(full), []
    for (other, program), each in zip(found, multipliers, strict=True):
        if (least := floor(program, each)) is not None:
            # Entries of both supports are left out, so that an irrational price cancels exactly.
            gained = problem.price(a and not b for a, b in zip(other, support, strict=True))
            lost = problem.price(b and not a for a, b in zip(other, support, strict=True))
            low, high = signs(least + gained, reached + lost)
            _require(high >= 0, "the objective may be lower elsewhere")
            if low < 0:
                raise Undefined("two supports tie within the enclosure of a coefficient")
            if low == 0:
                faces.append((program, each))
    return Optimum(problem, point, faces)


def _certify_enclosure(problem: Problem, program: Quadratic, point: Numbers, multipliers: Numbers) -> Optimum:
    if problem.counted:
        raise Undefined("beside norm0, an argmin takes no irrational coefficient but its price or its bound")
    near, full = rounded(program), lifted(problem, point)
    _require(feasible(near, full), "it breaks a constraint")
    _require(floor(near, multipliers) == near.objective(full), "the objective may be lower elsewhere")
    return Optimum(problem, _enclosed(program, full, multipliers)[: len(point)], [(program, multipliers)])
