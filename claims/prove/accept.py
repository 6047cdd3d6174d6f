"""A certificate becomes a proof when the kernel accepts it. No solver is imported here."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from claims.core.errors import BadCertificate, BadInput
from claims.core.sorts import STATEMENT
from claims.core.terms import Expr
from claims.kernel.proof.certificate import Certificate, Use
from claims.kernel.proof.checker import HYPOTHESIS, Checker, check, lemma_goal
from claims.kernel.proof.normal.polynomial import TooLarge
from claims.kernel.proof.refutation import Branch
from claims.library import LEMMAS, LIBRARY, stored_proof
from claims.prove.present.explain import Explainer, citations, fact_name
from claims.syntax.statement import Statement
from claims.syntax.stored.certificates import NamedGoal, decoded, encoded


class Step(NamedTuple):
    says: str  # a formula
    by: str


@dataclass(frozen=True, eq=False)
class Proof:
    goal: NamedGoal
    written: Certificate[str]
    checker: Checker  # which holds the same as terms
    starts: list[Branch]
    rules: tuple[str, ...] = ()  # of the prover, that found it. A stored proof has none

    @property
    def certificate(self) -> Any:
        return encoded(self.written)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        explainer, lines = Explainer(self.goal, self.checker, self.starts), self.written.lines
        return tuple(Step(line.says, explainer.reason(number)) for number, line in enumerate(lines, 1))

    def is_told_by(self, steps: Sequence[tuple[str, str]]) -> bool:
        """Whether these say the same terms as its lines, and cite the same lines and facts, in whatever words."""
        read = partial(self.goal.read, sort=STATEMENT, names=self.goal.own_names(self.written))
        return len(steps) == len(self.steps) and all(
            (says == own.says or read(says) is read(own.says)) and citations(by) == citations(own.by)
            for (says, by), own in zip(steps, self.steps, strict=True)
        )

    @property
    def facts(self) -> tuple[str, ...]:
        used = {fact_name(use.fact) for line in self.checker.certificate.lines for use in line.using}
        return tuple(sorted(used - {HYPOTHESIS}, key=str.lower))

    @property
    def hypotheses(self) -> tuple[Expr, ...]:
        """Those that it uses."""
        uses = (use for line in self.checker.certificate.lines for use in line.using if use.fact == HYPOTHESIS)
        return tuple(self.checker.goal.hypotheses[number - 1] for number in sorted({use.number for use in uses}))

    def under(self, statement: Statement) -> "Proof | None":
        """The same lines, if the kernel accepts them for a statement that has the hypotheses that they use."""

        def renumbered(use: Use[str]) -> Use[str]:
            if use.fact != HYPOTHESIS:
                return use
            return replace(use, number=statement.hypotheses.index(self.goal.hypotheses[use.number - 1]) + 1)

        if not {*self.hypotheses} <= {*statement.hypotheses}:
            return None
        lines = tuple(replace(line, using=tuple(map(renumbered, line.using))) for line in self.written.lines)
        with suppress(BadCertificate):
            return checked(NamedGoal.of(statement), replace(self.written, lines=lines))
        return None


def checked(goal: NamedGoal, certificate: Certificate[str]) -> Proof:
    try:
        return Proof(goal, certificate, *check(goal, goal.terms_of(certificate), LIBRARY))
    except BadCertificate:
        raise
    except BadInput as problem:
        raise BadCertificate(f"the proof holds a term that cannot be read: {problem}") from None
    except (TooLarge, RecursionError):
        raise BadCertificate("the proof is too large to check") from None


def lemma_proof(key: str) -> Proof:
    """The library's own proof of one of its lemmas, checked again."""
    if (certificate := stored_proof(key)) is None:
        raise BadCertificate(f"{key} has no proof")
    return checked(NamedGoal.like(lemma_goal(LEMMAS[key].fact)), certificate)


def lemmas_in(certificate: Any) -> list[str]:
    """The names of the lemmas that a stored proof uses."""
    uses = (use for line in decoded(certificate).lines for use in line.using)
    return list(dict.fromkeys(fact_name(use.fact) for use in uses if use.fact in LEMMAS))


def accept(statement: Statement, certificate: Any, contradiction: bool = False) -> Proof:
    """Raises BadCertificate unless the JSON value proves the statement, or else that its hypotheses are absurd."""
    return checked(NamedGoal.of(statement, contradiction), decoded(certificate))
