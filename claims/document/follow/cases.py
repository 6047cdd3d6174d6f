"""The branches of an argument by cases, and the values that a letter is given one after another."""

from collections.abc import Sequence
from itertools import groupby, zip_longest

from claims.core.terms import COMPARISONS, Expr
from claims.document.cues import Cue
from claims.document.symbols.lines import Line
from claims.document.symbols.roles import is_criterion

LONGEST, FURTHEST = 9, 40  # nodes of a condition, and links from one to the next


def _may_open_case(line: Line) -> bool:
    is_short = line.claim is not None and line.claim.op in COMPARISONS and line.claim.nodes <= LONGEST
    is_supposed = line.cue in (Cue.CASE, Cue.SUPPOSE) or (line.formula.inline and line.cue in (None, Cue.REASON))
    return is_short and is_supposed and line.formula.sentence.scope.kind not in ("theorem", "definition")


def _exclude(first: Expr, second: Expr) -> bool:
    signs = {sign if first.args[0] is second.args[0] else -sign for sign in COMPARISONS[second.op]}
    return signs.isdisjoint(COMPARISONS[first.op])


def branches(lines: Sequence[Line]) -> dict[Line, tuple[Line, ...]]:
    """For each link in a branch, the links of the condition that opens it."""
    return _exclusive(lines) | _headed(lines)


def _headed(lines: Sequence[Line]) -> dict[Line, tuple[Line, ...]]:
    """A sentence such as "Case 1: a > 0." opens a branch. It ends at the next one, and the last with its paragraph."""
    sentences = [tuple(group) for _, group in groupby(lines, key=lambda line: line.formula.sentence)]
    places = [k for k, said in enumerate(sentences) if all(map(_is_heading, said))]
    found: dict[Line, tuple[Line, ...]] = {}
    for start, end in zip_longest(places, places[1:]):
        heading = sentences[start][0].formula.sentence
        later = [each for said in sentences[start:end] for each in said]
        is_closed = end is not None and len(later) <= FURTHEST and later[-1].formula.sentence.scope is heading.scope
        for line in (each for each in later if each.formula.sentence.scope is heading.scope):
            if is_closed or line.formula.sentence.paragraph == heading.paragraph:
                found[line] = sentences[start]
    return found


def _is_heading(line: Line) -> bool:
    return line.cue is Cue.CASE and line.formula.inline and _may_open_case(line) and not is_criterion(line.passage)


def _exclusive(lines: Sequence[Line]) -> dict[Line, tuple[Line, ...]]:
    """Conditions that exclude each other open branches, in any language.

    A branch ends where the next one starts. Nothing tells where the last one ends, so it ends with its sentence.
    """
    found: dict[Line, tuple[Line, ...]] = {}
    latest: dict[frozenset[Expr], int] = {}  # where each pair of sides was last compared
    for k, line in enumerate(lines):
        if not (line.claim and _may_open_case(line)):
            continue
        at, latest[frozenset(line.claim.args)] = latest.get(frozenset(line.claim.args), k), k
        earlier, sentence = lines[at], line.formula.sentence
        is_near = k - at <= FURTHEST and earlier.formula.sentence.scope is sentence.scope
        if (
            earlier.claim
            and is_near
            and earlier.formula.sentence is not sentence
            and _exclude(earlier.claim, line.claim)
        ):
            closed = [each for each in lines[at - earlier.at : k] if each.formula.sentence.scope is sentence.scope]
            last = [each for each in lines[k - line.at : k + FURTHEST] if each.formula.sentence is sentence]
            for branch in (closed, last):
                found |= dict.fromkeys(branch, tuple(each for each in branch if each.passage is branch[0].passage))
    return found


def expiries(lines: Sequence[Line]) -> dict[Line, int]:
    """For each link on a letter that was given a value, the place where that letter is given another."""
    found: dict[Line, int] = {}
    chosen: dict[str, int] = {}
    for k, line in enumerate(lines):
        claim, is_chosen = line.claim, line.cue in (Cue.DEFINE, Cue.SUPPOSE) and not line.at
        if claim and is_chosen and claim.op == "==" and claim.args[0].op == "name":
            letter = claim.args[0].label
            first, chosen[letter] = chosen.get(letter, k), k
            if lines[first].claim is not claim and lines[first].formula.sentence is not line.formula.sentence:
                found = {each: k for each in lines[first:k] if each.claim and letter in each.claim.names} | found
    return found
