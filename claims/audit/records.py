"""Findings as frozen values. Their JSON form, key for key, is that of audit.json and of `--json`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import msgspec
from msgspec.structs import asdict

from claims.audit.budget import Budget
from claims.syntax.statement import Statement

if TYPE_CHECKING:
    from claims.prove.proof import Proof

FORMAT = 3

Verdict: TypeAlias = Literal["proved", "refuted", "unrefuted", "vacuous"]
# Instances and certificates stay JSON here. Only the kernel reads them, and it believes nothing in them.
Evidence: TypeAlias = Any

# The fields of a finding that repeat its claim's definition.
DEFINITION = (
    *("id", "expect", "title", "where", "note", "ours", "added", "existence"),
    *("corrects", "variant_of", "chain", "link", "proves", "uses"),
)
_EXISTENCE = {"refuted": "established", "proved": "impossible", "unrefuted": "not established"}


class Record(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    def changed(self, **changes: object) -> Self:
        return msgspec.structs.replace(self, **changes)

    def to_json(self) -> str:
        """One line of ASCII, which survives any terminal's encoding."""
        return json.dumps(msgspec.to_builtins(self))


class Step(Record, frozen=True):
    says: str  # a formula
    by: str


class Sides(Record, frozen=True):
    """Each number here is a rational, `sqrt(q)`, or an interval `[low, high]` that holds it."""

    left: str
    right: str
    of: str | None = None  # the comparison, if it is only a part of the formula


class Factor(Record, frozen=True):
    """A power of a family's parameter k, times powers of logarithms, each over its value on the first member."""

    power: str
    logarithms: Mapping[str, str] = {}


class Growth(Record, frozen=True):
    """Each coordinate stands k**copies times, and zeros fill the size up to k**length times what it was."""

    copies: int
    length: int


class Family(Record, frozen=True, kw_only=True):
    """How to make an instance for each whole k from the counterexample to a rate, which is that for k = 1."""

    ratio: Factor  # left / right grows at least like this
    sizes: Mapping[str, Growth] = {}
    blocks: bool = False  # whether matrices are copied along their diagonal
    factors: Mapping[str, Factor] = {}  # by which the names are multiplied


class Case(Record, frozen=True, kw_only=True):
    """An instance, with what a reader needs to know of it."""

    instance: Evidence
    sides: Sides | None = None
    values: Mapping[str, str] | None = None  # of quantities such as kappa
    undefined: str | None = None  # why there are no sides
    family: Family | None = None  # of which it is the first member


class Evaluation(Case, frozen=True, kw_only=True):
    """The answer of `eval`."""

    holds: bool | None  # for every minimiser, or for those that the instance names
    unique: bool | None  # whether the minimiser is known to be the only one
    given: tuple[str, ...] = ()  # the minimisers that the instance names, where others might give another answer
    reason: str | None = None  # why there is no answer


class Stated(Record, frozen=True, kw_only=True):
    """The fields of a Statement, and a proof if there is one."""

    formula: str
    assume: tuple[str, ...]
    scalars: tuple[str, ...] = ()
    vectors: tuple[str, ...] = ()
    sets: tuple[str, ...] = ()
    let: tuple[str, ...] = ()
    noise: str | None = None
    loss_scale: str | None = None
    penalty_scale: str | None = None
    zero_penalty: bool = False
    hints: tuple[str, ...] = ()
    matrices: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    steps: tuple[Step, ...] | None = None
    facts: tuple[str, ...] | None = None
    proof: Evidence = None
    factor: str | None = None  # of a proved rate: the proof is that of left <= factor * right

    @classmethod
    def of(cls, statement: Statement, proof: Proof | None = None, **fields: Any) -> Self:
        given: dict[str, Any] = {key: getattr(statement, key) for key in statement.to_json()}
        if proof is not None:
            steps = tuple(Step(step.says, step.by) for step in proof.steps)
            given |= {"proof": proof.certificate, "steps": steps, "facts": tuple(proof.facts)}
        return cls(**given | fields)

    @property
    def statement(self) -> Statement:
        given = ((key, getattr(self, key)) for key in Statement.__dataclass_fields__)
        return _statement(tuple((key, value) for key, value in given if value is not None))


@lru_cache(maxsize=1024)
def _statement(fields: tuple[tuple[str, Any], ...]) -> Statement:
    return Statement(**dict(fields))


