"""The reason beside each line of a checked proof. It is computed from the certificate, and imports no solver."""

from claims.kernel.proof.certificate import Cases, Line, Sum
from claims.kernel.proof.checker import HYPOTHESIS, Checker
from claims.kernel.proof.formulas import Formula, Junction, Literal
from claims.kernel.proof.polynomial import ONE, POSITIVE, Polynomial, factored
from claims.kernel.proof.refutation import Branch, extended, leaves
from claims.kernel.terms import COMPARISONS, sides
from claims.prove.notation import Notation
from claims.syntax.pretty import pretty


def fact_name(key: str) -> str:
    return key.partition("/")[0]


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


class Explainer:
    def __init__(self, checker: Checker) -> None:
        goal = self.goal = checker.goal
        self.checker, self.normal = checker, goal.normal
        self.said = [checker.read(line.says, "statement") for line in checker.certificate.lines]
        self.notation = Notation(goal, [*goal.hypotheses, *self.said])

    def _show(self, value: Polynomial) -> str:
        return pretty(self.notation.tidy(value.term()), dict(self.goal.abbreviations))

    def _gap(self, number: int, literal: Formula) -> Polynomial | None:
        """The greater side of a line, or of its last alternative, less the other, if that comparison is the literal."""
        said = self.said[number - 1]
        said = said.args[-1] if said.op == "or" else said
        if said.op not in COMPARISONS or said.args[0].kind != "number" or self.normal.formula(said) != literal:
            return None
        lesser, greater = sides(said) or said.args
        return self.normal.number(greater - lesser)

    def _weights(self, number: int, line: Line, start: Branch) -> dict[int, Polynomial] | None:
        """The weights with which earlier lines add up to this one, if its reason is such a sum."""
        sums = [
            (branch, x)
            for branch, x in leaves(start, line.absurd, self.normal, self.checker.read)
            if isinstance(x, Sum)
        ]
        if not sums or line.using:
            return None
        branch, leaf = max(sums, key=lambda pair: len(pair[1].products))
        own = self.said[number - 1]
        own = own.args[-1] if own.op == "or" else own
        if not (pair := sides(own)):
            return None
        weights: dict[int, Polynomial] = {}
        for product in leaf.products:
            literal = branch[product.of[0]] if len(product.of) == 1 and product.square == "1" else None
            if not isinstance(literal, Literal):
                return None
            gaps = {k: self._gap(k, literal) for k in line.after}
            if self.normal.formula(own) == Literal(literal.polynomial, literal.polynomial.signs() - literal.signs):
                gaps = {0: self.normal.number(pair[0] - pair[1])}
            k, gap = next(((k, gap) for k, gap in gaps.items() if gap), (0, None))
            if gap is None or factored([gap], True)[1] != [literal.polynomial]:
                return None
            weight = self.normal.number(self.checker.read(product.times, "number")) * factored([gap], True)[0].power(-1)
            weights[k] = weights.get(k, Polynomial()) + weight
        scale = weights.pop(0, None)
        if (
            scale is None
            or len(scale.terms) != 1
            or any(0 in atom.signs and atom.term.op == "norm2" for atom in scale.atoms())
        ):
            return None
        scaled = {k: weight * scale.power(-1) for k, weight in sorted(weights.items())}
        return {k: weight.cancelled(dict.fromkeys(weight.atoms(), POSITIVE)) for k, weight in scaled.items()}

    def _sum(self, weights: dict[int, Polynomial]) -> str:
        parts = []
        for k, weight in weights.items():
            negative = all(c < 0 for c in weight.terms.values())
            size = -weight if negative else weight
            factor = (
                "" if size == ONE else f"{self._show(size)} × " if len(size.terms) == 1 else f"({self._show(size)}) × "
            )
            parts.append(f"{'−' if negative else '+'} {factor}({k})")
        return " ".join(parts).removeprefix("+ ")

    def _fact(self, line: Line) -> list[str]:
        names = []
        for use in line.using:
            label, terms = fact_name(use.fact), self.checker.terms(use)
            if label == "optimality":
                moved = [(x, term) for x, term in terms.items() if term.label != x] or list(terms.items())
                label = f"optimality of {pretty(self.checker.read(moved[0][0], None))}, against {pretty(moved[0][1], dict(self.goal.abbreviations))}"
            elif label == "for all":
                label = f"taken at {pretty(terms['i'])}"
            elif use in self.checker.certificate.witnesses:
                chosen = pretty(terms[self.checker.exists(use)])
                label = (
                    f"{chosen} is chosen to break it, if any index does"
                    if label == "choice of an index"
                    else f"{label}, which gives {chosen}"
                )
            elif label == HYPOTHESIS:
                hypothesis = self.goal.hypotheses[use.number - 1]
                plain = (
                    len(line.using) == 1 and not line.after and self.checker.read(line.says, "statement") is hypothesis
                )
                label = HYPOTHESIS if plain else f"the hypothesis {pretty(hypothesis, dict(self.goal.abbreviations))}"
            elif use.number:
                label = f"{label}, since ({use.number}) holds for every noise and minimiser"
            names.append(label)
        return list(dict.fromkeys(names))

    def _manner(self, number: int, line: Line) -> str:
        """How a line follows from one other, where that is not by a sum."""
        if len(line.after) == 1 and isinstance(own := self.checker.lines[number - 1], Literal):
            other = self.checker.lines[line.after[0] - 1]
            if isinstance(other, Literal) and len(own.polynomial.terms) == len(other.polynomial.terms) == 2:
                degrees = [max(k for m in each.polynomial.terms for _, k in m) for each in (own, other)]
                if own.polynomial.atoms() >= other.polynomial.atoms() and 2 * degrees[0] == degrees[1]:
                    return "the square root of"
        open_ = [
            x
            for x in extended((), (self.checker.lines[k - 1] for k in line.after))
            if isinstance(x, Junction) and x.op == "or"
        ]
        supposes = self.said[number - 1].op == "or"
        return "by cases, from" if open_ and isinstance(line.absurd, Cases) and not supposes else "from"

    def reason(self, number: int, line: Line, start: Branch) -> str:
        facts, cited = self._fact(line), _listed([f"({k})" for k in line.after])
        if weights := self._weights(number, line, start):
            others = [f"({k})" for k in line.after if k not in weights]
            reason = self._sum(weights) + (f", with {_listed(others)}" if others else "")
        elif facts:
            reason = "; ".join(facts) + (f", with {cited}" if cited else "")
        else:
            reason = f"{self._manner(number, line)} {cited}" if cited else "by algebra"
        return f"{line.title}: {reason}" if line.title else reason
