"""How many mutants of the lecture's true claims the auditor decides: python benchmarks/mutants.py [COUNT [SEED]]"""

import sys
from collections import Counter

from tqdm import tqdm

from claims import lecture9
from claims.audit.budget import Budget
from claims.audit.mutate import mutants, outcome
from claims.audit.run import in_parallel
from claims.audit.source import collect
from claims.prove.proof import missing_conditions


def main(count=400, seed=0):
    true = [entry for entry in collect(vars(lecture9), "").entries if entry.expect == "proved"]
    sample = mutants(true, count, seed)
    with tqdm(total=len(sample), mininterval=10) as bar:
        outcomes = in_parallel(outcome, [(statement, Budget(seed)) for _, _, statement in sample], bar.update)
    counts = Counter(outcomes)
    share = (counts["proved"] + counts["refuted"]) / len(sample)
    print(f"{len(sample)} mutants of {len(true)} claims, seed {seed}: {share:.1%} decided; {dict(counts)}\n")
    print("| Undecided mutant of | Edit | Outcome |\n|---|---|---|")
    for (id, edit, statement), result in zip(sample, outcomes, strict=True):
        if result not in ("proved", "refuted"):
            missing = missing_conditions(statement) if result == "unrefuted" else []
            print(f"| {id} | `{edit}` | {result}{f': true where `{missing[0]}`' if missing else ''} |")
    return int(share < 0.95 or counts["both"] > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
