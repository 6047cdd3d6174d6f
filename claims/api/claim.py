"""Claims and chains, which can be decided, or tested with Hypothesis."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

from claims.audit.budget import Budget
from claims.audit.written.chain import WrittenChain
from claims.audit.written.claim import Entry, WrittenClaim
from claims.core.errors import BadInput

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from claims.api.answers import Answer
    from claims.properties.predicate import Example


class Claim(WrittenClaim):
    """A statement as printed and, where it differs, as corrected (with the id `<id>/corrected`).

    `expect` is only compared with the computed verdict. With `exists=True` the claim is that some instance meets the
    hypotheses and the formula. `uses` names earlier claims that its proof may rest on, and `hints` are steps for it,
    which are proved before they are used. The methods are about the printed form; see `corrected` for the other.
    """

    is_collected = True

    @classmethod
    def of(cls, *entries: Entry) -> Self:
        """A view of entries that are written elsewhere. It is no further claim of the caller's file."""
        claim = cls.__new__(cls)
        claim.id, claim.entries = entries[0].id, entries
        return claim

    @property
    def corrected(self) -> Claim:
        """The corrected form, or the printed one if that needs no correction."""
        return Claim.of(self.entries[-1])

    def check(self, *, seed: int = Budget.seed, examples: int | None = None) -> Answer:
        """Prove or refute it. With `examples`, it also runs on that many instances from Hypothesis."""
        from claims.api.answers import Answer

        return Answer(self.entries, seed, examples)

    def instances(self) -> SearchStrategy[Example]:
        """Instances that meet the hypotheses, often on their boundary. Each has the keys of an instance file."""
        from claims.properties.strategy import instances

        return instances(self.entries[0].statement)

    def holds(self, instance: Any) -> bool | None:
        """Whether the formula is true there for every minimiser, or with `exists=True` for some minimiser.

        None means that the instance is outside the hypotheses, or that the arithmetic cannot decide. `instance` is
        one from `instances()`, a `strategies.Problem`, or a mapping with the keys of an instance file.
        One instance cannot show a rate: it gives False where no constant serves, and None elsewhere.
        """
        from claims.audit.checks.rate_evidence import is_rate, on_one_instance
        from claims.properties.predicate import judged

        entry = self.entries[0]
        if is_rate(entry.statement):
            return False if judged(on_one_instance(entry.statement), instance)[1] is False else None
        _, answer = judged(entry.statement, instance)
        return answer if answer is None else answer != entry.existence

    def observe(self, instance: Any) -> None:
        """In a Hypothesis test: `target()` the margin, and record the instance's regime with `event()`."""
        from claims.properties.strategy import observe

        observe(self.entries[0].statement, instance, label=f"margin of {self.id}")

    def __repr__(self) -> str:
        return f"<Claim {self.id}: {self.entries[0].statement.formula}>"


class Chain(WrittenChain):
    """A proof as a first term and steps such as "<= ...", each of which is a claim with the id `<id>/link-<k>`.

    `corrected` replaces steps by their number, counted from 1, and the links that this touches get a corrected form
    too. `expect`, `expect_corrected` and `hints` are for every link, or dictionaries by link number. The chain takes
    its hypotheses and setting from the theorem that it `proves`, and its two ends must give that theorem. A chain
    that is only a part of a proof names its theorem in `towards`.
    """

    def link(self, number: int) -> Claim:
        """One link as a claim, counted from 1."""
        if not (entries := [entry for entry in self.entries if entry.link == number]):
            raise BadInput(f"{self.id} has no link {number!r}; they are numbered 1 to {self.entries[-1].link}")
        return Claim.of(*entries)
