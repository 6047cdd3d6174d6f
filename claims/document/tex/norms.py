"""Norms of vectors and of matrices, absolute values and the sizes of sets."""

from __future__ import annotations

from typing import TYPE_CHECKING

from claims.core.blocks import transposed
from claims.core.coordinates import coordinate, hidden_index
from claims.core.model import RESPONSE, N
from claims.core.sorts import Matrices
from claims.core.terms import Expr, binder, name
from claims.document.tex import scripts, values
from claims.document.tex.bars import TRIPLE
from claims.document.tex.nodes import Node, script_key
from claims.document.tex.symbols import NORMS
from claims.document.tex.unread import IllTyped, Unread, span
from claims.document.tex.values import Value
from claims.syntax import kinds
from claims.syntax.kinds import KindError

if TYPE_CHECKING:
    from claims.document.tex.grammar import Reader

_OPERATOR_NORMS = {"2": "opnorm2", "op": "opnorm2", "2to2": "opnorm2", "1to1": "opnorm1", "inftytoinfty": "opnorminf"}


def _matrix_norm(reader: Reader, matrix: Expr, label: str, node: Node) -> Expr:
    if label == "F":
        return kinds.apply("sqrt", [kinds.apply("trace", [kinds.product(transposed(matrix), matrix)])])
    if label == "max" or (label == "infty" and node.text == "|"):
        column = hidden_index(name(matrix.width), matrix)
        largest = kinds.apply("norminf", [coordinate(matrix, column)])
        return binder("max over", column.label, name(matrix.width), largest)
    if label == "infty" and matrix.ops & {"inv", "pinv"}:  # no source means the largest entry of an inverse
        reader.trace.doubts.append("the norm of the matrix is read as its largest absolute row sum")
        label = "inftytoinfty"
    if label not in _OPERATOR_NORMS:
        raise Unread("authors mean different things by this norm of a matrix", span([node]))
    return kinds.apply(_OPERATOR_NORMS[label], [matrix])


def norm(reader: Reader, node: Node) -> Value:
    inner, label = values.entries(reader.value(node.args[0])), script_key(node.sub)
    label = label.removeprefix("ell_{").removeprefix("ell^{").removesuffix("}")
    if node.text == TRIPLE:  # an operator norm, which the subscript names by the vector norm
        kinds.require(inner, Matrices)
        label = f"{label}to{label}" if label in ("1", "infty") else label
    if node.text == "|" and not node.sub and not (node.sup and inner.is_vector):
        result = kinds.apply("len" if inner.is_set else "abs", [inner])
    elif inner.is_matrix:
        result = _matrix_norm(reader, inner, label, node)
    elif not inner.is_vector:
        raise KindError(f"a norm is taken of {values.describe(inner)}")
    elif label in NORMS:
        result = kinds.apply(NORMS[label], [inner.args[0] if inner.op == "abs" else inner])
    elif label == "n" and inner.sort is RESPONSE:  # the empirical norm
        result = kinds.apply("norm2", [inner]) / kinds.apply("sqrt", [N])
    elif node.sub:
        is_set = (known := reader.notation.exactly(node.sub[0])) and known.value and known.value.is_set
        raise (IllTyped if is_set else Unread)("this subscript names no norm of the vocabulary", span([node]))
    elif reader.notation.bare_norm:
        result = kinds.apply(reader.notation.bare_norm, [inner])
    else:
        raise IllTyped("this norm has no subscript, and the table has no bare_norm", span([node]))
    return scripts.scripted(reader, result, (), node.sup, node)
