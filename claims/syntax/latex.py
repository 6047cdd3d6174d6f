"""A term as LaTeX that GitHub renders, in a table too: no bar, angle bracket or asterisk appears in it."""

import re
from collections.abc import Mapping

from claims.kernel.operations import operation
from claims.kernel.terms import BINDERS, COMPARISONS, NORMS, VECTORS, Expr
from claims.kernel.vocabulary import WORDS
from claims.syntax.kinds import EVERY, UNSIZED
from claims.syntax.spelling import GREEK
from claims.syntax.sugar import sweetened
from claims.syntax.text import ATOM, PRECEDENCE, chained

_SUM, _PRODUCT = PRECEDENCE["+"], PRECEDENCE["*"]
_INCLUSIONS = {"<=": r"\subseteq", "<": r"\subsetneq"}
_REDUCERS = ("sum over", "max over", "min over")
# A fraction bar groups by itself, and a sum or maximum reaches as far right as a product does.
_LEVELS = PRECEDENCE | {"/": _PRODUCT + 1, "all": 0, "any": 0, "some": 0} | dict.fromkeys(("neg", *_REDUCERS), _SUM)
_ACCENTS = {"hat": r"\hat", "tilde": r"\tilde", "bar": r"\bar"}


def _group(source: str) -> str:
    """GitHub stops rendering a page after 2000 braces, so one symbol gets none."""
    return source if len(source) == 1 else f"{{{source}}}"


def _operand(expr: Expr, at_least: int) -> str:
    return _write(expr) if _LEVELS.get(expr.op, ATOM) >= at_least else _fenced(expr, "(", ")")


def _factor(expr: Expr, of_vector: bool = False) -> str:
    """What follows in a product must not look like a difference, nor like a product by coordinates of the whole."""
    source = _operand(expr, _PRODUCT)
    return _fenced(expr, "(", ")") if source.startswith("-") or (of_vector and r"\odot" in source) else source


def _fenced(expr: Expr, opening: str, closing: str) -> str:
    if expr.ops & {"/", "sum over"}:
        return rf"\left{opening} {_write(expr)} \right{closing}"
    return f"{opening} {_write(expr)} {closing}"


def _scripted(base: str, mark: str, script: str) -> str:
    """TeX refuses a second subscript or superscript on one symbol, so a base that has one is put in braces."""
    outside = base
    while (inner := re.sub(r"\{[^{}]*\}|\([^()]*\)", "", outside)) != outside:
        outside = inner
    taken = re.search(rf"\{mark}\s*(\\[A-Za-z]+|\w)?\s*([_^]\s*(\\[A-Za-z]+|\w)?\s*)?$", outside)
    single = mark == "^" and script in (r"\top", r"\ast")
    return (f"{{{base}}}" if taken else base) + mark + (script if single else _group(script))


def _word(label: str) -> str:
    if label in WORDS:
        return WORDS[label].latex
    if label in GREEK.values():
        return "\\" + label
    if label == "Sc":
        return "S^c"
    stem, _, suffix = label.rpartition("_")
    if stem and suffix in _ACCENTS:
        return f"{_ACCENTS[suffix]}{{{_word(stem)}}}"
    if stem and suffix == "star":
        return _scripted(_word(stem), "^", r"\ast")
    if numbered := re.fullmatch(r"([A-Za-z]+)_?(\d+)", label):
        return _scripted(_word(numbered[1]), "_", numbered[2])
    if len(label) == 1 and label != "_":
        return label
    return label if label.startswith("\\") else r"\mathit{" + label.replace("_", r"\text{-}") + "}"


def _base(expr: Expr) -> str:
    """What takes a subscript or a superscript."""
    plain = (
        expr.op in ("name", "verbatim", "number", "identity", "ones", "abs", "len", "[]", *NORMS) or "opnorm" in expr.op
    )
    return _write(expr) if plain else _fenced(expr, "(", ")")


def _subscripted(value: Expr, *places: Expr) -> str:
    shown = places[1:] if places[0] is EVERY else places
    script = ", ".join(r"\cdot" if place is EVERY else _write(place) for place in shown)
    return _scripted(
        _write(value) if value.op in ("name", "verbatim", "identity") else _fenced(value, "(", ")"), "_", script
    )


