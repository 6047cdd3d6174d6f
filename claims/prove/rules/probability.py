"""Probabilities are compared through their events. That one event lies in another is proved only if it is of use."""

from itertools import permutations

from claims.kernel.proof.formulas import Junction, Proposition, written
from claims.kernel.proof.goal import ABSURD
from claims.kernel.proof.schemas import ALWAYS
from claims.kernel.terms import Expr, binder, call, index_over, logic, name
from claims.prove.relevance import helpful_moves
from claims.prove.rules import tails
from claims.prove.theory import Theory

_MONOTONE, _COMPLEMENT, _ADDITIVE = (
    "probability is monotone",
    "probability of the complement",
    "probability is additive",
)
_ABOVE, _BELOW = 1, -1
MAX_COMPARED = 5


def _sides(theory: Theory, chance: Expr) -> list[int]:
    """From which sides the claim needs this probability bounded. Both, if it does not name it."""
    return sorted(way for atom, way in helpful_moves(theory.denial) if atom.term is chance) or [_BELOW, _ABOVE]


def _bound_by(theory: Theory, event: Expr, rare: Expr, side: int, age: int) -> None:
    """The event may lie within a rare one, or hold wherever that fails."""
    if side == _ABOVE:
        theory.use(_MONOTONE, {"A": event, "B": rare}, age)
    else:
        theory.use(_COMPLEMENT, {"A": rare}, age)
        theory.use(_MONOTONE, {"A": logic("not", rare), "B": event}, age)


def _by_tails(theory: Theory, chance: Expr) -> None:
    event, known = chance.args[0], set(theory.stock.of("prob"))
    for form in tails.forms(theory, event):
        tails.bound(theory, form, chance)
        if form.degenerate and theory.level >= 2:
            for side in _sides(theory, chance):
                first, second = (event, ABSURD) if side == _ABOVE else (ALWAYS, event)
                theory.use(_MONOTONE, {"A": first, "B": second, "H": form.degenerate}, 2)
    theory.tails += [each.args[0] for each in theory.stock.of("prob") if each not in known]
    for tail in theory.tails:
        for side in _sides(theory, chance):
            _bound_by(theory, event, tail, side, 2)


def _cover(theory: Theory, event: Expr) -> Expr | None:
    """A union of simpler events that may hold wherever this one does."""
    ops = ("abs", "norminf", "max over", "min over")
    term = next((x for x in event.walk(ops) if x.op in ops and theory.normal.is_noisy(x)), None)
    if term is None:
        return None
    if term.op == "abs":
        return logic("or", *(event.replace({term: x}) for x in (term.args[0], -term.args[0])))
    if term.op == "norminf":
        restricted = tails.as_restriction(theory, term.args[0])
        vector, domain = restricted.args if restricted else (term.args[0], name(term.args[0].kind))
        each = call("abs", call("at", vector, index_over(domain, "_")))
    else:
        domain, each = term.domain, term.body_at(index_over(term.domain, "_"))
    return binder("any", "_", domain, event.replace({term: each}))


def _union(theory: Theory, loop: Expr, age: int) -> None:
    theory.use("union bound", {"A": loop}, age)
    each = binder("sum over", loop.label, loop.domain, call("prob", loop.body))
    theory.choose("some term is at least the mean", {"a": each}, loop.index.kind, age)


def _take_apart(theory: Theory, chance: Expr, age: int) -> None:
    event = chance.args[0]
    formula = theory.normal.formula(event)
    if isinstance(formula, Junction):
        first, rest = written(formula.parts[0]), written(Junction(formula.op, formula.parts[1:]))
        theory.use(_ADDITIVE, {"A": first, "B": rest}, age)
    elif age == 0 and isinstance(formula, Proposition) and formula.term.op == "all":
        loop = formula.term
        theory.use(_COMPLEMENT, {"A": loop}, age)
        _union(theory, binder("any", loop.label, loop.domain, logic("not", loop.body)), age)
    elif age == 0 and theory.level >= 2:
        for side in _sides(theory, chance):
            if cover := _cover(theory, event if side == _ABOVE else logic("not", event)):
                _bound_by(theory, event, cover, side, 1)
                if cover.op == "any":
                    _union(theory, cover, 0)


def _by_the_others(theory: Theory, chances: list[Expr]) -> None:
    """Of three or more events, one may be covered by the others that the claim takes to be rare."""
    sides = {chance: _sides(theory, chance) for chance in chances}
    named = sorted((chance for chance in chances if len(sides[chance]) == 1), key=lambda x: -sides[x][0])
    if 2 < len(named) <= MAX_COMPARED:
        first, *others = named
        rare = (logic("not", *x.args) if sides[x] == [_ABOVE] else x.args[0] for x in others)
        _bound_by(theory, first.args[0], logic("or", *rare), sides[first][0], 1)


def _compare(theory: Theory, chances: list[Expr]) -> None:
    """In pairs, but not events about different witnesses."""
    groups: dict[frozenset[str], list[Expr]] = {}
    for chance in chances:
        groups.setdefault(frozenset(label for label in chance.names if label[0] == "_"), []).append(chance)
    for group in groups.values():
        for lesser, greater in permutations(group[:MAX_COMPARED], 2):
            first, second = lesser.args[0], greater.args[0]
            if theory.level >= 2 or (_ABOVE in _sides(theory, lesser) and _BELOW in _sides(theory, greater)):
                theory.use(_MONOTONE, {"A": first, "B": second}, 2)
            if theory.level >= 3:
                theory.use(_MONOTONE, {"A": logic("not", first), "B": second}, 2)
                theory.use(_MONOTONE, {"A": first, "B": logic("not", second)}, 2)
                theory.use(_ADDITIVE, {"A": first, "B": second}, 2)


def events(theory: Theory) -> None:
    stock = theory.stock
    for loop in stock.of("sum over", age=0):
        if loop.body.op == "prob":
            theory.use("union bound", {"A": binder("any", loop.label, loop.domain, loop.body.args[0])}, 1)
            if theory.level:
                theory.choose("some term is at least the mean", {"a": loop}, loop.index.kind, 1)
    central = [chance for chance in stock.of("prob", age=1) if chance.args[0] not in theory.tails]
    for chance in central:
        event, age = chance.args[0], stock.terms["prob"][chance]
        theory.use(_COMPLEMENT, {"A": event}, 2)
        if not theory.normal.is_noisy(event):
            theory.use("an event that is not random", {"H": event}, age)
        elif theory.level and theory.first_time("tails", chance, theory.level):
            _by_tails(theory, chance)
            _take_apart(theory, chance, age)
            if age == 0 and theory.level >= 2:
                theory.use(_MONOTONE, {"A": ALWAYS, "B": event}, 2)
                theory.use(_MONOTONE, {"A": event, "B": ABSURD}, 2)
    _compare(theory, central)
    if theory.level >= 2:
        _by_the_others(theory, central)
    for claim in stock.propositions("always"):
        theory.use("for every noise", {"A": claim.term.args[0]})


def some(theory: Theory) -> None:
    stock = theory.stock
    wanted = [each.term.args[0] for each in stock.propositions("some", 0) if not each.holds]
    if wanted and theory.level:
        theory.use("Carathéodory's theorem", {})
    for goal in wanted:
        theory.use("a minimiser exists", {"A": goal}, 0)
        for known in stock.propositions("some") if theory.level else ():
            if known.holds and known.term.args[0] is not goal:
                theory.use("the same minimiser", {"A": known.term.args[0], "B": goal})
