import pickle

import numpy as np
import pytest

from eigenfaces.errors import InputError
from eigenfaces.runtime import mapped
from eigenfaces.runtime.mapped import MappedRows

IMAGES = np.random.default_rng(0).integers(0, 60_000, (50, 30, 20), np.uint16)


@pytest.fixture
def path(tmp_path):
    np.save(tmp_path / "images.npy", IMAGES)
    return tmp_path / "images.npy"


@pytest.mark.parametrize("view", [np.s_[:], np.s_[7:41], np.s_[::3], np.s_[::-1], np.s_[5:, 3:20, ::-2]])
@pytest.mark.parametrize("span", [3000, 1 << 22])
def test_any_view_reads_as_numpy_does(path, view, span, monkeypatch):
    monkeypatch.setattr(mapped, "SPAN_BYTES", span)
    rows = pickle.loads(pickle.dumps(MappedRows.behind(np.asarray(np.load(path, mmap_mode="r"))[view])))
    expected = IMAGES[view].reshape(rows.shape)
    np.testing.assert_array_equal(rows[:], expected)
    np.testing.assert_array_equal(
        rows.shard(2, 15).columns(10, 90).columns(5, 200)[3:], expected[5:15, 15:90]
    )


def test_maps_that_differ_from_their_file_are_left_as_arrays(path):
    private, kept = np.load(path, mmap_mode="c"), np.load(path, mmap_mode="r")
    assert MappedRows.behind(private) is None
    assert MappedRows.behind(kept + 1) is None
    assert MappedRows.behind(kept.copy()) is None
    path.unlink()
    assert MappedRows.behind(kept) is None
    np.save(path, IMAGES + 1)
    assert MappedRows.behind(kept) is None


def test_a_file_that_goes_missing_is_named(path):
    rows = MappedRows.behind(np.load(path, mmap_mode="r"))
    path.unlink()
    with pytest.raises(InputError, match=r"images\.npy: cannot be read"):
        rows[:]
