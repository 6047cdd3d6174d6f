"""Probabilities are compared through their events. That one event lies in another is proved only if it is of use."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

from claims.kernel.proof import words
from claims.kernel.proof.formulas import Junction, Literal, Proposition, written
from claims.kernel.proof.goal import ABSURD
from claims.kernel.proof.polynomial import ONE, Atom, Polynomial
from claims.kernel.proof.schemas import ALWAYS
from claims.kernel.terms import Expr, X, binder, call, index_over, logic, name, number
from claims.prove.given import ends, optimistic
from claims.prove.rules.loops import vectorised
from claims.prove.rules.noise import EPS, linear_part, noise_matrix, solved, variances
from claims.prove.rules.numbers import exponent_of
from claims.prove.theory import Theory

_MONOTONE, _COMPLEMENT = "probability is monotone", "probability of the complement"


@dataclass(frozen=True)
class _Form:
    """Something that a tail bound is about."""

    key: str
    terms: dict[str, Expr]
    level: Polynomial | None = None  # at which an event of the claim tests it


def _of_vector(theory: Theory, vector: Expr, level: Polynomial | None) -> Iterator[_Form]:
    if vector is EPS:
        yield _Form("noise", {}, level)
    elif (matrix := noise_matrix(theory.normal, vector)) and matrix.kind == "dn":
        kept, rest = words.kept_rows(theory.normal.linear(matrix))
        yield _Form("columns", {"Z": words.word_sum(words.transpose(theory.normal.linear(matrix)), "nd")}, level)
        if kept:
            yield _Form(
                "some columns", {"Z": words.word_sum(words.transpose(rest), "nd"), "T": kept[0].term.args[1]}, level
            )


def _forms(theory: Theory, event: Expr) -> Iterator[_Form]:
    normal = theory.normal
    for end in ends(normal.formula(event)):
        if isinstance(end, Proposition) and end.term.op == "all":
            index = name("_", end.term.index.kind)
            for inner in ends(normal.formula(end.term.body_at(index))):
                for atom in _noise_atoms(theory, inner):
                    vector = vectorised(atom.term, index)
                    level = solved(inner.polynomial, atom) if isinstance(inner, Literal) else None
                    if vector and level and "_" not in level.term().names:
                        yield from _of_vector(theory, vector.args[0] if vector.op == "abs" else vector, level)
        elif isinstance(end, Literal):
            if linear := linear_part(normal, end.polynomial):
                yield from (
                    _Form("one side", {"p": p}, c) for p, c in ((linear[0], -linear[1]), (-linear[0], linear[1]))
                )
            for atom in _noise_atoms(theory, end):
                yield from _of_atom(theory, atom.term, solved(end.polynomial, atom))
    if event.names & theory.goal.minimisers:
        yield _Form("columns", {"Z": X})
        for norm in (x for x in theory.hinted if x.op == "norminf"):
            yield from _of_vector(theory, norm.args[0], None)


def _noise_atoms(theory: Theory, end: Literal | Proposition) -> list[Atom]:
    atoms = sorted(end.polynomial.atoms(), key=repr) if isinstance(end, Literal) else []
    return [atom for atom in atoms if "eps" in atom.term.names and not atom.term.names & theory.goal.minimisers]


def _of_atom(theory: Theory, term: Expr, level: Polynomial | None) -> Iterator[_Form]:
    if level and any(theory.normal.is_noisy(atom.term) for atom in level.atoms()):
        level = None
    if term.op == "norminf":
        yield from _of_vector(theory, term.args[0], level)
    elif term.op == "max over" and (vector := vectorised(term.body, term.index)):
        yield from _of_vector(theory, vector.args[0] if vector.op == "abs" else vector, level)
    elif linear := linear_part(theory.normal, theory.normal.number(term.args[0] if term.op == "abs" else term)):
        yield _Form("both sides", {"p": linear[0]}, level)


def _allowances(theory: Theory, term: Expr) -> Iterator[Polynomial]:
    """The c for which the claim says that this probability is at most c, or at least 1 - c."""
    for literal in theory.stock.literals():
        for atom in literal.polynomial.atoms():
            if atom.term is term and (bound := solved(literal.polynomial, atom)):
                if not any(x.term.op in ("prob", "sum over") for x in bound.atoms()):
                    yield ONE - bound if any(c < 0 for c in bound.terms.values()) else bound
                    if not bound.atoms():
                        yield ONE - bound


def _tails(theory: Theory, term: Expr) -> None:
    normal, event, sigma = theory.normal, term.args[0], name("sigma")
    known = set(theory.stock.terms["prob"])
    exponents = {exponent_of(theory, m): None for each in theory.stock.literals() for m, _ in each.polynomial.ordered()}
    for form in _forms(theory, event):
        key = "sub-Gaussian tail" + ("" if form.key == "one side" else f"/{form.key}")
        own = [number(1)] if form.key == "noise" else list(variances(theory))
        own += [call("norm2", form.terms["p"]) ** number(2)] if "p" in form.terms and theory.level > 1 else []
        if form.level:
            a = form.level.term()
            # The variance with which the bound has the very exponent that the claim has.
            fitted = [
                optimistic(normal.number(-(a * a) / (number(2) * sigma * sigma * x.term()))) for x in exponents if x
            ]
            for b in [(-x if x.ordered()[0][1] < 0 else x).term() for x in fitted if len(x.terms) == 1] + (
                own if theory.level > 1 else []
            ):
                theory.use(key, {**form.terms, "a": a, "b": b})
        for c in _allowances(theory, term):
            for b in own:
                theory.use(f"sub-Gaussian tail/{form.key}, with probability c", {**form.terms, "b": b, "c": c.term()})
    for tail in (x.args[0] for x in theory.stock.of("prob") if x not in known):
        theory.first_time("event", call("prob", tail))
        theory.tails.append(tail)
    for tail in theory.tails:
        if tail is not event:
            theory.use(_MONOTONE, {"A": event, "B": tail}, 2)
            theory.use(_COMPLEMENT, {"A": tail}, 2)
            theory.use(_MONOTONE, {"A": logic("not", tail), "B": event}, 2)


def _cover(theory: Theory, event: Expr) -> Expr | None:
    """A union of simpler events that may hold wherever this one does."""
    for term in (x for x in event.walk(("abs", "norminf", "max over")) if theory.normal.is_noisy(x)):
        if term.op == "abs":
            return logic("or", *(event.replace({term: x}) for x in (term.args[0], -term.args[0])))
        if term.op == "max over":
            return binder("any", "_", term.domain, event.replace({term: term.body_at(index_over(term.domain, "_"))}))
        if term.op == "norminf":
            vector, domain = term.args[0], name(term.args[0].kind)
            vector, domain = vector.args if vector.op == "on" else (vector, domain)
            each = call("abs", call("at", vector, index_over(domain, "_")))
            return binder("any", "_", domain, event.replace({term: each}))
    return None


def _take_apart(theory: Theory, term: Expr, age: int) -> None:
    event = term.args[0]
    formula = theory.normal.formula(event)
    if isinstance(formula, Junction):
        first, rest = written(formula.parts[0]), written(Junction(formula.op, formula.parts[1:]))
        theory.use("probability is additive", {"A": first, "B": rest}, age)
    elif isinstance(formula, Proposition) and formula.term.op == "all":
        loop = formula.term
        theory.use(_COMPLEMENT, {"A": loop}, age)
        _union(theory, binder("any", loop.label, loop.domain, logic("not", loop.body)), age)
    elif theory.level >= 2 and age == 0 and (cover := _cover(theory, event)):
        theory.use(_MONOTONE, {"A": event, "B": cover}, age + 1)
        if cover.op == "any":
            _union(theory, cover, age)


def _union(theory: Theory, loop: Expr, age: int) -> None:
    theory.use("union bound", {"A": loop}, age)
    each = binder("sum over", loop.label, loop.domain, call("prob", loop.body))
    theory.choose("some term is at least the mean", {"a": each}, loop.index.kind, age)


def events(theory: Theory) -> None:
    stock = theory.stock
    for loop in stock.of("sum over", age=0):
        if loop.body.op == "prob":
            theory.use("union bound", {"A": binder("any", loop.label, loop.domain, loop.body.args[0])}, 1)
            if theory.level:
                theory.choose("some term is at least the mean", {"a": loop}, loop.index.kind, 1)
    central = [x for x in stock.of("prob", age=1) if x.args[0] not in theory.tails]
    for term in central:
        event, age = term.args[0], stock.terms["prob"][term]
        theory.use(_COMPLEMENT, {"A": event}, 2)
        if not theory.normal.is_noisy(event):
            theory.use("an event that is not random", {"H": event}, age)
        elif theory.level and theory.first_time("tails", term, theory.level):
            _tails(theory, term)
            if age == 0 or not isinstance(theory.normal.formula(event), Proposition):
                _take_apart(theory, term, age)
            if age == 0 and theory.level >= 2:
                theory.use(_MONOTONE, {"A": ALWAYS, "B": event}, 2)
                theory.use(_MONOTONE, {"A": event, "B": ABSURD}, 2)
    groups: dict[frozenset[str], list[Expr]] = {}
    for term in central:
        groups.setdefault(_indices(term), []).append(term.args[0])
    for group in groups.values():
        for first, second in permutations(group[:5], 2):
            theory.use(_MONOTONE, {"A": first, "B": second}, 2)
            if theory.level >= 3:
                theory.use(_MONOTONE, {"A": logic("not", first), "B": second}, 2)
                theory.use("probability is additive", {"A": first, "B": second}, 2)
    for claim in stock.propositions("always"):
        theory.use("for every noise", {"A": claim.term.args[0]})


def _indices(event: Expr) -> frozenset[str]:
    return frozenset(label for label in event.names if label.startswith("_"))


def some(theory: Theory) -> None:
    stock = theory.stock
    wanted = [each.term.args[0] for each in stock.propositions("some", 0) if not each.holds]
    if wanted and theory.level:
        theory.use("Carathéodory's theorem", {})
    for goal in wanted:
        theory.use("a minimiser exists", {"A": goal}, 0)
        for known in stock.propositions("some") if theory.level else ():
            if known.holds and known.term.args[0] is not goal:
                theory.use("the same minimiser", {"A": known.term.args[0], "B": goal})
