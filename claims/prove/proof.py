"""Proves a statement, or says what stands in the way."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

from claims.kernel.terms import BINDERS, Expr, call, logic, name, number
from claims.kernel.vocabulary import noisy_names
from claims.prove import probability
from claims.prove.algebra import lowered
from claims.prove.logic import ZERO, condition, false, true
from claims.prove.polynomial import Formula, TooLarge, either, every
from claims.prove.smt import contradictory
from claims.prove.theory import Theory
from claims.syntax.statement import Statement
from claims.syntax.text import text

TIERS = 4
NEVER = logic("<", ZERO, ZERO)


@dataclass(frozen=True)
class Proof:
    tier: int
    denial: Formula  # the hypotheses hold and the conclusion does not
    assertions: Mapping[Formula, str]
    inner: Mapping[str, "Proof"]  # the proofs about events, by the suffix of the label that rests on them

    @cached_property
    def facts(self) -> tuple[str, ...]:
        """The names of the facts that the proof uses; z3 fails to find it without any one of them."""
        kept = dict(self.assertions)
        for label in reversed(dict.fromkeys(filter(None, kept.values()))):
            without = {formula: other for formula, other in kept.items() if other != label}
            if contradictory([self.denial, *without]):
                kept = without
        names = set()
        for label in filter(None, kept.values()):
            rule, mark, key = label.partition("#")
            names |= {rule, *(self.inner[mark + key].facts if mark else ())}
        return tuple(sorted(names, key=str.lower))


@lru_cache(maxsize=2048)
def _derive(
    hypotheses: tuple[Expr, ...],
    conclusion: Expr,
    mu: Expr,
    lemmas: tuple[tuple[str, Expr, Expr], ...] = (),
    tiers: int = TIERS,
    if_defined: bool = False,
) -> Proof | None:
    plain, inner = tuple(h for h in hypotheses if "prob" not in h.ops), {}

    def implies(premise: Expr, consequence: Expr) -> str | None:
        proof = _derive((*plain, premise), consequence, mu, lemmas, min(tiers, 3))
        if proof is not None:
            inner[key := f"#{text(premise)} -> {text(consequence)}"] = proof
            return key
        return None

    with suppress(TooLarge):
        denial = every([*map(true, hypotheses), false(conclusion) if if_defined else ~true(conclusion)])
        random = any("prob" in part.ops for part in (*hypotheses, conclusion))
        own = [lemma for lemma in lemmas if not (random and any(map(noisy_names, lemma[1:])))]
        given = {either([~true(assume), true(formula)]): label for label, assume, formula in own}
        parts = [*hypotheses, conclusion, *(part for lemma in own for part in lemma[1:])]
        for tier in range(1 if random else tiers):
            theory = Theory(parts, every([denial, *given]), mu, tier)
            if random:
                theory.variances = probability.variances(hypotheses, conclusion, implies)
            theory.saturate(probability.relate(implies) if random else None)
            assertions = theory.assertions | given
            if contradictory([denial, *assertions]):
                return Proof(tier, denial, assertions, inner)
    return None


def _prepared(statement: Statement, expr: Expr) -> Expr:
    table = {name("j", "column"): name("#j", "column")} | ({name("lam"): ZERO} if statement.zero_penalty else {})
    return lowered(expr.replace(table))


def _attempt(statement: Statement, conclusion: Expr, **options: object) -> Proof | None:
    hypotheses = tuple(_prepared(statement, h) for h in statement.hypotheses)
    return _derive(hypotheses, _prepared(statement, conclusion), _prepared(statement, statement.mu), **options)


def prove(statement: Statement, earlier: Sequence[tuple[str, Statement]] = (), tiers: int = TIERS) -> Proof | None:
    """A proof that the conclusion is defined and true. `earlier` claims are used if the facts alone fail."""
    if "some" in statement.conclusion.ops:
        return None
    if proof := _attempt(statement, statement.conclusion, tiers=tiers):
        return proof
    lemmas = tuple(
        (f"claim {id}", _prepared(other, logic("and", *other.hypotheses)), _prepared(other, other.conclusion))
        for id, other in earlier
        if (other.mu, other.zero_penalty, other.probabilistic) == (statement.mu, statement.zero_penalty, False)
    )
    return _attempt(statement, statement.conclusion, lemmas=lemmas, tiers=tiers) if lemmas else None


def contradicts_itself(statement: Statement) -> bool:
    """Whether the hypotheses provably exclude every instance."""
    return _attempt(statement, NEVER) is not None


def _factors(need: Expr) -> Iterator[Expr]:
    term = need.args[0]
    if need.op == "!=" and term.op in ("*", "/", "**", "sqrt"):
        for factor in term.args[: 2 if term.op == "*" else 1]:
            yield from _factors(need.with_args(factor, ZERO))
    else:
        yield need


def missing_conditions(statement: Statement) -> list[str]:
    """If the conclusion is proved wherever it is defined: what else it would take for it to be defined."""
    if "some" in statement.ops or not _attempt(statement, statement.conclusion, if_defined=True):
        return []
    missing = []
    needs = filter(None, map(condition, lowered(statement.conclusion).walk(BINDERS)))
    for need in dict.fromkeys(factor for each in needs for factor in _factors(each)):
        if not _attempt(statement, need):
            signed = need.op == "!=" and _attempt(statement, logic(">=", *need.args), if_defined=True)
            missing.append((logic(">", *need.args) if signed else need).replace({call("re", number(3)): name("kappa")}))
    in_loops = any(
        condition(node)
        for loop in lowered(statement.conclusion).walk()
        if loop.op in BINDERS
        for node in loop.args[0].walk()
    )
    return list(map(text, missing)) or ["every term of its loops"] * in_loops
