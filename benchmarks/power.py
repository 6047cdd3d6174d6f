"""What Hypothesis alone breaks, and how far it shrinks: python benchmarks/power.py [SEEDS [EXAMPLES [ID ...]]]

Each cell is the number of examples up to the first failure, and the shape of X after shrinking.
"""

import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, seed, settings
from measure import table
from threadpoolctl import threadpool_limits

from claims import Claim
from claims.audit.store import read_audit
from claims.core.sorts import NUMBER
from claims.lecture import lecture

AUDIT = read_audit(Path(__file__).resolve().parent.parent / "report/audit.json")
ENTRIES = {entry.id: replace(entry, existence=False) for entry in lecture().entries}
LOWERED = ["lemma-9.1", "theorem-9.2/corrected", "theorem-9.4/prediction/corrected", "theorem-9.4/estimation"]
LOWERED += ["theorem-9.4/cone"]


def shape(instance):
    return len(instance["X"]), len(instance["X"][0])


def refuted():
    """Each refuted claim, with the shape of the report's counterexample."""
    for finding in AUDIT.claims:
        if finding.verdict == "refuted":
            yield Claim.of(ENTRIES[finding.id]), shape(finding.counterexample)


def lowered():
    """Theorems at 0.9 of their best constants, with the shape of the report's instance that attains the constant."""
    for finding in AUDIT.claims:
        if finding.id in LOWERED:
            best, statement = finding.constant, finding.constant.statement
            conclusion = statement.conclusion.replace(
                {statement.read("c", NUMBER): statement.read(f"9/10 * {best.proved}", NUMBER)}
            )
            entry = replace(ENTRIES[finding.id], statement=statement.concluding(conclusion))
            yield Claim.of(entry), shape(best.evidence.counterexample)


def attempt(claim, number, examples):
    """The examples up to the first failure, and the shape of the last failure, which is the shrunk one."""
    seen, failures = [], []

    @seed(number)
    @settings(
        max_examples=examples,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        phases=[Phase.generate, Phase.target, Phase.shrink],
        suppress_health_check=[HealthCheck.too_slow],
    )
    @given(claim.instances())
    def test(instance):
        claim.observe(instance)
        seen.append(instance)
        if claim.holds(instance) is False:
            failures.append((len(seen), shape(instance)))
            raise AssertionError

    with suppress(AssertionError):
        test()
    return (failures[0][0], failures[-1][1]) if failures else None


def rows(claims, seeds, examples):
    columns = [[] for _ in seeds]
    for claim, known in claims:
        results = [attempt(claim, number, examples) for number in seeds]
        cells = [f"{result[0]}, {result[1][0]}×{result[1][1]}" if result else "not broken" for result in results]
        yield [f"`{claim.id}`", f"{known[0]}×{known[1]}", *cells]
        for column, result in zip(columns, results, strict=True):
            column.append((result, known))
    yield ["Broken", "", *(f"{sum(bool(result) for result, _ in column)} of {len(column)}" for column in columns)]
    small = [[max(result[1]) <= 2 for result, known in column if result and max(known) <= 2] for column in columns]
    yield ["Shrunk to 2×2 or less, where the report's is", "", *(f"{sum(each)} of {len(each)}" for each in small)]


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
    examples, ids = int(sys.argv[2]) if len(sys.argv) > 2 else 1000, sys.argv[3:]
    heads = ["Claim", "Report", *(f"Seed {number}" for number in seeds)]
    with threadpool_limits(1):
        for title, claims in [("The refuted claims", refuted()), ("At 0.9 of the best constant", lowered())]:
            table(title, heads, rows([pair for pair in claims if not ids or pair[0].id in ids], seeds, examples))
