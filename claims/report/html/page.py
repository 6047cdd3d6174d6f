"""What the pages share: their frame and style, and the way to the disk."""

import os
import tempfile
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from claims.core.errors import BadInput
from claims.report.files import replace_all
from claims.report.html import prose
from claims.report.visible import visible

_SHARED = "claims.report.html"
_MARK = "<!doctype html>\n<!-- Written by lasso-audit. Edits are lost at the next run. -->\n"


def _asset(name: str) -> Markup:
    return Markup((files(_SHARED) / "templates" / name).read_text("utf-8"))


def environment(package: str) -> Environment:
    """For the shared templates, and those in that package's folder `templates`. Whatever is not Markup is escaped."""
    loader = ChoiceLoader([PackageLoader(package), PackageLoader(_SHARED)])
    found = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    found.filters["markdown"] = prose.inline
    return found


def render(package: str, template: str, **values: object) -> str:
    script = _asset("page.js")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    frame = {"style": _asset("page.css"), "script": script, "digest": digest}
    return _MARK + visible(environment(package).get_template(template).render(**frame, **values))


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError) as problem:  # the second is a loop of symbolic links
        raise BadInput(f"cannot write {path}: {getattr(problem, 'strerror', problem)}") from None


def _is_taken(target: Path, other: Path) -> bool:
    return other.is_relative_to(target) or (target.parent == other.parent and target.match(other.name))


def require_writable(path: Path, others: Iterable[Path] = ()) -> None:
    """Refuse before the work. Only an empty file or a page of ours is replaced.

    `others` are the files that the run reads or writes, or patterns for their names.
    """
    with _writing(path):
        target = path.resolve()
        if any(_is_taken(target, each.resolve()) for each in others):
            raise BadInput(f"this run reads or writes {path}; give --html another name")
        if target.exists() and not target.is_file():
            raise BadInput(f"{path} is not a file; give --html a name such as page.html")
        if target.exists():
            with target.open(encoding="utf-8", errors="replace") as file:
                head = file.read(len(_MARK))
            if head != _MARK and (head or target.suffix.lower() not in (".html", ".htm")):
                raise BadInput(f"{path} is not a page that lasso-audit wrote, and is left alone; choose another name")
        tempfile.TemporaryFile(dir=next(parent for parent in target.parents if os.path.lexists(parent))).close()


def write(path: Path, page: str) -> None:
    require_writable(path)
    with _writing(path):
        replace_all({path: page})
