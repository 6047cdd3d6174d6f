"""Calculating with equations between matrices."""

from claims.core.sorts import Declared, Matrices, Vectors
from claims.library.lemma import Lemma


def _sorts(**sizes: str) -> Declared:
    """One size makes a vector, and two a matrix."""
    return tuple((label, Matrices(*own) if len(own) == 2 else Vectors(own)) for label, own in sizes.items())


LEMMAS = (
    Lemma("transposing an equation", "M.T == 0", "M == 0"),
    Lemma("multiplying an equation/by a vector", "M @ W == 0", "M == 0", ("norm2(M @ W) == 0",), _sorts(W="m")),
    Lemma("multiplying an equation/on both sides", "dot(p, M @ u) == 0", "M == 0", hints=("norm2(M @ u) == 0",)),
    Lemma("multiplying an equation/by a matrix", "M @ W == 0", "M == 0", sorts=_sorts(W="mh")),
    Lemma(
        "multiplying an equation/in a trace",
        "trace(M @ W) == 0",
        "M == 0",
        ("M @ W == 0", "trace(M @ W) <= 0", "trace(M @ W) >= 0"),
        _sorts(W="mr"),
    ),
    Lemma(
        "equals for equals/in a vector",
        "W == 0",
        "Z == 0 and W == M @ Z",
        ("norm2(Z) == 0", "norm2(M @ Z) == 0", "M @ Z == 0"),
        _sorts(W="r", Z="m"),
    ),
    Lemma(
        "equals for equals/in a matrix",
        "W == 0",
        "Z == 0 and W == M @ Z",
        ("M @ Z == 0",),
        _sorts(W="rh", Z="mh"),
    ),
    Lemma(
        "full rank gives an inverse/left, as a matrix",
        "pinv(M) @ M == eye(m)",
        "rank(M) == m",
        ("all(norm2(pinv(M) @ M[:, l] - eye(m)[:, l]) == 0 for l in range(m))",),
    ),
    Lemma(
        "full rank gives an inverse/right, as a matrix",
        "M @ pinv(M) == eye(r)",
        "rank(M) == r",
        ("pinv(M.T) @ M.T == eye(r)",),
    ),
    *(
        Lemma(
            f"an invertible factor cancels/before a {kind}",
            "W == 0",
            "rank(M) == m and M @ W == 0",
            ("pinv(M) @ M @ W == 0", "pinv(M) @ M @ W == W"),
            _sorts(W=sizes),
        )
        for kind, sizes in (("vector", "m"), ("matrix", "mh"))
    ),
    Lemma(
        "an invertible factor cancels/after a matrix",
        "W == 0",
        "rank(M) == r and W @ M == 0",
        ("W @ M @ pinv(M) == 0", "W @ M @ pinv(M) == W"),
        _sorts(W="hr"),
    ),
    Lemma(
        "the inverse is unique",
        "rank(M) == m and pinv(M) == W",
        "M @ W == eye(m)",
        ("rank(M @ W) == m", "rank(M) == m", "pinv(M) == W"),
        _sorts(M="mm", W="mm"),
    ),
)
