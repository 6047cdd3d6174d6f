"""The lasso-audit command. Heavy libraries are imported inside the commands that need them."""

import json
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from claims.audit.budget import Budget
from claims.audit.claim import Entry
from claims.audit.source import Source, collect, load
from claims.audit.verify import failures, stored_refutations
from claims.kernel.errors import BadInput
from claims.kernel.instance import read_json
from claims.report import plain
from claims.report.record import (
    Record,
    as_expected,
    assemble,
    broken_chains,
    expectation,
    read_audit,
    short_chains,
    status,
)
from claims.syntax.statement import LOSS_SCALE, PENALTY_SCALE, Statement, require_bound_constant

OK, WRONG, BAD_INPUT, VACUOUS, INTERNAL, INTERRUPTED = 0, 1, 2, 3, 4, 130

Command = Callable[..., int]

_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_file = click.argument("file", required=False, type=click.Path(path_type=Path))
_out = click.option("--out", type=click.Path(path_type=Path), default=".", help="The folder of REPORT.md and report/.")
# A formula may begin with a minus sign.
_FORMULA = {"ignore_unknown_options": True}


def _budget(command: Command) -> Command:
    @click.option("--seed", type=int, default=Budget.seed, show_default=True)
    @click.option(
        "--examples",
        type=click.IntRange(1, 10**6),
        default=Budget.examples,
        show_default=True,
        help="Problems from Hypothesis.",
    )
    @wraps(command)
    def with_budget(seed: int, examples: int, **arguments: Any) -> int:
        return command(budget=Budget(seed, examples), **arguments)

    return with_budget


_SETTING = (
    click.argument("formula"),
    click.option("--assume", multiple=True, metavar="FORMULA", help="A hypothesis; repeat for more."),
    click.option("--scalar", "scalars", multiple=True, metavar="NAME", help="A free real number."),
    click.option("--vector", "vectors", multiple=True, metavar="NAME", help="A free vector of length d, or NAME:n."),
    click.option("--loss-scale", default=LOSS_SCALE, show_default=True, help="Multiplies norm2(Y - X @ theta)**2."),
    click.option("--penalty-scale", default=PENALTY_SCALE, show_default=True, help="Multiplies lam * norm1(theta)."),
)


def _setting(command: Command) -> Command:
    """Adds FORMULA and the options that make a statement of it."""
    for option in reversed(_SETTING):
        command = option(command)
    return command


def _source(file: Path | None) -> Source:
    from claims import lecture9

    return load(file) if file else collect(vars(lecture9), "")


def _audit(entries: Sequence[Entry], budget: Budget, detail: int) -> list[Record]:
    from tqdm import tqdm

    from claims.audit.run import audit

    tqdm.monitor_interval = 0  # no thread, since the workers are forked
    with tqdm(
        total=len(entries), unit="claim", disable=len(entries) == 1, mininterval=0.1 if sys.stderr.isatty() else 5
    ) as bar:
        return audit(entries, budget, detail, bar.update)


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)


def _summary(records: Sequence[Record], detailed: bool) -> Iterable[str]:
    for record in records:
        remark = "" if as_expected(record) else f"  (expected: {expectation(record)})"
        if detailed or remark:
            yield f"{status(record):<11} {record['id']}{remark}"
        if remark:
            yield from (f"    {line}" for line in plain.finding_lines(record))
    for chain, link in reversed(broken_chains(records).items()):
        yield f"The first broken link of {chain} is link {link['link']}: {link['formula']}"
    for chain, theorem in short_chains(records).items():
        yield f"Every link of {chain} holds, yet {theorem} is refuted: the chain does not reach its theorem."
    counts = [status(record) for record in records]
    yield ", ".join(f"{counts.count(word)} {word}" for word in dict.fromkeys(counts))


def _exit_status(records: Sequence[Record]) -> int:
    wrong = {record["verdict"] for record in records if not as_expected(record)}
    return OK if not wrong else VACUOUS if wrong == {"vacuous"} else WRONG


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="lasso-audit")
def cli() -> None:
    """Prove claims about the Lasso, or refute them with an exact instance.

    Y = X @ theta_star + eps, theta_hat is any minimiser of norm2(Y - X @ theta)**2 / (2*n) + lam * norm1(theta),
    and Delta = theta_hat - theta_star.

    Exit status: 0 nothing wrong, 1 refuted or not as expected, 2 bad input, 3 vacuous, 4 internal error.
    """


@cli.command()
@_file
@_out
@_budget
def report(file: Path | None, out: Path, budget: Budget) -> int:
    """Audit the lecture or FILE, and write REPORT.md and report/."""
    from claims.report import files

    source = _source(file)
    files.require_writable(out)
    records = _audit(source.entries, budget, detail=2)
    files.write(assemble(source, budget, records), out)
    _print([*_summary(records, detailed=False), f"Wrote {out / files.REPORT}"])
    return _exit_status(records)


