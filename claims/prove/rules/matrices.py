"""Ranks and inverses."""

from claims.kernel.blocks import columns, identity
from claims.kernel.proof import words
from claims.kernel.terms import Expr, Kind, X, call, name, restrict
from claims.prove.theory import Theory


def _across(matrix: Expr) -> Kind:
    return "n" if matrix.kind[1] == "n" else "d"


def _kept_columns(theory: Theory, matrix: Expr) -> Expr | None:
    """The set outside which the columns are zero, if the form shows one."""
    linear = theory.normal.linear(matrix)
    first = words.kept_rows(words.transpose(linear))[0] if linear else ()
    return first[0].term.args[1] if first else None


def _matrices(theory: Theory) -> list[Expr]:
    """Those whose rank the claim names, and the design where it speaks of its curvature."""
    stock = theory.stock
    found = [term.args[0] for term in stock.of("rank", age=0)]
    sized = stock.of("rank", age=0) or any(size in stock.written for size in (name("n"), name("d")))
    if theory.level >= 2 and sized:
        found += [X] * bool(stock.of("eigmin", "re", "compat", age=0))
        found += [columns(X, term.args[1]) for term in stock.of("re", "compat", age=0)]
    return found


def ranks(theory: Theory) -> None:
    for matrix in _matrices(theory):
        kept = _kept_columns(theory, matrix)
        theory.use("rank of a product", {"M": identity(matrix.kind[0]), "N": matrix})
        theory.use(
            "rank of a product", {"M": matrix, "N": columns(identity("d"), kept) if kept else identity(matrix.kind[1])}
        )
        for other in _matrices(theory):
            if kept and other is not matrix:
                theory.use("rank of a product", {"M": other, "N": columns(identity("d"), kept)}, brings=0)
        if theory.level >= (1 if matrix.op in ("+", "-") else 2):
            terms = {"M": matrix, "T": kept} if kept else {"M": matrix}
            null = theory.choose("rank and nullity" + "/on a set" * bool(kept), terms, _across(matrix), 0)
            theory.stock.attend(restrict(null, kept) if kept else null)


def _solve(theory: Theory, key: str, matrix: Expr, vector: Expr, kept: Expr | None) -> None:
    before = set(theory.stock.terms["norm2"])
    terms = {"M": matrix, "u": vector} | ({"T": kept} if kept else {})
    theory.use(key + ", on a set" * bool(kept), terms)
    for norm in theory.stock.of("norm2"):
        if norm not in before and "pinv" in norm.ops and len(theory.normal.linear(norm.args[0])) > 1:
            theory.equations[norm.args[0]] = True


def inverses(theory: Theory) -> None:
    """Cancel a matrix against its inverse, wherever one of them meets a vector at hand."""
    stock = theory.stock
    if not theory.level:
        return
    applied = {x: None for atom in stock.ages for x in atom.term.walk() if x.op == "@" and x.args[0].op == "pinv"}
    for product in (x for x in applied if not any(label.startswith("#") for label in x.names)):
        matrix, vector = product.args[0].args[0], product.args[1]
        if theory.first_time("inverse", product) and product.args[0] in stock.of("pinv", age=0):
            kept = _kept_columns(theory, matrix.T)
            if matrix.op in ("+", "-") or theory.level >= 2:
                _solve(theory, "full rank gives an inverse/right", matrix, vector, kept)
            if matrix.op in ("+", "-"):
                _solve(theory, "Moore-Penrose identities/projection", matrix, vector, None)
    for matrix in _matrices(theory) if theory.level >= 2 else ():
        kept = _kept_columns(theory, matrix)
        for vector in stock.vectors(_across(matrix)):
            image = matrix @ vector
            if (
                stock.age(call("norm2", image)) is not None
                and stock.age(call("norm2", restrict(vector, kept) if kept else vector)) is not None
            ):
                theory.equations[image] = True
                _solve(theory, "full rank gives an inverse/left", matrix, vector, kept)
