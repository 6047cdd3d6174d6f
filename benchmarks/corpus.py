"""Decides the frozen corpus again, and lists each verdict that differs: python benchmarks/corpus.py [PART OF AN ID]"""

import json
import sys
import time
from collections import Counter
from pathlib import Path

from claims.audit.budget import Budget
from claims.audit.deciding.decide import decide
from claims.syntax.statement import Statement

CORPUS = Path(__file__).parent.parent / "tests" / "data" / "corpus.jsonl"


def rows(part=""):
    """Each with its id, its verdict, what decided it, and its statement."""
    for row in map(json.loads, CORPUS.read_text(encoding="utf-8").splitlines()):
        fields = {key: tuple(x) if isinstance(x, list) else x for key, x in row["statement"].items()}
        if part in row["id"]:
            yield row | {"statement": Statement(**fields)}


def main(part=""):
    counts = Counter()
    for row in rows(part):
        verdict = decide(row["statement"], Budget()).verdict
        change = "kept" if verdict == row["verdict"] else "gained" if row["verdict"] == "unrefuted" else "lost"
        counts[change] += 1
        if change != "kept":
            print(f"{change}: {row['id']} was {row['verdict']}, and is {verdict}", flush=True)
    print(f"{dict(counts)} in {time.process_time():.0f} CPU seconds")
    return int(counts["lost"] > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
