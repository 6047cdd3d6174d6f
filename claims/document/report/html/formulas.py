"""The author's formulas, typeset row by row, with each link's sign set apart as its mark."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from markupsafe import Markup

from claims.document.source.standard import TEXT_BOXES
from claims.document.source.tokens import COMMAND, DIRECTIVE, PARAGRAPH, Stream, Token, nesting, spelled
from claims.report.html.mathml import as_source, mathml

# These print nothing in a formula, and neither does the argument of one of the second kind.
_SILENT = re.compile(r"\\(qedhere|nonumber|notag|displaybreak|(allow|no)break|xspace|relax|protect|mathop|pause)")
_SILENT_WITH_ARGUMENT = re.compile(r"\\(label|index|vspace|(text)?color|href)")
_SYNONYMS = {
    PARAGRAPH: " ",
    r"\bm": r"\boldsymbol",
    r"\mathbbm": r"\mathbb",
    r"\mathds": r"\mathbb",
    r"\coloneqq": ":=",
    r"\arg": r"\operatorname{arg}",
    r"\nicefrac": r"\tfrac",
    r"\hdots": r"\dots",
    r"\begin{aligned}": r"\begin{align*}",
    r"\end{aligned}": r"\end{align*}",
}
_ROWS_OF = re.compile(r"\\(begin|end)\{(split|aligned|gathered|multlined)\}")

Mark = Callable[[Markup], Markup]  # from a typeset sign to its link's mark


@dataclass(frozen=True)
class Sign:
    end: int
    mark: Mark


Signs = Mapping[Token, Sequence[Sign]]  # by their first tokens


@dataclass
class Row:
    tokens: list[Token] = field(default_factory=list)
    prose: list[Token] = field(default_factory=list)  # an \intertext above it
    labels: list[str] = field(default_factory=list)
    tag: list[Token] | None = None
    is_numbered: bool = True


def _depth_change(token: Token) -> int:
    opens = token.text == r"\left" or token.text.startswith(r"\begin{")
    closes = token.text == r"\right" or token.text.startswith(r"\end{")
    return nesting(token) + opens - closes


def _skip_row_space(stream: Stream) -> None:
    """The `[2pt]` of a line break. After a space, a bracket belongs to the next row."""
    stream.accept("*")
    following = stream.take()
    stream.push([following] if following else [])
    if following and following.text == "[":
        stream.optional()


def _text_box(argument: list[Token]) -> Iterator[str]:
    """The library takes neither a formula nor a group inside `\\text`."""
    stream = Stream(argument)
    while stream.upcoming():
        words = ""
        while (token := stream.take()) and token.text not in ("$", r"\("):
            is_escaped = len(token.text) == 2 and token.text[0] == "\\" and token.text[1] in "%&#_$ ,;"
            is_font = token.text in (*TEXT_BOXES, "{", "}", r"\rm", r"\it", r"\bf", r"\ref", r"\eqref")
            words += token.text[1:].strip(",;") if is_escaped else "" if is_font else token.text.replace("~", " ")
        yield rf"\text{{{words}}}" if words else ""
        yield latex(stream.until("$", r"\)")[:-1])


def latex(tokens: Sequence[Token]) -> str:
    """As the library takes it."""
    stream, parts = Stream(tokens), list[str]()
    while token := stream.take():
        text = _SYNONYMS.get(token.text, token.text)
        if _SILENT_WITH_ARGUMENT.fullmatch(text):
            stream.argument()
        elif text == r"\\":
            _skip_row_space(stream)
            parts.append(text)
        elif text == r"\operatorname":  # the library takes no thin space in the name
            parts.append(text + "*" * stream.accept("*") + "{" + latex(stream.argument()).replace(r"\,", " ") + "}")
        elif text in TEXT_BOXES:
            parts += ["{", *_text_box(stream.argument()), "}"]
        elif not (_SILENT.fullmatch(text) or text.startswith(DIRECTIVE)):
            is_word = text[:1].isalpha() and parts and COMMAND.fullmatch(parts[-1])
            parts.append(" " + text if is_word else text)
    return "".join(parts)


def typeset(tokens: Sequence[Token], display: bool = False) -> Markup:
    found = mathml(latex(tokens), display)
    if found is not None:
        return found
    start, end = min(token.start for token in tokens), max(token.end for token in tokens)
    is_in_one_file = all(token.source is tokens[0].source for token in tokens)
    return as_source(tokens[0].source.excerpt(start, end).strip() if is_in_one_file else spelled(tokens))


def marked(tokens: Sequence[Token], signs: Signs, display: bool) -> Markup:
    """A sign inside a group cannot be set apart, so its mark follows the part that holds it."""
    depths = [0, *accumulate(map(_depth_change, tokens))]
    parts, inner, start = list[Markup](), list[Markup](), 0
    for at in sorted(map(tokens.index, signs)):
        for sign in signs[tokens[at]]:
            after = next((k for k in range(at + 1, len(tokens)) if tokens[k].start >= sign.end), len(tokens))
            is_apart = at >= start and depths[at] == depths[after] == 0
            if is_apart and (alone := mathml(latex(tokens[at:after]))):
                parts += [typeset(tokens[start:at], display), *inner, sign.mark(alone)]
                inner, start = [], after
            else:
                inner.append(sign.mark(Markup()))
    return Markup().join([*parts, typeset(tokens[start:], display), *inner])


def rows(tokens: Sequence[Token]) -> list[Row]:
    """Of a display, and of a `split` that is the whole of it."""
    wrappers = [at for at, token in enumerate(tokens) if _ROWS_OF.fullmatch(token.text)]
    is_wrapped = len(wrappers) == 2 and sum(map(_depth_change, tokens[: wrappers[0]])) == 0
    stream = Stream(token for at, token in enumerate(tokens) if not (is_wrapped and at in wrappers))
    found, depth = [Row()], 0
    while token := stream.take():
        row, depth = found[-1], depth + _depth_change(token)
        if token.text == r"\\" and depth == 0:
            _skip_row_space(stream)
            found.append(Row())
        elif token.text in (r"\intertext", r"\shortintertext", r"\noalign"):
            row.prose += stream.argument()
        elif token.text == r"\label":
            row.labels.append(spelled(stream.argument()))
        elif token.text == r"\tag":
            stream.accept("*")
            row.tag = stream.argument()
        elif token.text in (r"\nonumber", r"\notag"):
            row.is_numbered = False
        else:
            row.tokens.append(token)
    return [row for row in found if row.prose or row.labels or latex(row.tokens).strip()]


def columns(tokens: Sequence[Token]) -> list[list[Token]]:
    """What stands before the row's first &, and what after; or the whole row, if it has none."""
    found: list[list[Token]] = [[]]
    for token, depth in zip(tokens, accumulate(map(_depth_change, tokens)), strict=True):
        if token.text != "&" or depth:
            found[-1].append(token)
        elif len(found) == 1:
            found.append([])
        else:
            found[-1].append(token.saying(r"\;"))
    return found
