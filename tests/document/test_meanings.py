"""What a formula means in the light of the text around it."""

import re

import pytest
from documents import links, mismatches

from claims.syntax.write.text import text

MODEL = r"Let $y = X\beta^* + w$ with $X \in \mathbb R^{n \times p}$. "
PROBLEM = r"\min_{\beta} \frac{1}{2n}\|y - X\beta\|_2^2 + \lambda\|\beta\|_1"
LASSO = MODEL + rf"Put $\hat\beta = \arg{PROBLEM}$ and $h = \hat\beta - \beta^*$. "
CONE = r"Define $C(a, S) = \{v \in \mathbb R^p : \|v_{S^c}\|_1 \le a\|v_S\|_1\}$. "
CURVED = r"\|Xv\|_2^2 \ge nk\|v\|_2^2"
NAMED = LASSO + CONE + rf"We say that $X$ has $RE(a, k)$ if \[{CURVED} \quad\text{{for all }} v \in C(a, S).\] "


def stated(line):
    """Without the underscores that keep the document's names apart from those of the vocabulary."""
    parts = [text(line.claim), *map(text, line.conditions)]
    return re.sub(r"_\b", "", " if ".join(parts))


READ = {
    "a condition by name": (
        NAMED + r"Assume that $X$ has $RE(3, 2c)$.",
        "norm2(X @ v)**2 >= n * (2 * c) * norm2(v)**2 if norm1(v[~S]) <= 3 * norm1(v[S])",
    ),
    "a name in the prose": (
        NAMED + r"Suppose RE$(3, c)$.",
        "norm2(X @ v)**2 >= n * c * norm2(v)**2 if norm1(v[~S]) <= 3 * norm1(v[S])",
    ),
    "a range before a hypothesis": (
        LASSO + rf"Suppose that for all $v$ with $\|v\|_1 \le 1$, \[{CURVED}.\]",
        "norm2(X @ v)**2 >= n * k * norm2(v)**2 if norm1(v) <= 1",
    ),
    "a range of sparse vectors": (
        MODEL + r"Suppose \[\|Xv\|_2 \ge \|v\|_2 \quad\text{for all $k$-sparse } v.\]",
        "norm2(X @ v) >= norm2(v) if norm0(v) <= k",
    ),
    "a problem with no subscript": (
        MODEL + r"Let $\hat u$ solve \[\min \|u\|_1 \quad s.t. \quad Xu = y.\] So $\|\hat u\|_2 \le 1$",
        "norm2(u_hat) <= 1",
    ),
    "a capital that is a size, and no set": (
        r"\[\|v\|_2^2 \le \frac{\lambda_N}{2N}\|v\|_1\]",
        "norm2(v)**2 <= lam_N / (2 * N) * norm1(v)",
    ),
    "a variable that hides a definition": (
        LASSO + r"Suppose \[\|Xh\|_2 \ge \|h\|_2 \quad\forall h.\]",
        "norm2(X @ h) >= norm2(h)",
    ),
    "a bound by an infimum": (
        LASSO + r"\[\|h\|_1 \le \inf_{\|v\|_1 \le t} \|v - \beta^*\|_1 + t\]",
        "norm1(beta_hat - beta_star) <= norm1(v - beta_star) + t if norm1(v) <= t",
    ),
    "a constant that is an infimum": (
        LASSO + r"Let \[\phi^2 = \inf\{\|Xv\|_2^2 : \|v\|_2 = 1\}.\]",
        "phi**2 <= norm2(X @ v)**2 if norm2(v) == 1",
    ),
    "a numeral for a parameter in a subscript": (
        LASSO + r"Let $C_a(S) = \{v : \|v_{S^c}\|_1 \le a\|v_S\|_1\}$. Then $\hat\beta \in C_3(S)$.",
        "norm1(beta_hat[~S]) <= 3 * norm1(beta_hat[S])",
    ),
    "a norm that is defined by its square": (
        MODEL + r"Write $\|u\|_n^2 = u^Tu/n$. So \[\|w\|_n^2 \le \|y\|_n\]",
        "dot(w, w) / n <= sqrt(dot(y, y) / n)",
    ),
    "a letter that is introduced anew": (LASSO + r"Let $h \in \mathbb R^p$. So $\|h\|_2 \le 1$", "norm2(h) <= 1"),
    "a second name for an estimator": (
        LASSO + r"Write $\hat\beta = b$. So $\|b\|_2 \le 1$",
        "norm2(beta_hat) <= 1",
    ),
    "a value that defines no function": (
        MODEL + r"Here $f(y) = 0$. So $f(w) \le 1$",
        "f(w) <= 1",
    ),
    "a function that is used before it is defined": (
        MODEL + r"Why is $G(u) \le G(0)$? Here \[G(v) = \|v - \beta^*\|_1.\] So $G(u) \le G(0)$",
        "norm1(u - beta_star) <= norm1(0 * ones(p) - beta_star)",
    ),
    "the gradient of a function, at its argument": (
        MODEL + r"Let $f(b) = \|y - Xb\|_2^2$. So $\nabla f(\beta^*)^Tu = 0$",
        "dot(X.T @ -(2 * (y - X @ beta_star)), u) == 0",
    ),
    "a prime on a function": (r"Let $g(r) = r^2 + cr$. So $g'(1) = 0$", "2 * 1 + c == 0"),
    "a light letter beside a bold one": (
        r"Let $\mathbf u \in \mathbb R^p$. So \[\|\mathbf u\|_1 \ge 0, \quad u^2 + u \ge -1\]",
        "u**2 + u >= -1",
    ),
    "a parameter of another kind": (
        r"Let $u \in \mathbb R^p$ and $g(u) = u^2 + 1$. So $g(\|u\|_1) \ge 1$",
        "norm1(u)**2 + 1 >= 1",
    ),
    "entries that a formula defines": (
        MODEL + r"Put $z_j = X_j^Tw$. So \[\max_j z_j \le 1\]",
        "max(dot(X[:, j], w) for j in range(p)) <= 1",
    ),
    "a list of entries is no atom": (r"Write $u = (u_1, \dots, u_p)^T$. So $\|u\|_1 \ge 0$", "norm1(u) >= 0"),
    "a model after one with no noise": (
        r"Let $y = X\beta^*$. Now $y = X\beta^* + w$, and $\|y\|_2 \ge 0$",
        "norm2(y) >= 0",
    ),
    "a term's number": (
        r"\[\|u\|_1 \le \underbrace{2\|u\|_2}_{(II)}\] So $(II) \ge 0$",
        "2 * norm2(u) >= 0",
    ),
    "a Greek set": (r"\[\|u_\Lambda\|_1 \le |\Lambda|\]", "norm1(u[Lambda]) <= len(Lambda)"),
    "an index between its ends": (
        MODEL + r"\[X_j^Tw \le 1 \quad \text{for all } 1 \le j \le p\]",
        "dot(X[:, j], w) <= 1",
    ),
    "another letter for a size": (
        MODEL + r"\section{Next} Let $u \in \mathbb R^N$. So $\|Xu\|_2 \ge 0$",
        "norm2(X @ u) >= 0",
    ),
    "a small letter for a set and its size": (
        r"\[\|u_s\|_1 + \|u_{s^c}\|_1 \le \|u\|_1\]",
        "norm1(u[s]) + norm1(u[~s]) <= norm1(u)",
    ),
    "a closed form of an estimator": (
        MODEL + r"\[\hat\beta = \arg\min_\beta \|y - X\beta\|_2^2 = X^Ty\]",
        "beta_hat == X.T @ y",
    ),
    "a condition by its pair of parameters": (
        LASSO
        + r"Put $C_a(S) = \{v : \|v_{S^c}\|_1 \le a\|v_S\|_1\}$. "
        + rf"Call $X$ curved with $(k, a)$ if \[{CURVED} \quad \forall v \in C_a(S).\] Assume it is, with $(k, 3)$.",
        "norm2(X @ v)**2 >= n * k * norm2(v)**2 if norm1(v[~S]) <= 3 * norm1(v[S])",
    ),
    "a condition on all sparse vectors": (
        r"Assume that for all $k$-sparse vectors $v$, \[\|Av\|_2^2 \le (1 + \delta_k)\|v\|_2^2\]",
        "norm2(A @ v)**2 <= (1 + delta_k) * norm2(v)**2 if norm0(v) <= k",
    ),
    "a least quotient": (
        MODEL + r"\[c = \inf_{\|v\|_1 \le 2} \frac{\|Xv\|_2}{\|v\|_2}\]",
        "c * norm2(v) <= norm2(X @ v) if norm1(v) <= 2",
    ),
    "the new summand of a known vector": (
        MODEL + rf"Put $\hat\beta = \arg{PROBLEM}$ and $\hat\beta = \beta^* + u$. So $u = 0$",
        "beta_hat - beta_star == 0",
    ),
    "a label in another script": (
        MODEL + rf"Put $\hat\beta_\lambda = \arg{PROBLEM}$. So $\hat\beta^\lambda = \hat\beta(\lambda)$",
        "beta_lam_hat == beta_lam_hat",
    ),
    "an objective that is named in its problem": (
        r"Solve \[\min_u \{F(u) = \|u - v\|_2^2\}.\] So $F(2v) \ge 0$",
        "norm2(2 * v - v)**2 >= 0",
    ),
    "a length that its formulas outvote": (
        MODEL + r"Take $u \in \mathbb R^p$ with $X^Tu = 0$. So $u^Ty = u^Tw$ and $\|X^Tu\|_1 = 0$",
        "norm1(X.T @ u) == 0",
    ),
    "a letter that has become a number": (
        MODEL + r"Let $r = Xv$. \section{Next} Take $r > 0$ and $\sqrt r \le 2$. So $\log r \le r$",
        "log(r) <= r",
    ),
    "an objective that follows its problem": (
        MODEL + r"\[\hat b = \arg\min_b F(b), \quad F(b) = \|y - Xb\|_2^2\] So $F(\hat b) \ge 0$",
        "norm2(y - X @ b_hat)**2 >= 0",
    ),
    "a product before an equals sign, which defines no function": (
        MODEL + r"Let $T = \{1, \dots, k\}$. So \[X_T^\top(y - X_Tu) = X_T^\top y\] and $X_j^\top(y - Xu) = 0$",
        "dot(X[:, j], y - X @ u) == 0",
    ),
    "the steps of an iteration": (
        MODEL + r"So $\|x_{k+1} - x_k\|_2 \le 1$",
        "norm2(x_k_1 - x_k) <= 1",
    ),
    "a step above": (r"Put $c = 1$ and \[u^{s+1} = u^s - c(u^s)^3\] So $c(u^s)^3 \le 1$", "c * u_s**3 <= 1"),
    "an update forgets the one before": (
        r"Let $u^t \in \mathbb R^p$, $u^t = 2u^{t-1}$ and $u^{t+1} = 3u^t$. So $u^{t+1}_j \le 1$",
        "(3 * u_t)[j] <= 1",
    ),
    "a count": (r"\[\sum_{j \in T} 1 \le \|u_T\|_1\]", "1 * len(T) <= norm1(u[T])"),
    "a power of a rate": (r"\[\rho^{k+1} \le \rho^k\]", "rho**(k + 1) <= rho**k"),
    "a power of a symbol with a prime": (r"\[x'^2 \ge 0\]", "x_prime**2 >= 0"),
    "an increment": (r"\[(x + \Delta x)^2 \ge 2x\Delta x\]", "(x + Delta_x)**2 >= 2 * x * Delta_x"),
    "a name that is typed letter by letter": (r"\[a\, s g n(a) = |a|\]", "a * sign(a) == abs(a)"),
    "an entry of an inverse": (MODEL + r"\[(X^TX)^{-1}_{jj} \ge 0\]", "inv(X.T @ X)[j, j] >= 0"),
    "a Greek matrix with a mark": (
        r"Let $G = \Phi^T\Phi$. So \[\|\Phi^\dagger y\|_2 \ge 0\]",
        "norm2(pinv(Phi) @ y) >= 0",
    ),
    "a block with a letter for its number": (
        r"\[\|h_{T_0}\|_1 \ge \|h_{T_j}\|_1\]",
        "norm1(h[T_0]) >= norm1(h[T_j])",
    ),
    "a projection": (MODEL + r"\[\|P_Sy\|_2 \le \|\beta^*_S\|_2\]", "norm2(P_S @ y) <= norm2(beta_star[S])"),
    "a path": (r"\[\|u(\lambda)\|_2 \le \|u(\lambda)\|_1\]", "norm2(u_lam) <= norm1(u_lam)"),
    "a range with no gap before it": (r"\[|u_i| \le \|u\|_1 \: i = 1, \dots, p\]", "abs(u[i]) <= norm1(u)"),
    "an objective that is named with no brackets": (
        r"Solve \[\min_u F(u) := \|u - v\|_2^2.\] So $F(2v) \ge 0$",
        "norm2(2 * v - v)**2 >= 0",
    ),
    "a value at one step defines no function": (r"Here $f(x_k) = g(x_k)$. So $f(y) \le 1$", "f(y) <= 1"),
    "a row after one with an open bracket": (r"\begin{align} a &= (b \\ &= c \\ &\le 2c \end{align}", "c <= 2 * c"),
    "a definition in an exercise serves its solution": (
        r"\begin{exercise} Let $g(r) = r^2$. \end{exercise} \begin{solution} $g(a) \ge 0$ \end{solution}",
        "a**2 >= 0",
    ),
    "a support in words": (r"Let $u$ be a vector with support $T$", "u[~T] == 0"),
    "sparsity in words": (r"Assume that $u$ is $2k$-sparse", "norm0(u) <= 2 * k"),
    "a size in words": (r"Take a set $T$ of size at most $k$", "len(T) <= k"),
    "rows or columns, as the sizes show": (
        LASSO + r"\[X_i^TX_j = 0 \quad \forall i \ne j\]",
        "dot(X[:, i], X[:, j]) == 0 if i != j",
    ),
}


