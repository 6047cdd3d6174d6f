"""Whether each symbol is a number, a vector or a matrix, from all the formulas that it stands in.

This is belief propagation with costs in place of probabilities. Each formula tells each of its symbols what every kind
would cost it. No formula says more than MISFIT, so one typo is outvoted, and then shows as an ill-typed formula.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from claims.document.expressions.syntax import ATOM, SYMBOL, Term
from claims.document.symbols.rules import KINDS, Rule, rules

Costs = dict[str, float]  # by kind

MISFIT, NEVER, ROUNDS = 1.5, 50.0, 3
_MATRIX_LETTERS = ("Sigma", "Phi", "Psi", "Gamma", "Lambda", "Pi", "Omega", "Theta")
_FIXED = {"index": "I", "relation": "B"}


def name_of(term: Term) -> str:
    """Terms of one name have one kind. All the values of a function do."""
    return f"{term.text}()" if term.op == "call" else term.key


def _is_capital(name: str) -> bool:
    letter = name.partition("_")[0].partition("^")[0].split(" ")[-1].lstrip("\\")
    return (len(letter) == 1 and letter.isupper()) or letter in _MATRIX_LETTERS


def prior(name: str) -> Costs:
    """Custom decides only where the formulas do not."""
    is_capital = _is_capital(name)
    return {"N": 0, "V": 0.01, "M": 0.05 if is_capital else 0.5, "S": 0.3 if is_capital else 1}


def _lowered(costs: Costs, most: float) -> Costs:
    least = min(costs.values())
    return {kind: min(cost - least, most) for kind, cost in costs.items()}


class Typing:
    """The cheapest way to give kinds to the terms of one formula."""

    def __init__(self, beliefs: Mapping[str, Costs]) -> None:
        self.beliefs = beliefs
        self.inside: dict[Term, Costs] = {}  # of each kind for a term, from what is below it

    def _cost(self, rule: Rule, term: Term) -> float:
        return rule.cost + sum(self.inside[a].get(s[0], NEVER) for a, s in zip(term.args, rule.takes, strict=True))

    def up(self, term: Term) -> Costs:
        for arg in _parts(term):
            self.up(arg)
        if found := rules(term):
            costs: Costs = {}
            for rule in found:
                costs[rule.gives[0]] = min(costs.get(rule.gives[0], NEVER), self._cost(rule, term))
        elif term.op in _FIXED:
            costs = {_FIXED[term.op]: 0}
        else:
            costs = self.beliefs.get(name_of(term)) or prior(name_of(term))
        self.inside[term] = costs
        return costs

    def down(self, term: Term, outside: Costs, messages: list[tuple[str, Costs]]) -> None:
        """`outside` is the cost of each kind for the term, from the rest of the formula."""
        found = rules(term)
        if not found and term.op not in _FIXED:
            messages.append((name_of(term), _lowered({kind: outside.get(kind, NEVER) for kind in "NVMS"}, MISFIT)))
        totals = [outside.get(rule.gives[0], NEVER) + self._cost(rule, term) for rule in found]
        for at, arg in enumerate(_parts(term)):
            costs: Costs = {} if found else _expected(term, at)
            for rule, total in zip(found, totals, strict=True):
                kind = rule.takes[at][0]
                costs[kind] = min(costs.get(kind, NEVER), total - self.inside[arg].get(kind, NEVER))
            self.down(arg, costs, messages)

    def best(self, term: Term, kind: str) -> Rule | None:
        fitting = (rule for rule in rules(term) if rule.gives[0] == kind)
        return min(fitting, key=lambda rule: self._cost(rule, term), default=None)

    def likeliest(self, term: Term) -> str:
        return min(self.inside[term], key=self.inside[term].__getitem__)


def _parts(term: Term) -> tuple[Term, ...]:
    return () if term.op in (ATOM, SYMBOL, "index") else term.args


def _expected(term: Term, at: int) -> Costs:
    return {"N": 0} if term.op == "optimum" and at == 2 else dict.fromkeys(KINDS, 0)


def inferred(roots: Sequence[Term], known: Mapping[str, str], wider: Mapping[str, Costs]) -> dict[str, Costs]:
    """The cost of each kind for each name. `wider` is what the whole document says, and counts as one formula."""
    fixed = {name: {kind: 0.0} for name, kind in known.items()}
    beliefs: dict[str, Costs] = {name: _lowered(costs, 0.5) for name, costs in wider.items()} | fixed
    for _ in range(ROUNDS):
        messages: list[tuple[str, Costs]] = []
        for root in roots:
            typing = Typing(beliefs)
            typing.up(root)
            typing.down(root, dict.fromkeys(KINDS, 0), messages)
        votes: dict[str, list[Costs]] = defaultdict(list)
        for name, costs in messages:
            votes[name].append(costs)
        beliefs = dict(fixed)
        for name in votes.keys() - fixed.keys():
            first = _lowered(wider[name], 0.5) if name in wider else prior(name)
            beliefs[name] = _lowered({k: first.get(k, 0.5) + sum(v[k] for v in votes[name]) for k in "NVMS"}, MISFIT)
    return beliefs


def may_be_matrices(
    vectors: Sequence[str], roots: Sequence[Term], known: Mapping[str, str], wider: Mapping[str, Costs]
) -> set[str]:
    """Those of the vectors that would be matrices if custom leaned the other way for a capital."""
    leaning = {name: prior(name) | {"V": 0.05, "M": 0.01} for name in vectors if _is_capital(name)}
    beliefs = inferred(roots, known, {**wider, **leaning}) if leaning else {}
    return {name for name in leaning if beliefs[name]["M"] < beliefs[name]["V"]}