def _binder(expr: Expr) -> str:
    index, template = _word(expr.label), operation(expr.op).latex
    over = rf"{index} \in {_write(expr.domain)}" if expr.domain.kind == "set" else index
    if expr.op in _REDUCERS:
        return f"{template}_{_group(over)} {_factor(expr.body)}"
    return template.format(over, _write(expr.body))


def _infix(expr: Expr) -> str:
    op, (left, right) = expr.op, expr.args
    sign = r"\notin" if op == "not in" else operation(op).latex
    sign = _INCLUSIONS.get(op, sign) if left.kind == "set" else sign
    if op in ("|", "&"):
        return f"{_operand(left, PRECEDENCE[op] if left.op == op else _SUM)} {sign} {_operand(right, _SUM)}"
    level = PRECEDENCE["|"] if expr.kind == "statement" else _SUM
    return f"{_operand(left, level)} {sign} {_operand(right, level if expr.kind == 'statement' else _PRODUCT)}"


def _product(left: Expr, right: Expr) -> str:
    if left.kind in VECTORS and right.kind in VECTORS:
        return rf"{_operand(left, _PRODUCT + 1)} \odot {_operand(right, _PRODUCT + 1)}"
    first, last = _operand(left, _SUM if left.op == "neg" else _PRODUCT), _factor(right)
    dotted = last[0] in "0123456789." or (last.startswith(r"\frac") and re.search(r"(^|[ -])[\d.]+$", first))
    return first + (r" \cdot " if dotted else " ") + last


def _function(expr: Expr) -> str:
    template, args = operation("where" if expr.op == "select" else expr.op).latex, expr.args
    if expr.op == "select":
        return rf"\lbrace {_write(args[0])} \rbrace"
    if "{0}" in template:
        opening, _, rest = template.partition(" {0} ")
        closing, mark, script = rest.partition("_")
        return _fenced(args[0], opening, closing) + mark + script
    if len(args) == 1:
        return template + _fenced(args[0], "(", ")")
    return rf"{template}\left( {', '.join(map(_write, args))} \right)"


def _write(expr: Expr) -> str:
    op, args = expr.op, expr.args
    match op:
        case "number":
            digits, _, power = expr.label.lower().partition("e")
            return rf"({digits} \times 10^{{{int(power)}}})" if power else digits
        case "name" | "index":
            return _word(expr.label)
        case "identity" | "ones":
            return operation(op).latex + ("" if expr.kind == UNSIZED else f"_{expr.kind[0]}")
        case "verbatim":
            return expr.label
        case "range":
            return f"[{args[0].label}]"
        case "and" if chained(expr) and args[0].args[0].kind != "set":
            return _write(args[0].args[0]) + "".join(f" {operation(a.op).latex} {_write(a.args[1])}" for a in args)
        case "and" | "or":
            return f" {operation(op).latex} ".join(_operand(arg, PRECEDENCE["not"]) for arg in args)
        case "*":
            return _product(*args)
        case "@":
            return f"{_operand(args[0], _PRODUCT)} {_factor(args[1], of_vector=True)}"
        case "/":
            return rf"\frac {_group(_write(args[0]))}{_group(_write(args[1]))}"
        case "**":
            return _scripted(_base(args[0]), "^", _write(args[1]))
        case "T" | "~" | "pinv" | "inv":
            block = _subscripted(args[0], args[1], args[1]) if len(args) == 2 else None
            return _scripted(f"( {block} )" if block else _base(args[0]), "^", operation(op).latex)
        case "neg":
            return "-" + _factor(args[0])
        case "[]":
            return _subscripted(*args)
        case "dot":
            return _scripted(_base(args[0]), "^", r"\top") + f" {_factor(args[1], of_vector=True)}"
        case "sum":
            return r"\mathrm{sum}" + _fenced(args[0], "(", ")")
        case "sqrt":
            return rf"\sqrt {_group(_write(args[0]))}"
        case "some":
            return f"{_write(args[0])} {operation(op).latex}"
    if op in BINDERS:
        return _binder(expr)
    return _infix(expr) if op in (*COMPARISONS, "in", "not in", "+", "-", "|", "&") else _function(expr)


def latex(
    expr: Expr, abbreviations: Mapping[str, Expr] | None = None, spelled: Mapping[Expr, str] | None = None
) -> str:
    """A term that one of `abbreviations` stands for is written by that name, and one in `spelled` as that LaTeX."""
    return _write(sweetened(expr, abbreviations, spelled))
