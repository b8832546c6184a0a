"""A quantity from another paper: python examples/permutational_rademacher.py

Split the training set at random into two halves, and take the most by which a vector's mean on one half exceeds its
mean on the other. The average of that over the splits is the permutational Rademacher complexity (the name is from
Tolstikhin, Zhivotovskiy and Blanchard, 2015).

On the classes tried, with m = u = 2 or 4, its mean over training sets bounds the expected largest gap between the test
and training means. Half of it does not.
"""

from fractions import Fraction
from statistics import mean

import transbound as tb


def permutational(V, train):
    half = len(train) // 2
    return mean(
        max(Fraction(sum(v[i] for i in one) - sum(v[i] for i in other), half) for v in V)
        for one, other in tb.partitions(train, half)
    )


complexity = tb.expectation(permutational)
halves = [each for each in tb.families.classes(max_n=8) if each["m"] in (2, 4) and len(each["V"][0]) == 2 * each["m"]]

print(tb.assert_holds(tb.expected_sup_gap <= complexity, over=halves))

stronger = tb.check(tb.expected_sup_gap <= complexity / 2, over=halves)
print(stronger)
assert stronger.verdict == "refuted"
