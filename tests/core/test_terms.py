"""An ill-typed term cannot be built, and neither substitution nor instantiation captures a name or a size."""

import pickle
from itertools import product
from random import Random

import pytest
from sized_terms import SIZE_PAIRS, Language

from claims.core.errors import IllTyped
from claims.core.model import EPS, D, J, noisy_names
from claims.core.sorts import FUNCTION, NUMBER, STATEMENT, Indices, Matrices, Sets, Vectors
from claims.core.terms import BINDERS, Expr, binder, call, every, instantiated, logic, name, number, ones, sizes_in
from claims.kernel.evaluate.truth import FALSE, TRUE
from claims.syntax.statement import Statement
from claims.syntax.write.text import text

a, m, f = name("a"), name("m"), name("f", FUNCTION)
u, w, A = name("u", Vectors("m")), name("w", Vectors("k")), name("A", Matrices("m", "k"))
T, i = name("T", Sets("m")), name("i", Indices("m"))
POSITIVE = logic(">", call("at", u, i), 0)


@pytest.mark.parametrize(
    "build",
    [
        lambda: u + w,
        lambda: u + a,
        lambda: A @ u,
        lambda: A @ A,
        lambda: call("trace", A),
        lambda: call("at", w, i),
        lambda: call("on", w, T),
        lambda: call("columns", A, T),
        lambda: call("diag", A),
        lambda: call("dot", u),
        lambda: call("re", a, T),
        lambda: call("max", a, u),
        lambda: call("apply", f),
        lambda: call("apply", a, a),
        lambda: call("apply", f, POSITIVE),
        lambda: logic("<=", u, u),
        lambda: logic("==", i, J),
        lambda: logic("and", POSITIVE, a),
        lambda: Expr("identity", sort=A.sort),
        lambda: Expr("number", (), "1", u.sort),
        lambda: name("P", STATEMENT),
        lambda: binder("all", "i", name("k"), POSITIVE),
        lambda: binder("all", "i", m + 1, POSITIVE),
        lambda: binder("all", "i", m, a),
        lambda: binder("all", "m", m, logic(">", m, 0)),
        lambda: binder("sum over", "u", every(u.sort), call("norm1", u)),
        lambda: binder("where", "i", T, POSITIVE),
        lambda: call("norm1", u + u).replace({u + u: a}),
    ],
)
def test_an_ill_typed_term_cannot_be_built(build):
    with pytest.raises(IllTyped):
        build()


@pytest.mark.parametrize("sizes", list(product("mrhd", repeat=3)), ids="".join)
def test_a_size_of_the_users_may_have_the_name_of_one_in_a_signature(sizes):
    p, q, r = sizes
    M, N = name("M", Matrices(p, q)), name("N", Matrices(q, r))
    assert (M @ N).sort is Matrices(p, r)
    assert M.T.sort is call("outer", ones(q), ones(p)).sort is Matrices(q, p)


def test_equal_terms_are_one_object_after_pickling_too():
    loop = binder("all", "i", T, POSITIVE)
    assert pickle.loads(pickle.dumps(loop)) is loop


def test_substitution_captures_no_index():
    setting = Statement("0 == 0", vectors=("u",))
    pairs = setting.read("all(any(u[k] > u[i] for k in range(d)) for i in range(d))")
    instance = pairs.body_at(name("k", J.sort))
    assert "k" in instance.names
    assert text(instance) == "any(u[l] > u[k] for l in range(d))"
    assert pairs.replace({name("i", J.sort): J, D: number(3)}) is pairs
    vector = name("u", Vectors("d"))
    assert "i" in pairs.replace({vector: vector * pairs.body.body.args[1]}).names


def test_no_index_takes_the_name_of_a_size_that_comes_in():
    loop = binder("all", "i", m, logic(">", call("at", u, i), a))
    assert loop.replace({a: call("norm1", ones("i"))}).label != "i"
    assert instantiated(loop, {}, {"m": "i"}).label != "i"


def test_sizes_are_exchanged_at_once():
    term = call("norm1", A @ w) / m + name("k")
    exchanged = instantiated(term, {}, {"m": "k", "k": "m"})
    assert text(exchanged) == "norm1(A @ w) / k + m"
    assert instantiated(exchanged, {}, {"m": "k", "k": "m"}) is term


def test_a_bound_name_does_not_move_with_the_noise():
    loop = binder("all", "b", every(EPS.sort), logic(">", call("dot", name("b", EPS.sort), EPS), 0))
    assert noisy_names(loop, frozenset({"b", "eps"})) == {"eps"}


@pytest.mark.parametrize("sizes", SIZE_PAIRS, ids="".join)
def test_a_substituted_term_has_the_truth_that_the_name_gives(sizes):
    """What comes in for w names x1 and T, which loops may bind."""
    language, compared = Language(Random(str(sizes)), sizes), 0
    old, new = (language.setting.read(source, None) for source in ("w", "x1[T]"))
    for term in language.terms([STATEMENT], 500):
        if "w" in term.names:
            data = language.data()[0]
            kept = [x * (k in data["T"]) for k, x in enumerate(data["x1"])]
            truth = language.world(data | {"w": kept}).truth(term)
            assert {truth, language.world(data).truth(term.replace({old: new}))} != {TRUE, FALSE}, repr(term)
            compared += truth in (TRUE, FALSE)
    assert compared > 20


@pytest.mark.parametrize("sizes", SIZE_PAIRS, ids="".join)
@pytest.mark.parametrize("others", [("i", "k"), ("l", "l"), ("k", "m")], ids="".join)
def test_instantiation_keeps_the_free_names_and_binds_no_size(sizes, others):
    language, table = Language(Random(str(sizes)), sizes, with_vectors=True), dict(zip(sizes, others, strict=True))
    for term in language.terms([STATEMENT, NUMBER], 60):
        found = instantiated(term, {}, table)
        assert found.names == {table.get(label, label) for label in term.names}
        assert sizes_in(found) == {table[size] for size in sizes_in(term)}
        assert not any(loop.label in others for loop in found.walk() if loop.op in BINDERS)
