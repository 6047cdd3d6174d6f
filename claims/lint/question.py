"""A link as a question for the prover and the search, and what an answer to it means."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from claims.kernel.errors import BadInput
from claims.kernel.terms import OVER_NOISE, Expr, logic
from claims.kernel.vocabulary import noisy_names
from claims.lint.context import Context, Doubt, role, standard
from claims.lint.records import Need
from claims.syntax import kinds
from claims.syntax.kinds import KindError
from claims.syntax.statement import GAUSSIAN, MAX_HYPOTHESES, SUBGAUSSIAN, Statement
from claims.syntax.text import text
from claims.tex.glossary import reaching
from claims.tex.links import Link
from claims.tex.prose import Role

_ROLE_DOUBTS = {
    Role.HYPOTHESIS: "it is stated as a hypothesis",
    Role.DEFINITION: "it is stated as a definition",
    Role.UNCLEAR: "it may be a hypothesis or a definition",
    Role.GOAL: "it may be a goal, a case or a statement that the text denies",
}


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
        return str(self.link.file.path)

    @property
    def line(self) -> int:
        return self.link.line

    @cached_property
    def unread(self) -> str:
        return self.refusal or self.link.reason


def _is_noisy(expr: Expr, setting: Statement) -> bool:
    return bool(noisy_names(expr, setting.noisy))


def _problem(
    context: Context, link: Link, conclusion: Expr, found: list[tuple[Expr, Link]], doubts: list[Doubt]
) -> tuple[Problem, list[Need]]:
    glossary = context.reading.glossary
    setting = glossary.declaring(link.setting, conclusion, *link.conditions, *(part for part, _ in found))
    random = bool(conclusion.ops & {*OVER_NOISE})

    def fits(part: Expr) -> bool:
        """Outside a probability, a statement is about one draw of the noise or about its law, and not both."""
        return not _is_noisy(part, setting) if random else not part.ops & {*OVER_NOISE}

    declared = [source for source in setting.assume if fits(setting.read(source))]
    declared += [setting.write(condition) for condition in link.conditions]
    # Notes give the noise a variance wherever they take an expectation, and then the normal law is the one to try.
    noise = GAUSSIAN if "expectation" in conclusion.ops and not link.settings.noise else setting.noise
    statement = replace(
        setting, formula=setting.write(conclusion), assume=tuple(declared), noise=noise if random else SUBGAUSSIAN
    )
    found = [(part, other) for part, other in found if fits(part) and part not in statement.hypotheses]
    needs = {
        setting.write(part): Need(setting.write(part), str(other.file.path), other.line)
        for part, other in reversed(found)
    }
    near = reaching(link.formula) - {scope for scope in link.formula.scopes if scope.kind == "section"}
    local = [
        part
        for part, other in found
        if near & {other.formula.sentence, other.formula.sentence.scope} or "lam" not in part.names
    ]
    usual = tuple(standard(setting, conclusion, statement.hypotheses, local))
    cautions = tuple(dict.fromkeys(part for doubt in doubts for part in doubt.unless if fits(setting.read(part))))
    stated = tuple(reversed(needs))[: max(MAX_HYPOTHESES - len(declared) - len(usual) - len(cautions) - 4, 0)]
    problem = Problem(statement, stated, usual, cautions, role(link) not in (Role.HYPOTHESIS, Role.DEFINITION))
    _ = problem.assuming(*problem.meant, *cautions).parts
    return problem, list(needs.values())


def _with_chance(link: Link, reading: Expr, chance: Expr, hypotheses: list[Expr]) -> Expr:
    """The weakest thing that "with probability" can mean: it holds that often, or a hypothesis on the noise fails."""
    event = reading
    for part in (*link.setting.hypotheses, *link.conditions, *hypotheses):
        if _is_noisy(part, link.setting):
            event = logic("or", logic("not", part), event)
    return logic(">=", kinds.apply("prob", [event]), chance)


def _definition(context: Context, link: Link, value: Expr) -> Problem:
    setting = context.reading.glossary.declaring(link.setting, value)
    others = {label: term for label, term in setting.abbreviations.items() if term is not value}
    spelled = text(value, others)
    lets = setting.let if link.defines in setting.abbreviations else (*setting.let, f"{link.defines} = {spelled}")
    statement = replace(setting, formula=f"{link.defines} == {spelled}", assume=(), let=lets, noise=SUBGAUSSIAN)
    return Problem(statement.trimmed(), asserted=False)


def question(context: Context, link: Link) -> Question:
    if link.reading is None:
        return Question(link)
    try:
        return _question(context, link, link.reading)
    except (BadInput, KindError) as problem:
        return Question(link, refusal=str(problem).splitlines()[0])


def _question(context: Context, link: Link, reading: Expr) -> Question:
    if link.defines:
        return Question(link, (_definition(context, link, reading),), doubts=(Doubt(_ROLE_DOUBTS[Role.DEFINITION]),))
    if role(link) in (Role.HYPOTHESIS, Role.DEFINITION):
        problem, _ = _problem(context, link, reading, [], [])
        return Question(link, (replace(problem, standard=()),), doubts=(Doubt(_ROLE_DOUBTS[role(link)]),))
    whole = logic("and", reading, *link.conditions, *([logic("<=", link.chance, link.chance)] if link.chance else []))
    found, doubts = context.hypotheses(link, whole)
    hypotheses = [part for part, _ in found]
    own = context.doubts(link, whole, (*link.setting.hypotheses, *link.conditions, *hypotheses))
    doubts = [*(Doubt(_ROLE_DOUBTS[role(link)]) for _ in [link] if role(link) in _ROLE_DOUBTS), *own, *doubts]
    problem, needs = _problem(context, link, reading, found, doubts)
    problems = [problem]
    if link.chance is not None:
        likely, more = _problem(context, link, _with_chance(link, reading, link.chance, hypotheses), found, doubts)
        problems, needs = [problem, likely], needs + more
    return Question(link, tuple(problems), tuple(needs), tuple(dict.fromkeys(doubts)))
