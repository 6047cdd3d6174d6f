"""What the sentence around a formula makes of it. These are cues of English, and in doubt they hold a link back."""

import re
from dataclasses import dataclass, replace
from enum import Enum

from claims.core.sorts import NUMBER, Sort
from claims.document.source.tokens import Token, spelled, tokens_of
from claims.document.tex.clauses import SHARP
from claims.document.tex.document import FORMULA, Formula, Sentence
from claims.document.tex.symbols import canonical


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
    tentative: bool = False  # the words only suggest it, and the shape of the formula may overrule them
    hedge: str = ""  # why a claim may not be meant as it stands
    negated: bool = False  # what is assumed is that it fails


_CUES = re.compile(
    r"""\b(?:
      (?P<neutral>by\ (?:the\ |our\ )?(?:definition|assumption|choice|hypothesis)|with\ (?:high\ |a\ )?prob\w*
        |(?:the|a|an|this|any|active|support|index)\ set|let\ (?:us|me)|let's|if\ and\ only\ if|or\ equivalently
        |(?:be\ the|in\ (?:this|that|which|either|any|both))\ cases?
        |tak(?:e|ing)\ (?:out|(?:the\ |an?\ )?(?:\$\ )?(?:norm|expect|sup|inf|max|min|square|union|log
        |inner|abs|sum|diff|deriv|grad)\w*)|put(?:ting)?\ (?:\w+\ ){1,3}together)
    | (?P<restated>(?:can|may)\ (?:re)?write|writ\w+\ (?:this|it)\ as|written\ as)
    | (?P<assuming>(?:assum(?:e|es|ed|ing)|suppos(?:e|ing))(?:\ that)?(?:\ we\ have)?|wlog|impose)
    | (?P<naming>defin(?:e|es|ed|ing)|denot\w+|consider|introduce)
    | (?P<choosing>let(?:ting)?|writ(?:e|ing)|set(?:ting)?|put|choos(?:e|ing)|chosen?|choice|tak(?:e|ing)|pick(?:ing)?
        |fix|plugging\ in|(?:the|an|good)\ event)
    | (?P<supposing>(?:if|when(?:ever)?|provided|once|as\ long\ as)(?:\ that)?(?:\ we\ (?:also\ )?(?:have|know))?
        |subject\ to|s\.t|in\ (?:the\ )?case|case\ (?:\d|[ivx]+)(?=[:.)]))
    | (?P<passing>such\ that|for\ which)
    | (?P<near>where|with|for|given|under|on|at|satisfying)
    | (?P<unclear>so\ that|conditions?|assumptions?|requires?|requirement|property|constraints?|means|says|called)
    | (?P<alternative>iff|unless|either|or|cases?)
    | (?P<claim>then|(?:we|they|one)\ (?:\w+\ )?(?:have|has|gets?|obtains?|finds?|see|conclude|deduce|arrive|learn|know
        |bound|apply)|gives?|giving|yields?|yielding|impl(?:y|ies|ying)|follows|hence|thus|therefore|so|consequently|shows
        |shown|provides|leads|becomes|tells|observe|note\ that|notice|it\ holds|rearrang\w+|left\ with|end\ up\ with
        |(?:to|and)\ (?:get|obtain|conclude|deduce|arrive|find(?=\ *(?:that\ *)?$))
        |can\ (?:also\ )?get|clearly|trivially)
    )\b""",
    re.VERBOSE,
)
_GOAL = re.compile(
    r"\b(want|wish|hope|aim|goal|needs?|suffices|(sufficient|enough) to|remains|would|might|cannot|not"
    r"|never|false|fails?|wrong|whether|contradiction|tempting|incorrect|naive(ly)?|ideally|heuristic\w*"
    r"|impossible|on average|roughly|approximately|up to)\b|n't\b"
)
_NO_GOAL = re.compile(
    r"\([^()]*\)|(not|n't) (need the|negative|positive|hard|difficult|depend)|remains to (note|observe)"
    r"|need (?=(the following|(the )?[\w'’-]+ (inequality|lemma)))"
    r"|\b(if|when|unless) \$ (fails|does( not|n't) hold|is false)"
)
_TO_SHOW = re.compile(r"\b(want|wish|like|aim|goal is|needs?|remains) to (show|prove|establish)( that)?\W*$")
_IN_WORDS = re.compile(r"\b(if|when)\b(?! and only| (we|you|one) (?!have|assume|know|are|had)\w)[^$]*$")
_NOT_ASSUMED = re.compile(
    r"(\b(not|never|no longer|without|instead of|rather than)|n't) (need to |have to |necessarily )?"
    r"(assum|suppos|requir)\w*( here| now| yet)?( that)? (\$ (and|or) )*$"
    rf"|(^\W*|\$[\s,]*\(?|, ){SHARP}[^$,;:]*\b(if|iff|when(ever)?|for|at) (\$,? (and|or) )*$"
)
_RESTATING = re.compile(r"\W*(that is|in other words|this means|equivalently|explicitly)( that)?\W*")
_FAILS = re.compile(r"\s*(fails|does( not|n't) hold|is (false|violated|not (true|satisfied)))\b")
_DONE = r"nothing to (prove|show)|we( are|'re) done"
_DISMISSED = re.compile(rf"{_DONE}|\b(is (trivial|obvious|clear|immediate)|trivially)\b")
_OTHERWISE = re.compile(r"\b(otherwise|if not|else)\b", re.IGNORECASE)
_CHANCE = re.compile(
    r"(?:\b(?:with|of) (?:(?:high|large|overwhelming) |a )?prob(?:ability|\.)?"
    r"|\bw\.\s?(?:h\.\s?)?p\b\.?)\s*"
    r"(?:(?:of )?at least|(?:greater|larger|more|no less|no smaller) than|exceeding|over)?\s*"
    r"(?:(?P<formula>\$)|(?P<plain>1 ?- ?[0-9a-zδ/]{1,5})(?=[,.:]?\s))?",
    re.IGNORECASE,
)


