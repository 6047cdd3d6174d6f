"""Proofs as a person reads them."""

import re
from functools import cache
from statistics import median

import pytest
from support import LECTURE, PENALTY, statement

from claims.core.errors import BadInput
from claims.core.sorts import NUMBER, STATEMENT
from claims.prove.accept import accept
from claims.prove.connectives import if_then
from claims.prove.find.given import cancel_assuming_nonzero
from claims.prove.present import explain
from claims.prove.present.drafts import NoCertificate
from claims.prove.present.inference import IDENTITIES
from claims.prove.present.notation import Notation
from claims.prove.present.outline import Outline
from claims.prove.proof import prove
from claims.syntax.statement import Statement
from claims.syntax.write.pretty import pretty
from claims.syntax.write.text import text

PREDICTION = statement("norm2(X @ Delta)**2 / n <= 9 / 4 * lam**2 * s / kappa", PENALTY, "kappa > 0")
ESTIMATION = statement("norm2(Delta) <= 3 / 2 * sqrt(s) * lam / kappa", PENALTY, "kappa > 0")
L1_ERROR = statement("norm1(Delta) <= 2 * s * lam / kappa", PENALTY, "kappa > 0")


@cache
def lecture():
    proofs = (prove(entry.statement) for entry in LECTURE.values() if entry.expect == "proved")
    return [proof for proof in proofs if proof]


def read(proof, source, sort=STATEMENT):
    return proof.goal.read(source, sort, proof.goal.own_names(proof.written))


def lines(proof):
    return [(pretty(read(proof, step.says)), step.by) for step in proof.steps]


def test_the_lecture_has_short_proofs():
    assert len(lecture()) >= 45
    assert median(len(proof.steps) for proof in lecture()) <= 8


@pytest.mark.parametrize("claim", [PREDICTION, ESTIMATION, L1_ERROR])
def test_a_sharp_fast_rate_takes_few_lines_and_hides_no_argument(claim):
    reasons = [step.by for step in prove(claim).steps]
    assert len(reasons) <= 20
    assert any(by.startswith("first-order optimality") for by in reasons)
    assert any(by.startswith("the cone condition") for by in reasons)
    assert not any(re.match(r"from \(\d+\)(, \(| and)", by) for by in reasons)


def test_the_prediction_bound_ends_as_in_a_book():
    found = lines(prove(PREDICTION))
    assert "‖XΔ‖²/n + λ‖Δ_Sᶜ‖₁/2 ≤ 3λ‖Δ_S‖₁/2" in dict(found)
    assert re.match(r"divide \(\d+\) by ‖XΔ‖₂ and square", found[-1][1])


def test_no_line_is_idle_or_said_twice_or_shows_the_normal_form():
    for proof in lecture():
        written = proof.checker.certificate.lines
        cited = {
            k for line in written for k in (*line.after, *(x.number for x in line.using if x.fact != "hypothesis"))
        }
        assert cited >= {*range(1, len(written))}
        assert len({line.says for line in written}) == len(written)
        for says, by in [*lines(proof)[:-1], ("", proof.steps[-1].by)]:
            assert not re.search(r"#|0 ≠ 0|θ\* \+ Δ\b|Δ \+ θ\*|\b[01]·|\d{3}", says + " " + by)


def _gap(statement):
    left, right = map(text, statement.args)
    return f"(({left}) - ({right}))" if statement.op in (">=", ">") else f"(({right}) - ({left}))"


def _as_formula(by, proof, number):
    """A reason that is a weighted sum, as the formula for its value. The reason must be in formula text."""
    said = [if_then(read(proof, step.says)) for step in proof.steps]
    by = by.removeprefix(proof.checker.certificate.lines[number - 1].title + ": ")
    total, *remarks = re.split(r", (?=as |with |since |for any )", by)
    if not re.fullmatch(r"from \(\d+\)", total) and not re.search(r"×|\(\d+\)( \+ | − | ?/)", total):
        return None
    if any(words in by for words in (" gives ", "arbitrary", "index", "substitution", *IDENTITIES.values())):
        return None
    total = re.sub(r"(?<!\w)\((\d+)\)", lambda k: _gap(said[int(k[1]) - 1][1]), total.removeprefix("from "))
    total = re.sub(r"\(supposition\)", lambda _: _gap(said[number - 1][0][0]), total)
    total = re.sub(r"\(([nd]) >= 1\)", r"(\1 - 1)", total)
    total += "".join(f" + {x[3:-4]}" for x in remarks if x.startswith("as ") and x.endswith((" ≥ 0", " > 0")))
    total += "".join(f" - ({x[3:-4]})" for x in remarks if x.startswith("as ") and x.endswith(" = 0"))
    return total.replace("×", "*").replace("−", "-").replace("²", "**2"), _gap(said[number - 1][1])


