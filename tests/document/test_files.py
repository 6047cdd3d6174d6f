"""Whole documents: macros, files, comments, tables and the draft."""

import pytest
from documents import TABLE, links, reading, readings, saved, spelled

from claims.core.errors import BadInput
from claims.document.run import reading_of

MACROS = {
    r"\def\a{n+p} $2\a \le 1$": "2 * n + d <= 1",
    r"\newcommand\nm[2][2]{\|#2\|_#1} $\nm\Delta \le \nm[1]{\Delta}$": "norm2(Delta) <= norm1(Delta)",
    r"\DeclarePairedDelimiter{\nm}{\lVert}{\rVert} $\nm*{\Delta}_1 \le \nm[\big]{w}_1$": "norm1(Delta) <= norm1(w)",
    r"\DeclarePairedDelimiterX\ip[2]\langle\rangle{#1,#2} $\ip{w}{Y} \le 1$": "dot(w, Y) <= 1",
    r"\NewDocumentCommand\nm{s m o}{\|#2\|\IfValueTF{#3}{_#3}{_2}} $\nm{w} \le \nm*{w}[1]$": "norm2(w) <= norm1(w)",
    r"\DeclareMathOperator*{\rk}{rank} $\rk(X) \le n$": "rank(X) <= n",
    r"\def\a{n} {\def\a{p}} \providecommand\a{s} $\a \le 1$": "n <= 1",
    r"\def\a{n} {\gdef\a{p}} \let\b\a \edef\c{\a} \def\a{s} $\b \le \c$": "d <= d",
    r"\def\f(#1,#2){\frac{#1}{#2}} $\f(n+1,p) \le 1$": "(n + 1) / d <= 1",
    r"\newcommand\be{\begin{equation}}\newcommand\ee{\end{equation}} \be n \le 1 \ee": "n <= 1",
    r"\begin{alignat*}{2} n &\le 1 \end{alignat*}": "n <= 1",
    r"\begin{IEEEeqnarray}{rCl} n &\le& 1 \end{IEEEeqnarray}": "n <= 1",
    r"$$ n \le 1 \eqno(3) $$": "n <= 1",
    r"\newenvironment{eq}{\[}{\]} \begin{eq} n \le 1 \end{eq}": "n <= 1",
    r"\iffalse $p \le 1$ \ifx\a\b \fi \else $n \le 1$ \fi": "n <= 1",
    r"\newif\iflong \longtrue \iflong\def\a{n}\else\def\a{p}\fi $\a \le 1$": "n <= 1",
    r"\ifnum\day>3 \def\a{n}\else\def\a{p}\fi $\a \le 1$": None,
    r"\def\go#1{\ifx\go#1\else\expandafter\def\csname b#1\endcsname{\mathbf{#1}}\expandafter\go\fi}\go XY\go"
    r"$\bY = \bX\beta$": "Y == X @ b",
    "\\begin{verbatim}$p \\le 1$\\end{verbatim} \\verb|$s<1$| \\$ % $s < 1$\n$n \\le % p\n 1$": "n <= 1",
    r"\begin{document} $n \le 1$ \end{document} $p \le 1$": "n <= 1",
    r"\write18{touch gone} \immediate\openout1=gone $n \le 1$": "n <= 1",
}


@pytest.mark.parametrize("source", MACROS)
def test_macros_expand_as_in_tex(tmp_path, source):
    assert readings(tmp_path, source) == spelled(MACROS[source])


@pytest.mark.parametrize(
    "source", [r"\def\a{\a}\a", r"\def\a{\a\a}$\a$", r"\def\a#1{\a{#1#1}}\a x", r"\input{notes}", r"\input{other}"]
)
def test_what_never_ends_is_refused(tmp_path, source):
    (tmp_path / "other.tex").write_text(r"\input notes")
    with pytest.raises(BadInput, match=r"tex:1: .*(does not end|cycle)"):
        links(tmp_path, source)


def test_deep_nesting_is_unread(tmp_path):
    for opening, closing in ("()", "{}", (r"\sqrt{", "}"), ("|", "|"), ("-", ""), (r"\log", ""), (r"\sum_j", "")):
        [link] = links(tmp_path, f"$n \\le {(opening + ' ') * 900} n{closing * 900}$")
        assert reading(link) is None


