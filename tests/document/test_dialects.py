"""The dialects of Markdown and LaTeX: what is text, what is a theorem, and what is not asserted."""

import random
from contextlib import suppress

import pytest
from documents import links, reading, saved

from claims.core.errors import BadInput
from claims.document.report.links import source as source_of
from claims.document.run import reading_of


def placed(folder, source, name):
    """Each link's reading, with the kind of block that it is in."""
    found = links(folder, source, name=name)
    return [(reading(link), link.formula.sentence.scope.kind) for link in found]


THEOREMS = {
    "myst": "````{prf:theorem} Name\n:label: a\n\n```{math}\n:label: b\n\nn \\le 1\n```\n````\n",
    "myst with colons": ":::{prf:lemma}\n:::{math}\nn \\le 1\n:::\n:::\n",
    "myst role": "`````{div}\n````{prf:lemma}\n{math}`n \\le 1`\n```python\n$s<1$\n```\n````\n`````\n",
    "quarto": "::: {#thm-one}\n\n## Its name\n\n$$ n \\le 1 $$ {#eq-one}\n:::\n",
    "bookdown": '```{r}\na$b < c$d\n```\n```{theorem, one, name="Name"}\n$$ n \\le 1 $$\n```\n',
    "jsx": '<Block type="lemma" number={1} title="A proof">\n$$ n \\le 1 $$\n</Block>\n',
    "html": '<div class="theorem"><div>So</div> $n &lt;= 1$</div>\n',
    "liquid": "{% theorem %}\n$$ n \\le 1 $$\n{% endtheorem %}\n",
    "mkdocs": '!!! note "Lemma 2"\n\n    \\begin{equation}\n\n\tn \\le 1\n    \\end{equation}\n\n',
    "obsidian": "> [!theorem] Name\n> \\begin{align}\n> n \\le 1\n> \\end{align}\n\n",
    "wrapped": "::: theorem\n>$$\n>\\begin{eqnarray}\n>n &\\le& 1\n>\\end{eqnarray}\n>$$\n:::\n",
    "raw": "```{=latex}\n\\begin{lemma} $n \\le 1$ \\end{lemma}\n```\n",
}


@pytest.mark.parametrize("dialect", THEOREMS)
def test_a_theorem_is_read_and_ends_where_it_is_closed(tmp_path, dialect):
    found = placed(tmp_path, THEOREMS[dialect] + "So $n \\le 2$.", "notes.mdx")
    assert found == [("n <= 1", "theorem"), ("n <= 2", "section")]


@pytest.mark.parametrize(
    "source",
    [
        r"\begin{frame}[t]{Title}\begin{block}<2->{Lemma 1} \[n \le \alert<3>{1}\] \end{block} \only<2>{$n \le 2$}",
        r"Done.\\[2mm] \noindent{\bfseries Claim 1.} \[n \onslide<2->{\le} \only<3->{1}\] \section{On} $n \le 2$",
        r"\def\todo#1{#1}\begin{lemma}\sout{$s<1$}\todo[inline]{$s<2$}$n \le \replaced{1}{3}$\end{lemma} $n \le 2$",
    ],
)
def test_slides_bold_words_and_revisions(tmp_path, source):
    assert placed(tmp_path, source, "notes.tex") == [("n <= 1", "theorem"), ("n <= 2", "section")]


def test_what_is_on_only_some_slides_is_not_run_together(tmp_path):
    assert all(reading(link) is None for link in links(tmp_path, r"\[n \le \only<1>{p}\only<2>{s}\]"))


@pytest.mark.parametrize(("symbol", "inline"), [("$$n$$", [True, False]), ("$n$", [False, False])])
def test_double_dollars_amid_words_are_inline_only_in_kramdown(tmp_path, symbol, inline):
    found = links(tmp_path, f"Of {symbol} we know $$n \\le 1$$ and\n\n$$n \\le 2$$\n", name="notes.md")
    assert [link.formula.inline for link in found] == inline


