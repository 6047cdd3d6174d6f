"""A statement with an unknown constant c, and how large a constant each instance needs."""

from dataclasses import replace
from fractions import Fraction

from flint import fmpq

from claims.kernel.errors import BadInput
from claims.kernel.evaluate import FALSE, World
from claims.kernel.numbers import ONE, Undefined, approximate, bounds
from claims.kernel.terms import Expr, against_zero, constant, isolate, name, number, sides
from claims.search.margin import event_slope, margin, minimiser_worlds
from claims.solve.floats import simplest
from claims.syntax.statement import Statement
from claims.syntax.text import text

UNKNOWN = name("c")
HAIR = fmpq(1, 10**9)


def shortened(x: fmpq) -> fmpq:
    """x if it is a short fraction, and otherwise a decimal of about six digits just below it."""
    if x.height_bits() < 20:
        return x
    unit = fmpq(10) ** (len(str(abs(x.p))) - len(str(x.q)) - 5)
    return (x / unit).floor() * unit


def _monotone(expr: Expr) -> bool:
    """Whether c stands once, and only under operations that keep or reverse order. Where it matters, c is positive."""
    places = [k for k, arg in enumerate(expr.args) if UNKNOWN.label in arg.names]
    if len(places) != 1:
        return expr is UNKNOWN
    inner = expr.args[places[0]]
    if expr.op in ("**", "abs", "sign") or (expr.op, places) == ("/", [1]):
        return _is_factor(inner)
    return expr.op not in ("==", "!=") and inner.kind in ("number", "statement") and _monotone(inner)


def _is_factor(expr: Expr) -> bool:
    inner = [arg for arg in expr.args if UNKNOWN.label in arg.names]
    return expr is UNKNOWN or (expr.op in ("*", "/", "**") and len(inner) == 1 and _is_factor(inner[0]))


class Bound:
    """Levels are `side * c`, so that a higher level is a weaker statement."""

    def __init__(self, statement: Statement) -> None:
        self.open, self.formula, self.side = statement, statement.conclusion, 1
        if UNKNOWN.label not in self.formula.names or any(UNKNOWN.label in h.names for h in statement.hypotheses):
            raise BadInput("the unknown constant c must stand in the formula, and in no hypothesis")
        if not _monotone(self.formula):
            raise BadInput("the unknown constant c must stand once, in an inequality, as a factor, a divisor or a term")
        others = tuple(label for label in statement.scalars if label != UNKNOWN.label)
        self.base = replace(statement, formula=text(self._conclusion(ONE)), scalars=others)
        self.threshold = isolate(UNKNOWN, self.formula)
        self.attained: fmpq | None = None
        self.world: World | None = None  # the instance that needs `attained`

    def orient(self, worlds: list[World]) -> None:
        """Learn from some instances whether a larger c is weaker or stronger."""
        slope = event_slope if self.base.probabilistic else margin
        small, large = self._conclusion(ONE), self._conclusion(fmpq(2))
        self.side = -1 if sum(slope(world, large) - slope(world, small) for world in worlds) > 0 else 1

    def _conclusion(self, level: fmpq) -> Expr:
        return self.formula.replace({UNKNOWN: number(self.side * Fraction(int(level.p), int(level.q)))})

    def at(self, level: fmpq) -> Statement:
        return self.base.concluding(self._conclusion(level))

    def fails(self, world: World, level: fmpq) -> bool:
        return world.judge(self._conclusion(level)) is FALSE

    def breaking(self, level: fmpq) -> fmpq:
        """A level that an instance breaks if it needs `level`."""
        return level - (abs(level) or ONE) * HAIR if self.threshold else level

    def need(self, world: World) -> fmpq | None:
        """A level just below which the instance certainly breaks the statement."""
        if not world.admissible:
            return None
        if self.threshold is None:
            return self._bisected(world)
        try:
            level = shortened(bounds(world.value(self.threshold) * fmpq(self.side))[0])
        except Undefined:
            return None
        return level if self.fails(world, self.breaking(level)) else None

    def _bisected(self, world: World) -> fmpq | None:
        """For a formula that cannot be solved for c. It looks no lower than a little below the best so far."""
        start = fmpq(2) ** (-12 * self.side) * self.side
        low, high = start if self.attained is None else self.attained - abs(self.attained) / 4, None
        if not self.fails(world, low):
            return None
        for _ in range(40):
            probe = low + (abs(low) or ONE) if high is None else simplest((2 * low + high) / 3, (low + 2 * high) / 3)
            low, high = (probe, high) if self.fails(world, probe) else (low, probe)
            if high is not None and high - low < abs(high) / 1000:
                break
        return low

    def consider(self, world: World) -> float:
        """Keep the instance if it needs more than any so far, and give its need as a score."""
        score = -1e9
        for each in minimiser_worlds(self.base, world):
            if (level := self.need(each)) is not None:
                score = max(score, approximate(level))
                if self.attained is None or level > self.attained:
                    self.attained, self.world = level, each
        return score

    def within(self, level: fmpq | None, gap: fmpq) -> bool:
        return level is not None and self.attained is not None and self.attained >= level - abs(level) * gap


def _with_unknown(term: Expr) -> tuple[Expr, Fraction]:
    if (value := constant(term)) is not None:
        return UNKNOWN, value
    if term.op not in ("*", "/"):
        return UNKNOWN * term, Fraction(1)
    first, value = _with_unknown(term.args[0])
    return term.with_args(first, term.args[1]), value


def opened(statement: Statement) -> tuple[Statement, Fraction] | None:
    """A bound with c in place of the leading constant of its greater side, and that constant, which may be 1.

    In a lower bound on a probability, the bound is the event.
    """
    pair, conclusion = sides(statement.conclusion), statement.conclusion
    if pair is None or UNKNOWN.label in dict(statement.declared):
        return None
    inequality = pair[1].args[0] if pair[1].op == "prob" else conclusion
    if (pair := sides(inequality)) is None or against_zero(inequality):
        return None
    greater, value = _with_unknown(pair[1])
    new = inequality.with_args(*(greater if side is pair[1] else side for side in inequality.args))
    formula = text(conclusion.replace({inequality: new}))
    return replace(statement, formula=formula, scalars=(*statement.scalars, UNKNOWN.label)), value
