"""The laws of families against members that are written out, and families that must be refused."""

from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest
from flint import fmpq
from members import member, overlap, value
from sized_terms import Language
from support import PENALTY, statement

from claims.core.sorts import NUMBER, STATEMENT
from claims.kernel.evaluate.truth import FALSE, TRUE
from claims.kernel.evaluate.world import World
from claims.kernel.families.check import certify
from claims.kernel.families.family import Factor, Family, Growth, K, NoLaw, Shape, k_to
from claims.kernel.families.laws import Laws
from claims.kernel.numbers import Undefined
from claims.solve.lasso import Solver
from claims.syntax.stored.instances import read_instance

HALF = Fraction(1, 2)
GROWTHS = [Growth(), Growth(1, 1), Growth(1, 1), Growth(0, 1), Growth(1, 2), Growth(2, 2)]
BLOCKS = Shape({"n": Growth(1, 1), "d": Growth(1, 1)}, blocks=True)
ONE = {"X": [[1]], "theta_star": [1], "eps": [0], "lam": 1}
OF_THE_DESIGN = [
    *("c_min", "c_max", "col_min", "col_max", "rank", "incoherence", "irrepresentable", "s", "len(Sc)"),
    *("norm2(X[:, j])", "dot(X[:, j], eps)", "norminf(X.T @ Y)", "norm1(pinv(X) @ Y)", "eigmin(X[:, S].T @ X[:, S])"),
    *("norm1(inv(X.T @ X + I) @ X.T @ Y)", "sum(norm1(X[:, k]) for k in S)", "max(abs(X[:, j]))", "trace(X @ X.T)"),
]


def world_of(claim, data):
    return World(claim, read_instance(data, claim), Solver())


def lengths(world):
    return {size: len(counts) for size, counts in world.instance.counts.items()}


def drawn_family(draw, sizes, names, growths=GROWTHS):
    shape = Shape({size: draw.choice(growths) for size in sizes}, blocks=draw.random() < 0.6)
    return Family(shape, {term: k_to(draw.choice([HALF, -1, 1])) for term in names if draw.random() < 0.3})


def follows_its_law(term, first, later, family):
    """None if it has no law along this family, or no value."""
    with suppress(NoLaw, Undefined):
        laws = Laws(first, family.shape)
        factor, before = family.resolved(laws.of(term).factor), first.value(term)
        if any(map(family.resolved, laws.units)) or laws.logarithms or (2 * factor.power_of(K)).denominator > 1:
            return None
        if term.is_statement:
            return {before, later.truth(term)} != {TRUE, FALSE}
        return overlap(before * fmpq(*value(factor).as_integer_ratio()), later.value(term))
    return None


@pytest.mark.parametrize("seed", range(4))
def test_random_terms_follow_their_laws(seed):
    draw, checked = Random(seed), 0
    language = Language(draw, ("m", "k"))
    claim = language.setting
    names = [claim.read(label, None) for label in ("a", "x1", "w", "e", "A", "B")]
    for _ in range(8):
        data = language.data()[1] | {label: [{"at": "elsewhere", "value": 1}] for label in claim.functions}
        first = world_of(claim, data)
        family = drawn_family(draw, language.sizes, names, GROWTHS if max(lengths(first).values()) < 3 else GROWTHS[:4])
        later = world_of(claim, member(claim, data, lengths(first), family))
        for term in language.terms([NUMBER, NUMBER, NUMBER, STATEMENT], 40):
            followed = follows_its_law(term, first, later, family)
            assert followed is not False, (term, family, data)
            checked += bool(followed)
    assert checked > 60


@pytest.mark.parametrize("seed", range(2))
def test_the_names_of_the_design_follow_their_laws(seed):
    draw, claim, checked = Random(seed), statement("norm1(X[:, j]) > 0"), set()
    names = [claim.read(label, None) for label in ("X", "theta_star", "eps")]
    for _ in range(40):
        n, d = draw.randint(1, 2), draw.randint(1, 2)
        rows = [draw.choices([0, 1, -1, 2], k=d) for _ in range(n)]
        data = {"X": rows, "theta_star": draw.choices([0, 1, 2], k=d), "eps": draw.choices([0, 1], k=n), "lam": 1}
        first, family = world_of(claim, data | {"j": 0}), drawn_family(draw, "nd", names, GROWTHS[:4])
        later = world_of(claim, member(claim, data | {"j": 0}, lengths(first), family))
        for source in OF_THE_DESIGN:
            followed = follows_its_law(claim.read(source, None), first, later, family)
            assert followed is not False, (source, family, data)
            checked |= {source} if followed else set()
    assert checked == set(OF_THE_DESIGN)


