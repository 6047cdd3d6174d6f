"""What limits a link: its conditions, its probability, and whatever else makes a counterexample doubtful."""

from __future__ import annotations

import re
from collections.abc import Set
from contextlib import suppress
from typing import TYPE_CHECKING

from claims.core.model import PARAMETER, WORDS
from claims.core.sorts import NUMBER, STATEMENT
from claims.core.terms import OVER_NOISE, Expr, logic, numeral
from claims.document.tex import prose
from claims.document.tex.clauses import Clause
from claims.document.tex.declarations import is_declaration
from claims.document.tex.glossary import Glossary, reaching
from claims.document.tex.grammar import Reader
from claims.document.tex.nodes import walk
from claims.document.tex.prose import Role
from claims.document.tex.tree import built
from claims.document.tex.unread import Unread, span

if TYPE_CHECKING:
    from claims.document.tex.links import Link

_PI = ((">", "3.14159"), ("<", "3.1416"))


def qualify(link: Link, reading: Expr, reader: Reader, conditions: list[Clause]) -> None:
    link.doubts += tuple(dict.fromkeys(reader.trace.doubts))
    if link.is_uniform and link.cue.role is not Role.CLAIM:
        link.doubts += ("it is about every vector, and is read for one",)
    if link.sign.words:
        link.doubts += ("it may rest on the relation that is written on its sign",)
    if prose.is_qualified(link.formula):
        link.doubts += ("the words after it restrict it",)
    chance = prose.chance(link.formula) if link.cue.role is not Role.HYPOTHESIS else None
    exempt = prose.is_about_last_line(link.formula) and link.at < len(link.clause.signs) - 1
    nodes = None if chance is None or exempt else built(chance)
    for condition in conditions:
        if condition.lead == "chance":
            nodes = condition.terms[-1]
        else:
            _restrict(link, reader, condition)
    if nodes is not None and reading.names & link.setting.noisy and not reading.ops & {"prob", "expectation"}:
        with suppress(Unread):
            if not _is_simultaneous(link, reading):
                link.chance = reader.number(nodes[1:] if nodes and nodes[0].text in (r"\ge", ">") else nodes)
        link.doubts += () if link.chance else ("it is said to hold only with some probability",)


def _is_simultaneous(link: Link, reading: Expr) -> bool:
    """Whether one event is to serve for every vector or column, and that says more than a probability for each."""
    formula, conditions = link.formula, link.clause.conditions
    words = re.split("probabilit", formula.before.lower())[-1] + formula.after[:40]
    is_said = re.search(r"\bfor (all|any|each|every)\b|simultaneous|uniformly", words)
    is_marked = any(each.lead == "condition" and re.search("^$|all|any|each|every", each.words) for each in conditions)
    own = {
        node.label
        for node in reading.walk()
        if node.op == "name" and node.sort is PARAMETER and node.label not in WORDS
    }
    free = (own - link.setting.minimisers) | {"j"}
    is_entangled = any(_is_entangled(reading, label, (link.setting.noisy | own) - {label}) for label in free)
    return is_entangled and bool(link.is_uniform or is_said or is_marked)


def _is_entangled(expr: Expr, label: str, noisy: Set[str]) -> bool:
    """Whether a term holds both the name and the noise. If none does, its worst value is the same for all noise."""
    if label not in expr.names or not expr.names & noisy:
        return False
    moving = [arg for arg in expr.args if label in arg.names or arg.names & noisy]
    is_sum = expr.op in ("+", "-", "neg", "<=", ">=") or (expr.op == "*" and len(moving) == 1)
    is_sum = is_sum or (expr.op == "/" and moving == [expr.args[0]])
    return expr.sort not in (NUMBER, STATEMENT) or not is_sum or any(_is_entangled(arg, label, noisy) for arg in moving)


def review(link: Link, glossary: Glossary) -> None:
    """Only the noise is random. Arithmetic is exact, and a document's decimals and its pi are not."""
    if link.reading is None:
        return
    random, pi = link.setting.noisy | glossary.estimators.keys(), glossary.pi
    if any(node.op in OVER_NOISE and not node.names & random for node in link.reading.walk()):
        link.reading, link.unread = None, Unread("it is about something random that is not the noise")
    elif pi.label in link.reading.names:
        link.conditions += tuple(logic(sign, pi, numeral(end)) for sign, end in _PI)
        link.doubts += ("pi is read as any number between 3.14159 and 3.1416",)
    places = {*reaching(link.formula), link.formula.sentence.paragraph}
    for (place, label), word in glossary.described.items():
        if place in places and link.reading is not None and label in link.reading.names:
            link.doubts += (f'{label} is read as arbitrary, and the text calls it "{word}"',)
    if link.sign.text == "=" and any(node.is_number and "." in node.text for node in walk(link.nodes)):
        link.doubts += ("its decimals may be rounded",)


def _restrict(link: Link, reader: Reader, condition: Clause) -> None:
    """Make a hypothesis of a condition such as `j \\in S` or `t > 0`."""
    if condition.lead == "some":
        said = f'it is qualified by the words "{condition.words}"'
        link.doubts += (said if condition.words else "it is said to hold only for some values",)
    elif not condition.signs:
        with suppress(Unread):  # an event, by its name
            link.conditions += (reader.statement(condition.nodes),)
            return
        universal = re.fullmatch(r"(and )?(for )?(all|any|each|every)?", condition.words.lower().strip(" ,."))
        link.doubts += () if universal else (f'it holds under the words "{condition.words}"',)
    elif not is_declaration(condition):
        try:
            link.conditions += (reader.statement(condition.nodes),)
        except Unread:
            link.doubts += (f"its condition {link.quoted(span(condition.nodes))} is not read",)
