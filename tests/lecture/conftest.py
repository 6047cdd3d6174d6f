import pytest
from hypothesis import Phase, find, settings


@pytest.fixture
def smallest_failure():
    """The instance that Hypothesis breaks a claim with, after shrinking. It raises if there is none."""
    patient = settings(max_examples=1000, database=None, phases=[Phase.generate, Phase.shrink])
    return lambda claim: find(claim.instances(), lambda instance: claim.holds(instance) is False, settings=patient)
