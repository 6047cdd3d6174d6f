"""Hypothesis's seed, profile, database and statistics, for a claim as for any test."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import pytest
from hypothesis import Phase, settings

from claims.audit.budget import PROFILES, Budget
from claims.core.errors import BadInput
from claims.kernel.evaluate.world import World
from claims.search.margin import examine
from claims.search.survey import MARGINS
from claims.search.tally import Tally
from claims.solve.lasso import Solver
from claims.syntax.instances import read_instance

if TYPE_CHECKING:
    from claims.audit.records import Finding
    from claims.syntax.statement import Statement

_UNSET = {("default", 100), ("ci", 100)}  # Hypothesis's own profiles, as it defines them


def budget(config: pytest.Config) -> Budget:
    """A loaded profile sets the number of problems. --audit-profile overrides it, but not --hypothesis-profile."""
    audit_profile, examples = config.getoption("audit_profile"), settings().max_examples
    chosen = PROFILES[audit_profile or "quick"]
    loaded = (settings.get_current_profile_name().partition("-with-")[0], examples) not in _UNSET
    if loaded and (audit_profile is None or config.getoption("hypothesis_profile", None)):
        chosen = replace(chosen, examples=examples)
    if (seed := config.getoption("audit_seed")) is None:
        word = config.getoption("hypothesis_seed", None) or str(chosen.seed)
        seed = int(word) if word.isdecimal() else zlib.crc32(word.encode())
    return replace(chosen, seed=seed)


def _key(test: str) -> bytes:
    return f"lasso-audit {test}".encode()


def replayed(test: str, statement: Statement) -> Tally | None:
    """A problem from the database that still breaks the statement. Those that no longer do are dropped."""
    database = settings().database
    if database is None or Phase.reuse not in settings().phases:
        return None
    for stored in sorted(database.fetch(_key(test)), key=len):
        tally = Tally()
        with suppress(BadInput, ValueError):  # it was stored for another formula, or is damaged
            world = World(statement, read_instance(json.loads(stored), statement), Solver())
            tally.add(examine(statement, world), (("problem", "from the database"),))
        if tally.counterexamples:
            return tally
        database.delete(_key(test), stored)
    return None


def remember(test: str, finding: Finding) -> None:
    if (database := settings().database) is not None and finding.counterexample is not None:
        database.save(_key(test), json.dumps(finding.counterexample).encode())


def statistics(test: str, finding: Finding, tally: Tally, chosen: Budget) -> str:
    """In the layout of --hypothesis-show-statistics."""
    return "\n".join([f"{test}:", "", *_statistics(finding, tally, chosen)])


def _statistics(finding: Finding, tally: Tally, chosen: Budget) -> Iterator[str]:
    counts = tally.counts
    yield f"  - {finding.status}, with seed={chosen.seed} and max_examples={chosen.examples}"
    yield (
        f"    - {counts['holds']} passing examples, {counts['fails']} failing examples, "
        f"{counts['undecided']} undecided, {counts['excluded'] + counts['undefined']} invalid examples"
    )
    events = {f"{part}: {kind}": count for part, kinds in tally.regimes().items() for kind, count in kinds.items()}
    events |= {f"margin: {band}": counts[band] for band in MARGINS if counts[band]}
    if events:
        yield "    - Events:"
        yield from (f"      * {count / counts['valid']:.2%}, {event}" for event, count in events.items())
    if tally.closest and finding.verdict != "refuted":
        yield f"  - Highest margin: {tally.closest[0][0]:.6g}  (from -1, far from failing, to 0, where the sides meet)"
