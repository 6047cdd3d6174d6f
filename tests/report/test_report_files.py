"""Which files a report may replace, and what a failure leaves."""

import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import ROOT

from claims.cli import main

SOURCE = """
from claims import Chain, Claim

bound = Claim("bound", "norm1(Delta) <= 2 * norm1(theta_hat) + 2 * norm1(theta_star)", title="a <b> & $x$")
"""
CHAIN = 'Chain("proof", "0", "<= lam", towards=bound)\n'


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".py"}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    (folder / "mine.py").write_text(SOURCE + CHAIN)
    assert main(["report", str(folder / "mine.py"), "--out", str(folder), "--examples=10"]) == 0
    return folder


@pytest.fixture
def folder(written, tmp_path, monkeypatch):
    """A moved copy of a project with a current report."""
    shutil.copytree(written, tmp_path / "project")
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    return tmp_path / "project"


@pytest.fixture
def refused(folder, run):
    """The message of a report that must stop before the work, and change nothing."""

    def report(*arguments):
        before = contents(folder)
        status, _, err = run("report", *arguments)
        assert (status, contents(folder)) == (2, before)
        assert "claim/s" not in err
        assert "--out" in err
        return err

    return report


@pytest.mark.parametrize("other", ["other.py", "elsewhere/mine.py"])
def test_the_report_of_another_file_is_left_alone(refused, other):
    Path(other).parent.mkdir(exist_ok=True)
    shutil.copy("mine.py", other)
    assert "is the audit of mine.py" in refused(other)


def test_the_lecture_and_a_file_leave_each_others_report_alone(refused):
    assert "not of the lecture" in refused()
    shutil.copy(ROOT / "report/audit.json", "report")
    assert "not of mine.py" in refused("mine.py")


def test_a_page_whose_audit_is_gone_is_known_by_its_title(refused, run):
    Path("report/audit.json").unlink()
    assert "is not the report of the lecture" in refused()
    assert run("report", "mine.py", "--examples=10")[0] == 0


@pytest.mark.parametrize("name", ["REPORT.md", "report/proofs.svg", "report/audit.json", "report/bound.md"])
def test_a_users_own_file_is_left_alone(refused, name):
    Path(name).write_text("<!-- mine -->")
    assert name in refused("mine.py")


def test_a_renamed_source_keeps_its_report(folder, run):
    Path("mine.py").rename("paper.py")
    assert run("report", "paper.py", "--examples=10")[0] == run("gate", "paper.py", "--examples=10")[0] == 0


def test_only_our_own_stale_files_are_removed(folder, run):
    Path("report/notes.md").write_text("mine")
    Path("mine.py").write_text(SOURCE)
    assert run("report", "mine.py", "--examples=10")[0] == 0
    assert {"proofs.svg", "proof.md", "notes.md", "bound.md"} & {*os.listdir("report")} == {"notes.md", "bound.md"}


def test_a_current_report_is_not_touched(folder, run):
    before = {path: path.stat().st_ino for path in contents(folder)}
    assert run("report", "mine.py", "--examples=10")[0] == 0
    assert {path: path.stat().st_ino for path in contents(folder)} == before


def test_a_symbolic_link_is_written_through_and_a_mode_is_kept(folder, run):
    target = Path("REPORT.md").rename("../index.md")
    target.chmod(0o640)
    Path("REPORT.md").symlink_to(target)
    Path("mine.py").write_text(SOURCE + 'TITLE = "Second edition"')
    assert run("report", "mine.py", "--examples=10")[0] == 0
    assert Path("REPORT.md").is_symlink()
    assert "Second edition" in target.read_text(encoding="utf-8")
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("method", ["write_text", "replace"])
@pytest.mark.parametrize(("failure", "status"), [(KeyboardInterrupt, 130), (OSError(28, "No space left"), 2)])
def test_a_failure_among_the_writes_leaves_the_previous_report_whole(folder, run, monkeypatch, method, failure, status):
    Path("mine.py").write_text(SOURCE + CHAIN + 'Claim("more", "n > 0")')
    before, original, calls = contents(folder), getattr(Path, method), []

    def fail_fourth(*arguments, **options):
        calls.append(arguments)
        if len(calls) == 4:
            raise failure
        return original(*arguments, **options)

    monkeypatch.setattr(Path, method, fail_fourth)
    assert run("report", "mine.py", "--examples=10")[0] == status
    assert contents(folder) == before


@pytest.mark.parametrize("figure", ["constants.svg", "proofs.svg"])
def test_a_title_stays_text_in_a_figure(written, figure):
    assert "a <b> & $x$" in ElementTree.parse(written / "report" / figure).getroot().itertext()
