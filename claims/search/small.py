"""Tiny problems in short numbers. They give most claims a valid case, and most false claims a counterexample."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import copy
from functools import lru_cache
from itertools import islice, product
from random import Random
from typing import Any

from flint import fmpq
from msgspec.structs import replace

from claims.core.model import DELTA, EPS, LAM, POSITIVE, THETA_HAT, THETA_STAR, N, X, Y
from claims.kernel.evaluate.algebra.matrices import Rationals
from claims.kernel.evaluate.design.matrix import Design
from claims.kernel.evaluate.functions import Table
from claims.kernel.evaluate.instance import Instance, Regression, Rows
from claims.kernel.evaluate.scope import Proposer
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import ONE, ZERO, Undefined
from claims.search import groups
from claims.search.edits import assembled, axes, changed, rounded, with_arrays
from claims.search.functions import applications, formulas_for, tabulated
from claims.search.moves import Misses
from claims.search.settle import settle
from claims.solve.lasso import Solver
from claims.syntax.statement import GAUSSIAN, Statement

COUNT = 60
_SPARE = [fmpq(x) for x in ("1", "2", "1/2", "3", "1/4", "1/10", "5")]
_ENTRIES = [fmpq(x) for x in (1, 1, 1, -1, -1, 0, 0, 2, -2, 3)]
_UNITS = [fmpq(x) for x in ("1", "1/2", "2", "1/4", "3")]
_HAT, _RESIDUAL = THETA_HAT, Y - X @ THETA_HAT
OWN_VECTORS = {
    "d": (_HAT, _HAT, _HAT, DELTA, THETA_STAR, X.T @ _RESIDUAL / N / LAM),
    "n": (_RESIDUAL, _RESIDUAL, _RESIDUAL / N / LAM, EPS),
}
_BY_NAME = ("scalars", "vectors", "sets", "matrices", "functions", "sizes", "groups")
_LENGTHS = (1, 2, 2, 3)
_FIRST = (0, 5)  # the places of the problems with single entries that come before all others
_SHAPES = ((1, 1), (2, 2), (1, 2), (2, 1), (2, 2), (3, 2), (2, 3), (3, 3))


def _spare(random: Random, signed: bool = True) -> fmpq:
    return random.choice(_SPARE) * (random.choice((ONE, -ONE, ZERO, ONE)) if signed else ONE)


def _scalars(setting: Statement, given: Mapping[str, fmpq], random: Random) -> dict[str, fmpq]:
    # An equation such as a**2 == 4 defines one root. A negative start lets `settle` find the other.
    roots = [
        label for label, (_, value) in setting.definitions.items() if "sqrt" in value.ops and label not in POSITIVE
    ]
    free = [label for label in setting.free_scalars if label not in setting.definitions]
    free += [label for label in roots if random.random() < 0.5]
    scalars = {label: given.get(label) or _spare(random, label not in POSITIVE) for label in free}
    return scalars | ({"lam": ZERO} if setting.zero_penalty else {})


def _matrix(rows: int, columns: int, random: Random) -> Rows:
    unit = random.choice((ONE, ONE, ONE, ONE, fmpq(1, 2), fmpq(1, 10), fmpq(10)))
    entries = [[unit * x for x in random.choices(_ENTRIES, k=columns)] for _ in range(rows)]
    if rows == columns and random.random() < 0.25:  # it has eigenvalues only if it is symmetric
        return [[entries[min(i, k)][max(i, k)] for k in range(rows)] for i in range(rows)]
    return entries


def _law(setting: Statement, rows: int, random: Random) -> str:
    law = "spike" if setting.probabilistic and (rows > 4 or random.random() < 0.3) else "rademacher"
    return GAUSSIAN if setting.probabilistic and setting.noise == GAUSSIAN else law


def completed(setting: Statement, instance: Instance, random: Random) -> Instance:
    """An instance with exactly the setting's free names. It keeps these sizes, scalars and data of the model."""
    counts = {size: instance.counts.get(size) or (1,) * random.choice(_LENGTHS) for size in setting.sizes}
    stored = {size: len(each) for size, each in counts.items()}
    matrices: dict[str, Rows] = {}
    vectors: dict[str, Rationals] = {}
    if setting.uses_model:
        data = instance if instance.regression else _problem(stored["n"], stored["d"], random)
        matrices, vectors = {"X": data.design.rows}, {"theta_star": data.theta_star, "eps": data.eps}
    scalars = _scalars(setting, instance.scalars, random)
    for label, size in setting.free_vectors:
        alike = [v for other, v in vectors.items() if axes(setting)[other] == (size,) and other != "eps"]
        around = alike[0] if alike and random.random() < 0.3 else [ZERO] * stored[size]
        vectors[label] = [x + _spare(random) for x in around]
    for label in setting.free_matrices:
        down, across = axes(setting)[label]
        matrices[label] = _matrix(stored[down], stored[across], random)
    sets = {
        label: frozenset(k for k in range(stored[axes(setting)[label][0]]) if random.random() < 0.6)
        for label in setting.free_sets
    }
    parts = {label: groups.drawn(random.randrange, stored[axes(setting)[label][0]]) for label in setting.free_groups}
    law = _law(setting, stored.get("n", 1), random)
    j = random.randrange(stored["d"]) if "j" in setting.names else 0
    drawn = assembled(Instance(scalars=scalars, j=j, law=law, sets=sets, groups=parts), counts, matrices, vectors)
    stored = {size: len(each) for size, each in drawn.all_counts.items()}
    values = {
        f: [_spare(random) for _ in range(len(applications(setting, stored, f)) + 1)] for f in setting.free_functions
    }
    for f in (f for f in values if formulas_for(setting, f)):
        if formula := random.choice([None, *formulas_for(setting, f)]):
            drawn, values[f] = changed(drawn, functions={**drawn.functions, f: Table((), (), ZERO, formula)}), [ZERO]
    return tabulated(setting, drawn, values, Solver()).instance if values else drawn


