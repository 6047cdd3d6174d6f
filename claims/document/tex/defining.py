"""The symbols that a document defines: terms, functions, events, cones and estimators."""

import re
from contextlib import suppress
from dataclasses import replace

from claims.core.model import PARAMETER, RESPONSE, THETA_HAT, WORDS, J
from claims.core.sorts import NUMBER
from claims.core.terms import Expr, call, logic
from claims.document.tex import loops, optimum
from claims.document.tex.clauses import Clause
from claims.document.tex.declarations import is_declaration, is_new, is_unknown, yields_to
from claims.document.tex.document import Formula
from claims.document.tex.draft import GREEK, latex_of
from claims.document.tex.estimators import estimator
from claims.document.tex.functions import define_function, defined_value, is_new_function, reach, takes_letters
from claims.document.tex.glossary import Defined, Glossary, chapter
from claims.document.tex.grammar import Reader
from claims.document.tex.nodes import Node, Nodes, key, script_key, split, walk
from claims.document.tex.notation import Meaning, meaning
from claims.document.tex.objective import problem, subgradient
from claims.document.tex.parts import gathered
from claims.document.tex.prose import Cue, Role
from claims.document.tex.ranges import LOWER
from claims.document.tex.unread import Unread, span
from claims.syntax.kinds import KindError
from claims.syntax.statement import Statement

_READ = Statement("0 == 0").read
_WORDS = {  # terms that the vocabulary has a name for
    _READ(spelling, None): _READ(word, None)
    for word, spellings in {
        "s": ("len(S)", "norm0(theta_star)"),
        "S": ("supp(theta_star)",),
        "Sc": ("~supp(theta_star)",),
        "Delta": ("theta_hat - theta_star",),
    }.items()
    for spelling in spellings
}


def define(glossary: Glossary, formula: Formula, clause: Clause, cue: Cue) -> Defined | None:
    """Take note of what the clause defines, if it defines anything."""
    if any(re.match(r"\W*(if|when)", each.words) for each in clause.conditions):
        return None  # it is one case of several
    if stated := problem(clause):
        if stated.function and is_new_function(glossary.reader(formula), stated.function[0], stated.function[1]):
            define_function(glossary, formula, stated.function, stated.objective, "document")
        return estimator(glossary, formula, stated)
    if not clause.signs or clause.lead in ("chance", "some") or is_declaration(clause):
        return None
    reader = glossary.reader(formula)
    at, is_reversed = _defining_sign(reader, clause, cue)
    sign, (left, right) = clause.signs[at].text, clause.terms[at : at + 2][:: -1 if is_reversed else 1]
    is_slope = sign == r"\in" and bool(right) and right[0].text == r"\partial"
    if not (sign in ("=", ":=", "=:") or is_slope) or not left or not left[0].is_symbol:
        return None
    if len(left) == 2 and is_new_function(reader, left[0], left[1], ":" in sign or cue.lasting):
        function = define_function(glossary, formula, left, right, _origin(formula, cue, marked=":" in sign))
        return function and replace(function, at=at)
    return _define_symbol(glossary, formula, clause, cue, at, is_reversed) if len(left) == 1 else None


