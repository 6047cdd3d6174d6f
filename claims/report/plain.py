"""Findings as text for a terminal or a failing test."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from claims.audit.budget import Budget
from claims.audit.checks.rate_evidence import is_rate
from claims.audit.records import Case, Constant, Counts, Evaluation, Evidence, Finding, Outcome, Stated
from claims.core.terms import Expr
from claims.kernel.evaluate.laws import LAWS
from claims.report import shown
from claims.report.facts import lemma_note, numbered
from claims.report.rates import family_sentences
from claims.report.summary import arguments, nothing_was_tried, scaling_remark, why_open
from claims.report.visible import one_line, visible
from claims.syntax.statement import Statement
from claims.syntax.write.pretty import pretty

Notation = Callable[[Expr, Mapping[str, Expr]], str]  # from a term and the statement's abbreviations

_FLAGS = {
    "scalars": "scalar",
    "vectors": "vector",
    "sets": "set",
    "matrices": "matrix",
    "functions": "function",
    "hints": "hint",
}
_OUTCOMES = 8  # values of the noise that are listed


def indented(lines: Iterable[str], depth: int = 1) -> Iterator[str]:
    return ("  " * depth + visible(line) for line in lines)


def _listed(value: Any) -> str:
    if isinstance(value, dict):
        return f"{_listed(value['at_zero'])} + mu * {_listed(value['per_mu'])}"
    if isinstance(value, list):
        return f"[{', '.join(map(_listed, value))}]"
    return str(value) if len(str(value)) <= shown.MAX_LENGTH else f"about {shown.about(value)}"


def _is(spelled: str, relation: str = "=") -> str:
    if shown.interval(spelled) and len(spelled) <= 2 * shown.MAX_LENGTH - 8:
        return f"in {spelled}"
    if len(spelled) > shown.MAX_LENGTH:
        return f"{relation} about {shown.about(spelled)} (rounded)"
    hard_to_read = len(spelled.partition("/")[2]) > 2
    return f"{relation} {spelled}" + (f", about {shown.about(spelled)}" if hard_to_read else "")


def _instance_lines(instance: Evidence, given: Mapping[str, Any]) -> Iterator[str]:
    for key, value in given.items():
        if key == "law" and shown.is_noiseless(instance):
            yield "law: there is no noise, so eps is 0 with probability 1"
        elif shown.is_function(value):
            yield from shown.applications(key, value, _listed)
        else:
            yield f"law: {LAWS[value]}" if key == "law" else f"{key} = {_listed(value)}"
        if key == "X":
            yield from (f"  with its {words}, and the vectors' entries alike" for words in shown.repeats(instance))
    yield from shown.other_repeats(instance)
    outcomes = instance.get("outcomes", ()) if "eps" in given else ()
    for outcome in map(shown.fields, outcomes[:_OUTCOMES]):
        solved = ", ".join(f"{key} = {_listed(value)}" for key, value in outcome.items() if key != "eps")
        yield f"at eps = {_listed(outcome['eps'])}: {solved}"
    if len(outcomes) > _OUTCOMES:
        yield f"and {len(outcomes) - _OUTCOMES} more outcomes, which --json gives"


def case_lines(case: Case, stated: Stated | None = None) -> Iterator[str]:
    """With the statement that it is a case of, a side that is a probability says so."""
    instance, (given, computed) = case.instance, shown.numbers(case)
    if shown.is_large(instance):
        yield f"{shown.largest(instance)}; --json gives the instance"
    else:
        yield from _instance_lines(instance, given)
    yield from (f"{key} {_is(value)}" for key, value in computed.items())
    if sides := case.sides:
        if sides.of:
            yield f"in {sides.of}"
        left, right = shown.natures(case, stated)
        yield f"left side {_is(sides.left)}{left}"
        yield f"right side {_is(sides.right)}{right}"
    if case.undefined:
        yield f"undefined: {case.undefined}"
    yield from family_sentences(case, stated)


def evaluation_lines(result: Evaluation) -> Iterator[str]:
    if result.holds is None:
        yield f"no answer: {result.reason}"
    elif result.holds and result.given:
        yield f"holds for the given {' and '.join(result.given)}; other minimisers were not tried"
    else:
        yield "holds" if result.holds else "fails"
    yield from indented(case_lines(result.changed(undefined=None)))  # the reason has said it
    if result.unique is False:
        yield "  the minimiser may be one of several"


def proof_lines(stated: Stated, notation: Notation = pretty) -> Iterator[str]:
    """Numbered lines, each with its reason."""
    steps, names = stated.steps or (), stated.statement.abbreviations
    formulas = [notation(expr, names) if (expr := shown.reading(stated, step.says)) else step.says for step in steps]
    yield from numbered(formulas, [step.by for step in steps])


def heading_lines(status: str, statement: Statement, notation: Notation = pretty) -> Iterator[str]:
    """The verdict, and what it is about."""
    yield f"{status}: {one_line(statement.formula)}"
    if (read := notation(statement.conclusion, statement.abbreviations)) != statement.formula:
        yield f"  read as {read}"
    yield from (f"  where {one_line(definition)}" for definition in statement.let)
    yield from (f"  assuming {one_line(hypothesis)}" for hypothesis in statement.assume)
    setting = statement.to_json()
    if "noise" in setting:
        yield f"  with {setting['noise']} noise"
    if setting.keys() & {"loss_scale", "penalty_scale"}:
        loss, penalty = statement.loss_scale, statement.penalty_scale
        yield f"  minimising ({loss}) * norm2(Y - X @ theta)**2 + ({penalty}) * lam * norm1(theta)"


def _advice(outcome: Outcome) -> Iterator[str]:
    """What to try on an unrefuted statement."""
    if outcome.conditional:
        yield f"try: {shlex.join(word for condition in outcome.missing or () for word in ('--assume', condition))}"
        return
    for hint in outcome.unproved_hints:
        yield f"The hint {hint} was not proved, so it was not used. Check it alone, or give a hint before it."
    yield "try, if you believe it: --hint FORMULA with a step of your own proof (hints= in a file)"
    if not nothing_was_tried(outcome) and not is_rate(outcome.statement):
        yield "try, if you doubt it: --examples 3000 with another --seed, or `lasso-audit eval` on an instance of yours"


def outcome_lines(outcome: Outcome, notation: Notation = pretty) -> Iterator[str]:
    """The evidence for a verdict."""
    if refutation := outcome.refutation:
        yield "counterexample, as the first of a family:" if outcome.family else "counterexample:"
        yield from indented(case_lines(refutation, outcome))
        if is_rate(outcome.statement) and not outcome.family:
            yield "No constant c > 0 gives left side <= c * right side here."
        return
    if outcome.factor:
        yield f"with the constant c = {outcome.factor}, which need not be the best"
    sizes = " and ".join(outcome.statement.sizes)
    yield f"proof{', for every ' * bool(sizes)}{sizes}:" if outcome.verdict == "proved" else why_open(outcome)
    yield from indented(proof_lines(outcome, notation))
    yield from lemma_note(outcome.proof)
    if outcome.verdict == "unrefuted":
        yield from _advice(outcome)


def _cases(cases: Counts) -> str:
    return (
        f"{cases.valid} valid cases ({cases.wide} with d > n, {cases.undecided} undecided), "
        f"{cases.undefined} undefined, {cases.searched} more from the search"
    )


def evidence_lines(finding: Finding, notation: Notation = pretty) -> Iterator[str]:
    if finding.existence:
        yield "(an existence claim is established by refuting its negation, shown above)"
    yield from outcome_lines(finding, notation)
    if finding.cases and (finding.verdict == "unrefuted" or "design" in finding.cases.regimes):
        yield _cases(finding.cases)
    if finding.verdict == "unrefuted" and finding.closest and not is_rate(finding.statement):
        yield "closest approach:"
        yield from indented(case_lines(finding.closest, finding))


def _side_question(heading: str, outcome: Outcome) -> Iterator[str]:
    yield f"{heading}: {outcome.verdict}" + (f"; it needs {' and '.join(outcome.missing)}" if outcome.missing else "")
    if refutation := outcome.refutation:
        yield from indented(case_lines(refutation, outcome))


def constant_lines(best: Constant, notation: Notation = pretty) -> Iterator[str]:
    if best.positive:
        yield "Only c > 0 is considered: for other c the formula is not monotone in c."
    yield f"proved:   {f'c = {best.proved}' if best.proved else 'no value of c'}"
    yield from indented(proof_lines(best, notation), 2)
    if best.attained is None or best.evidence is None:
        yield f"attained: no instance {'meets the hypotheses' if best.vacuous else 'bounds c'}"
        return
    yield f"attained: an instance needs c {_is(best.attained, '>=' if best.smaller_is_better else '<=')}"
    instance = {key: value for key, value in best.evidence.counterexample.items() if key != "c"}
    yield from indented(case_lines(Case(instance=instance, values=best.evidence.values)), 2)


def side_lines(finding: Finding, notation: Notation = pretty) -> Iterator[str]:
    """The answers to the side questions."""
    if finding.normalised and finding.normalised.counterexample == finding.counterexample:
        yield "its columns are normalised"
    elif finding.normalised:
        yield from _side_question("with normalised columns", finding.normalised)
    yield from map(scaling_remark, finding.scaling or ())
    for k, repair in enumerate(finding.repairs or ()):
        yield f"proved repair ({'; '.join(repair.edits)}): {repair.formula}" + (
            f", with c = {repair.factor}" if repair.factor else ""
        )
        if k == 0:
            yield from indented(proof_lines(repair, notation))
    if finding.at_zero_penalty and finding.at_zero_penalty.verdict == "refuted":
        yield "it needs lam > 0, which is always assumed; --json gives a counterexample at lam = 0"
    if finding.constant:
        yield f"best constant in {finding.constant.formula} (stated: {finding.constant.stated})"
        yield from indented(constant_lines(finding.constant, notation))
    for weaker in finding.without or ():
        yield from _side_question(f"without {weaker.dropped}", weaker)


def finding_lines(finding: Finding, notation: Notation = pretty) -> Iterator[str]:
    yield from heading_lines(finding.status, finding.statement, notation)
    yield from indented(evidence_lines(finding, notation))
    yield from indented(side_lines(finding, notation))


def _place(finding: Finding) -> str:
    return f"{one_line(finding.file)}:{finding.line}: " if finding.file else ""


def summary_lines(findings: Sequence[Finding], every: bool, notation: Notation = pretty) -> Iterator[str]:
    """A line for `every` claim, or only for those that need a look; then the chains, and the totals."""
    for finding in findings:
        line = f"{finding.status:<11} {finding.id}"
        if not finding.expected_verdict:
            yield f"{line}  (expected: {finding.expectation})"
            first, *rest = finding_lines(finding, notation)
            yield from indented([f"{_place(finding)}{first}", *rest], 2)
        elif finding.verdict == "unrefuted" and finding.cases:
            yield f"{line}  ({_cases(finding.cases)})"
            yield from indented(outcome_lines(finding), 2)
        elif every:
            yield line
    for argument in arguments(findings):
        yield from argument.remarks(lambda form: form.id, argument.id)
        if argument.broken:
            yield f"    {_place(argument.broken)}link {argument.broken.link}: {one_line(argument.broken.formula)}"
    yield ", ".join(f"{count} {word}" for word, count in Counter(finding.status for finding in findings).items())


def command(stated: Stated, budget: Budget) -> str:
    """The command that checks this one statement again."""
    setting = stated.statement.to_json()
    words = ["lasso-audit", "check", setting.pop("formula")]
    for key, given in setting.items():
        for value in given if isinstance(given, list) else [given]:
            words += [f"--{_FLAGS.get(key, key).replace('_', '-')}", value]
    return shlex.join([*words, "--seed", str(budget.seed), "--examples", str(budget.examples)])
