"""What lint says of a link. The JSON form, key for key, is that of `--json`."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import Literal, TypeAlias

from claims.audit.records import Evidence, Record, Sides, Step
from claims.document.source.files import printable

Status: TypeAlias = Literal["proved", "conditional", "refuted", "suspect", "unrefuted", "unread"]
STATUSES: tuple[Status, ...] = ("proved", "conditional", "refuted", "suspect", "unrefuted", "unread")


class DoubtKind(StrEnum):
    """Why a counterexample does not refute a link."""

    SOURCE = auto()  # it is not known what the source prints there, so the link is unread
    ROLE = auto()  # the link may not be asserted
    CONTEXT = auto()  # it may rest on something that was not taken into account
    GUESS = auto()  # the meaning of a symbol is guessed
    DRAFT = auto()  # there is no table


class Skipped(Record, frozen=True):
    """Something that was left out."""

    file: str
    line: int
    reason: str
    loses_text: bool  # and not only macros, or a formula whose relations are listed as unread

    @property
    def place(self) -> str:
        return f"{printable(self.file)}:{self.line}"


class Need(Record, frozen=True):
    """A hypothesis beyond the table's. It is a standard one if it has no line."""

    formula: str
    file: str | None = None
    line: int | None = None


class Change(Record, frozen=True):
    """One side of a relation, as it stands in the source and as it should."""

    line: int
    old: str
    new: str


class Mended(Record, frozen=True, kw_only=True):
    formula: str
    source: str  # the link in the author's own LaTeX
    edits: tuple[str, ...]
    changes: tuple[Change, ...]
    steps: tuple[Step, ...] | None = None
    proof: Evidence = None


class Link(Record, frozen=True, kw_only=True):
    file: str
    line: int
    inline: bool
    source: str
    status: Status
    role: str | None = None  # "hypothesis" or "definition", if the document does not assert it
    reason: str | None = None
    doubt: DoubtKind | None = None  # the kind of that reason, if it has a counterexample
    conclusion: bool = False  # it is inline, and what a theorem asserts
    warning: bool = False  # it is unread for what may be a typo
    note: str | None = None  # it is true, and looks like a slip all the same
    formula: str | None = None
    assume: tuple[str, ...] | None = None
    scalars: tuple[str, ...] = ()
    vectors: tuple[str, ...] = ()
    sets: tuple[str, ...] = ()
    let: tuple[str, ...] = ()
    noise: str | None = None
    loss_scale: str | None = None
    penalty_scale: str | None = None
    needs: tuple[Need, ...] = ()
    follows_from: int | None = None
    same_slip: bool = False  # one wrong line of a chain breaks both the link before and this one
    counterexample: Evidence = None
    sides: Sides | None = None
    values: Mapping[str, str] | None = None
    repairs: tuple[Mended, ...] = ()
    steps: tuple[Step, ...] | None = None
    proof: Evidence = None

    @property
    def place(self) -> str:
        return f"{printable(self.file)}:{self.line}"

    @property
    def is_alarm(self) -> bool:
        """With no repair, what is inline or may not be asserted is far more often a case than a slip."""
        is_asserted = self.conclusion or (not self.inline and self.doubt is not DoubtKind.ROLE)
        is_suspect = self.status == "suspect" and self.role is None and (is_asserted or bool(self.repairs))
        return self.status == "refuted" or is_suspect

    @property
    def is_warning(self) -> bool:
        return self.warning or bool(self.note)

    def __repr__(self) -> str:
        return f"<{self.place}: {self.status}: {self.source}>"
