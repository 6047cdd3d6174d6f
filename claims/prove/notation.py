"""Writes terms in the claim's own symbols, and as briefly as it can. No normal form is changed by that."""

from collections.abc import Iterable

from claims.kernel.proof import words
from claims.kernel.proof.formulas import TRUE
from claims.kernel.proof.goal import Goal
from claims.kernel.proof.normal import SHORTHANDS
from claims.kernel.proof.polynomial import ONE, Polynomial
from claims.kernel.proof.schemas import ALWAYS
from claims.kernel.terms import (
    BINDERS,
    COMPARISONS,
    MATRICES,
    VECTORS,
    Expr,
    S,
    X,
    binder,
    constant,
    fresh,
    index_over,
    logic,
    name,
    restrict,
)
from claims.prove.stock import closed_terms

_DENIED = {"<=": ">", "<": ">=", "==": "!=", "!=": "==", ">=": "<", ">": "<="}
_DUAL = {"and": "or", "or": "and", "all": "any", "any": "all"}


def denied(statement: Expr) -> Expr:
    op = statement.op
    if op in _DENIED:
        return logic(_DENIED[op], *statement.args)
    if op in ("and", "or"):
        return logic(_DUAL[op], *map(denied, statement.args))
    if op in ("all", "any"):
        return binder(_DUAL[op], statement.label, statement.domain, denied(statement.body))
    return statement.args[0] if op == "not" else logic("not", statement)


def disjuncts(statement: Expr) -> list[Expr]:
    if statement.op == "not" and statement.args[0].op != "not" and (pushed := denied(statement.args[0])).op != "not":
        return disjuncts(pushed)
    return [x for arg in statement.args for x in disjuncts(arg)] if statement.op == "or" else [statement]


def either(parts: Iterable[Expr]) -> Expr:
    found = list(dict.fromkeys(parts))
    return found[0] if len(found) == 1 else logic("or", *found)


def comparison(value: Polynomial, op: str) -> Expr:
    """`value op 0`, with the negative terms on the lesser side."""
    above = Polynomial(term for term in value.terms.items() if term[1] > 0)
    return logic({">=": "<=", ">": "<"}.get(op, op), (above - value).term(), above.term())


