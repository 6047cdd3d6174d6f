"""A file of claims."""

import runpy
import sys
import traceback
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from claims.audit.claim import REGISTER, Chain, Claim, Entry
from claims.kernel.errors import BadInput


@dataclass(frozen=True)
class Source:
    title: str
    about: str
    remarks: tuple[str, ...]
    entries: tuple[Entry, ...]


def collect(namespace: Mapping[str, Any], default_title: str) -> Source:
    """The claims that a module made, and those that its variables hold, alone or in a list."""
    values = [*namespace.get(REGISTER, ()), *namespace.values()]
    items = [item for value in values for item in (value if isinstance(value, list | tuple) else [value])]
    found = dict.fromkeys(item for item in items if isinstance(item, Claim | Chain))
    entries = tuple(entry for item in found for entry in item.entries)
    for id, count in Counter(entry.id for entry in entries).items():
        if count > 1:
            raise BadInput(f"{count} claims have the id {id!r}")
    remarks = namespace.get("REMARKS", ())
    return Source(
        str(namespace.get("TITLE", default_title)),
        str(namespace.get("ABOUT", "")),
        tuple(map(str, remarks if isinstance(remarks, list | tuple) else [remarks])),
        entries,
    )


def load(path: Path) -> Source:
    """Run a user's Python file under a private module name, and collect its claims."""
    if not path.is_file():
        raise BadInput(f"{path}: there is no such file")
    # Last on the path, so that the file can import its neighbours and none of them hides a library.
    sys.path.append(str(path.resolve().parent))
    try:
        source = collect(runpy.run_path(str(path), run_name="_lasso_audit_source"), path.name)
    except (Exception, SystemExit) as problem:
        lines = [frame.lineno for frame in traceback.extract_tb(problem.__traceback__) if frame.filename == str(path)]
        cause = str(problem) if isinstance(problem, BadInput) else f"{type(problem).__name__}: {problem}"
        raise BadInput(f"{path}{f', line {lines[-1]}' if lines else ''}: {cause}") from None
    finally:
        sys.path.pop()
    if not source.entries:
        raise BadInput(f"{path} defines no Claim or Chain")
    return source
