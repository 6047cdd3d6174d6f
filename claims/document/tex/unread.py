"""Why a formula has no reading."""

from collections.abc import Sequence
from typing import Protocol


class Placed(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


def span(parts: Sequence[Placed]) -> tuple[int, int]:
    return min((part.start for part in parts), default=0), max((part.end for part in parts), default=0)


class Unread(Exception):
    """The message is the reason. `span` is the part of the source that it is about."""

    warning = False  # whether the cause is often a typo

    def __init__(self, reason: str, span: tuple[int, int] | None = None) -> None:
        super().__init__(reason)
        self.span = span


class IllTyped(Unread):
    warning = True


class FreeRow(Unread):
    """An index with no sum or maximum over it, where a row's would fit."""


class Unknown(Unread):
    """A symbol that nothing defines. The span is the symbol."""

    def __init__(self, span: tuple[int, int], key: str) -> None:
        super().__init__("this symbol has no meaning in the table", span)
        self.key = key
