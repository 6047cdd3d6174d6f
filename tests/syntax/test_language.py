"""Formulas as people type them, in and out."""

import re

import pytest

from claims import BadInput, Chain, Claim
from claims.syntax.statement import Statement

NAMES = {"scalars": ("a",), "vectors": ("u", "v", "w:n"), "sets": ("T", "U"), "let": ("G = X.T @ X / n",)}
SETTING = Statement("0 == 0", **NAMES)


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
        ("2(lam+1) < (n+1)(d+1)", "2 * (lam + 1) < (n + 1) * (d + 1)"),
        ("9λ²s/κ > 2 lam n + 1e3n", "9 * lam**2 * s / kappa > 2 * lam * n + 1e3 * n"),
        ("1/2 * 3n > a/2 + 3n", "1/2 * 3 * n > a/2 + 3 * n"),
        (
            "‖X(θ̂ − θ*)‖₂² ≤ 4λ‖θ*‖₁√s",
            "norm2(X @ (theta_hat - theta_star))**2 <= 4 * lam * norm1(theta_star) * sqrt(s)",
        ),
        ("||Xᵀε||_inf ≤ ‖2u‖_1‖‖v‖₁ u‖∞", "norminf(X.T @ eps) <= norm1(2 * u) * norminf(norm1(v) * u)"),
        ("θ*[j] == theta^*[j] and θ⋆ⱼ > 0", "theta_star[j] == theta_star[j] and theta_star[j] > 0"),
        ("⟨ε, XΔ⟩ > 0", "dot(eps, X @ Delta) > 0"),
        ("(XᵀX)⁻¹XᵀY == G^-1 u", "inv(X.T @ X) @ X.T @ Y == inv(G) @ u"),
        ("j ∈ T ∪ U ∩ Sᶜ and T ⊆ S^c", "j in T | (U & ~S) and T <= Sc"),
        ("T - U >= supp(u)", "all(i in T & ~U for i in supp(u))"),
        ("u >= 0", "all(u[i] >= 0 for i in range(d))"),
        ("u[T] > a", "all(u[T][i] > a for i in T)"),
        ("X[:, T].T @ w < 1", "all((X[:, T].T @ w)[i] < 1 for i in T)"),
        ("u == v[T]", "all(u[i] == v[T][i] for i in range(d))"),
        ("G[T, T] == I", "G[T, T] == I[:, T]"),
        ("trace(inv(G[T, T])) > trace(I - X @ pinv(X))", "trace(inv(G[T, T], T)) > trace(eye(n) - X @ pinv(X))"),
        ("re(3) > 0", "re(3, S) > 0"),
        ("u × v == 2 × u", "u * v == 2 * u"),
        ("(X'X)^-1X'Y == G^-1u", "inv(X.T @ X) @ X.T @ Y == inv(G) @ u"),
        ("√λ a > λ^2‖u‖₁", "sqrt(lam) * a > lam**2 * norm1(u)"),
        ("all(u != 0 and u <= 1)", "all(u[i] != 0 for i in range(d)) and u <= 1"),
        ("all(0 != u <= 1)", "all(0 != u[i] for i in range(d)) and u <= 1"),
        ("all(u[T] > 0 and w > 0)", "u[T] > 0 and w > 0"),
        ("all(u < 0 or u > 1)", "all(u[i] < 0 or u[i] > 1 for i in range(d))"),
        ("any((u > 0) & (v > 0))", "any(u[i] > 0 and v[i] > 0 for i in range(d))"),
        ("all(not u > 0)", "all(not u[i] > 0 for i in range(d))"),
        ("where(not u[T] > 0) == U", "where(not (i not in T or u[T][i] > 0) for i in range(d)) == U"),
        ("where(u[j] > 0 for j in supp(G[:, j])) == U", "where(u[i] > 0 for i in supp(G[:, j])) == U"),
    ],
)
def test_formulas_mean_what_they_look_like(typed, clean):
    assert SETTING.read(typed) is SETTING.read(clean)


