"""What a false link's repair is asked to respect, and whether the answer may be offered."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from claims.audit.likeness import phrases
from claims.audit.records import Stated
from claims.audit.slips import MAX_EDITS
from claims.core.errors import BadInput
from claims.core.terms import COMPARISONS, Expr
from claims.document.mend import changed_sides, event_of, mended, written_sides
from claims.document.status import Result
from claims.document.tasks import Answer, Mending
from claims.document.tex.document import Scope
from claims.syntax.statement import Statement

NEARBY = 20  # links on each side whose phrases a repair may bring in


def _is_true(result: Result) -> bool:
    return result.link.status in ("proved", "conditional")


def _is_likely(result: Result) -> bool:
    """Whether its statement is that the link holds with some probability."""
    return bool(result.question.link.chance and result.outcome and result.statement.probabilistic)


def _chain(results: Sequence[Result], k: int) -> list[int]:
    """The comparisons of numbers around this one that share a side with the next, and can be said in its setting."""
    statement, clause = results[k].statement, results[k].question.link.clause

    def fits(other: int) -> bool:
        link = results[other].question.link if 0 <= other < len(results) else None
        with suppress(BadInput):
            if link and link.clause is clause and link.reading is not None and link.reading.op in COMPARISONS:
                return statement.concluding(link.reading).conclusion is link.reading
        return False

    first = last = k
    is_plain = statement.conclusion is results[k].question.link.reading and fits(k)
    while is_plain and fits(first - 1):
        first -= 1
    while is_plain and fits(last + 1):
        last += 1
    return list(range(first, last + 1))


def _beyond(results: Sequence[Result], chain: Sequence[int]) -> list[int]:
    """The true links that share a side with an end of the chain."""
    clause = results[chain[0]].question.link.clause
    ends = (other for other in (chain[0] - 1, chain[-1] + 1) if 0 <= other < len(results))
    return [other for other in ends if results[other].question.link.clause is clause and _is_true(results[other])]


def _neighbour(statement: Statement, other: Result) -> Statement:
    """In the setting of the false link, and under whatever else its own proof needs."""
    assert other.question.link.reading is not None
    found = statement.concluding(other.question.link.reading)
    with suppress(BadInput):
        needed = other.statement.assume if _is_true(other) else ()
        if (narrowed := replace(found, assume=tuple(dict.fromkeys((*found.assume, *needed))))).parts:
            return narrowed
    return found


def _familiar(results: Sequence[Result], k: int) -> tuple[str, ...]:
    """A side that a true link shares with the false one may hold the slip, so it does not count."""
    reading = results[k].question.link.reading
    assert reading is not None
    near = (each.question.link.reading for each in results[max(k - NEARBY, 0) : k + NEARBY] if not each.is_broken)
    terms = {side for other in near if other for side in written_sides(other) or [other]} - {*written_sides(reading)}
    return tuple(sorted({phrase for term in terms for phrase in phrases(term)}))


def mending(results: Sequence[Result], k: int, edits: tuple[str, ...]) -> Mending:
    outcome, link, chain = results[k].outcome, results[k].question.link, _chain(results, k)
    assert outcome is not None and link.reading is not None
    statement = outcome.statement
    return Mending(
        outcome,
        before=tuple(_neighbour(statement, results[other]) for other in chain if other < k),
        after=tuple(_neighbour(statement, results[other]) for other in chain if other > k),
        beyond=tuple(results[other].statement for other in _beyond(results, chain)),
        theorem=_theorem(results[:k], link.formula.sentence.scope.proves),
        part=statement.write(link.reading) if _is_likely(results[k]) else None,
        edits=edits,
        familiar=_familiar(results, k),
        most=1 if results[k].is_doubted else MAX_EDITS,
    )


def _theorem(earlier: Sequence[Result], scope: Scope | None) -> Statement | None:
    """The last true claim of that theorem."""
    for each in reversed(earlier if scope else ()):
        is_claim = _is_true(each) and not each.link.role
        if each.question.link.formula.sentence.scope is scope and each.outcome and is_claim:
            return each.outcome.statement
    return None


def _is_harmless(results: Sequence[Result], k: int, lines: Mapping[int, Expr], proved: Sequence[int]) -> bool:
    """Whether each edited side is in a link with a new proof, and each true link with such a side has one too."""
    changes = {other: changed_sides(results[other].question.link, line) for other, line in lines.items()}
    sides = {place: new for changed in changes.values() for place, (_, new) in changed.items()}
    vouched = {place for other in proved for place in changes[other]}
    for other, each in enumerate(results):
        link = each.question.link
        edited = {place: sides[place] for place in (link.at, link.at + 1) if place in sides}
        if link.clause is not results[k].question.link.clause or not edited:
            continue
        if other in proved:
            if edited != {place: new for place, (_, new) in changes[other].items()}:
                return False
        elif _is_true(each):
            return False
    return vouched == sides.keys()


def repaired(results: Sequence[Result], k: int, answer: Answer, names: Mapping[Expr, str]) -> Result:
    this, chain = results[k], _chain(results, k)
    if answer.repair is None or not this.accepts(answer.repair):
        return this
    others = [other for other in (*chain, *_beyond(results, chain)) if other != k]
    stated: dict[int, Stated] = {k: answer.repair, **dict(zip(others, answer.neighbours, strict=True))}
    lines = {other: each.statement.conclusion for other, each in stated.items()}
    lines |= {other: event_of(lines[other]) for other in (k, *_beyond(results, chain)) if _is_likely(results[other])}
    if not _is_harmless(results, k, lines, [other for other, each in stated.items() if each.proof is not None]):
        return this
    links = [results[other].question.link for other in chain]
    written = mended(links, [lines[other] for other in chain], this.question.link, names)
    return this.repaired(answer.repair, *written) if written else this
