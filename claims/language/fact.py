"""A textbook fact, written as a formula so that it can be tested like any claim."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fact:
    """`formula` is never false where `assume` holds, whatever stands for its placeholders.

    The placeholders are the numbers a, b and x, the vectors u and v of length d, the vectors p and q of length n,
    the column j, and mu, which is n * lam under the default objective.
    """

    name: str
    formula: str
    assume: tuple[str, ...] = ()
    either_length: bool = False  # it holds with p and q in place of u and v too
    random: tuple[str, ...] = ()  # inside `prob`, the placeholders that may depend on the noise
    exists: bool = False  # it holds for some u, not for every u
