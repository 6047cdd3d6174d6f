"""The axioms that are built in code, against the exact evaluator. Terms that a schema refuses are drawn again."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest
from fuzzing import SETTING, indices, source, world

from claims.core.errors import BadInput
from claims.core.terms import call, logic
from claims.kernel.evaluate.truth import FALSE, TRUE
from claims.kernel.proof.fact import ALWAYS
from claims.kernel.proof.schemas import SCHEMAS
from claims.search.margin import minimiser_worlds
from claims.syntax.stored.certificates import NamedGoal

_FIT = "norm2(Y - X @ w)**2"
_SETTINGS = [
    replace(SETTING, let=(f"w = {definition}",))
    for definition in (
        "lasso(t)",
        f"argmin({_FIT} + a * norm2(w)**2 + b * norm1(w))",
        f"argmin({_FIT} + t * norminf(w) + dot(u, w) + norm2(w)**2)",
        f"argmin({_FIT} + dot(abs(u), abs(w)), w >= 0)",
        f"argmin({_FIT}, norm1(w) <= t, w[Sc] == 0)",
        f"argmin({_FIT}, norm0(w) <= 1)",
        f"argmin({_FIT} + t * norm0(w))",
        "argmin(norm1(w), norminf(X.T @ (Y - X @ w)) <= t)",
    )
]
_LASSO = [SETTING, replace(SETTING, zero_penalty=True), replace(SETTING, loss_scale="1", penalty_scale="2")]
_POINTS = [{"w": "{d}"}, {"w": "w / 2"}, {"w": "abs(w)[S] / 3"}, {"theta_hat": "{d}"}, {"theta_alt": "{d}"}]
_PULLS = [
    {"b": "theta_hat", "u": "X.T @ (Y - X @ theta_hat) / n"},
    {"b": "theta_hat", "u": "2 * X.T @ (Y - X @ theta_hat)"},
    {"b": "w", "u": "X.T @ (Y - X @ w) / n"},
    {"b": "w", "u": "2 * X.T @ (Y - X @ w)"},
    {"b": "w", "u": "2 * X.T @ (Y - X @ w) - 2 * a * w"},
]
_ALL = [{"A": "all({statement} for k in {domain})"}, {"A": "all(p[k] {relation} {number} for k in range(n))"}]
_OVER_EVERYTHING = [
    {"A": "all(dot(u, x) <= a * norm1(x) for x in vectors(d))", "i": "{d}"},
    {"A": "all(norm1(u[K]) <= {number} for K in sets(d))", "i": "{set}"},
]
_EXTREMES = [{"a": f"{op}({{number}} for k in {{domain}})"} for op in ("max", "min")] + [{"a": "max({n})"}]
_SUMS = [{"a": "sum({number} for k in {domain})"}, {"a": "sum({n})"}]
_EVENT = "{statement} or dot(p, eps) > 0"
_EVENTS = [
    {"A": "{statement}", "B": "{statement}"},
    {"A": _EVENT, "B": "theta_hat[j] > 0 or {statement}", "H": "{statement}"},
    {"A": "theta_hat[j] == 0", "B": "theta_hat[j] != 0"},
    {"A": "theta_hat[j] > 0", "B": "norm0(theta_hat) > 0"},
    {"A": "dot(p, eps) > 0", "B": "dot(p, eps) > a", "H": "a < 0"},
]
_RIVALS = [
    {"A": event, "v": point}
    for event in ("theta_hat[j] == 0", "theta_hat[j] != 0", "norm0(theta_hat) <= 1", "{statement}")
    for point in ("theta_hat", "theta_alt", "pinv(X) @ X @ theta_hat", "0 * theta_hat", "{d}")
]
_OWN_RIVALS = [
    {"A": event, "b": "w", "v": point}
    for event in ("w[j] == 0", "w[j] != 0", "norm0(w) <= 1", "w[j] > a or {statement}")
    for point in ("w", "pinv(X) @ X @ w", "0 * w", "w / 2", "{d}")
] + [{**terms, "b": "theta_hat"} for terms in _RIVALS]
_MOMENTS = [{"a": x, "b": "{number}"} for x in ("{number}", "norm1(Delta)", "theta_hat[j] - a", "dot(p, eps)**2")]
_HOLES = [
    {"x": "a", "a": "{number} + sqrt(abs(a))", "u": "{number}", "v": "b"},
    {"x": "u", "a": "{number} * norm1(u)", "u": "u[T]", "v": "u[U]"},
    {"x": "T", "a": "{number} + len(T)", "u": "{set}", "v": "{set}"},
    {"x": "X", "a": "{number} + rank(X)", "u": "X[:, T]", "v": "X[:, U]"},
    {"x": "a", "a": "prob(dot(p, eps) > a)", "u": "{number}", "v": "b"},
    {"x": "a", "a": "prob(a > 0)", "u": "dot(p, eps)", "v": "0"},
]
_CONSTANTS = [{"A": f"{low} <= {x} and {x} < 3"} for low in (1, 2) for x in ("log(7)", "exp(1)", "sqrt(2)", "2**(1/3)")]
_COUNTS = [{"a": x} for x in ("{number}", "len({set}) - rank({nd})", "norm0({d}) * n - d", "s / n", "s - 1/2")]

# The terms to try, in which {kind} is a random one; the indices to add to them; the settings.
DRAWS = {
    "for all": (_ALL, "i", _LASSO),
    "choice of an index": (_ALL, "i", _LASSO),
    "definition of an extreme": (_EXTREMES, "i", _LASSO),
    "an extreme is attained": (_EXTREMES, "i", _LASSO),
    "some term is at least the mean": (_SUMS, "i", _LASSO),
    "a sum of terms that are not negative": (_SUMS, "ik", _LASSO),
    "counting": (_COUNTS, "", _LASSO),
    "value of a constant": (_CONSTANTS, "", _LASSO),
    "equals for equals": (_HOLES, "", _LASSO),
    "feasibility": (_POINTS, "", _SETTINGS),
    "optimality/minimum": (_POINTS, "", _SETTINGS + _LASSO),
    "optimality/first order": (_POINTS, "", _SETTINGS + _LASSO),
    "KKT conditions": (_PULLS, "", _SETTINGS + _LASSO),
    "a minimiser exists": (_EVENTS, "", _LASSO),
    "a point that is as good is a minimiser": (_RIVALS, "", _LASSO),
    "a point that is as good is a minimiser/any estimator": (_OWN_RIVALS, "", _SETTINGS + _LASSO),
    "Markov's inequality/of minimisers": (_MOMENTS, "", _LASSO),
    "the same minimiser": (_EVENTS, "", _LASSO),
    "probability is monotone": (_EVENTS, "", _LASSO),
    "probability is additive": (_EVENTS, "", _LASSO),
    "probability of the complement": (_EVENTS, "", _LASSO),
    "an event that is not random": ([{"H": "{statement}"}, {"H": _EVENT}], "", _LASSO),
    "union bound": ([{"A": f"any({x} for k in {{domain}})"} for x in (_EVENT, "(X.T @ eps)[k] > a")], "", _LASSO),
    "for every noise": ([{"A": _EVENT}], "", _LASSO),
    "expectation is monotone": ([{"a": "-abs({number})", "b": "{number}", "c": "{number} + norm1(eps)"}], "", _LASSO),
}


class _Sources(dict):
    def __init__(self, random, indices):
        self.random, self.indices = random, indices

    def __missing__(self, kind):
        return source(self.random, kind, self.random.randint(0, 2), ("j",) if kind == "domain" else self.indices)


IN_TEST_EUCLIDEAN = ("Cauchy-Schwarz/for sums", "KKT conditions/of any norm")


def evaluable(statement):
    """Under a finite law everything is integrable, and what holds for every noise has probability 1."""
    if statement.op == "integrable":
        return ALWAYS
    if statement.op == "always":
        return logic("==", call("prob", *statement.args), SETTING.read("1", None))
    return statement.with_args(*map(evaluable, statement.args)) if statement.op == "and" else statement


def truth(schema, goal, each, terms, labels):
    """None if the premise is not met. Indices range over all values, but for one that is said to exist."""
    if labels:
        label, size = labels[-1], next(iter(terms.values())).index.length
        found = [truth(schema, goal, each, terms | {label: k}, labels[:-1]) for k in indices(each, size)]
        if label == schema.exists:
            return TRUE if TRUE in found else FALSE if {*found} == {FALSE} else None
        return FALSE if FALSE in found else TRUE if TRUE in found else None
    assume, says = map(evaluable, schema.build(goal, terms))
    if schema.rests_on:
        if each.truth(logic("==", call("prob", schema.rests_on(goal, terms)), SETTING.read("1", None))) is not TRUE:
            return None
        each = each.outcomes[0][1]
    return each.truth(says) if each.truth(assume) is TRUE else None


def assert_holds(key, schema, cases):
    random, seen, (drawn, labels, settings) = Random(key), Counter(), DRAWS[key]
    for _ in range(20 * cases):
        setting = random.choice(settings)
        texts = {
            label: text.format_map(_Sources(random, ("j", "k", "k") if "for k" in text else ("j",)))
            for label, text in random.choice(drawn).items()
        }
        with suppress(BadInput):
            terms = {label: setting.read(text, None) for label, text in texts.items()}
            if (first := world(random, setting)).in_setting:
                varying = replace(setting, formula="theta_hat[j] > 0")
                each = random.choice(minimiser_worlds(varying, first))
                seen[truth(schema, NamedGoal.of(setting), each, terms, labels)] += 1
                assert not seen[FALSE], f"it is false for {texts} on {each.instance}"
        if seen[TRUE] == cases:
            return
    raise AssertionError("its premise is seldom met")


@pytest.mark.parametrize("cases", [40, pytest.param(1000, marks=pytest.mark.thorough)])
@pytest.mark.parametrize("key", [key for key in SCHEMAS if key not in IN_TEST_EUCLIDEAN])
def test_a_schema_holds(key, cases):
    assert_holds(key, SCHEMAS[key], cases)


def test_for_all_holds_of_vectors_and_sets(monkeypatch):
    monkeypatch.setitem(DRAWS, "for all", (_OVER_EVERYTHING, "", _LASSO))
    assert_holds("for all", SCHEMAS["for all"], 20)
    with pytest.raises(AssertionError, match="it is false"):
        assert_holds("for all", _without_premise("for all"), 300)


def _without_premise(key):
    return replace(SCHEMAS[key], build=lambda goal, terms: (ALWAYS, SCHEMAS[key].build(goal, terms)[1]))


@pytest.mark.parametrize(
    ("key", "wrong"),
    [
        ("an extreme is attained", replace(SCHEMAS["an extreme is attained"], exists="")),
        ("choice of an index", replace(SCHEMAS["choice of an index"], exists="")),
        ("probability is monotone", replace(SCHEMAS["probability is monotone"], rests_on=None)),
        *((key, _without_premise(key)) for key in ("for all", "optimality/minimum", "equals for equals")),
        *((key, _without_premise(key)) for key in SCHEMAS if key.startswith("a point that is as good")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_schema_would_be_caught(key, wrong):
    with pytest.raises(AssertionError, match="it is false"):
        assert_holds(key, wrong, 300)
