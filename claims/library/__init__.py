"""Lemmas, each of which the kernel checks from the axioms and the lemmas before it."""

from functools import cache
from importlib.resources import files

import msgspec

from claims.core.terms import Expr
from claims.kernel.proof.certificate import Certificate
from claims.kernel.proof.checker import Library, lemma_goal
from claims.library import (
    curvature,
    entries,
    groups,
    identities,
    matrices,
    minimisers,
    norms,
    numbers,
    optimality,
    probability,
    sets,
)
from claims.syntax.stored.certificates import NamedGoal

PROOFS = "proofs.json"
LEMMAS = {
    lemma.key: lemma
    for subject in (
        numbers,
        norms,
        sets,
        optimality,
        matrices,
        identities,
        entries,
        curvature,
        probability,
        groups,
        minimisers,
    )
    for lemma in subject.LEMMAS
}


@cache
def _stored() -> dict[str, msgspec.Raw]:
    return msgspec.json.decode(files(__name__).joinpath(PROOFS).read_bytes(), type=dict[str, msgspec.Raw])


def stored_proof(key: str) -> Certificate[str] | None:
    return msgspec.json.decode(_stored()[key], type=Certificate[str]) if key in _stored() else None


def _proof(key: str) -> Certificate[Expr] | None:
    stored = stored_proof(key)
    return None if stored is None else NamedGoal.like(lemma_goal(LEMMAS[key].fact)).terms_of(stored)


LIBRARY = Library(tuple(LEMMAS), lambda key: LEMMAS[key].fact, _proof)
