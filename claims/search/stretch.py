"""Small problems with rows or columns repeated very often. A lost log d shows only at d in the thousands."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from random import Random

from flint import fmpq

from claims.core.model import LAM
from claims.kernel.evaluate.design.matrix import Design
from claims.kernel.evaluate.instance import Instance, Regression
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import ONE, ZERO, Undefined
from claims.search.edits import (
    changed,
    rescaled,
    rounded,
    selected,
    unsolved,
    with_count,
    with_idle_columns,
    with_idle_rows,
    with_rows,
)
from claims.search.settle import settle
from claims.search.small import completed
from claims.solve.lasso import Solver
from claims.syntax.entries import MAX_COUNT
from claims.syntax.statement import Statement

ROOTS = (10, 100, 1000, 1000, 10**6, 10**15, 10**45)  # of the counts, so that sqrt(n) stays rational
_MODERATE = {"sigma": ONE, "t": fmpq(1, 2), "delta": fmpq(1, 2), "C": ONE}


def _repeated_rows(instance: Instance, root: int, random: Random) -> Instance:
    design = instance.design
    counts = tuple(count * root**2 for count in design.counts["n"])
    instance = changed(instance, design=Design(design.rows, counts, design.counts["d"]))
    # The standard errors shrink with the root, and the noise, the signal and the penalty may go with them.
    scaled = random.choice(((), ("eps",), ("eps", "theta_star", "lam")))
    return rescaled(instance, dict.fromkeys(scaled, fmpq(1, root)))


def _with_orthogonal_copies(setting: Statement, instance: Instance, count: int) -> Instance:
    """Each row twice, and `count` columns of norm sqrt(n) that are orthogonal to all the rest."""
    n, d = instance.design.n, instance.design.d
    wider = selected(setting, instance, [*range(n), *range(n)], [*range(d), -1])
    rows = ([*row[:-1], ONE if i < n else -ONE] for i, row in enumerate(wider.design.rows))
    return with_count(changed(wider, design=with_rows(wider.design, rows)), "d", d, count)


_WIDENINGS = (with_idle_columns, _with_orthogonal_copies)


def stretched(setting: Statement, instance: Instance, random: Random) -> Instance:
    root, move, design = random.choice(ROOTS), random.random(), instance.design
    if max(design.size("n"), design.size("d")) * root**2 > MAX_COUNT:
        return instance
    if move < 0.4:
        wider = random.choice(_WIDENINGS)(setting, instance, root**2 - design.size("d") % root**2)
        return rescaled(wider, {"theta_star": fmpq(random.choice((1, 10, 1000)))})
    if move < 0.65:
        j, shared = random.randrange(design.d), random.random() < 0.5  # copies that share the coefficient keep Y
        theta_star = [x / root**2 if shared and k == j else x for k, x in enumerate(instance.theta_star)]
        return with_count(changed(instance, theta_star=theta_star), "d", j, root**2)
    if move < 0.75:
        return with_idle_rows(setting, instance, design.size("n") * (root**2 - 1))
    return _repeated_rows(instance, root, random)


def widenings(setting: Statement, random: Random) -> Iterator[World]:
    """One signal with no noise among very many idle columns, so that the whole error is the bias that lam causes."""
    for exponent, widen, size in product((4, 12, 90), _WIDENINGS, (1, 10**4)):
        plain = completed(setting, Instance(Regression(Design([[ONE]]), [ONE], [ZERO]), {"lam": ONE}), random)
        scalars = {label: _MODERATE.get(label, x) for label, x in plain.scalars.items()}
        wide = settle(setting, widen(setting, changed(plain, scalars=scalars), 10**exponent), Solver())
        with suppress(Undefined):
            signal = size * rounded(wide.value(LAM), fmpq(1, 10)) or ONE
            yield settle(setting, rescaled(wide.instance, {"theta_star": signal}), Solver())


def stretches(setting: Statement, starts: Sequence[Instance], count: int, random: Random) -> Iterator[World]:
    for _ in range(count if starts else 0):
        instance = stretched(setting, unsolved(setting, random.choice(starts)), random)
        if random.random() < 0.2:
            instance = stretched(setting, instance, random)
        yield settle(setting, instance, Solver(), tight=random.random() < 0.5)
