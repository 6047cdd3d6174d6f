"""A test for each link of a document."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from os.path import relpath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from claims.core.errors import BadInput
from claims.document.source.files import SUFFIXES, printable

if TYPE_CHECKING:
    from claims.document.records import Link, Skipped

__all__ = ["SUFFIXES", "Document"]


class Document(pytest.File):
    @property
    def table(self) -> Path | None:
        named = self.config.getoption("audit_config")
        return self.config.invocation_params.dir / named if named else None

    def collect(self) -> Iterator[pytest.Item]:
        from claims.document import run

        try:
            [reading] = run.readings([self.path], self.table)
            asked, skipped = reading.listed, list(dict.fromkeys(run.skipped(reading)))
        except BadInput as problem:
            raise self.CollectError(printable(problem)) from None
        if all(line.unread for line in asked) and not any(each.loses_text for each in skipped):
            raise self.CollectError(f"no link of {printable(self.path.name)} was read; `lasso-audit lint` says why")
        for number, each in enumerate(skipped, start=1):
            yield SkippedItem.from_parent(self, name=f"skipped-{number}", skipped=each)
        seen: Counter[str] = Counter()
        for index, line in enumerate(asked):
            file = Path(line.file.name).resolve()
            name = f"line-{line.number}"
            if file != self.path.resolve():  # it comes in by \input
                name = f"{printable(Path(relpath(file, self.path.resolve().parent)).as_posix())}/{name}"
            seen[name] += 1
            name += f"-{seen[name]}" if seen[name] > 1 else ""
            yield LinkItem.from_parent(self, name=name, document=self, index=index, place=(file, line.number))

    @cached_property
    def links(self) -> Sequence[Link]:
        """All are decided together, since the status of one rests on those before it."""
        from claims.document.api import lint

        return lint(self.path, self.table).links


class SkippedItem(pytest.Item):
    """What the reader had to leave out. It fails if that may hold links."""

    def __init__(self, *, skipped: Skipped, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.skipped = skipped
        self.add_marker("link")

    def runtest(self) -> None:
        message = f"{self.skipped.place}: {self.skipped.reason}"
        if self.skipped.loses_text:
            pytest.fail(message, pytrace=False)
        pytest.skip(message)

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self.skipped.file).resolve(), self.skipped.line - 1, self.name


class LinkItem(pytest.Item):
    def __init__(self, *, document: Document, index: int, place: tuple[Path, int], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.document, self.index, self.place = document, index, place
        self.add_marker("link")

    def runtest(self) -> None:
        from claims.document.report.output import described

        link = self.document.links[self.index]
        if link.status == "refuted":
            pytest.fail(described(link), pytrace=False)
        if link.status == "unread":
            pytest.skip(f"{link.place}: unread: {link.reason}")
        if link.status == "given":
            pytest.skip(f"given: {link.reason or f'a {link.role}, which the document does not assert'}")
        if link.status == "suspect":
            pytest.xfail(f"suspect: {link.reason}")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.place[0], self.place[1] - 1, self.name
