import operator
from decimal import Decimal, localcontext

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from claims.kernel import numbers
from claims.kernel.numbers import Interval, Undefined, bounds, signs

RATIONALS = st.builds(fmpq, st.integers(-50, 50), st.integers(1, 9))


def decimal(x):
    return Decimal(int(x.p)) / Decimal(int(x.q))


@st.composite
def reals(draw):
    """A number of one of the three forms, and a point of it in 80 digits."""
    x, y, form = draw(RATIONALS), draw(RATIONALS), draw(st.integers(0, 2))
    with localcontext(prec=80):
        if form == 1:
            return numbers.sqrt(abs(x)) * y, decimal(abs(x)).sqrt() * decimal(y)
        point = draw(st.sampled_from([x, y, (x + y) / 2])) if form else x
        return numbers.between(min(x, y), max(x, y)) if form else x, decimal(point)


OPERATIONS = [
    *((function, function) for function in (operator.add, operator.sub, operator.mul)),
    (lambda a, b: a * numbers.inverse(b), operator.truediv),
    (lambda a, b: abs(a) - b, lambda a, b: abs(a) - b),
    (lambda a, b: numbers.power(a, 2) + numbers.power(b, -3), lambda a, b: a * a + b**-3),
    (lambda a, b: numbers.sqrt(a) + numbers.log(b), lambda a, b: a.sqrt() + b.ln()),
    (lambda a, b: numbers.exp(a) * b, lambda a, b: a.exp() * b),
    (lambda a, b: numbers.greatest([a, b]) - numbers.least([a, b]), lambda a, b: max(a, b) - min(a, b)),
]


@pytest.mark.parametrize(("ours", "reference"), OPERATIONS)
@given(reals(), reals())
def test_every_result_encloses_the_true_value(ours, reference, a, b):
    try:
        low, high = bounds(ours(a[0], b[0]))
    except Undefined:
        return
    with localcontext(prec=80):
        value = reference(a[1], b[1])
        slack = (1 + abs(value)) * Decimal("1e-60")  # the reference's own rounding, far below our 96 bits
        assert decimal(low) - slack <= value <= decimal(high) + slack


def test_roots_stay_exact():
    two, eight = numbers.sqrt(fmpq(2)), numbers.sqrt(fmpq(8))
    assert two * eight == 4
    assert signs(two + two, eight) == (0, 0)
    assert signs(two, fmpq(14142135623730950488016887242096980786, 10**37)) == (-1, -1)


def test_overlapping_enclosures_decide_nothing():
    assert signs(numbers.exp(numbers.log(fmpq(3))), fmpq(3)) == (-1, 1)


@pytest.mark.parametrize("function", [numbers.inverse, numbers.sqrt, numbers.log])
def test_an_enclosure_around_zero_is_not_certainly_in_the_domain(function):
    with pytest.raises(Undefined):
        function(Interval(fmpq(-1, 100), fmpq(1)))
