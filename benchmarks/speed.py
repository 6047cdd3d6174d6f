"""The auditor beside the baseline, in one run: python benchmarks/speed.py [throughput|refutation|commands|growth]..."""

import contextlib
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import baseline
import psutil
from threadpoolctl import threadpool_limits

from claims import lecture9
from claims.audit.source import collect
from claims.kernel.terms import name, number
from claims.report.record import read_audit
from claims.search import survey as surveys
from claims.search.refute import search
from claims.syntax.statement import Statement

AUDIT = Path(__file__).parent.parent / "report/audit.json"
ENTRIES = {entry.id: entry for entry in collect(vars(lecture9), "").entries}
STATEMENTS = [entry.statement for entry in ENTRIES.values()]
SEEDS, BASELINE_SEEDS = 10, 3


def cpu(function, *arguments):
    """The result and its CPU seconds, with no problem left over from an earlier run."""
    surveys.forget()
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def valid_checks(statements, examples, seed=0):
    return sum(tally.counts["valid"] for tally in surveys.survey(statements, seed, examples).values())


def throughput():
    baseline.slow_rate_checks(20), valid_checks(STATEMENTS, 20)  # imports and first calls count for neither side
    runs = {
        "baseline, one claim, uncertified": (baseline.slow_rate_checks, 1000),
        "one claim, certified": (valid_checks, [ENTRIES["theorem-9.2/corrected"].statement], 3000),
        "whole lecture, certified": (valid_checks, STATEMENTS, 1000),
    }
    rounds = [{label: cpu(*run) for label, run in runs.items()} for _ in range(3)]
    rates = {
        label: statistics.median(count / seconds for count, seconds in (r[label] for r in rounds)) for label in runs
    }
    print("| Run | Valid checks per CPU second | Times the baseline |\n|---|---|---|")
    for label, rate in rates.items():
        print(f"| {label} | {rate:,.0f} | {rate / next(iter(rates.values())):.1f} |")


def false_statements():
    """The lecture's false claims without prob, and each best constant of such a bound lowered by 1%."""
    for record in read_audit(AUDIT)["claims"]:
        statement = Statement.from_json(record)
        if statement.probabilistic or record.get("existence"):
            continue
        if record["verdict"] == "refuted":
            yield record["id"], statement
        elif best := record.get("constant"):
            opened = replace(statement, formula=best["formula"], scalars=(*statement.scalars, "c"))
            lowered = opened.conclusion.replace({name("c"): number(Fraction(best["proved"]) * Fraction(99, 100))})
            yield f"{record['id']} at 0.99 × {best['proved']}", statement.concluding(lowered)


def refuted(statement, seed):
    tally = surveys.survey([statement], seed, 100)[statement]
    search(statement, tally, seed, 3)
    return bool(tally.counterexamples)


def refutation():
    print(f"| False statement | Refuted, of {SEEDS} | Median CPU s | Baseline hit / miss / bogus |\n|---|---|---|---|")
    total = Counter()
    for label, statement in false_statements():
        found, seconds = zip(*(cpu(refuted, statement, seed) for seed in range(SEEDS)), strict=True)
        theirs = Counter(baseline.attack(statement, 300, seed) for seed in range(BASELINE_SEEDS))
        total += theirs
        outcomes = " / ".join(str(theirs[key]) for key in ("hit", "miss", "bogus"))
        print(f"| {label} | {sum(found)} | {statistics.median(seconds):.2f} | {outcomes} |", flush=True)
    print(f"\nBaseline in all: {dict(total)}")


def watched(command):
    """Wall seconds, CPU seconds, and the peak of the summed resident memory of all its processes in MB."""
    before, start, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    waiter = threading.Thread(target=process.wait)
    waiter.start()
    while waiter.is_alive():
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        waiter.join(0.05)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if process.returncode:
        sys.exit(f"{command} ended with status {process.returncode}")
    return (
        f"{wall:.2f} | {after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime:.2f} | {peak / 2**20:.0f}"
    )


def timed(commands):
    print("| Command | Wall s | CPU s | Peak MB |\n|---|---|---|---|")
    for label, arguments in commands.items():
        print(f"| `{label}` | {watched([Path(sys.executable).with_name('lasso-audit'), *arguments])} |", flush=True)


def commands():
    with tempfile.TemporaryDirectory() as folder:
        plain = {line: line.split() for line in ("--help", "show", "show theorem-9.4/prediction")}
        timed(plain | {"verify": ["verify", AUDIT], "report": ["report", "--out", folder]})


def growth():
    gate = ["gate", "--out", AUDIT.parent.parent, "--examples"]
    check = [
        "check",
        "norm1(Delta[Sc]) <= 3 * norm1(Delta[S])",
        "--assume",
        "lam >= 2 * norminf(X.T @ eps) / n",
        "--examples",
    ]
    runs = {f"gate --examples {count}": [*gate, str(count)] for count in (1000, 10000)}
    timed(runs | {f"check CONE --examples {count}": [*check, str(count)] for count in (10000, 100000)})


if __name__ == "__main__":
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}")
    for part in (throughput, refutation, commands, growth):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            print(f"\n## {part.__name__}\n")
            with threadpool_limits(1):
                part()
