"""Claim and Chain, and how a file's claims are found."""

import json
import re
import sys
from pathlib import Path

import pytest
from support import LECTURE

from claims import BadInput, Chain, Claim
from claims.audit.written.source import load

SIZE = 'Claim("size", "norm1(theta_hat) <= 3 * norm1(theta_star)", assume="lam >= 2 * norminf(X.T @ eps) / n")'
TAIL = (
    'Claim("tail", "prob(dot(w, eps) < t) >= 1 - exp(-t**2 / (2 * sigma**2))", vectors="w:n", assume="norm2(w) == 1")'
)
TRIANGLE = 'Claim("triangle", "norm1(Delta) <= norm1(theta_hat) + norm1(theta_star)")'


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes Python files that may use Claim and Chain, and gives the first. Their modules are forgotten afterwards."""

    def files(**sources):
        for module, source in sources.items():
            path = tmp_path / f"{module.replace('__in__', '/')}.py"
            path.parent.mkdir(exist_ok=True)
            path.write_text(f"from claims import Chain, Claim\n{source}", encoding="utf-8")
        return tmp_path / f"{next(iter(sources))}.py"

    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # workers would spend more on their imports than on these claims
    yield files
    for module in ("lemmas", "paper", "paper.lemmas", "everything"):
        sys.modules.pop(module, None)


@pytest.fixture
def check(run, write):
    def findings(source):
        status, out, _ = run("check", write(mine=source), "--json", "--examples=20")
        return status, json.loads(out)["claims"]

    return findings


def test_a_corrected_existence_claim_is_an_existence_claim(run, write):
    source = 'Claim("a", "norm1(theta_hat) > 1", exists=True, corrected="norm1(theta_hat) < 0")'
    status, out, _ = run("check", write(mine=source), "--examples=20")
    assert status == 1
    assert re.search(r"^established +a$", out, re.M)
    assert re.search(r"^impossible +a/corrected", out, re.M)


@pytest.mark.parametrize(
    ("formula", "expect", "status"),
    [("n < 0", "proved", 1), ("n > 1", "proved", 0), ("n > 1", "refuted", 1), ("n < 0", "impossible", 0)],
)
def test_what_is_expected_of_an_existence_claim_is_in_its_own_terms(check, formula, expect, status):
    assert check(f"Claim('a', {formula!r}, exists=True, expect={expect!r})")[0] == status


def test_the_wider_vocabulary_reaches_a_chain_through_its_theorem(check):
    status, found = check(
        """
theorem = Claim("t", "norm1(h[T]) <= norm1(b) + norm1(theta_star)", sets="T", noise="gaussian",
                let=["b = lasso(2 * lam)", "h = b - theta_star"], hints="norm1(h[T]) <= norm1(h)", expect="proved")
Chain("p", "norm1(h[T])", "<= whole", "<= norm1(b) + norm1(theta_star)", let="whole = norm1(h)",
      proves=theorem, hints={2: "whole >= 0"}, expect="proved")
