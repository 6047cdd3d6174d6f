"""Whether a statement holds on one instance: cvxpy solves, and the kernel certifies the minimiser and judges."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.truth import FALSE, TRUE
from claims.kernel.evaluate.world import World
from claims.search.margin import Case, examine
from claims.solve.lasso import Solver
from claims.solve.proposals import CvxpySolver, propose_together
from claims.solve.values import in_fractions, listed
from claims.syntax.statement import Statement
from claims.syntax.stored.instance_writer import instance_json
from claims.syntax.stored.instances import read_instance

_OF_PROBLEM = ("X", "theta_star", "eps", "lam")


class Example(Mapping[str, Any]):
    """An instance, with the keys of an instance file and its numbers in `Fraction`s."""

    def __init__(self, setting: Statement, instance: Instance) -> None:
        self.setting, self.instance, self.solver = setting, instance, CvxpySolver()

    @cached_property
    def world(self) -> World:
        """Solved once, however often it is judged."""
        world = World(self.setting, self.instance, self.solver)
        propose_together([world])
        return world

    @cached_property
    def _values(self) -> dict[str, Any]:
        return dict(in_fractions(instance_json(self.instance, self.setting)))

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        """A dictionary that `holds` and `@example` take as it stands."""
        return repr({key: _literal(value) for key, value in self.items()})


def _literal(value: Any) -> Any:
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else str(value)
    if isinstance(value, dict):
        return {key: _literal(part) for key, part in value.items()}
    return list(map(_literal, value)) if isinstance(value, list) else value


def read(statement: Statement, data: Any) -> Instance:
    """From a mapping with the keys of an instance file, all that `--json` printed, or a `strategies.Problem`."""
    if all(hasattr(data, key) for key in _OF_PROBLEM) and not isinstance(data, Mapping):
        data = {key: getattr(data, key) for key in _OF_PROBLEM}
    for key in ("instance", "counterexample") if isinstance(data, Mapping) else ():
        if isinstance(data.get(key), Mapping):
            return read(statement, data[key])
    return read_instance(listed(data), statement)


def examined(statement: Statement, world: World, solver: type[Solver]) -> Case:
    """The worst case among the minimisers of an instance that a user gave, for which no effort is spared."""
    for label in world.instance.solutions if world.in_setting else ():
        world.minimiser(label)  # a wrong one is refused, even if the formula does not use it
    case = examine(statement, world)
    if case.truth not in (TRUE, FALSE) and case.world.evidence().certificates:  # a wide enclosure may be the obstacle
        return examine(statement, World(world.setting, world.instance, solver(refined=True)))
    return case


def judged(statement: Statement, instance: object) -> tuple[Case, bool | None]:
    """The worst case among the minimisers, and whether the statement holds.

    That is True only if it holds for every minimiser, or for those that the instance names.
    """
    if isinstance(instance, Example) and instance.setting == statement.setting:
        world = instance.world
        case = examine(statement, world)
    else:
        world = World(statement, read(statement, instance), CvxpySolver())
        case = examined(statement, world, CvxpySolver)
    if case.truth is not TRUE:
        return case, False if case.truth is FALSE else None
    covered = given_minimisers(statement, world.instance) or all(map(case.world.determined, statement.parts))
    return case, True if covered else None


def given_minimisers(statement: Statement, instance: Instance) -> tuple[str, ...]:
    """The minimisers that the statement is about, if the instance names them all."""
    needed = {label for estimator in statement.estimators_of(statement.names) for label in estimator.labels}
    return tuple(sorted(needed)) if needed <= instance.solutions.keys() else ()
