"""Works forward from a few comparisons to another. It starts from the longest, and tries cheap moves first."""

from collections.abc import Iterator, Sequence, Set
from heapq import heappop, heappush
from itertools import count
from math import inf

from claims.kernel.proof.normal.polynomial import NONNEGATIVE, NOUGHT, ONE, POSITIVE, Known, Polynomial, Signs
from claims.prove.find.gaps import SAME, Rescaling, never_negative, rescaling
from claims.prove.find.given import cancel_assuming_nonzero
from claims.prove.find.rows import Parts, Product, Row
from claims.prove.present.moves import MAX_WRITTEN, Moves

_STEPS = (40, 20, 10)  # from the longest comparison, and from the next two
_WORK = 1500  # terms of new rows, in one search
_MAX_BOUNDS = 4  # that are derived
_MAX_TERMS = 12
_SHORT = 3  # lines of a way that is not worth bettering


def _scaled(parts: Parts, weight: Polynomial) -> Parts:
    return tuple((cancel_assuming_nonzero(own * weight), part) for own, part in parts)


def _lines(row: Row) -> int:
    """How many it takes to write."""
    return 1 + sum(map(_lines, row.before)) if row.before else 0


class Derivation:
    def __init__(self, given: Sequence[Row], unwritten: Set[Row], goal: Polynomial, signs: Signs, known: Known) -> None:
        self.given, self.unwritten, self.goal, self.signs, self.known = given, unwritten, goal, signs, known
        self.moves = Moves(given, unwritten, goal, known)
        self.bounds = [form for row in given for form in (row, *self.moves.powers(row))]
        self.room, self.work = len(self.bounds) + _MAX_BOUNDS, _WORK
        self.starts = sorted(given, key=self._promise, reverse=True)[: len(_STEPS)]

    def _promise(self, row: Row) -> tuple[bool, int, int]:
        fits = row not in self.unwritten and (row.signs == NOUGHT) == (self.signs == NOUGHT)
        return fits, len(row.value.terms), len(row.value.atoms())

    def _foreign(self, row: Row) -> int:
        """How many of its sizes the goal does not speak of."""
        return len({*self.moves.sizes(row.value)} - self.goal.atoms())

    def _distance(self, row: Row) -> float:
        return self._foreign(row) + len(row.value.terms) / 2 + row.cost - 2.5 * len(row.uses)

    def _next(self, row: Row) -> Iterator[Row]:
        if len(row.uses) == len(self.given) and len(row.value.terms) == 2 and not self._foreign(row):
            return  # it bounds the right quantity, but not well enough
        for bound in self.bounds:
            yield from self.moves.substitutions(row, bound)
        if self.signs != NOUGHT:
            yield from self.moves.weakenings(row)
        if len(row.value.terms) <= 2 and not row.base:
            yield from self.moves.powers(row)

    def _goal_from(self, row: Row, found: Rescaling) -> Row:
        """A short sum, and one that is the goal already, need not be a line of its own."""
        goal, weight = (self.goal, self.signs), found.weight
        if found.divisor != ONE or found.power != SAME:
            return Row(*goal, base=row)
        if found.square:
            return Row(*goal, ((weight, row),), (Product(*found.square),))
        if row.before and not found.slack and weight.signs() == POSITIVE:
            return Row(*goal, _scaled(row.parts, weight), tuple(x.times(weight) for x in row.own), row.base)
        return Row(*goal, _scaled(self.moves.summands(row, 2), weight))

    def _finished(self, row: Row) -> Row | None:
        """The goal, if it follows from this row alone."""
        if not row.signs <= self.signs:
            return None
        for way in (ONE, -ONE) if row.signs == NOUGHT else (ONE,):
            found = rescaling(way * row.value, self.goal, self.known)
            if found and not (self.signs == NOUGHT and (found.slack or found.square)):
                return self._goal_from(row, found._replace(weight=way * found.weight))
        return None

    def _is_worth_keeping(self, row: Row) -> bool:
        evident = row.signs == NONNEGATIVE and never_negative(row.value, self.known)
        return 0 < len(row.value.terms) <= _MAX_TERMS and not evident

    def _from(self, start: Row, steps: int) -> Row | None:
        arrival, queue = count(1), [(0.0, 0, start)]
        cheapest = {row.value: -inf for row in self.given}
        for _ in range(steps):
            if not queue or self.work <= 0:
                break
            row = heappop(queue)[2]
            if done := self._finished(row):
                return done
            for each in self._next(row):
                self.work -= len(each.value.terms)
                if each.cost < cheapest.get(each.value, inf) - 1 and self._is_worth_keeping(each):
                    cheapest[each.value] = each.cost
                    heappush(queue, (self._distance(each), next(arrival), each))
            if len(row.value.terms) == 2 and row is not start and row.signs != NOUGHT and len(self.bounds) < self.room:
                self.bounds.append(row)
        return None

    def search(self) -> Row | None:
        """The goal as a row. The first short way to it wins, and otherwise the shortest."""
        found = []
        for row in filter(None, map(self._from, self.starts, _STEPS)):
            found.append(row)
            if _lines(row) <= _SHORT:
                break
        if not found and len(self.starts) > 2:  # the later starts have left new bounds
            return self._from(self.starts[0], _STEPS[0])
        return min(found, key=_lines, default=None)

    def _lossless(self, row: Row) -> Iterator[Row]:
        """The row with one bound after another put in, as long as nothing is lost."""
        while True:
            moved = (each for bound in self.bounds for each in self.moves.substitutions(row, bound))
            if not (options := [each for each in moved if each in self.moves.lossless and each.value]):
                return
            row = min(options, key=self._distance)
            yield row

    def partial_sums(self) -> list[Row]:
        """Short sums that may stand in for several of the given rows, the fullest first, and then ever smaller ones."""
        sums = (row for start in self.starts for row in self._lossless(start))
        short = (row for row in sums if len(row.value.terms) <= MAX_WRITTEN + 2)
        by_count: dict[int, Row] = {}
        for row in (row for row in short if len(row.uses - self.unwritten) > 1):
            by_count.setdefault(len(row.uses), row)
        return [by_count[count] for count in sorted(by_count, reverse=True)[::2]]