def _define_symbol(
    glossary: Glossary, formula: Formula, clause: Clause, cue: Cue, at: int, is_reversed: bool
) -> Defined | None:
    reader, sign = glossary.reader(formula), clause.signs[at].text
    left, right = clause.terms[at : at + 2][:: -1 if is_reversed else 1]
    symbol, known = left[0], reader.notation.exactly(left[0])
    is_open = _is_open(glossary, reader, symbol, cue, marked=":" in sign or is_reversed)
    is_free = bool(known and known.value and (known.value.label, NUMBER) in glossary.setting(formula).declared)
    if (
        (is_open or is_free)
        and not _reads(glossary, reader, right)
        and (bound := _define_bound(glossary, formula, symbol, right))
    ):
        return replace(bound, at=at)
    if not is_open and (known is None or known.origin == "table"):
        return None
    try:
        goes_on = not is_reversed and [each.text for each in clause.signs[at + 1 : at + 2]] in (["="], [":="])
        if goes_on and not _reads(glossary, reader, right):
            right = clause.terms[at + 2]  # as in S = supp(b) = {j : ...}, where the middle term is the author's own
        value, member = (
            (_named_subgradient(glossary, formula, right), None)
            if sign == r"\in"
            else defined_value(glossary, reader, right)
        )
    except Unread as why:
        if is_open and known and not any(node.text in (r"\dots", r"\inf", r"\min") for node in walk(right)):
            glossary.add(formula.sentence.scope, Meaning(left, None, latex_of(left), "document"))
            known = None
        return Defined(at, unread=why, role=Role.HYPOTHESIS if known else Role.DEFINITION) if is_open else None
    if formula.inline and not value.names and not (":" in sign or cue.lasting):
        return None  # a value that is only looked at, as in "at x = 0"
    if known and known.value and known.value.sort == value.sort == NUMBER and _is_built_on(reader, known):
        return Defined(at, logic("==", known.value, value), role=Role.HYPOTHESIS)
    other_kind = bool(known and yields_to(known, value.sort))
    if (
        not (is_open or other_kind)
        or value is loops.ALL_COLUMNS
        or (other_kind and value in _WORDS and symbol.key in "sS")
    ):
        return None  # the last two are more likely slips, for a subset and for the other letter
    for_good = value in _WORDS or value.sort not in (NUMBER, PARAMETER, RESPONSE)
    origin = _origin(formula, cue, marked=":" in sign or for_good)
    defined = replace(meaning(left, _WORDS.get(value, value), latex_of(left), origin), member=member)
    is_generic = member is None and glossary.free_vector.label in value.names
    glossary.add(formula.sentence.scope if is_generic else reach(formula, for_good), defined)
    if defined.index and value.is_number and is_unknown(reader, defined.nodes[0]):
        with suppress(KindError):  # its coordinates make a vector
            whole = Meaning(defined.nodes, gathered(value, J), latex_of(defined.nodes), origin)
            glossary.add(reach(formula, for_good), whole)
    if value.is_statement:
        return Defined(at, value, role=Role.DEFINITION if member else Role.HYPOTHESIS)
    label = glossary.abbreviations.get(value) or glossary.label(symbol)
    if value.nodes > 3 and value not in _WORDS and "j" not in value.names:
        glossary.abbreviations[value] = label
    return Defined(at, value, label=label)


def define_labels(glossary: Glossary, formula: Formula, clause: Clause) -> None:
    """A new symbol under a brace names what the brace holds."""
    for label, held in (node.labelled for node in walk(clause.nodes) if node.labelled):
        reader = glossary.reader(formula)
        with suppress(Unread):
            known = reader.notation.exactly(label[0]) if len(label) == 1 else None
            is_spare = is_new(reader, label) or (known in glossary.entries and known and known.origin == "guess")
            if is_spare and (len(label[0].text) == 1 or label[0].text[1:].lower() in GREEK):
                value = reader.term(held)
                glossary.add(formula.sentence.scope, meaning(label, value, latex_of(label), "guess"))


def _defining_sign(reader: Reader, clause: Clause, cue: Cue) -> tuple[int, bool]:
    """Which sign of the chain may make a definition, and whether the new symbol stands after it."""
    signs, terms = [sign.text for sign in clause.signs], clause.terms
    if signs[-1] == "=:":
        return len(signs) - 1, True
    if _is_named(reader, terms[0]):
        return 0, False
    is_meant = signs[-1] == ":=" or ({*signs} == {"="} and (cue.role is Role.HYPOTHESIS or _is_particular(terms[-1])))
    if is_meant and _is_named(reader, terms[-1]):
        return len(signs) - 1, True
    inner = (at for at, sign in enumerate(signs) if sign == ":=" or (sign == "=" and _is_named(reader, terms[at])))
    return next(inner, 0), False