def test_every_printed_weighted_sum_gives_its_line(monkeypatch):
    proofs = [*lecture(), *map(prove, (PREDICTION, ESTIMATION, L1_ERROR))]
    monkeypatch.setattr(explain, "pretty", text)
    count = 0
    for proof in proofs:
        explainer = explain.Explainer(proof.goal, proof.checker, proof.starts)
        for number in range(1, len(proof.steps) + 1):
            if pair := _as_formula(explainer.reason(number), proof, number):
                total, gap = (proof.checker.goal.normal.number(read(proof, x, NUMBER)) for x in pair)
                assert cancel_assuming_nonzero(total) == cancel_assuming_nonzero(gap), pair
                count += 1
    assert count >= 50


def test_a_supposition_and_a_witness_are_brought_in_by_words():
    formula = "prob(norminf(X.T @ eps) > t) <= sum(prob(abs(dot(X[:, k], eps)) > t) for k in range(d))"
    found = lines(prove(statement(formula)))
    assert any(says.startswith("if ‖Xᵀε‖∞ > t, then ") for says, _ in found)
    assert "let j be such an index" in next(by for says, by in found if "ⱼ" in says)


def test_the_terminal_prints_a_line_with_a_witness_in_symbols(run):
    out = run("check", "c_min == 0", "--assume", "d > n")[1]
    assert "‖Xw‖₂ = 0" in out
    assert "let w be such a vector" in out


def test_the_choice_of_lambda_takes_eight_lines_with_one_for_the_columns():
    found = lines(prove(LECTURE["choice-of-lam"].statement))
    assert len(found) <= 8
    assert [says for says, _ in found if "col_max" in says or "‖Xᵢ‖" in says] == ["‖Xᵢ‖² ≤ C²n for all i"]


def test_no_reason_in_the_lecture_only_lists_lines():
    reasons = [step.by for proof in lecture() for step in proof.steps]
    assert not [by for by in reasons if re.fullmatch(r"from \(\d+\)((, | and )\(\d+\))+(, since .*)?", by)]


def test_a_line_that_is_weaker_than_its_sum_says_what_the_sum_gives():
    assert ("rank ≠ d", "(1) + (2) gives rank < d") in lines(prove(statement("rank != d", "d > n")))


@pytest.mark.parametrize(
    "formula",
    [
        "inv(A) - inv(B) == inv(A) @ (B - A) @ inv(B)",
        "inv(A.T @ A + t*eye(m)) @ A.T == A.T @ inv(A @ A.T + t*eye(m))",
    ],
)
def test_a_matrix_identity_is_a_chain_of_equalities_in_the_inverses_of_the_claim(formula):
    found = lines(prove(Statement(formula, ("rank(A) == m", "rank(B) == m"), matrices=("A:m,m", "B:m,m"))))
    ((whole, by),) = [line for line in found if line[1].startswith("chain of equalities")]
    numbers = [int(k) for k in re.findall(r"\((\d+)\)", by.partition(", with")[0])]
    lefts, rights = zip(*(found[k - 1][0].split(" = ") for k in numbers), strict=True)
    assert numbers == list(range(numbers[0], numbers[-1] + 1))
    assert lefts[1:] == rights[:-1]
    assert whole == f"{lefts[0]} = {rights[-1]}"
    assert not any("⁺" in says for says, _ in found)


def test_a_line_about_a_witness_keeps_its_weighted_sum():
    assert re.fullmatch(
        r"\(\d\)/n \+ \(\d\) \+ \(\d\)/n", prove(statement("col_max**2 <= 1 + incoherence")).steps[-1].by
    )


def test_a_hypothesis_about_all_vectors_is_cited_as_it_was_written():
    assumed = "all(f(x / 2) <= f(x) / 2 for x in vectors(m))"
    proof = prove(Statement("f(u / 2) <= f(u) / 2", (assumed,), vectors=("u:m",), functions=("f",)))
    assert lines(proof)[0] == (pretty(proof.goal.hypotheses[0]), "hypothesis")


def _failing(error):
    def fail(*_):
        raise error

    return fail


@pytest.mark.parametrize(
    ("owner", "method", "error", "factor"),
    [(Outline, "_conclude", NoCertificate, 5), (Notation, "_tidy", BadInput("too deep"), 6)],
)
def test_a_proof_is_not_lost_when_writing_it_fails(monkeypatch, owner, method, error, factor):
    claim = statement(f"norm2(X @ Delta)**2 / n <= {factor} * lam * norm1(theta_star)", PENALTY)
    monkeypatch.setattr(owner, method, _failing(error))
    certificate = prove(claim).certificate
    monkeypatch.undo()
    assert "Hölder's inequality" in accept(claim, certificate).steps[-1].by
