"""Where operations are defined. Each function gives the statements that must hold for one node to have a value."""

from collections.abc import Callable, Mapping

from claims.core.blocks import everything, principal, symmetric
from claims.core.coordinates import in_each_entry
from claims.core.model import ON_THE_SUPPORT, SPARSITY, S
from claims.core.terms import Expr, call, constant, logic, number

Needs = tuple[Expr, ...]
_ZERO = number(0)


def _occupied(domain: Expr) -> Needs:
    return (logic(">", SPARSITY if domain is S else call("len", domain), _ZERO),) if domain.is_set else ()


def word(expr: Expr) -> Needs:
    return _occupied(S) if expr.label in ON_THE_SUPPORT else ()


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


# Every other operation is defined wherever its arguments are.
_PARTIAL: Mapping[str, Callable[[Expr], Needs]] = {
    "name": word,
    "/": quotient,
    "**": power,
    "sqrt": root,
    "log": logarithm,
    "inv": inverse,
    **dict.fromkeys(("max over", "min over"), extreme),
    **dict.fromkeys(("eigmin", "eigmax"), eigenvalue),
    **dict.fromkeys(("re", "compat"), cone),
}


def needs(expr: Expr) -> Needs:
    """The statements that must hold for this node to be defined, given that its arguments are."""
    return _PARTIAL[expr.op](expr) if expr.op in _PARTIAL else ()
