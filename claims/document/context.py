"""What a link may rest on: the document's hypotheses that reach it, and the standard ones."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from claims.core.model import COLUMN, MINIMISERS, PARAMETER, POSITIVE, THETA_HAT, THETA_STAR, D
from claims.core.shapes import against_zero
from claims.core.sorts import NUMBER, Sort
from claims.core.terms import OVER_NOISE, Expr, binder, conjuncts, connected, logic, name, number
from claims.document.endings import Endings, is_unsettled
from claims.document.roles import is_derived, is_step, role
from claims.document.tex import prose
from claims.document.tex.document import Formula, Scope, Sentence
from claims.document.tex.glossary import reaching
from claims.document.tex.links import Link, Reading
from claims.document.tex.nodes import walk
from claims.document.tex.objective import scaled
from claims.document.tex.prose import Role
from claims.syntax.statement import Statement

LOOKED_AT, KEPT = 30, 12  # of the hypotheses in reach, the nearest
SHORT = 7  # nodes in a term that a hypothesis may give a value to
ERROR = THETA_HAT - THETA_STAR
_MODEL = frozenset({"Y", "X", "theta_star", "eps"})


@dataclass(frozen=True)
class Hypothesis:
    statement: Expr
    link: Link
    is_weakened: bool = False  # the document says it of every vector, and we only of the error
    may_not_hold: bool = False  # the text may have left its case, or gives an unread alternative

    @property
    def is_uncertain(self) -> bool:
        """Then a counterexample must meet it, but no proof may use it."""
        return self.may_not_hold or self.link.formula.is_in_branch or self._may_be_claim()

    def _may_be_claim(self) -> bool:
        link, statement = self.link, self.statement
        if role(link) is not Role.UNCLEAR or "j" in statement.names:
            return False
        is_calculation = statement.op == "==" and all(side.nodes > SHORT for side in statement.args)
        is_conclusion = link.cue.role is Role.CLAIM and link.formula.sentence.scope.kind == "theorem"
        is_curvature = "X" in statement.names and not is_step(link)  # an eigenvalue condition, said of the error
        return (is_derived(link) and not is_curvature) or is_calculation or (is_conclusion and not _is_tuning(link))


def mentioned(link: Link) -> frozenset[str]:
    """The names in a link, read or not."""
    if link.reading is not None:
        return link.reading.names
    matches = (link.notation.find((node,)) for node in walk(link.nodes) if node.is_symbol)
    return frozenset().union(*(match.meaning.value.names for match in matches if match and match.meaning.value))


def _is_range(link: Link) -> bool:
    """Whether it says which columns an index stands for."""
    return link.reading is not None and link.sign.text in (r"\in", r"\notin") and "j" in link.reading.names


def _is_tuning(link: Link) -> bool:
    """Whether it ties the penalty to the noise, or to a constant that may stand for the noise."""
    names = link.reading.names if link.reading is not None else frozenset()
    is_level = not names & {"Y", "theta_star", "j"} and bool(names - {"lam", "n", "d", "X"})
    return "lam" in names and is_level and not is_derived(link)


def _topic(link: Link) -> object:
    """Of two hypotheses on one topic, the later replaces the earlier: it is another choice, or another case."""
    reading, left = link.reading, link.clause.terms[link.at]
    is_bound = reading is not None and reading.op != "==" and _is_tuning(link)  # as an event on the noise is
    if link.sign.text == "=" and len(left) == 1 and left[0].is_symbol and "j" not in mentioned(link) and not is_bound:
        return left[0].key
    if reading is None:
        return link
    if _is_tuning(link):
        is_floor = (reading.op in (">=", ">")) == ("lam" in reading.args[0].names)
        return "==" if reading.op == "==" else is_floor, reading.names - {"n"}
    return frozenset((reading.args[0] if reading.op == "not" else reading).args)


def _section(link: Link) -> tuple[Scope]:
    return ([scope for scope in link.formula.scopes if scope.kind == "section"][-1],)


def _place(link: Link) -> Scope | Sentence | int | None:
    """How far a hypothesis reaches. A number is a paragraph's, and None the whole document."""
    scope = link.formula.sentence.scope
    if _is_range(link) and prose.is_afterthought(link.formula):
        return link.formula.sentence
    if scope.kind == "assumption" or (scope.kind == "section" and prose.is_throughout(link.formula)):
        return None
    is_set_apart = scope.kind in ("theorem", "definition") or (scope.kind == "proof" and not link.formula.inline)
    return scope if link.cue.lasting or is_set_apart else link.formula.sentence.paragraph


