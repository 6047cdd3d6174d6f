"""What the author of a refuted statement meant: a small edit that is proved, and that does its chain no harm."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, product
from random import Random

from flint import fmpq

from claims.audit.questions import assuming
from claims.audit.records import Repair
from claims.audit.scaling import mismatches
from claims.audit.slips import CARRIED, THROUGHOUT, changes, corrections, is_far_fetched
from claims.kernel.errors import BadInput
from claims.kernel.evaluate import FALSE, TRUE, UNDEFINED, World
from claims.kernel.instance import Instance
from claims.kernel.terms import COMPARISONS, NORMS, Expr, constant, logic, number, sides
from claims.prove.proof import BARE, QUICK, Proof, prove
from claims.search.edits import in_other_units
from claims.search.margin import event_slope, margin
from claims.search.refute import guided, refute
from claims.search.settle import settle
from claims.search.small import completed, small_worlds
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement

MAX_PROPOSALS, MAX_FAILURES, MAX_SEARCHES, MAX_FIRST_EDITS = 3, 3, 8, 12
_ALWAYS_THERE = ("X", "Y", "eps", "theta_star", "theta_hat", "Delta", "n", "d", "s", "S", "lam", "c_min", "c_max")
_DIRECTIONS = {"<=": "<=", "<": "<=", ">=": ">=", ">": ">="}

Lines = tuple[Expr, ...]  # the links of a chain, in order


@dataclass(frozen=True)
class Mend:
    repair: Repair  # of the refuted link
    lines: Lines  # the whole chain afterwards


class _Tests:
    """Instances that a repair must survive: the counterexamples, the same in other units, and small ones."""

    def __init__(self, statement: Statement, lines: Lines, counterexamples: Sequence[Instance], seed: int) -> None:
        self.statement, self.seed = statement, seed
        # The neighbours are tested on the same instances, which must give a value to their free names too.
        settings = dict.fromkeys(statement.concluding(line).setting.conclusion for line in lines)
        self.setting = statement.concluding(logic("and", *settings) if len(settings) > 1 else lines[0]).setting
        worlds = [self._world(instance) for instance in counterexamples[:4]]
        for a, b in product((fmpq(1), fmpq(1000), fmpq(1, 1000)), repeat=2):
            for instance in [world.instance for world in worlds[: len(counterexamples[:1])]]:
                worlds.append(settle(self.setting, in_other_units(self.setting, instance, a, b), Solver(), tight=True))
        if statement.probabilistic:
            worlds += (self._world(world.instance) for world in guided(statement, seed, 0.5))
        worlds += small_worlds(self.setting, seed)
        self.worlds = [world for world in worlds if world.admissible]
        self.reference = self.worlds[:1] + self.worlds[-30:]
        self.undefined = {world for world in self.worlds if world.truth(statement.conclusion) is UNDEFINED}

    def _world(self, instance: Instance) -> World:
        spare = completed(self.setting, instance, Random(self.seed))
        scalars, vectors = {**spare.scalars, **instance.scalars}, {**spare.vectors, **instance.vectors}
        whole = replace(instance, scalars=scalars, vectors=vectors, sets={**spare.sets, **instance.sets})
        return World(self.setting, whole, Solver())

    def passed_by(self, conclusion: Expr) -> bool:
        for k, world in enumerate(self.worlds):
            truth = world.truth(conclusion)
            if truth is FALSE or (truth is UNDEFINED and world not in self.undefined):
                self.worlds.insert(0, self.worlds.pop(k))  # what broke one edit tends to break the next
                return False
        return True

    def learn_from(self, conclusion: Expr) -> None:
        found = refute(self.statement.concluding(conclusion), self.seed + 1, rounds=0.3).counterexamples
        self.worlds[:0] = map(self._world, found[:1])

    def slack(self, conclusion: Expr) -> float:
        slope = event_slope if self.statement.probabilistic else margin
        return -sum(slope(world, conclusion) for world in self.reference)

    def always(self, condition: Expr) -> bool:
        return all(world.truth(condition) is not FALSE for world in self.worlds)


def _without_constant(term: Expr) -> Expr:
    rest = [arg for arg in term.args if constant(arg) is None]
    return _without_constant(rest[0]) if term.op in ("*", "/") and len(rest) == 1 else term


def _is_part_of(small: Expr, large: Expr) -> bool:
    """Whether they are the same norm, of some coordinates of a vector and of all."""
    small, large = _without_constant(small), _without_constant(large)
    return small.op in NORMS and small.args[0].op == "on" and small.with_args(small.args[0].args[0]) is large


def _is_empty(original: Expr, edited: Expr, tests: _Tests) -> bool:
    """Whether the edit makes the statement true by making it say nothing."""
    minimisers = tests.statement.minimisers
    if original.names & minimisers and not edited.names & minimisers:
        return True
    known = set(original.walk())
    for node in (node for node in edited.walk(("prob", "expectation")) if node not in known):
        if node.op in COMPARISONS and len(set(map(_without_constant, node.args))) == 1:
            # A line may well repeat the one before it, but not be compared with a multiple of itself.
            return node.args[0] is not node.args[1] or len(known) < 12
        if node.op in (*NORMS, "dot") and node.names <= edited.names and tests.always(logic("==", node, number(0))):
            return True
    pair, was = sides(edited), sides(original)
    if pair and pair[0] is number(0) and pair[1].op in NORMS and "=" in edited.op:
        return True
    if pair and was and _is_part_of(*pair) and not _is_part_of(*was) and tests.statement.assume:
        return True
    return bool(pair and was and pair[0] is not was[0] and tests.always(logic("<=", pair[0], number(0))))


def _carried(lines: Lines, mended: list[Expr], at: int, step: int, tests: _Tests) -> bool:
    """Give the neighbours on one side the edited term. Where that breaks one, the slip was copied from further on."""
    near, far = (1, 0) if step < 0 else (0, 1)
    while 0 <= (k := at + step) < len(lines) and len(lines[k].args) == len(mended[at].args) == 2:
        old, new = lines[at].args[far], mended[at].args[far]
        if old is new or lines[k].args[near] is not old:
            break
        others = [lines[k].args[far].replace({part: edited}) for part, edited in changes(old, new) if part.args]
        options = (lines[k].with_args(*(other, new)[::-step]) for other in (lines[k].args[far], *others))
        passing = next((option for option in options if tests.passed_by(option)), None)
        if passing is None:
            mended[k] = lines[k].with_args(*(lines[k].args[far], new)[::-step])
            return not tests.passed_by(lines[k])
        mended[k], at = passing, k
    return True


def _ends(lines: Sequence[Expr]) -> Expr | None:
    directions = {_DIRECTIONS.get(line.op, line.op) for line in lines} - {"=="}
    if len(directions) > 1 or any(line.op not in COMPARISONS for line in lines):
        return None
    return logic(min(directions, default="=="), lines[0].args[0], lines[-1].args[1])


def _loses(theorem: Statement, old: Expr | None, new: Expr | None, setting: Statement) -> bool:
    """Whether the chain's two ends gave the theorem, and no longer do."""

    def gives(ends: Expr | None) -> bool:
        with suppress(BadInput):
            return ends is not None and prove(assuming(theorem, setting.write(ends)), (), BARE) is not None
        return False

    return old is not new and gives(old) and not gives(new)


