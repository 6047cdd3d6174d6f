"""This code beside release 0.1, in one run and from no stored evidence: python benchmarks/speed.py [PART]..."""

import json
import platform
import statistics
import sys
import tempfile
from pathlib import Path

import inputs
import loky
from inputs import PENALTY
from measure import RELEASE, ROOT, command, python, table, versions

COSTS = ["Wall s", "CPU s", "Peak MB"]
BOTH = [*(f"{RELEASE}: {cost}" for cost in COSTS), *(f"Now: {cost}" for cost in COSTS)]
FAST_RATE = ["--assume", "kappa > 0", "--assume", PENALTY]
SLOW_RATE = ["norm2(X @ Delta)^2 / n <= 3 * lam * norm1(theta_star)", "--assume", PENALTY]
LOSS = "norm2(Y - X @ b)^2 / (2*n)"

# Each with a true claim. The false one is the same for all.
ESTIMATORS = {
    "Lasso at a second penalty": ("lasso(2 * lam)", "norm1(b) <= norm1(theta_hat)"),
    "ridge": (f"argmin({LOSS} + lam * norm2(b)^2)", "norm2(X @ b) <= norm2(Y)"),
    "elastic net": (f"argmin({LOSS} + lam * norm1(b) + t * norm2(b)^2)", "norm2(Y - X @ b) <= norm2(Y)"),
    "non-negative Lasso": (f"argmin({LOSS} + lam * norm1(b), b >= 0)", "norm2(Y - X @ b) <= norm2(Y)"),
    "basis pursuit": ("argmin(norm1(b), X @ b == X @ theta_star)", "norm1(b) <= norm1(theta_star)"),
    "Dantzig selector": ("argmin(norm1(b), norminf(X.T @ (Y - X @ b)) / n <= lam)", "norm1(b) <= norm1(theta_hat)"),
    "best subset": (f"argmin({LOSS}, norm0(b) <= s)", "norm2(Y - X @ b) <= norm2(eps)"),
}
# True, by the inequality of the means, and beyond the prover.
UNREFUTED = "exp(sum(log(1 + abs(theta_hat[k])) for k in range(d)) / d) <= 1 + norm1(theta_hat) / d"


def verdict(run):
    return run.output.partition(":")[0].strip()[:20]


def check(old, new, folder):
    def rows():
        for factor in ("/ kappa", "* kappa"):
            arguments = ["check", f"norm2(X @ Delta)^2 / n <= 9 * lam^2 * s {factor}", *FAST_RATE]
            before, after = zip(
                *([command(v, *arguments, cwd=folder) for v in (old, new)] for _ in range(3)), strict=True
            )
            if len(verdicts := set(map(verdict, before + after))) > 1:
                sys.exit(f"the verdicts differ: {verdicts}")
            for moment, label in (("first_line", "its verdict"), ("end", "its end")):
                a, b = (statistics.median(getattr(run, moment) for run in runs) for runs in (before, after))
                yield [f"{verdict(after[0])}, until {label}", f"{a:.2f}", f"{b:.2f}", f"{a / b:.1f}"]

    table("One claim", ["`check`", f"{RELEASE}: wall s", "Now: wall s", "Times sooner"], rows())


def lecture(old, new, folder):
    def rows():
        runs = [command(v, "report", "--out", v.name, cwd=folder, limit=120) for v in (old, new)]
        yield ["`report`", *runs[0].cells(), *runs[1].cells()]
        yield ["`report` again", "", "", "", *command(new, "report", "--out", new.name, cwd=folder).cells()]
        runs = [command(v, "verify", f"{v.name}/report/audit.json", cwd=folder) for v in (old, new)]
        yield ["`verify`", *runs[0].cells(), *runs[1].cells()]
        yield ["`--help`", *(cell for v in (old, new) for cell in command(v, "--help", cwd=folder).cells())]

    table("The lecture", ["Command", *BOTH], rows())


def tests(old, new, folder):
    files = [ROOT / "tests/test_lecture.py", ROOT / "tests/lecture"]
    run = python(ROOT, "-m", "pytest", "-q", "-n", "2", *files, cwd=folder, limit=300)
    table("The lecture's tests", ["Command", *COSTS], [["`pytest -n 2`", *run.cells()]])


