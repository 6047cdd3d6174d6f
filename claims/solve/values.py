"""Between a caller's Python values and the JSON form of an instance."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq

from claims.core.errors import BadInput
from claims.syntax.stored.instance_writer import ELSEWHERE, PLUS, PROOFS


def listed(value: Any) -> Any:
    """Arrays, tuples and sets as lists, and mappings as dictionaries, at any depth."""
    if type(value) in (str, int, float):  # there may be millions, and the tests below are slow
        return value
    if isinstance(value, Mapping):
        return {key: listed(part) for key, part in value.items()}
    if np.ma.is_masked(value):
        raise BadInput("an array has masked entries; fill them, or leave them out")
    if hasattr(value, "toarray"):  # a sparse matrix
        return listed(value.toarray())
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        return (array.astype(str) if array.dtype.kind == "f" else array).tolist()  # a float is read as it prints
    return list(map(listed, value)) if isinstance(value, Iterable) and not isinstance(value, str) else value


def fraction(x: fmpq) -> Fraction:
    return Fraction(int(x.p), int(x.q))


def in_fractions(value: Any) -> Any:
    """An instance's JSON with a `Fraction` for each number. Indices and counts stay integers."""
    if isinstance(value, dict):
        return {key: part if key in ("law", PROOFS, PLUS) else in_fractions(part) for key, part in value.items()}
    if isinstance(value, list):
        return list(map(in_fractions, value))
    return fraction(fmpq(value)) if isinstance(value, str) and value != ELSEWHERE else value
