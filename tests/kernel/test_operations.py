"""The parts of each operation's record agree with one another, on random terms made from the records themselves."""

import random
import re
from fractions import Fraction

import pytest
from flint import fmpq

from claims.audit.degrees import Mixed, degree
from claims.core.domains import needs
from claims.core.errors import InternalError
from claims.core.model import EPS, D, J
from claims.core.operations import OPERATIONS
from claims.core.terms import BINDERS, Expr, binder, index_over, name, number
from claims.kernel.evaluate.truth import FALSE, TRUE, UNDEFINED
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import Undefined, bounds
from claims.solve.lasso import Solver
from claims.syntax.instances import read_instance
from claims.syntax.latex import latex
from claims.syntax.pretty import pretty
from claims.syntax.statement import Statement
from claims.syntax.text import text

SETTING = Statement("norm1(beta0) + a + len(T) > theta_star[j]", scalars=("a",), vectors=("beta0",), sets=("T",))
SOURCES = "0 1 2 3 a lam n s X X.T X.T@X X@X.T eye(d) eye(n) eps ones(n) theta_star beta0 S T j a>0"
LEAVES = [SETTING.read(source, None) for source in SOURCES.split()]
SKIPPED = ("some", "prob", "expectation")  # these need a setting of their own
RULES = [(op, *types) for op, rule in OPERATIONS.items() if op not in SKIPPED for types in rule.types.items()]


def random_term(draw, kind, depth, indices=()):
    """None if the draw needs a row index outside every loop over rows."""
    rules = [(op, args) for op, args, result in RULES if result == kind]
    if not rules or depth == 0 or draw.random() < 0.1:
        return draw.choice([leaf for leaf in (*LEAVES, *indices) if leaf.kind == kind] or [None])
    op = draw.choice(sorted({op for op, _ in rules}))
    kinds = draw.choice([args for other, args in rules if other == op])
    if op in BINDERS:
        whole = name("d" if op == "where" else draw.choice("dn"))
        domain = random_term(draw, "set", depth - 1, indices) if kinds[0] == "set" else whole
        label = draw.choice("ik")
        inside = (*(index for index in indices if index.label != label), index_over(domain, label))
        body = random_term(draw, kinds[1], depth - 1, inside)
        return domain and body and binder(op, label, domain, body)
    args = [random_term(draw, arg, depth - 1, indices) for arg in kinds]
    if op == "**":
        args[1] = number(draw.choice([2, -1, Fraction(1, 2), Fraction(-1, 2), Fraction(1, 3)]))
    if op in ("re", "compat"):
        args[0] = draw.choice([name("a"), number(1)])
    return None if None in args else args[0] @ args[1] if op == "@" else Expr(op, kind, tuple(args))


def random_terms(seed, kinds, count=150, depth=3):
    draw = random.Random(seed)
    return filter(None, (random_term(draw, draw.choice(kinds), depth) for _ in range(count)))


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
    for term in random_terms(seed, ["statement", "number", "d", "dd", "set"], depth=4):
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
    for term in random_terms(seed, ["statement", "number", "d", "dd", "set"], depth=4):
        source = latex(term)
        assert not re.search(r"[|<>*&]|operatorname", source), source
        assert not scripts_repeat(source), source
        assert source.count("{") == source.count("}")
        assert source.count(r"\left") == source.count(r"\right")
        assert pretty(term).count("(") == pretty(term).count(")")


@pytest.mark.parametrize("seed", range(4))
def test_a_term_has_a_value_exactly_where_its_needs_hold(seed):
    world, seen = world_of(random_instance(random.Random(seed))), set()
    for term in random_terms(seed, ["number", "dd", "nn"], count=600, depth=2):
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
    for term in random_terms(seed, ["number"], count=400):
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
    for term in random_terms(seed, ["number", "statement"], count=300):
        if term.kind == "statement":
            assert {short.truth(term), long.truth(term)} != {TRUE, FALSE}, text(term)
            assert short.truth(term) not in (TRUE, FALSE) or long.truth(term) is not UNDEFINED, text(term)
        elif counted := enclosure(short, term):
            low, high = enclosure(long, term)
            assert max(low, counted[0]) <= min(high, counted[1]), text(term)


@pytest.mark.parametrize(
    "use",
    [text, latex, pretty, needs, lambda term: degree(term, {}), World.of_constants().value],
    ids=["text", "latex", "pretty", "needs", "degree", "value"],
)
def test_an_unknown_operation_raises_everywhere(use):
    with pytest.raises(InternalError, match="mean"):
        use(Expr("mean", "number", (EPS,)))


def test_substitution_captures_no_index():
    setting = Statement("0 == 0", vectors=("u",))
    pairs = setting.read("all(any(u[k] > u[i] for k in range(d)) for i in range(d))")
    instance = pairs.body_at(name("k", "column"))
    assert "k" in instance.names
    assert text(instance) == "any(u[l] > u[k] for l in range(d))"
    assert pairs.replace({name("i", "column"): J, D: number(3)}) is pairs
    assert "i" in pairs.replace({name("u", "d"): name("u", "d") * pairs.body.body.args[1]}).names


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
