"""Finds a few of many formulas that contradict each other."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from claims.kernel.proof.formulas import Formula, Junction, Literal
from claims.kernel.proof.polynomial import NONNEGATIVE, NOUGHT, Atom, monomial_signs
from claims.prove import smt
from claims.prove.given import ends

_PORTFOLIO = (("nlsat1", 150_000), ("nlsat", 150_000), ("smt", 80_000))
_BOTH = frozenset({-1, 1})


@lru_cache(maxsize=1 << 14)
def _wishes(formula: Formula) -> tuple[tuple[Atom, int], ...]:
    """For each atom, the directions in which it has to move so that the formula may become true."""
    found = set()
    for end in ends(formula):
        for monomial, coefficient in end.polynomial.terms.items() if isinstance(end, Literal) else ():
            assert isinstance(end, Literal)
            wanted = end.signs - NOUGHT if len(end.signs - NOUGHT) == 1 else _BOTH
            if end.signs == NOUGHT and end.polynomial.signs() <= NONNEGATIVE:
                wanted = frozenset({-1})
            for atom, exponent in monomial:
                others = monomial_signs(monomial - {(atom, exponent)}, {}) <= NONNEGATIVE
                plain = others and (exponent == 1 or (exponent > 0 and atom.signs <= NONNEGATIVE))
                found |= {(atom, way if coefficient > 0 else -way) for way in (wanted if plain else _BOTH)}
    return tuple(found)


def _true_at_zero(formula: Formula, atom: Atom) -> bool:
    if isinstance(formula, Junction):
        return (all if formula.op == "and" else any)(_true_at_zero(part, atom) for part in formula.parts)
    return isinstance(formula, Literal) and formula.polynomial.signs({atom: NOUGHT}) <= formula.signs


def pruned(formulas: Sequence[Formula], keep: int) -> list[int]:
    """Without those that an atom can satisfy at no cost to any other. The first `keep` stay."""
    places = list(range(len(formulas)))
    while True:
        ways: dict[Atom, set[int]] = defaultdict(set)
        for place in places:
            for atom, way in _wishes(formulas[place]):
                ways[atom].add(way)

        def idle(formula: Formula, ways: dict[Atom, set[int]] = ways) -> bool:
            one_way = ((atom, way) for atom, way in _wishes(formula) if len(ways[atom]) == 1 and 0 in atom.signs)
            plain = not isinstance(formula, Junction) or all(isinstance(x, Literal) for x in formula.parts)
            return any(
                (plain and atom.term.op != "name" and _alone(formula, atom))
                if way > 0 or atom.signs != NONNEGATIVE
                else _true_at_zero(formula, atom)
                for atom, way in one_way
            )

        left = [place for place in places if place < keep or not idle(formulas[place])]
        if len(left) == len(places):
            return places
        places = left


def _alone(formula: Formula, atom: Atom) -> bool:
    """Whether the atom has a term of its own, beside positive factors."""
    literals = (end for end in ends(formula) if isinstance(end, Literal))
    sizes = ([x for x, _ in monomial if 0 in x.signs] for each in literals for monomial in each.polynomial.terms)
    return [atom] in sizes


def _ask(formulas: Sequence[Formula], methods: Sequence[tuple[str, int]]) -> tuple[list[int] | bool, tuple[str, int]]:
    for method in methods:
        if (answer := smt.ask(formulas, *method)) is not True:
            break
    return answer, method


def minimal(formulas: Sequence[Formula], places: list[int], methods: Sequence[tuple[str, int]]) -> list[int]:
    """Drops what it can from a contradiction, the last first."""
    for place in sorted(places, reverse=True):
        if place in places and len(places) > 1 and place:
            rest = [other for other in places if other != place]
            if isinstance(core := _ask([formulas[k] for k in rest], methods)[0], list):
                places = [rest[k] for k in core]
    return places


def contradiction(formulas: Sequence[Formula], strength: int = 1) -> list[int] | None:
    """The places of a small contradiction, early ones by preference."""
    places = pruned(formulas, 1)
    linear = (("linear", 400_000),)
    for methods in (linear, [(method, effort * strength) for method, effort in _PORTFOLIO]):
        answer, method = _ask([formulas[k] for k in places], methods)
        if isinstance(answer, list):
            return minimal(
                formulas, [places[k] for k in answer], [method, *(_PORTFOLIO[2:] if methods is not linear else ())]
            )
    return _by_models(formulas, places, strength) if answer else None


def _by_models(formulas: Sequence[Formula], places: list[int], strength: int) -> list[int] | None:
    """Too many formulas drown z3. So take in only those that its example for the ones before breaks."""
    chosen = places[:1]
    for _ in range(20 * strength):
        core, broken = smt.step([formulas[k] for k in places], [places.index(k) for k in chosen], _PORTFOLIO)
        if core is not None:
            return minimal(formulas, [places[k] for k in core], _PORTFOLIO)
        if not broken:
            return None
        chosen += [places[k] for k in broken[:4]]
    return None
