"""Claims as tests. Opt in with `pytest_plugins = ["claims.pytest_plugin"]` in the top conftest.py.

Each claim in a test module, or in a file named claims_*.py or *_claims.py, becomes two tests: `<id>` for its
verdict, and `<id>[hypothesis]`, a `@given` test. Each link of a LaTeX or Markdown document that is named on the
command line or in `testpaths` becomes a test too.
"""

from pathlib import Path

import pytest

from claims.audit.budget import PROFILES
from claims.testing.claims import ClaimsModule
from claims.testing.documents import SUFFIXES, Document
from claims.testing.reporter import Reporter


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lasso-audit")
    group.addoption("--audit-profile", choices=list(PROFILES), help="how hard to search (default: quick)")
    group.addoption("--audit-seed", type=int, help="the seed of the search (default: that of --hypothesis-seed, or 0)")
    group.addoption("--audit-report", metavar="DIR", help="write DIR/REPORT.md and DIR/report/ from this run")
    group.addoption("--audit-config", metavar="FILE.toml", help="the table for documents, if it is not beside them")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "claim: a claim that lasso-audit decides")
    config.addinivalue_line("markers", "link: a link of a document that lasso-audit decides")
    if (folder := config.getoption("audit_report")) and not hasattr(config, "workerinput"):
        config.pluginmanager.register(Reporter(config, Path(folder)))


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    outcomes = ("passed", "failed", "skipped")
    reports = [report for outcome in outcomes for report in terminalreporter.stats.get(outcome, ())]
    if properties := [report for report in reports if report.nodeid.endswith("[hypothesis]")]:
        from claims.testing.properties import summary

        for line in summary(properties):
            terminalreporter.write_line(line)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    named_by_user = parent.session.isinitpath(file_path)
    if named_by_user and file_path.suffix.lower() in SUFFIXES:
        return Document.from_parent(parent, path=file_path)
    # pytest itself collects test modules, and any Python file that the user names.
    taken = named_by_user or any(map(file_path.match, parent.config.getini("python_files")))
    if not taken and (file_path.match("claims_*.py") or file_path.match("*_claims.py")):
        return ClaimsModule.from_parent(parent, path=file_path)
    return None


def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.Module:
    return ClaimsModule.from_parent(parent, path=module_path)
