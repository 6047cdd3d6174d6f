import numpy as np
import pytest
from support import LECTURE, statement

from claims.audit.single import evaluate
from claims.core.model import THETA_HAT
from claims.kernel.evaluate.truth import TRUE
from claims.kernel.evaluate.world import World
from claims.properties.predicate import read
from claims.search.margin import examine
from claims.solve.proposals import CvxpySolver
from strategies import large_problem

BOUNDS = ["lemma-9.1", "theorem-9.2/corrected", "theorem-9.4/cone", "theorem-9.4/prediction/corrected"]
BOUNDS += ["theorem-9.4/estimation", "theorem-9.4/l1-error"]
HEAVY = [(200, 1000, s, design) for s in (1, 2, 3) for design in ("gaussian", "normalised", "wide-re")]


@pytest.mark.parametrize(
    "size", [(80, 200, 1, "normalised"), *(pytest.param(x, marks=pytest.mark.thorough) for x in HEAVY)], ids=str
)
def test_the_bounds_hold_with_many_more_columns_than_rows(size):
    n, d, s, design = size
    problem = large_problem(n, d, s, seed=0, design=design, sigma="1/4")
    instance = read(LECTURE[BOUNDS[0]].statement, problem)  # one design, so that its RE constant is enclosed once
    for claim in (LECTURE[id].statement for id in BOUNDS):
        world = World(claim, instance, CvxpySolver())
        assert examine(claim, world).truth is TRUE
        assert any(world.value(THETA_HAT))


@pytest.mark.parametrize("size", [(100, 300), pytest.param((500, 2000), marks=pytest.mark.thorough)], ids=str)
@pytest.mark.parametrize(("s", "formula"), [(1, "0 < kappa < 2"), (9, "kappa < 2")])
def test_kappa_is_enclosed_on_a_wide_design(size, s, formula):
    X = np.random.default_rng(0).choice((-1, 1), size).tolist()
    data = {"X": X, "theta_star": [1] * s + [0] * (size[1] - s), "eps": [0] * size[0], "lam": 1}
    assert evaluate(statement(formula), data).holds
