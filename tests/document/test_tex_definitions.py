"""What a document's own definitions and problems mean for its later formulas."""

import pytest
from documents import SETTING, TABLE, links, readings, saved, spelled

from claims.document.api import lint

OBJECTIVE = r"\frac1{2n}\|Y - X\beta\|_2^2 + \lambda\|\beta\|_1"
FIT = r"Let $L(\beta) = \frac1{2n}\|Y - X\beta\|_2^2$ and $Q(\beta) = L(\beta) + \lambda\|\beta\|_1$. Then"


@pytest.fixture
def statuses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda text: [link.status for link in lint([saved(tmp_path, text)]).links if not link.inline]


# Each has a last link that is true, and an edit that makes it false.
DOCUMENTS = {
    "gradient": (FIT + r"\[\nabla L(\hat\beta) = -\frac1n X^T(Y - X\hat\beta)\]", r"-\frac1n", r"\frac1n"),
    "subdifferential": (FIT + r"\[0 \in \partial Q(\hat\beta)\]", r"Q(\hat\beta)", r"Q(\beta_0)"),
    "blocks": (
        r"Then \[\begin{pmatrix} X_S^TX_S & X_S^TX_{S^c} \\ X_{S^c}^TX_S & X_{S^c}^TX_{S^c} \end{pmatrix}"
        r"\begin{pmatrix} \beta_S \\ 0 \end{pmatrix} = X^TX_S\beta_S\]",
        r"\\ 0",
        r"\\ \beta_{S^c}",
    ),
    "problems": (
        rf"Then \[\hat\beta = \arg\min_\beta {OBJECTIVE}"
        r" = \arg\min_\beta \|Y - X\beta\|_2^2 + 2n\lambda\|\beta\|_1\]",
        r"2n\lambda",
        r"n\lambda",
    ),
    "displays": (r"Then \[\|\beta\|_1 \ge \|\beta_S\|_1\] \[\ge \|\beta_S\|_2\]", r"\|\beta_S\|_2", r"\|\beta\|_2"),
    "coordinates": (
        r"Let $Z_j := X_j^Tw$. Then \[\max_k |Z_k| \le \|Z\|_\infty\]",
        r"\le \|Z\|_\infty",
        r"\ge \|Z\|_1",
    ),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_true_link_is_proved_and_its_false_neighbour_refuted(statuses, name):
    text, old, new = DOCUMENTS[name]
    assert statuses(text)[-1] == "proved"
    assert statuses(text.replace(old, new))[-1] == "refuted"


def test_a_display_after_words_does_not_go_on_with_the_one_before(tmp_path):
    assert readings(tmp_path, r"\[a \le n\] and its first term is \[\le p\]") == spelled("a <= n", None)


def test_a_constant_that_an_infimum_defines_is_a_lower_bound(statuses):
    definition = r"Define \[\rho := \inf_{\|v_{S^c}\|_1 \le 3\|v_S\|_1} \frac{\|Xv\|_2}{\|v_S\|_2}.\] Then"
    assert statuses(definition + r"\[\rho \|\Delta_S\|_2 \le \|X\Delta\|_2 / 2\]")[-1] == "suspect"
    assert "unread" not in statuses(definition)


def test_a_problem_with_an_intercept_gives_the_scales(tmp_path):
    problem = r"(\hat\mu, \hat\beta) = \arg\min_{\mu, \beta} \|Y - \mu\mathbf 1 - X\beta\|_2^2 + \lambda\|\beta\|_1"
    first, second = links(tmp_path, rf"\[{problem}\] Then \[\|\hat\beta\|_1 \le a\]")
    assert first.reading is not None
    assert (second.setting.loss_scale, second.reading.names) == ("1", {"theta_hat", "a"})


def test_a_problem_over_some_coordinates_fixes_the_others(tmp_path):
    [link] = links(tmp_path, r"\[\tilde\beta = \arg\min_{\beta_S \in \mathbb R^s} \|Y - X_S\beta_S\|_2^2\]")
    assert [condition.args[1].args[0].args[0].op for condition in link.conditions] == ["on"]


def test_a_definition_may_stand_inside_a_chain_or_under_a_brace(tmp_path):
    text = r"Then \[a \le \mu := 2n\] and \[a \le \underbrace{n + p}_{\nu} + 1\] and so \[\mu \le \nu\]"
    assert readings(tmp_path, text)[-1:] == spelled("2 * n <= n + d")


@pytest.mark.parametrize("case", [r"At $z = 0$ it is flat.", r"\[z = 2a \quad\text{if } a > 0\]"])
def test_one_case_defines_nothing(tmp_path, case):
    assert readings(tmp_path, case + r" Then \[z \le 1\]")[-1] is None


def test_a_numbered_function_does_not_define_its_letter(tmp_path):
    assert readings(tmp_path, r"Let $Q_2(\beta) = \|\beta\|_1$. Then \[Q(\beta) \ge 0\]")[-1] is None


def test_a_name_that_the_table_declares_is_its_own_letter(tmp_path):
    table = TABLE.replace('scalars = ["a"]', 'scalars = ["a", "rho", "c"]')
    [link] = links(tmp_path, r"\[\rho \le c\]", table)
    assert link.reading.names == {"rho", "c"}


def test_an_inequality_in_new_letters_is_about_any_values(statuses):
    assert (
        statuses(r"Recall that \[2uv \le u^2 + v^2\] holds. Also \[|g^Th| \le \|g\|_1\|h\|_\infty.\]") == ["proved"] * 2
    )
    assert statuses(r"Recall that \[3uv \le u^2 + v^2\]") == ["suspect"]


def test_the_vector_beside_the_penalty_is_guessed_to_be_the_subgradient(statuses):
    condition = r"Then \[\frac1n X^T(Y - X\hat\beta) = \lambda\hat z\] and so \[\|\hat z\|_\infty \le BOUND\]"
    assert statuses(condition.replace("BOUND", "1")) == ["proved"] * 2
    assert statuses(condition.replace("BOUND", "1/2")) == ["proved", "suspect"]


def test_a_key_may_be_written_for_a_row(tmp_path):
    table = TABLE + "'f_j(x_i)' = 'X[i, j]'\n"
    assert readings(tmp_path, r"\[\sum_{i=1}^n w_i f_j(x_i) \le a\]", table) == spelled(
        "sum(w[i] * X[i, j] for i in range(n)) <= a"
    )


def test_a_bold_variable_binds_its_plain_entries(tmp_path):
    [link] = links(tmp_path, r"\[\hat\beta = \arg\min_{\boldsymbol\beta} \sum_j \beta_j^2\]")
    assert "b" not in link.reading.names


def test_a_problem_in_one_coordinate_leaves_the_estimate_as_it_is(tmp_path):
    text = r"\[\hat\beta_j = \arg\min_{\beta_j} (\beta_j - a)^2\] Then \[\hat\beta_j = 2a\]"
    assert [link.reading.names & {"theta_hat"} for link in links(tmp_path, text)] == [{"theta_hat"}] * 2


LASSO = rf"Let \[\hat\beta = \arg\min_\beta {OBJECTIVE}\] be the Lasso."
TRUE = {
    "block design": LASSO + r" Let \[\tilde\beta_S = \arg\min_{\beta_S} \|Y - X_S\beta_S\|_2^2 + \lambda\|\beta_S\|_1\]"
    r" and \[\bar\beta_S = \arg\min_{\beta_S} \|Y - X_S\beta_S\|_2^2 + 2\lambda\|\beta_S\|_1\] be restricted."
    r" Then \[\|X_S^Tw\|_2 \le \sqrt s\|X^Tw\|_\infty\]",
    "eigenvalue": r"Assume $\lambda_{\min}(\hat\Sigma) = 1$. Then \[\|X\Delta\|_2^2 \ge n\|\Delta\|_2^2\]",
    "infimum": r"Assume $\inf_{\|v\|_2 = 1} \|Xv\|_2^2 \ge n$. Then \[\|X\Delta\|_2^2 \ge n\|\Delta\|_2^2\]",
    "other infimum": r"Assume $\inf_{v \ne 0} \|Xv\|_1 / \|v\|_1 \ge 1$. Then \[\|X\Delta\|_1 \ge \|\Delta\|_1\]",
    "premise": r"Then \[\sup_{\|v\|_1 \le 1} v^T\beta \le 1 \implies \|\beta\|_\infty \le 1\]",
    "orthant": r"For all $v \in \mathbb R^p_+$ we have \[\|v\|_1 = \sum_j v_j\]",
    "shorter": r"Then \[\|\beta\|_1 \le \sqrt s\|\beta\|_2 \quad\text{for all } \beta \in \mathbb R^s\]",
    "sphere": r"For $\beta \in \mathbb S^{p-1}$ we have \[\|\beta\|_1 \le \sqrt p\]",
    "adjective": r"For any unit vector $v \in \mathbb R^p$ we have \[\|v\|_1 \le \sqrt p\]",
    "described": r"Let $a$ be a positive number. Then \[|a| = a\]",
    "constraint": r"Let \[\tilde\beta = \arg\min_\beta \|\beta\|_1\] subject to $X\beta = Y$."
    r" Then \[X\tilde\beta = Y\]",
    "constraints": r"Let \[\tilde\beta = \arg\min_\beta \|\beta\|_1 \text{ s.t. } \|\beta\|_1 \le t, X\beta = Y\]"
    r" be sparse. Then \[X\tilde\beta = Y\]",
    "continued": r"Then \[\|\Delta_S\|_1 = \|\Delta\|_1\] \[- \|\Delta_{S^c}\|_1\]",
    "centre": r"Then \[\max_{\|\hat\beta - \beta\|_1 \le t} \|\beta\|_1 \le \|\hat\beta\|_1 + t\]",
    "ones": r"Then \[\|\beta_S - \lambda\mathbf 1\|_2 \le \|\beta_S\|_2 + \lambda\sqrt s\]",
    "short variable": r"Let \[\tilde\beta = \arg\min_\beta \|Y - X_S\beta\|_2^2.\] Then \[\|\tilde\beta\|_0 \le s\]",
    "union": r"Let $K = \{v \in \mathbb R^p : \|v\|_1 \le 1\}$ and $L = \{v \in \mathbb R^p : \|v\|_2 \le 1\}$."
    r" If $\beta \in K \cup L$ then \[\|\beta\|_2 \le 1\]",
}
FALSE = {
    "union bound": r"With probability at least $1 - e^{-t^2/2}$, \[\sup_{\|v\|_1 \le 1} (v^TX^T\epsilon + 0)"
    r" \le t\sigma\|X\|_{op}\]",
    "each column": r"With probability at least $1 - e^{-t^2/2}$, for all $j$, \[X_j^T\epsilon \le t\sigma\|X_j\|_2\]",
    "orthant": r"Then \[\max_{v \in \mathbb R^p_+, \|v\|_1 \le 1} v^T\beta = \|\beta\|_\infty\]",
    "eigenvalue": r"Then \[\lambda_{\max}(X^TX) = \|X\|_{op}\]",
    "other variable": r"Let $L(\beta, \Delta) = \Delta^T\beta$. Then \[\nabla_\Delta L(\beta, \Delta) = \Delta\]",
    "matrices": r"Then \[A^TB = B^TA\]",
    "hard threshold": r"Let $S_\lambda(x) = x\mathbf 1\{|x| > \lambda\}$."
    r" Then \[|S_\lambda(t)| \le (|t| - \lambda)_+\]",
    "relabelled": r"Then \[0 \le \underbrace{\|\Delta\|_2}_{A}\] and \[0 \le \underbrace{\|\beta\|_2}_{A}\] and so"
    r" \[A \le \|\Delta\|_1\]",
    "zero block": r"If $\mathrm{rank}(X_S) = s$ then \[\begin{pmatrix} X_S^TX_S & 0 \\ 0 & 0 \end{pmatrix} \succ 0\]",
}


@pytest.mark.parametrize("name", TRUE)
def test_what_is_true_as_it_is_meant_is_not_refuted(statuses, name):
    assert statuses(TRUE[name])[-1] not in ("refuted", "unread")


@pytest.mark.parametrize("name", FALSE)
def test_what_is_false_as_it_is_meant_is_not_proved(statuses, name):
    assert statuses(FALSE[name])[-1] not in ("proved", "conditional")


def test_an_oracle_bound_keeps_its_probability(tmp_path):
    text = r"With probability $1 - \delta$, \[\|X\Delta\|_2 \le \inf_\beta \{\|X(\beta - \beta_0)\|_2 + \|\beta\|_1\}\]"
    assert links(tmp_path, text)[-1].chance is not None


@pytest.mark.parametrize(("words", "estimate"), [("", "beta_hat"), ("We centre the data.", "theta_hat")])
def test_an_intercept_stays_unless_the_data_are_centred(tmp_path, words, estimate):
    problem = r"(\hat\mu, \hat\beta) = \arg\min_{\mu, \beta} \|Y - \mu\mathbf 1 - X\beta\|_2^2 + \lambda\|\beta\|_1"
    last = links(tmp_path, rf"\[{problem}.\] {words} Then \[\|\hat\beta\|_1 \le n\]", table=None)[-1]
    assert last.reading.names == {estimate, "n"}


def test_a_function_may_be_defined_again_and_be_taken_at_zero(statuses):
    text = r"Let \[J(\beta) = \|\beta\|_2.\] Now \[J(\beta) := \|\beta\|_1 + 1\] and so \[J(0) = 1\]"
    assert statuses(text)[-1] == "proved"


def test_a_function_of_another_section_refutes_nothing(statuses):
    text = r"\section{A} Let \[J(\beta) = \|\beta\|_2.\] SECTION Then \[J(\hat\beta) = \|\hat\beta\|_1\]"
    assert statuses(text.replace("SECTION", ""))[-1] == "refuted"
    assert statuses(text.replace("SECTION", r"\section{B}"))[-1] == "suspect"


def test_a_definition_beside_a_formula_is_a_link_too(tmp_path):
    first, second = links(tmp_path, r"\[\|r\|_2 \le a \quad\text{where}\quad r = Y - X\beta\]")
    assert (first.reading.names, second.defines) == ({"Y", "X", "b", "a"}, "r")


def test_the_draft_knows_letters_by_their_place(tmp_path):
    text = r"\[\frac{\|X\hat\nu\|_2^2}{2N} \le \frac{w^TX\hat\nu}{N} - \lambda_N\sqrt k\|\beta^* + \hat\nu\|_1\]"
    assert readings(tmp_path, text, table=None) == spelled(
        "norm2(X @ Delta)**2 / (2 * n) <= dot(eps, X @ Delta) / n - lam * sqrt(s) * norm1(theta_star + Delta)"
    )


def test_an_adjective_in_passing_excuses_no_later_slip(statuses):
    assert statuses(r"We hope for a sparse $\beta$.\par We have \[\|\beta\|_1 \le \|\hat\beta\|_1\]") == ["refuted"]


def test_a_minimiser_that_the_table_leaves_free_is_not_refuted(statuses):
    problem = r"\beta = \arg\min_v \|v - \Delta\|_2^2"
    assert statuses(rf"Then \[{problem} \implies \beta - \Delta = 0\]")[-1] == "suspect"
    assert statuses(rf"Let \[{problem}.\] Then \[\beta - \Delta = 0\]")[-1] == "suspect"


def test_a_key_follows_a_letter_that_is_bound(tmp_path):
    table = TABLE + "'L(\\beta)' = 'norm2(Y - X @ b)**2'\n'\\bar S' = 'Sc'\n"
    text = r"\[\tilde\beta = \arg\min_\beta L(\beta)\] Let $f(S) = \|\Delta_{\bar S}\|_1$. Then \[f(T) \ge 0\]"
    first, *_, last = links(tmp_path, text, table)
    assert "b" not in first.reading.names
    assert last.reading is SETTING.read("norm1(Delta[~T]) >= 0")


def test_a_parameter_with_a_label_is_bound_under_a_transpose(tmp_path):
    text = r"Let $f(\beta_0) = \beta_0^T\beta_0$. Then \[f(\beta) \ge 0\]"
    assert readings(tmp_path, text)[-1:] == spelled("dot(b, b) >= 0")
