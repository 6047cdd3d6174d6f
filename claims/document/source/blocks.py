"""Markdown's fences and indented code, as CommonMark finds them in lists and quotations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt

MAX_DEPTH = 20

# HTML is off, since MDX, Quarto and notebooks all read Markdown inside it.
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": 100}).disable("inline")
# In some dialect, each of these holds the indented text below it: a callout, a tab, a footnote, a definition, a tag.
_HOLDER = re.compile(r'[ \t>]*(!!!|\?\?\?|=== "|\[\^|:+[ {]|<[A-Za-z][^/]*$|\{[%{]|\\begin)')
_FRONT_MATTER = re.compile(r"\A---\n\w.*?\n(---|\.\.\.)\n", re.DOTALL)


@dataclass(frozen=True)
class Block:
    first: int  # its lines, counted from 0
    end: int
    content: str
    info: str | None = None  # of a fence

    @property
    def content_end(self) -> int:
        return self.first + 1 + self.content.count("\n")

    @property
    def is_closed(self) -> bool:
        return self.info is None or self.content_end < self.end


def _is_held(lines: list[str], first: int) -> bool:
    def indentation(line: str) -> int:
        return len(line := line.expandtabs(4)) - len(line.lstrip("> "))

    above = (lines[at] for at in reversed(range(first)) if lines[at].strip("> \t"))
    return bool(_HOLDER.match(next((line for line in above if indentation(line) < indentation(lines[first])), "")))


def blocks(text: str, offset: int, has_indented_code: bool, depth: int = 0) -> Iterator[Block]:
    """`offset` is the number of the text's first line."""
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text.removesuffix("\n") + "\n")
    lines = text.split("\n")
    for token in _PARSER.parse(text):
        if token.type not in ("fence", "code_block") or token.map is None:
            continue
        first, end = token.map
        if token.type == "fence":
            yield Block(offset + first, offset + end, token.content, token.info.strip())
        elif has_indented_code and not _is_held(lines, first):
            yield Block(offset + first, offset + end, token.content)
        elif depth < MAX_DEPTH:
            yield from blocks(token.content, offset + first, has_indented_code=False, depth=depth + 1)
