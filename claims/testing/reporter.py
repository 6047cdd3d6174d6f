"""Gathers the findings of a run, and writes a report only if every claim of every file delivered one."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import pytest

from claims.audit.budget import Budget
from claims.audit.records import Audit, Finding, Record
from claims.audit.store import assemble, decode
from claims.audit.written.claim import Entry
from claims.audit.written.source import Source
from claims.core.errors import BadInput

_PROPERTY = "lasso-audit"


class Message(Record, frozen=True):
    """It travels as one string, since that is all that reaches an xdist controller, which may be on another machine."""

    index: int  # among the claims of its file
    count: int
    is_lecture: bool
    audit: Audit  # of this claim alone


def deliver(item: pytest.Item, source: Source, index: int, budget: Budget, finding: Finding) -> None:
    message = Message(index, len(source.entries), not source.files, assemble(source, budget, [finding]))
    item.user_properties.append((_PROPERTY, message.to_json()))


def _joined(sources: Sequence[Source]) -> Source:
    """Several files as one source, which takes its title from the first."""
    entries = tuple(entry for source in sources for entry in source.entries)
    return replace(sources[0], entries=entries, files=tuple(file for source in sources for file in source.files))


class Reporter:
    def __init__(self, config: pytest.Config, folder: Path) -> None:
        self.root, self.folder = config.rootpath, config.invocation_params.dir / folder
        self.messages: dict[str, dict[int, Message]] = {}  # by file, and by place in it
        self.troubles: list[str] = []
        self.outcome = ""
        self._require_writable(None)

    def _require_writable(self, source: Source | None) -> None:
        from claims.report.files import require_writable

        try:
            require_writable(self.folder, source)
        except BadInput as problem:
            raise pytest.UsageError(str(problem).replace("--out", "--audit-report")) from None

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Under xdist only the workers collect, and another source's report is noticed at the end."""
        sources = {item.path: getattr(item, "source", None) for item in session.items if "claim" in item.keywords}
        if found := [source for _, source in sorted(sources.items()) if source]:
            self._require_writable(_joined(found))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        found = [decode(str(value), Message) for key, value in report.user_properties if key == _PROPERTY]
        if found and report.when == "call":
            self.messages.setdefault(report.nodeid.partition("::")[0], {})[found[-1].index] = found[-1]
        elif report.failed and "claim" in report.keywords:
            self.troubles.append(f"{report.nodeid} gave no finding")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.troubles.append(f"{report.nodeid} could not be collected")

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, error: object) -> None:
        if error:
            self.troubles.append("a worker died")

    def _source(self, file: str) -> Source:
        first, *_ = messages = list(self.messages[file].values())
        if missing := first.count - len(messages):
            self.troubles.append(f"{missing} of {first.count} claims gave no finding in {file}")
        entries = tuple(
            Entry(finding.id, finding.statement) for message in messages for finding in message.audit.claims
        )
        files = () if first.is_lecture else (self.root / file,)
        return Source(first.audit.title, first.audit.about, first.audit.remarks, entries, files)

    def _distinct(self, findings: Iterable[Finding]) -> tuple[Finding, ...]:
        """A claim that two files import stands once."""
        by_id: dict[str, Finding] = {}
        for finding in findings:
            if by_id.setdefault(finding.id, finding) != finding:
                self.troubles.append(f"two claims have the id {finding.id}")
        return tuple(by_id.values())

    def _write(self, session: pytest.Session) -> Path:
        from claims.report import files

        names = sorted(self.messages, key=Path)
        sources = list(map(self._source, names))
        audits = [message.audit for name in names for _, message in sorted(self.messages[name].items())]
        findings = self._distinct(finding for audit in audits for finding in audit.claims)
        if session.shouldstop or session.shouldfail or session.exitstatus == pytest.ExitCode.INTERRUPTED:
            self.troubles.append("the run stopped early")
        if self.troubles or not sources:
            raise BadInput("; ".join(self.troubles) or "no claim ran")
        files.require_writable(self.folder, source := _joined(sources))
        files.write(audits[0].changed(claims=findings, source=source.name(self.folder)), self.folder)
        return self.folder / files.REPORT

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        try:
            self.outcome = f"lasso-audit wrote {self._write(session)}"
        except BadInput as problem:
            self.outcome = f"lasso-audit wrote no report: {problem}".replace("--out", "--audit-report")
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
        return (yield)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        terminalreporter.write_line(self.outcome)
