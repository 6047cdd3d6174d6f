"""Checks a certificate against a goal. Whatever this accepts is called proved."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from keyword import iskeyword

from claims.kernel.errors import BadCertificate
from claims.kernel.proof.axioms import AXIOMS
from claims.kernel.proof.certificate import Certificate, Line, Use
from claims.kernel.proof.definedness import holds
from claims.kernel.proof.fact import Fact
from claims.kernel.proof.formulas import Formula, negation, written
from claims.kernel.proof.goal import OVER_CHOICES, Goal
from claims.kernel.proof.refutation import Branch, extended, is_absurd, leaves
from claims.kernel.proof.schemas import ALWAYS, SCHEMAS, Implication, Terms
from claims.kernel.terms import Expr, Kind, logic, name
from claims.kernel.vocabulary import RESERVED, noisy_names
from claims.syntax.parse import Declared

HYPOTHESIS = "hypothesis"


@dataclass(frozen=True, eq=False)
class Library:
    """Lemmas with their proofs. Each may use those before it, and is checked when it is first used."""

    lemmas: Mapping[str, Fact]
    proof: Callable[[str, Declared], Certificate | None]  # of a lemma, for placeholders of these kinds

    def before(self, key: str) -> Library:
        return Library({k: self.lemmas[k] for k in list(self.lemmas)[: list(self.lemmas).index(key)]}, self.proof)


def lemma_goal(lemma: Fact, declared: Declared) -> Goal:
    assume, formula = lemma.read(declared)
    if lemma.exists or lemma.random or "lam" in assume.names | formula.names:
        raise BadCertificate(f"uses {lemma.key}, which no proof can make a lemma")
    return Goal((assume,), formula, declared, (("m", name(dict(declared).get("u", "d"))),), gaussian=lemma.gaussian)


@lru_cache(maxsize=1024)
def _check_lemma(library: Library, key: str, declared: Declared) -> None:
    if (proof := library.proof(key, declared)) is None:
        raise BadCertificate(f"uses {key}, which has no proof")
    check(lemma_goal(library.lemmas[key], declared), proof, library.before(key))


def implication(goal: Goal, fact: str | Fact, terms: Terms) -> Implication:
    """What a schema or a fact assumes and says of these terms."""
    if isinstance(fact, str):
        return SCHEMAS[fact].build(goal, terms)
    assume, formula = fact.read(fact.declared(terms))
    if fact.gaussian and not goal.gaussian:
        raise BadCertificate(f"uses {fact.key} for noise that need not be Gaussian")
    if not (assume.ops | formula.ops).isdisjoint(OVER_CHOICES):
        for label, term in terms.items():
            if term.names & goal.minimisers or (label not in fact.random and goal.normal.is_noisy(term)):
                raise BadCertificate(f"uses {fact.key} for a term that moves with the noise")
    table = {name(label, term.kind): term for label, term in terms.items()}
    return holds(assume).replace(table), holds(formula).replace(table)


class Checker:
    """Every line holds for each noise and each minimiser that meet the hypotheses. A witness may move with both."""

    def __init__(self, goal: Goal, certificate: Certificate, library: Library) -> None:
        self.goal, self.certificate, self.library = goal, certificate, library
        taken = RESERVED | {label for label, _ in (*goal.declared, *goal.abbreviations)}
        if any(label in taken or iskeyword(label) or not label.isidentifier() for label in certificate.names):
            raise BadCertificate("gives a name a second meaning")
        if "statement" in certificate.names.values():
            raise BadCertificate("gives a name to a statement")
        self.moving: frozenset[str] = frozenset()
        self.lines: list[Formula] = []
        seen = goal.names
        for use in certificate.witnesses:
            seen = self._choose(use, seen)

    def read(self, source: str, kind: Kind | None) -> Expr:
        return self.goal.read(source, kind, tuple(self.certificate.names.items()))

    def terms(self, use: Use) -> Terms:
        return {label: self.read(source, None) for label, source in use.terms.items()}

    def fact(self, key: str) -> str | Fact:
        if not (fact := key if key in SCHEMAS else AXIOMS.get(key) or self.library.lemmas.get(key)):
            raise BadCertificate(f"uses the unknown fact {key!r}")
        return fact

    def exists(self, use: Use) -> str:
        fact = self.fact(use.fact)
        return (SCHEMAS[fact] if isinstance(fact, str) else fact).exists

    def _choose(self, use: Use, seen: frozenset[str]) -> frozenset[str]:
        """A witness needs a name that nothing so far has used."""
        others = dict(self.terms(use))
        chosen = others.pop(self.exists(use), ALWAYS)
        seen = seen.union(*(term.names for term in others.values()))
        if chosen.op != "name" or chosen.label in seen or chosen.label not in ("j", *self.certificate.names):
            raise BadCertificate("chooses a witness whose name is in use")
        fact = self.fact(use.fact)
        stated = () if isinstance(fact, str) else implication(self.goal, fact, self.terms(use))
        if any(noisy_names(term, self.goal.normal.noisy | self.moving) for term in (*others.values(), *stated)):
            self.moving |= {chosen.label}
        return seen | {chosen.label}

    def formula(self, statement: Expr) -> Formula:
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

    def instance(self, use: Use) -> Formula:
        goal = self.goal
        if use.fact == HYPOTHESIS:
            if use.terms or not 1 <= use.number <= len(goal.hypotheses):
                raise BadCertificate("cites a hypothesis that is not there")
            return self.formula(holds(goal.hypotheses[use.number - 1]))
        fact, terms = self.fact(use.fact), self.terms(use)
        if self.exists(use) and use not in self.certificate.witnesses:
            raise BadCertificate("uses a witness that was not chosen")
        if isinstance(fact, Fact) and fact.key not in AXIOMS:
            _check_lemma(self.library, fact.key, fact.declared(terms))
        if isinstance(fact, str) and (rests_on := SCHEMAS[fact].rests_on):
            self._require_for_every_noise(rests_on(goal, terms), use.number, terms.values())
        assume, formula = implication(goal, fact, terms)
        return self.formula(logic("or", logic("not", assume), formula))

    def _require_for_every_noise(self, needed: Expr, number: int, terms: Iterable[Expr]) -> None:
        if self.goal.assumes_of_noise or any(term.names & self.moving for term in terms):
            raise BadCertificate("uses at every noise what holds at one")
        if written(self.formula(needed)) is not written(self.line(number)):
            raise BadCertificate(f"needs more than line {number} says")

    def premises(self, line: Line, says: Formula) -> list[Formula]:
        """What a line's refutation starts from."""
        return [negation(says), *map(self.line, line.after), *map(self.instance, line.using)]

    def says(self, line: Line) -> Formula:
        """The last line is the conclusion, and shows too that it is defined."""
        statement = self.read(line.says, "statement")
        if len(self.lines) + 1 < len(self.certificate.lines):
            return self.formula(statement)
        if statement is not self.goal.conclusion:
            raise BadCertificate("is not the claim")
        return self.formula(holds(statement))

    def accept(self, line: Line) -> Branch:
        says = self.says(line)
        start = extended((), self.premises(line, says))
        for branch, leaf in leaves(start, line.absurd, self.goal.normal, self.read):
            if not is_absurd(branch, leaf, self.goal.normal, self.read):
                raise BadCertificate("does not follow")
        self.lines.append(says)
        return start


def check(goal: Goal, certificate: Certificate, library: Library) -> tuple[Checker, list[Branch]]:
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
