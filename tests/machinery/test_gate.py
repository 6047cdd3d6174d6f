import json
import re
import shutil

import pytest
from support import ROOT

from claims.cli import main
from claims.report import files
from claims.report.markdown import render
from claims.report.record import dumps, read_audit
from claims.report.typeset import FORMULA_LIMIT

SOURCE = """
from claims import Claim

TITLE = "<script>x</script> $5 | *draft*"
Claim("true", "norm1(Delta) <= norm1(theta_hat) + norm1(theta_star)",
      title="# a | b `c` $x$", note="1. [n](o)\\n\\n<b>")
Claim("false", "norm1(Delta) <= lam / kappa", assume="kappa > 0", expect="refuted", where="p. 1 | 2")
"""


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    (folder / "mine.py").write_text(SOURCE)
    assert main(["report", str(folder / "mine.py"), "--out", str(folder), "--examples", "30"]) == 0
    return folder


@pytest.fixture
def folder(written, tmp_path, monkeypatch):
    shutil.copytree(written, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit_text(name, old, new):
    def edit(folder):
        text = (folder / name).read_text(encoding="utf-8")
        assert old in text
        (folder / name).write_text(text.replace(old, new), encoding="utf-8")

    return edit


def edit_audit(change):
    """Changes audit.json and renders it again, so that only the change itself is wrong."""

    def edit(folder):
        audit = read_audit(folder / files.AUDIT)
        change(audit["claims"])
        (folder / files.AUDIT).write_text(dumps(audit))
        (folder / files.REPORT).write_text(render(audit), encoding="utf-8")

    return edit


def test_a_current_report_passes(folder, run):
    assert run("gate", "mine.py", "--examples", 30)[0] == 0


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        (edit_text("mine.py", 'expect="refuted"', 'expect="proved"'), "false is refuted; expected: proved"),
        (edit_text("mine.py", '"kappa > 0", expect="refuted"', '"lam < 0", expect="vacuous"'), "false is vacuous"),
        (edit_text("mine.py", "lam / kappa", "2 * lam / kappa"), "formula or hypotheses of false have changed"),
        (edit_text("REPORT.md", "1 proved", "2 proved"), "is not the rendering"),
        (edit_audit(list.pop), "false is missing from the report"),
        (edit_audit(lambda claims: claims.append(claims[0] | {"id": "gone"})), "there is no claim gone"),
        (edit_audit(lambda claims: claims[0].update(verdict="unrefuted")), "it calls true unrefuted"),
        (edit_audit(lambda claims: claims[1]["counterexample"].update(lam="1000")), "does not verify"),
        (edit_audit(lambda claims: claims[0]["constant"].update(attained="2")), "not for the attained constant"),
        (lambda folder: (folder / "REPORT.md").unlink(), "cannot be read"),
        (lambda folder: (folder / "report/constants.svg").unlink(), "constants.svg is missing"),
    ],
)
def test_each_fault_fails_the_gate(folder, run, edit, complaint):
    edit(folder)
    status, out, _ = run("gate", "mine.py", "--examples", 30)
    assert status == 1
    assert complaint in out


@pytest.mark.parametrize(
    ("forge", "complaint"),
    [
        (lambda record: record["counterexample"].update(theta_hat=["7"]), "no Lasso solution"),
        (lambda record: record["counterexample"].pop("theta_hat"), "evidence for theta_hat is missing"),
        (lambda record: record["counterexample"].pop("certificates"), "evidence for kappa is missing"),
        (lambda record: record["counterexample"]["certificates"]["kappa"].update(bound="99"), "certificate that fails"),
        (lambda record: record.pop("counterexample"), "an instance is missing"),
        (lambda record: record["assume"].append("n > 5"), "does not certainly meet"),
        (lambda record: record.update(formula="norm1(Delta) >= 0"), "not broken"),
        (lambda record: record["normalised"]["counterexample"].update(X=[["9"]]), "(normalised)"),
    ],
)
def test_verify_rejects_forged_evidence(folder, run, forge, complaint):
    audit = read_audit(files.AUDIT)
    forge(audit["claims"][1])
    files.AUDIT.write_text(json.dumps(audit))
    status, out, _ = run("verify", files.AUDIT)
    assert status == 1
    assert complaint in out


def test_the_gate_refuses_the_report_of_another_source_at_once(folder, run):
    status, _, err = run("gate")
    assert status == 2
    assert "none of these claims" in err


def test_an_audit_of_a_later_format_is_refused_and_left_alone(folder, run):
    edit_text(files.AUDIT, '"format": 1', '"format": 2')(folder)
    before = contents(folder)
    assert run("verify", files.AUDIT)[0] == run("report", "mine.py")[0] == 2
    assert contents(folder) == before


def test_someone_elses_report_is_not_overwritten(folder, run):
    files.REPORT.write_text("# My thesis\n")
    status, _, err = run("report", "mine.py")
    assert (status, files.REPORT.read_text()) == (2, "# My thesis\n")
    assert "not written by lasso-audit" in err


@pytest.mark.parametrize(
    ("failure", "status"), [(KeyboardInterrupt, 130), (OSError(28, "No space left"), 2), (KeyError, 4)]
)
def test_a_failed_run_leaves_the_previous_report_whole(folder, run, monkeypatch, failure, status):
    before, write_text, audit = contents(folder), type(folder).write_text, read_audit(files.AUDIT)

    def fail_last(path, *arguments, **options):
        if path.name == "REPORT.md":
            raise failure
        write_text(path, *arguments, **options)

    monkeypatch.setattr("claims.cli._audit", lambda *_, **__: audit["claims"][:1])
    monkeypatch.setattr(type(folder), "write_text", fail_last)
    assert run("report", "mine.py")[0] == status
    assert contents(folder) == before


def test_users_text_stays_text(written):
    report = (written / files.REPORT).read_text(encoding="utf-8")
    assert r"# Audit of &lt;script&gt;x&lt;/script&gt; <span>$</span>5 \| \*draft\*" in report
    assert r"### \# a \| b \`c\` <span>$</span>x<span>$</span>: proved" in report
    assert r"1\. \[n\](o) &lt;b&gt;" in report
    assert "# a | b `c` $x$" in (written / "report/constants.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("copies", [1, 3])
def test_the_report_keeps_to_what_github_renders(copies):
    audit = read_audit(ROOT / files.AUDIT)
    report = render(audit | {"claims": audit["claims"] * copies})
    costs = [1 + (a + b).count("{") for a, b in re.findall(r"\$`(.*?)`\$|```math\n(.*)", report)]
    assert max(costs) <= FORMULA_LIMIT
    assert 500 < sum(costs) <= 2000
    assert ("```text" in report) == (copies > 1)
    for table in re.findall(r"(?:^\|.*\n)+", report, re.MULTILINE):
        assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1
    assert set(re.findall(r"\(#(claim-.*?)\)", report)) <= set(re.findall(r'<a id="(.*?)"', report))
