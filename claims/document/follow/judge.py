"""Whether a link follows: a proof from the premises that it needs, or an instance that meets all and breaks it."""

from collections.abc import Iterator, Sequence

from claims.audit.deciding.evidence import case
from claims.audit.deciding.schedule import Prove, Work, attempted
from claims.audit.records import Outcome
from claims.core.terms import conjuncts
from claims.document.follow.tasks import Answer, Follow, Question
from claims.document.follow.trials import SEED, Trials
from claims.prove.proof import QUICK, Effort, Proof, contradiction, prove
from claims.search.refute import witness
from claims.syntax.statement import Statement

NEAREST = 4  # premises that the prover gets as help, though no instance calls for them
ARITHMETIC, BRIEF = Effort(1, 2), Effort(2, 3)


def _trimmed(question: Question, premises: Sequence[str], proof: Proof) -> tuple[Statement, Proof]:
    """Under those of the premises that the proof uses."""
    statement, used = question.assuming(*premises), {*proof.hypotheses}
    needed = [source for source in premises if used & {*conjuncts(statement.read(source))}]
    if len(needed) < len(premises) and (shorter := prove(question.assuming(*needed), (), QUICK)):
        return question.assuming(*needed), shorter
    return statement, proof


def proved(question: Question, premises: Sequence[str], effort: Effort) -> Outcome | None:
    """None too if the premises that it needs contradict each other."""
    premises = list(dict.fromkeys((*question.defined, *premises)))
    if (proof := attempted(Work(question.assuming(*premises)), [Prove(effort)]).proof) is None:
        return None
    statement, proof = _trimmed(question, premises, proof)
    if found := witness(statement, SEED, rounds=0):
        return Outcome.of(statement, proof, verdict="proved", witness=case(statement, found.world.evidence()).instance)
    return None if contradiction(statement) else Outcome.of(statement, proof, verdict="proved")


def attempts(trials: Trials, is_thorough: bool) -> Iterator[tuple[tuple[str, ...], Effort]]:
    question, chosen = trials.question, trials.chosen
    helped = tuple(dict.fromkeys((*chosen, *question.stated[:NEAREST], *trials.unmet[:2])))
    if not is_thorough:
        yield from [(helped, ARITHMETIC)] * bool(chosen)
        yield chosen, BRIEF
    else:
        yield tuple(dict.fromkeys((*helped, *question.standard))), QUICK


def first_proof(trials: Trials, is_thorough: bool) -> Outcome | None:
    return next(filter(None, (proved(trials.question, *each) for each in attempts(trials, is_thorough))), None)


def follow(task: Follow) -> Answer:
    trials = Trials(task.question)
    if trials.counterexample(task.question.statement.conclusion, task.is_thorough):
        # A premise that no instance was made to meet may still be what the link follows from.
        outcome = proved(task.question, (*trials.unmet[:NEAREST], *trials.chosen), ARITHMETIC) if trials.unmet else None
        return Answer(outcome, is_false=outcome is None)
    return Answer(first_proof(trials, task.is_thorough))
