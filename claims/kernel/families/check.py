"""Whether every member of a family meets the hypotheses of a rate, and the ratio of its two sides is unbounded."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from flint import fmpq

from claims.core.convex import recognise
from claims.core.coordinates import in_each_entry
from claims.core.estimators import Estimator
from claims.core.model import J
from claims.core.setting import Setting
from claims.core.terms import Expr, logic, sides
from claims.kernel.evaluate.truth import TRUE
from claims.kernel.evaluate.world import World
from claims.kernel.families.family import UNIT, Factor, Family, K, Shape, is_scaled, require
from claims.kernel.families.laws import Laws, bodies, exponent_of
from claims.kernel.numbers import ZERO, signs

MAX_ORDERS = 64
MAX_POWER = 16  # of k in a size


def some_constant_serves(rate: Expr) -> Expr:
    """That left <= c * right for some c > 0 on the instance at hand. An instance that breaks this refutes the rate."""
    left, right = rate.args
    both_zero = logic("and", logic("==", left, 0), logic("==", right, 0))
    return logic("or", logic(">", right, 0), logic("<", left, 0), both_zero)


def _not_negative(laws: Laws, *terms: Expr) -> bool:
    return all(signs(laws.world.number(term))[0] >= 0 for term in terms)


def _orders(laws: Laws, term: Expr) -> frozenset[Factor]:
    """Of a number that is not negative: what it is multiplied by lies from the least of these to the greatest.

    Zero has none. A sum, a maximum and a minimum of such numbers are monotone and homogeneous, so they stay in between.
    """
    if term.op in ("+", "max", "min") and _not_negative(laws, *term.args):
        found = {order for arg in term.args for order in _orders(laws, arg)}
    elif term.op in ("*", "/") and _not_negative(laws, *term.args):
        pairs = product(*(_orders(laws, arg) for arg in term.args))
        found = {left * right if term.op == "*" else left / right for left, right in pairs}
    elif (exponent := exponent_of(term)) and _not_negative(laws, term.args[0]):
        found = {order**exponent for order in _orders(laws, term.args[0])}
    else:
        found = {laws.of(term).factor}
    require(len(found) <= MAX_ORDERS, "a sum has too many terms")
    return frozenset(() if laws.is_zero(term) else found)


def _ratios(laws: Laws, top: Expr, bottom: Expr) -> frozenset[Factor]:
    """top / bottom is multiplied by no less than the least of these."""
    return frozenset(above / below for above, below in product(_orders(laws, top), _orders(laws, bottom)))


def _equated_matrices(statement: Expr) -> list[Expr]:
    """M and N, if the statement is M == N."""
    if statement.op != "all" or statement.body.op != "all" or statement.body.body.op != "==":
        return []
    entries = [side.args[0] for side in statement.body.body.args if side.op == "at"]
    matrices = [entry.args[0] for entry in entries if entry.op == "column"]
    alike = len(matrices) == 2 and matrices[0].sort is matrices[1].sort
    return matrices if alike and in_each_entry("==", *matrices) is statement else []


def _margins(laws: Laws, statement: Expr) -> frozenset[Factor]:
    """A statement that is true on the first member is true on each at which none of these is below 1."""
    if matrices := _equated_matrices(statement):
        laws.common(matrices)  # outside their blocks both are zero
        return frozenset()
    if statement.op in ("and", "all"):
        parts = statement.args if statement.op == "and" else bodies(laws, statement)
        return frozenset(margin for part in parts for margin in _margins(laws, part))
    if statement.op == "or" and (true := [part for part in statement.args if laws.world.truth(part) is TRUE]):
        return _margins(laws, true[0])
    if (pair := sides(statement)) and _not_negative(laws, *pair):
        return _ratios(laws, pair[1], pair[0])
    laws.of(statement)
    return frozenset()


def _minimised(world: World, shape: Shape, estimator: Estimator) -> Laws:
    """Laws under which the copies of the first member's minimiser, times its factor, minimise on each member.

    Among the points that are the same at all copies and zero at idle coordinates, the problem is the first member's
    with its objective multiplied. No other point does better: renumbering a digit, and changing the sign of all idle
    coordinates, leave the problem as it is, and since it is convex, the mean of a point's images is such a point and
    is no worse. The evaluator has seen that no weight is negative, so only norm0 is not convex. Only j
    tells one copy from another.
    """
    world.minimum(estimator)
    laws, parts = Laws(world, shape, estimator.labels), (estimator.objective, *estimator.constraints)
    if any(map(shape.length, shape.sizes)):
        require(recognise(estimator).convex, "a problem with norm0 is not convex")
        require(J.label not in estimator.names, "a problem with j does not treat the copies alike")
    for part in parts:
        laws.of(part)
    return laws


def _dominant(laws: Laws, side: Expr, ops: tuple[str, ...]) -> tuple[Expr, ...]:
    """The side, or its positive parts: a sum and a maximum are at least each, and a minimum is at most each."""
    if side.op in ops and _not_negative(laws, *side.args):
        return tuple(arg for arg in side.args if signs(laws.world.number(arg))[0] > 0)
    return (side,)


@dataclass(frozen=True)
class Conditions:
    """What the factors of the names must meet, given a first member and a shape."""

    units: frozenset[Factor]  # each is 1
    margins: frozenset[Factor]  # none is ever below 1
    ratios: frozenset[frozenset[Factor]]  # in one of these sets, all are unbounded
    logarithms: frozenset[tuple[Expr, fmpq]]  # as in Laws

    @property
    def names(self) -> set[Expr]:
        """Those whose factors matter."""
        factors = (*self.units, *self.margins, *(ratio for ratios in self.ratios for ratio in ratios))
        return {symbol for factor in factors for symbol, _ in factor.powers if is_scaled(symbol)}


def _require_members(setting: Setting, shape: Shape) -> None:
    """That the shape describes instances."""
    partitions = [setting.free[label].sizes for label in setting.free_groups]
    sizes = {*setting.sizes, *(count for _, count in partitions)}
    require(shape.sizes.keys() <= sizes, "a size grows that the claim does not have")
    require(all(0 <= copies <= length <= MAX_POWER for copies, length in shape.sizes.values()), "a size grows wrongly")
    for whole, count in partitions:
        require(not shape.idles(whole) and not shape.idles(count), "idle coordinates are in no group")
        require(shape.copies(count) <= min(shape.copies(whole), 1), "the groups cannot be split so")


def conditions(world: World, rate: Expr, shape: Shape) -> Conditions:
    """Raises NoLaw, or Undefined."""
    setting, laws, (left, right) = world.setting, Laws(world, shape), rate.args
    require(not setting.probabilistic, "there is no law for the noise")
    _require_members(setting, shape)
    require(world.admissible, "the first member does not certainly meet the hypotheses")
    require(all(signs(world.number(side))[0] > 0 for side in rate.args), "a side is not positive on the first member")
    margins = frozenset(margin for hypothesis in setting.hypotheses for margin in _margins(laws, hypothesis))
    _ratios(laws, left, right)  # so both sides are defined and positive on every member
    pairs = product(_dominant(laws, left, ("+", "max")), _dominant(laws, right, ("min",)))
    ratios = frozenset(_ratios(laws, *pair) for pair in pairs)
    estimators = {*setting.estimators_of(setting.names | rate.names), *setting.own_estimators}
    every = [laws, *(_minimised(world, shape, estimator) for estimator in estimators)]
    units = frozenset(unit for each in every for unit in each.units if unit)
    return Conditions(units, margins, ratios, frozenset(pair for each in every for pair in each.logarithms.items()))


def _pace(factor: Factor) -> tuple[Fraction, Fraction]:
    """The powers of k and of log(k) that it grows like."""
    return factor.power_of(K), sum((power for symbol, power in factor.powers if symbol is not K), Fraction(0))


def _never_below_one(factor: Factor, logarithms: dict[Expr, fmpq]) -> bool:
    """A logarithm's factor is at least 1 where it multiplies, and at most its power of k where it divides."""
    least = ZERO
    for symbol, power in factor.powers:
        slope = 1 if symbol is K else logarithms[symbol] if power < 0 else 0
        least += fmpq(power.numerator, power.denominator) * slope
    return bool(least >= ZERO)


def certify(world: World, rate: Expr, family: Family) -> list[Factor]:
    """Unbounded factors such that left / right grows at least like each. Raises NoLaw or Undefined if there is none."""
    needed = conditions(world, rate, family.shape)
    logarithms = dict(needed.logarithms)
    require(family.factors.keys() <= needed.names, "it multiplies something that is not free, or does not matter")
    symbols = {symbol for factor in family.factors.values() for symbol, _ in factor.powers}
    require(symbols <= {K, *logarithms}, "a factor has something other than k and the logarithms that grow")
    require(not any(map(family.resolved, needed.units)), "terms that must change alike do not")
    kept = (_never_below_one(family.resolved(margin), logarithms) for margin in needed.margins)
    require(all(kept), "a later member may break a hypothesis")
    resolved = [[*map(family.resolved, ratios)] for ratios in needed.ratios]
    growing = [ratios for ratios in resolved if ratios and min(map(_pace, ratios)) > _pace(UNIT)]
    require(growing, "the ratio of the two sides is not shown to be unbounded")
    slowest = max(min(map(_pace, ratios)) for ratios in growing)
    return [ratio for ratios in growing for ratio in ratios if _pace(ratio) == slowest]
