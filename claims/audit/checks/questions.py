"""The statements that the side questions ask about. `verify` holds the stored answers against these."""

from contextlib import suppress
from dataclasses import replace

from claims.audit.checks.solvable import NotShown, conditions_for_every_noise
from claims.core.terms import OVER_NOISE
from claims.syntax.statement import GAUSSIAN, Statement


def assuming(statement: Statement, *hypotheses: str) -> Statement:
    return replace(statement, assume=(*statement.assume, *hypotheses))


def witnessed(statement: Statement) -> Statement:
    """What a witness must satisfy.

    Most Gaussian probabilities have no closed form. So there it is the hypotheses, and that each of the user's
    estimators has a minimiser at every value of the noise. The evaluator sees to that for a statement about the law,
    but only for quadratics and Lassos.
    """
    if not statement.probabilistic or statement.noise != GAUSSIAN:
        return statement
    if all(hypothesis.ops.isdisjoint(OVER_NOISE) for hypothesis in statement.hypotheses):
        with suppress(NotShown):
            solvable = map(statement.write, conditions_for_every_noise(statement))
            return assuming(replace(statement, formula="n > 0", hints=()), *solvable)
    return replace(statement, formula="prob(n > 0) == 1", hints=())


def normalised(statement: Statement) -> Statement:
    """Every column has norm sqrt(n), so that nobody can blame the scaling."""
    return assuming(statement, "col_min == 1", "col_max == 1")


def at_zero_penalty(statement: Statement) -> Statement:
    return replace(statement, zero_penalty=True)


def without_each(statement: Statement) -> list[tuple[str, Statement]]:
    """Each hypothesis, and the statement without it."""
    assume = statement.assume
    return [(dropped, replace(statement, assume=assume[:k] + assume[k + 1 :])) for k, dropped in enumerate(assume)]
