"""From the evidence on a link, and the doubts about it, to its status."""

from __future__ import annotations

from dataclasses import dataclass, replace

from claims.audit.records import Outcome, Repair
from claims.audit.slips import is_far_fetched, restores_a_vector
from claims.document.balance import UNBALANCED, is_unbalanced
from claims.document.doubts import Doubt
from claims.document.question import Problem, Question
from claims.document.records import Change, DoubtKind, Link, Mended, Need
from claims.document.roles import is_derived, is_step, role
from claims.document.source.files import printable
from claims.document.tasks import Verdict
from claims.document.tex.prose import Role
from claims.syntax.statement import Statement

_DRAFT = Doubt("the notation is only a draft", kind=DoubtKind.DRAFT)
_COPIED = ("formula", "assume", "scalars", "vectors", "sets", "let", "noise", "loss_scale", "penalty_scale")
_EVIDENCE = ("counterexample", "sides", "values", "steps", "proof")


@dataclass(frozen=True)
class Result:
    question: Question
    link: Link
    outcome: Outcome | None = None
    repair: Repair | None = None

    @property
    def is_broken(self) -> bool:
        """Whether it has a counterexample, and is not given as a hypothesis or a definition."""
        return self.link.status in ("refuted", "suspect") and self.link.role is None

    @property
    def statement(self) -> Statement:
        assert self.outcome is not None
        return self.outcome.statement

    @property
    def is_doubted(self) -> bool:
        """Whether it may well be right as it stands, even if its notation is."""
        return self.link.doubt in (DoubtKind.ROLE, DoubtKind.CONTEXT)

    @property
    def deserves_repair(self) -> bool:
        read = self.question.link
        return (is_step(read) or not (self.link.inline and self.is_doubted)) and role(read) is not Role.GOAL

    def accepts(self, repair: Repair) -> bool:
        """A link that may rest on something unread is often right, so it only gets back a lost hat or star."""
        if not self.is_doubted:
            return True
        is_plain = len(repair.edits) == 1 and not is_far_fetched(repair.edits)
        is_likely_claim = self.link.doubt is DoubtKind.ROLE and is_derived(self.question.link)
        return is_plain and (is_likely_claim or restores_a_vector(repair.edits[0]))

    def repaired(self, repair: Repair, source: str, changes: tuple[Change, ...]) -> Result:
        shown = Mended(
            formula=repair.formula,
            source=source,
            edits=repair.edits,
            changes=changes,
            steps=repair.steps,
            proof=repair.proof,
        )
        return replace(self, link=self.link.changed(repairs=(shown,)), repair=repair)

    def following(self, cause: Result) -> Result:
        link = self.link.changed(follows_from=cause.link.line)
        if cause.link.status == "suspect" and link.status == "refuted":
            reason = f"it holds if line {cause.link.line} is a hypothesis"
            link = link.changed(status="suspect", reason=reason, doubt=DoubtKind.CONTEXT)
        return replace(self, link=link)


def _doubt(question: Question, problem: Problem, assumed: set[str], is_draft: bool) -> Doubt | None:
    """The first reason why a counterexample that meets `assumed` does not refute the link."""
    doubts = [doubt for doubt in question.doubts if not (doubt.unless and assumed >= {*doubt.unless})]
    if not assumed >= {*problem.meant}:
        doubts.append(Doubt("no instance was found that meets all the hypotheses before it"))
    if is_draft:  # a guess is part of the draft, and what else there is to say comes first
        doubts = [*(doubt for doubt in doubts if doubt.kind is not DoubtKind.GUESS), _DRAFT]
    return min(doubts, key=lambda doubt: doubt.kind is not DoubtKind.SOURCE, default=None)


def result(question: Question, outcome: Outcome | None, is_draft: bool) -> Result:
    read = question.link
    stated = role(read).value if role(read) in (Role.HYPOTHESIS, Role.DEFINITION) else None
    link = Link(
        file=question.file,
        line=read.line,
        inline=read.formula.inline,
        source=read.source,
        status="unread",
        role=stated,
        conclusion=read.is_conclusion,
    )
    problem = Verdict(question.problems).problem_of(outcome) if outcome else None
    if outcome is None or problem is None:
        is_typo = bool(read.unread and read.unread.warning and not (read.formula.doubt or read.formula.obscurity))
        return Result(question, link.changed(reason=printable(question.unread), warning=is_typo))
    doubt = _doubt(question, problem, set(outcome.assume), is_draft) if outcome.verdict == "refuted" else None
    if doubt and doubt.kind is DoubtKind.SOURCE:
        return Result(question, link.changed(reason=printable(doubt.reason), doubt=doubt.kind))
    link = link.changed(**{key: getattr(outcome, key) for key in (*_COPIED, *_EVIDENCE)})
    known = {need.formula: need for need in question.needs}
    extra = tuple(
        known.get(source, Need(source)) for source in outcome.assume if source not in problem.statement.assume
    )
    if doubt:
        link = link.changed(status="suspect", reason=printable(doubt.reason), doubt=doubt.kind, needs=extra)
    elif outcome.verdict == "refuted":
        link = link.changed(status="refuted", needs=extra)
    elif outcome.verdict == "proved" and read.defines:
        link = link.changed(status="conditional", reason=f"it defines {read.defines}")
    elif outcome.verdict == "proved" and extra:
        named = (f"{need.formula} ({f'line {need.line}' if need.line else 'standard'})" for need in extra)
        link = link.changed(status="conditional", reason=f"it needs {', '.join(named)}", needs=extra)
    elif outcome.verdict == "proved":
        link = link.changed(status="proved")
    else:
        link = link.changed(status="unrefuted", reason="neither a proof nor a counterexample was found")
    if outcome.verdict == "proved" and read.reading is not None and is_unbalanced(read.reading, read.setting):
        link = link.changed(note=UNBALANCED)
    return Result(question, link, outcome)
