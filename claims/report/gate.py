"""What is wrong with a committed report, given the findings of a fresh run."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from jinja2 import UndefinedError

from claims.audit.verify import failures
from claims.kernel.errors import BadInput
from claims.report.files import AUDIT, FIGURES, REPORT
from claims.report.markdown import render
from claims.report.record import Record, as_expected, expectation, read_audit, status
from claims.syntax.statement import Statement


def unexpected(records: Sequence[Record]) -> Iterator[str]:
    for record in records:
        if not as_expected(record):
            yield f"{record['id']} is {status(record)}; expected: {expectation(record)}"


def require_same_source(ids: set[str], folder: Path) -> None:
    """A forgotten file name should not cost a whole run. A report that cannot be read is left to `complaints`."""
    try:
        audit = read_audit(folder / AUDIT)
    except BadInput:
        return
    if len(audit["claims"]) > 1 and not ids & {record["id"] for record in audit["claims"]}:
        raise BadInput(f"{folder / AUDIT} is the audit of {audit.get('title')!r}, and holds none of these claims")


def complaints(fresh: Sequence[Record], folder: Path) -> Iterator[str]:
    yield from unexpected(fresh)
    yield from (
        f"{record['id']} is vacuous" for record in fresh if record["verdict"] == record.get("expect") == "vacuous"
    )
    try:
        audit = read_audit(folder / AUDIT)
        stored = {record["id"]: record for record in audit["claims"]}
        for record in fresh:
            if (old := stored.get(record["id"])) is None:
                yield f"{record['id']} is missing from the report"
            elif Statement.from_json(old) != Statement.from_json(record):
                yield f"the report is stale: the formula or hypotheses of {record['id']} have changed"
            elif status(old) != status(record):
                yield f"the report is stale: it calls {record['id']} {status(old)}, and it is {status(record)}"
        if len(audit["claims"]) > len(stored):
            yield "the report is stale: it holds a claim twice"
        yield from (f"the report is stale: there is no claim {id}" for id in stored.keys() - {r["id"] for r in fresh})
        yield from (f"the evidence does not verify: {failure}" for failure in failures(audit["claims"]))
        written = (folder / REPORT).read_text(encoding="utf-8")
        if written != render(audit):
            yield f"the report is stale: {REPORT} is not the rendering of {AUDIT}"
        yield from (
            f"{path} is missing" for path in FIGURES if path.as_posix() in written and not (folder / path).exists()
        )
    except (BadInput, OSError, UnicodeError, LookupError, TypeError, UndefinedError) as problem:
        yield f"the report cannot be read: {problem}"
