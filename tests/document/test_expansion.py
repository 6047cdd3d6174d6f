"""The expander follows TeX's rules. The thorough profile holds it, and these cases, against LaTeX itself."""

import random
import re
import shutil
import subprocess
from contextlib import suppress

import pytest
from documents import links

from claims.core.errors import BadInput
from claims.document.layout.reader import read_document
from claims.document.source.includes import Project
from claims.document.source.tokens import COMMAND

PACKAGES = r"\usepackage{amsmath,ifthen,etoolbox}\makeatletter"

# Definitions, a formula, and what it expands to.
CASES = [
    (r"\def\q{3s}", r"\frac\q\q", r"\frac{3s}{3s}"),
    (r"\def\q{3s}", r"x^\q", "x^3s"),
    (r"\def\q{3s}", r"\sqrt\q + \mathbf\q", r"\sqrt3s+\mathbf{3s}"),
    (r"\def\q#1{\frac1#1}", r"\q{3s}", r"\frac13s"),
    (r"\def\q{3s}\let\w\frac", r"\w1\q", r"\frac1{3s}"),
    (r"\def\q#1..#2;{#2-#1}", r"\q a.b..{c};", "c-a.b"),
    (r"\def\q#1x{(#1)}", r"\q abxcd", "(ab)cd"),
    (r"\def\q#1{\def\w##1{#1+##1}}\q a", r"\w b", "a+b"),
    (r"\newcommand\q[2][z]{#1#2}", r"\q a\q[{]}]b", "za]b"),
    (r"\def\q{\@ifstar{a}{b}}", r"\q*+\q", "a+b"),
    (r"\def\q{\@ifnextchar[{a}{b}}", r"\q[+\q(", "a[+b("),
    (r"\NewDocumentCommand\q{t+ O{z} m}{\IfBooleanTF{#1}{a}{b}#2#3}", r"\q+[y]x\q x", "ayxbzx"),
    # Scopes and prefixes
    (r"\def\q{a}{\def\q{b}}", r"\q", "a"),
    (r"\def\q{a}\begingroup\long\global\protected\def\q{b}\endgroup", r"\q", "b"),
    (r"\def\q{a}\def\w{b}\bgroup\global\let\q=\w\egroup", r"\q", "b"),
    (r"\def\q{a}{\global\expandafter\def\csname q\endcsname{b}}", r"\q", "b"),
    (r"\def\q{a}\begin{quote}\def\q{b}\end{quote}", r"\q", "a"),
    (r"\def\q{a}$\def\q{b}$", r"\q", "a"),
    (r"\def\q{a}\newenvironment{w}{\def\q{b}}{\xdef\z{\q}}\begin{w}\end{w}", r"\z\q", "ba"),
    (r"\def\q{a}\providecommand\q{b}\providecommand\log{c}", r"\q\log", r"a\log"),
    (r"\def\q{a}\let\q\relax\newcommand\q{b}", r"\q", "b"),
    (r"\def\q{a}\NewCommandCopy\w\q\def\q{b}", r"\w\q", "ab"),
    # \edef
    (r"\def\q#1{#1#1}\def\w{a}\edef\z{\q\w\noexpand\w}\def\w{b}", r"\z", "aab"),
    (r"\protected\def\q{a}\edef\z{\q\unexpanded{\q}}\def\q{b}", r"\z", "bb"),
    (r"\def\q{1}\edef\z{\ifnum\q=1 a\else b\fi}\def\q{2}", r"\z", "a"),
    (r"\def\w{a}\@namedef{q\w}{b}", r"\@nameuse{qa}", "b"),
    # Conditionals
    (r"\def\q#1{\ifx\relax#1\relax a\else b\fi}", r"\q{}\q{x}\q{\infty}", "abb"),
    (r"\def\q#1{\ifx\\#1\\a\else b\fi}", r"\q{}\q{12}", "ab"),
    (r"\def\q#1{\if\relax\detokenize{#1}\relax a\else b\fi}", r"\q{}\q{\alpha}", "ab"),
    (r"\def\q#1{\def\w{#1}\ifx\w\@empty a\else b\fi}", r"\q{}\q{x}", "ab"),
    (r"\def\q{x}\def\w{x}\def\z{y}", r"\ifx\q\w a\fi\ifx\q\z b\fi\ifx\q\undefined c\fi", "a"),
    (r"\def\q{xx}", r"\if\q a\else b\fi", "a"),
    (r"\def\q{12}", r"\ifnum\q>9 a\fi\ifnum-\q>\q b\fi\unless\ifodd\q c\fi", "ac"),
    (r"\def\q{2}", r"\ifcase\q a\or b\or c\else d\fi\ifcase7 a\or b\else d\fi", "cd"),
    ("", r"\ifnum1=1\else a\fi b", "b"),
    (r"\def\q{\ifmmode a\else b\fi}\edef\w{\q}", r"\q\w", "ab"),
    (r"\newif\ifq{\qtrue}\newif\ifw{\global\wtrue}", r"\ifq a\fi\ifw b\fi", "b"),
    (r"\newif\ifq", r"\iffalse\ifq a\else b\fi\ifstrempty{}{c}{d}\iff\else e\fi", "e"),
    (r"\def\q{\iftrue\expandafter\@firstoftwo\else\expandafter\@secondoftwo\fi}", r"\q ab", "a"),
    (r"\newtoggle{q}\toggletrue{q}\newbool{w}", r"\iftoggle{q}{a}{b}\ifbool{w}{a}{b}", "ab"),
    (r"\newboolean{q}\setboolean{q}{true}", r"\ifthenelse{\not\boolean{q}}{a}{b}", "b"),
    (r"\def\q{x}", r"\ifthenelse{\equal{\q}{x}}{a}{b}\ifthenelse{2<1}{a}{b}", "ab"),
    (r"\def\q{}", r"\ifdefempty\q{a}{b}\@ifundefined{q}{a}{b}\ifcsname q\endcsname c\fi", "abc"),
]


