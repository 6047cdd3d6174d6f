import math
from dataclasses import replace

import numpy as np
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st
from support import ONE_BY_ONE, holds, statement

from claims.audit.single import evaluate
from claims.core.errors import BadCertificate
from claims.kernel.evaluate import laws
from claims.kernel.evaluate.algebra import spectrum
from claims.kernel.evaluate.design import curvature
from claims.kernel.evaluate.design.matrix import Design
from claims.kernel.evaluate.instance import Instance, Regression
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import Undefined, bounds
from claims.solve.curvature import propose_certificate
from claims.solve.floats import exact
from strategies import designs, rationals

THREE = fmpq(3)


def design_of(X):
    return Design(map(exact, row) for row in X)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("0.1 + 0.2 == 0.3", True),
        ("lam / norm1(eps) >= 0", None),
        ("lam / norm1(eps) == lam / norm1(eps)", None),
        ("not (sqrt(-lam) >= 0)", None),
        ("norm1(eps) == 0 or lam / norm1(eps) < 0", True),
        ("norm1(eps) > 0 and lam / norm1(eps) < 0", False),
        ("exp(log(3)) == 3", None),
        ("exp(log(3)) < 3", None),
        ("log(3) < 1.0986122886681096913953", True),
        ("(-8)**(1/3) < 0", None),
        ("max(theta_star[Sc]) <= 0", None),
        ("min(theta_star[S]) == 4 and kappa == 1/4", True),
    ],
)
def test_logic_has_three_values(formula, expected):
    assert holds(formula) is expected


def test_kappa_is_undefined_without_a_support_and_unmet_hypotheses_give_no_answer():
    assert holds("kappa >= 0", theta_star=[0]) is None
    assert holds("lam < 0", "n > 1") is None


def test_a_restriction_ranges_over_its_own_coordinates():
    two = {"X": [[1, 0], [0, 1]], "theta_star": [2, 0], "eps": [0, 0], "lam": "1/4"}
    assert holds("min(abs(theta_star[S])) == 2 and min(abs(theta_star)) == 0", on=two)
    assert holds("sign(theta_hat) == sign(theta_star)", on=two)


def test_an_instance_may_give_the_response_in_place_of_the_noise():
    assert holds("norm1(eps) == 1", on={"X": [[2]], "theta_star": [1], "Y": [3], "lam": 1})


def test_the_scales_change_the_objective():
    unscaled = {"X": [[1], [1]], "theta_star": [3], "eps": [0, 0], "lam": 1}
    for scales, solution in [({}, "2"), ({"loss_scale": "1/2"}, "5/2"), ({"penalty_scale": "2"}, "1")]:
        assert evaluate(statement("norm1(theta_hat) > 0", **scales), unscaled).instance["theta_hat"] == [solution]


@given(designs(max_d=4), st.integers(1, 2), st.lists(rationals(4), min_size=8, max_size=8), st.booleans())
def test_no_direction_of_the_cone_is_flatter_than_the_lower_ends(X, s, directions, refined):
    design = design_of(X)
    S = tuple(range(min(s, design.d)))
    kappa, compat = (
        bounds(curvature.cone_constant(design, S, THREE, propose_certificate(design, w, S, THREE, refined), w != "re"))
        for w in ("re", "compat")
    )
    assert 0 <= kappa[0] <= kappa[1]
    assert kappa[0] <= compat[0] <= compat[1]
    for D in (list(map(exact, direction[: design.d])) for direction in directions):
        inside = sum(abs(D[i]) for i in S)
        if inside and sum(map(abs, D)) <= 4 * inside:
            assert design.curvature(D) >= kappa[0] * sum(x * x for x in D)
            assert design.curvature(D) * len(S) >= compat[0] * inside**2


def test_the_cone_constants_of_a_design_worked_by_hand():
    # With D = (1, -3), X @ D is 1/4, norm2(D)**2 is 10 and norm1(D[S]) is 1.
    wide = {"X": [[1, "1/4"]], "theta_star": [1, 0], "eps": [0], "lam": 1}
    assert holds("kappa == 1/160 and compat(3) == 1/16 and re(4) == 0 and irrepresentable == 1/4", on=wide)


