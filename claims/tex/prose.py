"""What the sentence around a formula makes of it. These are cues of English, and in doubt they hold a link back."""

import re
from dataclasses import dataclass
from enum import Enum

from claims.tex.document import FORMULA, Formula, Sentence
from claims.tex.tokens import Token, tokens_of


class Role(Enum):
    CLAIM = "claim"
    HYPOTHESIS = "hypothesis"
    DEFINITION = "definition"
    UNCLEAR = "unclear"  # a claim or a hypothesis
    GOAL = "goal"  # wished for or denied, and so neither asserted nor assumed


@dataclass(frozen=True)
class Cue:
    role: Role
    lasting: bool = False  # "assume" holds to the end of its section, and "if" to the end of its paragraph


_CUES = re.compile(
    r"""\b(?:
      (?P<neutral>by\ (?:the\ |our\ )?(?:definition|assumption|choice|hypothesis)|with\ (?:high\ |a\ )?prob\w*
        |(?:the|a|an|this|any|active|support|index)\ set|let\ us|let's|if\ and\ only\ if)
    | (?P<restated>(?:can|may)\ (?:re)?write|writ\w+\ (?:this|it)\ as|written\ as)
    | (?P<lasting>(?:assum(?:e|es|ed|ing)|suppos(?:e|ing))(?:\ that)?(?:\ we\ have)?|let(?:ting)?|defin(?:e|es|ed|ing)
        |denot\w+|writ(?:e|ing)|set(?:ting)?|put|choos(?:e|ing)|chosen?|choice|tak(?:e|ing)|pick(?:ing)?|fix|consider
        |plugging\ in|(?:the|an|good)\ event|wlog|impose|introduce)
    | (?P<passing>(?:if|when(?:ever)?|provided|once|as\ long\ as)(?:\ that)?(?:\ we\ (?:also\ )?(?:have|know))?
        |such\ that|s\.t|subject\ to|in\ (?:the\ )?case)
    | (?P<near>where|with|for|given|under|on|at|satisfying)
    | (?P<unclear>so\ that|conditions?|assumptions?|requires?|requirement|property|constraints?|means|says|called
        |iff|unless|either|or|cases?)
    | (?P<claim>then|we\ (?:\w+\ )?(?:have|get|obtain|find|see|conclude|deduce|arrive|learn|know|bound)|gives?|giving
        |yields?|yielding|impl(?:y|ies|ying)|follows|hence|thus|therefore|so|consequently|shows|shown|provides|leads
        |becomes|tells|observe|note\ that|notice|one\ (?:has|gets|obtains)|it\ holds|rearrang\w+|can\ (?:also\ )?get
        |clearly|trivially)
    )\b""",
    re.VERBOSE,
)
_GOAL = re.compile(
    r"\b(want|wish|hope|aim|goal|needs?|suffices|(sufficient|enough) to|remains|would|might|cannot|not"
    r"|never|false|fails?|wrong|whether|contradiction|tempting|incorrect|naive(ly)?|ideally|heuristic\w*"
    r"|impossible|on average|roughly|approximately|up to)\b|n't\b"
)
_CHANCE = re.compile(
    r"(?:\b(?:with|of) (?:(?:high|large|overwhelming) |a )?prob(?:ability|\.)?"
    r"|\bw\.\s?(?:h\.\s?)?p\b\.?)\s*"
    r"(?:(?:of )?at least|(?:greater|larger|more|no less|no smaller) than|exceeding|over)?\s*"
    r"(?:(?P<formula>\$)|(?P<plain>1 ?- ?[0-9a-zδ/]{1,5})(?=[,.:]?\s))?",
    re.IGNORECASE,
)


