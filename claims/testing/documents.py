"""A test for each link of a LaTeX or Markdown document."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from os.path import relpath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from claims.kernel.errors import BadInput

if TYPE_CHECKING:
    from claims.lint.records import Link

SUFFIXES = (".tex", ".md", ".mdx", ".qmd", ".rmd")


class Document(pytest.File):
    @property
    def table(self) -> Path | None:
        named = self.config.getoption("audit_config")
        return self.config.invocation_params.dir / named if named else None

    def collect(self) -> Iterator[LinkItem]:
        from claims.lint.run import read

        try:
            questions = read([self.path], self.table)
        except BadInput as problem:
            raise self.CollectError(str(problem)) from None
        if all(question.unread for question in questions):
            raise self.CollectError(f"no link of {self.path.name} was read; `lasso-audit lint` says why")
        seen: Counter[str] = Counter()
        for index, question in enumerate(questions):
            file = Path(question.file).resolve()
            name = f"line-{question.line}"
            if file != self.path.resolve():  # it comes in by \input
                name = f"{Path(relpath(file, self.path.resolve().parent)).as_posix()}/{name}"
            seen[name] += 1
            name += f"-{seen[name]}" if seen[name] > 1 else ""
            yield LinkItem.from_parent(self, name=name, document=self, index=index, place=(file, question.line))

    @cached_property
    def links(self) -> Sequence[Link]:
        """All are decided together, since the status of one rests on those before it."""
        from claims.lint.run import lint

        return lint([self.path], self.table).links


class LinkItem(pytest.Item):
    def __init__(self, *, document: Document, index: int, place: tuple[Path, int], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.document, self.index, self.place = document, index, place
        self.add_marker("link")

    def runtest(self) -> None:
        from claims.lint.output import described

        link = self.document.links[self.index]
        if link.status == "refuted":
            pytest.fail(described(link), pytrace=False)
        if link.status == "unread":
            pytest.skip(f"{link.place}: unread: {link.reason}")
        if link.role:
            pytest.skip(f"a {link.role}, which the document does not assert")
        if link.status == "suspect":
            pytest.xfail(f"suspect: {link.reason}")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.place[0], self.place[1] - 1, self.name
