"""Running text: TeX's groups, fonts, accents and ligatures."""

import re
import unicodedata
from itertools import groupby

from markupsafe import Markup

from claims.document.report.html.numbering import Reference
from claims.document.source.tokens import Stream, spelled

Part = str | Reference  # a plain string is text, and is escaped

_STYLE_OF_ARGUMENT = {
    **dict.fromkeys((r"\textbf", r"\paragraph", r"\subparagraph"), "bold"),
    **dict.fromkeys((r"\emph", r"\textit", r"\textsl"), "italic"),
    **dict.fromkeys((r"\footnote", r"\footnotetext", r"\marginpar", r"\sidenote", r"\marginnote"), "footnote"),
    **dict.fromkeys((r"\sout", r"\xout", r"\st", r"\todo"), "withdrawn"),
    r"\texttt": "typewriter",
}
_STYLE_OF_GROUP = {
    **dict.fromkeys((r"\bf", r"\bfseries"), "bold"),
    **dict.fromkeys((r"\em", r"\it", r"\itshape", r"\sl"), "italic"),
    **dict.fromkeys((r"\tt", r"\ttfamily"), "typewriter"),
}
_ACCENTS = dict(
    zip("`'^~=u.\"rHvc", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", strict=True)
)
_SYMBOLS = {
    **{"\\" + sign: sign for sign in "%&#_${}"},
    **dict.fromkeys((r"\dots", r"\ldots"), "…"),
    **dict.fromkeys(("\\ ", "\\\n", r"\,", r"\;", r"\quad", r"\qquad", r"\hfill"), " "),
    **{r"\S": "§", r"\P": "¶", r"\ss": "ß", r"\o": "ø", r"\l": "ł", r"\i": "i", r"\TeX": "TeX", r"\LaTeX": "LaTeX"},
}
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘", "'": "’", "~": "\u00a0"}


def _with_ligatures(text: str) -> str:
    return re.sub("|".join(_LIGATURES), lambda found: _LIGATURES[found[0]], text)


class Text:
    """The paragraph that is being set."""

    def __init__(self) -> None:
        self.parts: list[tuple[str, Part]] = []  # each with its styles
        self.groups = [""]  # the styles of each open group
        self.upcoming = ""  # the style of the next group

    def add(self, part: Part, style: str = "") -> None:
        self.parts.append((f"{self.groups[-1]} {style}".strip(), part))

    def accepts(self, command: str, stream: Stream) -> bool:
        """Carry it out, if it is a brace, a font, an accent or a symbol."""
        if command == "{":
            self.groups.append(f"{self.groups[-1]} {self.upcoming}".strip())
            self.add(" [" if self.upcoming == "footnote" else "")
            self.upcoming = ""
        elif command == "}":
            self.add("]" if [group.count("footnote") for group in self.groups[-2:]] == [0, 1] else "")
            self.groups = self.groups[:-1] or [""]
        elif command in _STYLE_OF_ARGUMENT:
            stream.accept("*")
            stream.optional()
            self.upcoming = _STYLE_OF_ARGUMENT[command] if stream.peek() == "{" else ""
        elif command in _STYLE_OF_GROUP:
            self.groups[-1] += " " + _STYLE_OF_GROUP[command]
        elif command in _SYMBOLS:
            self.add(_SYMBOLS[command])
        elif command[:1] == "\\" and command[1:] in _ACCENTS:
            self.add(unicodedata.normalize("NFC", spelled(stream.argument()).lstrip("\\") + _ACCENTS[command[1:]]))
        else:
            return False
        return True

    @property
    def is_blank(self) -> bool:
        return all(isinstance(part, str) and not part.strip() for _, part in self.parts)

    def taken(self) -> list[Part]:
        """What was set so far. The next paragraph starts empty."""
        found: list[Part] = []
        for style, run in groupby([] if self.is_blank else self.parts, key=lambda pair: pair[0]):
            found += [Markup('<span class="{}">').format(style)] if style else []
            for is_plain, pairs in groupby(run, key=lambda pair: type(pair[1]) is str):
                parts = [part for _, part in pairs]
                found += [_with_ligatures("".join(map(str, parts)))] if is_plain else parts
            found += [Markup("</span>")] if style else []
        self.parts = []
        return found
