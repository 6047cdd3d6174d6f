"""What a proof takes on trust is tested like any claim."""

from dataclasses import replace

import pytest
from flint import fmpq
from hypothesis import given
from support import statement

from claims.kernel.evaluate import FALSE, TRUE, World
from claims.kernel.numbers import bounds
from claims.kernel.terms import name, number
from claims.prove import schemas
from claims.prove.theory import patterns
from claims.search.refute import search
from claims.search.survey import Drawn, sample, survey
from claims.solve.lasso import Solver
from claims.syntax.parse import parse
from claims.syntax.statement import Statement
from claims.syntax.text import text
from strategies import problems

FREE = {"scalars": ("a", "b"), "vectors": ("u", "v", "p:n", "q:n")}


def as_statement(assume, formula, cones=(3, 1)):
    table = {name("mu"): parse("n * lam", kind="number")}
    if formula.ops & {"re", "compat"}:
        table |= {name(label): number(alpha) for label, alpha in zip("ab", cones, strict=True)}
    return Statement(text(formula.replace(table)), (text(assume.replace(table)),), **FREE)


def universal_facts():
    found = {}
    for fact, assume, formula, _ in patterns():
        for cones in [(1, 3), (3, 3)] * (not fact.exists):
            found.setdefault(fact.name, {})[as_statement(assume, formula, cones)] = None
    return found


FACTS = universal_facts()


def assert_never_false(statements, examples=100, rounds=0):
    for each, tally in survey(statements, 0, examples).items():
        search(each, tally, 0, rounds)
        assert not tally.counterexamples, each
        assert tally.counts["holds"] >= 3, each


@pytest.mark.parametrize("name", FACTS)
def test_a_base_fact_is_never_false(name):
    assert_never_false(FACTS[name], 300 if "tail" in name else 100)


def test_the_kkt_conditions_hold_without_a_penalty():
    assert_never_false([replace(each, zero_penalty=True) for each in FACTS["KKT conditions"]])


@pytest.mark.thorough
@pytest.mark.parametrize("name", FACTS)
def test_a_base_fact_survives_the_search(name):
    assert_never_false(FACTS[name], 1000, 1)


def test_the_check_would_catch_a_wrong_fact():
    with pytest.raises(AssertionError):
        assert_never_false([Statement("norm1(u[S])**2 <= norm2(u)**2", **FREE)])


@pytest.mark.parametrize("pattern", [p for p in patterns() if p[0].exists], ids=lambda pattern: text(pattern[3][0]))
@given(problems(design=["small-integer", "wide-re", "toeplitz"], parameter="sparse", max_n=3, max_d=3))
def test_a_certified_direction_attains_the_constant(pattern, problem):
    _, assume, formula, (term,) = pattern
    fact, term = as_statement(assume, formula), term.replace({name("a"): number(3)})
    world = World(fact, Drawn.of(problem).instance, Solver(refined=True))
    low, high = bounds(world.value(term))
    if certificate := world.evidence().certificates.get(text(term)):
        attained = World(fact, replace(world.evidence(), vectors={"u": certificate.direction}))
        assert attained.truth(fact.conclusion) is not FALSE
        assert high - low <= high / 20 + fmpq(1, 10**4)
    else:
        assert not world.design.independent(range(world.design.d))  # a null vector attains c_min == 0


@pytest.mark.parametrize("domain", ["range(d)", "S", "Sc"])
def test_the_facts_on_sums_and_extremes_are_never_false(domain):
    sources = [f"{op}({body} for k in {domain})" for op in ("sum", "max", "min") for body in ("u[k]", "1 / Delta[k]")]
    terms = [parse(source, (("u", "d"),), "number") for source in [*sources, "log(7)", "exp(-3)"]]
    lemmas = [lemma for term in terms for lemma in schemas.about(term, terms)]
    assert len(lemmas) > 2 * len(terms)
    for world in sample(statement("norm1(u + Delta) > 0", vectors="u").setting, 0, 0, 100):
        assert not any(world.truth(assume) is TRUE and world.truth(formula) is FALSE for _, assume, formula in lemmas)


@pytest.mark.parametrize(
    "rule",
    [
        "prob(norm1(Delta) >= t and norm1(eps) > 0) <= prob(norm1(Delta) >= t)",
        "prob(norminf(X.T @ eps) < t) >= 1 - prob(norminf(X.T @ eps) >= t)",
        "0 <= prob(norm1(Delta) >= t) <= 1 and prob(norm1(Delta) >= 0) <= 1",
    ],
)
def test_the_rules_of_probability_are_never_false(rule):
    assert_never_false([statement(rule)])
