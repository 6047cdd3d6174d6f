"""Why a counterexample to a link, as it is read, may not be one to what the author means."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from claims.core.model import PARAMETER, WORDS, noisy_names
from claims.core.sorts import NUMBER
from claims.core.terms import OVER_NOISE, Expr
from claims.document.context import Context, Hypothesis, mentioned
from claims.document.endings import is_unsettled
from claims.document.records import DoubtKind
from claims.document.roles import DESIGN, is_derived
from claims.document.tex import prose
from claims.document.tex.document import Sentence
from claims.document.tex.glossary import reaching
from claims.document.tex.links import Link, unknown_commands
from claims.document.tex.nodes import key
from claims.document.tex.objective import is_same_problem, problem
from claims.document.tex.prose import Role
from claims.document.tex.tree import built

BY_ROLE = {
    Role.HYPOTHESIS: "it is stated as a hypothesis",
    Role.DEFINITION: "it is stated as a definition",
    Role.UNCLEAR: "it may be a hypothesis or a definition",
    Role.GOAL: "it may be a goal, a case or a statement that the text denies",
}

# Nearly every hypothesis on the noise holds when there is none, and every one on the design when it is orthonormal.
_NO_NOISE, _ORTHONORMAL = ("norminf(eps) == 0",), ("incoherence == 0",)
_UNIT = ("col_max == 1", "col_min == 1")
_SIZES = {"n", "d", "j", "s", "S"}
_IN_WORDS = re.compile(
    r"\b(assum|suppos|if\b|when\b|under\b|satisf|case\b|let\b)[^.]{0,200}?\b(?P<word>ortho(gonal|normal)|incoheren\w+"
    r"|irrepresent\w+|null ?space|isometry|rip\b|full (column )?rank|invertible|general position|unique"
    r"|noise-?(less|free))"
)
_SETTINGS = {  # what words may say, and what a counterexample must then meet
    r"ortho(gonal|normal) (design|case)": (*_ORTHONORMAL, "n == 1"),
    r"noise-?(less|free)|(absence of|without( any)?|no) noise": _NO_NOISE,
    r"(columns?|predictors|covariates|features)\b[^.]{0,40}\bunit (\$.|euclidean )?(norm|length)": (*_UNIT, "n == 1"),
    r"(noise|errors?)\b[^.]{0,40}\b(standard (gaussian|normal)|unit variance)": ("sigma == 1",),
    r"standard (gaussian|normal) (noise|errors)": ("sigma == 1",),
    r"global null|null model": ("s == 0",),
    r"(single|only one|just one) (predictor|covariate|feature|regressor)": ("d == 1",),
    r"(univariate|one.dimensional) case": ("d == 1",),
}
_SPELLED_OUT = re.compile(
    r"\b(if|when(ever)?|suppose|assume)( that)? \$ (equals|vanishes|(is|are) (not |non-?)?"
    r"(equal|zero|(larger|greater|bigger|smaller|less) than|at (least|most)))"
)
_SOME_COLUMNS = re.compile(
    r"\b((in)?active|(non-?)?zero|selected|relevant) (set|coordinate|coefficient|variable|entr|component|predictor)\w*"
    r"|\b(on|off|outside) the support"
)
_RIVALS = re.compile(
    r"\bconstrained (lasso|form|version|problem|estimator|program)|basis pursuit|dantzig|\bridge\b|elastic.net"
    r"|best.subset|(group|square.root|adaptive|fused|relaxed|de.?biased|weighted) lasso|thresholding estimator|\bbic\b"
    r"|\$ (now )?(be|is|denotes?) (the|an?) (ordinary )?(least.squares|ols)|\$ minimi[sz]es? \$ subject to"
    r"|dual witness|restricted (lasso|problem)|\$ outside \$ to zero"
)


@dataclass(frozen=True)
class Doubt:
    """A counterexample that also meets `unless` counts all the same."""

    reason: str
    unless: tuple[str, ...] = ()
    kind: DoubtKind = DoubtKind.CONTEXT


def _is_close(link: Link, other: Link) -> bool:
    """Whether it is in the link's paragraph, or in a statement that is set apart for it."""
    sentence = other.formula.sentence
    is_set_apart = sentence.scope.kind in ("theorem", "assumption") or sentence in link.formula.sentence.cited
    return is_set_apart or sentence.paragraph == link.formula.sentence.paragraph


