from decimal import Decimal
from fractions import Fraction

import pytest
from flint import ctx
from reference import cases

from transbound.common.reals import to_ball
from transbound.verify import exact

HAZARDS = [case for case in cases("hazards") if case["command"][0] == "exact"]


def assert_matches(value, expected):
    if "." not in expected:
        assert value == Fraction(expected)
        return
    last_digit = Fraction(10) ** Decimal(expected).as_tuple().exponent
    with ctx.workprec(160):
        assert abs(to_ball(value) - to_ball(Fraction(expected))) < to_ball(last_digit)


@pytest.mark.parametrize("case", cases("quantities"), ids=lambda case: case["name"])
def test_quantity(case):
    assert_matches(getattr(exact, case["name"])(**case["inputs"]), case["value"])


@pytest.mark.parametrize("case", HAZARDS, ids=lambda case: case["hazard"])
def test_hazard(case):
    _, name, *inputs = case["command"]
    assert_matches(getattr(exact, name)(**dict(pair.split("=") for pair in inputs)), case["value"])
