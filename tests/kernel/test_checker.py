"""Certificates that were written or altered to deceive. `accept` refuses each, and only ever by BadCertificate."""

import copy
from contextlib import suppress
from dataclasses import replace
from functools import cache
from random import Random

import pytest
from fuzzing import source
from support import PENALTY, statement

from claims.core.errors import BadCertificate
from claims.kernel.proof.axioms import AXIOMS
from claims.kernel.proof.schemas import SCHEMAS
from claims.prove.accept import accept
from claims.prove.proof import prove
from claims.search.refute import refute

OBVIOUS = {"rule": "cases", "on": 0, "cases": []}  # the denial of the line has no alternative at all
NAMES = {"k": "column", "m": "column", "w": "d"}
POSITIVE = "all(eps[i] > 0 for i in range(n))"
NOISY_LOOP, FIXED_LOOP = (f"all({vector}[i] > 0 for i in range(d))" for vector in ("(X.T @ eps)", "theta_star"))
SPARSE = {"let": ("b = argmin(norm2(Y - X @ b)**2, norm0(b) <= 1)",)}
BOXED = {"let": ("b = argmin(norm2(Y - X @ b)**2, b >= 0)",)}


def use(fact, number=0, **terms):
    return {"fact": fact, "with": terms, "number": number}


def citing(*uses, witnesses=(), names=NAMES, formula="0 == 0"):
    """A proof of something obvious that cites these facts, so it is refused only if one of them is out of order."""
    first = {"says": "0 == 0", "absurd": OBVIOUS}
    last = {"says": formula, "absurd": OBVIOUS, "using": list(uses)}
    return {"lines": [first, last], "names": names, "witnesses": list(witnesses)}


def chosen(loop, index="k"):
    return use("choice of an index", A=loop, i=index)


SURE = {"A": "0 != 0", "B": "norm1(eps) > 0"}
GRADIENT = "X.T @ (Y - X @ theta_hat) / n"
CENTRED = "all(expectation(dot(v, eps)) == 0 for v in vectors(n))"
TAIL = {"a": "1", "b": "1"}


@pytest.mark.parametrize(
    ("fair", "unfair", "reason"),
    [
        (use("for all", A=FIXED_LOOP, i="j"), {"i": "X[:, j]"}, "no fitting term"),
        (use("for all", A=FIXED_LOOP, i="j"), {"A": POSITIVE}, "no fitting term"),
        (use("for all", A=FIXED_LOOP, i="j"), {"A": FIXED_LOOP.replace("all", "any")}, "no fitting term"),
        (use("for all", A=CENTRED, i="X @ w"), {"i": "eps"}, "moves with the noise"),
        (use("for all", A=CENTRED, i="X @ w"), {"i": "X @ Delta"}, "moves with the noise"),
        (use("for all", A="all(prob(norm1(Y) > len(T)) > 0 for T in sets(d))", i="S"), {"i": "supp(Delta)"}, "moves"),
        (use("for all", A="all(some(Delta != v) for v in vectors(d))", i="w"), {"i": "Delta"}, "moves"),
        (use("for all", A="all(dot(v, Y) > 0 for v in vectors(n))", i="eps"), {"i": "w"}, "no fitting term"),
        (use("counting", a="s - rank"), {"a": "lam"}, "to be whole"),
        (use("counting", a="s - rank"), {"a": "s / n"}, "to be whole"),
        (use("counting", a="s - rank"), {"a": "s / 2"}, "to be whole"),
        (use("counting", a="s - rank"), {"a": "sqrt(s)"}, "to be whole"),
        (use("value of a constant", A="log(3) < 2"), {"A": "log(3) < 1"}, "wrong value"),
        (use("value of a constant", A="log(3) < 2"), {"A": "n < 2"}, "wrong value"),
        (use("KKT conditions", b="theta_hat", u=GRADIENT), {"u": f"2 * {GRADIENT}"}, "wrong gradient"),
        (use("KKT conditions", b="theta_hat", u=GRADIENT), {"b": "theta_alt"}, "wrong gradient"),
        (use("KKT conditions", b="theta_hat", u=GRADIENT), {"b": "theta_star"}, "no estimator"),
        (use("sub-Gaussian tail", p="X[:, j]", **TAIL), {"p": "eps"}, "moves with the noise"),
        (use("sub-Gaussian tail", p="X[:, j]", **TAIL), {"p": "X @ theta_hat"}, "moves with the noise"),
        (use("sub-Gaussian tail", p="X[:, j]", **TAIL), {"p": "X[:, S] @ w + Y"}, "moves with the noise"),
        (use("Markov's inequality", a="norm1(eps)", b="1"), {"a": "theta_hat[j]"}, "moves with the noise"),
        (use("an event that is not random", H="lam > 1"), {"H": "norm1(eps) > 1"}, "assumes something"),
        (use("probability is monotone", 1, **SURE), {"A": "norm1(Y) > 0"}, "needs more than line 1"),
        (use("probability is monotone", 1, **SURE), {"H": "norm1(Y) > 0"}, "assumes something"),
        (use("for every noise", 1, A="norm1(eps) >= 0"), {"A": "norm1(eps) > 0"}, "needs more than line 1"),
        (use("union bound", A="any(eps[i] > 0 for i in range(n))"), {"A": "any(Delta > 0)"}, "every minimiser"),
        (use("union bound", A="any(Y > 0)"), {"A": "any(w[i] > 0 for i in supp(X.T @ eps))"}, "moves with the noise"),
        (use("equals for equals", x="t", a="prob(t > 1)", u="lam", v="1"), {"u": "norm1(eps)"}, "at every noise"),
        (use("equals for equals", x="t", a="t**2", u="lam", v="2"), {"a": "(-1)**t"}, "in an exponent"),
        (use("definition of the l1 norm", u="w"), {"u": "X"}, "wrong terms"),
    ],
)
def test_a_fact_is_refused_for_terms_that_it_does_not_hold_of(fair, unfair, reason):
    accept(statement("0 == 0"), citing(fair))
    with pytest.raises(BadCertificate, match=reason):
        accept(statement("0 == 0"), citing(fair | {"with": fair["with"] | unfair}))


