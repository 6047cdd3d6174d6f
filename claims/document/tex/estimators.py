"""The estimators that a document defines by displaying their problems."""

import re
from collections.abc import Sequence
from dataclasses import replace

from claims.core.errors import BadInput
from claims.core.model import PARAMETER, THETA_HAT
from claims.core.sorts import NUMBER, Sort
from claims.core.terms import Expr, logic, name
from claims.document.tex import membership, optimum
from claims.document.tex.clauses import CONSTRAINT
from claims.document.tex.document import Formula
from claims.document.tex.draft import latex_of
from claims.document.tex.glossary import Defined, Displayed, Glossary
from claims.document.tex.grammar import Reader
from claims.document.tex.nodes import Node, Nodes, key, walk
from claims.document.tex.notation import Meaning
from claims.document.tex.objective import Problem, lasso_scales, penalised
from claims.document.tex.prose import Role
from claims.document.tex.ranges import listed
from claims.document.tex.tree import built
from claims.document.tex.unread import IllTyped, Unread, span
from claims.syntax.text import text


def solves(reader: Reader, stated: Problem, solution: Expr, free: Expr) -> tuple[Expr, tuple[Expr, ...]]:
    """That the solution is feasible and does no worse than a free vector, and what that vector must meet."""
    if stated.over.vector is None or solution.sort is not free.sort:
        raise Unread("it is not clear what solves this problem", span(stated.objective))
    objective, constraints = stated.read(reader, [free])
    if free.label not in objective.names:
        raise IllTyped("the variable of this problem is not in its objective", span(stated.objective))
    least = logic("<=", objective.replace({free: solution}), objective)
    feasible = [constraint.replace({free: solution}) for constraint in constraints]
    return logic("and", least, *feasible) if feasible else least, tuple(constraints)


def _constrained(formula: Formula, stated: Problem) -> Problem:
    """With the constraints that the sentence goes on to give."""
    lead = re.match(rf"[\s,]*(?:{CONSTRAINT})\.?( that)?", formula.after)
    if lead is None:
        return stated
    count = re.split(r"[^\s,$]", formula.after[lead.end() :].replace(" and ", " "))[0].count("$")
    following = formula.later[:count]
    given = [tuple(node for node in built(each.tokens) if node.text != ".") for each in following] or [()]
    return replace(stated, over=replace(stated.over, conditions=(*stated.over.conditions, *given)))


def estimator(glossary: Glossary, formula: Formula, stated: Problem) -> Defined:
    stated = _constrained(formula, stated)
    if len(stated.over.variables) == 2:
        return _with_intercept(glossary, formula, stated)
    reader, free = glossary.reader(formula), glossary.free_vector
    if (vector := stated.over.vector) and (kind := optimum.kind_of(reader, vector, stated.over.spaces[0])) != PARAMETER:
        free = glossary.variable(vector, kind)
    is_symbol = [node.text for node in stated.solution[1:]] in ([], ["("]) and all(
        n.is_symbol for n in stated.solution[:1]
    )
    if free.is_number or not is_symbol:
        return _solved_by_a_term(reader, stated, free)
    symbol = stated.solution or (_implied(glossary, formula, stated) if free.sort is PARAMETER else ())
    match = reader.notation.find(symbol) if symbol else None
    known = match.meaning if match and match.length == len(symbol) and not match.sub + match.sup else None
    was_estimate = known is not None and (
        known.value is THETA_HAT or (known.origin != "table" and key(symbol) == key(glossary.estimate))
    )
    is_open = bool(symbol) and not symbol[0].text.startswith(r"\arg") and not (known and known.origin == "table")
    has_lam = any(node.text == r"\lambda" for node in walk(stated.objective))
    try:
        if stated.over.vector is None:
            raise Unread("it is not clear what this problem is over", span(stated.objective))
        objective, constraints = stated.read(_lenient(reader), [free])
        scales = None if constraints or free.sort is not PARAMETER else lasso_scales(objective, free)
        is_open &= bool(stated.solution or scales) or _is_only_problem(glossary, formula, objective, constraints)
        solution = THETA_HAT if is_open or not known else known.value
        if is_open and not scales:
            [solution] = _minimisers(glossary, formula, symbol[:1], [free], objective, constraints)
        if scales or (was_estimate and not is_open):
            glossary.displayed.append(Displayed(formula, scales, has_lam))
        if is_open and not (known and known.value is solution):
            place = formula.sentence.scope if known or (match and match.sub and not match.sup) else None
            glossary.add(place, Meaning(symbol, solution, latex_of(symbol), "document"))
        if not solution or not (is_open or known):
            return Defined(0, unread=Unread("it is not clear what solves this problem", span(symbol)))
        if not is_open and solution.op == "name" and solution.label not in glossary.setting(formula).minimisers:
            glossary.described[formula.sentence.scope, solution.label] = "a minimiser"
        reading, conditions = solves(reader, stated, solution, free)
    except Unread as why:
        is_like_lasso = (
            has_lam
            and not stated.over.conditions
            and (penalised(stated.objective) or any(node.text == r"\sum" for node in walk(stated.objective)))
        )
        if is_open and stated.solution and not (was_estimate and is_like_lasso):
            glossary.add(formula.sentence.scope, Meaning(symbol, None, latex_of(symbol), "document"))
        elif (
            was_estimate
            and not (is_like_lasso and glossary.settings(formula).loss_scale)
            and not any(each.formula is formula for each in glossary.displayed)
        ):
            glossary.displayed.append(Displayed(formula, None, has_lam))
        return Defined(0, unread=why)
    return Defined(0, reading, conditions=conditions)


