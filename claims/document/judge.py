"""The work on one link: a proof under as little as it needs, or a counterexample under all that could be meant."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

from claims.audit.evidence import case, refutation
from claims.audit.records import Outcome, Stated
from claims.audit.repair import Mend, Surroundings, mends
from claims.core.errors import BadInput
from claims.core.terms import Expr, conjuncts
from claims.document.mend import event_of, written_sides
from claims.document.question import Problem
from claims.document.tasks import Answer, Consequence, Mending
from claims.kernel.evaluate.truth import UNDEFINED
from claims.prove.proof import FULL, QUICK, Effort, Proof, missing_conditions, prove
from claims.search.margin import examine
from claims.search.refute import refute, search, smallest
from claims.search.shrink import size
from claims.search.small import small_worlds
from claims.search.tally import Tally
from claims.syntax.instances import read_instance
from claims.syntax.statement import Statement

SEED, GLANCE, ROUNDS = 0, 16, 1  # a glance is that many tiny problems


@lru_cache(maxsize=256)
def _glance(statement: Statement) -> Tally:
    tally = Tally()
    for world in small_worlds(statement.setting, SEED, GLANCE):
        tally.add(examine(statement, world))
        if tally.counterexamples:
            break
    return tally


def _proved(statement: Statement, proof: Proof, tally: Tally) -> Outcome:
    simplest = min((instance for _, instance in tally.closest), key=size)
    return Outcome.of(statement, proof, verdict="proved", witness=case(statement, simplest).instance)


def _proof(problem: Problem, extra: Sequence[str], effort: Effort) -> Outcome | None:
    """Under those of the further hypotheses that it turns out to need."""
    statement = problem.assuming(*extra)
    if (proof := prove(statement, (), effort)) is None:
        return None
    needed = [source for source in extra if {*proof.hypotheses} & {*conjuncts(statement.read(source))}]
    if len(needed) < len(extra) and (shorter := prove(problem.assuming(*needed), (), effort)):
        statement, proof = problem.assuming(*needed), shorter
    tally = _glance(statement)
    tally = tally if tally.closest else refute(statement, SEED, ROUNDS)
    return _proved(statement, proof, tally) if tally.closest else None


def _satisfiable(problem: Problem) -> tuple[str, ...]:
    """As many of the hypotheses as were seen to hold together, the nearest first."""
    kept: tuple[str, ...] = ()
    for source in problem.meant:
        if any(world.admissible for world in small_worlds(problem.assuming(*kept, source).setting, SEED)):
            kept += (source,)
    return kept


def _refuted(problem: Problem, extra: Sequence[str], tally: Tally) -> Outcome:
    statement = problem.assuming(*extra)
    if problem.cautions:
        careful = problem.assuming(*extra, *problem.cautions)
        if (found := refute(careful, SEED, ROUNDS / 3)).counterexamples:
            statement, tally = careful, found
    return refutation(statement, smallest(statement, tally, SEED))


def _may_be_proved(statement: Statement) -> bool:
    """A proof says that the link is defined too."""
    tally = _glance(statement)
    return not tally.counterexamples and not tally.counts[UNDEFINED]


def _is_met(tally: Tally) -> bool:
    return bool(tally.closest or tally.counterexamples)


@lru_cache(maxsize=8)
def _definedness(problem: Problem, meant: tuple[str, ...]) -> tuple[str, ...]:
    """The further hypotheses that would make the link defined."""
    with suppress(BadInput):  # a condition inside a loop or a probability may not stand as a hypothesis
        missing = tuple(missing_conditions(problem.assuming(*meant)))
        return missing if problem.assuming(*meant, *missing).parts else ()
    return ()


def _quick(problem: Problem, extra: Sequence[str]) -> Outcome | None:
    return _proof(problem, extra, QUICK) if _may_be_proved(problem.assuming(*extra)) else None


def _conditional(problem: Problem, meant: tuple[str, ...]) -> Outcome | None:
    """A quick proof from the document's own hypotheses, or else with the standard ones too."""
    if _glance(problem.assuming(*meant)).counterexamples:
        return None
    stated, defined = tuple(source for source in meant if source in problem.stated), _definedness(problem, meant)
    choices = filter(None, dict.fromkeys(((*stated, *defined), (*meant, *defined))))
    return next(filter(None, (_quick(problem, extra) for extra in choices)), None)


