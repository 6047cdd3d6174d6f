from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest
from support import LECTURE, PENALTY, SMALL, statement

from claims import BadInput, Claim
from claims.audit import decide as deciding
from claims.audit.decide import decide
from claims.audit.finding import finding
from claims.audit.mutate import mutants, outcome
from claims.kernel.errors import InternalError
from claims.prove.proof import missing_conditions, prove
from claims.search.survey import survey
from claims.syntax.statement import Statement


@pytest.mark.parametrize(
    ("formula", "missing"),
    [
        ("lam / norm1(Delta) == lam / norm1(Delta)", "norm1(Delta) > 0"),
        ("sqrt(a)**2 >= 0", "a >= 0"),
        ("a / a == 1", "a != 0"),
        ("0 * log(a) == 0", "a > 0"),
        ("kappa >= 0", "s > 0"),
        ("irrepresentable >= 0", "s > 0"),
        ("max(abs(Delta[Sc])) >= 0", "d - s > 0"),
        ("prob(1 / norm1(eps) > 0) >= 0", "norm1(eps) > 0"),
    ],
)
def test_a_proof_includes_that_the_conclusion_is_defined(formula, missing):
    claim = statement(formula, scalars="a")
    assert prove(claim) is None
    assert missing_conditions(claim) == [missing]


def test_the_missing_condition_of_the_fast_rate_is_named():
    record = decide(statement("norm2(X @ Delta)**2 / n <= 9 * lam**2 * s / kappa", PENALTY, "s > 0"), SMALL).record()
    assert (record["verdict"], record["missing"]) == ("unrefuted", ["kappa > 0"])


@pytest.mark.parametrize(
    "parts",
    [
        ("a > 0", "1 / a**2 > 0"),
        ("a >= 0", "sqrt(a**2) >= 0"),
        ("log(a**2) == 2 * log(a)", "a != 0"),
        ("1 / a <= 1", "a <= 1", "a != 0"),
        ("norm1(a * Delta) == a * norm1(Delta)",),
        ("dot(Delta[S], Delta) == norm2(Delta)**2",),
        ("any(theta_star[j] != 0 for j in range(d))",),
        ("theta_star[j] != 0", "s > 0"),
        ("all(any(Delta[k] < Delta[j] for k in range(d)) for j in range(d))",),
        (
            "max(sum(theta_star[i] for k in range(d)) for i in range(d))"
            " == max(sum(theta_star[k] + 0 * sum(eps) for k in range(d)) for i in range(d))",
        ),
        (
            "any(all(theta_star[k] > 0 and max(eps) == max(eps) for k in range(d)) for m in range(d))",
            "any(all(theta_star[m] > 0 for k in range(d)) for m in range(d))",
        ),
        ("norm1(Delta) <= lam", "norm1(theta_alt - theta_star) <= lam"),
        ("prob(norm1(eps) >= t) <= 2 * exp(-t**2 / (2 * sigma**2))",),
        ("prob(abs(dot(eps, eps)) >= t) <= 2 * exp(-t**2 / (2 * sigma**2 * n))",),
        ("prob(theta_hat[j] > 0) + prob(theta_hat[j] <= 0) >= 1",),
    ],
)
def test_a_near_miss_is_not_proved(parts):
    assert prove(statement(*parts, scalars="a")) is None


@pytest.mark.parametrize(
    "parts",
    [
        ("norm1(theta_hat) == 0", "lam >= norminf(X.T @ Y) / n"),
        ("norm2(X @ Delta)**2 <= norm2(X @ (v - theta_star))**2 + 4 * n * lam * norm1(v)", PENALTY),
        ("norm1(Delta[Sc]) <= (a + 1) / (a - 1) * norm1(Delta[S])", "a > 1", "lam >= a * norminf(X.T @ eps) / n"),
        ("norminf(X.T @ eps) <= norm1(X.T @ eps)",),
        ("exp(prob(1 > 0)) >= 1",),
        ("kappa >= 1/2", "incoherence <= 1 / (32 * s)"),
        ("sign(theta_hat[S]) == sign(theta_star[S])", "min(abs(theta_star[S])) > norminf(Delta)"),
        ("theta_hat[j] == 0", "abs(dot(X[:, j], Y - X @ theta_hat)) < n * lam"),
        ("prob(lam >= norminf(X.T @ eps) / n) >= 1 - 2/d", "col_max <= 1", "lam >= 2 * sigma * sqrt(log(d) / n)"),
    ],
)
def test_results_outside_the_lecture_are_proved(parts):
    assert decide(statement(*parts, scalars="a", vectors="v"), SMALL).verdict == "proved"


def test_a_proof_names_the_facts_that_it_needs():
    facts = prove(LECTURE["theorem-9.2/corrected"].statement).facts
    assert facts == ("Hölder's inequality", "KKT conditions", "triangle inequality")