@pytest.mark.parametrize(
    "typed", ["u^T * v", "u.T * v", "uᵀv", "u' * v", "u'v", "u · v", "u ⋅ v", "u @ v", "u^T v", "u**T*v", "⟨u, v⟩"]
)
def test_each_way_to_write_an_inner_product(typed):
    assert SETTING.read(typed, None) is SETTING.read("dot(u, v)", None)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("2 * u^T / n * v", "dot(2 * u / n, v)"),
        ("-(u - v)^T * v", "dot(-(u - v), v)"),
        ("(u.T + v.T) * v", "dot(u + v, v)"),
        ("w^T * X * u", "dot(X.T @ w, u)"),
        ("X[:, j]^T * w", "dot(X[:, j], w)"),
        ("(u^T * v) * u * v", "(dot(u, v) * u) ⊙ v"),
    ],
)
def test_a_row_vector_stays_one_until_it_is_multiplied(typed, clean):
    assert SETTING.read(typed, None) is SETTING.read(clean, None)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("2**T + 2^T + u[j]^T + (1 + T)^T", "2**(T) + 2**(T) + u[j]**(T) + (1 + T)**(T)"),
        ("X^T(Y - X u) + X[:, S]^T Y", "X.T @ (Y - X @ u) + X[:, S].T @ Y"),
        ("(u + u)^T * u", "dot(u + u, u)"),
        ("2e₁ + ‖u*‖₁ + x₁", "2 * e1 + norm1(u_star) + x_1"),
    ],
)
def test_a_spelling_goes_by_the_declared_names(typed, clean):
    setting = Statement("0 == 0", scalars=("T", "e1", "x_1"), vectors=("u", "u_star"))
    assert setting.read(typed, None) is setting.read(clean, None)


@pytest.mark.parametrize("typed", ["θ* − 1 < 0", "2e−3 < 0"])
def test_a_spelling_with_two_readings_in_the_declared_names_is_refused(typed):
    with pytest.raises(BadInput, match="this may be"):
        Statement(typed, scalars=("theta", "e"))


def test_a_quantifier_around_a_named_statement_is_not_dropped():
    with pytest.raises(BadInput, match="write its comparisons out"):
        Statement("all(P)", vectors=("v",), let=("P = v != 0 and v <= 1",))


def test_a_star_after_the_users_own_theta_is_a_product():
    setting = Statement("0 == 0", scalars=("theta",))
    assert setting.read("theta*-1 < 0") is setting.read("theta * (-1) < 0")


@pytest.mark.parametrize(
    ("typed", "cause", "place"),
    [
        ("norm1(Detla) <= 1", "did you mean Delta", "Detla"),
        ("λ ≤ norm1(Delta + eps)", "different lengths", "Delta + eps"),
        ("norm1(X @ eps) > 0", "transpose missing", "X @ eps"),
        ("norm1(Delta - 1) > 0", r"ones\(d\)", "Delta - 1"),
        ("norm1(Delta) + 1", "comparison is missing", "norm1(Delta) + 1"),
        ("lam = 1", "write ==", "="),
        ("lam**1000 > 0", "limit is 64", "lam**1000"),
        ("(lam**16)**16 > 0", "limit is 64", "(lam**16)**16"),
        ("lam > 9**9**9", "limit is 64", "9**9**9"),
        ("lam > 1e999", "limited to 60 digits", "1e999"),
        ("|lam| > 0", "in place of bars", "|"),
        ("‖u‖ > 0", "which norm", "‖"),
        ("lam > 0,5", "decimals with a point", "lam > 0,5"),
        ("lam > 1/2n", "unclear where the / ends", "2n"),
        ("lam > 1/-2(n + 1)", "unclear where the / ends", "2("),
        ("lam > 2^2n", r"unclear where the \^ ends", "2n"),
        ("lam > 2^-2n", r"unclear where the \^ ends", "-2n"),
        ("lam > 2^aλ", r"unclear where the \^ ends", "aλ"),
        ("lam > √a²", "unclear what is raised", "√a²"),
        ("lam > a²^3", "unclear what is raised", "²^"),
        ("lam > √2n", "unclear where the root ends", "√2n"),
        ("⟨u, v) > 0", "is open for this to close", ")"),
        ("‖u) * (v‖₁ > 0", "which norm", "‖"),
        ("norm1(theta**2) > 0", "unknown name 'theta'", "theta"),
        ("G ⊙ u == 0", "two vectors", "G ⊙ u"),
        ("all(u > 0 or w > 0)", "different coordinates", "all(u > 0 or w > 0)"),
        ("kappa(3) > 0", r"write \* to multiply", "kappa"),
        ("log d > 0", r"write log\(", "log "),
        ("u v > 0", r"write dot\(u, v\)", "u v"),
        ("u * v^T > 0", r"write outer\(u, v\)", "u * v^T"),
        ("G * G == I", "write @", "G * G"),
        ("G >= 0", "semidefinite", "G >= 0"),
        ("G == 1", r"a \* I", "G == 1"),
        ("norm2(G) > 0", "opnorm2", "norm2(G)"),
        ("trace(I) > 0", r"eye\(n\)", "trace(I)"),
        ("eigmin(G[T, U]) > 0", "which block", "eigmin(G[T, U])"),
        ("u[T] <= v", "which coordinates", "u[T] <= v"),
        ("norm1(w[T]) > 0", "length d", "w[T]"),
        ("all(k < j for k in S)", "== and != only", "k < j"),
        ("X ~ N(0, 1)", "random designs", "X ~"),
        (r"\lambda > 0", "LaTeX", r"\lambda"),
    ],
)
def test_an_error_names_the_cause_and_points_at_the_place(typed, cause, place):
    with pytest.raises(BadInput, match=cause) as error:
        SETTING.read(typed)
    shown, marks = str(error.value).splitlines()[-2:]
    assert shown[marks.index("^") : len(marks)].strip() == place.strip()


