"""The tail bound, the choice of lam, and the slow rate with high probability. Each probability is exact."""

from hypothesis import given

from claims.lecture9 import tuning


@given(tuning.tail.instances())
def test_the_tail_bound_holds(instance):
    tuning.tail.observe(instance)
    assert tuning.tail.holds(instance) is not False


@given(tuning.choice.instances())
def test_the_choice_of_lam_gives_delta(instance):
    tuning.choice.observe(instance)
    assert tuning.choice.holds(instance) is not False


def test_the_slow_rate_fails_as_printed(smallest_failure):
    assert len(smallest_failure(tuning.likely)["X"]) <= 2


@given(tuning.likely.corrected.instances())
def test_the_slow_rate_holds_as_corrected(instance):
    tuning.likely.corrected.observe(instance)
    assert tuning.likely.corrected.holds(instance) is not False
