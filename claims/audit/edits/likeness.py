"""How well an edit fits what the author writes elsewhere. It only orders the candidates for a repair."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache

from claims.audit.edits.edit import Change, Edit
from claims.core.model import WORDS
from claims.core.terms import Expr, constant, sides

_PRODUCTS, _SUMS = ("*", "/", "neg"), ("+", "-")
_MOST_GAINED = 2


def _factors(term: Expr) -> tuple[Fraction, Counter[str]]:
    if (value := constant(term)) is not None:
        return value, Counter()
    if term.op == "neg":
        coefficient, powers = _factors(term.args[0])
        return -coefficient, powers
    if term.op not in _PRODUCTS:
        return Fraction(1), Counter([f"({' '.join([term.op, term.label, *map(shape, term.args)])})"])
    (left, powers), (right, others) = map(_factors, term.args)
    (powers.update if term.op == "*" else powers.subtract)(others)
    return left * right if term.op == "*" or not right else left / right, powers


@lru_cache(maxsize=1 << 14)
def shape(term: Expr) -> str:
    """The same for terms that differ only in the order and the grouping of their factors."""
    coefficient, powers = _factors(term)
    return f"{coefficient}:" + "".join(f"{factor}{power}" for factor, power in sorted(powers.items()))


def phrases(term: Expr, within: str = "") -> Iterator[str]:
    """The shapes of its compound parts. A product counts whole, once with its constant and once without."""
    is_piece = any(term.op in group and within in group for group in (_PRODUCTS, _SUMS))
    if term.args and not term.is_statement and not is_piece and constant(term) is None:
        yield shape(term)
        if term.op in _PRODUCTS:
            yield shape(term).partition(":")[2]
    for arg in term.args:
        yield from phrases(arg, term.op)


def _oddities(statement: Expr) -> int:
    """Points for what people seldom write: u - u, u <= u, 1 * u, a factor before a whole sum, a vector named once."""
    nodes = list(statement.walk())
    twins = sum(shape(x.args[0]) == shape(x.args[1]) for x in nodes if x.op in _SUMS or sides(x))
    ones = sum(constant(x.args[x.op == "/"]) == 1 for x in nodes if x.op in ("*", "/"))
    sums = sum(arg.op in _SUMS for x in nodes if x.op in ("*", "/") for arg in x.args if arg.is_number)
    uses = Counter(x for x in nodes if x.op == "name" and x.is_vector and x.label not in WORDS)
    return 2 * twins + ones + sums + list(uses.values()).count(1)


def points(old: Expr, new: Expr, edits: Sequence[Edit], familiar: Collection[str]) -> int:
    """The fewer, the likelier: for a common slip, and for an edit that brings in phrases which the author uses."""
    gained = sum(phrase in familiar for phrase in phrases(new)) - sum(phrase in familiar for phrase in phrases(old))
    # A slip is often a familiar term in the wrong place, so a loss says nothing. Nor does a familiar constant.
    most = 0 if all(edit.change.subject == Change.CONSTANT.subject for edit in edits) else _MOST_GAINED
    return sum(edit.rarity for edit in edits) + max(_oddities(new) - _oddities(old), -1) - min(max(gained, 0), most)
