"""Reading a finding's JSON record, and the audit.json that holds them."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from claims.audit.budget import Budget
from claims.audit.claim import VERDICTS
from claims.audit.source import Source
from claims.kernel.errors import BadInput
from claims.kernel.instance import read_json

FORMAT = 1

Record = dict[str, Any]


def assemble(source: Source, budget: Budget, records: Sequence[Record]) -> Record:
    head = {"format": FORMAT, "title": source.title, "about": source.about, "remarks": list(source.remarks)}
    return head | {"budget": asdict(budget), "claims": list(records)}


def dumps(audit: Record) -> str:
    """JSON with one claim to a line, so that a diff names the claims that changed."""
    head = json.dumps({key: value for key, value in audit.items() if key != "claims"})
    return head[:-1] + ', "claims": [\n' + ",\n".join(map(json.dumps, audit["claims"])) + "\n]}\n"


def read_audit(path: Path) -> Record:
    audit = read_json(path)
    if not isinstance(audit, dict) or "format" not in audit or not isinstance(audit.get("claims"), list):
        raise BadInput(f'{path} is no audit file: it needs "format" and a list of "claims"')
    if audit["format"] != FORMAT:
        raise BadInput(f"{path} has format {audit['format']!r}, and this version of lasso-audit reads format {FORMAT}")
    for k, record in enumerate(audit["claims"]):
        if (
            not isinstance(record, dict)
            or not isinstance(record.get("id"), str)
            or record.get("verdict") not in VERDICTS
        ):
            raise BadInput(f'{path}: claim {k} needs an "id", and a "verdict" among {", ".join(VERDICTS)}')
    return audit


def status(record: Record) -> str:
    """The verdict in a reader's terms. An existence claim is stored as its negation."""
    words = {"refuted": "established", "proved": "impossible", "unrefuted": "not established"}
    verdict: str = record["verdict"]
    return words.get(verdict, verdict) if record.get("existence") else verdict


def as_expected(record: Record) -> bool:
    return record["verdict"] in ([record["expect"]] if "expect" in record else ["proved", "unrefuted"])


def expectation(record: Record) -> str:
    return status(record | {"verdict": record["expect"]}) if "expect" in record else "proved or unrefuted"


def broken_chains(records: Sequence[Record]) -> dict[str, Record]:
    """The first link of each chain that is refuted or vacuous as printed."""
    links = (r for r in records if "chain" in r and "corrects" not in r and r["verdict"] in ("refuted", "vacuous"))
    return {link["chain"]: link for link in sorted(links, key=lambda link: -link["link"])}


def short_chains(records: Sequence[Record]) -> dict[str, str]:
    """Each chain whose links are all proved although its theorem is refuted and has no correction; and that theorem."""
    false = {r["id"] for r in records if status(r) == "refuted"} - {r.get("corrects") for r in records}
    unproved = {r["chain"] for r in records if "chain" in r and r["verdict"] != "proved"}
    return {r["chain"]: r["proves"] for r in records if r.get("proves") in false and r["chain"] not in unproved}


def why_open(record: Record) -> str:
    """Why a verdict is unrefuted or vacuous."""
    if record["verdict"] == "vacuous":
        proved = record.get("contradiction")
        return (
            "The hypotheses contradict each other." if proved else "No instance was found; no contradiction was proved."
        )
    if record.get("missing"):
        return f"It is proved wherever it is defined; that takes {' and '.join(record['missing'])}."
    if "some(" in record["formula"]:
        return "It says that a minimiser exists, which the base facts presuppose; a proof from them would be circular."
    return "No counterexample was found, and the base facts gave no proof."


def scaling_remark(mismatch: Record) -> str:
    left, right = (
        {"0": "1", "1": "a"}.get(k, f"a^{k}" if k.isdigit() else f"a^({k})")
        for k in (mismatch["left"], mismatch["right"])
    )
    return f"Multiplying {mismatch['scaled']} by a multiplies the left side by {left} and the right side by {right}."
