"""A fact that is not taken on trust."""

from dataclasses import dataclass

from claims.kernel.proof.fact import Fact


@dataclass(frozen=True)
class Lemma(Fact):
    hints: tuple[str, ...] = ()  # steps from which `python -m claims.library.build` finds its proof
