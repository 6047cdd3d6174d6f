"""JSON and NumPy files as plain lists and dictionaries. Decimals stay text, so that 0.1 is one tenth."""

import io
import json
import re
import zipfile
from pathlib import Path
from typing import Any

from claims.core.errors import BadInput
from claims.syntax.stored.entries import MAX_ENTRIES, require_size

MAX_BYTES = 200_000_000
_LONG = 100  # digits; Python refuses to read a much longer integer, so from here on it stays text
_HOW_TO_SAVE = (
    "An instance is one JSON object or .npz file that holds X, theta_star, eps or Y, and lam, "
    "as from numpy.savez('instance.npz', X=X, theta_star=theta_star, Y=Y, lam=lam)"
)


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as problem:
        raise BadInput(f"{path}: {problem.strerror}") from None
    if len(content) > MAX_BYTES:
        raise BadInput(f"{path} is larger than {MAX_BYTES // 10**6} MB, which is the limit")
    if not content.strip():
        raise BadInput(f"{path} is empty")
    return content


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key {max(keys, key=keys.count)!r} stands twice")
    return data


def _integer(digits: str) -> int | str:
    return int(digits) if len(digits) < _LONG else digits


def _json(content: bytes, path: Path) -> Any:
    try:
        return json.loads(content, parse_float=str, parse_int=_integer, object_pairs_hook=_no_repeats)
    except json.JSONDecodeError as problem:
        advice = 'Keys take double quotes, and numbers look like 0.1 or "1/10"'
        raise BadInput(f"{path} cannot be read as JSON: {problem}. {advice}") from None
    except (ValueError, RecursionError) as problem:
        raise BadInput(f"{path} cannot be read as JSON: {problem}") from None


def read_json(path: Path) -> Any:
    return _json(_content(path), path)


def _listed(key: str, array: Any) -> Any:
    """Each float as the shortest decimal that gives it back in its own precision, which is how it prints."""
    if array.ndim == 2:
        require_size(*array.shape)
    if array.size > MAX_ENTRIES:
        raise BadInput(f"{key} has {array.size:,} entries; the limit is {MAX_ENTRIES:,}")
    if array.dtype == bool and key.upper() == "X":
        return array.astype(int).tolist()
    return (array.astype(str) if array.dtype.kind in "fS" else array).tolist()


def _npz(content: bytes, path: Path) -> dict[str, Any]:
    import numpy as np  # JSON needs none of it

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = archive.infolist()
        if not all(member.filename.endswith(".npy") for member in members):
            raise BadInput(f"{path} is an archive or a spreadsheet, not a .npz file. {_HOW_TO_SAVE}")
        if sum(member.file_size for member in members) > MAX_BYTES:
            raise BadInput(f"{path} unpacks to more than {MAX_BYTES // 10**6} MB, which is the limit")
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            if "arr_0" in arrays:
                raise BadInput(f"the arrays in {path} have no names. {_HOW_TO_SAVE}")
            return {key: _listed(key, arrays[key]) for key in arrays}
    except BadInput:
        raise
    except Exception as problem:  # zipfile, zlib and NumPy each have their own ways to report a damaged file
        reason = "it holds Python objects, which are never loaded" if "pickle" in str(problem) else problem
        raise BadInput(f"{path} cannot be read as a .npz file: {reason}") from None


def read_instance_file(path: Path) -> Any:
    """What `read_instance` takes, from JSON or from a .npz file."""
    content = _content(path)
    if content.startswith(b"PK"):
        return _npz(content, path)
    start = content[:4096].decode(json.detect_encoding(content), "replace").lstrip()
    if start.startswith("{"):
        return _json(content, path)
    if content.startswith(b"\x93NUMPY") or start.startswith("["):
        found = "holds a single array"
    else:
        found = "looks like a CSV table" if re.match(r"[^\n\0]*[,;\t]", start) else "is neither JSON nor .npz"
    raise BadInput(f"{path} {found}. {_HOW_TO_SAVE}")
