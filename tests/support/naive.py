"""Slow twins of the exact quantities: each is its definition, in plain fractions."""

from fractions import Fraction
from itertools import combinations, product
from math import comb, prod


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def share(flags):
    flags = list(flags)
    return Fraction(sum(flags), len(flags))


def weighted_signs(n, m, p=None):
    """Each sign vector, with its probability times 1/m + 1/u."""
    p = Fraction(m * (n - m), n * n) if p is None else p
    for signs in product((-1, 0, 1), repeat=n):
        yield signs, (Fraction(1, m) + Fraction(1, n - m)) * prod(p if sign else 1 - 2 * p for sign in signs)


def rademacher(V, m, p=None):
    return sum(weight * max(dot(signs, v) for v in V) for signs, weight in weighted_signs(len(V[0]), m, p))


def vanilla_rademacher(U, m, y=None):
    width = len(U[0])
    alphas = [alpha for alpha in product((-1, 0, 1), repeat=width) if sum(map(abs, alpha)) == m]
    if y is not None:
        alphas = [alpha for alpha in alphas if all(a in (0, label) for a, label in zip(alpha, y, strict=True))]
    return rademacher([[dot(row, alpha) for row in U] for alpha in alphas], m)


def gram(U):
    return [[dot(a, b) for b in U] for a in U]


def root_terms(K, m):
    """(w, q) such that the sum of w √q is (1/m + 1/u) E√(σᵀKσ)."""
    return [(weight, dot(signs, [dot(row, signs) for row in K])) for signs, weight in weighted_signs(len(K), m)]


def gap(v, train):
    test = [x for i, x in enumerate(v) if i not in train]
    return Fraction(sum(test), len(test)) - Fraction(sum(v[i] for i in train), len(train))


def sup_gaps(V, m):
    return [max(gap(v, train) for v in V) for train in combinations(range(len(V[0])), m)]


def expected_psi(V, m):
    gaps = [[gap(v, train) for v in V] for train in combinations(range(len(V[0])), m)]
    return share(max(x - y for x, y in zip(real, ghost, strict=True)) for real in gaps for ghost in gaps)


def mean_deviations(m, u, k):
    return [share(i < k for i in train) - Fraction(k, m + u) for train in combinations(range(m + u), m)]


def binomial_tail(m, p, eps):
    return sum(comb(m, x) * p**x * (1 - p) ** (m - x) for x in range(m + 1) if Fraction(x, m) - p >= eps)


def mean_tail(m, u, k, eps):
    reaching = (x for x in range(m + 1) if Fraction(x, m) - Fraction(k, m + u) >= eps)
    return Fraction(sum(comb(k, x) * comb(m + u - k, m - x) for x in reaching), comb(m + u, m))


def solve(A, b):
    """Gauss-Jordan elimination, for a matrix that needs no pivoting."""
    rows = [[*map(Fraction, row), Fraction(last)] for row, last in zip(A, b, strict=True)]
    for i in range(len(rows)):
        pivot = [x / rows[i][i] for x in rows[i]]
        rows = [[x - row[i] * p for x, p in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    return tuple(row[-1] for row in rows)


def harmonic_solutions(W, y, m, c_u, gamma_g):
    """From the slides' closed form (C⁻¹Q + I)⁻¹y."""
    nodes = range(len(W))
    Q = [[(sum(W[i]) + gamma_g) * (i == j) - W[i][j] for j in nodes] for i in nodes]
    return [
        solve(
            [[Fraction(Q[i][j]) / (1 if i in train else c_u) + (i == j) for j in nodes] for i in nodes],
            [y[i] * (i in train) for i in nodes],
        )
        for train in combinations(nodes, m)
    ]


def largest_swap(vectors, n, m):
    pairs = combinations(zip(combinations(range(n), m), vectors, strict=True), 2)
    return max(
        abs(x - y)
        for (first, a), (second, b) in pairs
        if len(set(first) - set(second)) == 1
        for x, y in zip(a, b, strict=True)
    )


def by_points(V, sizes):
    return [[entry for entry, size in zip(row, sizes, strict=True) for _ in range(size)] for row in V]


def swap_distances(m, u):
    subsets = list(combinations(range(m + u), m))
    return [[len(set(first) - set(second)) for second in subsets] for first in subsets]


def distance_functions(m, u):
    """dist(., A) for every nonempty set A of partitions."""
    distances = swap_distances(m, u)
    sets = (A for size in range(len(distances)) for A in combinations(distances, size + 1))
    return [[min(column) for column in zip(*A, strict=True)] for A in sets]
