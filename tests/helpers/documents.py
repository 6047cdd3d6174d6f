"""Small documents for the tests of the reader and of lint."""

from claims.document.api import lint
from claims.document.follow.translation import Translation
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
    return reading_of(saved(folder, text, table, name)).scopes.lines


def reading(line):
    """The link as formula text, or None if it is unread or has an atom."""
    if line.claim is None or line.claim.names & line.meanings.names.atoms.keys():
        return None
    return SETTING.write(Translation(line, line.claim).term(line.claim))


def readings(folder, text, table=TABLE, name="notes.tex"):
    return [reading(line) for line in links(folder, text, table, name)]


def spelled(*formulas):
    return [formula and SETTING.write(SETTING.read(formula)) for formula in formulas]


def mismatches(folder, fixture, table=TABLE, name="notes.tex"):
    """Each line of a fixture says after `% =>` what becomes of its last link, and after a colon a part of its reason
    or of its mended line. `alarm` is either kind of alarm, and `quiet` is anything else. Other lines have no link."""
    lines = [line.partition("% => ") for line in fixture.removeprefix("\n").splitlines()]
    expected = {number: said.partition(": ") for number, (_, _, said) in enumerate(lines, start=1) if said}
    linted = lint(saved(folder, "\n".join(text.rstrip() for text, _, _ in lines), table, name))
    found = {link.line: link for link in linted.links}
    wrong = [(line, link.status) for line, link in found.items() if line not in expected]
    for line, (word, _, part) in expected.items():
        link = found.get(line)
        words = (link.status, link.role, "alarm" if link.is_alarm else "quiet") if link else ()
        said = " ".join((link.reason or "", *(each.source for each in link.repairs))) if link else ""
        wrong += [(line, words, said)] * (word not in words or part not in said)
    return wrong
