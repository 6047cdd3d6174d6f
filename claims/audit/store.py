"""Findings in files: audit.json, and what `--json` prints."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from claims.audit.budget import Budget
from claims.audit.checks.references import elsewhere
from claims.audit.records import FORMAT, Audit, Finding, Record, Sharpened
from claims.audit.written.source import LECTURE, Source
from claims.core.errors import BadInput
from claims.syntax.stored.files import read_json

R = TypeVar("R", bound=Record)

_SETTING = ("assume", "scalars", "vectors", "loss_scale", "penalty_scale")


def assemble(source: Source, budget: Budget, findings: Sequence[Finding], folder: Path = Path()) -> Audit:
    return Audit(
        format=FORMAT,
        title=source.title,
        about=source.about,
        remarks=source.remarks,
        source=source.name(folder),
        budget=budget,
        elsewhere=elsewhere(findings),
        claims=tuple(findings),
    )


def dumps(audit: Audit) -> str:
    """JSON with one claim to a line, so that a diff names the claims that changed."""
    head = audit.changed(claims=()).to_json().removesuffix("]}")
    return head + "\n" + ",\n".join(finding.to_json() for finding in audit.claims) + "\n]}\n"


def decode(text: str | bytes, kind: type[R]) -> R:
    try:
        return msgspec.json.decode(text, type=kind)
    except msgspec.DecodeError as problem:
        raise BadInput(str(problem)) from None


def _converted(data: object, kind: type[R], path: Path) -> R:
    try:
        return msgspec.convert(data, kind, strict=False)  # read_json leaves decimals as text
    except msgspec.ValidationError as problem:
        raise BadInput(f"{path} is not as lasso-audit writes it: {problem}") from None


def _in_format_2(claim: dict[str, Any]) -> dict[str, Any]:
    """In format 1, repairs and constants left their setting to the claim, and a constant's evidence had no verdict."""
    setting = {key: claim[key] for key in _SETTING if key in claim}
    claim = dict(claim)
    if "repairs" in claim:
        claim["repairs"] = [setting | repair for repair in claim["repairs"]]
    if "constant" in claim:
        best = claim["constant"] = setting | {"scalars": [*claim.get("scalars", ()), "c"]} | claim["constant"]
        if "evidence" in best:
            best["evidence"] = {"verdict": "refuted"} | best["evidence"]
    return claim


def _in_format_3(audit: Audit) -> Audit:
    """Before it, a file did not list the claims that it names and lacks. The lecture's audit lacks none.

    Format 1 keeps its number, which says that it has no proofs.
    """
    lacking = () if audit.source == LECTURE else elsewhere(audit.claims)
    return audit.changed(elsewhere=lacking, format=1 if audit.format == 1 else 3)


def _audit(data: object, path: Path) -> Audit:
    if not isinstance(data, dict) or "format" not in data or not isinstance(data.get("claims"), list):
        raise BadInput(f'{path} is no audit file: it needs "format" and a list of "claims"')
    if data["format"] not in range(1, FORMAT + 1):
        raise BadInput(f"{path} has format {data['format']!r}, and this version of lasso-audit reads 1 to {FORMAT}")
    if data["format"] == 1:
        try:
            data = data | {"claims": list(map(_in_format_2, data["claims"]))}
        except (TypeError, ValueError, AttributeError):
            raise BadInput(f"{path}: each claim, repair and constant must be a JSON object") from None
    audit = _converted(data, Audit, path)
    return audit if audit.format == FORMAT else _in_format_3(audit)


def read_audit(path: Path) -> Audit:
    return _audit(read_json(path), path)


def read_findings(path: Path) -> Audit | Sharpened:
    """An audit file, or what `check --json` or `sharpen --json` printed."""
    data = read_json(path)
    if isinstance(data, dict) and "verdict" in data:
        return Audit(format=FORMAT, claims=(_converted({"id": "formula"} | data, Finding, path),))
    if isinstance(data, dict) and "attained" in data:
        return _converted(data, Sharpened, path)
    return _audit(data, path)