def test_inputs_bring_macros_and_links_with_their_own_places(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "mine.sty").write_text(r"\newcommand\bh{\hat\beta}")
    (tmp_path / "parts/one.tex").write_text("\n\n\\[ \\|\\bh\\|_1\n \\ge 0 \\]")
    whole = reading_of(saved(tmp_path, "\\usepackage{amsmath,mine}\n\\input{parts/one}\\input{lost}$n>0$"))
    assert [(link.file.path.name, link.number) for link in whole.scopes.lines if link.claim] == [
        ("one.tex", 4),
        ("notes.tex", 2),
    ]
    assert "lost is not there" in whole.document.gaps[0].reason


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("latin-1", "\r")])
def test_encodings_and_line_ends_change_nothing(tmp_path, encoding, end):
    path = saved(tmp_path, "")
    path.write_bytes(f"Hölder % x{end}{end}\\[ n{end} \\le p \\]".encode(encoding))
    assert [(link.number, reading(link)) for link in reading_of(path).scopes.lines] == [(4, "n <= d")]


def test_markdown(tmp_path):
    page = r"""It costs $5, or 10% of $50. `$s<1$`
$$\newcommand\m{n}$$
```python
x = "$s < 2$"
```
> $$
> \m
> \le 1
> $$

```math
n \le 2
```
<!-- $s < 3$ --> Then $`n \le 3`$, \(n \le 4\) and $n \le 5$.
# Left out
<!-- lasso-audit: skip -->
$s < 4$
# Next
\begin{align} n &\le 6 \end{align} $\\|\beta\_0\\|\_1 \le 7$
"""
    found = links(tmp_path, page, name="notes.md")
    plain = [(line, f"n <= {k}") for k, line in enumerate((8, 12, 14, 14, 14, 19), 1)]
    assert [(link.number, reading(link)) for link in found] == [*plain, (19, "norm1(theta_star) <= 7")]


def test_a_comment_lasts_to_the_end_of_its_environment_or_section(tmp_path):
    document = r"""\section{One}
% lasso-audit: assume n > 1
\begin{proof}
% lasso-audit: assume = ["d > 1"]
% lasso-audit: notation \gamma = lam / 2
$\gamma > 0$
\end{proof}
\subsection{Still one} $\gamma > 0$
\section{Two} $n > 0$"""
    found = links(tmp_path, document)
    assert [link.passage.settings.assume for link in found] == [("n > 1", "d > 1"), ("n > 1",), ()]
    assert reading(found[0]) == "lam / 2 > 0"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("asume = []", "did you mean assume"),
        ('[notation]\n"\\beta" = "lam"', "single quotes"),
        ("[notation]\n\\beta = 'lam'", "not TOML"),
        ("[notation]\nb = 'theta'", "notation for b"),
        ("[notation]\nb = 'lam'\nassume = ['n > 1']", "move it above"),
        ("lines = [9, 1]", "first, last"),
        ("bare_norm = 'euclid'", "bare_norm"),
        ("assume = ['n >']", "lasso-audit.toml"),
        ("macros = ['lost.tex']", "not there"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(tmp_path, table, cause):
    with pytest.raises(BadInput, match=cause):
        links(tmp_path, "$n > 1$", table)


def test_contexts_and_lines(tmp_path):
    table = "lines = [[2, 4]]\n[[context]]\nlines = [3, 3]\nskip = true\n[[context]]\nlines = [4, 9]\nloss_scale = 1"
    found = reading_of(saved(tmp_path, "$n>1$\n$n>2$\n$n>3$\n$n>4$\n$n>5$", table)).listed
    assert [(link.number, link.passage.settings.loss_scale) for link in found] == [(2, None), (4, "1")]


def test_a_bare_norm_is_a_guess_without_the_table(tmp_path):
    [guessed], [told] = (links(tmp_path, r"$\|w\| \ge 1$", key + TABLE) for key in ("", "bare_norm = 'norm1'"))
    assert [(reading(each), len(each.guesses)) for each in (guessed, told)] == [
        ("norm2(w) >= 1", 1),
        ("norm1(w) >= 1", 0),
    ]
