import numpy as np
import pytest
import safetensors.numpy

from eigenfaces.errors import StoreError
from eigenfaces.store.arrays import pack, unpack

ARRAYS = {
    "transposed": np.arange(12, dtype=np.float32).reshape(3, 4).T,
    "strided": np.arange(10, dtype=np.uint8)[::-2],
    "number": np.array(7),
    "empty": np.zeros((0, 5)),
    "flags": np.array([True, False]),
}


@pytest.mark.parametrize("read", [unpack, safetensors.numpy.load])
def test_any_layout_survives_and_safetensors_agrees(read):
    found = read(pack(ARRAYS))
    assert found.keys() == ARRAYS.keys()
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(found[name], array, strict=True)


def test_every_cut_is_refused():
    data = pack(ARRAYS)
    for damaged in (data + b"\0", *(data[:length] for length in range(len(data)))):
        with pytest.raises(StoreError, match="damaged"):
            unpack(damaged)
