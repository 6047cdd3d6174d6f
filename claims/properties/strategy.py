"""Instances that meet a claim's hypotheses. Every choice is Hypothesis's, and nothing here sees the conclusion."""

from contextlib import suppress
from importlib import import_module
from math import prod

from flint import fmpq
from hypothesis import event, target
from hypothesis import strategies as st

from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.truth import TRUE
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import ZERO, Undefined
from claims.properties.model import draw_model, draw_no_model
from claims.properties.names import with_free_names
from claims.properties.predicate import Example, judged
from claims.properties.regime import band, regime
from claims.search.edits import changed, lengths, rounded, with_arrays, with_idle
from claims.search.quantifiers import seems_to_meet_all
from claims.search.settle import settle
from claims.search.small import OWN_VECTORS
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement
from strategies.entries import Choose, pick, scale

_IDLE_COLUMNS = (0,) * 10 + (10**3, 10**12)  # a logarithm of d shows only among very many columns
_ATTEMPTS = 3  # at an instance that meets the hypotheses with no added rows or columns, which no choice could shrink
_PRICE, _MOST_PAID = 8, 24  # choices for each row or column after the second, and for all of them


def _rational(x: fmpq) -> fmpq:
    return x if type(x) is fmpq else rounded(x, fmpq(1, 100))


def _at_threshold(world: World, multiple: fmpq) -> Instance:
    """theta_star, scaled to a multiple of the least size at which the solution is not zero.

    If the noise alone takes the solution from zero, or is random, the size is that without it.
    """
    design, instance, mu = world.design, world.instance, _rational(world.value(world.setting.mu))
    pulls = design.transposed_times(design.times(instance.theta_star))
    pushes = design.transposed_times(instance.eps)
    if world.setting.probabilistic or max(map(abs, pushes)) > mu:
        pushes = [ZERO] * design.d
    sizes = [((mu if pull > ZERO else -mu) - push) / pull for pull, push in zip(pulls, pushes, strict=True) if pull]
    size = min(filter(None, sizes), default=None)
    return instance if size is None else changed(instance, theta_star=scale(size * multiple, instance.theta_star))


def _with_own_vectors(choose: Choose, world: World) -> Instance:
    """Now and then a free vector is one of the problem's own, such as a minimiser or its residual."""
    chosen = {}
    for label, size in world.setting.free_vectors if world.setting.uses_model else ():
        own = OWN_VECTORS.get(size, ())
        if (term := pick(choose, (None,) * 3 * len(own) + own or (None,))) is not None:
            chosen[label] = list(map(_rational, world.value(term)))
    return with_arrays(world.instance, chosen) if chosen else world.instance


def construct(setting: Statement, choose: Choose) -> World:
    """The instance that these choices give, moved to meet the hypotheses. The world says whether it does."""
    for _ in range(_ATTEMPTS):
        model = draw_model(choose) if setting.uses_model else draw_no_model(choose)
        instance = with_free_names(choose, setting, model.instance)
        if "log" in setting.ops and setting.sizes and "every" not in setting.ops and not setting.free_functions:
            size = "d" if "d" in setting.sizes else setting.sizes[-1]
            instance = with_idle(setting, instance, size, pick(choose, _IDLE_COLUMNS))
        world = settle(setting, instance, Solver(), model.tight)
        if prod(lengths(world.instance).values()) <= prod(lengths(instance).values()):
            break
    # These two are relative to the penalty, which the hypotheses have only now fixed.
    with suppress(Undefined):
        if model.signal is not None:
            world = _moved(world, _at_threshold(world, model.signal))
        world = _moved(world, _with_own_vectors(choose, world))
    return world


def _moved(world: World, instance: Instance) -> World:
    """The changed instance if it can be brought to meet the hypotheses, and otherwise the old one."""
    if instance is world.instance:
        return world
    moved = settle(world.setting, instance, Solver())
    return moved if seems_to_meet_all(moved) else world


@st.composite
def _worlds(draw: st.DrawFn, setting: Statement) -> World:
    # Each call of this generator is a choice of Hypothesis's, which it replays, shrinks and targets. With a strategy
    # for each choice, it would spend most examples on copying one choice over another, which changes little.
    choose = draw(st.randoms(use_true_random=False)).randrange
    world = construct(setting, choose)
    # To the shrinker fewer choices are simpler. A structured design takes few, so size has to be paid for.
    excess = sum(max(length - 2, 0) for length in lengths(world.instance).values())
    for _ in range(min(_PRICE * excess, _MOST_PAID)):
        choose(2)
    return world


def instances(statement: Statement) -> st.SearchStrategy[Example]:
    import_module("cvxpy")  # now, since it would take the first example past Hypothesis's deadline
    met = _worlds(statement.setting).filter(lambda world: seems_to_meet_all(world) and world.admissible)
    return met.map(lambda world: Example(statement.setting, changed(world.evidence())))


def observe(statement: Statement, instance: object, label: str) -> None:
    """Tell Hypothesis how near the instance came to breaking the statement, and what kind of instance it was."""
    case, holds = judged(statement, instance)
    event("holds", holds if case.truth is not TRUE or holds else "for the minimisers that were tried, of several")
    if case.valid:
        target(case.margin, label=label)
        for part, kind in {**regime(case.world), **case.shape, "margin": band(case)}.items():
            event(part, kind)
