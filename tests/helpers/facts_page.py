"""The tables of axioms and lemmas in docs/facts.md. Run this file to write them."""

from pathlib import Path

from claims.kernel.proof.axioms import AXIOMS
from claims.library import LEMMAS

PAGE = Path(__file__).parents[2] / "docs/facts.md"


def _code(formula):
    return "`" + formula.replace("|", r"\|") + "`"


def _row(fact):
    says = f"For some `{fact.exists}`: " * bool(fact.exists) + _code(fact.formula)
    premises = [_code(fact.assume)] * (fact.assume != "0 == 0") + ["Gaussian noise"] * fact.gaussian
    premises += [f"`{label}` may move with the noise" for label in fact.random]
    return f"| {fact.key} | {says} | {'; '.join(premises)} |\n"


def _table(facts):
    return "| Name | Formula | Premise |\n|---|---|---|\n" + "".join(map(_row, facts.values()))


def current():
    """The page as it should be."""
    head = PAGE.read_text(encoding="utf-8").partition("## Axioms\n")[0]
    return f"{head}## Axioms\n\n{_table(AXIOMS)}\n## Lemmas\n\n{_table(LEMMAS)}"


if __name__ == "__main__":
    PAGE.write_text(current(), encoding="utf-8")
