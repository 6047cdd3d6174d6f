"""Lints documents: every link is read, decided, traced to the slip that it follows from, and repaired."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from claims.kernel.errors import BadInput
from claims.kernel.terms import Expr, name
from claims.lint import records
from claims.lint.cache import Cache
from claims.lint.mend import mended, spellings
from claims.lint.question import Question, questions
from claims.lint.status import Result, result
from claims.lint.tasks import Answer, Consequence, Mending, Verdict
from claims.syntax.statement import Statement
from claims.tex.document import Scope, read_document
from claims.tex.glossary import chapter
from claims.tex.links import Reading, read_links
from claims.tex.table import read_table

PREMISES = 3  # earlier links that are tried as the cause of a false one


@dataclass(frozen=True)
class Linted:
    readings: tuple[Reading, ...]
    results: tuple[Result, ...]

    @property
    def links(self) -> tuple[records.Link, ...]:
        return tuple(each.link for each in self.results)


def reading_of(path: Path, config: Path | None = None) -> Reading:
    table = read_table(path, config)
    return read_links(read_document(path, table.preambles), table)


def read(paths: Sequence[Path], config: Path | None = None) -> list[Question]:
    """The links in the order that `lint` gives them, with no work done on any."""
    return [each for path in paths for each in questions(reading_of(path, config))]


def lint(paths: Sequence[Path], config: Path | None = None) -> Linted:
    readings = tuple(reading_of(path, config) for path in paths)
    return Linted(readings, tuple(each for reading in readings for each in _results(reading)))


def _results(reading: Reading) -> list[Result]:
    cache, asked = Cache(reading.document.source.path), list(questions(reading))
    answers = iter(cache.answers([Verdict(each.problems) for each in asked if each.problems]))
    results = [result(each, next(answers).outcome if each.problems else None, reading.is_draft) for each in asked]
    broken = [k for k, each in enumerate(results) if each.is_broken]
    causes = _causes(cache, results, broken)
    names = spellings(reading.links) if broken else {}
    # A slip that was carried down the page is mended in the same way wherever it shows.
    for group in ([k for k in broken if k not in causes], list(causes)):
        chains = {k: _chain(results, k) for k in group if results[k].deserves_repair}
        tasks = [_mending(results, k, chain, _edits(results, causes, k)) for k, chain in chains.items()]
        for (k, chain), answer in zip(chains.items(), cache.answers(tasks), strict=True):
            results[k] = _repaired(results[k], [results[other] for other in chain], answer, names)
    cache.save()
    for k in broken:
        cause = k - 1 if _is_same_slip(results[k - 1], results[k]) else causes.get(k)
        results[k] = results[k] if cause is None else results[k].following(results[cause])
    return results


def _causes(cache: Cache, results: Sequence[Result], broken: Sequence[int]) -> dict[int, int]:
    """For each false link that holds given an earlier false one, that one."""
    premises = {k: _premises(results, k, broken[max(at - PREMISES, 0) : at]) for at, k in enumerate(broken)}
    asked = [k for k in broken if premises[k]]
    answers = cache.answers([Consequence(tuple(premises[k])) for k in asked])
    return {k: premises[k][found.outcome.statement] for k, found in zip(asked, answers, strict=True) if found.outcome}


def _edits(results: Sequence[Result], causes: dict[int, int], k: int) -> tuple[str, ...]:
    """Those that mend the slip which the link follows from."""
    first = k
    while first in causes:
        first = causes[first]
    repair = results[first].repair
    return repair.edits if repair and first != k else ()


def _premises(results: Sequence[Result], k: int, earlier: Sequence[int]) -> dict[Statement, int]:
    """The link with each false link before it in its section assumed, at the truth for a vector that it lacks."""
    statement, section = results[k].statement, chapter(results[k].question.link.formula)
    found: dict[Statement, int] = {}
    for other in reversed(earlier):
        premise = results[other].statement
        if (
            section in results[other].question.link.formula.scopes
            and premise.scales == statement.scales
            and not statement.probabilistic
        ):
            foreign = (name(*vector) for vector in premise.free_vectors if vector[0] not in statement.names)
            assumed = premise.conclusion.replace(
                {vector: name("theta_star", "d") for vector in foreign if vector.kind == "d"}
            )
            with suppress(BadInput):  # it may be in other names, or about a probability
                narrowed = replace(statement, assume=(*statement.assume, statement.write(assumed)))
                found |= {narrowed: other} if narrowed.parts else {}
    return found


def _chain(results: Sequence[Result], k: int) -> list[int]:
    """The links around this one that share a side with the next, and can be said in its setting."""
    this = results[k]
    statement = this.statement

    def fits(other: int) -> bool:
        link = results[other].question.link if 0 <= other < len(results) else None
        with suppress(BadInput):
            if link and link.clause is this.question.link.clause and link.reading is not None:
                return statement.concluding(link.reading).conclusion is link.reading
        return False

    first = last = k
    while statement.conclusion is this.question.link.reading and fits(first - 1):
        first -= 1
    while statement.conclusion is this.question.link.reading and fits(last + 1):
        last += 1
    return list(range(first, last + 1))


def _mending(results: Sequence[Result], k: int, chain: Sequence[int], edits: tuple[str, ...]) -> Mending:
    outcome, link = results[k].outcome, results[k].question.link
    assert outcome is not None and link.reading is not None
    statement = outcome.statement
    readings = {other: results[other].question.link.reading for other in chain}
    before = tuple(statement.concluding(reading) for other, reading in readings.items() if reading and other < k)
    after = tuple(statement.concluding(reading) for other, reading in readings.items() if reading and other > k)
    part = statement.write(link.reading) if link.chance else None
    return Mending(outcome, before, after, _theorem(results[:k], link.formula.sentence.scope.proves), part, edits)


def _theorem(earlier: Sequence[Result], scope: Scope | None) -> Statement | None:
    """The last true claim of that theorem."""
    for each in reversed(earlier if scope else ()):
        is_claim = each.link.status in ("proved", "conditional") and not each.link.role
        if each.question.link.formula.sentence.scope is scope and each.outcome and is_claim:
            return each.outcome.statement
    return None


def _repaired(this: Result, chain: Sequence[Result], answer: Answer, names: dict[Expr, str]) -> Result:
    if answer.repair is None or not this.accepts(answer.repair):
        return this
    link, statement = this.question.link, answer.repair.statement
    lines = [statement.read(line) for line in answer.lines]
    if link.chance:
        lines = [_event(lines[0])]
    if (written := mended([each.question.link for each in chain], lines, link, names)) is None:
        return this
    return this.repaired(answer.repair, *written)


def _event(likely: Expr) -> Expr:
    """The link itself, out of the statement that it holds with some probability."""
    event = next(node for node in likely.walk() if node.op == "prob").args[0]
    while event.op == "or":
        event = event.args[-1]
    return event


def _is_same_slip(before: Result, this: Result) -> bool:
    """One wrong line of a chain breaks the link to it and the link from it."""
    is_next = (
        before.question.link.clause is this.question.link.clause and before.question.link.at < this.question.link.at
    )
    return is_next and any(one.changes == other.changes for one in before.link.repairs for other in this.link.repairs)