def _is_trivial(hypothesis: Expr) -> bool:
    is_sign = against_zero(hypothesis) and hypothesis.names <= {*POSITIVE} and hypothesis.op in (">", ">=")
    is_identity = hypothesis.op == "==" and hypothesis.args[0] is hypothesis.args[1]
    return is_sign or is_identity or (hypothesis.names - {"n", "d"} == _MODEL and hypothesis.op == "all")


def _said(link: Link, near: Sequence[Link]) -> Expr | None:
    """What its sentence assumes by it, with its alternatives and negated if need be. None if that is not clear."""
    sentence, is_alternative = link.formula.sentence, prose.is_alternative(link.formula)
    if not (is_alternative or link.cue.negated):
        return link.reading
    cases: dict[Formula, list[Expr]] = {}
    for other in near:
        is_joined = prose.is_alternative(other.formula) if is_alternative else other.cue.negated
        if other.formula.sentence is sentence and is_joined:
            if other.reading is None:
                return None
            cases.setdefault(other.formula, []).append(other.reading)
    if is_alternative and len(re.findall(r"\$\n?,? or\b", sentence.text)) > 1:
        return None
    whole = connected("or" if is_alternative else "and", [connected("and", parts) for parts in cases.values()])
    return _negated(link, whole)


def _negated(link: Link, statement: Expr) -> Expr:
    return logic("not", statement) if link.cue.negated else statement


