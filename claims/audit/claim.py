"""What a person writes: claims and proof chains. Each unfolds into the entries that get verdicts."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from types import FrameType
from typing import TypedDict, Unpack

from claims.kernel.errors import BadInput
from claims.kernel.terms import COMPARISONS
from claims.syntax.spelling import respell
from claims.syntax.statement import Statement, require_bound_constant

VERDICTS = ("proved", "refuted", "unrefuted", "vacuous")
REGISTER = "__claims__"


class Details(TypedDict, total=False):
    """The keywords that claims and chains share."""

    assume: str | Sequence[str]  # the source's hypotheses
    added: str | Sequence[str]  # hypotheses that the source needs and does not state
    scalars: str | Sequence[str]
    vectors: str | Sequence[str]
    loss_scale: str
    penalty_scale: str
    title: str
    where: str  # the place in the source
    note: str
    ours: bool  # supplied by the auditor, not by the source


@dataclass(frozen=True)
class Entry:
    id: str
    statement: Statement
    expect: str | None = None  # None accepts proved and unrefuted
    title: str = ""
    where: str = ""
    note: str = ""
    ours: bool = False
    added: tuple[str, ...] = ()
    existence: bool = False  # `statement` is the negation of what is claimed
    corrects: str | None = None  # the id of the printed form
    variant_of: str | None = None  # the id of the main reading
    chain: str | None = None
    link: int | None = None
    proves: str | None = None  # for a link, the id of its chain's theorem
    uses: tuple[Entry, ...] = ()


class Claim:
    """A statement as printed and, where it differs, as corrected (with the id `<id>/corrected`).

    `expect` is only compared with the computed verdict. With `exists=True` the claim is that some instance meets the
    hypotheses and the formula. `uses` names earlier claims that its proof may rest on.
    """

    def __init__(
        self,
        id: str,
        printed: str,
        *,
        corrected: str | None = None,
        expect: str | None = None,
        expect_corrected: str | None = None,
        exists: bool = False,
        variant_of: Claim | None = None,
        uses: Iterable[Claim] = (),
        **details: Unpack[Details],
    ) -> None:
        entry = _entry(id, printed, "refuted" if exists and expect in (None, "established") else expect, details)
        if exists:
            entry = replace(entry, existence=True, statement=replace(entry.statement, formula=f"not ({printed})"))
        entry = replace(
            entry,
            uses=tuple(
                _claim(id, "uses", claim).entries[-1] for claim in ([uses] if isinstance(uses, Claim) else uses)
            ),
            variant_of=None if variant_of is None else _claim(id, "variant_of", variant_of).id,
        )
        self.id: str = id
        self.entries: tuple[Entry, ...] = (entry, *_correction(entry, corrected, expect_corrected, details))
        _register(self)


class Chain:
    """A proof as a first term and steps such as "<= ...", each of which is a claim with the id `<id>/link-<k>`.

    `corrected` replaces steps by their number, counted from 1, and `expect` gives verdicts by link number. The links
    that a correction touches get a corrected form too. `proves` is the theorem, which has a verdict of its own; the
    chain takes its hypotheses and setting from it unless told otherwise.
    """

    def __init__(
        self,
        id: str,
        first: str,
        *steps: str,
        proves: Claim | None = None,
        corrected: Mapping[int, str] | None = None,
        expect: Mapping[int, str] | str | None = None,
        **details: Unpack[Details],
    ) -> None:
        numbers = range(1, len(steps) + 1)
        corrected = corrected or {}
        expected = expect if isinstance(expect, Mapping) else dict.fromkeys(numbers, expect)
        if not steps or not {*corrected, *expected} <= set(numbers):
            raise BadInput(f"{id}: a chain needs at least one step, and its links are numbered 1 to {len(steps)}")
        if proves is not None:
            details = _inherited(_claim(id, "proves", proves).entries[0]) | details
        printed = _links(id, first, steps)
        mended = _links(id, first, [corrected.get(k, step) for k, step in enumerate(steps, 1)])
        entries: list[Entry] = []
        for k, before, after in zip(numbers, printed, mended, strict=True):
            link = _entry(f"{id}/link-{k}", before, expected.get(k), details)
            link = replace(link, chain=id, link=k, proves=proves.id if proves else None)
            entries += [link, *_correction(link, after if after != before else None, None, details)]
        self.id, self.entries = id, tuple(entries)
        _register(self)


def _strings(value: str | Sequence[str]) -> tuple[str, ...]:
    values = tuple(value) if isinstance(value, list | tuple) else (value,)
    for item in values:
        if not isinstance(item, str):
            raise BadInput(f"formulas and names are written as strings, but {item!r} is not one")
    return tuple(map(str, values))


def _entry(id: str, formula: str, expect: str | None, details: Details) -> Entry:
    if not isinstance(id, str) or not re.fullmatch(r"\w[\w./-]*", id):
        raise BadInput(f"the id {id!r} may hold only letters, digits and . / _ -; put other text in title=")
    try:
        if unknown := details.keys() - Details.__annotations__.keys():
            raise BadInput(f"there is no keyword {min(unknown)!r}")
        if expect is not None and expect not in VERDICTS:
            raise BadInput(f"expect must be one of {', '.join(VERDICTS)}, not {expect!r}")
        added = _strings(details.get("added", ()))
        statement = Statement(
            _strings([formula])[0],
            _strings(details.get("assume", ())) + added,
            _strings(details.get("scalars", ())),
            _strings(details.get("vectors", ())),
            str(details.get("loss_scale", Statement.loss_scale)),
            str(details.get("penalty_scale", Statement.penalty_scale)),
        )
        require_bound_constant(statement)
    except BadInput as problem:
        raise BadInput(f"{id}: {problem}") from None
    title, where, note = (str(details.get(key, "")) for key in ("title", "where", "note"))
    return Entry(id, statement, expect, title, where, note, bool(details.get("ours")), added)


def _correction(printed: Entry, formula: str | None, expect: str | None, details: Details) -> list[Entry]:
    if formula is None:
        return []
    fixed = _entry(f"{printed.id}/corrected", formula, expect, details)
    return [replace(printed, id=fixed.id, statement=fixed.statement, expect=expect, corrects=printed.id, note="")]


def _claim(id: str, keyword: str, value: object) -> Claim:
    if not isinstance(value, Claim):
        raise BadInput(f"{id}: {keyword}= takes the Claim itself, not {value!r}")
    return value


def _inherited(theorem: Entry) -> Details:
    statement = theorem.statement
    return Details(
        assume=[source for source in statement.assume if source not in theorem.added],
        added=theorem.added,
        scalars=statement.scalars,
        vectors=statement.vectors,
        loss_scale=statement.loss_scale,
        penalty_scale=statement.penalty_scale,
    )


def _links(id: str, first: str, steps: Sequence[str]) -> list[str]:
    links, directions = [], set[str]()
    for step in _strings(steps):
        source = respell(f"={step.strip()}" if re.match(r"\s*=(?!\s*=)", step) else step)
        relation = next((op for op in COMPARISONS if source.text.startswith(op)), None)
        if relation is None or not source.text[len(relation) :].strip():
            raise BadInput(f"{id}: the step {step!r} must be a comparison and a term, such as '<= lam'")
        term = source.typed[source.origins[len(relation)] :].strip()
        links.append(f"{first} {relation} {term}")
        first, directions = term, directions | {relation[0]}
    if {"<", ">"} <= directions:
        raise BadInput(f"{id}: the steps go both up and down, so the chain shows nothing about its two ends")
    return links


def _register(claim: Claim | Chain) -> None:
    """List the claim in the module being run, so that one without a name of its own is audited all the same."""
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    if frame is not None:
        frame.f_globals.setdefault(REGISTER, []).append(claim)