@pytest.mark.parametrize("case", READ)
def test_the_last_link_is_read_in_its_context(tmp_path, case):
    source, expected = READ[case]
    line = links(tmp_path, source, None)[-1]
    assert (stated(line), line.guesses) == (expected, frozenset())


@pytest.mark.parametrize("use", [r"If $n$ is large, then $X$ has $RE(3, c)$.", r"Suppose that $RE(3, c)$ fails."])
def test_a_condition_that_is_concluded_or_denied_is_not_assumed(tmp_path, use):
    assert len(links(tmp_path, NAMED + use, None)) == len(links(tmp_path, NAMED, None))


@pytest.mark.parametrize("where", [r"\] where $r = y - X\hat\beta$.", r"\quad\text{where } r = y - X\hat\beta\]"])
def test_a_definition_after_where_serves_the_formula_before_it(tmp_path, where):
    *_, bound, definition = links(tmp_path, LASSO + r"Then \[\|r\|_2 \le \|y\|_2" + where, None)
    assert (stated(bound), definition.is_definition) == ("norm2(y - X @ beta_hat) <= norm2(y)", True)


def test_a_reason_is_a_link_of_its_own(tmp_path):
    found = links(tmp_path, r"\begin{align} a &\le b \\ &\le c &&\text{since $b \le c/2$} \end{align}", None)
    assert [stated(line) for line in found] == ["a <= b", "b <= c", "b <= c / 2"]


