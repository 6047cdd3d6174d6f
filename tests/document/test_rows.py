"""Numbers, gaps and rows that are typed by hand are layout, and no arithmetic."""

import pytest
from documents import SETTING, links, readings, spelled

BOUND = r"\|w\|_2 \le \|w\|_1"


@pytest.mark.parametrize(
    "display",
    [
        rf"{BOUND} \ \ \ \ (3)",
        rf"{BOUND} ~~~~(2).",
        rf"{BOUND} \qquad (2.1)",
        rf"{BOUND} \quad -(4)",
        rf"{BOUND} --- (4)",
        rf"{BOUND} \cdots (4)",
        rf"{BOUND}, (4)",
        rf"(3)\quad {BOUND}",
    ],
)
def test_a_number_that_is_set_apart_is_dropped(tmp_path, display):
    assert readings(tmp_path, rf"\[{display}\]") == spelled("norm2(w) <= norm1(w)")


@pytest.mark.parametrize("display", [rf"{BOUND} (3)", rf"{BOUND} - (3)", rf"(3) \, {BOUND}", rf"{BOUND}      (2.1)"])
def test_a_number_that_may_be_a_factor_is_unread(tmp_path, display):
    assert readings(tmp_path, rf"\[{display}\]") == [None]


def test_a_numeral_in_brackets_stays_where_it_is_needed(tmp_path):
    assert readings(tmp_path, r"\[a = (3)\] and \[a \le \log(2)\]") == spelled("a == 3", "a <= log(2)")


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"\[a \le n \ \ \ \ s \le p + 1\]", ("a <= n", "s <= d + 1")),
        (r"\[a \;\;\; \le \;\;\; n\]", ("a <= n",)),
        (r"\begin{align*}&a = n\\&-s \le p\end{align*}", (None, None)),
        (r"\begin{align*}&a = n,\\&-s \le p\end{align*}", ("a == n", "-s <= d")),
        (r"\[a = n \quad + s \le p\]", ("a == n + s", "n + s <= d")),
        (r"\[a \le n \qquad (2) \qquad s \le p + 1 \qquad (3)\]", ("a <= n", "s <= d + 1")),
        (r"\begin{align*}a &= n\\&-s \le p\end{align*}", ("a == n - s", "n - s <= d")),
    ],
)
def test_gaps_and_rows_keep_statements_apart(tmp_path, display, expected):
    assert readings(tmp_path, display) == spelled(*expected)


def test_each_case_in_a_row_keeps_its_own_condition(tmp_path):
    found = links(tmp_path, r"\[a = n \text{ if } a > 1, \qquad a = s \text{ if } a < 1\]")
    assert [[SETTING.write(each) for each in link.conditions] for link in found] == [["a > 1"], ["a < 1"]]
