"""A repair as the smallest edit of the author's own LaTeX. An edit counts only if it reads back as the repair."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from fractions import Fraction

from claims.audit.slips import changes
from claims.kernel.errors import BadInput
from claims.kernel.terms import COMPARISONS, NORMS, Expr, constant
from claims.lint.records import Change
from claims.syntax.latex import latex
from claims.tex.grammar import Reader
from claims.tex.links import Link
from claims.tex.macros import Expander
from claims.tex.tokens import tokens_of
from claims.tex.tree import build
from claims.tex.unread import Unread, span

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")
_SIGNS = {"<=": r"\leq", ">=": r"\geq", "==": "=", "<": "<", ">": ">", "!=": r"\neq"}


def spellings(links: Sequence[Link]) -> dict[Expr, str]:
    """How the author writes each name."""
    found = {known.value: known.latex for link in links[:1] for known in link.notation if known.value is not None}
    for link in reversed(links):
        found |= {term: link.quoted((start, end)) for term, start, end in link.trace.spans if term.op == "name"}
    return {term: source for term, source in found.items() if term.op in ("name", "re", "compat")}


def _factors(term: Expr) -> tuple[Fraction, Counter[Hashable]]:
    if (value := constant(term)) is not None:
        return value, Counter()
    if term.op == "neg":
        coefficient, powers = _factors(term.args[0])
        return -coefficient, powers
    if term.op not in ("*", "/"):
        return Fraction(1), Counter([(term.op, term.label, *map(shape, term.args))])
    (left, powers), (right, others) = map(_factors, term.args)
    (powers.update if term.op == "*" else powers.subtract)(others)
    return left * right if term.op == "*" or not right else left / right, powers


def shape(term: Expr) -> Hashable:
    """The same for terms that differ only in the order and the grouping of their factors."""
    coefficient, powers = _factors(term)
    return coefficient, frozenset(powers.items())


def _reads_as(link: Link, source: str, wanted: Expr) -> bool:
    tokens = _TOKEN.findall(source)
    if tokens.count("{") != tokens.count("}") or re.search(r"([_^])(\w|\\\w+|\{[^{}]*\})\s*\1", source):
        return False
    with suppress(Unread, BadInput):
        nodes = build(list(Expander(macros=link.formula.macros).expand(tokens_of(source))))
        flat = tuple(node for node in nodes if node.text not in ("&", r"\\", r"\quad"))
        return shape(Reader(link.notation).term(flat)) == shape(wanted)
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
    for at in range(len(tokens) - len(removed) + 1):
        if [token[0] for token in tokens[at : at + len(removed)]] == removed:
            start = tokens[at].start() if at < len(tokens) else len(source)
            end = tokens[at + len(removed) - 1].end() if removed else start
            yield from (_joined(source[:start], filler, source[end:]) for filler in (inserted, f"{{{inserted}}}"))


def _cost(old: str, new: str) -> int:
    steps = SequenceMatcher(None, _TOKEN.findall(old), _TOKEN.findall(new), autojunk=False).get_opcodes()
    return sum(max(b - a, d - c) for kind, a, b, c, d in steps if kind != "equal")


def mended_side(link: Link, side: int, old: Expr, new: Expr, names: Mapping[Expr, str]) -> Change | None:
    first, last = span(link.clause.terms[link.at + side])
    text = link.file.text
    spans = [(term, start, end) for term, start, end in link.trace.spans if first <= start and end <= last]
    written = {
        term: link.quoted((start, end)) for term, start, end in spans if term.op in (*NORMS, "name", "dot", "on")
    }
    options = []
    for part, edited in changes(old, new):
        places = {(start, end) for term, start, end in spans if term is part} or {(first, last)}
        for start, end in sorted(places):
            whole = _tidy(latex(edited, spelled={**names, **written}))
            near = _variants(
                text[start:end],
                *(
                    _tidy(latex(term, spelled={**names, **written} if term.op not in NORMS else names))
                    for term in (part, edited)
                ),
            )
            options += [
                (start, _joined(text[first:start], filler, text[end:last])) for filler in (*near, whole, f"({whole})")
            ]
    original = text[first:last]
    for start, option in sorted(
        dict.fromkeys(options), key=lambda option: (_cost(original, option[1]), len(option[1]))
    ):
        if _reads_as(link, option, new):
            at = first + next(
                (k for k, (a, b) in enumerate(zip(original, option, strict=False)) if a != b), start - first
            )
            return Change(
                link.file.line(at), link.quoted((first, last)), " ".join(re.sub(r"(?<!\\)%.*", "", option).split())
            )
    return None


def mended(
    chain: Sequence[Link], lines: Sequence[Expr], link: Link, names: Mapping[Expr, str]
) -> tuple[str, tuple[Change, ...]] | None:
    """The link's source after the repair, and every change to its chain. None if the notation cannot say it."""
    found: dict[int, Change] = {}  # by the place of the side in the chain
    for each, line in zip(chain, lines, strict=True):
        assert each.reading is not None
        for side, (old, new) in enumerate(zip(written_sides(each.reading), written_sides(line), strict=False)):
            if old is not new and each.at + side not in found:
                if (change := mended_side(each, side, old, new, names)) is None:
                    return None
                found[each.at + side] = change
    assert link.reading is not None
    sign, line = link.quoted(span([link.sign])), lines[chain.index(link)]
    relation = [Change(link.line, sign, _SIGNS[line.op])] if line.op != link.reading.op and line.op in _SIGNS else []
    left, right = (
        found[at].new if at in found else link.quoted(span(link.clause.terms[at])) for at in (link.at, link.at + 1)
    )
    edits = (*(found[at] for at in sorted(found)), *relation)
    return (f"{left} {relation[0].new if relation else sign} {right}", edits) if edits else None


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
