"""Ranks and inverses."""

from collections.abc import Iterator

from claims.core.blocks import columns
from claims.core.model import PARAMETER, S, X
from claims.core.sorts import Vectors
from claims.core.terms import Expr, call, identity, logic, name, restrict
from claims.kernel.proof.normal import words
from claims.kernel.proof.normal.normaliser import Normaliser
from claims.kernel.proof.normal.polynomial import ONE
from claims.prove.find.term_index import closed_terms
from claims.prove.find.theory import Theory
from claims.prove.rules.conditions import bounds_no_error


def _kept_columns(normal: Normaliser, matrix: Expr) -> Expr | None:
    """The set outside which the columns are zero, if the form shows one."""
    linear = normal.linear(matrix)
    first = words.kept_rows(words.transpose(linear))[0] if linear else ()
    return first[0].term.args[1] if first else None


def linear_systems(normal: Normaliser, vector: Expr) -> Iterator[tuple[Expr, Expr | None, Expr, Expr]]:
    """M, T, u and v for which the vector is u - pinv(M[T, T]) @ v. Without T, the matrix is whole."""
    linear = normal.linear(vector)
    heads = {word[: k + 1]: None for word in linear for k, factor in enumerate(word[:2]) if factor.term.op == "pinv"}
    for head in (head for head in heads if all(factor.sets for factor in head[:-1])):
        unknown = {word: c for word, c in linear.items() if word[: len(head)] != head}
        right = {word[len(head) :]: -c for word, c in linear.items() if word not in unknown}
        matrix = head[-1].term.args[0]
        kept = _kept_columns(normal, matrix)
        if kept:
            inner = words.kept_rows(words.transpose(words.kept_rows(normal.linear(matrix))[1]))[1]
            matrix = words.word_sum(words.transpose(inner), matrix.sort)
        if unknown and matrix.length == matrix.width:
            yield matrix, kept, words.word_sum(unknown, vector.sort), words.word_sum(right, vector.sort)


def _ranked(theory: Theory) -> list[Expr]:
    """The matrices whose rank the claim names."""
    return [term.args[0] for term in theory.at_hand.of("rank", age=0)]


def _with_curvature(theory: Theory) -> list[Expr]:
    """Those too whose curvature it speaks of, if it also has a rank or a size."""
    at_hand, found = theory.at_hand, _ranked(theory)
    if found or (any(name(size) in at_hand.written for size in theory.goal.sizes) and bounds_no_error(theory)):
        cones = at_hand.of("re", "compat", age=0)
        curved = {label for term in at_hand.of("eigmin", age=0) for label in term.names} | {X.label for _ in cones}
        found += [matrix for matrix in theory.matrices if matrix.label in curved]
        found += [columns(X, term.args[1]) for term in cones]
    return list(dict.fromkeys(found))


def ranks_as_traces(theory: Theory) -> None:
    for term in theory.at_hand.of("trace") if not _ranked(theory) else ():
        for inverse in (x for x in term.walk() if x.op == "pinv"):
            theory.use("rank is the trace of the projection", {"M": inverse.args[0]}, 0)


def _has_full_rank(theory: Theory, matrix: Expr, kept: Expr | None) -> bool:
    """Whether a hypothesis or an earlier step says so."""
    size = call("len", kept) if kept else name(matrix.width)
    return theory.normal.formula(logic("==", call("rank", matrix), size)) in theory.givens


def rank_bounds(theory: Theory, with_curvature: bool = False) -> None:
    matrices = _with_curvature(theory) if with_curvature else _ranked(theory)
    for matrix in matrices:
        kept = _kept_columns(theory.normal, matrix)
        right = columns(identity(kept.length), kept) if kept else identity(matrix.width)
        theory.use("rank of a product", {"M": identity(matrix.length), "N": matrix})
        theory.use("rank of a product", {"M": matrix, "N": right})
        for other in matrices if kept else ():
            theory.use("rank of a product", {"M": other, "N": right}, brings=0)
        if matrix.op == "@":
            theory.use("rank of a product", dict(zip("MN", matrix.args, strict=True)))


