"""The commands that write a report and keep it current: report and gate."""

from pathlib import Path

import click

from claims.audit.budget import Budget
from claims.audit.records import FORMAT, Audit, Finding
from claims.audit.store import assemble
from claims.commands.options import Exit, budget_options, echo, notation
from claims.commands.sources import audited, exit_status, located, source_of
from claims.report import plain

_file = click.argument("file", required=False, type=click.Path(path_type=Path))
_out = click.option("--out", type=click.Path(path_type=Path), default=".", help="The folder of REPORT.md and report/.")


def _reusable(previous: Audit | None, budget: Budget) -> dict[str, Finding]:
    """Another seed or number of examples asks for a new run."""
    if previous is None or previous.format != FORMAT or previous.budget != budget:
        return {}
    return {finding.id: finding for finding in previous.claims}


@click.command()
@_file
@_out
@budget_options
@click.option("--fresh", is_flag=True, help="Keep none of the present report's evidence.")
@click.option("--html", type=click.Path(path_type=Path), metavar="FILE", help="Write the report as one page too.")
def report(file: Path | None, out: Path, budget: Budget, fresh: bool, html: Path | None) -> int:
    """Audit the lecture or FILE, and write REPORT.md and report/."""
    from claims.report import files

    source = source_of(file)
    files.require_writable(out, source)
    if html:
        from claims.report.html import page  # its libraries are slow to import
        from claims.report.html.audit import audit_page

        outputs = (files.REPORT, files.AUDIT, files.AUDIT.with_name("*.md"), *files.FIGURES)
        page.require_writable(html, [out / path for path in outputs])
    stored = {} if fresh else _reusable(files.previous(out, source), budget)
    findings = audited(source.entries, budget, detail=2, stored=stored)
    audit = assemble(source, budget, findings, out)
    files.write(audit, out)
    echo([*plain.summary_lines(located(findings, source), False, notation()), f"Wrote {out / files.REPORT}"])
    if html:
        page.write(html, audit_page(audit))
        echo([f"Wrote {html}"])
    return exit_status(findings)


@click.command()
@_file
@_out
@budget_options
def gate(file: Path | None, out: Path, budget: Budget) -> int:
    """For CI: fail unless every verdict is as expected and the report is current."""
    from claims.report import files
    from claims.report.gate import complaints

    source = source_of(file)
    previous = files.previous(out, source)
    findings = audited(source.entries, budget, detail=0, stored=_reusable(previous, budget))
    found = list(complaints(assemble(source, budget, findings, out), previous, out))
    echo(found or [f"All {len(findings)} verdicts are as expected, and the report is current."])
    return Exit.WRONG if found else Exit.OK
