"""Chooses the instances of the base facts that z3 is given for one goal. Any choice is sound."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product

from claims.kernel.fact import PLACEHOLDERS, Fact
from claims.kernel.terms import BINDERS, COMPARISONS, Expr, call, name, number, times_design
from claims.kernel.vocabulary import MINIMISERS, noisy_names
from claims.prove import schemas
from claims.prove.algebra import combination_key, lowered, scalar, vector
from claims.prove.facts import FACTS
from claims.prove.logic import UNIVERSALS, false, in_domain, true
from claims.prove.polynomial import YES, Formula, TooLarge, either, every
from claims.syntax.parse import parse
from claims.syntax.text import text

MAX_ASSERTIONS, MAX_INDICES, ROUNDS = 600, 8, 7

MU = name("mu")
_HOLES = frozenset({*(name(label, kind) for label, kind in PLACEHOLDERS), name("j", "column")})
_OF_SUPPORT = {"s", "S", "Sc", "irrepresentable"}

Binding = dict[Expr, Expr]
Pattern = tuple[Fact, Expr, Expr, tuple[Expr, ...]]


def _read(source: str) -> Expr:
    # The parser wants a constant for a cone, so a placeholder passes through it as a marked literal.
    marked = re.sub(r"\b(re|compat)\(([ab])\)", lambda m: f"{m[1]}({'ab'.index(m[2])}.000)", source)
    marks = {Expr("number", "number", (), f"{k}.000"): name(label) for k, label in enumerate("ab")}
    return lowered(parse(marked, PLACEHOLDERS, None)).replace(marks)


@cache
def patterns() -> list[Pattern]:
    """Each fact with its assumption, formula and triggers as expressions."""
    found = []
    for fact in FACTS:
        sources = [fact.assume, fact.formula, *fact.on]
        twin = [re.sub(r"\b[uv]\b", lambda m: {"u": "p", "v": "q"}[m[0]], source) for source in sources]
        for version in [sources, twin] if fact.either_length else [sources]:
            assume, formula, *on = map(_read, version)
            found.append((fact, assume, formula, tuple(on)))
    return found


def _match(pattern: Expr, term: Expr, binding: Binding) -> bool:
    if pattern in _HOLES:
        return pattern.kind == term.kind and binding.setdefault(pattern, term) is term
    same = (pattern.op, pattern.label, pattern.kind, len(pattern.args)) == (
        term.op,
        term.label,
        term.kind,
        len(term.args),
    )
    return same and all(_match(a, b, binding) for a, b in zip(pattern.args, term.args, strict=True))


@cache
def _holes(expr: Expr) -> list[Expr]:
    return [node for node in dict.fromkeys(expr.walk()) if node in _HOLES and node is not MU]


@lru_cache(maxsize=200_000)
def _instance(assume: Expr, formula: Expr, binding: tuple[tuple[Expr, Expr], ...]) -> tuple[Formula, Expr, Expr]:
    assume, formula = assume.replace(dict(binding)), formula.replace(dict(binding))
    return either([~true(assume), ~false(formula)]), assume, formula


@lru_cache(maxsize=65536)
def _closed_terms(expr: Expr) -> tuple[Expr, ...]:
    return tuple(node for node in dict.fromkeys(expr.walk(("prob", "some", *BINDERS))) if node.kind != "statement")


class Theory:
    """`assertions` are true in every instance, and map to the name of their fact."""

    def __init__(self, parts: Sequence[Expr], goal: Formula, mu: Expr, tier: int) -> None:
        self.mu, self.tier = mu, tier
        self.assertions: dict[Formula, str] = {}
        self.terms: dict[Expr, None] = {}
        self.unknowns, self.affirmed, self.denied = set(goal.unknowns), set(goal.affirmed), set(goal.denied)
        self.variances: list[Expr] = []  # what may stand for b in the sub-Gaussian tail
        self._seen: set[object] = set()
        nodes = [node for part in parts for node in part.walk(("prob",))]
        self.indexed = any(node.kind in ("column", "row") or node.op == "prob" for node in nodes)
        # A proof about probabilities hands its indices to proofs about events, which must not take them for their own.
        self.scope = "+" if any("prob" in part.ops for part in parts) else ""
        self.unknowns |= scalar(name("n")).unknowns  # a comparison drops it where it is a common factor
        self._note(*parts)
        # A claim on the design alone may need the vector at which a constant is attained. Each gets a name of its own.
        on_design = tier > 1 and not any(node.label in MINIMISERS for node in nodes)
        extremes = [t for t in self.terms if on_design and (t.op in ("re", "compat") or t.label in ("c_min", "c_max"))]
        self.extremes = {term: name(f"#at {text(term)}", "d") for term in extremes}
        self.focus = [*self._focus(nodes), *self.extremes.values()]

    def _focus(self, nodes: list[Expr]) -> list[Expr]:
        """The vectors on which facts may open new terms."""
        names = {node.label for node in nodes if node.op in ("name", "on")} | {node.domain for node in nodes}
        hat, eps = name("theta_hat", "d"), name("eps", "n")
        fixed = {*MINIMISERS, "theta_star", "Y", "eps"} - {"theta_alt"}
        own = [node for node in nodes if node.op == "name" and node.kind in ("d", "n") and node.label not in fixed]
        focus = [node for node in own if node.label != "theta_alt"]
        if names & _OF_SUPPORT or any(node.op in ("re", "compat") for node in nodes):
            self.seed(name("s"))
        if names & MINIMISERS and self.tier:
            self.seed(call("norm1", hat), *(call("norm1", node) for node in own if node.label == "theta_alt"))
            focus += [name("Delta", "d"), *(hat - node for node in own if node.kind == "d")]
            if "eps" in names or self.tier > 1:
                self.seed(call("norminf", times_design(eps)))
            if "Y" in names and self.tier > 1 and self.indexed:
                self.seed(call("norm2", times_design(hat)))
        if self.tier > 2 or not focus:
            focus += [
                arg for node in self.terms for arg in node.args if node.kind == "number" and arg.kind in ("d", "n")
            ]
        for node in (node for node in nodes if node.op in COMPARISONS and node.ops & {"exp", "prob"}):
            for side in (
                side for side in node.args if "prob" not in side.ops and set(_closed_terms(side)) <= self.terms.keys()
            ):
                self.seed(*(call("log", x) for x in (side, number(1) - side) if len(scalar(x).terms) == 1))
        return _distinct(focus + [eps] * ("eps" in names and self.tier > 1))

    def seed(self, *terms: Expr) -> None:
        """Let facts speak of these terms, as if the goal did."""
        self._note(*terms)
        self.unknowns.update(*(scalar(term).unknowns for term in terms))

    def _note(self, *exprs: Expr) -> None:
        for expr in exprs:
            self.terms.update(dict.fromkeys(_closed_terms(expr)))

    def _assert(self, label: str, formula: Formula, *sources: Expr) -> None:
        if formula != YES and formula not in self.assertions:
            if len(self.assertions) >= MAX_ASSERTIONS:
                raise TooLarge
            self.assertions[formula] = label
            self.unknowns |= formula.unknowns
            self.affirmed |= formula.affirmed
            self.denied |= formula.denied
            self._note(*sources)

    def add(self, label: str, assume: Expr, formula: Expr) -> None:
        self._assert(label, *_instance(assume, formula, ()))

    def live(self) -> list[Expr]:
        """The terms whose unknowns all occur, one for each normal form where the spelling does not matter."""
        found: dict[object, Expr] = {}
        for term in self.terms:
            if term.kind in ("d", "n"):
                found[term] = term
            elif term.kind == "number" and (p := scalar(term)).unknowns <= self.unknowns:
                by_value = term.op.startswith("norm") and term.args[0].op not in ("*", "+")
                found.setdefault(p.unknowns if by_value else term, term)
        return list(found.values())

    def indices(self, kind: str) -> list[Expr]:
        return [term for term in self.terms if term.kind == kind][:MAX_INDICES]

    def saturate(self, more: Callable[["Theory", Expr], None] | None = None) -> None:
        for _ in range(ROUNDS):
            before, live = len(self.assertions), self.live()
            for term in (term for term in live if term not in self._seen):
                self._seen.add(term)
                for lemma in schemas.about(term, live):
                    self.add(*lemma)
                if more and term.op == "prob":
                    more(self, term)
            self._instantiate(live, opens=True)
            self._quantifiers()
            if len(self.assertions) == before:
                break
        self._instantiate(self.live(), opens=False)

    def _quantifiers(self) -> None:
        """A universal that may fail gets an index at which it does; one that may hold is used at every index."""
        for label in sorted(self.denied & UNIVERSALS.keys()):
            binder, said = UNIVERSALS[label]
            witness, universal = name(f"#{label}{self.scope}", binder.index.kind), Formula(label, frozenset({label}))
            body = binder.body_at(witness)
            self._assert("", either([universal, every([in_domain(binder, witness), ~said(body)])]), body, witness)
        for label in sorted(self.affirmed & UNIVERSALS.keys()):
            binder, said = UNIVERSALS[label]
            for index in self.indices(binder.index.kind):
                body = binder.body_at(index)
                self._assert(
                    "", either([~Formula(label, frozenset({label})), ~in_domain(binder, index), said(body)]), body
                )

    def _instantiate(self, live: list[Expr], opens: bool) -> None:
        vectors = self.focus if opens else _distinct(term for term in live if term.kind in ("d", "n"))
        pools = {kind: [v for v in vectors if v.kind == kind] for kind in ("d", "n")}
        pools |= {"column": self.indices("column"), "number": self.variances}
        by_op: dict[str, list[Expr]] = {}
        for term in live:
            by_op.setdefault(term.op, []).append(term)
        for fact, assume, formula, on in patterns():
            if fact.opens != opens or fact.tier > self.tier or (formula.ops.intersection(BINDERS) and not self.indexed):
                continue
            for binding in _bindings(on, by_op, {}):
                if fact.exists:
                    term = on[0].replace(binding)
                    if term not in self.extremes:
                        continue
                    binding[name("u", "d")] = self.extremes[term]
                free = [hole for hole in dict.fromkeys(_holes(formula) + _holes(assume)) if hole not in binding]
                for values in product(*(pools[hole.kind] for hole in free)):
                    pairs = (*binding.items(), *zip(free, values, strict=True))
                    if "prob" in formula.ops and any(noisy_names(value) for _, value in pairs):
                        continue
                    assertion, *sources = _instance(assume, formula, (*pairs, (MU, self.mu)))
                    if opens or assertion.unknowns <= self.unknowns:
                        self._assert(fact.name, assertion, *(sources if opens else ()))


def _bindings(on: Sequence[Expr], by_op: dict[str, list[Expr]], binding: Binding) -> Iterator[Binding]:
    if not on:
        yield binding
        return
    for term in by_op.get(on[0].op, ()):
        if _match(on[0], term, extended := dict(binding)):
            yield from _bindings(on[1:], by_op, extended)


def _distinct(vectors: Iterable[Expr]) -> list[Expr]:
    found: dict[str, Expr] = {}
    for v in vectors:
        found.setdefault(combination_key(vector(v)), v)
    return [v for v in found.values() if vector(v)]
