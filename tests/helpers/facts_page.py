"""The tables of axioms and lemmas in docs/facts.md. Run this file to write them."""

from pathlib import Path

from claims.kernel.proof.axioms import AXIOMS
from claims.kernel.proof.fact import ALWAYS
from claims.library import LEMMAS
from claims.syntax.write.text import text

PAGE = Path(__file__).parents[2] / "docs/facts.md"


def _code(formula):
    return "`" + text(formula).replace("|", r"\|") + "`"


def _row(fact):
    says = f"For some `{fact.exists}`: " * bool(fact.exists) + _code(fact.formula)
    premises = [_code(fact.assume)] * (fact.assume is not ALWAYS) + ["Gaussian noise"] * fact.gaussian
    premises += [f"`{label}` may move with the noise" for label in fact.random]
    return f"| {fact.key} | {says} | {'; '.join(premises)} |\n"


def _table(facts):
    return "| Name | Formula | Premise |\n|---|---|---|\n" + "".join(map(_row, facts))


def current():
    """The page as it should be."""
    head = PAGE.read_text(encoding="utf-8").partition("## Axioms\n")[0]
    return (
        f"{head}## Axioms\n\n{_table(AXIOMS.values())}\n## Lemmas\n\n{_table(lemma.fact for lemma in LEMMAS.values())}"
    )


if __name__ == "__main__":
    PAGE.write_text(current(), encoding="utf-8")
