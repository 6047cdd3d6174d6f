"""A lemma's own proof is shown on request."""

import shlex

from claims.library import LEMMAS
from claims.report import facts
from claims.syntax.write.pretty import pretty


def test_a_proof_names_its_lemmas_and_a_command_that_proves_the_first(run):
    out = run("check", "dot(theta_star, Delta) <= norminf(theta_star) * norm1(Delta)")[1]
    (note,) = [line for line in out.splitlines() if line.startswith("  lemmas: Hölder's inequality.")]
    status, shown, _ = run(*shlex.split(note.partition("lasso-audit ")[2]))
    assert status == 0
    assert shown.startswith("Hölder's inequality")
    assert "  proof, for all sizes:\n" in shown


def test_a_name_may_be_typed_without_its_capitals_and_accents(run):
    assert run("show", "holders inequality") == run("show", "Hölder's inequality")


def test_an_axiom_is_called_one_and_has_no_proof(run):
    out = run("show", "exp lies above its tangent")[1]
    assert "an axiom" in out
    assert "proof" not in out


def test_a_misspelt_lemma_gets_a_suggestion(run):
    status, _, error = run("show", "triangle inequalty")
    assert status != 0
    assert "did you mean triangle inequality" in error


def test_every_lemma_is_shown_with_numbered_lines():
    for key in LEMMAS:
        assert key in facts.named(key)
        assert any(line.lstrip().startswith("(1) ") for line in facts.fact_lines(key, pretty))