def _substitutions(link: Link, found: Sequence[Hypothesis]) -> Iterator[Doubt]:
    """A link that loses a parameter puts a value in for it. A penalty is chosen once, and a level often."""
    reading, paragraph = link.reading, link.formula.sentence.paragraph
    if reading is None or noisy_names(reading, link.setting.noisy) or reading.ops & {*OVER_NOISE}:
        return
    chosen = {"lam", "t", "delta"} if reading.op == "==" else {"lam"} if "sigma" in reading.names else set()
    for label in sorted((reading.args[0].names ^ reading.args[-1].names) & chosen):
        fresh = (each for each in found if label == "lam" or paragraph - each.link.formula.sentence.paragraph < 3)
        known = (*link.setting.hypotheses, *link.conditions, *(each.statement for each in fresh))
        if not any(part.op == "==" and label in part.names for part in known):
            yield Doubt(f"it may be meant for one value of {label}")


def _obscured(link: Link, names: frozenset[str], near: Sequence[Link]) -> Iterator[Doubt]:
    """The link, or a hypothesis before it, stands in source that is not understood."""
    if link.formula.doubt:
        yield Doubt(f"it is {link.formula.doubt.reason}", kind=DoubtKind.SOURCE)
    for other in (other for other in near if other.reading is None):
        about, formula = mentioned(other), other.formula
        unknown = unknown_commands(other.nodes, other.notation) if about <= _SIZES and about & names else []
        cause = formula.obscurity or (f"it is {formula.doubt.reason}" if formula.doubt and formula.is_in_branch else "")
        if (cause and (about & names or not about)) or unknown:
            cause = cause or f"{unknown[0].text} is not known"
            yield Doubt(f"it may rest on line {other.line}, which is not read: {cause}", kind=DoubtKind.SOURCE)


