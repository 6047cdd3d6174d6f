"""Checks a certificate against a goal. Whatever this accepts is called proved."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

from claims.core.errors import BadCertificate
from claims.core.model import LAM, RESERVED, WORDS, noisy_names
from claims.core.terms import BINDERS, Expr, logic, sizes_in
from claims.kernel.proof.axioms import AXIOMS
from claims.kernel.proof.certificate import Certificate, Line, Use
from claims.kernel.proof.definedness import holds
from claims.kernel.proof.fact import ALWAYS, Fact
from claims.kernel.proof.goal import OVER_CHOICES, Goal
from claims.kernel.proof.normal.formulas import Formula, negation, written
from claims.kernel.proof.refutation import Branch, extended, is_absurd, leaves
from claims.kernel.proof.schemas import SCHEMAS, Implication, Schema, Terms

HYPOTHESIS = "hypothesis"


@dataclass(frozen=True, eq=False)
class Library:
    """Lemmas with their proofs. Each may use those before it, and is checked when it is first used."""

    keys: tuple[str, ...]
    lemma: Callable[[str], Fact]
    proof: Callable[[str], Certificate[Expr] | None]

    def before(self, key: str) -> Library:
        return Library(self.keys[: self.keys.index(key)], self.lemma, self.proof)

    def fact(self, key: str) -> Fact | Schema | None:
        """An axiom or a lemma."""
        return SCHEMAS.get(key) or AXIOMS.get(key) or (self.lemma(key) if key in self.keys else None)


NO_LEMMAS = Library((), AXIOMS.__getitem__, lambda key: None)


def lemma_goal(lemma: Fact) -> Goal:
    """A lemma is proved once, with its size variables as sizes like any others, and so holds for all sizes."""
    if lemma.exists or lemma.random or LAM.label in lemma.assume.names | lemma.formula.names:
        raise BadCertificate(f"uses {lemma.key}, which no proof can make a lemma")
    declared = tuple((label, term.sort) for label, term in lemma.placeholders.items())
    return Goal((lemma.assume,), lemma.formula, declared, gaussian=lemma.gaussian)


@lru_cache(maxsize=1024)
def _check_lemma(library: Library, key: str) -> None:
    if (proof := library.proof(key)) is None:
        raise BadCertificate(f"uses {key}, which has no proof")
    check(lemma_goal(library.lemma(key)), proof, library.before(key))


def _binds_under_a_choice(term: Expr) -> bool:
    """In all(prob(dot(v, eps) > 0) <= 1/2 for v in vectors(n)), v is chosen before the noise, so it cannot be eps."""
    parts = term.body.walk(OVER_CHOICES) if term.op in BINDERS else ()
    return any(node.op in OVER_CHOICES and term.label in node.names for node in parts)


def implication(goal: Goal, fact: Fact | Schema, terms: Terms) -> Implication:
    """What a schema or a fact assumes and says of these terms."""
    if isinstance(fact, Schema):
        fixed = {loop.index.sort for loop in terms.values() if _binds_under_a_choice(loop)}
        if any(term.sort in fixed and goal.normal.is_noisy(term) for term in terms.values()):
            raise BadCertificate("takes a term that moves with the noise for a vector or a set that is fixed")
        return fact.build(goal, terms)
    if fact.gaussian and not goal.gaussian:
        raise BadCertificate(f"uses {fact.key} for noise that need not be Gaussian")
    if not (fact.assume.ops | fact.formula.ops).isdisjoint(OVER_CHOICES):
        for label, term in terms.items():
            if term.names & goal.minimisers or (label not in fact.random and goal.normal.is_noisy(term)):
                raise BadCertificate(f"uses {fact.key} for a term that moves with the noise")
    return fact.at(terms)


class Checker:
    """Every line holds for each noise and each minimiser that meet the hypotheses. A witness may move with both."""

    def __init__(self, goal: Goal, certificate: Certificate[Expr], library: Library) -> None:
        self.goal, self.certificate, self.library = goal, certificate, library
        if certificate.names.keys() & {*RESERVED, *goal.sizes, *dict(goal.declared)}:
            raise BadCertificate("gives a name a second meaning")
        self.known = frozenset({*WORDS, *goal.sizes, *dict(goal.declared), *certificate.names})
        self.moving: frozenset[str] = frozenset()
        self.lines: list[Formula] = []
        seen = goal.names
        for use in certificate.witnesses:
            seen = self._choose(use, seen)

    def fact(self, key: str) -> Fact | Schema:
        if (fact := self.library.fact(key)) is None:
            raise BadCertificate(f"uses the unknown fact {key!r}")
        return fact

    def _choose(self, use: Use[Expr], seen: frozenset[str]) -> frozenset[str]:
        """A witness needs a name that nothing so far has used."""
        fact, others = self.fact(use.fact), dict(use.terms)
        chosen = others.pop(fact.exists, ALWAYS)
        seen = seen.union(*(term.names for term in others.values()))
        if chosen.op != "name" or chosen.label in seen or chosen.label not in ("j", *self.certificate.names):
            raise BadCertificate("chooses a witness whose name is in use")
        stated = () if isinstance(fact, Schema) else implication(self.goal, fact, use.terms)
        if any(noisy_names(term, self.goal.normal.noisy | self.moving) for term in (*others.values(), *stated)):
            self.moving |= {chosen.label}
        return seen | {chosen.label}

    def formula(self, statement: Expr) -> Formula:
        if not (statement.is_statement and statement.names <= self.known and sizes_in(statement) <= {*self.goal.sizes}):
            raise BadCertificate("says what is no statement in the claim's names")
        formula = self.goal.normal.formula(statement)
        if "some" in statement.ops and self.goal.nests_estimators:
            raise BadCertificate("varies one minimiser under another")
        if statement.names & self.moving:
            for node in statement.walk(OVER_CHOICES):
                if node.op in OVER_CHOICES and node.names & self.moving:
                    raise BadCertificate("holds a witness fixed although it moves with the noise")
        return formula

    def line(self, number: int) -> Formula:
        if not 1 <= number <= len(self.lines):
            raise BadCertificate("cites a line that is not before it")
        return self.lines[number - 1]

    def instance(self, use: Use[Expr]) -> Formula:
        goal = self.goal
        if use.fact == HYPOTHESIS:
            if use.terms or not 1 <= use.number <= len(goal.hypotheses):
                raise BadCertificate("cites a hypothesis that is not there")
            return self.formula(holds(goal.hypotheses[use.number - 1]))
        fact, terms = self.fact(use.fact), use.terms
        if fact.exists and use not in self.certificate.witnesses:
            raise BadCertificate("uses a witness that was not chosen")
        if isinstance(fact, Fact) and fact.key not in AXIOMS:
            _check_lemma(self.library, fact.key)
        if isinstance(fact, Schema) and (rests_on := fact.rests_on):
            self._require_for_every_noise(rests_on(goal, terms), use.number, terms.values())
        assume, formula = implication(goal, fact, terms)
        return self.formula(logic("or", logic("not", assume), formula))

    def _require_for_every_noise(self, needed: Expr, number: int, terms: Iterable[Expr]) -> None:
        if self.goal.assumes_of_noise or any(term.names & self.moving for term in terms):
            raise BadCertificate("uses at every noise what holds at one")
        if written(self.formula(needed)) is not written(self.line(number)):
            raise BadCertificate(f"needs more than line {number} says")

    def premises(self, line: Line[Expr], says: Formula) -> list[Formula]:
        """What a line's refutation starts from."""
        return [negation(says), *map(self.line, line.after), *map(self.instance, line.using)]

    def says(self, line: Line[Expr]) -> Formula:
        """The last line is the conclusion, and shows too that it is defined."""
        statement = line.says
        if len(self.lines) + 1 < len(self.certificate.lines):
            return self.formula(statement)
        if statement is not self.goal.conclusion:
            raise BadCertificate("is not the claim")
        return self.formula(holds(statement))

    def accept(self, line: Line[Expr]) -> Branch:
        says = self.says(line)
        start = extended((), self.premises(line, says))
        for branch, leaf in leaves(start, line.absurd, self.goal.normal):
            if not is_absurd(branch, leaf, self.goal.normal):
                raise BadCertificate("does not follow")
        self.lines.append(says)
        return start


def check(goal: Goal, certificate: Certificate[Expr], library: Library) -> tuple[Checker, list[Branch]]:
    """Raises BadCertificate unless the goal follows. Gives what each line was shown from, for those who explain it."""
    if not certificate.lines:
        raise BadCertificate("the proof is empty")
    number, branches = 0, []
    try:
        checker = Checker(goal, certificate, library)
        for number, line in enumerate(certificate.lines, 1):  # noqa: B007 (the message names it)
            branches.append(checker.accept(line))
    except BadCertificate as problem:
        raise BadCertificate(f"line {number} of the proof {problem}" if number else f"the proof {problem}") from None
    return checker, branches
