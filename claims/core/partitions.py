"""Partitions. The number of parts is a size, so a loop over the parts is a loop over its indices like any other."""

from claims.core.sorts import Partitions, Size
from claims.core.terms import Expr, call


def count_of(label: str) -> Size:
    """The size that counts the parts of a user's partition. It is spelled as a formula has it."""
    return f"len({label})"


def counted_by(size: Size) -> str | None:
    """The user's partition whose parts this size counts."""
    label = size.removeprefix("len(").removesuffix(")")
    return label if count_of(label) == size else None


def is_partition(term: Expr) -> bool:
    return type(term.sort) is Partitions


def part(partition: Expr, index: Expr) -> Expr:
    return call("part", partition, index)


def part_at(index: Expr, term: Expr) -> Expr | None:
    """The part with this index, if the term speaks of it."""
    return next((node for node in term.walk() if node.op == "part" and node.args[1] is index), None)
