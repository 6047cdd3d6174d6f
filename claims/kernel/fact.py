"""A textbook fact, written as a formula so that it can be tested like any claim."""

from dataclasses import dataclass

from claims.kernel.terms import Kind

PLACEHOLDERS: tuple[tuple[str, Kind], ...] = (
    *((label, "number") for label in ("a", "b", "mu")),
    *(("u", "d"), ("v", "d"), ("p", "n"), ("q", "n")),
)


@dataclass(frozen=True)
class Fact:
    """`formula` is never false where `assume` holds, whatever stands for its placeholders.

    The placeholders are the numbers a and b, the vectors u and v of length d, the vectors p and q of length n, the
    column j, and mu, which is n * lam under the default objective. Inside `prob` they do not depend on the noise.
    `on`, `opens` and `tier` only say when to try the fact, and cannot make a proof wrong.
    """

    name: str
    formula: str
    assume: str = "n > 0"
    either_length: bool = False  # it holds with p and q in place of u and v too
    exists: bool = False  # it holds for some u, not for every u
    on: tuple[str, ...] = ()  # patterns, each of which must match a term at hand
    opens: bool = True  # it may bring in new terms; otherwise it only relates those at hand
    tier: int = 0  # the prover tries few facts first
