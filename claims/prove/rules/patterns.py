"""Instances of the facts that say, by patterns, which terms they are for."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import product

from claims.core.model import N
from claims.core.terms import Expr, call, instantiated
from claims.kernel.proof.fact import Fact
from claims.kernel.proof.normal.polynomial import order
from claims.prove.find.theory import UNLIMITED, Theory
from claims.prove.rules.triggers import EAGER, LATE, Trigger
from claims.syntax.parse import parse

Bound = Mapping[str, Expr]

FOR_PAIRS = {"Cauchy-Schwarz": ("norm2", "norm2"), "Hölder's inequality": ("norminf", "norm1")}
_BY_DIMENSION = ("order of the norms/l1 below max", "order of the norms/l2 below max", "Cauchy-Schwarz/with ones")


@lru_cache(maxsize=512)
def _template(fact: Fact, pattern: str) -> tuple[Expr, list[str]]:
    """The pattern as a term, and its placeholders in the order in which they stand."""
    template = parse(pattern, tuple((label, term.sort) for label, term in fact.placeholders.items()), None)
    return template, list(dict.fromkeys(node.label for node in template.walk() if node in fact.placeholders.values()))


@lru_cache(maxsize=1 << 15)
def _filled(fact: Fact, pattern: str, bound: tuple[tuple[str, Expr], ...]) -> Expr:
    table = {fact.placeholders[label]: term for label, term in bound}
    return instantiated(_template(fact, pattern)[0], table, fact.sizes(dict(bound)) or {})


def _pool(theory: Theory, placeholder: Expr) -> list[tuple[Expr, int]]:
    """The terms that a placeholder ranges over, each with its age."""
    at_hand = theory.at_hand
    if placeholder.is_index:
        return list(at_hand.indices.items())
    if placeholder.is_matrix:
        return [(matrix, 0) for matrix in theory.matrices]
    terms = at_hand.sets if placeholder.is_set else at_hand.focus if placeholder.is_vector else {}
    return [(term, 0) for term in terms.values()]


def _from_pools(theory: Theory, fact: Fact, labels: list[str], bound: Bound, age: int) -> Iterator[tuple[Bound, int]]:
    for chosen in product(*(_pool(theory, fact.placeholders[label]) for label in labels)):
        wider = {**bound, **{label: term for label, (term, _) in zip(labels, chosen, strict=True)}}
        if fact.sizes(wider) is not None:
            yield wider, max([age, *(own for _, own in chosen)])


def _matches(theory: Theory, fact: Fact, pattern: str, bound: Bound, age: int) -> Iterator[tuple[Bound, int]]:
    """A function of new placeholders is matched with atoms. Any other pattern is filled from the pools and sought."""
    at_hand, (template, letters) = theory.at_hand, _template(fact, pattern)
    missing = [label for label in letters if label not in bound]
    holes = [arg.label for arg in template.args if arg.op != "number"]
    if holes and holes == missing and template.op not in ("dot", "len"):
        for term, own in list(at_hand.terms[template.op].items()):
            wider: Bound = {**bound, **dict(zip(holes, term.args[-len(holes) :], strict=False))}
            if len(term.args) == len(template.args) and fact.sizes(wider) is not None:
                yield wider, max(age, own)
        return
    for wider, own in _from_pools(theory, fact, missing, bound, age):
        if (found := at_hand.age(_filled(fact, pattern, tuple(wider.items())))) is not None:
            yield wider, max(own, found)


def _is_promising(theory: Theory, fact: Fact, first: Expr, second: Expr, age: int) -> bool:
    """There are many pairs of vectors. An inner product that is partly new has to be bounded by norms of the claim."""
    at_hand = theory.at_hand
    if age > max(1, theory.level - 1) or (first is second and fact.key == "Cauchy-Schwarz"):
        return False
    if theory.level >= 4 or all(
        atom in at_hand.ages for atom in theory.normal.number(call("dot", first, second)).atoms() if 0 in atom.signs
    ):
        return True
    norms = [at_hand.age(call(op, vector)) for op, vector in zip(FOR_PAIRS[fact.key], (first, second), strict=True)]
    return None not in norms and (0 in norms or theory.level >= 3)


def _is_worthwhile(theory: Theory, fact: Fact, bound: Bound, age: int) -> bool:
    if fact.key in FOR_PAIRS:
        return _is_promising(theory, fact, bound["u"], bound["v"], age)
    if fact.key == "Young's inequality":  # for the cross terms of squares that were multiplied out
        first, second = (theory.normal.linear(bound[label]) for label in "uv")
        return age <= 1 and len(first) == len(second) == 1 and order(bound["u"]) < order(bound["v"])
    if fact.key in _BY_DIMENSION:  # no use to a claim that has no such factor
        size = bound["u"].length
        return size in theory.goal.names | theory.target.names and (age == 0 or size != N.label)
    return True


def _occasions(theory: Theory, trigger: Trigger, fact: Fact) -> list[tuple[Bound, int]]:
    found: list[tuple[Bound, int]] = [] if theory.is_full else [({}, 0)]
    for pattern in trigger.patterns:
        found = [match for bound, age in found for match in _matches(theory, fact, pattern, bound, age)]
    found = [(bound, age) for bound, age in found if _is_worthwhile(theory, fact, bound, age)]
    if not found:
        return []
    rest = [label for label in fact.placeholders if label not in found[0][0] and label != fact.exists]
    return [match for bound, age in found for match in _from_pools(theory, fact, rest, bound, age)]


def _triggers(theory: Theory) -> Iterator[tuple[Trigger, Fact]]:
    """Those of the facts that this proof may use."""
    for trigger in (*EAGER, *(late for late in LATE if late.level <= theory.level)):
        if isinstance(fact := theory.context.library.fact(trigger.fact), Fact):
            yield trigger, fact


def relate(theory: Theory) -> None:
    """Definitions, and the instances that bring in no new atom."""
    at_hand = theory.at_hand
    if not theory.first_time("related", theory.level, len(at_hand.ages), len(at_hand.focus), len(at_hand.indices)):
        return
    for trigger, fact in _triggers(theory):
        if not fact.exists:
            defines = trigger.brings == UNLIMITED
            for bound, age in _occasions(theory, trigger, fact):
                theory.use(fact.key, bound, age if defines else age + 1, trigger.brings if defines else 0)


def open_up(theory: Theory) -> None:
    """The instances that bring in new atoms. The higher the level, the older the atoms that may call for one."""
    due = [
        (each, fact) for each, fact in _triggers(theory) if 0 < each.brings < UNLIMITED and each.level <= theory.level
    ]
    for trigger, fact in due:
        for bound, age in _occasions(theory, trigger, fact) if fact.exists and theory.wants_extreme_vectors() else ():
            if age == 0:
                theory.at_hand.attend(theory.choose(fact.key, bound, 0))
    found = [(each, *occasion) for each, fact in due if not fact.exists for occasion in _occasions(theory, each, fact)]
    for trigger, bound, age in sorted(found, key=lambda occasion: occasion[2]):
        if age <= 1 + (theory.level - trigger.level) // 2:
            theory.use(trigger.fact, bound, age + 1, trigger.brings)
