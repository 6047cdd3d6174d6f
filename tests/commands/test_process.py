"""The command as a process: encodings, pipes, signals and imports."""

import json
import os
import signal
import subprocess
import sys

import pytest
from support import PENALTY

TRUE = ["norm2(X @ Delta)**2 / n <= 9 * lam**2 * s / kappa", "--assume", "kappa > 0", "--assume", PENALTY]
FALSE = [TRUE[0].replace("/ kappa", "* kappa"), *TRUE[1:]]

posix = pytest.mark.skipif(os.name != "posix", reason="it sends a signal, or closes a pipe")


def start(*arguments, then="", stdout=subprocess.PIPE, **environment):
    script = f"import sys, claims.cli; status = claims.cli.main(); {then or 'pass'}; sys.exit(status)"
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment)


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1"])
def test_a_narrow_encoding_gets_formulas_as_they_are_typed(encoding):
    process = start("check", "norm2(Δ) ≤ norm1(θ̂) + norm1(theta_star)", PYTHONIOENCODING=encoding)
    out, err = process.communicate()
    assert (process.returncode, err) == (0, b"")
    assert "(1) norm" in out.decode(encoding)


@posix
@pytest.mark.parametrize("arguments", [["show"], ["check", "lam > 0"], ["--help"]])
def test_a_closed_pipe_is_no_verdict(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    process = start(*arguments, stdout=writer)
    os.close(writer)
    assert (process.communicate()[1], process.returncode) == (b"", 141)


def test_what_a_file_prints_stays_out_of_the_json(run, tmp_path):
    (tmp_path / "loud.py").write_text("from claims import Claim\nprint('hello')\nClaim('a', 'n > 0')")
    _, out, err = run("check", tmp_path / "loud.py", "--json", "--examples", 10)
    assert json.loads(out)["claims"][0]["verdict"] == "proved"
    assert "hello" in err


@posix
@pytest.mark.parametrize(
    "handling",
    ["raise", "raise ValueError from None", "pass", "time.sleep(600)"],
    ids=["passed on", "turned into another error", "swallowed", "swallowed for good"],
)
def test_ctrl_c_ends_the_run_whatever_a_library_makes_of_it(tmp_path, handling):
    lines = ["import time", "from claims import Claim", "Claim('a', 'n > 0')", "try:", "  print('ready', flush=True)"]
    (tmp_path / "slow.py").write_text("\n".join([*lines, "  time.sleep(600)", f"except KeyboardInterrupt: {handling}"]))
    process = start("check", tmp_path / "slow.py", "--examples", 10)
    assert process.stderr.readline() == b"ready\n"
    process.send_signal(signal.SIGINT)
    assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130


@pytest.mark.parametrize(
    ("arguments", "unneeded"),
    [
        (["--help"], {"z3", "numpy"}),
        (["show"], {"z3", "numpy"}),
        (["check", *TRUE], set()),
        (["check", *FALSE], set()),
    ],
)
def test_a_quick_answer_loads_no_heavy_library(arguments, unneeded):
    loaded = start(*arguments, then="print(*sys.modules, file=sys.stderr)").communicate()[1].decode().split()
    assert "claims.cli" in loaded
    assert not ({"cvxpy", "hypothesis", "matplotlib"} | unneeded) & set(loaded)
