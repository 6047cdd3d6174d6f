"""The commands that take one formula: check, sharpen and eval."""

from pathlib import Path
from typing import Any

import click
from msgspec.structs import asdict

from claims.api import functions
from claims.audit.budget import Budget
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
from claims.syntax.statement import Statement
from claims.syntax.stored.files import read_instance_file


def _check_file(file: Path, budget: Budget, as_json: bool) -> int:
    source = source_of(file)
    detail = 1 if as_json else 0  # the summary shows no side question of a claim that is as expected
    findings = located(audited(source.entries, budget, detail, stored={}), source)
    echo([assemble(source, budget, findings).to_json()] if as_json else plain.summary_lines(findings, True, notation()))
    return exit_status(findings)


def _given(budget: Budget) -> dict[str, Any]:
    return {"seed": budget.seed, "examples": budget.examples if was_given("examples") else None}


@click.command(cls=FormulaCommand)
@statement_options
@budget_options
@json_option
def check(budget: Budget, as_json: bool, **setting: Any) -> int:
    """Prove or refute FORMULA, or each claim of a file FILE.py.

    Unless --examples is given, a formula meets Hypothesis's problems only if nothing quicker settles it.
    """
    if not setting["formula"].strip().endswith(".py"):
        answer = functions.check(**setting, **_given(budget))
        echo([answer.record.to_json()] if as_json else answer.lines(notation()))
        return exit_status([answer.record])
    if any(map(was_given, setting.keys() - {"formula"})):
        raise BadInput("hypotheses, definitions, hints, free names and scales belong in the file, with each claim")
    return _check_file(Path(setting["formula"].strip()), budget, as_json)


@click.command(cls=FormulaCommand)
@statement_options
@budget_options
@json_option
def sharpen(budget: Budget, as_json: bool, **setting: Any) -> int:
    """Find the best constant c in FORMULA."""
    best = functions.sharpen(**setting, **_given(budget)).record
    answer = Sharpened(**asdict(best), instance=best.evidence and best.evidence.counterexample)
    echo([answer.to_json()] if as_json else plain.constant_lines(best, notation()))
    return Exit.VACUOUS if best.vacuous else Exit.OK


@click.command("eval", cls=FormulaCommand)
@statement_options
@click.option("--on", required=True, type=click.Path(path_type=Path), metavar="INSTANCE", help="A value for each name.")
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
