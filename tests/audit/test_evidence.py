"""A verdict is about something, and its evidence says what it seems to say."""

import os
import subprocess
import sysconfig
from dataclasses import replace
from pathlib import Path

import highspy
import pytest
from flint import fmpq
from support import LECTURE, ROOT, SMALL, statement

from claims.audit.checks.verify import failures
from claims.audit.deciding.decide import decide
from claims.audit.records import Case, Sides, Stated
from claims.core.errors import InternalError
from claims.core.model import MINIMISERS
from claims.kernel.proof.axioms import AXIOMS
from claims.prove.find.simplex import Column, nonnegative_solution
from claims.prove.proof import prove
from claims.report import plain, typeset

SHORT = replace(SMALL, examples=0, rounds=0.2)
PURSUIT = "argmin(norm1(b), X @ b == Y)"
FIT = "norm2(Y - X @ b)**2"


def gaussian(problem, *assume):
    return statement("prob(norm1(b) >= 0) == 1", *assume, let=(f"b = {problem}",), noise="gaussian")


@pytest.mark.parametrize(
    ("problem", "assume"),
    [
        (PURSUIT, "n > d"),
        ("argmin(norm2(b)**2, X @ b == Y)", "n > d"),
        ("argmin(norm1(b), X @ b == Y, b >= 0)", "d == 1"),
        ("argmin(norm1(b), norminf(Y - X @ b) <= t)", "n > d"),
        ("argmin(norm1(b), norm2(Y - X @ b) <= t)", "n > d"),
        ("argmin(norm1(b), norm1(b) <= dot(eps, ones(n)))", "n > 0"),
        ("argmin(lam * norm1(b) - dot(Y, X @ b))", "col_min > 0"),
        (f"argmin({FIT} + norm1(b) / norm1(eps))", "n > 0"),
        ("lasso(dot(eps, ones(n)))", "n > 0"),
    ],
)
def test_an_estimator_that_some_gaussian_noise_leaves_without_a_minimiser_proves_nothing(problem, assume):
    assert decide(gaussian(problem, assume), SHORT).verdict == "vacuous"


@pytest.mark.parametrize(
    "problem",
    [
        PURSUIT,
        "argmin(norm1(b), norm2(Y - X @ b) <= t)",
        "argmin(norm1(b), norminf(X.T @ (Y - X @ b)) <= t)",
        f"argmin({FIT} + t * norm1(b) + norm2(b)**2)",
        f"argmin({FIT}, norm1(b) <= t)",
        f"argmin({FIT}, b[~supp(theta_hat)] == 0)",
        f"argmin({FIT} + sum(b), b >= 0)",
        "argmin(norm2(b)**2 - dot(Y, X @ b))",
        "lasso(2 * norminf(X.T @ eps) / n)",
    ],
)
def test_an_estimator_that_exists_at_every_gaussian_noise_has_a_witness(problem):
    found = decide(gaussian(problem), SHORT).outcome()
    assert found.verdict == "proved"
    assert not list(failures(found))


@pytest.mark.parametrize(
    ("problem", "fault"), [(PURSUIT, "does not certainly meet"), ("argmin(norm2(b)**2 - dot(Y, X @ b))", "one value")]
)
def test_a_witness_at_one_value_of_the_noise_does_not_verify(problem, fault):
    found = decide(gaussian(problem), SHORT).outcome()
    witness = decide(statement("norm1(b) >= 0", "n > d", let=(f"b = {problem}",)), SHORT).outcome().witness
    assert fault in next(failures(found.changed(witness=witness)))


@pytest.mark.parametrize("huge", ["exp(exp(exp(exp(n))))", "exp(5000 + norm1(Delta))", "log(exp(5000 * d))"])
def test_a_number_past_the_arithmetic_does_not_make_a_claim_vacuous(huge):
    false, true = (decide(statement(f"{huge} {sign} 0"), SHORT).outcome() for sign in ("<=", ">"))
    assert (false.verdict, true.verdict) == ("unrefuted", "proved")
    assert "nothing was tried" in next(plain.outcome_lines(false))
    assert "too large" in false.untried
    assert not [*failures(false), *failures(true)]


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("1 / (n - n) > 0", "division by zero"),
        ("prob(1 / norm1(eps - eps) > 0) < 1", "the event is undefined for some noise"),
    ],
)
def test_a_conclusion_that_is_never_defined_does_not_blame_the_hypotheses(formula, cause):
    found = decide(statement(formula), SHORT).outcome()
    assert found.verdict == "vacuous"
    assert next(plain.outcome_lines(found)).endswith(f"undefined wherever it was tried: {cause}.")


def test_a_condition_that_nothing_meets_is_not_advised():
    found = decide(statement("lam > 1 and 1 / (n - n) > 0 or lam <= 1 or log(-n) > 0"), SHORT).outcome()
    assert (found.verdict, found.conditional) == ("unrefuted", None)


def test_a_gaussian_claim_with_no_valid_case_says_that_nothing_was_tried(run):
    claim = ("prob(norm1(eps) > sigma) <= 1/100", "--assume", "n > 1", "--noise", "gaussian")
    _, out, _ = run("check", *claim, "--examples", 5)
    assert out.startswith("unrefuted")
    assert "nothing was tried" in out
    assert "No counterexample was found" not in out


def test_no_axiom_speaks_of_a_minimiser():
    for fact in AXIOMS.values():
        assert not any(part.names & MINIMISERS for part in (fact.assume, fact.formula))


