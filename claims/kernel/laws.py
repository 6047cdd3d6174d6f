"""Finite noise laws that are sub-Gaussian as vectors, so that probabilities are exact sums."""

from itertools import count, product

from flint import fmpq

from claims.kernel.design import Vector, dot
from claims.kernel.numbers import ONE, ZERO, Undefined

LAWS = {
    "rademacher": "each entry of eps takes either sign, independently and with equal probability",
    "spike": "the noise is eps or -eps with equal probability, and otherwise zero",
}
MAX_SIGNS = 12


def outcomes(law: str, eps: Vector, variance: fmpq) -> list[tuple[fmpq, tuple[fmpq, ...]]]:
    """Probabilities and noise vectors of a law with E exp(dot(a, noise)) <= exp(variance * norm2(a)**2 / 2)."""
    if law == "spike" and any(eps):
        mass = _spike_mass(variance / dot(eps, eps))
        spikes = [(mass / 2, tuple(eps)), (mass / 2, tuple(-x for x in eps))]
        return spikes if mass == ONE else [*spikes, (1 - mass, (ZERO,) * len(eps))]
    if any(x * x > variance for x in eps):
        raise Undefined("an entry of eps exceeds sigma, so the law is not sub-Gaussian with that parameter")
    signs = sum(map(bool, eps))
    if signs > MAX_SIGNS:
        raise Undefined(f"the law has more than {MAX_SIGNS} random signs")
    return [(fmpq(1, 2**signs), noise) for noise in product(*((x, -x) if x else (x,) for x in eps))]


def _spike_mass(ratio: fmpq) -> fmpq:
    """The least of 1 and all ratio**k * (2k - 1)!!: with this mass no even moment exceeds the Gaussian's."""
    if ratio < fmpq(1, 1000):
        raise Undefined("the spike is too large beside sigma")
    mass = ONE
    for odd in count(1, 2):
        if ratio * odd >= ONE:
            break
        mass *= ratio * odd
    return mass
