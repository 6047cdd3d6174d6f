"""A file of claims."""

import os
import runpy
import sys
import traceback
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from claims.audit.written.caller import REGISTERED
from claims.audit.written.chain import WrittenChain
from claims.audit.written.claim import Entry, WrittenClaim
from claims.core.errors import BadInput

LECTURE = "the lecture"

_LIBRARIES = sys.stdlib_module_names | {"claims", "__main__"}


@dataclass(frozen=True)
class Source:
    title: str
    about: str
    remarks: tuple[str, ...]
    entries: tuple[Entry, ...]
    files: tuple[Path, ...] = ()  # none for the lecture

    def name(self, folder: Path) -> str:
        """What a report in this folder calls its source. It is the same in every clone of a project."""
        paths = (Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix() for file in self.files)
        return ", ".join(paths) or LECTURE


def _claims(namespace: Mapping[str, Any], seen: set[ModuleType]) -> Iterator[WrittenClaim | WrittenChain]:
    """The claims that a module made, those that its variables hold, and those of the modules that it imported."""
    yield from (value for key, value in namespace.items() if str(key).startswith(REGISTERED))
    for value in list(namespace.values()):
        # Asking a lazy proxy for its class, as isinstance does, would run it.
        if issubclass(type(value), ModuleType):
            if value not in seen and value.__name__.partition(".")[0] not in _LIBRARIES:
                seen.add(value)
                yield from _claims(vars(value), seen)
        else:
            yield from (item for item in _items(value) if issubclass(type(item), WrittenClaim | WrittenChain))


def _items(value: Any) -> Iterable[Any]:
    return value.values() if type(value) is dict else value if type(value) in (list, tuple) else [value]


def collect(namespace: Mapping[str, Any], default_title: str, *files: Path) -> Source:
    entries: dict[str, Entry] = {}
    for entry in (entry for claim in dict.fromkeys(_claims(namespace, set())) for entry in claim.entries):
        if (first := entries.setdefault(entry.id, entry)) is not entry:
            places = " and ".join(f"{Path(each.file).name}:{each.line}" for each in (first, entry))
            raise BadInput(f"two claims have the id {entry.id!r}, at {places}")
    remarks = namespace.get("REMARKS", ())
    return Source(
        str(namespace.get("TITLE", default_title)),
        str(namespace.get("ABOUT", "")),
        tuple(map(str, remarks if isinstance(remarks, list | tuple) else [remarks])),
        tuple(entries.values()),
        files,
    )


def load(path: Path) -> Source:
    """Run a user's Python file under a private module name, and collect its claims."""
    if not path.is_file():
        raise BadInput(f"{path}: there is no such file")
    # Last on the path, so that the file can import its neighbours and none of them hides a library.
    sys.path.append(folder := str(path.resolve().parent))
    try:
        source = collect(runpy.run_path(str(path), run_name="_lasso_audit_source"), path.name, path)
    except (Exception, SystemExit) as problem:
        lines = [frame.lineno for frame in traceback.extract_tb(problem.__traceback__) if frame.filename == str(path)]
        cause = str(problem) if isinstance(problem, BadInput) else f"{type(problem).__name__}: {problem}"
        raise BadInput(f"{path}{f', line {lines[-1]}' if lines else ''}: {cause}") from None
    finally:
        del sys.path[-1 - sys.path[::-1].index(folder)]
    if not source.entries:
        raise BadInput(f"{path} defines no Claim or Chain")
    return source
