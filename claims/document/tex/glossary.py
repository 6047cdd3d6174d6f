"""What each symbol means at each place: by the table, by the document's own definitions, or by the draft."""

from __future__ import annotations

import keyword
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from claims.core.errors import BadInput
from claims.core.model import COLUMNS, PARAMETER, RESERVED, ROW, THETA_HAT, J
from claims.core.sorts import NUMBER, Declared, Sort, Vectors
from claims.core.terms import Expr, name
from claims.document.source.expander import expanded_formula
from claims.document.source.tokens import tokens_of
from claims.document.tex.bars import pairings
from claims.document.tex.document import Document, Formula, Scope, Sentence
from claims.document.tex.draft import FREE_VECTOR, GREEK, LEAST_SQUARES
from claims.document.tex.grammar import Reader
from claims.document.tex.nodes import Node, key, walk
from claims.document.tex.notation import INDEX_LETTERS, Meaning, Notation, meaning
from claims.document.tex.prose import Role
from claims.document.tex.table import Settings, Table, setting
from claims.document.tex.tree import build
from claims.document.tex.unread import Unread
from claims.syntax.definitions import INSTANCE_KEYS, MAX_DEFINITIONS
from claims.syntax.kinds import FUNCTIONS
from claims.syntax.statement import GAUSSIAN, Statement
from claims.syntax.text import text

_ONE_SYMBOL = ("theta_star", "eps", "d", "S", "s")  # once the table names one, no other symbol is taken for it
_UNAVAILABLE = (*RESERVED, *FUNCTIONS, *INSTANCE_KEYS, *keyword.kwlist, *"Iikle", "epsilon")

Place = Scope | Sentence | None  # None is the whole document


@dataclass(frozen=True)
class Displayed:
    """An optimisation problem over the coefficients."""

    formula: Formula
    scales: tuple[str, str] | None  # None if it is not the Lasso's
    has_lam: bool


@dataclass(frozen=True)
class Defined:
    """What the link that makes a definition says."""

    at: int
    reading: Expr | None = None  # a statement, or the term that is given the `label`
    unread: Unread | None = None
    label: str = ""
    role: Role = Role.DEFINITION
    conditions: tuple[Expr, ...] = ()


def chapter(formula: Formula) -> Scope:
    """The outermost section."""
    return [scope for scope in formula.scopes if scope.kind == "section"][:2][-1]


def reaching(formula: Formula) -> set[Place]:
    """The places whose words hold for the formula."""
    return {None, formula.sentence, *formula.scopes, *(scope.proves for scope in formula.scopes)}


def _own_letters(declared: Statement, settings: Settings) -> Iterator[tuple[str, str]]:
    """A name of the table that is a letter, and that no key stands for, is written as that letter."""
    spoken = {word for _, formula in settings.notation for word in re.findall(r"\w+", formula)}
    for label in (*dict(declared.declared), *declared.abbreviations):
        if label not in spoken and (len(label) == 1 or label.lower() in GREEK):
            yield label if len(label) == 1 else "\\" + label, label