@given(designs())
def test_quantities_agree_with_numpy(X):
    design, A = design_of(X), np.array(X, dtype=float)
    gram, S = A.T @ A / design.n, tuple(range(1 + design.d // 3))
    expected = {
        "c_min": np.linalg.eigvalsh(gram)[0],
        "c_max": np.linalg.eigvalsh(gram)[-1],
        "col_min": gram.diagonal().min() ** 0.5,
        "col_max": gram.diagonal().max() ** 0.5,
        "incoherence": np.abs(gram - np.eye(design.d)).max(),
        "irrepresentable": np.abs(np.linalg.pinv(A[:, S], rtol=1e-12) @ A[:, len(S) :]).sum(0).max(initial=0),
    }
    claim = statement("rank >= 0")
    data = Regression(design, [fmpq(int(k in S)) for k in range(design.d)], [fmpq(0)] * design.n)
    for name, value in expected.items():
        for end in bounds(World(claim, Instance(data)).value(claim.read(name, None))):
            assert float(end) == pytest.approx(value, rel=1e-6, abs=1e-6 + 1e-12 * expected["c_max"]), name


@pytest.mark.parametrize("formula", ["eigmax(X.T @ X)", "opnorm2(X)"])
def test_an_eigenvalue_of_too_large_a_matrix_is_refused_with_the_limit(formula, monkeypatch):
    monkeypatch.setattr(spectrum, "MAX_ROWS", 1)
    found = evaluate(
        statement(f"{formula} > 0"), {"X": [[1, 0], [0, 2]], "theta_star": [1, 0], "eps": [0, 0], "lam": 1}
    )
    assert found.holds is None
    assert "2 rows, and the limit is 1" in found.reason


def test_a_certificate_that_claims_too_much_is_rejected():
    design, S = Design(map(fmpq, row) for row in [[3, 1, 0, 1], [0, 2, 1, -1], [1, 0, 2, 1]]), (0,)
    good = propose_certificate(design, "re", S, THREE, refined=True)
    low, high = bounds(curvature.cone_constant(design, S, THREE, good, False))
    assert good.shifts
    assert 0 < high - low < high / 100
    negative = [[[-fmpq(int(i == j)) * 100 for j in range(4)] for i in range(4)]]
    forgeries = [
        {"bound": high * 2},
        {"bound": high * 2, "shifts": ()},
        {"shifts": negative},
        {"duals": [*good.duals] * 2},
    ]
    for forgery in [*forgeries, {"direction": [fmpq(1), fmpq(4), fmpq(0), fmpq(0)]}]:
        with pytest.raises(BadCertificate):
            curvature.cone_constant(design, S, THREE, replace(good, **forgery), False)


@given(st.sampled_from(["rademacher", "spike"]), rationals(3), rationals(3), st.integers(1, 40))
def test_every_finite_law_is_sub_gaussian_as_a_vector(law, eps, direction, quarters):
    try:
        outcomes = laws.outcomes(law, design_of([[1]] * 3), list(map(exact, eps)), fmpq(quarters, 4))
    except Undefined:
        return
    assert sum(mass for mass, _ in outcomes) == 1
    for size in (0.01, 0.1, 0.3, 1):
        a = size * np.array(direction, dtype=float)
        moment = sum(float(mass) * math.exp(a @ np.array(noise, dtype=float)) for mass, noise in outcomes)
        assert math.log(moment) <= quarters / 8 * (a @ a) + 1e-12


def test_a_probability_is_an_exact_sum():
    coins = {"X": [[1], [1], [1]], "theta_star": [0], "eps": [1, 1, 1], "lam": "1/2", "sigma": 1, "law": "rademacher"}
    assert holds("prob(norminf(X.T @ eps) >= 3) == 1/4 and prob(norm1(Delta) == 0) == 3/4", on=coins)
    # sigma**2 / norm2(eps)**2 is 1/3, and 1/3 * (1/3 * 3) is the least of the moment bounds.
    assert holds("prob(norm1(eps) > 0) == 1/3", on=coins, law="spike")


def test_an_event_that_one_minimiser_meets_is_not_counted_for_all():
    twins = ONE_BY_ONE | {"X": [[1, 1]], "theta_star": [3, 0], "sigma": 1, "law": "spike"}
    assert holds("prob(norm0(theta_hat) == 1) > 0", on=twins) is None
    assert holds("prob(norm1(theta_hat) == 2) == 1", on=twins) is True
