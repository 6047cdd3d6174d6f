"""When to try each fact. A poor trigger may lose a proof, and can never make one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from claims.prove.find.theory import UNLIMITED, Theory
from claims.prove.rules import conditions
from claims.prove.rules.conditions import Bound, is_a_cross_term, names_the_dimension


@dataclass(frozen=True)
class Trigger:
    fact: str
    patterns: tuple[str, ...]  # in the fact's placeholders; each must match an atom at hand
    level: int = 0  # from which on an instance may bring in new atoms
    brings: int = 0  # how many
    when: Callable[[Theory, Bound, int], bool] = conditions.always

    @cached_property
    def head(self) -> str:
        """The operation or the name of an atom that the first pattern needs, if that is plain without reading it."""
        word = self.patterns[0].partition("(")[0]
        return word if word.isidentifier() and word not in ("dot", "len") else ""

    @cached_property
    def name(self) -> str:
        return f"{self.fact} at {', '.join(self.patterns)}" + (f", level {self.level}" if self in LATE else "")


_DUAL, _EUCLIDEAN = ("norminf", "norm1"), ("norm2", "norm2")
_holder = partial(Trigger, "Hölder's inequality", when=partial(conditions.has_a_central_norm, _DUAL))
_schwarz = partial(Trigger, "Cauchy-Schwarz", when=partial(conditions.has_a_central_norm, _EUCLIDEAN))

# From level 0 on, each of these gives the instances that bring in no new atom. A definition may bring in any number.
_AXIOMS = (
    Trigger("definition of division", ("1 / a",), brings=UNLIMITED),
    Trigger("definition of the square root", ("sqrt(a)",), brings=UNLIMITED),
    Trigger("definition of the absolute value", ("abs(a)",), brings=UNLIMITED),
    Trigger("definition of the sign", ("sign(a)",), brings=UNLIMITED),
    Trigger("definition of the maximum", ("max(a, b)",), brings=UNLIMITED),
    Trigger("definition of the minimum", ("min(a, b)",), brings=UNLIMITED),
    Trigger("definition of log", ("log(a)", "exp(log(a))")),
    Trigger("definition of the Euclidean norm", ("norm2(u)",), brings=UNLIMITED),
    Trigger("definition of the maximum norm", ("norminf(u)",), brings=3),
    Trigger("definition of the identity", ("I[i, k]",), brings=9),
    Trigger("an eigenvalue has an eigenvector/eigmin", ("eigmin(M)",), level=2, brings=9),
    Trigger("an eigenvalue has an eigenvector/eigmin of a block", ("eigmin(M, T)",), level=2, brings=9),
    Trigger("an eigenvalue has an eigenvector/eigmax", ("eigmax(M)",), level=2, brings=9),
    Trigger("an eigenvalue has an eigenvector/eigmax of a block", ("eigmax(M, T)",), level=2, brings=9),
    Trigger("definition of the operator norm/2", ("opnorm2(M)",), brings=UNLIMITED),
    Trigger("definition of the operator norm/1", ("opnorm1(M)",), brings=UNLIMITED),
    Trigger("definition of the operator norm/attained", ("opnorminf(M)",), level=3, brings=9),
    Trigger("rank is the trace of the projection", ("rank(M)", "trace(pinv(M) @ M)")),
    Trigger("definition of the RE constant", ("re(a, T)", "norm2(X @ u)"), level=1, brings=9),
    Trigger("definition of the RE constant/attained", ("re(a, T)",), level=2, brings=9),
    Trigger("definition of the compatibility constant", ("compat(a, T)", "norm2(X @ u)"), level=1, brings=9),
    Trigger("definition of the compatibility constant/attained", ("compat(a, T)",), level=2, brings=9),
    Trigger("definition of col_min", ("col_min",), brings=UNLIMITED),
    Trigger("definition of col_max", ("col_max",), brings=UNLIMITED),
)
_LEMMAS = (
    Trigger("a coordinate is at most the norm/l1", ("norm1(u)",), level=1, brings=3),
    Trigger("a coordinate is at most the norm/squared", ("norm2(u)", "u[i]")),
    Trigger("a coordinate is at most the norm/l2", ("norm2(u)",), level=1, brings=3),
    Trigger("counting/a coordinate", ("norm0(u)",), level=1, brings=3),
    Trigger("counting/at most all", ("norm0(u)", "m"), brings=1),
    _holder(("norminf(u)", "dot(u, v)"), level=1, brings=3),
    Trigger("order of the norms/max below l1", ("norminf(u)", "norm1(u)")),
    Trigger("order of the norms/max below l2", ("norm2(u)",), level=2, brings=1),
    Trigger("order of the norms/l2 below l1", ("norm2(u)", "norm1(u)")),
    Trigger("order of the norms/l1 by its support", ("norm1(u)", "norminf(u)", "norm0(u)")),
    Trigger("order of the norms/l1 below max", ("norm1(u)", "norminf(u)"), brings=1, when=names_the_dimension),
    Trigger("order of the norms/l2 below max", ("norm2(u)", "norminf(u)"), brings=1, when=names_the_dimension),
    _schwarz(("norm2(u)", "norm2(v)", "dot(u, v)")),
    Trigger("Young's inequality", ("norm2(u)", "norm2(v)", "dot(u, v)"), when=is_a_cross_term),
    Trigger("the vector of signs", ("sign(u)",), level=1, brings=9),
    Trigger("Cauchy-Schwarz/on the support", ("norm1(u)", "norm2(u)", "norm0(u)")),
    Trigger("Cauchy-Schwarz/with ones", ("norm1(u)", "norm2(u)"), level=1, brings=1, when=names_the_dimension),
    Trigger("norms see only sizes", ("abs(u)",), level=1, brings=9),
    Trigger("a set has no negative size", ("len(T)",)),
    Trigger("counting/a member", ("len(T)",), level=1, brings=3),
    Trigger("splitting over a set/norm1", ("norm1(u[T])",), level=1, brings=2),
    Trigger("splitting over a set/norm0", ("norm0(u[T])",), level=1, brings=2),
    Trigger("splitting over a set/norminf", ("norminf(u[T])", "norminf(u)"), level=1, brings=1),
    Trigger("a part is at most the whole/norminf", ("norminf(u)", "norminf(u[T])")),
    Trigger("a part is at most the whole/norm2", ("norm2(u)", "norm2(u[T])")),
    Trigger("counting/on a set", ("norm0(u[T])",), brings=1),
    Trigger("definition of the support", ("len(supp(u))",), level=1, brings=2),
    Trigger("Cauchy-Schwarz/on a set", ("norm1(u[T])", "norm2(u[T])"), level=1, brings=1),
    Trigger("Cauchy-Schwarz/on a set, by the whole", ("norm2(u)", "norm1(u[T])"), level=2, brings=1),
    Trigger("order of the norms/on a set", ("norminf(u)", "norm1(u[T])"), level=2, brings=1),
    Trigger("full rank leaves no null vector", ("rank(M)", "norm2(u)", "norm2(M @ u)")),
    Trigger("column norms/each", ("col_max", "norm2(X[:, i])")),
    Trigger("column norms/ordered", ("col_min", "col_max")),
    Trigger("column norms/Cauchy-Schwarz", ("col_max", "norminf(X.T @ p)"), level=2, brings=2),
    Trigger("column norms/triangle inequality", ("col_max", "norm2(X @ u)"), level=2, brings=2),
    Trigger("incoherence/bound", ("incoherence",), level=2, brings=3),
    Trigger("incoherence/maximum norm", ("incoherence", "norminf(u)", "norminf(X.T @ X @ u)"), level=2, brings=1),
    Trigger("incoherence/inner products", ("incoherence", "dot(X @ u, X @ v)"), level=1, brings=3),
    Trigger("incoherence/curvature", ("incoherence", "norm2(X @ u)"), level=1, brings=4),
    Trigger("irrepresentability/l1", ("irrepresentable", "norm1(pinv(X[:, S]) @ X @ u[Sc])"), brings=1),
    Trigger("irrepresentability/max", ("irrepresentable",), level=2, brings=3),
)
EAGER = (*_AXIOMS, *_LEMMAS)
DEFINED_BY_COORDINATES = ("definition of the maximum norm", "definition of the identity", "column norms/each")

# Further occasions, which are not looked for below their level.
LATE = (
    Trigger("counting/at most all", ("norm0(u)",), level=2, brings=1),
    _holder(("norm1(v)", "dot(u, v)"), level=2, brings=1),
    _schwarz(("norm2(u)", "dot(u, v)"), level=2, brings=1),
    _schwarz(("dot(u, v)",), level=3, brings=2, when=partial(conditions.has_both_norms, _EUCLIDEAN)),
    _schwarz(("dot(u, v)",), level=4, brings=2, when=conditions.is_near_pair),
    Trigger("an entrywise product/norm2", ("norminf(u)", "norm2(u * v)"), level=1, brings=1),
    Trigger("a matrix and its transpose stretch alike", ("eigmax(M.T @ M)", "norm2(M.T @ p)"), level=1, brings=1),
    Trigger("definition of the operator norm/bound", ("opnorminf(M)",), level=1, brings=2),
    Trigger("the operator norm bounds/l1", ("opnorm1(M)",), level=1, brings=2),
    Trigger("definition of incoherence", ("incoherence",), level=3, brings=1),
    Trigger("definition of irrepresentable", ("irrepresentable",), level=3, brings=1),
    Trigger("Rayleigh's principle", ("eigmin(M)", "dot(u, M @ u)"), level=1, brings=1),
    Trigger("Rayleigh's principle", ("eigmax(M)", "dot(u, M @ u)"), level=1, brings=1),
    Trigger("Rayleigh's principle", ("eigmin(M)", "norm2(u)"), level=2, brings=1),
    Trigger("Rayleigh's principle", ("eigmax(M)", "norm2(u)"), level=2, brings=1),
    Trigger("Rayleigh's principle", ("eigmin(M)",), level=3, brings=2),
    Trigger("Rayleigh's principle", ("eigmax(M)",), level=3, brings=2),
    Trigger("Rayleigh's principle/block", ("eigmin(M, T)",), level=1, brings=2),
    Trigger("Rayleigh's principle/block", ("eigmax(M, T)",), level=1, brings=2),
)
