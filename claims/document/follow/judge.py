"""Whether a link follows: a proof, from just the premises that it needs."""

from collections.abc import Iterator, Sequence

from claims.audit.deciding.evidence import case
from claims.audit.records import Outcome
from claims.core.terms import conjuncts
from claims.document.follow.draws import FUTILE, SEED
from claims.document.follow.tasks import NEAREST, Follow, Question
from claims.prove.proof import QUICK, Effort, Proof, contradiction, prove
from claims.search.refute import witness
from claims.search.small import small_worlds
from claims.syntax.statement import Statement

ARITHMETIC, BRIEF = Effort(1, 2), Effort(2, 3)


def _trimmed(question: Question, premises: Sequence[str], proof: Proof) -> tuple[Statement, Proof]:
    """Under those of the premises that the proof uses."""
    statement, used = question.assuming(*premises), {*proof.hypotheses}
    needed = [source for source in premises if used & {*conjuncts(statement.read(source))}]
    if len(needed) < len(premises):
        fewer = question.assuming(*needed)
        if shorter := proof.under(fewer) or prove(fewer, (), QUICK):
            return fewer, shorter
    return statement, proof


def proved(question: Question, premises: Sequence[str], effort: Effort) -> Outcome | None:
    """None too if the premises that it needs may contradict each other, as those of two cases do."""
    premises = list(dict.fromkeys((*question.defined, *premises)))
    if (proof := prove(question.assuming(*premises), (), effort)) is None:
        return None
    statement, proof = _trimmed(question, premises, proof)
    is_met = any(world.admissible for world in small_worlds(statement.setting, SEED, FUTILE))
    if not is_met and contradiction(statement):  # that is far sooner shown than a search for a witness ends
        return None
    if found := witness(statement, SEED, rounds=0):
        return Outcome.of(statement, proof, verdict="proved", witness=case(statement, found.world.evidence()).instance)
    added = {*statement.assume} - {*question.statement.assume}
    is_sure = is_met or added.isdisjoint(question.stated)
    return Outcome.of(statement, proof, verdict="proved") if is_sure else None


def _attempts(task: Follow) -> Iterator[tuple[tuple[str, ...], Effort]]:
    question, chosen = task.question, task.chosen
    helped = (*chosen, *question.stated[:NEAREST])
    if task.is_false:
        yield (*task.unmet[:NEAREST], *chosen), ARITHMETIC
    elif not task.is_thorough:
        yield from [((*helped, *task.unmet[:2]), ARITHMETIC)] * bool(chosen)
        yield chosen, BRIEF
    else:
        yield tuple(each for each in (*helped, *question.standard) if each not in task.unmet), QUICK
        yield tuple(each for each in question.offered if each not in task.unmet), BRIEF


def follow(task: Follow) -> Outcome | None:
    return next(filter(None, (proved(task.question, *each) for each in _attempts(task))), None)
