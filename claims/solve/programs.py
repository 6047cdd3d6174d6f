"""Proposes exact minimisers of an `argmin`, with multipliers, and further minimisers where there are several."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from flint import fmpq

from claims.core.convex import recognise
from claims.core.errors import BadCertificate
from claims.core.model import PARAMETER, J
from claims.core.setting import Setting
from claims.kernel.evaluate.algebra.linear import CONSTANT, combination, null_space, value_at
from claims.kernel.evaluate.minima.optimality import (
    NoMinimiser,
    Numbers,
    feasible,
    floor,
    held,
    lifted,
    programs,
    rounded,
    stationary,
)
from claims.kernel.evaluate.minima.problem import Problem, Quadratic
from claims.kernel.numbers import ONE, ZERO, Undefined, approximate, rational
from claims.solve.complementary import exact_pivots
from claims.solve.cones import solved_with_cones
from claims.solve.conic import Guess, propose_guess
from claims.syntax.statement import Statement

# In unknowns and constraints: up to the first size pivots are quicker than cvxpy, and past the second too slow to try.
PIVOTS_FIRST, PIVOTS_AT_ALL = 60, 400
MAX_OTHERS = 12

Solved = tuple[list[fmpq], list[fmpq]]  # the unknowns with a last entry 1, and the multipliers


def has_argmin(statement: Statement) -> bool:
    """Whether it defines an estimator that is no Lasso, and so has no fast path."""
    return any(estimator.mu is None for estimator in statement.own_estimators)


def has_cones(setting: Setting) -> bool:
    """Whether an estimator of it has an exact minimiser only on some instances."""
    return any(recognise(estimator).conic for estimator in setting.own_estimators)


def order(program: Quadratic) -> int:
    return program.size + len(program.bounds) + len(program.equations)


def polished(program: Quadratic, guess: Guess | None) -> Solved | None:
    """The exact solution on the active set of a guess, if that is the right one."""
    if guess is not None:
        with suppress(Undefined, BadCertificate):
            point, multipliers = (list(map(rational, part)) for part in stationary(program, *guess))
            if feasible(program, point) and floor(program, multipliers) is not None:
                return point, multipliers
    return None


def solved(program: Quadratic) -> Solved | None:
    """None if it has no minimiser."""
    if program.cones:
        return solved_with_cones(program)
    if not program.bounds:
        return polished(program, ([ZERO] * program.size, [ZERO] * len(program.rows)))
    if order(program) > PIVOTS_FIRST:
        if (guess := propose_guess(program)) is None:
            return None
        if found := polished(program, guess):
            return found
    if order(program) > PIVOTS_AT_ALL:
        raise Undefined("the solver's answer to the argmin could not be made exact")
    if (values := exact_pivots(program, ZERO)) is None:
        return None
    point = [*map(rational, values[: program.size]), ONE]
    return point, list(map(rational, program.multipliers_at(point, values[program.size :])))


def _infeasibility(program: Quadratic) -> list[fmpq]:
    """Multipliers that show that no point is feasible: the least violations of the constraints."""
    slacks = range(program.size, program.size + len(program.bounds))
    rows = [*(row | {key: ONE} for row, key in zip(program.bounds, slacks, strict=True)), *program.equations]
    nearest = solved(Quadratic(slacks.stop, {}, [ONE] * len(rows), rows, [{key: -ONE} for key in slacks], []))
    if nearest is None or not any(violations := nearest[1][: len(rows)]):
        raise NoMinimiser("the argmin has no minimiser here: its objective has no lower bound")
    return [ZERO] * len(program.squares) + violations


def optimum(
    problem: Problem, solve: Callable[[Quadratic], Solved | None] = solved
) -> tuple[list[fmpq], list[list[fmpq]]]:
    """A minimiser, and the multipliers of each of the problem's programs."""
    candidates, multipliers = [], []
    for support, program in programs(problem):
        program = rounded(program)
        found = solve(program)
        multipliers.append(found[1] if found else _infeasibility(program))
        if found:
            point, price = found[0], problem.price(support)
            value = program.objective(point) + price
            candidates.append((value if type(value) is fmpq else approximate(value), point[: len(problem.counts)]))
    if not candidates:
        raise NoMinimiser("the argmin has no minimiser here: its constraints cannot be met")
    exact = all(type(value) is fmpq for value, _ in candidates)
    return min(candidates, key=lambda pair: pair[0] if exact else float(pair[0]))[1], multipliers


def _on_face(program: Quadratic, multipliers: Numbers, centre: Numbers, axes: Sequence[int]) -> Iterator[list[fmpq]]:
    """The minimisers of one program that are nearest to points far from `centre` along some axes."""
    levels = (y / (2 * rational(weight)) for y, weight in zip(multipliers, program.weights, strict=False))
    fixed = [
        combination([(ONE, row), (-level, {CONSTANT: ONE})]) for row, level in zip(program.squares, levels, strict=True)
    ]
    limits = [*program.bounds, *(cone.rows[0] for cone in program.cones)]  # a slack cone is checked afterwards
    face = Quadratic(program.size, {}, [ONE] * len(centre), [], limits, [*fixed, *held(program, multipliers)])
    directions = null_space(face.equations, face.size)
    reach = 4 * (1 + sum(map(abs, centre)))
    moving = [key for key in axes if any(way[key] for way in directions)]
    moves = [{key: step} for key in moving[: len(directions)] for step in (reach, -reach)]
    for move in moves or [{}]:
        target = [x + move.get(key, ZERO) for key, x in enumerate(centre)]
        distances = [combination([(ONE, {key: ONE, CONSTANT: -x})]) for key, x in enumerate(target)]
        if found := solved(replace(face, squares=distances)):
            yield found[0][: len(centre)]


def others(problem: Problem, point: Sequence[fmpq], multipliers: Sequence[Sequence[fmpq]]) -> list[list[fmpq]]:
    """Other minimisers: the extremes in each coordinate, and without norm0 the centre of those too."""
    full, found = lifted(problem, point), [list(point)]
    j = problem.scope.value(J)  # not all are listed, so the column that a claim may name goes first
    singled = {place[j] for variable, place in problem.places.items() if variable.sort is PARAMETER}
    axes = sorted(range(len(point)), key=lambda key: key not in singled)
    support = tuple(bool(value_at(row, full)) for row in problem.counted)
    reached = approximate(rounded(problem.on(support)).objective(full) + problem.price(support))
    for (other, program), each in zip(programs(problem), multipliers, strict=True):
        least = floor(near := rounded(program), each)
        if least is not None and len(found) <= MAX_OTHERS and approximate(least + problem.price(other)) == reached:
            on_face = islice(_on_face(near, each, point, axes), MAX_OTHERS)
            found += (x for x in on_face if x not in found and (not near.cones or feasible(near, lifted(problem, x))))
    if len(found) > 1 and not problem.counted:
        found.append([sum(column, ZERO) / len(found) for column in zip(*found, strict=True)])
    return found[1:]
