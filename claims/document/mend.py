"""A repair as the smallest edit of the author's own LaTeX. An edit counts only if it reads back as the repair."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher

from claims.audit.likeness import shape
from claims.audit.slips import changes
from claims.core.errors import BadInput
from claims.core.terms import COMPARISONS, NORMS, Expr
from claims.document.records import Change
from claims.document.source.expander import expanded_formula
from claims.document.source.tokens import Stream, Token, tokens_of
from claims.document.tex.grammar import Reader
from claims.document.tex.links import Link, on_one_line
from claims.document.tex.symbols import SIZE
from claims.document.tex.tree import build
from claims.document.tex.unread import Unread, span
from claims.syntax.kinds import common_domain
from claims.syntax.latex import latex

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")
_WHOLE = (*NORMS, "dot", "on")  # what keeps its source wherever it is put
_SIGNS = {"<=": r"\leq", ">=": r"\geq", "==": "=", "<": "<", ">": ">", "!=": r"\neq"}


def spellings(links: Sequence[Link]) -> dict[Expr, str]:
    """How the author most often writes each name."""
    found = {known.value: known.latex for link in links[:1] for known in link.notation if known.value is not None}
    spans = ((link, *place) for link in links for place in link.trace.spans)
    uses = Counter((term, link.quoted((start, end))) for link, term, start, end in spans if term.op == "name")
    found |= dict(pair for pair, _ in reversed(uses.most_common()))
    return {term: source for term, source in found.items() if term.op in ("name", "re", "compat")}


def _compiles(tokens: Sequence[Token]) -> bool:
    """Whether TeX would take them. Our reader forgives a second subscript, and braces that do not match."""
    stream, scripts = Stream(tokens), set()
    while token := stream.take():
        if token.text in ("_", "^"):
            inner = stream.argument()
            if token.text in scripts or not inner or not _compiles(inner):
                return False
            scripts.add(token.text)
            if len(inner) == 1 and stream.peek() == "{":  # as in ^\mathrm{T}
                stream.argument()
        elif SIZE.fullmatch(token.text) and (stream.peek() in ("_", "^", "{") or stream.peek().isalnum()):
            return False
        elif token.text != " ":
            scripts = set()
    return sum((token.text == "{") - (token.text == "}") for token in tokens) == 0


def _reads_as(link: Link, source: str, wanted: Expr) -> bool:
    with suppress(Unread, BadInput):
        unescaped = re.sub(r"\\([_*])", r"\1", source) if link.file.is_markdown else source
        tokens = expanded_formula(tokens_of(unescaped), link.formula.macros)
        flat = tuple(node for node in build(tokens) if node.text not in ("&", r"\\", r"\quad"))
        return _compiles(tokens) and shape(Reader(link.notation).term(flat)) == shape(wanted)
    return False


def _joined(*parts: str) -> str:
    """With a space only where a command would run into a letter."""
    whole = ""
    for part in parts:
        whole += " " * bool(re.search(r"\\[A-Za-z]+$", whole) and part[:1].isalnum()) + part
    return whole


def _tidy(typeset: str) -> str:
    """Our LaTeX as people write it."""
    typeset = re.sub(
        r"\\frac ?(\w|\{[^{}]*\})(\w)\b", lambda found: rf"\frac{{{found[1].strip('{}')}}}{{{found[2]}}}", typeset
    )
    return _joined(*_TOKEN.findall(re.sub(r"\\[lr]Vert", r"\\|", typeset)))


def _variants(source: str, old: str, new: str) -> Iterator[str]:
    """The source with what tells `new` from `old` put in at each place where it could go."""
    before, after, tokens = _TOKEN.findall(old), _TOKEN.findall(new), list(_TOKEN.finditer(source))
    differences = [
        step for step in SequenceMatcher(None, before, after, autojunk=False).get_opcodes() if step[0] != "equal"
    ]
    if not differences:
        return
    removed = before[differences[0][1] : differences[-1][2]]
    inserted = _joined(*after[differences[0][3] : differences[-1][4]])
    fillers = (inserted, f"{{{inserted}}}") if inserted else ("",)
    for at in range(len(tokens) - len(removed) + 1):
        if [token[0] for token in tokens[at : at + len(removed)]] == removed:
            is_attached = not removed and at and (at == len(tokens) or inserted.startswith(("^", "_")))
            start = tokens[at - 1].end() if is_attached else tokens[at].start()
            end = tokens[at + len(removed) - 1].end() if removed else start
            yield from (_joined(source[:start], filler, source[end:]) for filler in fillers)


def _shared(old: str, new: str) -> int:
    return next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def _cost(old: str, new: str) -> tuple[bool, int, int]:
    """The tokens that change, and then the characters. A brace counts only among those, so that none is kept idly."""
    before, after = ([token for token in _TOKEN.findall(source) if token not in "{}"] for source in (old, new))
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    tokens = sum(max(b - a, d - c) for kind, a, b, c, d in steps if kind != "equal")
    return "{{" in new and "{{" not in old, tokens, len(new) - _shared(old, new) - _shared(old[::-1], new[::-1])


def _rewritings(link: Link, first: int, last: int, old: Expr, new: Expr, names: Mapping[Expr, str]) -> Iterator[str]:
    """The source of a side with one of its subterms, the edited one or one around it, written anew."""
    text = link.file.text
    spans = [(term, start, end) for term, start, end in link.trace.spans if first <= start and end <= last]
    symbols = {known.value for known in link.trace.meanings}
    own = {
        term: link.quoted((start, end)) for term, start, end in reversed(spans) if term.op in _WHOLE or term in symbols
    }

    def typeset(term: Expr) -> str:
        return _tidy(latex(term, spelled={**names, **own}))

    for part, edited in changes(old, new):
        opened = (_tidy(latex(term, spelled=names)) if term.op in NORMS else typeset(term) for term in (part, edited))
        before, after = opened
        for start, end in sorted({(start, end) for term, start, end in spans if term is part} or {(first, last)}):
            for filler in (*_variants(text[start:end], before, after), typeset(edited), f"({typeset(edited)})"):
                yield _joined(text[first:start], filler, text[end:last])


def _mended_side(link: Link, side: int, old: Expr, new: Expr, names: Mapping[Expr, str]) -> Change | None:
    first, last = link.file.balanced(*span(link.clause.terms[link.at + side]))
    original = link.file.text[first:last]
    if not _reads_as(link, original, old):  # as with a cone after \in, which stands for a whole comparison
        return None
    options = dict.fromkeys(_rewritings(link, first, last, old, new, names))
    for option in sorted(options, key=lambda option: _cost(original, option)):
        if _reads_as(link, option, new):
            at = first + _shared(original, option)
            return Change(link.file.line(min(at, last - 1)), on_one_line(original), on_one_line(option))
    return None


def mended(
    chain: Sequence[Link], lines: Sequence[Expr], link: Link, names: Mapping[Expr, str]
) -> tuple[str, tuple[Change, ...]] | None:
    """The link's source after the repair, and every change to its chain. None if the notation cannot say it."""
    found: dict[int, Change] = {}  # by the place of the side in the chain
    for each, line in zip(chain, lines, strict=True):
        if not _is_writable(each, line):
            return None
        for side, (old, new) in changed_sides(each, line).items():
            if side not in found:
                if (change := _mended_side(each, side - each.at, old, new, names)) is None:
                    return None
                found[side] = change
    assert link.reading is not None
    sign, line = link.quoted(span([link.sign])), lines[chain.index(link)]
    relation = [Change(link.line, sign, _SIGNS[line.op])] if line.op != link.reading.op and line.op in _SIGNS else []
    left, right = (
        found[at].new if at in found else link.quoted(link.file.balanced(*span(link.clause.terms[at])))
        for at in (link.at, link.at + 1)
    )
    edits = (*(found[at] for at in sorted(found)), *relation)
    return (f"{left} {relation[0].new if relation else sign} {right}", edits) if edits else None


