"""Asks z3 whether formulas contradict each other."""

from collections.abc import Sequence
from functools import lru_cache

import z3

from claims.prove.polynomial import BOOLEAN, NOT_NEGATIVE, POSITIVE, Formula

# Effort is counted in z3's own steps, so that a verdict does not depend on the machine's load. Bound optimisation is
# off because it can run for seconds without counting a step; the timeout is a last resort against the like.
_PORTFOLIO: tuple[tuple[str, int, dict[str, int]], ...] = (
    ("qfnra-nlsat", 150_000, {}),
    ("qfnra-nlsat", 150_000, {"variable_ordering_strategy": 1}),
    ("smt", 60_000, {"arith.nl.optimize_bounds": False}),
)
_TIMEOUT = 10_000  # milliseconds


def _declaration(unknown: str) -> str:
    sign = {POSITIVE: f"(assert (> {unknown} 0.0))", NOT_NEGATIVE: f"(assert (>= {unknown} 0.0))"}.get(unknown[0], "")
    return f"(declare-const {unknown} {'Bool' if unknown[0] == BOOLEAN else 'Real'}){sign}"


def contradictory(formulas: Sequence[Formula]) -> bool:
    unknowns = sorted(frozenset().union(*(formula.unknowns for formula in formulas)))
    return _unsatisfiable("\n".join([*map(_declaration, unknowns), *(f"(assert {f.text})" for f in formulas)]))


@lru_cache(maxsize=1024)
def _unsatisfiable(script: str) -> bool:
    context = z3.Context()
    for tactic, effort, options in _PORTFOLIO:
        solver = z3.Then("simplify", "solve-eqs", z3.With(z3.Tactic(tactic, context), **options), ctx=context).solver()
        solver.set(rlimit=effort, timeout=_TIMEOUT)
        solver.from_string(script)
        if (answer := solver.check()) != z3.unknown:
            return bool(answer == z3.unsat)
    return False
