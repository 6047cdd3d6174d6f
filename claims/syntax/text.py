"""An expression as formula text that parses back to the same expression."""

from functools import lru_cache

from claims.kernel.terms import BINDERS, COMPARISONS, Expr

PRECEDENCE = {
    **{"or": 1, "and": 2, "not": 3},
    **dict.fromkeys(COMPARISONS, 4),
    **{"+": 5, "-": 5, "*": 6, "/": 6, "X@": 6, "X.T@": 6, "neg": 7, "**": 8},
}
ATOM = 9


def _operand(expr: Expr, at_least: int) -> str:
    return text(expr) if PRECEDENCE.get(expr.op, ATOM) >= at_least else f"({text(expr)})"


@lru_cache(maxsize=16384)
def text(expr: Expr) -> str:
    op, args, level = expr.op, expr.args, PRECEDENCE.get(expr.op, ATOM)
    if not args:
        return expr.label
    if op in ("and", "or"):
        return f" {op} ".join(_operand(arg, level + 1) for arg in args)
    if op == "not":
        return f"not ({text(args[0])})"
    if op == "neg":
        return f"-{_operand(args[0], level + 1)}"
    if op == "**":
        return f"{_operand(args[0], ATOM)}**{_operand(args[1], ATOM)}"
    if op in ("X@", "X.T@"):
        return f"{op[:-1]} @ {_operand(args[0], ATOM)}"
    if op in PRECEDENCE:
        return f"{_operand(args[0], level)} {op} {_operand(args[1], level + 1)}"
    if op in ("on", "at"):
        return f"{_operand(args[0], ATOM)}[{expr.label or text(args[1])}]"
    if op == "column":
        return f"X[:, {text(args[0])}]"
    if op in BINDERS:
        domain = expr.domain if expr.domain in ("S", "Sc") else f"range({expr.domain})"
        return f"{op.removesuffix(' over')}({text(args[0])} for {expr.index.label} in {domain})"
    return f"{op}({', '.join(map(text, args))})"