def _cue(before: str, inline: bool) -> Cue | None:
    for match in reversed(list(_CUES.finditer(before))):
        between, kind = before[match.end() :], match.lastgroup
        words = len(between.split())
        if kind == "near" and not inline and match[0] in ("for", "on", "at"):
            continue
        if kind == "neutral" or (kind == "near" and (words > 3 * inline or "," in between.replace("$,", ""))):
            continue
        if kind in ("claim", "restated") and re.search(r"\b(if|when)\b(?! and only)[^$]*$", before[: match.start()]):
            return Cue(Role.UNCLEAR)  # it rests on a hypothesis that is given in words
        if kind in ("claim", "restated"):
            return Cue(Role.UNCLEAR if inline and between.strip() not in ("", "that", ",") else Role.CLAIM)
        subordinate = kind == "passing" or match[0].endswith(("ing", "event", "choice"))
        in_a_list = inline and re.search(r"\$\n?,\s*$", between)
        if subordinate and not in_a_list and re.search(r"\S.*,\s*(for [^,]*,\s*)?$", between, re.DOTALL):
            return Cue(Role.UNCLEAR if inline else Role.CLAIM)  # the comma has ended the clause
        earlier = _cue(before[: match.start()], inline) if kind != "lasting" else None
        if kind == "unclear" or words > 25:
            return earlier if earlier and earlier.role is Role.HYPOTHESIS else Cue(Role.UNCLEAR)
        return Cue(Role.HYPOTHESIS, kind == "lasting" or bool(earlier and earlier.lasting))
    return None


def cue(formula: Formula) -> Cue:
    if any(scope.kind in ("definition", "assumption") for scope in formula.scopes):
        return Cue(Role.HYPOTHESIS, lasting=True)
    before = formula.before.lower()[-600:]
    found = _cue(before, formula.inline)
    if (found is None or not found.lasting) and (opening := _list_opening(formula.sentence)):
        inherited = _cue(opening.text.lower()[-600:], inline=False)
        found = inherited if inherited and (found is None or inherited.role is Role.HYPOTHESIS) else found
    found = found or Cue(Role.UNCLEAR if formula.inline else Role.CLAIM)
    if found.role is Role.HYPOTHESIS:
        return found
    denied = re.match(
        r"\s*,?\s*(is (false|wrong|not)|does not|cannot|fails|need not|(which is )?a contra)", formula.after
    )
    return (
        Cue(Role.GOAL)
        if denied or _GOAL.search(re.split(r";|\b(?:so|thus|hence|therefore|but)\b", before)[-1])
        else found
    )


def _list_opening(sentence: Sentence) -> Sentence | None:
    """For an item, the sentence that opens its list."""
    opening: Sentence | None = sentence
    while opening and opening.is_item:
        opening = opening.previous
    return opening if opening is not sentence else None


def chance(formula: Formula) -> tuple[Token, ...] | None:
    """The probability with which the sentence says that the formula holds. It is empty if none is given."""
    for sentence in (formula.sentence, _list_opening(formula.sentence)):
        if sentence and (matches := list(_CHANCE.finditer(sentence.text))):
            match = min(matches, key=lambda match: abs(match.start() - formula.offset))
            if match["formula"]:
                given = sentence.formulas[sentence.text.count(FORMULA, 0, match.start("formula"))]
                return None if given is formula else given.tokens
            return tuple(tokens_of(match["plain"] or ""))
    return None


def is_qualified(formula: Formula) -> bool:
    """Whether the words after it limit it in a way that no formula states."""
    limit = r"only (if|when)|if and only if|iff|unless|except|up to|on average|in expectation"
    in_words = r"(if|when(ever)?|provided|as long as)( that)? \$ (is|are|has|have)"
    return bool(re.match(rf"[\s,]*(holds )?({limit}|{in_words})\b", formula.after))


def is_about_last_line(formula: Formula) -> bool:
    return bool(re.search(r"\b(last|final) (line|step|inequality|bound)\b[^,]*prob", formula.after))


def is_universal(formula: Formula) -> bool:
    return bool(re.search(r"\b(all|any|every|each|arbitrary)\b[^$.]{0,30}$", formula.before.lower()))


def introduces(formula: Formula) -> bool:
    """Whether the words before it say what kind of thing it is."""
    return bool(
        re.search(r"\b(for some|constants?|scalars?|numbers?|vectors?|any|all|every)\s*$", formula.before[-20:])
    )


def is_existential(text: str, kinds: set[str]) -> bool:
    """Whether the sentence may claim only that free names of these kinds have a value for which it holds."""
    some = re.search(r"\b(for (some|at least one|an? (suitable|appropriate))|exists?|there (is|are))\b", text.lower())
    return bool((some and kinds) or ("number" in kinds and re.search(r"\b(constants?|enough|sufficiently)\b", text)))


def is_explained_later(formula: Formula) -> bool:
    """Whether this defines a symbol of a formula earlier in its sentence."""
    return bool(re.search(r"\$.*\b(where|with|here)\b[^$]{0,40}(\$\n?,? and )?$", formula.before[-200:], re.DOTALL))
