"""`--out`: a page of errata in the author's notation, and their evidence for `verify`."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from claims.audit.records import FORMAT, Audit, Finding
from claims.audit.store import dumps, read_audit
from claims.core.errors import BadInput
from claims.document.records import Link, Skipped
from claims.document.report.links import Result
from claims.document.report.output import counterexample, summary
from claims.document.source.files import printable
from claims.report import typeset
from claims.report.files import replace_all
from claims.report.rates import family_sentences
from claims.report.typeset import escape

PAGE, EVIDENCE = "ERRATA.md", "audit.json"
_HEADINGS, _OTHERS = {"refuted": "Refuted", "suspect": "Suspect"}, "Possible typos"
_TITLE = "Errata of "
_MARK = "<!-- Written by lasso-audit lint. Edits are lost at the next run. -->"


class Linted(Protocol):
    """What the page is made of."""

    @property
    def paths(self) -> Sequence[Path]: ...
    @property
    def results(self) -> Sequence[Result]: ...
    @property
    def links(self) -> Sequence[Link]: ...
    @property
    def skipped(self) -> Sequence[Skipped]: ...
    @property
    def error(self) -> str | None: ...
    @property
    def is_clean(self) -> bool: ...


def _title(paths: Sequence[Path]) -> str:
    return printable(_TITLE + ", ".join(path.name for path in paths))


def _origin(folder: Path, paths: Sequence[Path]) -> str:
    """The documents' paths from the folder, which tell them from others of the same names."""
    relative = (Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix() for path in paths)
    return printable(", ".join(sorted({each if each.startswith("../") else f"./{each}" for each in relative})))


def _evidence_line(folder: Path, paths: Sequence[Path]) -> str:
    return f"Source: {escape(_origin(folder, paths))}. `lasso-audit verify {EVIDENCE}` checks the evidence."


def require_writable(folder: Path, paths: Sequence[Path]) -> None:
    """Replace only what lint wrote about the same documents."""
    if any(os.path.exists(parent) and not os.path.isdir(parent) for parent in (folder, *folder.parents)):
        raise BadInput(f"{folder} is not a folder")
    ours = {PAGE: False, EVIDENCE: False}
    with suppress(BadInput, OSError):
        audit = read_audit(folder / EVIDENCE)
        places = tuple(f"{os.path.normpath(path)}:" for path in paths)  # where the source is only a file's name
        is_by_name = audit.source == ", ".join(path.name for path in paths)
        is_placed = is_by_name and any(finding.id.startswith(places) for finding in audit.claims)
        ours[EVIDENCE] = audit.title.startswith(_TITLE) and (audit.source == _origin(folder, paths) or is_placed)
    with suppress(OSError, UnicodeDecodeError):
        text = (folder / PAGE).read_text("utf-8")
        ours[PAGE] = text.startswith(_MARK) and (ours[EVIDENCE] or _evidence_line(folder, paths) in text.splitlines())
    for file, is_ours in ours.items():
        if os.path.lexists(folder / file) and not is_ours:
            raise BadInput(f"{folder / file} is not lint's page on these documents; move it, or choose another --out")


def _code(source: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    return f"{fence}{language}\n{source}\n{fence}"


def _entry(link: Link) -> Iterator[str]:
    yield f"### {escape(link.place)}"
    yield _code(link.source, "latex")
    if link.follows_from:
        yield f"It may come from the slip at line {link.follows_from}."
    if link.reason:
        yield escape(f"{link.reason[0].upper()}{link.reason[1:]}." if link.status != "unread" else link.reason)
    if link.note:
        yield escape(f"It is true, but {link.note}")
    for repair, change in ((each, change) for each in link.repairs for change in each.changes if not link.same_slip):
        yield f"In line {change.line}, this {'is proved' if repair.proof else 'may be meant, and is not proved'}:"
        yield _code(f"- {change.old}\n+ {change.new}", "diff")
    if link.counterexample is not None and not link.same_slip:
        case = counterexample(link)
        yield f"Counterexample: {typeset.instance(case)}: {typeset.sides(case)}."
        yield escape(" ".join(family_sentences(case, None)))
        yield _code("\n".join((f"read as {link.formula}", *(f"assuming {each}" for each in link.assume or ()))))


def _sections(linted: Linted) -> Iterator[str]:
    if linted.error:
        yield f"**Incomplete:** {escape(linted.error)}."
    yield " ".join(f"{line}." for line in summary(linted.links))
    if linted.skipped:
        yield "## Skipped"
        yield "\n".join(f"- {escape(each.place)}: {escape(each.reason)}" for each in linted.skipped)
    shown = [link for link in linted.links if link.is_alarm or link.is_warning]
    for heading in (*_HEADINGS.values(), _OTHERS):
        under = (link for link in shown if _HEADINGS.get(link.status, _OTHERS) == heading)
        if entries := [part for link in under for part in _entry(link)]:
            yield from (f"## {heading}", *entries)
    if unread := [link for link in linted.links if link.status == "unread" and not link.is_warning]:
        lines = (f"- {escape(link.place)}: {escape(link.reason or '')}" for link in unread)
        yield from ("## Unread", "\n".join(dict.fromkeys(lines)))
    if not shown:
        yield "No slip was found." if linted.is_clean else "What was read shows no slip, but not everything was read."


def page(linted: Linted, *opening: str) -> str:
    """The results in Markdown."""
    title = _title(linted.paths)
    return "\n\n".join(filter(None, (f"# {escape(title)}", *opening, *_sections(linted)))) + "\n"


def _findings(results: Sequence[Result]) -> Iterator[Finding]:
    seen: Counter[str] = Counter()
    for result in results:
        link = result.link
        for outcome, what in ((result.answer.outcome, link.status), (result.answer.repair, "its repair")):
            if outcome and link.status not in ("given", "unread") and (outcome.witness or outcome.counterexample):
                seen[link.place] += 1
                id = link.place + (f".{seen[link.place]}" if seen[link.place] > 1 else "")
                note = ": ".join(filter(None, (what, link.reason)))
                yield Finding.about(outcome, id=id, where=f"line {link.line}", note=note)


def write(folder: Path, paths: Sequence[Path], linted: Linted) -> None:
    title = _title(paths) + (f" (incomplete: {linted.error})" if linted.error else "")
    audit = Audit(format=FORMAT, title=title, source=_origin(folder, paths), claims=tuple(_findings(linted.results)))
    text = f"{_MARK}\n{page(linted, _evidence_line(folder, paths))}"
    try:
        replace_all({folder / PAGE: text, folder / EVIDENCE: dumps(audit)})
    except OSError as problem:
        raise BadInput(f"cannot write into {folder}: {problem.strerror}") from None
