"""What the subcommands share: options, output and exit statuses."""

import codecs
import sys
from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import wraps
from typing import Any

import click

from claims.audit.budget import Budget
from claims.report.plain import Notation
from claims.syntax.statement import Statement
from claims.syntax.write.pretty import pretty
from claims.syntax.write.text import text

Callback = Callable[..., int]


class Exit(IntEnum):
    OK = 0
    WRONG = 1
    BAD_INPUT = 2
    VACUOUS = 3
    INTERNAL = 4
    INTERRUPTED = 130
    CLOSED_PIPE = 141  # as if ended by SIGPIPE


def echo(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)


def notation() -> Notation:
    """Mathematical signs if standard output can take them, and otherwise formulas as they are typed."""
    return pretty if codecs.lookup(sys.stdout.encoding or "utf-8").name.startswith("utf") else text


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def budget_options(callback: Callback) -> Callback:
    """Adds --seed and --examples, which arrive as `budget`."""

    @click.option("--seed", type=int, default=Budget.seed, show_default=True)
    @click.option(
        "--examples",
        type=click.IntRange(1, 10**6),
        default=Budget.examples,
        show_default=True,
        help="Problems from Hypothesis.",
    )
    @wraps(callback)
    def with_budget(seed: int, examples: int, **arguments: Any) -> int:
        return callback(budget=Budget(seed, examples), **arguments)

    return with_budget


def was_given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is not click.core.ParameterSource.DEFAULT


_SETTING = (
    click.argument("formula"),
    click.option("--assume", multiple=True, metavar="FORMULA", help="A hypothesis; repeat for more."),
    click.option("--scalar", "scalars", multiple=True, metavar="NAME", help="A free real number."),
    click.option("--vector", "vectors", multiple=True, metavar="NAME", help="A free vector of length d, or NAME:SIZE."),
    click.option("--set", "sets", multiple=True, metavar="NAME", help="A free set of columns, or NAME:SIZE."),
    click.option("--matrix", "matrices", multiple=True, metavar="NAME:ROWS,COLUMNS", help="A free matrix, as A:m,k."),
    click.option("--function", "functions", multiple=True, metavar="NAME", help="Any function that gives a number."),
    click.option("--groups", multiple=True, metavar="NAME", help="Any partition of the columns, or NAME:SIZE."),
    click.option("--let", multiple=True, metavar="'NAME = ...'", help="Names a term, an argmin(...) or a lasso(t)."),
    click.option("--noise", default=Statement.noise, show_default=True, help="Or gaussian: independent N(0, sigma^2)."),
    click.option("--hint", "hints", multiple=True, metavar="FORMULA", help="A step of a proof; it is proved first."),
    click.option("--loss-scale", default=Statement.loss_scale, show_default=True, help="Multiplies the squared loss."),
    click.option("--penalty-scale", default=Statement.penalty_scale, show_default=True, help="Multiplies the penalty."),
)


def statement_options(callback: Callback) -> Callback:
    """Adds FORMULA and the options that make a Statement of it, under the names of its fields."""
    for option in reversed(_SETTING):
        callback = option(callback)
    return callback


class FormulaCommand(click.Command):
    """A formula may begin with a minus sign, so no letter in it is taken for a short option."""

    ignore_unknown_options = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, ["--help" if word == "-h" else word for word in args])

    def get_help_option_names(self, ctx: click.Context) -> list[str]:
        return ["--help"]
