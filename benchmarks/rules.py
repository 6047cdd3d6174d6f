"""Switches each rule of the prover off in turn, and says what that loses: python benchmarks/rules.py [PART OF A NAME]

The claims are the proved ones of the corpus, and those of tests/data/general.jsonl. For each rule, only the proofs
that used one of its instances are sought again, the quickest first, until one is lost. A rule that supplied none
may still bring in terms that others need: switch it off with --everywhere, which tries every claim, before deleting it.
"""

import argparse
import json
import time
from dataclasses import replace

from corpus import CORPUS, rows

from claims.prove.proof import FULL, prove
from claims.prove.rules.table import NAMES
from claims.syntax.statement import Statement


def claims():
    found = {row["id"]: row["statement"] for row in rows() if row["verdict"] == "proved"}
    for row in map(json.loads, CORPUS.with_name("general.jsonl").read_text(encoding="utf-8").splitlines()):
        name = row.pop("name")
        found[f"general/{name}"] = Statement(**{key: tuple(x) if isinstance(x, list) else x for key, x in row.items()})
    return found


def rules_used(statements):
    """Those of each proof, with the quickest proofs first."""
    used, seconds = {}, {}
    for key, statement in statements.items():
        start = time.process_time()
        if proof := prove(statement):
            used[key], seconds[key] = proof.rules, time.process_time() - start
        else:
            print(f"not proved: {key}", flush=True)
    return {key: used[key] for key in sorted(used, key=seconds.get)}


def record(used):
    """Write the rules of each proof into the corpus."""
    stored = [json.loads(line) for line in CORPUS.read_text(encoding="utf-8").splitlines()]
    updated = (row | {"by": list(used[row["id"]])} if row["id"] in used else row for row in stored)
    CORPUS.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in updated), encoding="utf-8")


def first_lost(name, statements):
    effort = replace(FULL, without=frozenset({name}))
    return next((key for key, statement in statements.items() if not prove(statement, effort=effort)), None)


def ablate(names, statements, used, everywhere=False):
    print("| Rule | Proofs that use it | The first that is lost without it |\n|---|---|---|")
    for name in names:
        users = [key for key, rules in used.items() if name in rules]
        lost = first_lost(name, {key: statements[key] for key in (used if everywhere else users)})
        print(f"| {name} | {len(users)} | {lost or ''} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", default="")
    parser.add_argument("--everywhere", action="store_true")
    parser.add_argument("--record", action="store_true", help="only write the rules of each proof into the corpus")
    options, statements = parser.parse_args(), claims()
    used = rules_used(statements)
    if options.record:
        record(used)
    else:
        ablate([name for name in NAMES if options.part in name], statements, used, options.everywhere)


if __name__ == "__main__":
    main()
