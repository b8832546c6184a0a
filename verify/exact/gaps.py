"""The largest gap T - H between the test mean and the training mean over a class, under a uniform partition."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import TypeVar

import numpy as np

from transbound.common.errors import LimitError
from transbound.common.reals import Real
from transbound.common.values import rational
from transbound.verify.exact import kernels
from transbound.verify.exact.block_gaps import GapSum, PsiSum, TailSum, block_tallies
from transbound.verify.exact.blocks import Blocks
from transbound.verify.exact.effort import Effort, log_choose, subset_effort
from transbound.verify.exact.integers import MAX_MATRIX_BYTES, Array, Storage
from transbound.verify.exact.law import MAX_VALUES, Law
from transbound.verify.exact.subsets import SubsetSums, signed_subsets

Result = TypeVar("Result")

_WHOLE_ROW = np.zeros(1, np.intp)
_TALLY_SECONDS = 5e-9


def expected_sup_gap(V: object, m: object, sizes: object = None) -> Real:
    """E max (T - H) over the rows of V. With `sizes`, here and below, column j of V stands for `sizes[j]` points."""
    blocks = _read_class(V, m, sizes)
    if (by_blocks := GapSum(blocks)).beats_pointwise():
        return by_blocks.value()
    gaps = _Gaps.of(blocks)
    if 2 * gaps.size == gaps.n:
        # Exchanging the two sets negates every gap, so the last point may stay in one of them.
        parts = gaps.reduce(kernels.spread, _total, points=gaps.n - 1, steps=3)
    else:
        parts = gaps.reduce(kernels.largest, _total, points=gaps.n)
    return gaps.unit * Fraction(sum(parts), math.comb(gaps.n, gaps.size))


def sup_gap_tail(V: object, m: object, eps: object, sizes: object = None) -> Real:
    """P(max (T - H) >= eps)."""
    blocks, least = _read_class(V, m, sizes), rational("eps", eps)
    if (by_blocks := TailSum(blocks, least)).beats_pointwise():
        return by_blocks.value()
    gaps = _Gaps.of(blocks)
    reaching = partial(_count_from, math.ceil(least / gaps.unit))
    return Fraction(sum(gaps.reduce(kernels.largest, reaching, points=gaps.n)), math.comb(gaps.n, gaps.size))


def sup_gap_law(V: object, m: object, sizes: object = None) -> Law:
    """The law of max (T - H)."""
    blocks = _read_class(V, m, sizes)
    if (by_blocks := GapSum(blocks)).beats_pointwise(exactly=True):
        unit, parts = by_blocks.unit, block_tallies(by_blocks)
        most = min(MAX_VALUES, 4 * MAX_MATRIX_BYTES // (1 + int(by_blocks.exact_bits()) // 8))
    else:
        gaps = _Gaps.of(blocks)
        unit, most = gaps.unit, min(MAX_VALUES, MAX_MATRIX_BYTES // gaps.sums.storage.bytes)
        parts = gaps.reduce(kernels.largest, partial(_tally, most), points=gaps.n, extra_seconds=_TALLY_SECONDS)
    tally: Counter[int] = Counter()
    for part in parts:
        _add_to_tally(tally, part, most)
    values = sorted(tally)
    return Law(tuple(unit * value for value in values), tuple(tally[value] for value in values))


def expected_psi(V: object, m: object, sizes: object = None) -> Real:
    """E ψ of El-Yaniv and Pechyony's equation (6): E max of T - H on one partition less T - H on an independent one.

    That difference is (1/m + 1/u) σ·v, where σ is 1 on the j points that only the second training set has and -1 on
    the j that only the first has. Each such σ arises from C(n - 2j, m - j) pairs of partitions.
    """
    blocks = _read_class(V, m, sizes)
    if (by_blocks := PsiSum(blocks)).beats_pointwise():
        return by_blocks.value()
    vectors, n, size = blocks.pointwise(), blocks.n, blocks.m
    storage = Storage.holding(max(sum(sorted(map(abs, row))[-2 * size :]) for row in vectors))
    sums = SubsetSums(_columns(vectors, storage), np.zeros(len(vectors), storage.dtype), storage)
    seconds = (2 * len(vectors) + 4) * storage.seconds
    effort = Effort(
        f"Σ C({n}, 2j) C(2j, j)", "differences of two partitions", n, partial(_log_differences, size), seconds
    )
    differences = (block for j in range(1, size + 1) for block in signed_subsets(range(n), j, j))
    parts = sums.reduce(kernels.largest, _total, differences, effort)
    total = sum(math.comb(n - 2 * j, size - j) * part for j, part in parts)
    return blocks.normaliser * blocks.unit * Fraction(total, math.comb(n, size) ** 2)


def _log_differences(size: int, points: int) -> float:
    logs = [log_choose(points, 2 * j) + log_choose(2 * j, j) for j in range(min(size, points // 2) + 1)]
    peak = max(logs)
    return peak + math.log(sum(math.exp(log - peak) for log in logs))


def _read_class(V: object, m: object, sizes: object) -> Blocks:
    return Blocks.read(V, m, sizes).with_smaller_training_set()


def _columns(vectors: list[list[int]], storage: Storage) -> Array:
    return np.ascontiguousarray(np.array(vectors, storage.dtype).T)


@dataclass(frozen=True)
class _Gaps:
    """Each vector's T - H, in multiples of `unit`, as a sum over the `size` training points."""

    sums: SubsetSums
    unit: Fraction
    n: int
    size: int

    @classmethod
    def of(cls, blocks: Blocks) -> "_Gaps":
        vectors, n, size = blocks.pointwise(), blocks.n, blocks.m
        # mu (T - H) = m (the sum of all entries) - n (the sum over the training set).
        common = math.gcd(n, size)
        offsets = [size // common * sum(row) for row in vectors]
        terms = [[-(n // common) * entry for entry in row] for row in vectors]
        storage = Storage.holding(max(_reach(offset, row, size) for offset, row in zip(offsets, terms, strict=True)))
        sums = SubsetSums(_columns(terms, storage), np.array(offsets, storage.dtype), storage)
        return cls(sums, blocks.unit * Fraction(common, size * (n - size)), n, size)

    def reduce(
        self,
        kernel: kernels.Kernel,
        summarise: Callable[[Iterator[Array]], Result],
        *,
        points: int,
        steps: int = 2,
        extra_seconds: float = 0,
    ) -> Iterator[Result]:
        """Summaries of the scores of the training sets among the first `points` points."""
        seconds = (steps * len(self.sums.offsets) + 4) * self.sums.storage.seconds + extra_seconds
        visited = 1 if points == self.n else 1 / 2
        effort = subset_effort(self.n, self.size, "partitions", seconds * visited, visited)
        parts = self.sums.reduce(kernel, summarise, signed_subsets(range(points), self.size), effort)
        return (part for _, part in parts)


def _reach(offset: int, terms: list[int], size: int) -> int:
    """The largest magnitude of the offset, of a term, or of the offset plus `size` terms."""
    ordered = sorted(terms)
    extremes = offset + sum(ordered[:size]), offset + sum(ordered[-size:])
    return max(map(abs, (offset, ordered[0], ordered[-1], *extremes)))


def _total(tiles: Iterator[Array]) -> int:
    return sum(kernels.segment_sums(tile, _WHOLE_ROW)[0] for tile in tiles)


def _count_from(least: int, tiles: Iterator[Array]) -> int:
    return sum(int(np.count_nonzero(tile >= least)) for tile in tiles)


def _tally(most: int, tiles: Iterator[Array]) -> Counter[int]:
    tally: Counter[int] = Counter()
    for tile in tiles:
        # NumPy sorts 32-bit integers faster than narrower ones.
        values, counts = np.unique(tile.astype(np.promote_types(tile.dtype, np.int32)), return_counts=True)
        _add_to_tally(tally, dict(zip(values.tolist(), counts.tolist(), strict=True)), most)
    return tally


def _add_to_tally(tally: Counter[int], more: dict[int, int], most: int) -> None:
    tally.update(more)
    if len(tally) > most:
        raise LimitError(f"the gap takes more than {most:,} values, too many for a law; ask for its mean or a tail")
