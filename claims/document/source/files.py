"""A file as text in which each offset has its line."""

from __future__ import annotations

import codecs
import os
import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import msgspec

from claims.core.errors import BadInput

MAX_BYTES = 5_000_000
MAX_NOTEBOOK_BYTES = 100_000_000  # its pictures are in it
NEARBY = 300  # characters

NOTEBOOK = ".ipynb"
SWEAVE = (".rnw", ".snw")
MARKDOWN = (".md", ".markdown", ".mdx", ".myst", ".rmd", ".qmd", NOTEBOOK)
SUFFIXES = (".tex", ".ltx", ".rtex", *SWEAVE, *MARKDOWN)

_BRACE, _BRACES = re.compile(r"\\.|[{}]"), {"{": 1, "}": -1}
# What a terminal obeys, what reorders a line, and the bytes of a file's name that are no text.
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_JSON_STRING = re.compile(rb'"(?:[^"\\]|\\.)*"')


def printable(text: object) -> str:
    """On one line, with each control character spelled out."""
    return CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


@dataclass(frozen=True, eq=False)
class Source:
    path: Path
    text: str
    cells: tuple[tuple[int, int], ...] = ()  # of a notebook, as spans of the text
    lines: tuple[int, ...] = ()  # of a notebook: for each line of the text, its line in the file

    @property
    def name(self) -> str:
        """Its path as text, even if the file system's bytes are none."""
        return str(self.path).encode(errors="backslashreplace").decode()

    @cached_property
    def is_markdown(self) -> bool:
        is_latex = not self.cells and re.search(r"(?m)^\\begin\{document\}", re.sub(r"(?s)```.*?```", "", self.text))
        return self.path.suffix.lower() in (*MARKDOWN, ".txt") and not is_latex

    @cached_property
    def _breaks(self) -> list[int]:
        return [match.end() for match in re.finditer("\n", self.text)]

    def line(self, offset: int) -> int:
        index = bisect_right(self._breaks, offset)
        return self.lines[min(index, len(self.lines) - 1)] if self.lines else index + 1

    def line_span(self, offset: int) -> tuple[int, int]:
        end = self.text.find("\n", offset)
        return self.text.rfind("\n", 0, offset) + 1, end if end >= 0 else len(self.text)

    def balanced(self, start: int, end: int) -> tuple[int, int]:
        """The span, widened to the braces that it cuts, as those of an \\underbrace around a part of it."""
        depths = list(accumulate(_BRACES.get(mark, 0) for mark in _BRACE.findall(self.text, start, end)))
        lowest = min([0, *depths])
        unclosed, depth = (depths[-1] if depths else 0) - lowest, lowest
        before = list(_BRACE.finditer(self.text, max(start - NEARBY, 0), start)) if lowest else []
        while depth < 0 and before:
            start, depth = before[-1].start(), depth + _BRACES.get(before.pop()[0], 0)
        command = re.search(r"\\[A-Za-z]+$", self.text[max(start - 20, 0) : start]) if lowest else None
        for mark in _BRACE.finditer(self.text, end, end + NEARBY) if unclosed else ():
            end, unclosed = mark.end(), unclosed + _BRACES.get(mark[0], 0)
            if not unclosed:
                break
        return start - (len(command[0]) if command else 0), end

    def quotation(self, offset: int) -> int:
        """How deep its line is in Markdown's block quotations."""
        line = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        return line.removesuffix(line.lstrip("> \t")).count(">") if self.is_markdown else 0

    def excerpt(self, start: int, end: int) -> str:
        return re.sub(rf"\n(?:[ \t]*>){{0,{self.quotation(start)}}}", "\n", self.text[start:end])

    def place(self, offset: int) -> str:
        return f"{printable(self.path)}:{self.line(offset)}"


class _Cell(msgspec.Struct):
    cell_type: str
    source: msgspec.Raw


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def _notebook(path: Path, data: bytes) -> Source:
    """The text of the cells that are not code. A line is numbered as in the file, where a review shows it."""
    text, cells, lines = "", [], []
    at, line = 0, 1
    for cell in msgspec.json.decode(data, type=_Notebook).cells:
        raw = bytes(cell.source)
        content = "".join(msgspec.json.decode(raw, type=str | list[str]))
        start = data.index(raw, data.index(b'"source"', at))
        at, line = start, line + data.count(b"\n", at, start)
        if cell.cell_type == "code" and not content.startswith(("%%latex", "%%markdown")):
            continue
        begins, is_new_line = len(text), True
        for literal in _JSON_STRING.finditer(data, start, start + len(raw)):
            at, line = literal.start(), line + data.count(b"\n", at, literal.start())
            for piece in re.findall(r"[^\n]*\n|[^\n]+", msgspec.json.decode(literal[0]).replace("\r", "")):
                lines += [line] * is_new_line
                text, is_new_line = text + piece, piece.endswith("\n")
        lines += [line] * (1 + is_new_line)
        text += "\n\n"
        cells.append((begins, len(text)))
    return Source(path, text, tuple(cells), tuple(lines))


def load(path: Path) -> Source:
    """The file's text, whatever its line ends. Old documents are in Latin-1, and Windows saves UTF-16."""
    name, is_notebook = printable(path), path.suffix.lower() == NOTEBOOK
    limit = MAX_NOTEBOOK_BYTES if is_notebook else MAX_BYTES
    try:
        if not path.is_file():
            raise BadInput(f"{name} is {'not a file' if path.exists() else 'not there'}")
        if path.stat().st_size > limit:
            raise BadInput(f"{name} is larger than the limit of {limit // 10**6} MB")
        data = path.read_bytes()
    except OSError as problem:
        raise BadInput(f"cannot read {name}: {problem.strerror}") from None
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    if "\0" in text or text.startswith("%PDF"):
        raise BadInput(f"{name} is not text; give the LaTeX or Markdown source")
    path, text = Path(os.path.normpath(path)), re.sub(r"\r\n?", "\n", text)
    try:
        return _notebook(path, text.encode()) if is_notebook else Source(path, text)
    except (msgspec.DecodeError, ValueError, RecursionError) as problem:
        raise BadInput(f"{name} is not a Jupyter notebook of format 4: {problem}") from None


def repository(path: Path) -> Path | None:
    """The root of the Git repository that holds the file."""
    return next((folder for folder in path.resolve().parents if os.path.lexists(folder / ".git")), None)