class Outcome(Stated, frozen=True, kw_only=True):
    """A verdict with its evidence. If it is `vacuous`, a proof is that of a contradiction among the hypotheses."""

    verdict: Verdict
    counterexample: Evidence = None
    sides: Sides | None = None
    values: Mapping[str, str] | None = None
    undefined: str | None = None
    family: Family | None = None  # of a refuted rate, unless no constant serves on the counterexample alone
    witness: Evidence = None  # if proved: an instance that meets the hypotheses
    missing: tuple[str, ...] | None = None  # if unrefuted: conditions that the conclusion needs in order to be defined
    conditional: Stated | None = None  # the statement proved with these as further hypotheses
    unproved_hints: tuple[str, ...] = ()
    untried: str | None = None  # if unrefuted or vacuous: why an instance that meets the hypotheses was no valid case
    contradiction: bool | None = None  # if vacuous: whether the hypotheses are proved to exclude every instance
    dropped: str | None = None  # in a side question, the hypothesis that was left out

    @property
    def refutation(self) -> Case | None:
        if self.counterexample is None:
            return None
        return Case(
            instance=self.counterexample,
            sides=self.sides,
            values=self.values,
            undefined=self.undefined,
            family=self.family,
        )


class Repair(Stated, frozen=True, kw_only=True):
    """A proved statement near a refuted one."""

    edits: tuple[str, ...]


class Constant(Stated, frozen=True, kw_only=True):
    """What is known of the best c in `formula`. The proof is that of the formula with `proved` for c."""

    proved: str | None
    attained: str | None
    smaller_is_better: bool
    positive: bool = False  # c stands where its sign matters, and only positive values are considered
    stated: str | None = None
    evidence: Outcome | None = None  # a refutation whose c lies just beyond `attained`
    vacuous: bool = False


class Sharpened(Constant, frozen=True, kw_only=True):
    """The answer of `sharpen`."""

    instance: Evidence  # that of `evidence`


class Mismatch(Record, frozen=True):
    """The powers of a by which the two sides change when `scaled` is multiplied by a."""

    scaled: str
    left: str
    right: str


class Counts(Record, frozen=True, kw_only=True):
    valid: int  # holds + fails + undecided
    holds: int
    fails: int
    undecided: int
    undefined: int
    excluded: int
    searched: int  # further valid cases, from the guided search
    regimes: Mapping[str, Mapping[str, int]]

    @property
    def wide(self) -> int:
        return self.regimes.get("shape", {}).get("d > n", 0)


class Finding(Outcome, frozen=True, kw_only=True):
    """All that the audit says of one claim."""

    id: str
    expect: Verdict | None = None
    title: str | None = None
    where: str | None = None
    note: str | None = None
    ours: bool = False
    added: tuple[str, ...] = ()
    existence: bool = False
    corrects: str | None = None
    variant_of: str | None = None
    chain: str | None = None
    link: int | None = None
    proves: str | None = None
    uses: tuple[str, ...] = ()
    file: str | None = None  # where the claim is written; a report leaves it out, so that it may move
    line: int | None = None
    reaches: bool | None = None  # on a chain's last link: whether its two ends were shown to give its theorem
    cases: Counts | None = None
    closest: Case | None = None
    normalised: Outcome | None = None
    scaling: tuple[Mismatch, ...] | None = None
    repairs: tuple[Repair, ...] | None = None
    at_zero_penalty: Outcome | None = None
    constant: Constant | None = None
    without: tuple[Outcome, ...] | None = None

    @classmethod
    def about(cls, outcome: Outcome, /, **fields: Any) -> Self:
        return cls(**asdict(outcome) | fields)

    @property
    def status(self) -> str:
        """The verdict in a reader's terms. An existence claim is stored as its negation."""
        return status(self.verdict, self.existence)

    @property
    def as_expected(self) -> bool:
        return self.expected_verdict and self.reaches is not False

    @property
    def expected_verdict(self) -> bool:
        return self.verdict in ([self.expect] if self.expect else ["proved", "unrefuted"])

    @property
    def expectation(self) -> str:
        return status(self.expect, self.existence) if self.expect else "proved or unrefuted"


def status(verdict: str, existence: bool) -> str:
    return _EXISTENCE.get(verdict, verdict) if existence else verdict


class Audit(Record, frozen=True, kw_only=True):
    format: int
    title: str = ""
    about: str = ""
    remarks: tuple[str, ...] = ()
    source: str = ""  # what was audited, so that one source's report never replaces another's
    budget: Budget | None = None
    elsewhere: tuple[str, ...] = ()  # the ids of claims that these refer to, and that were not audited with them
    claims: tuple[Finding, ...]
