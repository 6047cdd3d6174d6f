"""Words that restrict a symbol, as in "a unit vector $v$" and "for any $v$ in the cone"."""

import re

from claims.document.source.tokens import spelled
from claims.document.tex.document import FORMULA, Formula

_ADJECTIVES = r"(?:non-?)?(?:positive|negative)|non-? ?zero|unit|sparse|feasible|orthogonal|normali[sz]ed|integers?"
_INTRODUCED = re.compile(
    r"\b(?:let|fix|pick|choose|take|consider|any|all|every|each|(?:for|suppose|assume)(?=( that)? $))"
    r" (?P<words>(?:[a-z$-]+ ){0,3})$"
)
_ATTRIBUTE = re.compile(
    r" ((?:be|is|has|have|denote|index|in|with|whose|that|which|outside|from|of|[a-z]+(?:ing|ed))\b.*?)"
    r"(?:[,.:;]|\$\n|$|\b(?:and|such that|satisf\w+|we|then|it)\b|\bwith \$)"
)
_PLAIN = re.compile(
    r"be|is|an?|the|any|all|each|every|some|arbitrary|fixed|given|other|another|two|real|deterministic|and|that|of|\$"
    r"|(vector|number|scalar|constant|parameter|coefficient|coordinate|column|set|subset|point|value|choice)s?"
    r"|index|indices"
)


def _following(formula: Formula) -> str:
    """The words after it that belong to it. That it lies in a real space restricts nothing."""
    found = _ATTRIBUTE.match(formula.after)
    if not found or re.match(r" (with|satisfying) \$", formula.after):
        return ""
    is_space = formula.later and re.match(r"\\math\w+\W*R\b", spelled(formula.later[0].tokens).strip())
    return found[1].strip().removesuffix("in $") if is_space else found[1]


def description(formula: Formula) -> str:
    """Where a symbol is introduced, any word but a plain one may restrict it. Elsewhere only some adjectives do."""
    if not formula.inline:
        return ""
    before = formula.before[-60:].lower()
    adjective = re.search(rf"\b({_ADJECTIVES})( [a-z]+){{0,2}}( \$,?( and)?)? *$", before) or re.match(
        rf" (?:be|is|are) (?:[a-z]+ ){{0,2}}?({_ADJECTIVES})\b", formula.after
    )
    if adjective:
        return adjective[1]
    introduced = _INTRODUCED.search(before)
    for phrase in (introduced["words"], _following(formula)) if introduced else ():
        if not all(map(_PLAIN.fullmatch, phrase.split())):
            return phrase.strip().removeprefix("be ").replace(FORMULA, "...")
    return ""
