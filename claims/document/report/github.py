"""`--github`: annotations on a pull request, and a summary of the job."""

import os
from collections.abc import Iterator
from pathlib import Path

from claims.core.errors import BadInput
from claims.document.report.errata import Linted, page
from claims.document.report.output import described, summary
from claims.document.source.files import printable, repository

SHOWN = 10  # annotations of each level that GitHub shows for one step
MAX_SUMMARY = 1_000_000  # bytes; GitHub drops a summary of more than 1 MiB


def _escaped(text: str, more: str = "") -> str:
    return text.translate({ord(letter): f"%{ord(letter):02X}" for letter in "%\r\n" + more})


def _from_root(file: str) -> str:
    """GitHub places an annotation by its path from the repository's root, whatever the working folder."""
    path = Path(file).resolve()
    root = repository(path) or Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    return printable((path.relative_to(root) if path.is_relative_to(root) else Path(file)).as_posix())


def annotations(linted: Linted) -> Iterator[str]:
    """GitHub's workflow commands. A notice lists those that it will not show."""
    found = [
        ("error" if each.loses_text else "warning", each.file, each.line, "skipped", each.reason)
        for each in linted.skipped
    ]
    for link in (link for link in linted.links if link.is_alarm or link.is_warning):
        text = described(link).removeprefix(f"{link.place}: ")
        found.append(("error" if link.status == "refuted" else "warning", link.file, link.line, link.status, text))
    places: dict[str, list[str]] = {"error": [], "warning": []}
    for level, file, line, title, text in found:
        places[level].append(f"{_from_root(file)}:{line}: {title}")
        where = f"file={_escaped(_from_root(file), ':,')},line={line},title=lasso-audit%3A {title}"
        yield f"::{level} {where}::{_escaped(text)}"
    if hidden := [place for listed in places.values() for place in listed[SHOWN:]]:
        counts = f"{len(places['error'])} errors and {len(places['warning'])} warnings"
        text = "\n".join((f"There are {counts}, and GitHub shows only {SHOWN} of each. The others:", *hidden))
        yield f"::notice title=lasso-audit%3A {len(hidden)} more::{_escaped(text)}"
    yield from summary(linted.links)


def write_summary(linted: Linted) -> None:
    """Add the page of errata to the summary of the job, if this runs in one."""
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        text = page(linted).encode()
        if len(text) > MAX_SUMMARY:
            text = text[: text.rfind(b"\n### ", 0, MAX_SUMMARY)] + b"\nThe log of the step has the rest.\n"
        try:
            with open(path, "ab") as file:
                file.write(text)
        except OSError as problem:
            raise BadInput(f"cannot write the summary of the job to {path}: {problem.strerror}") from None
