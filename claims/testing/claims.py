"""A test for each claim of a module."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from claims.audit.source import Source, collect, lecture
from claims.core.errors import BadInput
from claims.testing import reporter


class ClaimsModule(pytest.Module):
    def collect(self) -> Iterable[pytest.Item | pytest.Collector]:
        try:
            source = collect(vars(self.obj), self.path.name, self.path)
        except BadInput as problem:
            raise self.CollectError(f"{self.path}: {problem}") from None
        if self.config.getoption("audit_report") and source.entries == lecture().entries:
            source = replace(source, files=())
        entries = enumerate(source.entries)
        items = [ClaimItem.from_parent(self, name=entry.id, source=source, index=k) for k, entry in entries]
        return [*super().collect(), *items]


class ClaimItem(pytest.Item):
    def __init__(self, *, source: Source, index: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.source, self.index, self.entry = source, index, source.entries[index]
        self.add_marker("claim")

    def runtest(self) -> None:
        from threadpoolctl import threadpool_limits

        from claims.audit.decide import surveyed
        from claims.audit.finding import finding
        from claims.report import plain
        from claims.testing import hypothesis

        entry, budget = self.entry, hypothesis.budget(self.config)
        reporting = self.config.getoption("audit_report")
        # A report depends on the seed alone, not on what failed on this machine before.
        replayed = None if reporting or entry.expect == "refuted" else hypothesis.replayed(self.nodeid, entry.statement)
        with threadpool_limits(1):  # the matrices are tiny, so further threads would only spin
            tally = replayed or surveyed(entry.statement, budget)
            found = finding(entry, budget, tally, detail=2 if reporting else 0)
        self.hypothesis_statistics = hypothesis.statistics(self.nodeid, found, tally, budget)  # its plugin prints them
        if reporting:
            reporter.deliver(self, self.source, self.index, budget, found)
        if found.as_expected:
            return
        if replayed is None:
            hypothesis.remember(self.nodeid, found)
        fault = f"{entry.id} is {found.status}; expected: {found.expectation}"
        if found.expected_verdict:
            fault = (
                f"the two ends of {entry.chain} were not shown to give {entry.proves}. "
                "Add the missing step as a last link, or write towards= for a part of a proof"
            )
        lines = [f"{entry.file}:{entry.line}: {fault}"]
        lines += plain.finding_lines(found)
        lines += ["The problem comes from Hypothesis's database, where an earlier run left it."] if replayed else []
        pytest.fail("\n".join([*lines, "To reproduce:", plain.command(found, budget)]), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self.entry.file), self.entry.line - 1, self.name