def _has_ended(word: str, kind: str, between: str, inline: bool) -> bool:
    """Whether the clause that the word opens is over, as in "if A, B" and "let $t = 1$: B"."""
    between = re.sub(r"^,? for (all|any|every|each|some)\b[^,]*,", "", between)
    if inline and re.search(r"\$\n?,\s*$", between):
        return False  # a list
    if (kind == "supposing" or word.startswith(("assuming", "supposing"))) and re.search(
        r"\$\n?\)?(,? (the|any|every|there)|, (all|an?|its?|this)) (?!.*\bif\b)", between
    ):
        return True  # the main clause has begun
    if word == "choice" and between.strip() == ",":
        return True
    if kind in ("supposing", "passing") or re.search(r"ing\b|event|choice", word):
        return bool(re.search(r"\S.*,\s*(for [^,]*,\s*)?$|\$[^$]*(?<!following):[\s$,]*$", between, re.DOTALL))
    return kind == "choosing" and not inline and bool(re.search(r"\$\)?:[\s$,]*$", between))


def _cue(before: str, inline: bool, ends_sentence: bool = False) -> Cue | None:
    for match in reversed(list(_CUES.finditer(before))):
        between, kind = before[match.end() :], match.lastgroup or ""
        words = len(between.split())
        if kind == "near" and not inline and match[0] in ("for", "on", "at"):
            continue
        if kind == "neutral" or (kind == "near" and (words > 3 * inline or "," in between.replace("$,", ""))):
            continue
        if kind in ("claim", "restated"):
            if inline and between.strip() not in ("", "that", ","):
                return Cue(Role.UNCLEAR)
            in_words = _IN_WORDS.search(before[: match.start()])
            return Cue(Role.CLAIM, hedge="it may rest on a hypothesis that is given in words" if in_words else "")
        is_main_clause = ends_sentence and kind == "supposing" and not before[: match.start()].strip() and words > 3
        if is_main_clause or _has_ended(match[0], kind, between, inline):
            hedge = "" if FORMULA in between or kind == "choosing" else "it may rest on what is supposed in words"
            return Cue(Role.UNCLEAR) if inline else Cue(Role.CLAIM, hedge=hedge)
        lasting = kind in ("assuming", "naming", "choosing")
        earlier = None if lasting else _cue(before[: match.start()], inline)
        is_consequence = match[0] == "so that" and FORMULA in before[: match.start()] and not inline
        continues = earlier is not None and earlier.role is Role.HYPOTHESIS and not is_consequence
        if kind in ("unclear", "alternative") or words > 25:
            return earlier if earlier and continues else Cue(Role.UNCLEAR, tentative=kind != "alternative")
        is_plain = kind in ("assuming", "supposing") or (match[0].startswith("de") and FORMULA not in between)
        tentative = not is_plain and not (earlier and continues and not earlier.tentative)
        return Cue(Role.HYPOTHESIS, lasting or bool(earlier and earlier.lasting), tentative)
    return None


