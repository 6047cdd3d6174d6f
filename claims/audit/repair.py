"""The smallest edits that make a refuted statement provable."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice, product

from flint import fmpq

from claims.audit.decide import Decision
from claims.audit.records import Repair
from claims.audit.scaling import mismatches
from claims.audit.slips import slips
from claims.kernel.errors import BadInput
from claims.kernel.evaluate import FALSE, TRUE, UNDEFINED, World
from claims.kernel.terms import Expr, constant, logic, number, sides
from claims.kernel.vocabulary import MINIMISERS
from claims.prove.proof import prove
from claims.search.edits import in_other_units
from claims.search.margin import event_slope, examine, margin
from claims.search.refute import guided
from claims.search.settle import settle
from claims.search.small import small_worlds
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement

MAX_PROPOSALS, MAX_ATTEMPTS, MAX_PAIRS = 3, 8, 6000


def _tests(decision: Decision) -> list[World]:
    """Instances that a repair must survive: the counterexamples, the same in other units, and the survey's."""
    statement, budget = decision.statement, decision.budget
    worlds = [World(statement, instance, Solver()) for instance in decision.tally.counterexamples]
    for a, b in product((fmpq(1), fmpq(1000), fmpq(1, 1000)), repeat=2):
        for instance in decision.tally.counterexamples[:2]:
            worlds.append(settle(statement, in_other_units(statement, instance, a, b), Solver(), tight=True))
    worlds += guided(statement, budget.seed, 1) if statement.probabilistic else ()
    worlds += small_worlds(statement.setting, budget.seed)
    return [world for world in worlds if world.admissible]


def _survives(conclusion: Expr, worlds: list[World]) -> bool:
    for k, world in enumerate(worlds):
        if world.truth(conclusion) in (FALSE, UNDEFINED):
            worlds.insert(0, worlds.pop(k))  # what broke one edit tends to break the next
            return False
    return True


def _trivial(original: Statement, edited: Statement) -> bool:
    """It has lost the solution, compares a term with a multiple of itself, or bounds what is never positive."""
    if original.conclusion.names & MINIMISERS and not edited.conclusion.names & MINIMISERS:
        return True
    for node in (node for node in edited.conclusion.walk() if sides(node) or node.op == "=="):
        left, right = (_without_constant(side) for side in node.args)
        if left is right:
            return True
    pair, was = sides(edited.conclusion), sides(original.conclusion)
    if pair is None or was is None or pair[0] is was[0] or edited.probabilistic:
        return False
    return prove(edited.concluding(logic("<=", pair[0], number(0))), tiers=2) is not None


def _without_constant(term: Expr) -> Expr:
    rest = [arg for arg in term.args if constant(arg) is None]
    return _without_constant(rest[0]) if term.op in ("*", "/") and len(rest) == 1 else term


def _proposals(decision: Decision, candidates: Mapping[Expr, tuple[str, ...]], worlds: list[World]) -> Iterator[Repair]:
    statement, ranked = decision.statement, []
    slope = event_slope if statement.probabilistic else margin
    reference = worlds[-40:] + worlds[:4]
    for conclusion, edits in candidates.items():
        with suppress(BadInput):  # an edit may move a noisy name out of prob(...), or pass a limit
            if _survives(conclusion, worlds) and not mismatches(edited := statement.concluding(conclusion)):
                ranked.append(
                    (-sum(slope(world, conclusion) for world in reference), len(edited.formula), edited, edits)
                )
    attempts, constant_mended = MAX_ATTEMPTS, False
    for _, _, edited, edits in sorted(ranked, key=lambda item: item[:2]):
        if len(edits) == 1 and edits[0].startswith("constant") and constant_mended:
            continue
        if attempts and _survives(edited.conclusion, worlds) and not _trivial(statement, edited):
            attempts -= 1
            if proof := prove(edited, tiers=3):
                if any(world.truth(edited.conclusion) is TRUE for world in worlds):
                    constant_mended |= edits[0].startswith("constant")  # a looser constant is no second repair
                    yield Repair.of(edited, proof, edits=edits)
            else:
                cases = (examine(edited, world) for world in guided(edited, decision.budget.seed, 0.4))
                worlds[:0] = islice((case.world for case in cases if case.truth is FALSE), 1)


def repairs(decision: Decision) -> list[Repair]:
    """Proved statements one edit away, the tightest first; if there is none, two edits away."""
    original, worlds = decision.statement.conclusion, _tests(decision)
    single = {new: (edit,) for edit, new in slips(original)}
    limit = 1 if decision.statement.probabilistic else MAX_PROPOSALS
    if found := list(islice(_proposals(decision, single, worlds), limit)):
        return found
    pairs = ((new, (*first, edit)) for once, first in single.items() for edit, new in slips(once))
    double = {new: edits for new, edits in islice(pairs, MAX_PAIRS) if new not in single and new is not original}
    return list(islice(_proposals(decision, double, worlds), 1))
