"""How the value of a term on each member of a family follows from its value on the first. What has no law is refused.

The law of a number, a vector or a matrix is a factor: its value on a member is that factor times its first value, at
every copy, and zero at idle coordinates. A set has the same members at every copy, and a statement keeps its truth.
An index stands for any copy of its coordinate. These laws hold if every factor in `Laws.units` is 1.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from types import MappingProxyType
from typing import NamedTuple

from flint import fmpq

from claims.core import model
from claims.core.model import N, X
from claims.core.terms import COMPARISONS, Expr, call, constant, name, restrict
from claims.kernel import numbers
from claims.kernel.evaluate.world import World
from claims.kernel.families.family import UNIT, Factor, K, NoLaw, Shape, k_to, require
from claims.kernel.numbers import ZERO, bounds, signs

HALF = Fraction(1, 2)
_GRAM = X.T @ X / N


class Law(NamedTuple):
    factor: Factor = UNIT
    digits: int = 0  # a matrix is zero where its row and column differ in one of this many first digits
    idle: bool = False  # a set may hold idle coordinates


class Laws:
    """`world` is the first member. The names in `varying` may have any value there, not only the one that it gives."""

    def __init__(self, world: World, shape: Shape, varying: frozenset[str] = frozenset()) -> None:
        self.world, self.shape, self.varying = world, shape, varying
        self.units: set[Factor] = set()
        self.logarithms: dict[Expr, fmpq] = {}  # each with a p such that its factor lies from 1 to k**p
        self._known: dict[Expr, Law] = {}

    def of(self, term: Expr) -> Law:
        if term not in self._known:
            require(term.op in RULES, f"there is no law for {term.op}")
            self._known[term] = RULES[term.op](self, term)
        return self._known[term]

    def is_zero(self, term: Expr) -> bool:
        """For a term that has a law: True only if it is zero on every member, so that any factor is right for it."""
        if not (term.is_number or term.is_vector) or term.names & self.varying:
            return False
        entries = self.world.vector(term) if term.is_vector else [self.world.number(term)]
        return all(signs(x) == (0, 0) for x in entries)

    def common(self, terms: Iterable[Expr]) -> Law:
        """The one law of terms that are added or compared."""
        laws = [(term, self.of(term)) for term in terms]
        first, *others = [law for term, law in laws if not self.is_zero(term)] or [Law()]
        require(all(law.digits == first.digits for law in others), "matrices with unlike blocks are added")
        self.units |= {law.factor / first.factor for law in others}
        return first

    def unchanged(self, term: Expr) -> Law:
        self.units.add(self.common([term]).factor)
        return Law()

    def spread(self, vector: Expr) -> tuple[Factor, int]:
        """Its factor, and the p such that each entry stands k**p times. A matrix's column is zero outside its block."""
        if vector.op == "column":
            matrix, _ = map(self.of, vector.args)
            return matrix.factor, self.shape.copies(vector.length) - matrix.digits
        if vector.op == "on":
            return self.of(vector.args[0]).factor, self.members(vector.args[1])
        if vector.op == "@" and vector.args[0].op == "T" and (block := vector.args[0].args[0]).op == "columns":
            return self.spread(restrict(block.args[0].T @ vector.args[1], block.args[1]))
        return self.of(vector).factor, self.shape.copies(vector.length)

    def members(self, kept: Expr) -> int:
        """The p such that a set holds k**p copies of each member. A group that is split has one first digit."""
        if kept.op != "part":
            self.of(kept)
            return self.shape.copies(kept.length)
        self.of(kept.args[1])
        return self.shape.copies(kept.length) - self.shape.copies(kept.args[0].width)

    def require_no_idle(self, domain: Expr) -> None:
        """Of a set, or of a size. One that is partitioned has none."""
        if domain.op != "part":
            idle = self.of(domain).idle if domain.is_set else self.shape.idles(domain.label)
            require(not idle, "idle coordinates would count")

    def block_diagonal(self, matrix: Expr) -> Law:
        """The law of a matrix in which no two copies of a column meet."""
        law = self.of(matrix)
        require(law.digits == self.shape.copies(matrix.width), "repeated columns are dependent")
        return law


Rule = Callable[[Laws, Expr], Law]


def _name(laws: Laws, term: Expr) -> Law:
    if term.label in _OF_DESIGN:
        return _OF_DESIGN[term.label](laws, term)
    if term in model.DEFINITIONS:
        return laws.of(model.DEFINITIONS[term])
    if term.is_number and term.label in laws.world.instance.all_counts:
        return Law(k_to(laws.shape.length(term.label)))
    if term.is_set or term.is_index:
        return Law()
    setting = laws.world.setting
    chosen = {"X", "theta_star", "eps", *setting.free, *setting.free_scalars, *setting.minimisers}
    has_entries = term.is_number or term.is_vector or term.is_matrix
    require(has_entries and term.label in chosen, f"there is no law for {term.label}")
    digits = min(laws.shape.blocks, *map(laws.shape.copies, term.sort.sizes)) if term.is_matrix else 0
    return Law(Factor.of([(term, 1)]), int(digits))


