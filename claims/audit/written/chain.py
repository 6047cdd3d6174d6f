"""A proof as a chain of comparisons, each of which is a claim."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NoReturn, TypeVar, Unpack, cast

from claims.audit.written.caller import argument_lines, caller, register
from claims.audit.written.claim import (
    MODEL_KEYWORDS,
    NAME_KEYWORDS,
    NO_TRUTH_VALUE,
    Details,
    Ends,
    Entry,
    Strings,
    WrittenClaim,
    about,
    corrected_entry,
    printed_entry,
    require_claim,
    require_verdict,
    strings,
)
from claims.core.errors import BadInput
from claims.core.terms import COMPARISONS, conjuncts
from claims.syntax.read.spelling import respell

T = TypeVar("T")


class WrittenChain:
    """The terms and keywords of `claims.Chain`, read into the entries of its links."""

    def __init__(
        self,
        id: str,
        first: str,
        *steps: str,
        proves: WrittenClaim | None = None,
        towards: WrittenClaim | None = None,
        corrected: Mapping[int, str] | None = None,
        expect: Mapping[int, str] | str | None = None,
        expect_corrected: Mapping[int, str] | str | None = None,
        hints: Mapping[int, Strings] | Strings = (),
        **details: Unpack[Details],
    ) -> None:
        frame, count = caller(), len(steps)
        with about(id):
            theorem = _theorem(proves, towards)
            details = _inherited(theorem, details) if theorem else details
            if not isinstance(corrected, Mapping | None):
                raise BadInput('corrected= takes steps by their number, such as {2: "<= lam"}')
            printed, _ = _links(first, steps)
            changes: list[str | None] = _by_link(corrected or {}, count)
            mended, ends = _links(first, [new or old for old, new in zip(steps, changes, strict=True)])
            expected, expected_after = _by_link(expect, count), _by_link(expect_corrected, count)
            hinted = _by_link(hints, count)
        forms: list[tuple[Entry, Entry]] = []  # each link as printed and as mended, which may be the same
        for k, line in enumerate(argument_lines(frame, 2 + count)[2:]):
            with about(label := f"{id}/link-{k + 1}"):
                link = require_verdict(printed_entry(label, printed[k], expected[k], hinted[k] or (), details))
                link = replace(link, chain=id, link=k + 1, file=frame.f_code.co_filename, line=line)
                link = replace(link, proves=theorem.id) if theorem else link
                fixed = link if mended[k] == printed[k] else corrected_entry(link, mended[k], expected_after[k])
                forms.append((link, require_verdict(fixed)))
        entries = _with_neighbours(forms)
        if proves is not None:
            last = entries[-1].statement
            theorems = tuple(replace(last, formula=form.statement.formula, hints=()) for form in proves.entries)
            entries[-1] = replace(entries[-1], ends=Ends(ends, theorems))
            entries = [replace(entry, theorem=theorems[-1]) for entry in entries]
        self.id, self.entries = id, tuple(entries)
        register(self, frame)

    def __bool__(self) -> NoReturn:
        raise TypeError(NO_TRUTH_VALUE)


def _theorem(proves: WrittenClaim | None, towards: WrittenClaim | None) -> Entry | None:
    if proves is not None and towards is not None:
        raise BadInput("give proves= for a whole proof or towards= for a part of one, not both")
    if proves is not None:
        return require_claim("proves", proves).entries[0]
    return None if towards is None else require_claim("towards", towards).entries[0]


def _with_neighbours(forms: Sequence[tuple[Entry, Entry]]) -> list[Entry]:
    """The entries in order. A printed link stands among the printed links, and a corrected one among the mended."""
    printed, mended = (tuple(form.statement for form in side) for side in zip(*forms, strict=True))
    entries = []
    for k, (link, fixed) in enumerate(forms):
        entries.append(replace(link, before=printed[:k], after=printed[k + 1 :]))
        if fixed is not link:
            entries.append(replace(fixed, before=mended[:k], after=mended[k + 1 :]))
    return entries


def _by_link(given: Mapping[int, T] | T, count: int) -> list[T | None]:
    if not isinstance(given, Mapping):
        return [given] * count
    if stray := [key for key in given if key not in range(1, count + 1)]:
        raise BadInput(f"there is no link {stray[0]!r}; they are numbered 1 to {count}")
    return [given.get(k + 1) for k in range(count)]


def _inherited(theorem: Entry, own: Details) -> Details:
    """The theorem's setting, with the chain's further names and added hypotheses. Nothing in it can be replaced."""
    if theorem.existence:
        raise BadInput(f"{theorem.id} says that an instance exists, which no chain of comparisons can show")
    statement = theorem.statement
    stated = statement.assume[: len(statement.assume) - len(theorem.added)]
    merged: dict[str, Any] = {"assume": stated, **{key: getattr(statement, key) for key in MODEL_KEYWORDS}, **own}
    names: dict[str, Any] = {key: _union(getattr(statement, key), own.get(key, ())) for key in NAME_KEYWORDS}
    model: dict[str, Any] = {key: str(merged[key]) for key in MODEL_KEYWORDS}
    setting = replace(statement, **names, **model)
    if (setting.mu, setting.noise) != (statement.mu, statement.noise):
        raise BadInput(f"its objective or its noise is not that of {theorem.id}; leave them out, and it takes those")
    for hypothesis in strings(merged["assume"]):
        if not {*conjuncts(setting.read(hypothesis))} <= {*statement.hypotheses}:
            raise BadInput(
                f"{theorem.id} does not assume {hypothesis}. If its proof needs that, put it in added=, "
                "and the report will say so"
            )
    return cast(Details, merged | names | {"added": _union(theorem.added, own.get("added", ()))})


def _union(inherited: Sequence[str], own: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*inherited, *strings(own))))


def _step(step: str) -> tuple[str, str]:
    """The comparison and the term."""
    source = respell(f"={step.strip()}" if re.match(r"\s*=(?!\s*=)", step) else step)
    relation = next((op for op in COMPARISONS if source.text.startswith(op)), None)
    if relation is None or not source.text[len(relation) :].strip():
        raise BadInput(f"the step {step!r} must be a comparison and a term, such as '<= lam'")
    if relation == "!=":
        raise BadInput(f"the step {step!r} uses !=, after which a chain shows nothing about its two ends")
    return relation, _term(source.typed[source.origins[len(relation)] :].strip())


def _term(typed: str) -> str:
    outside, removed = respell(typed).text, 1
    while removed:
        outside, removed = re.subn(r"[(\[][^()\[\]]*[)\]]", " ", outside)
    if re.search(r"[<>=]|\b(and|or|not)\b", outside):
        raise BadInput(f"{typed!r} is more than a term; give each comparison a step of its own")
    return typed


def _links(first: str, steps: Sequence[str]) -> tuple[list[str], str]:
    """The formula of each link, and that which they give together."""
    if not steps:
        raise BadInput("a chain needs at least one step, such as '<= lam'")
    relations, later = zip(*map(_step, strings(steps)), strict=True)
    if {"<", ">"} <= {relation[0] for relation in relations}:
        raise BadInput("the steps go both up and down, so the chain shows nothing about its two ends")
    terms = [_term(strings([first])[0]), *later]
    overall = next(relation for relation in ("<", ">", "<=", ">=", "==") if relation in relations)
    links = [f"{terms[k]} {relation} {terms[k + 1]}" for k, relation in enumerate(relations)]
    return links, f"{terms[0]} {overall} {terms[-1]}"
