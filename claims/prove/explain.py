"""The reason beside each line of a checked proof. It is computed from the certificate, and imports no solver."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from claims.kernel.proof.certificate import Sum, Use
from claims.kernel.proof.checker import HYPOTHESIS, Checker, implication
from claims.kernel.proof.formulas import negation
from claims.kernel.proof.polynomial import NOUGHT, ONE, Known, Polynomial
from claims.kernel.proof.refutation import Branch, known_signs, leaves
from claims.kernel.terms import Expr, conjuncts, name
from claims.prove import gaps
from claims.prove.notation import Notation, denied
from claims.prove.sums import Summand, WeightedSum, weighted_sum
from claims.syntax.pretty import pretty

ARBITRARY = "choice of an index"
_NOUNS = {"column": "an index", "row": "an index", "d": "a vector", "n": "a vector", "number": "a number"}
_LONGEST_SUM = 160
_MANNERS = {
    "definition of the Euclidean norm": "expanding the square",
    "definition of the square root": "squaring the root",
    "definition of division": "clearing the denominator",
    "for every noise": "which holds for every noise",
}


def fact_name(key: str) -> str:
    return key.partition("/")[0]


def _listed(parts: Iterable[str]) -> str:
    *first, last = list(dict.fromkeys(parts)) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def _cited(numbers: Iterable[int]) -> str:
    return _listed(f"({k})" for k in numbers)


def _position(summand: tuple[Summand, Polynomial]) -> tuple[bool, float]:
    place, weight = summand
    return all(c < 0 for c in weight.terms.values()), place if isinstance(place, int) else float("inf")


def if_then(statement: Expr) -> tuple[list[Expr], Expr]:
    """What a line supposes, and what it then says."""
    if statement.op != "or":
        return [], statement
    *unless, last = statement.args
    inner, says = if_then(last)
    return [*(x for option in unless for x in conjuncts(denied(option))), *inner], says


class Explainer:
    def __init__(self, checker: Checker, starts: list[Branch]) -> None:
        self.checker, self.starts, self.goal = checker, starts, checker.goal
        self.said = [checker.read(line.says, "statement") for line in checker.certificate.lines]

    @cached_property
    def notation(self) -> Notation:
        return Notation(self.goal, [*self.goal.hypotheses, *self.said])

    @cached_property
    def arbitrary(self) -> dict[int, list[Expr]]:
        """The indices of which nothing is assumed, by the first line that speaks of each."""
        found: dict[int, list[Expr]] = {}
        for line, said in zip(self.checker.certificate.lines, self.said, strict=True):
            for index in (self.checker.terms(use)["i"] for use in line.using if use.fact == ARBITRARY):
                if index.label not in said.names:
                    first = next((k for k, each in enumerate(self.said, 1) if index.label in each.names), 0)
                    found.setdefault(first, []).append(index)
        return found

    def show(self, term: Expr | Polynomial) -> str:
        return pretty(term if isinstance(term, Expr) else self.notation.number(term), dict(self.goal.abbreviations))

    def reason(self, number: int) -> str:
        return Reason(self, number).text()


class Reason:
    """That of one line."""

    def __init__(self, explainer: Explainer, number: int) -> None:
        self.checker, self.said, self.show = explainer.checker, explainer.said, explainer.show
        self.normal, self.hypotheses = explainer.goal.normal, explainer.goal.hypotheses
        self.line, self.start = self.checker.certificate.lines[number - 1], explainer.starts[number - 1]
        self.supposed, self.says = if_then(self.said[number - 1])
        sizes = [use for use in self.line.using if use.fact == "counting" and use.terms["a"] in ("n", "d")]
        self.facts = [use for use in self.line.using if use.fact != HYPOTHESIS and use not in sizes]
        self.assumed = [self.hypotheses[use.number - 1] for use in self.line.using if use.fact == HYPOTHESIS]
        self.assumed += [self.checker.read(f"{use.terms['a']} >= 1", "statement") for use in sizes]
        self.arbitrary = explainer.arbitrary.get(number, [])
        ends = leaves(self.start, self.line.absurd, self.normal, self.checker.read)
        self.sums = [(branch, leaf) for branch, leaf in ends if isinstance(leaf, Sum)]

    @cached_property
    def summands(self) -> dict[Summand, Expr]:
        """The comparisons that hold wherever the line's suppositions do."""
        found: dict[Summand, Expr] = {x: x for each in (*self.assumed, *self.supposed) for x in conjuncts(each)}
        for use in self.facts:
            if fact_name(use.fact) in _MANNERS:
                says = implication(self.checker.goal, self.checker.fact(use.fact), self.checker.terms(use))[1]
                found |= {x: x for x in conjuncts(says) if x.op == "=="}
        for k in self.line.after:
            supposed, says = if_then(self.said[k - 1])
            if all(x in self.supposed for x in supposed):
                found[k] = says
        return found

    @cached_property
    def known(self) -> Known:
        """The signs of terms. What the denial of the line says does not count."""
        denial = negation(self.normal.formula(self.says))
        stated = map(self.normal.formula, self.summands.values())
        return known_signs([*stated, *(x for x in self.start if x != denial and self.says.op != "and")])

    @cached_property
    def weighted(self) -> WeightedSum | None:
        if not self.sums or any(fact_name(use.fact) not in _MANNERS for use in self.facts):
            return None
        branch, leaf = max(self.sums, key=lambda pair: len(pair[1].products))
        return weighted_sum(self.checker, self.says, self.summands, branch, leaf, self.known)

    @cached_property
    def rescaled(self) -> tuple[int, gaps.Rescaling] | None:
        """The one line that this one is a rescaling of."""
        goal = gaps.gap_of(self.says, self.normal)
        lines = [(k, x) for k, x in self.summands.items() if isinstance(k, int)]
        lines = [(k, x) for k, x in lines if not known_signs([self.normal.formula(x)])]
        if not goal or self.facts or len(lines) != 1 or not (gap := gaps.gap_of(lines[0][1], self.normal)):
            return None
        ((number, source),) = lines
        if self.says.op == "==" and source.op != "==":  # only a size is zero for being at most zero
            size = next((x for x in (goal, -goal) if gaps.never_negative(x, self.known)), None)
            found = gaps.rescaling(gap, -size, self.known) if size else None
        else:
            ways = (gaps.rescaling(x, goal, self.known) for x in ((gap, -gap) if source.op == "==" else (gap,)))
            found = next((x for x in ways if x and not (x.slack and self.says.op == "==")), None)
        return (number, found) if found else None

    def _times(self, weight: Polynomial, what: str) -> str:
        if weight == ONE:
            return what
        if len(weight.terms) > 1:
            return f"({self.show(weight)}) × {what}"
        if "/" in (shown := self.show(weight)) and shown.startswith("1/"):
            return what + shown[1:]
        return f"{shown} × {what}"

    def _nonzero(self, slack: Polynomial) -> Polynomial:
        return Polynomial.sum(term for term in gaps.terms_of(slack) if term.signs(self.known) != NOUGHT)

    def _slack(self, slack: Polynomial) -> str:
        slack = self._nonzero(slack)
        return f", as {self.show(slack)} ≥ 0" if slack else ""

    def _sum(self, found: WeightedSum) -> str:
        parts = []
        for place, weight in sorted(found.weights.items(), key=_position):
            if isinstance(place, Expr) and place not in self.supposed and place.op == "==":
                continue  # an identity, which the reason names
            only = len(self.supposed) == 1 and place in self.supposed
            label = place if isinstance(place, int) else "supposition" if only else self.show(place)
            negative = all(c < 0 for c in weight.terms.values())
            parts.append(("− " if negative else "+ ") + self._times(-weight if negative else weight, f"({label})"))
        total = " ".join(parts).removeprefix("+ ")
        total = "−" + total[2:] if total.startswith("− ") else total
        if len(parts) == 1 and ONE in found.weights.values() and total.endswith(")") and total.startswith("("):
            total = f"from {total}"
        if found.gives:
            return f"{total} gives {self.show(-found.gives)} ≤ 0".removeprefix("from ")
        squares = [self._times(weight, f"({self.show(root)})²") for weight, root in found.squares]
        slack = self._nonzero(found.slack)
        if left := squares + [self.show(slack)] * bool(slack):
            return f"{total}, as {' + '.join(left)} ≥ 0".removeprefix(", ")
        return total

    def _rescaling(self, number: int, found: gaps.Rescaling) -> str:
        if found.divisor == ONE and found.power == gaps.SAME:
            return (
                ("from " * (found.weight == ONE)) + self._times(found.weight, f"({number})") + self._slack(found.slack)
            )
        if found.divisor == ONE:
            done = f"square ({number})" if found.power == gaps.SQUARE else f"take the square root of ({number})"
            return done + self._slack(found.slack)
        divisor = self.show(found.divisor)
        then = {gaps.SQUARE: " and square", gaps.ROOT: " and take the square root"}.get(found.power, "")
        weaker = ", then weaken" if found.slack else ""
        return f"divide ({number}) by {divisor}{then}{weaker} (clear if {divisor} = 0)"

    def _optimality(self, use: Use) -> str:
        terms = self.checker.terms(use)
        moved = {label: term for label, term in terms.items() if term.label != label} or terms
        variables = _listed(self.show(name(label, term.kind)) for label, term in moved.items())
        others = _listed(map(self.show, moved.values()))
        reason = f"optimality of {variables}, against {others}"
        basic = [*moved.values()] == [name("theta_star", "d")] and "X" in self.says.names and not self.line.title
        return f"the basic inequality: {reason}" if basic and len(self.facts) == 1 else reason

    def _fact(self, use: Use) -> str:
        label, terms = fact_name(use.fact), self.checker.terms(use)
        if label == "optimality":
            return self._optimality(use)
        if label == "for all":
            return f"at the index {self.show(terms['i'])}"
        if use in self.checker.certificate.witnesses:
            chosen = terms[self.checker.exists(use)]
            let = f"let {self.show(chosen)} be such {_NOUNS.get(chosen.kind, 'a matrix')}"
            if label != ARBITRARY:
                return f"{label}: {let}"
            return let if chosen.label in self.says.names else f"as {self.show(chosen)} was arbitrary"
        if use.number and label == "probability is monotone":
            return f"by ({use.number}), the first event implies the second"
        if use.number and label == "the same minimiser":
            return f"the same minimiser will do, by ({use.number})"
        if use.number:
            return f"({use.number}) holds for every noise" if label in _MANNERS else f"{label}, by ({use.number})"
        return "by substitution" if label == "equals for equals" else _MANNERS.get(label, label)

    def _cases(self) -> Iterator[int]:
        """The lines whose alternatives are gone through."""
        for k in self.line.after:
            if self.said[k - 1].op == "or" and self.said[k - 1].args[0].op != "not" and k not in self.summands:
                yield k

    def _argument(self) -> tuple[str, Iterable[int]]:
        """How the line is reached, and the lines that these words cite."""
        facts = "; ".join(dict.fromkeys(map(self._fact, self.facts)))
        rescaled, weighted = self.rescaled, self.weighted
        if rescaled and not (weighted and weighted.squares) and not rescaled[1].square:
            return self._rescaling(*rescaled), [rescaled[0]]
        if weighted and 0 < len(total := self._sum(weighted)) <= _LONGEST_SUM:
            return ", ".join(filter(None, [total, facts])), [k for k in weighted.weights if isinstance(k, int)]
        if self.line.after and all(self._follows_on(use) for use in self.facts):
            if len(self.line.after) > 1 and all(if_then(self.said[k - 1])[1] is self.says for k in self.line.after):
                return f"{_cited(self.line.after)} cover all cases", self.line.after
            cases = list(self._cases())
            others = _cited(k for k in self.line.after if k not in cases)
            source = (
                f"by the cases of {_cited(cases)}" + (f", with {others}" if others else "")
                if cases
                else f"from {others}"
            )
            return ", ".join(filter(None, [source, facts])), self.line.after
        return facts, ()

    def _follows_on(self, use: Use) -> bool:
        """Whether the fact reads as a remark after the lines that it is used on."""
        return fact_name(use.fact) in (*_MANNERS, "for all", "equals for equals", ARBITRARY)

    def text(self) -> str:
        argument, cited = self._argument()
        stated = any(self.says in conjuncts(hypothesis) for hypothesis in self.assumed)
        if not argument and not self.line.after:
            argument = (
                HYPOTHESIS if stated else "by the supposition" if self.supposed and not self.assumed else "by algebra"
            )
        parts = [argument]
        if others := _cited(k for k in self.line.after if k not in cited):
            parts.append(f"with {others}")
        if since := _listed(x for x in map(self.show, self.assumed) if not stated and f"({x})" not in argument):
            parts.append(f"since {since}")
        parts += [f"for any {index.kind} {self.show(index)}" for index in dict.fromkeys(self.arbitrary)]
        return ": ".join(filter(None, [self.line.title, ", ".join(parts)]))
