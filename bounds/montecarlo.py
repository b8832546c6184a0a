"""Monte-Carlo estimates of the transductive Rademacher complexity, with the confidence limits of equation (26)."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from transbound.bounds.catalogue import FORMULAS
from transbound.bounds.learners.arrays import Floats, float_matrix
from transbound.common.errors import InputError
from transbound.common.values import integer, rational, short_text
from transbound.common.work import check_deadline, map_chunks

Signs = NDArray[np.int8]
Number = Fraction | float

# A seed's signs depend on this size, so changing it changes every seeded estimate.
CHUNK_ENTRIES = 1 << 18
KERNEL_TOLERANCE = 1e-10


@dataclass(frozen=True, eq=False)
class VectorClass:
    """A class of vectors on m + u points, as far as (26) needs it: |sup σ·v| is at most mu1·lambda_max·‖σ‖."""

    matrix: Floats
    supremum: Callable[[Floats], Floats]
    """From rows σᵀ·matrix to the supremum for each σ."""
    m: int
    mu1: float
    lambda_max: float

    @property
    def u(self) -> int:
        return len(self.matrix) - self.m

    def suprema(self, signs: Any) -> Floats:
        """sup σ·v over the class, for each row σ of `signs`."""
        n, width = self.matrix.shape
        rows = float_matrix("signs", signs)
        if rows.shape[1] != n or not np.array_equal(rows, np.sign(rows)):
            raise InputError(f"each row of signs must have {n} entries, each of them -1, 0 or 1")
        step = max(CHUNK_ENTRIES // width, 1)
        return np.concatenate([self.supremum(rows[i : i + step] @ self.matrix) for i in range(0, len(rows), step)])


@dataclass(frozen=True)
class Estimate:
    """`mean` is unbiased. Each limit by itself holds with probability at least 1 − delta over the draws."""

    mean: float
    lower: float
    upper: float
    mean_sup: float
    draws: int
    delta: float


def finite_class(V: Any, m: int) -> VectorClass:
    """The rows of V. For (26) they are Uα with U = I and α = v."""
    vectors = float_matrix("V", V)
    radius = float(np.linalg.norm(vectors, axis=1).max())
    return VectorClass(vectors.T, partial(np.max, axis=1), _training_size(m, vectors.shape[1]), radius, 1.0)


def vanilla_class(U: Any, m: int) -> VectorClass:
    """Uα for every α with m entries ±1 and the rest 0, as in section 6.3."""
    matrix = _square(U)
    m = _training_size(m, len(matrix))
    return VectorClass(matrix, partial(_sum_of_largest, m), m, math.sqrt(m), float(np.linalg.norm(matrix, 2)))


def ball_class(U: Any, m: int, mu1: Number) -> VectorClass:
    """Uα for every α with ‖α‖ ≤ mu1."""
    matrix, radius = float_matrix("U", U), _radius("mu1", mu1)
    m = _training_size(m, len(matrix))
    return VectorClass(matrix, partial(_scaled_norm, radius), m, radius, float(np.linalg.norm(matrix, 2)))


def kernel_class(U: Any, m: int, mu2: Number) -> VectorClass:
    """Uα for every α with αᵀUα ≤ mu2². That is the ball of radius mu2 under a square root of U."""
    matrix = _square(U)
    tolerance = KERNEL_TOLERANCE * np.abs(matrix).max()
    if np.abs(matrix - matrix.T).max() > tolerance:
        raise InputError("U is not symmetric, so it is not a kernel; use the ball class")
    values, vectors = np.linalg.eigh(matrix)
    if values[0] < -tolerance:
        raise InputError(f"U is not positive semidefinite: it has the eigenvalue {values[0]:.3g}; use the ball class")
    return ball_class(vectors * np.sqrt(values.clip(min=0)), m, _radius("mu2", mu2))


def estimate(vectors: VectorClass, *, draws: int = 100_000, delta: Number = 0.05, seed: int = 0) -> Estimate:
    """The complexity of the class, from `draws` random sign vectors."""
    draws, delta = integer("draws", draws, least=1), _confidence(delta)
    chunks = draw_signs(vectors.m, vectors.u, draws, seed=seed)
    total = -(-draws // _chunk_rows(len(vectors.matrix)))
    # The matrix product already uses every core, and other processes would each need a copy of the matrix.
    suprema = map_chunks(vectors.suprema, chunks, total=total, label="drawing signs", parallel=False)
    return _summarise(vectors, suprema, delta)


def estimate_from_signs(vectors: VectorClass, signs: Any, *, delta: Number = 0.05) -> Estimate:
    """The same from given sign vectors, one in each row."""
    return _summarise(vectors, [vectors.suprema(signs)], _confidence(delta))


def draw_signs(m: int, u: int, draws: int, *, seed: int = 0) -> Iterator[Signs]:
    """`draws` independent Rademacher vectors of Definition 1 with p = p0, as the rows of chunks of bounded size."""
    m, u, draws = integer("m", m, least=1), integer("u", u, least=1), integer("draws", draws, least=1)
    generator = np.random.default_rng(integer("seed", seed, least=0))
    n, step = m + u, _chunk_rows(m + u)
    dtype = np.uint32 if n * n < 1 << 32 else np.uint64
    return (
        signs_of_tickets(generator.integers(n * n, size=(min(step, draws - done), n), dtype=dtype), m, u)
        for done in range(0, draws, step)
    )


def signs_of_tickets(tickets: NDArray[np.integer[Any]], m: int, u: int) -> Signs:
    """Of the (m + u)² tickets, mu give +1 and mu give −1, so each has probability p0 exactly."""
    return (tickets < m * u).view(np.int8) - (tickets >= (m + u) ** 2 - m * u).view(np.int8)


def _summarise(vectors: VectorClass, suprema: Iterable[Floats], delta: float) -> Estimate:
    total, draws = Fraction(0), 0
    for chunk in suprema:
        check_deadline()
        total += Fraction(chunk.sum())
        draws += len(chunk)
    m, u, mean_sup = vectors.m, vectors.u, float(total / draws)
    lower, upper = (
        float(
            FORMULAS[name](
                m=m, u=u, mu1=vectors.mu1, lambda_max=vectors.lambda_max, delta=delta, draws=draws, mean_sup=mean_sup
            )
        )
        for name in ("eq26.lower", "eq26")
    )
    return Estimate((1 / m + 1 / u) * mean_sup, lower, upper, mean_sup, draws, delta)


def _sum_of_largest(count: int, rows: Floats) -> Floats:
    return np.asarray(np.partition(np.abs(rows), -count, axis=1)[:, -count:].sum(axis=1))


def _scaled_norm(radius: float, rows: Floats) -> Floats:
    return np.asarray(radius * np.linalg.norm(rows, axis=1))


def _chunk_rows(n: int) -> int:
    return max(CHUNK_ENTRIES // n, 1)


def _square(U: Any) -> Floats:
    matrix = float_matrix("U", U)
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"U must be square for this class, not {matrix.shape[0]} by {matrix.shape[1]}")
    return matrix


def _training_size(m: int, n: int) -> int:
    m = integer("m", m, least=1)
    if m >= n:
        raise InputError(f"m must be below the number of points, {n}, to leave a test set; it is {m}")
    return m


def _radius(name: str, value: Number) -> float:
    radius = rational(name, value)
    if radius < 0:
        raise InputError(f"{name} must be at least 0, not {short_text(radius)}")
    return float(radius)


def _confidence(value: Number) -> float:
    delta = rational("delta", value)
    if not 0 < delta < 1:
        raise InputError(f"delta must be strictly between 0 and 1, not {short_text(delta)}")
    return float(delta)
