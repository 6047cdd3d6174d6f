"""The verdict on one statement, by the cheapest means that settles it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from claims.audit.budget import Budget
from claims.audit.checks.questions import assuming, witnessed
from claims.audit.checks.rate_evidence import is_rate
from claims.audit.deciding.evidence import case, refutation
from claims.audit.deciding.rates import decide_rate
from claims.audit.deciding.schedule import Attempt, Prove, Search, Work, attempted
from claims.audit.deciding.untried import untried
from claims.audit.records import Case, Counts, Outcome, Stated, Verdict
from claims.core.errors import BadInput, InternalError
from claims.core.terms import COMPARISONS
from claims.kernel.evaluate.instance import Instance
from claims.prove.proof import FULL, QUICK, Earlier, Proof, contradiction, missing_conditions, prove, unproved_hints
from claims.search.refute import refute, smallest, witness
from claims.search.shrink import size
from claims.search.tally import Tally
from claims.syntax.statement import Statement
from claims.syntax.stored.instance_writer import instance_json

_GLANCE = 0.3  # rounds of a long search that come before the prover's full effort; they find most counterexamples


@dataclass(frozen=True)
class Decision:
    statement: Statement
    budget: Budget
    verdict: Verdict
    tally: Tally
    proof: Proof | None = None  # if it is vacuous, of a contradiction
    witness: Instance | None = None  # if it is proved, a small valid case
    rate: Outcome | None = None  # a rate's evidence is found with its verdict

    def outcome(self) -> Outcome:
        """The verdict with its evidence. A counterexample is shrunk only here, so the verdict can be told first."""
        statement = self.statement
        if self.rate:
            return self.rate
        if self.verdict == "refuted":
            return refutation(statement, smallest(statement, self.tally, self.budget.seed))
        outcome = Outcome.of(statement, self.proof, verdict=self.verdict)
        if self.witness is not None:
            return outcome.changed(witness=case(witnessed(statement), self.witness).instance)
        if self.proof is None and not (self.tally.counts["valid"] or self.tally.counts["searched"]):
            reasons = (each.reason for each in untried(statement, self.budget.seed))
            outcome = outcome.changed(untried=next(filter(None, reasons), None))
        if self.verdict == "vacuous":
            return outcome.changed(contradiction=self.proof is not None)
        missing, conditional = _proved_where_defined(statement)
        return outcome.changed(
            missing=missing, conditional=conditional, unproved_hints=tuple(unproved_hints(statement))
        )

    def counts(self) -> Counts:
        keys = ("valid", "holds", "fails", "undecided", "undefined", "excluded", "searched")
        return Counts(**{key: self.tally.counts[key] for key in keys}, regimes=self.tally.regimes())

    def closest(self) -> Case | None:
        """The valid case that came nearest to failing."""
        if self.verdict == "refuted" or not self.tally.closest:
            return None
        return case(self.statement, self.tally.closest[0][1])


@lru_cache(maxsize=16)
def _proved_where_defined(statement: Statement) -> tuple[tuple[str, ...], Stated | None]:
    """What the conclusion lacks in order to be defined, and the statement proved with that as further hypotheses."""
    missing = tuple(missing_conditions(statement))
    with suppress(BadInput):  # a condition inside a loop or a probability may not stand as a hypothesis
        if missing and (proof := prove(narrowed := assuming(statement, *missing))):
            return missing, Stated.of(narrowed, proof) if witness(witnessed(narrowed)) else None
    return missing, None


def surveyed(statement: Statement, budget: Budget) -> Tally:
    """The statement on the budget's problems from Hypothesis."""
    from claims.properties.survey import survey  # Hypothesis and cvxpy take a second to import

    return survey([statement], budget.seed, budget.examples)[statement]


def _joined(survey: Tally, searched: Tally) -> Tally:
    """The survey's counts, with the instances of both."""
    survey.counts["searched"] += searched.counts["valid"] + searched.counts["searched"]
    survey.counterexamples = searched.counterexamples + survey.counterexamples
    survey.closest = sorted(searched.closest + survey.closest, key=lambda pair: -pair[0])
    survey.invalid = searched.invalid + survey.invalid
    return survey


