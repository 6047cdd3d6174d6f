"""Claims as tests. Opt in with `pytest_plugins = ["claims.pytest_plugin"]` in the top conftest.py.

Each claim in a test module, or in a file named claims_*.py or *_claims.py, becomes a test that is named by its id.
"""

import json
from collections.abc import Generator, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from claims.audit.budget import PROFILES, Budget
from claims.audit.claim import Entry
from claims.audit.source import Source, collect
from claims.audit.store import assemble
from claims.kernel.errors import BadInput
from claims.report import plain

_PROPERTY = "lasso-audit"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lasso-audit")
    group.addoption("--audit-profile", choices=list(PROFILES), default="quick", help="how hard to search")
    group.addoption("--audit-seed", type=int, default=Budget.seed, help="the seed of the search")
    group.addoption(
        "--audit-report", metavar="DIR", help="write DIR/REPORT.md and DIR/report/ from this run's findings"
    )


def _budget(config: pytest.Config) -> Budget:
    return replace(PROFILES[config.getoption("audit_profile")], seed=config.getoption("audit_seed"))


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "claim: a claim that lasso-audit decides")
    if (folder := config.getoption("audit_report")) and not hasattr(config, "workerinput"):
        config.pluginmanager.register(Reporter(config, Path(folder)))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    """pytest itself collects test modules, and any file that is named on its command line."""
    named = file_path.match("claims_*.py") or file_path.match("*_claims.py")
    taken = parent.session.isinitpath(file_path) or any(map(file_path.match, parent.config.getini("python_files")))
    return ClaimsModule.from_parent(parent, path=file_path) if named and not taken else None


def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.Module:
    return ClaimsModule.from_parent(parent, path=module_path)


class ClaimsModule(pytest.Module):
    def collect(self) -> Iterable[pytest.Item | pytest.Collector]:
        try:
            source = collect(vars(self.obj), self.path.name)
        except BadInput as problem:
            raise self.CollectError(f"{self.path}: {problem}") from None
        items = [ClaimItem.from_parent(self, name=entry.id, entry=entry, source=source) for entry in source.entries]
        return [*super().collect(), *items]


class ClaimItem(pytest.Item):
    def __init__(self, *, entry: Entry, source: Source, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.entry, self.source = entry, source
        self.add_marker("claim")

    def runtest(self) -> None:
        from threadpoolctl import threadpool_limits

        from claims.audit.finding import finding

        budget, reporting = _budget(self.config), self.config.getoption("audit_report")
        with threadpool_limits(1):
            record = finding(self.entry, budget, detail=2 if reporting else 0)
        if reporting:
            # One string, because it is all that reaches an xdist controller, which may be on another machine.
            ids = [entry.id for entry in self.source.entries]
            message = {"head": assemble(self.source, budget, []), "ids": ids, "record": record}
            self.user_properties.append((_PROPERTY, json.dumps(message)))
        if not record.as_expected:
            lines = [
                f"{self.entry.id} is {record.status}; expected: {record.expectation}",
                *plain.finding_lines(record),
            ]
            pytest.fail("\n".join([*lines, "To reproduce:", plain.command(record, budget)]), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class Reporter:
    """Gathers the findings, and writes a report only if every claim of every file delivered one."""

    def __init__(self, config: pytest.Config, folder: Path) -> None:
        from claims.report.files import require_writable

        self.folder = config.invocation_params.dir / folder
        self.messages: dict[str, list[dict[str, Any]]] = {}  # by file
        self.troubles: list[str] = []
        try:
            require_writable(self.folder)
        except BadInput as problem:
            raise pytest.UsageError(str(problem)) from None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        found = [json.loads(str(value)) for key, value in report.user_properties if key == _PROPERTY]
        if found and report.when == "call":
            self.messages.setdefault(report.nodeid.partition("::")[0], []).extend(found)
        elif report.failed and "claim" in report.keywords:
            self.troubles.append(f"{report.nodeid} gave no finding")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.troubles += [f"{report.nodeid} could not be collected"] * report.failed

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, error: object) -> None:
        self.troubles += ["a worker died"] * bool(error)

    def _audit(self, session: pytest.Session) -> dict[str, Any]:
        files = [self.messages[path] for path in sorted(self.messages)]
        ids = dict.fromkeys(id for messages in files for id in messages[0]["ids"])
        records: dict[str, Any] = {}
        for record in (message["record"] for messages in files for message in messages):
            if records.setdefault(record["id"], record)["formula"] != record["formula"]:
                self.troubles.append(f"two claims have the id {record['id']}")
        if missing := [id for id in ids if id not in records]:
            self.troubles.append(f"{len(missing)} of {len(ids)} claims gave no finding, among them {missing[0]}")
        if session.shouldstop or session.shouldfail or session.exitstatus == pytest.ExitCode.INTERRUPTED:
            self.troubles.append("the run stopped early")
        if self.troubles or not files:
            raise BadInput("; ".join(self.troubles) or "no claim ran")
        return files[0][0]["head"] | {"claims": [records[id] for id in ids]}  # type: ignore[no-any-return]

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        from claims.report.files import REPORT, write

        try:
            write(self._audit(session), self.folder)
            self.outcome = f"lasso-audit wrote {self.folder / REPORT}"
        except BadInput as problem:
            self.outcome = f"lasso-audit wrote no report: {problem}"
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
        return (yield)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.write_line(self.outcome)
