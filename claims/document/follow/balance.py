"""Repeating every observation changes nothing that a bound is about, so its two sides should grow alike."""

from fractions import Fraction

from claims.core.model import PARAMETER, RESPONSE, N, X
from claims.core.shapes import against_zero
from claims.core.terms import COMPARISONS, Expr, constant
from claims.syntax.statement import Statement

UNBALANCED = "one side outgrows the other when each observation is repeated; is a factor n misplaced?"

_UNCHANGED = {"X", "Y", "eps", "theta_star", "theta_hat", "theta_alt", "Delta", "d", "s", "kappa", "c_min", "c_max"}
_OVER_ROWS = {"norm1": Fraction(1), "norm2": Fraction(1, 2), "norminf": Fraction(0)}
_KEEPING = ("neg", "abs", "T", "on", "at", "column", "columns", "eigmin", "eigmax")


class _Unknown(Exception):
    """The term has no one rate of growth, or none is known."""


def _growth(term: Expr, lam: Fraction) -> Fraction:
    """The k for which the term, or each of its entries, grows by m**k when each row is there m times."""
    op, args = term.op, term.args
    if op == "name" and term.label in ("n", "lam"):
        return Fraction(1) if term.label == "n" else lam
    if op in ("number", "len", "re", "compat") or (
        op == "name" and (term.label in _UNCHANGED or term.sort is PARAMETER)
    ):
        return Fraction(0)
    if op in _KEEPING and args[0].sort is not (X @ X.T).sort:
        return _growth(args[0], lam)
    if op in _OVER_ROWS:
        return _growth(args[0], lam) + (_OVER_ROWS[op] if args[0].sort is RESPONSE else 0)
    if op in ("*", "@", "dot"):
        return _growth(args[0], lam) + _growth(args[1], lam) + (op != "*" and args[1].length == N.label)
    if op == "/":
        return _growth(args[0], lam) - _growth(args[1], lam)
    if exponent := Fraction(1, 2) if op == "sqrt" else constant(args[1]) if op == "**" else None:
        return _growth(args[0], lam) * exponent
    if op in ("+", "-") and len(rates := {_growth(arg, lam) for arg in args}) == 1:
        return rates.pop()
    raise _Unknown


def is_unbalanced(inequality: Expr, setting: Statement) -> bool:
    """Whether one side outgrows the other. A true bound of that kind has most likely lost or gained a factor n."""
    if inequality.op not in COMPARISONS or against_zero(inequality) or "X" not in inequality.names:
        return False
    try:
        loss, penalty = (_growth(scale, Fraction(0)) for scale in setting.scales)
        left, right = (_growth(side, loss + 1 - penalty) for side in inequality.args)
    except _Unknown:
        return False
    return left != right
