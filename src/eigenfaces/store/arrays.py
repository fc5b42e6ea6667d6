"""Named arrays as bytes, in the safetensors format: plain numbers, so that reading them runs no code."""

import json
from collections.abc import Mapping

import numpy as np

from eigenfaces.errors import StoreError

_DTYPES = {
    "BOOL": "?",
    **{f"{kind}{8 * size}": f"<{kind.lower()}{size}" for kind in "UI" for size in (1, 2, 4, 8)},
    **{f"F{8 * size}": f"<f{size}" for size in (2, 4, 8)},
}


def pack(arrays: Mapping[str, np.ndarray], metadata: dict[str, str] | None = None) -> bytes:
    """The arrays as one safetensors document."""
    from safetensors.numpy import save

    # safetensors scrambles arrays that are not C-contiguous, and `ascontiguousarray` makes 0-d ones 1-d.
    return save({name: np.asarray(array, order="C") for name, array in arrays.items()}, metadata)


def unpack(data: bytes | memoryview) -> dict[str, np.ndarray]:
    """The inverse of `pack`. The arrays are views of `data`, which safetensors would copy."""
    start = 8 + int.from_bytes(data[:8], "little")
    try:
        header = json.loads(bytes(data[8:start]))
        header.pop("__metadata__", None)
        arrays, end = {}, 0
        for name, entry in sorted(header.items(), key=lambda item: item[1]["data_offsets"]):
            first, last = entry["data_offsets"]
            if first != end or not first <= last <= len(data) - start or min(entry["shape"], default=0) < 0:
                raise ValueError(name)
            stored = memoryview(data)[start + first : start + last]
            arrays[name] = np.frombuffer(stored, _DTYPES[entry["dtype"]]).reshape(entry["shape"])
            end = last
        if start + end != len(data):
            raise ValueError("bytes are left over")
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise StoreError("the stored arrays are damaged or cut off") from error
    return arrays
