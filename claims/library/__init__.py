"""Lemmas, each of which the kernel checks from the axioms and the lemmas before it."""

from functools import cache
from importlib.resources import files

import msgspec

from claims.kernel.proof.certificate import Certificate
from claims.kernel.proof.checker import Library
from claims.library import curvature, matrices, norms, numbers, optimality, probability, sets
from claims.syntax.parse import Declared

PROOFS = "proofs.json"
LEMMAS = {
    lemma.key: lemma
    for subject in (numbers, norms, sets, optimality, matrices, curvature, probability)
    for lemma in subject.LEMMAS
}


def proof_key(key: str, declared: Declared) -> str:
    return f"{key} ({', '.join(f'{label}: {kind}' for label, kind in declared)})"


@cache
def _stored() -> dict[str, msgspec.Raw]:
    return msgspec.json.decode(files(__name__).joinpath(PROOFS).read_bytes(), type=dict[str, msgspec.Raw])


def _proof(key: str, declared: Declared) -> Certificate | None:
    stored = _stored().get(proof_key(key, declared))
    return None if stored is None else msgspec.json.decode(stored, type=Certificate)


LIBRARY = Library(LEMMAS, _proof)
