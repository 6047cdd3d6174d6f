"""Where the text leaves a hypothesis behind, before the end of its paragraph or its section."""

import math
from collections.abc import Mapping

from claims.document.tex import prose
from claims.document.tex.document import Scope, Sentence
from claims.document.tex.links import Link


def _is_set_aside(case: Link) -> bool:
    """Whether its sentence names the case only to exclude it, or to call it trivial."""
    return (case.cue.negated and not case.cue.lasting) or prose.dismisses(case.formula)


def is_unsettled(case: Link, link: Link) -> bool:
    """After "unless A, ..." or "if A, it is trivial", the next sentences may be about either case."""
    return _is_set_aside(case) and case.formula.sentence is not link.formula.sentence


class Endings:
    def __init__(self, rank: Mapping[Sentence, int]) -> None:
        self._rank = rank
        self._joins: dict[int, list[int]] = {}  # the rank of each "in either case", by its paragraph
        self._released: dict[Sentence, int] = {}  # a sentence that assumes, with the rank of the first that does not
        self._turns: dict[int, list[Sentence]] = {}  # each item and each "in general", by its paragraph
        assuming: dict[Scope, Sentence] = {}
        for sentence in rank:
            if sentence.is_item or prose.generalises(sentence):
                self._turns.setdefault(sentence.paragraph, []).append(sentence)
            if prose.rejoins(sentence):
                self._joins.setdefault(sentence.paragraph, []).append(rank[sentence])
            if prose.releases(sentence) and (last := assuming.pop(sentence.scope, None)):
                # A sentence that finds it absurd still reasons from it.
                self._released[last] = rank[sentence] + ("assumption" not in sentence.text)
            elif sentence.scope.kind != "theorem" and any(map(prose.is_assumed, sentence.formulas)):
                assuming[sentence.scope] = sentence

    def is_over(self, hypothesis: Link, link: Link) -> bool:
        if _is_set_aside(hypothesis) and hypothesis.formula.sentence.paragraph != link.formula.sentence.paragraph:
            return True
        is_event = [node.text for node in hypothesis.clause.terms[-1]] == [r"\{"]
        is_released = self._released.get(hypothesis.formula.sentence, math.inf) <= self._rank[link.formula.sentence]
        return is_released or (is_event and prose.is_off_event(link.formula)) or self._is_rejoined(hypothesis, link)

    def may_be_over(self, case: Link, link: Link) -> bool:
        """An "if" may not reach out of its footnote, into another item of its list, or past an "in general"."""
        first, last = case.formula.sentence, link.formula.sentence
        if first.is_note and not last.is_note:
            return True
        if case.cue.lasting or not (prose.is_case(case.formula) or first.text.lstrip().startswith("For $")):
            return False
        turns = (
            each
            for each in self._turns.get(first.paragraph, ())
            if self._rank[first] < self._rank[each] <= self._rank[last]
        )
        is_left = any(prose.generalises(each) or (first.is_item and not prose.builds_on_last(each)) for each in turns)
        return is_left and first.paragraph == last.paragraph

    def _is_rejoined(self, case: Link, link: Link) -> bool:
        """Whether an "in either case" stands between the two."""
        first, last = case.formula.sentence, link.formula.sentence
        joins = self._joins.get(first.paragraph, ())
        return any(self._rank[first] < join <= self._rank[last] for join in joins) and prose.is_case(case.formula)
