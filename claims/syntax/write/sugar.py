"""A term as a person would write it. Each shorthand is used only where the reader turns it back into that term.

The result is for printers alone. Besides the kernel's operations it may hold comparisons of vectors, matrices and sets,
one-argument `max`, `min`, `re` and `compat`, "[]" for a value with its subscripts, "sum" for sum(v),
"select" for where(u == v), "range" for a whole domain, "not in", and "verbatim" for what is written already.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from claims.core.blocks import everything, transposed
from claims.core.errors import IllTyped
from claims.core.model import S
from claims.core.partitions import counted_by, part_at
from claims.core.sorts import NUMBER, STATEMENT, Partitions, Sort
from claims.core.terms import BINDERS, COMPARISONS, Expr, call, index_over
from claims.syntax import kinds
from claims.syntax.kinds import EVERY, IDENTITY, UNSIZED, KindError
from claims.syntax.write.forms import Form


class _Shorthand(NamedTuple):
    """One inside another."""

    op: str
    sort: Sort
    args: tuple[Expr, ...]


Candidate = tuple[str, tuple[Expr | _Shorthand, ...], Callable[..., Expr]]  # an operation, its arguments, their reading


def _whole(term: Expr, index: Expr) -> Expr:
    """The vector or matrix of which this is the coordinate or column at `index`; otherwise the term itself."""
    return term.args[0] if term.op in ("at", "column") and term.args[1] is index else term


def _unsized(term: Expr) -> Expr:
    """A multiple of an identity, with a bare I."""
    if term.op == "identity" or (term.op == "columns" and term.args[0].op == "identity"):
        return IDENTITY
    if term.is_matrix and term.op in ("*", "/", "neg"):
        args = tuple(map(_unsized, term.args))
        if any(arg.sort is UNSIZED for arg in args):
            return term.with_args(*args)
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
            free = index_over(loop.domain, "#")
            if any(side.is_vector for side in pair):
                yield (
                    "select",
                    (_Shorthand(test.op, STATEMENT, pair),),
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
    if op in BINDERS and expr.index.is_index:
        yield from _loop_candidates(expr)
    elif op in ("at", "on", "T", "column", "columns"):
        yield from _subscript_candidates(expr)
    elif op == "part":
        yield "[]", args, kinds.subscript
    elif op in ("re", "compat", "inv", "eigmin", "eigmax"):
        yield op, args[:1], lambda first: kinds.apply(op, [first])
        if len(args) == 1:
            yield op, (*args, _Shorthand("range", expr.sort, (everything(*args),))), lambda *_: expr
    elif op in ("+", "-") and expr.is_matrix:
        yield from _with_bare_identity(op, args[0], args[1], lambda *pair: kinds.arithmetic(op, *pair))
    elif op == "@" and "identity" in expr.ops:
        yield from _with_bare_identity(op, args[0], args[1], kinds.product)
    elif op == "not" and args[0].op == "in":
        yield "not in", args[0].args, lambda *_: expr
    elif op in ("and", "not"):
        first = (args[0] if op == "and" else args[0].args[0]) if op == "and" or args[0].op == "and" else expr
        if first.op == "all" and first.body.op == "in" and first.domain.is_set:
            for sign in ("==", "<", "!="):
                yield sign, (first.domain, first.body.args[1]), _comparing(sign)


def _comparing(op: str) -> Callable[[Expr, Expr], Expr]:
    return lambda left, right: kinds.compare(op, left, right)


def _named_product(expr: Expr, names: Mapping[Expr, Form]) -> Expr | None:
    """Q @ v, where Q names a product that was multiplied into v factor by factor."""
    for matrix in (value for value in names if value.is_matrix and expr.is_vector and value.length == expr.length):
        vector = expr
        while vector.op in ("@", "*", "/", "neg"):
            vector = next(arg for arg in reversed(vector.args) if arg.is_vector)
            if vector.length == matrix.width and matrix @ vector is expr:
                return call("@", matrix, vector)
    return None


def _counted(size: Expr) -> Form | None:
    """The partition, if this is the number of its groups. Its own size does not matter to a printer."""
    label = counted_by(size.label)
    return Form("name", Partitions("?", size.label), (), label) if label else None


def _sweeten(expr: Expr | _Shorthand, names: Mapping[Expr, Form], bare_identity: bool) -> Form:
    def formed(op: str, args: tuple[Expr | _Shorthand, ...]) -> Form:
        return Form(op, expr.sort, tuple(_sweeten(arg, names, bare_identity) for arg in args))

    if isinstance(expr, _Shorthand):
        return formed(expr.op, expr.args)
    if expr.op == "name" and (partition := _counted(expr)):
        return Form("len", NUMBER, (partition,))
    if expr in names or not expr.args:
        return names.get(expr) or Form.of_leaf(expr)
    expr = _named_product(expr, names) or expr
    for op, args, read in _candidates(expr):
        if bare_identity or not any(arg.sort is UNSIZED for arg in args):
            with suppress(KindError, IllTyped):
                if read(*args) is expr:
                    return formed(op, args)
    if expr.op not in BINDERS:
        return formed(expr.op, expr.args)
    visible = {
        value: word
        for value, word in names.items()
        if word.op != "name" or expr.label not in {word.label, *value.names}
    }
    domain = _counted(expr.domain) or _sweeten(expr.domain, names, bare_identity)
    if group := part_at(expr.index, expr.body):
        visible[group] = Form("name", group.sort, (), expr.label)
        domain = domain if expr.domain.is_set else Form.of_leaf(group.args[0])
    return Form(expr.op, expr.sort, (domain, _sweeten(expr.body, visible, bare_identity)), expr.label)


def sweetened(
    expr: Expr,
    abbreviations: Mapping[str, Expr] | None = None,
    spelled: Mapping[Expr, str] | None = None,
    bare_identity: bool = True,
) -> Form:
    """The term with its shorthands, and with a user's names for the terms that they abbreviate.

    Without `bare_identity`, the letter I is taken, so each identity keeps its size.
    """
    listed = {"Sc": ~S, **(abbreviations or {})}.items()
    names = {value: Form("name", value.sort, (), label) for label, value in listed if value.args and value.names}
    names |= {value: Form("verbatim", value.sort, (), source) for value, source in (spelled or {}).items()}
    return _sweeten(expr, names, bare_identity)
