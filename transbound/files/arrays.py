"""Rows and labels as Python users hold them: arrays, lists, DataFrames and sparse matrices."""

import numbers
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from transbound.bounds.learners.arrays import Floats, floats, is_sparse
from transbound.bounds.learners.labels import UNLABELLED, label_array
from transbound.common.errors import InputError, brief
from transbound.files.datasets.features import MAX_CATEGORIES, encode_numbers


def read_labels(y: Any) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Each row's place among the sorted classes, and those classes. -1, None, NaN and "" mark an unlabelled row."""
    labels = label_array(y)
    if labels.ndim != 1 and labels.shape[1:] != (1,):
        raise InputError(f"y must hold one label for each row, not an array of shape {labels.shape}")
    labels = labels.ravel()
    known = ~pd.isna(labels)
    known[known] = [label not in (UNLABELLED, "") for label in labels[known].tolist()]
    given = labels[known].tolist()
    if all(isinstance(label, str) for label in given):
        values = np.array(given, dtype=object)
    elif all(isinstance(label, numbers.Real) and float(label).is_integer() for label in given):
        values = np.array(given, dtype=bool if isinstance(given[0], bool) else np.int64)
    else:
        raise InputError("y must hold classes, all whole numbers or all text, with -1 for an unlabelled row")
    codes = np.full(len(labels), UNLABELLED)
    classes, codes[known] = np.unique(values, return_inverse=True)
    return codes, classes


def read_features(X: Any) -> Floats | sparse.csr_array:
    """Dense columns are encoded as a file's are. Sparse ones are kept as they are."""
    if is_sparse(X) and X.ndim == 2 and min(X.shape):
        rows = X.tocsr()
        # scikit-learn's sparse routines take 32-bit indices only.
        stored = floats("X", rows.data), rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
        return sparse.csr_array(stored, shape=rows.shape, copy=True)
    if isinstance(X, list | tuple) and len({np.shape(row) for row in X}) > 1:
        raise InputError("X is ragged: its rows differ in length")
    try:
        table = pd.DataFrame(X)
    except (ValueError, TypeError):
        raise InputError(f"X must be a table with a row for each point, not {brief(X)}") from None
    if table.empty:
        raise InputError(f"X must have rows and columns, not the shape {table.shape}")
    return np.hstack([_encode(name, column) for name, column in table.items()])


def _encode(name: object, column: "pd.Series[Any]") -> Floats:
    try:
        values = pd.to_numeric(column).to_numpy(dtype=float, na_value=np.nan)
    except (ValueError, TypeError):
        words = column.astype(str).where(column.notna())
        kept = words.value_counts().sort_index().nlargest(MAX_CATEGORIES).index
        codes = kept.get_indexer(pd.Index(words))
        if len(kept) > 2:
            return np.asarray(np.equal.outer(codes, np.arange(len(kept))), dtype=float)
        values = np.where(codes < 0, np.nan, codes)
    if np.isinf(values).any():
        raise InputError(f"column {brief(name)} of X has an infinite value; use NaN for a missing one")
    return encode_numbers(values)
