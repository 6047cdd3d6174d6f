import json
import re
from fractions import Fraction

import pytest
from support import ONE_BY_ONE, PENALTY, ROOT

WRONG = ["norm2(X @ Delta)**2 / n <= 9 * lam**2 * s * kappa", "--assume", PENALTY, "--assume", "kappa > 0"]
OPEN = "n**3 + d**3 != (s + 1)**3"  # true, but not for a reason that a Lasso course gives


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
        (["check", OPEN], 0, "unrefuted"),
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
        (["sharpen", "lam <= a", "--let", "a = c * lam"], "no hypothesis or definition"),
        (["check", "claims.py", "--hint", "n > 0"], "belong in the file"),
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
        ({"lam": -1}, "lam must be positive"),
        ({"lam": "1/0"}, "divides by zero"),
        ({"lam": "1e99999"}, "lam is"),
        ({"X": [[0] * 30000]}, "the limit is"),
        ('{"lam": 1, "lam": 2}', "stands twice"),
        ("[]", "holds a single array"),
    ],
)
def test_a_bad_instance_is_named_as_such(run, on, content, cause):
    status, _, err = run("eval", "lam > 0 and s >= 0", *on(content))
    assert status == 2
    assert cause in err


def test_loops_that_would_take_hours_are_refused(run, on):
    wide = on({"X": [[1] * 1000], "theta_star": [0] * 1000})
    status, _, err = run("eval", "all(all(Delta[k] <= Delta[i] for i in range(d)) for k in range(d))", *wide)
    assert status == 2
    assert "nested loops" in err


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("x = 1", "defines no Claim"),
        ("def (", "SyntaxError"),
        ("from claims import Chain\nChain('a', 'n', '<= 2*n', '>= 0')", "both up and down"),
        ("from claims import Claim\nClaim('a', 'lam > nn')", "line 2: a: unknown name"),
        ("from claims import Claim\nClaim('a', 'lam > 0')\nClaim('a', 'n > 0')", "two claims have the id"),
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


@pytest.mark.parametrize("formula", ["-norm1(theta_hat) >= 0", "-h >= 0", "--h >= 0"])
def test_a_formula_with_a_leading_minus_is_no_option(run, on, formula):
    assert run("check", formula, "--scalar", "h")[0] == 1
    assert run("eval", formula, "--scalar", "h", *on({"h": 1, "lam": "1/2"}))[1].startswith(("holds", "fails"))


@pytest.mark.parametrize("option", ["-h", "--help"])
def test_help_is_still_there(run, option):
    status, out, _ = run("check", option)
    assert status == 0
    assert all(word in out for word in ("--hint", "--let", "--set", "--noise"))


def test_a_proof_is_printed_in_numbered_lines_with_reasons(run):
    arguments = ["check", WRONG[0].replace("* kappa", "/ kappa"), *WRONG[1:]]
    steps, out = json.loads(run(*arguments, "--json")[1])["steps"], run(*arguments)[1]
    lines = re.findall(r"^ +\((\d+)\) (.*)$", out, re.MULTILINE)
    assert [int(number) for number, _ in lines] == list(range(1, len(steps) + 1))
    assert all(line.endswith(step["by"]) for (_, line), step in zip(lines, steps, strict=True))
    assert "‖XΔ‖²" in lines[-1][1]


@pytest.mark.parametrize("formula", ["norm2(Delta) <= norm1(Delta)", "norm1(Delta) <= norm2(Delta)"])
def test_examples_are_run_if_they_are_asked_for(run, formula):
    cases = json.loads(run("check", formula, "--json", "--examples", 130)[1])["cases"]
    assert cases["valid"] + cases["undefined"] + cases["excluded"] == 130


def test_an_unrefuted_verdict_says_what_to_try(run):
    assert "try: --assume 'kappa > 0'" in run("check", "lam / kappa > 0", "--assume", "s > 0")[1]
    status, out, _ = run("check", OPEN, "--hint", "n < 0", "--examples", 10)
    assert status == 0
    assert all(words in out for words in ("unrefuted", "The hint n < 0 was not proved", "--hint", "10 valid cases"))


def test_a_files_summary_counts_the_cases_behind_an_unrefuted_verdict(run, tmp_path):
    (tmp_path / "open.py").write_text(f"from claims import Claim\nClaim('open', {OPEN!r})")
    assert re.search(r"unrefuted +open +\(10 valid cases", run("check", tmp_path / "open.py", "--examples", 10)[1])


@pytest.mark.parametrize("formula", ["1 / c <= n", "c**2 <= n", "abs(c) <= n"])
def test_sharpen_says_when_it_takes_c_positive(run, formula):
    status, out, _ = run("sharpen", formula, "--examples", 10)
    assert status == 0
    assert "Only c > 0" in out
    assert "proved:   c = 1\n" in out


def test_sharpen_considers_negative_values_otherwise(run):
    found = json.loads(run("sharpen", "-n <= c", "--examples", 10, "--json")[1])
    assert (found["proved"], found["attained"], "positive" in found) == ("-1", "-1", False)


def test_sharpen_takes_an_estimator_of_the_users(run):
    ridge = "b = argmin(norm2(Y - X @ b)**2 + lam * norm2(b)**2)"
    found = json.loads(run("sharpen", "norm2(X @ b)**2 <= c * norm2(Y)**2", "--let", ridge, "--json")[1])
    assert 0.99 <= Fraction(found["attained"]) <= Fraction(found["proved"]) == 1


@pytest.mark.parametrize(
    ("formula", "answers"),
    [
        ("theta_hat[j] <= 1/2", {False, None}),
        ("norm0(theta_hat) <= 69", {False, None}),
        ("norm1(theta_hat) == 1 and X @ theta_hat == 1", {True}),
        ("theta_hat[j] <= 1", {True}),
        ("norm2(Delta) <= 3", {True}),
    ],
)
def test_eval_says_holds_only_of_every_minimiser(run, on, formula, answers):
    equal_columns = on({"X": [[1] * 70], "theta_star": [2] + [0] * 69, "j": 69})
    assert json.loads(run("eval", formula, *equal_columns, "--json")[1])["holds"] in answers


def test_eval_says_when_it_speaks_of_a_given_minimiser_alone(run, on):
    given = on({"X": [[1, 1]], "theta_star": [2, 0], "theta_hat": [1, 0]})
    assert run("eval", "norm0(theta_hat) <= 1", *given)[1].startswith("holds for the given theta_hat")


def test_long_numbers_are_rounded_in_print_and_read_back_from_json(run, on):
    long = on({"X": [[f"{7**1150 + 1}/{7**1150}"]], "lam": f"{3**2000 + 1}/{3**2000}", "eps": [f"1/{11**900}"]})
    status, out, _ = run("eval", "norm2(Delta)^2 <= 100", *long)
    assert status == 0
    assert "left side = about 1.00000 (rounded)" in out
    assert max(map(len, out.splitlines())) < 100
    printed = run("eval", "norm2(Delta)^2 <= 100", *long, "--json")[1]
    assert run("eval", "norm2(Delta)^2 <= 100", *on(printed), "--json")[1] == printed