def test_a_reason_may_follow_its_sign(tmp_path):
    found = links(tmp_path, r"\[a \le 2a \quad (\because a \ge 0)\]", None)
    assert [stated(line) for line in found] == ["a <= 2 * a", "a >= 0"]


@pytest.mark.parametrize(
    "problem",
    [
        r"\arg\min_{\beta : \|\beta\|_1 \le t} \|y - X\beta\|_2^2",
        r"\arg\min_{\|\beta\|_1 \le t} \|y - X\beta\|_2^2",
        r"\arg\min \{\|y - X\beta\|_2^2 : \|\beta\|_1 \le t\}",
        r"\arg\min_\beta \{\|y - X\beta\|_2^2 \quad\text{s.t.}\quad \|\beta\|_1 \le t\}",
        r"\arg\min_\beta \|y - X\beta\|_2^2 \quad s.t. \quad \|\beta\|_1 \le t",
        r"\arg\min_\beta \quad \|y - X\beta\|_2^2 \\ \text{s.t.} \quad \|\beta\|_1 \le t",
        r"\arg\min_\beta \|y - X\beta\|_2^2\] subject to \[\|\beta\|_1 \le t",
    ],
)
def test_an_estimator_keeps_its_constraint(tmp_path, problem):
    [found] = links(tmp_path, MODEL + rf"\[\hat\beta = {problem}\]", None)[-1].meanings.minimisers
    assert [text(each).replace("t_", "t") for each in found.constraints] == ["norm1(beta_hat) <= t"]