def expansion(folder, definitions, formula):
    path = folder / "ours.tex"
    path.write_text(f"{PACKAGES}\n{definitions}\\relax\n\\({formula}\\)", encoding="utf-8")
    last = read_document(path, Project.of(path)).formulas[-1]
    assert not last.obscurity
    return "".join(token.text + " " * bool(COMMAND.fullmatch(token.text)) for token in last.tokens)


@pytest.mark.parametrize(("definitions", "formula", "expected"), CASES)
def test_a_formula_expands_by_the_rules_of_tex(tmp_path, definitions, formula, expected):
    assert expansion(tmp_path, definitions, formula).replace(" ", "") == expected


@pytest.mark.parametrize(
    "source",
    [
        r"\def\q{\q}\edef\w{\q}",
        r"\def\q{\ifnum\q}\q",
        r"\def\q{\csname\q\endcsname}\q",
        r"\def\q{\odd{\q}}\q",
        r"\def\q{x}\def\w{\edef\q{\q\q}\w}\w",
    ],
)
def test_an_endless_expansion_names_its_limit(tmp_path, source):
    with pytest.raises(BadInput, match=r"ours.tex:2: .*limit"):
        expansion(tmp_path, source, "x")


PIECES = r"""\def \edef \let \global \q \w \q \w { { } } #1 # [ ] $ \[ \] n \le 1 = \ifx \if \ifnum \ifcase \ifodd \ifq
\else \or \fi \unless \expandafter \csname \endcsname \newif \newcommand \ifthenelse \iftoggle \begin \end {align} \frac
\input \import \odd \text \intertext \tag \\ \@ifstar \catcode ` \endinput \newenvironment \NewEnviron \string \par
\DeclarePairedDelimiterX \AtBeginDocument {document} \IfFileExists \ensuremath \noexpand""".split()  # noqa: SIM905


def test_any_mixture_of_commands_is_read_or_refused(tmp_path):
    draw, count = random.Random(0), 0
    for _ in range(400):
        with suppress(BadInput):
            count += len(links(tmp_path, " ".join(draw.choices(PIECES, k=draw.randrange(25)))))
    assert count > 20


NAMES = (r"\qa", r"\qb", r"\qc")


def program(draw, depth=3):
    """Definitions, groups and conditionals at random. A macro uses only later ones, so that each expansion ends."""
    at = draw.randrange(len(NAMES))
    name, later = NAMES[at], draw.choice([*NAMES[at + 1 :], "1"])
    body, prefix = draw.choice(["1", "2", later, later + "2"]), draw.choice(["", "", r"\global"])
    steps = [
        rf"{prefix}\def{name}{{{body}}}",
        rf"{prefix}\edef{name}{{{body}}}",
        rf"\xdef{name}{{{body}}}",
        rf"{prefix}\expandafter\def\csname {name[1:]}\endcsname{{{body}}}",
        rf"\providecommand{name}{{3}}",
        rf"{prefix}\let{name}{later.replace('1', name)}",
        prefix + draw.choice([r"\qtrue", r"\qfalse"]),
    ]
    if depth and draw.random() < 0.8:
        first, second = program(draw, depth - 1), program(draw, depth - 1)
        test = draw.choice([r"\ifq", rf"\ifx{name}{NAMES[-1]}", rf"\ifnum{name}>1 ", rf"\unless\ifodd{name}\relax"])
        steps = [
            first + second,
            f"{{{first}}}{second}",
            rf"{first}\begingroup{second}\endgroup",
            rf"{test}{first}\else{second}\fi",
            rf"\ifthenelse{{\equal{{{name}}}{{2}}}}{{{first}}}{{{second}}}",
        ]
    return draw.choice(steps)


def typeset(folder, cases):
    """For each case, LaTeX's listing of the box that holds the formula."""
    folder.mkdir()
    show = r"\showboxdepth=99 \showboxbreadth=999 \begin{document}"
    for definitions, formula in cases:
        # Each case starts with its names undefined, whatever the one before has made global.
        forget = "".join(rf"\global\let\{name}\undefined" for name in ("q", "w", "z", "endw", "ifq", "ifw"))
        show += f"\n{{{forget}{definitions}\\relax\\setbox0\\hbox{{${formula}$}}\\showbox0}}"
    (folder / "tex.tex").write_text(rf"\documentclass{{article}}{PACKAGES}{show}\end{{document}}", encoding="utf-8")
    subprocess.run(["pdflatex", "-interaction=batchmode", "-draftmode", "tex.tex"], cwd=folder, capture_output=True)
    log = (folder / "tex.log").read_text(encoding="latin-1")
    assert set(re.findall(r"(?m)^! .*", log)) == {"! OK."}
    return re.findall(r"(?s)> \\box0=(.*?)! OK", log)


@pytest.mark.thorough
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex and etoolbox, from TeX Live")
def test_latex_typesets_our_expansion_as_it_does_the_source(tmp_path):
    draw, start = random.Random(0), r"\newif\ifq\def\qa{1}\def\qb{2}\def\qc{1}"
    drawn = [(start + program(draw), r"\frac\qa\qb+\qc^\qa\ifq x\fi") for _ in range(300)]
    cases = [*(case[:2] for case in CASES), *drawn]
    theirs = typeset(tmp_path / "source", cases)
    ours = typeset(tmp_path / "expanded", [("", expansion(tmp_path, *case)) for case in cases])
    assert len(set(theirs)) > 50
    assert [case for case, one, other in zip(cases, theirs, ours, strict=True) if one != other] == []
