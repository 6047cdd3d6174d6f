"""The normal form: terms that differ only by the laws of algebra get the same one.

Wherever a term is defined, its normal form has its value. An atom is again a term, built from normal forms.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any, cast

from flint import fmpq

from claims.kernel.blocks import identity
from claims.kernel.errors import InternalError
from claims.kernel.proof import scalars, words
from claims.kernel.proof.formulas import FALSE, TRUE, Formula, Junction, Proposition, compared, joined, negation, written
from claims.kernel.proof.polynomial import ANY, NONNEGATIVE, ONE, POSITIVE, ZERO, Polynomial, factored, order
from claims.kernel.proof.words import IDENTITY, THETA_STAR, Linear, Word, word_order, word_sum, word_term
from claims.kernel.terms import (
    BINDERS,
    COMPARISONS,
    INDICES,
    NORMS,
    Expr,
    Kind,
    S,
    X,
    binder,
    call,
    constant,
    index_over,
    logic,
    name,
    number,
    restrict,
)
from claims.kernel.vocabulary import noisy_names

SHORTHANDS = {
    name("s"): call("norm0", THETA_STAR),
    name("kappa"): call("re", number(3), S),
    name("rank"): call("rank", X),
    name("c_min"): call("eigmin", X.T @ X) / name("n"),
    name("c_max"): call("eigmax", X.T @ X) / name("n"),
}
_NEVER_NEGATIVE = ("col_min", "col_max", "incoherence", "irrepresentable")
_OF_NUMBERS: Mapping[str, Callable[..., Polynomial]] = {
    "+": Polynomial.__add__,
    "-": Polynomial.__sub__,
    "*": Polynomial.__mul__,
    "neg": Polynomial.__neg__,
    "/": lambda top, bottom: top * scalars.inverse(bottom),
    "sqrt": lambda value: scalars.power(value, Fraction(1, 2)),
    "abs": scalars.absolute,
    "sign": scalars.sign,
    "exp": scalars.exp,
    "max": lambda *values: reduce(scalars.greatest, values),
    "min": lambda *values: reduce(scalars.least, values),
}
# With noisy arguments, these grow no faster than a power of the noise.
_TAME = {"name", "+", "-", "neg", "*", "@", "dot", "abs", "sign", "sqrt", "max", "min", "at", "on", *NORMS, *BINDERS}


def unit(index: Expr) -> Expr:
    """The vector that is 1 at the index and 0 elsewhere."""
    size: Kind = "d" if index.kind == "column" else "n"
    return Expr("column", size, (identity(size), index))


def _is_unit(term: Expr) -> bool:
    return term.op == "column" and term.args[0].op == "identity"


def _height(term: Expr) -> int:
    return (term.op in BINDERS) + max(map(_height, term.args), default=0)


def _opened(loop: Expr) -> tuple[Expr, Expr]:
    """A loop's index and body. The index is named by how deep the loops nest, so no other one in sight has its name."""
    index = index_over(loop.domain, f"#{_height(loop)}")
    if index.label in loop.names:
        raise InternalError("an index would be captured")
    return index, loop.body_at(index)


def _closed(op: str, index: Expr, domain: Expr, body: Expr) -> Expr:
    loop = binder(op, index.label, domain, body)
    index, body = _opened(loop)
    return binder(op, index.label, domain, body)


def _for_every(index: Expr, domain: Expr, body: Formula) -> Formula:
    """The quantifier moves inwards: through `and`, and past the alternatives that do not name the index."""
    if index.label not in written(body).names:
        return body
    if isinstance(body, Junction) and body.op == "and":
        return joined("and", (_for_every(index, domain, part) for part in body.parts))
    if isinstance(body, Junction):
        fixed = [part for part in body.parts if index.label not in written(part).names]
        moving = [part for part in body.parts if part not in fixed]
        if fixed:
            return joined("or", [*fixed, _for_every(index, domain, joined("or", moving))])
        if len(compound := [part for part in moving if isinstance(part, Junction)]) == 1:
            others = [part for part in moving if part not in compound]
            return joined("and", (_for_every(index, domain, joined("or", [*others, x])) for x in compound[0].parts))
    return Proposition(_closed("all", index, domain, written(body)), True)


