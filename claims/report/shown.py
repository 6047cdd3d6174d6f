"""Stored numbers, instances and proof lines, made ready for a reader of either the terminal or the report."""

import re
from collections.abc import Iterator
from decimal import ROUND_HALF_EVEN, Context, Decimal
from math import prod
from typing import Any

from claims.audit.describe import rounded
from claims.audit.records import Case, Evidence, Stated
from claims.core.errors import BadInput
from claims.core.sorts import STATEMENT
from claims.core.terms import Expr
from claims.syntax.certificates import NamedGoal, decoded
from claims.syntax.entries import rational
from claims.syntax.instance_writer import OTHER_COUNTS, POINTS, PROOFS
from claims.syntax.statement import GAUSSIAN

MAX_ENTRIES = 150  # of an X that is shown
MAX_LENGTH = 24  # of a number that is shown exactly
DIGITS = 6
_SHOWN_APART = (
    "row_counts",
    "column_counts",
    "outcomes",
    "witnesses",
    "certificates",
    "multipliers",
    OTHER_COUNTS,
    POINTS,
    PROOFS,
)


def about(spelled: str, digits: int = DIGITS) -> str:
    """A rational, `sqrt(q)`, or the middle of `[low, high]`, rounded."""
    context = Context(prec=digits)
    if ends := interval(spelled):
        value = context.divide(ends[0] + ends[1], 2)
    elif root := re.fullmatch(r"(-?)sqrt\((.*)\)", spelled):
        value = rounded(rational(root[2], "a root"), 2 * digits, ROUND_HALF_EVEN).sqrt(context)
        value = -value if root[1] else value
    else:
        value = rounded(rational(spelled, "a number"), digits, ROUND_HALF_EVEN)
    return f"{value:g}"


def interval(spelled: str) -> tuple[Decimal, Decimal] | None:
    ends = re.fullmatch(r"\[(.+), (.+)\]", spelled)
    return (Decimal(ends[1]), Decimal(ends[2])) if ends else None


def power_of_ten(count: int) -> str:
    """A large round count as 10^k, or a multiple of it."""
    digits = str(count).rstrip("0")
    zeros = len(str(count)) - len(digits)
    return str(count) if zeros < 6 else f"10^{zeros}" if digits == "1" else f"{digits} * 10^{zeros}"


def size(instance: Evidence) -> tuple[int, int]:
    """Of its largest matrix or vector, as it is stored."""
    arrays = (value for value in fields(instance).values() if isinstance(value, list) and value)
    return max(((len(x), len(x[0]) if isinstance(x[0], list) else 1) for x in arrays), key=prod, default=(1, 1))


def is_large(instance: Evidence) -> bool:
    return prod(size(instance)) > MAX_ENTRIES


def repeats(instance: Evidence) -> Iterator[str]:
    """How often the stored rows and columns stand in X."""
    for part in ("row", "column"):
        if counts := instance.get(f"{part}_counts"):
            yield f"{part}s repeated {', '.join(power_of_ten(int(count)) for count in counts)} times"


def fields(instance: Evidence) -> dict[str, Any]:
    """What a reader needs of an instance, without its counts and what only certifies it."""
    unused = ("eps",) if instance.get("law") == GAUSSIAN else ()
    return {key: value for key, value in instance.items() if key not in (*_SHOWN_APART, *unused)}


def is_noiseless(instance: Evidence) -> bool:
    """Whether its law is a finite one that puts all its mass on zero."""
    return instance.get("law") not in (None, GAUSSIAN) and not any(rational(x, "eps") for x in instance["eps"])


def natures(case: Case, stated: Stated | None) -> tuple[str, ...]:
    """For each side, a remark if it is no plain number of the instance but is taken over the law of the noise."""
    if not (stated and case.sides and stated.statement.probabilistic):
        return "", ""
    comparison = reading(stated, case.sides.of or stated.formula)
    return tuple(map(_nature, comparison.args)) if comparison else ("", "")


def _nature(side: Expr) -> str:
    for op, noun in (("prob", "a probability"), ("expectation", "an expectation")):
        if op in side.ops:
            return f" ({noun})" if side.op == op else f" (from {noun})"
    return ""


def numbers(case: Case) -> tuple[dict[str, Any], dict[str, str]]:
    """The instance's own fields, and the computed values. An enclosure of a minimiser replaces the point near it."""
    values = case.values or {}
    enclosed = {label.partition("[")[0] for label, words in values.items() if interval(words)}
    given = {key: value for key, value in fields(case.instance).items() if key not in enclosed}
    return given, {label: words for label, words in values.items() if label not in given}


def reading(stated: Stated, source: str) -> Expr | None:
    """A formula in the record's setting and its proof's own names, or None if it holds words."""
    try:
        goal = NamedGoal.of(stated.statement)
        return goal.read(source, STATEMENT, goal.own_names(decoded(stated.proof)) if stated.proof else ())
    except BadInput:
        return None
