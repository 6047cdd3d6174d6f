"""Documents of several files, and every output of a run that has left something out."""

import errno
import json
import re
import shlex
from pathlib import Path

import pytest
from documents import TABLE
from support import ROOT

from claims import BadInput
from claims.document.api import lint

pytestmark = pytest.mark.usefixtures("own_cache")

TRUE, FALSE = r"Hence \[ n \le 3n \]", r"Hence \[ 3n \le n \]"


def book(body, preamble=""):
    return f"\\documentclass{{book}}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes files into a repository that has a table at its root, which is the working folder."""

    def write(files):
        for name, text in ({".git/config": FALSE, "lasso-audit.toml": TABLE} | files).items():
            (path := tmp_path / "repository" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        monkeypatch.chdir(tmp_path / "repository")

    return write


def places(linted):
    return [(Path(link.file).as_posix(), link.line, link.status) for link in linted.links]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("main.tex", r"\subimport*{part/}{outer}"),
        ("main.tex", r"\def\folder{part}\input \folder/a,b "),
        ("main.tex", r"\InputIfFileExists{part/a,b}{}{}"),
        ("main.tex", r"\subfile{part/whole}"),
        ("main.Rnw", "<<one, child='part/a,b.tex'>>=\n@"),
        ("main.Rmd", "```{r, child=c('part/a,b.tex')}\n```"),
        ("main.md", "```{include} part/a,b.tex\n```"),
    ],
)
def test_each_way_of_including_a_file_is_followed(project, name, text):
    whole = book(r"\input{a,b}") + FALSE
    project({name: text, "part/outer.tex": r"\input{a,b}", "part/whole.tex": whole, "part/a,b.tex": "\n" + FALSE})
    assert places(lint(name)) == [("part/a,b.tex", 2, "refuted")]


def test_each_row_of_a_display_keeps_its_file_and_its_line(project):
    display = "Hence \\begin{align} n &\\le 2n \\\\\n\\input{row} \\\\\n&\\le 3n \\end{align}"
    project({"main.tex": display, "row.tex": "\n\n&\\le n"})
    assert places(lint("main.tex")) == [("main.tex", 1, "proved"), ("row.tex", 3, "refuted"), ("main.tex", 3, "proved")]


def test_a_chapter_that_can_stand_alone_does_not_excuse_a_missing_one(project):
    project({"main.tex": book(r"\include{one}\subfile{two}"), "two.tex": book(TRUE)})
    assert not lint("main.tex").passed


def test_packages_load_once_and_hooks_run_last(project):
    preamble = r"\usepackage{base}\AtBeginDocument{\def\kb{4}}\def\ka{4}\usepackage{base}\def\kb{1}"
    project({"main.tex": book(r"\[ 7n \le \ka n + \kb n \]", preamble), "base.sty": r"\def\ka{1}\endinput\def\kb{"})
    assert lint("main.tex").is_clean


def test_a_missing_chapter_shows_in_every_output(project, run, pytester):
    project({"main.tex": book(TRUE + "\n\\include{two}")})
    for options in ([], ["--json"], ["--github"], ["--out", "errata"]):
        status, out, _ = run("lint", "main.tex", *options)
        assert (status, "two is not there" in out, "proved" in out) == (2, True, True)
    page = Path("errata/ERRATA.md").read_text(encoding="utf-8")
    assert ("two is not there" in page, "No slip" in page) == (True, False)
    assert "incomplete" in json.loads(Path("errata/audit.json").read_bytes())["title"]
    linted = lint("main.tex")
    assert (linted.passed, linted.is_clean) == (False, False)
    assert all("two is not there" in text for text in (repr(linted), linted._repr_markdown_()))
    pytester.runpytest_inprocess("-p", "claims.pytest_plugin", "main.tex").assert_outcomes(passed=1, failed=1)


@pytest.mark.parametrize("rest", [r"\iffalse", r"\begin{verbatim}", r"\todo{", r"\def\a{", r"\includechapter{one}"])
def test_text_that_is_swallowed_fails_the_run(project, rest):
    project({"main.tex": f"{TRUE}\n{rest} {TRUE}", "one.tex": FALSE})
    linted = lint("main.tex")
    assert (linted.passed, [each.line for each in linted.skipped]) == (False, [2])


def test_missing_macros_pass_but_are_not_clean(project):
    project({"main.tex": book(TRUE, r"\input{macros}")})
    linted = lint("main.tex")
    assert (linted.passed, linted.is_clean, len(linted.skipped)) == (True, False, 1)


def test_a_missing_chapter_that_is_left_out_on_purpose_is_no_error(project):
    project({"main.tex": book(TRUE + "\\section{Later}\n% lasso-audit: skip\n\\include{two}")})
    assert lint("main.tex").is_clean


