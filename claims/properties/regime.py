"""What kind of instance was checked. It is read off the instance itself, after every move towards the hypotheses."""

from math import inf

from claims.core.terms import Expr, logic
from claims.kernel.evaluate.design.matrix import Design
from claims.kernel.evaluate.truth import FALSE, TRUE
from claims.kernel.evaluate.world import World
from claims.search.margin import Case
from claims.solve.proposals import AS_PROPOSED, PIVOTED, CvxpySolver

# Each band with its least margin.
_BANDS = {"the sides meet": -1e-9, "within 10%": -1 / 19, "within a factor 2": -1 / 3, "further apart": -inf}


def _design(design: Design) -> str:
    if not design.independent(range(design.d)):
        return "dependent columns"
    if design.d == 1:
        return "one column"
    return "orthogonal columns" if sum(map(bool, design.gram.entries())) == design.d else "correlated columns"


def _is_tight(world: World, hypothesis: Expr) -> bool:
    return hypothesis.op in ("<=", ">=") and world.truth(logic("==", *hypothesis.args)) is TRUE


def _cvxpy(world: World) -> str:
    answers = set(world.proposer.answers if isinstance(world.proposer, CvxpySolver) else ())
    return next((kind for kind in (PIVOTED, AS_PROPOSED) if kind in answers), "nothing to solve")


def _of_the_model(world: World) -> dict[str, str]:
    instance, support = world.instance, len(world.S)
    return {
        "design": _design(world.design),
        "parameter": "zero" if not support else "dense" if support == world.design.d else "sparse",
        "noise": instance.law if world.setting.probabilistic else "not zero" if any(instance.eps) else "zero",
    }


def regime(world: World) -> dict[str, str]:
    tight = any(_is_tight(world, hypothesis) for hypothesis in world.setting.hypotheses)
    return {
        **(_of_the_model(world) if world.instance.regression else {}),
        "hypotheses": "on a boundary" if tight else "on no boundary",
        "cvxpy": _cvxpy(world),
    }


def band(case: Case) -> str:
    """How near the two sides came."""
    return "broken" if case.truth is FALSE else next(name for name, least in _BANDS.items() if case.margin >= least)
