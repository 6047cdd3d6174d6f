"""The kinds of edit, and how seldom a slip calls for each."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from claims.core.model import WORDS

RARE = 2  # the points of an edit that few slips call for
COEFFICIENTS = ("theta_star", "theta_hat", "Delta")
_THROUGHOUT = ", throughout"


class Change(Enum):
    """A kind of edit: what it changes, and the words in which a finding stores it."""

    CONSTANT_FACTOR = "constant", "constant: a factor {new}"
    NO_CONSTANT_FACTOR = "constant", "constant: no factor {old}"
    CONSTANT = "constant", "constant: {new} for {old}"
    FACTOR = "symbol", "symbol: a factor {new}"
    NO_FACTOR = "symbol", "symbol: no factor {old}"
    SYMBOL = "symbol", "symbol: {new} for {old}"
    EXPONENT = "exponent", "exponent: {new} for {old}"
    NORM = "norm", "norm: {new} for {old}"
    SIGN = "sign", "sign: {new} for {old}"
    DIVIDE = "operation", "divide by {old} instead of multiplying"
    MULTIPLY = "operation", "multiply by {old} instead of dividing"
    ALLOW_EQUALITY = "strictness", "allow equality: {new} for {old}"
    RELATION = "relation", "relation: {new} for {old}"
    CARRIED = "neighbours", "and the same in the lines that repeat it"  # it changes nothing in the link itself

    def __init__(self, subject: str, wording: str) -> None:
        self.subject, self.wording = subject, wording


@dataclass(frozen=True)
class Edit:
    change: Change
    new: str = ""  # formula text, or a relation sign
    old: str = ""
    throughout: bool = False  # it is made wherever its term stands

    def __str__(self) -> str:
        return self.change.wording.format(new=self.new, old=self.old) + _THROUGHOUT * self.throughout

    @classmethod
    def read(cls, stored: str) -> Edit | None:
        """The inverse of `str`."""
        words = stored.removesuffix(_THROUGHOUT)
        for change in Change:
            if found := re.fullmatch(change.wording.format(new="(?P<new>.+)", old="(?P<old>.+)"), words):
                return cls(change, **found.groupdict(), throughout=words != stored)
        return None

    @property
    def rarity(self) -> int:
        """From 0 for the slips that are made most often, up to RARE."""
        return next((slip.points for slip in SLIPS if slip.change is self.change and slip.fits(self)), 0)

    @property
    def restores_a_vector(self) -> bool:
        """Whether it puts the estimate, the truth or the error where a free vector stands."""
        is_free = self.old.isidentifier() and self.old not in WORDS
        return self.change is Change.SYMBOL and self.new in COEFFICIENTS and is_free and not self.throughout


@dataclass(frozen=True)
class Slip:
    name: str
    points: int
    change: Change
    fits: Callable[[Edit], bool] = lambda edit: True


def _is_usual_factor(edit: Edit) -> bool:
    return edit.new in ("lam", "1/n", "sqrt(s)") and not edit.throughout


def _is_error_for_estimate(edit: Edit) -> bool:
    return edit.new == "Delta" and edit.old in COEFFICIENTS


def _loses_coefficients(edit: Edit) -> bool:
    return edit.old in COEFFICIENTS and edit.new not in ("theta_star", "theta_hat")


SLIPS = (  # the first that fits an edit counts
    Slip("a usual factor was lost", 0, Change.FACTOR, _is_usual_factor),
    Slip("twice the penalty was lost", 1, Change.FACTOR, lambda edit: edit.new == "2 * lam"),
    Slip("another factor was lost", RARE, Change.FACTOR),
    Slip("a stray factor", RARE, Change.NO_FACTOR),
    Slip("the coefficients for their error", 1, Change.SYMBOL, _is_error_for_estimate),
    Slip("the coefficients for a free vector", RARE, Change.SYMBOL, _loses_coefficients),
    Slip("another size, or data for noise", 1, Change.SYMBOL, lambda edit: edit.new in ("n", "d", "s", "Y", "eps")),
    Slip("an equation for an inequality", RARE, Change.RELATION, lambda edit: edit.old == "=="),
    Slip("a norm on the wrong side of a fraction", RARE, Change.DIVIDE, lambda e: "norm" in e.old or "dot" in e.old),
    Slip("a wrong sign", 1, Change.SIGN),
    Slip("a lost root, or a power of d", 1, Change.EXPONENT, lambda edit: edit.new.startswith(("sqrt", "d**"))),
)
