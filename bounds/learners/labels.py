"""Class labels as scikit-learn's semi-supervised estimators take them: -1 marks an unlabelled row."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from transbound.common.errors import InputError
from transbound.common.values import integer, rational, short_text

UNLABELLED = -1


def label_array(y: Any) -> NDArray[Any]:
    """y as an array in which -1 is still a number: NumPy would turn the one in ["a", -1] into text.

    A masked entry becomes -1.
    """
    if np.ma.is_masked(y):
        y = np.where(y.mask, UNLABELLED, y.data.astype(np.int64 if y.dtype.kind in "iub" else object))
    labels = np.asarray(y)
    if labels.dtype.kind not in "USO":
        return labels
    labels = np.asarray(y, dtype=object)
    if any(isinstance(label, str) and label == str(UNLABELLED) for label in labels.flat):
        raise InputError(
            'y holds the text "-1"; mark unlabelled rows with the number -1, in an array of dtype object, '
            "or rename that class"
        )
    return labels


def revealed_count(n: int, fraction: Fraction | float | str) -> int:
    """round(fraction·n), which must leave a labelled and an unlabelled row."""
    share = rational("reveal", fraction)
    if not 0 < share < 1:
        raise InputError(f"reveal must be strictly between 0 and 1, such as 1/3, not {short_text(share)}")
    m = round(share * n)
    if not 0 < m < n:
        missing = "unlabelled" if m else "labelled"
        raise InputError(f"revealing {short_text(share)} of {n:,} labels leaves no {missing} row; change the fraction")
    return m


def reveal(y: Any, fraction: Fraction | float | str, seed: int = 0) -> NDArray[Any]:
    """A copy of y that keeps round(fraction·n) of its n entries, drawn uniformly, and has -1 for the rest."""
    labels = label_array(y)
    if labels.ndim != 1:
        raise InputError(f"y must hold one label for each row, not an array of shape {labels.shape}")
    order = np.random.default_rng(integer("seed", seed, least=0)).permutation(len(labels))
    # Unsigned integers and booleans cannot hold -1.
    shown = labels.astype(np.int64 if labels.dtype.kind in "ub" else labels.dtype)
    shown[order[revealed_count(len(labels), fraction) :]] = UNLABELLED
    return shown
