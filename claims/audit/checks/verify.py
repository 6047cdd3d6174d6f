"""Checks what a finding states against its own evidence, from the JSON alone: no solver and no search."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from flint import fmpq
from msgspec.structs import asdict

from claims.audit.checks import questions, references
from claims.audit.checks.constant import UNKNOWN, direction, must_be_positive, opened, substituted, with_constant
from claims.audit.checks.describe import comparisons, is_spelling, quantities, why_no_sides
from claims.audit.checks.rate_evidence import is_rate, on_one_instance, read_family, stored_family, with_factor
from claims.audit.checks.scaling import mismatches
from claims.audit.edits.slips import edited
from claims.audit.records import Audit, Case, Constant, Finding, Outcome, Sharpened, Stated, Step
from claims.core.errors import BadInput
from claims.core.terms import Expr, logic
from claims.kernel.evaluate.truth import FALSE, TRUE, UNDECIDED, Truth
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import ONE, ZERO, Undefined
from claims.prove.accept import accept
from claims.prove.needs import needs
from claims.syntax.statement import GAUSSIAN, Statement
from claims.syntax.stored.entries import rational
from claims.syntax.stored.instances import read_instance

COUNTEREXAMPLE, PROOF = "counterexamples", "proofs"
_WRONG_WAY = "it is wrong about whether a smaller constant is better"
_KEYS = {
    "refuted": ("undefined", "family"),
    "proved": ("witness", "factor"),
    "vacuous": ("contradiction",),
    "unrefuted": ("missing", "conditional", "unproved_hints"),
}


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise BadInput(fault)


def _world(statement: Statement, instance: object) -> World:
    world = World(statement, read_instance(instance, statement))
    for label in world.instance.solutions:
        world.minimiser(label)
    return world


def _witness(statement: Statement, instance: object) -> World:
    wanted = questions.witnessed(statement)
    if wanted.probabilistic and wanted.noise == GAUSSIAN and isinstance(instance, dict):
        _require("law" in instance, "its witness has the minimisers at one value of the noise only; check it again")
    return _world(wanted, instance)


def _judged(world: World) -> Truth:
    truth = world.judge(world.setting.conclusion)
    if truth is None:
        raise BadInput("the instance does not certainly meet the hypotheses")
    return truth


def _require_refuting(outcome: Outcome, world: World) -> None:
    statement, truth = outcome.statement, _judged(world)
    if family := outcome.family:
        _require(is_rate(statement), "only a rate is refuted by a family")
        checked = stored_family(statement, world, read_family(statement, family))
        _require(checked.ratio == family.ratio, "the ratio of the two sides grows otherwise")
        return
    if is_rate(statement):
        truth = world.truth(on_one_instance(statement).conclusion)
    _require(truth is FALSE, f"the conclusion is not broken there (it is judged: {truth.value})")


def _same(statement: Statement, stored: str, terms: Iterable[Expr]) -> Expr | None:
    """The one of these terms that the stored text says, however it is spelled."""
    written = {statement.write(term): term for term in terms}
    with suppress(BadInput):  # a term of one instance may hold an index that no formula can
        return written.get(stored) or written.get(statement.write(statement.read(stored, None)))
    return None


def _require_shown_rightly(statement: Statement, world: World, case: Case) -> None:
    terms = quantities(statement, world).values()
    _require(not case.undefined or why_no_sides(world), "nothing is undefined there")
    for label, words in (case.values or {}).items():
        term = _same(statement, label, terms)
        _require(term and is_spelling(words, world.value(term)), f"{label} is not {words} there")
    if sides := case.sides:
        wanted = sides.of or statement.write(statement.conclusion)
        if (comparison := _same(statement, wanted, comparisons(world, statement.conclusion))) is None:
            raise BadInput(f"the sides are those of {wanted}, which is no comparison in the formula")
        for side, words, term in zip(("left", "right"), (sides.left, sides.right), comparison.args, strict=True):
            _require(is_spelling(words, world.value(term)), f"the {side} side is not {words} there")


def _require_needed(statement: Statement, missing: Sequence[str]) -> None:
    """Each says that a part of the conclusion is defined. A divisor that cannot be negative is asked to be positive."""
    needed = needs(statement.conclusion)
    needed += [logic(">", *need.args) for need in needed if need.op == "!="]
    for condition in missing:
        _require(
            _same(statement, condition, needed), f"the conclusion does not need {condition} in order to be defined"
        )


def _edited(statement: Statement, edits: Sequence[str]) -> set[Expr]:
    """A rate is edited as the bound with the constant 1."""
    if not is_rate(statement):
        return edited(statement.conclusion, edits)
    return {logic("lesssim", *bound.args) for bound in edited(with_factor(statement, "1").conclusion, edits)}


def _has_proof(stated: Stated) -> bool:
    return bool(stated.proof or stated.steps or stated.facts)


def _require_fitting_keys(outcome: Outcome) -> None:
    """Only its own verdict's keys are checked, so an outcome may have no others."""
    verdict = outcome.verdict
    for owner, keys in _KEYS.items():
        for key in keys:
            _require(verdict == owner or not getattr(outcome, key), f'it is {verdict}, yet has "{key}"')
    _require(not outcome.untried or verdict in ("unrefuted", "vacuous"), f'it is {verdict}, yet has "untried"')
    _require({*outcome.unproved_hints} <= {*outcome.hints}, "an unproved hint is not among its hints")


