"""Formula text to a checked expression. Python's parser reads the text; nothing ever runs it."""

import ast
import difflib
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from claims.kernel.errors import BadInput
from claims.kernel.terms import Expr, Kind, binder, call, logic, loop_depth, name, restrict, times_design
from claims.kernel.vocabulary import FUNCTIONS, RESERVED, WORDS
from claims.syntax.kinds import KindError, apply, arithmetic, compare, describe, require
from claims.syntax.spelling import Source, respell

MAX_DEPTH = 60
MAX_DIGITS = 60
MAX_LOOPS = 3

Declared = tuple[tuple[str, Kind], ...]

_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_COMPARISONS = {ast.LtE: "<=", ast.Lt: "<", ast.Eq: "==", ast.GtE: ">=", ast.Gt: ">", ast.NotEq: "!="}
# What other notations call the vocabulary's names.
_SYNONYMS = {
    **{"ln": "log", "epsilon": "eps", "beta_hat": "theta_hat", "beta_star": "theta_star"},
    **{"p": "d", "N": "n", "y": "Y", "c": "an unknown constant, for `lasso-audit sharpen`"},
    **{f"{word}_{part}": f"{word}[{part}]" for word in ("Delta", "theta_hat", "theta_star") for part in ("S", "Sc")},
}
_DOMAINS = {"range(d)": "d", "range(n)": "n", "S": "S", "Sc": "Sc"}
_REDUCERS = {"sum": "sum over", "max": "max over", "min": "min over", "all": "all", "any": "any"}


@dataclass(frozen=True)
class _Matrix:
    """X, X.T or a product of them, waiting for the vector that it multiplies."""

    takes: Kind
    gives: Kind
    times: Callable[[Expr], Expr]
    transposed_times: Callable[[Expr], Expr]

    def transposed(self) -> "_Matrix":
        return _Matrix(self.gives, self.takes, self.transposed_times, self.times)

    def then(self, scale: Callable[[Expr], Expr]) -> "_Matrix":
        return _Matrix(
            self.takes, self.gives, lambda v: scale(self.times(v)), lambda v: scale(self.transposed_times(v))
        )


def _product(left: Expr | _Matrix, right: Expr | _Matrix) -> Expr | _Matrix:
    if isinstance(left, Expr):
        return apply("dot", [left, right]) if isinstance(right, Expr) else _product(right.transposed(), left)
    if isinstance(right, Expr):
        return left.times(require(right, left.takes))
    if left.takes != right.gives:
        raise KindError("the sizes of these matrices do not fit")
    return _Matrix(
        right.takes,
        left.gives,
        lambda v: left.times(right.times(v)),
        lambda v: right.transposed_times(left.transposed_times(v)),
    )


