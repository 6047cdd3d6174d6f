"""Links as lines for an editor."""

from collections import Counter
from collections.abc import Iterator, Sequence

from claims.audit.records import Case
from claims.document.records import STATUSES, DoubtKind, Link, Skipped
from claims.report.plain import case_lines, indented


def counterexample(link: Link) -> Case:
    return Case(instance=link.counterexample, sides=link.sides, values=link.values)


def _hypotheses(link: Link) -> Iterator[str]:
    origins = {need.formula: f"line {need.line}" if need.line else "standard" for need in link.needs}
    for formula in link.assume or ():
        yield f"assuming {formula}" + (f"  ({origins[formula]})" if formula in origins else "")


def _details(link: Link) -> Iterator[str]:
    if link.note:
        yield link.note
    if link.counterexample is not None:
        yield f"read as {link.formula}"
        yield from (f"where {definition}" for definition in link.let)
        if link.follows_from is None:
            yield from _hypotheses(link)
            yield "counterexample:"
            yield from indented(case_lines(counterexample(link)))
    for repair in () if link.same_slip else link.repairs:
        yield f"proved repair ({'; '.join(repair.edits)}):"
        yield from (
            indented(f"line {change.line}: {change.new}" for change in repair.changes)
            if len(repair.changes) > 1
            else ()
        )
        if len(repair.changes) == 1:
            yield f"  line {repair.changes[0].line}: {repair.source}"


def _heading(link: Link) -> str:
    status = f"warning: {link.status}" if link.is_warning else link.status
    cause = f"it follows from line {link.follows_from}" if link.follows_from else None
    cause = "the same slip as in the link before" if link.same_slip else cause
    return ": ".join(filter(None, (status, cause or link.reason)))


def described(link: Link) -> str:
    return "\n".join((f"{link.place}: {_heading(link)}", *indented((link.source, *_details(link)))))


def skipped_line(skipped: Skipped) -> str:
    return f"{skipped.place}: skipped: {skipped.reason}"


def _counts(links: Sequence[Link], kind: str) -> Iterator[str]:
    words = Counter(link.status if link.status == "unread" or not link.role else "stated" for link in links)
    parts = [f"{words[status]} {status}" for status in STATUSES[:-1] if words[status]]
    parts += [f"{words['stated']} hypotheses or definitions"] if words["stated"] else []
    if links:
        read = f"{len(links) - words['unread']} of {len(links)} {kind} links read"
        yield f"{read}{': ' if parts else ''}{', '.join(parts)}; {words['unread']} unread"


def summary(links: Sequence[Link]) -> Iterator[str]:
    yield from _counts([link for link in links if not link.inline], "displayed")
    yield from _counts([link for link in links if link.inline], "inline")


def lines(links: Sequence[Link], every: bool) -> Iterator[str]:
    """In full what needs a look; in a line, the displayed links that are not proved outright, or `every` link."""
    previous = ""
    for link in links:
        is_prominent = not link.inline or link.conclusion or link.doubt is DoubtKind.SOURCE
        is_open = is_prominent and link.status != "proved" and (link.role is None or link.status == "unread")
        brief = f"{link.place}: {_heading(link)}"
        if link.is_alarm or link.is_warning:
            yield described(link)
        elif every:
            own = (
                f"assuming {each}" for each in link.assume or () if each not in {need.formula for need in link.needs}
            )
            yield "\n".join((brief, *indented((link.formula or link.source, *own))))
        elif is_open and brief != previous:
            yield brief
        previous = brief
    yield from summary(links)
