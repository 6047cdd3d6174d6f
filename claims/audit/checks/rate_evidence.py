"""What the evidence for a rate is about. Nothing here searches, so `verify` can use all of it."""

from fractions import Fraction

from claims.audit import records
from claims.core.errors import BadInput
from claims.core.terms import Expr, logic, number
from claims.kernel.evaluate.world import World
from claims.kernel.families.check import certify, some_constant_serves
from claims.kernel.families.family import Factor, Family, Growth, K, Shape
from claims.syntax.statement import Statement
from claims.syntax.stored.entries import rational


def is_rate(statement: Statement) -> bool:
    return statement.conclusion.op == "lesssim"


def _fraction(text: str, what: str) -> Fraction:
    value = rational(text, what)
    return Fraction(int(value.p), int(value.q))


def with_factor(statement: Statement, factor: str) -> Statement:
    """The bound that proves a rate."""
    if not is_rate(statement) or (value := _fraction(factor, "the constant of a rate")) <= 0:
        raise BadInput("only a rate has a constant factor, and that is positive")
    left, right = statement.conclusion.args
    return statement.concluding(logic("<=", left, right if value == 1 else _times(number(value), right)))


def _times(factor: Expr, term: Expr) -> Expr:
    """In front of a product, where it needs no brackets."""
    return term.with_args(_times(factor, term.args[0]), term.args[1]) if term.op in ("*", "/") else factor * term


def on_one_instance(statement: Statement) -> Statement:
    """All that a rate says of a single instance."""
    return statement.concluding(some_constant_serves(statement.conclusion))


def _stored_factor(statement: Statement, factor: Factor) -> records.Factor:
    logarithms = {statement.write(symbol): str(power) for symbol, power in factor.powers if symbol is not K}
    return records.Factor(str(factor.power_of(K)), dict(sorted(logarithms.items())))


def stored_family(statement: Statement, world: World, family: Family) -> records.Family:
    """Raises NoLaw unless the kernel accepts it."""
    ratios = (_stored_factor(statement, ratio) for ratio in certify(world, statement.conclusion, family))
    return records.Family(
        ratio=min(ratios, key=records.Factor.to_json),
        sizes={size: records.Growth(*growth) for size, growth in family.shape.sizes.items()},
        blocks=family.shape.blocks,
        factors={term.label: _stored_factor(statement, factor) for term, factor in family.factors.items()},
    )


def read_family(statement: Statement, stored: records.Family) -> Family:
    def factor(given: records.Factor) -> Factor:
        powers = [(K, given.power), *((statement.read(text, None), p) for text, p in given.logarithms.items())]
        return Factor.of((symbol, _fraction(power, "a power")) for symbol, power in powers)

    shape = Shape({size: Growth(growth.copies, growth.length) for size, growth in stored.sizes.items()}, stored.blocks)
    return Family(shape, {statement.read(label, None): factor(given) for label, given in stored.factors.items()})