def _require_consistent_counts(finding: Finding) -> None:
    if cases := finding.cases:
        totals = {
            cases.holds + cases.fails + cases.undecided,
            *(sum(kinds.values()) for kinds in cases.regimes.values()),
        }
        _require(totals == {cases.valid}, "the valid cases do not add up")
        _require(not cases.fails or finding.verdict == "refuted", f"cases failed, yet it is {finding.verdict}")
        _require(not cases.valid or finding.verdict != "vacuous", "cases were valid, yet it is vacuous")
        _require(not cases.valid or not finding.untried, "cases were valid, yet nothing was tried")


@dataclass
class Verifier:
    """Collects faults, and counts the proofs and counterexamples that it saw and those that passed."""

    needs_proofs: bool = True  # format 1 stored none
    faults: list[str] = field(default_factory=list)
    seen: Counter[str] = field(default_factory=Counter)
    passed: Counter[str] = field(default_factory=Counter)
    unchecked: int = 0  # statements that format 1 calls proved
    steps: dict[int, tuple[Step, ...]] = field(default_factory=dict)  # in today's words, by the identity of a record

    @contextmanager
    def _checking(self, where: str, kind: str = "") -> Iterator[None]:
        self.seen[kind] += 1
        try:
            yield
        except (BadInput, Undefined) as problem:
            self.faults.append(f"{where}: {problem}")
        else:
            self.passed[kind] += 1

    def _proof(self, where: str, stated: Stated, statement: Statement, contradiction: bool = False) -> None:
        if stated.proof is None and not self.needs_proofs:
            self.unchecked += 1
            return
        with self._checking(where, PROOF):
            _require(stated.proof is not None, "it is called proved, and has no proof")
            if is_rate(statement) or stated.factor:
                _require(stated.factor or contradiction, "it is a rate, and has no constant")
                statement = with_factor(statement, stated.factor or "1")
            proof = accept(statement, stated.proof, contradiction=contradiction)
            _require(
                proof.is_told_by([(s.says, s.by) for s in stated.steps or ()]), "its steps are not those of its proof"
            )
            self.steps[id(stated)] = tuple(Step(*step) for step in proof.steps)
            _require(stated.facts == tuple(proof.facts), "its facts are not those of its proof")

    def _outcome(self, where: str, outcome: Outcome) -> None:
        statement, verdict = outcome.statement, outcome.verdict
        if verdict == "refuted":
            with self._checking(where, COUNTEREXAMPLE):
                _require_refuting(outcome, world := _world(statement, outcome.counterexample))
                _require_shown_rightly(statement, world, outcome.refutation or Case(instance=None))
        proved = verdict == "proved" or (verdict == "vacuous" and outcome.contradiction)
        if proved:
            self._proof(where, outcome, statement, contradiction=verdict == "vacuous")
        with self._checking(where):
            refuting = (outcome.counterexample, outcome.sides, outcome.values)
            _require(verdict == "refuted" or not any(refuting), f"it is {verdict}, yet has a counterexample or sides")
            _require(proved or not _has_proof(outcome), f"it is {verdict}, yet has a proof")
            _require_fitting_keys(outcome)
            if verdict == "proved" and self.needs_proofs:
                _require(outcome.witness is not None, "no instance is given that meets the hypotheses")
                truth = _judged(_witness(statement, outcome.witness))
                # The proof shows that it is defined, even where the arithmetic cannot reach its value.
                _require(truth is not FALSE, "the conclusion is false on the witness")
            if outcome.missing:
                _require_needed(statement, outcome.missing)
            if conditional := outcome.conditional:
                self._require_about(conditional, questions.assuming(statement, *outcome.missing or ()))
                self._proof(where, conditional, conditional.statement)

    def _require_about(self, stated: Stated, statement: Statement) -> None:
        _require(
            stated.statement == statement, "it is about another formula, or has other hypotheses or another setting"
        )

    def _constant(self, where: str, best: Constant) -> None:
        statement, weaker = best.statement, ONE if best.smaller_is_better else -ONE
        proved, attained = (None if c is None else rational(c, "a constant") for c in (best.proved, best.attained))
        positive = must_be_positive(statement)
        _require(best.positive == positive or not self.needs_proofs, "it is wrong about whether c is taken positive")
        _require(direction(statement) != -weaker or not (best.proved or best.attained), _WRONG_WAY)
        if proved is not None and best.stated:
            _require((rational(best.stated, "a constant") - proved) * weaker >= ZERO, "the stated constant is better")
        _require(not best.vacuous or proved is attained is None, "it is vacuous, yet gives a constant")
        if proved is not None:
            _require(proved > ZERO or not best.positive, "the proved constant is not positive")
            _require(attained is None or (proved - attained) * weaker >= ZERO, "the proved constant beats the attained")
            self._proof(where, best, with_constant(statement, proved))
        else:
            _require(not _has_proof(best), "no constant is proved, yet it has a proof")
        _require((attained is None) == (best.evidence is None), "an attained constant and its evidence go together")
        if attained is not None and best.evidence:
            self._attained(where, best, best.evidence, attained, weaker)

    def _attained(self, where: str, best: Constant, evidence: Outcome, attained: fmpq, weaker: fmpq) -> None:
        """The instance breaks the bound just beyond the attained constant, and further beyond it too."""
        self._require_about(evidence, best.statement)
        _require(evidence.verdict == "refuted", "the evidence is no counterexample")
        self._outcome(where, evidence)
        world = _world(best.statement, evidence.counterexample)
        broken, unit = world.value(UNKNOWN), abs(attained) or ONE
        _require(ZERO <= (attained - broken) * weaker <= unit / 10**6, "the evidence is not for the attained constant")
        further = substituted(best.statement.conclusion, broken - weaker * unit / 2)
        _require(world.truth(further) is not TRUE and direction(best.statement, world) != -weaker, _WRONG_WAY)
        _require(not isinstance(best, Sharpened) or best.instance == evidence.counterexample, "it has two instances")

    def _side_question(self, where: str, outcome: Outcome, asked: Statement) -> None:
        with self._checking(where):
            self._require_about(outcome, asked)
            self._outcome(where, outcome)

    def _finding(self, finding: Finding) -> None:
        id, statement = finding.id, finding.statement
        self._outcome(id, finding)
        with self._checking(id):
            _require_consistent_counts(finding)
            _require(not finding.scaling or finding.scaling == mismatches(statement), "the sides scale otherwise")
            _require(
                not finding.existence or statement.conclusion.op == "not", "it is no negation of an existence claim"
            )
            _require(set(finding.added) <= set(finding.assume), "an added hypothesis is not among those assumed")
        if finding.closest:
            with self._checking(f"{id} (closest)"):
                world = _world(statement, finding.closest.instance)
                _require(not self.needs_proofs or _judged(world) in (TRUE, UNDECIDED), "it is no valid case that holds")
                _require_shown_rightly(statement, world, finding.closest)
        if finding.normalised:
            self._side_question(f"{id} (normalised)", finding.normalised, questions.normalised(statement))
        if finding.at_zero_penalty:
            self._side_question(
                f"{id} (at_zero_penalty)", finding.at_zero_penalty, questions.at_zero_penalty(statement)
            )
        if finding.without:
            asked = questions.without_each(statement)
            _require([w.dropped for w in finding.without] == list(statement.assume), "it drops other hypotheses")
            for outcome, (dropped, weaker) in zip(finding.without, asked, strict=True):
                self._side_question(f"{id} (without {dropped})", outcome, weaker)
        for repair in finding.repairs or ():
            with self._checking(where := f"{id} (repair)"):
                self._require_about(repair, replace(statement, formula=repair.formula))
                self._proof(where, repair, repair.statement)
                mended = _same(statement, repair.formula, _edited(statement, repair.edits))
                _require(mended or not self.needs_proofs, "its edits do not give its formula")
        if best := finding.constant:
            with self._checking(where := f"{id} (constant)"):
                bound, stated = opened(statement) or (statement, None)
                self._require_about(best, replace(bound, formula=best.formula))
                _require(best.statement.conclusion is bound.conclusion, "it is the constant of another bound")
                _require(best.stated == str(stated), f"the stated constant is {stated}")
                self._constant(where, best)

    def check(self, record: Audit | Stated) -> "Verifier":
        if isinstance(record, Audit):
            counts = Counter(finding.id for finding in record.claims)
            self.faults += [f"{id}: {count} claims have this id" for id, count in counts.items() if count > 1]
            for finding in record.claims:
                self.check(finding)
                with self._checking(finding.id):
                    self.faults += [f"{finding.id}: {fault}" for fault in references.faults(finding, record)]
            return self
        with self._checking(where := record.id if isinstance(record, Finding) else record.formula):
            match record:
                case Finding():
                    self._finding(record)
                case Outcome():
                    self._outcome(where, record)
                case Constant():
                    self._constant(where, record)
                case _:
                    self._proof(where, record, record.statement)
        return self


def verified(record: Audit | Stated) -> Verifier:
    return Verifier(needs_proofs=not isinstance(record, Audit) or record.format > 1).check(record)


def reworded(finding: Finding) -> Finding | None:
    """The finding with the steps of every proof in today's words, or None unless it verifies."""
    result = verified(finding)

    def fresh(value: Any) -> Any:
        if isinstance(value, Stated):
            parts = {key: fresh(part) for key, part in asdict(value).items()}
            return value.changed(**parts | {"steps": result.steps.get(id(value))})
        return tuple(map(fresh, value)) if isinstance(value, tuple) else value

    return None if result.faults else fresh(finding)


def failures(record: Audit | Stated) -> Iterator[str]:
    """What is wrong with an audit, a finding, an outcome, a constant or a repair. Nothing, if it verifies."""
    return iter(verified(record).faults)