def _parted(value: Polynomial, varies: Callable[[Expr], bool]) -> list[tuple[Polynomial, Polynomial]]:
    """Each term, as the factor that does not vary and the factor that does."""
    return [
        (
            Polynomial([(frozenset(pair for pair in monomial if not varies(pair[0].term)), coefficient)]),
            Polynomial([(frozenset(pair for pair in monomial if varies(pair[0].term)), fmpq(1))]),
        )
        for monomial, coefficient in value.terms.items()
    ]


def _never_negative_if(value: Polynomial) -> frozenset[int]:
    return NONNEGATIVE if value.signs() <= NONNEGATIVE else ANY


class Normaliser:
    """`noisy` are the names that move with the noise or the choice of minimiser, and `minimisers` the latter."""

    def __init__(self, definitions: Mapping[Expr, Expr], noisy: frozenset[str], minimisers: frozenset[str]) -> None:
        self.definitions, self.noisy, self.minimisers = {**SHORTHANDS, **definitions}, noisy, minimisers
        self._known: dict[Expr, Any] = {}

    def _cached(self, term: Expr, compute: Callable[[Expr], Any]) -> Any:
        if term not in self._known:
            self._known[term] = compute(self.definitions.get(term, term))
        return self._known[term]

    def number(self, term: Expr) -> Polynomial:
        return cast(Polynomial, self._cached(term, self._number))

    def linear(self, term: Expr) -> Linear:
        """Of a vector, a matrix or a set."""
        return cast(Linear, self._cached(term, self._diagonal if term.kind == "set" else self._linear))

    def formula(self, statement: Expr) -> Formula:
        return cast(Formula, self._cached(statement, self._formula))

    def is_noisy(self, term: Expr) -> bool:
        return bool(term.names & self.noisy and noisy_names(term, self.noisy))

    def _number(self, term: Expr) -> Polynomial:
        op, args = term.op, term.args
        if op in _OF_NUMBERS:
            return _OF_NUMBERS[op](*map(self.number, args))
        match op:
            case "number":
                return Polynomial.constant(fmpq(*Fraction(term.label).as_integer_ratio()))
            case "name":
                signs = NONNEGATIVE if term.label in _NEVER_NEGATIVE else ANY
                return Polynomial.of(term, POSITIVE if term in scalars.POSITIVE_NAMES else signs)
            case "**":
                if (exponent := constant(args[1])) is None:
                    return scalars.exp(self.number(args[1] * call("log", args[0])))
                return scalars.power(self.number(args[0]), exponent)
            case "log":
                return scalars.log(self.number(args[0]), self.number)
            case "dot":
                return self._inner(self.linear(args[0]), self.linear(args[1]))
            case "at":
                return self._inner(self.linear(unit(args[1])), self.linear(args[0]))
            case "len":
                return self._trace(self.linear(args[0]), "dd")
            case "trace":
                return self._trace(self.linear(args[0]), args[0].kind)
            case "norm0" | "norm1" | "norm2" | "norminf" | "rank" | "opnorm1" | "opnorm2" | "opnorminf":
                return self._size(op, self.linear(args[0]), args[0].kind)
            case "eigmin" | "eigmax":
                return self._eigenvalue(term)
            case "re" | "compat":
                return Polynomial.of(call(op, self.number(args[0]).term(), self._set(args[1])), NONNEGATIVE)
            case "sum over":
                return self._sum(term)
            case "max over" | "min over":
                return self._extreme(term)
            case "prob":
                event = self.formula(args[0])
                if event in (TRUE, FALSE):
                    return ONE if event == TRUE else ZERO
                return Polynomial.of(call(op, written(event)), NONNEGATIVE)
            case "expectation":  # linear even where it is undefined, since any linear map extends to a larger space
                parts = _parted(self.number(args[0]), self.is_noisy)
                return Polynomial.sum(c * (ONE if x == ONE else Polynomial.of(call(op, x.term()))) for c, x in parts)
        raise InternalError(f"the operation {op!r} has no normal form")

    def _size(self, op: str, linear: Linear, kind: Kind) -> Polynomial:
        if not linear:
            return ZERO
        scale, rest = words.scale_of(linear)
        scale = scalars.absolute(scalars.sign(scale) if op in ("norm0", "rank") else scale)
        if _is_unit(word_sum(rest, kind)):
            return scale
        if op == "norm2" and len(rest) == 1 and (square := self._inner(rest, rest)).signs() <= NONNEGATIVE:
            return scale * scalars.power(square, Fraction(1, 2))
        if op == "rank" and len(rest) == 1:
            (word,) = rest
            if all(factor.sets for factor in word):
                return scale * self._trace(rest, kind)
            word = words.root_of(word) or word
            rest = {max(word, words.flipped(word), key=lambda each: word_order(each[::-1])): ONE}
        return scale * Polynomial.of(call(op, word_sum(rest, kind)), NONNEGATIVE)

    def _inner(self, left: Linear, right: Linear) -> Polynomial:
        return Polynomial.sum(c * self._entry(word) for word, c in words.times(words.transpose(left), right).items())

    def _entry(self, word: Word) -> Polynomial:
        """The value of a word that begins and ends with a vector."""
        both = (word, words.simplified(words.flipped(word)))
        word = min(both, key=lambda each: (not _is_unit(each[0].term), word_order(each)))
        first, last, middle = word[0].term, word[-1].term, word[1:-1]
        diagonal = all(factor.sets for factor in middle)
        if diagonal and first.op == last.op == "ones":
            return self._trace({middle: ONE}, identity(first.kind).kind)
        if (
            diagonal
            and "ones" in (first.op, last.op)
            and (other := first if last.op == "ones" else last).op in ("abs", "*")
        ):
            head = restrict(other.args[0], middle[0].term.args[1]) if middle else other.args[0]
            return self.number(call("norm1" if other.op == "abs" else "dot", head, *other.args[1:]))
        if _is_unit(first) and not middle and (last is first or last.op == "ones"):
            return ONE
        if _is_unit(first) and diagonal and last.op in ("abs", "sign", "*"):
            inside = (restrict(arg, middle[0].term.args[1]) if middle else arg for arg in last.args)
            return self.number(call(last.op, *(call("at", arg, first.args[1]) for arg in inside)))
        if root := words.root_of(word):
            return Polynomial.of(call("norm2", word_term(root, last.kind)), NONNEGATIVE).power(2)
        vector = word_term(word[1:], first.kind)
        return Polynomial.of(call("at", vector, first.args[1]) if _is_unit(first) else call("dot", first, vector))

    def _trace(self, matrix: Linear, kind: Kind) -> Polynomial:
        return Polynomial.sum(c * self._trace_of(word, kind) for word, c in matrix.items())

    def _trace_of(self, word: Word, kind: Kind) -> Polynomial:
        if not word:
            return self.number(name(kind[0]))
        turns = {
            words.simplified(each[k:] + each[:k]) for each in (word, words.flipped(word)) for k in range(len(word))
        }
        best = min(turns, key=lambda each: (len(each), word_order(each)))
        if len(best) < len(word):
            return self._trace_of(best, kind)
        if len(best) > 1 or not best[0].sets:
            return Polynomial.of(call("trace", word_term(best, kind)), NONNEGATIVE if words.root_of(best) else ANY)
        kept = best[0].term.args[1]
        if kept is S or kept.op == "supp":
            return self.number(call("norm0", THETA_STAR if kept is S else kept.args[0]))
        return Polynomial.of(call("len", kept), NONNEGATIVE)

    def _block(self, matrix: Expr, kept: Expr | None = None) -> Linear:
        diagonal = IDENTITY if kept is None else self.linear(kept)
        return words.times(diagonal, words.times(self.linear(matrix), diagonal))

    def _eigenvalue(self, term: Expr) -> Polynomial:
        matrix = self._block(*term.args)
        scale, rest = words.scale_of(matrix) if matrix else (ONE, matrix)
        if scale.signs() != POSITIVE:
            scale, rest = ONE, matrix
        gram = all(words.root_of(word) is not None and c.signs() <= NONNEGATIVE for word, c in rest.items())
        atom = call(term.op, word_sum(rest, term.args[0].kind), *map(self._set, term.args[1:]))
        return scale * Polynomial.of(atom, NONNEGATIVE if gram else ANY)

    def _sum(self, loop: Expr) -> Polynomial:
        index, body = _opened(loop)
        ranges = self.linear(loop.domain) if loop.domain.kind == "set" else IDENTITY
        everything = name("d") if loop.domain.kind == "set" else loop.domain
        parts = []
        for word, count in ranges.items():
            domain = word[0].term.args[1] if word else everything
            size = self.number(call("len", domain) if word else domain)
            for fixed, moving in _parted(self.number(body), lambda term: index.label in term.names):
                total = Polynomial.of(_closed(loop.op, index, domain, moving.term()), _never_negative_if(moving))
                parts.append(count * fixed * (size if moving == ONE else total))
        return Polynomial.sum(parts)

    def _extreme(self, loop: Expr) -> Polynomial:
        index, body = _opened(loop)
        if not (value := self.number(body)):
            return ZERO
        common = factored([value], only_positive=True)[0]
        scale = scalars.absolute(_parted(common, lambda term: index.label in term.names)[0][0])
        domain = self._set(loop.domain) if loop.domain.kind == "set" else loop.domain
        atom = _closed(loop.op, index, domain, (value * scale.power(-1)).term())
        return scale * Polynomial.of(atom, _never_negative_if(value))

    def _linear(self, term: Expr) -> Linear:
        op, args = term.op, term.args
        match op:
            case "name" | "ones":
                return words.times(self.linear(S) if term is THETA_STAR else IDENTITY, words.letter(term))
            case "identity":
                return IDENTITY
            case "+" | "-":
                return (words.plus if op == "+" else words.minus)(*map(self.linear, args))
            case "neg":
                return words.scaled(self.linear(args[0]), -ONE)
            case "/":
                return words.scaled(self.linear(args[0]), scalars.inverse(self.number(args[1])))
            case "*" if "number" in (args[0].kind, args[1].kind):
                factor, other = args if args[0].kind == "number" else reversed(args)
                return words.scaled(self.linear(other), self.number(factor))
            case "*":
                pairs = [(a, p, b, q) for a, p in self.linear(args[0]).items() for b, q in self.linear(args[1]).items()]
                return words.summed((_entrywise(a, b, term.kind), p * q) for a, p, b, q in pairs)
            case "abs" | "sign":
                if not (vector := self.linear(args[0])):
                    return {}
                scale, rest = words.scale_of(vector)
                kept, rest = words.kept_rows(rest)
                outside = {kept: _OF_NUMBERS[op](scale)}
                return words.times(outside, words.letter(term.with_args(word_sum(rest, term.kind))))
            case "@" | "columns":
                return words.times(*map(self.linear, args))
            case "on":
                return words.times(self.linear(args[1]), self.linear(args[0]))
            case "column":
                return words.times(self.linear(args[0]), words.letter(unit(args[1])))
            case "T":
                return words.transpose(self.linear(args[0]))
            case "inv" | "pinv":
                return words.pseudoinverse(self._block(*args), args[0].kind)
        raise InternalError(f"the operation {op!r} has no normal form")

    def _set(self, term: Expr) -> Expr:
        op, args = term.op, term.args
        if op in ("&", "|"):
            return term.with_args(*sorted(map(self._set, args), key=order))
        if op == "~":
            return inner.args[0] if (inner := self._set(args[0])).op == "~" else ~inner
        if op == "supp":
            if not (vector := self.linear(args[0])):
                return S & ~S
            scale, rest = words.scale_of(vector)
            inner = word_sum(vector if 0 in scale.signs() else rest, "d")
            return S if inner is THETA_STAR else term.with_args(inner)
        if op == "where":
            index, body = _opened(term)
            return _closed(op, index, term.domain, written(self.formula(body)))
        if op != "name":
            raise InternalError(f"the operation {op!r} has no normal form")
        return term

    def _diagonal(self, term: Expr) -> Linear:
        term = self._set(term)
        if term.op not in ("~", "&", "|"):
            return {(words.keeping(frozenset({term})),): ONE}
        parts = list(map(self.linear, term.args))
        if term.op == "~":
            return words.minus(IDENTITY, *parts)
        return words.times(*parts) if term.op == "&" else words.minus(words.plus(*parts), words.times(*parts))

    def _formula(self, statement: Expr) -> Formula:
        op, args = statement.op, statement.args
        match op:
            case "==" | "!=" if args[0].kind in INDICES:
                same = TRUE if args[0] is args[1] else Proposition(logic("==", *sorted(args, key=order)), True)
                return same if op == "==" else negation(same)
            case "<=" | "<" | "==" | ">=" | ">" | "!=":
                return compared(self.number(args[0]) - self.number(args[1]), frozenset(COMPARISONS[op]))
            case "and" | "or":
                return joined(op, map(self.formula, args))
            case "not":
                return negation(self.formula(args[0]))
            case "in":
                return self._member(args[0], self._set(args[1]))
            case "all" | "any":
                return self._quantified(statement)
            case "some" | "always":  # for some minimiser; for every noise and every minimiser
                inner = written(self.formula(args[0]))
                moves = inner.names & self.minimisers if op == "some" else self.is_noisy(inner)
                return Proposition(logic(op, inner), True) if moves else self.formula(args[0])
            case "integrable":
                inner = self.number(args[0]).term()
                return TRUE if self._tame(inner) else Proposition(logic(op, inner), True)
        raise InternalError(f"the operation {op!r} has no normal form")

    def _member(self, index: Expr, kept: Expr) -> Formula:
        if kept.op == "~":
            return negation(self._member(index, kept.args[0]))
        if kept.op in ("&", "|"):
            return joined("and" if kept.op == "&" else "or", (self._member(index, part) for part in kept.args))
        if kept is S or kept.op == "supp":
            return self.formula(logic("!=", call("at", THETA_STAR if kept is S else kept.args[0], index), number(0)))
        return self.formula(kept.body_at(index)) if kept.op == "where" else Proposition(logic("in", index, kept), True)

    def _quantified(self, loop: Expr) -> Formula:
        """As "for every column" or "for every row", or the negation of that. There is at least one of each."""
        index, body = _opened(loop)
        inner = self.formula(body if loop.op == "all" else logic("not", body))
        domain = loop.domain
        if domain.kind == "set":
            inner, domain = joined("or", [negation(self.formula(logic("in", index, domain))), inner]), name("d")
        every = _for_every(index, domain, inner)
        return every if loop.op == "all" else negation(every)

    def _tame(self, term: Expr) -> bool:
        """True only if the term is at most a polynomial in the size of the noise, so that it has an expectation."""
        if not self.is_noisy(term):
            return True
        if term.kind == "set" or term.op in ("name", "len"):
            return not term.names & self.minimisers
        if term.op == "**":
            return (constant(term.args[1]) or -1) > 0 and self._tame(term.args[0])
        if term.op == "/":
            return not self.is_noisy(term.args[1]) and self._tame(term.args[0])
        return term.op in _TAME and all(map(self._tame, term.args))


def _entrywise(first: Word, second: Word, kind: Kind) -> Word:
    kept: Word = ()
    factors = []
    for word in (first, second):
        own = word[:1] if word[0].sets else ()
        kept += own
        factors.append(word[len(own) :])
    others = [word for word in factors if word[0].term.op != "ones"]
    if len(others) < 2:
        return words.simplified(kept + (others or factors)[0])
    product = Expr("*", kind, tuple(sorted((word_term(word, kind) for word in others), key=order)))
    return words.simplified(kept + next(iter(words.letter(product))))
