"""Spellings that an author may use for one symbol, such as a penalty with and without its n."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

_RESPELLINGS: dict[str, tuple[str, str | Callable[[re.Match[str]], str]]] = {
    "a variant of a Greek letter": (r"\\var", r"\\"),
    "the size of the sample as a label": (r"_\{n\}", ""),
    "a star or a zero below": (r"_\{([*0])\}$", r"^{\1}"),
    "a small letter with a word below": (r"^[A-Z](?=_\{[a-z]{3,}\}$)", lambda letter: letter[0].lower()),
    "a small response": (r"^y$", "Y"),
}


def strays(relations: Sequence[frozenset[str]], spellings: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """For each symbol that only one relation has, another spelling of it that several have."""
    counts = Counter(key for each in relations for key in each)
    pairs = ((key, other) for key, others in spellings.items() for other in others)
    return {key: other for key, other in pairs if counts[key] == 1 < counts[other]}


def twins(relations: Sequence[frozenset[str]]) -> dict[str, list[str]]:
    """For each symbol, its other spellings that it never meets in a relation."""
    groups: dict[str, list[str]] = defaultdict(list)
    for key in sorted(frozenset[str]().union(*relations)):
        plain = key
        for pattern, other in _RESPELLINGS.values():
            plain = re.sub(pattern, other, plain)
        groups[plain].append(key)
    return {
        key: [other for other in keys if other != key and not any({key, other} <= each for each in relations)]
        for keys in groups.values()
        for key in keys
    }
