"""What goes where in a report: which claims are errata and theorems, and which page holds each one's evidence."""

import re
from collections.abc import Iterable, Iterator
from itertools import count

from claims.audit.records import Audit, Finding
from claims.report.summary import arguments, corrections

INDEX = "claims"
FEW = 12  # theorems that the first page shows without choosing among them
_LONGEST = 80  # characters of a page's name


def _slugs(names: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """A distinct readable name for each, in letters that mean the same to every file system and browser."""
    slugs, used = {}, set(taken)
    for name in dict.fromkeys(names):
        base = re.sub(r"[^a-z0-9.]+", "-", name.lower())[:_LONGEST].strip("-.") or "claim"
        slugs[name] = next(slug for k in count(1) if (slug := base if k == 1 else f"{base}-{k}") not in used)
        used.add(slugs[name])
    return slugs


class Layout:
    def __init__(self, audit: Audit) -> None:
        self.claims = audit.claims
        self.by_id = {finding.id: finding for finding in self.claims}
        self.corrections = corrections(self.claims)
        self.arguments = arguments(self.claims)
        self.anchors = _slugs(self.by_id)
        names = _slugs(map(self._family, self.claims), taken=[INDEX])
        self.page_of = {finding.id: names[self._family(finding)] for finding in self.claims}

    def _family(self, finding: Finding) -> str:
        """A chain has a page, and so has a claim together with its correction and its other readings."""
        printed = self.by_id.get(finding.corrects or "", finding)
        return printed.chain or printed.variant_of or printed.id

    def pages(self) -> dict[str, list[Finding]]:
        found: dict[str, list[Finding]] = {}
        for finding in self.claims:
            found.setdefault(self.page_of[finding.id], []).append(finding)
        return found

    def address(self, finding: Finding) -> str:
        """From the folder report/."""
        return f"{self.page_of[finding.id]}.md#{self.anchors[finding.id]}"

    def errata(self) -> Iterator[Finding]:
        """The main readings that are false as printed, or that have a correction all the same. A slip stands once."""
        broken = {argument.id for argument in self.arguments if argument.broken}
        carried = {link.id for finding in self.claims if (link := self.carried_to(finding))}
        for finding in self.claims:
            false = finding.status in ("refuted", "impossible")
            mended = finding.id in self.corrections and finding.chain not in broken
            if (false or mended) and not (finding.variant_of or finding.corrects or finding.id in carried):
                yield finding

    def carried_to(self, link: Finding) -> Finding | None:
        """The next link, if it has the same verdict and is mended by the correction of the term that they share."""
        after = self.by_id.get(f"{link.chain}/link-{(link.link or 0) + 1}")
        if after and not link.corrects and link.verdict == after.verdict and link.id in self.corrections:
            fix = self.corrections.get(after.id)
            if (
                fix
                and fix.verdict == "proved"
                and fix.statement.conclusion.args[-1] is after.statement.conclusion.args[-1]
            ):
                return after
        return None

    def theorems(self) -> list[Finding]:
        """The proved main readings in their final form. Of many, those with a best constant or a place in a proof."""
        linked = {finding.proves for finding in self.claims}
        linked |= {id for finding in self.claims if finding.uses for id in (finding.id, *finding.uses)}
        final = [f for f in self.claims if f.status == "proved" and f.id not in self.corrections]
        main = [finding for finding in final if not finding.chain and not finding.variant_of]
        return [f for f in main if f.constant or {f.id, f.corrects or f.id} & linked] if len(main) > FEW else main

    def note(self, finding: Finding) -> str | None:
        """A chain's note stands once: at its first broken link, or else at its first."""
        for argument in self.arguments:
            if argument.id == finding.chain and finding is not (argument.broken or argument.links[0]):
                return None
        return finding.note