def _is_writable(link: Link, line: Expr) -> bool:
    """Whether its sides say all that is new. Those of vectors also settle in which coordinates they are compared."""
    assert link.reading is not None
    if line is link.reading or line.op in COMPARISONS:
        return True
    if not (sides := written_sides(line)) or link.reading.op != line.op or line.body.op != link.reading.body.op:
        return False
    return common_domain(line.body.op, *sides) is line.domain


def changed_sides(link: Link, line: Expr) -> dict[int, tuple[Expr, Expr]]:
    """The old and the new term, by the place of the side in the chain."""
    assert link.reading is not None
    pairs = zip(written_sides(link.reading), written_sides(line), strict=False)
    return {place: (old, new) for place, (old, new) in enumerate(pairs, link.at) if old is not new}


def written_sides(comparison: Expr) -> tuple[Expr, ...]:
    """A comparison of vectors is read as a loop over their coordinates."""

    def vector(term: Expr) -> Expr:
        if term.op == "at" and term.args[1] is comparison.index:
            return term.args[0]
        if term.op not in ("*", "/"):
            return term
        left, right = map(vector, term.args)
        return left * right if term.op == "*" else left / right

    if comparison.op == "all" and comparison.body.op in COMPARISONS:
        return tuple(map(vector, comparison.body.args))
    return comparison.args if comparison.op in COMPARISONS else ()


def event_of(likely: Expr) -> Expr:
    """The link itself, out of the statement that it holds with some probability."""
    event = next((node.args[0] for node in likely.walk() if node.op == "prob"), likely)
    while event.op == "or":
        event = event.args[-1]
    return event
