"""A document as its formulas, each with the sentence, the theorem and the section that it stands in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from claims.tex.definitions import Macro
from claims.tex.macros import Expander
from claims.tex.markdown import OPENS_BLOCK, SUFFIXES, markdown_tokens
from claims.tex.tokens import DIRECTIVE, PARAGRAPH, Source, Stream, Token, load

FORMULA = "$"  # what stands for a formula in a sentence

_DISPLAY = re.compile(
    r"\\begin\{((?:equation|align|alignat|flalign|gather|multline|eqnarray|IEEEeqnarray|displaymath|dmath|empheq)\*?)\}"
)
_HEADINGS = {r"\chapter": 0, r"\section": 1, r"\subsection": 2, r"\subsubsection": 3}
_KINDS = {
    "proof": r"proof|pf$|solution|sol$|dem|preuve|beweis",
    "definition": r"def|dfn|notation|algorithm",
    "assumption": r"assum|asm|ass$|cond|hyp",
    "theorem": r"theo|th[mr]?$|lem|prop|cor|claim|fact|result",
    "aside": r"rem|rmk|ex|eg$|prob|question|figure|table",
}
_BLOCKS = ("Theorem", "Lemma", "Proposition", "Corollary", "Definition", "Assumption", "Proof")
_EMPHASIS = (r"\textbf", r"\bf", r"\emph", r"\textit", r"\it", r"\textsc", r"\underline", r"\paragraph")
_SILENT = re.compile(r"\\(label|index|(eq|auto|[cC])?ref|cite[a-z]*|includegraphics|[vh]space|(text)?color)")
# A full stop that ends no abbreviation, or a display. Either ends a sentence if a capital follows.
_SENTENCE_END = re.compile(r"((?<!\b[a-zA-Z])(?<!\b[Ee]q)(?<!\bcf)(?<!\b[Tt]hm)[.?!]\)? +|\$\n *)$")


@dataclass(frozen=True, eq=False)
class Scope:
    """A section or an environment."""

    kind: str  # "section", a key of _KINDS, or "other"
    name: str = ""
    level: int = 0  # of a section
    proves: Scope | None = None


@dataclass(eq=False)
class Sentence:
    paragraph: int
    previous: Sentence | None
    scope: Scope  # the innermost theorem, proof or section
    is_item: bool = False
    text: str = ""
    formulas: list[Formula] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Formula:
    tokens: tuple[Token, ...]
    inline: bool
    environment: str
    macros: Mapping[str, Macro]
    scopes: tuple[Scope, ...]
    directives: tuple[Token, ...]  # the comments in force here
    sentence: Sentence
    offset: int  # in the sentence's text
    main_line: int  # its line in the file that was named, or that of the \input which brought it

    @property
    def before(self) -> str:
        return self.sentence.text[: self.offset]

    @property
    def after(self) -> str:
        return self.sentence.text[self.offset + 1 :]


@dataclass(frozen=True)
class Document:
    source: Source
    formulas: tuple[Formula, ...]
    sentences: tuple[Sentence, ...]
    macros: Mapping[str, Macro]  # as the table's keys mean them
    notes: tuple[str, ...]


def read_document(path: Path, preambles: Sequence[Path] = ()) -> Document:
    source, expander = load(path), Expander(path.parent)
    for preamble in preambles:
        list(expander.read(load(preamble)))
    markdown = path.suffix.lower() in SUFFIXES and r"\begin{document}" not in source.text
    reader = _Reader(source, expander, expander.expand(markdown_tokens(source)) if markdown else expander.read(source))
    reader.read()
    return Document(source, tuple(reader.formulas), tuple(reader.sentences), expander.usual, tuple(expander.notes))


class _Reader:
    def __init__(self, source: Source, expander: Expander, tokens: Iterator[Token]) -> None:
        self.source, self.expander, self.tokens = source, expander, tokens
        self.scopes = [Scope("section", level=-1)]
        self.directives: list[tuple[Scope, Token]] = []
        self.sentences = [Sentence(0, None, self.scopes[0])]
        self.formulas: list[Formula] = []
        self.titles: dict[str, str] = {}  # from \newtheorem
        self.last_theorem: Scope | None = None
        self.unbounded: set[Scope] = set()
        self.main_offset = 0
        self.emphasised = False

    def read(self) -> None:
        for token in self.tokens:
            text = token.text
            if token.source is self.source:
                self.main_offset = token.start
            if self.emphasised and text in _BLOCKS and not self.sentences[-1].text.strip():
                self._open_unbounded(text.lower())
            self.emphasised = text in _EMPHASIS or (self.emphasised and text in ("{", " "))
            if text.isalpha() or text == " ":
                self._say(text)
            elif text in ("$", r"\(", r"\[", r"\begin{math}") or _DISPLAY.fullmatch(text):
                self._formula(token)
            elif text == r"\end{document}" and token.source is self.source:
                return
            elif text.startswith(DIRECTIVE):
                self.directives.append((self.scopes[-1], token))
            elif text.startswith("\\"):
                self._command(text)
            elif text not in "{}":
                self._say(" " if text == "~" else text)

    def _say(self, text: str) -> None:
        if text[0].isupper() and _SENTENCE_END.search(self.sentences[-1].text[-12:]):
            self._next_sentence()
        self.sentences[-1].text += text

    def _next_sentence(self, paragraph: bool = False, is_item: bool = False) -> None:
        last = self.sentences[-1]
        previous = last if last.text.strip() else last.previous
        scope = next(scope for scope in reversed(self.scopes) if scope.kind != "other")
        self.sentences.append(Sentence(last.paragraph + paragraph, previous, scope, is_item))

    def _argument(self) -> str:
        words, depth = [], 0
        for token in self.tokens:
            depth += (token.text in ("{", "[")) - (token.text in ("}", "]"))
            words.append(token.text)
            if depth <= 0 and token.text not in (" ", "*", "]"):
                break
        return "".join(words).rpartition("]")[2].strip("{}* ")

    def _command(self, text: str) -> None:
        if text == PARAGRAPH:
            # Markdown sets a display apart by blank lines, in the middle of its sentence.
            if self.sentences[-1].text.rstrip(" ").endswith((".", "?", "!")):
                self._next_sentence(paragraph=True)
            else:
                self._say(" ")
        elif text in (r"\item", r"\paragraph"):
            self._next_sentence(paragraph=text != r"\item", is_item=text == r"\item")
        elif text in _HEADINGS:
            level = _HEADINGS[text]
            self.scopes = [scope for scope in self.scopes if scope.kind == "section" and scope.level < level]
            title = self._argument()
            self.scopes.append(Scope("section", title, level, self.last_theorem if "proof" in title.lower() else None))
            self._next_sentence(paragraph=True)
        elif text.startswith(OPENS_BLOCK):
            self._open_unbounded(text.removeprefix(OPENS_BLOCK))
        elif text.startswith(r"\begin{") and text != r"\begin{document}":
            self._open(text[7:-1])
        elif text.startswith(r"\end{"):
            self._close(text[5:-1])
        elif text == r"\newtheorem":
            name = self._argument()
            self.titles[name] = self._argument()
        elif _SILENT.fullmatch(text):
            self._argument()
        elif not text[1:].isalpha():
            self._say(" ")

    def _open_unbounded(self, name: str) -> None:
        """A theorem or a proof that only a word in bold opens. It lasts until the next one, or the next heading."""
        environments = [scope for scope in self.scopes if scope.kind != "section" and scope not in self.unbounded]
        if all(scope.kind == "other" for scope in environments):
            self.scopes = [scope for scope in self.scopes if scope.kind == "section"]
            self._open(name)
            self.unbounded.add(self.scopes[-1])
            self.scopes += environments

    def _open(self, name: str) -> None:
        names = (self.titles.get(name, "").lower(), name.lower().rstrip("*").removeprefix("my"))
        kind = next((kind for known in names for kind, start in _KINDS.items() if re.match(start, known)), "other")
        scope = Scope(kind, name, proves=self.last_theorem if kind == "proof" else None)
        if kind in ("theorem", "proof"):
            self.scopes = [other for other in self.scopes if other not in self.unbounded]
        self.scopes.append(scope)
        if kind == "theorem":
            self.last_theorem = scope
        if kind != "other":
            self._next_sentence(paragraph=True)
            self.sentences[-1].previous = None

    def _close(self, name: str) -> None:
        for depth in reversed(range(len(self.scopes))):
            if self.scopes[depth].name == name and self.scopes[depth].kind != "section":
                kind = self.scopes[depth].kind
                del self.scopes[depth:]
                if kind != "other":
                    self._next_sentence(paragraph=True)
                return

    def _formula(self, opening: Token) -> None:
        self.expander.in_preamble = False
        first = next(self.tokens, opening.saying("$"))
        doubled = opening.text == first.text == "$"
        closer = {r"\(": r"\)", r"\[": r"\]"}.get(opening.text, opening.text.replace(r"\begin", r"\end"))
        depth, macros = 0, self.expander.macros
        tokens: list[Token] = []
        inner: list[Token] = []
        for token in self.tokens if doubled else chain([first], self.tokens):
            if (token.text == closer and (depth <= 0 or closer != "$")) or token.text == r"\end{document}":
                break
            if token.text == PARAGRAPH and closer == "$" and not doubled:
                self.expander.notes.append(f"{opening.place}: this $ is not closed, so its paragraph is not read")
                return
            depth += (token.text == "{") - (token.text == "}")
            (inner if token.text.startswith(DIRECTIVE) else tokens).append(token)
        if doubled:
            next(self.tokens, None)
        if re.search("alignat|IEEE|empheq", opening.text):  # their first argument is the layout
            stream = Stream(tokens)
            stream.optional()
            stream.argument()
            tokens = list(iter(stream.take, None))
        inline = opening.text in ("$", r"\(", r"\begin{math}") and not doubled
        self._add(opening, tokens, inline, macros, inner)

    def _add(
        self, opening: Token, tokens: list[Token], inline: bool, macros: Mapping[str, Macro], inner: list[Token]
    ) -> None:
        if re.search(r"(\$\n?|[a-z)]{2})\. +$", self.sentences[-1].text[-8:]):
            self._next_sentence()
        sentence = self.sentences[-1]
        directives = (*(token for scope, token in self.directives if scope in self.scopes), *inner)
        line = self.source.line(self.main_offset)
        where = (tuple(self.scopes), directives, sentence, len(sentence.text), line)
        formula = Formula(tuple(tokens), inline, opening.text[7:-1].rstrip("*"), macros, *where)
        self.formulas.append(formula)
        sentence.formulas.append(formula)
        last = next((token.text for token in reversed(tokens) if token.text[:1] not in " \\}"), "")
        sentence.text += FORMULA + ("" if inline else "\n") + (last + " " if last in (".", ",") else "")
