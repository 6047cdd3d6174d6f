"""Tiny problems in short numbers. They give most claims a valid case, and most false claims a counterexample."""

from collections.abc import Iterator
from itertools import cycle, islice
from random import Random

from flint import fmpq

from claims.kernel.design import Design
from claims.kernel.evaluate import World
from claims.kernel.instance import Instance
from claims.kernel.numbers import ONE, ZERO
from claims.kernel.vocabulary import POSITIVE
from claims.search.settle import settle
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement

COUNT = 60
_SPARE = [fmpq(x) for x in ("1", "2", "1/2", "3", "1/4", "1/10", "5")]
_ENTRIES = [fmpq(x) for x in (1, 1, 1, -1, -1, 0, 0, 2, -2, 3)]
_SHAPES = ((1, 1), (2, 2), (1, 2), (2, 1), (2, 2), (3, 2), (2, 3), (3, 3))


def completed(setting: Statement, instance: Instance, random: Random) -> Instance:
    """The instance with exactly the free scalars and vectors of the setting."""
    design = instance.design

    def spare(signed: bool) -> fmpq:
        return random.choice(_SPARE) * (random.choice((ONE, -ONE, ZERO, ONE)) if signed else ONE)

    free = (label for label in setting.free_scalars if label not in setting.definitions)
    scalars = {label: instance.scalars.get(label) or spare(label not in POSITIVE) for label in free}
    vectors = {}
    for label, kind in setting.free_vectors:
        around = instance.theta_star if kind == "d" and random.random() < 0.3 else [ZERO]
        vectors[label] = [x + spare(True) for x in islice(cycle(around), design.d if kind == "d" else design.n)]
    if setting.zero_penalty:
        scalars["lam"] = ZERO
    law = "spike" if setting.probabilistic and (design.n > 4 or random.random() < 0.3) else "rademacher"
    j = random.randrange(design.d) if "j" in setting.names else 0
    return Instance(design, instance.theta_star, instance.eps, scalars, vectors, j, law)


def _problem(n: int, d: int, random: Random) -> Instance:
    columns = [random.choices(_ENTRIES, k=n) for _ in range(d)]
    if not any(columns[0]):
        columns[0][0] = ONE
    if random.random() < 0.15:
        columns[-1] = columns[0]  # the usual way to a second minimiser
    signal = random.choice((1, 1, 1, 4))
    theta_star = [x * signal if random.random() < 0.7 else ZERO for x in random.choices(_ENTRIES, k=d)]
    eps = random.choices(_ENTRIES, k=n) if random.random() < 0.75 else [ZERO] * n
    return Instance(Design(zip(*columns, strict=True)), theta_star, eps, {"lam": random.choice(_SPARE)})


def small_worlds(setting: Statement, seed: int, count: int = COUNT) -> Iterator[World]:
    """Problems of up to three rows and columns, the simplest first, each moved to meet the hypotheses."""
    random = Random(seed)
    plain = [Instance(Design([[ONE]]), [fmpq(star)], [fmpq(eps)], {"lam": ONE}) for star, eps in ((2, 0), (1, 1))]
    for place, shape in enumerate(islice(cycle(_SHAPES), count)):
        problem = plain[place] if place < len(plain) else _problem(*shape, random)
        yield settle(setting, completed(setting, problem, random), Solver(), tight=random.random() < 0.4)
