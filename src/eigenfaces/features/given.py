"""Vectors that the user brings from a model of their own."""

from typing import Any

import numpy as np

from eigenfaces.errors import InputError, LimitError
from eigenfaces.features.extractor import Extractor

MAX_LENGTH = 65_536


class GivenVectors(Extractor):
    name = identity = "vectors"
    is_stored = True

    def describe(self, images: np.ndarray) -> np.ndarray:
        raise InputError("the user's own vectors cannot be computed from pictures")


def checked_vectors(values: Any, length: int | None = None) -> np.ndarray:
    """One vector (d,) or several (n, d) as float32 rows. `length` is the d that they must have."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError("the vectors are of unequal lengths") from error
    if array.dtype.kind not in "uif":
        raise InputError(f"vectors must hold real numbers, not {array.dtype}")
    if array.ndim not in (1, 2) or array.shape[-1] < 2:
        raise InputError(f"an array of shape {array.shape} is neither one vector (d,) nor several (n, d)")
    if array.shape[-1] > MAX_LENGTH:
        raise LimitError(f"vectors of {array.shape[-1]:,} numbers are past the limit of {MAX_LENGTH:,}")
    if length not in (None, array.shape[-1]):
        raise InputError(f"these vectors have length {array.shape[-1]}, but the gallery's have {length}")
    with np.errstate(over="ignore"):
        rows = np.atleast_2d(array).astype(np.float32)
        squares = np.vecdot(rows, rows)
    for wrong, cause in (
        (~np.isfinite(squares), "holds NaN, infinity or a number too large to square"),
        (~rows.any(axis=1), "is all zeros"),
    ):
        if wrong.any():
            raise InputError(f"the vector in row {wrong.argmax()} {cause}")
    return rows
