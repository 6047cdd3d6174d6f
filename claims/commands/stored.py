"""The commands that read stored findings: show and verify."""

from difflib import get_close_matches
from pathlib import Path

import click

from claims.audit.budget import Budget
from claims.audit.checks.verify import COUNTEREXAMPLE, PROOF, reworded, verified
from claims.audit.records import Audit, Finding
from claims.audit.store import read_audit, read_findings
from claims.audit.written.claim import Entry
from claims.commands.options import Exit, echo, notation
from claims.commands.sources import audited, source_of
from claims.core.errors import BadInput
from claims.prove.present.explain import fact_name
from claims.report import facts, plain

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the committed audit beside the lecture; a checkout holds it in report/.
_SHIPPED = (_PACKAGE / "lecture9/audit.json", _PACKAGE.parent / "report/audit.json")


def _shipped(entries: dict[str, Entry]) -> dict[str, Finding]:
    findings = (finding for path in _SHIPPED if path.exists() for finding in read_audit(path).claims)
    return {f.id: f for f in findings if f.id in entries and f.statement == entries[f.id].statement}


@click.command()
@click.argument("id", required=False)
def show(id: str | None) -> int:
    """List the lecture's claims, or show one with its stored evidence.

    ID may also be the name of a fact that a proof cites. A lemma is shown with its own proof.
    """
    entries = {entry.id: entry for entry in source_of(None).entries}
    stored = _shipped(entries)
    if id is None:
        for key, entry in entries.items():
            echo([f"{stored[key].status if key in stored else '':<11} {key:<42} {entry.statement.formula}"])
        return Exit.OK
    if id not in entries and (keys := facts.named(id)):
        echo([line for key in keys for line in facts.fact_lines(key, lambda term: notation()(term, {}))])
        return Exit.OK
    if id not in entries:
        known = [*entries, *dict.fromkeys(map(fact_name, facts.KEYS))]
        near = [key for key in known if id in key][:8] or get_close_matches(id, known)
        advice = f"did you mean {', '.join(near)}?" if near else "`lasso-audit show` lists them"
        raise BadInput(f"there is no claim {id!r}; {advice}")
    entry, found = entries[id], stored.get(id)
    if (found := found and reworded(found)) is None:
        (found,) = audited([entry], Budget(), detail=2, stored={})
    echo([f"{id}: {', '.join(filter(None, [entry.title, entry.where]))}", *plain.finding_lines(found, notation())])
    echo([f"  {entry.note}"] if entry.note else [])
    return Exit.OK


@click.command()
@click.argument("file", type=click.Path(path_type=Path), metavar="FILE.json")
def verify(file: Path) -> int:
    """Check stored proofs and counterexamples again, with no solver and no search.

    FILE.json is a report/audit.json, or what `check --json` or `sharpen --json` printed.
    """
    result = verified(record := read_findings(file))
    kinds = (COUNTEREXAMPLE, PROOF) if result.needs_proofs else (COUNTEREXAMPLE,)
    echo([*result.faults, *(f"{result.passed[kind]} of {result.seen[kind]} stored {kind} verify" for kind in kinds)])
    if isinstance(record, Audit) and record.elsewhere:
        echo([f"It refers to claims that it does not hold, which were not checked: {', '.join(record.elsewhere)}"])
    if not result.needs_proofs:
        echo(
            [f"This is format 1, which stores no proofs: {result.unchecked} statements called proved were not checked."]
        )
    return Exit.WRONG if result.faults else Exit.OK
