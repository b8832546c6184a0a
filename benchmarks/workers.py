"""Time two local workers against one, and measure their memory: python benchmarks/workers.py

These are wall-clock times of the whole command, so the machine needs two idle cores.
"""

import argparse
import json
import os
import subprocess
import sys
import time

import numpy as np

TARGET, MEMORY_TARGET_MB = 1.7, 500


def timed(arguments, jobs):
    """The output, the seconds, and the peak memory of the largest single process."""
    command = [sys.executable, "-m", "transbound", *arguments, "--json", "--jobs", str(jobs)]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return json.loads(output), time.perf_counter() - started, usage.ru_maxrss / 1e3


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=24, help="of the enumeration; take 22 without the fast extra")
    n = parser.parse_args().points
    V = json.dumps(np.random.default_rng(0).integers(-3, 4, (16, n)).tolist())
    cases = {
        f"signs at n = {n}": ["exact", "rademacher", f"V={V}", f"m={n // 2}", "--budget", "3600"],
        "the default audit": ["audit"],
    }
    print("work                one, s  two, s  ratio  peak MB")
    missed = False
    for name, arguments in cases.items():
        (alone, slow, _), (together, fast, peak) = (timed(arguments, jobs) for jobs in (1, 2))
        assert alone == together
        missed |= slow / fast < TARGET or peak > MEMORY_TARGET_MB
        print(f"{name:18} {slow:7.1f} {fast:7.1f} {slow / fast:6.2f} {peak:8.0f}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
