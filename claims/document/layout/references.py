"""What shows only once the whole text is read: what its sentences refer to."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile

from claims.document.layout.document import Sentence
from claims.document.source.tokens import BLOCKS

_NUMBER = r"[A-Z]?\d+(?:\.\d+)*"
_NAMED = re.compile(rf"\b({BLOCKS}) ({_NUMBER})", re.IGNORECASE)
_PROOF_OF = re.compile(rf"(?:\W*(?:proof |sketch )*of |\s*\[)(?:the )?(?:{BLOCKS})? ?", re.IGNORECASE)


def resolve(sentences: Sequence[Sentence], labels: Mapping[str, Sentence]) -> None:
    """Give each sentence what it cites. A proof is of the theorem before it, unless its first words name another."""
    openings = {each.scope: each for each in reversed(sentences) if each.text.strip()}
    numbers = {first: re.match(rf"\W*({_NUMBER})", first.text) for first in openings.values()}
    numbered = {(first.scope.name, number[1]): first for first, number in numbers.items() if number}
    stated = [each for each in sentences if each.scope.kind == "theorem" and openings.get(each.scope) is each]
    # Whether or not the kinds share a counter, these are their numbers until the first of another kind.
    alike = takewhile(lambda first: first.scope.name == stated[0].scope.name, stated)
    numbered = {(first.scope.name, str(k)): first for k, first in enumerate(alike, start=1)} | numbered
    for sentence in sentences:
        scope, is_first = sentence.scope, openings.get(sentence.scope) is sentence
        named = [(at, labels.get(label)) for at, label in sentence.references]
        named += [(each.start(), numbered.get((each[1].lower(), each[2]))) for each in _NAMED.finditer(sentence.text)]
        cited = [(at, other) for at, other in named if other]
        sentence.cited = [other for _, other in cited]
        if is_first and scope.proves and (title := _PROOF_OF.match(sentence.text)):
            proved = (other.scope for at, other in cited if at <= title.end() and other.scope.kind == "theorem")
            found = next(proved, None)
            scope.proves = found or scope.proves
            scope.is_unplaced = found is None and scope.kind == "section" and len(stated) > 1
