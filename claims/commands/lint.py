"""lasso-audit lint."""

import os
from collections.abc import Sequence
from pathlib import Path

import click
import msgspec

from claims.commands.options import Exit, echo, json_option
from claims.core.errors import BadInput
from claims.document import api, output, run
from claims.document.drafting import draft_lines
from claims.document.source.files import CONTROL, printable
from claims.document.tex.table import TABLE

BLOCKING = 5  # symbols that a printed draft lists
_PATH = click.Path(path_type=Path)


def _save_draft(files: Sequence[Path], path: Path) -> None:
    from claims.report.files import replace_all  # its templates take a while to import

    if os.path.lexists(path):
        raise BadInput(f"{path} exists, and --init never overwrites; move it first")
    lines = list(draft_lines(run.readings(files)))
    try:
        replace_all({path: "\n".join(lines) + "\n"})  # a full disk leaves no half of a table
    except OSError as problem:
        raise BadInput(f"cannot write {path}: {problem.strerror}") from None
    echo(map(printable, [*lines, "", f"saved as {path}; check it, and run lint again"]))


def _json(linted: api.Linted) -> str:
    data = {"links": linted.links} | ({"skipped": linted.skipped} if linted.skipped else {})
    text = msgspec.json.format(msgspec.json.encode(data), indent=0).decode()
    return CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _print(linted: api.Linted, every: bool, as_json: bool, github: bool) -> None:
    for reading in linted.readings:
        if reading.is_draft and reading.links:
            heading = f"{reading.document.source.path} has no {TABLE}, so this draft is used. --init saves it."
            draft = [f"  {line}" for line in draft_lines([reading], BLOCKING) if line][1:]
            click.echo("\n".join(map(printable, (heading, *draft, ""))), err=as_json or github)
    for line in map(output.skipped_line, linted.skipped):
        click.echo(line, err=as_json or github)
    if as_json:
        click.echo(_json(linted))
    elif github:
        from claims.document.github import annotations, write_summary

        echo(annotations(linted))
        write_summary(linted)
    else:
        echo(output.lines(linted.links, every))


@click.command()
@click.argument("files", nargs=-1, required=True, type=_PATH, metavar="FILE.tex|FILE.md...")
@click.option("--config", type=_PATH, metavar="FILE.toml", help=f"The table; by default the nearest {TABLE}.")
@click.option("--init", is_flag=True, help="Save a draft of the table, and stop.")
@click.option("--all", "every", is_flag=True, help="List every link, with its reading.")
@click.option("--changed", is_flag=True, help="The files have changed: lint each document that they affect.")
@json_option
@click.option("--github", is_flag=True, help="Print annotations for a pull request.")
@click.option("--out", type=_PATH, metavar="DIR", help="Write a page of errata, and their evidence.")
@run.printable_errors()
def lint(
    files: tuple[Path, ...],
    config: Path | None,
    init: bool,
    every: bool,
    changed: bool,
    as_json: bool,
    github: bool,
    out: Path | None,
) -> int:
    """Proof-read LaTeX, Markdown, Sweave or a notebook: prove or refute each relation in it."""
    files = tuple(dict.fromkeys(files))
    if as_json and github:
        raise BadInput("--json and --github both use standard output; give one")
    if init:
        if as_json or github or out or changed:
            raise BadInput("--init only saves the table; run lint again for its results")
        _save_draft(files, config or files[0].parent / TABLE)
        return Exit.OK
    if out:
        from claims.document import errata  # its templates take a while to import

        errata.require_writable(out, files)
    linted = api.lint(files, config, changed=changed)
    _print(linted, every, as_json, github)
    if out:
        errata.write(out, files, linted)
    if linted.error:
        raise BadInput(linted.error)
    return Exit.OK if linted.passed else Exit.WRONG
