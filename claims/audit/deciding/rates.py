"""The verdict on a rate: a proof with one constant, or a family or an instance on which no constant serves."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from claims.audit.budget import Budget
from claims.audit.checks.questions import witnessed
from claims.audit.checks.rate_evidence import on_one_instance, stored_family, with_factor
from claims.audit.deciding.evidence import case, refutation
from claims.audit.deciding.families import distinct, refuting, shapes
from claims.audit.edits.edit import Change
from claims.audit.edits.slips import corrections
from claims.audit.records import Outcome, Repair, Stated
from claims.core.model import LAM, SPARSITY
from claims.core.terms import Expr, logic
from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.world import World
from claims.kernel.families.family import Shape
from claims.kernel.numbers import Undefined, bounds, inverse, signs
from claims.prove.proof import FULL, QUICK, Earlier, Effort, contradiction, missing_conditions, prove, unproved_hints
from claims.search.margin import examine, minimiser_worlds
from claims.search.refute import refute, smallest, witness
from claims.search.shrink import BUDGET, shrink, size
from claims.search.small import single_worlds, small_worlds
from claims.search.tally import Tally
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement

_LIGHT = replace(QUICK, levels=QUICK.levels - 1)  # it proves most bounds, and fails ten times sooner
_GENEROUS = 1000  # times what the small instances need: if this constant is not proved, no other is tried
_LARGEST = 10**30
_TIGHTER = (1, 4, 16)
_GLANCE = 0.3  # rounds of the search for each further kind of first member
_RATE_EDITS = (Change.EXPONENT, Change.FACTOR, Change.NO_FACTOR, Change.MULTIPLY, Change.DIVIDE)
_REPAIR_PROOFS = 4


def _members(statement: Statement, worlds: Iterable[World]) -> list[World]:
    """Those that meet the hypotheses with both sides positive, under each minimiser, the smallest first."""
    found = []
    for world in chain.from_iterable(minimiser_worlds(statement, each) for each in worlds):
        with suppress(Undefined):
            if world.admissible and all(signs(world.number(side))[0] > 0 for side in statement.conclusion.args):
                found.append(world)
    return sorted(found, key=lambda world: size(world.evidence()))


def _worlds(statement: Statement, instances: Iterable[Instance]) -> Iterator[World]:
    return (World(statement, instance, Solver()) for instance in instances)


def _tiny(statement: Statement, seed: int) -> list[World]:
    worlds = chain(single_worlds(statement.setting, seed), small_worlds(statement.setting, seed))
    return list(_worlds(statement, (world.instance for world in worlds)))


def _simple(tried: list[Shape]) -> list[Shape]:
    return [shape for shape in tried if all(growth.length == 1 for growth in shape.sizes.values())]


def _by_family(statement: Statement, members: list[World], tried: list[Shape]) -> Outcome | None:
    rate = statement.conclusion
    if not (found := next(refuting(rate, distinct(statement, members), tried), None)):
        return None
    shape = [found[1].shape]

    def accept(candidate: World) -> World | None:
        worlds = _members(statement, _worlds(statement, [candidate.instance]))
        return next((each for each, _ in refuting(rate, worlds, shape)), None)

    small = shrink(statement.setting, found[0].evidence(), accept, BUDGET // 20)
    first, family = next(refuting(rate, [World(statement, small, Solver())], shape), found)
    return refutation(statement, first.evidence(), stored_family(statement, first, family))


class Families:
    """The simple families whose first members are tiny problems that meet a statement's hypotheses."""

    def __init__(self, statement: Statement, seed: int) -> None:
        self.statement, self.shapes = statement, _simple(shapes(statement))
        self.members = distinct(statement, _members(statement, _tiny(statement, seed)))

    def refute(self, rate: Expr) -> bool:
        return any(refuting(rate, self.members, self.shapes))

    def evidence(self) -> Outcome | None:
        """Against the statement's own rate."""
        return _by_family(self.statement, self.members, self.shapes)


def _by_instance(statement: Statement, seed: int, rounds: float) -> Outcome | None:
    alone = on_one_instance(statement)
    tally = refute(alone, seed, rounds)
    return refutation(statement, smallest(alone, tally, seed)) if tally.counterexamples else None


def _needed(statement: Statement, members: list[World]) -> int:
    """The least whole constant that these instances leave possible, if it is not too long to write."""
    left, right = statement.conclusion.args
    ratios = (bounds(world.number(left) * inverse(world.number(right)))[0] for world in members)
    return min(max([1, *(int(ratio.ceil()) for ratio in ratios)]), _LARGEST)


