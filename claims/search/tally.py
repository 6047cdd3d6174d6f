"""What a search has seen of one statement."""

from collections import Counter
from dataclasses import dataclass, field

from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.truth import FALSE
from claims.search.margin import Case
from claims.search.shrink import entries, size

KEPT = 4  # instances that a tally keeps as starting points

Regime = tuple[tuple[str, str], ...]


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    combinations: Counter[Regime] = field(default_factory=Counter)  # of the valid cases
    counterexamples: list[Instance] = field(default_factory=list)  # the smallest
    closest: list[tuple[float, Instance]] = field(default_factory=list)  # valid cases that held or were undecided
    invalid: list[Instance] = field(default_factory=list)  # where to start if no case is valid
    found_by: str | None = None  # the stage that found the first counterexample

    def add(self, case: Case, regime: Regime = ()) -> None:
        self.counts[case.truth or "excluded"] += 1
        if not case.valid:
            self.invalid += [case.world.instance] * (len(self.invalid) < KEPT)
            return
        self.counts["valid"] += 1
        self.combinations[regime + tuple(case.shape.items())] += 1
        if case.truth is FALSE:
            kept = self.counterexamples
            if len(kept) < KEPT or entries(case.world.instance) < entries(kept[-1]):
                self.counterexamples = sorted([*kept, case.world.evidence()], key=size)[:KEPT]
        elif len(self.closest) < KEPT or case.margin > self.closest[-1][0]:
            self.closest = sorted([*self.closest, (case.margin, case.world.evidence())], key=lambda c: -c[0])[:KEPT]

    def regimes(self) -> dict[str, dict[str, int]]:
        """The valid cases by kind of design, parameter, noise and penalty, and by shape."""
        found: dict[str, Counter[str]] = {}
        for regime, count in self.combinations.items():
            for part, kind in regime:
                found.setdefault(part, Counter())[kind] += count
        return {part: dict(sorted(kinds.items())) for part, kinds in found.items()}
