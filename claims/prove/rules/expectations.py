"""Expectations: of terms in the noise alone by the facts, and of others through bounds that hold for every noise."""

from collections.abc import Iterator
from itertools import permutations

from claims.core.model import EPS, SIGMA, D, X
from claims.core.terms import Expr, call, number, sides
from claims.prove.find.given import STEP, cancel_assuming_nonzero
from claims.prove.find.theory import Theory
from claims.prove.rules.entries import vectorised
from claims.prove.rules.estimators import closed_form
from claims.prove.rules.noise import linear_part, noise_matrix, variances

_ZERO, _TWO = number(0), number(2)


def _factors(theory: Theory, inner: Expr) -> list[Expr]:
    """Those of a product, with a square counted twice."""
    ((monomial, _),) = theory.normal.number(inner).terms.items()
    return [atom.term for atom, k in sorted(monomial, key=repr) if k in (1, 2) for _ in range(int(k))]


def _of_noise(theory: Theory, inner: Expr) -> None:
    normal, factors = theory.normal, _factors(theory, inner)
    directions = [linear[0] for x in factors if (linear := linear_part(normal, normal.number(x)))]
    if len(directions) == len(factors) == 1:
        theory.use("sub-Gaussian noise is centred", {"p": directions[0]})
    elif len(directions) == len(factors) == 2:
        theory.use("Gaussian covariance", dict(zip("pq", directions, strict=True)))
        for direction in directions:
            theory.use("sub-Gaussian variance/one direction", {"p": direction})
    for term in dict.fromkeys(factors):
        _of_atom(theory, term)
    if "exp" in inner.ops and (linear := linear_part(normal, normal.number(call("log", inner)))):
        theory.use("definition of sub-Gaussian noise", {"p": linear[0]})
        theory.use("Gaussian moment generating function", {"p": linear[0]})
        if normal.number(plain := call("exp", call("dot", linear[0], EPS))) != normal.number(inner):
            _between(theory, plain, inner, plain)


def _of_atom(theory: Theory, term: Expr) -> None:
    normal = theory.normal
    if term.op not in ("max over", "norminf", "norm2", "dot"):
        return
    vector = vectorised(term.body, term.index) if term.op == "max over" else term.args[-1]
    if vector is None or (matrix := noise_matrix(normal, vector)) is None:
        return
    if term.op in ("max over", "norminf") and vector is EPS:
        theory.use("maximal inequality/the noise itself", {})
    elif term.op == "norm2":
        theory.use("sub-Gaussian variance", {"M": matrix})
        theory.use("Gaussian covariance/trace", {"M": matrix.T @ matrix})
        if len(normal.linear(vector)) > 1 or "pinv" in vector.ops:
            _between(theory, call("dot", vector, vector), term**_TWO, call("dot", vector, vector))
    elif term.op == "dot" and term.args[0] is EPS:
        theory.use("Gaussian covariance/trace", {"M": matrix})
        theory.use("sub-Gaussian variance", {"M": matrix}, brings=2)
    elif term.op in ("max over", "norminf"):
        for b in variances(theory):
            theory.use("maximal inequality" + "/two-sided" * (term.op == "norminf"), {"Z": matrix.T, "b": b})


def _between(theory: Theory, low: Expr, middle: Expr, high: Expr) -> None:
    theory.use("expectation is monotone", {"a": low, "b": middle, "c": high})


def _expanded(term: Expr) -> Expr:
    squares = (x for x in term.walk() if x.op == "**" and x.args[0].op == "norm2" and x.args[1] is _TWO)
    return term.replace({x: call("dot", x.args[0].args[0], x.args[0].args[0]) for x in squares})


def _bounds(theory: Theory, mean: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Guesses at terms in the noise alone that enclose a term."""
    normal, inner = theory.normal, mean.args[0]
    solutions = {each.variables[0]: closed_form(normal, each) for each in theory.goal.own_estimators}
    exact = _expanded(inner.replace({old: new for old, new in solutions.items() if new}))
    if not exact.names & theory.goal.minimisers:
        if exact is not inner:
            yield (normal.number(exact).term(),) * 2
        return
    for given in list(theory.givens.values()):
        if given.fact == STEP and (pair := sides(given.says)):
            if normal.number(pair[0]) == normal.number(inner):
                yield _ZERO, pair[1]
        elif given.fact == STEP and given.says.op == "==" and normal.number(given.says.args[0]) == normal.number(inner):
            yield given.says.args[1], given.says.args[1]
    largest = call("norminf", X.T @ EPS)
    if (pair := sides(theory.target)) and pair[0] is mean:
        for b in variances(theory):  # the multiple of the largest correlation whose mean is at most the claim's bound
            most = SIGMA * call("sqrt", _TWO * b * call("log", _TWO * D))
            yield _ZERO, cancel_assuming_nonzero(normal.number(pair[1] / most)).term() * largest


def _written(theory: Theory) -> list[Expr]:
    return [term for term in theory.at_hand.written if term.op == "expectation"]


def enclose(theory: Theory) -> None:
    for mean in _written(theory):
        for low, high in _bounds(theory, mean):
            _between(theory, low, mean.args[0], high)


def compare(theory: Theory) -> None:
    for first, second in permutations(_written(theory), 2):
        _between(theory, first.args[0], first.args[0], second.args[0])


def _in_the_noise_alone(theory: Theory) -> Iterator[Expr]:
    """What stands under each expectation, and then under those that the facts about them brought in."""
    for _ in range(2):
        for mean in theory.at_hand.of("expectation"):
            if not mean.names & theory.goal.minimisers and theory.once_a_level(mean):
                yield mean.args[0]


def moments(theory: Theory, by_jensen: bool = False) -> None:
    for inner in _in_the_noise_alone(theory):
        _of_noise(theory, inner)
        if by_jensen and len(_factors(theory, inner)) == 1:
            theory.use("Jensen's inequality", {"a": inner})
            _between(theory, _ZERO, inner, inner)
