"""all(...), any(...) and where(...) of comparisons of vectors, as NumPy means them: at one coordinate at a time.

A test is a tree of `and`, `or` and `not`. Its leaves are comparisons whose sides are still whole, and finished
statements, which have the same truth at every coordinate.
"""

from collections.abc import Iterator

from claims.kernel.coordinates import coordinate, hidden_index
from claims.kernel.terms import COMPARISONS, MATRICES, VECTORS, Expr, binder, conjuncts, logic, name
from claims.syntax import kinds
from claims.syntax.kinds import KindError

_CONNECTIVES = ("and", "or", "not")
_ANY_COLUMN = name("#", "column")
_QUANTIFIERS = frozenset({"all", "any"})


def finished(statement: Expr, is_named: bool) -> Expr:
    """A statement as a leaf. A definition no longer shows whether its loops were comparisons of vectors."""
    return logic("named" if is_named and statement.ops & _QUANTIFIERS else "finished", statement)


def _leaves(test: Expr) -> Iterator[Expr]:
    if test.op in _CONNECTIVES:
        for arg in test.args:
            yield from _leaves(arg)
    else:
        yield test


def _is_of_vectors(leaf: Expr) -> bool:
    return leaf.op in COMPARISONS and any(side.kind in VECTORS for side in leaf.args)


def _is_of_matrices(leaf: Expr) -> bool:
    return leaf.op in COMPARISONS and any(side.kind in MATRICES for side in leaf.args)


def _whole(leaf: Expr) -> Expr:
    """A leaf that does not vary with the coordinate."""
    if leaf.op == "named":
        raise KindError("a named statement is about whole vectors; write its comparisons out here")
    if _is_of_matrices(leaf):
        raise KindError("for the entries of a matrix, write a loop over its rows and one over its columns")
    return leaf.args[0] if leaf.op == "finished" else kinds.compare(leaf.op, *leaf.args)


def _at(test: Expr, index: Expr) -> Expr:
    if test.op in _CONNECTIVES:
        return test.with_args(*(_at(arg, index) for arg in test.args))
    return test.with_args(*(coordinate(side, index) for side in test.args)) if _is_of_vectors(test) else _whole(test)


def _quantified(quantifier: str, test: Expr) -> Expr:
    # Each part then keeps its own coordinates, so all(u[S] > 0 and w > 0) has a meaning.
    if test.op == ("and" if quantifier == "all" else "or"):
        return test.with_args(*(_quantified(quantifier, arg) for arg in test.args))
    if _is_of_matrices(test) and (quantifier, test.op) in (("all", "=="), ("any", "!=")):
        return kinds.compare(test.op, *test.args)
    if test.op == "named" and quantifier == "all":
        parts = conjuncts(test.args[0])
        if all(part.op == "all" or not part.ops & _QUANTIFIERS for part in parts):
            return test.args[0]
    domains = {kinds.compare(leaf.op, *leaf.args).domain for leaf in _leaves(test) if _is_of_vectors(leaf)}
    if len(domains) > 1:
        raise KindError(f"these comparisons range over different coordinates; write {quantifier}(... for k in T)")
    if not domains:
        return _at(test, _ANY_COLUMN)
    index = hidden_index(domain := domains.pop(), test)
    return binder(quantifier, index.label, domain, _at(test, index))


def quantified(quantifier: str, test: Expr) -> Expr:
    """The test holds at all coordinates, or at some."""
    statement = _quantified(quantifier, test)
    if not statement.ops & _QUANTIFIERS:
        raise KindError(f"write {quantifier}(... for j in range(d)), or give it a comparison of vectors")
    return statement


def _selects(test: Expr, is_denied: bool) -> Expr:
    if test.op in _CONNECTIVES:
        return test.with_args(*(_selects(arg, is_denied != (test.op == "not")) for arg in test.args))
    if _is_of_vectors(test):
        return kinds.compare_at(test.op, test.args[0], test.args[1], _ANY_COLUMN, is_denied)
    return _whole(test)


def where(test: Expr) -> Expr:
    """The columns at which the test holds."""
    return kinds.selection(_selects(test, is_denied=False), _ANY_COLUMN)