class Doubts:
    def __init__(self, context: Context) -> None:
        self.context, self.glossary = context, context.glossary
        self._assumed: dict[object, list[tuple[int, Doubt]]] = {}  # with their paragraphs, by where they hold
        self._rivals: dict[object, str] = {}
        self._redefined: dict[object, int] = {}  # the line, by the place and the symbol
        for sentence in self.glossary.document.sentences:
            words, scope = sentence.text.lower(), sentence.scope
            if rival := _RIVALS.search(words):
                self._rivals[scope if scope.kind == "theorem" else sentence.paragraph] = (
                    rival[0].strip("$ ").replace("$", "...")
                )
            if found := _IN_WORDS.search(words):
                place = scope if scope.kind != "section" or found[1] in ("assum", "suppos") else sentence.paragraph
                word = found["word"]
                # With one row, X'X = I and X'X = nI are the same.
                unless = _NO_NOISE if "noise" in word else (*_ORTHONORMAL, *(["n == 1"] if "ortho" in word else []))
                self._assume(place, sentence, word, unless)
            if found := _SPELLED_OUT.search(words):
                self._assume(scope if scope.kind == "theorem" else sentence.paragraph, sentence, found[0], ())
            for pattern, unless in _SETTINGS.items():
                if found := re.search(pattern, words):
                    is_lasting = scope.kind != "section" or found[0] in scope.name.lower() or "assum" in words
                    self._assume(scope if is_lasting else sentence.paragraph, sentence, found[0], unless)
            for formula in filter(prose.is_redefined, sentence.formulas):
                self._redefined.setdefault((scope, key(built(formula.tokens))), formula.main_line)

    def _assume(self, place: object, sentence: Sentence, words: str, unless: tuple[str, ...]) -> None:
        doubt = Doubt(f'it may rest on what the text says of "{words.replace("$", "...")}"', unless)
        self._assumed.setdefault(place, []).append((sentence.paragraph, doubt))

    def about(self, link: Link, whole: Expr, near: Sequence[Link], found: Sequence[Hypothesis]) -> Iterator[Doubt]:
        yield from _obscured(link, whole.names, near)
        yield from map(Doubt, filter(None, (*link.doubts, link.cue.hedge)))
        if unread := [other for other in self.context.denied(link, near) if other.reading is None]:
            yield Doubt(f"it is meant for the case that line {unread[0].line} fails, which is not read")
        yield from self._symbols(
            link, whole, [*link.setting.hypotheses, *link.conditions, *(h.statement for h in found)]
        )
        yield from _substitutions(link, found)
        if any(scope.is_unplaced for scope in link.formula.scopes):
            yield Doubt("it is not clear which theorem this section proves")
        if re.search(r"\$ (is )?(large|small) enough|sufficiently (large|small) \$", link.formula.sentence.text):
            yield Doubt("it is meant only for values that are large or small enough")
        if prose.is_limit(link.formula):
            yield Doubt("it may be meant only in the limit")
        if "j" in whole.names and not link.conditions and (some := _SOME_COLUMNS.search(link.formula.before.lower())):
            yield Doubt(f'it may be meant only for some columns: the text says "{some[0]}"')
        if whole.names & {"theta_hat", "Delta"}:
            yield from self._estimate(link, "lam" in whole.names)
        free = self.context.free(link, whole.names)
        is_about_error = is_derived(link) and PARAMETER not in free.values()
        for each in found:
            if is_unsettled(each.link, link):
                yield Doubt(f"it is not clear whether it is meant for the case of line {each.link.line}")
            if each.is_weakened and not is_about_error:
                yield Doubt(f"line {each.link.line} assumes something of every vector, and is used only for the error")
        for other in near:
            is_close = _is_close(link, other)
            if other.reading is not None and problem(other.clause) and other.reading.names & whole.names - {"n", "d"}:
                yield Doubt(f"line {other.line} says that a vector is the best of all, and is read for one rival")
            elif other.reading is None:
                yield from self._unread(link, whole.names, other, is_close)
            elif other.doubts and other.reading.names & (whole.names - {"n", "d", "X"} if is_close else free.keys()):
                yield Doubt(f"the hypothesis at line {other.line} is not read in full")
        if whole.names & {"X", *link.setting.noisy}:
            yield from self._words(link)

    def _symbols(self, link: Link, whole: Expr, hypotheses: Sequence[Expr]) -> Iterator[Doubt]:
        for known in link.trace.meanings:
            label = known.value.label if known.value else ""
            lines = (self._redefined.get((place, key(known.nodes))) for place in reaching(link.formula))
            if label in WORDS and (line := min(filter(None, lines), default=0)) and line <= link.formula.main_line:
                yield Doubt(f"line {line} may give {known.latex} another meaning")
            if known.origin == "guess":
                yield Doubt(f"the meaning of {known.latex} is only a guess; give it in the table", kind=DoubtKind.GUESS)
            elif known.origin == "document" and label in self.glossary.kinds and label not in self.glossary.universal:
                yield Doubt(f"{known.latex} is read as arbitrary, and the text may define it")
        free = self.context.free(link, whole.names - self.glossary.universal)
        assumed = frozenset().union(*(part.names for part in hypotheses))
        if "C" in free.keys() - assumed or prose.is_existential(link.formula.sentence.text, set(free.values())):
            yield Doubt("it may be meant only for some value of its constants")
        tied = frozenset().union(*(part.names for part in hypotheses if "eps" in part.names))
        with_penalty = frozenset().union(*(part.names for part in hypotheses if "lam" in part.names))
        if "sigma" not in whole.names:
            if (free.keys() & with_penalty) - tied and noisy_names(whole, link.setting.noisy):
                yield Doubt("it may be meant only where one of its constants bounds the noise", _NO_NOISE)
            return
        if whole.names & {"theta_hat", "Delta"} and "lam" not in whole.names and "sigma" not in assumed:
            yield Doubt("it may be meant only for a penalty that is chosen from the noise level")
        is_bounded = any("eps" in part.names and part.ops & {"<", "<=", ">", ">="} for part in hypotheses)
        if noisy_names(whole, link.setting.noisy) and not is_bounded and not link.chance:
            yield Doubt("it may be meant only on an event of high probability", _NO_NOISE)

    def _estimate(self, link: Link, has_lam: bool) -> Iterator[Doubt]:
        """A document often keeps one symbol for the solutions of several problems."""
        formula = link.formula
        titles = (_RIVALS.search(scope.name.lower()) for scope in formula.scopes[-2:] if scope.kind == "section")
        near = (
            self._rivals.get(place)
            for place in (formula.sentence.paragraph, *formula.scopes, formula.sentence.scope.proves)
        )
        for word in filter(None, (*near, *(found[0] for found in titles if found))):
            if not (has_lam and word.startswith(("constrained", "basis"))):
                yield Doubt(f'the estimate may not be the Lasso: the text speaks of "{word}"')
        last = next(
            (each for each in reversed(self.glossary.displayed) if each.formula.main_line <= formula.main_line), None
        )
        if last and last.formula.sentence.scope in reaching(formula):
            line = last.formula.main_line
            if last.scales is None and (last.has_lam or not has_lam):
                yield Doubt(f"the estimate may be that of the problem at line {line}, which is not the Lasso")
            elif last.scales and not is_same_problem(last.scales, link.setting):
                yield Doubt(f"the objective at line {line} has other scales than the table")

    def _unread(self, link: Link, names: frozenset[str], other: Link, is_close: bool) -> Iterator[Doubt]:
        """An unread hypothesis matters if it is about something that the link depends on."""
        about, reason = mentioned(other), f"it may rest on line {other.line}, which is not read"
        solved = bool(names & link.setting.minimisers)
        left = other.clause.terms[other.at]
        is_of_symbol = len(left) == 1 and left[0].is_symbol and "theta_hat" not in about
        is_past = not (is_close or is_of_symbol or prose.is_assumed(other.formula))
        gives_constant = self.context.constants(other) & names and (is_close or not about & {"theta_hat", "eps"})
        if other in link.premises or gives_constant:
            yield Doubt(reason)
        elif "eps" in about:
            if (solved or "eps" in names) and not (is_past and other.sign.text == "=" and len(left) > 1):
                yield Doubt(reason, _NO_NOISE)
        elif about & DESIGN and not about & {"Y", "theta_hat", "lam"}:
            yield Doubt(reason, _ORTHONORMAL)
        elif is_past:
            return  # it is a definition or a calculation, and the text has moved on
        elif "lam" in about:
            others = about - {"lam", "n", "d", "sigma"}
            is_level = set(self.context.free(other, others).items()) == {(label, NUMBER) for label in others}
            if {"lam", "sigma"} <= names or (solved and not is_level):
                yield Doubt(reason)
            elif solved and others:
                yield Doubt(reason, _NO_NOISE)
        elif (about - _SIZES) & (names | ({"Y", "theta_star", "theta_hat"} if solved else set())):
            yield Doubt(reason)

    def _words(self, link: Link) -> Iterator[Doubt]:
        sentence = link.formula.sentence
        for place in (sentence.paragraph, *link.formula.scopes, sentence.scope.proves):
            yield from (doubt for at, doubt in self._assumed.get(place, ()) if at <= sentence.paragraph)
