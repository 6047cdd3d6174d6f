"""What a proof takes on trust is tested against the exact evaluator, on instances that meet its premise."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from random import Random

import numpy as np
import pytest
from fuzzing import SETTING, indices, term, world
from msgspec import convert

from claims.core.errors import BadCertificate
from claims.core.model import X
from claims.core.terms import OVER_NOISE, Expr, call, logic, name, number
from claims.kernel.evaluate.truth import FALSE, TRUE, UNDEFINED
from claims.kernel.numbers import Undefined, bounds
from claims.kernel.proof.axioms import AXIOMS
from claims.kernel.proof.certificate import Certificate
from claims.kernel.proof.checker import Library, check, lemma_goal
from claims.kernel.proof.fact import Fact
from claims.kernel.proof.goal import Goal
from claims.library import LEMMAS, LIBRARY
from claims.library.build import typings
from claims.solve.floats import exact

CASES = [12, pytest.param(200, marks=pytest.mark.thorough)]
NEAR = number(Fraction(1, 1000))
# Sums of unlike roots are only enclosed, so the terms that stand for placeholders have none.
IRRATIONAL = {"sqrt", "log", "exp", "**", "norm2", "opnorm2", "eigmin", "eigmax"}


def nearly(statement):
    """With room in each comparison that allows equality, which enclosures and rounded vectors cannot confirm."""
    if statement.op in ("and", "or", "all"):
        return statement.with_args(*map(nearly, statement.args))
    if statement.op not in ("==", "<=", ">=") or statement.args[0].kind != "number":
        return statement
    gap = statement.args[0] - statement.args[1]
    return logic("<=", {"==": call("abs", gap), "<=": gap, ">=": -gap}[statement.op], NEAR)


def stand_in(random, each, kind, noisy):
    if kind in INDICES:
        return random.choice(indices(each, kind))
    if kind == "dn":
        return stand_in(random, each, "nd", noisy).T
    while True:
        found = term(random, kind, random.randint(0, 2), without=frozenset() if noisy else SETTING.noisy)
        with suppress(Undefined):
            if not found.ops & IRRATIONAL and "c_max" not in found.names and each.value(found) is not None:
                return found


def is_large(value):
    return logic(">", call("abs" if value.kind == "number" else "norm1", value), number(20))


def floats(each, matrix):
    places = indices(each, "column" if matrix.kind[1] == "d" else "row")
    columns = [each.value(Expr("column", matrix.kind[0], (matrix, k))) for k in places]
    return np.array([[float(bounds(x)[0]) for x in column] for column in columns]).T


def directions(each, table, length):
    """Vectors that may attain something: signs, eigenvectors, null vectors, and the directions of certificates."""
    terms = {label.label: value for label, value in table.items()}
    kept = np.isin(range(length), sorted(each.value(terms["T"]))) if "T" in terms else np.ones(length, bool)
    found = [np.array(signs, float) for signs in product((1, -1, 0), repeat=length)]
    found += [np.array([float(x) for x in c.direction]) for c in each.evidence().certificates.values() if c.direction]
    matrix = floats(each, terms.get("M", X))
    blocks = [(kept, (matrix.T @ matrix)[kept][:, kept]), (np.ones(length, bool), matrix.T @ matrix)]
    for places, block in blocks + ([(kept, matrix[kept][:, kept])] if matrix.shape == (length, length) else []):
        for eigenvector in np.linalg.eigh(block)[1].T:
            found.append(np.zeros(length))
            found[-1][places] = eigenvector
    sizes = (np.linalg.norm, lambda u: abs(u).max(), lambda u: abs(u[kept]).sum())
    return [u / size(u) for u in found for size in sizes if size(u) > 1e-9]


def combinations(each, table):
    """For each set of columns of M, the vector on it whose image is nearest to that of u."""
    terms = {label.label: value for label, value in table.items()}
    matrix, u = floats(each, terms["M"]), np.array([float(bounds(x)[0]) for x in each.value(terms["u"])])
    return [np.linalg.pinv(matrix * kept) @ matrix @ u * kept for kept in product((0, 1), repeat=len(u))]


def attempts(each, fact, declared, formula, table):
    """The truth of the formula, for each value that might be the one that it promises."""
    if not fact.exists:
        truth = each.truth(formula)
        yield truth if truth in (TRUE, FALSE, UNDEFINED) else each.truth(nearly(formula))
        return
    promised = name("#", dict(declared)[fact.exists])
    if promised.kind in INDICES:
        yield from (each.truth(formula.replace({promised: k})) for k in indices(each, promised.kind))
        return
    for part in formula.walk():
        if part.op in ("re", "compat"):
            each.value(part)
    formula, evidence = nearly(formula), each.evidence()
    length = len(each.design.counts[promised.kind])
    for u in combinations(each, table) if fact.exists == "v" else directions(each, table, length):
        vectors = {**evidence.vectors, "#": [exact(x) for x in u]}
        yield each.varied(vectors=vectors, certificates=evidence.certificates).truth(formula)


def verdicts(fact, declared, draws):
    """Its truth on each random instance that meets its premise."""
    random, (assume, formula) = Random(f"{fact.key} {declared}"), fact.read(declared)
    of_noise = bool(formula.ops & {*OVER_NOISE})
    for _ in range(draws):
        each = world(random, law="gaussian" if fact.gaussian else None)
        table = {
            name(label, kind): stand_in(random, each, kind, noisy=label in fact.random or not of_noise)
            for label, kind in declared
        }
        if fact.exists:
            kind = dict(declared)[fact.exists]
            table[name(fact.exists, kind)] = name("#", kind)
        if of_noise and any(value.names & SETTING.minimisers for value in table.values()):
            continue
        if "exp" in formula.ops and any(each.truth(is_large(value)) is TRUE for value in table.values()):
            continue  # the evaluator does not enclose a huge exponential
        if of_noise and "b" in fact.placeholders and not fact.random:  # a bound on variances is seldom drawn
            table[name("b")] = number(random.choice((1, 2, 4, 9, 20)))
        if fact.random and each.truth(logic("<=", *[call("expectation", table[name(fact.random)])] * 2)) is not TRUE:
            continue  # its term is undefined at another noise
        if each.truth(assume.replace(table)) is TRUE:
            truths = set()
            for truth in attempts(each, fact, declared, formula.replace(table), table):
                truths.add(truth)
                if truth is TRUE:
                    break
            yield TRUE if TRUE in truths else FALSE if truths <= {FALSE, UNDEFINED} else None


def assert_holds(fact, cases):
    assert list(typings(fact)), "it cannot be read"
    for declared in typings(fact):
        found = list(islice(verdicts(fact, declared, 40 * cases), cases))
        assert FALSE not in found, f"it is false for {declared}"
        assert found.count(TRUE) >= cases / 4, f"its premise is seldom met for {declared}"


@pytest.mark.parametrize("cases", CASES)
@pytest.mark.parametrize("key", AXIOMS)
def test_an_axiom_holds_in_every_typing(key, cases):
    assert_holds(AXIOMS[key], cases)


@pytest.mark.parametrize(
    "wrong",
    [
        Fact("norms", "norm1(u[T])**2 <= norm2(u)**2"),
        Fact("undefined", "sqrt(a)**2 == a"),
        Fact("no such index", "u[i] > 0", exists="i"),
        Fact("no such vector", "norm2(M @ u) == 0 and norm2(u) == 1", exists="u"),
        Fact("another eigenvalue", "norm2(u) == 1 and norm2(M @ u - trace(M) * u) == 0", "M == M.T", exists="u"),
        Fact("too few columns", "norm2(M @ v - M @ u) == 0 and norm0(v) < rank(M)", "rank(M) > 0", exists="v"),
        Fact("singular", "norm2(pinv(M) @ M @ u - u) == 0"),
        Fact("variance", "expectation(dot(p, eps)**2) == sigma**2 * norm2(p)**2"),
        Fact("tail", "prob(dot(p, eps) >= a) <= exp(-a**2 / (2 * sigma**2 * b)) / 2", "a >= 0 and b > norm2(p)**2"),
        Fact("curvature", "re(1, T) == norm2(X @ u)**2 / n + 1 and norm2(u[T]) == 1", "len(T) > 0", exists="u"),
    ],
    ids=lambda fact: fact.key,
)
def test_a_wrong_axiom_would_be_caught(wrong):
    with pytest.raises(AssertionError, match="it is false"):
        assert_holds(wrong, 60)


def test_an_axiom_whose_premise_is_never_met_would_be_caught():
    with pytest.raises(AssertionError, match="seldom met"):
        assert_holds(Fact("empty", "a > 0", "norm1(u) < 0"), 4)


@pytest.mark.parametrize("key", LEMMAS)
def test_the_stored_proof_of_a_lemma_checks_in_every_typing(key):
    assert key not in AXIOMS
    assert list(typings(LEMMAS[key]))
    for declared in typings(LEMMAS[key]):
        proof = LIBRARY.proof(key, declared)
        assert proof, "run python -m claims.library.build"
        check(lemma_goal(LEMMAS[key], declared), proof, LIBRARY.before(key))


@pytest.mark.thorough
@pytest.mark.parametrize("key", LEMMAS)
def test_a_lemma_is_never_false(key):
    for declared in typings(LEMMAS[key]):
        assert FALSE not in islice(verdicts(LEMMAS[key], declared, 400), 40)


def test_a_lemma_is_checked_before_it_is_used():
    lemma, clash = Fact("wish", "a > 0"), {"rule": "clash", "between": [0, 1]}
    line = {"says": "a > 0", "using": [{"fact": "wish", "with": {"a": "a"}}], "absurd": clash}
    circular = convert({"lines": [line]}, Certificate)
    goal = Goal.of(replace(SETTING, formula="a > 0"))
    for proof, reason in ((None, "has no proof"), (circular, "unknown fact")):
        with pytest.raises(BadCertificate, match=reason):
            check(goal, circular, Library({"wish": lemma}, lambda key, declared, proof=proof: proof))
