"""Probabilities are compared through their events. That one event lies in another is proved only if it is of use."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import permutations

from claims.core.model import THETA_HAT, X
from claims.core.terms import Expr, binder, call, index_over, logic, name
from claims.kernel.proof.fact import ALWAYS
from claims.kernel.proof.goal import ABSURD
from claims.kernel.proof.normal.formulas import Junction, Proposition, joined, written
from claims.prove.find.relevance import helpful_moves
from claims.prove.find.theory import Theory
from claims.prove.rules import tails

_MONOTONE, _COMPLEMENT, _ADDITIVE = (
    "probability is monotone",
    "probability of the complement",
    "probability is additive",
)
_ABOVE, _BELOW = 1, -1
MAX_COMPARED = 5
_SPARSE = logic("<=", call("norm0", THETA_HAT), name("rank"))


def _need(theory: Theory, event: Expr, sides: Iterable[int]) -> None:
    """Note from which sides the probability of an event has to be bounded. One with no side is only a means."""
    for atom in theory.normal.number(call("prob", event)).atoms():
        theory.sides[atom.term] = theory.sides.get(atom.term, frozenset()).union(sides)


def _sides(theory: Theory, chance: Expr) -> list[int]:
    """Both, for one that only a hypothesis or a loop of the claim names."""
    named = {way for atom, way in helpful_moves(theory.denial) if atom.term is chance}
    return sorted(named or theory.sides.get(chance, frozenset({_BELOW, _ABOVE})))


def _bound_by(theory: Theory, event: Expr, rare: Expr, side: int, age: int) -> None:
    """The event may lie within a rare one, or hold wherever that fails."""
    if side == _ABOVE:
        theory.use(_MONOTONE, {"A": event, "B": rare}, age)
    else:
        theory.use(_COMPLEMENT, {"A": rare}, age)
        theory.use(_MONOTONE, {"A": logic("not", rare), "B": event}, age)


def _central(theory: Theory) -> list[Expr]:
    return [chance for chance in theory.at_hand.of("prob", age=1) if _sides(theory, chance)]


def _to_bound(theory: Theory, age: int = 1) -> Iterator[tuple[Expr, int]]:
    """The probabilities of random events, each with a side to bound it from."""
    for chance in _central(theory):
        if theory.normal.is_noisy(chance.args[0]) and theory.at_hand.terms["prob"][chance] <= age:
            yield from ((chance, side) for side in _sides(theory, chance) if theory.once_a_level(chance, side))


def by_tails(theory: Theory, loose: bool = False) -> None:
    for chance, side in _to_bound(theory):
        event = chance.args[0]
        for form in tails.forms(theory, event):
            known = set(theory.at_hand.of("prob"))
            for tail in tails.bounded_events(theory, form, chance, side, loose):
                theory.tailed.add(chance)
                if call("prob", tail) not in known:
                    _need(theory, tail, ())
                _bound_by(theory, event, tail, side, 2)
            if form.degenerate and loose:
                _certain(theory, event, side, {"H": form.degenerate})


def _certain(theory: Theory, event: Expr, side: int, given: Mapping[str, Expr]) -> None:
    first, second = (event, ABSURD) if side == _ABOVE else (ALWAYS, event)
    theory.use(_MONOTONE, {"A": first, "B": second, **given}, 2)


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
        vector, domain = restricted.args if restricted else (term.args[0], name(term.args[0].length))
        each = call("abs", call("at", vector, index_over(domain, "_")))
    else:
        domain, each = term.domain, term.body_at(index_over(term.domain, "_"))
    return binder("any", "_", domain, event.replace({term: each}))


def _union(theory: Theory, loop: Expr, age: int) -> None:
    theory.use("union bound", {"A": loop}, age)
    each = binder("sum over", loop.label, loop.domain, call("prob", loop.body))
    worst = theory.choose("some term is at least the mean", {"a": each}, age)
    _need(theory, loop.body_at(worst), [_ABOVE])


def _take_apart(theory: Theory, chance: Expr, side: int, age: int) -> None:
    formula = theory.normal.formula(chance.args[0])
    if isinstance(formula, Junction):
        first, rest = written(formula.parts[0]), written(joined(formula.op, formula.parts[1:]))
        _need(theory, logic("or" if formula.op == "and" else "and", first, rest), ())
        for part in (first, rest):
            _need(theory, part, [side])
        theory.use(_ADDITIVE, {"A": first, "B": rest}, age)
    elif age == 0 and isinstance(formula, Proposition) and formula.term.op == "all" and formula.term.index.is_index:
        loop = formula.term
        union = binder("any", loop.label, loop.domain, logic("not", loop.body))
        for each in (loop, union):
            _need(theory, each, ())
        theory.use(_COMPLEMENT, {"A": loop}, age)
        _union(theory, union, age)


def _by_a_cover(theory: Theory, event: Expr, side: int) -> None:
    if cover := _cover(theory, event if side == _ABOVE else logic("not", event)):
        _need(theory, cover, [_ABOVE] if cover.op == "or" else ())
        _need(theory, logic("not", cover), ())
        _bound_by(theory, event, cover, side, 1)
        if cover.op == "any":
            _union(theory, cover, 0)


def take_apart(theory: Theory) -> None:
    for chance, side in _to_bound(theory):
        _take_apart(theory, chance, side, theory.at_hand.terms["prob"][chance])


def certain(theory: Theory) -> None:
    for chance, side in _to_bound(theory, age=0):
        _certain(theory, chance.args[0], side, {})


def by_a_cover(theory: Theory, despite_a_tail: bool = False) -> None:
    for chance, side in _to_bound(theory, age=0):
        if despite_a_tail or chance not in theory.tailed or not theory.at_hand.of("exp", "log", age=0):
            _by_a_cover(theory, chance.args[0], side)


def by_the_others(theory: Theory) -> None:
    """Of three or more events, one may be covered by the others that the claim takes to be rare."""
    chances = _central(theory)
    sides = {chance: _sides(theory, chance) for chance in chances}
    named = sorted((chance for chance in chances if len(sides[chance]) == 1), key=lambda x: -sides[x][0])
    if 2 < len(named) <= MAX_COMPARED:
        first, *others = named
        rare = (logic("not", *x.args) if sides[x] == [_ABOVE] else x.args[0] for x in others)
        cover = logic("or", *rare)
        _need(theory, cover, [_ABOVE])
        _need(theory, logic("not", cover), ())
        _bound_by(theory, first.args[0], cover, sides[first][0], 1)


def compare(theory: Theory, every_way: bool = False) -> None:
    """In pairs, but not events about different witnesses."""
    groups: dict[frozenset[str], list[Expr]] = {}
    for chance in _central(theory):
        groups.setdefault(frozenset(label for label in chance.names if label[0] == "_"), []).append(chance)
    for group in groups.values():
        for lesser, greater in permutations(group[:MAX_COMPARED], 2):
            first, second = lesser.args[0], greater.args[0]
            if every_way or (_ABOVE in _sides(theory, lesser) and _BELOW in _sides(theory, greater)):
                theory.use(_MONOTONE, {"A": first, "B": second}, 2)
            if every_way:
                theory.use(_MONOTONE, {"A": logic("not", first), "B": second}, 2)
                theory.use(_MONOTONE, {"A": first, "B": logic("not", second)}, 2)
                theory.use(_ADDITIVE, {"A": first, "B": second}, 2)


def _sums(theory: Theory) -> list[Expr]:
    return [loop for loop in theory.at_hand.of("sum over", age=0) if loop.body.op == "prob"]


def unions(theory: Theory) -> None:
    for loop in _sums(theory):
        theory.use("union bound", {"A": binder("any", loop.label, loop.domain, loop.body.args[0])}, 1)


def likeliest_event(theory: Theory) -> None:
    for loop in _sums(theory):
        theory.choose("some term is at least the mean", {"a": loop}, 1)


def complements(theory: Theory) -> None:
    for chance in _central(theory):
        event = chance.args[0]
        theory.use(_COMPLEMENT, {"A": event}, 2)
        if not theory.normal.is_noisy(event):
            theory.use("an event that is not random", {"H": event}, theory.at_hand.terms["prob"][chance])


def for_every_noise(theory: Theory) -> None:
    for claim in theory.at_hand.propositions("always"):
        theory.use("for every noise", {"A": claim.term.args[0]})


def _wanted_of_some(theory: Theory) -> list[Expr]:
    return [each.term.args[0] for each in theory.at_hand.propositions("some", 0) if not each.holds]


def any_minimiser(theory: Theory) -> None:
    for goal in _wanted_of_some(theory):
        theory.use("a minimiser exists", {"A": goal}, 0)


def another_minimiser(theory: Theory) -> None:
    """One that is known to exist, such as a sparse one."""
    for goal in _wanted_of_some(theory):
        sparse = theory.choose("Carathéodory's theorem/few columns suffice", {"M": X, "u": THETA_HAT})
        theory.use("a point that is as good is a minimiser", {"A": _SPARSE, "v": sparse})
        for known in theory.at_hand.propositions("some"):
            if known.holds and known.term.args[0] is not goal:
                theory.use("the same minimiser", {"A": known.term.args[0], "B": goal})
