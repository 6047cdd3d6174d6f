"""A fact that is not taken on trust, as formula text."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from claims.core.errors import BadInput
from claims.core.sorts import NUMBER, Declared, Indices, Matrices, Sets, Size, Vectors
from claims.kernel.proof.fact import Fact
from claims.syntax.read.parse import parse

# The lengths of u and of p, the most general first. A lemma takes the first pair with which it can be read.
_LENGTHS = (("m", "r"), ("m", "m"), ("m", "n"), ("d", "n"))


def _placeholders(right: Size, left: Size) -> Declared:
    """What each letter stands for. A matrix takes u to a vector like p."""
    sorts = {
        "abc": NUMBER,
        "uvw": Vectors(right),
        "pq": Vectors(left),
        "MZ": Matrices(left, right),
        "TU": Sets(right),
        "ik": Indices(right),
    }
    return tuple((letter, sort) for letters, sort in sorts.items() for letter in letters)


@dataclass(frozen=True)
class Lemma:
    key: str
    formula: str
    assume: str = "0 == 0"
    hints: tuple[str, ...] = ()  # steps from which `python -m claims.prove.build_lemmas` finds its proof
    sorts: Declared = ()  # of the placeholders that do not have their usual one

    @cached_property
    def fact(self) -> Fact:
        for lengths in _LENGTHS[:-1]:
            with suppress(BadInput):
                return self._read(_placeholders(*lengths))
        return self._read(_placeholders(*_LENGTHS[-1]))

    def _read(self, declared: Declared) -> Fact:
        declared = tuple(dict((*declared, *self.sorts)).items())
        return Fact(self.key, parse(self.formula, declared), parse(self.assume, declared))
