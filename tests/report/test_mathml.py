"""Formulas are typeset or shown as their source, and never bring markup."""

import pytest
from markup import Parsed

from claims.report.html import prose
from claims.report.html.mathml import formula, mathml


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\text{<script>a</script>}", "<script>a</script>"),
        (r"\text{</mtext><b>}", "</mtext><b>"),
        (r"\text{&lt;b&gt;}", "&lt;b&gt;"),
        (r"\operatorname{<b>}", "<b>"),
        (r"\href{other.html}{x}", "x"),
        (r"\style{position:fixed}{x}", "x"),
        (r"\class{proved}{x}", "x"),
    ],
)
def test_a_formula_brings_no_markup(latex, text):
    parsed = Parsed(formula(latex))
    assert text in parsed.text
    assert all(tag.startswith("m") for tag, _ in parsed.elements)
    assert not any(parsed.values(attribute) for attribute in ("href", "style", "class"))


@pytest.mark.parametrize("latex", [r"\frac{a}", "x^", r"\left( a < b", r"\unheardof{x} < y", "{" * 3000])
def test_what_cannot_be_typeset_is_shown_as_its_source(latex):
    parsed = Parsed(formula(latex))
    assert (parsed.text, parsed.count("code"), parsed.count("math")) == (latex, 1, 0)


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\mathbb P \mathbf{Xy} \boldsymbol\beta", "ℙ𝐗𝐲𝜷"),
        (r"\bigl\lVert x \bigr\rVert \Big\{", "‖x‖{"),
        (r"a \not\le b", "a≰b"),
        (r"a \sim \tilde b", "a∼b˜"),
    ],
)
def test_symbols_are_characters_that_a_browser_draws(latex, text):
    assert Parsed(mathml(latex)).text == text


def test_a_formula_may_wrap_before_a_sign_outside_brackets():
    assert Parsed(mathml(r"-a + (b + c) \le -d")).count("math") == 3


def test_markdown_passes_only_the_reports_own_tags_and_links():
    parsed = Parsed(prose.blocks('c<sub>min</sub> <b id="x">b</b> [a](other.md#b)\n\n<div>c</div>'))
    assert [tag for tag, _ in parsed.elements] == ["p", "sub", "a"]
    assert parsed.values("href") == ["#b"] and '<b id="x">' in parsed.text and "<div>" in parsed.text
