"""What a person writes: a claim, which unfolds into the entries that get verdicts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NoReturn, TypedDict, Unpack

from claims.audit.written.caller import caller, register
from claims.core.errors import BadInput
from claims.syntax.statement import Statement, require_plain_meaning

VERDICTS = ("proved", "refuted", "unrefuted", "vacuous")
# An existence claim is decided as its negation, so what its author expects is turned round.
_OF_NEGATION = {
    **dict.fromkeys(("established", "proved"), "refuted"),
    **dict.fromkeys(("impossible", "refuted"), "proved"),
    **dict.fromkeys(("not established", "unrefuted"), "unrefuted"),
    "vacuous": "vacuous",
}
NAME_KEYWORDS = ("scalars", "vectors", "sets", "matrices", "functions", "groups", "let")
MODEL_KEYWORDS = ("loss_scale", "penalty_scale", "noise")
NO_TRUTH_VALUE = "a claim is neither true nor false until it is checked; use .check().verdict, or .holds(instance)"

Strings = str | Sequence[str]


class Details(TypedDict, total=False):
    """The keywords that claims and chains share."""

    assume: Strings  # the source's hypotheses
    added: Strings  # hypotheses that the source needs and does not state
    scalars: Strings
    vectors: Strings
    sets: Strings
    matrices: Strings
    functions: Strings
    groups: Strings
    let: Strings
    noise: str
    loss_scale: str
    penalty_scale: str
    title: str
    where: str  # the place in the source
    note: str
    ours: bool  # supplied by the auditor, not by the source


@dataclass(frozen=True)
class Ends:
    """What a chain shows if every link holds, and what it is said to prove."""

    formula: str  # the first term against the last
    theorems: tuple[Statement, ...]  # as printed and as corrected, under the chain's hypotheses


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
    theorem: Statement | None = None  # what its chain proves, as corrected
    before: tuple[Statement, ...] = ()  # the other links of its chain, which a repair must keep true
    after: tuple[Statement, ...] = ()
    ends: Ends | None = None  # on the last entry of a chain with proves=
    uses: tuple[Entry, ...] = ()
    file: str = ""  # where it is written
    line: int = 0


class WrittenClaim:
    """The keywords of `claims.Claim`, read into its entries."""

    is_collected: ClassVar[bool] = False  # whether the file that makes it is audited for it

    def __init__(
        self,
        id: str,
        printed: str,
        *,
        corrected: str | None = None,
        expect: str | None = None,
        expect_corrected: str | None = None,
        exists: bool = False,
        variant_of: WrittenClaim | None = None,
        uses: WrittenClaim | Iterable[WrittenClaim] = (),
        hints: Strings = (),
        **details: Unpack[Details],
    ) -> None:
        frame = caller()
        with about(id) if self.is_collected else nullcontext():
            if corrected is None and expect_corrected is not None:
                raise BadInput("expect_corrected= needs a corrected= formula")
            used = [uses] if isinstance(uses, str) or not isinstance(uses, Iterable) else uses
            entry = replace(
                printed_entry(id, printed, expect, hints, details),
                uses=tuple(require_claim("uses", claim).entries[-1] for claim in used),
                variant_of=None if variant_of is None else require_claim("variant_of", variant_of).id,
                file=frame.f_code.co_filename,
                line=frame.f_lineno,
            )
            entries = [entry] if corrected is None else [entry, corrected_entry(entry, corrected, expect_corrected)]
            self.id: str = id
            self.entries: tuple[Entry, ...] = tuple(map(_negation if exists else require_verdict, entries))
        if self.is_collected:
            register(self, frame)

    def __bool__(self) -> NoReturn:
        raise TypeError(NO_TRUTH_VALUE)


@contextmanager
def about(id: str) -> Iterator[None]:
    """Checks an id, and puts it before any complaint about its claim."""
    if not isinstance(id, str) or not re.fullmatch(r"\w[\w./-]*", id):
        raise BadInput(f"the id {id!r} may hold only letters, digits and . / _ -; put other text in title=")
    try:
        yield
    except BadInput as problem:
        raise BadInput(f"{id}: {problem}") from None


def strings(value: object) -> tuple[str, ...]:
    values = tuple(value) if isinstance(value, list | tuple) else (value,)
    for item in values:
        if not isinstance(item, str):
            raise BadInput(f"formulas and names are written as strings, but {item!r} is not one")
    return tuple(map(str, values))


def require_claim(keyword: str, value: object) -> WrittenClaim:
    if not isinstance(value, WrittenClaim):
        raise BadInput(f"{keyword}= takes the Claim itself, not {value!r}")
    return value


def printed_entry(id: str, formula: str, expect: str | None, hints: Strings, details: Details) -> Entry:
    if unknown := details.keys() - Details.__annotations__.keys():
        raise BadInput(f"there is no keyword {min(unknown)!r}")
    added = strings(details.get("added", ()))
    setting: dict[str, Any] = {key: strings(value) for key, value in details.items() if key in NAME_KEYWORDS}
    setting |= {key: str(value) for key, value in details.items() if key in MODEL_KEYWORDS}
    setting["hints"] = strings(hints)
    statement = Statement(strings([formula])[0], strings(details.get("assume", ())) + added, **setting)
    title, where, note = (str(details.get(key, "")) for key in ("title", "where", "note"))
    return Entry(id, require_plain_meaning(statement), expect, title, where, note, bool(details.get("ours")), added)


def corrected_entry(printed: Entry, formula: str, expect: str | None) -> Entry:
    statement = require_plain_meaning(replace(printed.statement, formula=strings([formula])[0]))
    return replace(
        printed, id=f"{printed.id}/corrected", statement=statement, expect=expect, corrects=printed.id, note=""
    )


def require_verdict(entry: Entry) -> Entry:
    if entry.expect not in (None, *VERDICTS):
        raise BadInput(f"expect must be one of {', '.join(VERDICTS)}, not {entry.expect!r}")
    return entry


def _negation(entry: Entry) -> Entry:
    if entry.expect not in (None, *_OF_NEGATION):
        raise BadInput(f"with exists=True, expect must be one of {', '.join(_OF_NEGATION)}, not {entry.expect!r}")
    if entry.statement.conclusion.op == "lesssim":
        raise BadInput("lesssim is about all instances at once, so it takes no exists=True")
    statement = replace(entry.statement, formula=f"not ({entry.statement.formula})")
    return replace(entry, statement=statement, existence=True, expect=_OF_NEGATION[entry.expect or "established"])
