"""The free names that a document introduces, as in `v \\in R^d`, `u > 0` or "for some $A$"."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, permutations
from types import MappingProxyType

from claims.core.model import COLUMNS, EPS, LAM, PARAMETER, WORDS, D, J, N
from claims.core.sorts import NUMBER, Sort
from claims.core.terms import OVER_NOISE, Expr, name
from claims.document.tex import loops, membership, operators, prose, scripts
from claims.document.tex.clauses import Clause
from claims.document.tex.descriptions import description
from claims.document.tex.document import Formula
from claims.document.tex.draft import GREEK, latex_of
from claims.document.tex.glossary import Glossary, Place, chapter
from claims.document.tex.grammar import Reader
from claims.document.tex.nodes import Node, Nodes, key, runs, split, walk
from claims.document.tex.notation import INDEX_LETTERS, TRANSPOSES, Meaning
from claims.document.tex.objective import subgradient
from claims.document.tex.prose import Role
from claims.document.tex.ranges import REALS, listed
from claims.document.tex.unread import Unknown, Unread, span

MAX_UNKNOWN = 4  # letters in one formula whose kinds are inferred
_ORDER = {"<", ">", r"\le", r"\ge"}
_SPARE = ("t", "delta", "C", "d")  # usual symbols that a document may well use for something of another kind


def is_declaration(clause: Clause) -> bool:
    """Whether it gives a type, a law, a limit or the range of an index, and so is no link."""
    signs, last = [sign.text for sign in clause.signs], clause.terms[-1]
    if not signs or not last:
        return False
    if signs in ([r"\in"], [r"\subseteq"]):
        is_space = last[0].base in (*REALS, "bb N", "bb Z", "bb S") and not _is_restricted(clause)
        members = last[0].args[0] if last[0].text in ("[", r"\{") and last[0].args else ()
        is_whole = _counts(members) or (len(members) == 1 and last[0].text == "[")
        return is_space or is_whole or bool(re.search(r"^S ?G|sub ?G", key(last)))
    if signs == [r"\le", r"\le"]:
        return key(clause.terms[0]) == "1" and all(node.key in (*INDEX_LETTERS, ",") for node in clause.terms[1])
    return set(signs) <= {r"\sim", r"\to"} or (signs == ["="] and _counts(last))


def _is_restricted(clause: Clause) -> bool:
    """Whether the space says more of its member than its kind, as an orthant, a sphere and R^s do."""
    space, is_block = clause.terms[-1], any(node.sub for node in clause.terms[0])
    is_shorter = key(space[0].sup) in ("s", "s_{0}", "| S |") and not is_block
    is_part = bool(space[0].sub) and space[0].base in REALS
    return is_part or is_shorter or key(space[0].sup[1:]) == "- 1" or any(node.text == r"\setminus" for node in space)


def is_constant_bound(clause: Clause) -> bool:
    is_indexed = any(node.key in INDEX_LETTERS for node in walk(clause.nodes))
    return bool(clause.signs) and {sign.text for sign in clause.signs} <= _ORDER and not is_indexed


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
        return Reader(reader.notation).term(end) not in (N, D) or first != "1"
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


def yields_to(known: Meaning, kind: Sort) -> bool:
    """Whether the document may take the symbol for something of this other kind."""
    if known.value is None or known.value.sort == kind:
        return False
    return known.origin in ("guess", "document") or (known.origin == "usual" and known.value.label in _SPARE)


def _listed(reader: Reader, nodes: Nodes) -> list[Node]:
    """The symbols of `u, v`, unless they are coordinates."""
    symbols = [replace(symbol, sup=()) if key(symbol.sup) == "2" else symbol for symbol in listed(nodes)]
    return [] if any(scripts.is_index(reader, part) for symbol in symbols for part in symbol.sub) else symbols


def _in_words(reader: Reader, symbol: Node, formula: Formula) -> Sort | None:
    plain = reader.notation.exactly(replace(symbol.bare, marks=symbol.marks & {"bold"}))
    if plain and plain.value and plain.value.sort is PARAMETER and prose.is_universal(formula):
        return PARAMETER
    return NUMBER if re.search(r"\b(for some|constants?|scalars?|numbers?)\s*$", formula.before) else None


def _declared(reader: Reader, clause: Clause, formula: Formula) -> tuple[list[Node], Sort | None]:
    signs, last = [sign.text for sign in clause.signs], clause.terms[-1]
    symbols = _listed(reader, clause.terms[0])
    if symbols and not signs and formula.inline:
        return symbols, _in_words(reader, symbols[0], formula)
    if signs == [r"\in"]:
        is_interval = len(last) == 1 and last[0].text[0] in "([" and any(len(split(a, ",")) == 2 for a in last[0].args)
        if last and (match := reader.notation.find(last)) and match.meaning.member:
            return symbols, PARAMETER
        whole = (replace(last[0], sub=()),) if last and key(last[1:2]) in ("", r"\setminus") else last
        return symbols, membership.space(reader, whole) or (NUMBER if is_interval else None)
    if signs == [r"\subseteq"]:
        with suppress(Unread):
            return symbols, COLUMNS if reader.term(last) is loops.ALL_COLUMNS else None
    if signs in (["="], [":="]) and last:
        return _parameters(reader, clause, formula), NUMBER
    return (_bounded(reader, clause, formula), NUMBER) if signs and set(signs) <= _ORDER else ([], None)


def _bounded(reader: Reader, clause: Clause, formula: Formula) -> list[Node]:
    """New symbols that a hypothesis shows to be numbers, or that are given a range in passing."""
    is_stated = clause.lead == "condition" or prose.introduces(formula) or prose.cue(formula).role is Role.HYPOTHESIS
    is_range = formula.inline and all(listed(term) or key(term) in ("0", "1") for term in clause.terms)
    if not (is_stated or (is_range and any(key(term) in ("0", "1") for term in clause.terms))):
        return []
    for term, other in permutations(clause.terms[:4], 2):
        if (symbols := _listed(reader, term)) and is_unknown(reader, symbols[0]):
            with suppress(Unread):
                if Reader(reader.notation).number(other):
                    return symbols
    return _numbers(reader, clause.nodes)


def _parameters(reader: Reader, clause: Clause, formula: Formula) -> list[Node]:
    """New symbols in a choice of the penalty, or in an event that is given a name."""
    left, right = clause.terms
    if len(right) == 1 and right[0].text == r"\{" and right[0].args and not loops.builder(right[0])[1]:
        return _numbers(reader, right[0].args[0])
    known = reader.notation.exactly(left[0]) if len(left) == 1 else None
    is_choice = known and known.value is LAM and len(right) > 1 and prose.cue(formula).role is Role.HYPOTHESIS
    return _numbers(reader, clause.nodes) if is_choice else []


def _numbers(reader: Reader, nodes: Nodes) -> list[Node]:
    typings = list(_typings(reader, nodes, (NUMBER,)))
    return list(typings[0][0]) if typings and not typings[0][1].ops & {*OVER_NOISE} else []


def _letter(reader: Reader, nodes: Nodes, why: Unknown) -> Node | None:
    """The unknown symbol, if it is a plain letter that is neither a function nor a coordinate."""
    pairs = (pair for run in runs(nodes) for pair in zip(run, (*run[1:], None), strict=False))
    symbol, after = next(((a, b) for a, b in pairs if span([a]) == why.span), (None, None))
    if not symbol or symbol.marks - {"bold"} or symbol.base in operators.NAMES or (after and after.text in "(["):
        return None
    plain = _listed(reader, (replace(symbol, sup=()) if key(symbol.sup) in TRANSPOSES else symbol,))
    return plain[0] if plain and (len(symbol.text) == 1 or symbol.text[1:] in GREEK) else None


def _typings(
    reader: Reader, nodes: Nodes, allowed: Sequence[Sort], given: Mapping[Node, Sort] = MappingProxyType({})
) -> Iterator[tuple[Mapping[Node, Sort], Expr]]:
    """Each way to give kinds to the few unknown letters of a statement that makes it well typed, with the reading."""
    bound = {symbol.key: name(f"{symbol.key}'", kind) for symbol, kind in given.items()}
    try:
        yield given, Reader(reader.notation, bound=bound).statement(nodes)
    except Unknown as why:
        if len(given) < MAX_UNKNOWN and (symbol := _letter(reader, nodes, why)) and symbol.key not in bound:
            for kind in allowed:
                yield from _typings(reader, nodes, allowed, {**given, symbol: kind})
    except Unread:
        pass


def _generic(glossary: Glossary, formula: Formula, clause: Clause) -> None:
    """A relation between terms in new letters alone, such as `2ab \\le a^2 + b^2`, is about any values of them."""
    reader = glossary.reader(formula)
    if len(clause.signs) != 1 or not all(len(term) > 1 for term in clause.terms):
        return
    if any(reader.notation.find((node,)) for node in walk(clause.nodes) if node.is_symbol and node.text != "T"):
        return
    typings = list(_typings(reader, clause.nodes, (NUMBER, PARAMETER)))
    is_plain = not re.search("matri|random|function|complex", formula.sentence.text.lower())
    if len(typings) != 1 or not is_plain or any(symbol.text.lstrip("\\")[0].isupper() for symbol in typings[0][0]):
        return
    if not any(node.op == "/" and node.args[1].names for node in typings[0][1].walk()):
        for symbol, kind in typings[0][0].items():
            known = Meaning((symbol,), glossary.variable(symbol, kind), latex_of([symbol]), "document")
            glossary.add(formula.sentence, known)


def _slope(glossary: Glossary, formula: Formula, clause: Clause) -> None:
    """An unknown vector that the penalty multiplies, beside the design and the estimate, is the subgradient."""
    reader, nodes = glossary.reader(formula), clause.nodes
    for weight, symbol in pairwise(nodes if [sign.text for sign in clause.signs] == ["="] else ()):
        known = reader.notation.exactly(weight)
        letter = replace(symbol, sub=())
        if known and known.value is LAM and is_new(reader, (letter,)) and letter.base not in operators.NAMES:
            guess = Meaning((letter,), subgradient(glossary.setting(formula)), latex_of([letter]), "guess")
            trial = Reader(reader.notation.adding(guess))
            with suppress(Unread):
                trial.statement(nodes)
                used = [each.value.names for each in trial.trace.meanings if each.value and each is not guess]
                if {"X", "theta_hat"} <= frozenset().union(*used):
                    glossary.add(chapter(formula), guess)


def _describe(glossary: Glossary, formula: Formula, clause: Clause) -> None:
    sentence = formula.sentence
    for symbol in listed(clause.terms[0]) if (words := description(formula)) else ():
        known = glossary.reader(formula).notation.exactly(symbol)
        if known and known.value and known.value.op == "name" and known.value.label not in WORDS:
            is_passing = sentence.scope.kind == "section" and not prose.cue(formula).lasting
            glossary.described[sentence.paragraph if is_passing else sentence.scope, known.value.label] = words
        elif (known and known.value is J) or (symbol.key in INDEX_LETTERS and not known):
            glossary.described[sentence.scope if sentence.scope.kind == "theorem" else sentence.paragraph, "j"] = words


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
        _describe(glossary, formula, clause)
        _slope(glossary, formula, clause)
        _generic(glossary, formula, clause)
        if [sign.text for sign in clause.signs] == [r"\sim"] and all(clause.terms):
            noise = reader.notation.exactly(replace(clause.terms[0][0], sub=()))
            if noise and noise.value is EPS:
                glossary.gaussian = clause.terms[1][0].text == "N"


def _place(
    glossary: Glossary, reader: Reader, formula: Formula, symbol: Node, kind: Sort, universal: bool
) -> tuple[Place] | None:
    """Where the declaration holds, if it changes what the symbol means."""
    known = reader.notation.exactly(symbol)
    if is_unknown(reader, symbol) or (known and kind != NUMBER and yields_to(known, kind)):
        is_plain = known is None and symbol.text.islower() and symbol.key not in INDEX_LETTERS
        return (None if is_plain else chapter(formula),)
    is_borrowed = (
        known and known.value and known.origin in ("guess", "document") and known.value.sort == kind == PARAMETER
    )
    return (
        (formula.sentence,)
        if universal and is_borrowed and known and known.value and known.value.label not in glossary.kinds
        else None
    )
