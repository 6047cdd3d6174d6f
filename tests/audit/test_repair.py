"""A repair is what the author meant, or there is none."""

from itertools import pairwise

import pytest
from support import PENALTY

from claims.audit.deciding.repair import repairs
from claims.audit.edits.edit import RARE, Change, Edit
from claims.audit.edits.slips import corrections, is_far_fetched
from claims.core.terms import number
from claims.search.refute import refute
from claims.syntax.statement import Statement

FIT = "norm2(X @ Delta)**2 / n"


def repaired(statement, **chain):
    found = repairs(statement, refute(statement).counterexamples, **chain)
    return [repair.statement.conclusion for repair in found]


@pytest.mark.parametrize(
    ("printed", "meant"),
    [
        (f"{FIT} <= 3 * norm1(Delta[S])", f"{FIT} <= 3 * lam * norm1(Delta[S])"),
        ("norm1(Delta[Sc]) <= 2 * norm1(Delta[S])", "norm1(Delta[Sc]) <= 3 * norm1(Delta[S])"),
    ],
)
def test_the_first_repair_is_the_statement_that_was_meant(printed, meant):
    statement = Statement(printed, (PENALTY,))
    assert repaired(statement)[0] is statement.read(meant)


def test_a_lost_two_lambda_is_put_back():
    basic = f"{FIT} / 2 <= dot(eps, X @ Delta) / n + %s(norm1(theta_star) - norm1(theta_hat))"
    statement = Statement(basic % "", loss_scale="1/(2*n)", penalty_scale="2")
    assert statement.read(basic % "2 * lam * ") in repaired(statement)


def test_no_repair_swaps_in_a_term_that_is_always_zero_or_breaks_the_line_before():
    lines = [
        "norm1(Delta) / 2 - norm1(theta_hat)",
        "norm1(Delta[S]) / 2 + norm1(theta_hat[Sc]) - norm1(theta_hat[Sc])",
        "norm1(Delta[S]) / 2 - norm1(theta_hat[Sc]) / 2",
    ]
    first, second = (Statement(f"{a} {sign} {b}") for (a, b), sign in zip(pairwise(lines), ("<=", "=="), strict=True))
    mended = f"norm1(Delta[S]) / 2 + norm1(theta_hat[Sc]) / 2 - norm1(theta_hat[Sc]) == {lines[2]}"
    found = repaired(second, before=[first])
    assert found[0] is second.read(mended)
    assert not [each for each in found if "theta_star" in each.names]


def test_what_is_far_from_any_truth_gets_no_repair():
    assert repaired(Statement("norm1(theta_hat) + 1 <= norm2(eps)")) == []


def test_no_repair_swaps_in_a_term_that_a_hypothesis_makes_zero():
    assert repaired(Statement("norm2(Delta) == 0", ("norm2(X @ Delta)**2 / n == 0",))) == []


@pytest.mark.parametrize(
    "formula",
    ["prob(norm1(eps) > 0) <= 1/2", "prob(norm1(eps) > 0) < 1", "prob(norm1(eps) == 0) >= 1/2", "2 * prob(n > 1) <= 1"],
)
def test_no_repair_is_a_bound_that_every_probability_meets(formula):
    for repair in repaired(Statement(formula)):
        (chance,) = (node for node in repair.walk() if node.op == "prob")
        extremes = (Statement(formula).concluding(repair.replace({chance: number(k)})) for k in (0, 1))
        assert any(refute(each).counterexamples for each in extremes)


@pytest.mark.parametrize("formula", ["b == 0", "norm1(b) == 0", "norm1(b) <= norm1(theta_hat)"])
def test_no_repair_speaks_of_another_estimator(formula):
    statement = Statement(formula, ("lam >= norminf(X.T @ Y) / n",), let=("b = lasso(lam / 4)",))
    for repair in repaired(statement):
        assert statement.estimators_of(repair.names) == statement.estimators_of(statement.conclusion.names)


def test_every_kind_of_edit_reads_back_from_its_words():
    formula = Statement(f"2 * {FIT} + max(abs(Delta[k]) for k in S) < lam * sqrt(s) * norm1(Delta)").conclusion
    edits = {edit for each in (formula, Statement("n == d").conclusion) for edit, _ in corrections(each)}
    edits |= {Edit(Change.CARRIED), Edit(Change.SYMBOL, "n", "d", throughout=True)}
    assert {edit.change for edit in edits} == {*Change}
    for edit in edits:
        read = Edit.read(str(edit))
        assert (str(read), read.change, read.rarity) == (str(edit), edit.change, edit.rarity)


def test_a_usual_factor_is_likelier_than_another():
    assert [Edit(Change.FACTOR, factor).rarity for factor in ("lam", "2 * lam", "sigma")] == [0, 1, RARE]
    assert [is_far_fetched([words]) for words in ("symbol: a factor lam", "relation: >= for <=")] == [False, True]


@pytest.mark.parametrize(
    ("formula", "mended"),
    [
        ("dot(u, A @ v) == dot(A @ u, v)", ("dot(u, A @ v) == dot(A.T @ u, v)", "dot(u, A.T @ v) == dot(A @ u, v)")),
        ("dot(u, v) <= norm2(u) * norm2(u)", ("dot(u, v) <= norm2(v) * norm2(u)", "dot(u, v) <= norm2(u) * norm2(v)")),
        (
            "dot(u, A @ B @ v) == dot(A.T @ B.T @ u, v)",
            ("dot(u, B @ A @ v) == dot(A.T @ B.T @ u, v)", "dot(u, A @ B @ v) == dot(B.T @ A.T @ u, v)"),
        ),
    ],
)
def test_a_slip_in_letters_of_any_size_is_repaired(formula, mended):
    statement = Statement(formula, vectors=("u:m", "v:m"), matrices=("A:m,m", "B:m,m"))
    assert repairs(statement, refute(statement).counterexamples, 0)[0].formula in mended