def cue(formula: Formula) -> Cue:
    if any(scope.kind in ("definition", "assumption") for scope in formula.scopes):
        return Cue(Role.HYPOTHESIS, lasting=True)
    if not formula.sentence.is_english:
        return Cue(Role.UNCLEAR, tentative=True, hedge="the text is not in English, so its hypotheses are not seen")
    before = formula.before.lower()[-600:]
    if _NOT_ASSUMED.search(before):
        return Cue(Role.GOAL)
    if re.search(r"\bunless (\$,? (and|or) )*$", before):
        return Cue(Role.HYPOTHESIS, negated=True)
    if formula.inline and formula.after.strip() == "." and re.fullmatch(r"\s*for (all|any|each|every) \$, ", before):
        return Cue(Role.UNCLEAR)
    found = _cue(before, formula.inline, ends_sentence=formula.after.strip() == "." and not formula.inline)
    if (found is None or not found.lasting) and (opening := _list_opening(formula.sentence)):
        inherited = _cue(opening.text.lower()[-600:], inline=False)
        found = inherited if inherited and (found is None or inherited.role is Role.HYPOTHESIS) else found
    if re.search(r"\bif\b(?!.*\b(then|only)\b)", before, re.DOTALL) and re.match(r"[\s,]*then\b", formula.after):
        found = found if found and found.role is Role.HYPOTHESIS else Cue(Role.HYPOTHESIS)
    found = found or Cue(Role.UNCLEAR if formula.inline else Role.CLAIM)
    if found.role is Role.HYPOTHESIS:
        return replace(found, negated=bool(_FAILS.match(formula.after)))
    previous = formula.sentence.previous
    if previous and _RESTATING.fullmatch(before) and re.search(r"\b(suppose|assume|let)\b", previous.text.lower()):
        return Cue(Role.UNCLEAR)
    if _TO_SHOW.search(before):
        return Cue(Role.CLAIM, hedge="it is what the text sets out to show")
    denied = re.match(
        r"\s*,?\s*(is (false|wrong|not)|does not|cannot|fails|need not|(which is )?a contra|which contra)",
        formula.after,
    )
    denied = denied or re.match(r"[^.]{0,40}, (which is )?(not possible|impossible|absurd|a contra)", formula.after)
    clause = re.split(r";|\b(?:so|thus|hence|therefore|but)\b|\b(?:since|because)\b[^,]*,", before)[-1]
    return Cue(Role.GOAL) if denied or _GOAL.search(_NO_GOAL.sub("", clause)) else found


def _list_opening(sentence: Sentence) -> Sentence | None:
    """For an item, the sentence that opens its list."""
    opening: Sentence | None = sentence
    while opening and opening.is_item:
        opening = opening.previous
    if opening is None or opening is sentence:
        return None
    is_complete = re.search(r"\.\W*$", opening.text) and not re.search("following|below|ssum|uppos", opening.text)
    return None if is_complete else opening


def otherwise(sentence: Sentence) -> int | None:
    """The offset at which it turns to the other case. It is -1 if the sentence before has settled the first."""
    found = _OTHERWISE.search(sentence.text)
    if found is None:
        is_settled = sentence.previous and re.search(
            rf"\bif \$,? (then )?(there is )?({_DONE})\W*$", sentence.previous.text.lower()
        )
        return -1 if is_settled else None
    before, after = sentence.text[: found.start()], sentence.text[found.end() :]
    is_in_passing = re.search(r"\b(unless|or|stated|noted|specified|and \S+|since|because|as|for) $|\([^)]*$", before)
    is_dismissed = FORMULA not in after and _DISMISSED.search(after)
    return None if is_in_passing or is_dismissed or sentence.is_note else found.start()


def dismisses(formula: Formula) -> bool:
    """Whether it is a case that the rest of its sentence calls trivial."""
    is_called = re.match(r",? (then )?(the \w+|this|it) ", formula.after) and _DISMISSED.search(formula.after)
    return bool(is_called and formula.before.lower().endswith(("if ", "when ")) and FORMULA not in formula.after)


def generalises(sentence: Sentence) -> bool:
    """Whether it may turn from a special case to the general one."""
    designs = r"(general|correlated|arbitrary|any|non-?orthogonal) designs?"
    return bool(re.search(rf"\b(in general|more generally|the general case|{designs})\b", sentence.text.lower()))


def builds_on_last(sentence: Sentence) -> bool:
    return bool(re.search(r"\b(in addition|additionally|moreover|further(more)?|also|same)\b", sentence.text.lower()))


def is_alternative(formula: Formula) -> bool:
    """Whether it is one of the formulas in "A, B or C"."""
    is_last = re.search(r"\$\n?,? or( that)? $", formula.before)
    return bool(is_last or re.match(r"(, \$)*\n?,? or( that)? \$", formula.after))


