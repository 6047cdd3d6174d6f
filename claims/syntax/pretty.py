"""A term in Unicode for the terminal, such as ‖Xᵀε‖∞/n ≤ λ. It is for people: `text` is what parses back."""

import re
from collections.abc import Mapping

from claims.kernel.terms import BINDERS, INDICES, VECTORS, Expr, name
from claims.syntax.kinds import EVERY
from claims.syntax.spelling import GREEK
from claims.syntax.sugar import sweetened
from claims.syntax.text import ATOM, PRECEDENCE, chained

_SUM, _PRODUCT = PRECEDENCE["+"], PRECEDENCE["*"]
_LEVELS = PRECEDENCE | {"all": 0, "any": 0, "some": 0, "neg": _SUM, "~": ATOM}
_LEVELS |= dict.fromkeys(("sum over", "max over", "min over"), _SUM)
_LETTERS = {word: letter for letter, word in GREEK.items()} | {"lam": "λ", "eps": "ε", "Delta": "Δ", "Sc": "Sᶜ"}
_MARKS = {"hat": "\u0302", "alt": "\u0303", "tilde": "\u0303", "bar": "\u0304", "star": "*"}
_SIGNS = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠", "-": "−", "|": "∪", "&": "∩", "in": "∈", "not in": "∉"}
_INCLUSIONS = {"<=": "⊆", "<": "⊊"}
_FENCES = {
    **{"abs": "|{}|", "len": "|{}|", "dot": "⟨{}⟩", "select": "{{{}}}", "prob": "P({})", "expectation": "E[{}]"},
    **{"norm0": "‖{}‖₀", "norm1": "‖{}‖₁", "norm2": "‖{}‖₂", "norminf": "‖{}‖∞", "not": "not ({})"},
    **{"opnorm1": "‖{}‖₁", "opnorm2": "‖{}‖₂", "opnorminf": "‖{}‖∞", "some": "{} for some minimiser"},
    **{"eigmin": "λmin({})", "eigmax": "λmax({})", "trace": "tr({})"},
}
_POSTFIX = {"T": "ᵀ", "~": "ᶜ", "pinv": "⁺", "inv": "⁻¹"}
_RAISED, _LOWERED = str.maketrans("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"), str.maketrans("0123456789ijklr", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₗᵣ")


def _word(label: str) -> str:
    stem, _, suffix = label.rpartition("_")
    if stem and suffix in _MARKS and len(_word(stem)) == 1:
        return _word(stem) + _MARKS[suffix]
    if (numbered := re.fullmatch(r"([A-Za-z]+)_?(\d+)", label)) and len(_word(numbered[1])) == 1:
        return _word(numbered[1]) + numbered[2].translate(_LOWERED)
    return _LETTERS.get(label, label)


def _operand(expr: Expr, at_least: int) -> str:
    level = 0 if is_conditional(expr) else _LEVELS.get(expr.op, ATOM)
    return _write(expr) if level >= at_least else f"({_write(expr)})"


def _base(expr: Expr) -> str:
    """What a power or a subscript follows."""
    return f"({_write(expr)})" if expr.op == "sqrt" else _operand(expr, ATOM)


def _juxtaposed(left: Expr, right: Expr) -> str:
    if left.kind in VECTORS and right.kind in VECTORS:
        return f"{_operand(left, _PRODUCT + 1)} ⊙ {_operand(right, _PRODUCT + 1)}"
    first = _operand(left, _SUM if left.op == "neg" else _PRODUCT + 1 if left.op == "/" else _PRODUCT)
    by_coordinates = right.op == "*" and all(arg.kind in VECTORS for arg in right.args)
    last = _operand(right, ATOM if by_coordinates else _PRODUCT)
    if last[0] in "0123456789." or first == "1":
        return f"{first}·{last}"
    # A space keeps words apart, and shows where a root or a subscript ends.
    ends_in_word = re.search(r"([A-Za-z]{2}|√\w+|_\w+)[²ᶜ]?$", first) and not _letters(left)
    opens_with_word = re.match(r"[A-Za-z]{2}|[A-Za-z]_[a-z]|[PE][(\[]", last) and not _letters(right)
    fences_meet = re.search("([|]|‖[∞₀₁₂])²?$|‖²$", first) and last[0] in "|‖"
    return first + (" " if ends_in_word or opens_with_word or fences_meet else "") + last


def _letters(expr: Expr) -> bool:
    """Whether it is a product of single letters, such as Xb, and so no word."""
    if expr.op in ("*", "@", "T"):
        return all(map(_letters, expr.args))
    return expr.op == "number" or (expr.op == "name" and len(_word(expr.label).rstrip("".join(_MARKS.values()))) == 1)


def _subscripted(value: Expr, *places: Expr) -> str:
    if value.op == "identity" and places[-1].kind in INDICES and places[0].kind not in INDICES:
        unit = _subscripted(name("e"), places[-1])
        return unit if places[0] is EVERY else f"({unit})_{_base(places[0])}"
    base = f"({_write(value)})" if value.op == "[]" else _base(value)
    shown = [_write(place) for place in (places[1:] if places[0] is EVERY else places)]
    if all(re.fullmatch("[ijklr][₀-₉]*", place) for place in shown):
        return base + "".join(shown).translate(_LOWERED)
    simple = len(shown) == 1 and re.fullmatch(r"\w+", shown[0])
    return base + (f"_{shown[0]}" if simple else f"[{', '.join(map(_write, places))}]")


def _power(base: Expr, exponent: Expr) -> str:
    if base.op == "norm2" and exponent.label == "2":
        return f"‖{_write(base.args[0])}‖²"
    if re.fullmatch(r"−?\d+", raised := _write(exponent)):
        return _base(base) + raised.translate(_RAISED)
    return f"{_base(base)}^{_operand(exponent, ATOM)}"


def _loop(loop: Expr) -> str:
    over = _word(loop.label) + (f" ∈ {_write(loop.domain)}" if loop.domain.kind == "set" else "")
    if loop.op in ("all", "any"):
        return f"{_operand(loop.body, 1)} for {'all' if loop.op == 'all' else 'some'} {over}"
    if loop.op == "where":
        return f"{{{over} : {_write(loop.body)}}}"
    symbol = "∑" if loop.op == "sum over" else loop.op.removesuffix(" over")
    return f"{symbol}{over.translate(_LOWERED) if over in 'ijklr' else f'[{over}]'} {_operand(loop.body, _PRODUCT)}"


def _conditional(expr: Expr) -> str:
    """not A or not B or C, as "if A and B, then C"."""
    *unless, then = expr.args
    premises = " and ".join(_operand(x.args[0], PRECEDENCE["and"]) for x in unless)
    return f"if {premises}, then {_write(then)}"


def is_conditional(expr: Expr) -> bool:
    return expr.op == "or" and all(arg.op == "not" for arg in expr.args[:-1]) and expr.args[-1].op != "not"


def _sign(expr: Expr) -> str:
    return (_SIGNS | _INCLUSIONS if expr.args[0].kind == "set" else _SIGNS).get(expr.op, expr.op)


def _write(expr: Expr) -> str:
    op, args = expr.op, expr.args
    match op:
        case "name":
            return _word(expr.label)
        case "number" | "index":
            return expr.label
        case "identity" | "ones":
            return "I" if op == "identity" else "𝟏"
        case "and" if chained(expr):
            return _write(args[0].args[0]) + "".join(f" {_sign(link)} {_write(link.args[1])}" for link in args)
        case "or" if is_conditional(expr):
            return _conditional(expr)
        case "and" | "or":
            return f" {op} ".join(_operand(arg, PRECEDENCE["not"]) for arg in args)
        case "*" | "@":
            return _juxtaposed(*args)
        case "/":
            top = _operand(args[0], _PRODUCT + 1 if args[0].op == "/" else _SUM if args[0].op == "neg" else _PRODUCT)
            return f"{top}/{_operand(args[1], PRECEDENCE['**'])}"
        case "**":
            return _power(*args)
        case "neg":
            return "−" + _operand(args[0], _PRODUCT)
        case "sqrt":
            return "√" + (_write(args[0]) if not args[0].args else f"({_write(args[0])})")
        case "[]":
            return _subscripted(*args)
        case "|" | "&":
            return f" {_sign(expr)} ".join(_operand(arg, PRECEDENCE[op] if arg.op == op else _SUM) for arg in args)
    if op in BINDERS:
        return _loop(expr)
    if op in _POSTFIX and len(args) == 1:
        return _base(args[0]) + _POSTFIX[op]
    if op in PRECEDENCE and len(args) == 2:
        return f"{_operand(args[0], PRECEDENCE[op])} {_sign(expr)} {_operand(args[1], PRECEDENCE[op] + 1)}"
    return _FENCES.get(op, op + "({})").format(", ".join(map(_write, args)))


def pretty(expr: Expr, abbreviations: Mapping[str, Expr] | None = None) -> str:
    """A term that one of `abbreviations` stands for is written by that name."""
    return _write(sweetened(expr, abbreviations))
