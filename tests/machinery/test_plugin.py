import shlex
import socket
import subprocess
import sys

import pytest
from support import installed

from claims.report.record import read_audit

OPT_IN = 'pytest_plugins = ["claims.pytest_plugin"]'
SOURCE = """
from claims import Claim

Claim("lemma/true", "norm1(Delta) >= 0")
Claim("lemma/false", "lam <= a", assume="a > 1", scalars="a", loss_scale="1/2", expect="refuted")
"""


@pytest.fixture
def suite(pytester):
    pytester.makeconftest(OPT_IN)
    pytester.makepyfile(draft_claims=SOURCE)
    return pytester


def verdicts(folder):
    return {record["id"]: record["verdict"] for record in read_audit(folder / "report/audit.json")["claims"]}


def test_a_suite_that_does_not_opt_in_is_unchanged(pytester):
    pytester.makepyfile(draft_claims=SOURCE, test_own="import sys\ndef test_it(): assert 'claims' not in sys.modules")
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_claims_are_tests_named_by_their_ids(suite):
    suite.makepyfile(test_own="from claims import Claim\nClaim('inline', 'n >= 1')\ndef test_it(): assert Claim")
    listed = suite.runpytest_subprocess("--collect-only", "-q", "-k", "lemma/true or test_own").outlines
    assert listed[:4] == ["draft_claims.py::lemma/true", "test_own.py::test_it", "test_own.py::inline", ""]


def test_a_failure_prints_the_instance_both_sides_and_a_command_that_reproduces_it(suite):
    suite.makepyfile(draft_claims=SOURCE.replace(', expect="refuted"', ""))
    result = suite.runpytest_subprocess("draft_claims.py")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*X = *", "*left side = *", "*right side = *", "lasso-audit check *"])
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
