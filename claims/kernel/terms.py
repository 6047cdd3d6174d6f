"""The expression tree that is evaluated, proved, edited and typeset."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Literal
from weakref import WeakValueDictionary

# "d" and "n" are vectors of that length; "column" and "row" are their indices.
Kind = Literal["number", "d", "n", "column", "row", "statement"]

# Each comparison, with the signs of left - right that make it true.
COMPARISONS = {"<=": {-1, 0}, "<": {-1}, "==": {0}, ">=": {0, 1}, ">": {1}, "!=": {-1, 1}}
# A binder has one argument, and the label "<index> in <domain>".
BINDERS = ("sum over", "max over", "min over", "all", "any")
NORMS = ("norm0", "norm1", "norm2", "norminf")

_INTERNED: WeakValueDictionary[tuple[object, ...], Expr] = WeakValueDictionary()


class Expr:
    """An immutable node. Equal trees are one object, so `is` compares them and claims share their common terms."""

    __slots__ = ("__weakref__", "args", "kind", "label", "names", "op", "ops")
    op: str
    kind: Kind
    args: tuple[Expr, ...]
    label: str
    names: frozenset[str]  # the free names below this node
    ops: frozenset[str]  # the operations at and below it

    def __new__(cls, op: str, kind: Kind, args: tuple[Expr, ...] = (), label: str = "") -> Expr:
        key = (op, kind, args, label)
        self = _INTERNED.get(key)
        if self is None:
            self = _INTERNED[key] = super().__new__(cls)
            self.op, self.kind, self.args, self.label = key
            self.ops = frozenset({op}).union(*(arg.ops for arg in args))
            self.names = frozenset().union(*(arg.names for arg in args))
            if op in ("name", "on"):
                self.names |= {label}
            elif op in ("X@", "X.T@", "column"):
                self.names |= {"X"}
            elif op in BINDERS:
                self.names = self.names - {self.index.label} | {self.domain}
        return self

    def __reduce__(self) -> tuple[type[Expr], tuple[object, ...]]:
        return Expr, (self.op, self.kind, self.args, self.label)

    @property
    def domain(self) -> str:
        """What a binder ranges over: "d", "n", "S" or "Sc"."""
        return self.label.partition(" in ")[2]

    @property
    def index(self) -> Expr:
        """The index that a binder binds."""
        return name(self.label.partition(" in ")[0], "row" if self.domain == "n" else "column")

    def body_at(self, index: Expr) -> Expr:
        """A binder's body at one index."""
        return self.args[0].replace({self.index: index})

    def with_args(self, *args: Expr) -> Expr:
        return Expr(self.op, self.kind, args, self.label)

    def walk(self, stop: tuple[str, ...] = ()) -> Iterator[Expr]:
        """This node and all below it, without entering the operations in `stop`."""
        yield self
        if self.op not in stop:
            for arg in self.args:
                yield from arg.walk(stop)

    def replace(self, table: Mapping[Expr, Expr]) -> Expr:
        """Substitute whole subtrees at once. A binder hides its own index from the table."""
        if self in table:
            return table[self]
        if self.op in BINDERS and self.index in table:
            table = {old: new for old, new in table.items() if old is not self.index}
        return self.with_args(*(arg.replace(table) for arg in self.args)) if self.args else self

    def _combine(self, op: str, other: Expr) -> Expr:
        return Expr(op, other.kind if self.kind == "number" else self.kind, (self, other))

    def __add__(self, other: Expr) -> Expr:
        return self._combine("+", other)

    def __sub__(self, other: Expr) -> Expr:
        return self._combine("-", other)

    def __mul__(self, other: Expr) -> Expr:
        return self._combine("*", other)

    def __truediv__(self, other: Expr) -> Expr:
        return self._combine("/", other)

    def __pow__(self, other: Expr) -> Expr:
        return self._combine("**", other)

    def __neg__(self) -> Expr:
        return Expr("neg", self.kind, (self,))


@lru_cache(maxsize=4096)
def name(label: str, kind: Kind = "number") -> Expr:
    return Expr("name", kind, (), label)


def number(value: Fraction | int) -> Expr:
    if value < 0:
        return -number(-value)
    top = Expr("number", "number", (), str(value.numerator))
    return top if value.denominator == 1 else top / number(value.denominator)


def call(op: str, *args: Expr) -> Expr:
    """A function with a number as its value."""
    return Expr(op, "number", args)


def logic(op: str, *args: Expr) -> Expr:
    """A comparison or a connective."""
    return Expr(op, "statement", args)


def restrict(vector: Expr, indices: str) -> Expr:
    return Expr("on", "d", (vector,), indices)


def times_design(vector: Expr) -> Expr:
    """X @ v or X.T @ v, whichever fits the vector's length."""
    return Expr("X@", "n", (vector,)) if vector.kind == "d" else Expr("X.T@", "d", (vector,))


def binder(op: str, index: str, domain: str, body: Expr) -> Expr:
    return Expr(op, body.kind, (body,), f"{index} in {domain}")


def constant(expr: Expr) -> Fraction | None:
    """The value of arithmetic on literals alone, or None."""
    if expr.op == "number":
        return Fraction(expr.label)
    if expr.op not in ("+", "-", "*", "/", "neg"):
        return None
    first, last = constant(expr.args[0]), None
    if first is not None and expr.op == "neg":
        return -first
    if first is None or (last := constant(expr.args[1])) is None:
        return None
    if expr.op == "/":
        return first / last if last else None
    return {"+": first + last, "-": first - last, "*": first * last}[expr.op]


def loop_depth(expr: Expr) -> int:
    return (expr.op in BINDERS) + max(map(loop_depth, expr.args), default=0)


def against_zero(statement: Expr) -> bool:
    """Whether this compares something with the literal 0."""
    return statement.op in COMPARISONS and any(constant(side) == 0 for side in statement.args)


def conjuncts(statement: Expr) -> list[Expr]:
    if statement.op == "and":
        return [part for arg in statement.args for part in conjuncts(arg)]
    return [statement]


def sides(statement: Expr) -> tuple[Expr, Expr] | None:
    """The lesser and the greater side of an inequality, or None for any other statement."""
    if statement.op in ("<=", "<"):
        return statement.args[0], statement.args[1]
    return (statement.args[1], statement.args[0]) if statement.op in (">=", ">") else None


def isolate(unknown: Expr, comparison: Expr) -> Expr | None:
    """A value of `unknown` that makes the two sides equal wherever they and it are defined.

    Only a single occurrence under + - * / and squares is solved for.
    """
    if comparison.op not in COMPARISONS or sum(node is unknown for node in comparison.walk()) != 1:
        return None
    inner, value = comparison.args
    if unknown.label not in inner.names:
        inner, value = value, inner
    while inner is not unknown:
        if inner.op == "neg":
            inner, value = inner.args[0], -value
        elif inner.op == "**" and constant(inner.args[1]) == 2:
            inner, value = inner.args[0], call("sqrt", value)
        elif inner.op in ("+", "-", "*", "/"):
            a, b = inner.args
            if unknown.label in a.names:
                inner, value = a, {"+": value - b, "-": value + b, "*": value / b, "/": value * b}[inner.op]
            else:
                inner, value = b, {"+": value - a, "-": a - value, "*": value / a, "/": a / value}[inner.op]
        else:
            return None
    return value
