"""Verdicts on rates, in every place that gives one."""

import json
from fractions import Fraction

import pytest
from flint import fmpq
from members import member, value
from support import ONE_BY_ONE, PENALTY, ROOT

from claims import Chain, Claim, check, sharpen
from claims.audit.budget import Budget
from claims.audit.checks.ends import reaches
from claims.audit.checks.rate_evidence import read_family
from claims.audit.checks.verify import failures
from claims.audit.deciding.decide import decide
from claims.core.errors import BadInput
from claims.kernel.evaluate.world import World
from claims.kernel.families.family import k_to
from claims.kernel.numbers import signs
from claims.solve.lasso import Solver
from claims.syntax.stored.instances import read_instance

CURVED = {"assume": ["s > 0", "kappa > 0", PENALTY]}
TUNED = {"assume": [*CURVED["assume"], "lam == sigma * sqrt(log(d) / n)"]}
GROUPED = {
    "groups": "G",
    "assume": ["c_min > 0", "lam >= 2 * max(norm2(X[:, g].T @ eps) for g in G) / n"],
    "let": "b = argmin(norm2(Y - X @ b)**2 / (2*n) + lam * sum(norm2(b[g]) for g in G))",
}
VECTOR, MATRIX = {"vectors": "v:m"}, {"matrices": "A:m,k"}
LOST_ROOT = "norm1(Delta) ≲ lam * sqrt(s) / kappa"
FALSE = [
    (LOST_ROOT, CURVED),
    ("norm2(X @ Delta)**2 / n ≲ lam**2 * norm1(theta_star)", {"assume": PENALTY}),
    ("norm2(X @ Delta)**2 ≲ s * lam**2 / kappa", CURVED),
    ("norm2(Delta) ≲ lam * sqrt(s)", {"assume": [PENALTY, "s > 0", "col_max <= 1"]}),
    ("norm2(X @ Delta)**2 / n ≲ lam * norm2(theta_star)", {"assume": [PENALTY, "col_max == 1"]}),
    ("norm2(X @ Delta)**2 / n ≲ min(lam * norm1(theta_star), lam**2 / kappa)", CURVED),
    ("norm2(Delta) ≲ sqrt(s) / n", {"assume": ["s > 0", "c_min >= 1", "lam == 1 / sqrt(n)"]}),
    (
        "norm1(b - theta_star) ≲ lam * sqrt(s) / kappa",
        CURVED | {"let": "b = argmin(norm1(b), norminf(X.T @ (Y - X @ b)) / n <= lam)"},
    ),
    (
        "norm2(b - theta_star) ≲ norm2(eps) + t * norm2(theta_star)",
        {"let": "b = argmin(norm2(Y - X @ b)**2 + t * norm2(b)**2)", "assume": "rank == d"},
    ),
    ("norm2(Delta) ≲ lam", {"assume": [PENALTY, "X.T @ X / n == I"]}),
    ("norm2(Delta) ≲ s * lam / (compat(3) * sqrt(d))", {"assume": [PENALTY, "s == 1", "compat(3) > 0"]}),
    ("norm2(b - theta_star) ≲ lam / c_min", GROUPED),
    ("sum(norm2(v[g]) for g in G) ≲ norm2(v)", {"vectors": "v", "groups": "G"}),
    ("norm1(v) ≲ sum(norm2(v[g]) for g in G)", {"vectors": "v", "groups": "G"}),
    ("norm1(v) ≲ norm2(v) + norminf(v)", VECTOR),
    ("sqrt(m) * norm2(v) ≲ norm1(v)", VECTOR),
    ("opnorminf(A) ≲ opnorm2(A)", MATRIX),
    ("trace(A.T @ A) ≲ opnorm2(A)**2", MATRIX),
]


@pytest.mark.parametrize(("formula", "setting"), FALSE)
def test_a_later_member_meets_the_hypotheses_and_has_the_ratio_that_is_shown(formula, setting):
    found = decide(Claim("rate", formula, **setting).entries[0].statement, Budget()).outcome()
    assert found.verdict == "refuted" and not list(failures(found))
    claim, data = found.statement, found.counterexample
    first = World(claim, read_instance(data, claim))
    lengths = {size: len(counts) for size, counts in first.instance.counts.items()}
    written = member(claim, data, lengths, read_family(claim, found.family))
    later = World(claim, read_instance(written, claim), Solver())  # it checks the minimisers that are written
    assert later.admissible
    (a, b), (c, d) = (map(world.value, claim.conclusion.args) for world in (first, later))
    growth = fmpq(*value(k_to(Fraction(found.family.ratio.power))).as_integer_ratio())
    assert growth > 1 and signs(c * b, a * d * growth)[1] >= 0


