"""Works forward from a few comparisons to another. It starts from the longest, and tries cheap moves first."""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from math import inf

from claims.kernel.proof.normal.polynomial import ONE, POSITIVE, Known, Polynomial
from claims.prove.find.given import cancel_assuming_nonzero
from claims.prove.present.gaps import SAME, Rescaling, never_negative, rescaling
from claims.prove.present.moves import MAX_WRITTEN, Comparison, Moves, Parts

_STEPS = (40, 20, 10)  # from the longest comparison, and from the next two
_WORK = 1500  # terms of new rows, in one search
_MAX_BOUNDS = 4  # that are derived
_MAX_TERMS = 12
_SHORT = 3  # lines of a way that is not worth bettering


def _scaled(parts: Parts, weight: Polynomial) -> Parts:
    return tuple((cancel_assuming_nonzero(own * weight), part) for own, part in parts)


class Derivation:
    def __init__(self, given: Sequence[Comparison], goal: Polynomial, op: str, known: Known) -> None:
        self.given, self.goal, self.op, self.known = given, goal, op, known
        self.moves = Moves(given, goal, known)
        self.bounds = [form for row in given for form in (row, *self.moves.powers(row))]
        self.room, self.work = len(self.bounds) + _MAX_BOUNDS, _WORK
        self.starts = sorted(given, key=self._promise, reverse=True)[: len(_STEPS)]

    def _promise(self, row: Comparison) -> tuple[bool, int, int]:
        fits = not row.unwritten and (row.op == "==") == (self.op == "==")
        return fits, len(row.gap.terms), len(row.gap.atoms())

    def _foreign(self, row: Comparison) -> int:
        """How many of its sizes the goal does not speak of."""
        return len({*self.moves.sizes(row.gap)} - self.goal.atoms())

    def _distance(self, row: Comparison) -> float:
        return self._foreign(row) + len(row.gap.terms) / 2 + row.cost - 2.5 * len(row.uses)

    def _next(self, row: Comparison) -> Iterator[Comparison]:
        if len(row.uses) == len(self.given) and len(row.gap.terms) == 2 and not self._foreign(row):
            return  # it bounds the right quantity, but not well enough
        for bound in self.bounds:
            yield from self.moves.substitutions(row, bound)
        if self.op != "==":
            yield from self.moves.weakenings(row)
        if len(row.gap.terms) <= 2 and not row.base:
            yield from self.moves.powers(row)

    def _goal_from(self, row: Comparison, found: Rescaling) -> Comparison:
        """A short sum, and one that is the goal already, need not be a line of its own."""
        goal, weight = (self.goal, self.op, row.uses), found.weight
        if found.divisor != ONE or found.power != SAME:
            return Comparison(*goal, base=row)
        if found.square:
            return Comparison(*goal, ((weight, row),), found.square)
        if row.lines and not found.slack and weight.signs() == POSITIVE:
            square = row.square and (cancel_assuming_nonzero(row.square[0] * weight), row.square[1])
            return Comparison(*goal, _scaled(row.parts, weight), square, row.base)
        return Comparison(*goal, _scaled(row.summands(2), weight))

    def _finished(self, row: Comparison) -> Comparison | None:
        """The goal, if it follows from this row alone."""
        if self.op not in ("<=", row.op):
            return None
        for way in (ONE, -ONE) if row.op == "==" else (ONE,):
            found = rescaling(way * row.gap, self.goal, self.known)
            if found and not (self.op == "==" and (found.slack or found.square)):
                return self._goal_from(row, found._replace(weight=way * found.weight))
        return None

    def _is_worth_keeping(self, row: Comparison) -> bool:
        evident = row.op == "<=" and never_negative(row.gap, self.known)
        return 0 < len(row.gap.terms) <= _MAX_TERMS and not evident

    def _from(self, start: Comparison, steps: int) -> Comparison | None:
        arrival, queue = count(1), [(0.0, 0, start)]
        cheapest = {row.gap: -inf for row in self.given}
        for _ in range(steps):
            if not queue or self.work <= 0:
                break
            row = heappop(queue)[2]
            if done := self._finished(row):
                return done
            for each in self._next(row):
                self.work -= len(each.gap.terms)
                if each.cost < cheapest.get(each.gap, inf) - 1 and self._is_worth_keeping(each):
                    cheapest[each.gap] = each.cost
                    heappush(queue, (self._distance(each), next(arrival), each))
            if len(row.gap.terms) == 2 and row is not start and row.op != "==" and len(self.bounds) < self.room:
                self.bounds.append(row)
        return None

    def search(self) -> Comparison | None:
        """The goal as a row. The first short way to it wins, and otherwise the shortest."""
        found = []
        for row in filter(None, map(self._from, self.starts, _STEPS)):
            found.append(row)
            if row.lines <= _SHORT:
                break
        if not found and len(self.starts) > 2:  # the later starts have left new bounds
            return self._from(self.starts[0], _STEPS[0])
        return min(found, key=lambda row: row.lines, default=None)

    def _lossless(self, row: Comparison) -> Iterator[Comparison]:
        """The row with one bound after another put in, as long as nothing is lost."""
        while True:
            moved = (each for bound in self.bounds for each in self.moves.substitutions(row, bound))
            if not (options := [each for each in moved if each.lossless and each.gap]):
                return
            row = min(options, key=self._distance)
            yield row

    def partial_sum(self) -> Comparison | None:
        """A short sum that can stand in for several of the given rows."""
        sums = (row for start in self.starts for row in self._lossless(start))
        short = (row for row in sums if len(row.gap.terms) <= MAX_WRITTEN + 2)
        useful = (row for row in short if sum(x.uses <= row.uses and not x.unwritten for x in self.given) > 1)
        return max(useful, key=lambda row: len(row.uses), default=None)
