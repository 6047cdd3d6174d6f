"""A formula's rows and columns as chains of relations, with the conditions and implications between them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import pairwise

from claims.document.tex.nodes import OPAQUE, PROSE, UNCLOSED, Node, Nodes, split
from claims.document.tex.numbering import unnumbered
from claims.document.tex.symbols import STOPS, is_relation

CONSTRAINT = r"subject to|s\.\s?t\b|such that|(under|with) (the )?(constraints?|conditions?)"
SHARP = r"(and |which is )?(with |where )?(equality|strict inequality|tight|sharp|attained)\b"
_LEADS = {
    "sharp": SHARP,
    "chance": r"with (high |a )?prob|w\.\s?(h\.\s?)?p\b",
    "implies": r"(and )?(so|thus|hence|therefore|then|implies|only (if|when)|i\.e|that is|which (gives|implies))\b",
    "iff": r"iff\b|if and only if|(or )?equivalently",
    "and": r"and$|and also|as well as|while|but$",
    "or": r"or\b|otherwise|else|unless",
    "reason": r"by\b|because|since|using|from|due to|as$|via|recall|note",
    "some": r"for (some|many|most|at least|(a )?(suff|large|small)|(an?|one|no|none)\b(?! (fixed|given)))"
    r"|(there )?exists?|as\b|(not|no|never|is (false|wrong|not)|does not|fails|except|excluding|up to|times|plus"
    r"|in (expectation|the limit)|on average|asymptotically|approximately)\b|(?!in )[\w -]+ case\b",
    "condition": r"(and )?(if|for|when(ever)?|where|with|provided|such that|s\.\s?t|subject to|given|on|under|as long"
    r"|assuming|all|whose)\b",
}
_MARKS = {
    r"\implies": "implies",
    r"\iff": "iff",
    r"\impliedby": "condition",
    r"\not\implies?": "or",  # neither side is asserted
    r"\not\iff?": "or",
    r"\forall": "condition",
    r"\exists": "some",
    r"\nexists": "some",
    r"\because": "reason",
}
_LIMITING = ("condition", "some", "chance")
_PAUSES = (",", ";", ".", ":", r"\quad", "&")
_PROBLEMS = (r"\argmin", r"\argmax", r"\minimize", r"\maximize", r"\min", r"\max")
_CONTINUING = ("+", "-", r"\times", r"\cdot", "/", r"\cup", r"\cap")


@dataclass
class Clause:
    """`terms[k]`, `signs[k]` and `terms[k + 1]` make a link."""

    lead: str  # a key of _LEADS, or "" for a plain statement
    row: int
    terms: list[Nodes] = field(default_factory=lambda: [()])
    signs: list[Node] = field(default_factory=list)
    conditions: list[Clause] = field(default_factory=list)
    words: str = ""  # the prose that leads to it
    last_row: int = 0
    is_flush: bool = False  # the alignment mark stands before its left side
    is_closed: bool = False  # a comma or a full stop ends its last row

    @property
    def nodes(self) -> Nodes:
        return (
            *self.terms[0],
            *(n for sign, term in zip(self.signs, self.terms[1:], strict=True) for n in (sign, *term)),
        )

    @property
    def is_constraint(self) -> bool:
        return self.lead == "condition" and bool(re.match(CONSTRAINT, self.words.lower().lstrip(",.;([ ")))

    def extend(self, nodes: Nodes, row: int) -> None:
        self.last_row, self.is_closed = row, False
        for node in nodes:
            if is_relation(node.text):
                self.signs.append(node)
                self.terms.append(())
            else:
                self.terms[-1] += (node,)

    def spoil(self, reason: str, at: Node) -> None:
        self.terms[-1] += (Node(OPAQUE, at.start, at.end, words=reason),)


def chain_of(nodes: Nodes) -> Clause:
    clause = Clause("", 0)
    clause.extend(nodes, 0)
    return clause


def _has_relation(nodes: Nodes) -> bool:
    return any(is_relation(node.text) for node in nodes)


def _is_aligned(separators: list[Node]) -> bool:
    return [node.text for node in separators] == ["&"]


def _lead(node: Node) -> str | None:
    if node.text != PROSE:
        return _MARKS.get(node.text)
    words = node.words.lower().lstrip(",.;([ ")
    return next((lead for lead, start in _LEADS.items() if re.match(start, words)), "remark")


def _pieces(row: Nodes) -> list[tuple[list[Node], Nodes]]:
    """The row's runs of mathematics, each with the separators before it."""
    pieces: list[tuple[list[Node], Nodes]] = [([], ())]
    texts = ["", *(node.text for node in row), ""]
    for before, node, after in zip(texts, row, texts[2:], strict=False):
        if node.text == "&" and before not in ("", "&") and (is_relation(before) or is_relation(after)):
            continue
        separators, run = pieces[-1]
        if node.text not in _PAUSES and _lead(node) is None:
            pieces[-1] = separators, (*run, node)
        elif run:
            pieces.append(([node], ()))
        else:
            separators.append(node)
    joined = pieces[:1]
    for separators, run in pieces[1:]:
        marks, previous = {node.text for node in separators}, joined[-1][1]
        dangling = is_relation(previous[-1].text) or previous[-1].text in (*_CONTINUING, *_PROBLEMS)
        continues = bool(run) and (is_relation(run[0].text) or _goes_on(run))
        spacing = marks <= {"&", r"\quad"} and (dangling or continues or not _has_relation(previous))
        two_columns = len(separators) > 1 and marks == {"&"} and _has_relation(previous) and not dangling
        if (spacing and not two_columns) or (
            marks == {","} and _is_list(previous, run, any(map(_lead, joined[-1][0])))
        ):
            joined[-1] = joined[-1][0], (*previous, *(node for node in separators if node.text == ","), *run)
        else:
            joined.append((separators, run))
    return joined


