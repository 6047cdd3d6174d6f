"""Ways to choose instances of facts. A poor choice may lose a proof, and can never make one."""

from claims.kernel.proof.checker import NO_LEMMAS
from claims.prove.find.theory import Theory
from claims.prove.rules import equations, estimators, expectations, loops, matrices, norms, numbers, probability
from claims.prove.rules.patterns import open_up, relate

LEVELS = 5
_PASSES = 6


def _close(theory: Theory) -> None:
    """Unfold what has come in, until nothing more does."""
    for _ in range(_PASSES):
        before = len(theory.givens)
        for rule in (loops.quantifiers, loops.extremes, equations.recognise, probability.events, relate):
            rule(theory)
        if len(theory.givens) == before:
            return


def define(theory: Theory) -> None:
    """No fact but the definitions of the functions of numbers."""
    theory.context.library = NO_LEMMAS
    relate(theory)
    numbers.counting(theory)


def grow(theory: Theory, level: int) -> None:
    """Level 0 relates the terms at hand. Each later one brings in more."""
    theory.level = level
    _close(theory)
    for rule in (estimators.optimality, norms.widen, matrices.ranks, loops.sums, probability.some, expectations.means):
        rule(theory)
    _close(theory)
    open_up(theory)
    for rule in (matrices.inverses, equations.consequences, norms.attained, norms.triangles, loops.restrictions):
        rule(theory)
    _close(theory)
    for rule in (loops.restrictions, numbers.transcendental, numbers.constants, numbers.counting, relate):
        rule(theory)