@pytest.mark.parametrize("count", [60, 65, 900])
def test_a_flat_sum_may_be_long(count):
    statement = Statement("n" + "-1" * (count - 1) + "<n")
    assert sum(node.label == "1" for node in statement.conclusion.walk()) == count - 1
    assert statement.conclusion.depth < 80


@pytest.mark.parametrize("typed", ["lam > 0 and " * 200 + "lam > 0", "-" * 1500 + "lam > 0", "(" * 900 + "lam > 0"])
def test_a_huge_formula_is_refused(typed):
    with pytest.raises(BadInput):
        Statement(typed)


def test_definitions_that_double_are_refused_at_once():
    with pytest.raises(BadInput, match="written out"):
        Statement("a30 > 0", let=("a0 = lam", *(f"a{k + 1} = a{k} + a{k}" for k in range(30))))


@pytest.mark.parametrize("code", ["open({!r}, 'w') == 0", "__import__('pathlib').Path({!r}).touch() == 0"])
def test_a_formula_is_never_executed(code, tmp_path):
    with pytest.raises(BadInput):
        Statement(code.format(str(tmp_path / "made")))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("let", "cause"),
    [
        (["b == lam"], "single ="),
        (["lam = 1"], "already has a meaning"),
        (["b = lam", "b = n"], "already has a meaning"),
        (["b = b + 1"], "unknown name 'b'"),
        (["b = lasso(t)", "t = 2"], "already has a meaning"),
        (["b = lasso(norm1(b))"], "cannot depend on b"),
        (["b = 2 * argmin(norm1(b))"], "defines an estimator by itself"),
        (["b = argmin(norm1(b)) + Delta"], "defined by itself"),
        (["b = argmin(norm2(Y - X @ b) + norm0(b))"], "not squared"),
        (["b = argmin(-norm1(b))"], "not convex"),
        (["b = argmin(exp(sum(b)))"], "neither linear"),
        (["b = argmin(norm1(b), b > 0)"], "strict"),
        (["b = argmin(expectation(norm2(Y - X @ b)**2))"], "cannot be defined with"),
        (["r = Delta^T"], "row vector"),
        (["X = randn(n, d)"], "random designs"),
    ],
)
def test_a_definition_outside_the_language_is_refused_with_the_reason(let, cause):
    with pytest.raises(BadInput, match=re.escape(cause)):
        Claim("refused", "n > 0", let=let)


def test_a_loop_cannot_capture_the_j_of_a_definition():
    with pytest.raises(BadInput, match="another name"):
        Statement("all(c > 0 for j in S)", let=("c = theta_star[j]",))


def test_unused_definitions_can_be_dropped():
    statement = Statement("norm1(g) > 0", let=("b = lasso(t)", "c = lasso(2)", "g = b - Delta", "h = g + c"))
    assert statement.trimmed().let == ("b = lasso(t)", "g = b - Delta")


@pytest.mark.parametrize("outside", ["norm1(Delta)", "norm1(b)"])
def test_noise_outside_prob_is_bad_input(outside):
    with pytest.raises(BadInput, match="must stand inside prob"):
        Statement(f"expectation(norm1(eps)) <= {outside}", let=("b = lasso(t)",))


@pytest.mark.parametrize("formula", ["prob(kappa > 1/2) > 1/2", "expectation(norm2(X[:, j])**2) == n"])
def test_a_probability_over_the_design_is_refused(formula):
    with pytest.raises(BadInput, match="random designs"):
        Claim("random", formula)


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
