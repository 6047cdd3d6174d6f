"""What a link may rest on: the document's hypotheses that reach it, the standard ones, and what could not be read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from claims.kernel.terms import OVER_NOISE, Expr, against_zero, binder, conjuncts, logic, name, number
from claims.kernel.vocabulary import POSITIVE, noisy_names
from claims.syntax.statement import Statement
from claims.tex import prose
from claims.tex.document import Scope, Sentence
from claims.tex.glossary import reaching
from claims.tex.links import Link, Reading
from claims.tex.nodes import walk
from claims.tex.objective import is_same_problem, scaled
from claims.tex.prose import Role

NEAREST = 12  # hypotheses that are taken from the document
ERROR = name("theta_hat", "d") - name("theta_star", "d")
NO_NOISE, ORTHONORMAL = "norminf(eps) == 0", "incoherence == 0"

_DESIGN = {"X", "kappa", "c_min", "c_max", "col_min", "col_max", "rank", "incoherence", "irrepresentable"}
_DESIGN_WORDS = re.compile(
    r"\b(assum|suppos|if\b|when\b|under\b|satisf|case\b|let\b)[^.]{0,200}?\b(?P<word>ortho(gonal|normal)|incoheren\w+"
    r"|irrepresent\w+|null ?space|isometry|RIP|full (column )?rank|invertible"
    r"|general position|unique|noiseless|noise-free)",
    re.IGNORECASE,
)
_RIVALS = re.compile(
    r"\bconstrained (lasso|form|version|problem|estimator|program)|basis pursuit|dantzig|\bridge\b|elastic.net"
    r"|best.subset|(group|square.root|adaptive|fused|relaxed|de.?biased|weighted) lasso|thresholding estimator|\bBIC\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Doubt:
    """Why a counterexample may not count. One that also meets `unless` counts all the same."""

    reason: str
    unless: tuple[str, ...] = ()


def role(link: Link) -> Role:
    """A lone relation that fixes a parameter or the model looks like a choice, whatever the words before it."""
    reading = link.reading
    if link.cue.role is not Role.CLAIM or reading is None or link.chance or link.clause.lead == "reason":
        return link.cue.role
    parameters = {"lam", "t", "delta", "sigma"}
    restricts = not reading.names & link.setting.minimisers and not reading.ops & {*OVER_NOISE}
    one_sided = len(reading.args) == 2 and (reading.args[0].names ^ reading.args[1].names) & parameters
    left = link.clause.terms[0]
    names_a_symbol = link.at == 0 and len(left) == 1 and left[0].is_symbol and (link.sign.text == "=" or restricts)
    is_lone = len(link.clause.signs) == 1
    return Role.UNCLEAR if names_a_symbol or (is_lone and restricts and one_sided) else Role.CLAIM


def _place(link: Link) -> Scope | Sentence | int | None:
    """How far a hypothesis reaches. A number is a paragraph's."""
    scope = link.formula.sentence.scope
    if scope.kind == "assumption":
        return None
    lasts = (
        link.cue.lasting
        or scope.kind in ("theorem", "definition")
        or (scope.kind == "proof" and not link.formula.inline)
    )
    return scope if lasts else link.formula.sentence.paragraph


def _free(link: Link, expr: Expr, reading: Reading) -> set[str]:
    own = {label for label, _ in link.setting.declared} - link.setting.minimisers
    return set(expr.names & {*own, *reading.glossary.kinds, "t", "delta", "C", "j"})


def _is_trivial(hypothesis: Expr, setting: Statement) -> bool:
    is_model = hypothesis.names == {"Y", "X", "theta_star", "eps"} and hypothesis.op == "all"
    return is_model or (against_zero(hypothesis) and hypothesis.names <= {*POSITIVE} and hypothesis.op in (">", ">="))


