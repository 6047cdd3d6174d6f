"""Small documents for the tests of the reader and of lint."""

from claims.document.question import questions
from claims.document.run import reading_of
from claims.syntax.statement import Statement

TABLE = r"""
vectors = ["b", "w:n"]
scalars = ["a"]
sets = ["T"]

[notation]
'\hat\beta' = "theta_hat"
'\beta_0' = "theta_star"
'\beta' = "b"
'\Delta' = "Delta"
'\hat\Sigma' = "X.T @ X / n"
'\kappa' = "kappa"
S = "S"
T = "T"
s = "s"
p = "d"
a = "a"
w = "w"
"""
SETTING = Statement("0 == 0", vectors=("b", "w:n"), scalars=("a",), sets=("T",))


def saved(folder, text, table=TABLE, name="notes.tex"):
    if table is not None:
        (folder / "lasso-audit.toml").write_text(table, encoding="utf-8")
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def links(folder, text, table=TABLE, name="notes.tex"):
    return reading_of(saved(folder, text, table, name)).links


def questions_of(folder, text, table=TABLE, name="notes.tex"):
    return list(questions(reading_of(saved(folder, text, table, name))))


def readings(folder, text, table=TABLE, name="notes.tex"):
    """Each link as formula text, or None if it is unread."""
    return [link.reading and SETTING.write(link.reading) for link in links(folder, text, table, name)]


def spelled(*formulas):
    return [formula and SETTING.write(SETTING.read(formula)) for formula in formulas]
