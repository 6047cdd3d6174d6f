"""all(...), any(...) and where(...) of comparisons of vectors, as NumPy means them: at one coordinate at a time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from claims.core.coordinates import coordinate, hidden_index
from claims.core.model import D
from claims.core.terms import COMPARISONS, Expr, binder, conjuncts, index_over, logic, name
from claims.syntax import kinds
from claims.syntax.kinds import KindError

_QUANTIFIERS = frozenset({"all", "any"})


@dataclass(frozen=True)
class Test:
    """A tree of `and`, `or` and `not`, with `parts`. Its leaves have `terms`.

    A leaf is a comparison whose sides are still whole, or a finished statement, which has one truth at all coordinates.
    """

    op: str
    parts: tuple[Test, ...] = ()
    terms: tuple[Expr, ...] = ()

    @property
    def is_of_vectors(self) -> bool:
        return self.op in COMPARISONS and any(side.is_vector for side in self.terms)

    @property
    def is_of_matrices(self) -> bool:
        return self.op in COMPARISONS and any(side.is_matrix for side in self.terms)

    def leaves(self) -> Iterator[Test]:
        yield from (leaf for part in self.parts for leaf in part.leaves()) if self.parts else [self]


def finished(statement: Expr, is_named: bool) -> Test:
    """A statement as a leaf. A definition no longer shows whether its loops were comparisons of vectors."""
    return Test("named" if is_named and statement.ops & _QUANTIFIERS else "finished", terms=(statement,))


def _whole(leaf: Test) -> Expr:
    """A leaf that does not vary with the coordinate."""
    if leaf.op == "named":
        raise KindError("a named statement is about whole vectors; write its comparisons out here")
    if leaf.is_of_matrices:
        raise KindError("for the entries of a matrix, write a loop over its rows and one over its columns")
    return leaf.terms[0] if leaf.op == "finished" else kinds.compare(leaf.op, *leaf.terms)


def _at(test: Test, index: Expr) -> Expr:
    if test.parts:
        return logic(test.op, *(_at(part, index) for part in test.parts))
    return logic(test.op, *(coordinate(side, index) for side in test.terms)) if test.is_of_vectors else _whole(test)


def _quantified(quantifier: str, test: Test) -> Expr:
    # Each part then keeps its own coordinates, so all(u[S] > 0 and w > 0) has a meaning.
    if test.op == ("and" if quantifier == "all" else "or"):
        return logic(test.op, *(_quantified(quantifier, part) for part in test.parts))
    if test.is_of_matrices and (quantifier, test.op) in (("all", "=="), ("any", "!=")):
        return kinds.compare(test.op, *test.terms)
    if test.op == "named" and quantifier == "all":
        parts = conjuncts(test.terms[0])
        if all(part.op == "all" or not part.ops & _QUANTIFIERS for part in parts):
            return test.terms[0]
    domains = {kinds.compare(leaf.op, *leaf.terms).domain for leaf in test.leaves() if leaf.is_of_vectors}
    if len(domains) > 1:
        raise KindError(f"these comparisons range over different coordinates; write {quantifier}(... for k in T)")
    if not domains:
        return _at(test, index_over(D, "#"))
    index = hidden_index(domain := domains.pop(), *(term for leaf in test.leaves() for term in leaf.terms))
    return binder(quantifier, index.label, domain, _at(test, index))


def quantified(quantifier: str, test: Test) -> Expr:
    """The test holds at all coordinates, or at some."""
    statement = _quantified(quantifier, test)
    if not statement.ops & _QUANTIFIERS:
        raise KindError(f"write {quantifier}(... for j in range(d)), or give it a comparison of vectors")
    return statement


def _selects(test: Test, index: Expr, is_denied: bool) -> Expr:
    if test.parts:
        return logic(test.op, *(_selects(part, index, is_denied != (test.op == "not")) for part in test.parts))
    if test.is_of_vectors:
        return kinds.compare_at(test.op, test.terms[0], test.terms[1], index, is_denied)
    return _whole(test)


def where(test: Test) -> Expr:
    """The indices at which the test holds."""
    lengths = (side.length for leaf in test.leaves() for side in leaf.terms if side.is_vector)
    index = index_over(name(next(lengths, D.label)), "#")
    return kinds.selection(_selects(test, index, is_denied=False), index)
