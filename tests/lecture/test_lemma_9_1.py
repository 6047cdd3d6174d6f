"""Lemma 9.1, the basic inequality. Its best constant is 1/2."""

from hypothesis import given

from claims import Claim
from claims.lecture9 import basic_inequality


@given(basic_inequality.lemma.instances())
def test_it_holds(instance):
    basic_inequality.lemma.observe(instance)
    assert basic_inequality.lemma.holds(instance) is not False


def test_it_fails_at_nine_tenths_of_its_best_constant(smallest_failure):
    bound = "dot(eps, X @ Delta) / n + lam * (norm1(theta_star) - norm1(theta_hat))"
    lowered = Claim("lowered", f"norm2(X @ Delta)**2 / (2*n) <= 9/10 * 1/2 * ({bound})")
    assert len(smallest_failure(lowered)["X"]) <= 2
