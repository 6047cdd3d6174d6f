import re
import subprocess
import sys
from fractions import Fraction

import pytest
from support import PENALTY, ROOT

from claims import BadInput, Chain, Claim, check, sharpen
from claims.audit.written.source import load

FALSE = "norm1(Delta) <= norm2(Delta)"


def test_a_refutation_has_an_exact_counterexample_and_prints_nothing(capsys):
    finding = check(FALSE, assume=["s > 0"])
    assert (finding.verdict, finding.steps, finding.witness) == ("refuted", (), None)
    assert {type(x) for row in finding.counterexample["X"] for x in row} == {Fraction}
    assert Claim("again", FALSE, assume="s > 0").holds(finding.counterexample) is False
    assert finding.repairs
    assert capsys.readouterr() == ("", "")


def test_a_proof_has_steps():
    finding = Claim("cone", "norm1(Delta[Sc]) <= 3 * norm1(Delta[S])", assume=PENALTY).check()
    assert (finding.verdict, finding.counterexample) == ("proved", None)
    assert "Hölder's inequality" in [step.by for step in finding.steps if step.says]


def test_an_existence_claim_has_a_witness():
    finding = check("d > n and kappa > 0", exists=True)
    assert (finding.verdict, finding.counterexample) == ("established", None)
    assert len(finding.witness["X"][0]) > len(finding.witness["X"])


def test_a_correction_is_checked_too():
    finding = check("lam > 1", corrected="lam > 0")
    assert (finding.verdict, finding.corrected.verdict) == ("refuted", "proved")
    assert "as corrected:\n  proved: lam > 0" in repr(finding)


def test_it_prints_as_the_command_does(run):
    assert run("check", FALSE)[1] == f"{check(FALSE)!r}\n"


def test_it_typesets_itself():
    proved, refuted = check("norm2(v) <= norm1(v)", vectors="v", assume="n > 1"), check(FALSE)
    assert proved._repr_markdown_().startswith("**proved:** $")
    assert "\n\nassuming $n \\gt 1$\n\n1. $" in proved._repr_markdown_()
    assert "\n      X = [[" in refuted._repr_markdown_()


def test_sharpen_gives_fractions():
    best = sharpen("norm2(X @ Delta)**2 / n <= c * lam * norm1(theta_star)", assume="lam >= norminf(X.T @ eps) / n")
    assert best.proved == best.attained == Fraction(2)
    assert best.steps and best.instance["c"] < 2
    assert repr(best).startswith("proved:   c = 2")
    assert "**proved:** $c = 2$" in best._repr_markdown_()


@pytest.mark.parametrize("made", [lambda: Claim("c", FALSE), lambda: Chain("c", "0", "<= lam"), lambda: check(FALSE)])
def test_an_assertion_cannot_pass_by_mistake(made):
    with pytest.raises(TypeError, match="neither true nor false"):
        bool(made())


@pytest.mark.parametrize("keywords", [{"asume": "n > 1"}, {"examples": 0}, {"seed": "1"}])
def test_a_bad_keyword_is_named(keywords):
    with pytest.raises(BadInput, match=next(iter(keywords))):
        check(FALSE, **keywords)


def test_a_check_is_no_claim_of_its_file(tmp_path):
    (file := tmp_path / "mine.py").write_text("from claims import *\nClaim('mine', 'n > 0').corrected\ncheck('d > 0')")
    assert [entry.id for entry in load(file).entries] == ["mine"]


def test_a_quick_check_imports_neither_hypothesis_nor_cvxpy():
    script = f"import sys, claims; claims.check({FALSE!r}).counterexample; claims.check('lam > 0'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert not {"hypothesis", "cvxpy"} & {*loaded}


def test_the_samples_in_the_manual_run(tmp_path):
    calls, property = re.findall(r"```python\n(.*?)```", (ROOT / "docs/claims.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "samples.py").write_text(f"{calls}\n{property}\ntest_cone()")
    assert subprocess.check_output([sys.executable, tmp_path / "samples.py"], text=True).startswith("[[Fraction(")
