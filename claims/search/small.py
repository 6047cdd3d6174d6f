"""Tiny problems in short numbers. They give most claims a valid case, and most false claims a counterexample."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, cycle, islice, product
from random import Random

from flint import fmpq

from claims.core.model import DELTA, EPS, LAM, POSITIVE, SIZES, THETA_HAT, THETA_STAR, N, X, Y
from claims.kernel.evaluate.design.matrix import Design
from claims.kernel.evaluate.instance import Instance, Regression
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import ONE, ZERO, Undefined
from claims.search.edits import changed, rounded, with_arrays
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
_SHAPES = ((1, 1), (2, 2), (1, 2), (2, 1), (2, 2), (3, 2), (2, 3), (3, 3))


def completed(setting: Statement, instance: Instance, random: Random) -> Instance:
    """The instance with exactly the free scalars and vectors of the setting."""
    if instance.regression is None:
        rows, columns = (instance.sizes.get(size, (1,)) for size in SIZES)
        blank = Design([[ZERO] * len(columns)] * len(rows), rows, columns)
        instance = changed(instance, regression=Regression(blank, [ZERO] * len(columns), [ZERO] * len(rows)))
    design = instance.design

    def spare(signed: bool) -> fmpq:
        return random.choice(_SPARE) * (random.choice((ONE, -ONE, ZERO, ONE)) if signed else ONE)

    # An equation such as a**2 == 4 defines one root. A negative start lets `settle` find the other.
    roots = [
        label for label, (_, value) in setting.definitions.items() if "sqrt" in value.ops and label not in POSITIVE
    ]
    free = [label for label in setting.free_scalars if label not in setting.definitions]
    free += [label for label in roots if random.random() < 0.5]
    scalars = {label: instance.scalars.get(label) or spare(label not in POSITIVE) for label in free}
    vectors = {}
    for label, kind in setting.free_vectors:
        around = instance.theta_star if kind == "d" and random.random() < 0.3 else [ZERO]
        vectors[label] = [x + spare(True) for x in islice(cycle(around), design.d if kind == "d" else design.n)]
    if setting.zero_penalty:
        scalars["lam"] = ZERO
    sets = {label: frozenset(j for j in range(design.d) if random.random() < 0.6) for label in setting.free_sets}
    law = "spike" if setting.probabilistic and (design.n > 4 or random.random() < 0.3) else "rademacher"
    if setting.probabilistic and setting.noise == GAUSSIAN:
        law = GAUSSIAN
    j = random.randrange(design.d) if "j" in setting.names else 0
    return Instance(instance.regression, scalars, vectors, j, law, sets=sets)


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


def _single_entries() -> Iterator[Instance]:
    for x, eps, star in product(_UNITS, (0, 1, -1), (2, 1, 0, 10)):
        yield Instance(Regression(Design([[x]]), [fmpq(star)], [fmpq(eps)]), {"lam": ONE})


def _near_the_solution(setting: Statement, instance: Instance, random: Random) -> Instance:
    """The free vectors as vectors of the problem itself, which is where many claims about any vector are tight."""
    world, chosen = World(setting, instance, Solver()), {}
    with suppress(Undefined):
        for label, kind in setting.free_vectors:
            values = world.value(random.choice(OWN_VECTORS[kind]))
            chosen[label] = [x if type(x) is fmpq else rounded(x, fmpq(1, 100)) for x in values]
    return with_arrays(instance, chosen)


def _settled(setting: Statement, problem: Instance, random: Random) -> World:
    instance = completed(setting, problem, random)
    if setting.uses_model and setting.free_vectors and random.random() < 0.3:
        instance = _near_the_solution(setting, instance, random)
    return settle(setting, instance, Solver(), tight=random.random() < 0.4)


def single_worlds(setting: Statement, seed: int) -> Iterator[World]:
    """A grid of problems with one row and one column."""
    random = Random(seed)
    return (_settled(setting, problem, random) for problem in _single_entries())


def small_worlds(setting: Statement, seed: int, count: int = COUNT) -> Iterator[World]:
    """Problems of up to three rows and columns, the simplest first, each moved to meet the hypotheses."""
    random = Random(seed)
    drawn = (_problem(*shape, random) for shape in cycle(_SHAPES))
    for problem in islice(chain(islice(_single_entries(), 0, 6, 5), drawn), count):
        yield _settled(setting, problem, random)
