"""Everything that the audit has to say about one claim."""

from contextlib import suppress

from claims.audit.budget import Budget
from claims.audit.checks import questions
from claims.audit.checks.constant import opened
from claims.audit.checks.ends import reaches
from claims.audit.checks.rate_evidence import is_rate
from claims.audit.checks.scaling import mismatches
from claims.audit.checks.verify import failures, reworded
from claims.audit.deciding.decide import Decision, decide, require_consistent, surveyed
from claims.audit.deciding.evidence import refutation
from claims.audit.deciding.rates import rate_repairs
from claims.audit.records import DEFINITION, Constant, Finding, Outcome
from claims.audit.written.claim import Entry
from claims.core.errors import BadInput
from claims.core.model import MINIMISERS
from claims.search.refute import witness
from claims.search.stages import EVOLUTION, FIRST
from claims.search.tally import Tally
from claims.syntax.statement import Statement
from claims.syntax.stored.instances import read_instance


def earlier(entry: Entry) -> dict[str, Statement]:
    """The claims that its proof may use, each after those that it uses in turn. A rate is no line of a proof."""
    found: dict[str, Statement] = {}
    for used in entry.uses:
        found |= earlier(used) | ({} if is_rate(used.statement) else {used.id: used.statement})
    return found


def _answer(question: Statement, claim: Decision) -> Outcome:
    """The claim's own proof often holds of the question too."""
    proof = claim.proof and claim.proof.under(question)
    if proof and (found := witness(questions.witnessed(question), claim.budget.seed, rounds=0)):
        return Decision(question, claim.budget, "proved", Tally(), proof, found.world.evidence()).outcome()
    return decide(question, claim.budget.light(), doubted=question.probabilistic).outcome()


def _normalised(found: Finding, claim: Decision) -> Outcome:
    """The stage that broke the claim goes first. If a small problem did, that is evolution, which varies those."""
    narrowed = questions.normalised(found.statement)
    if any(failures(Outcome.of(narrowed, verdict="refuted", counterexample=found.counterexample))):
        lead = EVOLUTION if claim.tally.found_by in (None, FIRST) else claim.tally.found_by
        return decide(narrowed, claim.budget.light(), doubted=True, lead=lead).outcome()
    return refutation(narrowed, read_instance(found.counterexample, narrowed))


def _best_constant(statement: Statement, budget: Budget) -> Constant | None:
    from claims.audit.deciding.sharpen import sharpen

    if (statement.names & statement.minimisers or statement.probabilistic) and (pair := opened(statement)):
        bound, stated = pair
        with suppress(BadInput):  # the constant found in a bound need not be one that has a best value
            return sharpen(bound, budget.light() if statement.probabilistic else budget, stated).changed(
                stated=str(stated)
            )
    return None


def verdict_of(entry: Entry, decision: Decision) -> Finding:
    """The verdict and its evidence, with no side question."""
    return Finding.about(decision.outcome(), cases=decision.counts(), closest=decision.closest(), **_defined(entry))


def with_side_questions(entry: Entry, found: Finding, decision: Decision, detail: int) -> Finding:
    statement, budget = decision.statement, decision.budget
    if not detail or found.existence or found.verdict == "vacuous":
        return found
    if is_rate(statement):
        return found.changed(repairs=rate_repairs(statement, budget.seed)) if found.verdict == "refuted" else found
    if found.verdict == "refuted":
        from claims.audit.deciding.repair import repairs

        with suppress(BadInput):  # two more hypotheses may pass the limit
            found = found.changed(normalised=_normalised(found, decision) if statement.uses_model else None)
        found = found.changed(scaling=mismatches(statement))
        if detail > 1 and found.variant_of:  # a report mends the main reading
            return found
        broken_by = decision.tally.counterexamples
        return found.changed(
            repairs=repairs(statement, broken_by, budget.seed, entry.before, entry.after, entry.theorem)
        )
    if statement.names & {"lam", *MINIMISERS} and "lam" not in statement.definitions:
        found = found.changed(at_zero_penalty=_answer(questions.at_zero_penalty(statement), decision))
    if detail > 1 and found.verdict == "proved" and found.chain is None:
        found = found.changed(constant=_best_constant(statement, budget))
        if found.variant_of is None:
            weaker = questions.without_each(statement)
            found = found.changed(without=tuple(_answer(rest, decision).changed(dropped=h) for h, rest in weaker))
    return found


def _defined(entry: Entry) -> dict[str, object]:
    """What a finding takes from its claim's definition, and never from an earlier finding."""
    fields = {key: getattr(entry, key) for key in DEFINITION} | {"uses": tuple(used.id for used in entry.uses)}
    return {key: None if value == "" else value for key, value in fields.items()} | {"reaches": reaches(entry)}


def _kept(stored: Finding, entry: Entry) -> Finding | None:
    """It stands if it answers the same questions about the same statement, with evidence that verifies."""
    role = (stored.existence, stored.chain is None, stored.variant_of is None)
    if role != (entry.existence, entry.chain is None, entry.variant_of is None):
        return None
    kept = reworded(stored)
    return kept.changed(**_defined(entry)) if kept and kept.statement == entry.statement else None


def finding(
    entry: Entry, budget: Budget, tally: Tally | None = None, detail: int = 0, stored: Finding | None = None
) -> Finding:
    """`detail` 0 gives the verdict and its evidence. 1 adds repairs and lam == 0, and 2 constants and hypotheses.

    A verdict that is not the expected one gets at least 1. `tally` is the claim's survey, if it has been made.
    `stored` is an earlier finding, which is kept if it stands.
    """
    statement, tally = entry.statement, tally or surveyed(entry.statement, budget)
    kept = _kept(stored, entry) if stored else None
    if kept and kept.verdict == "proved":
        require_consistent(statement, tally)
    if kept and kept.verdict in ("proved", "refuted"):
        return kept
    decision = decide(statement, budget, tally, tuple(earlier(entry).items()), doubted=entry.expect == "refuted")
    if kept and kept.verdict == decision.verdict:
        return kept
    found = verdict_of(entry, decision)
    return with_side_questions(entry, found, decision, detail if found.expected_verdict else max(detail, 1))
