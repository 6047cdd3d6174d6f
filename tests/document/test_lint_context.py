"""What lint takes for a claim or a hypothesis, and how far a hypothesis reaches."""

import pytest
from documents import questions_of, saved

from claims.document import api
from claims.document.roles import role

SLIP = r"\|X\Delta\|_2^2/n \le \lambda\|\Delta\|_1/9"
TUNED = r"\lambda \ge %s\|X^T\epsilon\|_\infty/n"
CONE = r"\|\Delta_{S^c}\|_1 \le 3\|\Delta_S\|_1"

pytestmark = pytest.mark.usefixtures("own_cache")


@pytest.fixture
def asked(tmp_path):
    """The question about the last displayed link."""
    return lambda text: [each for each in questions_of(tmp_path, text) if not each.link.formula.inline][-1]


@pytest.fixture
def linted(tmp_path):
    """The displayed links."""
    return lambda text: [link for link in api.lint([saved(tmp_path, text)]).links if not link.inline]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Substitute, and let $t = 1$:", "claim"),
        ("Assuming that $t = 1$ holds:", "claim"),
        ("Now take the maximum on both sides", "claim"),
        ("If $t > 1$, the estimate satisfies", "claim"),
        ("In this case,", "claim"),
        ("We need the triangle inequality:", "claim"),
        ("If we add these, we get", "claim"),
        ("We start from the optimality condition:", "claim"),
        ("Since $t$ is not small, we have", "claim"),
        ("By Hölder (not Cauchy), we have", "claim"),
        (r"That is a level set. \item So", "claim"),
        ("We assume $t > 1$ and obtain", "claim"),
        ("Assume $t > 1$ and use the triangle inequality to find", "claim"),
        ("If we drop the first term we are left with", "claim"),
        ("Suppose that it fails. That is,", "unclear"),
        ("It is small. That is,", "claim"),
        ("There is a solution such that", "unclear"),
        ("Suppose that the estimate satisfies", "hypothesis"),
        ("It is good if for all $t$ in a range,", "hypothesis"),
        ("It does not follow that", "goal"),
    ],
)
def test_the_words_and_the_shape_give_the_role(asked, words, expected):
    assert role(asked(rf"{words} \[{SLIP}\]").link).value == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (rf"The cone condition is \[{CONE}\]", "unclear"),
        (r"Then it reads \[\|X^TX\beta_0\|_\infty \le 1\]", "unclear"),
        (rf"If $t > 1$ and for all $j$ we have \[{CONE}\] then all is well.", "hypothesis"),
    ],
)
def test_what_has_the_shape_of_a_condition_is_no_claim(asked, text, expected):
    assert role(asked(text).link).value == expected


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        (r"If $a \ge 1$, it is large. Otherwise, \[2a \le 2\]", ["not (a >= 1)"]),
        (r"If $a \ge 1$, it is large. If $a < 1$, then \[2a \le 2\]", ["a < 1"]),
        (r"Assume $t = a, a > 1$. Then \[2a \le 2t\]", ["a > 1", "t == a"]),
        (r"Consider $Y = X\beta_0$. Consider now $Y = X\beta_0 + \xi$. Then \[\|Y\|_2 \le 1\]", []),
        (
            rf"\begin{{lemma}} Let ${TUNED % 4}$. \end{{lemma}} To see it, \[{CONE}\]",
            ["lam >= 4 * norminf(X.T @ eps) / n"],
        ),
        (r"If $a \ge 1$, it is large. Otherwise it is small. In either case, \[2a \le 2\]", []),
        (r"Unless $a \ge 1$, we have \[2a \le 2\]", ["not (a >= 1)"]),
        (r"Unless $a \ge 1$, it is small. Now \[2a \le 2\]", []),
        (r"If $a \ge 1$ fails, we have \[2a \le 2\]", ["not (a >= 1)"]),
        (r"If $a \ge 1$ there is nothing to prove. We have \[2a \le 2\]", ["not (a >= 1)"]),
        (r"Suppose $a \ge 1$ (the claim is trivial for zero). Then \[2a \le 2\]", ["a >= 1"]),
        (r"Suppose $a \ge 1$, since otherwise there is nothing to prove. Then \[2a \le 2\]", ["a >= 1"]),
        (r"Suppose $a \ge 1$. Otherwise the bound is trivial. Then \[2a \le 2\]", ["a >= 1"]),
        (r"Unless $a \ge 1$ and $a \le n$, we have \[2a \le 2\]", ["not (a <= n and a >= 1)"]),
        (r"Equality holds if $a = 1$. Now \[2a \le 2\]", []),
        (r"Suppose that either $a \ge 1$ or $a \le 0$. Then \[2a \le 2\]", ["a <= 0 or a >= 1"]),
        (r"We do not assume that $a \le 1$. Still, \[2a \le 2\]", []),
        (r"Without assuming $a \le 1$, we have \[2a \le 2\]", []),
        (r"We have \[2a \le 2,\] with equality if $a = 1$.", []),
        (r"We have \[2a = 2,\] where the equality holds if $a \le 1$.", ["a <= 1"]),
        (r"It is small\footnote{If $a \le 1$ this is easy.} and \[2a \le 2\]", []),
        (r"When $a \le 1$ it is easy. In general, \[2a \le 2\]", []),
        (r"\item If $a \le 1$, it is small. \item We have \[2a \le 2\]", []),
        (r"\item If $a \le 1$, it is small. \item Moreover, \[2a \le 2\]", ["a <= 1"]),
        (r"Let $a \ge 1$, unless we say otherwise. Then \[2a \le 2\]", ["a >= 1"]),
        (r"It is zero for all $j \notin S$. Hence \[\|\beta_0\|_1 \le 0\]", []),
        (
            r"Now $\beta_{0,j} = 0$ for all $j \notin S$. Hence \[2\beta_{0,j} \le 0\]",
            ["not (j not in S) or theta_star[j] == 0"],
        ),
        (
            r"Assume $|\beta_{0,j}| \ge 1$ for all $j \in S$. Hence \[s \le \|\beta_0\|_1\]",
            ["all(j not in S or abs(theta_star[j]) >= 1 for j in range(d))"],
        ),
        (
            rf"Assume ${TUNED % 2}$. \begin{{lemma}} If ${TUNED % ''}$, then \[{CONE}\] \end{{lemma}}",
            ["lam >= norminf(X.T @ eps) / n"],
        ),
        (
            r"\begin{lemma}\label{a} Let $a \ge 1$.\end{lemma} \begin{lemma} Let $a \le 0$.\end{lemma}"
            r"\begin{corollary} In the setting of Lemma \ref{a}, it holds. \end{corollary}"
            r"\begin{proof} So \[2a \ge 2\] \end{proof}",
            ["a >= 1"],
        ),
        (
            r"\begin{lemma} Let $a \ge 1$.\end{lemma}"
            r"\begin{corollary} Under the same assumptions, \[2a \ge 2\] \end{corollary}",
            ["a >= 1"],
        ),
    ],
)
def test_a_hypothesis_is_assumed_where_and_as_it_is_meant(asked, text, stated):
    assert list(asked(text).problems[0].stated) == stated


