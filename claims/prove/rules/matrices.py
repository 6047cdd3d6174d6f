"""Ranks and inverses."""

from collections.abc import Iterator

from claims.core.blocks import columns
from claims.core.model import PARAMETER, D, N, S, X
from claims.core.terms import Expr, call, identity, logic, name, restrict
from claims.kernel.proof.normal import words
from claims.kernel.proof.normal.normaliser import Normaliser
from claims.kernel.proof.normal.polynomial import ONE
from claims.prove.find.term_index import closed_terms
from claims.prove.find.theory import Theory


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


def _matrices(theory: Theory) -> list[Expr]:
    """Those whose rank the claim names, and the design where it speaks of its curvature."""
    at_hand = theory.at_hand
    found = [term.args[0] for term in at_hand.of("rank", age=0)]
    inverted = [x.args[0] for term in at_hand.of("trace") for x in term.walk() if x.op == "pinv"]
    for matrix in inverted if not found else ():
        theory.use("rank is the trace of the projection", {"M": matrix}, 0)
    sized = any(size in at_hand.written for size in (N, D)) and theory.wants_extreme_vectors()
    if theory.level >= 2 and (found or sized):
        if at_hand.of("eigmin", "re", "compat", age=0) and X in theory.matrices:
            found.append(X)
        found += [columns(X, term.args[1]) for term in at_hand.of("re", "compat", age=0)]
    return list(dict.fromkeys(found))


def _has_full_rank(theory: Theory, matrix: Expr, kept: Expr | None) -> bool:
    """Whether a hypothesis or an earlier step says so."""
    size = call("len", kept) if kept else name(matrix.width)
    return theory.normal.formula(logic("==", call("rank", matrix), size)) in theory.givens


def ranks(theory: Theory) -> None:
    matrices = _matrices(theory)
    for matrix in matrices:
        kept = _kept_columns(theory.normal, matrix)
        right = columns(identity(kept.length), kept) if kept else identity(matrix.width)
        theory.use("rank of a product", {"M": identity(matrix.length), "N": matrix})
        theory.use("rank of a product", {"M": matrix, "N": right})
        for other in matrices if kept else ():
            theory.use("rank of a product", {"M": other, "N": right}, brings=0)
        if theory.level >= (1 if matrix.op in ("+", "-") else 2) and not _has_full_rank(theory, matrix, kept):
            if kept:
                null = restrict(theory.choose("rank and nullity/on a set", {"M": matrix, "T": kept}, 0), kept)
            else:
                null = theory.choose("rank and nullity", {"M": matrix}, 0)
            theory.at_hand.attend(null)
            theory.equations[matrix @ null] = False
            theory.use("zero is orthogonal to everything", {"u": matrix @ null, "v": null})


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


def _systems(theory: Theory) -> None:
    for norm in theory.at_hand.of("norm2", age=0):
        for matrix, kept, unknown, right in linear_systems(theory.normal, norm.args[0]):
            if kept:
                theory.use("solving a linear system/on a set", {"M": matrix, "T": kept, "u": unknown, "v": right})
            else:
                theory.use("solving a linear system", {"M": matrix, "u": unknown, "p": right})


def _cancellations(theory: Theory, product: Expr) -> None:
    """For pinv(M) @ v at hand: M cancels it from the left, and from the right if v is a multiple of M."""
    matrix, vector = product.args[0].args[0], product.args[1]
    kept = _kept_columns(theory.normal, matrix)
    if theory.level >= (1 if matrix.op in ("+", "-") else 2):
        _cancel(theory, "right", matrix, vector, kept if matrix.length == matrix.width else None)
    own = theory.normal.linear(matrix)
    for word in theory.normal.linear(vector) if len(own) == 1 else ():
        (start,) = own
        if len(word) > len(start) and word[: len(start)] == start:
            _cancel(theory, "left", matrix, words.word_sum({word[len(start) :]: ONE}, product.sort), kept)


def _correlations(theory: Theory) -> None:
    """Irrepresentability, for each u of which the claim bounds X.T @ X @ u[S]."""
    (start,) = theory.normal.linear(X.T @ columns(X, S))
    for norm in theory.at_hand.of("norminf", age=0):
        linear = theory.normal.linear(norm.args[0])
        if inner := {word[len(start) :]: c for word, c in linear.items() if word[: len(start)] == start}:
            theory.use("irrepresentability/max", {"u": words.word_sum(inner, PARAMETER)})


def inverses(theory: Theory) -> None:
    at_hand = theory.at_hand
    _systems(theory)
    if name("irrepresentable") in at_hand.terms["name"]:
        _correlations(theory)
    if not theory.level:
        return
    central = [atom.term for atom, age in at_hand.ages.items() if age == 0 and "pinv" in atom.term.ops]
    for product in dict.fromkeys(x for term in central for x in closed_terms(term)):
        if product.op == "@" and product.args[0].op == "pinv" and product.is_vector:
            _cancellations(theory, product)
    for matrix in _matrices(theory) if theory.level >= 2 else ():
        kept = _kept_columns(theory.normal, matrix)
        for vector in at_hand.vectors(matrix.width):
            sizes = (call("norm2", matrix @ vector), call("norm2", restrict(vector, kept) if kept else vector))
            if all(at_hand.age(size) is not None for size in sizes):
                theory.equations[matrix @ vector] = True
                _cancel(theory, "left", matrix, vector, kept)
