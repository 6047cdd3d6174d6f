"""The small edits that make typos and mend them. Repairs and mutants are both made of these."""

from collections.abc import Iterator
from fractions import Fraction

from claims.language.expr import BINDERS, NORMS, Expr, call, constant, name, number, restrict
from claims.language.text import text

_ALIKE = (("theta_star", "theta_hat", "Delta"), ("n", "d", "s"), ("kappa", "c_min", "c_max"), ("col_min", "col_max"))
_RELAXED = {"<": "<=", ">": ">="}


def _here(expr: Expr, parent: Expr | None) -> Iterator[tuple[str, Expr]]:
    op, args, within = expr.op, expr.args, parent.op if parent else ""
    if op == "number":
        value = Fraction(expr.label)
        yield from (("constant", number(other)) for other in dict.fromkeys((2 * value, value / 2, value + 1)) if other != value)
    if op == "**" and (k := constant(args[1])) is not None:
        yield from (("exponent", args[0] if other == 1 else args[0] ** number(other)) for other in (k - 1, k + 1) if other)
    if op == "sqrt":
        yield "exponent", args[0]
    if expr.kind == "number" and (op == "name" or op in NORMS) and within not in ("**", "sqrt"):
        yield from (("exponent", other) for other in (expr ** number(2), call("sqrt", expr)))
    if op in ("*", "/") and args[1].kind == "number":
        yield "multiply or divide", args[0] / args[1] if op == "*" else args[0] * args[1]
    if op == "/" and args[1].op == "*":
        a, b = args[1].args
        yield from (("multiply or divide", args[0] * up / down) for up, down in ((a, b), (b, a)) if constant(up) is None)
    if op in NORMS[1:]:
        yield from (("norm", call(other, *args)) for other in NORMS[1:] if other != op)
    if op == "name":
        group = next((group for group in (*_ALIKE, ("eps", "Y")) if expr.label in group), ())
        yield from (("symbol", name(other, expr.kind)) for other in group if other != expr.label)
    if op == "on":
        yield "symbol", restrict(args[0], "S" if expr.label == "Sc" else "Sc")
    if op in _RELAXED:
        yield "strictness", Expr(_RELAXED[op], "statement", args)
    if within in ("<=", "<", ">=", ">") and parent and expr is parent.args[within[0] == "<"] and "prob" not in expr.ops:
        leading = expr
        while leading.op in ("*", "/"):
            leading = leading.args[0]
        if constant(leading) is None:
            yield from (("constant", _scaled(expr, number(factor))) for factor in (2, 4))


def _scaled(term: Expr, factor: Expr) -> Expr:
    return term.with_args(_scaled(term.args[0], factor), term.args[1]) if term.op in ("*", "/") else factor * term


def slips(expr: Expr, parent: Expr | None = None) -> Iterator[tuple[str, Expr]]:
    """Each expression that is one edit away, with a description of the edit."""
    for kind, new in _here(expr, parent):
        yield f"{kind}: {_brief(expr, new)}", new
    for k, arg in enumerate(expr.args):
        exponent = expr.op == "**" and k == 1 and constant(arg) is not None
        if not exponent and not (arg.kind in ("column", "row") and expr.op not in BINDERS):
            for description, new in slips(arg, expr):
                yield description, expr.with_args(*expr.args[:k], new, *expr.args[k + 1 :])


def _brief(old: Expr, new: Expr) -> str:
    if old.kind == "statement" or old.op in NORMS and new.op in NORMS:
        return f"{new.op} for {old.op}"
    if old.op in ("*", "/") and new.op in ("*", "/") and old.args == new.args:
        return f"{new.op} {text(new.args[1])} for {old.op} {text(old.args[1])}"
    return f"{text(new)} for {text(old)}"
