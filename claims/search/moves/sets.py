"""Moves that change a free set, a partition, or the column j."""

from collections.abc import Iterator

from claims.core.partitions import count_of
from claims.core.terms import BINDERS, OVER_NOISE, Expr
from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.world import World
from claims.search import groups
from claims.search.edits import changed


def other_choices(world: World, hypothesis: Expr) -> Iterator[Instance]:
    """Another column j, or another free set: near the present one, or as a set in the hypothesis is."""
    instance = world.instance
    if "j" in hypothesis.names:
        yield from (changed(instance, j=j) for j in range(len(instance.counts["d"])))
    for label in (label for label in instance.sets if label in hypothesis.names):
        present, sort = instance.sets[label], world.setting.free[label]
        every = range(len(instance.counts[sort.sizes[0]]))
        named = (node for node in hypothesis.walk(BINDERS + OVER_NOISE) if node.is_set)
        alike = (node for node in (*named, *_sets_of_loop(hypothesis)) if node.sort is sort)
        others = [frozenset(world.value(node)) for node in alike if label not in node.names]
        options = [
            whole for each in instance.groups if each in hypothesis.names for whole in _aligned(world, label, each)
        ]
        options += [present ^ {j} for j in every[:8]]
        options += [part for other in others for part in (present | other, present & other, present - other, other)]
        options += [frozenset(range(size)) for size in range(min(len(every), 8) + 1)]
        yield from (changed(instance, sets={**instance.sets, label: option}) for option in dict.fromkeys(options))


def _aligned(world: World, label: str, partition: str) -> list[frozenset[int]]:
    """The groups that a free set meets, and those that it holds."""
    kept, sorts = world.instance.sets[label], world.setting.free
    parts = world.instance.groups[partition] if sorts[label].sizes == sorts[partition].sizes[:1] else ()
    return [frozenset().union(*(g for g in parts if g & kept)), frozenset().union(*(g for g in parts if g <= kept))]


def other_groups(world: World, hypothesis: Expr) -> Iterator[Instance]:
    instance = world.instance
    for label in (label for label in instance.groups if {label, count_of(label)} & hypothesis.names):
        cuts = [*instance.sets.values(), *([frozenset(world.S)] if instance.regression else [])]
        for other in dict.fromkeys(groups.neighbours(instance.groups[label], cuts)):
            yield changed(instance, groups={**instance.groups, label: other})


def _sets_of_loop(hypothesis: Expr) -> Iterator[Expr]:
    """The two sets of an inclusion."""
    if hypothesis.op in BINDERS:
        nodes = (*hypothesis.domain.walk(BINDERS), *hypothesis.body.walk(BINDERS + OVER_NOISE))
        yield from (node for node in nodes if node.is_set and hypothesis.label not in node.names)
