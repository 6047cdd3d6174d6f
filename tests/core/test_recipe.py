"""The recipe for a new operation in docs/vocabulary.md, followed to the letter in a copy of the package."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from support import ROOT

STEP = re.compile(r"add to `(\S+)`, under `(# \w+)`:\n\n```python\n(.*?)\n```", re.DOTALL)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    copy = tmp_path_factory.mktemp("recipe")
    shutil.copytree(ROOT / "claims", copy / "claims")
    steps = STEP.findall((ROOT / "docs/vocabulary.md").read_text("utf-8"))
    assert len(steps) == 2
    for path, heading, code in steps:
        source = (copy / path).read_text("utf-8")
        assert source.count(f"{heading}\n") == 1
        (copy / path).write_text(source.replace(f"{heading}\n", f"{heading}\n{code}\n"), "utf-8")
    (copy / "counted.json").write_text('{"v": [1, 4], "column_counts": [2, 1]}')

    def first_word(*arguments):
        command = [sys.executable, "-c", "from claims.cli import main; main()", *arguments]
        environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"}  # the copy comes before it
        done = subprocess.run(command, cwd=copy, env=environment, capture_output=True, encoding="utf-8")
        return re.match(r"\w*", done.stdout)[0] or done.stderr

    return first_word


def test_eval_takes_the_new_operation(run):
    assert run("eval", "mean(v) == 2", "--vector", "v", "--on", "counted.json") == "holds"


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        ("mean(theta_star) == max(theta_star)", "refuted"),
        ("mean(Y - eps) == mean(X @ theta_star)", "proved"),
        ("mean(theta_star) <= norminf(theta_star)", "unrefuted"),
    ],
)
def test_check_takes_the_new_operation(run, formula, verdict):
    assert run("check", formula) == verdict
