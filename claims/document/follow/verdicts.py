"""Decides the links of a document. Every link gets the cheap attempts before any gets a costly one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from claims.core.errors import BadInput
from claims.document.expressions.unread import Cause, Unread
from claims.document.follow.cache import Cache
from claims.document.follow.doubts import Doubt, DoubtKind, doubts, is_conclusion, is_supposed, may_alarm
from claims.document.follow.edits import Edit
from claims.document.follow.questions import Asked, Mended
from claims.document.follow.rate_questions import AskedRate
from claims.document.follow.scope import Scopes, is_bound
from claims.document.follow.tasks import Answer, Follow
from claims.document.follow.translation import LONG
from claims.document.symbols.lines import Line
from claims.document.table import ASSERT, GIVEN, remark

MOST_PREMISES = 3  # that a repair of a displayed link may rest on


@dataclass(eq=False)
class Verdict:
    line: Line
    remark: str = ""  # what a comment says of it
    asked: Asked | None = None
    unread: Unread | None = None
    answer: Answer = field(default_factory=Answer)
    edit: Edit | None = None
    changes: Mended = field(default_factory=dict)
    cause: Verdict | None = None  # the false link that it follows from

    @property
    def is_proved(self) -> bool:
        return self.answer.outcome is not None and self.answer.outcome.verdict == "proved"

    @property
    def is_alarm(self) -> bool:
        is_broken = self.answer.outcome is not None and self.answer.outcome.verdict == "refuted"
        return is_broken and (self.remark == ASSERT or not self.answer.is_excused)

    @property
    def doubt(self) -> Doubt | None:
        assert self.asked
        found = doubts(self.asked, self.answer)
        return next((each for each in found if self.remark != ASSERT or each.kind is DoubtKind.SOURCE), None)

    @property
    def rests_on(self) -> list[Line]:
        evidence = self.answer.repair or self.answer.outcome
        origins = self.asked.origins if self.asked else {}
        return [origins[each] for each in evidence.assume if each in origins] if evidence else []


def remarks(lines: Sequence[Line]) -> dict[Line, str]:
    """A comment `assert` or `given` is about the next line that has a link. In Markdown that is the next formula."""
    found: dict[Line, str] = {}
    for comment in dict.fromkeys(each for line in lines for each in line.formula.directives if remark(each)):
        later = [line for line in lines if line.file is comment.source and line.sign.start > comment.start]
        for line in later:
            is_whole = line.file.is_markdown and line.formula is later[0].formula
            found |= {line: remark(comment)} if line.number == later[0].number or is_whole else {}
    return found


def posed(line: Line, scopes: Scopes, said: str = "") -> Verdict:
    """With its question, unless it is unread or is only assumed."""
    verdict = Verdict(line, said, unread=line.unread)
    is_assumed = is_supposed(line, scopes) and said != ASSERT
    if (line.claim is not None or line.rates) and not (line.is_definition or is_assumed or said == GIVEN):
        try:
            verdict.asked = (AskedRate if line.rates else Asked)(line, scopes)
        except BadInput as problem:
            verdict.unread = Unread(str(problem).partition("\n")[0], cause=Cause.LIMIT)
    return verdict


class Run:
    def __init__(self, scopes: Scopes, cache: Cache, progress: Callable[[str, int, int], None]) -> None:
        self.scopes, self.cache, self.progress = scopes, cache, progress
        self.alarms: dict[Line, Verdict] = {}

    def _follow(self, verdicts: Iterable[Verdict], is_thorough: bool) -> None:
        tasks = {each: Follow(each.asked.question, is_thorough) for each in verdicts if each.asked}
        for done, (verdict, answer) in enumerate(zip(tasks, self.cache.answers([*tasks.values()]), strict=True), 1):
            verdict.answer = answer
            self.progress("searching" if is_thorough else "following", done, len(tasks))

    def _mend(self, verdicts: Iterable[Verdict]) -> Iterator[Verdict]:
        """Each false link, once it is known whether a slip explains it."""
        tasks = {}
        for verdict in verdicts:
            line, is_asserted = verdict.line, verdict.remark == ASSERT
            if verdict.asked and verdict.answer.is_false and (is_asserted or may_alarm(line, self.scopes)):
                is_step = is_conclusion(line, self.scopes) or not line.formula.inline
                is_condition = is_bound(line) and len(line.passage.relations) == 1
                try:
                    tasks[verdict] = verdict.asked.mending(MOST_PREMISES * (is_step and not is_condition), is_asserted)
                except BadInput:  # its edits take it past a limit
                    continue
        answers = self.cache.answers([task for task, _ in tasks.values()])
        for done, ((verdict, (_, edits)), answer) in enumerate(zip(tasks.items(), answers, strict=True), 1):
            verdict.answer = answer
            verdict.edit, verdict.changes = edits[answer.repair.formula] if answer.repair else (None, {})
            self.progress("mending", done, len(tasks))
            yield verdict

    def _reconsidered(self, verdict: Verdict) -> None:
        """A link that rests on a false one is asked again, with that one mended."""
        causes = [self.alarms[line] for line in verdict.rests_on if line in self.alarms]
        before = self.scopes.lines[self.scopes.place[verdict.line] - 1]
        shared = self.alarms.get(before) if before.passage is verdict.line.passage else None
        if verdict.is_alarm and shared and shared.edit == verdict.edit:  # one wrong side breaks both its links
            verdict.cause = shared
            return
        offered = verdict.asked.origins.values() if verdict.asked and verdict.is_alarm else ()
        if not causes and self.alarms.keys().isdisjoint(offered):
            return
        mended = {
            other: {old: new for old, new in alarm.changes.items() if other is line or not old.is_statement}
            for line, alarm in self.alarms.items()
            for other in self.scopes.in_sentence[line.formula.sentence]
            if other.passage is line.passage
        }
        again = Verdict(verdict.line, verdict.remark, Asked(verdict.line, self.scopes, mended))
        self._follow([again], is_thorough=False)
        self._follow([again] * (again.answer == Answer()), is_thorough=True)
        list(self._mend([again]))
        was_proved = verdict.is_proved
        if again.is_proved or again.is_alarm or not was_proved:
            verdict.asked, verdict.answer, verdict.edit, verdict.changes = (
                again.asked,
                again.answer,
                again.edit,
                again.changes,
            )
        verdict.cause = causes[0] if causes and was_proved and not again.is_proved else None

    def _folded(self, verdict: Verdict) -> Verdict | None:
        """The link with its long definitions as free names, if it has any. A proof is then short, if there is one."""
        with suppress(BadInput):
            if verdict.asked and verdict.asked.goal.nodes > 2 * LONG:
                asked = Asked(verdict.line, self.scopes, is_folded=True)
                return Verdict(verdict.line, verdict.remark, asked) if asked.translation.folded else None
        return None

    def decided(self, verdicts: Sequence[Verdict]) -> Iterator[Verdict]:
        """Yields each alarm as it is found. When it ends, all the verdicts are complete."""
        rates, verdicts = [each for each in verdicts if each.line.rates], [e for e in verdicts if not e.line.rates]
        folded = {each: trial for each in verdicts if (trial := self._folded(each))}
        self._follow(folded.values(), is_thorough=False)
        for verdict, trial in folded.items():
            verdict.asked, verdict.answer = (
                (trial.asked, trial.answer) if trial.is_proved else (verdict.asked, Answer())
            )
        self._follow((each for each in verdicts if not each.is_proved), is_thorough=False)
        yield from self._alarms(verdicts)
        is_open = [each for each in verdicts if each.answer == Answer() and not is_bound(each.line)]
        self._follow(is_open := [each for each in is_open if may_alarm(each.line, self.scopes)], is_thorough=True)
        yield from self._alarms(is_open)
        yield from self._rates(rates)
        self.cache.is_complete = True

    def _rates(self, verdicts: Sequence[Verdict]) -> Iterator[Verdict]:
        """The alarms among them. They come last, since no other link rests on one."""
        tasks = {}
        for verdict in verdicts:
            with suppress(BadInput):  # its premises may take it past a limit
                if isinstance(verdict.asked, AskedRate):
                    tasks[verdict] = verdict.asked.task(
                        verdict.remark == ASSERT or may_alarm(verdict.line, self.scopes)
                    )
        answers = self.cache.answers([task for task, _ in tasks.values()])
        for done, ((verdict, (_, edits)), answer) in enumerate(zip(tasks.items(), answers, strict=True), 1):
            verdict.answer, verdict.edit = answer, edits[answer.repair.formula] if answer.repair else None
            self.progress("rates", done, len(tasks))
            if verdict.is_alarm:
                yield verdict

    def _alarms(self, verdicts: Sequence[Verdict]) -> Iterator[Verdict]:
        mending, reached = self._mend(verdicts), -1
        for verdict in verdicts:
            while verdict.answer.is_false and reached < self.scopes.place[verdict.line]:
                last = next(mending, None)
                reached = self.scopes.place[last.line] if last else len(self.scopes.lines)
            self._reconsidered(verdict)
            if verdict.is_alarm:
                self.alarms[verdict.line] = verdict
                yield verdict
