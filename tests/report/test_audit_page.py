"""`report --html`."""

import pytest
from browser import chromium
from markup import Parsed
from support import ROOT

from claims.audit.store import read_audit
from claims.cli import main
from claims.report.html.audit import audit_page
from claims.report.layout import Layout

SOURCE = r"""
from claims import Claim

TITLE = "<script>x</script> $5"
Claim("true", "n > 0", title="# <i>a</i>: refuted", note="[n](o.html) <img src=p.png> <sub>q</sub>\n\n## r")
Claim("false", "n > d", expect="refuted")
"""


@pytest.fixture(scope="module")
def audit():
    return read_audit(ROOT / "report/audit.json")


@pytest.fixture(scope="module")
def lecture(audit, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "audit.html"
    path.write_text(audit_page(audit), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as started:
        yield started


def report(folder, html):
    (folder / "mine.py").write_text(SOURCE)
    return main(["report", str(folder / "mine.py"), "--out", str(folder), "--examples", "5", "--html", str(html)])


def test_every_claim_is_on_the_page_and_every_formula_is_typeset(audit, lecture):
    parsed = Parsed(lecture.read_text("utf-8"))
    parsed.check_links()
    assert set(Layout(audit).anchors.values()) <= set(parsed.values("id"))
    assert "source" not in parsed.values("class") and "$`" not in parsed.text and "\\l" not in parsed.text
    assert parsed.count("img") == 2 and parsed.count("math") > len(audit.claims)


def test_users_text_stays_text_and_our_page_is_replaced(tmp_path):
    assert report(tmp_path, tmp_path / "new/page.html") == report(tmp_path, tmp_path / "new/page.html") == 0
    parsed = Parsed((tmp_path / "new/page.html").read_text("utf-8"))
    parsed.check_links()
    assert "Audit of <script>x</script> $5" in parsed.text and "# <i>a</i>: refuted" in parsed.text
    assert "[n](o.html) <img src=p.png> <sub>q</sub> ## r" in parsed.text
    assert (parsed.count("script"), parsed.count("img"), parsed.count("i")) == (1, 0, 0)


@pytest.mark.parametrize("name", ["mine.py", "mine.py/page.html", ".", "REPORT.md", "report", "report/true.md"])
def test_a_bad_path_is_refused_before_the_work(tmp_path, capsys, name):
    assert report(tmp_path, tmp_path / name) == 2
    assert str(tmp_path / name) in capsys.readouterr().err
    assert (tmp_path / "mine.py").read_text() == SOURCE and not (tmp_path / "report").exists()


@pytest.mark.parametrize("width", [360, 1000])
def test_the_page_stands_alone_and_fits_the_screen(browser, lecture, width):
    browser.open(lecture, width)
    browser.value("document.getElementById('open-all').click()")
    assert not browser.scrolls_sideways
    assert browser.requests == [lecture.as_uri()] and not browser.complaints
    assert browser.value("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]


def test_the_keyboard_leads_from_an_erratum_to_its_evidence(browser, lecture):
    browser.open(lecture)
    assert not browser.visible(".claim > p")
    browser.tab_to("strong > a")
    name = browser.value("document.activeElement.textContent")
    browser.press("Enter")
    assert name in browser.value("document.activeElement.closest('.claim[open] > summary').textContent")
    assert any("The claim is" in text for text in browser.visible(".claim > p"))


def test_print_leaves_out_the_controls_and_the_evidence_that_is_closed(browser, lecture):
    browser.open(lecture, media="print")
    assert "Errata" in browser.visible("h2") and not browser.visible("nav, button, .claim")
    browser.value("document.querySelector('.claim').open = true")
    assert browser.visible(".claim > p")
