"""Users' vectors and matrices, read as floats."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from transbound.common.errors import InputError

Floats = NDArray[np.float64]


def floats(name: str, value: Any) -> Floats:
    """An array of finite floats, of any shape."""
    try:
        array = np.asarray(value)
        real = None if array.dtype.kind == "c" else array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        real = None
    if real is None or not np.isfinite(real).all():
        raise InputError(f"{name} must hold finite real numbers, in rows of equal length")
    return real


def float_matrix(name: str, value: Any) -> Floats:
    array = floats(name, value)
    if array.ndim != 2 or not array.size:
        raise InputError(f"{name} must be a non-empty list of rows, such as [[1, 0], [0, 1]]")
    return array


def is_sparse(value: Any) -> bool:
    return isinstance(value, sparse.sparray | sparse.spmatrix)
