"""Time the exhaustive sweep of a tail bound against SciPy's vectorised tails: python benchmarks/sweep.py"""

import sys
import time

import numpy as np
from scipy.stats import hypergeom

import transbound as tb

MAX_N = 120
SAMPLE = 200_000
TARGET = 5
CLAIMS = {
    "Serfling": "mean_tail <= serfling",
    "Hoeffding": "mean_tail <= exp(-2 m eps^2)",
    "Cantelli": "mean_tail <= 1/(1 + eps^2 m n^2 (n - 1)/(k (n - k) u))",
}


def sampled_instances(random):
    """The number of instances, and a uniform sample of them: each attainable count of ones above its mean."""
    n, m, k = np.array([(n, m, k) for n in range(2, MAX_N + 1) for m in range(1, n) for k in range(1, n)]).T
    least, most = m * k // n + 1, np.minimum(m, k)
    counts = most - least + 1
    i = random.choice(len(counts), SAMPLE, p=counts / counts.sum())
    return int(counts.sum()), (random.integers(least[i], most[i] + 1), n[i], k[i], m[i])


def timed(function, *arguments, **options):
    started = time.process_time()
    return function(*arguments, **options), time.process_time() - started


def main():
    total, (ones, n, k, m) = sampled_instances(np.random.default_rng(0))
    baseline = min(timed(hypergeom.sf, ones - 1, n, k, m)[1] for _ in range(3)) / SAMPLE
    print(f"{total:,} tails; hypergeom.sf takes {baseline * 1e9:.0f} ns for each")
    print("bound        instances  seconds  ns an instance  ratio")
    ratios = []
    for name, claim in CLAIMS.items():
        found, seconds = timed(tb.check, claim, max_n=MAX_N, budget=600)
        assert (found.verdict, found.complete) == ("checked", True), found
        assert found.instances >= total, found
        ratios.append(baseline * total / seconds)
        print(f"{name:10} {found.instances:11,} {seconds:8.2f} {seconds / total * 1e9:15.0f} {ratios[-1]:6.2f}")
    return int(min(ratios) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
