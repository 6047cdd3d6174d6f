"""`verify` accepts what the commands print, and nothing in it can be changed unnoticed."""

import io
import json
import subprocess
import sys
from contextlib import redirect_stdout
from copy import deepcopy
from functools import cache

import msgspec
import pytest
from support import PENALTY, ROOT

from claims.audit.checks.verify import reworded
from claims.audit.records import Finding
from claims.cli import main

FORMAT_1 = ROOT / "tests/data/audit-format-1.json"
SOURCE = f"""
from claims import Chain, Claim

Claim("true", "norm2(X @ Delta)**2 / n <= 9 * lam**2 * s / kappa", assume=["kappa > 0", "{PENALTY}"])
Claim("false", "norm2(X @ Delta)**2 / n <= 9 * lam**2 * s * kappa", assume=["kappa > 0", "{PENALTY}"], expect="refuted")
Claim("other", "norm2(Delta) <= norm1(Delta)", variant_of=Claim("plain", "lam > 0"))
Claim("empty", "lam > 1", assume="lam < 0", expect="vacuous")
lemma = Claim("lemma", "lam < 0", corrected="0 < lam + 1", expect="refuted")
Claim("open", "lam / kappa > 0", uses=lemma)
Chain("chain", "0", "< lam", "<= lam + 1", proves=lemma)
"""


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    (folder / "mine.py").write_text(SOURCE)
    assert main(["report", str(folder / "mine.py"), "--out", str(folder), "--examples", "20"]) == 0
    return json.loads((folder / "report/audit.json").read_text())


@pytest.fixture
def verify(run, tmp_path):
    def call(data):
        (tmp_path / "found.json").write_text(data if isinstance(data, str) else json.dumps(data))
        status, out, err = run("verify", tmp_path / "found.json")
        return status, out + err

    return call


def by_id(audit):
    return {claim["id"]: claim for claim in audit["claims"]}


def test_everything_that_is_called_proved_has_a_proof_that_verifies(audit, verify):
    claims = by_id(audit)
    for proved in (claims["true"], claims["true"]["constant"], claims["false"]["repairs"][0], claims["empty"]):
        assert proved["proof"]
        assert "facts" in proved
        assert {key for step in proved["steps"] for key in step} == {"says", "by"}
    status, out = verify(audit)
    assert (status, audit["format"]) == (0, 3)
    assert "stored proofs verify" in out


def proof_of(claim):
    return {key: claim[key] for key in ("proof", "steps", "facts")}


