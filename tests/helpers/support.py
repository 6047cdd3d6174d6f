import subprocess
import sysconfig
from pathlib import Path

from claims import lecture9
from claims.audit.budget import Budget
from claims.audit.single import evaluate
from claims.audit.written.source import collect
from claims.syntax.statement import Statement

ROOT = Path(__file__).parent.parent.parent
LECTURE = {entry.id: entry for entry in collect(vars(lecture9), "").entries}
SMALL = Budget(examples=100, rounds=1)
PENALTY = "lam >= 2 * norminf(X.T @ eps) / n"
ONE_BY_ONE = {"X": [["1/2"]], "theta_star": ["4"], "eps": ["0"], "lam": "1"}


def statement(formula, *assume, **setting):
    return Statement(formula, assume, **{k: (v,) if k in ("scalars", "vectors") else v for k, v in setting.items()})


def installed(program, *arguments, cwd=None):
    """Runs a command of this environment, as a user would."""
    command = [Path(sysconfig.get_path("scripts"), program), *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")


def holds(formula, *assume, on=ONE_BY_ONE, **changes):
    return evaluate(statement(formula, *assume), on | changes).holds
