"""How far a matrix stretches, from bounds on its entries or its columns, or from its Frobenius norm."""

from collections.abc import Iterator

from claims.core.blocks import transposed
from claims.core.terms import BINDERS, Expr, call, identity, sides
from claims.prove.find.theory import Theory
from claims.prove.rules.entries import as_matrix

_NEW = 3  # atoms that an instance may bring in


def _bounded(
    term: Expr, indices: tuple[Expr, ...], extreme: Expr | None
) -> Iterator[tuple[Expr, Expr, tuple[Expr, ...]]]:
    """The terms inside loops that have a bound with no index in it: each with that bound and the indices in sight."""
    if term.op in BINDERS:
        if term.index.is_index:
            extreme = extreme or (term if term.op == "max over" else None)
            yield from [(term.body, extreme, (*indices, term.index))] if extreme else ()
            yield from _bounded(term.body, (*indices, term.index), extreme)
    elif pair := sides(term) or (term.op == "==" and term.args[0].is_number and term.args):
        if indices and not pair[1].names & {index.label for index in indices}:
            yield pair[0], pair[1], indices
    elif term.is_statement:
        for arg in term.args:
            yield from _bounded(arg, indices, extreme)


def _bounds(theory: Theory) -> Iterator[tuple[Expr, Expr, tuple[Expr, ...]]]:
    for term in list(theory.at_hand.written):
        if term.op in ("all", "max over"):
            yield from _bounded(term, (), None)


def _entrywise(theory: Theory) -> Iterator[tuple[Expr, Expr]]:
    """Guesses at a matrix and a bound on its entries. If the diagonal may be left out, it may be that of I."""
    for term, bound, indices in _bounds(theory):
        if len(indices) == 2 and (matrix := as_matrix(term.args[0] if term.op == "abs" else term, *indices)):
            yield matrix, bound
            if "dot" in term.ops and matrix.length == matrix.width:
                yield matrix - identity(matrix.length), bound
        elif term.op == "norminf" and term.args[0].op == "column" and term.args[0].args[1] is indices[-1]:
            yield term.args[0].args[0], bound


def _is_at_hand(theory: Theory, op: str, *args: Expr) -> bool:
    return theory.at_hand.age(call(op, *args)) is not None


def entries(theory: Theory) -> None:
    vectors = theory.at_hand.vectors
    for matrix, bound in dict.fromkeys(_entrywise(theory)):
        for right in vectors(matrix.width):
            for left in vectors(matrix.length):
                if _is_at_hand(theory, "dot", left, matrix @ right):
                    terms = {"M": matrix, "a": bound, "p": left, "u": right}
                    theory.use("small entries/bilinear form", terms, brings=_NEW)
        for each in (matrix, matrix.T):
            for vector in vectors(each.width):
                if _is_at_hand(theory, "norminf", each @ vector):
                    theory.use("small entries/maximum norm", {"M": each, "a": bound, "u": vector}, brings=_NEW)


def columns(theory: Theory) -> None:
    for term, bound, indices in _bounds(theory):
        if term.op == "**":
            term, bound = term.args[0], call("sqrt", bound)
        if term.op == "norm2" and term.args[0].op == "column" and term.args[0].args[1] is indices[-1]:
            terms = {"M": (matrix := term.args[0].args[0]), "a": bound}
            for vector in theory.at_hand.vectors(matrix.width):
                if _is_at_hand(theory, "norm2", matrix @ vector):
                    theory.use("short columns/triangle inequality", {**terms, "u": vector}, brings=_NEW)
            for vector in theory.at_hand.vectors(matrix.length):
                if _is_at_hand(theory, "norminf", matrix.T @ vector):
                    theory.use("short columns/Cauchy-Schwarz", {**terms, "p": vector}, brings=_NEW)


def frobenius(theory: Theory) -> None:
    linear = theory.normal.linear
    for product in [term.args[0] for term in theory.at_hand.written if term.op == "trace" and term.args[0].op == "@"]:
        left, right = product.args
        if linear(transposed(left)) == linear(right):
            theory.use("Frobenius norm/not negative", {"M": right})
            for matrix in (left, right):
                for vector in theory.at_hand.vectors(matrix.width):
                    theory.use("Frobenius norm/bound", {"M": matrix, "u": vector}, brings=1)
