"""Hypothesis profiles for the project's own property tests. --audit-profile picks one, and the claims' budget too."""

from hypothesis import HealthCheck, settings

pytest_plugins = ["claims.pytest_plugin", "pytester"]

# With an explicit parent, a CI variable in the environment changes nothing. pyproject.toml sets the seed.
_UNTIMED = settings(settings.get_profile("default"), deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.register_profile("quick", _UNTIMED, max_examples=100)
settings.register_profile("thorough", _UNTIMED, max_examples=1500)


def pytest_configure(config):
    settings.load_profile(config.getoption("hypothesis_profile") or config.getoption("audit_profile"))


def pytest_collection_modifyitems(config, items):
    if config.getoption("audit_profile") != "thorough":
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("thorough")])
        items[:] = [item for item in items if not item.get_closest_marker("thorough")]
