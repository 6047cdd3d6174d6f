"""Whether the two ends of a chain give the theorem that it is said to prove.

A true theorem follows from any chain at all, if the prover may start afresh. So the ends count only where the prover
finds the theorem with them and not without them. It is given as little as possible at first, and then more.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from claims.audit.checks.rate_evidence import is_rate, with_factor
from claims.audit.written.claim import Entry
from claims.core.errors import BadInput
from claims.core.model import DELTA, THETA_HAT, THETA_STAR
from claims.core.sorts import NUMBER, Vectors
from claims.core.terms import COMPARISONS, OVER_NOISE, Expr, name
from claims.prove.proof import BARE, QUICK, Effort, prove
from claims.syntax.statement import Statement
from claims.syntax.write.text import text

_RATE_CONSTANTS = ("1", "1000000")  # the ends give a rate if they give its bound with one of these


def reaches(entry: Entry) -> bool | None:
    """None unless the entry ends a chain that proves a theorem. The printed form will do, and so will the corrected."""
    if entry.ends is None:
        return None
    with suppress(BadInput):  # one more hypothesis, or a definition written out, may pass a limit
        return any(_gives(entry.ends.formula, theorem) for theorem in reversed(entry.ends.theorems))
    return False


def _gives(ends: str, theorem: Statement) -> bool:
    if is_rate(theorem):
        return any(_gives(ends, with_factor(theorem, factor)) for factor in _RATE_CONSTANTS)
    if _restates(theorem.read(ends), theorem.conclusion):
        return True
    for helped, effort in _attempts(replace(theorem, assume=(*theorem.assume, ends))):
        if prove(replace(helped, assume=helped.assume[:-1]), effort=effort):
            return False
        if prove(helped, effort=effort):
            return True
    return False


def _restates(ends: Expr, theorem: Expr) -> bool:
    if ends.op not in COMPARISONS or theorem.op not in COMPARISONS or {*ends.args} != {*theorem.args}:
        return ends is theorem
    turn = 1 if ends.args == theorem.args else -1
    return {turn * sign for sign in COMPARISONS[ends.op]} <= set(COMPARISONS[theorem.op])


def _attempts(statement: Statement) -> Iterator[tuple[Statement, Effort]]:
    """Arithmetic alone; then every fact but that a minimiser minimises; then every fact.

    For ends that bound a probability, the second has every fact and no other hypothesis. The ends come last.
    """
    yield statement, BARE
    if not statement.probabilistic:  # a free vector would not move with the noise
        yield _unsolved(statement), QUICK
    elif not statement.hypotheses[-1].ops.isdisjoint(OVER_NOISE):
        yield replace(statement, assume=statement.assume[-1:]), QUICK
    yield statement, QUICK


def _unsolved(statement: Statement) -> Statement:
    """The statement about any vectors in place of its minimisers."""
    variables = [variable for estimator in statement.estimators for variable in estimator.variables]
    free = {variable: name(f"any_{variable.label}", variable.sort) for variable in variables}
    declared = [(label, sort) for label, sort in statement.declared if label not in statement.minimisers]
    declared += [(vector.label, vector.sort) for vector in free.values()]
    free[DELTA] = free[THETA_HAT] - THETA_STAR
    return replace(
        statement,
        formula=text(statement.conclusion.replace(free)),
        assume=tuple(text(statement.read(hypothesis).replace(free)) for hypothesis in statement.assume),
        scalars=tuple(label for label, sort in declared if sort is NUMBER),
        vectors=tuple(f"{label}:{sort.sizes[0]}" for label, sort in declared if isinstance(sort, Vectors)),
        let=(),
    )