def test_the_other_case_of_an_unread_one_is_not_refuted(linted):
    [link] = linted(r"If $\mu(a) \ge 1$, it is large. Otherwise, \[2n \le 2\]")
    assert link.status == "suspect"


def test_no_proof_rests_on_what_may_be_the_slip(linted):
    [link] = linted(rf"Since ${SLIP}$, we have \[9\|X\Delta\|_2^2/n \le \lambda\|\Delta\|_1\]")
    assert (link.status, link.reason, link.is_alarm) == ("suspect", "it may rest on line 1", True)


def test_a_claim_in_passing_excuses_no_other_slip(linted):
    [link] = linted(rf"Since ${CONE}$, we have \[{SLIP}\]")
    assert link.status == "refuted"


@pytest.mark.parametrize(
    "words",
    [
        "假设下面的不等式成立：",
        "Wir nehmen im Folgenden stets an, dass für alle hier betrachteten Schätzer diese Ungleichung gilt:",
        "We want to show that",
        "If the design is good, then",
    ],
)
def test_a_step_that_may_not_be_asserted_is_shown_and_not_refuted(linted, words):
    [link] = linted(rf"{words} \[{SLIP}\]")
    assert (link.status, link.is_alarm) == ("suspect", True)


@pytest.mark.parametrize(
    "text",
    [
        r"Hence \[2e^{-t} = 2/p = 4/(2p)\]",
        r"Let $Y = w + \epsilon$. Hence \[\|X\Delta\|_2^2/n \le \sigma\|\Delta\|_1 + \lambda\|\beta_0\|_1\]",
        rf"Hence \[{SLIP} \implies 2{SLIP} + \|X\Delta\|_2^2/n\]",
    ],
)
def test_a_value_an_event_or_a_premise_that_is_left_unsaid_refutes_nothing(linted, text):
    first, *others = linted(text)
    assert (first.status, first.is_alarm) == ("suspect", True)
    assert "refuted" not in {link.status for link in others}


