"""Statements about all vectors. To certify one takes z3 and a proof, so the search first tries it at a few vectors."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import count, islice, product

import numpy as np
from flint import fmpq, fmpq_mat
from msgspec import structs

from claims.core.errors import BadInput
from claims.core.setting import Setting
from claims.core.sorts import Size
from claims.core.terms import BINDERS, OVER_NOISE, Expr, binder, listed, logic, name
from claims.kernel.evaluate.algebra.matrices import Rationals, are_rational
from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.truth import TRUE, UNDECIDED
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import ONE, ZERO, Undefined
from claims.search.edits import axes, matrices
from claims.solve.floats import near, scaled
from claims.syntax.statement import Statement

_NESTED = 6  # probes for each of several quantifiers that stand inside one another
_FAR = fmpq(1000)


@lru_cache(maxsize=8192)
def over_vectors(statement: Expr) -> bool:
    """Whether some part of it speaks of all vectors."""
    return "every" in statement.ops and any(node.op in BINDERS and node.index.is_vector for node in statement.walk())


@lru_cache(maxsize=1024)
def vector_terms(setting: Setting, size: Size) -> tuple[Expr, ...]:
    """The claim's own vectors of this length, which are what a proof would put into a hypothesis about all."""
    nodes = (node for part in reversed(setting.parts) for node in part.walk(BINDERS + OVER_NOISE))
    own = (name(label, setting.free[label]) for label, _ in setting.free_vectors)
    return tuple(term for term in dict.fromkeys([*nodes, *own]) if term.is_vector and term.length == size)[:6]


def acting_on(setting: Setting, size: Size) -> list[str]:
    """The matrices whose columns run along this size."""
    return [label for label, sizes in axes(setting).items() if sizes[1:] == (size,)]


def _flattest_directions(world: World, size: Size) -> Iterator[Rationals]:
    """Of each matrix: its null vectors, or if it has none, about its last singular vector."""
    for label in acting_on(world.setting, size):
        matrix = fmpq_mat([list(row) for row in matrices(world.instance)[label]])
        basis, nullity = matrix.numer_denom()[0].nullspace()
        yield from (list(map(fmpq, v)) for v in basis.transpose().tolist()[:nullity])
        if not nullity:
            last = np.linalg.svd(scaled(matrix.entries())[0].reshape(matrix.nrows(), -1))[2][-1]
            yield [near(round(x, 6), 0.01) for x in last / np.abs(last).max()]


def _probes(world: World, size: Size, points: Sequence[Rationals]) -> Iterator[Rationals]:
    length = len(world.instance.counts[size])
    yield from (point for point in points if len(point) == length)
    yield from _flattest_directions(world, size)
    for term in vector_terms(world.setting, size):
        with suppress(Undefined):
            if are_rational(v := world.vector(term)):
                yield v
    for place, entry in product(range(min(length, 3)), (ONE, -_FAR, _FAR)):
        yield [entry if k == place else ZERO for k in range(length)]
    yield from islice(product((ONE, -ONE, ZERO), repeat=length), 27)


@lru_cache(maxsize=8192)
def _body_at(loop: Expr, point: Expr) -> Expr:
    return loop.body_at(point)


def consequences(world: World, statement: Expr, points: Sequence[Rationals] = ()) -> Iterator[Expr]:
    """Statements about no more than single vectors that follow from it here. `points` are tried first."""
    op, args = statement.op, statement.args
    parts: Sequence[Expr] = ()
    if not over_vectors(statement):
        yield statement
    elif op == "all" and statement.index.is_vector:
        index = statement.index
        probes = dict.fromkeys(listed(v, index.sort) for v in _probes(world, index.length, points))
        parts = [_body_at(statement, v) for v in islice(probes, _NESTED if over_vectors(statement.body) else None)]
    elif op in ("all", "and"):
        parts = args if op == "and" else world.bodies(statement)
    elif op == "or" and not any(over_vectors(other) or world.truth(other) is TRUE for other in args[:-1]):
        parts = args[-1:]
    elif op == "not" and args[0].op == "any":
        parts = [binder("all", args[0].label, args[0].domain, logic("not", args[0].body))]
    for part in parts:
        yield from consequences(world, part, points)


def seems_met(world: World, hypothesis: Expr, points: Sequence[Rationals] = ()) -> bool:
    """Whether it is met, or if it is about all vectors, whether no probe breaks it."""
    if not over_vectors(hypothesis):
        return world.meets(hypothesis)
    with suppress(Undefined):
        return all(world.truth(each) in (TRUE, UNDECIDED) for each in consequences(world, hypothesis, points))
    return False


def seems_to_meet_all(world: World, points: Sequence[Rationals] = ()) -> bool:
    return all(seems_met(world, hypothesis, points) for hypothesis in world.setting.hypotheses)


@lru_cache(maxsize=256)
def opened(statement: Statement) -> Statement:
    """The claim with a free name for each vector or set that its conclusion says "for all" of."""
    labels = (label for k in count(1) if (label := f"probe{k}") not in dict(statement.declared))
    free: list[Expr] = []

    def visit(part: Expr) -> Expr:
        if part.op == "not" and part.args[0].op == "any" and "every" in part.ops:
            return visit(binder("all", part.args[0].label, part.args[0].domain, logic("not", part.args[0].body)))
        if part.op == "all" and part.domain.op == "every":
            free.append(name(next(labels), part.index.sort))
            return visit(part.body_at(free[-1]))
        if part.op == "all":
            return part.with_args(part.domain, visit(part.body))
        return part.with_args(*map(visit, part.args)) if part.op in ("and", "or") else part

    conclusion, conditions = visit(statement.conclusion), []
    if not any(term.is_vector for term in free):
        return statement
    while conclusion.op == "or" and len(conclusion.args) == 2 and conclusion.args[0].op == "not":
        conditions.append(conclusion.args[0].args[0])
        conclusion = conclusion.args[1]
    with suppress(BadInput):  # past a limit on hypotheses or names
        wider = replace(
            statement,
            vectors=(*statement.vectors, *(f"{term.label}:{term.length}" for term in free if term.is_vector)),
            sets=(*statement.sets, *(f"{term.label}:{term.length}" for term in free if term.is_set)),
            hints=(),
        )
        return replace(wider, formula=wider.write(conclusion), assume=(*wider.assume, *map(wider.write, conditions)))
    return statement


def closed(statement: Statement, instance: Instance) -> Instance:
    """An instance of the opened claim as one of the claim: its further vectors are where the conclusion may fail."""
    further = (v for label, v in instance.vectors.items() if label not in statement.free)
    return structs.replace(instance, points=(*instance.points, *further))
