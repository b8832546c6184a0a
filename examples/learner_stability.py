"""The stability of your own learner: python examples/learner_stability.py

The learner gives each node the average of the known labels on it and its neighbours, with 0 for an unknown one.
On every graph of up to 4 nodes, one swap moves a score by at most 2/(1 + least degree). With 1 for the 2, that fails.
"""

from fractions import Fraction

import transbound as tb


def averaged(W, y, train):
    known = [label * (i in train) for i, label in enumerate(y)]
    sums = [known[i] + sum(w * x for w, x in zip(row, known, strict=True)) for i, row in enumerate(W)]
    return [Fraction(total, 1 + sum(row)) for total, row in zip(sums, W, strict=True)]


@tb.quantity
def least_degree(W):
    return min(map(sum, W))


stability = tb.sensitivity(averaged)
graphs = tb.families.graphs(max_n=4, weights=(0, 1))

print(tb.assert_holds(stability <= 2 / (1 + least_degree), over=graphs))

stronger = tb.check(stability <= 1 / (1 + least_degree), over=graphs)
print(stronger)
assert stronger.verdict == "refuted"
