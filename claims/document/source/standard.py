"""What LaTeX and its common packages define. A name that is neither here nor defined by the document is unknown."""

import re
from dataclasses import replace

from claims.document.source.definitions import collected
from claims.document.source.macros import OPTIONAL, REQUIRED, STAR, Macro, Parameter
from claims.document.source.tokens import DISPLAYS, texts, tokens_of


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


# These print their arguments, or have none that could hold text. None changes what a macro means.
TEXT_COMMANDS = _commands("""
    part chapter section subsection subsubsection paragraph subparagraph appendix title subtitle author date thanks
    institute maketitle tableofcontents caption captionof footnote footnotetext footnotemark marginpar marginnote
    sidenote item par newline linebreak pagebreak newpage clearpage cleardoublepage noindent indent centering
    raggedright raggedleft centerline smallskip medskip bigskip vspace hspace vskip hskip vfill hfill quad qquad
    relax protect xspace ignorespaces unskip leavevmode nobreak allowdisplaybreaks makeatletter makeatother
    text textbf textit textsl textsc texttt textrm textsf textup textmd textnormal emph underline uline textcolor color
    colorbox fcolorbox textsuperscript textsubscript MakeUppercase enquote texorpdfstring bf it sl sc tt rm sf em
    bfseries itshape slshape scshape ttfamily rmfamily sffamily upshape normalfont selectfont boldmath tiny scriptsize
    footnotesize small normalsize large Large LARGE huge Huge mbox makebox fbox framebox parbox hbox vbox raisebox
    resizebox scalebox rotatebox adjustbox shadowbox ovalbox tcbox multicolumn multirow hline cline toprule midrule
    bottomrule rule hrule label ref eqref pageref autoref cref Cref hyperref hyperlink hypertarget cite citep citet
    index includegraphics bibliography bibliographystyle bibitem setlength addtolength newlength setcounter
    addtocounter stepcounter refstepcounter value arabic roman alph the number textwidth linewidth columnwidth
    parindent parskip baselineskip qed qedhere dots ldots S P TeX LaTeX today newtheorem theoremstyle intertext
    frame frametitle framesubtitle titlepage pause only alt temporal structure column subfloat subfigure question
    textheight paperwidth paperheight immediate write openout closeout typeout message count dimen advance kern
""")
MATH_COMMANDS = _commands("""
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho varrho
    sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell
    le leq ge geq ne neq ll gg sim simeq approx asymp equiv cong propto prec succ preceq succeq in notin ni subset
    subseteq supset supseteq perp parallel mid to gets mapsto rightarrow leftarrow Rightarrow Leftarrow Leftrightarrow
    longrightarrow Longrightarrow iff implies not neg forall exists pm mp times div cdot circ bullet ast star cup cap
    setminus backslash vee wedge land lor oplus otimes odot top bot dagger prime infty partial nabla emptyset cdots
    vdots ddots sum prod int bigcup bigcap log ln exp sin cos tan tanh min max sup inf lim limsup liminf arg det dim
    ker Pr frac dfrac tfrac binom sqrt over hat widehat tilde widetilde bar overline check dot ddot vec underbrace
    overbrace overset underset stackrel substack mathbf mathrm mathsf mathit mathtt mathcal mathbb mathop boldsymbol
    operatorname left right middle big Big bigg Bigg bigl bigr Bigl Bigr langle rangle lfloor rfloor lceil rceil vert
    Vert lvert rvert lVert rVert displaystyle textstyle limits nolimits nonumber
""")
ENVIRONMENT = re.compile(
    r"(document|abstract|appendi(x|ces)|center|flush(left|right)|quot(e|ation)|verse|minipage|subequations|list|trivlist"
    r"|(compact|inpara)?(item(ize)?|enum(erate)?|desc(ription)?)|tabular[xy]?|longtable|(sub|wrap)figure|multicols"
    r"|frame|columns?|(alert|example)?block|overprint|overlayarea|(uncover|visible)env|beamercolorbox|slide|titlepage"
    r"|(md)?framed|shaded|leftbar|tcolorbox|adjust(width|box)|(single|onehalf|double)space|spacing|sloppypar|landscape"
    r"|tiny|(script|footnote|normal)size|small|[lL]arge|em|bf|it|otherlanguage|CJK|algorithmic|thebibliography|parts"
    r"|note|answer|keywords?|frontmatter|knitrout|kframe|Schunk|colormixin|div)\*?"
)
# Packages whose names for mathematics an author would not provide with another meaning. Any other may define any name.
COMMON_PACKAGES = re.compile(
    r"ams\w+|mathtools|bm|bbm|dsfont|mathrsfs|latexsym|stmaryrd|nicefrac|xfrac|cancel|empheq|cases|n?theorem|thm\w+"
    r"|\w*(font|enc)\w*|babel|lmodern|times|palatino|helvet|math(pazo|ptmx)|newtx\w+|microtype|textcomp|csquotes|soul"
    r"|graphic[sx]|x?color|colortbl|tikz.*|pgf\w*|eps\w+|(sub|wrap)fig\w*|float|(sub)?caption|rotating|adjustbox"
    r"|geometry|fullpage|fancy\w+|setspace|parskip|title(sec|toc)|multi(col|row)|appendix|authblk|lineno|placeins"
    r"|hyperref|cleveref|x?url|bookmark|natbib|biblatex|cite|makeidx|imakeidx|footmisc|todonotes|ulem|lipsum"
    r"|array|booktabs|longtable|tabularx|enum(erate|item)|paralist|alg\w+|listings|minted|verbatim|comment|environ"
    r"|(md)?framed|tcolorbox|x?ifthen|etoolbox|xparse|xspace|calc|if(pdf|tex|xetex|luatex)|import|subfiles|upquote"
)
# Macros of LaTeX, with the number of their arguments. Unlike a script or a root, each takes a macro whole.
ARGUMENTS = {
    **dict.fromkeys(_commands("frac dfrac tfrac cfrac nicefrac sfrac binom overset underset stackrel textcolor"), 2),
    **dict.fromkeys(
        _commands("""hat widehat tilde widetilde bar check dot vec underline underbrace overbrace mathbf mathrm mathsf
        mathit mathcal mathbb boldsymbol bm operatorname text mbox textbf boxed smash phantom hphantom vphantom tag
        label color hspace ensuremath"""),
        1,
    ),
}
TEXT_BOXES = _commands("text textrm textit textbf textnormal textup mbox hbox emph intertext shortintertext tag")
# In the code that opens an environment, these may keep its body off the page.
COLLECTORS = _commands("comment verbatim setbox lrbox Collect@Body collect@body")