def require_consistent(statement: Statement, tally: Tally) -> None:
    """For a proved statement."""
    if tally.counterexamples:
        found = instance_json(tally.counterexamples[0], statement)
        raise InternalError(f"{statement.to_json()} is both proved and refuted, by {found}")


def _witness(statement: Statement, budget: Budget, tally: Tally) -> Instance | None:
    """The simplest instance that shows the statement to be about something. One that is searched for is tallied."""
    wanted = witnessed(statement)
    if wanted is statement and tally.counts["valid"]:
        return min([*(instance for _, instance in tally.closest), *tally.counterexamples], key=size)
    found = witness(wanted, budget.seed, budget.rounds)
    if found and wanted is statement:
        tally.add(found, (("design", "constructed"),))
    if found:
        return found.world.evidence()
    others = untried(statement, budget.seed) if wanted is statement else ()
    return next((each.world.evidence() for each in others if each.is_witness), None)


@dataclass(frozen=True)
class _WhereDefined:
    """One comparison is false only where it is defined, so if it is proved there, a search can find nothing."""

    def run(self, work: Work) -> None:
        is_partial = work.tally.counts["undefined"] and work.statement.conclusion.op in COMPARISONS
        work.is_futile = bool(is_partial and _proved_where_defined(work.statement)[1])


@dataclass(frozen=True)
class _Survey:
    budget: Budget

    def run(self, work: Work) -> None:
        work.tally = _joined(surveyed(work.statement, self.budget), work.tally)


def _schedule(budget: Budget, doubted: bool, may_survey: bool, lead: str) -> list[Attempt]:
    """The attempts on a claim, the cheapest first."""
    is_long = budget.rounds > 1
    glance = [Search(budget.seed + 1, _GLANCE if is_long else budget.rounds, lead)]
    search = [Search(budget.seed, budget.rounds, lead)] * is_long
    survey = [_Survey(budget)] * may_survey
    if doubted:
        return [*glance, *search, Prove(QUICK), _WhereDefined(), Prove(FULL), *survey]
    return [Prove(QUICK), _WhereDefined(), *glance, Prove(FULL), *survey, *search]


def decide(
    statement: Statement,
    budget: Budget,
    tally: Tally | None = None,
    earlier: Earlier = (),
    doubted: bool = False,
    lead: str = "",
) -> Decision:
    """`tally` is the statement's survey. Without one, Hypothesis is asked only if nothing quicker settles it.

    `earlier` are claims that a proof may use. If it is `doubted`, the search comes first, since a failed proof is
    slow; that changes the order of the work, and not what is tried. `lead` is a stage of the search to run
    before the others.
    """
    if is_rate(statement):
        rate, seen = decide_rate(statement, budget, tally, earlier)
        return Decision(statement, budget, rate.verdict, seen, rate=rate)
    seed, may_survey = budget.seed, tally is None and budget.examples > 0
    small = refute(statement, seed, rounds=0)
    tally = small if tally is None else _joined(tally, small)
    if not tally.counts["valid"] and not tally.closest and (proof := contradiction(statement)):
        return Decision(statement, budget, "vacuous", tally, proof)
    simplest = None if tally.counterexamples else _witness(statement, budget, tally)
    if tally.counterexamples:
        return Decision(statement, budget, "refuted", tally)
    if simplest is None and may_survey:
        return decide(statement, budget, surveyed(statement, budget), earlier, doubted, lead)
    if simplest is None:
        is_uncertified = any(not each.world.admissible for each in untried(statement, seed))
        return Decision(statement, budget, "unrefuted" if is_uncertified else "vacuous", tally)
    work = attempted(Work(statement, tally, earlier), _schedule(budget, doubted, may_survey, lead))
    if work.proof is not None:
        return Decision(statement, budget, "proved", work.tally, work.proof, simplest)
    return Decision(statement, budget, "refuted" if work.tally.counterexamples else "unrefuted", work.tally)
