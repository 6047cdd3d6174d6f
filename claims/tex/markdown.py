"""Markdown as the tokens that the same document would have in LaTeX."""

import re
from collections.abc import Iterator

from claims.tex.tokens import DIRECTIVE, PARAGRAPH, Source, Token, tokenize

SUFFIXES = (".md", ".markdown", ".rmd", ".qmd", ".txt")
OPENS_BLOCK = r"\markdownblock "  # followed by the kind of a theorem or proof, which lasts until the next

_KINDS = "Theorem|Lemma|Proposition|Corollary|Claim|Definition|Assumption|Condition|Remark|Example|Exercise|Proof"
_WITHIN_PARAGRAPH = r"(?:\\.|(?!\n[ \t]*\n)[^\\])"
_PART = re.compile(
    rf"""<!--\s*lasso-audit\s*:(?P<directive>.*?)-->
    | ^[ \t>]*(?P<mark>```+|~~~+)[ ]?\{{?math\}}?[ \t]*\n(?P<fenced>.*?)^[ \t>]*(?P=mark)
    | \$`(?P<quoted>[^`]+)`\$
    | (?P<skip><!--.*?(?:-->|\Z) | ^[ \t>]*(?P<fence>```+|~~~+)[^`\n]*$.*?(?:^[ \t>]*(?P=fence)|\Z)
        | (?P<ticks>`+)[^`\n]+(?P=ticks) | <(?P<tag>pre|code|script)\b.*?</(?P=tag)> | \\\$ )
    | \$\$(?P<display>.+?)\$\$
    | \\\\?\[(?P<bracketed>{_WITHIN_PARAGRAPH}+?)\\\\?\]
    | \\\\?\((?P<round>{_WITHIN_PARAGRAPH}+?)\\\\?\)
    | \$(?P<inline>(?:\\.|(?!\n[ \t]*\n)[^\\$`])+)\$(?!\d)
    | (?P<latex>\\begin\{{(?P<name>[a-z]+\*?)\}}.*?\\end\{{(?P=name)\}}
        | \\(?:(?:re)?newcommand|def|DeclareMathOperator)\b[^\n]*)
    | ^(?:[ \t>]*|\#+[ ]|:::+[ ]*\{{?\.?)[*_]*(?P<block>{_KINDS})\b(?=[ ]?[\d.]*[*_]*[ ]?(?:[.:(*\n]|of\b))
    | ^(?P<heading>\#+(?=[ ])|\d+(?:\.\d+)+(?=[ ][A-Z]))
    | ^[ \t]*(?P<item>[-*+]|\d+\.)[ ]
    | (?P<paragraph>\n(?:[ \t>]*\n)+)
    | (?P<word>[^\W\d_]+|[^\s{{}}\\$%*_\#]) | (?P<space>\s)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_MATHEMATICS = {"fenced": "[]", "display": "[]", "bracketed": "[]", "quoted": "()", "round": "()", "inline": "()"}


def markdown_tokens(source: Source) -> Iterator[Token]:
    for match in _PART.finditer(source.text):
        kind, here = match.lastgroup or "", Token(match[0], source, *match.span())
        if kind in _MATHEMATICS:
            yield here.saying("\\" + _MATHEMATICS[kind][0])
            yield from _mathematics(source, *match.span(kind))
            yield here.saying("\\" + _MATHEMATICS[kind][1])
        elif kind == "latex":
            yield from tokenize(source, *match.span())
        elif kind == "directive":
            yield here.saying(DIRECTIVE + match[kind])
        elif kind == "block":
            yield here.saying(OPENS_BLOCK + match[kind].lower())
        elif kind == "heading":
            depth = min(len(match[kind]) - 1, 2) if "#" in match[kind] else min(match[kind].count("."), 2)
            yield from (here.saying(text) for text in ("\\" + "sub" * depth + "section", "{", "}"))
        elif kind != "skip":
            yield here.saying({"item": r"\item", "paragraph": PARAGRAPH, "space": " "}.get(kind, match[0]))


def _mathematics(source: Source, start: int, end: int) -> Iterator[Token]:
    """A formula's tokens, without the > of a block quotation and the backslashes that are there for Markdown."""
    text = source.text
    quoted = text[text.rfind("\n", 0, start - 1) + 1 : start].lstrip().startswith(">")
    has_rows, skip = "&" in text[start:end] or r"\begin" in text[start:end], start
    for token in tokenize(source, start, end):
        line = text[text.rfind("\n", 0, token.start) + 1 : token.start] if quoted and token.text == ">" else "-"
        if token.start < skip or not line.strip("> \t"):
            continue
        if token.text == r"\\" and not has_rows and text[token.end : token.end + 1] in list("{}|,;!"):
            skip = token.end + 1
            yield Token("\\" + text[token.end], source, token.start, skip)
        else:
            yield token.saying({PARAGRAPH: " ", r"\_": "_", r"\*": "*"}.get(token.text, token.text))
