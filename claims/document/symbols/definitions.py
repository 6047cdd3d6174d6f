"""The relations that give a symbol its meaning: a model, an estimator, a function, a set or an abbreviation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from claims.core.terms import Expr, sizes_in
from claims.document.expressions.syntax import CALL, SYMBOL, Term, function_key
from claims.document.expressions.unread import Opaque, Unread
from claims.document.layout.document import Scope
from claims.document.symbols.meanings import Meaning, Meanings, Value
from claims.document.symbols.model import Minimiser, as_norms, regression, vectorised
from claims.document.symbols.sizes import Letter
from claims.document.symbols.terms import Elaborator


def with_model(meanings: Meanings, equation: Term) -> Meanings | None:
    """If the equation states a linear model, for the whole vector or row by row."""
    reader = Elaborator(meanings)
    response, value = map(reader.expr, equation.args)
    if response.op == "at" and (whole := vectorised(value, response.args[1])):
        response, value = response.args[0], whole
    found = regression(response, value)
    if found is None or any(each.variable is found.parameter for each in meanings.minimisers):
        return None
    if {each.label for each in found} & meanings.names.atoms.keys() or found.parameter.label == "theta_hat":
        return None
    return replace(meanings, regressions=(*meanings.regressions, found))


def hat_guess(key: str) -> str:
    return f"{key.removeprefix('hat ')} with a hat solves the latest problem"


def with_minimiser(
    meanings: Meanings, name: Term | None, problem: Term, conditions: Sequence[Term | Unread], scope: Scope
) -> Meanings:
    """A problem that names no solution is taken to be that of its variable with a hat, as a guess."""
    variable, domain, body = problem.args
    if body.inner.op == "relation" and body.inner.text in ("=", ":="):  # the objective is named on the way
        body = body.inner.args[1]
    hatted, reader = f"hat {variable.text}", Elaborator(meanings)
    key = name.key if name else hatted
    solution = meanings.names.name(key, reader.free(variable).sort, problem)
    try:
        with reader.binding({variable.text: solution}):
            objective = as_norms(reader.expr(body))
            constraints = [reader.statement(each) for each in conditions if isinstance(each, Term)]
    except Opaque:
        objective, constraints = solution, []
    is_whole = domain.op in ("space", "everything") and len(constraints) == len(conditions) and objective.is_number
    guesses = frozenset(reader.guesses if is_whole else {"the problem of an estimator was not read"})
    if is_whole:
        signed = -objective if problem.text.endswith("max") else objective
        meanings = replace(meanings, minimisers=(*meanings.minimisers, Minimiser(solution, signed, tuple(constraints))))
        guesses = frozenset() if meanings.minimisers[-1].lasso else guesses  # its form shows which norm is meant
    known = meanings.defined.get(hatted)
    if not known or known.guesses or known.scope is not scope:
        meanings = meanings.defining(hatted, Meaning(Value(solution), (), guesses | {hat_guess(hatted)}, scope))
    return meanings.defining(key, Meaning(Value(solution), (), guesses, scope)) if name else meanings


def definable(head: Term, body: Term, meanings: Meanings) -> str | None:
    """The key that `head = body` would define."""
    if head.op == CALL and all(arg.op == SYMBOL for arg in head.args):
        return f"{head.text}()" if not any(each.op == CALL and each.text == head.text for each in body.walk()) else None
    if head.op == "norm" and (key := function_key(head)) and (inside := head.args[0]).op == SYMBOL:
        is_general = inside.text in body.symbols and not meanings.of(inside.text)
        return key if is_general and key not in map(function_key, body.walk()) else None
    if head.op != SYMBOL or head.text in body.symbols or Letter(head.text) in meanings.names.sizes.parent:
        return None
    known = meanings.of(head.text)
    if known and head.text in meanings.tabled and not meanings.tabled[head.text].guesses:
        return None
    value = known.value.expr if known else Elaborator(meanings).free(head)
    in_problems = (each.objective.names | sizes_in(each.objective) for each in meanings.minimisers)
    is_data = any(value in each for each in meanings.regressions) or any(value.label in each for each in in_problems)
    return None if is_data else head.text


def with_definition(meanings: Meanings, key: str, head: Term, body: Term, scope: Scope) -> Meanings | None:
    """A formula in numbers alone gives a symbol a value for a while, and no meaning. Nor do a matrix's entries."""
    reader = Elaborator(meanings)
    variables = [*head.args, *body.args[:1]] if body.op == "vectors" else list(head.args)
    parameters = {each.text: reader.free(each) for each in variables}
    try:
        with reader.binding(parameters):
            value = reader.value(body.args[2] if body.op == "vectors" else body)
    except Opaque:
        return None
    is_alike = value.expr.is_statement or head.op != SYMBOL or type(reader.free(head).sort) is type(value.expr.sort)
    if "?" in value.expr.sort.sizes or not is_alike:
        return None
    is_arithmetic = all(reader.shape(each).kind == "N" for each in body.walk())
    is_entries = value.expr.is_matrix and value.expr.op == "name" and value.expr.label in meanings.names.atoms
    if not parameters and (is_entries or (is_arithmetic and value.expr.names.isdisjoint(meanings.names.atoms))):
        return (
            replace(meanings, defined={k: v for k, v in meanings.defined.items() if k != key})
            if key in meanings.defined
            else meanings
        )
    meanings = meanings.defining(key, Meaning(value, tuple(parameters.values()), frozenset(reader.guesses), scope))
    if head.op == CALL and value.expr.is_number and _is_objective(parameters[head.args[0].text], value.expr):
        return with_minimiser(meanings, None, Term("optimum", (head.args[0], Term("everything"), body)), (), scope)
    return meanings


def _is_objective(variable: Expr, value: Expr) -> bool:
    return variable.is_vector and Minimiser(variable, as_norms(value), ()).lasso is not None
