"""Displayed optimisation problems, and the scales of the Lasso among them."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import mul

from claims.kernel.terms import Expr, X, call, constant, name, number
from claims.syntax.statement import Statement
from claims.syntax.text import text
from claims.tex.clauses import Clause, chain_of
from claims.tex.grammar import Reader
from claims.tex.nodes import Node, Nodes, split, walk
from claims.tex.symbols import BARS
from claims.tex.unread import Unread, span

_MINIMA = (r"\argmin", r"\min", r"\minimize")


@dataclass(frozen=True)
class Problem:
    """As it is printed."""

    solution: Nodes  # what is said to solve it, if anything is
    variable: Node | None
    objective: Nodes
    constraints: tuple[Nodes, ...]

    def read(self, reader: Reader, variable: Expr) -> tuple[Expr, list[Expr]]:
        if self.variable is None:
            raise Unread("only a minimum over one vector is read", span(self.objective))
        inner = reader.binding(self.variable, variable)
        return inner.number(self.objective), [inner.statement(constraint) for constraint in self.constraints]


def problem(clause: Clause) -> Problem | None:
    for at, term in enumerate(clause.terms):
        if len(term) < 2 or term[0].text not in _MINIMA or (at and term[0].text != r"\argmin"):
            continue
        head, *tests = split(term[0].sub, ":", ",")
        over = chain_of(head)
        if term[0].text == r"\min" and [sign.text for sign in clause.signs] == [":="]:
            term = (term[0], *clause.terms[1])  # the objective is named on the way
        elif term[0].text == r"\min" and (clause.signs or (over.terms[0] and over.terms[0][0].key in "ijk")):
            return None
        if any(node.text in BARS for node in head):
            tests.append(head)
        symbols = [node.bare if node.text in BARS else node for node in over.terms[0] if node.text not in BARS]
        variable = symbols[0] if len(symbols) == 1 and symbols[0].is_symbol else None
        if not head:
            variable = penalised(term[1:])
        stated = [each.nodes for each in clause.conditions if each.signs and each.words.startswith(("s", "S"))]
        return Problem(clause.terms[0] if at else (), variable, term[1:], (*tests, *stated))
    return None


def penalised(nodes: Nodes) -> Node | None:
    """The symbol that stands alone in an l1 norm."""
    for run in (nodes, *(arg for node in walk(nodes) for arg in node.args)):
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
    if factor is name("n"):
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
    (c, k), n = simple, name("n")
    size = n if abs(k) == 1 else call("sqrt", n) if abs(k) == Fraction(1, 2) else n ** number(abs(k))
    above = [part for part in (number(c.numerator), *([size] if k > 0 else []), term) if constant(part) != 1]
    below = [part for part in (number(c.denominator), *([size] if k < 0 else [])) if constant(part) != 1]
    top = reduce(mul, above) if above else number(1)
    return top / reduce(mul, below) if below else top


def is_same_problem(scales: tuple[str, str], setting: Statement) -> bool:
    shown = Statement("0 == 0", loss_scale=scales[0], penalty_scale=scales[1])
    return _monomial(shown.scales[1] / shown.scales[0]) == _monomial(setting.scales[1] / setting.scales[0])


def _summands(expr: Expr) -> list[Expr]:
    if expr.op == "*" and expr.args[1].op == "+":
        return [expr.args[0] * part for part in _summands(expr.args[1])]
    return [part for arg in expr.args for part in _summands(arg)] if expr.op == "+" else [expr]


def lasso_scales(objective: Expr, variable: Expr) -> tuple[str, str] | None:
    """The loss scale and the penalty scale, if this is the Lasso's objective at lam."""
    residual, size = name("Y", "n") - X @ variable, call("norm1", variable)
    loss = call("norm2", residual) ** number(2)
    spellings = {call("norm2", X @ variable - name("Y", "n")) ** number(2): loss, call("dot", residual, residual): loss}
    for node in objective.walk():
        if node.op == "sum over" and node.domain.kind == "number":
            at = {vector: Expr("at", "number", (vector, node.index)) for vector in (variable, name("Y", "n"))}
            row = call("dot", Expr("column", "d", (X.T, node.index)), variable)
            squares = [gap ** number(2) for gap in (at[name("Y", "n")] - row, row - at[name("Y", "n")])]
            spellings[node] = size if node.body is call("abs", at[variable]) else loss if node.body in squares else node
    terms = _summands(objective.replace(spellings))
    for fit, penalty in (terms, terms[::-1]) if len(terms) == 2 else ():
        if (first := _weight(fit, loss)) and (second := _weight(penalty, size, name("lam"))):
            return first, second
    return None
