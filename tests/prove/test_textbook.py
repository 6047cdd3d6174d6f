"""Textbook results in varied spellings are proved with no hint, whatever the order of Python's hashes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from claims.prove.proof import prove
from claims.search.refute import witness
from claims.syntax.statement import Statement

TABLE = Path(__file__).parent.parent / "data" / "textbook.txt"


def read(line):
    name, formula, assume, keys, *_ = (cell.strip() for cell in f"{line} | | |".split("|"))
    setting = dict(pair.split(": ") for pair in keys.split("; ") if pair)
    let = tuple(filter(None, [setting.pop("let", "")]))
    hypotheses = tuple(filter(None, assume.split("; ")))
    return name, Statement(formula, hypotheses, ("a", "c"), ("u", "v", "w:n"), sets=("T",), let=let, **setting)


CLAIMS = dict(read(line) for line in TABLE.read_text(encoding="utf-8").splitlines() if not line.startswith("#"))


@pytest.mark.parametrize("name", CLAIMS)
def test_the_claim_is_proved(name):
    assert prove(CLAIMS[name])


@pytest.mark.thorough
@pytest.mark.parametrize("name", CLAIMS)
def test_some_instance_meets_its_hypotheses(name):
    assert witness(CLAIMS[name].concluding(CLAIMS[name].read("n > 0")), rounds=3)


def test_a_certificate_depends_neither_on_hashes_nor_on_what_was_proved_before():
    names = ["compatibility rate", "active sign", "tail of a column", "reverse triangle"]
    script = (
        "import sys; from test_textbook import CLAIMS, prove;"
        "print(sorted((name, prove(CLAIMS[name]).checker.certificate) for name in sys.argv[1:]))"
    )

    def printed(seed, order):
        paths = os.pathsep.join(map(str, [Path(__file__).parent, TABLE.parents[2]]))
        environment = {**os.environ, "PYTHONHASHSEED": seed, "PYTHONPATH": paths}
        return subprocess.check_output([sys.executable, "-c", script, *order], env=environment)

    assert printed("1", names) == printed("2", names[::-1])