@pytest.mark.parametrize(
    ("cited", "fair", "unfair", "reason"),
    [
        (use("Gaussian covariance", p="X[:, j]", q="X[:, j]"), {"noise": "gaussian"}, {}, "need not be Gaussian"),
        (use("probability is monotone", 1, **SURE), {}, {"assume": ("norm1(eps) <= 1",)}, "at every noise"),
        (use("probability is monotone", 1, **SURE), {}, {"assume": ("norm0(theta_alt) <= 1",)}, "at every noise"),
        (use("probability is monotone", 1, **SURE), {}, BOXED, "at every noise"),
        (use("optimality/first order", b="w"), BOXED, SPARSE, "as convex"),
        (use("KKT conditions", b="b", u="X.T @ (Y - X @ b) / n"), {"let": ("b = lasso(t)",)}, BOXED, "no estimator"),
        (use("hypothesis", 1), {"assume": ("lam > 1",)}, {"hints": ("lam > 1",)}, "not there"),
    ],
)
def test_a_fact_is_refused_in_a_setting_that_it_does_not_hold_in(cited, fair, unfair, reason):
    accept(replace(statement("0 == 0"), **fair), citing(cited))
    with pytest.raises(BadCertificate, match=reason):
        accept(replace(statement("0 == 0"), **unfair), citing(cited))


@pytest.mark.parametrize(
    ("certificate", "reason"),
    [
        (citing(chosen(FIXED_LOOP)), "was not chosen"),
        (citing(witnesses=[chosen(FIXED_LOOP), chosen(NOISY_LOOP)]), "in use"),
        (citing(witnesses=[chosen(FIXED_LOOP.replace("> 0", "> w[k]"))]), "in use"),
        (citing(witnesses=[chosen(FIXED_LOOP.replace("> 0", "> w[m]")), chosen(FIXED_LOOP, "m")]), "in use"),
        (citing(witnesses=[chosen(FIXED_LOOP, "j")], formula="ones(d)[j] == 1"), "in use"),
        (citing(witnesses=[use("rank and nullity", M="X", u="theta_star")]), "in use"),
        (citing(use("sub-Gaussian tail", p="X[:, k]", **TAIL), witnesses=[chosen(NOISY_LOOP)]), "witness fixed"),
        (
            citing(
                use("sub-Gaussian tail", p="X[:, m]", **TAIL),
                witnesses=[chosen(NOISY_LOOP), chosen(FIXED_LOOP.replace("> 0", "> w[k]"), "m")],
            ),
            "witness fixed",
        ),
        (citing(use("for every noise", 1, A="abs(w[k]) >= 0"), witnesses=[chosen(NOISY_LOOP)]), "at every noise"),
        (
            citing(
                use("for all", A=CENTRED, i="X @ w"), witnesses=[chosen("all(X @ v != Y for v in vectors(d))", "w")]
            ),
            "witness fixed",
        ),
        (citing(witnesses=[chosen("all(v != w for v in vectors(d))", "w")]), "in use"),
        (citing(names={"w": "vector:m"}), "unknown sort"),
        (citing(use("for every noise", 2, A="0 == 0")), "not before it"),
        (citing(use("wishful thinking")), "unknown fact"),
        (citing(names={"lam": "d"}), "second meaning"),
        (citing(names={"A": "statement"}), "unknown sort"),
        ({"lines": []}, "empty"),
    ],
)
def test_names_and_witnesses_are_kept_in_order(certificate, reason):
    with pytest.raises(BadCertificate, match=reason):
        accept(statement((certificate["lines"] or [{"says": "0 == 0"}])[-1]["says"]), certificate)


