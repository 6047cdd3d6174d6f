"""Switches each rule of the prover off in turn, and says what that loses: python benchmarks/rules.py [PART OF A NAME]

The claims are the proved ones of the corpus, and those of general.jsonl and arguments.jsonl in tests/data. For each
rule, only the proofs that used one of its instances are sought again, the quickest first, until one is lost.
A rule that supplied none may still bring in terms that others need: switch it off with --everywhere, which
tries every claim, before deleting it.
"""

import argparse
import json
import time
from dataclasses import replace

from corpus import CORPUS, rows

from claims.prove.arguments.table import ARGUMENTS
from claims.prove.proof import FULL, prove
from claims.prove.rules.table import NAMES
from claims.syntax.statement import Statement


def claims():
    found = {row["id"]: row["statement"] for row in rows() if row["verdict"] == "proved"}
    for topic in ("general", "arguments"):
        for row in map(json.loads, CORPUS.with_name(f"{topic}.jsonl").read_text(encoding="utf-8").splitlines()):
            fields = {key: tuple(x) if isinstance(x, list) else x for key, x in row.items() if key != "name"}
            found[f"{topic}/{row['name']}"] = Statement(**fields)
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
        ablate([name for name in (*NAMES, *ARGUMENTS) if options.part in name], statements, used, options.everywhere)


if __name__ == "__main__":
    main()
