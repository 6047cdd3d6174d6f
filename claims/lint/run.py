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
from claims.tex.document import read_document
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
    premises = {k: _premises(results[k], [results[other] for other in broken[:at]]) for at, k in enumerate(broken)}
    chains = {k: _chain(results, k) for k in broken}
    tasks = [Consequence(tuple(premises[k])) for k in broken], [_mending(results, k, chains[k]) for k in broken]
    found = cache.answers([*tasks[0], *tasks[1]])
    cache.save()
    names = spellings(reading.links) if broken else {}
    for k, consequence, repair in zip(broken, found, found[len(broken) :], strict=False):
        results[k] = _repaired(results[k], [results[other] for other in chains[k]], repair, names)
        cause = premises[k][consequence.outcome.statement] if consequence.outcome else _same_slip(results, k, chains[k])
        results[k] = results[k].following(cause) if cause else results[k]
    return results


def _premises(this: Result, earlier: Sequence[Result]) -> dict[Statement, Result]:
    """The link with each of the last false links of its section assumed, also at the truth for a free vector."""
    assert this.outcome is not None
    statement, found = this.outcome.statement, {}
    section = chapter(this.question.link.formula)
    for other in [each for each in earlier if section in each.question.link.formula.scopes][: -PREMISES - 1 : -1]:
        assert other.outcome is not None
        premise = other.outcome.statement
        foreign = {
            name(label, kind) for label, kind in premise.free_vectors if kind == "d" and label not in statement.names
        }
        assumed = premise.conclusion.replace(dict.fromkeys(foreign, name("theta_star", "d")))
        with suppress(BadInput):  # it may be in other names, or about a probability
            narrowed = replace(statement, assume=(*statement.assume, statement.write(assumed)))
            if narrowed.parts and premise.scales == statement.scales:
                found[narrowed] = other
    return found


def _chain(results: Sequence[Result], k: int) -> list[int]:
    """The links around this one that share a side with the next, and can be said in its setting."""
    this = results[k]
    assert this.outcome is not None
    statement = this.outcome.statement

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


def _mending(results: Sequence[Result], k: int, chain: Sequence[int]) -> Mending:
    outcome = results[k].outcome
    assert outcome is not None
    statement = outcome.statement
    links = {
        other: statement.concluding(reading) for other in chain if (reading := results[other].question.link.reading)
    }
    proved = results[k].question.link.formula.sentence.scope.proves
    stated = (each for each in reversed(results[:k]) if proved and each.question.link.formula.sentence.scope is proved)
    theorem = next(
        (
            each.outcome.statement
            for each in stated
            if each.outcome and each.link.status in ("proved", "conditional") and not each.link.role
        ),
        None,
    )
    before, after = ([links[other] for other in chain if side * other > side * k] for side in (-1, 1))
    return Mending(outcome, tuple(before), tuple(after), theorem)


def _repaired(this: Result, chain: Sequence[Result], answer: Answer, names: dict[Expr, str]) -> Result:
    if answer.repair is None:
        return this
    link, statement = this.question.link, answer.repair.statement
    lines = [statement.read(line) for line in answer.lines]
    if link.chance is not None and "prob" in lines[0].ops:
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


def _same_slip(results: Sequence[Result], k: int, chain: Sequence[int]) -> Result | None:
    """One wrong line of a chain breaks the link to it and the link from it."""
    before, this = results[k - 1], results[k].link
    if k - 1 in chain and before.is_broken and before.link.repairs and this.repairs:
        return before if before.link.repairs[0].changes == this.repairs[0].changes else None
    return None
