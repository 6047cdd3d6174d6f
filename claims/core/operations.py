"""Every operation of the language, with the sorts that it takes and gives."""

from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from claims.core.sorts import (
    FUNCTION,
    NUMBER,
    STATEMENT,
    AllSets,
    AllVectors,
    Indices,
    Matrices,
    Partitions,
    Sets,
    Sort,
    Vectors,
    matched,
)


class Signature(NamedTuple):
    takes: tuple[Sort, ...]
    gives: Sort


def _to(gives: Sort, *takes: Sort) -> tuple[Signature, ...]:
    return (Signature(takes, gives),)


VECTOR, MATRIX, SQUARE, INDEX, SET = Vectors("m"), Matrices("m", "r"), Matrices("m", "m"), Indices("m"), Sets("m")

_OF_NUMBER, _OF_NUMBERS = _to(NUMBER, NUMBER), _to(NUMBER, NUMBER, NUMBER)
_OF_VECTOR, _OF_MATRIX = _to(NUMBER, VECTOR), _to(NUMBER, MATRIX)
_OF_BLOCK = _to(NUMBER, SQUARE) + _to(NUMBER, SQUARE, SET)
_BY_COORDINATES = _OF_NUMBER + _to(VECTOR, VECTOR)
_SUM = _OF_NUMBERS + _to(VECTOR, VECTOR, VECTOR) + _to(MATRIX, MATRIX, MATRIX)
_QUOTIENT = _OF_NUMBERS + _to(VECTOR, VECTOR, NUMBER) + _to(MATRIX, MATRIX, NUMBER)
_ORDER = _to(STATEMENT, NUMBER, NUMBER)

OPERATIONS: Mapping[str, tuple[Signature, ...]] = MappingProxyType(
    {
        # Numbers
        **dict.fromkeys(("+", "-"), _SUM),
        "neg": _BY_COORDINATES + _to(MATRIX, MATRIX),
        "*": _QUOTIENT + _to(VECTOR, NUMBER, VECTOR) + _to(MATRIX, NUMBER, MATRIX) + _to(VECTOR, VECTOR, VECTOR),
        "/": _QUOTIENT,
        **dict.fromkeys(("**", "max", "min"), _OF_NUMBERS),
        **dict.fromkeys(("sqrt", "log", "exp"), _OF_NUMBER),
        **dict.fromkeys(("abs", "sign"), _BY_COORDINATES),
        # Vectors
        **dict.fromkeys(("norm0", "norm1", "norm2", "norminf"), _OF_VECTOR),
        "dot": _to(NUMBER, VECTOR, VECTOR),
        "at": _to(NUMBER, VECTOR, INDEX),
        "on": _to(VECTOR, VECTOR, SET),
        # Matrices
        "@": _to(VECTOR, MATRIX, Vectors("r")) + _to(Matrices("m", "h"), MATRIX, Matrices("r", "h")),
        **dict.fromkeys(("T", "pinv"), _to(Matrices("r", "m"), MATRIX)),
        "column": _to(VECTOR, MATRIX, Indices("r")),
        "columns": _to(MATRIX, MATRIX, Sets("r")),
        "outer": _to(MATRIX, VECTOR, Vectors("r")),
        "diag": _to(SQUARE, VECTOR),
        "inv": _to(SQUARE, SQUARE) + _to(SQUARE, SQUARE, SET),
        "trace": _to(NUMBER, SQUARE),
        **dict.fromkeys(("eigmin", "eigmax"), _OF_BLOCK),
        **dict.fromkeys(("rank", "opnorm1", "opnorm2", "opnorminf"), _OF_MATRIX),
        # Sets
        "~": _to(SET, SET),
        **dict.fromkeys(("|", "&"), _to(SET, SET, SET)),
        "supp": _to(SET, VECTOR),
        "len": _to(NUMBER, SET),
        "in": _to(STATEMENT, INDEX, SET),
        "part": _to(SET, Partitions("m", "r"), Indices("r")),
        # Statements. `some` is "for some minimiser"
        **dict.fromkeys(("<=", "<", ">=", ">"), _ORDER),
        **dict.fromkeys(("==", "!="), _ORDER + _to(STATEMENT, INDEX, INDEX)),
        **dict.fromkeys(("and", "or"), _to(STATEMENT, STATEMENT, STATEMENT)),
        **dict.fromkeys(("not", "some"), _to(STATEMENT, STATEMENT)),
        "lesssim": _ORDER,  # of a whole claim: one constant c > 0 gives a <= c * b on every instance
        # The model's design and noise
        **dict.fromkeys(("re", "compat"), _to(NUMBER, NUMBER, Sets("d"))),
        "prob": _to(NUMBER, STATEMENT),
        "expectation": _OF_NUMBER,
        # Only proofs have these: "for every noise and every minimiser", and "has an expectation"
        "always": _to(STATEMENT, STATEMENT),
        "integrable": _to(STATEMENT, NUMBER),
    }
)
VARIADIC = ("and", "or", "max", "min")  # they take any number of arguments from one on

# The operations that have no arguments, with the classes of sort that each may have. An "index", and a "listed" set or
# vector, is a value that an evaluator puts in for a bound name. "every" is all vectors or all sets of one size.
LEAVES: Mapping[str, tuple[type[Sort], ...]] = MappingProxyType(
    {
        "name": (type(NUMBER), type(FUNCTION), Vectors, Matrices, Indices, Sets, Partitions),
        "number": (type(NUMBER),),
        "ones": (Vectors,),
        "identity": (Matrices,),
        "index": (Indices,),
        "listed": (Vectors, Sets),
        "every": (AllVectors, AllSets),
    }
)


@lru_cache(maxsize=4096)
def result_sort(op: str, sorts: tuple[Sort, ...]) -> Sort | None:
    """The sort of the operation's value, or None if it does not take arguments of these sorts."""
    if op == "apply":  # an unknown function, then its arguments
        values = all(sort is NUMBER or isinstance(sort, Vectors | Matrices | Indices | Sets) for sort in sorts[1:])
        return NUMBER if len(sorts) > 1 and sorts[0] is FUNCTION and values else None
    if op in VARIADIC and len(set(sorts)) == 1:
        sorts = sorts[:1] * 2
    for takes, gives in OPERATIONS.get(op, ()):
        if len(takes) == len(sorts) and (sizes := matched(zip(takes, sorts, strict=True))) is not None:
            return gives.resized(sizes)
    return None