def throughput(old, new, folder):
    script = ROOT / "benchmarks/throughput.py"
    before = json.loads(python(old, script, cwd=folder).output)
    after = json.loads(python(new, script, "baseline", cwd=folder, limit=120).output)
    baseline = next(iter(after.values()))
    rows = (
        [label, *(f"{rate:,.0f} ({rate / baseline:.1f})" for rate in (before.get(label, baseline), after[label]))]
        for label in after
    )
    table("Certified instances", ["Valid checks per CPU second (times the baseline)", RELEASE, "Now"], rows)


def lint(old, new, folder):
    def rows():
        for label, links, lines in (("100 links", 100, 0), ("300 links in 5,000 lines", 300, 5000)):
            (own := folder / str(links)).mkdir()
            path = inputs.document(own / "notes.tex", links, lines)
            for state in (label, f"{label}, unchanged"):
                run = command(new, "lint", path.name, "--json", cwd=own)
                statuses = [link["status"] for link in json.loads(run.output or '{"links": []}')["links"]]
                yield [state, str(statuses.count("refuted")), *run.cells(status=1)]

    table("Documents", ["`lint`", "Refuted", *COSTS], rows())


def estimators(old, new, folder):
    def rows():
        for label, (definition, true) in ESTIMATORS.items():
            formulas = (true, "norminf(b) <= norminf(theta_star)")
            runs = [command(new, "check", f, "--let", f"b = {definition}", cwd=folder, limit=20) for f in formulas]
            yield [label, *(f"{verdict(run)}: {run.first_line:.2f}, {run.cells(k)[0]}" for k, run in enumerate(runs))]

    table("Other estimators", ["`check`, seconds to its verdict and its end", "A true claim", "A false claim"], rows())


def large(old, new, folder):
    few, many = (inputs.claims_file(folder / f"claims_{size}.py", size) for size in (25, 1000))
    usual, tenfold = (inputs.instance(folder / f"{n}.json", n, d) for n, d in ((100, 500), (500, 1000)))
    solve = "import claims, strategies; p = strategies.large_problem(200, 1000, 5, seed=0); "
    solve += "claims.certified_solution(p.X, p.Y, p.lam)"
    plugin = ["-m", "pytest", "-p", "claims.pytest_plugin", "-p", "no:cacheprovider", "-q", "-n", "2"]
    # The release is left out where it would take minutes.
    jobs = [
        ("`check`, a claim that stays unrefuted", command, ["check", UNREFUTED], (old, new)),
        ("`check --examples 5000`", command, ["check", *SLOW_RATE, "--examples", 5000], (old, new)),
        ("`sharpen`", command, ["sharpen", SLOW_RATE[0].replace("3 *", "c *"), *SLOW_RATE[1:]], (old, new)),
        ("`check`, 25 claims", command, ["check", few], (old, new)),
        ("`check`, 1,000 claims", command, ["check", many], (new,)),
        ("`pytest -n 2`, 1,000 claims", python, [*plugin, many], (new,)),
        ("`eval`, 100 by 500", command, ["eval", *SLOW_RATE, "--on", usual], (old, new)),
        ("`eval`, 500 by 1,000", command, ["eval", *SLOW_RATE, "--on", tenfold], (old, new)),
        ("`certified_solution`, 200 by 1,000", python, ["-c", solve], (old, new)),
    ]

    def rows():
        for label, start, arguments, tried in jobs:
            cells = [start(v, *arguments, cwd=folder, limit=90).cells() if v in tried else [""] * 3 for v in (old, new)]
            yield [label, *cells[0], *cells[1]]

    table("Large inputs", ["Job", *BOTH], rows())


def main():
    parts = {part.__name__: part for part in (check, lecture, tests, throughput, lint, estimators, large)}
    if not set(sys.argv[1:]) <= parts.keys():
        sys.exit(f"the parts are {', '.join(parts)}")
    print(f"{loky.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as temporary:
        old, new = versions(Path(temporary))
        for name in sys.argv[1:] or parts:
            (folder := Path(temporary, name)).mkdir()
            parts[name](old, new, folder)


if __name__ == "__main__":
    main()