@pytest.mark.parametrize("words", [r"$u$ is not $k$-sparse", r"Hence $u$ is $k$-sparse", r"$y = Xu$ with $k$-sparse"])
def test_words_that_deny_or_conclude_state_no_sparsity(tmp_path, words):
    assert not any("norm0" in line.claim.ops for line in links(tmp_path, words, None))


LEAST = MODEL + r"Let $\hat\beta = \arg\min_\beta \|y - X\beta\|_2^2$ and $h = \hat\beta - \beta^*$. "
OBJECTIVE = r"\|y - X{0}\|_2^2 + \lambda\|{0}\|_1"
IS_LASSO = {
    LEAST: False,
    LASSO + LEAST: False,
    LASSO + LEAST + r"So $\|h\|_2 \le \lambda$. ": True,
    LEAST + r"So \[" + OBJECTIVE.format(r"\hat\beta") + r"\le" + OBJECTIVE.format(r"\beta^*") + r"\] ": True,
    rf"\[\hat\beta = \arg{PROBLEM} \label{{a}}\] " + LEAST + r"Now $\hat\beta$ solves \eqref{a}. ": True,
}


@pytest.mark.parametrize("source", IS_LASSO)
def test_a_hat_follows_the_problem_that_the_text_turns_to(tmp_path, source):
    line = links(tmp_path, source + r"So $\|h\|_1 \ge 0$.", None)[-1]
    [solved] = [each for each in line.meanings.minimisers if each.variable.label in line.claim.names]
    assert bool(solved.lasso) == IS_LASSO[source]


