"""The Unicode style, for the terminal, such as ‖Xᵀε‖∞/n ≤ λ."""

import re
from collections.abc import Mapping
from functools import lru_cache

from claims.core.sorts import Indices
from claims.core.terms import Expr
from claims.syntax.kinds import EVERY
from claims.syntax.read.tokens import GREEK, SUBSCRIPT_DIGITS
from claims.syntax.write.forms import Form
from claims.syntax.write.notation import Level, Notation
from claims.syntax.write.printer import Printer, Written

_LETTERS = {word: letter for letter, word in GREEK.items()} | {"lam": "λ", "eps": "ε", "Delta": "Δ", "Sc": "Sᶜ"}
_MARKS = {"hat": "\u0302", "alt": "\u0303", "tilde": "\u0303", "bar": "\u0304", "star": "*"}
_RAISED, _LOWERED = str.maketrans("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"), str.maketrans("0123456789ijklr", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₗᵣ")


@lru_cache(maxsize=1024)
def _symbol(label: str) -> str:
    stem, _, suffix = label.rpartition("_")
    if stem and suffix in _MARKS and len(_symbol(stem)) == 1:
        return _symbol(stem) + _MARKS[suffix]
    if (numbered := re.fullmatch(r"([A-Za-z]+)_?(\d+)", label)) and len(_symbol(numbered[1])) == 1:
        return _symbol(numbered[1]) + numbered[2].translate(_LOWERED)
    return _LETTERS.get(label, label)


def is_conditional(expr: Expr | Form) -> bool:
    return expr.op == "or" and all(arg.op == "not" for arg in expr.args[:-1]) and expr.args[-1].op != "not"


def _last_factor(expr: Form) -> Form:
    return _last_factor(expr.args[-1]) if expr.op in ("*", "@", "neg") else expr


def _first_symbol(expr: Form) -> Form:
    return _first_symbol(expr.args[0]) if expr.op in ("*", "@", "/", "**", "[]", "T") else expr


class _Unicode(Printer):
    def column(self, entry: Notation, op: str) -> str:
        return entry.unicode

    def symbol(self, label: str) -> str:
        return _symbol(label)

    def fenced(self, opening: str, inner: str, closing: str, content: Form) -> str:
        if opening == "|" and re.search(r"[^ |(]\|[^|]+\|[^ |)]", inner):  # or |a|b|c| would have two readings
            inner = f"({inner})"
        return opening + inner + closing

    def below(self, symbol: str, script: str) -> str:
        return symbol + (script.translate(_LOWERED) if script in tuple("ijklr") else f"[{script}]")

    def between_factors(self, left: Form, first: str, right: Form, last: str) -> str:
        if last[0] in "0123456789." or first == "1" or first.endswith("*"):
            return "·"
        ending = _last_factor(left)
        # A space keeps words apart, and shows where a root, an exponent or a subscript ends.
        ends_in_word = re.search(r"([A-Za-z]{2}|_\w+)[²ᶜ]?$", first) and not self._is_letters(left)
        opens_with_word = re.match(r"[A-Za-z]{2}|[A-Za-z]_[a-z]|[PE][(\[]", last) and not self._is_letters(right)
        words_meet = (self._is_word(ending) and first[-1] != ")") or (
            self._is_word(_first_symbol(right)) and last[0] != "("
        )
        fences_meet = re.search("([|]|‖[∞₀₁₂])²?$|‖²$", first) and last[0] in "|‖"
        is_apart = self._has_open_end(ending) or ends_in_word or opens_with_word or words_meet or fences_meet
        return " " if is_apart or self._spell_a_name(first, last) else ""

    def _has_open_end(self, factor: Form) -> bool:
        """Whether it is a root or a power with a caret, and no bracket closes it."""
        if factor.op == "sqrt":
            return not factor.args[0].args
        return factor.op == "**" and self._has_caret(factor) and self.write(factor.args[1]).level == Level.ATOM

    def _is_letters(self, expr: Form) -> bool:
        """Whether it is a product of single letters, such as Xb, and so no word."""
        if expr.op in ("*", "@", "T"):
            return all(map(self._is_letters, expr.args))
        if expr.op == "name":
            return len(self.word(expr.label).rstrip("".join(_MARKS.values()))) == 1
        return expr.op == "number"

    def _is_word(self, expr: Form) -> bool:
        return expr.op == "name" and len(expr.label) > 1 and self.word(expr.label) == expr.label

    def _spell_a_name(self, first: str, last: str) -> bool:
        """Whether the letters that would meet are a name themselves, as a, b and ab may all be."""
        before, after = re.search("[A-Za-z]+$", first), re.match("[A-Za-z]+[₀-₉]*", last)
        return bool(before and after and (before[0] + after[0]).translate(SUBSCRIPT_DIGITS) in self.names)

    def _has_caret(self, power: Form) -> bool:
        exponent = power.args[1].args[0] if power.args[1].op == "neg" else power.args[1]
        return not (exponent.op == "number" and exponent.label.isdigit())

    def _base(self, expr: Form) -> str:
        """What a power or a subscript follows."""
        return f"({self.source(expr)})" if expr.op == "sqrt" else self.operand(expr, Level.ATOM).source

    def connective(self, expr: Form) -> Written:
        if not is_conditional(expr):
            return super().connective(expr)
        *unless, then = expr.args
        premises = " and ".join(self.operand(denial.args[0], Level.AND).source for denial in unless)
        return Written(f"if {premises}, then {self.source(then)}", Level.CONDITIONAL)

    def quotient(self, expr: Form) -> Written:
        top, bottom = expr.args
        at_least = {"/": Level.PRODUCT, "neg": Level.SUM}.get(top.op, Level.QUOTIENT)
        first, last = self.operand(top, at_least), self.operand(bottom, Level.POWER)
        return Written(f"{first.source}/{last.source}", Level.QUOTIENT)

    def power(self, expr: Form) -> Written:
        base, exponent = expr.args
        if base.op == "norm2" and exponent.label == "2":
            return Written(f"‖{self.source(base.args[0])}‖²", Level.POWER)
        if self._has_caret(expr):
            return Written(f"{self._base(base)}^{self.operand(exponent, Level.ATOM).source}", Level.POWER)
        return Written(self._base(base) + self.source(exponent).translate(_RAISED), Level.POWER)

    def root(self, expr: Form) -> Written:
        inner = self.source(expr.args[0])
        return Written(self.sign(expr) + (f"({inner})" if expr.args[0].args else inner))

    def postfix(self, expr: Form) -> Written:
        if len(expr.args) > 1:
            return self.applied(expr.op, expr)
        return Written(self._base(expr.args[0]) + self.sign(expr))

    def subscript(self, expr: Form) -> Written:
        return Written(self._subscripted(*expr.args))

    def _subscripted(self, value: Form, *places: Form) -> str:
        is_unit = (
            value.op == "identity" and isinstance(places[-1].sort, Indices) and not isinstance(places[0].sort, Indices)
        )
        if is_unit and "e" not in self.names:
            unit = self._subscripted(Form("name", value.sort, (), "e"), places[-1])
            return unit if places[0].label == EVERY.label else f"({unit})_{self._base(places[0])}"
        base = f"({self.source(value)})" if value.op == "[]" else self._base(value)
        written = list(map(self.source, places))
        shown = written[1:] if places[0].label == EVERY.label else written
        is_of_groups = any(place.is_set for place in places)  # a group may have the name of an index
        if not is_of_groups and all(re.fullmatch("[ijklr][₀-₉]*", place) for place in shown):
            return base + "".join(shown).translate(_LOWERED)
        is_simple = len(shown) == 1 and re.fullmatch(r"\w+", shown[0]) and f"{base}_{shown[0]}" not in self.names
        return base + (f"_{shown[0]}" if is_simple and places[-1].op != "[]" else f"[{', '.join(written)}]")

    def leaf(self, expr: Form) -> Written:
        if expr.op == "identity" and "I" in self.names:
            return Written(f"eye({self.word(expr.sort.sizes[0])})")
        return super().leaf(expr)


def pretty(expr: Expr, abbreviations: Mapping[str, Expr] | None = None) -> str:
    """A term that one of `abbreviations` stands for is written by that name."""
    return str(_Unicode(expr, abbreviations))
