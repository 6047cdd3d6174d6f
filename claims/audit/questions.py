"""The statements that the side questions ask about. `verify` holds the stored answers against these."""

from dataclasses import replace

from claims.syntax.statement import GAUSSIAN, Statement


def assuming(statement: Statement, *hypotheses: str) -> Statement:
    return replace(statement, assume=(*statement.assume, *hypotheses))


def witnessed(statement: Statement) -> Statement:
    """What a witness must satisfy. Most Gaussian probabilities have no closed form, so there it is the hypotheses."""
    if statement.probabilistic and statement.noise == GAUSSIAN:
        return replace(statement, formula="n > 0", hints=())
    return statement


def normalised(statement: Statement) -> Statement:
    """Every column has norm sqrt(n), so that nobody can blame the scaling."""
    return assuming(statement, "col_min == 1", "col_max == 1")


def at_zero_penalty(statement: Statement) -> Statement:
    return replace(statement, zero_penalty=True)


def without_each(statement: Statement) -> list[tuple[str, Statement]]:
    """Each hypothesis, and the statement without it."""
    assume = statement.assume
    return [(dropped, replace(statement, assume=assume[:k] + assume[k + 1 :])) for k, dropped in enumerate(assume)]