def test_a_label_picks_one_of_the_problems_in_a_sentence(tmp_path):
    source = rf"""{MODEL} Solve \[\hat\beta = \arg{PROBLEM} \label{{a}}\]
or \[\min_{{\|\beta\|_1 \le t}} \|y - X\beta\|_2^2 \label{{b}}\] or \[\min_\beta \|y - X\beta\|_2^2.\]
Let $\hat\beta$ solve \eqref{{b}}. So $\|\hat\beta\|_2 \ge 0$."""
    line = links(tmp_path, source, None)[-1]
    assert line.meanings.minimisers[1].variable.label in line.claim.names


def test_a_norm_whose_constraint_was_lost_is_no_problem(tmp_path):
    line = links(tmp_path, r"Let $\hat u = \arg\min_u \|u\|_1$ among the solutions. So $\hat u = 0$.", None)[-1]
    assert (line.meanings.minimisers, bool(line.guesses)) == ((), True)


def test_problems_are_compared_by_their_objectives_and_sums_by_their_terms(tmp_path):
    fixture = r"""
\[ \arg\min_b \frac12\|y - Xb\|_2^2 + \|b\|_1 = \arg\min_b \|Xb\|_2^2 - 2y^TXb + 2\|b\|_1 \] % => conditional
\[ \nabla_b \|y - Xb\|_2^2 = 2X^TXb - 2X^Ty \] % => proved
\[ \nabla_b \|y - Xb\|_2^2 = 2X^TXb + 2X^Ty \] % => alarm
\[ \frac{\partial}{\partial b_j} \sum_k (b_k^2 - 2c_kb_k) = 2b_j - 2c_j \] % => proved
\[ \sum_{j \ge 2} 2|b_j| = 2\sum_{j \ge 2} |b_j| \] % => proved
\[ \langle y, \sum_{j \ge 2} Xb_{T_j}\rangle = \sum_{j \ge 2} \langle X^Ty, b_{T_j}\rangle \] % => proved
"""
    assert mismatches(tmp_path, fixture, None) == []


def test_solutions_subgradients_and_thresholds_are_checked(tmp_path):
    fixture = r"""
Let $t > 0$. % => hypothesis
Put \[ T_c(x) = \begin{cases} x - c & x > c \\ 0 & |x| \le c \\ x + c & x < -c \end{cases} \] % => definition
\[ |T_{2t}(a) - a| \le 2t \] % => conditional
\[ \arg\min_x x^2 - 4ax = 2a \] % => proved
\[ \arg\min_x x^2 - 4ax = 4a \] % => alarm
\[ \partial|a| = \begin{cases} \{1\} & a > 0 \\ [-1, 1] & a = 0 \\ \{-1\} & a < 0 \end{cases} \] % => proved
Put $F(b) = \|y - Xb\|_2^2 + t\|b\|_1$. % => definition
Then \[ \partial F(b) = 2X^T(Xb - y) + t\partial\|b\|_1 \] % => proved
\[ T_t(X^Ty) = \mathrm{sign}(X^Ty)(|X^Ty| - t)_+ \] % => proved
"""
    assert mismatches(tmp_path, fixture, None) == []


