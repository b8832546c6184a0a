"""The value of one parameter at which a relation starts to fail: the core of `audit --power`."""

from collections.abc import Callable
from fractions import Fraction


def boundary(
    holds_at: Callable[[Fraction], bool], safe: Fraction, broken: Fraction, *, width: Fraction
) -> tuple[Fraction, Fraction]:
    """Narrows two positive values, one where the relation holds and one where it fails, to a relative `width`."""
    while abs(safe - broken) > width * min(safe, broken):
        low, high = sorted((safe, broken))
        octaves = int(high / low).bit_length() - 1
        middle = low * 2 ** (octaves // 2) if octaves > 1 else (low + high) / 2
        safe, broken = (middle, broken) if holds_at(middle) else (safe, middle)
    return safe, broken
