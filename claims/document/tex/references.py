"""What shows only once the whole text is read: what its sentences refer to, and the language that they are in."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile

from claims.document.source.tokens import BLOCKS
from claims.document.tex.document import Sentence

FEWEST_WORDS, LEAST_SHARE = 12, 0.08  # in English prose, about a third of the words are common ones

_NUMBER = r"[A-Z]?\d+(?:\.\d+)*"
_NAMED = re.compile(rf"\b({BLOCKS}) ({_NUMBER})", re.IGNORECASE)
_PROOF_OF = re.compile(rf"(?:\W*(?:proof |sketch )*of |\s*\[)(?:the )?(?:{BLOCKS})? ?", re.IGNORECASE)
_AS_BEFORE = re.compile(
    r"\b(same|above|previous|preceding) (assumption|condition|hypothes|setting|set-?up|theorem|lemma|proposition)"
    r"|\b(assumptions|conditions|hypotheses|setting) (of the \w+|above)"
)
_LIKENED = re.compile(r"\b((un)?like|contrast|compared?|cf|similar(ly)?|analog\w+|as in the proof of)\b[^,.]{0,30}$")
_COMMON = re.compile(r"the|of|and|is|we|for|to|that|with|by|then|if|let|it|this|be|are|hence|thus|have|from|where")
_OTHER_SCRIPT = re.compile(r"(?:(?=[^\W\d])[\u0400-\u1dff\u3040-\ud7ff]){2}")


def resolve(sentences: Sequence[Sentence], labels: Mapping[str, Sentence]) -> None:
    """Give each sentence what it cites. A proof is of the theorem before it, unless its first words name another."""
    openings = {each.scope: each for each in reversed(sentences) if each.text.strip()}
    numbers = {first: re.match(rf"\W*({_NUMBER})", first.text) for first in openings.values()}
    numbered = {(first.scope.name, number[1]): first for first, number in numbers.items() if number}
    stated = [each for each in sentences if each.scope.kind == "theorem" and openings.get(each.scope) is each]
    # Whether or not the kinds share a counter, these are their numbers until the first of another kind.
    alike = takewhile(lambda first: first.scope.name == stated[0].scope.name, stated)
    numbered = {(first.scope.name, str(k)): first for k, first in enumerate(alike, start=1)} | numbered
    theorems: list[Sentence] = []
    for sentence in sentences:
        scope, is_first = sentence.scope, openings.get(sentence.scope) is sentence
        named = [(at, labels.get(label)) for at, label in sentence.references]
        named += [(each.start(), numbered.get((each[1].lower(), each[2]))) for each in _NAMED.finditer(sentence.text)]
        cited = [(at, other) for at, other in named if other]
        sentence.cited = [other for at, other in cited if not _LIKENED.search(sentence.text[:at].lower())]
        if not cited and _AS_BEFORE.search(sentence.text.lower()):
            sentence.cited = [other for other in theorems[-2:] if other.scope is not scope][-1:]
        if is_first and scope.kind == "theorem":
            theorems.append(sentence)
        if is_first and scope.proves and (title := _PROOF_OF.match(sentence.text)):
            proved = (other.scope for at, other in cited if at <= title.end() and other.scope.kind == "theorem")
            found = next(proved, None)
            scope.proves = found or scope.proves
            scope.is_unplaced = found is None and scope.kind == "section" and len(stated) > 1


def join_cases(sentences: Sequence[Sentence]) -> None:
    """A paragraph that opens with "otherwise" goes on with the one before."""
    merged: dict[int, int] = {}
    for sentence in sentences:
        if sentence.previous and sentence.text.lstrip().startswith("Otherwise"):
            merged.setdefault(sentence.paragraph, sentence.previous.paragraph)
        sentence.paragraph = merged.get(sentence.paragraph, sentence.paragraph)


def mark_language(sentences: Sequence[Sentence]) -> None:
    words = [word for each in sentences for word in re.findall(r"[^\W\d_]{2,}", each.text.lower())]
    common = sum(bool(_COMMON.fullmatch(word)) for word in words)
    is_english = len(words) < FEWEST_WORDS or common >= LEAST_SHARE * len(words)
    for sentence in sentences:
        sentence.is_english = is_english and not _OTHER_SCRIPT.search(sentence.text)
