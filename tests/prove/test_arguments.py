"""Arguments from the KKT conditions, from duality and from moments need no hint, in whatever letters."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from claims.prove.accept import accept
from claims.prove.arguments.table import ARGUMENTS
from claims.prove.proof import FULL, prove
from claims.prove.rules.table import NAMES
from claims.search.refute import refute
from claims.syntax.statement import Statement

ROWS = map(json.loads, (Path(__file__).parents[1] / "data/arguments.jsonl").read_text(encoding="utf-8").splitlines())
CLAIMS = {
    row["name"]: Statement(**{key: tuple(x) if isinstance(x, list) else x for key, x in row.items() if key != "name"})
    for row in ROWS
}
SLIPS = [
    ("elastic net weak duality", "/ (2 * t)", "/ (4 * t)"),
    ("penalty factor lambda max", "w > 0", "w >= 0"),
    ("ista descends", "<= 1", "<= 3"),
    ("kkt sufficient", "<= 1", "<= 2"),
    ("unique if rank E", "== len(E)", "<= len(E)"),
    ("strict dual feasibility", "< lam", "<= lam"),
    ("closed form on the support", "- n * lam", "+ n * lam"),
    ("nodewise variance", "+ t *", "+ 2 * t *"),
    ("gap safe rule", "sqrt(2 * gap)", "sqrt(gap / 8)"),
    ("Chebyshev", "/ t^2", "/ t^3"),
]


def with_a_slip(name, old, new):
    claim = CLAIMS[name]
    assume = tuple(each.replace(old, new) for each in claim.assume)
    wrong = replace(claim, formula=claim.formula.replace(old, new), assume=assume)
    assert wrong != claim
    return wrong


@pytest.mark.parametrize("name", CLAIMS)
def test_it_is_proved_and_its_certificate_stands_alone(name):
    proof = prove(CLAIMS[name])
    assert accept(CLAIMS[name], proof.certificate).steps == proof.steps


@pytest.mark.thorough
@pytest.mark.parametrize("name", CLAIMS)
def test_the_search_finds_nothing_against_it(name):
    assert not refute(CLAIMS[name], rounds=0.3).counterexamples


@pytest.mark.parametrize(("name", "old", "new"), SLIPS)
def test_a_false_neighbour_is_refuted(name, old, new):
    assert refute(with_a_slip(name, old, new)).counterexamples


@pytest.mark.thorough
@pytest.mark.parametrize(("name", "old", "new"), SLIPS)
def test_a_false_neighbour_has_no_proof(name, old, new):
    assert prove(with_a_slip(name, old, new)) is None


def test_a_hint_that_is_of_no_use_loses_no_proof():
    assert prove(replace(CLAIMS["markov"], hints=("t > 0",)))


def test_a_proof_names_its_argument_which_can_be_switched_off():
    claim, name = CLAIMS["markov"], "Markov's inequality for the variable at hand"
    assert name in prove(claim).rules
    assert prove(claim, effort=replace(FULL, without=frozenset({name}))) is None
    assert ARGUMENTS.keys().isdisjoint(NAMES)
