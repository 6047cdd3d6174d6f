"""How hard to look."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Budget:
    seed: int = 0
    examples: int = 300  # problems from Hypothesis
    rounds: float = 3.0  # of evolution and walking, for a claim that is neither proved nor refuted by then

    def light(self) -> "Budget":
        """For the side questions of a finding."""
        return replace(self, examples=min(self.examples, 100), rounds=self.rounds / 3)


PROFILES = {"quick": Budget(), "thorough": Budget(examples=3000, rounds=12.0)}