def judge(problem: Problem, only_proof: bool = False) -> Outcome:
    plain, meant = problem.assuming(), problem.meant
    unrefuted = Outcome.of(plain, verdict="unrefuted")
    if outcome := _quick(problem, ()):
        return outcome
    if not problem.asserted:
        found = _glance(plain).counterexamples
        return refutation(plain, found[0]) if found else unrefuted
    tally = _glance(problem.assuming(*meant))
    usable = meant if _is_met(tally) else _satisfiable(problem)
    if outcome := _conditional(problem, usable):
        return outcome
    if not _is_met(tally):  # a longer search may yet meet all the hypotheses
        tally = refute(problem.assuming(*meant), SEED, ROUNDS / 3)
        if not _is_met(tally):
            meant, tally = usable, _glance(problem.assuming(*usable))
        elif not tally.counterexamples and meant != usable and (outcome := _conditional(problem, meant)):
            return outcome
    if only_proof:
        return unrefuted
    statement = problem.assuming(*meant)
    if not tally.counterexamples and not (tally := refute(statement, SEED + 1, rounds=0)).counterexamples:
        search(statement, tally, SEED, ROUNDS)
    if tally.counterexamples:
        return _refuted(problem, meant, tally)
    extra = (*meant, *_definedness(problem, meant))
    return (_proof(problem, extra, FULL) if _may_be_proved(problem.assuming(*extra)) else None) or unrefuted


def verdict(problems: tuple[Problem, ...]) -> Answer:
    """A link that is said to hold with some probability is first tried without."""
    with suppress(BadInput):  # further hypotheses may take a link past a limit, and the document goes on
        outcome = judge(problems[0], only_proof=len(problems) > 1)
        return Answer(outcome=judge(problems[1]) if len(problems) > 1 and outcome.verdict != "proved" else outcome)
    return Answer(outcome=Outcome.of(problems[-1].assuming(), verdict="unrefuted"))


def consequence(task: Consequence) -> Answer:
    """A proof of the link from one of the premises, which some instance must meet."""
    for statement in filter(_may_be_proved, task.statements):
        tally = _glance(statement) if _glance(statement).closest else refute(statement, SEED, rounds=0)
        if tally.closest and not tally.counterexamples and (proof := prove(statement, (), QUICK)):
            return Answer(outcome=_proved(statement, proof, tally))
    return Answer()


def _extended(task: Mending, mend: Mend) -> Mend | None:
    """With the edited sides in the links beyond the chain, if each of those still has a proof."""
    statement = task.refuted.statement
    old = [statement.read(task.part or statement.formula), *(link.conclusion for link in (*task.before, *task.after))]
    first, *rest = (each.statement.conclusion for each in (mend.repair, *mend.neighbours))
    sides: dict[Expr, Expr] = {}
    for was, line in zip(old, (event_of(first) if task.part else first, *rest), strict=True):
        sides |= {a: b for a, b in zip(written_sides(was), written_sides(line), strict=False) if a is not b}
    beyond = []
    try:
        for link in task.beyond:
            line = link.conclusion.replace(sides)
            proof = None if line is link.conclusion else prove(link.concluding(line), (), QUICK)
            if line is not link.conclusion and proof is None:
                return None
            beyond.append(Stated.of(link.concluding(line), proof))
    except BadInput:  # an edit may bring in a name that such a link lacks
        return None
    return replace(mend, neighbours=(*mend.neighbours, *beyond))


def mending(task: Mending) -> Answer:
    statement = task.refuted.statement
    instance = read_instance(task.refuted.counterexample, statement)
    part = statement.read(task.part) if task.part else None
    refused = [statement.read(source) for source in task.refused]
    around = Surroundings(task.before, task.after, task.theorem, task.familiar, refused, partial(_extended, task))
    mend = next(mends(statement, [instance], SEED, around, part, task.edits, task.most), None)
    return Answer(repair=mend.repair, neighbours=mend.neighbours) if mend else Answer()
