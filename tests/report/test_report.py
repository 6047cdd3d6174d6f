"""What the pages of a report say, and that they render."""

import re

import pytest
from support import ROOT

from claims.audit.store import read_audit
from claims.cli import main
from claims.report.markdown import pages
from claims.report.typeset import FORMULA_LIMIT

SOURCE = r"""
from claims import Chain, Claim

TITLE = "<script>x</script> $5 | *draft*"
Claim("true", "norm1(Delta) <= norm1(theta_hat) + norm1(theta_star)", title="# a | b `c` $x$", note="1. [n](o)\n\n<b>")
Claim("True", "len(S | T) <= d", sets="T", assume="len(S | T) > 0")
Claim("claims", "n > d", expect="refuted", note="See Eq. (3). The sizes are swapped, i.e. d is meant.")
Claim("ridge", "norm1(b[E]) < 1", let=["b = argmin(norm2(Y - X @ b)**2 + norm2(b)**2)", "E = S | S"], expect="refuted")

theorem = Claim("hopeless", "n <= 1", corrected="n <= 2", expect="refuted", expect_corrected="refuted")
Chain("sound", "n", "<= 2 * n", towards=theorem)
Chain("broken", "n", "<= d", "<= n + d", corrected={1: "<= 2 * d"}, expect={1: "refuted"},
      expect_corrected={1: "refuted", 2: "refuted"})
"""


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    (folder / "mine.py").write_text(SOURCE)
    assert main(["report", str(folder / "mine.py"), "--out", str(folder), "--examples", "20"]) == 0
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in folder.rglob("*.md")}


@pytest.fixture(scope="module")
def lecture():
    return pages(read_audit(ROOT / "report/audit.json"))


@pytest.fixture(params=["written", "lecture"])
def either(request):
    return request.getfixturevalue(request.param)


def test_users_text_stays_text(written):
    assert r"# Audit of &lt;script&gt;x&lt;/script&gt; <span>$</span>5 \| \*draft\*" in written["REPORT.md"]
    assert r"## \# a \| b \`c\` <span>$</span>x<span>$</span>: proved" in written["report/true.md"]
    assert r"1\. \[n\](o) &lt;b&gt;" in written["report/true.md"]


def test_a_note_stands_whole_in_the_errata(written):
    assert "See Eq. (3). The sizes are swapped, i.e. d is meant." in written["REPORT.md"]


def test_a_sound_chain_under_a_hopeless_theorem_is_pointed_out(written):
    (line,) = [line for line in written["REPORT.md"].splitlines() if "does not reach its theorem" in line]
    assert line.count("is refuted") == 2
    assert "Counterexample to the correction" in written["REPORT.md"]


def test_a_correction_that_does_not_mend_its_link_is_pointed_out(written):
    assert re.search(r"first broken link of \[broken\].* is link 1\..* is refuted as corrected", written["REPORT.md"])


def test_ids_that_differ_only_in_case_or_name_the_index_get_pages_of_their_own(written):
    assert {"report/true.md", "report/true-2.md", "report/claims.md", "report/claims-2.md"} <= written.keys()


def test_proofs_are_numbered_and_typeset(written):
    assert re.search(r"^1\. \$`.*`\$ — ", written["REPORT.md"], re.MULTILINE)


def test_the_lectures_first_page_is_short_and_in_order(lecture):
    page = lecture["REPORT.md"]
    assert len(page.encode()) < 25_000
    assert page.index("## Errata") < page.index("## The theorems") < page.index("**9/4**") < page.index(".svg")


def test_links_lead_to_anchors_that_a_person_can_read(either):
    for path, page in either.items():
        for file, anchor in re.findall(r"(?<!\\)\]\((?!\.\./)([^)#]+\.md)#([^)]+)\)", page):
            target = either[file if path == "REPORT.md" else f"report/{file}"]
            assert re.fullmatch(r"[a-z0-9.-]+", anchor)
            assert f'<a id="{anchor}">' in target or f"## {anchor.replace('-', ' ').capitalize()}" in target


def test_every_page_keeps_to_what_github_renders(either):
    for page in either.values():
        costs = [1 + (a + b).count("{") for a, b in re.findall(r"\$`(.*?)`\$|```math\n(.*)", page)]
        assert max(costs, default=0) <= FORMULA_LIMIT
        assert sum(costs) <= 2000
        for table in re.findall(r"(?:^\|.*\n)+", page, re.MULTILINE):
            assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1


def test_past_githubs_allowance_formulas_are_written_in_unicode():
    audit = read_audit(ROOT / "report/audit.json")
    copies = [claim.changed(id=f"{k}/{claim.id}") for k in range(40) for claim in audit.claims if claim.refutation]
    page = pages(audit.changed(claims=tuple(copies)))["REPORT.md"]
    assert sum(1 + formula.count("{") for formula in re.findall(r"\$`(.*?)`\$", page)) <= 2000
    assert "‖XΔ‖²/n ≤ 9λ²sκ" in page


def test_a_report_with_no_lasso_in_it_states_none(tmp_path):
    (tmp_path / "mine.py").write_text('from claims import Claim\nClaim("c", "norm2(u) <= norm1(u)", vectors="u:m")')
    assert main(["report", str(tmp_path / "mine.py"), "--out", str(tmp_path), "--examples", "5"]) == 0
    assert "for all sizes" in (tmp_path / "REPORT.md").read_text("utf-8")
    assert not [page for page in tmp_path.rglob("*.md") if "minimiser" in page.read_text("utf-8")]
