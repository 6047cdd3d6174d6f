import re
import shlex
import socket
import subprocess
import sys

import pytest
from support import installed

from claims.audit.store import read_audit

# On a CI server Hypothesis would load a profile with no database.
OPT_IN = """
from hypothesis import settings

pytest_plugins = ["claims.pytest_plugin"]
settings.load_profile("default")
settings.register_profile("few", max_examples=23)
"""
SOURCE = """
from claims import Claim

Claim("lemma/true", "norm1(Delta) >= 0")
Claim("lemma/false", "lam <= a", assume="a > 1", scalars="a", loss_scale="1/2", expect="refuted")
"""
FALSE = """Claim("minus", "-norm1(h[T]) >= 0", let="h = theta_hat - b", vectors="b", sets="T", loss_scale="1/2")"""
DOCUMENT = r"""
The Lasso estimate is
$$\hat\theta \in \operatorname{argmin}_\theta \frac{1}{2n} \|Y - X\theta\|_2^2 + \lambda \|\theta\|_1.$$

Then we have
$$\|\hat\theta\|_\infty \le \|\hat\theta\|_1 \le \|\hat\theta\|_2.$$
"""


@pytest.fixture
def suite(pytester, monkeypatch):
    monkeypatch.setenv("HYPOTHESIS_STORAGE_DIRECTORY", str(pytester.path / ".hypothesis"))
    pytester.makeconftest(OPT_IN)
    pytester.makepyfile(draft_claims=SOURCE)
    return pytester


def verdicts(folder):
    return {finding.id: finding.verdict for finding in read_audit(folder / "report/audit.json").claims}


def test_a_suite_that_does_not_opt_in_is_unchanged(pytester):
    pytester.makepyfile(draft_claims=SOURCE, test_own="import sys\ndef test_it(): assert 'claims' not in sys.modules")
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_claims_are_tests_named_by_their_ids(suite):
    suite.makepyfile(test_own="from claims import Claim\nClaim('inline', 'n >= 1')\ndef test_it(): assert Claim")
    listed = suite.runpytest_subprocess("--collect-only", "-q", "-k", "lemma/true or test_own").outlines
    assert listed[:4] == ["draft_claims.py::lemma/true", "test_own.py::test_it", "test_own.py::inline", ""]


def test_a_failure_prints_the_instance_both_sides_and_a_command_that_reproduces_it(suite):
    suite.makepyfile(draft_claims=f"{SOURCE}{FALSE}")
    result = suite.runpytest_subprocess("draft_claims.py")
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(
        ["*draft_claims.py:5: minus is refuted*", "*X = *", "*left side = *", "*right side = *", "lasso-audit check *"]
    )
    command = next(line for line in result.outlines if line.startswith("lasso-audit check"))
    assert installed(*shlex.split(command)).returncode == 1


def test_workers_write_the_report_that_the_gate_accepts(suite):
    suite.runpytest_subprocess("-n", "2", "--audit-report", "out").assert_outcomes(passed=2)
    assert verdicts(suite.path / "out") == {"lemma/true": "proved", "lemma/false": "refuted"}
    assert installed("lasso-audit", "gate", "draft_claims.py", "--out=out", "--examples=30").returncode == 0


def test_a_remote_worker_needs_no_shared_disk(suite, tmp_path):
    (tmp_path / "conftest.py").write_text(OPT_IN)
    (tmp_path / "draft_claims.py").write_text(SOURCE)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    command = [sys.executable, "-u", "-m", "execnet.script.socketserver", address]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        try:
            assert any(b"Accept loop" in line for line in server.stdout)
            result = suite.runpytest_subprocess("-d", f"--tx=socket={address}//chdir={tmp_path}", "--audit-report=.")
        finally:
            server.kill()
    result.assert_outcomes(passed=2)
    assert verdicts(suite.path) == {"lemma/true": "proved", "lemma/false": "refuted"}
    assert not list(tmp_path.rglob("REPORT.md"))


def test_a_killed_worker_fails_the_run_and_leaves_no_report(suite):
    kill = "import os\ndef pytest_runtest_call(item):\n    if item.name == 'lemma/false': os.kill(os.getpid(), 9)"
    suite.makeconftest(f"{OPT_IN}\n{kill}")
    result = suite.runpytest_subprocess("-n", "1", "--audit-report", ".")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*wrote no report*a worker died*"])
    assert not (suite.path / "REPORT.md").exists()


