"""Theorem 9.4, the fast rate. It is stated with the constants 9 and 3, and the best are 9/4 and 3/2."""

from hypothesis import given

from claims import Claim
from claims.lecture9 import fast_rate


@given(fast_rate.cone.instances())
def test_the_error_lies_in_the_cone(instance):
    fast_rate.cone.observe(instance)
    assert fast_rate.cone.holds(instance) is not False


def test_the_prediction_bound_fails_as_printed(smallest_failure):
    assert len(smallest_failure(fast_rate.prediction)["X"]) <= 2


@given(fast_rate.prediction.corrected.instances())
def test_the_prediction_bound_holds_as_corrected(instance):
    fast_rate.prediction.corrected.observe(instance)
    assert fast_rate.prediction.corrected.holds(instance) is not False


@given(fast_rate.estimation.instances())
def test_the_estimation_bound_holds(instance):
    fast_rate.estimation.observe(instance)
    assert fast_rate.estimation.holds(instance) is not False


def test_the_prediction_bound_fails_at_nine_tenths_of_its_best_constant(smallest_failure):
    formula = "norm2(X @ Delta)**2 / n <= 9/10 * 9/4 * lam**2 * s / kappa"
    lowered = Claim("lowered", formula, assume=fast_rate.HYPOTHESES)
    assert len(smallest_failure(lowered)["X"]) <= 2


def test_the_estimation_bound_fails_at_nine_tenths_of_its_best_constant(smallest_failure):
    lowered = Claim("lowered", "norm2(Delta) <= 9/10 * 3/2 / kappa * sqrt(s) * lam", assume=fast_rate.HYPOTHESES)
    assert len(smallest_failure(lowered)["X"]) <= 2
