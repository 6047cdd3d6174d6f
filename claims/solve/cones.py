"""Exact minimisers of programs with Euclidean norms.

Once the vector in each norm has a direction, the optimality conditions are linear. The directions are read off
cvxpy's answer, so a minimiser is found only if they are short fractions of rational length.
"""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq

from claims.core.errors import BadCertificate
from claims.kernel.evaluate.algebra.linear import Row, combination, solution, value_at
from claims.kernel.evaluate.minima.cones import Cone
from claims.kernel.evaluate.minima.optimality import NotCertified, feasible, floor, gradient, held, of_cones
from claims.kernel.evaluate.minima.problem import Quadratic
from claims.kernel.numbers import ONE, ZERO, Undefined, approximate, rational, sqrt
from claims.solve.conic import Guess, propose_guess
from claims.solve.floats import near, simplest

MAX_STEPS = 60  # the largest whole entry of a direction that is made up
_NOISE = fmpq(1, 10**4)  # about the error of cvxpy's answer at a tie, relative to its size
_TOLERANCES = (_NOISE, fmpq(1, 10**7))

Direction = list[fmpq]  # its length in the cone's weights is 1


class NotRational(NotCertified):
    """There is a minimiser, but no exact one was found."""


def _unit(cone: Cone, v: Sequence[fmpq]) -> Direction | None:
    length = sqrt(sum((weight * x * x for weight, x in zip(cone.weights, v, strict=True)), ZERO))
    return [x / length for x in v] if isinstance(length, fmpq) and length else None


def _roundings(ratios: Sequence[fmpq], tolerance: fmpq) -> Iterator[Sequence[fmpq]]:
    """Vectors in nearly these proportions, the simplest first."""
    yield [simplest(x - tolerance, x + tolerance) for x in ratios]
    floats, error = list(map(float, ratios)), float(tolerance)
    for steps in range(1, MAX_STEPS + 1 if tolerance > _NOISE else 0):
        nearest = [round(steps * x) for x in floats]
        moved = ([*nearest[:k], x + side, *nearest[k + 1 :]] for k, x in enumerate(nearest) for side in (1, -1))
        for v in (nearest, *moved):
            if all(abs(a / steps - x) <= error and a * x >= 0 for a, x in zip(v, floats, strict=True)):
                yield list(map(fmpq, v))


def _direction(cone: Cone, point: Sequence[fmpq], tolerance: fmpq) -> Direction:
    values = [rational(value_at(row, point)) for row in cone.entries]
    largest = max(map(abs, values))
    for v in _roundings([x / largest for x in values], tolerance):
        if unit := _unit(cone, v):
            return unit
    raise NotRational


class Face(NamedTuple):
    """A guess in short fractions, with the equations that keep each cone at its tip or along its direction.

    The unknowns of these are the program's, and then the multipliers of its constraints.
    """

    point: list[fmpq]
    multipliers: list[fmpq]
    equations: list[Row]


def face(program: Quadratic, guess: Guess, tolerance: fmpq) -> Face:
    """Raises NotRational if some norm has no direction of rational length within the tolerance."""
    point, noise = [*guess[0], ONE], min(tolerance, _NOISE) * (1 + max(map(abs, guess[0])))
    multipliers = [near(float(y), float(tolerance)) for y in guess[1][: len(replace(program, cones=()).rows)]]
    equations: list[Row] = []
    for cone, (mu, *ys) in of_cones(program, guess[1]):
        first, length = program.size + len(multipliers) - len(program.squares), approximate(cone.length(point))
        if float(mu) < float(point[cone.key]) - length:  # it is slack
            multipliers += [ZERO] * len(cone.rows)
            equations += ({first + k: ONE} for k in range(len(cone.rows)))
        elif length <= float(noise):
            multipliers += (near(float(y), float(min(tolerance, _NOISE))) for y in (mu, *ys))
            equations += cone.rows
        else:
            normal = [weight * x for weight, x in zip(cone.weights, _direction(cone, point, tolerance), strict=True)]
            multipliers += (near(float(mu), float(tolerance)) * x for x in (ONE, *normal))
            equations += (combination([(ONE, {first + k: ONE}), (-x, {first: ONE})]) for k, x in enumerate(normal, 1))
    errors = (max(noise, abs(x) * tolerance) for x in guess[0])
    return Face(
        [simplest(x - error, x + error) for x, error in zip(guess[0], errors, strict=True)], multipliers, equations
    )


def on_face(program: Quadratic, start: Face, waived: Container[Row] = ()) -> list[fmpq]:
    """The unknowns and the constraints' multipliers that meet the optimality conditions, but for the waived ones."""
    conditions = [*held(program, start.multipliers), *gradient(program, start.multipliers)]
    equations = [*start.equations, *(row for row in conditions if row not in waived)]
    return list(map(rational, solution(equations, [*start.point, *start.multipliers[len(program.squares) :]])))


@lru_cache(maxsize=256)  # many instances of a search differ only in what the estimator does not name
def _solved(program: Quadratic) -> tuple[bool, Guess | None]:
    """Whether cvxpy found a minimiser, and an exact one if there is one near it."""
    if (guess := propose_guess(program)) is None:
        return False, None
    for tolerance in _TOLERANCES:
        with suppress(Undefined, BadCertificate):
            values = on_face(program, face(program, guess, tolerance))
            point = [*values[: program.size], ONE]
            multipliers = list(map(rational, program.multipliers_at(point, values[program.size :])))
            if feasible(program, point) and floor(program, multipliers) == program.objective(point):
                return True, (point, multipliers)
    return True, None


def solved_with_cones(program: Quadratic) -> Guess:
    """The unknowns with a last entry 1, and the multipliers. Raises Undefined."""
    exists, found = _solved(program)
    if not exists:
        raise Undefined("the solver finds no minimiser of the argmin here")
    if found is None:
        raise NotRational(
            "no exact minimiser was found: with a norm2 that is not squared, one is certified only where it is rational"
            " and each such norm, with its weight, is rational too"
        )
    return found
