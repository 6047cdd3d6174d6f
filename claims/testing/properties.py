"""A claim as a `@given` test. It is a second witness to the verdict: only a rate takes anything from the prover."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis.errors import Unsatisfiable
from threadpoolctl import threadpool_limits

from claims.api.claim import Claim
from claims.audit.checks.rate_evidence import is_rate, on_one_instance, with_factor
from claims.audit.deciding.evidence import described
from claims.audit.records import Stated
from claims.audit.store import read_audit
from claims.audit.written.claim import Entry
from claims.core.errors import BadInput
from claims.properties.predicate import Example, judged
from claims.report import plain
from claims.solve.proposals import AS_PROPOSED, PIVOTED, require_working_cvxpy

PATIENCE = 10  # a claim that is expected to be false gets this many times the examples; it stops at the first failure
_ANSWERS = "cvxpy "  # starts the names of a test's user properties, which reach an xdist controller


class Broken(AssertionError):
    def __init__(self, instance: Mapping[str, Any]) -> None:
        super().__init__("the claim is false on this instance")
        self.instance = instance


@dataclass
class Seen:
    """What one test has checked."""

    is_valid: bool = False  # whether some instance met the hypotheses, with the conclusion defined
    answers: Counter[str] = field(default_factory=Counter)  # of cvxpy


def property_test(claim: Claim, seen: Seen, chosen: settings) -> Callable[[], None]:
    @chosen
    @given(claim.instances())
    def test(instance: Mapping[str, Any]) -> None:
        claim.observe(instance)
        holds = claim.holds(instance)
        seen.is_valid = seen.is_valid or judged(claim.entries[0].statement, instance)[0].valid
        seen.answers += instance.solver.answers if isinstance(instance, Example) else Counter()
        if holds is False:
            raise Broken(instance)

    return test


def _settings(entry: Entry) -> settings:
    """The user's, but with no clock, and no health check that a hard hypothesis would fail."""
    loaded = settings()
    return settings(
        max_examples=loaded.max_examples * (PATIENCE if entry.expect == "refuted" else 1),
        deadline=None,
        phases=[phase for phase in loaded.phases if phase is not Phase.explain],
        report_multiple_bugs=False,
        suppress_health_check={*loaded.suppress_health_check, HealthCheck.too_slow, HealthCheck.filter_too_much},
    )


def _stored_counterexample(entry: Entry, folder: Path) -> Any:
    with suppress(BadInput):
        findings = read_audit(folder / "report/audit.json").claims
        return next((found.counterexample for found in findings if found.statement == entry.statement), None)
    return None


class PropertyItem(pytest.Function):
    """A true claim must survive, and one that is expected to be refuted must be broken."""

    def __init__(self, *, entry: Entry, **arguments: Any) -> None:
        self.entry, self.seen = entry, Seen()
        self.claim = Claim.of(replace(entry, existence=False))  # an instance that exists breaks the negation
        super().__init__(callobj=property_test(self.claim, self.seen, _settings(entry)), **arguments)
        # All these tests share their source. On this mark, Hypothesis keys its database by the test's name as well.
        self.add_marker(pytest.mark.parametrize([], []))

    def _test_a_bound_for_the_rate(self) -> None:
        """Hypothesis needs a constant, and gets the proved one. Without one it looks for an instance that has none."""
        answer, statement = self.claim.check(), self.entry.statement
        if answer.family:
            pytest.skip("a family refutes this rate, and no single instance can")
        bound = with_factor(statement, str(answer.constant)) if answer.constant else on_one_instance(statement)
        self.entry = replace(self.entry, statement=bound)
        self.claim = Claim.of(self.entry)
        self.obj = property_test(self.claim, self.seen, _settings(self.entry))

    def runtest(self) -> None:
        if is_rate(self.entry.statement):
            self._test_a_bound_for_the_rate()
        if self.entry.statement.names & self.entry.statement.minimisers:
            require_working_cvxpy()
        try:
            with threadpool_limits(1):  # the matrices are tiny, so further threads would only spin
                super().runtest()
        except Broken as broken:
            if self.entry.expect != "refuted":
                raise pytest.fail.Exception("\n".join(self._failure(broken)), pytrace=False) from None
            return
        except Unsatisfiable:
            pass  # it is skipped below, unless the report has an instance
        finally:
            self.user_properties += [(_ANSWERS + kind, count) for kind, count in self.seen.answers.items()]
        if self.entry.expect == "refuted":
            self._replay()
        elif not self.seen.is_valid:
            pytest.skip("Hypothesis drew no instance that meets the hypotheses and defines the conclusion")

    def _replay(self) -> None:
        """Hypothesis did not break it, so the report's counterexample must, as an explicit example."""
        if (stored := _stored_counterexample(self.entry, self.config.rootpath)) is None:
            pytest.skip("Hypothesis did not break it, and there is no report with a counterexample to replay")
        explicit = settings(_settings(self.entry), phases=[Phase.explicit])
        with pytest.raises(Broken):
            example(instance=stored)(property_test(self.claim, self.seen, explicit))()
        self.user_properties.append(("replayed", True))

    def _failure(self, broken: Broken) -> Iterator[str]:
        entry, (case, _) = self.entry, judged(self.entry.statement, broken.instance)
        yield f"{entry.file}:{entry.line}: Hypothesis broke {entry.id}"
        yield from plain.heading_lines("false", entry.statement)
        shown = described(entry.statement, case.world)
        yield from plain.indented(plain.case_lines(shown, Stated.of(entry.statement)), 2)
        yield from getattr(broken, "__notes__", ())

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self.entry.file), self.entry.line - 1, self.name


def summary(reports: list[pytest.TestReport]) -> Iterator[str]:
    """How cvxpy fared in these tests, and which of them needed the report's counterexample."""
    answers: Counter[str] = Counter()
    for key, count in (pair for report in reports for pair in report.user_properties):
        if key.startswith(_ANSWERS) and isinstance(count, int):
            answers[key.removeprefix(_ANSWERS)] += count
    if answers:
        yield (
            f"cvxpy solved {answers.total():,} problems for Hypothesis: "
            f"{answers[AS_PROPOSED]:,} were {AS_PROPOSED}, and {answers[PIVOTED]:,} {PIVOTED}"
        )
    for report in reports:
        if ("replayed", True) in report.user_properties:
            yield f"{report.nodeid} was broken only by the report's counterexample"
