"""Stored numbers, instances and proof lines, made ready for a reader of either the terminal or the report."""

import re
from collections.abc import Callable, Iterator
from decimal import ROUND_HALF_EVEN, Context, Decimal
from math import prod
from typing import Any

from claims.audit.checks.describe import rounded
from claims.audit.records import Case, Evidence, Stated
from claims.core.errors import BadInput
from claims.core.model import N
from claims.core.sorts import STATEMENT
from claims.core.terms import Expr
from claims.syntax.statement import GAUSSIAN
from claims.syntax.stored.certificates import NamedGoal, decoded
from claims.syntax.stored.entries import rational
from claims.syntax.stored.instance_writer import COUNT_KEYS, ELSEWHERE, OTHER_COUNTS, PLUS, POINTS, PROOFS

MAX_ENTRIES = 150  # of an X that is shown
MAX_LENGTH = 24  # of a number that is shown exactly
DIGITS = 6
_EVIDENCE = ("outcomes", "witnesses", "certificates", OTHER_COUNTS, POINTS, PROOFS)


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


def _shapes(instance: Evidence) -> dict[str, tuple[int, ...]]:
    """Of its vectors and matrices, as they are stored."""
    arrays = {key: x for key, x in fields(instance).items() if isinstance(x, list) and x}
    return {key: (len(x), len(x[0])) if isinstance(x[0], list) else (len(x),) for key, x in arrays.items()}


def is_large(instance: Evidence) -> bool:
    return any(prod(shape) > MAX_ENTRIES for shape in _shapes(instance).values())


def largest(instance: Evidence) -> str:
    label, shape = max(_shapes(instance).items(), key=lambda pair: prod(pair[1]))
    return f"{label} is {shape[0]} by {shape[1]}" if len(shape) == 2 else f"{label} has {shape[0]} entries"


def _counts(instance: Evidence) -> dict[str, list[int]]:
    """By size. A name of the user's may be one of these keys, but its numbers are stored as text."""
    found = {size: instance.get(key) for size, key in COUNT_KEYS.items()}
    listed = {size: counts for size, counts in found.items() if isinstance(counts, list) and counts}
    return {size: counts for size, counts in listed.items() if isinstance(counts[0], int) and min(counts) > 0}


def _times(counts: list[int]) -> str:
    return f"repeated {', '.join(power_of_ten(int(count)) for count in counts)} times"


def repeats(instance: Evidence) -> Iterator[str]:
    """How often the stored rows and columns stand in X."""
    for size, counts in _counts(instance).items():
        yield f"{'rows' if size == N.label else 'columns'} {_times(counts)}"


def other_repeats(instance: Evidence) -> Iterator[str]:
    """The same for the sizes that no X shows."""
    for size, counts in (({} if "X" in instance else _counts(instance)) | instance.get(OTHER_COUNTS, {})).items():
        yield f"the entries along {size} are {_times(counts)}"


def is_function(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(entry, dict) for entry in value)


def is_partition(value: Any) -> bool:
    """Numbers are stored as text, so lists of integers are groups of columns."""
    return isinstance(value, list) and any(isinstance(x, int) for part in value if isinstance(part, list) for x in part)


def applications(
    label: str, table: Evidence, write: Callable[[Any], str], literal: Callable[[str], str] = str
) -> Iterator[str]:
    """Each value of an unknown function, as an equation."""
    for entry in table:
        if entry["at"] != ELSEWHERE:
            yield f"{label}({', '.join(map(write, entry['at']))}) = {write(entry['value'])}"
            continue
        terms = [literal(entry[PLUS])] if PLUS in entry else []
        terms += [write(entry["value"])] if entry["value"] != "0" or not terms else []
        argument = "arg" if PLUS in entry else "anything else" if len(table) > 1 else "anything"
        yield f"{label}({argument}) = {' + '.join(terms)}"


def fields(instance: Evidence) -> dict[str, Any]:
    """What a reader needs of an instance, without its counts and what only certifies it."""
    hidden = {*_EVIDENCE, *(COUNT_KEYS[size] for size in _counts(instance))}
    hidden |= {"eps"} if instance.get("law") == GAUSSIAN else set()
    hidden |= {"multipliers"} if isinstance(instance.get("multipliers"), dict) else set()
    return {key: value for key, value in instance.items() if key not in hidden}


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
