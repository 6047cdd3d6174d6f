"""Sizes, matrices and functions of the user's, as they are declared and as an instance gives them."""

import re

import pytest

from claims import BadInput
from claims.audit.single import evaluate
from claims.syntax.statement import Statement

MODEL = {"X": [[1, 1]], "theta_star": [3, 0], "eps": [1], "lam": 1}
OWN = Statement(
    "norm1(A @ v) + f(v) + len(T) > 0", vectors=("v:k",), sets=("T:r",), matrices=("A:m,k",), functions=("f",)
)
DATA = {"A": [[1, 1]], "v": [1, 2], "T": [0], "r": 2, "f": [{"at": "elsewhere", "value": 0}]}


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ({"matrices": ("A",)}, "A:m,k"),
        ({"vectors": ("v:m,k",)}, "with one size"),
        ({"vectors": ("v:3",)}, "a size is n, d or a new name"),
        ({"vectors": ("v:s",)}, "a size is n, d or a new name"),
        ({"vectors": ("v:multipliers",)}, "a size is n, d or a new name"),
        ({"vectors": ("v:m",), "scalars": ("m",)}, "it is a size"),
        ({"scalars": ("v:m",)}, "only a vector, a set or a matrix has sizes"),
        ({"functions": ("sqrt",)}, "already has a meaning"),
        ({"vectors": tuple(f"v{k}:m{k}" for k in range(9))}, "the limit is 8"),
        ({"functions": ("f",), "assume": ("f(1) > f(1, 2)",)}, "in one place"),
    ],
)
def test_a_declaration_is_refused_with_the_cause(names, cause):
    with pytest.raises(BadInput, match=re.escape(cause)):
        Statement("n > 0", **names)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"v": [1, 2, 3]}, "v makes k 3, but A, which is a matrix that is m by k, makes it 2"),
        ({"k": 3}, "the arrays make it 2"),
        ({"r": None}, "r is missing"),
        ({"r": 10**6}, "with a set, the limit is 20,000"),
        ({"T": [2]}, "T must list indices"),
        ({"other counts": {"p": [1]}}, "no size of the claim"),
        ({"f": 3}, '"at"'),
        ({"f": [{"at": [[1]], "value": 0}]}, "an argument of f"),
        ({"f": [{"at": [[1, 2]], "value": x} for x in (0, 1)]}, "two values at one argument"),
    ],
)
def test_an_instance_is_refused_with_the_cause(changes, cause):
    assert evaluate(OWN, DATA).holds
    with pytest.raises(BadInput, match=re.escape(cause)):
        evaluate(OWN, {key: value for key, value in (DATA | changes).items() if value is not None})


@pytest.mark.parametrize("label", ["multipliers", "row_counts", "counts", "points", "outer", "diag", "vectors", "sets"])
def test_a_name_of_the_users_may_be_a_later_word_of_ours(label):
    assert evaluate(Statement(f"2 {label} > norm1(theta_hat)", scalars=(label,)), MODEL | {label: 3}).holds
    assert evaluate(Statement(f"X {label} == 3", vectors=(label,)), MODEL | {label: [1, 2]}).holds


@pytest.mark.parametrize("label", ["c_min", "c_max"])
def test_a_design_too_large_for_its_eigenvalues_is_refused_before_its_entries_are_read(label):
    with pytest.raises(BadInput, match="the limit is 1,000"):
        evaluate(Statement(f"{label} > 0"), {"X": [[None] * 1001] * 1001})


def test_a_claim_outside_the_model_takes_an_instance_of_it():
    assert evaluate(Statement("n < d"), MODEL | {"theta_hat": [3, 0]}).holds