@pytest.mark.parametrize(
    ("name", "source", "lines"),
    [
        ("notes.md", "$$ s < 1\n\nAnd then we have\n\n$$ n \\le 1 $$", [(1, False), (5, True)]),
        ("notes.md", "```\n$$ n \\le 1 $$", []),
        ("notes.tex", "\\[ s < 1\n\\section{On} \\[ n \\le 1 \\]", [(1, False), (2, True)]),
    ],
)
def test_what_is_not_closed_is_named(tmp_path, name, source, lines):
    whole = reading_of(saved(tmp_path, source, name=name))
    assert [(link.number, link.claim is not None) for link in whole.scopes.lines] == lines
    assert [(gap.main_line, "not closed" in gap.reason) for gap in whole.document.gaps] == [(1, True)]


def test_an_included_page_brings_its_macros(tmp_path):
    (tmp_path / "_macros.qmd").write_text("::: {.hidden}\n\\newcommand{\\m}{\n  n}\n:::\n")
    assert placed(tmp_path, "{{< include _macros.qmd >}}\n$\\m \\le 1$", "notes.qmd") == [("n <= 1", "section")]


def test_a_chain_goes_on_in_the_next_display(tmp_path):
    found = links(tmp_path, "$$n \\le p$$\n\n$$+ 1$$\n\n$$\\le s$$", name="notes.md")
    assert [(link.number, reading(link)) for link in found] == [(1, "n <= d + 1"), (5, "d + 1 <= s")]


def test_a_definition_in_bold_ends_with_its_paragraph(tmp_path):
    found = placed(tmp_path, "**Definition 1.**\n\nIt is small if\n\n$$n \\le 1.$$\n\nSo $$n \\le 2$$", "notes.md")
    assert found == [("n <= 1", "definition"), ("n <= 2", "section")]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        (
            "notes.tex",
            r"\begin{theorem}\label{a}$n>1$\end{theorem}\begin{lemma}$n>2$\end{lemma}"
            r"\begin{proof}[Proof of Theorem~\ref{a}] $n>3$\end{proof}",
        ),
        ("notes.md", "**Theorem 1.** $n>1$.\n\n**Lemma 1.** $n>2$.\n\n### Proof of Theorem 1\n\nSo $n>3$."),
    ],
)
def test_a_proof_is_of_the_theorem_that_it_names(tmp_path, name, source):
    theorem, _, proof = (link.formula.sentence.scope for link in links(tmp_path, source, name=name))
    assert proof.proves is theorem


def test_a_footnote_or_a_title_is_no_part_of_the_sentence(tmp_path):
    *_, last = links(tmp_path, r"\section{Choosing it} Hence\footnote{Assume $n>1$. Or not.} we have \[n>2\]")
    assert last.formula.sentence.text.split()[:-1] == ["Hence", "we", "have"]


def test_notes_in_notes_are_bounded(tmp_path):
    with pytest.raises(BadInput, match="nest deeper"):
        links(tmp_path, r"\footnote{" * 900 + "}" * 900)


def test_the_marks_of_a_quotation_are_no_part_of_a_link(tmp_path):
    [link] = links(tmp_path, "> $$\n> n\n> + 1 \n> > p\n> $$", name="notes.md")
    assert (source_of(link), reading(link)) == ("n + 1 > p", "n + 1 > d")


PIECES = r"""``` ```{math} ::: :::{prf:proof} $$ $ \[ \] n \le 1 > # <div> </div> <Proof> !!! ~~ { } [ ] . If Otherwise
**Definition.** \footnote \section \begin{frame} \begin{block} \end{frame} \begin{align} \end{align} \\ \ref{a}
\label{a} \begin{proof} \end{proof} \begin{lemma} of \item \todo \def --- $n\le1$ $$=2$$""".split()  # noqa: SIM905


@pytest.mark.parametrize("name", ["notes.md", "notes.tex"])
def test_any_mixture_of_markup_is_read_or_refused_and_each_link_has_its_line(tmp_path, name):
    draw, count = random.Random(0), 0
    for _ in range(150):
        source = "".join(draw.choice(PIECES) + draw.choice([" ", "\n", "\n\n", ""]) for _ in range(draw.randrange(30)))
        with suppress(BadInput):
            lines = [each.number for each in links(tmp_path, source, name=name)]
            assert all(1 <= line <= source.count("\n") + 1 for line in lines)
            count += len(lines)
    assert count > 20
