"""An expression as LaTeX that GitHub renders, in a table too: no bar, angle bracket or asterisk appears in it."""

import re
from itertools import pairwise

from claims.kernel.terms import BINDERS, COMPARISONS, NORMS, Expr
from claims.kernel.vocabulary import WORDS
from claims.syntax.text import ATOM, PRECEDENCE

_INFIX = {"<=": r"\le", "<": r"\lt", "==": "=", ">=": r"\ge", ">": r"\gt", "!=": r"\ne", "+": "+", "-": "-"}
_SETS = {"S": "S", "Sc": "S^c"}
_GREEK = {"alpha", "beta", "gamma", "eta", "mu", "nu", "phi", "rho", "tau", "theta", "xi", "zeta", "omega"}
_CALLS = {"prob": r"\mathbb P", "re": r"\kappa", "compat": r"\phi^2", "sign": r"\mathrm{sign}"}
_REDUCERS = {"sum over": r"\sum", "max over": r"\max", "min over": r"\min"}
# A fraction bar groups by itself, and a sum or maximum reaches as far right as a product does.
_LEVELS = PRECEDENCE | {"/": 7, "all": 0, "any": 0, "some": 0, "neg": 5} | dict.fromkeys(_REDUCERS, 5)


def _group(source: str) -> str:
    """GitHub stops rendering a page after 2000 braces, so one symbol gets none."""
    return source if len(source) == 1 else f"{{{source}}}"


def _operand(expr: Expr, at_least: int) -> str:
    return latex(expr) if _LEVELS.get(expr.op, ATOM) >= at_least else _fenced(expr, "(", ")")


def _factor(expr: Expr, of_vector: bool = False) -> str:
    """What follows in a product must not look like a difference, nor like a product by coordinates of the whole."""
    source = _operand(expr, 6)
    return _fenced(expr, "(", ")") if source.startswith("-") or (of_vector and r"\odot" in source) else source


def _fenced(expr: Expr, opening: str, closing: str) -> str:
    if expr.ops & {"/", "sum over"}:
        return rf"\left{opening} {latex(expr)} \right{closing}"
    return f"{opening} {latex(expr)} {closing}"


def _word(label: str) -> str:
    if label in WORDS:
        return WORDS[label].latex
    if label in _GREEK:
        return "\\" + label
    if numbered := re.fullmatch(r"([A-Za-z]+)_?(\d)", label):
        return f"{{{_word(numbered[1])}}}_{numbered[2]}"
    return label if len(label) == 1 else r"\mathit{" + label.replace("_", r"\text{-}") + "}"


def _binder(expr: Expr) -> str:
    index, body = _word(expr.index.label), expr.args[0]
    where = rf"{index} \in {_SETS[expr.domain]}" if expr.domain in _SETS else index
    if expr.op in _REDUCERS:
        return f"{_REDUCERS[expr.op]}_{_group(where)} {_factor(body)}"
    return rf"{latex(body)} \text{{ for {'all' if expr.op == 'all' else 'some'} }} {where}"


def _conjunction(expr: Expr) -> str:
    args = expr.args
    chained = all(arg.op in COMPARISONS for arg in args) and all(a.args[1] is b.args[0] for a, b in pairwise(args))
    if expr.op == "and" and chained:
        return latex(args[0].args[0]) + "".join(f" {_INFIX[arg.op]} {latex(arg.args[1])}" for arg in args)
    return rf" \text{{ {expr.op} }} ".join(_operand(arg, 3) for arg in args)


def latex(expr: Expr) -> str:
    op, args = expr.op, expr.args
    if op == "number":
        digits, _, power = expr.label.lower().partition("e")
        return rf"({digits} \times 10^{{{int(power)}}})" if power else digits
    if op in ("name", "index"):
        return _word(expr.label)
    if op in BINDERS:
        return _binder(expr)
    if op in ("and", "or"):
        return _conjunction(expr)
    if op in _INFIX:
        return f"{_operand(args[0], 5)} {_INFIX[op]} {_operand(args[1], 5 if op in COMPARISONS else 6)}"
    if op in NORMS:
        order = r"\infty" if op == "norminf" else op[-1]
        return _fenced(args[0], r"\lVert", r"\rVert") + f"_{order}"
    match op:
        case "*":
            if args[0].kind == args[1].kind != "number":
                return rf"{_operand(args[0], 7)} \odot {_operand(args[1], 7)}"
            left, right = _operand(args[0], 5 if args[0].op == "neg" else 6), _factor(args[1])
            dotted = right[0] in "0123456789." or (right.startswith(r"\frac") and re.search(r"(^|[ -])[\d.]+$", left))
            return left + (r" \cdot " if dotted else " ") + right
        case "/":
            return rf"\frac {_group(latex(args[0]))}{_group(latex(args[1]))}"
        case "**":
            plain = args[0].op in ("name", "number", "abs", *NORMS)
            return f"{latex(args[0]) if plain else _fenced(args[0], '(', ')')}^{_group(latex(args[1]))}"
        case "neg":
            return "-" + _factor(args[0])
        case "X@" | "X.T@":
            return ("X " if op == "X@" else r"X^\top ") + _factor(args[0], of_vector=True)
        case "on" | "at":
            inner = latex(args[0]) if args[0].op == "name" else _fenced(args[0], "(", ")")
            return f"{inner}_{_group(_SETS[expr.label] if op == 'on' else latex(args[1]))}"
        case "column":
            return f"X_{_group(latex(args[0]))}"
        case "dot":
            left = _operand(args[0], ATOM)
            return rf"{_group(left) if '^' in left else left}^\top {_factor(args[1], of_vector=True)}"
        case "abs":
            return _fenced(args[0], r"\lvert", r"\rvert")
        case "sqrt":
            return rf"\sqrt {_group(latex(args[0]))}"
        case "not":
            return r"\text{not } " + _fenced(args[0], "(", ")")
        case "some":
            return latex(args[0]) + r" \text{ for some minimiser } \hat\theta"
        case "min" | "max":
            return rf"\{op}\left( {', '.join(map(latex, args))} \right)"
    return _CALLS.get(op, "\\" + op) + _fenced(args[0], "(", ")")