@pytest.mark.parametrize("setting", [{}, {"zero_penalty": True}, {"loss_scale": "1", "penalty_scale": "sqrt(n)"}])
def test_a_sparse_solution_is_derived_from_a_fact_about_matrices(setting):
    proof = prove(replace(LECTURE["estimator/some-solution-is-sparse"].statement, **setting))
    used = {use.fact for line in proof.checker.certificate.lines for use in line.using}
    assert {"Carathéodory's theorem/few columns suffice", "a point that is as good is a minimiser"} <= used


def test_the_report_derives_first_order_optimality_once():
    page = (ROOT / "REPORT.md").read_text(encoding="utf-8")
    assert page.count("## First-order optimality") == 1
    assert "the basic inequality:" not in page


@pytest.mark.parametrize(
    ("eps", "law", "said"),
    [
        (["0", "0"], "rademacher", "no noise (ε = 0 with probability 1)"),
        (["0", "0"], "spike", "no noise (ε = 0 with probability 1)"),
        (["-1", "0"], "rademacher", "ε = (±1, 0) with independent, equally likely signs"),
        (["1", "2"], "spike", "ε = ±(1, 2) with equal probability, and otherwise 0"),
    ],
)
def test_a_case_tells_its_law_and_which_side_is_a_probability(eps, law, said):
    case = Case(instance={"X": [["1"], ["1"]], "eps": eps, "law": law}, sides=Sides("0", "1/2"))
    stated = Stated.of(statement("prob(norm1(eps) > 1) >= 1/2"))
    assert said in typeset.instance(case).replace("\xa0", " ")
    assert typeset.sides(case, stated).replace("\xa0", " ") == "left = 0 (a probability), right = 1/2"
    lines = list(plain.case_lines(case, stated))
    assert "left side = 0 (a probability)" in lines
    assert any("no noise" in line for line in lines) == ("no noise" in said)


@pytest.mark.parametrize("seed", [13, 1, 2, 3])
def test_copies_of_a_column_are_merged_where_one_will_do(seed):
    nearly = statement("norm2(X @ Delta)**2 / n <= 1.999 * norm1(theta_star) * lam", "lam >= norminf(X.T @ eps) / n")
    found = decide(nearly, replace(SMALL, seed=seed), doubted=True).outcome().counterexample
    assert not found.keys() & {"row_counts", "column_counts"}
    assert len(found["X"]) * len(found["X"][0]) <= 4


def own_program(threads):
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", threads)
    solver.addVar(0, 1)
    return solver.run()


OPPOSITE = [Column({"x": fmpq(1)}, 1, 1.0), Column({"x": fmpq(-1)}, 0, 1.0)]


def test_the_prover_and_a_users_own_highs_leave_each_other_alone():
    for threads in (2, 3):
        assert own_program(threads) == highspy.HighsStatus.kOk
        assert nonnegative_solution(OPPOSITE)


def test_an_error_from_highs_is_not_taken_for_no_proof(monkeypatch):
    monkeypatch.setattr(highspy.Highs, "run", lambda self: highspy.HighsStatus.kError)
    with pytest.raises(InternalError, match="HiGHS"):
        nonnegative_solution(OPPOSITE)


CONTROLS = "\x1b[2J\x07\x9b\u202e\x00\r"


def test_control_characters_reach_neither_the_terminal_nor_the_report(run, tmp_path):
    file = tmp_path / "a\x1b[2J\nrefuted.py"
    words = f"title={CONTROLS!r}, note={CONTROLS!r}, where={CONTROLS!r}"
    file.write_text(f"from claims import Claim\nABOUT = {CONTROLS!r}\nClaim('a', 'lam > 1', {words})\n")
    folder = tmp_path / "out\x07"
    commands = [
        ["report", file, "--out", folder, "--examples", 5],
        ["gate", file, "--out", folder, "--examples", 5],
        ["check", file, "--examples", 5],
        ["check", f"lam > {CONTROLS}"],
        ["check", "lam > 0", "--\x1b[2J"],
        ["verify", tmp_path / "none\x1b[2J.json"],
    ]
    texts = ["".join(run(*command)[1:]) for command in commands]
    assert "\\x1b[2J refuted.py:3" in texts[0]
    texts += [path.read_bytes().decode() for path in folder.rglob("*.*")]
    assert not set("".join(texts)) & set("\x1b\x07\x9b\u202e\x00\r")
    assert "\\x1b" in (folder / "REPORT.md").read_text(encoding="utf-8")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs a device that is always full")
@pytest.mark.parametrize("arguments", [["check", "lam > 0"], ["show"], ["--help"]])
def test_a_full_disk_is_a_clear_error(arguments):
    with open("/dev/full", "w") as full:
        command = [Path(sysconfig.get_path("scripts"), "lasso-audit"), *arguments]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "error: cannot read or write: No space left on device\n")


@pytest.mark.parametrize("command", ["check", "report", "gate"])
def test_a_folder_that_cannot_be_read_is_a_clear_error(run, monkeypatch, command):
    def refuse(path):
        raise PermissionError(13, "Permission denied", str(path))

    monkeypatch.setattr(Path, "is_file", refuse)
    assert run(command, "locked/mine.py") == (2, "", "error: locked/mine.py: Permission denied\n")


def test_a_minimiser_that_cannot_be_certified_does_not_make_a_claim_vacuous():
    square_root = "b = argmin(norm2(Y - X @ b) + lam * norm1(b))"
    claim = statement("norm1(b) <= norm1(theta_star)", "lam == log(2)", "c_min > 0", "d >= 2", let=(square_root,))
    outcome = decide(claim, SHORT).outcome()
    assert outcome.verdict == "unrefuted"
    assert "irrational" in outcome.untried
