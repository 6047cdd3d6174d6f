"""Control characters in a user's text, written so that a terminal or a page shows them and does not obey them."""

import re
from typing import Any, TextIO

# C0 and C1 without tab and newline, the marks that reorder or break a line, and the bytes of a name that is not UTF-8.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(words: str) -> str:
    r"""With an escape such as \x1b for each control character. Tabs and newlines stay."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], words)


def one_line(words: str) -> str:
    """The same with a space for each line break, so that the text cannot pass for a line of ours."""
    return visible(re.sub(r"\s*\n\s*", " ", words))


class VisibleStream:
    """A text stream that writes its control characters as escapes."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, words: str) -> int:
        self._stream.write(visible(words))
        return len(words)

    def __getattr__(self, attribute: str) -> Any:
        if attribute == "buffer":  # click would write past us to it
            raise AttributeError(attribute)
        return getattr(self._stream, attribute)
