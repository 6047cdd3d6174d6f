"""The work on one link: a proof under as little as it needs, or a counterexample under all that could be meant."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from claims.audit.evidence import case, refutation
from claims.audit.records import Outcome
from claims.audit.repair import mends
from claims.kernel.errors import BadInput
from claims.kernel.instance import read_instance
from claims.kernel.terms import conjuncts
from claims.lint.question import Problem
from claims.lint.tasks import Answer, Consequence, Mending
from claims.prove.proof import FULL, QUICK, Effort, Proof, missing_conditions, prove
from claims.search.margin import examine
from claims.search.refute import refute, search, smallest
from claims.search.shrink import size
from claims.search.small import small_worlds
from claims.search.tally import Tally
from claims.syntax.statement import Statement

SEED, GLANCE, ROUNDS = 0, 16, 1  # a glance is that many tiny problems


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


def judge(problem: Problem, only_proof: bool = False) -> Outcome:
    plain, meant = problem.assuming(), problem.meant
    tally = _glance(plain)
    if not problem.asserted and tally.counterexamples:
        return refutation(plain, tally.counterexamples[0])
    if not tally.counterexamples and (outcome := _proof(problem, (), QUICK)):
        return outcome
    if not problem.asserted:
        return Outcome.of(plain, verdict="unrefuted")
    tally = _glance(problem.assuming(*meant)) if meant else tally
    if not tally.closest and not tally.counterexamples:
        tally = refute(problem.assuming(*meant), SEED, ROUNDS / 3)
    if not tally.closest and not tally.counterexamples:
        meant = _satisfiable(problem)
        tally = _glance(problem.assuming(*meant))
    statement, stated = problem.assuming(*meant), tuple(source for source in meant if source in problem.stated)
    defined: tuple[str, ...] = ()
    if not tally.counterexamples:
        with suppress(BadInput):  # a condition inside a loop or a probability may not stand as a hypothesis
            missing = tuple(missing_conditions(statement))
            defined = missing if problem.assuming(*meant, *missing).parts else ()
        for extra in dict.fromkeys(((*stated, *defined), (*meant, *defined))):
            is_open = extra and (extra[: len(meant)] == meant or not _glance(problem.assuming(*extra)).counterexamples)
            if is_open and (outcome := _proof(problem, extra, QUICK)):
                return outcome
        if not only_proof and not (tally := refute(statement, SEED + 1, rounds=0)).counterexamples:
            search(statement, tally, SEED, ROUNDS)
    if tally.counterexamples and not only_proof:
        return _refuted(problem, meant, tally)
    outcome = None if only_proof else _proof(problem, (*meant, *defined), FULL)
    return outcome or Outcome.of(plain, verdict="unrefuted")


def verdict(problems: tuple[Problem, ...]) -> Answer:
    """A link that is said to hold with some probability is first tried without."""
    with suppress(BadInput):  # further hypotheses may take a link past a limit, and the document goes on
        outcome = judge(problems[0], only_proof=len(problems) > 1)
        return Answer(outcome=judge(problems[1]) if len(problems) > 1 and outcome.verdict != "proved" else outcome)
    return Answer(outcome=Outcome.of(problems[-1].assuming(), verdict="unrefuted"))


def consequence(task: Consequence) -> Answer:
    """A proof of the link from one of the premises that its counterexample breaks."""
    for statement in task.statements:
        tally = refute(statement, SEED, rounds=0)
        if tally.closest and not tally.counterexamples and (proof := prove(statement, (), QUICK)):
            return Answer(outcome=_proved(statement, proof, tally))
    return Answer()


def mending(task: Mending) -> Answer:
    statement = task.refuted.statement
    instance = read_instance(task.refuted.counterexample, statement)
    part = statement.read(task.part) if task.part else None
    for mend in islice(mends(statement, [instance], SEED, task.before, task.after, task.theorem, part, task.edits), 1):
        return Answer(repair=mend.repair, lines=tuple(map(statement.write, mend.lines)))
    return Answer()
