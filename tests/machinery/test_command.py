import json
import subprocess
import sys

import pytest
from support import ONE_BY_ONE, PENALTY, ROOT

WRONG = ["norm2(X @ Delta)**2 / n <= 9 * lam**2 * s * kappa", "--assume", PENALTY, "--assume", "kappa > 0"]


@pytest.fixture
def on(tmp_path):
    def write(content, encoding="utf-8"):
        path = tmp_path / "instance.json"
        path.write_text(content if isinstance(content, str) else json.dumps(ONE_BY_ONE | content), encoding=encoding)
        return "--on", path

    return write


def test_a_counterexample_from_check_fails_under_eval(run, on):
    status, out, _ = run("check", *WRONG, "--json", "--examples", 100)
    found = json.loads(out)
    assert (status, found["verdict"]) == (1, "refuted")
    assert found["cases"]["valid"] > 0
    assert {"X", "theta_star", "eps", "lam", "theta_hat"} <= found["counterexample"].keys()
    status, out, _ = run("eval", WRONG[0], *on(json.dumps(found["counterexample"])), "--json")
    assert (status, json.loads(out)["holds"]) == (1, False)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["check", "-λ ≤ norm1(Δ)"], 0, "proved"),
        (["check", "some(norm0(theta_hat) <= n)"], 0, "unrefuted"),
        (["check", "lam > 1", "--assume", "lam < 0"], 3, "contradict"),
        (["check", "norm1(theta_hat) <= norm2(Y)^2 / (2*lam)", "--loss-scale", "1/2"], 0, "proved"),
        (["check", "a * norm1(v) >= 0", "--scalar", "a", "--vector", "v"], 1, "a = -1"),
        (["sharpen", "norm1(Delta) <= c * (norm1(theta_hat) + norm1(theta_star))"], 0, "c = 1"),
        (["sharpen", "lam <= c", "--assume", "lam < 0"], 3, "no instance"),
        (["show"], 0, "theorem-9.4/cone"),
        (["show", "theorem-9.4/prediction"], 0, "right side"),
        (["verify", ROOT / "report/audit.json"], 0, "verify"),
    ],
)
def test_exit_status(run, arguments, status, words):
    result = run(*arguments, *(["--examples", 50] if arguments[0] in ("check", "sharpen") else []))
    assert result[0] == status
    assert words in result[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "norm1(Detla) <= 1"], "did you mean Delta"),
        (["check", "lam <= C"], "sharpen"),
        (["check", "lam > 0", "--loss-scale", "-1"], "loss scale"),
        (["check", "lam > 0", "--scalar", "kappa"], "already has a meaning"),
        (["check", "lam > 0", "--examples", "0"], "--examples"),
        (["check", "absent.py"], "no such file"),
        (["sharpen", "lam > 0"], "unknown constant c"),
        (["sharpen", "lam <= (c - 1)**2 * lam"], "must stand once"),
        (["sharpen", "c * lam <= c**2 * lam"], "must stand once"),
        (["sharpen", "lam == c * lam"], "in an inequality"),
        (["show", "theorem-9.4"], "did you mean"),
        (["verify", "absent.json"], "No such file"),
        (["verify", ROOT / "README.md"], "cannot be read as JSON"),
        (["verify", ROOT / "tests/data/hard-lasso.json"], "no audit file"),
    ],
)
def test_bad_input_names_its_cause(run, arguments, cause):
    status, out, err = run(*arguments)
    assert (status, out) == (2, "")
    assert cause in err
    assert "Traceback" not in err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_integers_decimals_and_fractions_are_read_exactly(run, on, encoding):
    typed = '{"X": [[0.1, " 1 / 3", 2e-1]],\r\n"theta_star": [3, "−0.3", 0], "eps": ["+0"], "lam": 1}'
    status, out, _ = run("eval", "norm1(Y) == 1/5", *on(typed, encoding), "--json")
    assert (status, json.loads(out)["holds"], json.loads(out)["instance"]["X"]) == (0, True, [["1/10", "1/3", "1/5"]])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"X": [[1], [1, 2]]}, "ragged"),
        ({"eps": [float("nan")]}, "eps[0] is NaN"),
        ({"theta_hat": ["1"]}, "theta_hat is no Lasso solution"),
        ({"theta_star": [1, 2]}, "theta_star has 2 entries"),
        ({"Y": [3]}, "Y is not exactly"),
        ({"lam": "1,5"}, "decimal with a point"),
        ({"lam": True}, "lam is True"),
        ({"lam": -1}, "lam may not be negative"),
        ({"lam": "1/0"}, "divides by zero"),
        ({"lam": "1e99999"}, "lam is"),
        ({"X": [[0] * 3000]}, "the limit is"),
        ('{"lam": 1, "lam": 2}', "stands twice"),
        ("[]", "must be a JSON object"),
    ],
)
def test_a_bad_instance_is_named_as_such(run, on, content, cause):
    status, _, err = run("eval", "lam > 0", *on(content))
    assert status == 2
    assert cause in err


def test_loops_that_would_take_hours_are_refused(run, on):
    wide = on({"X": [[1] * 1000], "theta_star": [0] * 1000})
    status, _, err = run("eval", "all(Delta[k] <= max(Delta) for k in range(d))", *wide)
    assert status == 2
    assert "nested loops" in err


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("x = 1", "defines no Claim"),
        ("def (", "SyntaxError"),
        ("from claims import Chain\nChain('a', 'n', '<= 2*n', '>= 0')", "both up and down"),
        ("from claims import Claim\nClaim('a', 'lam > nn')", "line 2: a: unknown name"),
        ("from claims import Claim\nClaim('a', 'lam > 0')\nClaim('a', 'n > 0')", "2 claims have the id"),
        ("from claims import Claim\nClaim('a', 'lam > 0', asume='n > 1')", "no keyword 'asume'"),
    ],
)
def test_a_bad_file_of_claims_is_named_as_such(run, tmp_path, source, cause):
    (tmp_path / "claims.py").write_text(source)
    status, _, err = run("check", tmp_path / "claims.py")
    assert status == 2
    assert cause in err


def test_a_sound_chain_under_a_false_theorem_is_pointed_out(run, tmp_path):
    source = "from claims import *\nChain('c', 'n', '<= 2*n', proves=Claim('t', 'n <= 1', expect='refuted'))"
    (tmp_path / "short.py").write_text(source)
    assert "does not reach its theorem" in run("check", tmp_path / "short.py", "--examples", 20)[1]


def test_the_first_broken_link_is_pointed_at_and_the_theorem_stands(run):
    status, out, _ = run("check", ROOT / "examples/lost_factor_claims.py", "--examples", 100)
    assert status == 0
    assert "proved      slow-rate-unscaled\n" in out
    assert "The first broken link of slow-rate-unscaled/proof is link 3" in out


@pytest.mark.parametrize("arguments", [["--help"], ["show", "lemma-9.1"], ["verify", str(ROOT / "report/audit.json")]])
def test_the_quick_commands_load_no_solver(arguments):
    script = f"import sys, claims.cli; assert claims.cli.main({arguments!r}) == 0; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"cvxpy", "z3", "hypothesis", "numpy", "matplotlib", "claims.search", "claims.solve"} & set(loaded)