def null_vectors(theory: Theory, only_of_sums: bool = False) -> None:
    for matrix in _ranked(theory) if only_of_sums else _with_curvature(theory):
        kept = _kept_columns(theory.normal, matrix)
        if (matrix.op in ("+", "-") or not only_of_sums) and not _has_full_rank(theory, matrix, kept):
            if kept:
                null = restrict(theory.choose("rank and nullity/on a set", {"M": matrix, "T": kept}, 0), kept)
            else:
                null = theory.choose("rank and nullity", {"M": matrix}, 0)
            theory.at_hand.attend(null)
            theory.equations[matrix @ null] = False
            theory.use("zero is orthogonal to everything", {"u": matrix @ null, "v": null})


def independent_columns(theory: Theory) -> None:
    for matrix in _ranked(theory):
        if (kept := _kept_columns(theory.normal, matrix)) and matrix.op == "columns":
            for vector in theory.at_hand.vectors(matrix.width):
                theory.use("independent columns", {"M": matrix.args[0], "T": kept, "u": vector}, brings=1)


def _cancel(theory: Theory, side: str, matrix: Expr, vector: Expr, kept: Expr | None) -> None:
    """Offer the equation by which a matrix and its inverse cancel on a vector."""
    block = columns(matrix, kept) if kept and side == "left" else matrix
    inverse = call("pinv", block)
    there_and_back = inverse @ (block @ vector) if side == "left" else block @ (inverse @ vector)
    if kept:
        theory.use(f"full rank gives an inverse/{side}, on a set", {"M": matrix, "u": vector, "T": kept})
    else:
        theory.use(f"full rank gives an inverse/{side}", {"M": matrix, "u": vector})
    theory.equations[there_and_back - (restrict(vector, kept) if kept else vector)] = True


def systems(theory: Theory) -> None:
    for norm in theory.at_hand.of("norm2", age=0):
        for matrix, kept, unknown, right in linear_systems(theory.normal, norm.args[0]):
            if kept:
                theory.use("solving a linear system/on a set", {"M": matrix, "T": kept, "u": unknown, "v": right})
            else:
                theory.use("solving a linear system", {"M": matrix, "u": unknown, "p": right})


def _solutions(theory: Theory) -> Iterator[tuple[Expr, Expr]]:
    """M and v, for each pinv(M) @ v in the claim."""
    central = [atom.term for atom, age in theory.at_hand.ages.items() if age == 0 and "pinv" in atom.term.ops]
    for product in dict.fromkeys(x for term in central for x in closed_terms(term)):
        if product.op == "@" and product.args[0].op == "pinv" and product.is_vector:
            yield product.args[0].args[0], product.args[1]


def cancel_on_the_right(theory: Theory) -> None:
    """M @ pinv(M) @ v is v, where M is a sum. For a product, the normal form mostly knows that."""
    for matrix, vector in _solutions(theory):
        if matrix.op in ("+", "-"):
            kept = _kept_columns(theory.normal, matrix) if matrix.length == matrix.width else None
            _cancel(theory, "right", matrix, vector, kept)


def cancel_on_the_left(theory: Theory) -> None:
    """pinv(M) @ M @ u is u."""
    for matrix, vector in _solutions(theory):
        own = theory.normal.linear(matrix)
        for word in theory.normal.linear(vector) if len(own) == 1 else ():
            (start,) = own
            if len(word) > len(start) and word[: len(start)] == start:
                rest = words.word_sum({word[len(start) :]: ONE}, Vectors(matrix.width))
                _cancel(theory, "left", matrix, rest, _kept_columns(theory.normal, matrix))


def correlations(theory: Theory) -> None:
    """Irrepresentability, for each u of which the claim bounds X.T @ X @ u[S]."""
    (start,) = theory.normal.linear(X.T @ columns(X, S))
    for norm in theory.at_hand.of("norminf", age=0):
        linear = theory.normal.linear(norm.args[0])
        if inner := {word[len(start) :]: c for word, c in linear.items() if word[: len(start)] == start}:
            theory.use("irrepresentability/max", {"u": words.word_sum(inner, PARAMETER)})