"""
    )
    assert status == 0
    assert [each.get("hints") for each in found] == [["norm1(h[T]) <= norm1(h)"], None, ["whole >= 0"]]
    assert (found[2]["sets"], found[2]["noise"], len(found[2]["let"])) == (["T"], "gaussian", 3)


@pytest.mark.parametrize(
    ("steps", "keywords", "cause"),
    [
        (["!= lam"], {}, "uses !="),
        (["<= lam", ">= 0"], {}, "both up and down"),
        (["<= lam >= 0"], {}, "more than a term"),
        (["<= lam or n"], {}, "more than a term"),
        ([], {}, "at least one step"),
        (["<= lam"], {"assume": "lam >= 2"}, "t does not assume lam >= 2"),
        (["<= lam"], {"assume": ["lam >= 1", "n == 1"]}, "t does not assume n == 1"),
        (["<= lam"], {"loss_scale": "1/2"}, "objective or its noise"),
        (["<= lam"], {"noise": "gaussian"}, "objective or its noise"),
        (["<= lam"], {"expect": {2: "proved"}}, "no link 2"),
        (["<= lam"], {"corrected": {1: "!= lam"}}, "uses !="),
        (["<= lam"], {"expect": "true"}, "expect must be one of"),
    ],
)
def test_a_chain_that_would_show_nothing_about_its_theorem_is_refused(steps, keywords, cause):
    theorem = Claim("t", "1 <= lam", assume="lam >= 1")
    with pytest.raises(BadInput, match=cause):
        Chain("p", "1", *steps, proves=theorem, **keywords)


def test_a_chain_adds_to_its_theorems_hypotheses_and_may_respell_them():
    theorem = Claim("t", "1 <= lam", assume="lam >= 1", added="d > 1")
    (link,) = Chain("p", "1", "<= lam", proves=theorem, assume="λ ≥ 1", added="n > 1").entries
    assert (link.statement.assume, link.added) == (("λ ≥ 1", "d > 1", "n > 1"), ("d > 1", "n > 1"))


@pytest.mark.parametrize(
    ("theorem", "chain", "reaches"),
    [
        (SIZE, '"norm1(theta_hat)", "<= 3 * norm1(theta_star)"', True),
        (SIZE, '"lam * norm1(theta_hat)", "<= lam * (3 * norm1(theta_star) + norm1(theta_hat)) / 2"', True),
        (SIZE, '"norm2(theta_hat) + norm1(theta_hat)", "<= 3 * norm1(theta_star) + norm2(theta_hat)"', True),
        (SIZE, '"norm1(theta_hat)", "<= 4 * norm1(theta_star)"', False),
        (SIZE, '"0", "<= norm1(eps)"', False),
        (TRIANGLE, '"norm1(theta_star) + norm1(theta_hat)", ">= norm1(theta_hat - theta_star)"', True),
        (TAIL, '"prob(dot(w, eps) >= t)", "<= exp(-t**2 / (2 * sigma**2))"', True),
        (TAIL, '"prob(dot(w, eps) >= t)", "<= 1"', False),
        (TRIANGLE, '"norm2(Delta)", "<= norm1(Delta)"', False),
        ('Claim("t", "lam <= 2 * lam")', '"2 * lam", "> lam"', True),
        ('Claim("t", "lam <= 2 * lam")', '"0", "< n"', False),
    ],
)
def test_the_two_ends_must_give_a_theorem_even_if_it_is_true(check, theorem, chain, reaches):
    status, found = check(f'Chain("p", {chain}, proves={theorem})')
    assert {each["verdict"] for each in found} == {"proved"}
    assert (found[-1]["reaches"], status) == (reaches, 0 if reaches else 1)


def test_a_part_of_a_proof_need_not_reach_the_theorem(check):
    status, found = check(f'Chain("p", "0", "<= lam - norminf(X.T @ eps) / n", towards={SIZE}, expect="proved")')
    assert (status, found[-1]["proves"]) == (0, "size")


def test_each_link_knows_its_line(run, write):
    chain = 'Chain(\n"p", "0",\n"<= n",\n\n"<= n"\n" - d",\n)'
    path = write(mine=f'Claim("a", "n > 0")\n{chain}\nChain("q", *["0", "< n"])')
    found = json.loads(run("check", path, "--json", "--examples=20")[1])["claims"]
    assert [(Path(each["file"]), each["line"]) for each in found] == [(path, 2), (path, 5), (path, 7), (path, 10)]
    assert f"{path}:7: refuted: n <= n - d" in run("check", path, "--examples=20")[1]


@pytest.mark.parametrize(
    "statement",
    [
        "import lemmas",
        "import lemmas as known",
        "from lemmas import *",
        "import paper.lemmas",
        "from paper import lemmas",
        "import everything",
        "import lemmas, everything\nfrom lemmas import named",
    ],
)
def test_no_way_to_import_a_module_hides_its_claims(write, statement):
    lemmas = 'named = Claim("named", "n > 0")\nChain("unnamed", "0", "< d")'
    own = f'import numpy, claims\n{statement}\nClaim("own", "d > 0")'
    path = write(mine=own, lemmas=lemmas, paper__in__lemmas=lemmas, everything="import lemmas")
    assert sorted(entry.id for entry in load(path).entries) == ["named", "own", "unnamed/link-1"]


def test_two_claims_with_one_id_are_both_located(run, write):
    status, _, err = run("check", write(mine='import lemmas\nClaim("a", "n > 0")', lemmas='Claim("a", "n < 0")'))
    assert status == 2
    assert "mine.py:3 and lemmas.py:2" in err


def test_every_claim_of_the_lecture_must_be_decided():
    assert {entry.expect for entry in LECTURE.values()} == {"proved", "refuted"}