@pytest.mark.parametrize("split", [0, 1])
@pytest.mark.parametrize("blocks", [False, True])
@pytest.mark.parametrize("copies", [1, 2])
def test_loops_over_groups_follow_their_laws(split, blocks, copies):
    sources = ["len(G)", "sum(norm2(theta_star[g]) for g in G)", "max(norm2(X[:, g].T @ eps) for g in G)"]
    sources += ["sum(len(g)**2 for g in G if g <= S)", "sum(sum(abs(theta_star[k]) for k in g)**2 for g in G)"]
    sources += ["sum(dot(theta_star[g], X.T @ eps) for g in G)"]
    claim = statement(" + ".join(sources) + " > 0", groups=("G",))
    data = {"X": [[1, 2, 0], [0, 1, 1]], "theta_star": [3, 4, 0], "eps": [1, 2], "lam": 1, "G": [[0, 1], [2]]}
    sizes = {"n": Growth(1, 1), "d": Growth(copies, copies), "len(G)": Growth(split, split)}
    first, family = world_of(claim, data), Family(Shape(sizes, blocks), {})
    later = world_of(claim, member(claim, data, lengths(first), family))
    assert all(follows_its_law(claim.read(source, None), first, later, family) for source in sources)


@pytest.mark.parametrize("split", [0, 1])
def test_an_inverse_on_a_group_has_a_law_unless_the_group_is_split(split):
    claim = statement("max(trace(inv(X.T @ X, g)) for g in G) > max(eigmin(X.T @ X, g) for g in G)", groups=("G",))
    data = WIDE | {"X": [[2, 1], [0, 1]], "G": [[0], [1]]}
    first, family = world_of(claim, data), Family(Shape({**BLOCKS.sizes, "len(G)": Growth(split, split)}, True), {})
    later = world_of(claim, member(claim, data, lengths(first), family))
    inverse, eigenvalue = (follows_its_law(side, first, later, family) for side in claim.conclusion.args)
    assert inverse is (None if split else True) and eigenvalue


def certified(formula, *assume, on=ONE, shape=BLOCKS, let=(), **powers):
    claim = statement(f"lesssim({formula})", *assume, let=let)
    factors = {claim.read(label, None): p if isinstance(p, Factor) else k_to(p) for label, p in powers.items()}
    return certify(world_of(claim, on), claim.conclusion, Family(shape, factors))


def test_copies_lose_a_root_of_s():
    assert certified("norm1(Delta), lam * sqrt(s) / kappa", "kappa > 0", PENALTY, X=HALF) == [k_to(HALF)]


