"""Instances of the facts that say, by patterns, which terms they are for."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from claims.core.terms import Expr, instantiated, name
from claims.kernel.proof.fact import Fact
from claims.prove.find.theory import UNLIMITED, Theory
from claims.prove.rules.conditions import Bound
from claims.prove.rules.triggers import DEFINED_BY_COORDINATES, EAGER, LATE, Trigger
from claims.syntax.read.parse import parse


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


def _occasions(theory: Theory, trigger: Trigger, fact: Fact) -> list[tuple[Bound, int]]:
    found: list[tuple[Bound, int]] = [] if theory.is_full else [({}, 0)]
    for pattern in trigger.patterns:
        found = [match for bound, age in found for match in _matches(theory, fact, pattern, bound, age)]
    found = [(bound, age) for bound, age in found if trigger.when(theory, bound, age)]
    if not found:
        return []
    rest = [label for label in fact.placeholders if label not in found[0][0] and label != fact.exists]
    return [match for bound, age in found for match in _from_pools(theory, fact, rest, bound, age)]


def _triggers(theory: Theory) -> Iterator[tuple[Trigger, Fact]]:
    """Those that are switched on and may match, of the facts that this proof may use. No other lemma is read."""
    context, terms = theory.context, theory.at_hand.terms
    for trigger in (*EAGER, *(late for late in LATE if late.level <= theory.level)):
        may_match = not trigger.head or terms.get(trigger.head) or name(trigger.head) in terms["name"]
        fact = context.library.fact(trigger.fact) if may_match and trigger.name not in context.without else None
        if isinstance(fact, Fact):
            yield trigger, fact


def _due(theory: Theory) -> list[tuple[Trigger, Fact]]:
    """Those that may by now bring in a few new atoms."""
    return [(x, fact) for x, fact in _triggers(theory) if 0 < x.brings < UNLIMITED and x.level <= theory.level]


def relate(theory: Theory) -> None:
    """Definitions, and the instances that bring in no new atom."""
    at_hand = theory.at_hand
    if not theory.once_a_level(len(at_hand.ages), len(at_hand.focus), len(at_hand.indices)):
        return
    for trigger, fact in _triggers(theory):
        if not fact.exists:
            theory.rule, defines = trigger.name, trigger.brings == UNLIMITED
            for bound, age in _occasions(theory, trigger, fact):
                theory.use(fact.key, bound, age if defines else age + 1, trigger.brings if defines else 0)


def definitions(theory: Theory) -> None:
    """Those of the terms at hand, and no other fact."""
    for trigger, fact in _triggers(theory):
        if trigger.brings == UNLIMITED or trigger.fact in DEFINED_BY_COORDINATES:
            for bound, age in _occasions(theory, trigger, fact):
                theory.use(fact.key, bound, age if trigger.brings == UNLIMITED else age + 1)


def extreme_vectors(theory: Theory) -> None:
    """Those at which an eigenvalue, an operator norm or a constant of the design is attained."""
    for trigger, fact in _due(theory):
        theory.rule = trigger.name
        for bound, age in _occasions(theory, trigger, fact) if fact.exists else ():
            if age == 0:
                theory.at_hand.attend(theory.choose(fact.key, bound, 0))


def open_up(theory: Theory) -> None:
    """The instances that bring in new atoms. The higher the level, the older the atoms that may call for one."""
    due = [(trigger, fact) for trigger, fact in _due(theory) if not fact.exists]
    found = [(trigger, *occasion) for trigger, fact in due for occasion in _occasions(theory, trigger, fact)]
    for trigger, bound, age in sorted(found, key=lambda occasion: occasion[2]):
        if age <= 1 + (theory.level - trigger.level) // 2:
            theory.rule = trigger.name
            theory.use(trigger.fact, bound, age + 1, trigger.brings)