def is_standard(name: str) -> bool:
    return name in TEXT_COMMANDS or name in MATH_COMMANDS


def _macro(body: str, *parameters: Parameter) -> Macro:
    return Macro(texts(tokens_of(body)), parameters)


_NORMS = {r"\norm": _macro(r"\lVert#2\rVert", STAR, REQUIRED), r"\abs": _macro(r"\lvert#2\rvert", STAR, REQUIRED)}
PACKAGES = {
    "physics": {
        **_NORMS,
        r"\pqty": _macro("(#1)", REQUIRED),
        r"\bqty": _macro("[#1]", REQUIRED),
        r"\Bqty": _macro(r"\{#1\}", REQUIRED),
        r"\vqty": _macro(r"\lvert#1\rvert", REQUIRED),
        r"\vb": _macro(r"\mathbf{#2}", STAR, REQUIRED),
        r"\qq": _macro(r"\quad\text{ #2 }\quad", STAR, REQUIRED),
        r"\flatfrac": _macro("#1/#2", REQUIRED, REQUIRED),
        **dict.fromkeys(
            (r"\ip", r"\innerproduct"),
            _macro(r"\langle#2,\IfValueTF{#3}{#3}{#2}\rangle", STAR, REQUIRED, Parameter("braced", (r"\NoValue",))),
        ),
    },
    "commath": {name: replace(macro, parameters=(OPTIONAL, REQUIRED)) for name, macro in _NORMS.items()},
}
_DEFAULTS = {
    **PACKAGES["physics"],
    **dict.fromkeys((r"\uncover", r"\visible", r"\alert", r"\hl", r"\@firstofone"), _macro("#1", REQUIRED)),
    **dict.fromkeys((r"\onslide", r"\empty", r"\@empty"), _macro("")),
    r"\added": _macro("#2", OPTIONAL, REQUIRED),
    r"\deleted": _macro("", OPTIONAL, REQUIRED),
    r"\replaced": _macro("#2", OPTIONAL, REQUIRED, REQUIRED),
    r"\@gobble": _macro("", REQUIRED),
    r"\@setfontsize": _macro("", *[REQUIRED] * 3),  # a style's size command names itself in these
    r"\@setsize": _macro("", *[REQUIRED] * 4),
    r"\@firstoftwo": _macro("#1", REQUIRED, REQUIRED),
    r"\@secondoftwo": _macro("#2", REQUIRED, REQUIRED),
    r"\@namedef": _macro(r"\expandafter\def\csname#1\endcsname", REQUIRED),
    r"\@nameuse": _macro(r"\csname#1\endcsname", REQUIRED),
    **dict.fromkeys(
        _commands("NewCommandCopy RenewCommandCopy DeclareCommandCopy LetLtxMacro"),
        _macro(r"\let#1#2", REQUIRED, REQUIRED),
    ),
    **{
        f"\\{prefix}{name}": Macro((rf"\{side}{{{name}}}",), primitive=True)
        for name in DISPLAYS.split("|")
        for prefix, side in (("", "begin"), ("end", "end"))
    },
    r"\repeat": Macro((r"\fi",), primitive=True),
    **collected("tikzpicture"),
}
DEFAULTS = {name: replace(macro, is_default=True) for name, macro in _DEFAULTS.items()}
