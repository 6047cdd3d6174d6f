"""The style of formula text, which parses back to the same term. It groups as Python does."""

from collections.abc import Collection, Mapping
from functools import lru_cache

from claims.core.sorts import AllSets
from claims.core.terms import BINDERS, Expr
from claims.syntax.kinds import UNSIZED
from claims.syntax.write.forms import Form
from claims.syntax.write.notation import Level, Notation, notation
from claims.syntax.write.printer import Printer, Written

_SIGNS = {"neg": "-", "not": "not ", "select": "where"}


class _Text(Printer):
    def column(self, entry: Notation, op: str) -> str:
        return _SIGNS.get(op, op.removesuffix(" over"))

    def word(self, label: str) -> str:
        return label

    def leaf(self, expr: Form) -> Written:
        if expr.op == "identity":
            return Written("I" if expr.sort is UNSIZED else f"eye({expr.sort.sizes[0]})")
        return Written(f"ones({expr.sort.sizes[0]})" if expr.op == "ones" else expr.label)

    def listed(self, expr: Form) -> Written:
        return Written(("{%s}" if expr.is_set else "[%s]") % ", ".join(expr.label.split()))

    def infix(self, expr: Form) -> Written:
        (left, right), level = expr.args, notation(expr.op).level
        # The reader nests a product that ends in a vector to the right, and takes a number out of it.
        regrouped = expr.op == "@" or (expr.op == "*" and left.is_number)
        is_flat = regrouped and right.op == "@" and right.is_vector
        first, last = self.operand(left, level), self.operand(right, level if is_flat else level + 1)
        return Written(f"{first.source} {expr.op} {last.source}", level)

    product = quotient = infix

    def rate(self, expr: Form) -> Written:
        return self.function(expr)

    def connective(self, expr: Form) -> Written:
        level = notation(expr.op).level
        return Written(f" {expr.op} ".join(self.operand(arg, level + 1).source for arg in expr.args), level)

    def negative(self, expr: Form) -> Written:
        return Written(self.sign(expr) + self.operand(expr.args[0], Level.POWER).source, Level.UNARY)

    def power(self, expr: Form) -> Written:
        return Written("**".join(self.operand(arg, Level.ATOM).source for arg in expr.args), Level.POWER)

    def postfix(self, expr: Form) -> Written:
        if expr.op == "T":
            return Written(f"{self.operand(expr.args[0], Level.ATOM).source}.T")
        return self.negative(expr) if expr.op == "~" else self.function(expr)

    def subscript(self, expr: Form) -> Written:
        value, *places = expr.args
        return Written(f"{self.operand(value, Level.ATOM).source}[{', '.join(map(self.source, places))}]")

    def reduction(self, loop: Form) -> Written:
        if loop.op not in BINDERS:
            return self.function(loop)
        domain, test = loop.domain, ""
        if loop.op.endswith(" over") and domain.op == "where" and domain.label == loop.label:
            domain, test = domain.domain, f" if {self.source(domain.body)}"
        over = self.source(domain) if domain.has_members else f"range({domain.label})"
        if domain.op == "every":
            over = f"{'sets' if isinstance(domain.sort, AllSets) else 'vectors'}({domain.sort.sizes[0]})"
        return Written(f"{self.sign(loop)}({self.source(loop.body)} for {loop.label} in {over}{test})")

    def quantifier(self, expr: Form) -> Written:
        return self.reduction(expr)

    selection = reduction


def text(expr: Expr, abbreviations: Mapping[str, Expr] | None = None, declared: Collection[str] = ()) -> str:
    """Formula text for a reader that knows these names. A term that an abbreviation stands for is written by it."""
    return _text(expr, tuple((abbreviations or {}).items()), tuple(declared))


@lru_cache(maxsize=16384)
def _text(expr: Expr, abbreviations: tuple[tuple[str, Expr], ...], declared: tuple[str, ...]) -> str:
    return str(_Text(expr, dict(abbreviations), declared=declared))
