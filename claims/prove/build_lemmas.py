"""Proves the lemmas and stores the proofs: `python -m claims.prove.build_lemmas`. A proof that checks is kept."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

import claims.library
from claims.core.errors import BadInput
from claims.core.sorts import STATEMENT
from claims.core.terms import Expr
from claims.kernel.proof.certificate import Certificate
from claims.kernel.proof.checker import Library, check, lemma_goal
from claims.library import LEMMAS, LIBRARY, PROOFS, stored_proof
from claims.library.lemma import Lemma
from claims.prove.finder import FULL, Finder
from claims.syntax.stored.certificates import NamedGoal


def _candidates(lemma: Lemma, goal: NamedGoal, library: Library) -> Iterator[Certificate[str]]:
    if stored := stored_proof(lemma.key):
        yield stored
    finder = Finder(goal, library, FULL)
    for hint in lemma.hints:
        if not finder.hint(goal.read(hint, STATEMENT)):
            print(f"{lemma.key}: no proof of the hint {hint}", file=sys.stderr)
    yield from (certificate for certificate, _ in finder.certificates(lemma.formula, FULL.levels))


def main() -> int:
    proofs: dict[str, Certificate[str]] = {}
    checked: dict[str, Certificate[Expr]] = {}
    for lemma in LEMMAS.values():
        library, goal = Library(tuple(checked), LIBRARY.lemma, checked.get), NamedGoal.like(lemma_goal(lemma.fact))
        for certificate in _candidates(lemma, goal, library):
            with suppress(BadInput):
                check(goal, terms := goal.terms_of(certificate), library)
                proofs[lemma.key], checked[lemma.key] = certificate, terms
                break
        else:
            print(f"no proof of {lemma.key}", file=sys.stderr)
    entries = (msgspec.json.encode({key: proof}).decode()[1:-1] for key, proof in proofs.items())
    Path(claims.library.__file__).with_name(PROOFS).write_text("{\n" + ",\n".join(entries) + "\n}\n", encoding="utf-8")
    return int(len(proofs) < len(LEMMAS))


if __name__ == "__main__":
    sys.exit(main())