def extended(setting: Statement, instance: Instance, random: Random) -> Instance:
    """The instance with its evidence, and with values for the setting's free names that it lacks."""
    spare = completed(setting, instance, random)
    spare = replace(spare, scalars={key: each for key, each in spare.scalars.items() if key not in setting.definitions})
    named: dict[str, Any] = {key: {**getattr(spare, key), **getattr(instance, key)} for key in _BY_NAME}
    return replace(instance, regression=instance.regression or spare.regression, **named)


def _problem(n: int, d: int, random: Random) -> Instance:
    columns = [random.choices(_ENTRIES, k=n) for _ in range(d)]
    if not any(columns[0]):
        columns[0][0] = ONE
    if random.random() < 0.15:
        columns[-1] = columns[0]  # the usual way to a second minimiser
    signal = random.choice((1, 1, 1, 4))
    theta_star = [x * signal if random.random() < 0.7 else ZERO for x in random.choices(_ENTRIES, k=d)]
    eps = random.choices(_ENTRIES, k=n) if random.random() < 0.75 else [ZERO] * n
    return Instance(Regression(Design(zip(*columns, strict=True)), theta_star, eps), {"lam": random.choice(_SPARE)})


def _single_entries(setting: Statement) -> Iterator[Instance]:
    sizes = dict.fromkeys(setting.sizes, (1,))
    for x, eps, star in product(_UNITS, (0, 1, -1), (2, 1, 0, 10)):
        data = Regression(Design([[x]]), [fmpq(star)], [fmpq(eps)])
        yield Instance(data, {"lam": ONE}, sizes=sizes) if setting.uses_model else Instance(sizes=sizes)


def _numbered(setting: Statement, k: int, random: Random) -> Instance:
    """The sizes of the k-th problem, and the data of the model if the claim has any."""
    if k < len(_FIRST):
        return next(islice(_single_entries(setting), _FIRST[k], None))
    shape = _SHAPES[(k - len(_FIRST)) % len(_SHAPES)]
    if setting.uses_model:
        return _problem(*shape, random)
    return Instance(sizes={size: (1,) * length for size, length in zip(setting.sizes, shape, strict=False)})


def _near_the_solution(setting: Statement, instance: Instance, random: Random) -> Instance:
    """The free vectors as vectors of the problem itself, which is where many claims about any vector are tight."""
    world, chosen = World(setting, instance, Solver()), {}
    with suppress(Undefined):
        for label, size in (each for each in setting.free_vectors if each[1] in OWN_VECTORS):
            values = world.value(random.choice(OWN_VECTORS[size]))
            chosen[label] = [x if type(x) is fmpq else rounded(x, fmpq(1, 100)) for x in values]
    return with_arrays(instance, chosen)


def _settled(setting: Statement, problem: Instance, random: Random, misses: Misses) -> World:
    instance = completed(setting, problem, random)
    if setting.uses_model and setting.free_vectors and random.random() < 0.3:
        instance = _near_the_solution(setting, instance, random)
    return settle(setting, instance, Solver(), tight=random.random() < 0.4, misses=misses)


def single_worlds(setting: Statement, seed: int) -> Iterator[World]:
    """A grid of problems in which every size is 1."""
    random, misses = Random(seed), Misses()
    return (_settled(setting, problem, random, misses) for problem in _single_entries(setting))


@lru_cache(maxsize=64)
def _drawn(setting: Statement, seed: int) -> tuple[list[tuple[Instance, Proposer | None]], Random, Misses]:
    """The instances so far, and where the next comes from. Many questions share their hypotheses."""
    return [], Random(seed), Misses()


def small_worlds(setting: Statement, seed: int, count: int = COUNT) -> Iterator[World]:
    """Problems with sizes up to 3, the simplest first, each moved to meet the hypotheses."""
    drawn, random, misses = _drawn(setting, seed)
    for k in range(count):
        if k == len(drawn):
            world = _settled(setting, _numbered(setting, k, random), random, misses)
            drawn.append((world.instance, world.proposer))
        instance, solver = drawn[k]
        yield World(setting, instance, copy(solver))
