"""Displayed optimisation problems, and the scales of the Lasso among them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from operator import mul

from claims.core.model import LAM, THETA_HAT, N, X, Y
from claims.core.terms import Expr, call, constant, number
from claims.document.tex import membership
from claims.document.tex.clauses import Clause
from claims.document.tex.grammar import Reader
from claims.document.tex.nodes import Node, Nodes, runs
from claims.document.tex.notation import INDEX_LETTERS
from claims.document.tex.parts import multiplied_block
from claims.document.tex.ranges import Range, range_of
from claims.document.tex.symbols import BARS
from claims.document.tex.unread import Unread, span
from claims.syntax import kinds
from claims.syntax.statement import Statement
from claims.syntax.text import text

_LEAST, _GREATEST = (r"\argmin", r"\min", r"\minimize"), (r"\argmax", r"\maximize")


@dataclass(frozen=True)
class Problem:
    """As it is printed."""

    solution: Nodes  # what is said to solve it, if anything is
    over: Range
    objective: Nodes
    is_maximum: bool = False
    function: Nodes = ()  # the name that the objective is given on the way

    def read(self, reader: Reader, variables: Sequence[Expr]) -> tuple[Expr, list[Expr]]:
        """The objective to minimise, and the constraints."""
        constraints = []
        for symbol, space, variable in zip(self.over.variables, self.over.spaces, variables, strict=True):
            known = reader.notation.exactly(symbol.sub[0]) if len(symbol.sub) == 1 else None
            if known and known.value and known.value.is_set:  # only these coordinates move
                constraints.append(kinds.compare("==", kinds.subscript(variable, ~known.value), number(0)))
                reader = reader.binding(symbol, kinds.subscript(variable, known.value))
            elif space and not membership.space(reader, space):
                raise Unread("this space is outside the vocabulary", span(space))
            else:
                reader = reader.binding(symbol, variable)
        objective = reader.number(self.objective)
        constraints += map(reader.statement, self.over.conditions)
        for variable in variables:
            if (columns := multiplied_block(objective, variable)) is not None:
                constraints.append(kinds.compare("==", kinds.subscript(variable, ~columns), number(0)))
        if any("j" in constraint.names for constraint in constraints):
            raise Unread("a constraint has a free index", span(self.over.conditions[0]))
        return -objective if self.is_maximum else objective, constraints


def problem_at(clause: Clause, at: int) -> Problem | None:
    """The one that this side of the chain states."""
    term, signs = clause.terms[at], [sign.text for sign in clause.signs]
    if len(term) < 2 or term[0].text not in (*_LEAST, *_GREATEST):
        return None
    over, objective = range_of(term[0].sub), term[1:]
    function: Nodes = ()
    is_value = not term[0].text.startswith(r"\arg")
    if is_value and not at and signs in ([":="], ["="]) and len(objective) == 2 and objective[1].text == "(":
        objective, function = clause.terms[1], objective
    elif is_value and (signs or any(variable.key in INDEX_LETTERS for variable in over.variables)):
        return None
    if not over.variables and (variable := penalised(objective)):
        over = Range((variable,), ((),), over.conditions)
    stated = [each.nodes for each in clause.conditions if each.signs and each.is_constraint]
    over = replace(over, conditions=(*over.conditions, *stated))
    if signs and signs[max(at - 1, 0)] not in ("=", ":=", "=:", r"\in"):
        return None
    solution = clause.terms[0 if at else -1] if signs and not is_value else ()
    return Problem(solution, over, objective, term[0].text in _GREATEST, function)


def problem(clause: Clause) -> Problem | None:
    return next(filter(None, (problem_at(clause, at) for at in range(len(clause.terms[:2])))), None)


def penalised(nodes: Nodes) -> Node | None:
    """The symbol that stands alone in an l1 norm."""
    for run in runs(nodes):
        for at in range(1, len(run) - 1):
            closing = run[at + 1] if run[at + 1].sub or at + 2 == len(run) else run[at + 2]
            between = run[at - 1].text in BARS and run[at + 1].text in BARS and closing.text in BARS
            if between and run[at].is_symbol and [node.text for node in closing.sub] == ["1"]:
                return run[at]
    return None


def _monomial(factor: Expr) -> tuple[Fraction, Fraction] | None:
    """c and k, if the term is c * n**k."""
    if (value := constant(factor)) is not None:
        return value, Fraction(0)
    if factor is N:
        return Fraction(1), Fraction(1)
    parts = [part for arg in factor.args if (part := _monomial(arg))]
    if factor.op == "sqrt" and parts and parts[0][0] == 1:
        return Fraction(1), parts[0][1] / 2
    if len(parts) != 2 or not parts[0][0] or not parts[1][0]:
        return None
    (c, k), (other, power) = parts
    if factor.op == "**" and not power and other in (-1, 1, 2):
        return c ** int(other), k * other
    return {"*": (c * other, k + power), "/": (c / other, k - power)}.get(factor.op)


def _weight(term: Expr, *factors: Expr) -> str | None:
    """What multiplies the factors, each of which the term must have once and above the line."""
    plain, doubled = (_monomial(term.replace(dict.fromkeys(factors, number(k)))) for k in (1, 2))
    if not plain or not doubled or plain[0] <= 0 or doubled[0] != plain[0] * 2 ** len(factors):
        return None
    return text(scaled(number(1), term.replace(dict.fromkeys(factors, number(1)))))


def scaled(term: Expr, factor: Expr) -> Expr:
    """The product, in its simplest form if the factor is c * n**k."""
    if (simple := _monomial(factor)) is None:
        return factor * term
    (c, k), n = simple, N
    size = n if abs(k) == 1 else call("sqrt", n) if abs(k) == Fraction(1, 2) else n ** number(abs(k))
    above = [part for part in (number(c.numerator), *([size] if k > 0 else []), term) if constant(part) != 1]
    below = [part for part in (number(c.denominator), *([size] if k < 0 else [])) if constant(part) != 1]
    top = reduce(mul, above) if above else number(1)
    return top / reduce(mul, below) if below else top


def subgradient(setting: Statement) -> Expr:
    """That of the l1 norm at the estimate, by the optimality condition."""
    loss, penalty = setting.scales
    return scaled(X.T @ (Y - X @ THETA_HAT), number(2) * loss / penalty) / LAM


def is_same_problem(scales: tuple[str, str], setting: Statement) -> bool:
    shown = Statement("0 == 0", loss_scale=scales[0], penalty_scale=scales[1])
    return _monomial(shown.scales[1] / shown.scales[0]) == _monomial(setting.scales[1] / setting.scales[0])


def _summands(expr: Expr) -> list[Expr]:
    if expr.op == "*" and expr.args[1].op == "+":
        return [expr.args[0] * part for part in _summands(expr.args[1])]
    return [part for arg in expr.args for part in _summands(arg)] if expr.op == "+" else [expr]


def lasso_scales(objective: Expr, variable: Expr) -> tuple[str, str] | None:
    """The loss scale and the penalty scale, if this is the Lasso's objective at lam."""
    residual, size = Y - X @ variable, call("norm1", variable)
    loss = call("norm2", residual) ** number(2)
    spellings = {call("norm2", X @ variable - Y) ** number(2): loss, call("dot", residual, residual): loss}
    for node in objective.walk():
        if node.op == "sum over" and node.domain.is_number:
            at = {vector: call("at", vector, node.index) for vector in (variable, Y)}
            row = call("dot", call("column", X.T, node.index), variable)
            squares = [gap ** number(2) for gap in (at[Y] - row, row - at[Y])]
            spellings[node] = size if node.body is call("abs", at[variable]) else loss if node.body in squares else node
    terms = _summands(objective.replace(spellings))
    for fit, penalty in (terms, terms[::-1]) if len(terms) == 2 else ():
        if (first := _weight(fit, loss)) and (second := _weight(penalty, size, LAM)):
            return first, second
    return None