FORGERIES = {
    "no proof": (lambda c: c["true"].pop("proof"), "has no proof"),
    "another's proof": (lambda c: c["true"].update(proof_of(c["other"])), "true: "),
    "a smaller constant": (lambda c: c["true"].update(formula=c["true"]["formula"].replace("9", "2")), "true: "),
    "a weaker hypothesis": (lambda c: c["true"].update(assume=["kappa > 0", PENALTY.replace("2 * ", "")]), "true: "),
    "another objective": (lambda c: c["true"].update(loss_scale="1/n"), "true: "),
    "a step": (lambda c: c["true"]["steps"][-1].update(says="n < 0"), "steps"),
    "a reason": (lambda c: c["true"]["steps"][0].update(by="magic"), "steps"),
    "the facts": (lambda c: c["true"].update(facts=[]), "facts"),
    "no witness": (lambda c: c["true"].pop("witness"), "meets the hypotheses"),
    "a witness outside": (lambda c: c["true"]["witness"].update(lam="-1"), "true: "),
    "proved beside a counterexample": (lambda c: c["false"].update(verdict="proved"), "yet has a counterexample"),
    "open beside a counterexample": (lambda c: c["false"].update(verdict="unrefuted"), "yet has a counterexample"),
    "a contradiction": (lambda c: c["empty"].update(assume=["lam < 2"]), "empty: "),
    "a proved constant": (lambda c: c["true"]["constant"].update(proved="2"), "beats the attained"),
    "an attained constant": (lambda c: c["true"]["constant"].update(attained="2"), "not for the attained constant"),
    "a stated constant": (lambda c: c["true"]["constant"].update(stated="8"), "the stated constant is 9"),
    "a constant's direction": (lambda c: c["true"]["constant"].update(smaller_is_better=False), "(constant)"),
    "a constant's proof": (lambda c: c["true"]["constant"].pop("proof"), "(constant): it is called proved"),
    "a constant's hypotheses": (lambda c: c["true"]["constant"]["assume"].append("n == 1"), "other hypotheses"),
    "a repair": (lambda c: c["false"]["repairs"][0].update(formula="n < 0"), "(repair)"),
    "a repair's hypotheses": (lambda c: c["false"]["repairs"][0]["assume"].append("n == 1"), "(repair)"),
    "a repair's edits": (lambda c: c["false"]["repairs"][0].update(edits=["constant: 18 for 9"]), "edits do not give"),
    "another's proof as a repair": (
        lambda c: c["false"]["repairs"][0].update(proof_of(c["true"]), formula=c["true"]["formula"], edits=[]),
        "edits do not give",
    ),
    "an undefined side": (lambda c: c["false"].update(undefined="0/0"), "nothing is undefined"),
    "facts with no proof": (lambda c: c["false"].update(facts=["Hölder"]), "yet has a proof"),
    "a witness with no proof": (lambda c: c["false"].update(witness=c["true"]["witness"]), 'yet has "witness"'),
    "a missing condition": (lambda c: c["true"].update(missing=["n > 5"]), 'yet has "missing"'),
    "a stray contradiction": (lambda c: c["true"].update(contradiction=True), 'yet has "contradiction"'),
    "a side": (lambda c: c["false"]["sides"].update(left="1000"), "left side is not 1000"),
    "an enclosure": (lambda c: c["false"]["sides"].update(right="[-2, -1]"), "right side is not"),
    "a comparison": (lambda c: c["false"]["sides"].update(of="n <= 0"), "no comparison in the formula"),
    "a value": (lambda c: c["false"]["values"].update(kappa="77"), "kappa is not 77"),
    "a further value": (lambda c: c["false"]["values"].update(c_min="1"), "c_min is not 1"),
    "the closest approach": (lambda c: c["true"]["closest"]["sides"].update(left="-1"), "(closest)"),
    "the scaling": (lambda c: c["false"]["scaling"][0].update(right="3"), "scale otherwise"),
    "the cases": (lambda c: c["true"]["cases"].update(valid=10**6), "do not add up"),
    "a minimiser": (lambda c: c["false"]["counterexample"].update(theta_hat=["77"]), "theta_hat"),
    "no minimiser": (lambda c: c["false"]["counterexample"].pop("theta_hat"), "theta_hat is missing"),
    "no counterexample": (lambda c: c["false"].pop("counterexample"), "an instance is missing"),
    "a further hypothesis": (lambda c: c["false"]["assume"].append("n > 50"), "does not certainly meet"),
    "a true formula": (lambda c: c["false"].update(formula="norm1(Delta) >= 0"), "not broken"),
    "unnormalised columns": (lambda c: c["false"]["normalised"]["assume"].pop(), "(normalised)"),
    "another side question": (lambda c: c["true"]["without"][1].update(dropped="n > 0"), "drops other hypotheses"),
    "a positive penalty": (lambda c: c["true"]["at_zero_penalty"].pop("zero_penalty"), "(at_zero_penalty)"),
    "existence": (lambda c: c["false"].update(existence=True), "no negation"),
    "a cited line": (lambda c: c["true"]["steps"][0].update(by=c["true"]["steps"][0]["by"] + ", with (9)"), "steps"),
    "a cited fact": (lambda c: c["true"]["steps"][-1].update(by=c["true"]["steps"][-1]["by"] + "; counting"), "steps"),
    "an unknown lemma": (lambda c: c["true"].update(uses=["nothing"]), "refers to nothing"),
    "a circle": (lambda c: c["lemma/corrected"].update(uses=["open"]), "uses itself"),
    "a misprinted lemma": (lambda c: c["open"].update(uses=["lemma"]), "as printed"),
    "a link as a lemma": (lambda c: c["open"].update(uses=["chain/link-1"]), "neither uses"),
    "an unknown reading": (lambda c: c["other"].update(variant_of="nothing"), "refers to nothing"),
    "an unknown misprint": (lambda c: c["true"].update(corrects="nothing"), "not the corrected form"),
    "another's correction": (lambda c: c["true"].update(corrects="false"), "not the corrected form"),
    "a correction with other hypotheses": (
        lambda c: c["other"].update(id="false/corrected", corrects="false"),
        "more than its formula",
    ),
    "a proof that is no chain": (lambda c: c["plain"].update(proves="true"), "no link of a chain"),
    "an unknown theorem": (lambda c: c["chain/link-1"].update(proves="nothing"), "refers to nothing"),
    "two theorems": (lambda c: c["chain/link-2"].update(proves="plain"), "different theorems"),
    "a proof that assumes more": (
        lambda c: c["true"].update(id="c/link-1", chain="c", link=1, proves="plain"),
        "that plain does not have",
    ),
    "a link's number": (lambda c: c["chain/link-2"].update(link=7), "is not link 7"),
    "an end that is none": (lambda c: c["chain/link-1"].update(reaches=True), "does not end"),
    "a needless condition": (lambda c: c["open"].update(missing=["n > 5"], conditional=None), "does not need"),
    "one id twice": (lambda c: c["false"].update(id="true"), "2 claims have this id"),
}


