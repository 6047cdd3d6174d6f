"""Problems on which a probability is easy to push to its limit."""

from collections.abc import Iterator
from itertools import product
from random import Random

from flint import fmpq

from claims.kernel.design import Design
from claims.kernel.evaluate import World
from claims.kernel.instance import Instance
from claims.kernel.numbers import ONE, ZERO
from claims.search.edits import changed, in_other_units
from claims.search.settle import settle
from claims.search.small import completed
from claims.solve.floats import near
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement

_UNITS = (ONE, ONE, ONE, fmpq(1, 100), fmpq(100))


def _one_column(random: Random) -> Instance:
    """A constant column, and a rare spike along it: the worst case of a tail bound."""
    n = random.choice((1, 2, 4, 9, 16, 36, 36))
    return Instance(Design([[ONE]] * n), [ONE], [near(random.uniform(0.2, 3.2) / n**0.5, 0.01)] * n, {}, law="spike")


def _every_sign(random: Random) -> Instance:
    """A column for each pattern of signs, so that some column always lines up with the noise: that of a union bound."""
    n = random.choice((2, 3, 4))
    design = Design(zip(*((ONE, *rest) for rest in product((ONE, -ONE), repeat=n - 1)), strict=True))
    return Instance(design, [ONE] + [ZERO] * (design.d - 1), [ONE] * n, {})


def tails(setting: Statement, count: int, random: Random) -> Iterator[World]:
    """The parameter and the free scalars lie within a few standard errors."""
    for _ in range(count):
        plain = random.choice((_one_column, _one_column, _one_column, _every_sign))(random)
        parameter, level = (near(random.uniform(0.2, top) / plain.design.n**0.5, 0.01) for top in (6, 3))
        slack = random.choice((ONE, ONE, ONE, fmpq(30)))  # of the bound C on the columns
        t = random.choice((plain.eps[0], near(random.uniform(1, 2.5), 0.02)))
        given = {"sigma": ONE, "C": slack, "t": t, "lam": level, "delta": near(random.uniform(0.05, 1), 0.1)}
        drawn = completed(setting, plain, random)
        scalars = {label: given.get(label, x) if x else x for label, x in drawn.scalars.items()}
        theta_star = [x * parameter * slack for x in plain.theta_star]
        instance = changed(drawn, theta_star=theta_star, scalars=scalars, law=plain.law)
        yield settle(setting, in_other_units(setting, instance, *random.choices(_UNITS, k=2)), Solver(), slack == ONE)
