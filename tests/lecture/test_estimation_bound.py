"""The estimation bound for a design of full rank."""

from hypothesis import given

from claims.lecture9 import estimation


def test_it_fails_as_printed(smallest_failure):
    assert len(smallest_failure(estimation.estimation)["X"]) <= 2


@given(estimation.estimation.corrected.instances())
def test_it_holds_as_corrected(instance):
    estimation.estimation.corrected.observe(instance)
    assert estimation.estimation.corrected.holds(instance) is not False
