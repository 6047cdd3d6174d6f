"""The float guide agrees with the exact minimisers of estimators with groups and unsquared norms."""

import numpy as np
import pytest
from relatives import about, exact_worlds

from claims.kernel.numbers import approximate
from claims.search.edits import arrays, lengths
from claims.search.floats.family import Part
from claims.search.floats.free_family import FreeFamily
from claims.search.groups import grouped


@pytest.mark.parametrize("key", ["group", "weighted", "sparse group", "square root"])
def test_where_the_guesses_settle_the_objective_is_the_least(key):
    statement, agreed = about(key), 0
    objective = statement.own_estimators[0].objective
    for world in exact_worlds(statement, 40):
        stored = lengths(world.instance)
        if world.instance.groups["G"] == grouped(k // 2 for k in range(stored["d"])):
            given = {label: np.array([[float(x)] for x in v]) for label, v in arrays(world.instance).items()}
            given[Part.COPIES] = np.ones((sum(stored.values()), 1))
            with np.errstate(all="ignore"):
                (found,) = FreeFamily(statement, stored, block=2).batch(given).value(objective)
            if not np.isnan(found):
                assert found == pytest.approx(approximate(world.value(objective)), rel=1e-4, abs=1e-5)
                agreed += 1
    assert agreed >= 12