class Context:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.order = {link: k for k, link in enumerate(reading.links)}
        self.stated: dict[object, list[Link]] = {}  # hypotheses, by the place that they hold in and by their constants
        for link in reading.links:
            if role(link) is Role.HYPOTHESIS or (role(link) is Role.UNCLEAR and link.reading is not None):
                for place in {_place(link), link.formula.sentence, *self._constants(link)}:
                    self.stated.setdefault(place, []).append(link)
        self.words: dict[Scope | int, list[tuple[int, str]]] = {}
        self.rivals: dict[object, list[str]] = {}
        for sentence in reading.document.sentences:
            if rival := _RIVALS.search(sentence.text):
                place = sentence.scope if sentence.scope.kind == "theorem" else sentence.paragraph
                self.rivals.setdefault(place, []).append(rival[0])
            if found := _DESIGN_WORDS.search(sentence.text):
                scope = sentence.scope
                lasts = scope.kind != "section" or re.match("assum|suppos", found[1].lower())
                self.words.setdefault(scope if lasts else sentence.paragraph, []).append(
                    (sentence.paragraph, found["word"])
                )

    def _constants(self, link: Link) -> set[str]:
        """The numbers whose meaning this hypothesis gives, wherever they are used later."""
        names = link.reading.names if link.reading is not None else self._mentioned(link)
        declared = {**dict(link.setting.declared), **self.reading.glossary.kinds, "C": "number"}
        return set() if "lam" in names else {label for label in names if declared.get(label) == "number"}

    def _mentioned(self, link: Link) -> frozenset[str]:
        matches = (link.notation.find((node,)) for node in walk(link.nodes) if node.is_symbol)
        return frozenset().union(*(match.meaning.value.names for match in matches if match and match.meaning.value))

    def _reaching(self, link: Link, names: frozenset[str]) -> list[Link]:
        """The nearest first. Those later in its own sentence count, as in "..., if we take"."""
        formula, here = link.formula, self.order[link]
        places = (*reaching(formula), formula.sentence.paragraph, *names)
        found = {other for place in places for other in self.stated.get(place, ())} | {*link.premises}
        in_reach = (
            other
            for other in found
            if other.clause is not link.clause
            and (
                self.order[other] < here
                or (other.formula.sentence is formula.sentence and role(other) is Role.HYPOTHESIS)
                or (other.formula is formula and other.clause.lead == "" and other.cue.role is Role.CLAIM)
            )
        )
        return sorted(in_reach, key=lambda other: (abs(self.order[other] - here), self.order[other]))

    def hypotheses(self, link: Link, conclusion: Expr) -> tuple[list[tuple[Expr, Link]], list[Doubt]]:
        found: list[tuple[Expr, Link]] = []
        doubts: list[Doubt] = []
        fixed: set[Expr] = set()
        for other in self._reaching(link, conclusion.names):
            if other.reading is None:
                doubts += self._unread(other, conclusion, link)
                continue
            if other in link.premises and role(other) is Role.CLAIM:
                continue  # if it is false, this link follows from a slip
            if other.doubts and other.reading.names & conclusion.names - {"n", "d", "X"}:
                doubts.append(Doubt(f"the hypothesis at line {other.line} is not read in full"))
            subject = other.reading.args[0] if other.reading.op == "==" and other.reading.args[0].op == "name" else None
            if subject not in fixed:  # a later choice replaces an earlier one
                fixed |= {subject} if subject else set()
                hypothesis, doubt = self._stated(other, conclusion)
                doubts += doubt
                found += [(part, other) for part in conjuncts(hypothesis) if not _is_trivial(part, link.setting)]
        return self._relevant(link, conclusion, found), doubts + list(self._in_words(link, conclusion))

    def _stated(self, other: Link, conclusion: Expr) -> tuple[Expr, list[Doubt]]:
        assert other.reading is not None
        hypothesis = other.reading
        for condition in other.conditions:
            hypothesis = logic("or", logic("not", condition), hypothesis)
        universal = other.conditions or re.search(r"\b(all|any|each|every)\b", other.formula.sentence.text)
        if "j" in hypothesis.names and (
            hypothesis.names <= {"j", "X", "n", "C"} or (universal and "j" not in conclusion.names)
        ):
            hypothesis = binder("all", "j", name("d"), hypothesis)
        free = _free(other, hypothesis, self.reading)
        vectors = {node for node in hypothesis.walk() if node.op == "name" and node.kind == "d" and node.label in free}
        constants = (free & conclusion.names) - {vector.label for vector in vectors}
        if len(vectors) == 1 and constants and not any(vector.label in conclusion.names for vector in vectors):
            reason = f"line {other.line} assumes something of every vector, and is used only for the error"
            return hypothesis.replace({vectors.pop(): ERROR}), [Doubt(reason)]
        return hypothesis, []

    def _relevant(self, link: Link, conclusion: Expr, found: list[tuple[Expr, Link]]) -> list[tuple[Expr, Link]]:
        """Those about the setting, or about a free name that the link depends on."""
        known = {*dict(link.setting.declared), *self.reading.glossary.kinds, *self.reading.glossary.estimators}
        names = set(conclusion.names)
        kept: dict[Expr, Link] = {}
        for _ in range(3):
            for hypothesis, other in found:
                free = _free(other, hypothesis, self.reading) | (hypothesis.names & known)
                foreign = hypothesis.names & {label for label, _ in other.setting.declared} - known
                dummies = {
                    node.label for node in hypothesis.walk() if node.op == "name" and node.kind != "number"
                } & free
                about_setting = hypothesis.names - free - {"n", "d"} or not free
                if not foreign and (free & names or (about_setting and not dummies)) and len(kept) < NEAREST:
                    kept.setdefault(hypothesis, other)
                    names |= hypothesis.names
        return [(hypothesis, other) for hypothesis, other in found if kept.get(hypothesis) is other]

    def _unread(self, other: Link, conclusion: Expr, link: Link) -> list[Doubt]:
        names, reason = self._mentioned(other), f"it may rest on line {other.line}, which is not read"
        solved = conclusion.names & link.setting.minimisers
        if other in link.premises or self._constants(other) & conclusion.names:
            return [Doubt(reason)]
        if "eps" in names:
            return [Doubt(reason, (NO_NOISE,))] if solved or "eps" in conclusion.names else []
        if "lam" in names:
            return (
                [Doubt(reason)]
                if {"lam", "sigma"} <= conclusion.names or (solved and names - {"lam", "n", "d", "sigma"})
                else []
            )
        if names & _DESIGN and not names & {"Y", "theta_hat"}:
            return [Doubt(reason, (ORTHONORMAL,))]
        shared = names & (conclusion.names | ({"Y", "theta_star", "theta_hat"} if solved else set())) - {
            "n",
            "d",
            "j",
            "s",
            "S",
        }
        return [Doubt(reason)] if shared else []

    def _in_words(self, link: Link, conclusion: Expr) -> Iterator[Doubt]:
        paragraph = link.formula.sentence.paragraph
        for place in (*reaching(link.formula), paragraph):
            for at, word in self.words.get(place, ()) if isinstance(place, Scope | int) else ():
                # With one row, X'X = I and X'X = nI are the same.
                unless = (
                    (NO_NOISE,) if "noise" in word else (ORTHONORMAL, "n == 1") if "ortho" in word else (ORTHONORMAL,)
                )
                if at <= paragraph and conclusion.names & {"X", *link.setting.noisy}:
                    yield Doubt(f'it may rest on what the text says of "{word}"', unless)

    def doubts(self, link: Link, conclusion: Expr, hypotheses: Sequence[Expr]) -> Iterator[Doubt]:
        """Those that come from the link's own symbols and sentence."""
        glossary, formula = self.reading.glossary, link.formula
        yield from map(Doubt, link.doubts)
        for known in link.trace.meanings:
            label = known.value.label if known.value else ""
            if known.origin == "guess":
                yield Doubt(f"the meaning of {known.latex} is only a guess; give it in the table")
            elif known.origin == "document" and label in glossary.kinds.keys() - glossary.universal:
                yield Doubt(f"{known.latex} is read as arbitrary, and the text may define it")
        constants = {label for label in _free(link, conclusion, self.reading) if label not in ("j", "t", "delta")}
        assumed = frozenset().union(*(part.names for part in hypotheses))
        if "C" in constants - assumed or (
            constants - glossary.universal and prose.is_existential(formula.sentence.text)
        ):
            yield Doubt("it may be meant only for some value of its constants")
        if "sigma" in conclusion.names and noisy_names(conclusion, link.setting.noisy) and "eps" not in assumed:
            yield Doubt("it may be meant only on an event of high probability", (NO_NOISE,))
        yield from self._other_estimators(link, conclusion)

    def _other_estimators(self, link: Link, conclusion: Expr) -> Iterator[Doubt]:
        """A document often keeps one symbol for the solutions of several problems."""
        glossary, formula = self.reading.glossary, link.formula
        titles = (scope.name for scope in formula.scopes[-2:] if scope.kind == "section")
        near = (
            *self.rivals.get(formula.sentence.paragraph, ()),
            *(word for place in reaching(formula) for word in self.rivals.get(place, ())),
        )
        for word in (*near, *(found[0] for title in titles if (found := _RIVALS.search(title)))):
            if conclusion.names & {"theta_hat", "Delta"} and not (
                "lam" in conclusion.names and re.match("con|bas", word.lower())
            ):
                yield Doubt(f'the estimate may not be the Lasso\'s: the text speaks of "{word}"')
        shown = [each for each in glossary.displayed if each.formula.main_line <= formula.main_line]
        if (
            conclusion.names & {"theta_hat", "Delta"}
            and shown
            and shown[-1].formula.sentence.scope in reaching(formula)
        ):
            last, setting = shown[-1], link.setting
            if last.scales is None and (last.has_lam or "lam" not in conclusion.names):
                yield Doubt(
                    f"the estimate may be that of the problem at line {last.formula.main_line}, which is not the Lasso"
                )
            elif last.scales and not is_same_problem(last.scales, setting):
                yield Doubt(f"the objective at line {last.formula.main_line} has other scales than the table")