def test_commands_that_are_not_defined_are_read_by_their_names(tmp_path):
    source = r"\[\hbeta = \arg\min_\bbeta \|\by - \bX\bbeta\|_2^2 + \lambda\|\bbeta\|_1\] So $\|\betahat\|_1 \ge 0$."
    line = links(tmp_path, source, None)[-1]
    assert (stated(line), len(line.guesses)) == ("norm1(beta_hat) >= 0", 1)
    assert line.meanings.minimisers[-1].lasso


def test_a_page_has_the_macros_of_its_site_and_of_its_front_matter(tmp_path):
    (tmp_path / "_config.yml").write_text('tex:\n  macros:\n    "size": ["\\\\|#1\\\\|_1", 1]\ntitle: "u"\n')
    page = "---\nmath:\n  '\\twice': '2 #1'\n---\n$$\\size{u} \\le \\twice{c}$$\n"
    [line] = links(tmp_path, page, None, "notes.md")
    assert stated(line) == "norm1(u) <= 2 * c"


UNNAMED = MODEL + rf"The Lasso solves \[{PROBLEM}.\] "
GUESSES = {
    MODEL + r"So $\|w\| \le 1$.": 1,
    MODEL + r"Let $b = \arg\min_u \|y - Xu\|^2$. So $\|w\| \le 1$.": 0,
    MODEL + r"Write $\|u\| = \|u\|_2$. So $\|w\| \le 1$.": 0,
    UNNAMED + r"So $\|\hat\beta\|_2 \le 1$.": 1,
    r"$\|u\|_1 \le \|v\|_1$, $\|u\|_2 \le \|v\|_2$. Recall that $2uv \le u^2 + v^2$.": 2,
    MODEL + r"\[(\hat a, \hat b) = \arg\min_{a, b} \|y - a\mathbf 1 - Xb\|_2^2 + \|b\|_1\] So $\|\hat b\|_1 \le 1$.": 1,
    LASSO + r"So $\lambda_n\|\hat\beta\|_1 \le \|y\|_2^2$.": 1,
    LASSO + r"Take $\lambda_n \le 2\lambda$. So $\lambda_n\|\hat\beta\|_1 \le \|y\|_2^2$.": 0,
    MODEL + r"We minimise \[\|y - Xb\|_2^2 + \lambda\|b\|_1.\] So $\|\hat b\|_2 \le 1$.": 1,
    r"\[a \le b\] and by the lemma this is \[\le c\]": 1,
    UNNAMED + r"So $\lambda\|\hat\beta\|_1 \le \|y\|_2^2$. So $\|\hat\beta\|_2 \le 1$.": 0,
    MODEL + rf"Let $\tilde\beta$ solve \[{PROBLEM}.\] So $\|\tilde\beta\|_2 \le 1$.": 0,
    r"$\|v_S\|_1 \le \|v_{\bar S}\|_1$, $\|u_{\bar S}\|_1 \le |S|$": 0,
    r"$|\bar S| = 2$, $\|v_S\|_1 \le |S|$, $\|v_{\bar S}\|_1 \le 1$": 1,
}


@pytest.mark.parametrize("source", GUESSES)
def test_a_guess_is_named_unless_the_document_settles_it(tmp_path, source):
    assert len(links(tmp_path, source, None)[-1].guesses) == GUESSES[source]


def test_a_theorem_is_checked_under_a_condition_that_it_names(tmp_path):
    fixture = rf"""
{NAMED} % => hypothesis
\begin{{theorem}} Assume $RE(3, c)$ and $c > 0$ and $h \in C(3, S)$. % => hypothesis
Then \[ nc\|h\|_2^2 \le \|Xh\|_2^2. \] % => conditional
\end{{theorem}}
"""
    assert [each for each in mismatches(tmp_path, fixture, None) if each[0] != 1] == []
