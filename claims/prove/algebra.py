"""Terms in normal form, so that linear algebra and the laws of log need no solver. Valid wherever a term is defined.

A vector is a linear combination of words such as X.T @ X @ v[S]. A number is a polynomial in unknowns, each of which
stands for a scalar, a norm, an inner product of two words, or a function value.
"""

from fractions import Fraction
from functools import lru_cache

from flint import fmpq

from claims.kernel import vocabulary
from claims.kernel.terms import BINDERS, NORMS, Expr, call, constant, loop_depth, name, number
from claims.prove.polynomial import NOT_NEGATIVE, POSITIVE, REAL, Polynomial, TooLarge
from claims.syntax.kinds import MAX_EXPONENT
from claims.syntax.text import text

Word = tuple[str, ...]  # operators from the left ("X", "X.T", "S"), and last the vector that they act on
Combination = dict[Word, Polynomial]

ONE = Polynomial.constant(1)
_N = Polynomial.unknown(POSITIVE, "n")
_STAR, _EPS, _DELTA = "d theta_star", "n eps", "d Delta"
_NAMED: dict[str, Combination] = {
    "theta_hat": {(_STAR,): ONE, (_DELTA,): ONE},
    "Y": {("X", _STAR): ONE, (_EPS,): ONE},
}
_TRANSPOSED = {"X": "X.T", "X.T": "X", "S": "S"}
_LOGS: dict[str, Polynomial] = {}  # the logarithm of each unknown that stands for an exponential or a root


@lru_cache(maxsize=65536)
def lowered(expr: Expr) -> Expr:
    """The same value and domain with fewer forms: whole powers only, min and max of two, and kappa as re(3)."""
    if expr is name("kappa"):
        return call("re", number(3))
    expr = expr.with_args(*map(lowered, expr.args)) if expr.args else expr
    if expr.op in ("min", "max") and len(expr.args) > 2:
        return call(expr.op, expr.args[0], lowered(call(expr.op, *expr.args[1:])))
    if expr.op != "**":
        return expr
    base, k = expr.args[0], constant(expr.args[1])
    if k is None or k.denominator > 2:
        return call("exp", expr.args[1] * call("log", base))
    power = (base if k.denominator == 1 else call("sqrt", base)) ** number(abs(k.numerator))
    return power if k >= 0 else number(1) / power


def generic_index(binder: Expr) -> Expr:
    """A name for the bound index that depends on nothing but the depth of nesting."""
    return name(f"#{loop_depth(binder)}", binder.index.kind)


def _combined(*parts: tuple[Polynomial, Combination]) -> Combination:
    total: Combination = {}
    for factor, combination in parts:
        for word, c in combination.items():
            total[word] = total.get(word, Polynomial()) + factor * c
    return {word: total[word] for word in sorted(total) if total[word].terms}


def _applied(operator: str, word: Word) -> Word:
    return word if operator == "S" and word[0] in ("S", _STAR) else (operator, *word)


def combination_key(combination: Combination) -> str:
    return repr([(word, c.key) for word, c in combination.items()])


@lru_cache(maxsize=65536)
def vector(expr: Expr) -> Combination:
    op, args = expr.op, expr.args
    if op == "name":  # an index stands for its unit vector
        return _combined((ONE, _NAMED.get(expr.label, {(f"{expr.kind} {expr.label}",): ONE})))
    if op in ("+", "-"):
        return _combined((ONE, vector(args[0])), (ONE if op == "+" else -ONE, vector(args[1])))
    if op in ("neg", "/"):
        return _combined((-ONE if op == "neg" else _inverse(scalar(args[1])), vector(args[0])))
    if op == "*" and "number" in (args[0].kind, args[1].kind):
        factor, inner = args if args[0].kind == "number" else args[::-1]
        return _combined((scalar(factor), vector(inner)))
    if op in ("X@", "X.T@", "column", "on"):
        operator = {"X.T@": "X.T", "on": "S"}.get(op, "X")
        image = _combined(*((c, {_applied(operator, word): ONE}) for word, c in vector(args[0]).items()))
        return _combined((ONE, vector(args[0])), (-ONE, image)) if expr.label == "Sc" else image
    return {(f"{expr.kind} {op}{[combination_key(vector(arg)) for arg in args]}",): ONE}


@lru_cache(maxsize=65536)
def _inner(left: Word, right: Word) -> Polynomial:
    """Move every operator to one side; of the two ways to do so, take the first in the alphabet."""

    def moved(source: Word, target: Word) -> Word:
        for operator in source[:-1]:
            target = _applied(_TRANSPOSED[operator], target)
        return source[-1], *(target[1:] if source[-1] == _STAR and target[0] == "S" else target)

    word = min(moved(left, right), moved(right, left))
    # An unknown over n rows is taken per row, which leaves most claims free of n.
    rows = word.count("X.T") + (word[0].startswith("n ") and not word[-1].startswith("row "))
    return Polynomial.unknown(REAL, f"dot{word}") * _N**rows


