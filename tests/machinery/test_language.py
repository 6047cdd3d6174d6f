import re

import pytest
from support import LECTURE, statement

from claims import BadInput, Chain, Claim
from claims.audit.slips import slips
from claims.syntax.latex import latex
from claims.syntax.parse import parse
from claims.syntax.text import text


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("2*λ^2 ≤ κ", "2 * lam**2 <= kappa"),
        ("-lam^2 ≥ −1", "-(lam**2) >= -1"),
        ("  norm2( Δ )²\u00a0<  = lambda ", "norm2(Delta)**2 <= lam"),
        ("0 <= lam <= n", "0 <= lam and lam <= n"),
        ("norminf(X^T @ ε) ≠ 0", "norminf(X.T @ eps) != 0"),
        ("eps @ X @ Delta <= 1", "dot(X.T @ eps, Delta) <= 1"),
        ("lam\n\t> 0", "lam > 0"),
    ],
)
def test_formulas_mean_what_they_look_like(typed, clean):
    assert parse(typed) is parse(clean)


@pytest.mark.parametrize(
    ("typed", "cause", "place"),
    [
        ("norm1(Detla) <= 1", "did you mean Delta", "Detla"),
        ("λ ≤ norm1(Delta + eps)", "different lengths", "Delta + eps"),
        ("Delta <= 1", "cannot compare a vector", "Delta <= 1"),
        ("norm1(Delta) + 1", "comparison is missing", "norm1(Delta) + 1"),
        ("lam = 1", "write ==", "="),
        ("lam**1000 > 0", "limit is 64", "lam**1000"),
        ("(lam**16)**16 > 0", "limit is 64", "(lam**16)**16"),
        ("lam > 9**9**9", "limit is 64", "9**9**9"),
        ("lam > 1e999", "limited to 60 digits", "1e999"),
        ("|lam| > 0", "in place of bars", "|"),
        ("lam > 0,5", "decimals with a point", "lam > 0,5"),
    ],
)
def test_an_error_names_the_cause_and_points_at_the_place(typed, cause, place):
    with pytest.raises(BadInput, match=cause) as error:
        parse(typed)
    shown, marks = str(error.value).splitlines()[-2:]
    assert shown[marks.index("^") : len(marks)] == place


@pytest.mark.parametrize("typed", ["lam > 0 and " * 200 + "lam > 0", "-" * 1500 + "lam > 0", "(" * 900 + "lam > 0"])
def test_a_huge_formula_is_refused(typed):
    with pytest.raises(BadInput):
        parse(typed)


@pytest.mark.parametrize("code", ["open({!r}, 'w') == 0", "__import__('pathlib').Path({!r}).touch() == 0"])
def test_a_formula_is_never_executed(code, tmp_path):
    with pytest.raises(BadInput):
        parse(code.format(str(tmp_path / "made")))
    assert not list(tmp_path.iterdir())


def test_text_reads_back_as_the_same_formula_and_latex_fits_a_table():
    for entry in LECTURE.values():
        conclusion = entry.statement.conclusion
        for expr in [conclusion, *(new for _, new in slips(conclusion))]:
            assert parse(text(expr), entry.statement.declared) is expr
            assert not re.search(r"[|<>*&]|operatorname", latex(expr))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("(lam + 1) * (n - (d - s)) > 0", r"( \lambda + 1 ) ( n - ( d - s ) ) \gt 0"),
        ("2 * 3 / lam > (-n)**2", r"\frac {2 \cdot 3}{\lambda} \gt ( -n )^2"),
        ("n * (-2 * lam) > 2 * (1/2 * n)", r"n ( -2 \lambda ) \gt 2 \cdot \frac 12 n"),
        ("norm0(X @ (-lam * Delta)) > 0", r"\lVert X ( -\lambda \Delta ) \rVert_0 \gt 0"),
        ("norm0(X.T @ (Y * Y)) > 0", r"\lVert X^\top ( Y \odot Y ) \rVert_0 \gt 0"),
        ("norm0((X @ Delta) * Y) > 0", r"\lVert ( X \Delta ) \odot Y \rVert_0 \gt 0"),
        ("lam * -n <= 10**12", r"\lambda ( -n ) \le 10^{12}"),
    ],
)
def test_latex_keeps_the_grouping(formula, expected):
    assert latex(parse(formula)) == expected


def test_a_hidden_index_avoids_the_users_names():
    claim = statement("all(max(theta_star) <= i * Delta[k] for k in S)", scalars="i")
    assert claim.concluding(claim.conclusion).conclusion is claim.conclusion


def test_noise_outside_prob_is_bad_input():
    with pytest.raises(BadInput, match="must stand inside prob"):
        statement("prob(norm1(eps) > 1) <= norm1(Delta)")


def test_a_constant_without_a_hypothesis_points_to_sharpen():
    with pytest.raises(BadInput, match="sharpen"):
        Claim("bare", "norm1(Delta) <= C * lam")


def test_a_corrected_step_touches_the_links_on_both_sides():
    chain = Chain("c", "lam", "<= n", "= d", "< s", corrected={1: "<= 2*n"})
    assert {entry.id: entry.statement.formula for entry in chain.entries} == {
        "c/link-1": "lam <= n",
        "c/link-1/corrected": "lam <= 2*n",
        "c/link-2": "n == d",
        "c/link-2/corrected": "2*n == d",
        "c/link-3": "d < s",
    }
