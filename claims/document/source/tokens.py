"""Text as TeX's tokens, each of which knows where it stands."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from claims.document.source.files import Source

PARAGRAPH = r"\par"
COMMAND = re.compile(r"\\[A-Za-z@]+")

# Marks. Each begins a token's text, and no file can spell one.
DIRECTIVE = "%"  # then a comment that is addressed to us
UNREAD = r"\unread "  # then why it is not known what stands here
LOST = r"\lost "  # then which text is left out, and why
UNCLOSED = r"\unclosed "  # then a delimiter that opens no formula, since it has no partner
LITERAL = r"\literal "  # then a command that Markdown prints as it is
OPENS_BLOCK = r"\block "  # then the kind of a theorem or proof whose end is not marked

BLOCKS = "Theorem|Lemma|Proposition|Corollary|Claim|Fact|Definition|Assumption|Condition|Remark|Example|Exercise|Proof"
DISPLAYS = "equation|align|alignat|flalign|gather|multline|eqnarray|IEEEeqnarray|displaymath|dmath|empheq"
DISPLAY = re.compile(rf"\\begin\{{({DISPLAYS})\*?\}}")

_VERBATIM = r"[BL]?[Vv]erbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?|S(?:input|output|code)"
_OVERLAID = r"only|alt|temporal|onslide|uncover|(?:in)?visible|alert|item|text\w+|emph|color|includegraphics|structure"
_BRACED = r"\{(?:[^{}\n]|\{[^{}\n]*\})*\}"
_TOKEN = re.compile(
    rf"""(?P<skip>\\begin\s*\{{(?P<name>{_VERBATIM})\}}(?!\}})(?s:.*?)\\end\s*\{{(?P=name)\}}
            | \\(?:lstinline|Verb|mint(?:inline)?(?:\[[^]\n]*\])?\{{\w+\}})(?:\[[^]\n]*\])?
                (?:{_BRACED}|(?P<fence>[^A-Za-z\s{{}}\[]).*?(?P=fence))
            | \\verb\*?(?P<mark>[^A-Za-z\s]).*?(?P=mark) | \\(?:url|href|path|nolinkurl)\{{[^}}\n]*\}} )
    | (?P<endless>\\begin\s*\{{(?:{_VERBATIM})\}}(?!\}})(?s:.*))
    | (?P<computed>\\(?:Sexpr|rinline|py|sage){_BRACED})
    | %+[ \t]*lasso-audit[ \t]*:(?P<directive>.*)
    | (?P<comment>%.*(?:\n(?![ \t]*\n)[ \t]*)?)
    | (?P<overlay>\\(?:{_OVERLAID})<[-+.,|@()\w ]*>)
    | (?P<paragraph>[ \t]*\n(?:[ \t]*\n)+[ \t]*)
    | (?P<space>\s+)
    | \\[A-Za-z@]+ | \\(?s:.) | [A-Za-z]+ | \#+[1-9] | .""",
    re.VERBOSE,
)


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Why a stretch of text may not be printed as it stands."""

    reason: str
    is_branch: bool = False  # of a conditional, so that what it assumes or defines may have a rival


class Token(NamedTuple):
    """A run of letters is one token. What a macro's body yields stands where the whole call does."""

    text: str
    source: Source
    start: int
    end: int
    doubt: Uncertainty | None = None

    @property
    def place(self) -> str:
        return self.source.place(self.start)

    def saying(self, text: str) -> Token:
        return Token(text, self.source, self.start, self.end, self.doubt)

    def command(self, name: str, argument: str) -> list[Token]:
        return [self.saying(text) for text in (name, "{", argument, "}")]

    def letters(self) -> list[Token]:
        if len(self.text) == 1 or not self.text.isalpha():
            return [self]
        if self.end - self.start != len(self.text) or not self.source.text.startswith(self.text, self.start):
            return [self.saying(letter) for letter in self.text]
        return [Token(letter, self.source, at, at + 1, self.doubt) for at, letter in enumerate(self.text, self.start)]


def tokenize(source: Source, start: int = 0, end: int | None = None) -> Iterator[Token]:
    for match in _TOKEN.finditer(source.text, start, len(source.text) if end is None else end):
        kind, text = match.lastgroup, match[0]
        if kind in ("skip", "comment"):
            continue
        if kind == "directive":
            text = DIRECTIVE + match[kind]
        elif kind == "overlay":  # beamer's; what stays to the last slide is read as if it were on all
            text = r"\uncover" if re.fullmatch(r"\\only<[\d+]+->", text) else text.partition("<")[0]
        elif kind == "endless":
            text = LOST + "this verbatim environment is not closed, so the rest of the file is not read"
        elif kind == "computed":
            text = UNREAD + "a program computes this, and nothing is run"
        elif kind:
            text = " " if kind == "space" else PARAGRAPH
        yield Token(text, source, *match.span())


def tokens_of(text: str) -> list[Token]:
    return list(tokenize(Source(Path(), text)))


def spelled(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens)


def texts(tokens: Iterable[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)


def nesting(token: Token) -> int:
    return (token.text == "{") - (token.text == "}")


def unbraced(tokens: list[Token]) -> list[Token]:
    return tokens[1:-1] if tokens and tokens[0].text == "{" else tokens


class Stream:
    """Tokens, with TeX's ways of taking an argument."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.rest = iter(tokens)
        self.pending: list[Token] = []  # the next one is last
        self.runaway: Token | None = None  # the start of something that never ended, and took all the rest

    def take(self) -> Token | None:
        return self.pending.pop() if self.pending else next(self.rest, None)

    def push(self, tokens: list[Token]) -> None:
        self.pending.extend(reversed(tokens))

    def peek(self) -> str:
        """The next token's text, once spaces are dropped."""
        while (token := self.take()) and token.text == " ":
            pass
        if token is None:
            return ""
        self.pending.append(token)
        return token.text

    def upcoming(self) -> str:
        """The same, but the spaces stay."""
        seen = []
        while (token := self.take()) and token.text == " ":
            seen.append(token)
        self.push([*seen, token] if token else seen)
        return token.text if token else ""

    def accept(self, text: str) -> bool:
        """Take `text` if it comes next. Otherwise even the spaces stay."""
        if self.upcoming() != text:
            return False
        self.peek()
        self.take()
        return True

    def single(self) -> list[Token]:
        if not self.peek():
            return []
        first, *others = self.pending.pop().letters()
        self.push(others)
        return [first]

    def until(self, *closers: str) -> list[Token]:
        """Up to and with the first of `closers` that is outside braces."""
        taken, depth = [], 0
        while token := self.take():
            taken.append(token)
            if depth <= 0 and token.text in closers:
                return taken
            depth += nesting(token)
        self.runaway = self.runaway or next(iter(taken), None)
        return [*taken, taken[-1].saying("")] if taken else []

    def braced(self) -> list[Token]:
        """One argument, with its braces if it has them."""
        first = self.single()
        return first + self.until("}") if spelled(first) == "{" else first

    def argument(self) -> list[Token]:
        return unbraced(self.braced())

    def bracketed(self) -> list[Token]:
        """An optional argument with its brackets. One that its paragraph or its group does not close is none."""
        if self.upcoming() != "[":
            return []
        taken, depth = self.single(), 0
        while depth >= 0 and (token := self.take()):
            taken.append(token)
            depth += nesting(token)
            if depth == 0 and token.text == "]":
                return taken
            if depth == 0 and token.text == PARAGRAPH:
                break
        self.push(taken)
        return []

    def optional(self) -> list[Token] | None:
        taken = self.bracketed()
        return taken[1:-1] if taken else None