@pytest.mark.parametrize(
    ("before", "status"),
    [
        (r"Consider $\mu(\hat\beta) \le 1$.\par", "refuted"),
        (r"Define $\mu(Y) = \xi$.\par", "refuted"),
        (r"Let $\lambda = a\sigma\sqrt{\log p/n}$.", "refuted"),
        (r"Consider $\mu(\hat\beta) \le 1$.", "suspect"),
        (r"Assume $\mu(Y) \le 1$.\par", "suspect"),
    ],
)
def test_what_is_unread_excuses_a_slip_only_if_it_may_be_assumed_there(linted, before, status):
    assert [link.status for link in linted(rf"{before} Hence \[{SLIP}\]")] == [status]


def test_an_event_that_a_display_names_is_its_hypothesis(linted):
    event = rf"Let $\Omega = \{{{TUNED % 2}\}}$."
    links = linted(rf"{event} Then \[{CONE} \text{{ on }} \Omega\] and \[{SLIP} \text{{ on }} \Omega\]")
    assert [link.status for link in links] == ["proved", "refuted"]


def test_the_middle_of_two_implications_is_asserted_of_the_first(linted):
    chain = r"Hence \[\beta_j \ge 1 \implies 2\beta_j \ge %s \implies 4\beta_j \ge 4\]"
    assert [link.status for link in linted(chain % 2)[1:]] == ["conditional", "conditional"]
    assert [link.status for link in linted(chain % 3)[1:]] == ["refuted", "conditional"]


def test_a_constant_that_stands_for_the_noise_is_not_arbitrary(linted):
    event = rf"Define the event ${TUNED % ''}$.\par"
    bound = r"On it, with $\lambda \ge 2a > 0$, we have \[\epsilon^TX\Delta/n \le a\|\Delta\|_1.\]\par"
    links = linted(rf"{event} {bound} Hence \[{CONE}\] and \[\lambda s \le 9\sigma s\]")
    assert [link.status for link in links] == ["suspect", "conditional", "suspect"]


def test_an_eigenvalue_condition_on_the_error_serves_in_proofs(linted):
    condition = r"The condition: \[\|X\Delta\|_2^2 \ge a\|\Delta\|_2^2\]"
    *_, link = linted(rf"{condition} Hence \[2a\|\Delta\|_2^2 \le 2\|X\Delta\|_2^2\]")
    assert (link.status, [need.line for need in link.needs]) == ("conditional", [1])


TWICE, FOUR_TIMES = f"${TUNED % 2}$", f"${TUNED % 4}$"
NARROW = r"\[\|\Delta_{S^c}\|_1 \le 2\|\Delta_S\|_1\]"
EVENT = r"Define the event $A = \{\|X^T\epsilon\|_\infty/n \le \lambda/4\}$. "
FIRST = rf"\begin{{theorem}}\label{{a}} Let {FOUR_TIMES}. Then {NARROW}\end{{theorem}}"
SECOND = rf"\begin{{theorem}} Let {TWICE}. Then \[{CONE}\]\end{{theorem}}"