def test_what_holds_of_each_fixed_vector_is_not_proved_of_the_noise():
    def proved(vector):
        formula = f"expectation(dot({vector}, eps)) == 0"
        using = [use("hypothesis", 1), use("for all", A=CENTRED, i=vector)]
        cases = [{"rule": "clash", "between": between} for between in ([1, 3], [0, 3])]
        line = {"says": formula, "using": using, "absurd": {"rule": "cases", "on": 2, "cases": cases}}
        return accept(statement(formula, CENTRED), {"lines": [line]})

    assert proved("ones(n)").steps
    with pytest.raises(BadCertificate, match="moves with the noise"):
        proved("eps")


def test_a_witness_that_does_not_move_may_stand_in_an_event():
    tail = use("sub-Gaussian tail", p="X[:, k]", **TAIL)
    assert "sub-Gaussian tail" in accept(statement("0 == 0"), citing(tail, witnesses=[chosen(FIXED_LOOP)])).facts


def test_a_name_that_cancels_still_decides_which_minimisers_vary():
    formula = "some(b[j] == 0) or not some(b[j] == 0 and theta_hat[j] == theta_hat[j])"
    certificate = {"lines": [{"says": formula, "absurd": {"rule": "clash", "between": [1, 2]}}]}
    accept(statement(formula, let=("b = lasso(t)",)), certificate)
    with pytest.raises(BadCertificate, match="under another"):
        accept(statement(formula, let=("b = argmin(norm2(b - theta_hat)**2)",)), certificate)


def summing(*products):
    return {"rule": "sum", "products": list(products)}


@pytest.mark.parametrize(
    ("formula", "absurd"),
    [
        ("a > 0", summing()),
        ("a > 0", summing({"of": [], "times": "-1"})),
        ("a > 0", summing({"of": [0], "times": "-1"}, {"of": [], "times": "a"})),
        ("a**2 > 0", summing({"of": [], "square": "a"}, {"of": [0], "times": "-a"})),
        ("a >= 0", summing({"of": [0], "times": "0"})),
        ("a >= 0", summing({"of": [0], "times": "1 / a"})),
        ("a > 0", {"rule": "cases", "on": 0, "cases": []}),
        ("a > 0", {"rule": "cases", "on": "a > 0", "cases": [{"rule": "clash", "between": [0, 1]}]}),
        ("a > 0", {"rule": "clash", "between": [0, -1]}),
        ("a / a == a / a", OBVIOUS),
        ("0 * log(a) == 0", OBVIOUS),
        ("max(theta_star[S]) >= max(theta_star[S])", OBVIOUS),
        ("0 * expectation(exp(exp(sum(eps)))) == 0", OBVIOUS),
        ("prob(0 / norm1(eps) == 0) == 1", OBVIOUS),
    ],
)
def test_a_refutation_that_is_none_is_refused(formula, absurd):
    with pytest.raises(BadCertificate):
        accept(statement(formula, scalars="a"), {"lines": [{"says": formula, "absurd": absurd}]})


SLOW = statement("norm2(X @ Delta)**2 / n <= 3 * lam * norm1(theta_star)", PENALTY)
CONE = statement("norm1(Delta[Sc]) <= 3 * norm1(Delta[S])", PENALTY)
ZERO = statement("norm1(theta_hat) == 0", "lam >= norminf(X.T @ Y) / n")
LOOP = statement("all(theta_hat[k] * theta_alt[k] >= 0 for k in range(d))")
EVENT = statement("prob(norminf(eps) >= t) <= 2 * n * exp(-t**2 / (2 * sigma**2))")
PATH = statement("norm1(b) <= norm1(theta_hat)", "t > lam", let=("b = lasso(t)",))
# Each true statement, with a false one that differs from it in a constant, a hypothesis or an objective.
TWINS = [
    (SLOW, replace(SLOW, formula=SLOW.formula.replace("3 *", "0.3 *"))),
    (SLOW, replace(SLOW, assume=(PENALTY.replace("2 *", "0.2 *"),))),
    (SLOW, replace(SLOW, assume=())),
    (SLOW, replace(SLOW, penalty_scale="10")),
    (CONE, replace(CONE, formula=CONE.formula.replace("3 *", "0.5 *"))),
    (CONE, replace(CONE, loss_scale="10")),
    (ZERO, replace(ZERO, loss_scale="1")),
    (LOOP, replace(LOOP, zero_penalty=True)),
    (LOOP, replace(LOOP, formula=LOOP.formula.replace(">=", ">"))),
    (EVENT, replace(EVENT, formula=EVENT.formula.replace("2 * n *", "1/2 *"))),
    (PATH, replace(PATH, let=("b = lasso(t / 2)",))),
    (PATH, replace(PATH, assume=("t < lam",))),
]


