"""Problems on which a probability is easy to push to its limit: one constant column, and a rare spike along it."""

from collections.abc import Iterator
from random import Random

from flint import fmpq

from claims.certify.design import Design
from claims.certify.evaluate import World
from claims.certify.instance import Instance
from claims.certify.numbers import ONE
from claims.language.statement import Statement
from claims.search.edits import in_other_units
from claims.search.settle import settle
from claims.search.survey import completed
from claims.solve.floats import near
from claims.solve.lasso import Solver

_UNITS = (ONE, ONE, ONE, fmpq(1, 100), fmpq(100))


def spikes(setting: Statement, count: int, random: Random) -> Iterator[World]:
    """The spike, the parameter and the free scalars all lie within a few standard errors."""
    for _ in range(count):
        n = random.choice((1, 2, 4, 9, 16, 36, 36))
        spike, parameter, level = (near(random.uniform(0.2, top) / n**0.5, 0.01) for top in (3.2, 6, 3))
        slack = random.choice((ONE, ONE, ONE, fmpq(30)))  # of the bound C on the column
        plain = Instance(Design([[ONE]] * n), [parameter * slack], [spike] * n, {})
        drawn = completed(setting, plain, random)
        given = {"sigma": ONE, "C": slack, "t": spike, "lam": level, "delta": near(random.uniform(0.05, 1), 0.1)}
        scalars = {label: given.get(label, x) if x else x for label, x in drawn.scalars.items()}
        instance = Instance(plain.design, plain.theta_star, plain.eps, scalars, drawn.vectors, law="spike")
        yield settle(
            setting, in_other_units(setting, instance, *random.choices(_UNITS, k=2)), Solver(), tight=slack == ONE
        )
