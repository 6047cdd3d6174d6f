import json
import re
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from fuzzing import SETTING, TotalWorld, source, world
from support import LECTURE, PENALTY, SMALL, statement

from claims import BadInput, Claim
from claims.audit.deciding import decide as deciding
from claims.audit.deciding.decide import decide
from claims.audit.finding import finding
from claims.audit.mutate import mutants, outcome
from claims.core.errors import InternalError
from claims.kernel.evaluate.truth import FALSE, TRUE, UNDEFINED
from claims.kernel.proof.definedness import holds
from claims.prove.proof import FULL, QUICK, Effort, contradiction, missing_conditions, prove, unproved_hints
from claims.search.margin import examine
from claims.search.refute import refute
from claims.solve.lasso import Solver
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
        ("max(abs(Delta[Sc])) >= 0", "len(Sc) > 0"),
        ("prob(1 / norm1(eps) > 0) >= 0", "norm1(eps) > 0"),
    ],
)
def test_a_proof_includes_that_the_conclusion_is_defined(formula, missing):
    claim = statement(formula, scalars="a")
    assert prove(claim) is None
    assert missing_conditions(claim) == [missing]


def test_the_missing_condition_of_the_fast_rate_is_named():
    found = decide(statement("norm2(X @ Delta)**2 / n <= 9 * lam**2 * s / kappa", PENALTY, "s > 0"), SMALL).outcome()
    assert (found.verdict, found.missing) == ("unrefuted", ("kappa > 0",))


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
@pytest.mark.parametrize("effort", [QUICK, pytest.param(FULL, marks=pytest.mark.thorough)], ids=["quick", "full"])
def test_a_near_miss_is_not_proved(parts, effort):
    assert prove(statement(*parts, scalars="a"), effort=effort) is None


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
    assert facts == ("Hölder's inequality", "optimality", "triangle inequality")


def test_an_index_that_depends_on_the_noise_is_not_taken_for_a_fixed_one():
    false = statement("any(prob(norminf(X.T @ eps) <= abs((X.T @ eps)[k])) > 0.0001 for k in range(d))", "n >= 2")
    assert prove(false, [("noisy", statement("norminf(X.T @ eps) >= 0"))]) is None


def test_an_index_that_cancels_is_not_captured_later(run):
    assume = [
        "any(theta_star[k] > 0 for k in range(d))",
        "all(any(theta_star[k] + theta_star[i] > theta_star[i] for k in range(d)) for i in range(d))",
        "all(any(theta_star[k] != theta_star[i] and theta_star[k] <= max(theta_star) for k in range(d))"
        " for i in range(d))",
    ]
    assert prove(statement("n <= 10**6", *assume)) is None
    assert contradiction(statement("n <= 10**6", *assume)) is None
    status, output, _ = run("check", "n <= 10**6", *(f"--assume={each}" for each in assume), "--json")
    assert (status, json.loads(output)["verdict"]) == (1, "refuted")


def test_an_exponent_that_becomes_huge_at_zero_penalty_is_not_expanded():
    assert prove(statement("n**(-lam - 1e8) <= 1", zero_penalty=True)) is None


def test_a_hint_is_proved_before_it_is_used():
    false = statement("norm1(Delta) <= 1", hints=("norm1(Delta) >= 0", "norm1(Delta) <= 1/2"))
    assert prove(false, effort=QUICK) is None
    assert unproved_hints(false) == ["norm1(Delta) <= 1/2"]


def test_an_earlier_claim_is_used_only_if_it_is_proved():
    hard = "norm1(Delta) <= 1"
    assert prove(statement(hard), [("given", statement("norm1(Delta) <= 1/2"))], QUICK) is None
    claim = Claim("later", "norm1(Delta) <= 10**30", uses=[Claim("false", hard)])
    assert finding(claim.entries[0], replace(SMALL, rounds=0.2)).verdict != "proved"


@pytest.mark.parametrize(
    ("assume", "absurd"),
    [(("lam < 0",), True), (("n == 1/2 + d",), True), (("d == 1", "norm2(theta_star)**2 == 2"), False)],
)
def test_hypotheses_that_nothing_meets_are_vacuous(assume, absurd):
    found = decide(statement("lam > 0", *assume), replace(SMALL, rounds=0.2)).outcome()
    assert (found.verdict, found.contradiction) == ("vacuous", absurd)


