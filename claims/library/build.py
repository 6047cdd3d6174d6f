"""Finds the proofs of the lemmas and stores them: `python -m claims.library.build`. A proof that checks is kept."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

import msgspec

from claims.kernel.errors import BadInput
from claims.kernel.proof.certificate import Certificate
from claims.kernel.proof.checker import Library, check, lemma_goal
from claims.kernel.proof.fact import PLACEHOLDERS, Fact
from claims.library import LEMMAS, LIBRARY, PROOFS, proof_key
from claims.library.lemma import Lemma
from claims.prove.find import FULL, Finder
from claims.syntax.parse import Declared


def typings(fact: Fact) -> Iterator[Declared]:
    """Every choice of kinds for its placeholders with which it can be read."""
    for kinds in product(*(PLACEHOLDERS[label] for label in fact.placeholders)):
        declared = tuple(zip(fact.placeholders, kinds, strict=True))
        with suppress(BadInput):
            fact.read(declared)
            yield declared


def _candidates(lemma: Lemma, declared: Declared, library: Library) -> Iterator[Certificate]:
    if stored := LIBRARY.proof(lemma.key, declared):
        yield stored
    finder = Finder(goal := lemma_goal(lemma, declared), library, FULL)
    for hint in lemma.hints:
        if not finder.hint(goal.read(hint, "statement")):
            print(f"{lemma.key}: no proof of the hint {hint}", file=sys.stderr)
    yield from finder.certificates(lemma.formula, FULL.levels)


def main() -> int:
    proofs: dict[str, Certificate] = {}
    proved: dict[str, Fact] = {}
    for lemma in LEMMAS.values():
        library = Library(dict(proved), lambda key, declared: proofs.get(proof_key(key, declared)))
        for declared in typings(lemma):
            for certificate in _candidates(lemma, declared, library):
                with suppress(BadInput):
                    check(lemma_goal(lemma, declared), certificate, library)
                    proofs[proof_key(lemma.key, declared)] = certificate
                    break
            else:
                print(f"no proof of {proof_key(lemma.key, declared)}", file=sys.stderr)
                break
        else:
            proved[lemma.key] = lemma
    entries = (msgspec.json.encode({key: proof}).decode()[1:-1] for key, proof in proofs.items())
    Path(__file__).with_name(PROOFS).write_text("{\n" + ",\n".join(entries) + "\n}\n", encoding="utf-8")
    return int(len(proved) < len(LEMMAS))


if __name__ == "__main__":
    sys.exit(main())
