"""A term as a person would write it. Each shorthand is used only where the reader turns it back into that term.

The result is for printers alone. Besides the kernel's operations it may hold comparisons of vectors, matrices and sets,
one-argument `max`, `min`, `re` and `compat`, and the forms of SHORTHANDS.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from claims.kernel.blocks import everything, transposed
from claims.kernel.operations import operation
from claims.kernel.terms import BINDERS, COMPARISONS, MATRICES, VECTORS, Expr, S, name
from claims.syntax import kinds
from claims.syntax.kinds import EVERY, IDENTITY, UNSIZED, KindError

# "[]" is a value with its subscripts, "sum" and "select" are sum(v) and where(u == v), and "range" is a whole domain.
SHORTHANDS = ("[]", "sum", "select", "range", "not in", "verbatim")

Candidate = tuple[str, tuple[Expr, ...], Callable[..., Expr]]  # an operation, its arguments, and how they are read


def _whole(term: Expr, index: Expr) -> Expr:
    """The vector or matrix of which this is the coordinate or column at `index`; otherwise the term itself."""
    return term.args[0] if term.op in ("at", "column") and term.args[1] is index else term


def _unsized(term: Expr) -> Expr:
    """A multiple of an identity, with a bare I."""
    if term.op == "identity" or (term.op == "columns" and term.args[0].op == "identity"):
        return IDENTITY
    if term.kind in MATRICES and term.op in ("*", "/", "neg"):
        args = tuple(map(_unsized, term.args))
        if any(arg.kind == UNSIZED for arg in args):
            return Expr(term.op, UNSIZED, args)
    return term


def _with_bare_identity(op: str, left: Expr, right: Expr, read: Callable[..., Expr]) -> Iterator[Candidate]:
    for pair in dict.fromkeys([(left, _unsized(right)), (_unsized(left), right), (left, right)]):
        yield op, pair, read


def _loop_candidates(loop: Expr) -> Iterator[Candidate]:
    index, body = loop.index, loop.body
    if loop.op.endswith(" over"):
        function = loop.op.removesuffix(" over")
        yield function, (_whole(body, index),), lambda vector: kinds.apply(function, [vector])
    elif loop.op == "where":
        test = body.args[-1] if body.op == "and" else body
        if test.op in COMPARISONS:
            pair = tuple(_whole(side, index) for side in test.args)
            free = name("#", "column")
            if any(side.kind == "d" for side in pair):
                yield (
                    "select",
                    (Expr(test.op, "statement", pair),),
                    lambda written: kinds.selection(
                        kinds.compare_at(test.op, written.args[0], written.args[1], free), free
                    ),
                )
    elif body.op == "in":
        yield "<=", (loop.domain, body.args[1]), lambda *sets: kinds.compare("<=", *sets)
    else:
        indices = [body.index, index] if body.op in BINDERS else [index]
        test = body.body if body.op in BINDERS else body
        if test.op in COMPARISONS:
            left, right = test.args
            for each in indices:
                left, right = _whole(left, each), _whole(right, each)
            yield from _with_bare_identity(test.op, left, right, lambda *pair: kinds.compare(test.op, *pair))


def _subscript_candidates(expr: Expr) -> Iterator[Candidate]:
    inner = expr.args[0]
    if expr.op in ("at", "on"):
        if inner.op == "column":
            yield "[]", (inner.args[0], expr.args[1], inner.args[1]), kinds.subscript
        yield "[]", expr.args, kinds.subscript
    elif expr.op == "T":
        if inner.op == "columns" and inner.args[0].op == "T":
            matrix = transposed(inner.args[0])
            if matrix.op == "columns":
                yield "[]", (matrix.args[0], inner.args[1], matrix.args[1]), kinds.subscript
            yield "[]", (matrix, inner.args[1], EVERY), kinds.subscript
    else:
        if inner.op == "T":
            yield "[]", (inner.args[0], expr.args[1], EVERY), kinds.subscript
        if inner.op == "identity":
            yield "[]", (IDENTITY, EVERY, expr.args[1]), kinds.subscript
        yield "[]", (inner, EVERY, expr.args[1]), kinds.subscript


def _candidates(expr: Expr) -> Iterator[Candidate]:
    op, args = expr.op, expr.args
    if op in BINDERS:
        yield from _loop_candidates(expr)
    elif op in ("at", "on", "T", "column", "columns"):
        yield from _subscript_candidates(expr)
    elif op in ("re", "compat", "inv", "eigmin", "eigmax"):
        yield op, args[:1], lambda first: kinds.apply(op, [first])
        if len(args) == 1:
            yield op, (*args, Expr("range", "set", (everything(*args),))), lambda *_: expr
    elif op in ("+", "-") and expr.kind in MATRICES:
        yield from _with_bare_identity(op, args[0], args[1], lambda *pair: kinds.arithmetic(op, *pair))
    elif op == "@" and "identity" in expr.ops:
        yield from _with_bare_identity(op, args[0], args[1], kinds.product)
    elif op == "not" and args[0].op == "in":
        yield "not in", args[0].args, lambda *_: expr
    elif op in ("and", "not"):
        first = (args[0] if op == "and" else args[0].args[0]) if op == "and" or args[0].op == "and" else expr
        if first.op == "all" and first.body.op == "in":
            for sign in ("==", "<", "!="):
                yield sign, (first.domain, first.body.args[1]), _comparing(sign)


def _comparing(op: str) -> Callable[[Expr, Expr], Expr]:
    return lambda left, right: kinds.compare(op, left, right)


def _named_product(expr: Expr, names: Mapping[Expr, Expr]) -> Expr | None:
    """Q @ v, where Q names a product that was multiplied into v factor by factor."""
    for matrix in (value for value in names if value.kind in MATRICES and value.kind[0] == expr.kind):
        vector = expr
        while vector.op in ("@", "*", "/", "neg"):
            vector = next(arg for arg in reversed(vector.args) if arg.kind in VECTORS)
            if vector.kind == matrix.kind[1] and matrix @ vector is expr:
                return Expr("@", expr.kind, (matrix, vector))
    return None


def _sweeten(expr: Expr, names: Mapping[Expr, Expr], bare_identity: bool) -> Expr:
    if expr in names:
        return names[expr]
    if not (expr.op in SHORTHANDS or operation(expr.op)) or not expr.args:
        return expr
    expr = _named_product(expr, names) or expr
    for op, args, read in _candidates(expr):
        if not bare_identity and any(arg.kind == UNSIZED for arg in args):
            continue
        with suppress(KindError):
            if read(*args) is expr:
                return Expr(op, expr.kind, tuple(_sweeten(arg, names, bare_identity) for arg in args))
    if expr.op in BINDERS:
        hidden = {
            value for value, word in names.items() if word.op == "name" and expr.label in word.names | value.names
        }
        visible = {value: word for value, word in names.items() if value not in hidden}
        return expr.with_args(_sweeten(expr.domain, names, bare_identity), _sweeten(expr.body, visible, bare_identity))
    return expr.with_args(*(_sweeten(arg, names, bare_identity) for arg in expr.args))


def sweetened(
    expr: Expr,
    abbreviations: Mapping[str, Expr] | None = None,
    spelled: Mapping[Expr, str] | None = None,
    bare_identity: bool = True,
) -> Expr:
    """The term with its shorthands, and with a user's names for the terms that they abbreviate.

    Without `bare_identity`, the letter I is taken, so each identity keeps its size.
    """
    listed = {"Sc": ~S, **(abbreviations or {})}.items()
    names = {value: name(label, value.kind) for label, value in listed if value.args and value.names}
    names |= {value: Expr("verbatim", value.kind, (), source) for value, source in (spelled or {}).items()}
    return _sweeten(expr, names, bare_identity)