class Context:
    def __init__(self, reading: Reading) -> None:
        self.glossary = reading.glossary
        self._order = {link: k for k, link in enumerate(reading.links)}
        self._stated: dict[object, list[Link]] = {}  # by the place that they hold in, and by their constants
        for link in reading.links:
            if role(link) is Role.HYPOTHESIS or (role(link) is Role.UNCLEAR and link.reading is not None):
                tuned = [_section(link)] if _is_tuning(link) else []
                for place in {_place(link), link.formula.sentence, *self.constants(link), *tuned}:
                    self._stated.setdefault(place, []).append(link)
        self._citing: dict[object, list[Sentence]] = {}  # sentences that cite something, by where that then holds
        self._turns: dict[int, list[tuple[Sentence, int]]] = {}  # each "otherwise", by its paragraph
        self._rank = {sentence: k for k, sentence in enumerate(reading.document.sentences)}
        self._endings = Endings(self._rank)
        for sentence in reading.document.sentences:
            where = sentence.scope if sentence.scope.kind == "theorem" else sentence.paragraph
            self._citing.setdefault(where, []).extend([sentence] if sentence.cited else [])
            if (offset := prose.otherwise(sentence)) is not None:
                self._turns.setdefault(sentence.paragraph, []).append((sentence, offset))

    def free(self, link: Link, names: frozenset[str]) -> dict[str, Sort]:
        """Those of the names that stand for anything, with their kinds."""
        own = {label: kind for label, kind in link.setting.declared if label not in link.setting.minimisers}
        usual = {"t": NUMBER, "delta": NUMBER, "C": NUMBER, "j": COLUMN}
        kinds = ((label, self.glossary.kinds.get(label) or own.get(label) or usual.get(label)) for label in names)
        return {label: kind for label, kind in kinds if kind}

    def constants(self, link: Link) -> set[str]:
        """The numbers whose meaning this hypothesis gives, wherever they are used later."""
        names = mentioned(link)
        numbers = {label for label, kind in self.free(link, names).items() if kind == NUMBER} - {"t", "delta"}
        return set() if "lam" in names else numbers

    def _before(self, place: object, here: int) -> list[Link]:
        listed = self._stated.get(place, [])
        end = bisect_left(listed, here, key=self._order.__getitem__)
        return listed[max(end - LOOKED_AT, 0) : end]

    def reaching(self, link: Link, names: frozenset[str]) -> list[Link]:
        """The nearest first. Those later in its own sentence count, as in "..., if we take"."""
        formula, here = link.formula, self._order[link]
        found = {each for each in link.premises if each.reading is None or {each.cue.role, role(each)} != {Role.CLAIM}}
        places = (*reaching(formula), formula.sentence.paragraph)
        citing = (each for place in places for each in self._citing.get(place, ()))
        cited = [other for each in citing if self._rank[each] <= self._rank[formula.sentence] for other in each.cited]
        borrowed = (*cited, *(other.scope for other in cited if other.scope.kind in ("theorem", "definition")))
        found.update(other for place in (*places, *borrowed) for other in self._before(place, here))
        # Running text goes on with the penalty that was last chosen, even in a theorem or after "if".
        if formula.sentence.scope.kind in ("section", "aside"):
            topics = {_topic(other) for other in found}
            found.update(other for other in self._before(_section(link), here)[-1:] if _topic(other) not in topics)
        # A constant keeps what another theorem says of it, unless it is introduced again.
        again = {label for other in found for label in self.constants(other)}
        for label in names:
            for other in self._before(label, here):
                if label not in again or other.formula.sentence.scope.kind not in ("theorem", "proof"):
                    found.add(other)
        for other in self._stated.get(formula.sentence, ()):
            if role(other) is Role.HYPOTHESIS or (
                other.formula is formula and other.cue.role is Role.CLAIM and not other.premises
            ):
                found.add(other)
        others = (
            other for other in found if other.clause is not link.clause and not self._endings.is_over(other, link)
        )
        return sorted(others, key=lambda other: (abs(self._order[other] - here), self._order[other]))[:LOOKED_AT]

    def hypotheses(self, link: Link, names: frozenset[str], near: Sequence[Link]) -> list[Hypothesis]:
        found: dict[Expr, Hypothesis] = {}
        latest: dict[object, Link] = {}
        denied = self.denied(link, near)
        for other in near:
            rival = latest.setdefault(_topic(other), other)
            if other.reading is None or self._restates(other, other.reading):
                continue
            replaces = (role(rival) is Role.HYPOTHESIS or rival.sign.text == "=") and not rival.formula.is_in_branch
            if rival.formula is not other.formula and replaces:
                continue
            if other in denied[1:] or any(each.reading is None for each in denied if other in denied):
                continue
            said = _said(other, near)
            whole = self._as_hypothesis(other, said or _negated(other, other.reading), names)
            if other in denied:
                case = logic("and", *filter(None, (_said(each, near) or each.reading for each in denied)))
                whole = Hypothesis(logic("not", case), other)
            may_not_hold = said is None or is_unsettled(other, link) or self._endings.may_be_over(other, link)
            for part in conjuncts(whole.statement):
                if not _is_trivial(part):
                    found.setdefault(part, Hypothesis(part, other, whole.is_weakened, may_not_hold))
        # Beside lam == E, no arithmetic could decide lam >= E for an irrational E.
        needed = [
            each for part, each in found.items() if part.op not in (">=", "<=") or logic("==", *part.args) not in found
        ]
        return self._relevant(link, names, needed)

    def denied(self, link: Link, near: Sequence[Link]) -> list[Link]:
        """The case that an "otherwise" before the link has left."""

        def position(other: Link) -> tuple[int, int]:
            return self._rank[other.formula.sentence], other.formula.offset

        paragraph = link.formula.sentence.paragraph
        turns = ((self._rank[sentence], offset) for sentence, offset in self._turns.get(paragraph, ()))
        turn = max((each for each in turns if each < position(link)), default=(-1, 0))
        cases = [
            other
            for other in near
            if role(other) is Role.HYPOTHESIS and position(other) < turn and prose.is_case(other.formula)
        ]
        return [other for other in cases if other.formula.sentence is cases[0].formula.sentence]

    def _restates(self, other: Link, reading: Expr) -> bool:
        """The second link of "if lam >= A = B" only spells A in another way."""
        is_later = other.at > 0 and reading.op == "==" and other.clause.signs[0].text != "="
        return is_later and "lam" not in reading.names and not self.free(other, reading.names)

    def _as_hypothesis(self, other: Link, statement: Expr, names: frozenset[str]) -> Hypothesis:
        for condition in other.conditions:
            statement = logic("or", logic("not", condition), statement)
        sentence = other.formula.sentence
        universal = other.conditions or re.search(r"\b(all|any|each|every)\b", sentence.text)
        is_general = universal and "j" not in names and role(other) is Role.HYPOTHESIS
        if "j" in statement.names and not _is_range(other):
            ranges = [
                each.reading for each in self._stated.get(sentence, ()) if _is_range(each) and each.reading is not None
            ]
            is_general = is_general or statement.names <= {"j", "X", "n", "C"}
            for limit in ranges if is_general or universal else ():
                statement = logic("or", logic("not", limit), statement)
            statement = binder("all", "j", D, statement) if is_general else statement
        free = self.free(other, statement.names)
        vectors = [label for label, kind in free.items() if kind == PARAMETER]
        is_linked = free.keys() & names or other.is_uniform or (universal and role(other) is Role.HYPOTHESIS)
        if len(vectors) == 1 and vectors[0] not in names and is_linked and "X" in statement.names:
            return Hypothesis(statement.replace({name(vectors[0], PARAMETER): ERROR}), other, is_weakened=True)
        return Hypothesis(statement, other)

    def _relevant(self, link: Link, names: frozenset[str], found: Sequence[Hypothesis]) -> list[Hypothesis]:
        """Those about the setting, or about a free name that the link depends on."""
        declared = {label for label, _ in link.setting.declared}
        kept: set[Hypothesis] = set()
        for _ in range(3):
            for each in found:
                used = each.statement.names
                is_foreign = any(label in used - declared for label, _ in each.link.setting.declared)
                own = self.free(each.link, used) | dict.fromkeys(
                    used & {*declared, *self.glossary.estimators} - self.free(each.link, used).keys(), PARAMETER
                )
                about_setting = set(own.values()) <= {NUMBER} and (not own or used - own.keys() - {"n", "d"})
                if not is_foreign and (own.keys() & names or about_setting) and len(kept) < KEPT:
                    kept.add(each)
                    names |= used
        return [each for each in found if each in kept]