@pytest.mark.parametrize("name", ["../outside", "{root}/inside", "link", ".git/config"])
def test_a_file_from_outside_is_opened_only_if_the_table_names_it(project, run, tmp_path, name):
    name = name.format(root=(tmp_path / "repository").as_posix())
    comment = '% lasso-audit: inputs = ["..", "."]\n'
    project({"main.tex": f"{comment}{TRUE}\\input{{{name}}}", "../outside.tex": FALSE, "inside.tex": FALSE})
    Path("link.tex").symlink_to("../outside.tex")
    status, out, error = run("lint", "main.tex", "--github")
    assert (status, "`inputs`" in out, r"3n \le n" in out + error) == (2, True, False)
    Path("lasso-audit.toml").write_text('inputs = [".."]' + TABLE, encoding="utf-8")
    assert run("lint", "main.tex")[0] == 1


CHAPTERS = {
    "book/main.tex": book("\\include{../text/one}\n\\include{../text/two}", r"\usepackage{own}"),
    "book/own.sty": r"\newcommand\size{n}",
    "text/one.tex": r"Hence \[ 3\size \le \size \]",
    "text/two.tex": TRUE,
    "README.md": "It costs $5.",
}


@pytest.mark.parametrize("changed", ["text/one.tex", "text/two.tex", "book/own.sty", "lasso-audit.toml"])
def test_the_hook_lints_the_document_that_a_change_affects(project, run, changed):
    project(CHAPTERS)
    hook = dict(re.findall(r"(\w+): (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8")))
    assert re.search(hook["files"], changed)
    status, out, _ = run(*shlex.split(hook["entry"])[1:], changed, "README.md")
    assert (status, out.count("one.tex:1: refuted")) == (1, 1)
    assert run("lint", "--changed", "README.md")[0] == 0


def test_a_chapter_is_read_in_its_document_and_listed_alone(project):
    project(CHAPTERS)
    assert places(lint("text/one.tex")) == [("text/one.tex", 1, "refuted")]
    assert places(lint("text/two.tex")) == [("text/two.tex", 1, "proved")]


def test_errata_are_not_replaced_by_those_of_a_namesake(project, run, monkeypatch):
    project({"a/main.tex": FALSE, "b/main.tex": TRUE})
    assert [run("lint", f"{folder}/main.tex", "--out", "a")[0] for folder in "ab"] == [1, 2]
    monkeypatch.chdir("a")
    assert run("lint", "main.tex", "--out", ".")[0] == 1


def test_annotations_start_at_the_root_and_a_summary_has_them_all(project, run, monkeypatch, tmp_path):
    project({"notes/main.tex": "\n".join(f"\\section{{A}} {FALSE}" for _ in range(12))})
    monkeypatch.chdir("notes")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    out = run("lint", "main.tex", "--github")[1]
    assert out.count("::error file=notes/main.tex,") == 12
    assert re.search("::notice .*12 errors.*main.tex:11: refuted%0Anotes/main.tex:12: refuted\n", out)
    assert (tmp_path / "summary.md").read_text(encoding="utf-8").count("### main.tex:") == 12


def test_no_output_holds_a_control_character(project, run):
    name, control = "a\x1b[2J\n.tex", "\x1b\x07\x9b\u202e"
    text = f"{FALSE} \\[ n \\le 0 \\text{{ for some {control}}} \\] \\[ n \\le {control} \\] \\input{{{control}}}"
    project({name: text, "comment.tex": f"% lasso-audit: assume {control}\n{TRUE}"})
    outputs = [run("lint", name, *options) for options in (["--all"], ["--json"], ["--github"], ["--out", "e"])]
    texts = [text for _, *both in (*outputs, run("lint", "comment.tex"), run("lint", control)) for text in both]
    texts += [Path("e/ERRATA.md").read_text(encoding="utf-8"), repr(lint(name))]
    assert [text for text in texts if set(text) & set(control)] == []
    assert json.loads(outputs[1][1])["links"][0]["file"] == name


@pytest.mark.parametrize("options", [["--out", "errata"], ["--init", "--config", "new.toml"]])
def test_a_full_disk_is_a_clear_error(project, run, monkeypatch, options):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    project({"main.tex": TRUE})
    monkeypatch.setattr(Path, "write_text", full)
    status, _, error = run("lint", "main.tex", *options)
    assert (status, "No space left" in error, Path("new.toml").exists()) == (2, True, False)


def test_the_function_prints_nothing_and_keeps_the_authors_text_as_text(project, capsys):
    project({"<b>.tex": FALSE + r"\[ X\epsilon \le 1 \] \[ n \le \text{<script>} \]"})
    linted = lint("<b>.tex")
    assert capsys.readouterr() == ("", "")
    assert [len(links) for links in (linted.alarms, linted.warnings, linted.unread)] == [1, 1, 2]
    assert repr(linted).startswith("<b>.tex:1: refuted\n")
    assert not re.search("<(b|script)>", linted._repr_markdown_())
    with pytest.raises(TypeError, match="is_clean"):
        bool(linted)
    with pytest.raises(BadInput, match="not there"):
        lint("absent.tex")
