"""From what z3 chose to certificates: first one written for a reader, then plainer ones in case that fails."""

from collections.abc import Iterator, Mapping, Sequence

from claims.core.errors import BadInput
from claims.core.terms import Expr
from claims.kernel.proof.certificate import Certificate
from claims.kernel.proof.checker import Library
from claims.kernel.proof.normal.polynomial import TooLarge
from claims.prove.find.given import STEP, Given, Result
from claims.prove.find.theory import Context
from claims.prove.present.certify import certify
from claims.prove.present.drafts import NoCertificate
from claims.prove.present.notation import Notation, Verbatim
from claims.prove.present.outline import Outline

_ATTEMPTS = ((Notation, Outline.write), (Notation, Outline.write_plainly), (Verbatim, Outline.write_plainly))
Results = Mapping[Expr, Result | None]


def steps_behind(core: Sequence[Given], results: Results, found: dict[Expr, Result]) -> dict[Expr, Result]:
    """The statements that the core rests on, each after those that it needs."""
    for given in core:
        statement = given.side_goal or (given.says if given.fact == STEP else None)
        if statement and statement not in found and (result := results[statement]):
            steps_behind(result.core, results, found)
            found[statement] = result
    return found


def certificates(
    context: Context, core: tuple[Given, ...], results: Results, claim: str, library: Library
) -> Iterator[Certificate[str]]:
    """Candidates for the kernel. `results` has what was proved on the way, and `claim` is the conclusion as text."""
    goal, steps = context.goal, steps_behind(core, results, {})
    hints = [result.statement for result in steps.values() if result.title]
    for spelling, write in _ATTEMPTS:
        outline = Outline(goal, spelling(goal, [*goal.hypotheses, goal.conclusion, *hints]))
        try:
            for result in steps.values():
                write(outline, result, False)
            yield certify(context, outline, write(outline, Result(goal.conclusion, core), True), claim, library)
        except NoCertificate:
            if write is Outline.write_plainly:  # no spelling will help the tableau
                return
        except (BadInput, TooLarge):  # a term of the proof may pass a limit of the reader
            continue