def rejoins(sentence: Sentence) -> bool:
    return bool(re.search(r"\b(either (case|way)|(both|all) cases|any case)\b", sentence.text.lower()))


def releases(sentence: Sentence) -> bool:
    """Whether it ends what the running text has last assumed."""
    dropped = r"(drop|relax|remov|lift)\w* (this|that|the|these) (\w+ )?assumption|without (this|that) assumption"
    return bool(re.search(rf"\b({dropped}|is absurd|is a contradiction)", sentence.text.lower()))


def is_throughout(formula: Formula) -> bool:
    pattern = r"\b(throughout(?! (this|the) (proof|section|subsection))|from now on|henceforth)"
    return bool(re.search(pattern, formula.before.lower()))


def is_off_event(formula: Formula) -> bool:
    """Whether it is said of the complement of an event."""
    earlier = (each for each in formula.sentence.formulas if each.offset < formula.offset)
    named = (spelled(each.tokens).strip() for each in earlier if each.before.lower().endswith("on "))
    in_words = re.search(r"\bon the complement|outside (of )?(this|that|the) event", formula.before.lower())
    return bool(in_words) or any(re.search(r"\^\{?(c|\\complement)\}?$", event) for event in named)


def is_redefined(formula: Formula) -> bool:
    """Whether words give this symbol another meaning than the usual one."""
    following = (each.tokens for each in formula.later)
    is_active = re.match(r" (be|denote) the support of \$", formula.after) and "hat" in spelled(next(following, ()))
    return bool(is_active or re.match(r" (now (be|denote)|be (any|an arbitrary) (sub)?set)", formula.after))


def is_assumed(formula: Formula) -> bool:
    return bool(re.search(r"\b(assum|suppos|wlog|without loss)", formula.before.lower()))


def is_case(formula: Formula) -> bool:
    return bool(re.search(r"\b(if|when|case|suppose)\b(?!.*\bthen\b)", formula.before.lower(), re.DOTALL))


def is_afterthought(formula: Formula) -> bool:
    """Whether it only qualifies the formula before it, as in "$A$ for all $j \\in S$"."""
    return bool(re.search(r"\$[\s,]*(holds )?(for|if|when(ever)?)( all| any| each| every)? ?$", formula.before))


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
    some = r"for (all|any|each|every) [a-z]+ (in the|with|whose|that|supported)"
    return bool(re.match(rf"[\s,]*(holds )?({limit}|{in_words}|{some})\b", formula.after))


def is_limit(formula: Formula) -> bool:
    """Whether its sentence lets something tend to a limit."""
    others = (each for each in formula.sentence.formulas if re.search(r"\b(as|when|letting) $", each.before.lower()))
    tends = any(canonical(token.text) in (r"\to", r"\downarrow") for each in others for token in each.tokens)
    return tends or "in the limit" in formula.sentence.text.lower()


def is_about_last_line(formula: Formula) -> bool:
    return bool(re.search(r"\b(last|final) (line|step|inequality|bound)\b[^,]*prob", formula.after))


def is_universal(formula: Formula) -> bool:
    return bool(re.search(r"\b(all|any|every|each|arbitrary)\b[^$.]{0,30}$", formula.before.lower()))


def is_for_every_penalty(formula: Formula) -> bool:
    """Whether a theorem opens with "For every lam > 0", and says nothing more than the formula."""
    sentence = formula.sentence
    is_bare = re.fullmatch(r"\s*For (all|any|every) \$[\s,]*(we have)?[\s:]*\$[\s.]*", sentence.text)
    given = spelled(sentence.formulas[0].tokens).replace(" ", "")
    return bool(is_bare and sentence.previous is None and re.fullmatch(r"\\lambda(_n)?(>|\\geq?)0", given))


def introduces(formula: Formula) -> bool:
    """Whether the words before it say what kind of thing it is."""
    return bool(
        re.search(r"\b(for some|constants?|scalars?|numbers?|vectors?|any|all|every)\s*$", formula.before[-20:])
    )


def is_existential(text: str, kinds: set[Sort]) -> bool:
    """Whether the sentence may claim only that free names of these kinds have a value for which it holds."""
    some = re.search(r"\b(for (some|at least one|an? (suitable|appropriate))|exists?|there (is|are))\b", text.lower())
    return bool((some and kinds) or (NUMBER in kinds and re.search(r"\b(constants?|enough|sufficiently)\b", text)))


def is_explained_later(formula: Formula) -> bool:
    """Whether this defines a symbol of a formula earlier in its sentence."""
    return bool(re.search(r"\$.*\b(where|with|here)\b[^$]{0,40}(\$\n?,? and )?$", formula.before[-200:], re.DOTALL))