def _goes_on(run: Nodes) -> bool:
    """Whether it starts with an operator. A minus may start a statement too."""
    return run[0].text in _CONTINUING and not (run[0].text == "-" and _has_relation(run))


def _is_list(before: Nodes, after: Nodes, after_words: bool) -> bool:
    """`u, v \\in R`, `0 < a, b < 1` and `j = 1, \\dots, d` are one clause each."""
    numerals = bool(after) and before[-1].is_number and after[0].is_number and len(after[0].text) == 3
    goes_on = not _has_relation(before) and (not after_words or len(after) < 2 or is_relation(after[1].text))
    between = (
        len(before) == 3 <= len(after)
        and before[0].is_number
        and before[2].is_symbol
        and {before[1].text, after[1].text} <= {"<", r"\le"}
        and not after[0].is_number
    )
    return bool(after) and (goes_on or not _has_relation(after) or numerals or between)


def _is_aside(run: Nodes) -> bool:
    """Whether a clause after a comma restricts the one before it, as `p > 1` and `j \\in S` do."""
    chain = chain_of(run)
    simple = all(len(split(term, ",")) == len(term) // 2 + 1 and not any(n.args for n in term) for term in chain.terms)
    signs = {sign.text for sign in chain.signs}
    return bool(signs & {r"\in", r"\notin"}) or (simple and ("=" not in signs or len(chain.terms[-1]) > 1))


def clauses(nodes: Nodes, one_formula: bool = False) -> list[Clause]:
    """The statements of a formula. With `one_formula`, as in multline, its rows are only line breaks."""
    found: list[Clause] = []
    rows = [tuple(node for node in nodes if node.text != r"\\")] if one_formula else split(nodes, r"\\")
    for number, row in enumerate(rows):
        lead = ""
        for place, (separators, run) in enumerate(_pieces(unnumbered(row))):
            leads = list(filter(None, map(_lead, separators)))
            words = " ".join(node.words for node in separators if node.words)
            lead = _next_lead(leads, found[-1].lead if found and (place or "and" in leads) else "", place, run)
            if (
                not leads
                and lead == "condition"
                and separators
                and separators[0].text == "&"
                and not {n.text for n in run} & {r"\in", ","}
            ):
                lead = ""  # the second column of an alignment
            if found and leads == ["remark"] and separators[0].words.isalpha() and place:
                found[-1].spoil("this word may be part of the formula", separators[0])
            if place and not _has_relation(run) and run and not leads and run[0].text == "(" and len(run) == 1:
                run = run[0].args[0]  # a remark or a condition in brackets
                lead = (_lead(run[0]) if run else None) or ("condition" if _has_relation(run) else "remark")
                run = tuple(node for node in run if _lead(node) is None)
            if not (run and _continued(found, separators, run, number, place, lead)) and (run or leads):
                found.append(Clause(lead, number, words=words, is_flush=not place and _is_aligned(separators)))
                found[-1].extend(run, number)
            elif found and place and not run and separators[0].text in STOPS:
                found[-1].is_closed = True
    for before, clause in pairwise(found):
        if before.is_constraint and clause.lead in ("", "condition") and clause.words in ("", "and"):
            clause.lead, clause.words = before.lead, before.words
    for clause in found:
        _check_brackets(clause)
    return _attached(found)


def _next_lead(leads: list[str], previous: str, place: int, run: Nodes) -> str:
    subordinate = previous in ("condition", "some", "reason", "remark")
    if "sharp" in leads or (previous == "sharp" and place):
        return "sharp"  # it says when the bound is attained, and does not limit it
    if leads == ["or"] and place and not run:
        return "some"  # a closing "otherwise"
    if leads == ["remark"] and _has_relation(run):
        return "" if not place else "condition" if _is_aside(run) else "reason"
    if "chance" in leads or not set(leads) <= {"and"}:
        return "chance" if "chance" in leads else [lead for lead in leads if lead != "and"][-1]
    if subordinate and (leads or not _has_relation(run) or _is_aside(run)):
        return previous
    return "condition" if place and not leads and _has_relation(run) and _is_aside(run) else ""


def _continued(found: list[Clause], separators: list[Node], run: Nodes, row: int, place: int, lead: str) -> bool:
    """Add the run to the chain that it goes on with, if there is one."""
    main = [clause for clause in found if clause.lead in ("", "implies", "iff", "or") and clause.nodes]
    if (
        not main
        or lead in ("chance", "some", "sharp")
        or (lead in ("implies", "iff", "or") and not is_relation(run[0].text))
    ):
        return False
    last, first = main[-1], run[0]
    dangling = not last.terms[-1] or last.terms[-1][-1].text in _CONTINUING
    if is_relation(first.text):
        beside = len(main) > 1 and main[-2].last_row == last.row and main[-2].signs and not last.lead
        if beside or (place and last.last_row == row and last.signs):
            found.append(Clause("", row))
            found[-1].spoil("it is not clear which column this continues", first)
            found[-1].extend(run, row)
            return True
        if not last.terms[-1] and last.signs:  # the sign is repeated after the break
            del last.terms[-1], last.signs[-1]
    elif place or lead:
        if first.text in _CONTINUING and not _has_relation(run):
            last.spoil("prose interrupts the formula", first)
        elif not lead and not _has_relation(run) and not (len(run) == 1 and first.text.endswith("qed")):
            last.spoil("it is not clear whether what follows the gap belongs to the formula", first)
        return False
    elif first.text in _CONTINUING:
        if not _goes_on(run) and last.signs and not dangling:
            if not separators or last.is_closed:
                return False
            is_level = _is_aligned(separators) and last.is_flush and last.row == last.last_row
            if is_level or separators[0].text != "&":
                last.spoil("it is not clear whether the next row goes on with this one", first)
        if dangling and last.terms[-1] and last.terms[-1][-1].text == first.text:
            last.terms[-1] = last.terms[-1][:-1]
    elif not dangling:
        if not _has_relation(run) and separators and separators[0].text == "&":
            last.spoil("the next row starts with no sign", first)
        return False
    last.extend(run, row)
    return True


def _check_brackets(clause: Clause) -> None:
    """After a bracket that is never closed, a relation may belong inside it."""
    unclosed = None
    for at, term in enumerate(clause.terms):
        if unclosed:
            clause.terms[at] = (unclosed, *term)
        unclosed = unclosed or next((node for node in term if node.text == UNCLOSED), None)


def _is_limiting(clause: Clause) -> bool:
    return clause.lead in _LIMITING


def _owners(found: list[Clause], at: int, statements: list[int]) -> list[int]:
    """The statements before a condition in its row, or else the next ones there, or else the last, or all that follow.

    In "A if a, B if b" and in "if a, A; if b, B", each condition is for one statement.
    """
    clause = found[at]
    before, after = [k for k in statements if k < at], [k for k in statements if k > at]
    beside = [k for k in before if found[k].last_row >= clause.row]
    ahead = [k for k in after if found[k].row == clause.row]
    others = [k for k, other in enumerate(found) if _is_limiting(other) and other.row == clause.row and k != at]
    if ahead and (not beside or (others and others[0] < beside[0] and found[others[0]].words == clause.words)):
        rivals = (k for k in others if k > ahead[0] and k < ahead[-1] and found[k].words == clause.words)
        end = next(rivals, len(found))
        return [k for k in ahead if k < end]
    is_shared = _is_limiting(found[at - 1]) and clause.words not in ("", "and")
    closed = max((k for k in others if beside and k < beside[-1] and not is_shared), default=-1)
    return [k for k in beside if k > closed] or before[-1:] or after


def _attached(found: list[Clause]) -> list[Clause]:
    """The statements, each with its conditions."""
    statements = [k for k, each in enumerate(found) if each.nodes and each.lead not in (*_LIMITING, "remark", "sharp")]
    for at, clause in enumerate(found):
        for owner in _owners(found, at, statements) if _is_limiting(clause) else ():
            found[owner].conditions.append(clause)
    return [found[k] for k in statements] or [clause for clause in found if clause.signs]