def dot(left: Combination, right: Combination) -> Polynomial:
    return Polynomial(t for u, a in left.items() for v, b in right.items() for t in (a * b * _inner(u, v)).terms)


def _norm(op: str, combination: Combination) -> Polynomial:
    if not combination:
        return Polynomial()
    first, coefficient = next(iter(combination.items()))
    factor, sign, _ = coefficient.split()
    unit = _combined((factor**-1 * Polynomial.constant(sign), combination))
    unknown = Polynomial.unknown(NOT_NEGATIVE, op + combination_key(unit))
    return unknown if op == "norm0" else factor * unknown * _N ** first.count("X.T")


def _inverse(p: Polynomial) -> Polynomial:
    if len(p.terms) == 1:
        return p**-1
    factor, sign, rest = p.split()
    return (factor * Polynomial.constant(sign)) ** -1 * Polynomial.unknown(REAL, f"1/{rest.key}")


def _log(p: Polynomial) -> Polynomial:
    if len(p.terms) != 1 or p.terms[0][1] < 0 or any(unknown[0] == REAL for unknown in p.unknowns):
        return Polynomial.unknown(REAL, f"log{p.key}")
    # The product is positive, so each factor that cannot be negative is positive.
    monomial, c = p.terms[0]
    parts = [(k, _LOGS.get(unknown) or Polynomial.unknown(REAL, f"log {unknown}")) for unknown, k in monomial]
    for whole, side in ((int(c.p), 1), (int(c.q), -1)):
        for prime in (2, 3, 5, 7):
            while whole % prime == 0:
                whole //= prime
                parts.append((side, Polynomial.unknown(POSITIVE, f"log {prime}")))
        parts += [(side, Polynomial.unknown(POSITIVE, f"log {whole}"))] * (whole > 1)
    return sum((Polynomial.constant(k) * part for k, part in parts), Polynomial())


@lru_cache(maxsize=65536)
def scalar(expr: Expr) -> Polynomial:
    op, args = expr.op, expr.args
    match op:
        case "number":
            return Polynomial.constant(fmpq(*Fraction(expr.label).as_integer_ratio()))
        case "name":
            positive = expr.label in ("n", "d", *vocabulary.POSITIVE)
            return Polynomial.unknown(POSITIVE if positive else NOT_NEGATIVE if expr.label == "s" else REAL, expr.label)
        case "+" | "-":
            return scalar(args[0]) + (scalar(args[1]) if op == "+" else -scalar(args[1]))
        case "*" | "/":
            return scalar(args[0]) * (scalar(args[1]) if op == "*" else _inverse(scalar(args[1])))
        case "neg":
            return -scalar(args[0])
        case "**":
            base, k = args[0], int(args[1].label)
            if k > MAX_EXPONENT:  # it can become a literal when lam is put to zero
                raise TooLarge
            if base.op not in ("norm2", "sqrt"):
                return scalar(base) ** k
            square = scalar(base.args[0]) if base.op == "sqrt" else dot(vector(base.args[0]), vector(base.args[0]))
            return square ** (k // 2) * scalar(base) ** (k % 2)
        case "dot" | "at":
            return dot(vector(args[0]), vector(args[1]))
        case "log":
            return _log(scalar(args[0]))
        case "exp" | "sqrt":
            inner = scalar(args[0])
            unknown = Polynomial.unknown(POSITIVE if op == "exp" else NOT_NEGATIVE, op + inner.key)
            logarithm = inner if op == "exp" else _log(inner) * Polynomial.constant(fmpq(1, 2))
            _LOGS.update(dict.fromkeys(unknown.unknowns, logarithm))
            return unknown
        case "abs":
            factor, _, rest = scalar(args[0]).split()
            return factor * (Polynomial.unknown(NOT_NEGATIVE, f"abs{rest.key}") if rest.unknowns else rest)
        case "prob":
            return Polynomial.unknown(NOT_NEGATIVE, f"prob {text(args[0])}")
    if op in NORMS:
        return _norm(op, vector(args[0]))
    if op in BINDERS:
        index = generic_index(expr)
        return Polynomial.unknown(REAL, f"{op} {index.label} in {expr.domain} {scalar(expr.body_at(index)).key}")
    return Polynomial.unknown(
        NOT_NEGATIVE if op in ("re", "compat") else REAL, f"{op}{[scalar(arg).key for arg in args]}"
    )
