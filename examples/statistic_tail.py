"""The tail of your own statistic: python examples/statistic_tail.py

The sum of the training points' ranks has variance m u (n + 1)/12. Up to 10 points, its tail lies below the
sub-Gaussian bound with that variance, and not below the one with a quarter of it.
"""

from sympy import exp

import transbound as tb
from transbound import eps, m, n, u


def rank_sum(train):
    return sum(point + 1 for point in train)


tail = tb.tail(rank_sum)
variance = m * u * (n + 1) / 12

print(tb.assert_holds(tail <= exp(-(eps**2) / (2 * variance)), max_n=10))

stronger = tb.check(tail <= exp(-2 * eps**2 / variance), max_n=10)
print(stronger)
assert stronger.verdict == "refuted"
