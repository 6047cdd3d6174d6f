"""Loading a file of claims and auditing all of it, for the commands that do."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path

from claims.audit.budget import Budget
from claims.audit.records import Finding
from claims.audit.written.claim import Entry
from claims.audit.written.source import Source, load
from claims.commands.options import Exit


def source_of(file: Path | None) -> Source:
    """The claims of the file, or of the lecture. What the file prints goes to standard error, clear of --json."""
    with redirect_stdout(sys.stderr):
        if file:
            return load(file)
        from claims.lecture import lecture  # importing it reads every formula of the lecture

        return lecture()


def audited(entries: Sequence[Entry], budget: Budget, detail: int, stored: Mapping[str, Finding]) -> list[Finding]:
    from tqdm import tqdm

    from claims.audit.run import audit

    interval = 0.1 if sys.stderr.isatty() else 5
    with tqdm(total=len(entries), unit="claim", disable=len(entries) == 1, mininterval=interval) as bar:
        return audit(entries, budget, detail, bar.update, stored)


def located(findings: Sequence[Finding], source: Source) -> list[Finding]:
    return [f.changed(file=entry.file, line=entry.line) for f, entry in zip(findings, source.entries, strict=True)]


def exit_status(findings: Sequence[Finding]) -> Exit:
    wrong = {finding.verdict for finding in findings if not finding.as_expected}
    return Exit.OK if not wrong else Exit.VACUOUS if wrong == {"vacuous"} else Exit.WRONG
