from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import transbound as tb


def test_theorem_2_first_says_something_at_140():
    assert tb.solve("theorem2.slack", "m", 1, {"u": "m", "delta": 0.05}).value == 140


@given(st.integers(1, 400), st.integers(1, 30))
def test_a_narrow_dip_is_found_as_a_scan_finds_it(centre, below):
    bound = f"min(abs(m - {centre}) + 1/2, 40 - ln(m)/10)"
    scanned = next(m for m in range(1, 500) if abs(m - centre) + 0.5 < below)
    solution = tb.solve(bound, "m", below)
    assert (solution.value, solution.side) == ((scanned, "least") if scanned > 1 else (centre + below - 1, "greatest"))


def test_below_is_strict():
    assert tb.solve("eq29", "m", 1, {"u": "m", "r": 35}).value == 141


def test_a_linked_size_stays_whole():
    assert tb.solve("1/u", "m", "1/10", {"u": "m/3"}).value == 33


def test_a_real_parameter_is_rounded_to_the_safe_side():
    falling = tb.solve("exp(-x)", "x", "1/2")
    rising = tb.solve("x^2", "x", 2)
    assert (falling.side, rising.side) == ("least", "greatest")
    assert falling.value == Fraction("0.693147180559945309417232121459")
    assert rising.value**2 < 2 < (rising.value + Fraction(1, 10**29)) ** 2


@pytest.mark.parametrize(
    ("name", "at", "cause"),
    [
        ("m", {"u": 1000, "delta": 0.05}, "no value of m"),
        ("m", {"delta": 0.05}, "missing u"),
        ("m", {"m": 3, "u": 1, "delta": 0.05}, "solved for"),
        ("x", {"m": 3, "u": 1, "delta": 0.05}, "unknown parameter"),
        ("m", {"u": "m", "delta": 5}, "delta must be"),
    ],
)
def test_bad_requests_are_refused(name, at, cause):
    with pytest.raises(tb.InputError, match=cause):
        tb.solve("theorem2.slack", name, "1/10", at)
