"""The numbers of sections, theorems and equations, as LaTeX's standard counters give them."""

from collections import Counter
from dataclasses import dataclass

from markupsafe import Markup


class Numbering:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.within = {"section": "chapter", "subsection": "section", "subsubsection": "subsection"}
        self.labels: dict[str, str] = {}
        self.latest = ""  # what a \label here would stand for

    def _reset_below(self, counter: str) -> None:
        for inner in [inner for inner, outer in self.within.items() if outer == counter and self.counts[inner]]:
            self.counts[inner] = 0
            self._reset_below(inner)

    def step(self, counter: str) -> str:
        self._reset_below(counter)
        self.counts[counter] += 1
        chain = [counter]
        while (outer := self.within.get(chain[0])) and outer not in chain:
            chain.insert(0, outer)
        self.latest = ".".join(str(self.counts[each]) for each in chain if each != "chapter" or self.counts[each])
        return self.latest


@dataclass(frozen=True)
class Reference:
    """It is written out last, since its label may come later. One with no number shows its label."""

    numbering: Numbering
    label: str

    def __html__(self) -> str:
        return Markup("{}").format(self.numbering.labels.get(self.label) or self.label)