@pytest.mark.parametrize(
    ("formula", "setting"),
    [
        ("norm2(Delta) ≲ lam * sqrt(s) / kappa", CURVED),
        ("norm2(Delta)**2 ≲ sigma**2 * s * log(d) / (n * kappa**2)", TUNED),
        ("norm1(v) ≲ sqrt(m) * norm2(v)", VECTOR),
        ("5000 * norm2(v) ≲ norm1(v)", VECTOR),
    ],
)
def test_a_true_rate_is_proved_with_its_constant(formula, setting):
    answer = check(formula, **setting)
    assert answer.verdict == "proved" and answer.steps and answer.family is None
    assert f"c = {answer.constant}" in repr(answer) and f"c = {answer.constant}" in answer._repr_markdown_()
    assert not list(failures(answer.record))
    for factor in (None, "1/100", "0", "-1", "c"):
        assert list(failures(answer.record.changed(factor=factor)))


def test_a_lost_root_is_repaired():
    found = check(LOST_ROOT, **CURVED).record
    (repair,) = found.repairs
    assert repair.formula == "lesssim(norm1(Delta), lam * s / kappa)" and repair.factor
    assert list(failures(found.changed(repairs=(repair.changed(factor="1"),))))


def test_a_logarithm_in_the_penalty_is_followed():
    answer = check("norm2(Delta)**2 ≲ sigma**2 * s / (n * kappa**2)", **TUNED)
    assert "grows at least like log(d)" in repr(answer)


def test_one_instance_refutes_a_bound_that_vanishes():
    claim = Claim("vanishing", "norm2(eps) ≲ -lam")
    answer = claim.check()
    assert answer.verdict == "refuted" and answer.family is None
    assert claim.holds(answer.counterexample) is False


def test_hypotheses_that_contradict_each_other_make_a_rate_vacuous():
    found = check("lam ≲ 1", assume=["lam > 2", "lam < 1"]).record
    assert found.verdict == "vacuous" and found.contradiction and not list(failures(found))


def test_a_rate_that_may_be_undefined_is_not_proved():
    found = check("norm2(Delta) ≲ lam * sqrt(s) / kappa", assume=["s > 0", PENALTY]).record
    assert found.verdict == "unrefuted" and found.missing == ("kappa > 0",) and not list(failures(found))


def test_a_changed_family_does_not_verify():
    found = check(LOST_ROOT, **CURVED).record
    family = found.family
    forged = [None, family.changed(factors={}), family.changed(blocks=False), family.changed(sizes={})]
    forged += [family.changed(ratio=family.ratio.changed(power=power)) for power in ("1", "x")]
    forged += [family.changed(factors={label: family.ratio}) for label in ("X.T", "nothing", "n > 1")]
    for other in forged:
        assert list(failures(found.changed(family=other)))
    for formula in ("norm1(Delta) ≲ lam * s / kappa", "norm1(Delta) <= 2 * lam * s / kappa"):
        assert list(failures(found.changed(formula=formula, sides=None)))


def test_one_instance_never_shows_a_rate(run, tmp_path):
    (file := tmp_path / "instance.json").write_text(json.dumps(ONE_BY_ONE))
    status, out, _ = run("eval", "lam ≲ norm1(theta_star)", "--on", file)
    assert status == 0 and "no answer: a rate is about all instances" in out and "right side = 4" in out
    assert run("eval", "lam ≲ norm1(eps)", "--on", file)[0] == 1
    assert Claim("rate", "lam ≲ norm1(theta_star)").holds(ONE_BY_ONE) is None
    with pytest.raises(BadInput, match="exists"):
        check("lam ≲ 1", exists=True)


def test_a_chain_proves_a_rate_with_any_constant():
    theorem = Claim("rate", "norm2(v) ≲ norm1(v)", vectors="v")
    assert reaches(Chain("near", "norm2(v)", "<= 7 * norm1(v)", proves=theorem).entries[-1])
    assert reaches(Chain("far", "norm2(v)", "<= d * norm1(v)", proves=theorem).entries[-1]) is False


def test_sharpen_asks_for_the_constant_that_a_rate_hides():
    with pytest.raises(BadInput, match="write left <= c"):
        sharpen("lam ≲ c * lam")


def test_the_command_prints_a_family_that_verifies(run, tmp_path):
    arguments = ["check", "norm1(v) ≲ norm2(v)", "--vector", "v:m"]
    status, out, _ = run(*arguments)
    assert status == 1 and "repeat each entry k times" in out and "grows at least like √k" in out
    (file := tmp_path / "finding.json").write_text(run(*arguments, "--json")[1])
    assert run("verify", file)[0] == 0


def test_a_report_of_rates_passes_the_gate(run, tmp_path):
    arguments = [ROOT / "examples/rate_claims.py", "--out", tmp_path, "--examples", 5]
    assert run("report", *arguments)[0] == run("gate", *arguments)[0] == 0
    page = (tmp_path / "REPORT.md").read_text(encoding="utf-8")
    assert "as blocks on a diagonal" in page and "with the constant 2" in page
