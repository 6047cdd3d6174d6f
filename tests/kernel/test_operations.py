"""Each operation's value, domain, degree and notation agree, on random terms in the model's names."""

import random
import re
from fractions import Fraction

import pytest
from flint import fmpq
from sized_terms import Language

from claims.audit.checks.degrees import Mixed, degree
from claims.core.domains import needs
from claims.core.errors import IllTyped
from claims.core.model import EPS
from claims.core.sorts import NUMBER, STATEMENT, Matrices, Sets, Vectors
from claims.core.terms import BINDERS, call, name, number
from claims.kernel.evaluate.truth import FALSE, TRUE, UNDEFINED
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import Undefined, bounds
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement
from claims.syntax.stored.instances import read_instance
from claims.syntax.write.latex import latex
from claims.syntax.write.pretty import pretty
from claims.syntax.write.text import text

SETTING = Statement("norm1(beta0) + a + len(T) > theta_star[j]", scalars=("a",), vectors=("beta0",), sets=("T",))
SOURCES = "0 1 2 3 a lam n s X X.T X.T@X X@X.T eye(d) eye(n) eps ones(n) theta_star beta0 S T j a>0"
LEAVES = [SETTING.read(source, None) for source in SOURCES.split()]
SHOWN = [STATEMENT, NUMBER, Vectors("d"), Matrices("d", "d"), Sets("d")]


class OfTheModel(Language):
    def __init__(self, draw):
        super().__init__(draw, ("d", "n"))
        self.setting, self.leaves = SETTING, LEAVES

    def operation(self, sort, depth, leaves):
        if sort is NUMBER and self.draw.random() < 0.06 and (kept := self.term(Sets("d"), depth - 1, leaves)):
            return call(self.draw.choice(["re", "compat"]), self.draw.choice([name("a"), number(1)]), kept)
        return super().operation(sort, depth, leaves)


def random_terms(seed, sorts, count=150, depth=3):
    return OfTheModel(random.Random(seed)).terms(sorts, count, depth)


def random_instance(draw):
    n, d = draw.randint(1, 3), draw.randint(1, 3)

    def entries(length):
        return [draw.choice([0, 1, 1, -1, 2]) for _ in range(length)]

    arrays = {"X": [entries(d) for _ in range(n)], "theta_star": entries(d), "beta0": entries(d), "eps": entries(n)}
    return arrays | {"lam": 2, "a": entries(1), "j": 0, "T": [k for k in range(d) if draw.random() < 0.6]}


def world_of(data):
    return World(SETTING, read_instance(data, SETTING), Solver())


def enclosure(world, term):
    try:
        return bounds(world.value(term))
    except Undefined:
        return None


@pytest.mark.parametrize("seed", range(4))
def test_text_reads_back_as_the_same_term(seed):
    for term in random_terms(seed, SHOWN, depth=4):
        assert SETTING.read(text(term), None) is term, text(term)


def scripts_repeat(source):
    """Whether TeX would stop at a double subscript or superscript."""
    flat = re.sub(r"\\[A-Za-z]+ ?", "x", source)
    while True:
        if re.search(r"_[^{](\^[^{])?_|\^[^{](_[^{])?\^", flat):
            return True
        flat, groups = re.subn(r"\{[^{}]*\}", "x", flat)
        if not groups:
            return False


@pytest.mark.parametrize("seed", range(4))
def test_every_term_is_typeset(seed):
    assert scripts_repeat(r"{\beta}_0_{S^c}")
    for term in random_terms(seed, SHOWN, depth=4):
        source = latex(term)
        assert not re.search(r"[|<>*&]|operatorname", source), source
        assert not scripts_repeat(source), source
        assert source.count("{") == source.count("}")
        assert source.count(r"\left") == source.count(r"\right")
        assert pretty(term).count("(") == pretty(term).count(")")


@pytest.mark.parametrize("seed", range(4))
def test_a_term_has_a_value_exactly_where_its_needs_hold(seed):
    world, seen = world_of(random_instance(random.Random(seed))), set()
    for term in random_terms(seed, [NUMBER, Matrices("d", "d"), Matrices("n", "n")], count=600, depth=2):
        try:
            for arg in term.args[:1] if term.op in BINDERS else term.args:
                world.value(arg)
            for body in world.bodies(term) if term.op in BINDERS else ():
                world.value(body)
        except Undefined:
            continue
        truths = {world.truth(need) for need in needs(term)}
        seen |= truths
        if truths <= {TRUE}:
            world.value(term)
        elif FALSE in truths:
            with pytest.raises(Undefined):
                world.value(term)
    assert {TRUE, FALSE} <= seen


