"""Named arrays as bytes, in the safetensors format: plain numbers, so that reading them runs no code."""

from collections.abc import Mapping

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from eigenfaces.errors import StoreError


def to_bytes(arrays: Mapping[str, np.ndarray], metadata: dict[str, str] | None = None) -> bytes:
    """The arrays as one safetensors document."""
    # safetensors scrambles arrays that are not C-contiguous, and `ascontiguousarray` makes 0-d ones 1-d.
    return save({name: np.asarray(array, order="C") for name, array in arrays.items()}, metadata)


def from_bytes(data: bytes) -> dict[str, np.ndarray]:
    """The inverse of `to_bytes`."""
    try:
        return load(data)
    except (KeyError, SafetensorError) as error:  # the first is a type that NumPy lacks
        raise StoreError("the stored arrays are damaged or cut off") from error
