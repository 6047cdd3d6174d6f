"""Each kind of file, as the tokens that the same document would have in LaTeX."""

import re
from collections.abc import Iterator

from claims.document.source.files import SWEAVE, Source
from claims.document.source.markdown import Page, children
from claims.document.source.tokens import Token, tokenize

# A chunk ends at a line that starts with @, or at the next chunk.
_CHUNK = re.compile(r"^[ \t]*<<(?P<options>.*)>>=.*(?:\n(?![ \t]*(?:@|<<.*>>=)).*)*(?:\n[ \t]*@)?", re.MULTILINE)


def _sweave(source: Source) -> Iterator[Token]:
    at = 0
    for chunk in _CHUNK.finditer(source.text):
        yield from tokenize(source, at, chunk.start())
        yield from children(Token("", source, *chunk.span()), chunk["options"])
        at = chunk.end()
    yield from tokenize(source, at)


def file_tokens(source: Source) -> Iterator[Token]:
    if source.is_markdown:
        for start, end in source.cells or [(0, len(source.text))]:
            yield from Page(source, start, end).tokens()
    else:
        yield from _sweave(source) if source.path.suffix.lower() in SWEAVE else tokenize(source)
