"""Numbers, vectors and matrices, read exactly from the lists that JSON or NumPy gives."""

import re
from typing import Any

from flint import fmpq, fmpz

from claims.core.errors import BadInput
from claims.kernel.evaluate.design.matrix import Design

MAX_SIDE, MAX_ENTRIES = 20_000, 2_000_000  # of X, as it is stored
MAX_COUNT = 10**100
MAX_DIGITS = 2000  # of a number that is given
MAX_EVIDENCE_DIGITS = 1_000_000  # of one that is computed, such as an entry of a minimiser

_FRACTION = re.compile(r"([-+]?)([0-9]+)\s*/\s*([0-9]+)")
_DECIMAL = re.compile(r"([-+]?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([-+]?[0-9]{1,3}))?")


def _shortened(value: Any) -> str:
    shown = repr(value)
    return shown if len(shown) <= 40 else shown[:37] + "..."


def rational(value: Any, where: str, digits: int = MAX_EVIDENCE_DIGITS) -> fmpq:
    """An integer, a decimal or a fraction, exactly as it prints."""
    typed = str(fmpz(value) if type(value) is int else value).strip().replace("−", "-")
    if len(typed) > digits:
        raise BadInput(f"{where} has more than {digits:,} digits, which is the limit")
    if match := _DECIMAL.fullmatch(typed):
        sign, whole, part, power = match.groups("")
        top, shift = fmpz(whole + part), int(power or 0) - len(part)
        size = fmpq(top, fmpz(10) ** -shift) if shift < 0 else fmpq(top * fmpz(10) ** shift)
    elif match := _FRACTION.fullmatch(typed):
        sign, top, bottom = match[1], fmpz(match[2]), fmpz(match[3])
        if not bottom:
            raise BadInput(f"{where} is {_shortened(value)}, which divides by zero")
        size = fmpq(top, bottom)
    elif typed.lower().lstrip("+-") in ("nan", "inf", "infinity"):
        raise BadInput(f"{where} is {'NaN' if 'nan' in typed.lower() else 'infinite'}; every entry must be finite")
    else:
        found = "missing" if value is None else _shortened(value)
        raise BadInput(f"{where} is {found}; write an integer, a decimal with a point, or a fraction such as 1/3")
    return -size if sign == "-" else size


def typed(value: Any, kind: type, where: str) -> Any:
    if not isinstance(value, kind):
        wanted = "must be a list" if kind is list else "must be a JSON object"
        raise BadInput(f"{where} {'is missing' if value is None else wanted}")
    return value


def _flat(value: Any) -> Any:
    """A matrix of one column or one row as a list."""
    if isinstance(value, list) and value and all(isinstance(row, list) for row in value):
        if all(len(row) == 1 for row in value):
            return [row[0] for row in value]
        if len(value) == 1:
            return value[0]
    return value


def scalar(value: Any, where: str, digits: int = MAX_EVIDENCE_DIGITS) -> fmpq:
    """A number, which may come as an array with one entry."""
    flat = _flat(value)
    return rational(flat[0] if isinstance(flat, list) and len(flat) == 1 else value, where, digits)


def vector(value: Any, length: int | None, where: str, digits: int = MAX_EVIDENCE_DIGITS) -> tuple[fmpq, ...]:
    entries = typed(_flat([value] if length == 1 and isinstance(value, int | float | str) else value), list, where)
    if length not in (None, len(entries)):
        raise BadInput(f"{where} has {len(entries)} entries, but should have {length}")
    try:
        return tuple([rational(entry, where, digits) for entry in entries])
    except BadInput:  # the places are spelled out only now, since that takes as long as the reading
        return tuple(rational(entry, f"{where}[{i}]", digits) for i, entry in enumerate(entries))


def integers(entries: tuple[fmpq, ...], least: int, greatest: int, rule: str) -> tuple[int, ...]:
    if not all(x.q == 1 and least <= x <= greatest for x in entries):
        raise BadInput(f"{rule}, from {least} to {greatest if greatest < MAX_COUNT else '10^100'}")
    return tuple(int(x.p) for x in entries)


def require_size(n: int, d: int, label: str = "X") -> None:
    if max(n, d) > MAX_SIDE or n * d > MAX_ENTRIES:
        raise BadInput(
            f"{label} is {n} by {d}; the limit is {MAX_SIDE:,} rows or columns and {MAX_ENTRIES:,} entries. "
            "Equal rows and columns can be stored once, with row_counts and column_counts"
        )


def matrix(rows: Any, where: str, digits: int = MAX_EVIDENCE_DIGITS) -> list[tuple[fmpq, ...]]:
    widths = [len(typed(row, list, f"row {i} of {where}")) for i, row in enumerate(typed(rows, list, where))]
    if len(set(widths)) > 1:
        odd = next(i for i, width in enumerate(widths) if width != widths[0])
        raise BadInput(f"{where} is ragged: row 0 has {widths[0]} entries and row {odd} has {widths[odd]}")
    if not widths or not widths[0]:
        raise BadInput(f"{where} is empty; it needs at least one row and one column")
    require_size(len(rows), widths[0], where)
    if any(isinstance(row[0], list) for row in rows):
        raise BadInput(f"{where} has more than two dimensions; it must be a list of rows of numbers")
    return [vector(row, widths[0], f"{where}[{i}]", digits) for i, row in enumerate(rows)]


def counts(value: Any, length: int | None, where: str) -> tuple[int, ...] | None:
    if value is None:
        return None
    return integers(vector(value, length, where), 1, MAX_COUNT, f"{where} must hold whole numbers")


def read_design(rows: Any, row_counts: Any = None, column_counts: Any = None) -> Design:
    entries = matrix(rows, "X", MAX_DIGITS)
    n, d = len(entries), len(entries[0])
    return Design(entries, counts(row_counts, n, "row_counts"), counts(column_counts, d, "column_counts"))
