import numpy as np
import pytest

from eigenfaces.errors import StoreError
from eigenfaces.store.arrays import from_bytes, to_bytes

ARRAYS = {
    "transposed": np.arange(12, dtype=np.float32).reshape(3, 4).T,
    "strided": np.arange(10, dtype=np.uint8)[::-2],
    "number": np.array(7),
    "empty": np.zeros((0, 5)),
    "flags": np.array([True, False]),
}


def test_any_layout_survives():
    found = from_bytes(to_bytes(ARRAYS))
    assert found.keys() == ARRAYS.keys()
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(found[name], array, strict=True)


def test_every_cut_is_refused():
    data = to_bytes(ARRAYS)
    for damaged in (data + b"\0", *(data[:length] for length in range(len(data)))):
        with pytest.raises(StoreError, match="damaged"):
            from_bytes(damaged)
