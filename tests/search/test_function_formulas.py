"""A hypothesis about a function at all vectors is met by a formula for the function."""

import pytest

from claims import BadInput, Claim, check
from claims.audit.checks.verify import failures

CONVEX = "all(all(f((x + y) / 2) <= (f(x) + f(y)) / 2 for x in vectors(m)) for y in vectors(m))"


@pytest.mark.parametrize(
    ("formula", "assume", "verdict"),
    [
        ("f(u) >= 0", "all(f(z) >= norm2(z) for z in vectors(m))", "proved"),
        ("f(u) <= norminf(u)", "all(f(z) == norm2(z) for z in vectors(m))", "refuted"),
        ("f((u + w) / 2) >= (f(u) + f(w)) / 2", CONVEX, "refuted"),
    ],
)
def test_the_verdict_has_evidence_that_verifies(formula, assume, verdict):
    finding = check(formula, assume=assume, vectors=["u:m", "w:m"], functions="f")
    assert finding.verdict == verdict
    assert not list(failures(finding.record))


def given(plus):
    return {"u": [1], "f": [{"at": "elsewhere", "value": 0, "plus": plus}]}


def test_a_formula_is_evaluated_at_the_argument():
    claim = Claim("twice", "f(2 * u) == 4", vectors="u", functions="f")
    assert [claim.holds(given(plus)) for plus in ("norm2(arg)**2", "norm1(arg)")] == [True, False]


def test_a_quantifier_captures_no_name_of_the_formula():
    formula = "norm1(u) > 0 and all(f(u) == norm1(u) for u in vectors(d))"
    assert Claim("hidden", formula, vectors="u", functions="f").holds(given("norm1(u)")) is not True


@pytest.mark.parametrize("plus", ["f(arg)", "norm1(theta_hat)", "lam"])
def test_a_formula_names_nothing_that_the_instance_does_not_fix(plus):
    with pytest.raises(BadInput, match="may name only"):
        Claim("any", "f(u) >= 0", vectors="u", functions="f").holds(given(plus))
