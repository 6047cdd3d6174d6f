"""The reason beside each line of a checked proof. It is computed from the certificate, and imports no solver."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from claims.core.model import COLUMN, ROW
from claims.core.sorts import Sort
from claims.core.terms import Expr, conjuncts, name
from claims.kernel.proof.axioms import AXIOMS
from claims.kernel.proof.certificate import Use
from claims.kernel.proof.checker import HYPOTHESIS, Checker
from claims.kernel.proof.definedness import holds
from claims.kernel.proof.normal.polynomial import ONE, POSITIVE, Polynomial, TooLarge
from claims.kernel.proof.refutation import Branch, known_signs
from claims.kernel.proof.schemas import SCHEMAS
from claims.library import LEMMAS
from claims.prove.connectives import if_then, is_conditional, with_lettered_indices
from claims.prove.find.gaps import ROOT, SAME, SQUARE, Rescaling, never_negative
from claims.prove.present.inference import IDENTITIES, Inference, Square, Summand, WeightedSum
from claims.prove.present.notation import Notation
from claims.syntax.certificates import NamedGoal
from claims.syntax.pretty import pretty

ARBITRARY, FIRST_ORDER = "choice of an index", "optimality/first order"
_OF_THE_MODEL: dict[Sort, str] = {COLUMN: "column", ROW: "row"}
# Facts that read as a remark after the lines that they are used on.
_REMARKS = IDENTITIES | {
    "equals for equals": "by substitution",
    "only zero has norm zero": "as only zero has norm zero",
}
_BY_A_LINE = {
    "probability is monotone": "by ({}), the first event implies the second",
    "the same minimiser": "the same minimiser will do, by ({})",
    "for every noise": "({}) holds for every noise",
}
_LONGEST_SUM = 200  # characters

Argument = tuple[str, Iterable[Summand]]  # words, and what they cite


def fact_name(key: str) -> str:
    return key.partition("/")[0]


def citations(reason: str) -> set[str]:
    """The lines and the facts that a reason names. Its other words may change from one release to the next."""
    facts = {HYPOTHESIS, *map(fact_name, (*AXIOMS, *SCHEMAS, *LEMMAS))}
    return {*re.findall(r"(?<![\w√])\(\d+\)", reason), *(fact for fact in facts if fact in reason)}


def _listed(parts: Iterable[str]) -> str:
    *first, last = list(dict.fromkeys(parts)) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def _cited(numbers: Iterable[int]) -> str:
    return _listed(f"({k})" for k in numbers)


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def _is_negative(weight: Polynomial) -> bool:
    return all(coefficient < 0 for coefficient in weight.terms.values())


class Explainer:
    def __init__(self, goal: NamedGoal, checker: Checker, starts: Sequence[Branch]) -> None:
        self.checker, self.starts, self.goal = checker, starts, goal
        self.said = [line.says for line in checker.certificate.lines]

    @cached_property
    def _notation(self) -> Notation:
        return Notation(self.goal, [*self.goal.hypotheses, *self.said])

    @cached_property
    def _arbitrary(self) -> dict[Expr, int]:
        """The indices of which nothing is assumed, each with the first line that speaks of it."""
        found = {}
        for line, said in zip(self.checker.certificate.lines, self.said, strict=True):
            for index in (use.terms["i"] for use in line.using if use.fact == ARBITRARY):
                if index.label not in said.names:
                    found[index] = next((k for k, each in enumerate(self.said, 1) if index.label in each.names), 0)
        return found

    def _show(self, value: Expr | Polynomial) -> str:
        term = value if isinstance(value, Expr) else self._notation.number(value)
        return pretty(with_lettered_indices(term, self.goal.names), dict(self.goal.abbreviations))

    def _times(self, weight: Polynomial, what: str) -> str:
        if weight == ONE:
            return what
        shown = self._show(weight)
        if len(weight.terms) > 1:
            return f"({shown}) × {what}"
        return what + shown[1:] if shown.replace(" ", "").startswith("1/") else f"{shown} × {what}"

    def _weighted(self, summands: Sequence[tuple[Polynomial, str]]) -> str:
        """Such as (1) + λ × (2) − (3)/n."""
        total = ""
        for weight, label in sorted(summands, key=lambda summand: _is_negative(summand[0])):
            if _is_negative(weight):
                total += (" − " if total else "−") + self._times(-weight, f"({label})")
            else:
                total += (" + " if total else "") + self._times(weight, f"({label})")
        return f"from {total}" if [weight for weight, _ in summands] == [ONE] else total

    def _given_away(self, line: Inference, slack: Polynomial, squares: Sequence[Square] = ()) -> str:
        parts = [self._times(weight, f"({self._show(root)})²") for weight, root in squares]
        parts += [self._show(slack)] if slack else []
        sign = ">" if line.says.op in ("<", ">") and slack.signs(line.known) == POSITIVE else "≥"
        return f"as {' + '.join(parts)} {sign} 0" if parts else ""

    def _sum(self, line: Inference, found: WeightedSum, conditional: bool) -> str:
        summands = [(found.weights[k], str(k)) for k in line.line.after if k in found.weights]
        for place, weight in found.weights.items():
            if [place] == line.supposed and conditional:
                summands.append((weight, "supposition"))
            elif isinstance(place, Expr) and any(place in conjuncts(x) for x in (*line.supposed, *line.assumed)):
                summands.append((weight, self._show(place)))
        total = self._weighted(summands)
        if line.vanishes and total:
            total = f"{total.removeprefix('from ')} gives {self._show(-found.gap)} ≤ 0"
        return _joined(total, self._given_away(line, found.slack, found.squares))

    def _rescaling(self, line: Inference, source: int, found: Rescaling) -> str:
        if found.divisor != ONE:
            divisor = self._show(found.divisor)
            then = {SAME: "", SQUARE: " and square", ROOT: " and take the square root"}[found.power]
            weaker = ", then weaken" if found.slack else ""
            return f"divide ({source}) by {divisor}{then}{weaker} (clear if {divisor} = 0)"
        if found.power == SAME:
            done = self._weighted([(found.weight, str(source))])
        else:
            done = f"square ({source})" if found.power == SQUARE else f"take the square root of ({source})"
        return _joined(done, self._given_away(line, found.slack))

    def _arithmetic(self, line: Inference, conditional: bool) -> Argument | None:
        if rescaled := line.rescaled():
            return self._rescaling(line, *rescaled), rescaled[:1]
        if divided := line.divided():
            product, factor = divided
            return f"divide ({product}) by {self._show(line.gaps[factor])}, which is positive by ({factor})", divided
        if (found := line.weighted()) and 0 < len(total := self._sum(line, found, conditional)) <= _LONGEST_SUM:
            return _joined(total, self._facts(line)), found.weights
        if line.goal and not (line.facts or line.line.after) and never_negative(line.goal, line.known):
            return self._given_away(line, line.goal), ()
        return None

    def _optimality(self, use: Use[Expr]) -> str:
        terms = use.terms
        moved = {label: term for label, term in terms.items() if term.label != label} or terms
        variables = _listed(self._show(name(label, term.sort)) for label, term in moved.items())
        order = "first-order " if use.fact == FIRST_ORDER else ""
        return f"{order}optimality of {variables}, against {_listed(map(self._show, moved.values()))}"

    def _witness(self, line: Inference, use: Use[Expr]) -> str:
        chosen = use.terms[self.checker.fact(use.fact).exists]
        let = f"let {self._show(chosen)} be such {chosen.sort.noun}"
        if use.fact != ARBITRARY:
            return f"{fact_name(use.fact)}: {let}"
        return let if chosen.label in line.says.names else f"as {self._show(chosen)} was arbitrary"

    def _fact(self, line: Inference, use: Use[Expr]) -> str:
        label = fact_name(use.fact)
        if label == "optimality":
            return self._optimality(use)
        if label == "for all":
            return f"at the {use.terms['i'].sort.noun.split()[1]} {self._show(use.terms['i'])}"
        if use in self.checker.certificate.witnesses:
            return self._witness(line, use)
        if use.number:
            return _BY_A_LINE.get(label, label + ", by ({})").format(use.number)
        return _REMARKS.get(label, label)

    def _facts(self, line: Inference) -> str:
        return "; ".join(dict.fromkeys(self._fact(line, use) for use in line.facts))

    def _logic(self, line: Inference) -> str:
        """How it follows from earlier lines, where that is not by arithmetic alone."""
        after = line.line.after
        if len(after) > 1 and all(if_then(self.said[k - 1])[1] is line.says for k in after):
            return f"{_cited(after)} cover all cases"
        choices = [k for k in after if self.said[k - 1].op == "or" and not is_conditional(self.said[k - 1])]
        others = _cited(k for k in after if k not in choices)
        if choices and not any(use.fact in (ARBITRARY, "for all") for use in line.facts):
            return _joined(f"by the cases of {_cited(choices)}", others and f"with {others}")
        return f"from {_cited(after)}"

    def _argument(self, line: Inference, conditional: bool) -> Argument:
        if not line.facts and not line.line.after and any(line.says in conjuncts(x) for x in line.assumed):
            return HYPOTHESIS, line.assumed
        with suppress(TooLarge):
            if found := self._arithmetic(line, conditional):
                return found
        remarks = all(fact_name(use.fact) in (*_REMARKS, "for all", ARBITRARY) for use in line.facts)
        if line.line.after and remarks:
            return _joined(self._logic(line), self._facts(line)), line.line.after
        return self._facts(line) or ("by the supposition" if conditional else "by algebra"), ()

    def _needed(self, hypothesis: Expr) -> list[Expr]:
        """A hypothesis that has a line of its own is named again only for a sign that it implies."""
        signs = [x for x in conjuncts(holds(hypothesis)) if known_signs([self.goal.normal.formula(x)])]
        return [*map(self._notation.tidy, signs)] if signs and hypothesis in self.said else [hypothesis]

    def reason(self, number: int) -> str:
        line = Inference(self.checker, self.said, number, self.starts[number - 1])
        argument, cited = self._argument(line, is_conditional(self.said[number - 1]))
        others = _cited(k for k in line.line.after if k not in cited)
        since = _listed(self._show(x) for each in line.assumed if each not in cited for x in self._needed(each))
        indices = [
            f"for any {_OF_THE_MODEL.get(x.sort) or x.sort.noun.split()[1]} {self._show(x)}"
            for x, first in self._arbitrary.items()
            if first == number
        ]
        reason = _joined(argument, others and f"with {others}", since and f"since {since}", *indices)
        return f"{line.line.title}: {reason}" if line.line.title else reason
