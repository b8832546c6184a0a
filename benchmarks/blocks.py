"""Time three blocks at n = 2,000, and the worst Lipschitz tails, on one core: python benchmarks/blocks.py

Each quantity runs through `transbound exact --json` in a fresh process, so its time includes start-up. The baseline is
the direct sum over the counts in the blocks, with exact weights and no tail cut. It is timed on a sample of its terms.
"""

import json
import math
import os
import random
import subprocess
import sys
import time
from decimal import Decimal
from fractions import Fraction

from transbound.verify.exact import lipschitz_tail

SIZES = [666, 667, 667]
VECTORS = 16
SAMPLE = 5000
TARGET_SECONDS, TARGET_MB, TARGET_DIGITS = 5, 500, 12


def run(name, inputs):
    """The JSON result, the processor seconds and the peak megabytes."""
    command = [sys.executable, "-m", "transbound", "exact", name, *(f"{k}={v}" for k, v in inputs.items()), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        output = child.stdout.read()
        _, _, usage = os.wait4(child.pid, 0)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return json.loads(output), usage.ru_utime + usage.ru_stime, megabytes


def digits_known(result):
    if result["exact"]:
        return math.inf
    low, high = Decimal(result["lower"]), Decimal(result["upper"])
    return low.adjusted() - (high - low).adjusted() + 1


def baseline_seconds(name, V, m, draw):
    """Each term multiplies a weight for each block, and takes a maximum over the vectors."""
    partitions = sum(
        max(0, min(SIZES[1], m - first) - max(0, m - first - SIZES[2]) + 1) for first in range(min(SIZES[0], m) + 1)
    )
    terms = {"rademacher": math.prod(2 * size + 1 for size in SIZES), "expected_psi": partitions**2}
    scale = math.lcm(*(entry.denominator for row in V for entry in row))
    rows = [[int(entry * scale) for entry in row] for row in V]
    tables = [[math.comb(size, x) for x in range(min(size, m) + 1)] for size in SIZES]
    sample = [[draw.randrange(len(table)) for table in tables] for _ in range(SAMPLE)]
    started, total = time.process_time(), 0
    for x, y, z in sample:
        total += tables[0][x] * tables[1][y] * tables[2][z] * max(a * x + b * y + c * z for a, b, c in rows)
    return (time.process_time() - started) / SAMPLE * terms.get(name, partitions)


def main():
    draw, missed = random.Random(0), False
    V = [[Fraction(draw.randint(-9, 9), draw.randint(1, 7)) for _ in SIZES] for _ in range(VECTORS)]
    print("| Quantity | m | Digits | Seconds | Baseline, seconds | Ratio | Peak MB |\n" + "| --- " * 7 + "|")
    for name in "rademacher", "expected_sup_gap", "expected_psi", "sup_gap_tail":
        for m in 1000, 100:
            inputs = {"V": json.dumps(V, default=str), "m": m, "sizes": json.dumps(SIZES)}
            result, seconds, megabytes = run(name, inputs | ({"eps": "1/2"} if name == "sup_gap_tail" else {}))
            digits, baseline = digits_known(result), baseline_seconds(name, V, m, draw)
            missed |= seconds > TARGET_SECONDS or megabytes > TARGET_MB or digits < TARGET_DIGITS
            cells = "exact" if result["exact"] else digits, f"{seconds:.2f}", f"{baseline:.2g}"
            print(f"| `{name}`", m, *cells, f"{baseline / seconds:.2g}", f"{megabytes:.0f} |", sep=" | ")
    for m, u in (4, 4), (4, 5), (3, 8):
        started = time.process_time()
        lipschitz_tail(m, u, 1, 1)
        print(f"lipschitz_tail at ({m}, {u}): {time.process_time() - started:.2f} s")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