def _filled(laws: Laws, term: Expr) -> Law:
    """Ones, and the identity."""
    laws.require_no_idle(name(term.length))
    return Law(digits=laws.shape.copies(term.length) if term.is_matrix else 0)


def _unitless(laws: Laws, term: Expr) -> Law:
    for arg in term.args:
        laws.of(arg)
    return Law()


def _first(laws: Laws, term: Expr) -> Law:
    """An operation that keeps the law of its first argument. Any other only selects entries."""
    _unitless(laws, term)
    return laws.of(term.args[0])


def _product(laws: Laws, term: Expr) -> Law:
    left, right = map(laws.of, term.args)
    return Law(left.factor * right.factor ** (-1 if term.op == "/" else 1), max(left.digits, right.digits))


def _power(laws: Laws, term: Expr) -> Law:
    if (exponent := exponent_of(term)) is None:
        laws.unchanged(term.args[0])
        return laws.unchanged(term.args[1])
    return Law(laws.of(term.args[0]).factor ** exponent)


def exponent_of(term: Expr) -> Fraction | None:
    """Of a root, or of a power whose exponent is a literal."""
    return HALF if term.op == "sqrt" else constant(term.args[1]) if term.op == "**" else None


def _logarithm(laws: Laws, term: Expr) -> Law:
    """For c > 1 and p > 0, log(c * k**p) is log(c) times 1 + p * log(k) / log(c), which is at most k**(p / log(c))."""
    factor = laws.of(term.args[0]).factor
    power, first = factor.power_of(K), bounds(laws.world.number(term))[0]
    if power <= 0 or first <= ZERO or term.names & laws.varying or term.ops & {"index", "listed"}:
        return laws.unchanged(term.args[0])
    laws.units.add(factor / k_to(power))
    laws.logarithms[term] = numbers.short_bounds(fmpq(power.numerator, power.denominator) / first)[1]
    return Law(Factor.of([(term, 1)]))


def _norm(laws: Laws, term: Expr) -> Law:
    factor, times = laws.spread(term.args[0])
    root = {"norm0": Fraction(1), "norm1": Fraction(1), "norm2": HALF, "norminf": Fraction(0)}[term.op]
    return Law((UNIT if term.op == "norm0" else factor) * k_to(times * root))


def _dot(laws: Laws, term: Expr) -> Law:
    (left, p), (right, q) = map(laws.spread, term.args)
    require(max(p, q) == laws.shape.copies(term.args[0].length), "two columns may lie in different blocks")
    return Law(left * right * k_to(min(p, q)))


def _column(laws: Laws, term: Expr) -> Law:
    law = _first(laws, term)
    require(not law.digits, "a column is not the same in all blocks")
    return law


def _matrix_product(laws: Laws, term: Expr) -> Law:
    """The sum runs freely over the digits that neither factor ties down. The result is tied where both are."""
    left, right = map(laws.of, term.args)
    free = laws.shape.copies(term.args[0].width) - max(left.digits, right.digits)
    return Law(left.factor * right.factor * k_to(free), min(left.digits, right.digits))


def _of_matrix(laws: Laws, term: Expr) -> Law:
    """Each of the k**digits blocks is the Kronecker product of the first member with ones, k**down by k**across."""
    factor, digits, _ = laws.of(term.args[0])
    down, across = (laws.shape.copies(size) - digits for size in term.args[0].sort.sizes)
    return {
        "rank": Law(k_to(digits)),
        "trace": Law(factor * k_to(digits + down)),
        "opnorm1": Law(factor * k_to(down)),
        "opnorm2": Law(factor * k_to((down + across) * HALF)),
        "opnorminf": Law(factor * k_to(across)),
        "pinv": Law((factor * k_to(down + across)) ** -1, digits),
    }[term.op]


def _of_blocks(laws: Laws, term: Expr) -> Law:
    """A block-diagonal matrix has the eigenvalues of its blocks, and is inverted block by block.

    On a group that is split it has those eigenvalues too, but its inverse lies in one block only.
    """
    matrix, *kept = term.args
    laws.require_no_idle(kept[0] if kept else name(matrix.length))
    law = laws.block_diagonal(matrix)
    if term.op != "inv":
        return Law(law.factor)
    _unitless(laws, term)
    return Law(law.factor**-1, law.digits)


