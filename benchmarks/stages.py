"""Switches each stage of the search off in turn, and lists the refutations that are then lost.

python benchmarks/stages.py [--write] [PART OF AN ID]

The claims are the refuted rows of the corpus, and the false claims of tests/search. Only those that a stage refuted
first are searched again without it, and of many only a sample. --write stores that stage as `by` in the corpus.
"""

import json
import sys
import time
from collections import defaultdict
from importlib import import_module
from unittest.mock import patch

from corpus import CORPUS, rows

from claims.audit.budget import Budget
from claims.search.refute import refute
from claims.search.stages import STAGES

TESTS = CORPUS.parent.parent
MODULES = ("test_free_sizes", "test_discovery", "test_search")
MOST_TRIED = 12  # claims for each stage, evenly spread


def false_claims(part):
    sys.path += [str(TESTS / "helpers"), str(TESTS / "search")]
    found = {row["id"]: row["statement"] for row in rows() if row["verdict"] == "refuted"}
    found |= {f"{module}/{id}": claim for module in MODULES for id, claim in import_module(module).FALSE.items()}
    return {id: statement for id, statement in found.items() if part in id}


def first_to_refute(statement):
    """In the order of `decide`: the tiny problems, a glance, and then the whole budget."""
    budget = Budget()
    tally = refute(statement, budget.seed, 0)
    for seed, rounds in ((budget.seed + 1, 0.3), (budget.seed, budget.rounds)):
        refute(statement, seed, rounds, tally)
    return tally.found_by


def without(stage, statement):
    with patch.dict(STAGES):
        del STAGES[stage]
        return first_to_refute(statement)


def write(found_by):
    lines = CORPUS.read_text(encoding="utf-8").splitlines()
    for place, row in enumerate(map(json.loads, lines)):
        if (stage := found_by.get(row["id"])) and row["by"] != [stage]:
            lines[place] = json.dumps(row | {"by": [stage]}, ensure_ascii=False)
    CORPUS.write_text("".join(line + "\n" for line in lines), encoding="utf-8")


def main(*arguments):
    claims = false_claims(next((each for each in arguments if each != "--write"), ""))
    found_by = {id: first_to_refute(statement) for id, statement in claims.items()}
    by_stage = defaultdict(list)
    for id, stage in found_by.items():
        by_stage[stage].append(id)
    print(f"{len(claims)} false claims in {time.process_time():.0f} CPU seconds; not refuted: {by_stage[None]}\n")
    if "--write" in arguments:
        write(found_by)
    print("| Stage | First to refute | Lost without it | For example |\n|---|---|---|---|", flush=True)
    for stage in STAGES:
        tried = by_stage[stage][:: len(by_stage[stage]) // MOST_TRIED + 1]
        lost = [id for id in tried if not without(stage, claims[id])]
        print(f"| {stage} | {len(by_stage[stage])} | {len(lost)} of {len(tried)} | {'; '.join(lost[:3])} |", flush=True)
    return int(bool(by_stage[None]))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
