"""The small edits that make typos and mend them. Repairs and mutants are both made of these."""

from collections.abc import Iterator
from fractions import Fraction
from math import floor

from claims.kernel.terms import BINDERS, NORMS, Expr, S, call, constant, name, number, restrict, sides
from claims.syntax.text import text

_ALIKE = (
    ("theta_star", "theta_hat", "Delta"),
    ("n", "d", "s"),
    ("kappa", "c_min", "c_max"),
    ("col_min", "col_max"),
    ("eps", "Y"),
)
_RELAXED = {"<": "<=", ">": ">="}


def _changed(kind: str, old: Expr, *options: Expr) -> Iterator[tuple[str, Expr]]:
    return ((f"{kind}: {text(new)} for {text(old)}", new) for new in dict.fromkeys(options) if new is not old)


def _here(expr: Expr, parent: Expr | None) -> Iterator[tuple[str, Expr]]:
    op, args, within = expr.op, expr.args, parent.op if parent else ""
    if op == "number":
        value = Fraction(expr.label)
        yield from _changed("constant", expr, *map(number, (2 * value, value / 2, Fraction(floor(value) + 1))))
    if op == "**" and (k := constant(args[1])) is not None:
        yield from _changed(
            "exponent", expr, *(args[0] if m == 1 else args[0] ** number(m) for m in (k - 1, k + 1) if m)
        )
    if op == "sqrt":
        yield from _changed("exponent", expr, args[0])
    if expr.kind == "number" and (op == "name" or op in NORMS) and within not in ("**", "sqrt"):
        yield from _changed("exponent", expr, expr ** number(2), call("sqrt", expr))
    if op == "*" and args[1].kind == "number":
        yield f"divide by {text(args[1])} instead of multiplying", args[0] / args[1]
    if op == "/":
        yield f"multiply by {text(args[1])} instead of dividing", args[0] * args[1]
        for up, down in (args[1].args, args[1].args[::-1]) if args[1].op == "*" else ():
            yield f"multiply by {text(up)} instead of dividing", args[0] * up / down
    if op in NORMS[1:]:
        yield from _changed("norm", expr, *(call(other, *args) for other in NORMS[1:]))
    if op == "name":
        group = next((group for group in _ALIKE if expr.label in group), ())
        yield from _changed("symbol", expr, *(name(other, expr.kind) for other in group))
    if op == "on":
        yield from _changed("symbol", expr, restrict(args[0], S), restrict(args[0], ~S))
    if op in _RELAXED:
        yield f"allow equality: {_RELAXED[op]} for {op}", Expr(_RELAXED[op], "statement", args)
    if parent and (pair := sides(parent)) and expr is pair[1] and "prob" not in expr.ops:
        scaled = ((factor, _scaled(expr, number(factor))) for factor in (2, 4))
        yield from ((f"constant: a factor {factor}", new) for factor, new in scaled if new)


def _scaled(term: Expr, factor: Expr) -> Expr | None:
    """The term with a leading factor, unless it has one."""
    if term.op not in ("*", "/"):
        return None if constant(term) is not None else factor * term
    first = _scaled(term.args[0], factor)
    return first and term.with_args(first, term.args[1])


def slips(expr: Expr, parent: Expr | None = None) -> Iterator[tuple[str, Expr]]:
    """Each expression that is one edit away, with a description of the edit."""
    yield from _here(expr, parent)
    for k, arg in enumerate(expr.args):
        if not (expr.op == "**" and k == 1 and constant(arg) is not None) and (expr.op not in BINDERS or k == 1):
            for description, new in slips(arg, expr):
                yield description, expr.with_args(*expr.args[:k], new, *expr.args[k + 1 :])
