"""Lints documents: every link is read, decided, traced to the slip that it follows from, and repaired."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from claims.core.errors import BadInput
from claims.core.model import PARAMETER, THETA_STAR
from claims.core.terms import Expr, name
from claims.document import project
from claims.document.cache import Cache
from claims.document.mend import spellings
from claims.document.question import questions
from claims.document.records import Skipped
from claims.document.repairing import mending, repaired
from claims.document.source.files import printable
from claims.document.status import Result, result
from claims.document.tasks import Consequence, Mending, Verdict
from claims.document.tex.glossary import chapter
from claims.document.tex.links import Reading, read_links
from claims.document.tex.reader import read_document
from claims.document.tex.table import read_table
from claims.syntax.statement import Statement

PREMISES = 3  # earlier links that are tried as the cause of a false one

Premises = dict[int, dict[Statement, int]]  # for each false link: itself under an earlier one, and which that is


@contextmanager
def printable_errors() -> Iterator[None]:
    """A message may quote a file's name, a comment or a table, and a terminal would obey their control characters."""
    try:
        yield
    except BadInput as problem:
        raise BadInput("\n".join(map(printable, str(problem).split("\n")))) from None


def reading_of(path: Path, config: Path | None = None) -> Reading:
    table = read_table(path, config)
    return read_links(read_document(path, table.project(path), table.preambles), table)


def _in_context(path: Path, config: Path | None) -> Path:
    """The document that includes it. A table that is its own, or that counts its lines, keeps it apart."""
    table = read_table(path, config)
    including = [] if any(part.lines for part in table.parts) else project.including(path, config)
    return next((each for each in including if table.path is None or read_table(each, config) == table), path)


@printable_errors()
def readings(paths: Sequence[Path], config: Path | None = None, changed: bool = False) -> tuple[Reading, ...]:
    """Each document once. Of one that only includes some of the paths, just their links are listed."""
    asked: dict[Path, tuple[Path, set[Path]]] = {}
    for path in paths:
        for document in project.affected(path, config) if changed else [_in_context(path, config)]:
            asked.setdefault(document.resolve(), (document, set()))[1].add(path.resolve())
    found = []
    for key, (document, named) in asked.items():
        reading = reading_of(document, config)
        if not (changed or key in named):
            reading = replace(reading, only=frozenset(each for path in named for each in reading.document.files[path]))
        # A commit also holds files that are no notes, and notes that nobody has given a table.
        if not changed or reading.document.gaps or any(link.reading or reading.table.path for link in reading.listed):
            found.append(reading)
    return tuple(found)


def skipped(reading: Reading) -> Iterator[Skipped]:
    """But for what the table or a comment leaves out anyway."""
    for gap in reading.document.gaps:
        settings = reading.table.at(gap.main_line, gap.directives)
        is_asked = settings.covers(gap.main_line) and not settings.skip and reading.asks_for(gap.at.source)
        if is_asked or not gap.loses_text:
            yield Skipped(gap.at.source.name, gap.at.source.line(gap.at.start), printable(gap.reason), gap.loses_text)


def error(left_out: Sequence[Skipped], are_unread: Sequence[bool]) -> str | None:
    if lost := [each.place for each in left_out if each.loses_text]:
        return f"a part of the document was not read, at {', '.join(dict.fromkeys(lost))}"
    if all(are_unread):
        return "no link was read" + (
            "; --all gives each reason" if are_unread else ": no relation was found in mathematics"
        )
    return None


def decided(reading: Reading) -> list[Result]:
    with Cache(reading.document.source.path) as cache:
        results, premises = _judged(cache, reading)
        causes = _mend(cache, results, premises, spellings(reading.links) if premises else {})
        cache.save()
    for k in premises:
        if _is_same_slip(results[k - 1], results[k]):
            results[k] = replace(results[k], link=results[k].link.changed(same_slip=True)).following(results[k - 1])
        elif k in causes:
            results[k] = results[k].following(results[causes[k]])
    return results


def _judged(cache: Cache, reading: Reading) -> tuple[list[Result], Premises]:
    """Each link's verdict. The search for a false link's cause begins as soon as that is in."""
    asked = list(questions(reading))
    cache.start(Verdict(each.problems) for each in asked if each.problems)
    results: list[Result] = []
    premises: Premises = {}
    for k, each in enumerate(asked):
        outcome = cache.answer(Verdict(each.problems)).outcome if each.problems else None
        results.append(result(each, outcome, reading.is_draft))
        if results[k].is_broken:
            premises[k] = _premises(results, k, list(premises)[-PREMISES:])
            cache.start([Consequence(tuple(premises[k]))] if premises[k] else [])
    return results, premises


def _mend(cache: Cache, results: list[Result], premises: Premises, names: dict[Expr, str]) -> dict[int, int]:
    """Puts in the repairs. Gives, for each false link that holds given an earlier false one, that one."""
    causes: dict[int, int] = {}
    tasks: dict[int, Mending] = {}

    def start(k: int) -> None:
        if results[k].deserves_repair:
            tasks[k] = mending(results, k, _edits(results, causes, k))
            cache.start([tasks[k]])

    def finish() -> None:
        while tasks:
            k, task = tasks.popitem()
            results[k] = repaired(results, k, answer := cache.answer(task), names)
            if answer.repair and results[k].accepts(answer.repair) and not results[k].repair and not task.refused:
                tasks[k] = replace(task, refused=(answer.repair.formula,))  # as when it lies inside one symbol

    for k, earlier in premises.items():
        if earlier and (found := cache.answer(Consequence(tuple(earlier))).outcome):
            causes[k] = earlier[found.statement]
        else:
            start(k)
    finish()
    for k in causes:  # a slip that was carried down the page is mended in the same way wherever it shows
        start(k)
    finish()
    return causes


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
            assumed = premise.conclusion.replace({vector: THETA_STAR for vector in foreign if vector.sort is PARAMETER})
            with suppress(BadInput):  # it may be in other names, or about a probability
                narrowed = replace(statement, assume=(*statement.assume, statement.write(assumed)))
                found |= {narrowed: other} if narrowed.parts else {}
    return found


def _is_same_slip(before: Result, this: Result) -> bool:
    """One wrong line of a chain breaks the link to it and the link from it."""
    is_next = (
        before.question.link.clause is this.question.link.clause and before.question.link.at < this.question.link.at
    )
    return is_next and any(one.changes == other.changes for one in before.link.repairs for other in this.link.repairs)
