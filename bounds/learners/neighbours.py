"""The graph of nearest neighbours by cosine, on which the learners run when the data are rows of features."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from transbound.bounds.learners.arrays import Floats, float_matrix, floats, is_sparse
from transbound.common.errors import InputError, brief
from transbound.common.values import integer
from transbound.common.work import check_deadline, report_progress

Rows = Floats | sparse.csr_array

# Cosines are rounded to multiples of 1/RESOLUTION, so that rounding noise neither breaks a tie nor makes an edge.
RESOLUTION = 2.0**36
CHUNK_ENTRIES = 1 << 22
# Sparse rows with more of their entries set than this are multiplied faster as dense ones.
DENSE_SHARE = 0.1


def neighbour_graph(X: Any, n_neighbors: int = 10) -> sparse.csr_array:
    """An edge joins two rows when either is among the other's nearest by cosine, weighted by its positive part.

    Of equally near rows the earlier is nearer. No row is its own neighbour, and a row of zeros has no edge.
    """
    rows = unit_rows(X)
    directed = nearest(rows, rows, n_neighbors, skip_own=True)
    return sparse.csr_array(directed.maximum(directed.T))


def graph_of(X: Any, affinity: str, n_neighbors: int) -> Any:
    if affinity not in ("knn", "precomputed"):
        raise InputError(f'affinity must be "knn" or "precomputed", not {brief(affinity)}')
    return neighbour_graph(X, n_neighbors) if affinity == "knn" else X


def unit_rows(X: Any) -> Rows:
    """Each row at length 1, or 0. Dividing by its largest entry first keeps the squares within the range of floats."""
    if not is_sparse(X):
        rows = float_matrix("X", X)
        rows = rows / _or_one(np.abs(rows).max(axis=1))[:, None]
        return np.asarray(rows / _or_one(np.linalg.norm(rows, axis=1))[:, None])
    if X.ndim != 2 or not min(X.shape):
        raise InputError(f"X must have rows and columns, not the shape {X.shape}")
    stored: sparse.csr_array = sparse.csr_array(X, copy=True)
    stored.data = floats("X", stored.data)
    stored.sum_duplicates()
    if stored.nnz > DENSE_SHARE * math.prod(stored.shape):
        return unit_rows(stored.toarray())
    counts = np.diff(stored.indptr)
    stored.data /= np.repeat(_or_one(abs(stored).max(axis=1).toarray().ravel()), counts)
    stored.data /= np.repeat(_or_one(np.sqrt(stored.power(2).sum(axis=1))), counts)
    return stored


def nearest(queries: Rows, known: Rows, n_neighbors: int, *, skip_own: bool = False) -> sparse.csr_array:
    """A row for each query, with its positive cosines to its nearest known rows. Both are `unit_rows`.

    The search is exhaustive. With `skip_own`, query i is known row i, and is not its own neighbour.
    """
    total, n = queries.shape[0], known.shape[0]
    count = min(integer("n_neighbors", n_neighbors, least=1), n)
    block = math.isqrt(4 * n // count)
    columns = _padded_columns(known, -n % block)
    step = max(CHUNK_ENTRIES // n, 1)
    found = []
    for start in range(0, total, step):
        check_deadline()
        product = queries[start : start + step] @ columns
        cosines = product.toarray() if isinstance(product, sparse.csr_array) else np.ascontiguousarray(product)
        if skip_own:
            np.fill_diagonal(cosines[:, start:], 0)
        found.append(_largest_by_blocks(cosines.reshape(len(cosines), -1, block), count))
        report_progress("finding neighbours", start + len(cosines), total)
    places, weights = map(np.concatenate, zip(*found, strict=True))
    edges = weights > 0
    # scikit-learn's sparse routines take 32-bit indices only.
    ends = edges.nonzero()[0].astype(np.int32), places[edges].astype(np.int32)
    return sparse.csr_array((weights[edges], ends), shape=(total, n))


def _padded_columns(rows: Rows, padding: int) -> Rows:
    if isinstance(rows, np.ndarray):
        return np.pad(rows, ((0, padding), (0, 0))).T.copy()
    return sparse.csr_array(sparse.vstack([rows, sparse.csr_array((padding, rows.shape[1]))]).T)


def _largest_by_blocks(blocks: Floats, count: int) -> tuple[NDArray[np.intp], Floats]:
    """The places and values of each row's largest entries. They lie in the `count` blocks with the largest maxima."""
    rows, _, size = blocks.shape
    best = _largest(blocks.max(axis=2), count)
    candidates = blocks[np.arange(rows)[:, None], best].reshape(rows, -1)
    chosen = _largest(candidates, count)
    places = np.take_along_axis(best, chosen // size, axis=1) * size + chosen % size
    return places, np.rint(np.take_along_axis(candidates, chosen, axis=1) * RESOLUTION) / RESOLUTION


def _largest(values: Floats, count: int) -> NDArray[np.intp]:
    """The columns of each row's largest entries, in ascending order. A tie goes to the earlier column."""
    width = values.shape[1]
    keys = np.rint(values * -RESOLUTION).astype(np.int64) * width + np.arange(width)
    return np.sort(np.partition(keys, min(count, width) - 1, axis=1)[:, :count] % width, axis=1)


def _or_one(sizes: Floats) -> Floats:
    return np.where(sizes > 0, sizes, 1)
