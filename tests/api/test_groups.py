"""Groups and the Lasso's relatives, as a user meets them."""

import json
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from relatives import ESTIMATORS

from claims import Claim, check
from claims.core.errors import BadInput
from claims.kernel.evaluate.truth import FALSE
from claims.prove.proof import QUICK, prove
from claims.search.refute import guided, refute
from claims.syntax.statement import Statement
from claims.syntax.write.latex import latex
from claims.syntax.write.pretty import pretty

EXAMPLE = Path(__file__).parents[2] / "examples/group_lasso_claims.py"
NORM = "sum(norm2(u[g]) for g in G)"
GROUP_NOISE = "lam >= 2 * max(norm2(X[:, g].T @ eps) for g in G) / n"
ON, OFF = (f"sum(sqrt(len(g)) * norm2(h[g]) for g in G if g <= {kept})" for kept in ("T", "~T"))


def stated(formula, key=None, *assume):
    let = (f"b = argmin({ESTIMATORS[key]})", "h = b - theta_star") if key else ()
    return Statement(formula, assume, vectors=("u", "v"), sets=("T",), groups=("G",), let=let)


@pytest.mark.parametrize(
    "formula",
    [
        "sum(norm2(u[g]) for g in G if g <= ~T) <= len(G) * max(norm2(X[:, g].T @ eps) for g in G)",
        "all(g == k or len(g & k) == 0 for g in G for k in G)",
        "sum(len(g) for g in where(g <= T for g in G)) > sum(1 for g in G if g not in where(j in k for k in G))",
        "any(j in G[i] for i in range(len(G)))",
    ],
)
def test_a_loop_over_groups_reads_back_as_it_is_written(formula):
    statement = stated(formula)
    assert statement.read(statement.write(statement.conclusion)) is statement.conclusion


def test_groups_are_printed_as_on_paper():
    term = stated(f"{NORM} <= len(G)").conclusion
    assert pretty(term) == "∑[g ∈ G] ‖u_g‖₂ ≤ |G|"
    assert latex(term) == r"\sum_{g \in G} \lVert u_g \rVert_2 \le \lvert G \rvert"


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        ([[0], [1]], "index 2 is in 0 groups"),
        ([[0, 1], [1, 2]], "index 1 is in 2 groups"),
        ([[0, 1, 2], []], "no group is empty"),
        ([0, 0, 1], "each as a list of indices"),
        ([[1, 2], [3]], "must list indices"),
    ],
)
def test_what_is_no_partition_is_refused(groups, cause):
    with pytest.raises(BadInput, match=cause):
        Claim("c", f"{NORM} >= 0", vectors="u", groups="G").holds({"u": [1, 2, 3], "G": groups})


def test_groups_alone_give_their_size():
    assert Claim("c", "m == 3 and len(G) == 2", groups="G:m").holds({"G": [[0, 2], [1]]}) is True


@pytest.mark.parametrize(
    ("claim", "right", "wrong"),
    [
        ((f"norm1(u) <= {NORM} * %s",), "sqrt(max(len(g) for g in G))", "1"),
        ((f"{NORM} <= %s * norm2(u)",), "sqrt(len(G))", "sqrt(max(len(g) for g in G))"),
        ((f"abs(dot(u, v)) <= {NORM} * %s",), "max(norm2(v[g]) for g in G)", "norminf(v)"),
        (("all(norm2(X[:, g].T @ (Y - X @ b)) / n <= %s for g in G)", "weighted"), "lam * sqrt(len(g))", "lam"),
        (("all(norm2(X[:, g].T @ (Y - X @ b)) / n <= lam + %s for g in G)", "sparse group"), "t * sqrt(len(g))", "t"),
        (("norminf(X.T @ (Y - X @ b)) <= lam * sqrt(n) * %s", "square root"), "norm2(Y - X @ b)", "1"),
        (("norm2(X @ h) <= %s", "denoising", "norm2(eps) <= t"), "2 * t", "t"),
    ],
)
def test_the_right_form_is_proved_and_the_wrong_one_refuted(claim, right, wrong):
    right, wrong = (stated(claim[0] % each, *claim[1:]) for each in (right, wrong))
    assert prove(right)
    assert not refute(right, rounds=0).counterexamples
    assert refute(wrong, rounds=1).counterexamples
    assert not prove(wrong, effort=QUICK)


def test_the_cone_condition_of_a_weighted_group_lasso_is_proved():
    noise = "all(2 * norm2(X[:, g].T @ eps) / n <= lam * sqrt(len(g)) for g in G)"
    assert prove(stated(f"{OFF} <= 3 * {ON}", "weighted", noise, "S <= T", "all(g <= T or g <= ~T for g in G)"))


@pytest.mark.parametrize(
    "claim",
    [
        ("norm1(h[Sc]) <= 3 * norm1(h[S])", "group", GROUP_NOISE),
        ("norm1(h[Sc]) <= 3 * norm1(h[S])", "square root", "lam >= 2 * norminf(X.T @ eps) / n"),
    ],
)
def test_evolution_finds_thin_counterexamples_with_rational_minimisers(claim):
    statement = stated(*claim)
    assert any(world.judge(statement.conclusion) is FALSE for world in guided(statement, 0, 1))


def test_a_counterexample_lists_its_groups():
    found = check(f"norm1(u) <= {NORM}", vectors="u", groups="G").counterexample
    assert found["G"] == [[0, 1]]


@pytest.mark.parametrize(("key", "assume"), [("group", GROUP_NOISE), ("square root", "norm2(eps) > 0")])
def test_drawn_instances_have_exact_minimisers_that_are_not_all_trivial(key, assume):
    let, seen = f"b = argmin({ESTIMATORS[key]})", []
    sparse = Claim("c", "norm0(b) <= 1 or len(G) == d", assume=assume, let=let, groups="G")

    @seed(0)
    @settings(max_examples=60, deadline=None, database=None)
    @given(sparse.instances())
    def collect(instance):
        seen.append(sparse.holds(dict(instance)))

    collect()
    assert {True, False} <= {*seen}
    assert seen.count(None) < len(seen) / 3


@pytest.mark.thorough
def test_the_example_is_reported_and_verified(run, tmp_path):
    assert run("report", str(EXAMPLE), "--out", str(tmp_path), "--examples=20")[0] == 0
    assert "{{0, 1}}" in "".join(page.read_text(encoding="utf-8") for page in tmp_path.rglob("*.md"))
    assert run("verify", str(tmp_path / "report/audit.json"))[0] == 0


def test_the_command_takes_groups(run):
    status, out, _ = run("check", f"norm1(u) <= {NORM}", "--vector=u", "--groups=G", "--json")
    assert (status, json.loads(out)["counterexample"]["G"]) == (1, [[0, 1]])
