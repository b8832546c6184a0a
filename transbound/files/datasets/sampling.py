"""Choosing the rows to be labelled."""

import numpy as np

from transbound.common.errors import InputError


def draw_rows(n: int, count: int, seed: int) -> list[int]:
    """Sorted indices of `count` among n rows, every such set being equally likely."""
    if not 0 < count < n:
        raise InputError(f"--count must be at least 1 and less than the {n:,} rows, so that some are left to predict")
    if seed < 0:
        raise InputError(f"--seed must be at least 0, not {seed}")
    # A stream of its own: a later split with the same seed must be independent of this draw.
    generator = np.random.default_rng([seed, *b"sample"])
    return sorted(generator.choice(n, count, replace=False).tolist())