def standard(setting: Statement, conclusion: Expr, declared: Sequence[Expr], local: Sequence[Expr]) -> Iterator[str]:
    """The hypotheses that notes on the Lasso make without saying. One that the source states replaces its like."""
    names, stated = conclusion.names, (*declared, *local)
    tuned = any("lam" in part.names for part in declared) or any({"lam", "eps"} <= part.names for part in local)
    if not tuned and names & {"lam", "theta_hat", "theta_alt", "Delta"} and not conclusion.ops & {*OVER_NOISE}:
        loss, penalty = setting.scales
        yield f"lam >= {setting.write(scaled(setting.read('norminf(X.T @ eps)', 'number'), number(4) * loss / penalty))}"
    about_columns = "prob" in conclusion.ops or "column" in conclusion.ops or {"sigma", "X"} <= names
    bounded = any(
        part.names & {"col_max", "col_min"} or ("column" in part.ops and "eps" not in part.names) for part in stated
    )
    if about_columns and not bounded:
        yield from ("col_max == 1", "col_min == 1") if "C" not in names else ("col_max <= C",)
    if names & {"s", "kappa"} or conclusion.ops & {"re", "compat"}:
        yield "s > 0"
    logarithms = frozenset().union(*(node.names for node in conclusion.walk() if node.op == "log"))
    yield from (f"{size} >= 2" for size in ("n", "d") if size in logarithms)
    if "delta" in names:
        yield "delta < 1"