class Glossary:
    """It grows as the document is read from the top."""

    def __init__(self, document: Document, table: Table, draft: Sequence[Meaning], bare_norm: str | None) -> None:
        self.document, self.table = document, table
        self.bare_norm = None if table.path else bare_norm
        self.entries: list[Meaning] = []  # the document's own
        self.kinds: dict[str, Sort] = {}  # of the free names that the document declares
        self.universal: set[str] = set()  # those of them that it declares with "for all"
        self.described: dict[tuple[Place | int, str], str] = {}  # words that restrict free names, by place or paragraph
        self.estimators: dict[str, str] = {}  # each with its `let`
        self.abbreviations: dict[Expr, str] = {}
        self.displayed: list[Displayed] = []
        self.gaussian = False
        self._places: dict[Place, dict[object, int]] = {}  # the entries in force in each, by their symbol
        self._notation = lru_cache(maxsize=8)(self._built_notation)
        self._given = cache(self._given_notation)
        parts = {*table.parts, *map(self.settings, document.formulas)}
        declared = (entry for part in parts for entry in (*part.scalars, *part.vectors, *part.sets, *part.let))
        self._taken = {*_UNAVAILABLE, *(word for each in declared for word in re.findall(r"\w+", each.split("=")[0]))}
        self.free_vector = self.variable(FREE_VECTOR, PARAMETER)
        fitted = name(self.label(LEAST_SQUARES), PARAMETER)
        self.estimators[fitted.label] = f"{fitted.label} = argmin(norm2(Y - X @ {fitted.label})**2)"
        own = {name(FREE_VECTOR, PARAMETER): self.free_vector, name(LEAST_SQUARES, PARAMETER): fitted}
        self.draft = [replace(each, value=each.value and each.value.replace(own)) for each in draft]
        self.pi = self.variable("pi", NUMBER)
        self.draft.append(Meaning((Node(r"\pi", 0, 0),), self.pi, r"\pi", "constant"))
        self.estimate = next(each.nodes for each in draft if each.value is THETA_HAT and each.origin == "usual")

    def label(self, symbol: Node | str) -> str:
        """A name for the symbol that nothing else has."""
        if isinstance(symbol, Node):
            scripts = (node.text.replace("*", "star") for node in walk((*symbol.sub, *symbol.sup)))
            symbol = " ".join([symbol.text, *sorted(symbol.marks - {"bold", "cal", "bb"}), *scripts])
        stem = "_".join(re.findall(r"[A-Za-z0-9]+", symbol)).lstrip("0123456789_")[:30] or "a"
        label, count = stem, 0
        while label in self._taken:
            label = f"{stem}_{(count := count + 1)}"
        self._taken.add(label)
        return label

    def variable(self, symbol: Node | str, kind: Sort) -> Expr:
        label = self.label(symbol)
        self.kinds[label] = kind
        return name(label, kind)

    def add(self, place: Place, known: Meaning) -> None:
        self._places.setdefault(place, {})[key(known.nodes), len(known.parameters), bool(known.index)] = len(
            self.entries
        )
        self.entries.append(known)

    def settings(self, formula: Formula) -> Settings:
        return self.table.at(formula.main_line, formula.directives)

    def _given_notation(self, settings: Settings) -> tuple[list[Meaning], Notation]:
        """The table's meanings, and as much of the draft as they leave standing."""
        given = []
        rows: Declared = () if "i" in dict(setting(settings).declared) else (("i", ROW),)
        for latex, formula in (*_own_letters(setting(settings), settings), *settings.notation):
            try:
                nodes = build(expanded_formula(tokens_of(latex.strip("$ ")), self.document.macros))
                if not nodes:
                    raise BadInput("it prints nothing")
                given.append(meaning(pairings(nodes)[0], setting(settings).read(formula, None, rows), latex, "table"))
            except (BadInput, Unread) as why:
                raise BadInput(f"{self.table.path or self.document.source.path}: notation for {latex}: {why}") from None
        letters = {each.index for each in given if each.index and each.index not in INDEX_LETTERS}
        given = [*(Meaning((Node(letter, 0, 0),), J, letter) for letter in sorted(letters)), *given]
        # Where the table gives the estimate's symbol another meaning, its drafted variants are not the Lasso either.
        others = {key(each.nodes) for each in given if each.value is not THETA_HAT}
        named = {each.value for each in given if each.value and each.value.label in _ONE_SYMBOL}
        draft = (each for each in self.draft if each.value is not THETA_HAT or each.nodes[0].base not in others)
        usual = Notation(bare_norm=settings.bare_norm or self.bare_norm)
        return given, usual.adding(*(each for each in draft if each.value not in named or each.latex == "d"))

    def _built_notation(self, settings: Settings, active: tuple[int, ...]) -> Notation:
        given, usual = self._given(settings)
        return usual.adding(*(self.entries[k] for k in active), *given)

    def reader(self, formula: Formula, hidden: Collection[Meaning] = ()) -> Reader:
        live = (k for place in reaching(formula) for k in self._places.get(place, {}).values())
        active = sorted(k for k in live if not hidden or self.entries[k] not in hidden)
        return Reader(self._notation(self.settings(formula), tuple(active)))

    def setting(self, formula: Formula) -> Statement:
        """The table's declarations. Where it is silent, the scales are those of the last objective displayed."""
        settings = self.settings(formula)
        shown = next((each.scales for each in reversed(self.displayed) if each.scales), None)
        if shown and not settings.loss_scale and not settings.penalty_scale:
            settings = settings.updated(Settings(loss_scale=shown[0], penalty_scale=shown[1]))
        return setting(settings.updated(Settings(noise=GAUSSIAN)) if self.gaussian and not settings.noise else settings)

    def declaring(self, base: Statement, terms: Sequence[Expr], written: Collection[Expr | None] = ()) -> Statement:
        """The setting, with those of the document's names that the terms need. `written` are its abbreviations."""
        names = {label for term in terms for label in term.names}
        for label, definition in reversed(self.estimators.items()):
            names |= set(re.findall(r"\w+", definition)) if label in names else set()
        kinds = {label: self.kinds[label] for label in sorted(names) if label in self.kinds}
        lets = list(dict.fromkeys(definition for label, definition in self.estimators.items() if label in names))
        present = {node for term in terms for node in term.walk()} & {*written} if written else set()
        folded = dict(base.abbreviations)
        for value in sorted(present & self.abbreviations.keys(), key=lambda term: (term.nodes, repr(term))):
            if value not in folded.values() and len(folded) < MAX_DEFINITIONS // 2:
                lets.append(f"{self.abbreviations[value]} = {text(value, folded)}")
                folded[self.abbreviations[value]] = value
        if not kinds and not lets:
            return base
        vectors = (
            label if kind is PARAMETER else f"{label}:n" for label, kind in kinds.items() if isinstance(kind, Vectors)
        )
        return replace(
            base,
            scalars=(*base.scalars, *(label for label, kind in kinds.items() if kind == NUMBER)),
            vectors=(*base.vectors, *vectors),
            sets=(*base.sets, *(label for label, kind in kinds.items() if kind == COLUMNS)),
            let=(*base.let, *lets),
        )
