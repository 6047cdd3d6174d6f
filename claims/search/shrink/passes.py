"""Simpler neighbours of any instance."""

from collections.abc import Iterator
from itertools import combinations, product

from flint import fmpq

from claims.core.sorts import Size
from claims.kernel.evaluate.instance import Instance
from claims.kernel.numbers import ONE, ZERO
from claims.search.designs import keeping_correlations
from claims.search.edits import (
    arrays,
    axes,
    flat,
    in_other_units,
    lengths,
    matrices,
    rescaled,
    rounded,
    selected,
    vectors,
    with_arrays,
    with_count,
)
from claims.search.shrink.measure import cost, entries
from claims.syntax.statement import Statement
from claims.syntax.stored.entries import MAX_COUNT

_SMALL = [fmpq(x) for x in ("0", "1", "-1", "2", "-2", "1/2", "-1/2", "3", "-3", "4")]
_ROUND = [fmpq(k) for k in (6, 10, 20, 100, 1000, 10**4, 10**6)]


def smaller_counts(setting: Statement, instance: Instance) -> Iterator[Instance]:
    """Round counts, or such that the total is round."""
    for size, counts in instance.counts.items():
        for place, count in ((place, count) for place, count in enumerate(counts) if count > 1):
            digits, rest = len(str(count)), sum(counts) - count
            exponents = sorted({*range(1, 7), digits // 2, 3 * digits // 4, digits - 1, digits})
            others = (1, 2, *(10**k - (rest if k <= 6 else 0) for k in exponents if k <= digits))
            yield from (with_count(instance, size, place, other) for other in others if 0 < other <= MAX_COUNT)


def merged_copies(setting: Statement, instance: Instance) -> Iterator[Instance]:
    """One coordinate in place of its copies, with the sum of their entries: products and l1 norms stay."""
    for size, counts in instance.counts.items():
        along = {label: v for label, v in vectors(instance).items() if axes(setting).get(label) == (size,)}
        for place, count in ((place, count) for place, count in enumerate(counts) if count > 1 and "eps" not in along):
            summed = {label: [x * count if k == place else x for k, x in enumerate(v)] for label, v in along.items()}
            yield (merged := with_arrays(with_count(instance, size, place, 1), summed))
            yield from other_units(setting, merged)


def _subsets(length: int) -> list[list[int]]:
    indices = list(range(length))
    halves = [indices[: length // 2], indices[length // 2 :]] if length > 3 else []
    return [*halves, *(indices[:k] + indices[k + 1 :] for k in reversed(indices) if length > 1)]


def _rows_in_use(
    setting: Statement, instance: Instance, size: Size, kept: list[int]
) -> Iterator[dict[Size, list[int]]]:
    """For each matrix with columns along this size, the rows that are not zero in those that are kept."""
    for label, rows in matrices(instance).items():
        down, across = axes(setting).get(label, (size, size))
        used = [i for i, row in enumerate(rows) if any(row[k] for k in kept)] if down != across == size else []
        if 0 < len(used) < len(rows):
            yield {down: used}


def smaller_shapes(setting: Statement, instance: Instance) -> Iterator[Instance]:
    subsets = {size: _subsets(length) for size, length in reversed(lengths(instance).items())}
    for size, options in subsets.items():
        for kept in options:
            for rows in (*_rows_in_use(setting, instance, size, kept), {}):
                yield selected(setting, instance, {size: kept, **rows})
    for pair in combinations(reversed(subsets), 2) if entries(instance) <= 36 else ():
        for both in product(*(subsets[size] for size in pair)):
            yield selected(setting, instance, dict(zip(pair, both, strict=True)))


def simpler_arrays(setting: Statement, instance: Instance) -> Iterator[Instance]:
    numbers = arrays(instance)
    for relative in (fmpq(1, 2), fmpq(1, 5), fmpq(1, 20), fmpq(1, 200)):
        coarse = {label: [rounded(x, relative) for x in values] for label, values in numbers.items()}
        yield with_arrays(instance, coarse)
        yield from (with_arrays(instance, {k: coarse[k]}) for k in coarse if coarse[k] != numbers[k])
    for label, values in numbers.items():
        for most in (most for most in _ROUND if most < max(map(abs, values))):
            yield with_arrays(instance, {label: [max(-most, min(x, most)) for x in values]})


def _to_whole_numbers(values: list[fmpq]) -> set[fmpq]:
    """Factors that take one of the values to 1, or clear its denominator."""
    return {factor for x in values if x for factor in (1 / abs(x), fmpq(x.q))}


def other_units(setting: Statement, instance: Instance) -> Iterator[Instance]:
    in_matrices = [x for x in dict.fromkeys(flat(map(flat, matrices(instance).values()))) if x]
    for a in sorted({ONE, *_to_whole_numbers(in_matrices[:4])}):
        scaled = arrays(in_other_units(setting, instance, a, ONE))
        others = [x for label, values in scaled.items() if label not in matrices(instance) for x in values[:3] if x]
        for b in sorted({ONE, *_to_whole_numbers(others), *(2 / abs(x) for x in others)}):
            yield in_other_units(setting, instance, a, b)
    numbers = arrays(instance)
    for flipped in combinations([*matrices(instance), *vectors(instance)][:4], 2):
        yield rescaled(instance, dict.fromkeys(flipped, -ONE))
    for label in (*instance.vectors, *instance.matrices, *instance.functions):
        for factor in sorted({-ONE, *_to_whole_numbers(numbers[label][:4])}):
            yield rescaled(instance, {label: factor})
            yield rescaled(instance, dict.fromkeys(numbers, abs(factor)))


def simpler_entries(setting: Statement, instance: Instance) -> Iterator[Instance]:
    for label, values in arrays(instance).items():
        for old in dict.fromkeys(values):
            nearby = (rounded(old, fmpq(1, k)) for k in (2, 5, 20, 200))
            round_ones = (k if old > ZERO else -k for k in _ROUND if k < abs(old))
            options = dict.fromkeys([*_SMALL, *round_ones, *nearby, -old])
            simpler = (x for x in options if cost(x) < cost(old) + 2 and x != old)
            for new in simpler:
                everywhere = with_arrays(instance, {label: [new if x == old else x for x in values]})
                yield everywhere
                yield from keeping_correlations(setting, instance, everywhere.design) if label == "X" else ()
                if 1 < values.count(old) <= 6 and cost(new) < cost(old):
                    for k in (k for k, x in enumerate(values) if x == old):
                        yield with_arrays(instance, {label: [*values[:k], new, *values[k + 1 :]]})
