from fractions import Fraction

from flint import arb
from hypothesis import given
from hypothesis import strategies as st

from transbound.common.digits import nearest_float, to_digits
from transbound.common.reals import Enclosure, to_ball


@given(st.fractions(), st.integers(1, 60))
def test_limits_are_rounded_outwards_and_stay_close(value, digits):
    shown = to_digits(Enclosure(lambda: to_ball(value)), digits)
    assert Fraction(shown.lower) <= value <= Fraction(shown.upper)
    assert abs(Fraction(shown.value) - value) <= abs(value) * Fraction(10) ** (1 - digits)


def test_only_known_digits_are_shown():
    assert len(to_digits(Enclosure(lambda: arb("1.23456789123456789 +/- 1e-8"))).value) <= 10


def test_values_beyond_the_floats():
    assert to_digits(Enclosure(lambda: arb(-(10**12)).exp()), 3).value == "5.60e-434294481904"
    assert nearest_float(Fraction(10**400)) == float("inf")
