"""Theorem 9.2, the slow rate. It is stated with the constant 4, and its best constant is 2."""

from hypothesis import given

from claims import Claim
from claims.lecture9 import slow_rate


@given(slow_rate.theorem.instances())
def test_it_holds_as_printed(instance):
    slow_rate.theorem.observe(instance)
    assert slow_rate.theorem.holds(instance) is not False


@given(slow_rate.theorem.corrected.instances())
def test_it_holds_as_meant(instance):
    slow_rate.theorem.corrected.observe(instance)
    assert slow_rate.theorem.corrected.holds(instance) is not False


def test_it_fails_at_nine_tenths_of_its_best_constant(smallest_failure):
    penalty = "lam >= norminf(X.T @ eps / n)"
    lowered = Claim("lowered", "norm2(X @ Delta)**2 / n <= 9/10 * 2 * norm1(theta_star) * lam", assume=penalty)
    assert len(smallest_failure(lowered)["X"]) <= 2
