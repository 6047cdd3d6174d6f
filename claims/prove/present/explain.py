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
from claims.kernel.proof.checker import HYPOTHESIS, Checker, implication
from claims.kernel.proof.definedness import holds
from claims.kernel.proof.normal.formulas import written
from claims.kernel.proof.normal.polynomial import ONE, POSITIVE, Polynomial, TooLarge
from claims.kernel.proof.refutation import Branch, known_signs
from claims.kernel.proof.schemas import SCHEMAS
from claims.library import LEMMAS
from claims.prove.connectives import disjuncts, if_then, is_conditional, with_lettered_indices
from claims.prove.find.gaps import ROOT, SAME, SQUARE, Rescaling, never_negative
from claims.prove.present.consequences import Consequence, consequences
from claims.prove.present.inference import IDENTITIES, Inference, Square, Summand, WeightedSum
from claims.prove.present.notation import Notation
from claims.syntax.stored.certificates import NamedGoal
from claims.syntax.write.pretty import pretty

ARBITRARY, FIRST_ORDER = "choice of an index", "optimality/first order"
CHAIN, _COMPLEMENT = "chain of equalities", "probability of the complement"
_OF_THE_MODEL: dict[Sort, str] = {COLUMN: "column", ROW: "row"}
# Facts that read as a remark after the lines that they are used on.
_REMARKS = IDENTITIES | {
    "equals for equals": "by substitution",
    "multiplying an equation": "multiplying an equation",
    "transposing an equation": "transposing an equation",
    "only zero has norm zero": "as only zero has norm zero",
}
_BY_A_LINE = {
    "probability is monotone": "by ({}), the first event implies the second",
    "the same minimiser": "the same minimiser will do, by ({})",
    "for every noise": "({}) holds for every noise",
}
_IN_TURN = "one index at a time"
_LONGEST_SUM = 200  # characters
_FEW = 2  # sums in one reason, or lines that a reader can combine unaided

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
        slack, zero = line.nonzero(slack), slack - line.nonzero(slack)
        parts += [self._show(slack)] if slack else []
        sign = ">" if line.says.op in ("<", ">") and slack.signs(line.known) == POSITIVE else "≥"
        vanishing = f"as {self._show(-zero if _is_negative(zero) else zero)} = 0" if zero else ""
        return _joined(vanishing, f"as {' + '.join(parts)} {sign} 0" if parts else "")

    def _sum(self, line: Inference, found: WeightedSum, conditional: bool) -> str:
        summands = [(found.weights[k], str(k)) for k in line.line.after if k in found.weights]
        for place, weight in found.weights.items():
            if [place] == line.supposed and conditional:
                summands.append((weight, "supposition"))
            elif isinstance(place, Expr) and place not in line.identities:
                summands.append((weight, self._show(place)))
        total = self._weighted(summands)
        if line.vanishes and total:
            total = f"{total.removeprefix('from ')} gives {self._show(-found.gap)} ≤ 0"
        return _joined(total, self._given_away(line, found.slack, found.squares))

    def _gives(self, line: Inference, found: Consequence) -> str:
        summands = []
        for weight, root, factors in found.terms:
            if len(factors) == 1 and factors[0] in line.identities:  # a remark names it
                continue
            labels = [str(x) if isinstance(x, int) else self._show(x) for x in factors]
            labels += [] if root == ONE else [f"({self._show(root)})² ≥ 0"]
            summands.append((weight, ") × (".join(labels)))
        total = self._weighted(summands).removeprefix("from ")
        if found.gap == line.goal and line.says.op != "==" and not (found.by_denial or found.in_a_case):
            return total
        result = self._show(self._notation.comparison(found.gap, found.op))
        return f"otherwise {total} would give {result}" if found.by_denial else f"{total} gives {result}"

    def _by_consequences(self, line: Inference, in_a_case: bool) -> Argument | None:
        """The main sums of a refutation that has cases, products, or more to do after the sum."""
        found = sorted(consequences(line, self._notation), key=lambda each: -len(each.terms))
        if not found or (found[0].in_a_case and not in_a_case) or sum(len(each.terms) for each in found) < 2:
            return None
        if (found[0].by_denial or found[0].in_a_case) and len(found[0].terms) > 2 * _FEW:
            return None
        main = [each for each in found if len(each.terms) == len(found[0].terms) and not each.in_a_case]
        told = {self._gives(line, each): each for each in main[:_FEW] or found[:1]}
        if len(sums := ", and ".join(told)) > _LONGEST_SUM:
            return None
        cited = [x for each in told.values() for term in each.terms for x in term.factors]
        return _joined(sums if main else f"in the main case, {sums}", self._facts(line)), cited

    def _rescaling(self, line: Inference, source: int, found: Rescaling) -> str:
        if found.divisor != ONE:
            divisor = self._show(found.divisor)
            then = {SAME: "", SQUARE: " and square", ROOT: " and take the square root"}[found.power]
            weaker = ", then weaken" if line.nonzero(found.slack) else ""
            return f"divide ({source}) by {divisor}{then}{weaker} (clear if {divisor} = 0)"
        if found.power == SAME:
            done = self._weighted([(found.weight, str(source))])
        else:
            done = f"square ({source})" if found.power == SQUARE else f"take the square root of ({source})"
        return _joined(done, self._given_away(line, found.slack))

    def _arithmetic(self, line: Inference, conditional: bool) -> Argument | None:
        if rescaled := line.rescaled():
            return self._rescaling(line, *rescaled), rescaled[:1]
        if (source := line.squared()) and line.goal:
            return f"({source}) says that ({self._show(line.goal)})² ≤ 0", [source]
        if source := line.rooted():
            return f"take the square root of ({source})", [source]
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
        points = ("0" if x.is_vector and not self.goal.normal.linear(x) else self._show(x) for x in moved.values())
        return f"{order}optimality of {variables}, against {_listed(points)}"

    def _witness(self, line: Inference, use: Use[Expr]) -> str:
        chosen = use.terms[self.checker.fact(use.fact).exists]
        let = f"let {self._show(chosen)} be such {chosen.sort.noun}"
        spoken_of = [k for k, said in enumerate(self.said, 1) if chosen.label in said.names]
        if use.fact == ARBITRARY:
            if chosen.label in line.says.names:
                return let
            return f"as {self._show(chosen)} was arbitrary" if spoken_of else _IN_TURN
        label, options = (
            fact_name(use.fact),
            disjuncts(implication(self.goal, self.checker.fact(use.fact), use.terms)[1]),
        )
        if not spoken_of and len(options) > 1 and (own := [x for x in options if chosen.label in x.names]):
            has = self._show(self._notation.tidy(own[0]))
            return f"{label}: otherwise some {self._show(chosen)} has {has}, which is impossible"
        again = any(use in each.using for each in self.checker.certificate.lines[: line.place - 1])
        return f"{label}, for the same {self._show(chosen)}" if again else f"{label}: {let}"

    def _fact(self, line: Inference, use: Use[Expr]) -> str:
        label = fact_name(use.fact)
        if label == "optimality":
            return self._optimality(use)
        if label == "for all":
            at = use.terms["i"]
            return _IN_TURN if self._arbitrary.get(at) == 0 else f"at the {at.sort.noun.split()[1]} {self._show(at)}"
        if use in self.checker.certificate.witnesses:
            return self._witness(line, use)
        if label == _COMPLEMENT and sum(x.op == "prob" for x in line.says.walk()) == 1:
            return f"no probability exceeds 1 ({label})"
        if use.number:
            return _BY_A_LINE.get(label, label + ", by ({})").format(use.number)
        return _REMARKS.get(label, label)

    def _facts(self, line: Inference) -> str:
        facts = sorted(line.facts, key=lambda use: fact_name(use.fact) in (*_REMARKS, ARBITRARY))
        named = list(dict.fromkeys(self._fact(line, use) for use in facts))
        return "; ".join([words for words in named if words != _IN_TURN] or named)

    def _logic(self, line: Inference) -> Argument:
        """How it follows from earlier lines, where that is not by one sum."""
        after = [k for k in line.line.after if k not in line.aside]
        said = {k: self.said[k - 1] for k in after}
        if line.line.title == CHAIN:
            links = [k for k in after if said[k].op == "all"]
            return _cited(links), links
        if not after:
            return _joined("by algebra", self._facts(line)), ()
        if len(after) > 1 and all(if_then(x)[1] is line.says for x in said.values()):
            return _joined(f"{_cited(after)} cover all cases", self._facts(line)), after
        if any(use.fact in (ARBITRARY, "for all") for use in line.facts):
            return _joined(f"from {_cited(after)}", self._facts(line)), after
        if choices := [k for k in after if said[k].op == "or" and not is_conditional(said[k])]:
            return _joined(f"by the cases of {_cited(choices)}", self._facts(line)), choices
        if line.says.op == "and" and len(after) > 1:
            return _joined(f"{_cited(after)} together", self._facts(line)), after
        return self._calculation(line, after)

    def _calculation(self, line: Inference, after: Sequence[int]) -> Argument:
        equations = [k for k in after if any(x.op == "==" for x in conjuncts(self.said[k - 1]))]
        others = [k for k in after if k not in equations]
        substitutes = bool(equations) and 0 < len(others) <= _FEW
        with suppress(TooLarge):
            if found := self._by_consequences(line, in_a_case=not substitutes and (len(after) > 1 or not line.facts)):
                return found
        if substitutes:
            return _joined(f"put {_cited(equations)} into {_cited(others)}", self._facts(line)), after
        how = "from" if line.facts and len(after) <= _FEW else "its denial contradicts"
        return _joined(f"{how} {_cited(after)}", self._facts(line)), after

    def _argument(self, line: Inference, conditional: bool) -> Argument:
        if not line.facts and not line.line.after and any(line.says in conjuncts(x) for x in line.assumed):
            return HYPOTHESIS, line.assumed
        with suppress(TooLarge):
            if found := self._arithmetic(line, conditional):
                return found
        remarks = all(fact_name(use.fact) in (*_REMARKS, "for all", ARBITRARY) for use in line.facts)
        if line.line.after and remarks:
            return self._logic(line)
        return self._facts(line) or ("by the supposition" if conditional else "by algebra"), ()

    def _needed(self, hypothesis: Expr) -> list[Expr]:
        """A hypothesis that has a line of its own is named again only for a sign that it implies."""
        signs = [x for x in conjuncts(holds(hypothesis)) if known_signs([self.goal.normal.formula(x)])]
        signs = [written(self.goal.normal.formula(x)) if x.op == "!=" else x for x in signs]  # s, and not 14 * s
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
