"""A conjecture in a pytest suite: pytest examples/test_conjecture.py

Hoeffding's bound holds for sampling without replacement. By how much can its exponent be raised?
"""

from fractions import Fraction

import transbound as tb


def test_serflings_factor_holds_up_to_40_points():
    tb.assert_holds("mean_tail <= exp(-2 m eps^2 n/(u + 1))", max_n=40)


def test_twice_that_exponent_fails():
    found = tb.check("mean_tail <= exp(-4 m eps^2 n/(u + 1))", max_n=40)
    assert found.verdict == "refuted"
    # One draw from {0, 1} exceeds its mean by 1/2 with probability 1/2, and the bound is 1/e.
    assert found.witness == {"m": 1, "u": 1, "k": 1, "eps": Fraction(1, 2)}