def _candidates(statement: Statement, part: Expr) -> Iterator[dict[Expr, tuple[str, ...]]]:
    """Single edits of the part. Then one edit made twice, or one that mends the units together with a constant."""

    def whole(edited: Expr) -> Expr:
        return statement.conclusion.replace({part: edited})

    single: dict[Expr, tuple[str, ...]] = {}
    for edit, new in corrections(part):
        if new.names <= {*statement.names, *part.names, *_ALWAYS_THERE} and new is not part:
            single.setdefault(new, (edit,))
    yield {whole(new): edits for new, edits in single.items()}
    double: dict[Expr, tuple[str, ...]] = {}
    units = (new for new in single if _is_consistent(statement, whole(new))) if mismatches(statement) else ()
    for once in islice(units, MAX_FIRST_EDITS):
        double |= {new: (*single[once], edit) for edit, new in corrections(once) if edit.startswith("constant")}
    for once, (edit,) in single.items():
        old, new = changes(part, once)[-1]
        if old.kind == new.kind != "statement" and old.label not in dict(statement.declared):
            double.setdefault(part.replace({old: new}), (edit + THROUGHOUT,))
    yield {whole(new): edits for new, edits in double.items() if new not in single and new is not part}


def _is_consistent(statement: Statement, conclusion: Expr) -> bool:
    try:
        return not mismatches(statement.concluding(conclusion))
    except BadInput:  # an edit may move a noisy name out of prob(...), or pass a limit
        return False