# The narrow cone holds for four times the noise, and not for twice.
PASSAGES = {
    rf"Assuming {TWICE}, the error satisfies {NARROW}": "refuted",
    rf"Suppose {TWICE} so that {NARROW}": "suspect",
    rf"{EVENT} On $A$, {NARROW}": "conditional",
    rf"{EVENT} On $A^c$, {NARROW}": "refuted",
    rf"{EVENT}\begin{{theorem}} Let {TWICE}. Then {NARROW}\end{{theorem}}": "refuted",
    rf"{FIRST} By Theorem~\ref{{a}}, {NARROW}": "conditional",
    rf"{FIRST}\section{{B}} Unlike in Theorem~\ref{{a}}, we have {NARROW}": "refuted",
    rf"{FIRST}{SECOND}\section{{Proof of Theorem 1}} We have {NARROW}": "conditional",
    rf"{FIRST}{SECOND}\section{{Proof of Theorem 7}} We have {NARROW}": "suspect",
    rf"\section{{A}} Throughout, we assume {FOUR_TIMES}. \section{{B}} We have {NARROW}": "conditional",
    rf"Assume $\epsilon = 0$. We now drop this assumption. We have {NARROW}": "refuted",
    rf"Case 1: {FOUR_TIMES}. Then {NARROW}": "conditional",
    rf"If $\lambda < 4\|X^T\epsilon\|_\infty/n$, we stop.\par Otherwise, {NARROW}": "conditional",
    rf"Let $\hat\beta$ now be the least squares estimator. Then {NARROW}": "suspect",
    rf"Let $S$ be the support of $\hat\beta$. Then {NARROW}": "suspect",
    rf"In the absence of noise, {NARROW}": "suspect",
    rf"For $\lambda$ large enough, {NARROW}": "suspect",
}


@pytest.mark.parametrize("text", PASSAGES, ids=range(len(PASSAGES)))
def test_the_words_around_a_link_decide_what_is_assumed(tmp_path, text):
    assert api.lint([saved(tmp_path, text)]).links[-1].status == PASSAGES[text]


WRONG = r"\|\Delta\|_1 \le \|\Delta\|_2"
ACTIVE = r"\[|X_j^T(Y - X\hat\beta)|/n = \lambda\]"
SPARSE = r"\[\|\beta\|_1 \le \sqrt s\|\beta\|_2\]"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (rf"We have \[{WRONG}, \quad \text{{with equality if }} \Delta = 0\]", "refuted"),
        (rf"We have \[{WRONG} \text{{ with equality if and only if }} \Delta = 0\]", "refuted"),
        (rf"We have \[{WRONG} \quad \text{{if }} \Delta = 0\]", "proved"),
        (rf"If the penalty is large, the error is small and \[{WRONG}.\]", "suspect"),
        (rf"For every $\lambda > 0$, \[{CONE}\]", "refuted"),
        (rf"Suppose $\Delta = 0$ or $\mu(Y) < 1$. Then \[{WRONG}\]", "suspect"),
        (rf"For any $\lambda > 0$, on the good event we have \[{CONE}\]", "conditional"),
        (rf"If {TWICE} fails, we can say nothing. So suppose it holds. Then \[{CONE}\]", "conditional"),
        (rf"If $\Delta = 0$, the claim is clear. We have \[{WRONG}\]", "suspect"),
        (rf"Suppose $\beta$ is supported on $S$. Then {SPARSE}", "suspect"),
        (rf"For every $j$, {ACTIVE}", "refuted"),
        (rf"If $\hat\beta_j$ is not equal to $0$, then {ACTIVE}", "suspect"),
        (rf"On the active set we have {ACTIVE}", "suspect"),
        (rf"Pick a coordinate $j$ in the support of $\hat\beta$. Then {ACTIVE}", "suspect"),
        (rf"For any coefficient vector $\beta$ in $\mathbb R^p$, {SPARSE}", "refuted"),
        (rf"For any $\beta$ supported on $S$, {SPARSE}", "suspect"),
        (rf"Let $\beta$ be an $s$-sparse vector. Then {SPARSE}", "suspect"),
        (rf"With a single predictor we have \[{WRONG}\]", "suspect"),
        (r"The noise is standard Gaussian. Then \[\mathbb E\|\epsilon\|_2^2 = n\]", "suspect"),
        (r"The noise is standard Gaussian. Then \[\mathbb E\|\epsilon\|_2^2 = 2n\]", "refuted"),
        (r"As $\lambda \to 0$, we get \[X^TX\hat\beta = X^TY\]", "suspect"),
    ],
)
def test_only_the_words_that_limit_a_link_excuse_it(linted, text, status):
    assert [link.status for link in linted(text)] == [status]
