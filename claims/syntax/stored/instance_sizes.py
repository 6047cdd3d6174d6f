"""The sizes of an instance that is being read: from X, from the arrays along them, or as they are given."""

from typing import Any

from claims.core.errors import BadInput
from claims.core.model import known_sizes
from claims.core.sorts import Matrices, Sets, Size, Sort, Vectors
from claims.kernel.evaluate.algebra.matrices import Counts
from claims.kernel.evaluate.design.matrix import Design
from claims.syntax.statement import Statement
from claims.syntax.stored import entries
from claims.syntax.stored.instance_writer import COUNT_KEYS, OTHER_COUNTS


def _shape(value: Any, sort: Sort, label: str) -> tuple[int, ...]:
    if isinstance(sort, Matrices):
        rows = entries.matrix(value, label)
        return len(rows), len(rows[0])
    return (len(entries.vector(value, None, label)) if isinstance(value, list) else 1,)


def _lengths(data: dict[str, Any], statement: Statement) -> dict[Size, int]:
    """The length that the free arrays have along each size."""
    found: dict[Size, tuple[int, str]] = {}
    for label, sort in statement.free.items():
        if isinstance(sort, Vectors | Matrices):
            for size, length in zip(sort.sizes, _shape(data[label], sort, label), strict=True):
                first, other = found.setdefault(size, (length, label))
                if first != length:
                    raise BadInput(f"{other} makes {size} {first}, but {label}, which is {sort}, makes it {length}")
    for label in statement.free_groups:  # where no array shows the size, the groups do
        if isinstance(groups := data[label], list) and all(isinstance(group, list) for group in groups):
            found.setdefault(statement.free[label].sizes[0], (sum(map(len, groups)), label))
    return {size: length for size, (length, _) in found.items()}


def given_counts(data: dict[str, Any], size: Size, statement: Statement) -> tuple[str, Any]:
    """The key under which a size's counts stand, and what stands there. A name of the user's takes precedence."""
    others = entries.typed(data.get(OTHER_COUNTS, {}), dict, OTHER_COUNTS)
    if size in COUNT_KEYS and size not in others and COUNT_KEYS[size] not in dict(statement.declared):
        return COUNT_KEYS[size], data.get(COUNT_KEYS[size])
    return f"the counts of {size}", others.get(size)


def _counts(data: dict[str, Any], size: Size, length: int | None, statement: Statement) -> Counts:
    key, listed = given_counts(data, size, statement)
    if length == 0 or listed == []:
        raise BadInput(f"{size} is 0 here; every size is at least 1")
    if length and length > entries.MAX_SIDE:
        raise BadInput(f"{size} is {length:,} here; the limit is {entries.MAX_SIDE:,}")
    if found := entries.counts(listed, length, key) or (1,) * (length or 0):
        return found
    if size not in data:
        raise BadInput(f"{size} is missing; no vector or matrix here shows it")
    (total,) = entries.integers((entries.scalar(data[size], size),), 1, entries.MAX_COUNT, f"{size} must be whole")
    if total <= entries.MAX_SIDE:
        return (1,) * total
    if Sets(size) in statement.free.values():  # an index of the set would stand for all the copies
        raise BadInput(f"{size} is {total:,} here; with a set, the limit is {entries.MAX_SIDE:,}, or give its counts")
    return (total,)


def read_counts(data: dict[str, Any], statement: Statement, design: Design | None) -> dict[Size, Counts]:
    """For each size, how many coordinates each stored one stands for."""
    counted = entries.typed(data.get(OTHER_COUNTS, {}), dict, OTHER_COUNTS)
    if unknown := counted.keys() - {*known_sizes(statement.declared)}:
        raise BadInput(f"{OTHER_COUNTS} names {min(unknown)!r}, which is no size of the claim")
    found, lengths = dict(design.counts) if design else {}, _lengths(data, statement)
    found |= {size: _counts(data, size, lengths.get(size), statement) for size in statement.sizes if size not in found}
    for size in known_sizes(statement.declared):
        key, listed = given_counts(data, size, statement)
        if listed is not None and size not in found:
            raise BadInput(f"the instance gives {key}, but nothing in the claim has the size {size}")
    for size, counts in found.items():
        if size in data and entries.scalar(data[size], size) != sum(counts):
            raise BadInput(f"{size} is given as {data[size]}, but the arrays make it {sum(counts)}")
    return found
