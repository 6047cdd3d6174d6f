"""A link as a question for the prover and the search, and what an answer to it means."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from claims.core.errors import BadInput
from claims.core.model import LAM, noisy_names
from claims.core.terms import OVER_NOISE, Expr, logic
from claims.document.context import Context, Hypothesis, standard
from claims.document.doubts import BY_ROLE, Doubt, Doubts
from claims.document.records import DoubtKind, Need
from claims.document.roles import role
from claims.document.tex.glossary import Glossary
from claims.document.tex.links import Link, Reading
from claims.document.tex.prose import Role
from claims.syntax import kinds
from claims.syntax.kinds import KindError
from claims.syntax.statement import GAUSSIAN, MAX_HYPOTHESES, SUBGAUSSIAN, Statement
from claims.syntax.text import text

DEFINEDNESS = 4  # hypotheses that are kept free for what makes the link defined


@lru_cache(maxsize=4096)
def _assuming(statement: Statement, hypotheses: tuple[str, ...]) -> Statement:
    return replace(statement, assume=tuple(dict.fromkeys((*statement.assume, *hypotheses)))).trimmed()


@dataclass(frozen=True)
class Problem:
    """All that a verdict depends on. It has no line in it, so that moving a link does not change it."""

    statement: Statement  # under the table's hypotheses and the link's own conditions
    stated: tuple[str, ...] = ()  # the document's hypotheses, the nearest first
    standard: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()  # a counterexample that meets these too leaves no doubt
    asserted: bool = True  # a hypothesis gets only a glance

    def assuming(self, *hypotheses: str) -> Statement:
        return _assuming(self.statement, hypotheses)

    @property
    def meant(self) -> tuple[str, ...]:
        return (*self.stated, *self.standard)


@dataclass(frozen=True)
class Question:
    link: Link
    problems: tuple[Problem, ...] = ()  # as it stands; then, if it is said to hold with some probability, with that
    needs: tuple[Need, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    refusal: str = ""

    @property
    def file(self) -> str:
        return self.link.file.name

    @property
    def line(self) -> int:
        return self.link.line

    @cached_property
    def unread(self) -> str:
        return self.refusal or self.link.reason


def _is_noisy(expr: Expr, setting: Statement) -> bool:
    return bool(noisy_names(expr, setting.noisy))


def _need(setting: Statement, hypothesis: Hypothesis) -> Need:
    return Need(setting.write(hypothesis.statement), hypothesis.link.file.name, hypothesis.link.line)


def _open_question(setting: Statement, hypothesis: Hypothesis) -> Doubt:
    formula, unless = hypothesis.link.formula, (setting.write(hypothesis.statement),)
    reason = f"it may rest on line {hypothesis.link.line}"
    if formula.doubt and formula.is_in_branch:
        return Doubt(f"{reason}, which is {formula.doubt.reason}", unless, DoubtKind.SOURCE)
    return Doubt(reason, unless)


def _problem(
    glossary: Glossary, link: Link, conclusion: Expr, found: Sequence[Hypothesis] = (), doubts: Sequence[Doubt] = ()
) -> tuple[Problem, list[Need], list[Doubt]]:
    written = {known.value for each in (link, *(each.link for each in found)) for known in each.trace.meanings}
    terms = (conclusion, *link.conditions, *(each.statement for each in found))
    setting = glossary.declaring(link.setting, terms, written & glossary.abbreviations.keys())
    random = bool(conclusion.ops & {*OVER_NOISE})

    def fits(part: Expr) -> bool:
        """Outside a probability, a statement is about one draw of the noise or about its law, and not both."""
        return not _is_noisy(part, setting) if random else not part.ops & {*OVER_NOISE}

    declared = [source for source in setting.assume if fits(setting.read(source))]
    declared += [setting.write(condition) for condition in link.conditions if fits(condition)]
    # Notes give the noise a variance wherever they take an expectation, and then the normal law is the one to try.
    noise = GAUSSIAN if "expectation" in conclusion.ops and not link.settings.noise else setting.noise
    formula = setting.write(conclusion)
    statement = replace(setting, formula=formula, assume=tuple(declared), noise=noise if random else SUBGAUSSIAN)
    if role(link) in (Role.HYPOTHESIS, Role.DEFINITION):
        return Problem(statement, asserted=False), [], []
    found = [each for each in found if fits(each.statement) and each.statement not in statement.hypotheses]
    uncertain = [_need(setting, each) for each in found if each.is_uncertain]
    open_questions = [_open_question(setting, each) for each in found if each.is_uncertain]
    found, doubts = [each for each in found if not each.is_uncertain], [*doubts, *open_questions]
    usual = tuple(standard(link, statement, conclusion, found))
    # An equation defines its first free name, so `t == lam` must come after the one that gives lam.
    found.sort(key=lambda each: each.statement.op == "==" and each.statement.nodes == 3)
    cautions = tuple(dict.fromkeys(part for doubt in doubts for part in doubt.unless if fits(setting.read(part))))
    room = max(MAX_HYPOTHESES - len(declared) - len(usual) - len(cautions) - DEFINEDNESS, 0)
    needs = [_need(setting, each) for each in found[:room]]
    return (
        Problem(statement, tuple(need.formula for need in needs), usual, cautions),
        [*uncertain, *needs],
        open_questions,
    )


def _with_chance(link: Link, reading: Expr, chance: Expr, found: Sequence[Hypothesis]) -> Expr:
    """The weakest thing that "with probability" can mean: it holds that often, or a hypothesis on the noise fails."""
    event, parts = reading, (*link.setting.hypotheses, *link.conditions, *(each.statement for each in found))
    # Where the penalty is given a value, the probability is that of its being large enough.
    is_tuned = any(part.op == "==" and LAM in part.args and "sigma" in part.names for part in parts)
    for part in parts:
        if _is_noisy(part, link.setting) and not (is_tuned and "lam" in part.names):
            event = logic("or", logic("not", part), event)
    return logic(">=", kinds.apply("prob", [event]), chance)


def _definition(glossary: Glossary, link: Link, value: Expr) -> Problem:
    setting = glossary.declaring(link.setting, [value], [value])
    spelled = text(value, {label: term for label, term in setting.abbreviations.items() if term is not value})
    lets = setting.let if link.defines in setting.abbreviations else (*setting.let, f"{link.defines} = {spelled}")
    statement = replace(setting, formula=f"{link.defines} == {spelled}", assume=(), let=lets, noise=SUBGAUSSIAN)
    return Problem(statement, asserted=False)


def _question(doubter: Doubts, link: Link, reading: Expr) -> Question:
    context, glossary = doubter.context, doubter.glossary
    doubts = [Doubt(BY_ROLE[role(link)], kind=DoubtKind.ROLE)] if role(link) in BY_ROLE else []
    if role(link) in (Role.HYPOTHESIS, Role.DEFINITION):
        problem = _definition(glossary, link, reading) if link.defines else _problem(glossary, link, reading)[0]
        return Question(link, (problem,), doubts=tuple(doubts))
    whole = logic("and", reading, *link.conditions, *([logic("<=", link.chance, link.chance)] if link.chance else []))
    near = context.reaching(link, whole.names)
    near = context.reaching(link, whole.names.union(*(other.reading.names for other in near if other.reading)))
    found = context.hypotheses(link, whole.names, near)
    doubts += doubter.about(link, whole, near, found)
    firm = [each for each in found if not each.is_uncertain]
    conclusions = [reading, *([_with_chance(link, reading, link.chance, firm)] if link.chance else [])]
    asked = [_problem(glossary, link, conclusion, found, doubts) for conclusion in conclusions]
    needs = tuple(need for _, listed, _ in asked for need in listed)
    doubts += asked[-1][2]
    return Question(link, tuple(problem for problem, _, _ in asked), needs, tuple(dict.fromkeys(doubts)))


def questions(reading: Reading) -> Iterator[Question]:
    doubter = Doubts(Context(reading))
    for link in reading.listed:
        try:
            question = Question(link) if link.reading is None else _question(doubter, link, link.reading)
            for problem in question.problems:  # reading them back is the last check of their types and their size
                _ = problem.assuming(*problem.meant, *problem.cautions).parts
        except (BadInput, KindError) as refusal:
            question = Question(link, refusal=str(refusal).splitlines()[0])
        yield question