@pytest.mark.parametrize("what", FORGERIES)
def test_a_forgery_is_rejected(audit, verify, what):
    forge, complaint = FORGERIES[what]
    forge(by_id(forged := deepcopy(audit)))
    status, out = verify(forged)
    assert status == 1
    assert complaint in out


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", "norm2(Delta) <= norm1(Delta)"],
        ["check", "norm1(Delta) <= norm2(Delta)"],
        ["check", "lam / kappa > 0"],
        ["check", "norm1(Delta) + norm1(Delta)**2 <= norm2(Delta) + norm2(Delta)**2"],
        ["check", "lam < 1 and 1 / (n - n) > 0"],
        ["check", "norm1(Delta) >= 0 * lam / kappa", "--hint", "n<0"],
        ["check", "norm1(b[T]) < 1", "--let", "b = argmin(norm2(Y - X @ b)**2 + norm2(b)**2)", "--set", "T"],
        ["sharpen", "norm1(Delta) <= c * (norm1(theta_hat) + norm1(theta_star))", "--examples", 20],
        ["sharpen", "1 / c <= n", "--examples", 20],
    ],
)
def test_what_json_prints_verifies(run, verify, arguments):
    status, out = verify(run(*arguments, "--json")[1])
    assert status == 0
    assert out.count("0 of 0") < 2


@pytest.mark.parametrize("assumed", ["norm1(Delta) <= 1", "2 * norm1(Delta) <= 1"])
def test_a_conditional_proof_may_not_assume_the_claim(run, verify, assumed):
    proved = json.loads(run("check", "norm1(Delta) <= 1", "--assume", assumed, "--json")[1])
    stated = {"formula": proved["formula"], "assume": []}
    conditional = stated | {"assume": [assumed]} | proof_of(proved)
    status, out = verify(stated | {"verdict": "unrefuted", "missing": [assumed], "conditional": conditional})
    assert (status, "does not need" in out) == (1, True)