class _Reader:
    def __init__(self, source: Source, declared: Declared) -> None:
        self.source = source
        self.kinds = {label: word.kind for label, word in WORDS.items()} | dict(declared)
        self.bound: dict[str, Kind] = {}
        self.depth = 0

    @property
    def taken(self) -> set[str]:
        return {*self.kinds, *self.bound}

    def error(self, node: ast.expr, message: str) -> BadInput:
        return self.source.error(node.col_offset, node.end_col_offset or 0, message)

    def expr(self, node: ast.expr, kind: Kind | None = None) -> Expr:
        value = self.read(node)
        if isinstance(value, _Matrix):
            raise self.error(node, "a matrix must multiply a vector, as in X @ Delta or X.T @ eps")
        if kind == "statement" and value.kind != kind:
            raise self.error(node, f"a comparison is missing: this is {describe(value.kind)}, not a statement")
        if kind and value.kind != kind:
            raise self.error(node, f"expected {describe(kind)}, but this is {describe(value.kind)}")
        return value

    def read(self, node: ast.expr) -> Expr | _Matrix:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.error(node, f"the formula is nested too deeply; the limit is {MAX_DEPTH} levels")
        try:
            return self._read(node)
        except KindError as problem:
            raise self.error(node, str(problem)) from None
        finally:
            self.depth -= 1

    def _read(self, node: ast.expr) -> Expr | _Matrix:
        match node:
            case ast.Constant():
                return self.literal(self.source.text[node.col_offset : node.end_col_offset])
            case ast.Name("X"):
                return _Matrix("d", "n", times_design, times_design)
            case ast.Name(label):
                return self.word(label)
            case ast.Attribute(value, "T"):
                inner = self.read(value)
                return inner.transposed() if isinstance(inner, _Matrix) else require(inner, "d", "n")
            case ast.UnaryOp(ast.Not(), operand):
                return logic("not", self.expr(operand, "statement"))
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                inner = self.read(operand)
                if isinstance(sign, ast.UAdd):
                    return inner
                return inner.then(Expr.__neg__) if isinstance(inner, _Matrix) else -require(inner, "number", "d", "n")
            case ast.BinOp(left, ast.MatMult(), right):
                return _product(self.read(left), self.read(right))
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                return self.binary(_ARITHMETIC[type(op)], self.read(left), self.read(right))
            case ast.BoolOp(connective, values):
                parts = (self.expr(value, "statement") for value in values)
                return logic("and" if isinstance(connective, ast.And) else "or", *parts)
            case ast.Compare(left, ops, others) if all(type(op) in _COMPARISONS for op in ops):
                terms = [self.expr(term) for term in (left, *others)]
                links = [
                    compare(_COMPARISONS[type(op)], terms[i], terms[i + 1], self.taken) for i, op in enumerate(ops)
                ]
                return links[0] if len(links) == 1 else logic("and", *links)
            case ast.Compare(_, [ast.In() | ast.NotIn()], _):
                raise KindError("for j in S write theta_star[j] != 0, or all(... for j in S)")
            case ast.Subscript(_, ast.Constant()):
                raise KindError("a claim is about any column: write v[j], and give j in an instance file")
            case ast.Subscript(ast.Name("X"), ast.Tuple([ast.Slice(None, None, None), index])):
                return Expr("column", "n", (self.expr(index, "column"),))
            case ast.Subscript(ast.Name("X"), _):
                raise KindError("write X[:, j] for a column, and X @ v[S] for the columns in S")
            case ast.Subscript(value, ast.Name("S" | "Sc" as indices)):
                return restrict(self.expr(value, "d"), indices)
            case ast.Subscript(value, index):
                vector = require(self.expr(value), "d", "n")
                return call("at", vector, self.expr(index, "column" if vector.kind == "d" else "row"))
            case ast.Call(ast.Name(function), [ast.GeneratorExp(body, [loop])], []) if function in _REDUCERS:
                return self.reduction(_REDUCERS[function], body, loop)
            case ast.Call(ast.Name(function) as callee, args, []):
                if function not in FUNCTIONS:
                    known = function in self.kinds
                    raise self.error(callee, "write * to multiply" if known else self.unknown(function))
                return apply(function, [self.expr(arg) for arg in args], self.taken)
            case ast.Tuple():
                raise KindError("a comma cannot stand here; write decimals with a point, and join statements by `and`")
        raise KindError("this is not part of the formula language")

    def literal(self, text: str) -> Expr:
        match = re.fullmatch(r"(\d+\.?\d*|\.\d+)(?:[eE]([-+]?\d+))?", text)
        if not match:
            raise KindError("write numbers as integers, decimals or fractions")
        if len(match[1]) > MAX_DIGITS or abs(int(match[2] or 0)) > MAX_DIGITS:
            raise KindError(f"a number is limited to {MAX_DIGITS} digits and to powers of ten up to {MAX_DIGITS}")
        return Expr("number", "number", (), text)

    def word(self, label: str) -> Expr:
        if kind := self.bound.get(label) or self.kinds.get(label):
            return name(label, kind)
        if label in RESERVED:
            usage = f"as in Delta[{label}]; s is the size of S" if label in ("S", "Sc") else f"as in {label}(...)"
            raise KindError(f"{label} cannot stand alone; use it {usage}")
        raise KindError(self.unknown(label))

    def unknown(self, label: str) -> str:
        words = sorted({*RESERVED, *self.kinds})
        known = {word.lower(): word for word in words} | {word: word for word in words} | _SYNONYMS
        close = difflib.get_close_matches(label, known, n=1) or difflib.get_close_matches(label.lower(), known, n=1)
        declare = "declare it with --scalar or --vector (scalars=, vectors=)"
        guess = _SYNONYMS.get(label) or (known[close[0]] if close and len(label) > 1 else None)
        hint = f"did you mean {guess}? If it is your own, {declare}" if guess else declare
        return f"unknown name {label!r}; {hint}"

    def binary(self, op: str, left: Expr | _Matrix, right: Expr | _Matrix) -> Expr | _Matrix:
        if isinstance(left, Expr) and isinstance(right, Expr):
            return arithmetic(op, left, right)
        if op == "*" and isinstance(left, Expr) and isinstance(right, _Matrix) and left.kind == "number":
            return right.then(lambda v: left * v)
        if op in ("*", "/") and isinstance(left, _Matrix) and isinstance(right, Expr) and right.kind == "number":
            return left.then(lambda v: arithmetic(op, v, right))
        raise KindError("write @ for a matrix times a vector, as in X @ Delta")

    def reduction(self, op: str, body: ast.expr, loop: ast.comprehension) -> Expr:
        domain = _DOMAINS.get(ast.unparse(loop.iter))
        if domain is None:
            raise self.error(loop.iter, "an index ranges over range(d), range(n), S or Sc")
        index = ast.unparse(loop.target)
        taken = index in self.bound or (index != "j" and (index in self.kinds or index in RESERVED))
        if taken or not index.isidentifier():
            raise self.error(loop.target, "choose an index name that is not in use, such as i, j or k")
        self.bound[index] = "row" if domain == "n" else "column"
        inner = self.expr(body, "statement" if op in ("all", "any") else "number")
        for condition in reversed(loop.ifs):
            if op not in ("all", "any"):
                raise self.error(condition, "only all(...) and any(...) take an `if`")
            test = self.expr(condition, "statement")
            inner = logic("or", logic("not", test), inner) if op == "all" else logic("and", test, inner)
        del self.bound[index]
        return binder(op, index, domain, inner)


@lru_cache(maxsize=4096)
def parse(text: str, declared: Declared = (), kind: Kind | None = "statement") -> Expr:
    """Read a formula of the given kind, or raise BadInput with a pointer to the place."""
    source = respell(text)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.text, mode="eval")
    except SyntaxError as problem:
        place = (problem.offset or len(source.text) + 1) - 1
        raise source.error(place, place + 1, _syntax_hint(problem)) from None
    except (RecursionError, MemoryError):
        raise BadInput(f"the formula is nested too deeply; the limit is {MAX_DEPTH} levels") from None
    expr = _Reader(source, declared).expr(tree.body, kind)
    if loop_depth(expr) > MAX_LOOPS:
        raise BadInput(f"the limit is {MAX_LOOPS} nested loops; min, max, sum or a comparison of vectors is a loop too")
    return expr


def _syntax_hint(problem: SyntaxError) -> str:
    if problem.msg.startswith("invalid"):
        return "cannot read the formula here; is an operator (such as *) or a term missing?"
    return f"cannot read the formula here: {problem.msg}"