def test_an_index_that_depends_on_the_noise_is_not_taken_for_a_fixed_one():
    false = statement("any(prob(norminf(X.T @ eps) <= abs((X.T @ eps)[k])) > 0.0001 for k in range(d))", "n >= 2")
    assert prove(false, [("noisy", statement("norminf(X.T @ eps) >= 0"))]) is None


def test_an_exponent_that_becomes_huge_at_zero_penalty_is_not_expanded():
    assert prove(statement("n**(-lam - 1e8) <= 1", zero_penalty=True)) is None


def test_an_earlier_claim_is_used_only_if_it_is_proved():
    hard = "norm1(Delta) <= 1"
    assert prove(statement(hard), [("given", statement("norm1(Delta) <= 1/2"))]).facts == ("claim given",)
    claim = Claim("later", "norm1(Delta) <= 10**30", uses=[Claim("false", hard)])
    assert finding(claim.entries[0], replace(SMALL, rounds=0.2))["verdict"] != "proved"


@pytest.mark.parametrize(("assume", "contradiction"), [(("lam < 0",), True), (("n == 1/2 + d",), False)])
def test_hypotheses_that_nothing_meets_are_vacuous(assume, contradiction):
    record = decide(statement("lam > 0", *assume), replace(SMALL, rounds=0.2)).record()
    assert (record["verdict"], record["contradiction"]) == ("vacuous", contradiction)


def test_proved_and_refuted_is_an_internal_error(monkeypatch, run):
    bogus = prove(statement("lam > 0"))
    monkeypatch.setattr(deciding, "prove", lambda *_: bogus)
    with pytest.raises(InternalError, match="both proved"):
        decide(statement("lam > 1"), SMALL)
    assert run("check", "lam > 1")[0] == 4


def random_statement(random):
    def vector(depth):
        forms = ["Delta", "theta_star", "theta_hat", "v", "(X.T @ eps)"]
        forms += [
            "({0} + {1})",
            "({0} - {1})",
            "{0}[S]",
            "{0}[Sc]",
            "(a * {0})",
            "({0} / n)",
            "(X.T @ X @ {0})",
        ] * depth
        return random.choice(forms).format(*(vector(0) for _ in range(2 * depth)))

    def number(depth):
        forms = ["a", "lam", "s", "1", "2", "norm1({u})", "norm2({u})", "norminf({u})", "dot({u}, {w})", "{u}[j]"]
        forms += [
            "max({u})",
            "sum({u})",
            "min(abs({u}[k]) for k in S)",
            "sum({u}[k] * max({w}) for k in Sc)",
            "norm0({u})",
        ]
        if depth and random.random() < 0.7:
            forms = ["({0} + {1})", "({0} - {1})", "({0} * {1})", "({0} / {1})", "abs({0})", "sqrt({0})", "log({0})"]
            forms += ["exp({0})", "({0})**2", "max({0}, {1})", "({0})**-1"]
        return random.choice(forms).format(
            *(number(depth - 1) for _ in range(2 * bool(depth))), u=vector(1), w=vector(1)
        )

    terms = [number(random.randint(0, 2)) for _ in range(3)]

    def comparison():
        left, right = random.sample([*terms, "0", f"{terms[0]} * {terms[1]}", f"{terms[1]} + {terms[2]}"], 2)
        return f"{left} {random.choice(['<=', '<', '>=', '!=', '=='])} {right}"

    def sentence():
        plain = comparison()
        loop = f"{random.choice(['all', 'any'])}({plain} for j in {random.choice(['S', 'Sc', 'range(d)'])})"
        return random.choice([plain, plain, loop, f"{plain} or {comparison()}", f"not ({plain} and {comparison()})"])

    return Statement(sentence(), tuple(sentence() for _ in range(random.randint(0, 2))), ("a",), ("v",))


@pytest.mark.parametrize("count", [120, pytest.param(3000, marks=pytest.mark.thorough)])
def test_a_proved_random_statement_is_defined_and_true_on_every_instance(count):
    random = Random(count)
    proved = []
    for _ in range(count):
        with suppress(BadInput):  # vectors that are restricted differently cannot be compared
            proved += [each] if prove(each := random_statement(random), tiers=2) else []
    assert len(proved) > count / 20
    for each, tally in survey(proved, 0, 40).items():
        assert not tally.counterexamples, each
        assert "exp" in each.ops or not tally.counts["undefined"], each  # a huge exponential is not enclosed


def test_a_seeded_sample_of_mutants_is_decided():
    sample = mutants([entry for entry in LECTURE.values() if entry.expect == "proved"], 20, seed=0)
    outcomes = [outcome(mutant, SMALL) for _, _, mutant in sample]
    assert not {"both", "crash"} & set(outcomes)
    assert outcomes.count("proved") + outcomes.count("refuted") >= 19
    assert {"proved", "refuted"} <= set(outcomes)