@pytest.mark.parametrize("formula", ["lam * c >= 0 - lam", "1 / c <= n", "not n < c", "prob(n > 0) <= c * n"])
@pytest.mark.parametrize("dropped", [(), ("attained", "instance", "evidence"), ("proved", "proof", "steps", "facts")])
def test_the_direction_of_a_constant_is_checked_with_either_half_of_its_evidence(verify, formula, dropped):
    best = sharpened(formula) | dict.fromkeys(dropped)
    assert verify(best)[0] == 0
    assert verify(best | {"smaller_is_better": not best["smaller_is_better"]})[0] == 1


@cache
def sharpened(formula):
    with redirect_stdout(io.StringIO()) as out:
        main(["sharpen", formula, "--examples", "5", "--json"])
    return json.loads(out.getvalue())


def test_other_words_and_spellings_verify_and_are_renewed(audit, verify):
    claim = by_id(old := deepcopy(audit))["true"]
    for step in (*claim["steps"], *claim["constant"]["steps"]):
        step.update(says=f"({step['says']})", by=f"as of old: {step['by']}")
    assert verify(old)[0] == 0
    assert reworded(msgspec.convert(claim, Finding)) == msgspec.convert(by_id(audit)["true"], Finding)


@pytest.mark.parametrize("format", [2, 3])
def test_a_file_may_lack_a_claim_that_its_claims_use(run, verify, tmp_path, format):
    lemmas = "from claims import Claim\nsecond = Claim('second', 'n > 0', uses=Claim('first', 'd > 0'))"
    (tmp_path / "their_lemmas.py").write_text(lemmas)
    (tmp_path / "mine.py").write_text("from their_lemmas import second")
    found = json.loads(run("check", tmp_path / "mine.py", "--json", "--examples", 5)[1])
    if format == 2:
        del found["elsewhere"]
    status, out = verify(found | {"format": format})
    assert (status, "not checked: first" in out) == (0, True)


def test_a_single_claim_needs_its_proof_too(run, verify):
    found = json.loads(run("check", "norm2(Delta) <= norm1(Delta)", "--json")[1])
    assert verify({key: value for key, value in found.items() if key != "proof"})[0] == 1


def test_format_1_opens_whole_and_is_told_apart(run):
    status, out, _ = run("verify", FORMAT_1)
    assert status == 0
    assert "74 of 74 stored counterexamples verify" in out
    assert "format 1" in out


@pytest.mark.parametrize(
    "forge",
    [
        lambda c: c["theorem-9.4/prediction"].update(verdict="proved"),
        lambda c: c["theorem-9.4/prediction"]["sides"].update(left="5"),
        lambda c: c["theorem-9.4/estimation"]["constant"].update(proved="1"),
    ],
)
def test_format_1_is_checked_as_far_as_it_goes(verify, forge):
    forge(by_id(old := json.loads(FORMAT_1.read_text())))
    assert verify(old)[0] == 1


def test_stored_certificates_of_format_2_still_check(run):
    status, out, _ = run("verify", ROOT / "tests/data/audit-format-2.json")
    assert (status, "proofs" in out) == (0, True)


def test_format_1_does_not_pass_for_format_2(verify):
    assert verify(json.loads(FORMAT_1.read_text()) | {"format": 2})[0] != 0


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"format": 4, "claims": []}, "has format 4"),
        ({"format": 2, "claims": [{"id": "a", "formula": "n > 0", "assume": [], "verdict": "true"}]}, "verdict"),
        ({"format": 1, "claims": [7]}, "must be a JSON object"),
        ([], "no audit file"),
    ],
)
def test_another_kind_of_file_is_refused(verify, data, cause):
    status, out = verify(data)
    assert status == 2
    assert cause in out


def test_no_solver_is_even_imported(audit, tmp_path):
    (tmp_path / "audit.json").write_text(json.dumps(audit))
    script = "import sys, claims.cli; assert claims.cli.main(['verify', sys.argv[1]]) == 0; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path / "audit.json"], text=True).split()
    assert not {"cvxpy", "z3", "scipy", "hypothesis", "claims.search", "claims.solve"} & set(loaded)