@cli.command(context_settings=_FORMULA)
@_setting
@_budget
@_json
def check(budget: Budget, as_json: bool, **setting: Any) -> int:
    """Prove or refute FORMULA, or each claim of a file FILE.py."""
    if setting["formula"].strip().endswith(".py"):
        if any(setting[key] != getattr(Statement, key) for key in setting if key != "formula"):
            raise BadInput("hypotheses, free names and scales belong in the file, with each claim")
        source = load(Path(setting["formula"].strip()))
        records = _audit(source.entries, budget, detail=1)
        _print([json.dumps(assemble(source, budget, records))] if as_json else _summary(records, detailed=True))
        return _exit_status(records)
    records = _audit([Entry("formula", require_bound_constant(Statement(**setting)))], budget, detail=1)
    _print([json.dumps(records[0])] if as_json else plain.finding_lines(records[0]))
    return _exit_status(records)


@cli.command(context_settings=_FORMULA)
@_setting
@_budget
@_json
def sharpen(budget: Budget, as_json: bool, **setting: Any) -> int:
    """Find the best constant c in FORMULA."""
    setting["scalars"] = tuple(dict.fromkeys((*setting["scalars"], "c")))
    statement = require_bound_constant(Statement(**setting))
    from claims.audit import sharpen

    result = sharpen.sharpen(statement, budget)
    _print([json.dumps(result)] if as_json else plain.constant_lines(result))
    return VACUOUS if result.get("vacuous") else OK


@cli.command("eval", context_settings=_FORMULA)
@_setting
@click.option(
    "--on", required=True, type=click.Path(path_type=Path), metavar="INSTANCE.json", help="X, theta_star, eps and lam."
)
@_json
def evaluate(on: Path, as_json: bool, **setting: Any) -> int:
    """Evaluate FORMULA on one instance."""
    statement, data = Statement(**setting), read_json(on)
    from claims.audit import single

    try:
        result = single.evaluate(statement, data)
    except BadInput as problem:
        raise BadInput(f"{on}: {problem}") from None
    verdict = {True: "holds", False: "fails", None: f"no answer: {result.get('reason')}"}[result["holds"]]
    several = ["  this theta_hat may be one of several minimisers"] * (result["unique"] is False)
    lines = [verdict, *(f"  {line}" for line in plain.instance_lines(result["instance"], result)), *several]
    _print([json.dumps(result)] if as_json else lines)
    return WRONG if result["holds"] is False else OK


@cli.command()
@click.argument("id", required=False)
def show(id: str | None) -> int:
    """List the lecture's claims, or show one with its stored evidence."""
    entries, package = {entry.id: entry for entry in _source(None).entries}, Path(__file__).parent
    # A wheel holds the committed audit beside the lecture; a checkout holds it in report/.
    paths = [path for path in (package / "lecture9/audit.json", package.parent / "report/audit.json") if path.exists()]
    stored = {record["id"]: record for path in paths for record in read_audit(path)["claims"]}
    stored = {k: r for k, r in stored.items() if k in entries and Statement.from_json(r) == entries[k].statement}
    if id is None:
        _print(
            f"{status(stored[k]) if k in stored else '':<11} {k:<42} {e.statement.formula}" for k, e in entries.items()
        )
        return OK
    if id not in entries:
        near = [k for k in entries if id in k][:8]
        raise BadInput(
            f"there is no claim {id!r}; "
            + (f"did you mean {', '.join(near)}?" if near else "`lasso-audit show` lists them")
        )
    record = stored.get(id) or _audit([entries[id]], Budget(), detail=2)[0]
    heading = ", ".join(record[key] for key in ("title", "where") if key in record)
    _print(
        [f"{id}: {heading}", *plain.finding_lines(record), *(f"  {record[key]}" for key in ("note",) if key in record)]
    )
    return OK


@cli.command()
@click.argument("audit", type=click.Path(path_type=Path), metavar="AUDIT.json")
def verify(audit: Path) -> int:
    """Check the counterexamples of a report/audit.json again, with no solver and no search."""
    records = read_audit(audit)["claims"]
    failed, count = list(failures(records)), sum(1 for record in records for _ in stored_refutations(record))
    _print([*failed, f"{count - len(failed)} of {count} stored counterexamples verify"])
    return WRONG if failed else OK


@cli.command()
@_file
@_out
@_budget
def gate(file: Path | None, out: Path, budget: Budget) -> int:
    """For CI: fail unless every verdict is as expected and the report is current."""
    from claims.report.gate import complaints, require_same_source

    entries = _source(file).entries
    require_same_source({entry.id for entry in entries}, out)
    records = _audit(entries, budget, detail=0)
    found = list(complaints(records, out))
    _print(found or [f"All {len(records)} verdicts are as expected, and the report is current."])
    return WRONG if found else OK


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return int(cli.main(arguments, "lasso-audit", standalone_mode=False))
    except click.ClickException as problem:
        problem.show()
        return BAD_INPUT
    except BadInput as problem:
        click.echo(f"error: {problem}", err=True)
        return BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        click.echo("interrupted", err=True)
        return INTERRUPTED
    except Exception:
        click.echo(f"{traceback.format_exc()}internal error: no verdict of this run should be trusted", err=True)
        return INTERNAL