def standard(link: Link, setting: Statement, conclusion: Expr, stated: Sequence[Hypothesis]) -> Iterator[str]:
    """The hypotheses that notes on the Lasso make without saying. One that the source states replaces its like."""
    names, parts = conclusion.names, [*setting.hypotheses, *(each.statement for each in stated)]
    places = (*reaching(link.formula), link.formula.sentence.paragraph)
    chosen = [each for each in stated if "lam" in each.statement.names and role(each.link) is Role.HYPOTHESIS]
    tuning = chosen[0] if chosen and _place(chosen[0].link) in places else None
    is_tuned = any("lam" in part.names for part in setting.hypotheses) or (tuning and "eps" in tuning.statement.names)
    is_tuned = is_tuned or (not chosen and prose.is_for_every_penalty(link.formula))
    if not is_tuned and names & {"lam", "theta_hat", "theta_alt", "Delta"} and not conclusion.ops & {*OVER_NOISE}:
        loss, penalty = setting.scales
        twice_the_noise = scaled(setting.read("norminf(X.T @ eps)", NUMBER), number(4) * loss / penalty)
        yield f"lam >= {setting.write(twice_the_noise)}"
    about_columns = conclusion.ops & {"prob", "column"} or {"sigma", "X"} <= names
    if about_columns and not any(map(_bounds_columns, parts)):
        yield from ("col_max <= C", "col_min > 0") if "C" in names else ("col_max == 1", "col_min == 1")
    elif about_columns:
        yield "col_min > 0"
    if names & {"s", "kappa"} or conclusion.ops & {"re", "compat"}:
        yield "s > 0"
    logarithms = frozenset().union(*(node.names for node in conclusion.walk() if node.op == "log"))
    yield from (f"{size} >= 2" for size in ("n", "d") if size in logarithms)
    if "expectation" in conclusion.ops and names & (setting.minimisers - MINIMISERS):
        yield "rank == d"  # the risk of least squares is given for full rank
    if "delta" in names:
        yield "delta < 1"


def _bounds_columns(hypothesis: Expr) -> bool:
    return bool(hypothesis.names & {"col_max", "col_min"}) or (
        "column" in hypothesis.ops and "eps" not in hypothesis.names
    )