def _by_proof(statement: Statement, least: int, earlier: Earlier, effort: Effort) -> Outcome | None:
    """A failed proof is what costs, so smaller constants get little effort, and only once a generous one is proved."""

    def attempt(factor: int, effort: Effort) -> Outcome | None:
        proof = prove(with_factor(statement, str(factor)), earlier, effort)
        return Outcome.of(statement, proof, verdict="proved", factor=str(factor)) if proof else None

    generous = attempt(least * _GENEROUS, effort)
    tighter = (attempt(least * times, _LIGHT) for times in (_TIGHTER if generous else _TIGHTER[:1]))
    return next(filter(None, tighter), generous)


def _searched(statement: Statement, least: int, budget: Budget) -> Iterator[list[World]]:
    """First members that tiny problems may lack: with a positive left side, and with a large ratio."""
    positive = statement.concluding(logic("<=", statement.conclusion.args[0], 0))
    for bound in (positive, with_factor(statement, str(least)), with_factor(statement, str(least * _GENEROUS))):
        found = refute(bound, budget.seed + 1, min(budget.rounds, _GLANCE)).counterexamples
        yield _members(statement, _worlds(statement, found))


def _attempts(statement: Statement, budget: Budget, members: list[World], earlier: Earlier) -> Iterator[Outcome | None]:
    """The cheapest first."""
    tried, least = shapes(statement), _needed(statement, members)
    simple = _simple(tried)
    yield _by_family(statement, members, simple)
    yield _by_instance(statement, budget.seed, 0)
    yield _by_proof(statement, least, earlier, _LIGHT)
    yield _by_family(statement, members, tried[len(simple) :])
    yield _by_proof(statement, least, earlier, QUICK)
    yield from (_by_family(statement, found, tried) for found in _searched(statement, least, budget))
    yield _by_proof(statement, least, earlier, FULL)
    yield _by_instance(statement, budget.seed, budget.rounds / 3)


def decide_rate(statement: Statement, budget: Budget, tally: Tally | None, earlier: Earlier) -> tuple[Outcome, Tally]:
    """The verdict with its evidence, and the cases that were seen. Each valid case counts as undecided."""
    seed, bound, worlds = budget.seed, with_factor(statement, "1"), _tiny(statement, budget.seed)
    if tally is None:
        tally = Tally()
        for world in worlds:
            tally.add(examine(statement, world))
    if not tally.counts["valid"] and (proof := contradiction(bound)):
        return Outcome.of(statement, proof, verdict="vacuous", contradiction=True), tally
    if not (valid := witness(witnessed(bound), seed, budget.rounds)):
        if tally.counts["valid"]:
            return Outcome.of(statement, verdict="unrefuted"), tally
        return Outcome.of(statement, verdict="vacuous", contradiction=False), tally
    worlds += _worlds(statement, (instance for _, instance in tally.closest))
    outcome = next(filter(None, _attempts(statement, budget, _members(statement, worlds), earlier)), None)
    if outcome is None:
        missing = tuple(missing_conditions(with_factor(statement, str(_GENEROUS))))
        hints = tuple(unproved_hints(bound))
        return Outcome.of(statement, verdict="unrefuted", missing=missing, unproved_hints=hints), tally
    if outcome.verdict == "proved":
        outcome = outcome.changed(witness=case(witnessed(bound), valid.world.evidence()).instance)
    return outcome, tally


def _edited(statement: Statement, members: list[World]) -> Iterator[tuple[str, Statement]]:
    """The rates that are one edit of the right side away, and that no simple family refutes. The likeliest first."""
    left, simple = statement.conclusion.args[0], _simple(shapes(statement))
    known = {*statement.names, *statement.sizes, *([SPARSITY.label, LAM.label] if statement.uses_model else ())}
    for edit, bound in sorted(corrections(with_factor(statement, "1").conclusion), key=lambda pair: pair[0].rarity):
        if edit.change in _RATE_EDITS and bound.args[0] is left is not bound.args[1] and bound.names <= known:
            rate = logic("lesssim", *bound.args)
            if not next(refuting(rate, members, simple), None):
                yield str(edit), statement.concluding(rate)


def rate_repairs(statement: Statement, seed: int) -> tuple[Repair, ...]:
    """At most one proved rate near a refuted one."""
    members = _members(statement, _tiny(statement, seed))
    for edit, rate in islice(_edited(statement, distinct(statement, members)), _REPAIR_PROOFS):
        if proved := _by_proof(rate, _needed(rate, _members(rate, members)), (), _LIGHT):
            return (Repair(**{key: getattr(proved, key) for key in Stated.__struct_fields__}, edits=(edit,)),)
    return ()