class Notation:
    def __init__(self, goal: Goal, statements: Iterable[Expr]) -> None:
        self.normal = goal.normal
        self.taken = {label for label, _ in (*goal.declared, *goal.abbreviations)}
        self.short = {term for _, term in goal.abbreviations}
        self.known: dict[object, Expr] = {}
        self.done: dict[Expr, Expr] = {}
        residual = name("Y", "n") - X @ name("theta_hat", "d")
        usual = [*(name(label, "d") for label in ("theta_hat", "Delta", "theta_star")), residual, *residual.args]
        written = [term for statement in statements for term in closed_terms(statement)]
        self.sets = [~S, *(~term for term in written if term.kind == "set" and term.op != "~")]
        shorthands = [word for word in SHORTHANDS if word.label in {"s", "rank", *goal.names}]
        for term in (*self.short, *written, *usual, name("eps", "n"), *shorthands):
            if term.names and (term.kind in ("number", "set", *VECTORS, *MATRICES) or term.op in ("all", "any")):
                key = self._key(term)
                self.known[key] = min(self.known.get(key, term), term, key=self._length)
        for word in shorthands:  # c_max is eigmax(X.T @ X) / n
            if SHORTHANDS[word].op == "/":
                self.known.setdefault(self._key(name("n") * word), name("n") * word)

    def _key(self, term: Expr) -> object:
        if term.kind == "number":
            return self.normal.number(term)
        if term.kind == "statement":
            return self.normal.formula(term)
        return term.kind, frozenset(self.normal.linear(term).items())

    def _length(self, term: Expr) -> int:
        return 1 if term in self.short else 1 + sum(map(self._length, term.args))

    def tidy(self, term: Expr) -> Expr:
        if term not in self.done:
            self.done[term] = term  # in case it comes up again within itself
            self.done[term] = self._tidy(term) if term.args and term.op != "identity" else term
        return self.done[term]

    def form(self, term: Expr) -> Expr:
        """The same operation on tidy arguments."""
        if term.op in BINDERS:
            label = term.label if term.label[0].isalpha() else fresh(self.taken | term.body.names)
            domain = self.tidy(term.domain)
            return binder(term.op, label, domain, self.tidy(term.body_at(index_over(term.domain, label))))
        args = list(map(self.tidy, term.args))
        if term.op == "@":
            return args[0] @ args[1]
        if term.op in ("*", "/") and constant(args[1]) == 1:
            return args[0]
        return args[1] if term.op == "*" and constant(args[0]) == 1 else term.with_args(*args)

    def _tidy(self, term: Expr) -> Expr:
        if term.kind == "statement":
            return self._statement(term)
        if (known := self.known.get(key := self._key(term))) and self._length(known) <= self._length(term):
            return known
        forms = [self.form(term)]
        if term.kind == "number":
            value = self.normal.number(term)
            atoms = {atom.term: self._atom(atom.term) for atom in value.atoms()}
            forms.append(value.term().replace(atoms))
        elif term.kind != "set" and (linear := self.normal.linear(term)):
            forms.append(self._linear(linear, term))
        return min((form for form in forms if self._key(form) == key), key=self._length, default=term)

    def _atom(self, term: Expr) -> Expr:
        return self.known.get(self._key(term)) or (self.form(term) if term.args else term)

    def _linear(self, linear: words.Linear, like: Expr) -> Expr:
        plain = words.word_sum(linear, like.kind)
        if known := self.known.get(self._key(plain)):
            return known
        forms = [plain]
        scale, rest = words.scale_of(linear)
        if scale != ONE:
            inner = self._linear(rest, like)
            upside_down = scale.power(-1).term() if len(scale.terms) == 1 else plain
            forms += [-inner] if scale == -ONE else [self.tidy(scale.term()) * inner]
            forms += [inner / self.tidy(upside_down)] if upside_down is not plain and "/" not in upside_down.ops else []
        elif opposite := self.known.get(self._key(-plain)):
            forms.append(-opposite)
        elif like.kind in VECTORS:
            forms += self._vector(linear, plain)
        return min(forms, key=self._length)

    def _vector(self, linear: words.Linear, plain: Expr) -> list[Expr]:
        """A common first factor is taken out, and u - u[T] is u[~T]."""
        forms = []
        firsts = {word[0] for word in linear}
        if len(firsts) == 1 and min(map(len, linear)) > 1 and plain is not words.THETA_STAR:
            first, rest = firsts.pop(), {word[1:]: c for word, c in linear.items()}
            inner = self.tidy(words.word_sum(rest, "n" if first.term.kind[1] == "n" else "d"))
            forms.append(
                restrict(inner, self.tidy(first.term.args[1])) if first.sets else self.tidy(first.term) @ inner
            )
        outside = {word: c for word, c in linear.items() if not word[0].sets}
        if plain.kind == "d" and outside and len(outside) < len(linear):
            whole = words.word_sum(outside, "d")
            forms += [
                restrict(self.tidy(whole), T) for T in self.sets if self._key(restrict(whole, T)) == self._key(plain)
            ]
        return forms

    def _statement(self, term: Expr) -> Expr:
        formula = self.normal.formula(term)
        if term.ops & {"always", "integrable"} and (formula == TRUE or term.op == "always"):
            return ALWAYS if formula == TRUE else self.tidy(term.args[0]) if not self.normal.is_noisy(term) else term
        if term.op in ("all", "any"):
            if known := self.known.get(formula):
                return known
            if known := self.known.get(self.normal.formula(logic("not", term))):
                return denied(known)
        if term.op == "not" and (pushed := denied(term.args[0])).op != "not":
            return self.tidy(pushed)
        forms = [self.form(term)]
        if term.op == "and":
            parts = [arg for arg in forms[0].args if self.normal.formula(arg) != TRUE]
            forms += [parts[0] if len(parts) == 1 else logic("and", *parts)] if parts else []
        if term.op in COMPARISONS and term.args[0].kind == "number" and constant(term.args[1]) == 0:
            value = self.normal.number(term.args[0])
            if term.op in (">=", ">") and any(c < 0 for c in value.terms.values()):
                moved = self.form(comparison(value, term.op))
                forms = [moved] if self._length(moved) < self._length(forms[0]) + 6 else forms
        return min(forms, key=self._length)
