"""What the terminal and the report both say about findings, in words that suit either."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from claims.audit.checks.rate_evidence import is_rate
from claims.audit.records import Audit, Finding, Mismatch, Outcome
from claims.syntax.statement import GAUSSIAN


def constants(audit: Audit) -> list[Finding]:
    return [finding for finding in audit.claims if finding.constant]


def has_graph(audit: Audit) -> bool:
    return any(finding.chain or finding.uses for finding in audit.claims)


def corrections(findings: Sequence[Finding]) -> dict[str, Finding]:
    """Each corrected form, by the id of the printed one."""
    return {finding.corrects: finding for finding in findings if finding.corrects}


@dataclass(frozen=True)
class Argument:
    """A chain's links and its theorem, as printed and as corrected."""

    id: str
    links: Sequence[Finding]
    corrected_links: Sequence[Finding]
    theorem: Sequence[Finding]  # as printed, then as corrected; empty if the chain names none

    @property
    def broken(self) -> Finding | None:
        return next((link for link in self.links if link.verdict in ("refuted", "vacuous")), None)

    def remarks(self, name: Callable[[Finding], str], chain: str) -> Iterator[str]:
        """A sentence for each thing that keeps the chain from being a proof of its theorem."""
        still_open = [link for link in self.corrected_links if link.verdict != "proved"]
        if broken := self.broken:
            yield f"The first broken link of {chain} is link {broken.link}."
            if not still_open:
                yield "As corrected, every link is proved."
        for link in still_open:
            if link.corrects or (link is not broken):
                yield f"Link {link.link} of {chain} is {link.verdict}{' as corrected' if link.corrects else ''}."
        forms = self.theorem[-1:] if all(form.status == "proved" for form in self.theorem) else self.theorem
        fate = " and ".join(f"{name(form)} is {form.status}" for form in forms)
        if self.theorem and not broken and not still_open and self.theorem[-1].status == "refuted":
            yield f"Every link of {chain} holds, yet {fate}: the chain does not reach its theorem."
        elif any(link.reaches is False for link in self.corrected_links):
            yield (
                f"The two ends of {chain} were not shown to give its theorem. "
                "Add the missing step as a last link, or write towards= for a part of a proof."
            )
        elif self.theorem and (broken or still_open):
            yield f"Apart from this proof, {fate}."


def arguments(findings: Sequence[Finding]) -> list[Argument]:
    by_id, corrected = {finding.id: finding for finding in findings}, corrections(findings)
    chains: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.chain and not finding.corrects:
            chains.setdefault(finding.chain, []).append(finding)
    found = []
    for id, links in chains.items():
        forms = (by_id.get(links[0].proves or ""), corrected.get(links[0].proves or ""))
        mended = [corrected.get(link.id, link) for link in links]
        found.append(Argument(id, links, mended, [form for form in forms if form]))
    return found


def why_open(outcome: Outcome) -> str:
    """Why a verdict is unrefuted or vacuous."""
    if outcome.contradiction:
        return "The hypotheses contradict each other."
    if outcome.verdict == "vacuous" and outcome.untried:
        return f"The hypotheses can be met, but the conclusion was undefined wherever it was tried: {outcome.untried}."
    if outcome.verdict == "vacuous":
        statement = outcome.statement
        everywhere = statement.probabilistic and statement.noise == GAUSSIAN and statement.own_estimators
        return (
            "No instance was found that meets the hypotheses"
            + (" and certainly has your minimisers at every value of the noise" if everywhere else "")
            + ", and no contradiction among them was proved."
        )
    conditions = " and ".join(outcome.missing or ())
    if outcome.conditional:
        return f"It is proved if {conditions} is assumed, without which it may be undefined."
    undefined = f"It may be undefined without {conditions}." if conditions else ""
    if nothing_was_tried(outcome):
        cause = f" ({outcome.untried})" if outcome.untried else ""
        return f"No proof was found, and nothing was tried: no instance gave it a value{cause}. {undefined}".strip()
    if is_rate(outcome.statement):
        return undefined or "No family was found along which the ratio is unbounded, and no proof with a constant."
    return undefined or "No counterexample was found, and no proof."


def nothing_was_tried(outcome: Outcome) -> bool:
    cases = outcome.cases if isinstance(outcome, Finding) else None
    return bool(outcome.untried or (cases and not cases.valid and not cases.searched))


def scaling_remark(mismatch: Mismatch) -> str:
    left, right = (
        {"0": "1", "1": "a"}.get(k, f"a^{k}" if k.isdigit() else f"a^({k})") for k in (mismatch.left, mismatch.right)
    )
    return f"Multiplying {mismatch.scaled} by a multiplies the left side by {left} and the right side by {right}."
