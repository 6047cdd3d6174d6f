"""How many mutants of true claims the auditor decides: python benchmarks/mutants.py [COUNT [SEED [SOURCE...]]]

COUNT mutants are drawn from the lecture, and as many from the claims files in examples/. SOURCE is lecture or examples.
"""

import sys
from collections import Counter
from pathlib import Path

from tqdm import tqdm

from claims.audit.budget import Budget
from claims.audit.mutate import mutants, outcome
from claims.audit.run import in_parallel
from claims.audit.written.source import load
from claims.lecture import lecture
from claims.prove.proof import missing_conditions

EXAMPLES = Path(__file__).parent.parent / "examples"
SOURCES = {"lecture": lambda: [lecture()], "examples": lambda: map(load, sorted(EXAMPLES.glob("*_claims.py")))}


def measure(source, count, seed):
    """Prints the share that is decided and the mutants that are not; returns whether that is good enough."""
    true = [entry for each in SOURCES[source]() for entry in each.entries if entry.expect == "proved"]
    sample = mutants(true, count, seed)
    with tqdm(total=len(sample), mininterval=10) as bar:
        outcomes = in_parallel(outcome, [(statement, Budget(seed)) for _, _, statement in sample], bar.update)
    counts = Counter(outcomes)
    share = (counts["proved"] + counts["refuted"]) / len(sample)
    print(f"{source}: {len(sample)} mutants of {len(true)} claims, seed {seed}: {share:.1%} decided; {dict(counts)}\n")
    print("| Undecided mutant of | Edit | Outcome |\n|---|---|---|")
    for (id, edit, statement), result in zip(sample, outcomes, strict=True):
        if result not in ("proved", "refuted"):
            missing = missing_conditions(statement) if result == "unrefuted" else []
            print(f"| {id} | `{edit}` | {result}{f': true where `{missing[0]}`' if missing else ''} |")
    print()
    return share >= 0.95 and not counts["both"] and not counts["crash"]


def main(count=400, seed=0, *sources):
    passed = [measure(source, int(count), int(seed)) for source in sources or SOURCES]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