def _origin(formula: Formula, cue: Cue, marked: bool) -> str:
    """An equation in passing may be one case of several, and not a definition."""
    return "document" if marked or not formula.inline or cue.role is Role.HYPOTHESIS else "guess"


def _is_named(reader: Reader, nodes: Nodes) -> bool:
    return is_new(reader, nodes) or (
        len(nodes) == 2
        and nodes[0].is_symbol
        and is_new_function(reader, nodes[0], nodes[1])
        and takes_letters(reader, nodes[1])
    )


def _is_built_on(reader: Reader, known: Meaning) -> bool:
    """Whether it is a free name that another definition holds, which a new meaning for the symbol would not reach."""
    label = known.value.label if known.value and known.value.op == "name" and known.origin == "document" else None
    others = (each.value for each in reader.notation if each is not known and each.value and each.value.args)
    return label not in WORDS and any(label in value.names for value in others)


def _is_particular(nodes: Nodes) -> bool:
    """A plain letter may be one that only words define, or a constant that changes from line to line."""
    return len(nodes) == 1 and key(nodes[0].sup) == "*"


def _define_bound(glossary: Glossary, formula: Formula, symbol: Node, right: Nodes) -> Defined | None:
    """A constant that is defined by an extreme over vectors is read as a bound, which is all that proofs use."""
    reader = glossary.reader(formula)
    stated = optimum.extreme(reader, right[0], right[1:]) if right else None
    is_alone = len(split(right, "+", "-")) == 1
    if not (stated and is_alone and optimum.kind_of(reader, stated.variable, stated.space) == PARAMETER):
        return None
    known = reader.notation.exactly(symbol)
    inner = reader.binding(stated.variable, glossary.variable(stated.variable, PARAMETER))
    with suppress(Unread):
        body, conditions = inner.number(stated.body), tuple(map(inner.statement, stated.conditions))
        value = known.value if known and known.origin == "table" else None
        if value is None:
            value = glossary.variable(symbol, NUMBER)
            glossary.add(chapter(formula), Meaning((symbol,), value, latex_of([symbol]), "document"))
        reading = logic("<=" if right[0].base in LOWER else ">=", value, body)
        return Defined(0, reading, role=Role.HYPOTHESIS, conditions=conditions)
    return None


def _is_open(glossary: Glossary, reader: Reader, symbol: Node, cue: Cue, marked: bool) -> bool:
    """Whether an equation for the symbol defines it, rather than says something of what it already means."""
    if is_unknown(reader, symbol):
        estimate = reader.notation.exactly(symbol.bare)
        is_labelled = len(script_key(symbol.sup)) > 2
        return cue.role is Role.HYPOTHESIS or is_labelled or not (estimate and estimate.value is THETA_HAT)
    known = reader.notation.exactly(symbol)
    if known is None or known.origin not in ("guess", "document") or known.index:
        return False
    if known.value is glossary.free_vector or (known.value and known.value.label in glossary.estimators):
        return False
    is_stated = cue.role is Role.HYPOTHESIS and cue.lasting
    return marked or is_stated or (known.origin == "guess" and cue.role is not Role.CLAIM)


def _reads(glossary: Glossary, reader: Reader, nodes: Nodes) -> bool:
    with suppress(Unread):
        return bool(defined_value(glossary, reader, nodes))
    return False


def _named_subgradient(glossary: Glossary, formula: Formula, nodes: Nodes) -> Expr:
    """A named subgradient of the l1 norm at the estimate is the one of the optimality condition."""
    if glossary.reader(formula).term(nodes[1:]) is not call("norm1", THETA_HAT):
        raise Unread("this subdifferential is outside the vocabulary", span(nodes))
    return subgradient(glossary.setting(formula))