def _cone(laws: Laws, term: Expr) -> Law:
    """The cone joins the blocks, so with more of them re and compat may fall. In two cases they cannot.

    Copies of a direction have its quotient, so neither rises, and neither lies below c_min: so it stays if it is c_min.
    If the set holds every column there is no cone, and the bounds of the blocks add up, for compat by Cauchy-Schwarz.
    A direction's entries at idle columns only use up the cone, which leaves compat as it is, but they lower re.
    """
    alpha, kept = term.args
    laws.unchanged(alpha)
    laws.require_no_idle(kept if term.op == "compat" else model.D)
    laws.of(kept)
    if laws.shape.copies(kept.length):
        world = laws.world
        whole = world.number(call("len", kept)) == world.number(model.D)
        least = whole or signs(world.number(term), world.number(name("c_min"))) == (0, 0)
        require(least, f"{term.op} may fall with more blocks")
    return Law(laws.block_diagonal(_GRAM).factor)


def _column_norm(laws: Laws, term: Expr) -> Law:
    if term.label == "col_min":
        laws.require_no_idle(model.D)
    factor, times = laws.spread(call("column", X, model.J))
    return Law(factor * (k_to(times) / laws.of(N).factor) ** HALF)


def _incoherence(laws: Laws, term: Expr) -> Law:
    laws.require_no_idle(model.D)
    laws.units.add(laws.block_diagonal(_GRAM).factor)
    return Law()


def _irrepresentable(laws: Laws, term: Expr) -> Law:
    """A column is regressed on those of its own block, and an idle one gives 0."""
    laws.block_diagonal(X)
    return Law()


def _cardinality(laws: Laws, term: Expr) -> Law:
    laws.require_no_idle(term.args[0])
    return Law(k_to(laws.members(term.args[0])))


def _part(laws: Laws, term: Expr) -> Law:
    require(laws.members(term) == laws.shape.copies(term.length), "a group that is split lacks some copies")
    return Law()


def _comparison(laws: Laws, term: Expr) -> Law:
    if term.args[0].is_number:
        laws.common(term.args)
    elif laws.shape.copies(term.args[0].length):
        raise NoLaw("the copies of an index are compared")
    return Law()


def bodies(laws: Laws, loop: Expr) -> list[Expr]:
    """On each member the loop runs over copies of each of these, and over nothing else."""
    require(loop.index.is_index, "there is a law only for a loop over indices")
    require(not loop.domain.names & laws.varying, "the range of a loop varies")
    laws.require_no_idle(loop.domain)
    return laws.world.bodies(loop)


def _loop(laws: Laws, term: Expr) -> Law:
    factor = laws.common(bodies(laws, term)).factor
    times = laws.members(term.domain) if term.domain.is_set else laws.shape.copies(term.domain.label)
    return Law(factor * k_to(times if term.op == "sum over" else 0))


_OF_DESIGN: Mapping[str, Rule] = MappingProxyType(
    {
        "c_max": lambda laws, term: laws.of(call("opnorm2", X) ** 2 / N),
        **dict.fromkeys(("col_min", "col_max"), _column_norm),
        "incoherence": _incoherence,
        "irrepresentable": _irrepresentable,
    }
)

RULES: Mapping[str, Rule] = MappingProxyType(
    {
        "name": _name,
        **dict.fromkeys(("ones", "identity"), _filled),
        **dict.fromkeys(("number", "index", "sign", "supp", "in", "and", "or", "not"), _unitless),
        **dict.fromkeys(("+", "-", "max", "min"), lambda laws, term: laws.common(term.args)),
        **dict.fromkeys(("neg", "abs", "at", "on", "T", "columns"), _first),
        **dict.fromkeys(("*", "/", "outer"), _product),
        **dict.fromkeys(("**", "sqrt"), _power),
        "log": _logarithm,
        "exp": lambda laws, term: laws.unchanged(term.args[0]),
        **dict.fromkeys(("norm0", "norm1", "norm2", "norminf"), _norm),
        "dot": _dot,
        "@": _matrix_product,
        "column": _column,
        "diag": lambda laws, term: Law(laws.of(term.args[0]).factor, laws.shape.copies(term.length)),
        **dict.fromkeys(("rank", "trace", "opnorm1", "opnorm2", "opnorminf", "pinv"), _of_matrix),
        **dict.fromkeys(("inv", "eigmin", "eigmax"), _of_blocks),
        **dict.fromkeys(("re", "compat"), _cone),
        "~": lambda laws, term: _first(laws, term)._replace(idle=laws.shape.idles(term.length)),
        "|": lambda laws, term: Law(idle=max(laws.of(arg).idle for arg in term.args)),
        "&": lambda laws, term: Law(idle=min(laws.of(arg).idle for arg in term.args)),
        "len": _cardinality,
        "part": _part,
        **dict.fromkeys(COMPARISONS, _comparison),
        **dict.fromkeys(("sum over", "max over", "min over", "all", "any", "where"), _loop),
    }
)