@cache
def certificate_of(true):
    return prove(true).certificate


def retitled(certificate, formula):
    certificate = copy.deepcopy(certificate)
    certificate["lines"][-1]["says"] = formula
    return certificate


@pytest.mark.parametrize(("true", "false"), TWINS)
def test_no_proof_of_a_true_statement_serves_a_false_one(true, false):
    assert refute(false).counterexamples
    assert accept(true, certificate_of(true)).steps[-1].says == true.formula
    for other, _ in TWINS:
        for certificate in (certificate_of(other), retitled(certificate_of(other), false.formula)):
            with pytest.raises(BadCertificate):
                accept(false, certificate)


def test_a_proof_of_a_claim_is_none_of_a_contradiction():
    with pytest.raises(BadCertificate):
        accept(SLOW, retitled(certificate_of(SLOW), "0 != 0"), contradiction=True)


def places(value):
    for key in range(len(value)) if isinstance(value, list) else list(value) if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


JUNK = [None, True, -1, 10**30, 0.5, "", " ", "\0", "\ud800", "(" * 500, "#1", "I", "1/0", "lambda: 0", [], [[]], {}]


def altered(certificate, random):
    certificate = copy.deepcopy(certificate)
    for _ in range(random.randint(1, 3)):
        found = list(places(certificate))
        if not found:
            break
        parent, key = random.choice(found)
        old = parent[key]
        options = [random.choice(JUNK), *random.choices([x[k] for x, k in found if type(x[k]) is type(old)], k=3)]
        if key == "fact":
            options += random.sample([*AXIOMS, *SCHEMAS], 4)
        elif isinstance(old, str):
            kind = random.choice(["number", "statement", "d", "set", "nd"])
            options += [f"-({old})", f"({old}) / 2", old.replace("<=", "<"), source(random, kind, 2)]
        elif isinstance(old, int):
            options += [old + 1, old - 1]
        if random.random() < 0.15:
            del parent[key]
        else:
            parent[key] = copy.deepcopy(random.choice(options))
    return certificate


@pytest.mark.parametrize("count", [60, pytest.param(3000, marks=pytest.mark.thorough)])
@pytest.mark.parametrize(("true", "false"), TWINS)
def test_no_altered_certificate_proves_a_false_statement(true, false, count):
    random = Random(repr(false))
    for _ in range(count):
        with pytest.raises(BadCertificate):
            accept(false, altered(retitled(certificate_of(true), false.formula), random))
        with suppress(BadCertificate):  # some changes are harmless, and then the proof can be printed
            assert accept(true, altered(certificate_of(true), random)).steps


LOOPS = "".join(f" for k{k} in range(d)" for k in range(40))


def nested(template, innermost, depth):
    for _ in range(depth):
        innermost = template(innermost)
    return innermost


@pytest.mark.parametrize(
    "value",
    [
        *JUNK,
        {"lines": [{"says": "lam > 1", "absurd": nested(lambda x: OBVIOUS | {"cases": [x]}, OBVIOUS, 5000)}]},
        *(
            {"lines": [{"says": "lam > 1", "absurd": summing({"of": [0], "times": weight})}]}
            for weight in (
                nested(lambda x: f"abs({x} * (lam + t + C) - 1)", "s", 18),
                nested(lambda x: f"sum({x} * (lam - theta_star[k]) for k in supp(Delta))", "s", 15),
                "sum(" + " + ".join(f"Delta[k{k}]" for k in range(40)) + LOOPS + ")",
                "(lam + t + C + s + n + d + 1)**64",
                "exp(10**60 * log(3))",
                "sqrt(" + " * ".join(["(10**60 + 7)"] * 50) + " + 1)",
                "len(" + " | ".join(f"supp(Delta + {k} * theta_star)" for k in range(30)) + ")",
                "trace(" + " @ ".join(["(X.T @ X + pinv(X[:, S]) @ X + I)"] * 25) + ")",
            )
        ),
        {"lines": [{"says": "lam > 1", "absurd": summing({"of": [0] * 100_000})}]},
    ],
    ids=lambda value: "",
)
def test_any_json_is_refused_cleanly(value):
    with pytest.raises(BadCertificate):
        accept(statement("lam > 1"), value)


def test_a_long_sum_of_matrices_does_not_stall_the_check_that_it_is_symmetric():
    formula = "eigmin(" + " + ".join(["X.T @ X"] * 40) + ") >= 0"
    accept(statement(formula), {"lines": [{"says": formula, "absurd": OBVIOUS}]})