def _ranked(
    candidates: dict[Expr, tuple[str, ...]], lines: Lines, at: int, tests: _Tests
) -> list[tuple[tuple[int, ...], Lines, tuple[str, ...]]]:
    """The edits that pass the tests. First come those that leave the fewest links broken, and then the tightest."""
    found = []
    for conclusion, edits in candidates.items():
        mended = [*lines[:at], conclusion, *lines[at + 1 :]]
        if not (tests.passed_by(conclusion) and _is_consistent(tests.statement, conclusion)):
            continue
        if not all(_carried(lines, mended, at, step, tests) for step in (-1, 1)):
            continue
        if (_ends(lines) and not _ends(mended)) or _is_empty(lines[at], conclusion, tests):
            continue
        broken = sum(not tests.passed_by(line) for line in mended[max(at - 1, 0) : at + 2])
        moves_an_end = len(lines) > 1 and _outer(mended) != _outer(lines)
        tier = (broken, is_far_fetched(edits), moves_an_end)
        moves_the_left = conclusion.args[0] is not lines[at].args[0]
        order = (*tier, round(tests.slack(conclusion), 6), moves_the_left, conclusion.size)
        found.append((order, tier, tuple(mended), edits))
    return [item[1:] for item in sorted(found, key=lambda item: item[0])]


def _outer(lines: Sequence[Expr]) -> tuple[Expr, Expr]:
    return lines[0].args[0], lines[-1].args[-1]


def _proof(chain: Sequence[Statement], mended: Lines, at: int) -> Proof | None:
    """Of the mended link, provided that every neighbour which had a proof still has one."""
    statement = chain[at]
    proof = prove(statement.concluding(mended[at]), (), QUICK)  # most fail, and a failure at full effort is slow
    for link, line in zip(chain, mended, strict=True) if proof else ():
        changed = link is not statement and line is not link.conclusion
        if changed and not prove(statement.concluding(line), (), QUICK) and prove(link, (), QUICK):
            return None
    return proof


def mends(
    statement: Statement,
    counterexamples: Sequence[Instance],
    seed: int = 0,
    before: Sequence[Statement] = (),
    after: Sequence[Statement] = (),
    theorem: Statement | None = None,
    part: Expr | None = None,
    only: Sequence[str] = (),
) -> Iterator[Mend]:
    """The best first. `before` and `after` are the other links of its chain, which proves `theorem`.

    `part` is what may be edited, if not all of the formula may, and `only` are the edits to try, if not all are.
    """
    chain, at = (*before, statement, *after), len(before)
    lines = tuple(link.conclusion for link in chain)
    tests = _Tests(statement, lines, counterexamples, seed)
    attempts = MAX_FAILURES - 1 if statement.probabilistic else MAX_FAILURES  # as if one had failed: these are slow
    searches, best, kinds = MAX_SEARCHES, None, set()
    for candidates in _candidates(statement, part or statement.conclusion):
        allowed = {new: edits for new, edits in candidates.items() if not only or {*edits} <= {*only}}
        for tier, mended, edits in _ranked(allowed, lines, at, tests):
            kind = edits[0].partition(":")[0]
            if not attempts or best not in (None, tier):
                return
            if (kind == "constant" and kind in kinds) or not tests.passed_by(mended[at]):
                continue  # a looser constant is no second repair
            if theorem and _loses(theorem, _ends(lines), _ends(mended), statement):
                continue
            if searches and attempts < MAX_FAILURES:
                searches -= 1  # a failed proof costs ten searches
                tests.learn_from(mended[at])
                if not tests.passed_by(mended[at]):
                    continue
            proof = _proof(chain, mended, at)
            attempts -= proof is None
            if proof and any(world.truth(mended[at]) is TRUE for world in tests.worlds):
                best = tier
                kinds.add(kind)
                further = sum(old is not new for old, new in zip(lines, mended, strict=True)) > 2
                notes = (*edits, CARRIED) if further else edits
                yield Mend(Repair.of(statement.concluding(mended[at]), proof, edits=notes), mended)
        if best is not None:
            return


def repairs(
    statement: Statement,
    counterexamples: Sequence[Instance],
    seed: int = 0,
    before: Sequence[Statement] = (),
    after: Sequence[Statement] = (),
    theorem: Statement | None = None,
) -> tuple[Repair, ...]:
    found = mends(statement, counterexamples, seed, before, after, theorem)
    return tuple(mend.repair for mend in islice(found, 1 if statement.probabilistic else MAX_PROPOSALS))