LOST = "norm1(Delta), lam * sqrt(s)"
TIED = {"X": [[1, 1]], "theta_star": [1, 0], "eps": [0], "lam": 1}
LOGARITHM = Factor.of([(statement("n > 0").read("log(d)", None), 1)])
WIDE = {"X": [[1, 0], [0, 1]], "theta_star": [1, 1], "eps": [0, 0], "lam": 1}
FORGED = {
    "the copies do not minimise": lambda: certified(LOST),
    "the ratio is constant": lambda: certified("norm1(Delta), lam * s", X=HALF),
    "another term of the bound keeps up": lambda: certified("norm1(Delta), lam * sqrt(s) + n", X=HALF),
    "another term of a minimum stays behind": lambda: certified("min(norm1(Delta), 1), lam", X=HALF),
    "a divisor has a larger term": lambda: certified("norm1(Delta) / (1 + n), lam", X=HALF),
    "a difference cancels": lambda: certified("1, 2 * n - 1", shape=Shape({"n": Growth(1, 1)}), on={"n": 1}),
    "a hypothesis fails later": lambda: certified(LOST, "s <= 1000", X=HALF),
    "a negated hypothesis fails later": lambda: certified(LOST, "not s > 1000", X=HALF),
    "a hypothesis on negative numbers fails later": lambda: certified(LOST, "-s >= -1000", X=HALF),
    "a hypothesis fails by a logarithm": lambda: certified(LOST, "n >= s * log(d)", on=WIDE, X=HALF),
    "a hypothesis fails at first": lambda: certified(LOST, "s >= 2", X=HALF),
    "an equation fails later": lambda: certified(LOST, "lam == 1 / sqrt(n)", X=HALF),
    "the left side is zero": lambda: certified("norm1(eps), 1 / n"),
    "a size is multiplied": lambda: certified(LOST, X=HALF, s=-1),
    "a defined name is multiplied": lambda: certified(f"{LOST} / kappa", X=HALF, kappa=1),
    "a factor has a logarithm that is not there": lambda: certified("lam, 1", shape=Shape(), lam=LOGARITHM),
    "a size shrinks": lambda: certified("1, s", shape=Shape({"d": Growth(-1, -1)})),
    "idle columns lower kappa": lambda: certified("d * kappa, 1", shape=Shape({"d": Growth(0, 1)})),
    "idle columns lower col_min": lambda: certified("d * col_min, 1", shape=Shape({"d": Growth(0, 1)})),
    "repeated columns lower c_min": lambda: certified("d * c_min, 1", shape=Shape({"d": Growth(1, 1)})),
    "blocks lend each other the cone": lambda: certified(
        "s * compat(1/2), 1", on=TIED | {"X": [[1, 1], [0, "1/9"]], "eps": [0, 0]}, X=HALF
    ),
    "best subset is not convex": lambda: certified(
        "norm1(b), 1", let=("b = argmin(norm2(Y - X @ b)**2, norm0(b) <= s)",)
    ),
    "nor is it in another spelling": lambda: certified(
        "norm1(b), 1", let=("b = argmin(norm2(Y - X @ b)**2 + len(supp(b)) / 2)",)
    ),
    "a penalty that is zero at the minimiser still counts": lambda: certified(
        "norm1(Y), 1", "theta_hat == 0", shape=Shape(), theta_star=1
    ),
    "an objective has terms of unlike order": lambda: certified(
        "norm1(b), 1", let=("b = argmin(norm2(Y - X @ b)**2 + n * norm2(b)**2)",)
    ),
    "an objective prefers one copy": lambda: certified(
        "norm1(b), 1", on=ONE | {"j": 0}, let=("b = argmin(norm2(Y - X @ b)**2 + n * b[j])",)
    ),
    "an estimator that is not used needs its minimiser": lambda: certified(
        "lam, 1", shape=Shape(), let=("b = argmin(norm1(b), norminf(b) <= 2 - lam)",), lam=1
    ),
    "entries in different blocks are equated": lambda: certified(
        LOST, "all(all((X.T @ X)[i, k] == (X.T @ X)[i, i] for k in range(d)) for i in range(d))", X=HALF
    ),
    "an orthonormal design does not stay so": lambda: certified("n, 1", "X.T @ X / n == I"),
    "the noise has no law": lambda: certified(
        "expectation(norm1(X @ theta_star)), 1", on=ONE | {"sigma": 1, "law": "spike"}
    ),
}


@pytest.mark.parametrize("fault", FORGED)
def test_a_forged_family_is_refused(fault):
    with pytest.raises(NoLaw):
        FORGED[fault]()


def test_more_rows_make_up_for_a_logarithm():
    shape = Shape({"n": Growth(3, 3), "d": Growth(1, 1)}, blocks=True)
    assert certified(LOST, "n >= s * log(d)", on=WIDE, shape=shape, X=HALF) == [k_to(HALF)]


@pytest.mark.parametrize("term", ["kappa", "compat(3)", "compat(1, S | Sc)"])
@pytest.mark.parametrize("theta_star", [[1, 0], [1, 1]])
def test_the_cone_constants_of_blocks_follow_their_law(term, theta_star):
    claim, family = statement(f"{term} > 0"), Family(BLOCKS, {})
    data = WIDE | {"theta_star": theta_star} | ({"X": [[2, 1], [0, 1]]} if all(theta_star) else {})
    first = world_of(claim, data)
    later = world_of(claim, member(claim, data, lengths(first), family, k=2))
    assert Laws(first, BLOCKS).of(side := claim.conclusion.args[0]).factor.power_of(K) == -1
    assert overlap(first.value(side), later.value(side) * 2)
