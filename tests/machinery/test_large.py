from random import Random

import pytest
from support import LECTURE

from claims.kernel.evaluate import TRUE
from claims.kernel.terms import name
from claims.search.margin import examine
from claims.search.survey import Drawn, solved_worlds
from strategies import large_problem

BOUNDS = ["lemma-9.1", "theorem-9.2/corrected", "theorem-9.4/cone", "theorem-9.4/prediction/corrected"]
BOUNDS += ["theorem-9.4/estimation", "theorem-9.4/l1-error"]
HEAVY = [(200, 1000, s, design) for s in (1, 2, 3) for design in ("gaussian", "normalised", "wide-re")]


@pytest.mark.parametrize(
    "size", [(80, 200, 1, "normalised"), *(pytest.param(x, marks=pytest.mark.thorough) for x in HEAVY)], ids=str
)
def test_the_bounds_hold_with_many_more_columns_than_rows(size):
    n, d, s, design = size
    drawn = Drawn.of(large_problem(n, d, s, seed=0, design=design, sigma="1/4"))
    for claim in (LECTURE[id].statement for id in BOUNDS):
        (world,) = solved_worlds(claim.setting, [drawn], Random(0))
        assert world.design is drawn.instance.design  # the hypotheses held with no change to X
        assert examine(claim, world).truth is TRUE
        assert any(world.value(name("theta_hat", "d")))
