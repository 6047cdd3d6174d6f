"""Polynomials over named unknowns, with negative powers allowed, and SMT-LIB formulas about them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import sha256

from flint import fmpq

from claims.kernel.terms import COMPARISONS

MAX_TERMS = 300

# The first letter of an unknown's name says what is known of it.
POSITIVE, NOT_NEGATIVE, REAL, BOOLEAN = "p", "z", "r", "b"

Monomial = tuple[tuple[str, int], ...]


class TooLarge(Exception):
    """The expansion has more terms than a proof could use."""


@lru_cache(maxsize=65536)
def symbol(sort: str, meaning: str) -> str:
    """One name for one meaning, whatever was proved before: z3's effort depends on the names."""
    return sort + sha256(meaning.encode()).hexdigest()[:32]


def _times(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    powers = dict(left)
    for unknown, k in right:
        powers[unknown] = powers.get(unknown, 0) + k
    return tuple(sorted(item for item in powers.items() if item[1]))


class Polynomial:
    def __init__(self, terms: Iterable[tuple[Monomial, fmpq]] = ()) -> None:
        total: dict[Monomial, fmpq] = {}
        for monomial, c in terms:
            total[monomial] = total[monomial] + c if monomial in total else c
        self.terms = sorted(item for item in total.items() if item[1])
        if len(self.terms) > MAX_TERMS:
            raise TooLarge

    @classmethod
    def constant(cls, value: fmpq | int) -> Polynomial:
        return cls([((), fmpq(value))])

    @classmethod
    def unknown(cls, sort: str, meaning: str) -> Polynomial:
        return cls([(((symbol(sort, meaning), 1),), fmpq(1))])

    def __add__(self, other: Polynomial) -> Polynomial:
        return Polynomial([*self.terms, *other.terms])

    def __neg__(self) -> Polynomial:
        return Polynomial((monomial, -c) for monomial, c in self.terms)

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + -other

    def __mul__(self, other: Polynomial) -> Polynomial:
        return Polynomial((_times(m, k), a * b) for m, a in self.terms for k, b in other.terms)

    def __pow__(self, k: int) -> Polynomial:
        """A negative k needs a single term."""
        if len(self.terms) == 1 or k < 0:
            ((monomial, c),) = self.terms
            return Polynomial([(tuple((unknown, power * k) for unknown, power in monomial if k), c**k)])
        return self * self ** (k - 1) if k else Polynomial.constant(1)

    def split(self) -> tuple[Polynomial, int, Polynomial]:
        """A certainly positive factor, a sign, and the rest, which is the same for all such multiples."""
        if not self.terms:
            return Polynomial.constant(1), 1, self
        powers = [dict(monomial) for monomial, _ in self.terms]
        common = ((u, min(p.get(u, 0) for p in powers)) for u in sorted(self.unknowns) if u[0] == POSITIVE)
        factor = Polynomial([(tuple(item for item in common if item[1]), fmpq(1))])
        rest = self * factor**-1
        lead = rest.terms[0][1]
        return factor * Polynomial.constant(abs(lead)), 1 if lead > 0 else -1, rest * Polynomial.constant(1 / lead)

    @cached_property
    def unknowns(self) -> frozenset[str]:
        return frozenset(unknown for monomial, _ in self.terms for unknown, _ in monomial)

    @cached_property
    def key(self) -> str:
        return repr([(monomial, str(c)) for monomial, c in self.terms])


@dataclass(frozen=True)
class Formula:
    text: str
    unknowns: frozenset[str] = frozenset()
    # The Boolean unknowns that occur under an even number of negations, and under an odd number.
    affirmed: frozenset[str] = frozenset()
    denied: frozenset[str] = frozenset()

    @classmethod
    def unknown(cls, meaning: str) -> Formula:
        label = symbol(BOOLEAN, meaning)
        return cls(label, frozenset({label}), frozenset({label}))

    def __invert__(self) -> Formula:
        if self in (YES, NO):
            return NO if self == YES else YES
        text = self.text[5:-1] if self.text.startswith("(not ") else f"(not {self.text})"
        return Formula(text, self.unknowns, self.denied, self.affirmed)


YES, NO = Formula("true"), Formula("false")


def every(parts: Iterable[Formula]) -> Formula:
    kept = [part for part in dict.fromkeys(parts) if part != YES]
    if NO in kept or len(kept) < 2:
        return NO if NO in kept else kept[0] if kept else YES
    sets = (frozenset().union(*(getattr(p, key) for p in kept)) for key in ("unknowns", "affirmed", "denied"))
    return Formula(f"(and {' '.join(part.text for part in kept)})", *sets)


def either(parts: Iterable[Formula]) -> Formula:
    return ~every(~part for part in parts)


def _term(monomial: Monomial, c: fmpq) -> str:
    size = f"{abs(c.p)}.0" if c.q == 1 else f"(/ {abs(c.p)}.0 {c.q}.0)"
    factors = [size if c > 0 else f"(- {size})", *(unknown for unknown, k in monomial for _ in range(k))]
    return f"(* {' '.join(factors)})" if monomial else factors[0]


_SMT = {-1: "(< {} 0.0)", 0: "(= {} 0.0)", 1: "(> {} 0.0)"}


def compared(difference: Polynomial, op: str) -> Formula:
    """`difference op 0`, wherever no unknown with a negative power is zero."""
    powers = [dict(monomial) for monomial, _ in difference.terms]
    for unknown in sorted(difference.unknowns):
        if (lowest := min(p.get(unknown, 0) for p in powers)) < 0:
            power = -lowest + (lowest % 2 if unknown[0] == REAL else 0)  # an even power keeps the sign
            difference = difference * Polynomial([(((unknown, power),), fmpq(1))])
    _, sign, rest = difference.split()
    allowed = {sign * each for each in COMPARISONS[op]}
    if not rest.unknowns:
        return YES if len(rest.terms) in allowed else NO
    terms = [_term(*term) for term in rest.terms]
    total = f"(+ {' '.join(terms)})" if len(terms) > 1 else terms[0]
    if len(allowed) == 1:
        return Formula(_SMT[allowed.pop()].format(total), rest.unknowns)
    return ~Formula(_SMT[({-1, 0, 1} - allowed).pop()].format(total), rest.unknowns)
