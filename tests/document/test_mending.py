"""The repairs that lint offers, in the author's own LaTeX."""

import json
import shutil

import pytest
from documents import TABLE, saved

from claims.document import api, cache

FIT, NOISE = r"\frac{1}{n}\|X\Delta\|_2^2", r"\frac{1}{n}\|X^T\epsilon\|_\infty"
TUNED = rf"Assume $\lambda \ge {NOISE}$. "
HOELDER = r"\epsilon^T X\Delta %s \|X^T\epsilon\|_\infty \|\Delta\|_1"
CHAIN = r"\[\|\beta\|_2 \le \|\beta\|_1 \le \|\beta_T\|_1 - \|\beta_{T^c}\|_1 \le 2\|\beta\|_1\]"

pytestmark = pytest.mark.usefixtures("own_cache")


@pytest.fixture
def lint(tmp_path):
    return lambda text: [link for link in api.lint([saved(tmp_path, text)]).links if not link.inline]


def repair(link):
    assert link.status == "refuted"
    return link.repairs[0].source if link.repairs else None


@pytest.mark.parametrize(
    ("printed", "meant"),
    [
        (HOELDER % r"\geq", HOELDER % r"\leq"),
        (r"n\|X\Delta\|_2^2 = \Delta^T\hat\Sigma\Delta", r"\frac{1}{n}\|X\Delta\|_2^2 = \Delta^T\hat\Sigma\Delta"),
    ],
)
def test_a_single_slip_is_undone(lint, printed, meant):
    assert repair(lint(rf"Hence \[{printed}\]")[0]) == meant


def test_of_two_true_repairs_the_one_in_the_authors_own_phrases_is_offered(lint):
    slip = r"Hence \[\epsilon^T X(\hat\beta + \beta_0) \le \|X^T\epsilon\|_\infty \|\hat\beta - \beta_0\|_1\]"
    for sign in "+-":
        before = rf"We have \[\|\hat\beta {sign} \beta_0\|_1 \le \|\hat\beta\|_1 + \|\beta_0\|_1\]"
        assert repair(lint(before + slip)[1]).count(rf"\hat\beta {sign} \beta_0") == 2


def test_wrong_units_are_mended_together_with_a_norm_and_a_constant(lint):
    slow = rf"Then \[{FIT} \le 4\lambda\|\beta_0\|_1\]"
    _, link = lint(TUNED + slow + rf"Hence \[{FIT} \le \frac{{\|\beta_0\|_2}}{{\lambda}}\]")
    assert [edit.split()[0] for edit in link.repairs[0].edits] == ["multiply", "norm:", "constant:"]
    assert "norm1(theta_star)" in link.repairs[0].formula


def test_the_braces_of_a_hat_go_with_it(lint):
    [link] = lint(TUNED + rf"Then \[{FIT} \le 4\lambda\|\hat{{\beta}}\|_1\]")
    assert repair(link) == rf"{FIT} \le 4\lambda\|\beta_0\|_1"


def test_one_wrong_line_that_breaks_two_links_is_one_slip(lint):
    links = lint(r"Hence \[\|\Delta\|_2 \le \|\hat\beta\|_1 \le \sqrt{p}\|\Delta\|_2\]")
    assert [(link.status, link.same_slip) for link in links] == [("refuted", False), ("refuted", True)]


def test_no_repair_changes_the_coordinates_in_which_vectors_are_compared(lint):
    [link] = lint(r"Hence \[\beta_T = 0\]")
    assert link.counterexample
    assert not link.repairs


def test_a_side_that_a_true_comparison_of_vectors_shares_is_left_alone(lint):
    first, second = lint(r"Hence \[2\Delta + 2\beta_0 = 2\hat\beta = \Delta + \beta_0\]")
    assert (first.status, second.status) == ("proved", "refuted")
    assert all(change.old != r"2\hat\beta" for mended in second.repairs for change in mended.changes)


def forged(edit):
    [path] = cache.FOLDER.glob("*.json")
    entries = json.loads(path.read_bytes())
    [answer] = (answer for _, answer in entries.values() if "repair" in answer)
    edit(answer)
    raws = {key: json.dumps(each, separators=(",", ":"), ensure_ascii=False) for key, (_, each) in entries.items()}
    sealed = (f'"{key}":["{cache.digest(key.encode(), raw.encode())}",{raw}]' for key, raw in raws.items())
    path.write_text("{" + ",".join(sealed) + "}", encoding="utf-8")


@pytest.mark.parametrize("with_proof", [True, False])
def test_a_cached_repair_cannot_bring_a_false_neighbour(lint, with_proof):
    def edit(answer):
        neighbour = answer["neighbours"][-1]
        assert neighbour["formula"].endswith("<= 2 * norm1(b)")
        neighbour["formula"] = neighbour["formula"].replace("2 * norm1(b)", "norm1(b) / 2")
        if not with_proof:
            del neighbour["proof"]

    assert repair(lint(CHAIN)[1])
    forged(edit)
    changes = [change.new for mended in lint(CHAIN)[1].repairs for change in mended.changes]
    assert changes == ([r"\|\beta_T\|_1 + \|\beta_{T^c}\|_1"] if with_proof else [])


def test_workers_give_the_same_verdicts_causes_and_repairs(lint, monkeypatch):
    document = CHAIN + r"Hence \[\|\beta\|_1 \le \|\beta\|_2\] Hence \[2\|\beta\|_1 \le 2\|\beta\|_2\]"
    alone = lint(document)
    shutil.rmtree(cache.FOLDER)
    monkeypatch.setattr(cache, "SERIAL", 0)
    assert lint(document) == alone
    assert alone[-1].follows_from and alone[-1].repairs


def test_a_vector_that_has_lost_its_hat_gets_it_back(tmp_path):
    table = TABLE + "'\\hat v' = 'Delta'\nv = 'b'\n"
    text = r"Then \[\|\hat v\|_1 = \|\hat v_S\|_1 + \|v_{S^c}\|_1\]"
    [link] = api.lint([saved(tmp_path, text, table)]).links
    assert [repair.edits for repair in link.repairs] == [("symbol: Delta for b",)]


def test_a_lost_root_of_the_sparsity_comes_back_and_no_repair_is_a_tautology(tmp_path):
    text = r"Then \[\|\Delta_S\|_1 \le \|\Delta_S\|_2\] and \[\|Y - X\hat\beta\|_2^2/n \le \|Y - X\beta_0\|_2^2/n\]"
    first, second = api.lint([saved(tmp_path, text)]).links
    assert [repair.edits for repair in first.repairs] == [("symbol: a factor sqrt(s)",)]
    assert second.status == "refuted"
    assert all(len(set(repair.formula.split(" <= "))) == 2 for repair in second.repairs)


def test_a_link_that_may_rest_on_words_gets_no_new_constant(tmp_path):
    text = r"In the absence of noise, \[\|\hat\beta\|_1 \le \|\beta_0\|_1\]"
    [link] = api.lint([saved(tmp_path, text)]).links
    assert (link.status, link.repairs) == ("suspect", ())


def test_a_case_is_not_repaired_into_the_case_before_it(tmp_path):
    text = r"\begin{align} a &= 2 \implies 2a = 4 \\ a &= 3 \implies 2a = 6 \end{align}"
    assert not any(link.repairs for link in api.lint([saved(tmp_path, text)]).links)
