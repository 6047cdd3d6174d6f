"""Problems that are solved for a tie, on which a strict claim fails and which no draw would hit."""

from collections.abc import Iterator
from dataclasses import replace

from claims.core.terms import Expr, binder, call, conjuncts, logic, number
from claims.kernel.evaluate.world import World
from claims.search.edits import changed
from claims.search.small import small_worlds
from claims.solve.lasso import Solver
from claims.syntax.statement import MAX_HYPOTHESES, Statement


def _tie(claim: Expr) -> Expr | None:
    if claim.op in ("!=", "<", ">") and claim.args[0].is_number:
        return logic("==", *claim.args)
    if claim.op == "in" and claim.args[1].op == "supp":
        return logic("==", call("at", claim.args[1].args[0], claim.args[0]), number(0))
    if claim.op in ("any", "all") and claim.index.is_index and (body := _tie(claim.body)):
        return binder("all", claim.label, claim.domain, body)
    return claim.args[0] if claim.op == "not" else None


def ties(statement: Statement, seed: int, count: int) -> Iterator[World]:
    chosen = {*statement.free_scalars} - statement.definitions.keys()
    parts = conjuncts(statement.conclusion) if len(statement.assume) < MAX_HYPOTHESES else []
    for tie in filter(None, map(_tie, parts)):
        tied = replace(statement, assume=(*statement.assume, statement.write(tie))).setting
        for world in small_worlds(tied, seed, count):
            # The tie may define a scalar, and then as a number that is not rational.
            if world.admissible and chosen <= (instance := world.evidence()).scalars.keys():
                yield World(statement.setting, changed(instance), Solver())
