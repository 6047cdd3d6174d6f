"""A document as its links: each relation with its reading, its role and its place."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from pathlib import Path

from claims.core.model import WORDS
from claims.core.terms import Expr
from claims.document.source.files import Source, printable
from claims.document.source.standard import is_standard
from claims.document.source.tokens import COMMAND
from claims.document.tex import prose
from claims.document.tex.clauses import Clause, clauses
from claims.document.tex.declarations import declare, is_constant_bound, is_declaration, is_partial_range
from claims.document.tex.defining import define, define_labels
from claims.document.tex.descriptions import description
from claims.document.tex.document import Document, Formula
from claims.document.tex.draft import drafted, latex_of
from claims.document.tex.glossary import Defined, Glossary
from claims.document.tex.grammar import Reader, Trace
from claims.document.tex.nodes import OPAQUE, Node, Nodes, walk
from claims.document.tex.notation import INDEX_LETTERS, Notation
from claims.document.tex.prose import Cue, Role
from claims.document.tex.qualifiers import qualify, review
from claims.document.tex.relations import compares_indices, for_pairs, relation
from claims.document.tex.symbols import canonical, is_relation
from claims.document.tex.table import Settings, Table
from claims.document.tex.tree import build
from claims.document.tex.unread import IllTyped, Unknown, Unread, span
from claims.syntax.statement import Statement


def on_one_line(source: str) -> str:
    """Without its comments, and with no control character that a terminal would obey."""
    return printable(" ".join(re.sub(r"(?<!\\)%.*", "", source).split()))


@dataclass(eq=False)
class Link:
    formula: Formula
    clause: Clause
    at: int  # its place in the clause's chain
    cue: Cue
    settings: Settings
    setting: Statement  # the table's declarations, and those that the document has made
    notation: Notation
    reading: Expr | None = None
    unread: Unread | None = None
    trace: Trace = field(default_factory=Trace)
    defines: str = ""  # the name that it gives to a term
    conditions: tuple[Expr, ...] = ()  # those that the display attaches to it
    premises: tuple[Link, ...] = ()  # what stands before its implication sign
    is_uniform: bool = False  # it bounds an extreme over vectors, and is read for each vector
    chance: Expr | None = None  # it is said to hold with at least this probability
    doubts: tuple[str, ...] = ()  # why a counterexample may not be one to what is meant
    is_conclusion: bool = False  # it is in the last formula of a theorem that displays none

    @property
    def sign(self) -> Node:
        return self.clause.signs[self.at]

    @property
    def file(self) -> Source:
        return self.formula.tokens[0].source

    @property
    def line(self) -> int:
        return self.file.line(self.sign.start)

    @property
    def nodes(self) -> Nodes:
        return (*self.clause.terms[self.at], self.sign, *self.clause.terms[self.at + 1])

    def quoted(self, place: tuple[int, int]) -> str:
        return on_one_line(self.file.excerpt(*place))

    @property
    def source(self) -> str:
        parts = (self.clause.terms[self.at], (self.sign,), self.clause.terms[self.at + 1])
        places = [self.file.balanced(*span(part)) for part in parts if part]
        if any(first[1] > second[0] for first, second in pairwise(places)):
            places = [span(self.nodes)]  # the sign comes from a macro that holds the sides too
        return " ".join(map(self.quoted, places))

    @property
    def reason(self) -> str:
        part = self.quoted(self.unread.span) if self.unread and self.unread.span else ""
        return f"{part if len(part) < 90 else part[:85] + ' ...'}: {self.unread}" if part else str(self.unread or "")

    @property
    def is_listed(self) -> bool:
        return self.settings.covers(self.formula.main_line)


def _with_bounds(formula: Formula, clause: Clause) -> list[Clause]:
    """In "assume $A, c > 1$", the bound on the constant is assumed too."""
    bounds = [each for each in clause.conditions if not each.words and is_constant_bound(each)]
    if not bounds or prose.cue(formula).role is not Role.HYPOTHESIS:
        return [clause]
    return [replace(clause, conditions=[each for each in clause.conditions if each not in bounds]), *bounds]


def clauses_of(formula: Formula) -> list[Clause]:
    try:
        found = clauses(build(formula.tokens), one_formula=formula.environment in ("multline", "dmath"))
        return [part for clause in found for part in _with_bounds(formula, clause)]
    except Unread as problem:
        return [_unread_clause(formula, str(problem))]


def _unread_clause(formula: Formula, reason: str) -> Clause:
    start, end = span(formula.tokens)
    sides = (Node(OPAQUE, start, end, words=reason),), (Node(OPAQUE, end, end, words=reason),)
    return Clause("", 0, list(sides), [Node("=", start, start)])


def unknown_commands(nodes: Nodes, notation: Notation) -> list[Node]:
    """Those that neither LaTeX nor the document nor the table defines."""
    commands = (node for node in nodes if node.is_symbol and COMMAND.fullmatch(node.text))
    return [node for node in commands if not is_standard(node.text) and not notation.find((node,))]


@dataclass(frozen=True)
class Reading:
    document: Document
    table: Table
    links: tuple[Link, ...]  # those outside the table's `lines` too, since they give context
    glossary: Glossary
    only: frozenset[Path] | None = None  # the files, resolved, whose links are asked for, if not all

    def asks_for(self, source: Source) -> bool:
        return self.only is None or source.path.resolve() in self.only

    @property
    def listed(self) -> list[Link]:
        files = {source for source in {link.file for link in self.links} if self.asks_for(source)}
        return [link for link in self.links if link.is_listed and link.file in files]

    @property
    def is_draft(self) -> bool:
        return self.table.path is None and not any(link.settings.notation for link in self.links)


def _may_matter(formula: Formula) -> bool:
    """Most inline formulas only mention a symbol."""
    if not formula.inline or prose.introduces(formula) or description(formula):
        return bool(formula.tokens)
    return any(is_relation(canonical(token.text)) or token.text == r"\min" for token in formula.tokens)


def read_links(document: Document, table: Table) -> Reading:
    parsed = {formula: clauses_of(formula) for formula in document.formulas if _may_matter(formula)}
    everything = [part for found in parsed.values() for clause in found for part in (clause, *clause.conditions)]
    glossary = Glossary(
        document, table, *drafted(everything, " ".join(sentence.text for sentence in document.sentences))
    )
    links: list[Link] = []
    for _, group in groupby(parsed, key=lambda formula: formula.sentence):
        sentence = [formula for formula in group if not glossary.settings(formula).skip]
        for formula in sentence:
            declare(glossary, formula, parsed[formula])
        found = {formula: list(_links(glossary, formula, parsed[formula])) for formula in _definitions_first(sentence)}
        found |= {each: list(_hidden_link(glossary, each, parsed[each])) for each in sentence if not found[each]}
        stated = [link for formula in sentence for link in found[formula]]
        indexed = [link for link in stated if link.reading is not None and "j" in link.reading.names]
        if indexed and any(_has_partial_range(glossary, formula, parsed[formula]) for formula in sentence):
            for link in indexed:
                link.doubts += ("its index runs over a range that is not read",)
        links += stated
    _mark_conclusions(links)
    return Reading(document, table, tuple(links), glossary)


def _hidden_link(glossary: Glossary, formula: Formula, found: list[Clause]) -> Iterator[Link]:
    """A display that shows no relation may have one in a command that we do not know."""
    if formula.inline or any(clause.signs for clause in found):
        return
    notation = glossary.reader(formula).notation
    written = {token.text for token in formula.tokens}
    between = (
        node.text
        for clause in found
        for before, node, after in zip(clause.nodes, clause.nodes[1:], clause.nodes[2:], strict=False)
        if node.key in written and unknown_commands((node,), notation) and not {before.text, after.text} & {*"+-(,"}
    )
    if reason := formula.obscurity or next((f"{text} is not known, and may be a relation" for text in between), ""):
        yield from _chain(glossary, formula, _unread_clause(formula, reason), prose.cue(formula), None, [])


def _mark_conclusions(links: list[Link]) -> None:
    """A theorem asserts something, even if all of it is inline. With no words, there is no doubt of that."""
    in_theorems = (link for link in links if link.formula.sentence.scope.kind == "theorem")
    for _, group in groupby(in_theorems, key=lambda link: link.formula.sentence.scope):
        stated = [link for link in group if link.cue.role in (Role.CLAIM, Role.UNCLEAR)]
        for link in stated if all(link.formula.inline for link in stated) else ():
            sentence = link.formula.sentence
            link.is_conclusion = link.formula is stated[-1].formula
            is_bare = sentence.previous is None and re.fullmatch(r"\s*(\[[^]$]*\])?[\s\d.:]*\$[\s.]*", sentence.text)
            if link.is_conclusion and is_bare and link.cue == Cue(Role.UNCLEAR):
                link.cue = Cue(Role.CLAIM)


def _has_partial_range(glossary: Glossary, formula: Formula, found: list[Clause]) -> bool:
    parts = (part for clause in found for part in (clause, *clause.conditions))
    return any(is_partial_range(glossary.reader(formula), part) for part in parts)


def _definitions_first(sentence: list[Formula]) -> list[Formula]:
    explanations = [formula for formula in sentence if prose.is_explained_later(formula)]
    return explanations + [formula for formula in sentence if formula not in explanations]


def _links(glossary: Glossary, formula: Formula, found: list[Clause]) -> Iterator[Link]:
    stated = prose.cue(formula)
    previous: list[Link] = []
    may_define = not (formula.is_in_branch or formula.is_in_parts)  # another branch may define it otherwise
    definer = define if may_define else lambda *_: None
    for number, clause in enumerate(found):
        explained = [(each, definer(glossary, formula, each, Cue(Role.HYPOTHESIS))) for each in clause.conditions]
        conditions = [each for each, defined in explained if not defined]
        following = found[number + 1] if number + 1 < len(found) else None
        # In "A and B implies C", A is a premise as much as B is.
        joint = next((other for other in found[number + 1 :] if other.lead or other.row != clause.row), None)
        if joint and joint.lead == "implies" and joint.row == clause.row and not joint.words:
            following = joint
        cue = _cue_within(stated, clause, following)
        definition = None if cue.negated else definer(glossary, formula, clause, cue)
        links = list(_chain(glossary, formula, clause, cue, definition, conditions))
        for link in links:
            link.premises = tuple(previous) if clause.lead in ("implies", "iff") else ()
        define_labels(glossary, formula, clause)
        supposed = (each for link in links[:1] for each in link.premises if each.cue.role is not Role.CLAIM)
        previous = [*supposed, *links]
        yield from links
        for each, defined in explained:
            is_own = not any(each is other for earlier in found[:number] for other in earlier.conditions)
            yield from _chain(glossary, formula, each, Cue(Role.HYPOTHESIS), defined, []) if defined and is_own else ()


def _chain(
    glossary: Glossary, formula: Formula, clause: Clause, cue: Cue, defined: Defined | None, conditions: list[Clause]
) -> Iterator[Link]:
    for at in range(len(clause.signs)) if not is_declaration(clause) else ():
        reader, settings = glossary.reader(formula), glossary.settings(formula)
        link = Link(formula, clause, at, cue, settings, glossary.setting(formula), reader.notation, trace=reader.trace)
        if defined and at == defined.at:
            link.reading, link.unread, link.defines = defined.reading, defined.unread, defined.label
            link.cue, link.conditions = Cue(defined.role, lasting=True), defined.conditions
        else:
            _read(link, reader, conditions, glossary.free_vector)
            _reread(link, glossary, conditions)
            review(link, glossary)
        yield link


def _cue_within(stated: Cue, clause: Clause, following: Clause | None) -> Cue:
    if stated.role in (Role.HYPOTHESIS, Role.GOAL):
        return stated
    if clause.lead == "implies" and not clause.words:
        return stated  # it is asserted of its premises, whatever follows from it
    if following and (following.lead == "iff" or (following.lead == "implies" and following.row == clause.row)):
        is_case = any(node.key in INDEX_LETTERS for node in walk(clause.nodes))
        return Cue(Role.UNCLEAR, tentative=not is_case, hedge="it may be only the premise of an implication")
    if clause.lead == "some" or "or" in (clause.lead, following and following.lead):
        return Cue(Role.GOAL)
    return Cue(Role.HYPOTHESIS) if clause.lead == "condition" else stated


def _read(link: Link, reader: Reader, conditions: list[Clause], free: Expr) -> None:
    terms = link.clause.terms
    opaque = next((node for node in link.nodes if node.text == OPAQUE), None)
    try:
        if link.formula.is_in_parts:
            raise Unread(link.formula.obscurity)
        if opaque and all(node.text == OPAQUE for node in (*terms[0], *terms[-1])):
            raise Unread(opaque.words)
        for term in terms[1:-1]:
            if term in terms[link.at : link.at + 2] and any(node.text in (r"\vee", r"\wedge") for node in term):
                raise Unread("between two relations, this may be a connective or an extreme", span(term))
        distinct = next((each for each in conditions if compares_indices(reader, each)), None)
        conditions = [each for each in conditions if each is not distinct]
        place = (link.clause, link.at, link.setting, free)
        said = for_pairs(reader, distinct, *place) if distinct else relation(reader, *place)
    except Unread as why:
        link.unread = _near_miss(link, reader, why)
        return
    link.reading, link.conditions, link.is_uniform = said.statement, said.conditions, said.is_uniform
    qualify(link, said.statement, reader, conditions)


def _reread(link: Link, glossary: Glossary, conditions: list[Clause]) -> None:
    """A document may use s for a subgradient and then for the sparsity. Only one of the two is well typed."""
    own = (known for known in link.trace.meanings if known.origin == "document") if link.unread else ()
    hidden = [known for known in own if link.notation.hides_another_kind(known)]
    if hidden and isinstance(link.unread, IllTyped):
        reader = glossary.reader(link.formula, hidden)
        other = replace(link, unread=None, notation=reader.notation, trace=reader.trace)
        _read(other, reader, conditions, glossary.free_vector)
        if other.reading is not None:
            vars(link).update(vars(other))


def _near_miss(link: Link, reader: Reader, why: Unread) -> Unread:
    """An unknown symbol that is a known one but for a hat, or for the case of its subscript, is likely a typo."""
    declared = (known.value for known in reader.trace.meanings if known.origin == "document" and known.value)
    if any(value.op == "name" and value.is_number and value.label not in WORDS for value in declared):
        return Unread(str(why), why.span) if isinstance(why, IllTyped) else why  # the letter may have a new meaning
    for node in walk(link.nodes) if isinstance(why, Unknown) else ():
        if span([node]) == why.span and node.sub and reader.notation.find((node,)):
            capitals = tuple(replace(part, text=part.text.upper()) for part in node.sub)
            for variant in (replace(node, marks=node.marks - {"hat"}), replace(node, sub=capitals)):
                with suppress(Unread):
                    if Reader(reader.notation).term((variant,)).op == "on":
                        return IllTyped(f"this symbol has no meaning; is it {latex_of([variant])}?", why.span)
    return why
