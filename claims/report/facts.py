"""The facts behind a proof, for the terminal: which lemmas it uses, and the proof of each."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any
from unicodedata import normalize

from claims.core.terms import Expr
from claims.kernel.proof.axioms import AXIOMS
from claims.kernel.proof.fact import ALWAYS
from claims.kernel.proof.schemas import SCHEMAS
from claims.library import LEMMAS, LIBRARY
from claims.prove.accept import lemma_proof, lemmas_in
from claims.prove.present.explain import fact_name

KEYS = (*AXIOMS, *SCHEMAS, *LEMMAS)
_WIDEST = 76  # formula that the reasons of a proof are aligned to


def numbered(formulas: Sequence[str], reasons: Sequence[str]) -> Iterator[str]:
    column = max((width for width in map(_width, formulas) if width <= _WIDEST), default=0)
    for k, (formula, reason) in enumerate(zip(formulas, reasons, strict=True), 1):
        number = f"({k})".rjust(len(f"({len(formulas)})"))
        yield f"{number} {formula}{' ' * (column - _width(formula))}   {reason}"


def _width(words: str) -> int:
    return sum(not "\u0300" <= letter <= "\u036f" for letter in words)  # a hat takes no column of its own


def named(name: str) -> list[str]:
    """The keys of one fact, or of all forms of a fact, as a reason or a reader may spell it."""
    return [key for key in KEYS if _plainly(name) in (_plainly(key), _plainly(fact_name(key)))]


def _plainly(name: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKD", name.casefold())))


def lemma_note(certificate: Any) -> Iterator[str]:
    if certificate and (names := lemmas_in(certificate)):
        yield f'lemmas: {"; ".join(names)}. To see why one holds: lasso-audit show "{names[0]}"'


def fact_lines(key: str, write: Callable[[Expr], str]) -> Iterator[str]:
    if key in SCHEMAS:
        yield f"{key}: a rule of the kernel, which has no proof of its own (docs/facts.md states it)"
        return
    fact = AXIOMS.get(key) or LIBRARY.lemma(key)
    yield f"{key}: {write(fact.formula)}"
    if fact.assume is not ALWAYS:
        yield f"  assuming {write(fact.assume)}"
    if fact.exists:
        yield f"  for some {fact.exists}"
    if key in AXIOMS:
        yield "  an axiom, which the kernel takes on trust"
        return
    proof = lemma_proof(key)
    formulas = [write(line.says) for line in proof.checker.certificate.lines]
    yield "  proof, for all sizes:"
    yield from (f"    {line}" for line in numbered(formulas, [step.by for step in proof.steps]))
    yield from (f"  {line}" for line in lemma_note(proof.certificate))
