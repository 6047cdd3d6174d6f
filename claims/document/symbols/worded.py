"""What is often said in words of two symbols: a vector's support, its sparsity, its cone, and the size of a set."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from claims.document.cues import Cue, Wording, cues, quantifies
from claims.document.expressions.clauses import Clause
from claims.document.expressions.nodes import Node
from claims.document.expressions.spellings import EQUALS
from claims.document.expressions.syntax import CALL, SYMBOL, Term
from claims.document.symbols.passages import Passage
from claims.document.symbols.roles import add_variable

_PATTERNS = {each: re.compile(f"(?={each.value})") for each in Wording}


def _relation(wording: Wording, a: Term, b: Term, sets: set[str], cones: set[str]) -> Term | None:
    is_count = b.op in (SYMBOL, "number", "*") and b.text not in sets and not b.text.startswith(r"\ell")
    fits = {
        Wording.HAS_SUPPORT: b.op == SYMBOL,
        Wording.IS_SUPPORT: b.op == SYMBOL,
        Wording.LIES_IN: b.op == "vectors" or (b.op in (SYMBOL, CALL) and b.text in cones),
    }.get(wording, is_count)
    sign, left, right = {
        Wording.HAS_SUPPORT: ("=", Term("on", (a, Term("~", (b,)))), Term("number", text="0")),
        Wording.IS_SUPPORT: ("=", a, Term("supp", (b,))),
        Wording.LIES_IN: (r"\in", a, b),
        Wording.HAS_SIZE: ("=", Term("len", (a,)), b),
        Wording.HAS_AT_MOST: (r"\le", Term("len", (a,)), b),
    }.get(wording, (r"\le", Term("norm", (a,), "0"), b))
    is_said = a.op == SYMBOL and fits
    return Term("relation", (left, right), sign, min(a.start, b.start), max(a.end, b.end)) if is_said else None


def _is_symbol(passage: Passage) -> bool:
    """Or its declaration, or the definition of a cone."""
    is_cone = isinstance(last := passage.sides[-1], Term) and last.op == "vectors"
    is_declared = all(sign.text in (r"\in", r"\subseteq") for sign in passage.clause.signs)
    return passage.formula.inline and (is_cone or is_declared)


def _matches(found: Sequence[Passage]) -> Iterator[tuple[Wording, Passage, Passage, str]]:
    """Each with the passages of its two symbols, and the words of the sentence before it."""
    firsts = {(each.formula.sentence, each.formula.offset): each for each in reversed(found) if _is_symbol(each)}
    for sentence, (wording, pattern) in product(dict.fromkeys(sentence for sentence, _ in firsts), _PATTERNS.items()):
        for match in pattern.finditer(sentence.text):
            a, b = (firsts.get((sentence, match.start(group))) for group in "ab")
            if a and b:
                yield wording, a, b, sentence.text[: match.start()]


def with_worded(found: Sequence[Passage]) -> Iterator[Passage]:
    """Each such statement follows the later of its two formulas, as a hypothesis."""
    terms = [term for each in found for term in each.root.walk()]
    sets = {term.args[1].text for term in terms if term.op == "on"} - {""}
    equations = [term.args for term in terms if term.op == "relation" and term.text in EQUALS]
    cones = {head.text for head, body in equations if body.op == "vectors"}
    added: dict[Passage, list[Passage]] = {}
    for wording, a, b, before in _matches(found):
        said, (subject, other) = cues(before), (a.sides[0], b.sides[0])
        if Cue.GOAL in said or Cue.THEN in said[-1:] or not (isinstance(subject, Term) and isinstance(other, Term)):
            continue
        if (relation := _relation(wording, subject, other, sets, cones)) is None:
            continue
        beside = [each for each in found if each.formula.sentence is a.formula.sentence and each is not b]
        is_general = wording in (Wording.SPARSE_IS, Wording.LIES_IN) and quantifies(before)
        if (is_general and add_variable(beside, a, relation)) or wording is Wording.LIES_IN:
            continue
        first, last = sorted((a, b), key=lambda each: each.formula.offset)
        sign = Node(":=", last.clause.sides[0][0].start, last.clause.sides[0][0].start)
        clause = Clause([first.clause.sides[0], last.clause.sides[0]], [sign])
        stated = Passage(last.formula, clause, last.settings, last.tabled, [*relation.args], [relation])
        added.setdefault(last, []).append(replace(stated, cue=Cue.CASE if Cue.CASE in said[-1:] else Cue.SUPPOSE))
    for passage in found:
        yield from (passage, *added.get(passage, ()))
