"""Answers as paragraphs of Markdown, with the dollar signs that notebooks take for mathematics."""

from collections.abc import Iterable, Iterator

from claims.audit.records import Case, Constant, Finding, Stated
from claims.audit.written.claim import MODEL_KEYWORDS
from claims.core.terms import Expr
from claims.report import plain, shown
from claims.report.typeset import escape
from claims.syntax.write.latex import latex


def _mathematics(expr: Expr, stated: Stated) -> str:
    return f"${latex(expr, stated.statement.abbreviations)}$"


def _block(lines: Iterable[str]) -> str:
    """Text that stays as it is."""
    return "\n".join(plain.indented(lines, 2))


def _heading(word: str, stated: Stated) -> Iterator[str]:
    statement = stated.statement
    yield f"**{word}:** {_mathematics(statement.conclusion, stated)}"
    if statement.hypotheses:
        yield f"assuming {', '.join(_mathematics(hypothesis, stated) for hypothesis in statement.hypotheses)}"
    yield from (f"where {escape(definition)}" for definition in statement.let)
    yield from (escape(f"with {key} = {value}") for key, value in statement.to_json().items() if key in MODEL_KEYWORDS)


def _proof(stated: Stated) -> str:
    lines = []
    for k, step in enumerate(stated.steps or (), 1):
        expr = shown.reading(stated, step.says)
        lines.append(f"{k}. {_mathematics(expr, stated) if expr else escape(step.says)} &emsp; {escape(step.by)}")
    return "\n".join(lines)


def finding(found: Finding) -> Iterator[str]:
    yield from _heading(found.verdict, found)
    if found.existence:
        yield f"This is the negation of the existence claim, which is **{found.status}**."
    if found.factor:
        yield f"with the constant $c = {found.factor}$"
    yield _proof(found) if found.verdict == "proved" else _block(plain.evidence_lines(found))
    for repair in found.repairs or ():
        yield f"Proved repair ({escape('; '.join(repair.edits))}): {_mathematics(repair.statement.conclusion, repair)}"
    if others := list(plain.side_lines(found.changed(repairs=None))):
        yield from ("Besides:", _block(others))


def constant(best: Constant) -> Iterator[str]:
    yield from _heading("best constant", best)
    yield f"**proved:** {f'$c = {best.proved}$' if best.proved else 'no value of $c$'}"
    yield _proof(best)
    if best.attained is None or best.evidence is None:
        yield f"**attained:** no instance {'meets the hypotheses' if best.vacuous else 'bounds $c$'}"
        return
    relation = r"\ge" if best.smaller_is_better else r"\le"
    yield f"**attained:** this instance needs $c {relation} {best.attained}$"
    instance = {key: value for key, value in best.evidence.counterexample.items() if key != "c"}
    yield _block(plain.case_lines(Case(instance=instance, values=best.evidence.values)))
