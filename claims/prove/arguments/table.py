"""Every argument by name. Each looks at the claim first, and tries no step unless the claim has its marks."""

from collections.abc import Callable, Mapping
from types import MappingProxyType

from claims.prove.arguments import duality, kkt, moments, weights
from claims.prove.arguments.plan import Plan

ARGUMENTS: Mapping[str, Callable[[Plan], None]] = MappingProxyType(
    {
        "the KKT conditions are sufficient": kkt.sufficient,
        "restrict the KKT conditions and solve them": kkt.restrict_and_solve,
        "KKT conditions under constraints": kkt.under_constraints,
        "the only minimiser is sparse": kkt.only_minimiser,
        "weighted penalties": weights.weighted,
        "no coordinate is negative": weights.not_negative,
        "a change of variable": weights.change_of_variable,
        "balls that hold the dual optimum": duality.dual_balls,
        "convex conjugates": duality.conjugates,
        "Hölder's inequality row by row": duality.by_rows,
        "a proximal step": duality.proximal_step,
        "Markov's inequality for the variable at hand": moments.markov,
        "tails from moments": moments.by_moments,
        "compare tail bounds by logarithms": moments.by_logarithms,
    }
)
