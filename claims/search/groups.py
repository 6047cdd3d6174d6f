"""Partitions of an instance: how to draw one, and its neighbours."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import combinations, islice

from claims.kernel.evaluate.instance import Groups

_MERGED = 12  # pairs of groups


def grouped(keys: Iterable[Hashable]) -> Groups:
    """The partition in which two indices share a group if they have one key."""
    found: dict[Hashable, set[int]] = {}
    for index, key in enumerate(keys):
        found.setdefault(key, set()).add(index)
    return tuple(map(frozenset, found.values()))


def keys_of(groups: Groups) -> list[int]:
    """For each index, the place of its group."""
    return [place for _, place in sorted((k, place) for place, group in enumerate(groups) for k in group)]


def drawn(choose: Callable[[int], int], length: int) -> Groups:
    """Blocks of one size, or any groups. The first choice gives pairs, the smallest groups that are no columns."""
    size = (2, 0, 0, 3, length, 1)[choose(6)]
    return grouped(k // size if size else choose(length // 2 + 1) for k in range(length))


def neighbours(groups: Groups, sets: Iterable[frozenset[int]] = ()) -> Iterator[Groups]:
    """Its groups cut by each set, one index set apart, two groups merged, and blocks of one size."""
    keys = keys_of(groups)
    for kept in (*sets, *({k} for k in range(min(len(keys), 8)))):
        yield grouped((key, k in kept) for k, key in enumerate(keys))
    for first, second in islice(combinations(range(len(groups)), 2), _MERGED):
        yield grouped(first if key == second else key for key in keys)
    for size in (2, 3, 1, len(keys)):
        yield grouped(k // size for k in range(len(keys)))
