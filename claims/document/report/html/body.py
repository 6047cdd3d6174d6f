"""Sets a document's expanded tokens as headings, theorems, paragraphs and displays."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from markupsafe import Markup, escape

from claims.document.layout import displays
from claims.document.report.html import formulas
from claims.document.report.html.numbering import Numbering, Reference
from claims.document.report.html.text import Part, Text
from claims.document.source.tokens import (
    BLOCKS,
    DIRECTIVE,
    LITERAL,
    LOST,
    OPENS_BLOCK,
    PARAGRAPH,
    UNCLOSED,
    UNREAD,
    Stream,
    Token,
    spelled,
)
from claims.report.html.mathml import as_source

_HEADINGS = {r"\chapter": "h2", r"\section": "h2", r"\subsection": "h3", r"\subsubsection": "h4", r"\frametitle": "h3"}
_LISTS = re.compile(r"(compact|inpara)?(item(ize)?|enum(erate)?|desc(ription)?)|thebibliography")
_ONE_NUMBER = re.compile(r"equation|multline|dmath")
# Commands and environments of layout, with the number of their arguments that are not printed.
_UNPRINTED = (
    (re.compile(r"\\(index|[vh]space|(text)?color|colorbox|(this)?pagestyle|bibliography(style)?|theoremstyle)"), 1),
    (re.compile(r"\\(parbox|raisebox|scalebox|cline|(ref)?stepcounter|markright|usepackage|documentclass)"), 1),
    (re.compile(r"\\((set|addto)length|addtocounter|rule|resizebox|multicolumn|markboth|fontsize)"), 2),
    (re.compile(r"\\begin\{(tabular|minipage|multicols|column|thebibliography)\}"), 1),
    (re.compile(r"\\(makebox|framebox|caption)|\\begin\{(figure|table|frame)\*?\}"), 0),
)
_TAKES_LENGTH = re.compile(r"\\([hv]box|[hv]skip|kern)")
_LENGTH = re.compile(r"to|[-\d. ]|pt|in|[cm]m|e[mx]")
_VERBATIM = re.compile(r"\s*(?:\\verb|\\url|\\begin\{(?:[Vv]erbatim|lstlisting|minted))")


class Marks(Protocol):
    """The links that have no mark yet."""

    def signs(self, tokens: Sequence[Token]) -> formulas.Signs:
        """Of the links among these tokens, which thereby have their place."""

    def panels(self) -> Markup:
        """The evidence of the links that were marked since the last call."""


@dataclass(frozen=True)
class _Theorem:
    title: str
    counter: str | None


class Body:
    def __init__(self, marks: Marks, has_preamble: bool) -> None:
        self.marks, self.in_preamble = marks, has_preamble
        self.text, self.numbering = Text(), Numbering()
        self.parts: list[Part] = []
        self.front: dict[str, list[Part]] = {}  # the title, the author and the date
        self.theorems: dict[str, _Theorem] = {}
        self.open: list[str] = []  # the environments that have a block of their own
        self.items: list[int] = []  # how many each of them has had
        self.is_item = False

    def html(self, tokens: Iterable[Token]) -> Markup:
        self._read(tokens)
        self._end_paragraph()
        return Markup().join([*self.parts, Markup("</div>") * len(self.open)])

    def _read(self, tokens: Iterable[Token]) -> None:
        stream, last = Stream(tokens), None
        while token := stream.take():
            if last and last.source is token.source and not self.in_preamble:
                self._untokenised(token, token.source.text[last.end : token.start])
            last = token if self._set(token, stream) else None

    def _untokenised(self, token: Token, between: str) -> None:
        """Code, and Markdown's plain signs, mean nothing to the reader of formulas and so have no token."""
        if _VERBATIM.match(between) or (token.source.is_markdown and between.lstrip().startswith("`")):
            self.text.add(as_source(between.strip("`\n")))
        elif token.source.is_markdown and between in ("%", "$", r"\$", "{", "}"):
            self.text.add(between[-1])

    def _set(self, token: Token, stream: Stream) -> bool:
        """Whether it was text that took nothing after it."""
        text = token.text
        if self._declares(text, stream) or self.in_preamble or text.startswith(DIRECTIVE):
            return False
        if displays.opens_formula(text):
            self._formula(token, stream)
        elif text == PARAGRAPH:
            self._end_paragraph()
            return True
        elif text.startswith((LOST, UNREAD)):
            self.text.add(Markup('<span class="badge unread">not read: {}</span>').format(text.partition(" ")[2]))
        elif text.startswith((LITERAL, UNCLOSED)):
            self.text.add(as_source(text.partition(" ")[2]))
        elif self.text.accepts(text, stream):
            pass
        elif text.startswith("\\"):
            self._command(token, stream)
        else:
            # Markdown has neither ligatures nor TeX's tables.
            self.text.add(escape(text) if token.source.is_markdown else text.replace("&", " · "))
            return True
        return False

    def _declares(self, text: str, stream: Stream) -> bool:
        """Carry it out, if it may stand in a preamble too."""
        if text == r"\begin{document}":
            self.in_preamble = False
        elif text in (r"\title", r"\author", r"\date"):
            stream.optional()
            self.front[text[1:]] = self._apart(stream.argument())
        elif text == r"\newtheorem":
            is_starred, name = stream.accept("*"), spelled(stream.argument())
            shared, title = spelled(stream.optional() or []), spelled(stream.argument())
            counter = self.theorems[shared].counter if shared in self.theorems else shared or name
            self.theorems[name] = _Theorem(title, None if is_starred else counter)
            if within := stream.optional():
                self.numbering.within[name] = spelled(within)
        elif text == r"\numberwithin":
            inner = spelled(stream.argument())
            self.numbering.within[inner] = spelled(stream.argument())
        elif text == r"\setcounter":
            counter, value = spelled(stream.argument()), spelled(stream.argument())
            if re.fullmatch("[0-9]{1,9}", value):
                self.numbering.counts[counter] = int(value)
        else:
            return False
        return True

    def _apart(self, tokens: list[Token]) -> list[Part]:
        """A title, set on one line of its own."""
        outer, self.text, self.in_preamble = (self.text, self.in_preamble), Text(), False
        self._read(token.saying(" ") if token.text in (PARAGRAPH, r"\\", r"\and") else token for token in tokens)
        found = self.text.taken()
        self.text, self.in_preamble = outer
        return found

    def _end_paragraph(self) -> None:
        if parts := self.text.taken():
            opening = Markup('<div class="paragraph item">' if self.is_item else '<div class="paragraph">')
            self.parts += [opening, *parts, Markup("</div>\n")]
        self.parts.append(self.marks.panels())
        self.is_item = False

    def _command(self, token: Token, stream: Stream) -> None:
        """One that is not known prints nothing, and its arguments are text."""
        text = token.text
        for pattern, count in _UNPRINTED:
            if pattern.fullmatch(text):
                for _ in range(count):
                    _argument(stream)
                while not count and stream.optional() is not None:
                    pass
        if text in _HEADINGS:
            self._heading(token, stream)
        elif text.startswith(r"\begin{"):
            self._begin(text[7:-1], stream)
        elif text.startswith(r"\end{"):
            self._end(text[5:-1])
        elif text.startswith(OPENS_BLOCK):
            self.text.add(text.removeprefix(OPENS_BLOCK).capitalize(), "bold")
        elif text in (r"\item", r"\bibitem"):
            self._item(token, stream.optional() if text == r"\item" else _argument(stream))
        elif text == r"\label":
            self.numbering.labels[spelled(stream.argument())] = self.numbering.latest
        elif re.fullmatch(r"\\(eq|auto|[cC])?ref", text):
            reference = Reference(self.numbering, spelled(_argument(stream)))
            self._add(["(", reference, ")"] if text == r"\eqref" else [reference])
        elif re.fullmatch(r"\\(cite[a-z]*|includegraphics)", text):
            self.text.add(f"[{spelled(_argument(stream))}]")
        elif text in (r"\\", r"\newline"):
            stream.optional()
            self._end_paragraph()
        elif _TAKES_LENGTH.fullmatch(text):
            while _LENGTH.fullmatch(stream.peek()):
                stream.take()

    def _add(self, parts: Iterable[Part], style: str = "") -> None:
        for part in parts:
            self.text.add(part, style)

    def _heading(self, token: Token, stream: Stream) -> None:
        self._end_paragraph()
        is_numbered = not (stream.accept("*") or token.source.is_markdown or token.text == r"\frametitle")
        number = self.numbering.step(token.text[1:]) + "\u2002" if is_numbered else ""
        title, tag = self._apart(_argument(stream)), _HEADINGS[token.text]
        self.parts += [Markup("<{}>").format(tag), number, *title, Markup("</{}>\n").format(tag)]

    def _begin(self, name: str, stream: Stream) -> None:
        self._end_paragraph()
        theorem = self.theorems.get(name)
        if theorem is None and re.fullmatch(rf"({BLOCKS}|Abstract|Solution)\*?", name.capitalize()):
            theorem = _Theorem(name.capitalize().rstrip("*"), None)
        if name in ("frame", "block") and stream.peek() == "{":
            self.parts += [Markup("<h3>"), *self._apart(stream.argument()), Markup("</h3>\n")]
        if not (theorem or _LISTS.fullmatch(name)):
            return
        kind = "list" if theorem is None else "proof" if name in ("proof", "solution") else "theorem"
        self.parts.append(Markup('<div class="block {}">').format(kind))
        self.open.append(name)
        self.items.append(0)
        note = stream.optional()
        if theorem:
            number = " " + self.numbering.step(theorem.counter) if theorem.counter else ""
            title = self._apart(note) if note and kind == "proof" else [theorem.title + number]
            style = "italic" if kind == "proof" else "bold"
            self._add(title, style)
            self._add([" (", *self._apart(note), ")"] if note and kind != "proof" else [])
            self.text.add(". ", style)

    def _end(self, name: str) -> None:
        self._end_paragraph()
        while name in self.open:
            self.items.pop()
            self.parts.append(Markup("</div>\n"))
            if self.open.pop() == name:
                return

    def _item(self, token: Token, label: list[Token] | None) -> None:
        self._end_paragraph()
        self.is_item, bullet = True, "•"
        if token.source.is_markdown and (number := re.search(r"\d+\.", token.source.text[token.start : token.end])):
            bullet = number[0]
        elif self.open and "enum" in self.open[-1]:
            self.items[-1] += 1
            bullet = f"{self.items[-1]}."
        self._add([*(self._apart(label) if label else [bullet]), " "])

    def _formula(self, opening: Token, stream: Stream) -> None:
        following = stream.take()
        if opening.text == "$" and following and following.text == "$":
            opening = opening.saying("$$")
        elif following:
            stream.push([following])
        if (tokens := displays.formula_tokens(opening.text, stream)) is None:
            self.text.add(as_source(opening.text))
            return
        if opening.text == "$$":
            stream.accept("$")
        opening, tokens = displays.unwrapped(opening, tokens)
        if opening.text in displays.INLINE:
            self.text.add(formulas.marked(tokens, self.marks.signs(tokens), display=False))
        else:
            self._display(opening, formulas.rows(tokens))

    def _display(self, opening: Token, rows: list[formulas.Row]) -> None:
        self._end_paragraph()
        environment = opening.text[7:-1]
        is_numbered = environment not in ("", "displaymath") and "*" not in environment
        has_one_number = bool(_ONE_NUMBER.match(environment))
        self.parts.append(Markup('<div class="rows">'))
        for row in rows:
            self._read(row.prose)
            self._end_paragraph()
            cells = formulas.columns(row.tokens)
            for cell, kind in zip(cells, ("left", "right") if len(cells) > 1 else ("whole",), strict=True):
                content = formulas.marked(cell, self.marks.signs(cell), display=True)
                self.parts.append(Markup('<div class="{}">{}</div>').format(kind, content))
            number: list[Part] = self._apart(row.tag) if row.tag else []
            if row.tag:
                self.numbering.latest = spelled(row.tag)
            elif is_numbered and row.is_numbered and (row is rows[-1] or not has_one_number):
                number = [self.numbering.step("equation")]
            if number:
                self.parts += [Markup('<div class="label">('), *number, Markup(")</div>")]
                labels = [label for each in (rows if has_one_number else [row]) for label in each.labels]
                self.numbering.labels |= dict.fromkeys(labels, self.numbering.latest)
            self.parts.append(self.marks.panels())
        self.parts.append(Markup("</div>\n"))


def _argument(stream: Stream) -> list[Token]:
    stream.accept("*")
    while stream.optional() is not None:
        pass
    return stream.argument()
