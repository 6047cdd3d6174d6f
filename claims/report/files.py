"""Puts a report on disk: all of it or none of it, and only over what the same source wrote."""

import shutil
import signal
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from claims.audit.records import FORMAT, Audit, Finding
from claims.audit.run import uninterrupted
from claims.audit.store import dumps, read_audit
from claims.audit.written.source import LECTURE, Source
from claims.core.errors import BadInput
from claims.report import figures, markdown
from claims.report.layout import INDEX, Layout
from claims.report.typeset import escape

REPORT, AUDIT = Path("REPORT.md"), Path("report/audit.json")
FIGURES = tuple(AUDIT.parent / name for name in figures.NAMES)

_MARK = b"<!-- Written by lasso-audit"
_ADVICE = "It is left alone; move it, or choose another folder with --out"


def contents(audit: Audit) -> dict[Path, str]:
    """Every file of a report. audit.json comes last, so that not even a killed run leaves it ahead of the pages."""
    drawn = {AUDIT.parent / name: svg for name, svg in figures.figures(audit).items()}
    return drawn | {Path(name): page for name, page in markdown.pages(audit).items()} | {AUDIT: dumps(audit)}


def previous(folder: Path, source: Source) -> Audit | None:
    """The audit that this source left in the folder. That of another source is refused."""
    if not (folder / AUDIT).exists():
        return None
    audit = read_audit(folder / AUDIT)
    if not _is_of(audit, source, folder):
        raise BadInput(f"{folder / AUDIT} is the audit of {audit.source or audit.title}, not of {source.name(folder)}")
    return audit


def _is_of(audit: Audit, source: Source, folder: Path) -> bool:
    stored, ids = {finding.id for finding in audit.claims}, {entry.id for entry in source.entries}
    if audit.format == 1:  # it does not name its source
        return audit.title == source.title and not stored.isdisjoint(ids)
    gone = audit.source not in ("", LECTURE) and not (folder / audit.source.split(", ")[0]).exists()
    return audit.source == source.name(folder) or (gone and stored <= ids)  # the source may have moved


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(2000)


def _written_by_us(folder: Path) -> set[Path]:
    """The pages and figures that carry our mark, and the figures of format 1, which only our page vouches for."""
    candidates = [folder / REPORT, *(folder / path for path in FIGURES), *(folder / AUDIT.parent).glob("*.md")]
    ours = {path.relative_to(folder) for path in candidates if path.is_file() and _MARK in _head(path)[:300]}
    page = (folder / REPORT).read_bytes() if REPORT in ours else b""
    linked = (path for path in FIGURES if f"]({path.as_posix()})".encode() in page and (folder / path).is_file())
    return ours | {path for path in linked if b'<g id="figure_1">' in _head(folder / path)}


def _require_ours(folder: Path, paths: list[Path], ours: set[Path]) -> None:
    for path in paths:
        if path != AUDIT and path not in ours and (folder / path).exists():
            raise BadInput(f"{folder / path} was not written by lasso-audit. {_ADVICE}")


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError) as problem:  # the second is a loop of symbolic links
        raise BadInput(f"cannot write the report into {folder}: {getattr(problem, 'strerror', problem)}") from None


def require_writable(folder: Path, source: Source | None) -> None:
    """Refuse before the work, not after it. With no source, any report of ours passes."""
    with _writing(folder):
        _require_ours(folder, [REPORT, *FIGURES, *_pages(source)], _written_by_us(folder))
        if source is not None:
            _require_same_source(folder, source)
        for path in (REPORT, AUDIT):
            nearest = next(parent for parent in (folder / path).resolve().parents if parent.exists())
            tempfile.TemporaryFile(dir=nearest).close()


def _pages(source: Source | None) -> list[Path]:
    """The linked pages. Their names depend on the claims alone, not on their verdicts."""
    blank = (
        Finding.of(
            e.statement,
            verdict="unrefuted",
            id=e.id,
            chain=e.chain,
            link=e.link,
            corrects=e.corrects,
            variant_of=e.variant_of,
        )
        for e in (source.entries if source else ())
    )
    names = Layout(Audit(format=FORMAT, claims=tuple(blank))).pages()
    return [AUDIT.parent / f"{name}.md" for name in (INDEX, *names)]


def _require_same_source(folder: Path, source: Source) -> None:
    try:
        audit = previous(folder, source)
    except BadInput as problem:
        raise BadInput(f"{problem}. {_ADVICE}") from None
    # With its audit.json gone, a page is known by its heading.
    if audit is None and (folder / REPORT).exists() and f" {escape(source.title)}\n" not in _text(folder / REPORT):
        raise BadInput(f"{folder / REPORT} is not the report of {source.name(folder)}. {_ADVICE}")


def write(audit: Audit, folder: Path) -> None:
    """Write the files that have changed, and remove those of ours that the report no longer has."""
    texts = contents(audit)
    with _writing(folder):
        ours = _written_by_us(folder)
        _require_ours(folder, list(texts), ours)
        replace_all({folder / path: text for path, text in texts.items()})
        for path in ours - texts.keys():
            (folder / path).unlink()


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def replace_all(texts: Mapping[Path, str]) -> None:
    """Give every file its text or, on an error, leave all as they were. Symbolic links are written through."""
    with ExitStack() as cleanup:
        staged = []
        for path, text in texts.items():
            if (target := path.resolve()).exists() and _text(target) == text:
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            # Beside the target, since a file is replaced in one step only within a file system.
            staging = cleanup.enter_context(tempfile.TemporaryDirectory(dir=target.parent, prefix=".lasso-audit-"))
            new, old = Path(staging, "new"), Path(staging, "old")
            new.write_text(text, encoding="utf-8", errors="replace", newline="\n")
            if target.exists():
                shutil.copy2(target, old)
                shutil.copymode(target, new)
            staged.append((target, new, old))
        with uninterrupted(signal.SIGINT, signal.SIGTERM), ExitStack() as undo:
            for target, new, old in staged:
                new.replace(target)
                if old.exists():
                    undo.callback(old.replace, target)
                else:
                    undo.callback(target.unlink)
            undo.pop_all()