def _solved_by_a_term(reader: Reader, stated: Problem, free: Expr) -> Defined:
    """It says something of a known term, such as a coordinate of the estimate, and defines nothing."""
    try:
        reading, conditions = solves(reader, stated, reader.term(stated.solution), free)
    except Unread as why:
        return Defined(0, unread=why)
    return Defined(0, reading, role=Role.UNCLEAR, conditions=conditions)


def _lenient(reader: Reader) -> Reader:
    """A squared norm of the residual is the Euclidean one, at least for finding the scales."""
    return Reader(replace(reader.notation, bare_norm=reader.notation.bare_norm or "norm2"))


def _with_intercept(glossary: Glossary, formula: Formula, stated: Problem) -> Defined:
    """Most notes go on with centred data and no intercept, and then this problem gives only the scales."""
    reader, vector = glossary.reader(formula), penalised(stated.objective)
    said = [membership.space(reader, space) for space in stated.over.spaces]
    last = stated.over.variables.index(vector) if vector in stated.over.variables else 0 if said[1] == NUMBER else 1
    kinds: list[Sort] = [NUMBER, PARAMETER] if last else [PARAMETER, NUMBER]
    free = [glossary.variable(symbol, kind) for symbol, kind in zip(stated.over.variables, kinds, strict=True)]
    try:
        if any(given not in (None, kind) for given, kind in zip(said, kinds, strict=True)):
            raise Unread("only a problem over a vector and an intercept is read", span(stated.over.variables))
        objective, constraints = stated.read(reader, free)
        symbols = listed(stated.solution)
        solution = _minimisers(
            glossary, formula, symbols if len(symbols) == 2 else stated.over.variables, free, objective, constraints
        )
    except Unread as why:
        return Defined(0, unread=Unread(str(why), why.span))  # our kinds may be at fault, so it is no warning
    if not constraints and (scales := lasso_scales(_without_intercept(objective, free[1 - last]), free[last])):
        glossary.displayed.append(Displayed(formula, scales, True))
    scope = formula.sentence.scope
    words = " ".join(sentence.text.lower() for sentence in glossary.document.sentences if sentence.scope is scope)
    if not re.search(r"\bcent(er|re|ri)|standardi[sz]|(without|omit|drop|ignor|remov)\w* (the|an) intercept", words):
        glossary.displayed.append(Displayed(formula, None, True))
        for symbol, value in zip(symbols, solution, strict=False):
            glossary.add(scope, Meaning((symbol,), value, latex_of([symbol]), "document"))
    least = objective.replace(dict(zip(free, solution, strict=True)))
    return Defined(0, logic("<=", least, objective), conditions=tuple(constraints))


def _without_intercept(expr: Expr, intercept: Expr) -> Expr:
    if expr.op in ("+", "-") and expr.args[1].names == {intercept.label}:
        return _without_intercept(expr.args[0], intercept)
    return expr.with_args(*(_without_intercept(arg, intercept) for arg in expr.args))


def _implied(glossary: Glossary, formula: Formula, stated: Problem) -> Nodes:
    """A problem over the coefficients that names no solution is solved by the estimate."""
    is_ours = (
        (vector := stated.over.vector) and glossary.reader(formula).notation.exactly(vector) and not formula.inline
    )
    return glossary.estimate if is_ours else ()


def _is_only_problem(glossary: Glossary, formula: Formula, objective: Expr, constraints: list[Expr]) -> bool:
    """Whether the section has shown no other, and this one is not merely something that the estimate solves too."""
    shown = any(each.formula.sentence.scope is formula.sentence.scope for each in glossary.displayed)
    is_section = formula.sentence.scope.level > 0 and bool(formula.sentence.scope.name)
    return is_section and not shown and not any("theta_hat" in part.names for part in (objective, *constraints))


def _minimisers(
    glossary: Glossary,
    formula: Formula,
    symbols: Sequence[Node],
    free: Sequence[Expr],
    objective: Expr,
    constraints: Sequence[Expr],
) -> list[Expr]:
    named = [name(glossary.label(symbol), each.sort) for symbol, each in zip(symbols, free, strict=True)]
    parts = (text(part.replace(dict(zip(free, named, strict=True)))) for part in (objective, *constraints))
    definition = f"{', '.join(each.label for each in named)} = argmin({', '.join(parts)})"
    for each in named:
        glossary.estimators[each.label] = definition
        glossary.kinds |= {} if each.sort is PARAMETER else {each.label: each.sort}
    try:
        _ = glossary.declaring(glossary.setting(formula), named).scope
    except BadInput as why:
        raise Unread(str(why)) from None
    return named
