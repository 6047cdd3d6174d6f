"""The commands that take one formula: check, sharpen and eval."""

from pathlib import Path
from typing import Any

import click
from msgspec.structs import asdict

from claims.audit.budget import Budget
from claims.audit.claim import Entry
from claims.audit.records import Sharpened
from claims.audit.store import assemble
from claims.commands.options import (
    Exit,
    FormulaCommand,
    budget_options,
    echo,
    json_option,
    notation,
    statement_options,
    was_given,
)
from claims.commands.sources import audited, exit_status, located, source_of
from claims.core.errors import BadInput
from claims.report import plain
from claims.syntax.files import read_instance_file
from claims.syntax.statement import Statement, require_plain_meaning


def _check_file(file: Path, budget: Budget, as_json: bool) -> int:
    source = source_of(file)
    detail = 1 if as_json else 0  # the summary shows no side question of a claim that is as expected
    findings = located(audited(source.entries, budget, detail, stored={}), source)
    echo([assemble(source, budget, findings).to_json()] if as_json else plain.summary_lines(findings, True, notation()))
    return exit_status(findings)


def _check_formula(statement: Statement, budget: Budget, as_json: bool) -> int:
    """Each part is printed as soon as it is known: the verdict, its evidence, the side questions."""
    from claims.audit.decide import decide, surveyed
    from claims.audit.finding import verdict_of, with_side_questions

    say = (lambda lines: None) if as_json else echo
    decision = decide(statement, budget, surveyed(statement, budget) if was_given("examples") else None)
    say(plain.heading_lines(decision.verdict, statement, notation()))
    entry = Entry("formula", statement)
    found = verdict_of(entry, decision)
    say(plain.indented(plain.evidence_lines(found, notation())))
    found = with_side_questions(entry, found, decision, detail=1)
    echo([found.to_json()] if as_json else plain.indented(plain.side_lines(found, notation())))
    return exit_status([found])


@click.command(cls=FormulaCommand)
@statement_options
@budget_options
@json_option
def check(budget: Budget, as_json: bool, **setting: Any) -> int:
    """Prove or refute FORMULA, or each claim of a file FILE.py.

    Unless --examples is given, a formula meets Hypothesis's problems only if nothing quicker settles it.
    """
    if not setting["formula"].strip().endswith(".py"):
        return _check_formula(require_plain_meaning(Statement(**setting)), budget, as_json)
    if any(map(was_given, setting.keys() - {"formula"})):
        raise BadInput("hypotheses, definitions, hints, free names and scales belong in the file, with each claim")
    return _check_file(Path(setting["formula"].strip()), budget, as_json)


@click.command(cls=FormulaCommand)
@statement_options
@budget_options
@json_option
def sharpen(budget: Budget, as_json: bool, **setting: Any) -> int:
    """Find the best constant c in FORMULA."""
    from claims.audit.sharpen import sharpen

    setting["scalars"] = tuple(dict.fromkeys((*setting["scalars"], "c")))
    best = sharpen(require_plain_meaning(Statement(**setting)), budget)
    answer = Sharpened(**asdict(best), instance=best.evidence and best.evidence.counterexample)
    echo([answer.to_json()] if as_json else plain.constant_lines(best, notation()))
    return Exit.VACUOUS if best.vacuous else Exit.OK


@click.command("eval", cls=FormulaCommand)
@statement_options
@click.option(
    "--on", required=True, type=click.Path(path_type=Path), metavar="INSTANCE", help="X, theta_star, eps and lam."
)
@json_option
def evaluate(on: Path, as_json: bool, **setting: Any) -> int:
    """Evaluate FORMULA on one instance."""
    from claims.audit import single

    statement, data = Statement(**setting), read_instance_file(on)
    try:
        result = single.evaluate(statement, data)
    except BadInput as problem:
        raise BadInput(f"{on}: {problem}") from None
    echo([result.to_json()] if as_json else plain.evaluation_lines(result))
    return Exit.WRONG if result.holds is False else Exit.OK
