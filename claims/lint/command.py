"""lasso-audit lint."""

from collections.abc import Sequence
from pathlib import Path

import click
import msgspec

from claims.commands.options import Exit, echo, json_option
from claims.kernel.errors import BadInput
from claims.lint import output, run
from claims.lint.drafting import draft_lines
from claims.tex.table import TABLE

BLOCKING = 5  # symbols that a printed draft lists
_PATH = click.Path(path_type=Path)


def _save_draft(files: Sequence[Path], path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise BadInput(f"{path} exists, and --init never overwrites; move it first")
    lines = list(draft_lines([run.reading_of(file) for file in files]))
    try:
        with path.open("x", encoding="utf-8") as table:
            table.write("\n".join(lines) + "\n")
    except OSError as problem:
        raise BadInput(f"cannot write {path}: {problem.strerror}") from None
    echo([*lines, "", f"saved as {path}; check it, and run lint again"])


@click.command()
@click.argument("files", nargs=-1, required=True, type=_PATH, metavar="FILE.tex|FILE.md...")
@click.option("--config", type=_PATH, metavar="FILE.toml", help=f"The table; by default {TABLE} beside the document.")
@click.option("--init", is_flag=True, help="Save a draft of the table, and stop.")
@click.option("--all", "every", is_flag=True, help="List every link, with its reading.")
@json_option
@click.option("--github", is_flag=True, help="Print annotations for a pull request.")
@click.option("--out", type=_PATH, metavar="DIR", help="Write a page of errata, and their evidence.")
def lint(
    files: tuple[Path, ...], config: Path | None, init: bool, every: bool, as_json: bool, github: bool, out: Path | None
) -> int:
    """Proof-read LaTeX or Markdown: prove or refute each relation in it."""
    files = tuple(dict.fromkeys(files))
    if as_json and github:
        raise BadInput("--json and --github both use standard output; give one")
    if init:
        if as_json or github or out:
            raise BadInput("--init only saves the table; run lint again for its results")
        _save_draft(files, config or files[0].parent / TABLE)
        return Exit.OK
    if out:
        from claims.lint import errata  # its templates take a while to import

        errata.require_writable(out, files)
    linted = run.lint(files, config)
    links = linted.links
    for reading in linted.readings:
        for note in reading.document.notes:
            click.echo(note, err=True)
        if reading.is_draft and reading.links:
            heading = f"{reading.document.source.path} has no {TABLE}, so this draft is used. --init saves it."
            draft = [f"  {line}" for line in draft_lines([reading], BLOCKING) if line][1:]
            click.echo("\n".join((heading, *draft, "")), err=as_json or github)
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode({"links": links}), indent=0))
    else:
        echo(output.annotations(links) if github else output.lines(links, every))
    if all(link.status == "unread" for link in links):
        raise BadInput(
            "no link was read" + ("; --all gives each reason" if links else ": no relation was found in mathematics")
        )
    if out:
        errata.write(out, files, linted.results)
    return Exit.WRONG if any(link.status == "refuted" for link in links) else Exit.OK
