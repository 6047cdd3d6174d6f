"""How far the rules may reach at each level. An atom's age counts the facts between it and the claim."""

from typing import NamedTuple


class Limits(NamedTuple):
    age: int  # of the atoms that most rules look at. Loops and rewriting go one further
    witness_age: int  # of a loop for which a witness is chosen
    indices: int  # at hand, beyond which none is chosen
    pair_age: int  # of an inner product that is bounded by norms
    triangle_age: int  # of a norm in a triangle inequality
    rewrites: int  # new instances of "equals for equals"
    rewrite_rounds: int
    new_quarters: int  # how much of an inner product with a zero vector may be new
    digits: int  # of the value of a constant
    solver_effort: int  # in multiples of the steps that z3 is usually given


# Each row gives one limit at the levels from 0 to 4.
_BY_LEVEL = {
    "age": (0, 1, 2, 3, 4),
    "witness_age": (0, 2, 3, 4, 5),
    "indices": (8, 10, 12, 14, 16),
    "pair_age": (1, 1, 1, 2, 3),
    "triangle_age": (2, 2, 2, 3, 4),
    "rewrites": (0, 60, 120, 180, 240),
    "rewrite_rounds": (0, 2, 3, 3, 3),
    "new_quarters": (0, 0, 1, 2, 3),
    "digits": (2, 2, 9, 9, 9),
    "solver_effort": (1, 1, 1, 2, 2),
}
LEVELS = tuple(Limits(*column) for column in zip(*(_BY_LEVEL[limit] for limit in Limits._fields), strict=True))
