"""The laws of the noise that an instance may name. Each is sub-Gaussian as a vector."""

from itertools import count, product
from operator import mul
from types import MappingProxyType

from flint import fmpq

from claims.kernel.evaluate.algebra.matrices import Rationals
from claims.kernel.evaluate.design.matrix import Design
from claims.kernel.numbers import ONE, ZERO, Undefined

GAUSSIAN = "gaussian"
LAWS = MappingProxyType(
    {
        "rademacher": "each entry of eps takes either sign, independently and with equal probability",
        "spike": "the noise is eps or -eps with equal probability, and otherwise zero",
        "gaussian": "the entries of the noise are independent and normal, with mean 0 and variance sigma**2",
    }
)
MAX_SIGNS = 12

Noise = tuple[fmpq, ...]


def outcomes(law: str, design: Design, eps: Rationals, variance: fmpq) -> list[tuple[fmpq, Noise]]:
    """Probabilities and noise vectors of a finite law with E exp(dot(a, noise)) <= exp(variance * norm2(a)**2 / 2)."""
    if law == "spike" and any(eps):
        mass = _spike_mass(variance / design.total("n", map(mul, eps, eps)))
        spikes = [(mass / 2, tuple(eps)), (mass / 2, tuple(-x for x in eps))]
        return spikes if mass == ONE else [*spikes, (1 - mass, (ZERO,) * len(eps))]
    if any(x * x > variance for x in eps):
        raise Undefined("an entry of eps exceeds sigma, so the law is not sub-Gaussian with that parameter")
    if any(x and copies > 1 for x, copies in zip(eps, design.counts["n"], strict=True)):
        raise Undefined("under the rademacher law each copy of a repeated row has its own sign; write those rows out")
    signs = sum(map(bool, eps))
    if signs > MAX_SIGNS:
        raise Undefined(
            f"eps has {signs} entries that are not zero, and the rademacher law takes at most {MAX_SIGNS}, "
            'since it runs through all their signs; the law "spike" has no such limit'
        )
    return [(fmpq(1, 2**signs), noise) for noise in product(*((x, -x) if x else (x,) for x in eps))]


def _spike_mass(ratio: fmpq) -> fmpq:
    """The least of 1 and all ratio**k * (2k - 1)!!: with this mass no even moment exceeds the Gaussian's."""
    if ratio < fmpq(1, 1000):
        raise Undefined("the spike law takes norm2(eps)**2 up to 1000 * sigma**2")
    mass = ONE
    for odd in count(1, 2):
        if ratio * odd >= ONE:
            break
        mass *= ratio * odd
    return mass
