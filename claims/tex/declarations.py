"""The free names that a document introduces, as in `v \\in R^d`, `u > 0` or "for some $A$"."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

from claims.kernel.terms import Kind, name
from claims.tex import loops, operators, prose, scripts
from claims.tex.clauses import Clause
from claims.tex.document import Formula
from claims.tex.draft import latex_of
from claims.tex.glossary import Glossary, Place, chapter
from claims.tex.grammar import Reader
from claims.tex.nodes import Node, Nodes, key, split
from claims.tex.notation import INDEX_LETTERS, Meaning
from claims.tex.prose import Role
from claims.tex.unread import Unknown, Unread, span

_ORDER = {"<", ">", r"\le", r"\ge"}
_SPARE = ("t", "delta", "C", "d")  # usual symbols that a document may well use for something of another kind


def is_declaration(clause: Clause) -> bool:
    """Whether it gives a type, a law, a limit or the range of an index, and so is no link."""
    signs, last = [sign.text for sign in clause.signs], clause.terms[-1]
    if not signs or not last:
        return False
    if signs in ([r"\in"], [r"\subseteq"]):
        is_space = last[0].base in ("bb R", "bb N", "bb Z", "bb S", "bold R", "R", r"\R", r"\Re", "cal R")
        listed = last[0].args[0] if last[0].text in ("[", r"\{") and last[0].args else ()
        is_whole = _counts(listed) or (len(listed) == 1 and last[0].text == "[")
        return is_space or is_whole or bool(re.search(r"^S ?G|sub ?G", key(last)))
    if signs == [r"\le", r"\le"]:
        return key(clause.terms[0]) == "1" and all(node.key in (*INDEX_LETTERS, ",") for node in clause.terms[1])
    return set(signs) <= {r"\sim", r"\to"} or (signs == ["="] and _counts(last))


def _counts(nodes: Nodes) -> bool:
    return bool(nodes) and nodes[0].text == "1" and any(node.text == r"\dots" for node in nodes)


def is_partial_range(reader: Reader, clause: Clause) -> bool:
    """Whether it lets an index run over only some columns or rows, as `j = 1, \\dots, s` does."""
    signs, last = [sign.text for sign in clause.signs], clause.terms[-1]
    if signs == [r"\le", r"\le"] and is_declaration(clause):
        first, end = "1", last
    elif signs in (["="], [r"\in"]) and last and key(clause.terms[0]) in INDEX_LETTERS:
        parts = split(last[0].args[0] if len(last) == 1 and last[0].args else last, ",")
        if not is_declaration(clause) and not any(node.text == r"\dots" for part in parts for node in part):
            return False
        first, end = key(parts[0]) if len(parts) > 1 else "1", parts[-1]
    else:
        return False
    with suppress(Unread):
        return Reader(reader.notation).term(end) not in (name("n"), name("d")) or first != "1"
    return False


def is_unknown(reader: Reader, symbol: Node) -> bool:
    """Whether nothing gives the symbol a meaning, with its scripts or through them."""
    try:
        Reader(reader.notation).value((symbol,))
    except Unread as why:
        return isinstance(why, Unknown) and why.span == span([symbol]) and symbol.key not in ("i", "j")
    return False


def is_new(reader: Reader, nodes: Nodes) -> bool:
    return len(nodes) == 1 and nodes[0].is_symbol and is_unknown(reader, nodes[0])


def yields_to(known: Meaning, kind: Kind) -> bool:
    """Whether the document may take the symbol for something of this other kind."""
    if known.value is None or known.value.kind == kind:
        return False
    return known.origin in ("guess", "document") or (known.origin == "usual" and known.value.label in _SPARE)


def _listed(reader: Reader, nodes: Nodes) -> list[Node]:
    """The symbols of `u, v`, unless they are coordinates."""
    parts = split(nodes[0].args[0] if len(nodes) == 1 and nodes[0].text == "(" and nodes[0].args else nodes, ",")
    symbols = [part[0] for part in parts if len(part) == 1 and part[0].is_symbol]
    symbols = [replace(symbol, sup=()) if key(symbol.sup) == "2" else symbol for symbol in symbols]
    indexed = any(scripts.is_index(reader, part) for symbol in symbols for part in symbol.sub)
    return symbols if len(symbols) == len(parts) and not indexed else []


def _in_words(reader: Reader, symbol: Node, formula: Formula) -> Kind | None:
    plain = reader.notation.exactly(replace(symbol.bare, marks=symbol.marks & {"bold"}))
    if plain and plain.value and plain.value.kind == "d" and prose.is_universal(formula):
        return "d"
    return "number" if re.search(r"\b(for some|constants?|scalars?|numbers?)\s*$", formula.before) else None


def _declared(reader: Reader, clause: Clause, formula: Formula) -> tuple[list[Node], Kind | None]:
    signs, last = [sign.text for sign in clause.signs], clause.terms[-1]
    symbols = _listed(reader, clause.terms[0])
    if symbols and not signs and formula.inline:
        return symbols, _in_words(reader, symbols[0], formula)
    if signs == [r"\in"]:
        is_interval = len(last) == 1 and last[0].text[0] in "([" and any(len(split(a, ",")) == 2 for a in last[0].args)
        return symbols, operators.space(reader, last) or ("number" if is_interval else None)
    if signs == [r"\subseteq"]:
        with suppress(Unread):
            return symbols, "set" if reader.term(last) is loops.ALL_COLUMNS else None
    return (_bounded(reader, clause, formula), "number") if signs and set(signs) <= _ORDER else ([], None)


def _bounded(reader: Reader, clause: Clause, formula: Formula) -> list[Node]:
    """New symbols that a hypothesis compares with a number, or that are called positive in passing."""
    for term, other in permutations(clause.terms[:4], 2):
        if (symbols := _listed(reader, term)) and is_unknown(reader, symbols[0]):
            is_stated = (
                clause.lead == "condition" or prose.introduces(formula) or prose.cue(formula).role is Role.HYPOTHESIS
            )
            with suppress(Unread):
                if (is_stated or (formula.inline and key(other) == "0")) and Reader(reader.notation).number(other):
                    return symbols
    return []


def declare(glossary: Glossary, formula: Formula, clauses: Sequence[Clause]) -> None:
    for clause in (part for each in clauses for part in (each, *each.conditions)):
        reader = glossary.reader(formula)
        symbols, kind = _declared(reader, clause, formula)
        universal = clause.lead == "condition" or prose.is_universal(formula)
        for symbol in symbols:
            if kind and (place := _place(glossary, reader, formula, symbol, kind, universal)):
                variable = glossary.variable(symbol, kind)
                glossary.add(place[0], Meaning((symbol,), variable, latex_of([symbol]), "document"))
                glossary.universal |= {variable.label} if universal else set()
        if [sign.text for sign in clause.signs] == [r"\sim"] and all(clause.terms):
            noise = reader.notation.exactly(replace(clause.terms[0][0], sub=()))
            if noise and noise.value is name("eps", "n"):
                glossary.gaussian = clause.terms[1][0].text == "N"


def _place(
    glossary: Glossary, reader: Reader, formula: Formula, symbol: Node, kind: Kind, universal: bool
) -> tuple[Place] | None:
    """Where the declaration holds, if it changes what the symbol means."""
    known = reader.notation.exactly(symbol)
    if is_unknown(reader, symbol) or (known and kind != "number" and yields_to(known, kind)):
        is_plain = known is None and symbol.text.islower() and symbol.key not in INDEX_LETTERS
        return (None if is_plain else chapter(formula),)
    is_borrowed = known and known.value and known.origin in ("guess", "document") and known.value.kind == kind == "d"
    return (
        (formula.sentence,)
        if universal and is_borrowed and known and known.value and known.value.label not in glossary.kinds
        else None
    )