@pytest.mark.parametrize("seed", range(4))
def test_a_term_scales_by_its_degree(seed):
    data = random_instance(random.Random(seed))
    plain, scaled = world_of(data), world_of(data | {"X": [[16 * x for x in row] for row in data["X"]]})
    known = dict.fromkeys(("a", "lam", "n", "d", "s", "eps", "theta_star", "beta0"), Fraction(0)) | {"X": Fraction(1)}
    compared = 0
    for term in random_terms(seed, [NUMBER], count=400):
        try:
            power = 4 * degree(term, known)
        except Mixed:
            continue
        if power.denominator == 1 and (before := enclosure(plain, term)) and (after := enclosure(scaled, term)):
            low, high = (end * fmpq(2) ** int(power) for end in before)
            assert max(low, after[0]) <= min(high, after[1]), text(term)
            compared += 1
    assert compared > 100


@pytest.mark.parametrize("seed", range(8))
def test_counts_give_the_value_of_the_copies_or_none(seed):
    draw = random.Random(seed)
    data = random_instance(draw)
    down, across = ([draw.randint(1, 3) for _ in data[key]] for key in ("eps", "theta_star"))

    def repeated(entries, counts):
        return [x for x, count in zip(entries, counts, strict=True) for _ in range(count)]

    written_out = data | {key: repeated(data[key], across) for key in ("theta_star", "beta0")}
    written_out |= {"eps": repeated(data["eps"], down), "X": repeated([repeated(r, across) for r in data["X"]], down)}
    written_out["T"] = [k for k, stored in enumerate(repeated(range(len(across)), across)) if stored in data["T"]]
    short, long = world_of(data | {"row_counts": down, "column_counts": across}), world_of(written_out)
    for term in random_terms(seed, [NUMBER, STATEMENT], count=300):
        if term.is_statement:
            assert {short.truth(term), long.truth(term)} != {TRUE, FALSE}, text(term)
            assert short.truth(term) not in (TRUE, FALSE) or long.truth(term) is not UNDEFINED, text(term)
        elif counted := enclosure(short, term):
            low, high = enclosure(long, term)
            assert max(low, counted[0]) <= min(high, counted[1]), text(term)


def test_an_unknown_operation_cannot_be_built():
    with pytest.raises(IllTyped, match="median"):
        call("median", EPS)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("(lam + 1) * (n - (d - s)) > 0", r"( \lambda + 1 ) ( n - ( d - s ) ) \gt 0"),
        ("2 * 3 / lam > (-n)**2", r"\frac {2 \cdot 3}{\lambda} \gt ( -n )^2"),
        ("n * (-2 * lam) > 2 * (1/2 * n)", r"n ( -2 \lambda ) \gt 2 \cdot \frac 12 n"),
        ("norm0(X @ (-lam * Delta)) > 0", r"\lVert X ( -\lambda \Delta ) \rVert_0 \gt 0"),
        ("norm0(X.T @ (Y * Y)) > 0", r"\lVert X^\top ( Y \odot Y ) \rVert_0 \gt 0"),
        ("norm0((X @ Delta) * Y) > 0", r"\lVert ( X \Delta ) \odot Y \rVert_0 \gt 0"),
        ("lam * -n <= 10**12", r"\lambda ( -n ) \le 10^{12}"),
        ("beta0[j] == c_min**2", r"{\beta_0}_j = c_{\min}^2"),
        ("supp(beta0) <= T | Sc", r"\mathrm{supp}( \beta_0 ) \subseteq T \cup S^c"),
    ],
)
def test_latex_keeps_the_grouping(formula, expected):
    assert latex(SETTING.read(formula)) == expected


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("norminf(X.T @ eps) / n <= lam", "‖Xᵀε‖∞/n ≤ λ"),
        ("norm2(X @ Delta)**2 / n <= 2 * lam * norm1(theta_star)", "‖XΔ‖²/n ≤ 2λ‖θ*‖₁"),
        ("1 / 2 * n > 1 / (2 * n) - (s - 1)", "(1/2)n > 1/(2n) − (s − 1)"),
        ("sqrt(s) * n > sqrt(s * n)", "√s n > √(sn)"),
        ("X.T @ (Y * Y) == 0", "Xᵀ(Y ⊙ Y) = 0"),
    ],
)
def test_the_terminal_form_keeps_the_grouping(formula, expected):
    assert pretty(SETTING.read(formula)) == expected


def test_printers_use_the_names_of_definitions():
    setting = Statement("eps - Q @ eps == 0", let=("E = supp(theta_hat)", "Q = X[:, E] @ pinv(X[:, E])"))
    assert setting.write(setting.conclusion) == setting.formula
    assert pretty(setting.conclusion, setting.abbreviations) == "ε − Qε = 0"
