"""Where operations are defined. Each function gives the statements that must hold for one node to have a value."""

from claims.kernel.blocks import everything, principal, symmetric
from claims.kernel.coordinates import in_each_entry
from claims.kernel.terms import Expr, S, call, constant, logic, name, number

Needs = tuple[Expr, ...]
_ZERO = number(0)


def always(expr: Expr) -> Needs:
    return ()


def _occupied(domain: Expr) -> Needs:
    return (logic(">", name("s") if domain is S else call("len", domain), _ZERO),) if domain.kind == "set" else ()


def word(expr: Expr) -> Needs:
    return _occupied(S) if expr.label in ("kappa", "irrepresentable") else ()


def quotient(expr: Expr) -> Needs:
    return (logic("!=", expr.args[1], _ZERO),)


def root(expr: Expr) -> Needs:
    return (logic(">=", expr.args[0], _ZERO),)


def logarithm(expr: Expr) -> Needs:
    return (logic(">", expr.args[0], _ZERO),)


def power(expr: Expr) -> Needs:
    exponent = constant(expr.args[1])
    if exponent is None or exponent.denominator > 2:
        return logarithm(expr)
    if exponent.denominator == 2:
        return root(expr) if exponent > 0 else logarithm(expr)
    return (logic("!=", expr.args[0], _ZERO),) if exponent < 0 else ()


def extreme(expr: Expr) -> Needs:
    return _occupied(expr.domain)


def inverse(expr: Expr) -> Needs:
    if len(expr.args) == 1:
        return (logic("==", call("rank", *expr.args), everything(expr)),)
    return (logic("==", call("rank", principal(*expr.args)), call("len", expr.args[1])),)


def eigenvalue(expr: Expr) -> Needs:
    matrix = principal(*expr.args) if len(expr.args) == 2 else expr.args[0]
    return _occupied(expr.args[-1]) + (() if symmetric(matrix) else (in_each_entry("==", matrix, matrix.T),))


def cone(expr: Expr) -> Needs:
    alpha = constant(expr.args[0])
    return _occupied(expr.args[1]) + (() if alpha is not None and alpha >= 0 else root(expr))