def test_a_part_of_the_claims_makes_no_report(suite):
    result = suite.runpytest_subprocess("-k", "true", "--audit-report", ".")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*1 of 2 claims gave no finding*"])
    assert not (suite.path / "REPORT.md").exists()


@pytest.mark.parametrize(
    ("hypothesis", "outcome"), [("a > 1", "wrote *REPORT.md"), ("a > 2", "two claims have the id")]
)
def test_two_files_share_an_id_only_for_one_claim(suite, hypothesis, outcome):
    suite.makepyfile(other_claims=SOURCE.replace("a > 1", hypothesis))
    result = suite.runpytest_subprocess("--audit-report", ".", "--hypothesis-profile=few")
    result.assert_outcomes(passed=4)
    result.stdout.fnmatch_lines([f"*{outcome}*"])
    assert (result.ret == 0) == (suite.path / "REPORT.md").exists() == (hypothesis == "a > 1")


def test_the_report_of_another_source_stops_the_run_before_any_test(suite):
    suite.makepyfile(other="from claims import Claim\nClaim('other', 'n > 0')")
    assert installed("lasso-audit", "report", "other.py", "--examples=10").returncode == 0
    result = suite.runpytest_subprocess("--audit-report", ".")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert verdicts(suite.path) == {"other": "proved"}


def statistics(suite, *options):
    result = suite.runpytest_subprocess("-k", "true", "--hypothesis-show-statistics", *options)
    return re.search(r"::lemma/true:\n(.*Highest margin[^\n]*)", result.stdout.str(), re.DOTALL)[1]


def test_a_profile_sets_the_number_of_problems_and_a_seed_chooses_them(suite):
    first, again, other = (
        statistics(suite, "--hypothesis-profile=few", f"--hypothesis-seed={seed}", *workers)
        for seed, workers in [(1, []), (1, ["-n", "1"]), ("word", [])]
    )
    assert "23 passing examples" in first
    assert re.search(r"%, design: .*%, noise: .*%, margin: ", first, re.DOTALL)
    assert first == again
    assert first.partition("Events")[2] != other.partition("Events")[2]


@pytest.mark.parametrize(
    ("loaded", "options", "count"), [("default", [], 300), ("few", [], 23), ("few", ["--audit-profile=quick"], 300)]
)
def test_a_profile_that_conftest_loads_counts_too(suite, loaded, options, count):
    suite.makeconftest(f"{OPT_IN}settings.load_profile({loaded!r})")
    assert f"- {count} passing examples" in statistics(suite, *options)


def test_a_failing_problem_is_tried_first_until_it_passes(suite):
    def run(formula):
        suite.makepyfile(draft_claims=f"from claims import Claim\nClaim('size', {formula!r})")
        result = suite.runpytest_subprocess("--hypothesis-show-statistics", "--hypothesis-profile=few")
        return result.ret, "0 passing examples, 1 failing examples" in result.stdout.str()

    false, true = "norm1(theta_hat) <= norm1(theta_star)", "norm1(theta_hat) + lam >= 0"
    assert [run(formula) for formula in (false, false, true, false)] == [(1, False), (1, True), (0, False), (1, False)]


def test_a_document_that_is_named_gives_a_test_for_each_link(suite):
    (suite.path / "notes.md").write_text(DOCUMENT)
    table = "[notation]\n'\\hat\\theta' = 'theta_hat'\n"
    (suite.path / "lasso-audit.toml").write_text(table)
    assert "notes.md" not in suite.runpytest_subprocess("--collect-only", "-q").stdout.str()
    result = suite.runpytest_subprocess("notes.md", "-v")
    result.assert_outcomes(skipped=1, passed=1, failed=1)
    result.stdout.fnmatch_lines(["notes.md::line-6 PASSED*", "notes.md::line-6-2 FAILED*", "*notes.md:6: refuted*"])


def test_a_document_with_no_link_that_is_read_does_not_pass(suite):
    (suite.path / "notes.tex").write_text("Nothing but prose.")
    assert suite.runpytest_subprocess("notes.tex").ret == pytest.ExitCode.INTERRUPTED
