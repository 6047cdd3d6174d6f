"""A family in words, which suit both the terminal and the report."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import chain, count

from claims.audit.records import Case, Factor, Family, Growth, Stated
from claims.core.partitions import counted_by

_LINES = {"n": "row", "d": "column"}


def _power(base: str, power: Fraction) -> str:
    if power == Fraction(1, 2):
        return f"√{base}"
    return base if power == 1 else f"{base}^{power}" if power.denominator == 1 else f"{base}^({power})"


def _factor(factor: Factor, k: str, letters: Mapping[str, str]) -> str:
    """`letters` stand for logarithms."""
    powers = [(k, Fraction(factor.power))]
    powers += [(letters.get(term, term), Fraction(power)) for term, power in factor.logarithms.items()]
    above = [_power(base, power) for base, power in powers if power > 0]
    below = [_power(base, -power) for base, power in powers if power < 0]
    return "/".join(["·".join(above) or "1", *below])


def _joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _growth(size: str, growth: Growth, in_blocks: bool, k: str, has_design: bool) -> Iterator[str]:
    line = _LINES[size] if has_design and size in _LINES else "entry"
    where = f"along {size}, " if line == "entry" else ""
    if repeats := growth.copies - (in_blocks and growth.copies > 0):
        yield f"{where}repeat each {line} {_power(k, Fraction(repeats))} times"
    if growth.length > growth.copies:
        yield f"pad with zeros until {size} is {_power(k, Fraction(growth.length))} times what it was"


def _recipe(family: Family, k: str, letters: Mapping[str, str], has_design: bool) -> Iterator[str]:
    if family.blocks:
        copied = _joined([size for size, growth in family.sizes.items() if growth.copies and not counted_by(size)])
        yield f"take {k} copies of it along {copied}, as blocks on a diagonal"
    for size, growth in family.sizes.items():
        if partition := counted_by(size):
            yield f"let each of {k} copies have its own groups in {partition}"
        else:
            yield from _growth(size, growth, family.blocks, k, has_design)
    by_factor: dict[str, list[str]] = {}
    for label, factor in family.factors.items():
        by_factor.setdefault(_factor(factor, k, letters), []).append(label)
    yield from (f"multiply {_joined(labels)} by {factor}" for factor, labels in by_factor.items())


def family_sentences(case: Case, stated: Stated | None) -> Iterator[str]:
    """How the other members are made from the instance, and what becomes of the two sides."""
    if (family := case.family) is None:
        return
    taken = {*case.instance, *family.sizes, *(dict(stated.statement.declared) if stated else ())}
    taken |= {*stated.statement.sizes, *stated.statement.abbreviations} if stated else set()
    k = next(label for label in chain("krpq", (f"k{i}" for i in count(1))) if label not in taken)
    logarithms = dict.fromkeys(term for factor in family.factors.values() for term in factor.logarithms)
    unused = (label for label in chain("L", (f"L{i}" for i in count(1))) if label not in taken)
    letters = dict(zip(logarithms, unused, strict=False))
    recipe = "; ".join(_recipe(family, k, letters, "X" in case.instance))
    yield f"For {k} = 1, 2, 3, ..., start from this instance: {recipe}."
    yield from (f"{letter} is the new {term} divided by the old." for term, letter in letters.items())
    ratio = _factor(family.ratio, k, {})
    yield f"The hypotheses hold for every {k}, and left side / right side grows at least like {ratio}."