def test_proved_and_refuted_is_an_internal_error(monkeypatch, run):
    false = statement("lam > 1")
    with pytest.raises(InternalError, match="both proved"):
        deciding.require_consistent(false, refute(false))
    monkeypatch.setattr(
        "claims.audit.deciding.schedule.prove", lambda *_: deciding.require_consistent(false, refute(false))
    )
    assert run("check", "lam > 0")[0] == 4


OF_THE_LAW = [
    "prob({0}) <= prob({1})",
    "prob({0} and {1}) <= prob({1})",
    "prob({0} or {1}) <= prob({0}) + prob({1})",
    "prob({0}) + prob(not {0}) >= 1",
    "prob({0}) == 1",
    "prob({2} >= t) <= exp(-t**2 / (2 * sigma**2))",
    "expectation({2}) <= expectation(abs({2}) + {3})",
    "expectation({2} * {3}) == expectation({2}) * expectation({3})",
]


def random_statement(random):
    """A few terms are shared by its parts, so that it has a fair chance to follow from its hypotheses."""
    terms = [source(random, "number", random.randint(0, 2), ("j", "j", "k")) for _ in range(3)]
    terms += ["0", f"{terms[0]} * {terms[1]}", f"{terms[1]} + {terms[2]}"]

    def sentence(depth):
        if not depth:
            left, right = random.sample(terms, 2)
            return f"{left} {random.choice(['<=', '<=', '<', '>=', '!=', '=='])} {right}"
        loop = f"{random.choice(['all', 'any'])}({{}} for {random.choice('jk')} in {source(random, 'domain', 0)})"
        form = random.choice(["{}", loop, loop, "({} or {})", "not ({} and {})"])
        return form.format(sentence(depth - 1), sentence(0))

    def closed(part):
        return f"{random.choice(['all', 'any'])}({part} for k in range(d))" if re.search(r"\bk\b", part) else part

    conclusion, *assume = (closed(sentence(random.randint(0, 2))) for _ in range(random.randint(1, 3)))
    if random.random() < 0.25:
        first, second = conclusion, closed(sentence(1))
        conclusion, assume = random.choice(OF_THE_LAW).format(first, second, *terms), []
    elif random.random() < 0.1:
        conclusion = f"some({conclusion})"
    return replace(SETTING, formula=conclusion, assume=tuple(assume))


@pytest.mark.parametrize(
    ("seed", "count"), [(0, 120), *(pytest.param(seed, 600, marks=pytest.mark.thorough) for seed in range(1, 6))]
)
def test_a_proved_random_statement_is_never_false(seed, count):
    random, proved, judged = Random(seed), 0, Counter()
    for _ in range(count):
        try:
            each = random_statement(random)
        except BadInput:  # vectors that are restricted differently cannot be compared
            continue
        if prove(each, effort=Effort(2, 4)):
            proved += 1
            for _ in range(30):
                case = examine(each, world(random, each))
                judged[case.truth] += 1
                assert case.truth is not FALSE, (each, case.world.instance)
                if case.truth is UNDEFINED:  # an enclosure may be too wide to show that it is defined
                    total = TotalWorld(each, case.world.instance, Solver())
                    assert each.probabilistic or total.truth(holds(each.conclusion)) is not FALSE, each
    assert proved > count / 20
    assert judged[TRUE] > 10 * proved


def test_a_seeded_sample_of_mutants_is_decided():
    sample = mutants([entry for entry in LECTURE.values() if entry.expect == "proved"], 20, seed=0)
    outcomes = [outcome(mutant, SMALL) for _, _, mutant in sample]
    assert not {"both", "crash"} & set(outcomes)
    assert outcomes.count("proved") + outcomes.count("refuted") >= 19
    assert {"proved", "refuted"} <= set(outcomes)


def test_a_proof_carries_over_to_the_hypotheses_that_it_uses():
    whole = Statement("a <= 3", ("b >= 5", "a <= b - 4", "a >= -9", "b <= 7"), scalars=("a", "b"))
    proof, fewer = prove(whole), replace(whole, assume=whole.assume[1::2])
    assert proof.under(fewer).hypotheses == fewer.hypotheses
    assert proof.under(replace(fewer, formula="a <= 2")) is None
    assert proof.under(replace(fewer, assume=())) is None
