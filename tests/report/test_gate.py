"""A report stays as it is while it is current, and the gate notices whatever makes it stale."""

import json
import shutil

import pytest
from support import ROOT

from claims.cli import main

SOURCE = """
from claims import Claim

TITLE = "Notes"
REMARKS = ["A comma is lost."]
Claim("true", "norm1(Delta) <= norm1(theta_hat) + norm1(theta_star)", title="Triangle", note="Well known.")
Claim("false", "norm1(Delta) <= lam / kappa", assume="kappa > 0", expect="refuted", where="page 1")
"""
ARGUMENTS = ("mine.py", "--examples", 20)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    (folder / "mine.py").write_text(SOURCE)
    assert main(["report", str(folder / "mine.py"), "--out", str(folder), "--examples", "20"]) == 0
    return folder


@pytest.fixture
def folder(written, tmp_path, monkeypatch):
    shutil.copytree(written, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # two claims are not worth starting workers
    return tmp_path


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def stored(folder):
    return {claim["id"]: claim for claim in json.loads((folder / "report/audit.json").read_text())["claims"]}


def edit(name, old, new):
    def apply(folder):
        text = (folder / name).read_text(encoding="utf-8")
        assert old in text
        (folder / name).write_text(text.replace(old, new), encoding="utf-8")

    return apply


def test_a_current_report_passes_and_is_not_touched(folder, run):
    before = contents(folder)
    assert run("gate", *ARGUMENTS)[0] == run("report", *ARGUMENTS)[0] == 0
    assert contents(folder) == before


def test_evidence_that_verifies_is_kept_until_a_fresh_run_is_asked_for(folder, run):
    searched = stored(folder)["false"]["cases"]["searched"]
    edit("report/audit.json", f'"searched": {searched},', '"searched": 54321,')(folder)  # as on another machine
    edit("mine.py", "page 1", "page 2")(folder)
    run("report", *ARGUMENTS)
    assert (stored(folder)["false"]["where"], stored(folder)["false"]["cases"]["searched"]) == ("page 2", 54321)
    run("report", *ARGUMENTS, "--fresh")
    assert stored(folder)["false"]["cases"]["searched"] != 54321


@pytest.mark.parametrize(
    "spoil",
    [
        edit("report/audit.json", '"verdict": "refuted"', '"verdict": "unrefuted"'),
        edit("report/audit.json", '"proved": "1"', '"proved": "1/2"'),
        edit("mine.py", "lam / kappa", "100 * lam / kappa"),
    ],
)
def test_evidence_that_does_not_stand_is_replaced(folder, run, spoil):
    spoil(folder)
    assert run("gate", *ARGUMENTS)[0] == 1
    assert run("report", *ARGUMENTS)[0] == run("gate", *ARGUMENTS)[0] == 0


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (edit("mine.py", 'expect="refuted"', 'expect="proved"'), "false is refuted; expected: proved"),
        (edit("mine.py", 'expect="refuted"', 'expect="proved"'), "    counterexample:\n      X = [["),
        (edit("mine.py", '"kappa > 0", expect="refuted"', '"lam < 0", expect="vacuous"'), "false is vacuous"),
        (edit("mine.py", "lam / kappa", "2 * lam / kappa"), "formula or hypotheses of false have changed"),
        (edit("mine.py", "Well known", "New"), '"note" of true has changed'),
        (edit("mine.py", "Triangle", "Square"), '"title" of true has changed'),
        (edit("mine.py", '"Notes"', '"Book"'), "TITLE has changed"),
        (edit("mine.py", "comma", "colon"), "REMARKS has changed"),
        (edit("mine.py", 'Claim("false"', 'Claim("new"'), "new is missing from the report"),
        (edit("mine.py", 'Claim("false"', '# Claim("false"'), "there is no claim false"),
        (edit("REPORT.md", "1 proved", "2 proved"), "REPORT.md is not the rendering"),
        (edit("report/false.md", "refuted", "proved"), "false.md is not the rendering"),
        (edit("report/constants.svg", "Triangle", "Square"), "constants.svg is not the rendering"),
        (edit("report/audit.json", '"attained": "1"', '"attained": "1/2"'), "does not verify"),
        (lambda folder: (folder / "REPORT.md").unlink(), "REPORT.md is missing"),
        (lambda folder: (folder / "report/constants.svg").unlink(), "constants.svg is missing"),
        (lambda folder: (folder / "report/audit.json").unlink(), "cannot be read"),
    ],
)
def test_each_fault_fails_the_gate(folder, run, spoil, complaint):
    spoil(folder)
    status, out, _ = run("gate", *ARGUMENTS)
    assert status == 1
    assert complaint in out


def test_a_checkout_with_windows_line_ends_is_current(folder, run):
    for path in (folder / "REPORT.md", *(folder / "report").iterdir()):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert run("gate", *ARGUMENTS)[0] == 0


def test_the_gate_refuses_the_report_of_another_source_at_once(folder, run):
    status, _, err = run("gate")
    assert status == 2
    assert "is the audit of mine.py" in err


def test_the_committed_evidence_verifies(run):
    assert run("verify", ROOT / "report/audit.json")[0] == 0
