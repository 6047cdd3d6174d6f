import pytest

from claims import BadInput, check

NAMES = {"vectors": ["u:m", "v:m"], "sets": "T:m"}


@pytest.mark.parametrize("row", ["vᵀ", "v^T", "v.T"])
def test_a_column_times_a_row_is_no_inner_product(row):
    with pytest.raises(BadInput, match=r"outer\(u, v\)"):
        check(f"u @ {row} == 0", **NAMES)


def test_the_identity_beside_diag_or_outer_is_whole():
    assert check("(I - diag(ones(m)[T])) @ v == 0", **NAMES).verdict == "refuted"
    assert check("trace(I + outer(u[T], u[T])) >= m", **NAMES).verdict == "proved"
