"""What findings say of each other: `corrects`, `variant_of`, `uses`, `chain` and `proves`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from claims.audit.records import Audit, Finding


def _named(finding: Finding) -> list[str]:
    return [id for id in (finding.variant_of, finding.proves, *finding.uses) if id]


def elsewhere(findings: Sequence[Finding]) -> tuple[str, ...]:
    """The ids that they name and do not have. A file may import a claim without those that it uses."""
    return tuple(sorted({id for finding in findings for id in _named(finding)} - {finding.id for finding in findings}))


def _used(finding: Finding, by_id: Mapping[str, Finding]) -> set[str]:
    """Those that it uses, and those that they use in turn."""
    found, waiting = set(), list(finding.uses)
    while waiting:
        if (id := waiting.pop()) not in found:
            found.add(id)
            waiting += by_id[id].uses if id in by_id else ()
    return found


def _correction(finding: Finding, printed: Finding | None) -> Iterator[str]:
    if printed is None or printed.corrects or finding.id != f"{printed.id}/corrected":
        yield f"it is not the corrected form of {finding.corrects}"
        return
    shared = ("existence", "added", "variant_of", "chain", "link", "proves", "uses")
    same_setting = replace(printed.statement, formula=finding.formula) == finding.statement
    if not same_setting or any(getattr(finding, key) != getattr(printed, key) for key in shared):
        yield f"it differs from {printed.id} in more than its formula"


def _uses(finding: Finding, by_id: Mapping[str, Finding]) -> Iterator[str]:
    if finding.id in _used(finding, by_id):
        yield "it uses itself"
    for id in finding.uses:
        if finding.chain or (id in by_id and by_id[id].chain):
            yield f"it uses {id}, but a link of a chain neither uses a claim nor is used"
        if f"{id}/corrected" in by_id and by_id[f"{id}/corrected"].corrects:
            yield f"it uses {id} as printed, and a claim is used as corrected"


def _link(finding: Finding, by_id: Mapping[str, Finding]) -> Iterator[str]:
    if finding.chain is None:
        if finding.link or finding.proves:
            yield 'it has "link" or "proves", and is no link of a chain'
    elif (finding.corrects or finding.id) != f"{finding.chain}/link-{finding.link}":
        yield f"it is not link {finding.link} of {finding.chain}"
    elif by_id.get(f"{finding.chain}/link-1", finding).proves != finding.proves:
        yield f"the links of {finding.chain} lead to different theorems"
    elif theorem := by_id.get(finding.proves or ""):
        yield from _theorem(finding, theorem)
    last = max((each.link or 0 for each in by_id.values() if each.chain == finding.chain), default=0)
    if finding.reaches is not None and (not finding.proves or finding.link != last):
        yield 'it has "reaches", and does not end the proof of a theorem'


def _theorem(link: Finding, theorem: Finding) -> Iterator[str]:
    own, wanted = link.statement, theorem.statement
    stated = replace(own, assume=tuple(source for source in own.assume if source not in link.added))
    if theorem.chain or theorem.corrects or theorem.existence:
        yield f"{theorem.id} is not a theorem that a chain can prove"
    elif (own.mu, own.noise) != (wanted.mu, wanted.noise) or not {*stated.hypotheses} <= {*wanted.hypotheses}:
        yield f"it has hypotheses or a setting that {theorem.id} does not have"


def faults(finding: Finding, audit: Audit) -> Iterator[str]:
    by_id = {each.id: each for each in audit.claims}
    for id in _named(finding):
        if id == finding.id or (id not in by_id and id not in audit.elsewhere):
            yield f"it refers to {id}, which is no other claim of this file"
    if finding.corrects:
        yield from _correction(finding, by_id.get(finding.corrects))
    yield from _uses(finding, by_id)
    yield from _link(finding, by_id)
