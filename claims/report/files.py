"""Puts a report on disk: all of it or none of it, and never over someone else's file."""

import signal
import tempfile
from pathlib import Path

from claims.kernel.errors import BadInput
from claims.report.markdown import MARK, render
from claims.report.record import Record, dumps, read_audit

REPORT, AUDIT = Path("REPORT.md"), Path("report/audit.json")
FIGURES = (Path("report/constants.svg"), Path("report/proofs.svg"))


def require_writable(folder: Path) -> None:
    """Refuse before the work, not after it."""
    report, audit = folder / REPORT, folder / AUDIT
    try:
        if report.exists() and MARK.encode() not in report.read_bytes()[:300]:
            raise BadInput(f"{report} was not written by lasso-audit, so it is left alone; move it, or choose --out")
        if audit.exists():
            try:
                read_audit(audit)
            except BadInput as problem:
                raise BadInput(f"{problem}. It is left alone; move it, or choose --out") from None
        elif foreign := [path for path in FIGURES if (folder / path).exists() and not report.exists()]:
            raise BadInput(f"{folder / foreign[0]} belongs to no report, so it is left alone; move it, or choose --out")
        existing = next(path for path in audit.resolve().parents if path.exists())
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as problem:
        raise BadInput(f"cannot write the report into {folder}: {problem.strerror}") from None


def write(audit: Record, folder: Path) -> None:
    from claims.report.figures import figures  # matplotlib takes half a second to import

    require_writable(folder)
    texts = {AUDIT.parent / name: svg for name, svg in figures(audit).items()} | {
        AUDIT: dumps(audit),
        REPORT: render(audit),
    }
    try:
        (folder / AUDIT.parent).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".lasso-audit-") as staging:
            for path, text in texts.items():
                Path(staging, path.name).write_text(text, encoding="utf-8", newline="\n")
            handlers = {number: signal.signal(number, signal.SIG_IGN) for number in (signal.SIGINT, signal.SIGTERM)}
            try:
                for path in texts:
                    Path(staging, path.name).replace(folder / path)
                for path in (path for path in FIGURES if path not in texts):
                    (folder / path).unlink(missing_ok=True)
            finally:
                for number, handler in handlers.items():
                    signal.signal(number, handler)
    except OSError as problem:
        raise BadInput(f"cannot write the report into {folder}: {problem.strerror}") from None
